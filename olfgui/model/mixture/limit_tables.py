"""All the user's tables that bear on safety: use limits, naturals' constituents, and allergens."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

from olfgui.model.errors import InputError
from olfgui.model.mixture.library import LibraryMaterial, library_entry
from olfgui.model.mixture.materials import Material, Palette, Part, UseLimit, UseLimits
from olfgui.model.mixture.quantities import without_dilution
from olfgui.model.phrases import listed
from olfgui.model.text import chemical_key, fold_text, letters_key

LEAVE_ON, RINSE_OFF = 1e-5, 1e-4
"""The shares of a cosmetic above which the European Union has an allergen named on the label."""
_EXTRACT = re.compile(r"\b(oils?|eo|abs|absolute|resinoid|concrete|extract|oleoresin|tincture)\b")


@dataclass(frozen=True)
class AllergenTable:
    """The substances to name on a label. Each row holds for the sum of all that it names."""

    name: str = ""
    allergens: tuple[UseLimit, ...] = ()
    """Only their names and CAS numbers count."""


@dataclass(frozen=True)
class LimitTables:
    """All the tables of use limits hold at once, so the strictest of them decides."""

    tables: tuple[UseLimits, ...] = ()
    constituents: Palette = field(default_factory=Palette)
    """Compositions, of which those named as a natural of the palette say what it brings."""
    allergens: AllergenTable | None = None

    @cached_property
    def categories(self) -> tuple[str, ...]:
        named = (table.categories for table in self.tables if not table.is_general)
        return tuple(dict.fromkeys(category for own in named for category in own))

    @property
    def category(self) -> str:
        """The one in use. "" stands for the strictest of all."""
        return next((t.category for t in self.tables if t.category in self.categories), "")

    def with_category(self, category: str) -> LimitTables:
        return replace(self, tables=tuple(replace(t, category=category) for t in self.tables))

    def category_named(self, text: str) -> str:
        """The category for a text such as "4", "cat 5a" or "Category 4"."""
        for category in self.categories:
            if _category_key(category) == _category_key(text):
                return category
        if not self.categories:
            return ""
        known = listed(self.categories, None)
        raise InputError(f'No table of limits has the category "{text}". They have {known}.')

    def is_complete(self, category: str) -> bool:
        """Whether the user says of a table for this category that it lists all that is limited."""
        return any(table.complete and table.columns(category) for table in self.tables)


def _category_key(text: str) -> str:
    return re.sub(r"^(ifra)?([ck]at(egory|egorie)?)?", "", letters_key(text))


def word_set(name: str) -> str:
    """One for "Lavender Essential Oil 10%" and "Oils, lavender"."""
    words = re.findall(r"\w+", fold_text(without_dilution(name)[0]))
    return " ".join(sorted({word.removesuffix("s") for word in words} - {"essential"}))


def substance_keys(part: Part) -> set[str]:
    return {part.cas, chemical_key(part.name)} - {""}


class ConstituentTable:
    """Finds a natural among the user's compositions."""

    def __init__(self, compositions: Palette) -> None:
        self._rows = [row for row in compositions.materials if row.parts]

    def rows_for(self, material: Material, entry: LibraryMaterial | None) -> list[Material]:
        """The row of its name, or else all that are of the same natural of the library."""
        typical = entry and entry.composition
        named = self._by_name.get(word_set(material.name))
        if named and not (named.presence_only and typical):
            return [named]
        return self._by_entry.get(entry.name, []) if entry and typical else []

    def tracked(self, row: Material) -> set[str]:
        """The keys of the substances that this row's file names for any natural."""
        return self._tracked[row.details]

    @cached_property
    def _by_name(self) -> dict[str, Material]:
        return {word_set(row.name): row for row in self._rows}

    @cached_property
    def _by_entry(self) -> dict[str, list[Material]]:
        found = defaultdict(list)
        for row in self._rows:
            # A row named "Lemon" is the fruit, which holds a thousandth of what its oil does.
            is_extract = not row.presence_only and _EXTRACT.search(fold_text(row.name))
            if is_extract and (entry := library_entry(row)):
                found[entry.name].append(row)
        return found

    @cached_property
    def _tracked(self) -> dict[object, set[str]]:
        found: dict[object, set[str]] = defaultdict(set)
        for row in self._rows:
            found[row.details].update(*map(substance_keys, row.parts))
        return found


def highest_parts(rows: list[Material]) -> list[Part]:
    """Each constituent at the most that any of these compositions has of it."""
    highest: dict[str, Part] = {}
    for row in rows:
        shares: dict[str, float] = defaultdict(float)
        for part in row.parts:
            key = part.cas or chemical_key(part.name)
            shares[key] += part.share
            if key not in highest or shares[key] > highest[key].share:
                highest[key] = replace(part, share=min(shares[key], 1))
    return list(highest.values())


NO_TABLES = LimitTables()
