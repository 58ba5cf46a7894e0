"""A plan's papers: the key, the serving sheet, and the ballot for Excel."""

import io
from itertools import accumulate, zip_longest

from olfgui.model.panel.plan import BALLOT_HEADINGS, StudyPlan
from olfgui.report.table import Column, Table

SPARE_COLUMNS = 12
"""For a ballot whose descriptors are still to be typed in."""


def key_table(plan: StudyPlan) -> Table:
    """A row for each serving."""
    columns = [
        Column(name, [getattr(each, name) for each in plan.servings], "d")
        for name in ("assessor", "replicate", "position", "product", "code")
    ]
    return Table(f"{plan.name} key", columns)


def serving_table(plan: StudyPlan) -> Table:
    """A row for each tray: the codes and products in their order."""
    sittings = plan.sittings
    columns = [
        Column("Assessor", [assessor for assessor, _ in sittings]),
        Column("Replicate", [replicate for _, replicate in sittings], "d"),
    ]
    for position, servings in enumerate(zip_longest(*sittings.values()), 1):
        cells = [f"{each.code} {each.product}" if each else "" for each in servings]
        columns.append(Column(f"Position {position}", cells))
    return Table(f"{plan.name} serving sheet", columns)


def instruction(plan: StudyPlan) -> str:
    scale = f" from {plan.scale}" if plan.scale else ""
    return f"Take the samples in the order given, and rate each{scale}."


def ballot_workbook(plan: StudyPlan) -> bytes:
    """A row for each serving, whose cells take only numbers on the scale. It names no product.

    Printed, each assessor's replicate has a page.
    """
    import xlsxwriter

    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, {"in_memory": True}) as book:
        sheet = book.add_worksheet("Ballot")
        bold = book.add_format({"bold": True, "border": 1, "text_wrap": True, "valign": "top"})
        given = book.add_format({"border": 1, "bg_color": "#EEEEEE", "align": "center"})
        box = book.add_format({"border": 1})
        headings = [*BALLOT_HEADINGS, *(plan.descriptors or [""] * SPARE_COLUMNS)]
        first, last = len(BALLOT_HEADINGS), len(headings) - 1
        for place, heading in enumerate(headings):
            if heading:
                sheet.write_string(0, place, heading, bold)
            sheet.set_column(place, place, max([9, *map(len, heading.split())]) + 2)
        sheet.set_column(0, 0, max(9, *(len(each.assessor) for each in plan.servings)) + 2)
        for row, each in enumerate(plan.servings, 1):
            sheet.write_string(row, 0, each.assessor, given)
            sheet.write_row(row, 1, [each.replicate, each.position, int(each.code)], given)
            sheet.write_row(row, first, [None] * (last + 1 - first), box)
        if plan.scale:
            rule = {
                "validate": "decimal",
                "criteria": "between",
                "minimum": plan.scale.low,
                "maximum": plan.scale.high,
                "input_message": f"From {plan.scale}",
                "error_message": f"Type a number from {plan.scale}, or leave the cell empty.",
            }
            sheet.data_validation(1, first, len(plan.servings), last, rule)
        sheet.freeze_panes(1, first)
        sheet.autofilter(0, 0, len(plan.servings), 1)
        sheet.set_landscape()
        sheet.set_header(f"&L{instruction(plan)}")
        sheet.repeat_rows(0)
        sheet.repeat_columns(0, first - 1)
        sheet.set_h_pagebreaks([1 + end for end in accumulate(map(len, plan.sittings.values()))])
    return packed.getvalue()
