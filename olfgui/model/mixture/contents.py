"""What each material holds, through all its accords, and which use limits touch it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from olfgui.model.mixture.identity import NO_STEREO, LazyNameIndex, SubstanceIdentity, identify
from olfgui.model.mixture.materials import Palette, UseLimit, UseLimits
from olfgui.model.stats.arrays import Bools, Floats

if TYPE_CHECKING:
    from scipy.sparse import csr_array


type SparseRow = dict[int, float]
WELL_KNOWN = 0.9
"""Of a natural's mass. With less identified, the rest may hide a limited substance."""


@dataclass(frozen=True, eq=False)
class SubstanceContents:
    """Each substance once, whichever materials it is in, and each natural or accord as a whole."""

    names: tuple[str, ...]
    content: csr_array
    """Materials × substances: the mass fraction in the bottle."""
    unregulated: Bools
    """No use limit is known for it. False for an accord, which is no more than its parts."""
    solvent: Bools
    opaque: Bools
    """It is no single substance, and how much it holds of what is not known."""
    conditions: Mapping[int, str]
    """By substance, where only some kinds or uses of it are prohibited: which."""


@dataclass(frozen=True, eq=False)
class LimitRules:
    """The use limits that touch the palette."""

    names: tuple[str, ...]
    most: Floats
    """Of the finished product."""
    content: csr_array
    """Materials × rules: the mass fraction in the bottle of what the rule limits."""
    unmeasured: csr_array
    """Materials × rules: above 0 where a material holds it in an amount that is not known."""
    conditions: tuple[str, ...]
    """For each rule, the kinds or uses that are prohibited whatever its limit. Mostly ""."""


@dataclass(frozen=True)
class _Rule:
    name: str
    most: float
    columns: set[int]
    condition: str = ""


def sparse_rows(rows: Sequence[Mapping[int, float]], width: int) -> csr_array:
    from scipy.sparse import csr_array

    starts = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter((column for row in rows for column in row), np.intp, starts[-1])
    values = np.fromiter((value for row in rows for value in row.values()), float, starts[-1])
    return csr_array((values, columns, starts), shape=(len(rows), width))


def add_to(row: SparseRow, other: Mapping[int, float], factor: float) -> None:
    for column, value in other.items():
        row[column] = row.get(column, 0) + factor * value


class SubstanceInventory:
    """A column for each substance, and for each natural or accord as a whole."""

    def __init__(
        self, palette: Palette, identities: Sequence[SubstanceIdentity], index: LazyNameIndex
    ) -> None:
        self._palette, self._identities, self._index = palette, identities, index
        self._columns: dict[str, int] = {}
        self._names: list[str] = []
        self._known_as: dict[str, set[int]] = defaultdict(set)
        self._forms: dict[str, dict[str, int]] = defaultdict(dict)
        self._opaque: set[int] = set()
        self._solvents: set[int] = set()
        self._accords: set[int] = set()
        self._fractions_by_row: dict[int, tuple[SparseRow, SparseRow]] = {}
        self._added_by_row: dict[int, SparseRow] = {}
        # The palette's spelling of a name goes before that of a natural's analysis.
        self._own = [self._column(identity) for identity in identities]
        self._rows = [self._fractions(row) for row in range(len(identities))]

    def contents_and_rules(self, limits: UseLimits) -> tuple[SubstanceContents, LimitRules]:
        from scipy.sparse import hstack

        width = len(self._names)
        content, unmeasured = (sparse_rows([row[at] for row in self._rows], width) for at in (0, 1))
        rules = list(self._rules(limits))
        members = sparse_rows([dict.fromkeys(rule.columns, 1.0) for rule in rules], width).T
        everything = np.arange(width)
        regulated = self._accords.union(*(rule.columns for rule in rules))
        conditional = [(limit, self._named(limit)) for limit in limits.limits if limit.condition]
        contents = SubstanceContents(
            tuple(self._names),
            content,
            ~np.isin(everything, list(regulated)),
            np.isin(everything, list(self._solvents)),
            np.isin(everything, list(self._opaque)),
            {column: limit.condition for limit, columns in conditional for column in columns},
        )
        # A ban "as such" counts what was weighed in, and not the trace that a natural brings.
        bans = [
            _Rule(self._names[column], 0, {column}, limit.condition)
            for limit, columns in conditional
            if limit.banned_as_such
            for column in sorted(columns)
        ]
        banned = sparse_rows([dict.fromkeys(ban.columns, 1.0) for ban in bans], width).T
        added = sparse_rows(
            [self._added(row) if bans else {} for row in range(len(self._own))], width
        )
        rules += bans
        return contents, LimitRules(
            tuple(rule.name for rule in rules),
            np.array([rule.most for rule in rules], dtype=float),
            hstack([content @ members, added @ banned], format="csr"),
            hstack([unmeasured @ members, 0 * added @ banned], format="csr"),
            tuple(rule.condition for rule in rules),
        )

    def _added(self, row: int) -> SparseRow:
        """The mass fractions of the bottle's own substance, and of those of an accord's bottles."""
        if row not in self._added_by_row:
            material = self._palette.materials[row]
            added = self._added_by_row[row] = {self._own[row]: material.dilution}
            for part in material.parts:
                if part.stocked and (inner := self._palette.row(part.name)) is not None:
                    add_to(added, self._added(inner), part.share * material.dilution)
        return self._added_by_row[row]

    def _column(self, identity: SubstanceIdentity) -> int:
        key = identity.key
        column = self._columns.setdefault(key, len(self._columns))
        if column == len(self._names):
            self._names.append(identity.name)
            self._forms[identity.family][key] = column
        if identity.solvent:
            self._solvents.add(column)
        for alias in identity.aliases:
            self._known_as[alias].add(column)
        return column

    def _fractions(self, row: int) -> tuple[SparseRow, SparseRow]:
        """The mass fractions in the bottle, and those of them that are only guesses."""
        if row in self._fractions_by_row:
            return self._fractions_by_row[row]
        material, identity, own = (
            self._palette.materials[row],
            self._identities[row],
            self._own[row],
        )
        fractions, guessed = {own: material.dilution}, dict[int, float]()
        for part in material.parts:
            inner = self._palette.row(part.name) if part.stocked else None
            if inner is None:
                column = self._column(identify(part.name, part.cas, part.smiles, self._index))
                within: tuple[SparseRow, SparseRow] = {column: 1.0} if column != own else {}, {}
                if part.stocked:
                    self._opaque.add(column)
            else:
                within = self._fractions(inner)
            add_to(fractions, within[0], part.share * material.dilution)
            add_to(
                guessed,
                within[0] if material.presence_only else within[1],
                part.share * material.dilution,
            )
        if material.parts and all(part.stocked for part in material.parts):
            self._accords.add(own)
        listed = 0 if material.presence_only else sum(part.share for part in material.parts)
        if not identity.smiles and not identity.solvent and listed < WELL_KNOWN:
            self._opaque.add(own)
        if material.solvent and material.dilution < 1:
            solvent = self._column(identify(material.solvent, "", "", self._index))
            add_to(fractions, {solvent: 1.0}, 1 - material.dilution)
        self._fractions_by_row[row] = fractions, guessed
        return fractions, guessed

    def _named(self, limit: UseLimit) -> set[int]:
        """The columns of the substances that it names."""
        named = (identify(limit.name, cas, "", self._index) for cas in limit.cas or [""])
        return set().union(*map(self._matching, named))

    def _rules(self, limits: UseLimits) -> Iterable[_Rule]:
        for limit in limits.limits:
            most = limits.most(limit)
            if most is not None and (columns := self._named(limit)):
                yield _Rule(limit.name, most, columns, limit.condition)
        strictest: dict[int, tuple[float, SubstanceIdentity]] = {}
        rows = zip(self._palette.materials, self._identities, self._own, strict=True)
        for material, identity, own in rows:
            if material.limit is not None and material.limit < strictest.get(own, (2,))[0]:
                strictest[own] = material.limit, identity
        for own, (most, identity) in strictest.items():
            name = f"{identity.name} (palette)" if limits.limits else identity.name
            yield _Rule(name, most, self._matching(identity) if identity.smiles else {own})

    def _matching(self, identity: SubstanceIdentity) -> set[int]:
        """Where either leaves the stereo form open, it is taken to be the limited one."""
        forms = self._forms.get(identity.family, {})
        same = {
            column
            for key, column in forms.items()
            if key == identity.key or NO_STEREO in key or NO_STEREO in identity.key
        }
        return same.union(*(self._known_as.get(alias, ()) for alias in identity.aliases))
