"""A design's shortlist and lines as tables."""

from olfgui.model.mixture import BenchModel, DesignResult, Formula, weigh
from olfgui.model.mixture.proposals import doses_text, share_noticing
from olfgui.report.mixture import about, is_demo_formula
from olfgui.report.table import Column, Table

DELETION = "Nothing: delete the line"


def shortlist_table(bench: BenchModel, design: DesignResult) -> Table:
    """The substitutes, the best first, and last the deletion of the line."""
    found = [each for each, _ in design.shortlist]
    costs = [weigh(bench, each.formula).least_cost_per_kg for each in found]
    columns = [
        Column("Substitute", [doses_text(each) if each.doses else DELETION for each in found]),
        Column(
            "Notice %",
            [100 * share_noticing(each.difference) for each in found],
            ".1f",
            about="The predicted share of people who would tell it from the formula as it was",
        ),
        Column(
            f"{bench.palette.currency or 'Cost'}/kg", costs, ",.2f", about="Of the whole formula"
        ),
        Column("Why", [each.reason for each in found]),
    ]
    demo = any(is_demo_formula(bench, each.formula) for each in found)
    return Table("Substitutes", columns, about(bench), demo)


def lines_table(bench: BenchModel, formula: Formula) -> Table:
    """For scripts: the percent of what is weighed, and the percent of neat material in that."""
    weighing = weigh(bench, formula)
    columns = [
        Column("material", [line.material for line in formula.lines]),
        Column("percent", weighing.percent.round(8)),
        Column("dilution", (100 * weighing.dilutions).round(8)),
    ]
    demo = any(bench.palette.materials[row].demo for row in bench.amounts(formula)[0])
    return Table(formula.name, columns, about(bench), demo)
