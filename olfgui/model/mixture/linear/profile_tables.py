"""Files of name × descriptor, taken as they stand: every row in order, every column kept."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from olfgui.model.data.reading import NO_CHOICES, Choices, Table, read_table
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats
from olfgui.model.text import fold_text

NOT_DESCRIPTORS = frozenset(
    ["smiles", "inchikey", "cas", "cid", "id", "price", "cost", "stock", "limit", "dilution"]
)
LARGEST = 1e100


@dataclass(frozen=True, eq=False)
class ProfileTable:
    file: str
    names: tuple[str, ...]
    descriptors: tuple[str, ...]
    values: Floats
    notes: tuple[str, ...]

    def values_like(self, other: ProfileTable) -> Floats:
        """The values in the other's order of descriptors. Both must have the same ones."""
        exact = set(self.descriptors) == set(other.descriptors)
        own, wanted = (
            {name if exact else fold_text(name): name for name in table.descriptors}
            for table in (self, other)
        )
        for lacking, having, names in (
            (self, other, [name for key, name in wanted.items() if key not in own]),
            (other, self, [name for key, name in own.items() if key not in wanted]),
        ):
            if names:
                quoted = listed([f'"{name}"' for name in names], 5)
                raise InputError(
                    f"{lacking.file}: the header has no column of numbers for {quoted}, which "
                    f"{having.file} has. Both need the same descriptors."
                )
        if (len(own), len(wanted)) != (len(self.descriptors), len(other.descriptors)):
            raise InputError(
                f"{self.file}: the header has descriptors that differ only in case or spacing. "
                f"Write them as in {other.file}."
            )
        return self.values[:, [self.descriptors.index(own[key]) for key in wanted]]


def read_profiles(
    path: Path,
    like: ProfileTable | None = None,
    choices: Choices = NO_CHOICES,
    progress: Progress = silent,
) -> ProfileTable:
    """A table that is to be used with `like` need not name its rows."""
    table = read_table(path, choices, progress)
    if table.header is None:
        raise InputError(f"{path.name}: row 1: a header that names the descriptors is needed.")
    naming = _name_column(table, {fold_text(name) for name in like.descriptors} if like else set())
    notes = [f"{path.name}: {note}" for note in table.notes]
    descriptor_columns = []
    for at, (name, column) in enumerate(zip(table.names, table.columns, strict=True)):
        if at == naming or (at == 0 and table.is_unnamed(0)) or column.empty.all():
            continue
        wanted = like is not None and fold_text(name) in map(fold_text, like.descriptors)
        # Words such as "checked" in every row are remarks, though they would pass for ticks.
        remarks = column.has_ticks and (column.numbers == 1).all()
        if fold_text(name) in NOT_DESCRIPTORS or not (
            wanted or (column.is_numeric and not remarks)
        ):
            notes.append(f'{path.name}: the column "{name}" is not a descriptor.')
            continue
        if (bad := np.flatnonzero(~(np.abs(column.numbers) < LARGEST))).size:
            text = column.text(int(bad[0]))
            cause = f'"{text}" is not a usable number' if text else "the cell is empty"
            place = f"{path.name}: {table.place(int(bad[0]), at)}"
            raise InputError(f'{place}: {cause}. Every row needs a value for "{name}".')
        descriptor_columns.append(at)
    if not descriptor_columns:
        raise InputError(f"{path.name}: it has no column of numbers beside the names.")
    names = (
        (naming is not None and table.columns[naming].text(row)) or f"Row {row + 1}"
        for row in range(len(table))
    )
    return ProfileTable(
        path.name,
        tuple(names),
        tuple(table.names[at] for at in descriptor_columns),
        np.column_stack([table.columns[at].numbers for at in descriptor_columns]),
        tuple(notes),
    )


def _name_column(table: Table, descriptors: set[str]) -> int | None:
    """The first column, unless it only counts the rows or holds ratings."""
    first = table.columns[0]
    texts = [
        at
        for at, (name, column) in enumerate(zip(table.names, table.columns, strict=True))
        if np.isnan(column.numbers).mean() > 0.5 or column.has_ticks
        if not column.empty.all() and fold_text(name) not in descriptors
    ]
    named = [at for at in texts if fold_text(table.names[at]) not in NOT_DESCRIPTORS]
    is_descriptor = fold_text(table.names[0]) in descriptors
    if 0 in texts or not (is_descriptor or named or (first.is_numeric and not first.is_whole)):
        return 0
    if (
        named
        and not is_descriptor
        and first.is_whole
        and fold_text(table.names[0]) in ("name", "code")
    ):
        return 0
    return next(iter(named or texts), None)
