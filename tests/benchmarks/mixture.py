"""Equation 2 beside the plain cvxpy problem, and every goal of the bench on 50, 5,000 and 50,000
materials with the peak memory. The plain problem takes a minute or two.

python -m tests.benchmarks.mixture [--skip-plain]
"""

import argparse
import resource
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from time import perf_counter, process_time

import numpy as np

from olfgui.model.mixture.design.problem import AmountConstraints
from olfgui.model.mixture.design.search import match, match_each, revise
from olfgui.model.mixture.design.shares import best_pairs
from olfgui.model.mixture.linear.problems import cancel, silencing_mu, steer
from tests.model.mixture.design.cases import assert_constraints_hold, palette, rules, target_for
from tests.model.mixture.linear.plain import like_the_papers, plain_cancellation


def timed(work, clock):
    start = clock()
    result = work()
    return clock() - start, result


def equation_2(with_plain, clock):
    dictionary, odors = like_the_papers(5736, 146, 4)
    mu = 0.01 * silencing_mu(dictionary, odors)
    runs = [timed(lambda: cancel(dictionary, odors, mu), clock) for _ in range(5)]
    seconds, found = sorted(runs, key=lambda run: run[0])[2]
    print("Equation 2, 5,736 compounds × 146 descriptors × 4 odors")
    print(
        f"  olfgui: {seconds:.3f} s, {len(found.used)} compounds, objective {found.objective:.9g}"
    )
    moved, _ = timed(lambda: cancel(dictionary, odors, 1.07 * mu, start=found.weights), clock)
    print(f"  one step of the slider: {moved:.3f} s")
    if with_plain:
        import cvxpy  # noqa: F401 (its loading is not timed)

        plain, objective = timed(lambda: plain_cancellation(dictionary, odors, mu), clock)
        print(f"  one cvxpy problem (Clarabel): {plain:.1f} s, objective {objective:.9g}")
        apart = abs(found.objective / objective - 1)
        print(f"  {plain / seconds:.0f} times as fast; the objectives differ by {apart:.1e}")


def goals(count, clock):
    """Seconds by goal, and the peak memory in MB. It runs in a process of its own."""
    materials = palette(count, 146)
    target, strict = target_for(materials), rules(count, 8)
    formula = match(materials, target, AmountConstraints(10))
    malodors = np.array([target_for(materials, seed) for seed in (1, 2, 3, 4)])
    both = (malodors[:1] + 2 * target) / 3
    white = materials.profiles.mean(axis=0)
    without = np.where(np.arange(count) == formula.used[0], 0.0, np.nan)
    cheaper = AmountConstraints(
        prices=strict.prices, most_cost=0.7 * formula.amounts @ strict.prices
    )
    shifted = formula.profile + 5 * np.eye(146)[0]
    centered, odors = materials.profiles - white, malodors - white
    mu = 0.1 * silencing_mu(centered, odors)

    def check_constraints(constraints, *designs):
        for design in designs:
            assert_constraints_hold(design.amounts, constraints)

    def revised(constraints, toward=None):
        return lambda: check_constraints(
            constraints, revise(materials, formula.amounts, constraints, toward)
        )

    def masked(backgrounds, toward):
        targets = (toward - 0.25 * backgrounds) / 0.75
        return lambda: check_constraints(strict, *match_each(materials, targets, strict))

    any_number = replace(strict, most_materials=None)
    work = {
        "match": lambda: match(materials, target),
        "match, 8 materials": lambda: match(materials, target, AmountConstraints(8)),
        "match, limits and cost": lambda: check_constraints(
            any_number, match(materials, target, any_number)
        ),
        "match, all constraints": lambda: check_constraints(
            strict, match(materials, target, strict)
        ),
        "mask one, all constraints": masked(malodors[:1], white),
        "mask four, all constraints": masked(malodors, white),
        "hide, all constraints": masked(both, target),
        "shift": revised(AmountConstraints(12), shifted),
        "replace": revised(AmountConstraints(highest=without)),
        "cheaper": revised(cheaper),
        "shorter": revised(AmountConstraints(5)),
        "split": lambda: best_pairs(materials.profiles, target),
        "linear: cancel four": lambda: cancel(centered, odors, mu),
        "linear: any white": lambda: cancel(centered, odors, mu, whites=True),
        "linear: hide by cost": lambda: steer(centered, odors[0], 0, mu / 50, costs=strict.prices),
        "linear: filter": lambda: steer(centered, odors[0], odors[1], mu),
    }
    seconds = {name: timed(each, clock)[0] for name, each in work.items()}
    return seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skip-plain", action="store_true")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine")
    options = parser.parse_args()
    clock, counts = process_time if options.cpu else perf_counter, (50, 5000, 50_000)
    # First, since a process inherits its parent's peak memory.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        results = list(pool.map(goals, counts, [clock] * len(counts)))
    print(f"{'Seconds, by number of materials':<32}" + "".join(f"{n:>9,}" for n in counts))
    for name in results[0][0]:
        print(f"{name:<32}" + "".join(f"{seconds[name]:9.3f}" for seconds, _ in results))
    print(f"{'peak memory, MB':<32}" + "".join(f"{peak:9.0f}" for _, peak in results), flush=True)
    equation_2(not options.skip_plain, clock)


if __name__ == "__main__":
    main()
