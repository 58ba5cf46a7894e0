"""Use limits: a row for each substance, with a column or a row for each category."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from olfgui.model.data.column_roles import (
    MOST_ANSWERS,
    ColumnRole,
    Imported,
    RoleTable,
    TableKind,
    read_with_roles,
)
from olfgui.model.data.reading import NO_CHOICES, Choices
from olfgui.model.errors import InputError
from olfgui.model.mixture import quantities
from olfgui.model.mixture.materials import UseLimit, UseLimits
from olfgui.model.mixture.reading.sheet import (
    CAS,
    NAME,
    UNIT,
    MaterialSheet,
    guess_identity,
    is_name,
    material_table,
    starts_with_number,
)
from olfgui.model.phrases import counted, listed
from olfgui.model.progress import Progress, silent
from olfgui.model.text import bare_heading, fold_text, heading_means, share_unit

LONGEST_CONDITION = 600
ALL_BANNED = "prohibited"
ANY_PRODUCT = "Limit"
"""The one column of a list of bans, which holds in every category."""
_CATEGORY = re.compile(
    r"(?:ifra )?(?:(?:cat(?:egory|egorie)?|kat(?:egorie)?|class|c) ?)?(1[0-2]|[1-9]) ?([a-d])?"
    r"(?: limit| max)?"
)
_BAN = re.compile(r"(?<![a-z])(?<!no[tn] )(?<!nicht )(p(?![a-z])|prohibit|banned|interdi|verbot)")
_ALLOWANCE = re.compile(r"(?<![a-z])([rs](?![a-z])|restri|spe[cz]ifi|beschrank)")
_SPECIFICATION = re.compile(r"s|spe[cz]ifi\w*")
_BAN_AS_SUCH = re.compile(r"(this (material|substance)|as such) (should|must|may) not be used")
_CAS_GROUP = re.compile(r"([^\W\d][^:\d]*):([^:]*\d)(?=[^:\d]*(?::|$))")
"""In "Prohibition of A: 1-2-3 Restriction of B: 4-5-6", each label and its numbers."""


def _is_limit(cell: str) -> bool:
    try:
        quantities.share(cell)
    except InputError:
        return starts_with_number(cell)
    return True


def _guess(table: RoleTable) -> None:
    """IFRA's numbered categories, or failing those any column that is headed as a limit."""
    guess_identity(table)
    if table.has("limit"):
        return
    free = {column: table.table.names[column] for column in range(len(table.table.names))}
    taken = {column for role in table.kind.roles for column in table.columns(role.key)}
    free = {column: name for column, name in free.items() if column not in taken}
    numbered = [
        column
        for column, name in free.items()
        if _category(name) or re.search(r"\b[ck]at(egory|egorie)? ?\d", bare_heading(name))
    ]
    headed = [
        column
        for column, name in free.items()
        if (heading_means(name, "limit") or share_unit(name)) and table.fits(column, "limit")
        if not heading_means(name, "dilution", "purity")
    ]
    for column in numbered or headed:
        table.assign(column, "limit")
    if not table.has("limit") and table.has("name", "cas") and not _states_bans(table):
        _ask_for_limits(table)


def _states_bans(table: RoleTable) -> bool:
    return any(_BAN.search(fold_text(kind)) for kind in table.texts("kind"))


def _ask_for_limits(table: RoleTable) -> None:
    """A bare list may be of bans, but as well of allergens, and its numbers may be serial ones."""
    columns = [c for c in table.free_columns() if table.fits(c, "limit")][:MOST_ANSWERS]
    headed = {table.table.names[column]: column for column in columns}
    options = {name: name for name in headed} | {ALL_BANNED: "none: all in the list is prohibited"}
    answer = table.answer("limits", 'no column was recognized as "Limit". Which is it?', options)
    if answer != ALL_BANNED:
        table.assign(headed[answer], "limit")


LIMIT_TABLE = TableKind(
    "use limits",
    (
        NAME,
        CAS,
        ColumnRole("category", "Category", "The kind of product that a row is for", "category"),
        ColumnRole("kind", "Type", "Prohibition, restriction or specification", "kind", is_name),
        ColumnRole("condition", "Condition", "When a ban holds", "ban note", is_name, several=True),
        UNIT,
        ColumnRole("limit", "Limit", "For one category of product", fits=_is_limit, several=True),
    ),
    (("name", "cas"),),
    _guess,
    material_table,
)


@dataclass
class _Entry:
    """What the rows of one substance say."""

    most: dict[str, float | None] = field(default_factory=dict)
    condition: str = ""
    banned_as_such: bool = False
    specification: bool = False
    part_of_row: bool = False

    def restrict(self, category: str, most: float | None) -> None:
        known = (each for each in (most, self.most.get(category)) if each is not None)
        self.most[category] = min(known, default=None)


type _Entries = dict[tuple[str, tuple[str, ...]], _Entry]


def read_limits(
    path: Path, choices: Choices = NO_CHOICES, progress: Progress = silent
) -> Imported[UseLimits]:
    """The use limits in a table, and the problems found in it.

    Bare numbers are percentages of the finished product, unless the header names a unit.
    """
    return read_with_roles(path, LIMIT_TABLE, use_limits, choices, progress)


def use_limits(table: RoleTable, progress: Progress) -> UseLimits:
    """The limits in a table with the roles of `LIMIT_TABLE`."""
    sheet = MaterialSheet(table, progress)
    entries: _Entries = {}
    for row in sheet.rows():
        with sheet.reporting(row):
            _add_row(sheet, row, entries)
    categories = tuple(dict.fromkeys(name for entry in entries.values() for name in entry.most))
    limits = tuple(
        UseLimit(
            name,
            cas,
            tuple(map(entry.most.get, categories)),
            entry.condition,
            entry.banned_as_such,
            entry.specification,
            entry.part_of_row,
        )
        for (name, cas), entry in entries.items()
    )
    conditional = [limit.name for limit in limits if limit.condition]
    known = sum(most is not None for limit in limits for most in limit.most)
    sheet.require_any(known + len(conditional), "limits")
    if conditional:
        rows = counted(len(conditional), "row")
        table.report(f"A ban holds only under a condition in {rows}: {listed(conditional, 4)}.")
    return UseLimits(limits, categories, categories[0] if len(categories) == 1 else "", table.name)


def _add_row(sheet: MaterialSheet, row: int, entries: _Entries) -> None:
    table = sheet.table
    kind = fold_text(table.texts("kind")[row])
    bans, allows = bool(_BAN.search(kind)), bool(_ALLOWANCE.search(kind))
    if "limits" in table.options and table.options["limits"].chosen == ALL_BANNED:
        bans, allows = True, False
    cas, banned_kinds = _cas_by_kind(sheet, row)
    if not (name := table.texts("name")[row] or next(iter(cas), "")):
        raise InputError("there is no name or CAS number.")
    limits = _limits(sheet, row, is_conditional=bans and allows)
    for subject, numbers in banned_kinds.items():
        title = subject if subject[:1].isupper() else f"{name}: {subject or 'prohibited kind'}"
        entries.setdefault((title, numbers), _Entry(part_of_row=True)).most |= dict.fromkeys(
            limits, 0.0
        )
    if banned_kinds and not cas:
        return
    entry = entries.setdefault((name, cas), _Entry())
    for category, most in limits.items():
        entry.restrict(category, 0.0 if most is None and bans and not allows else most)
    entry.specification = bool(_SPECIFICATION.fullmatch(kind))
    if bans and allows:
        notes = " ".join(table.cells(c)[row] for c in table.columns("condition")).strip()
        stated = "Some kinds or uses of it are prohibited. Read its standard."
        entry.condition = notes[:LONGEST_CONDITION] or stated
        has_limits = any(most is not None for most in limits.values())
        entry.banned_as_such = not has_limits and bool(_BAN_AS_SUCH.search(fold_text(notes)))


def _cas_by_kind(
    sheet: MaterialSheet, row: int
) -> tuple[tuple[str, ...], dict[str, tuple[str, ...]]]:
    """The numbers that the row's limits are for, and those of each kind that its cell bans.

    A number that stands for a banned and for an allowed kind alike is limited, and not banned.
    """
    text, banned = sheet.table.texts("cas")[row], {}
    for group in _CAS_GROUP.finditer(text):
        label = fold_text(group[1])
        if _BAN.search(label) and not _ALLOWANCE.search(label):
            subject = re.sub(r"^\W*\w+( (of|de|du|von))? ?", "", group[1]).strip()
            banned[subject] = sheet.cas_numbers(row, group[2])
            text = text.replace(group[0], "")
    allowed = sheet.cas_numbers(row, text.strip())
    only = {kind: tuple(n for n in own if n not in allowed) for kind, own in banned.items()}
    return allowed, only


def _limits(sheet: MaterialSheet, row: int, *, is_conditional: bool) -> dict[str, float | None]:
    table, columns = sheet.table, sheet.table.columns("limit")
    if not columns:
        return {table.texts("category")[row] or ANY_PRODUCT: None}
    limits: dict[str, float | None] = {}
    for column in columns:
        category = heading = table.table.names[column]
        if len(columns) == 1 and (stated := table.texts("category")[row]):
            category = stated
        unit = share_unit(table.texts("unit")[row]) or share_unit(heading) or 0.01
        most = None
        # A conditional row points to its notes in place of a number.
        if not is_conditional or _is_limit(table.cells(column)[row]):
            most = sheet.optional(column, row, quantities.share, unit)
        limits[_category(category) or category] = most
    return limits


def _category(text: str) -> str:
    found = _CATEGORY.fullmatch(bare_heading(text))
    return f"Category {found[1]}{(found[2] or '').upper()}" if found else ""
