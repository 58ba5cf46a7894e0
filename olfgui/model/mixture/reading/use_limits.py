"""Use limits: a row for each substance, with a column or a row for each category."""

import re
from pathlib import Path

from olfgui.model.data.reading import NO_CHOICES, Choices
from olfgui.model.errors import InputError
from olfgui.model.mixture import quantities
from olfgui.model.mixture.materials import UseLimit, UseLimits
from olfgui.model.mixture.reading.sheet import CATEGORY, Imported, MaterialSheet, open_sheet
from olfgui.model.progress import Progress, silent
from olfgui.model.text import (
    bare_heading,
    fold_text,
    heading_means,
    share_unit,
)

MEANINGS = ("material", "cas", "category", "kind", "unit", "limit")
_BANNED = re.compile(r"p|prohibit\w*|banned|interdit\w*|verbot\w*")


def read_limits(
    path: Path, choices: Choices = NO_CHOICES, progress: Progress = silent
) -> Imported[UseLimits]:
    """Bare numbers are percentages of the finished product, unless the header names a unit."""
    with open_sheet(path, choices, MEANINGS, progress) as sheet:
        sheet.require('substances, headed "Name" or "CAS"', "material", "cas")
        columns = _category_columns(sheet)
        sheet.require('limits, headed "Limit" or "Category 4"', *columns)
        if sheet.percents is None:
            sheet.report("Numbers were read as percentages. If cells show 1% for 0.01, use xlsx.")
        found: dict[tuple[str, tuple[str, ...]], dict[str, float | None]] = {}
        for row in sheet.rows("material", "cas"):
            if sheet.is_remark(row):
                continue
            with sheet.reporting(row):
                cas = sheet.cas_numbers(row)
                if not (name := sheet.texts("material")[row] or next(iter(cas), "")):
                    raise InputError("there is no name or CAS number.")
                values = found.setdefault((name, cas), {})
                for meaning, title in columns.items():
                    category = title
                    if len(columns) == 1 and (stated := sheet.texts("category")[row]):
                        category = _category(stated) or stated
                    known = (_most(sheet, row, meaning), values.get(category))
                    values[category] = min(
                        (most for most in known if most is not None), default=None
                    )
        categories = tuple(dict.fromkeys(name for values in found.values() for name in values))
        limits = tuple(
            UseLimit(name, cas, tuple(map(values.get, categories)))
            for (name, cas), values in found.items()
        )
        table = UseLimits(limits, categories, categories[0] if len(categories) == 1 else "")
        count = sum(most is not None for limit in limits for most in limit.most)
        return sheet.read(table, "limits", count)


def _category(text: str) -> str:
    found = CATEGORY.fullmatch(bare_heading(text))
    return f"Category {found[1]}{(found[2] or '').upper()}" if found else ""


def _category_columns(sheet: MaterialSheet) -> dict[str, str]:
    """Their meanings, and their titles. Failing IFRA's numbers, any column of limits is one."""
    table = sheet.table
    sheet.columns.pop("limit", None)
    free = {c: name for c, name in enumerate(table.names) if c not in sheet.columns.values()}
    numbered = {
        column: _category(name) or name
        for column, name in free.items()
        if _category(name) or re.search(r"\b[ck]at(egory|egorie)? ?\d", bare_heading(name))
    }

    headed = {c: name for c, name in free.items() if heading_means(name, "limit")}
    in_percent = {column: name for column, name in free.items() if share_unit(name)}
    titles = numbered or (headed | in_percent)
    sheet.columns |= {f"limit {column}": column for column in titles}
    return {f"limit {column}": title for column, title in titles.items()}


def _most(sheet: MaterialSheet, row: int, meaning: str) -> float | None:
    unit = share_unit(sheet.texts("unit")[row]) or share_unit(sheet.header(meaning)) or 0.01
    most = sheet.optional(meaning, row, quantities.share, unit)
    if most is None and _BANNED.fullmatch(fold_text(sheet.texts("kind")[row])):
        return 0.0
    return most
