"""A table while its roles are being guessed: what is still free, and what tells its rows apart."""

from olfgui.model.data.factors import count_combinations
from olfgui.model.data.ratings import Factor
from olfgui.model.data.reading.choices import Answer, Choices, Role
from olfgui.model.data.reading.grid import Column
from olfgui.model.data.reading.hints import column_hints
from olfgui.model.data.reading.layout import Layout
from olfgui.model.data.reading.table import Table
from olfgui.model.data.reading.words import Meaning


class Survey:
    def __init__(self, table: Table, layout: Layout, choices: Choices) -> None:
        self.table, self.layout, self.choices = table, layout, choices
        self.hints = column_hints(table)
        self._counted: dict[frozenset[int], int] = {}

    def answer(self, label: str, roles: dict[Role, list[int]]) -> Answer:
        choices, options = self.choices, []
        for role, columns in roles.items():
            for column in columns:
                choices = choices.with_role(self.table.names[column], role)
                flag = "ignore" if role == "other" else role
                options.append(f'--{flag} "{self.table.names[column]}"')
        return Answer(label, choices, " ".join(options))

    def helps(self, column: int, keys: list[int], at_least: float = 0.0) -> bool:
        """Whether the column tells apart many rows that `keys` do not."""
        before = self.repeats(keys)
        more = self.count([*keys, column]) > 1.15 * self.count(keys)
        return before > at_least and (more or self.repeats([*keys, column]) < 0.8 * before)

    def repeats(self, columns: list[int]) -> float:
        """The share of rows that these columns do not tell from an earlier row."""
        return 1 - self.count(columns) / len(self.table)

    def count(self, columns: list[int]) -> int:
        key = frozenset(columns)
        if key not in self._counted:
            self._counted[key] = count_combinations([self.labels(c) for c in key]) if key else 1
        return self._counted[key]

    def free(self, *hints: Meaning | None) -> list[int]:
        taken = self.layout.taken()
        return [
            c
            for c, hint in enumerate(self.hints)
            if hint in hints and c not in taken and len(self.table.columns[c].glance)
        ]

    def ratings(self, apart_from: list[int]) -> list[Column]:
        plain = self.layout.value + [c for c in self.free(None) if self.is_numeric(c)]
        return [self.table.columns[c] for c in plain if c not in apart_from][:30]

    def is_name(self, column: int) -> bool:
        named = not self.is_numeric(column) or self.hints[column] in ("name", "code")
        return named and self.table.columns[column].empty.mean() < 0.3

    def labels(self, column: int) -> Factor:
        return self.table.columns[column].labels

    def levels(self, column: int) -> int:
        return len(self.labels(column).levels)

    def is_numeric(self, column: int) -> bool:
        return self.table.columns[column].is_numeric

    def is_unique(self, column: int) -> bool:
        return self.table.columns[column].is_unique
