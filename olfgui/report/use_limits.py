"""Use limits, highest doses and allergens in words and tables."""

from collections.abc import Sequence
from decimal import ROUND_DOWN, Context
from math import nan

from olfgui.model.mixture import BenchModel, Formula, LimitTables
from olfgui.model.mixture import limit_checks as checking
from olfgui.model.mixture.contents import SPECIFICATION, CompositionSource
from olfgui.model.mixture.limit_checks import AllergenShare, HighestDose, LimitCheck
from olfgui.model.mixture.limit_tables import AllergenTable
from olfgui.model.mixture.quantities import percent
from olfgui.model.phrases import counted, listed
from olfgui.report.headline import Alert
from olfgui.report.table import Column, Table

STATUS_TEXTS = {"over": "OVER THE LIMIT", "unknown": "unknown", "within": "within the limit"}
DECLARE_TEXTS = {True: "declare", False: "no", None: "unknown"}
NO_ALLERGENS = "There is no table of allergens, so those to declare are unknown."
NO_FEMA = "none known"


def limit_text(most: float | None) -> str:
    named: dict[float | None, str] = {None: "unknown", 0: "prohibited", 1: "no restriction"}
    return named.get(most) or percent(most or 0)


def checked_limit_text(check: LimitCheck) -> str:
    if check.most is None:
        return "conditional" if check.condition else "none known"
    if check.most == 1 and check.condition == SPECIFICATION:
        return "purity only"
    return limit_text(check.most) if check.listed else "not listed"


def tables_text(limits: LimitTables) -> str:
    if not limits.tables:
        return "no table imported"
    names = [f"{t.name}{' (said to be complete)' if t.complete else ''}" for t in limits.tables]
    return f"{limits.category or 'the strictest of all categories'} of {listed(names, None)}"


def source_text(source: CompositionSource) -> str:
    """Where the figures for a natural's constituents come from."""
    typical = "typical composition (model-labelled)"
    if source.own:
        own = "its own parts"
    elif source.rows:
        highest = "the highest of " if source.rows[1:] else ""
        own = f"your table: {highest}{' / '.join(source.rows)}"
    else:
        return typical if source.typical else "unknown, so not counted"
    return f"{own}; the rest by {typical}" if source.typical else own


def sources_sentence(bench: BenchModel, formula: Formula) -> str:
    sources = checking.composition_sources(bench, formula)
    own = [name for name, each in sources.items() if each.own or each.rows]
    typical = [name for name, each in sources.items() if each.typical and name not in own]
    clauses = [f"your figures for {listed(own, 3)}"] if own else []
    if typical:
        clauses.append(f"a typical, model-labelled composition for {listed(typical, 3)}")
    return f"Constituents are counted by {', and by '.join(clauses)}." if clauses else ""


def _breach_text(check: LimitCheck) -> str:
    """A standard names Lyral by its chemistry, so the bottles are named too."""
    is_own = [name.casefold() for name in check.materials] in ([], [check.name.casefold()])
    source = "" if is_own else f", from {listed(check.materials, 3)}"
    limit = f"{'limit ' if check.most else ''}{limit_text(check.most)}"
    return f"{check.name} ({percent(check.share)} of the product{source}; {limit})"


def limit_warnings(bench: BenchModel, formula: Formula) -> list[str]:
    """The weightiest first. A breach is an `Alert`."""
    checks, limits = checking.check_limits(bench, formula), bench.limits
    over = [_breach_text(check) for check in checks if check.status == "over"]
    has_tables = len(bench.rules.names) or limits.tables or limits.allergens
    found = {
        "The use limit is unknown, which does not mean safe, for {}.": [
            check.name for check in checks if check.status == "unknown"
        ],
        "Some kinds or uses of {} are prohibited: see the condition of the limit.": [
            check.name
            for check in checks
            if check.condition not in ("", SPECIFICATION) and check.status != "over"
        ],
        "Limited substances may also be in {}, whose composition is not fully known.": (
            checking.unknown_compositions(bench, formula) if has_tables else ()
        ),
        "There are no limits for this category in {}.": [
            table.name for table in limits.tables if not table.columns(limits.category)
        ],
    }
    warnings = [text.format(listed(names, 5)) for text, names in found.items() if names]
    return [Alert(f"OVER THE USE LIMIT: {listed(over, 4)}."), *warnings] if over else warnings


def unchecked_sentence(bench: BenchModel) -> str:
    if not (rows := bench.rules.unchecked):
        return ""
    return f"Rows that name no one substance are yours to check: {listed(rows, 3)}."


def allergen_list_sentence(table: AllergenTable) -> str:
    return f"Only the {counted(len(table.allergens), 'allergen')} of {table.name} are looked for."


def uncounted_warning(names: Sequence[str]) -> str:
    text = "More allergens may be in {}, whose composition is not fully known."
    return text.format(listed(names, 5)) if names else ""


def fema_warning(bench: BenchModel, formula: Formula) -> str:
    lacking = checking.without_fema(bench, formula)
    return (
        f"No FEMA number is known for {listed(lacking, 5)}, or for their solvents."
        if lacking
        else ""
    )


def limits_table(checks: Sequence[LimitCheck]) -> Table:
    columns = [
        Column("Substance", [check.name for check in checks]),
        Column(
            "% of product",
            [100 * check.share for check in checks],
            _percent_style([check.share for check in checks]),
            about="Of the finished product, summed over all the materials that hold it",
        ),
        Column("Limit", [checked_limit_text(check) for check in checks]),
        Column("Status", [STATUS_TEXTS[c.status] for c in checks], about="Unknown is not safe."),
        _from_column([check.materials for check in checks]),
    ]
    if len({check.table for check in checks} - {""}) > 1:
        columns.append(Column("Table", [check.table for check in checks], about="The strictest"))
    if any(check.condition for check in checks):
        columns.append(Column("Condition", [check.condition for check in checks]))
    return Table("Use limits", columns)


def _from_column(materials: Sequence[Sequence[str]]) -> Column:
    texts = [listed(names, 3) if names else "" for names in materials]
    return Column("From", texts, about="The materials that bring it, the greatest source first")


def _percent_style(shares: Sequence[float]) -> str:
    """Even decimals, unless a trace would read as nothing."""
    return ".4f" if all(share >= 1e-6 or not share for share in shares) else ".3g"


def dose_percent(dose: HighestDose) -> float:
    """Rounded down, so that the figure shown is itself within the limits."""
    return float(Context(3, ROUND_DOWN).create_decimal(f"{100 * dose.share:.10g}"))


def dose_sentence(dose: HighestDose) -> str:
    where = f" in {dose.category}" if dose.category else ""
    if not dose.substance:
        return f"No {'' if dose.certain else 'known '}limit caps its dose{where}."
    if not dose.share:
        return f"It cannot be used{where}: {dose.substance} is prohibited."
    bound = "" if dose.certain else "at most "
    return f"Its highest dose{where} is {bound}{dose_percent(dose):g}%, set by {dose.substance}."


def doses_table(doses: Sequence[HighestDose]) -> Table:
    columns = [
        Column("Category", [dose.category or "Any product" for dose in doses]),
        Column(
            "Highest dose %",
            [dose_percent(dose) if dose.substance or dose.certain else nan for dose in doses],
            ".3g",
            about="The greatest share of the finished product that the formula may be",
        ),
        Column(
            "Set by",
            [d.substance or ("no limit" if d.certain else "no known limit") for d in doses],
        ),
        Column(
            "Remark",
            ["" if dose.certain else "may be lower: not all is known" for dose in doses],
        ),
    ]
    return Table("Highest doses", columns)


def thresholds_sentence(thresholds: tuple[float, float]) -> str:
    leave_on, rinse_off = map(percent, thresholds)
    return (
        f"An allergen is declared above {leave_on} of a leave-on product, "
        f"and above {rinse_off} of a rinse-off one."
    )


def allergens_sentence(allergens: Sequence[AllergenShare] | None, all_known: bool) -> str:
    if allergens is None:
        return NO_ALLERGENS
    leave_on = counted(sum(bool(each.leave_on) for each in allergens), "allergen")
    rinse_off = sum(bool(each.rinse_off) for each in allergens)
    least = "" if all_known else "at least "
    return f"Declare {least}{leave_on} on a leave-on product, and {rinse_off} on a rinse-off one."


def allergens_table(allergens: Sequence[AllergenShare], thresholds: tuple[float, float]) -> Table:
    leave_on, rinse_off = map(percent, thresholds)
    shares = [each.share for each in allergens]
    columns = [
        Column("Allergen", [each.name for each in allergens]),
        Column("% of product", [100 * share for share in shares], _percent_style(shares)),
        Column(f"Leave-on, > {leave_on}", [DECLARE_TEXTS[each.leave_on] for each in allergens]),
        Column(f"Rinse-off, > {rinse_off}", [DECLARE_TEXTS[each.rinse_off] for each in allergens]),
        _from_column([each.materials for each in allergens]),
    ]
    return Table("Allergens", columns)


def materials_table(bench: BenchModel, formula: Formula) -> Table:
    """The formula's materials with their FEMA numbers, and how each natural is counted."""
    contents, rows = bench.contents, bench.amounts(formula)[0]

    def fema(row: int) -> str:
        number = contents.fema[row]
        if contents.all_fema[row]:
            return str(number or "all its parts")
        return f"{number}, but not its solvent" if number else NO_FEMA

    def counted_by(row: int) -> str:
        held = [c for c in contents.content[[row]].indices.tolist() if c in contents.sources]
        if len(held) == 1:
            return source_text(contents.sources[held[0]])
        return "; ".join(f"{contents.names[c]}: {source_text(contents.sources[c])}" for c in held)

    columns = [
        Column("Material", [bench.palette.names[row] for row in rows]),
        Column("FEMA", list(map(fema, rows)), about="Model-labelled. Check it before you taste."),
        Column("Constituents counted by", list(map(counted_by, rows))),
    ]
    return Table("Naturals and FEMA", columns)


def rows_table(limits: LimitTables) -> Table:
    """Every row of the user's tables of limits, for the category in use."""
    rows = [(table, limit) for table in limits.tables for limit in table.limits]

    def text(most: float | None, condition: str, as_such: bool) -> str:
        if most is None and condition:
            return "prohibited as such" if as_such else "conditional"
        return limit_text(most)

    texts = [text(t.most(k, limits.category), k.condition, k.banned_as_such) for t, k in rows]
    columns = [
        Column("Substance", [limit.name for _, limit in rows]),
        Column("Limit", texts),
        Column("Table", [table.name for table, _ in rows]),
        Column("CAS", [" ".join(limit.cas) for _, limit in rows]),
        Column("Condition", [limit.condition for _, limit in rows]),
    ]
    return Table("Your tables", columns, (("Use limits", tables_text(limits)),))


def safety_tables(
    bench: BenchModel, formula: Formula, thresholds: tuple[float, float]
) -> list[Table]:
    """For a report: the limits, and whichever of doses, allergens and naturals can be told."""
    tables = [limits_table(checking.check_limits(bench, formula))]
    if bench.limits.tables:
        tables.append(doses_table(checking.highest_doses(bench, formula)))
    if allergens := checking.allergen_shares(bench, formula, *thresholds):
        tables.append(allergens_table(allergens, thresholds))
    if tables[1:] and checking.composition_sources(bench, formula):
        tables.append(materials_table(bench, formula))
    return tables
