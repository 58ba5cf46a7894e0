"""Whether any formula meets the constraints, and if none does, which of them clash."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.optimize import Bounds, LinearConstraint, linprog, milp

from olfgui.model.mixture.design.problem import Constraints
from olfgui.model.mixture.design.region import ROUNDING, Region, region_of
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats, Ints

MOST_CHOICES = 300
"""Materials in the integer program: those that its relaxation finds the most promising."""
MOST_NAMED = 30
"""More bounds of one kind than this count as one constraint."""


def any_formula(region: Region) -> Floats | None:
    """Amounts that meet the constraints with few materials, or None."""
    needed = region.lowest > 0
    room = region.most - int(needed.sum())
    spare = np.sort(region.highest[~needed])[::-1][: max(room, 0)]
    if (
        room < 0
        or (region.lowest > region.highest).any()
        or region.highest[needed].sum() + spare.sum() < 1 - ROUNDING
        or region.lowest.sum() > 1 + ROUNDING
        or (region.loads @ region.lowest > 1 + ROUNDING).any()
    ):
        return None
    rows = np.flatnonzero(region.highest > 0)
    # How much of its range a material uses is the convex relaxation of whether it is used.
    usage = np.where(needed[rows], 0.0, 1 / np.maximum(region.highest[rows], 1e-6))
    # Among many materials, a few of the least limited nearly always do.
    promising = np.sort(np.lexsort((region.loads[:, rows].sum(axis=0), usage))[:MOST_CHOICES])
    for places in [promising, np.arange(len(rows))][len(promising) == len(rows) :]:
        relaxed = linprog(
            usage[places],
            region.loads[:, rows[places]],
            np.ones(region.loads.shape[0]),
            np.ones((1, len(places))),
            [1.0],
            np.column_stack([region.lowest[rows[places]], region.highest[rows[places]]]),
            options={"presolve": False, "primal_feasibility_tolerance": 1e-10},
        )
        if not relaxed.success or relaxed.fun > room + 1e-6:
            continue
        chosen, amounts = rows[places], relaxed.x
        if np.count_nonzero(amounts > 0) > region.most:
            order = np.lexsort((relaxed.lower.marginals, amounts <= 0))
            chosen = np.sort(chosen[order[: max(MOST_CHOICES, np.count_nonzero(amounts))]])
            amounts = _with_few(region, chosen)
        used = (amounts > ROUNDING) | needed[chosen]
        exact = region.part(chosen[used]).nearest(amounts[used]) if used.any() else None
        if exact is not None:
            formula = np.zeros(len(needed))
            formula[chosen[used]] = exact
            return formula
    return None


def _with_few(region: Region, rows: Ints) -> Floats:
    """Amounts of no more than the allowed number of materials. All 0 if there are none."""
    ones, zeros = np.ones(len(rows)), np.zeros(len(rows))
    switches = [sparse.eye_array(len(rows)), sparse.diags_array(-region.highest[rows])]
    loads = region.loads[:, rows]
    found = milp(
        np.zeros(2 * len(rows)),
        integrality=np.r_[zeros, ones],
        bounds=Bounds(np.r_[region.lowest[rows], region.lowest[rows] > 0], np.r_[ones, ones]),
        constraints=[
            LinearConstraint(sparse.hstack(switches), ub=0),
            LinearConstraint(sparse.hstack([loads, sparse.csc_array(loads.shape)]), ub=1),
            LinearConstraint([np.r_[ones, zeros], np.r_[zeros, ones]], [1, 0], [1, region.most]),
        ],
        options={"node_limit": 5000},
    )
    return zeros if found.x is None else found.x[: len(rows)] * np.round(found.x[len(rows) :])


@dataclass(frozen=True, eq=False)
class _Rule:
    text: str
    field: str
    rows: Ints | None = None


def clash(names: tuple[str, ...], constraints: Constraints, progress: Progress) -> str:
    """A sentence naming constraints that cannot all hold, none of which could be left out."""

    def impossible(rules: list[_Rule]) -> bool:
        progress(0.5, "Finding the constraints that clash")
        return any_formula(region_of(_only(constraints, rules), len(names))) is None

    found = _minimal([], _rules(names, constraints), impossible)
    texts = list(dict.fromkeys(rule.text for rule in found))
    if len(texts) == 1:
        return f"No formula from these materials can keep to {texts[0]}."
    return f"These constraints clash: {listed(texts, 12)}. Loosen one of them."


def _minimal(
    kept: list[_Rule], rules: list[_Rule], impossible: Callable[[list[_Rule]], bool]
) -> list[_Rule]:
    """A least part of `rules` that is impossible together with `kept`, by halving (QuickXplain)."""
    if len(rules) <= 1:
        return rules
    first, second = rules[: len(rules) // 2], rules[len(rules) // 2 :]
    if impossible(kept + first):
        return _minimal(kept, first, impossible)
    second = _minimal(kept + first, second, impossible)
    return (
        second if impossible(kept + second) else _minimal(kept + second, first, impossible) + second
    )


def _rules(names: tuple[str, ...], given: Constraints) -> list[_Rule]:
    lowest, highest, stock = (
        np.full(len(names), np.nan) if bound is None else bound
        for bound in (given.lowest, given.highest, given.stock)
    )

    def bound(word: str, row: int, amount: float) -> str:
        if lowest[row] == highest[row] > 0:
            return f"{names[row]} locked at {_percent(amount)}"
        return f"{word} {_percent(amount)} of {names[row]}" if amount else f"no {names[row]}"

    rules = [
        _Rule(bound("at least", row, lowest[row]), "lowest", np.array([row]))
        for row in np.flatnonzero(lowest > 0).tolist()
    ]
    if given.most_materials is not None:
        rules.append(
            _Rule(f"at most {counted(given.most_materials, 'material')}", "most_materials")
        )
    if given.most_cost is not None:
        text = f"a cost of at most {given.most_cost:g} per kilogram"
        if given.prices is None or np.isnan(given.prices).any():
            text += " (which rules out materials without a price)"
        rules.append(_Rule(text, "most_cost"))
    if given.limits is not None:
        for row in np.flatnonzero(np.isfinite(given.limits.highest)).tolist():
            text = (
                f"the limit of {_percent(given.limits.highest[row])} on {given.limits.names[row]}"
            )
            rules.append(_Rule(text, "limits", np.array([row])))
    for field, values, together in (
        ("highest", highest, "the choice of materials and their highest amounts"),
        ("stock", stock, "the stock of the materials"),
    ):
        rows = np.flatnonzero(values < 1)
        if len(rows) > MOST_NAMED:
            others, rows = rows[~(lowest[rows] > 0)], rows[lowest[rows] > 0]
        else:
            others = rows[:0]
        for row in rows.tolist():
            text = f"the stock of {names[row]} ({_percent(values[row])} of the batch)"
            text = text if field == "stock" else bound("at most", row, values[row])
            rules.append(_Rule(text, field, np.array([row])))
        if len(others):
            rules.append(_Rule(together, field, others))
    return rules


def _only(given: Constraints, rules: list[_Rule]) -> Constraints:
    def kept(field: str, values: Floats | None) -> Floats | None:
        if values is None:
            return None
        part = np.full(len(values), np.nan)
        for rule in rules:
            if rule.field == field:
                part[rule.rows] = values[rule.rows]
        return part

    fields, limits = {rule.field for rule in rules}, given.limits
    return Constraints(
        given.most_materials if "most_materials" in fields else None,
        kept("lowest", given.lowest),
        kept("highest", given.highest),
        kept("stock", given.stock),
        given.prices,
        given.most_cost if "most_cost" in fields else None,
        limits and replace(limits, highest=np.asarray(kept("limits", limits.highest))),
    )


def _percent(fraction: float) -> str:
    return f"{100 * fraction:.4g}%"
