"""What each material holds, through all its accords, and which use limits touch it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from olfgui.model.data.molecules.structures import smarts_pattern
from olfgui.model.mixture.identity import LazyNameIndex, SubstanceIdentity, identify
from olfgui.model.mixture.library import (
    LibraryMaterial,
    MaterialKind,
    find_material,
    find_structure,
    library_entry,
    library_materials,
)
from olfgui.model.mixture.library.lookup import NO_STEREO
from olfgui.model.mixture.limit_tables import (
    ConstituentTable,
    LimitTables,
    highest_parts,
    substance_keys,
    word_set,
)
from olfgui.model.mixture.materials import Material, Palette, Part, UseLimit
from olfgui.model.stats.arrays import Bools, Floats
from olfgui.model.text import chemical_key, fold_text

if TYPE_CHECKING:
    from scipy.sparse import csr_array


type SparseRow = dict[int, float]
WELL_KNOWN = 0.9
"""Of a natural's mass. With less identified, the rest may hide a limited substance."""
PALETTE_RULE = "palette"
SPECIFICATION = "It must be as pure as its standard says."
_BANNED_KIND = re.compile(r"(\w[^.]*?)( (from|of|derived) .*?)? (should|must) not be used[^.]*")
_EXPRESSED = re.compile(r"\b(expressed|cold.pressed)\b")
_NOT_EXPRESSED = re.compile(r"\b(f\.?c\.?f|(bergapten|furo?(ano)?coumarin)e?s?.free|distilled)\b")


@dataclass(frozen=True)
class CompositionSource:
    """Where the figures for what a natural brings come from. With none, nothing is counted."""

    own: bool = False
    """The bottle's own parts."""
    rows: tuple[str, ...] = ()
    """The user's compositions of these names. Of several, the highest figure counts."""
    typical: bool = False
    """The library's composition: for all of it, or for what the others do not cover."""


@dataclass(frozen=True, eq=False)
class SubstanceContents:
    """Each substance once, whichever materials it is in, and each natural or accord as a whole."""

    names: tuple[str, ...]
    content: csr_array
    """Materials × substances: the mass fraction in the bottle."""
    solvent: Bools
    opaque: Bools
    """It is no single substance, and how much it holds of what is not known."""
    stated: Bools
    """A material, or one of its own parts. The rest are constituents, by a table or the library."""
    accord: Bools
    """It is no more than its parts."""
    listed: Bools
    """A table of limits has a row for it, with or without a figure."""
    unlisted: Bools
    """It is known well enough to say that no table has a row for it."""
    conditions: Mapping[int, str]
    """By substance, where only some kinds or uses of it are prohibited: which."""
    sources: Mapping[int, CompositionSource]
    """By substance, for each that is no single molecule and no accord."""
    fema: tuple[int | None, ...]
    """By material. None does not prove that it has none."""
    all_fema: Bools
    """By material: whether it has a FEMA number, and so has all that it was mixed with."""


@dataclass(frozen=True, eq=False)
class LimitRules:
    """The use limits that touch the palette. Limits are shares of the finished product, or NaN."""

    names: tuple[str, ...]
    most: Floats
    """In the category in use."""
    by_category: Floats
    """Rules × the `categories` of the tables."""
    content: csr_array
    """Materials × rules: the mass fraction in the bottle of what the rule limits."""
    unmeasured: csr_array
    """Materials × rules: above 0 where a material holds it in an amount that is not known."""
    members: csr_array
    """Rules × substances: 1 for those whose whole amount the rule limits."""
    conditions: tuple[str, ...]
    """For each rule, the kinds or uses prohibited whatever its limit, `SPECIFICATION`, or ""."""
    tables: tuple[str, ...]
    """For each rule, the table that sets `most`."""
    unchecked: tuple[str, ...] = ()
    """Rows that name no substance that could be told, such as those for a whole class."""


@dataclass(frozen=True, eq=False)
class _Rule:
    name: str
    most: Floats
    """In the category in use, and then in each category."""
    columns: frozenset[int]
    table: str = ""
    condition: str = ""
    as_such: bool = False
    """It counts what was weighed in, and not the trace that a natural brings."""

    def joined(self, other: _Rule) -> _Rule:
        """The stricter of two rules for the same substances, in each category."""
        stricter = other if np.isnan(self.most[0]) or other.most[0] < self.most[0] else self
        most, condition = np.fmin(self.most, other.most), self.condition or other.condition
        return replace(stricter, most=most, condition=condition)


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
        self,
        palette: Palette,
        identities: Sequence[SubstanceIdentity],
        index: LazyNameIndex,
        limits: LimitTables,
    ) -> None:
        self._palette, self._identities, self._index = palette, identities, index
        self._limits, self._constituents = limits, ConstituentTable(limits.constituents)
        self._entries = [library_entry(material) for material in palette.materials]
        self._columns: dict[str, int] = {}
        self._names: list[str] = []
        self._known_as: dict[str, set[int]] = defaultdict(set)
        self._forms: dict[str, dict[str, int]] = defaultdict(dict)
        self._opaque: set[int] = set()
        self._solvents: set[int] = set()
        self._accords: set[int] = set()
        self._numbered: set[int] = set()
        self._sources: dict[int, CompositionSource] = {}
        self._fractions_by_row: dict[int, tuple[SparseRow, SparseRow]] = {}
        self._added_by_row: dict[int, SparseRow] = {}
        self._fema_by_row: dict[int, bool] = {}
        # The palette's spelling of a name goes before that of a natural's analysis.
        self._own = list(map(self._column, identities, self._entries, strict=True))
        self._stated = set(self._own)
        self._rows = [self._fractions(row) for row in range(len(identities))]
        self._content, self._unmeasured = (
            sparse_rows([row[at] for row in self._rows], len(self._names)) for at in (0, 1)
        )
        self._named_by = {
            limit: self._named(limit) for table in limits.tables for limit in table.limits
        }

    def contents(self) -> SubstanceContents:
        def marked(columns: set[int]) -> Bools:
            return np.isin(np.arange(len(self._names)), list(columns))

        listed = marked(set().union(*self._named_by.values()))
        # Without a CAS number, it may be in a row whose structure could not be looked up.
        told = marked((self._numbered | self._solvents | self._sources.keys()) - self._opaque)
        return SubstanceContents(
            tuple(self._names),
            self._content,
            marked(self._solvents),
            marked(self._opaque),
            marked(self._stated),
            marked(self._accords),
            listed,
            told & ~listed,
            {c: k.condition for k, named in self._named_by.items() if k.condition for c in named},
            self._sources,
            tuple(entry.fema if entry else None for entry in self._entries),
            np.array([self._has_fema(row) for row in range(len(self._own))], dtype=bool),
        )

    def rules(self) -> LimitRules:
        joined: dict[object, _Rule] = {}
        for rule in self._table_rules():
            key = rule.columns, rule.as_such
            joined[key] = joined[key].joined(rule) if key in joined else rule
        unchecked = (
            limit.name
            for limit, columns in self._named_by.items()
            if not (columns or limit.cas or identify(limit.name, "", "", self._index).smiles)
            if not (limit.specification or limit.part_of_row or find_material(limit.name))
        )
        rules = self._as_arrays([*joined.values(), *self._palette_rules()])
        return replace(rules, unchecked=tuple(unchecked))

    def allergens(self) -> LimitRules:
        """The rows of the table of allergens that touch the palette. They have no limits."""
        table, none = self._limits.allergens, self._everywhere(np.nan)
        found = (
            [_Rule(row.name, none, self._named(row)) for row in table.allergens] if table else []
        )
        return self._as_arrays([rule for rule in found if rule.columns])

    def _as_arrays(self, rules: Sequence[_Rule]) -> LimitRules:
        def members(as_such: bool) -> csr_array:
            rows = [dict.fromkeys(r.columns if r.as_such == as_such else (), 1.0) for r in rules]
            return sparse_rows(rows, len(self._names))

        whole = members(False)
        content = self._content @ whole.T
        if any(rule.as_such for rule in rules):
            added = [self._added(row) for row in range(len(self._own))]
            content += sparse_rows(added, len(self._names)) @ members(True).T
        most = np.reshape([rule.most for rule in rules], (-1, 1 + len(self._limits.categories)))
        return LimitRules(
            tuple(rule.name for rule in rules),
            most[:, 0],
            most[:, 1:],
            content.tocsr(),
            (self._unmeasured @ whole.T).tocsr(),
            whole,
            tuple(rule.condition for rule in rules),
            tuple(rule.table for rule in rules),
        )

    def _everywhere(self, most: float) -> Floats:
        return np.full(1 + len(self._limits.categories), most)

    def _table_rules(self) -> Iterator[_Rule]:
        categories = self._limits.category, *self._limits.categories
        for table in self._limits.tables:
            for limit in table.limits:
                if banned := self._banned_kinds(limit):
                    name = self._names[min(banned)]
                    yield _Rule(name, self._everywhere(0), banned, table.name, limit.condition)
                if not (columns := self._named_by[limit] - banned):
                    continue
                most = np.array([table.most(limit, each) for each in categories], dtype=float)
                if not np.isnan(most).all():
                    condition = SPECIFICATION if limit.specification else limit.condition
                    yield _Rule(limit.name, most, columns, table.name, condition)
                for column in sorted(columns) if limit.banned_as_such else ():
                    name, alone = self._names[column], frozenset([column])
                    yield _Rule(name, self._everywhere(0), alone, table.name, limit.condition, True)

    def _banned_kinds(self, limit: UseLimit) -> frozenset[int]:
        """The naturals named as its note's ban is: verbena oil has the number of the absolute."""
        ban = _BANNED_KIND.match(fold_text(limit.condition))
        if not ban or "categor" in ban[0]:
            return frozenset()
        kind, named = set(word_set(ban[1]).split()), self._named_by[limit]
        is_telling = len(kind) > 1 and kind & set(word_set(limit.name).split())
        naturals = self._sources.keys() if is_telling else self._sources.keys() & named
        return frozenset(c for c in naturals if kind <= set(word_set(self._names[c]).split()))

    def _palette_rules(self) -> Iterator[_Rule]:
        strictest: dict[int, tuple[float, SubstanceIdentity]] = {}
        rows = zip(self._palette.materials, self._identities, self._own, strict=True)
        for material, identity, own in rows:
            if material.limit is not None and material.limit < strictest.get(own, (2,))[0]:
                strictest[own] = material.limit, identity
        for own, (most, identity) in strictest.items():
            name = f"{identity.name} (palette)" if self._limits.tables else identity.name
            columns = frozenset(self._matching(identity) if identity.smiles else {own})
            yield _Rule(name, self._everywhere(most), columns, PALETTE_RULE)

    def _added(self, row: int) -> SparseRow:
        """The mass fractions of the bottle's own substance, and of those of an accord's bottles."""
        if row not in self._added_by_row:
            material = self._palette.materials[row]
            added = self._added_by_row[row] = {self._own[row]: material.dilution}
            for part in material.parts:
                if part.stocked and (inner := self._palette.row(part.name)) is not None:
                    add_to(added, self._added(inner), part.share * material.dilution)
        return self._added_by_row[row]

    def _has_fema(self, row: int) -> bool:
        if row not in self._fema_by_row:
            material, entry = self._palette.materials[row], self._entries[row]
            if self._own[row] in self._accords:
                inner = [self._palette.row(part.name) for part in material.parts]
                has = all(each is not None and self._has_fema(each) for each in inner)
            else:
                has = bool(entry and entry.fema)
            if has and material.solvent and material.dilution < 1:
                solvent = find_material(material.solvent)
                has = bool(solvent and solvent.fema)
            self._fema_by_row[row] = has
        return self._fema_by_row[row]

    def _column(self, identity: SubstanceIdentity, entry: LibraryMaterial | None = None) -> int:
        key = identity.key
        column = self._columns.setdefault(key, len(self._columns))
        if column == len(self._names):
            self._names.append(_substance_name(identity.name, entry))
            self._forms[identity.family][key] = column
        if identity.solvent:
            self._solvents.add(column)
        aliases = list(identity.aliases)
        if entry:
            aliases += entry.cas_numbers if entry.smiles else _telling_numbers(entry)
            aliases.append(f"library:{entry.name}")
        if not identity.smiles:
            aliases.append(f"words:{word_set(identity.name)}")
        if identity.cas or (entry and entry.cas):
            self._numbered.add(column)
        for alias in aliases:
            self._known_as[alias].add(column)
        return column

    def _part_column(self, name: str, cas: str = "", smiles: str = "") -> int:
        identity = identify(name, cas, smiles, self._index)
        entry = find_material(name, cas) if cas or not smiles else None
        return self._column(identity, entry)

    def _fractions(self, row: int) -> tuple[SparseRow, SparseRow]:
        """The mass fractions in the bottle, and those of them that are only guesses."""
        if row in self._fractions_by_row:
            return self._fractions_by_row[row]
        material, own = self._palette.materials[row], self._own[row]
        fractions, guessed = {own: material.dilution}, dict[int, float]()
        measured, present = self._parts(row)
        stated = set(material.parts)
        for place, part in enumerate([*measured, *present]):
            inner = self._palette.row(part.name) if part.stocked else None
            if inner is None:
                column = self._part_column(part.name, part.cas, part.smiles)
                within: tuple[SparseRow, SparseRow] = {column: 1.0} if column != own else {}, {}
                if part.stocked:
                    self._opaque.add(column)
                if part in stated:
                    self._stated.add(column)
            else:
                within = self._fractions(inner)
            add_to(fractions, within[0], part.share * material.dilution)
            doubtful = within[1] if place < len(measured) else within[0]
            add_to(guessed, doubtful, part.share * material.dilution)
        if material.solvent and material.dilution < 1:
            solvent = self._part_column(material.solvent)
            self._stated.add(solvent)
            add_to(fractions, {solvent: 1.0}, 1 - material.dilution)
        self._fractions_by_row[row] = fractions, guessed
        return fractions, guessed

    def _parts(self, row: int) -> tuple[Sequence[Part], Sequence[Part]]:
        """What a material holds in a known amount, and in an unknown one. It notes their source."""
        material, identity = self._palette.materials[row], self._identities[row]
        entry, own = self._entries[row], self._own[row]
        typical = entry.parts if entry else ()
        if material.parts and all(part.stocked for part in material.parts):
            self._accords.add(own)
            return ((), material.parts) if material.presence_only else (material.parts, ())
        if (identity.smiles or identity.solvent) and not (material.parts or typical):
            return _bound_aldehyde(identity.smiles), ()
        rows = [] if material.parts else self._constituents.rows_for(material, entry)
        parts = material.parts or highest_parts(rows)
        is_measured = not any(each.presence_only for each in rows or [material])
        is_whole = is_measured and sum(part.share for part in parts) >= WELL_KNOWN
        rest = [] if is_whole else self._not_covered(typical, parts if is_measured else (), rows)
        names = tuple(each.name for each in rows)
        self._sources[own] = CompositionSource(bool(material.parts), names, bool(rest))
        # The library's figures for a maker's base are a guess at a secret.
        is_natural = bool(entry and typical and entry.kind is MaterialKind.NATURAL)
        if not (is_whole or is_natural or (rows and is_measured)):
            self._opaque.add(own)
        return ([*parts, *rest], ()) if is_measured else (rest, parts)

    def _not_covered(
        self, typical: Sequence[Part], parts: Sequence[Part], rows: Sequence[Material]
    ) -> list[Part]:
        """A table of restricted constituents says nothing of others, such as linalool."""
        tracked = set().union(*map(self._constituents.tracked, rows))
        given = [identify(part.name, part.cas, part.smiles, self._index) for part in parts]

        def is_covered(part: Part) -> bool:
            own = identify(part.name, part.cas, part.smiles, self._index)
            return bool(substance_keys(part) & tracked) or any(
                own.family == other.family and _may_be_same_form(own.key, other.key)
                for other in given
            )

        return [part for part in typical if not is_covered(part)]

    def _named(self, limit: UseLimit) -> frozenset[int]:
        """The columns of the substances that it names."""
        columns = set(self._known_as.get(f"words:{word_set(limit.name)}", ()))
        for cas in limit.cas or [""]:
            columns |= self._matching(identify(limit.name, cas, "", self._index))
        # The library reads a name loosely, so a row's numbers have to bear it out.
        entry = None if limit.part_of_row else find_material(limit.name)
        if entry and (not limit.cas or set(limit.cas) & set(entry.cas_numbers)):
            columns |= self._known_as.get(f"library:{entry.name}", set())
        if _EXPRESSED.search(fold_text(limit.name)):
            # The limit is for its furocoumarins, and the oil without them has the same number.
            columns = {c for c in columns if not _NOT_EXPRESSED.search(fold_text(self._names[c]))}
        return frozenset(columns)

    def _matching(self, identity: SubstanceIdentity) -> set[int]:
        forms = self._forms.get(identity.family, {})
        same = {column for key, column in forms.items() if _may_be_same_form(key, identity.key)}
        return same.union(*(self._known_as.get(alias, ()) for alias in identity.aliases))


def _substance_name(name: str, entry: LibraryMaterial | None) -> str:
    """The nerol that a neroli oil brings is not named after the palette's bottle "Nerol 900"."""
    if not (entry and entry.smiles) or find_material(name) is not entry:
        return name
    is_plain = chemical_key(name) in map(chemical_key, (entry.name, *entry.other_names))
    return name if is_plain else entry.name


def _telling_numbers(natural: LibraryMaterial) -> list[str]:
    """Its most usual CAS number, and those that it does not share with its plant's other oils."""
    uses = _cas_uses()
    return [cas for cas in natural.cas_numbers if cas == natural.cas or uses[cas] == 1]


@cache
def _cas_uses() -> Counter[str]:
    return Counter(cas for entry in library_materials() for cas in entry.cas_numbers)


def _may_be_same_form(first: str, second: str) -> bool:
    """Of two InChIKeys of one family. Where either leaves the stereo form open, it may."""
    return first == second or NO_STEREO in first or NO_STEREO in second


def _bound_aldehyde(smiles: str) -> tuple[Part, ...]:
    """A Schiff base releases its aldehyde, so all that it was made from counts."""
    if "N" not in smiles:  # Spares nearly every material RDKit.
        return ()
    from olfgui.model.data.toolkit import Chem, Descriptors

    base = Chem.MolFromSmiles(smiles)
    imine = base.GetSubstructMatch(smarts_pattern("[CH1]=!@[NX2]-[#6]")) if base else ()
    if not imine:
        return ()
    carbon, nitrogen, amine = imine
    parted = Chem.RWMol(base)
    parted.RemoveBond(nitrogen, amine)
    parted.GetBondBetweenAtoms(carbon, nitrogen).SetStereo(Chem.BondStereo.STEREONONE)
    parted.GetAtomWithIdx(nitrogen).SetAtomicNum(8)
    Chem.SanitizeMol(parted)
    atoms = next(piece for piece in Chem.GetMolFrags(parted) if carbon in piece)
    aldehyde = Chem.MolFromSmiles(Chem.MolFragmentToSmiles(parted, atoms))
    structure, share = (
        Chem.MolToSmiles(aldehyde),
        Descriptors.MolWt(aldehyde) / Descriptors.MolWt(base),
    )
    entry = find_structure(structure)
    name, cas = (entry.name, entry.cas) if entry else (structure, "")
    return (Part(name, min(share, 1), cas, structure),)
