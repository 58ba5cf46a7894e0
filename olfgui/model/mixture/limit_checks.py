"""How a formula stands against the use limits: its breaches, highest doses and allergens."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from olfgui.model.mixture.bench import BenchModel
from olfgui.model.mixture.contents import CompositionSource
from olfgui.model.mixture.formula import Formula
from olfgui.model.mixture.limit_tables import LEAVE_ON, RINSE_OFF
from olfgui.model.mixture.materials import UNRESTRICTED, check_range
from olfgui.model.mixture.weighing import SLACK
from olfgui.model.stats.arrays import Bools, Floats, Ints

LimitStatus = Literal["over", "unknown", "within"]


@dataclass(frozen=True)
class LimitCheck:
    """How much of a substance the finished product holds, against its limit. Both are fractions."""

    name: str
    share: float
    """Of the finished product, summed over all the materials that hold it."""
    most: float | None
    status: LimitStatus
    condition: str = ""
    """The kinds or uses of it that are prohibited, where the table of limits names some."""
    table: str = ""
    """The table that sets the limit."""
    materials: tuple[str, ...] = ()
    """Those of the formula that bring it, the greatest source first."""
    listed: bool = True
    """False for what is within only because a complete table has no row for it."""


@dataclass(frozen=True)
class HighestDose:
    """The greatest share of a finished product that the formula may be."""

    category: str
    share: float
    substance: str
    """The one that sets it. "" if no known limit does."""
    certain: bool
    """Else something of the formula has no known limit, and the real dose may be lower."""


@dataclass(frozen=True)
class AllergenShare:
    """An allergen in the finished product, and whether to declare it. None is unknown."""

    name: str
    share: float
    """Of the finished product, as far as the amounts are known."""
    leave_on: bool | None
    rinse_off: bool | None
    materials: tuple[str, ...]


def _rule_shares(bench: BenchModel, rows: Ints, in_product: Floats) -> tuple[Floats, Bools, Bools]:
    """For each rule: the share of the product, whether it is over, and whether that is unknown."""
    rules = bench.rules
    shares, guessed = in_product @ rules.content[rows], in_product @ rules.unmeasured[rows]
    over = (shares - guessed > rules.most * SLACK) | ((shares > 0) & (rules.most == 0))
    return shares, over, (guessed > 0) & (rules.most < 1)


def _without_limit(bench: BenchModel, most: Floats, category: str) -> tuple[Bools, Bools]:
    """The substances whose limit is unknown, and those that a complete table leaves free."""
    contents = bench.contents
    unlimited = (~np.isnan(most) @ bench.rules.members == 0) & ~contents.accord
    free = unlimited & contents.unlisted & bench.limits.is_complete(category)
    # A natural that no table names stands for its constituents that none names.
    return unlimited & ~free & (contents.stated | contents.listed), free & contents.stated


def _sources(bench: BenchModel, rows: Ints, brought: Floats) -> tuple[str, ...]:
    order = np.argsort(-brought, kind="stable")[: np.count_nonzero(brought)]
    return tuple(bench.palette.names[row] for row in rows[order])


def _strays(bench: BenchModel, formula: Formula) -> dict[str, float]:
    shares = formula.fractions().items()
    return {name: share for name, share in shares if share and bench.palette.row(name) is None}


def check_limits(bench: BenchModel, formula: Formula) -> tuple[LimitCheck, ...]:
    """Everything in the formula: first what is over its limit, then what has no known limit."""
    rows, amounts = bench.amounts(formula)
    in_product = amounts * formula.product_share
    rules, contents = bench.rules, bench.contents
    shares, over, doubtful = _rule_shares(bench, rows, in_product)
    touched = np.flatnonzero((shares > 0) & ~np.isnan(rules.most))
    brought = rules.content[rows][:, touched].toarray().T * in_product
    checks = [
        LimitCheck(
            rules.names[rule],
            float(shares[rule]),
            float(rules.most[rule]),
            "over" if over[rule] else "unknown" if doubtful[rule] else "within",
            rules.conditions[rule],
            rules.tables[rule],
            _sources(bench, rows, own),
        )
        for rule, own in zip(touched, brought, strict=True)
    ]
    banned_as_such = {check.name for check in checks if check.condition}
    unknown, free = _without_limit(bench, rules.most, bench.limits.category)
    held = contents.content[rows]
    columns = np.flatnonzero((in_product @ held > 0) & (unknown | free))
    for column, own in zip(columns, held[:, columns].toarray().T * in_product, strict=True):
        name, share, sources = contents.names[column], float(own.sum()), _sources(bench, rows, own)
        if free[column]:
            checks.append(LimitCheck(name, share, UNRESTRICTED, "within", "", "", sources, False))
        elif name not in banned_as_such:
            condition = contents.conditions.get(int(column), "")
            checks.append(LimitCheck(name, share, None, "unknown", condition, "", sources))
    for name, share in _strays(bench, formula).items():
        checks.append(LimitCheck(name, share * formula.product_share, None, "unknown"))
    solvents = {contents.names[column] for column in columns if contents.solvent[column]}

    def urgency(check: LimitCheck) -> tuple[object, ...]:
        used = np.inf if check.most == 0 else check.share / (check.most or 1)
        return check.status, not check.listed, check.name in solvents, -used

    return tuple(sorted(checks, key=urgency))


def line_statuses(bench: BenchModel, formula: Formula) -> tuple[LimitStatus, ...]:
    """For each line, the worst of the limits that it counts toward.

    That the solvent of a dilution has no known limit is left to `check_limits` to say.
    """
    rows, amounts = bench.amounts(formula)
    _, over, doubtful = _rule_shares(bench, rows, amounts * formula.product_share)
    feeds = bench.rules.content[rows]
    solvent, held = bench.contents.solvent, bench.contents.content[rows]
    unknown = _without_limit(bench, bench.rules.most, bench.limits.category)[0]
    doubts = np.where(held @ ~solvent > 0, held @ (unknown & ~solvent), held @ unknown)
    statuses: dict[int | None, LimitStatus] = {
        int(row): "over" if too_much else "unknown" if doubt else "within"
        for row, too_much, doubt in zip(rows, feeds @ over, feeds @ doubtful + doubts, strict=True)
    }
    return tuple(
        statuses.get(bench.palette.row(line.material), "unknown") for line in formula.lines
    )


def _held(bench: BenchModel, formula: Formula) -> Bools:
    rows, amounts = bench.amounts(formula)
    return np.asarray(amounts @ bench.contents.content[rows] > 0)


def unknown_compositions(bench: BenchModel, formula: Formula) -> tuple[str, ...]:
    """What may hold limited substances that `check_limits` cannot count."""
    columns = np.flatnonzero(_held(bench, formula) & bench.contents.opaque)
    return tuple(bench.contents.names[column] for column in columns)


def uncounted_materials(bench: BenchModel, formula: Formula) -> tuple[str, ...]:
    """Those of `unknown_compositions`, and the lines that are not in the palette."""
    return (*unknown_compositions(bench, formula), *_strays(bench, formula))


def composition_sources(bench: BenchModel, formula: Formula) -> dict[str, CompositionSource]:
    """For each natural in the formula or its accords, by name: how its constituents are counted."""
    contents, columns = bench.contents, np.flatnonzero(_held(bench, formula)).tolist()
    return {contents.names[c]: contents.sources[c] for c in columns if c in contents.sources}


def highest_dose(bench: BenchModel, formula: Formula) -> HighestDose:
    """In the category in use."""
    return _highest_doses(bench, formula, [bench.limits.category], bench.rules.most[:, None])[0]


def highest_doses(bench: BenchModel, formula: Formula) -> tuple[HighestDose, ...]:
    """The formula's highest dose in a product, and the substance that sets it.

    One for each category of the tables, or a single one if they have no categories.
    """
    if not bench.limits.categories:
        return (highest_dose(bench, formula),)
    return _highest_doses(bench, formula, list(bench.limits.categories), bench.rules.by_category)


def _highest_doses(
    bench: BenchModel, formula: Formula, categories: list[str], limits: Floats
) -> tuple[HighestDose, ...]:
    rows, amounts = bench.amounts(formula)
    rules, held = bench.rules, _held(bench, formula)
    shares, guessed = amounts @ rules.content[rows], amounts @ rules.unmeasured[rows]
    is_known = not uncounted_materials(bench, formula)
    doses = []
    for category, most in zip(categories, limits.T, strict=True):
        counted = np.where(most == 0, shares, shares - guessed)
        binding = np.flatnonzero((counted > most * SLACK) & (counted > 0))
        dose, substance = 1.0, ""
        if len(binding):
            rule = binding[np.argmin(most[binding] / counted[binding])]
            dose, substance = float(most[rule] / counted[rule]), rules.names[rule]
        unknown = _without_limit(bench, most, category)[0] & held
        certain = is_known and not unknown.any() and not guessed[most < 1].any()
        doses.append(HighestDose(category, dose, substance, certain or dose == 0))
    return tuple(doses)


def allergen_shares(
    bench: BenchModel, formula: Formula, leave_on: float = LEAVE_ON, rinse_off: float = RINSE_OFF
) -> tuple[AllergenShare, ...] | None:
    """The allergens in the finished product, the most first. None if there is no table of them.

    One is declared above the threshold for the kind of product, which is a share of that product.
    """
    if bench.limits.allergens is None:
        return None
    for threshold in (leave_on, rinse_off):
        check_range("The threshold for an allergen", threshold, 1)
    rows, amounts = bench.amounts(formula)
    rules, in_product = bench.allergens, amounts * formula.product_share
    brought = rules.content[rows].toarray().T * in_product
    guessed = in_product @ rules.unmeasured[rows]
    may_hold_more = bool(uncounted_materials(bench, formula))
    found = []
    for name, own, guess in zip(rules.names, brought, guessed, strict=True):
        if own.any():
            share = max(float(own.sum() - guess), 0)
            below = None if guess or may_hold_more else False
            declared = (True if share > each * SLACK else below for each in (leave_on, rinse_off))
            sources = _sources(bench, rows, own)
            found.append(AllergenShare(name, share, next(declared), next(declared), sources))
    return tuple(sorted(found, key=lambda allergen: -allergen.share))


def without_fema(bench: BenchModel, formula: Formula) -> tuple[str, ...]:
    """The formula's materials for which, or for whose solvent, no FEMA number is known."""
    rows = bench.amounts(formula)[0]
    lacking = (bench.palette.names[row] for row in rows if not bench.contents.all_fema[row])
    return (*lacking, *_strays(bench, formula))
