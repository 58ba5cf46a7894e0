"""What the panel method's shorter ballot costs: on four real panels, simulated ones and noise.

python -m tests.benchmarks.panel_vocabulary [real] [simulated] [noise]

Half the assessors choose the ballot without one product, and then rate that product on it. The
other half are the truth. The squared error is divided by that of the first half's full ballot.
"""

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from olfgui.model import popd
from olfgui.model.data.reading import read_dataset
from olfgui.model.popd.panel_method import FOLLOWS
from tests.tables import dataset_of, panel_of, simulated_panel

PANELS = ("torriDAFinal.csv", "perfumes_qda_experts.csv", "chocolat.csv", "desc_cocktail.csv")
HALVINGS = 10


def choice(dataset):
    """The ballot, without the reruns that estimate its cost."""
    return next(popd.PanelStudy(dataset).estimates(popd.OptimizedSettings()))


def without(dataset, axis, names):
    excluded = dataset.edits.excluded | {(axis, name) for name in names}
    return replace(dataset, edits=replace(dataset.edits, excluded=excluded))


def shortening_and_cost(dataset, halvings, seed=0):
    """The share dropped, the cost, and the cost once the halves' levels on each word are equal."""
    rng, shares, errors = np.random.default_rng(seed), [], np.zeros((2, 2))
    for _ in range(halvings):
        halves = np.array_split(rng.permutation(dataset.ratings.assessors.levels), 2)
        raters, judges = (without(dataset, "assessor", half.tolist()) for half in halves)
        names = raters.profiles.descriptors
        rated, truth = (
            half.profiles.to_frame().loc[list(dataset.profiles.samples)]
            for half in (raters, judges)
        )
        for product in rated.index:
            known = without(raters, "sample", [product])
            selection = choice(known)
            short = dataset_of(
                rated.loc[[product], list(selection.primary)].values, selection.primary
            )
            completed = popd.complete(popd.vocabulary_of(known, selection), short).values[0]
            misses = np.array([completed, rated.loc[product]]) - truth.loc[product].values
            levels = (rated - truth).drop(product).mean().values
            errors += [(misses**2).sum(axis=1), ((misses - levels) ** 2).sum(axis=1)]
            shares.append(len(selection.redundant) / len(names))
    return np.mean(shares), *(errors[:, 0] / errors[:, 1])


def show(name, row):
    print(
        f"  {name}: {row[0]:.0%} shorter at {row[1]:.2f}, or {row[2]:.2f} at equal levels; "
        f"the whole panel's ballot is {row[3]:.0%} shorter",
        flush=True,
    )


def figures(dataset, halvings):
    whole = choice(dataset)
    return *shortening_and_cost(dataset, halvings), len(whole.redundant) / len(whole.table.ballot)


def real():
    rows = []
    for name in PANELS:
        rows.append(
            figures(read_dataset(Path(os.environ["OLFGUI_DATA"], "panels", name)), HALVINGS)
        )
        show(name, rows[-1])
    show("mean", np.mean(rows, axis=0))


def simulated():
    # The constants were chosen on seeds below 60.
    rows = [figures(panel_of(simulated_panel(seed)), 1) for seed in range(100, 140)]
    show("40 simulated panels", np.mean(rows, axis=0))


def noise():
    for products, descriptors in ((6, 14), (8, 20), (16, 30)):
        dropped, followed = [], []
        for seed in range(100):
            rng = np.random.default_rng(seed)
            cells = rng.normal(5, 1, (products, 12, descriptors))
            dropped.append(choice(panel_of(cells)).dropped.any())
            reasons = choice(panel_of(cells + rng.normal(0, 0.7, cells[:, :1].shape))).reasons
            followed.append(any(reason.status == FOLLOWS for reason in reasons.values()))
        print(
            f"  {products} × {descriptors}: a word is dropped from {np.mean(dropped):.0%} of "
            f"noise tables, and follows in {np.mean(followed):.0%} of those with unrelated words"
        )


if __name__ == "__main__":
    for part in (real, simulated, noise):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
