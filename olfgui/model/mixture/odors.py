"""The notes that each material holds: their profiles and strengths, and where these come from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from olfgui.model.data.molecules import parse_smiles
from olfgui.model.mixture.contents import SparseRow, add_to, sparse_rows
from olfgui.model.mixture.identity import LazyNameIndex, SubstanceIdentity, identify
from olfgui.model.mixture.library.odor_words import ranked
from olfgui.model.mixture.materials import Material, Origin, Palette, Part
from olfgui.model.mixture.profiles import OdorModel
from olfgui.model.mixture.strength import EXPONENT, LINALOOL, load_strength_tables, potency
from olfgui.model.predict.odorless import why_odorless
from olfgui.model.stats.arrays import Floats, Ints, stacked

if TYPE_CHECKING:
    from scipy.sparse import csr_array

LEAST_KNOWN_SHARE = 0.8
"""With less of its mass of known smell, a blend counts as partly unknown."""
THRESHOLD = 10**-LINALOOL
"""The load that is barely detectable."""
_PREDICTED = (Origin.PREDICTED, Origin.WORDS, Origin.PARTS_PREDICTED)
_ESTIMATED = (Origin.ESTIMATED, Origin.PARTS_ESTIMATED)


def detectability(loads: Floats, thresholds: Floats | float = THRESHOLD) -> Floats:
    """0 up to the threshold, and rising to 1 at ten times that."""
    return np.asarray(np.log10(np.maximum(loads / thresholds, 1)).clip(0, 1))


def overall_strength(loads: Floats) -> Floats:
    """Of a total load, with neat linalool as 1. How the load is split into lines does not count."""
    return loads**EXPONENT * detectability(loads)


@dataclass(frozen=True, eq=False)
class Odorants:
    """The notes in one mixture, each once."""

    keys: tuple[str, ...]
    """The same on every bench."""
    profiles: Floats
    loads: Floats
    """The grams of linalool that the note in a gram of the mixture is worth."""
    words: tuple[tuple[str, ...], ...]


@dataclass(frozen=True, eq=False)
class OdorNotes:
    """What is smelled: substances, and materials that are known only as a whole."""

    profiles: Floats
    families: Ints
    """The notes of one substance, in any stereo form, add up before the dose-response."""
    loads: csr_array
    """Materials × notes: the grams of linalool that the note in a gram of the bottle is worth."""
    keys: tuple[str, ...] = ()
    words: tuple[tuple[str, ...], ...] = ()
    """The user's or the library's, the most telling first."""

    def held(self, rows: Ints, amounts: Floats) -> tuple[Ints, Ints, Floats]:
        """For each note of each of these materials: its material's place, it, its load."""
        starts = self.loads.indptr[rows]
        counts = self.loads.indptr[rows + 1] - starts
        owners = np.repeat(np.arange(len(rows)), counts)
        entries = np.arange(len(owners)) + (starts - counts.cumsum() + counts)[owners]
        return owners, self.loads.indices[entries], self.loads.data[entries] * amounts[owners]

    def weights(self, rows: Ints, amounts: Floats) -> tuple[Ints, Ints, Floats]:
        """As `held`, with what each note counts for in the profile in place of its load."""
        owners, notes, loads = self.held(rows, amounts)
        families = np.unique(self.families[notes], return_inverse=True)[1]
        return owners, notes, _weights(loads, np.bincount(families, loads)[families])

    def odorants(self, rows: Ints, amounts: Floats) -> Odorants:
        _, notes, loads = self.held(rows, amounts)
        notes, places = np.unique(notes[loads > 0], return_inverse=True)
        return Odorants(
            tuple(self.keys[note] for note in notes),
            self.profiles[notes],
            np.bincount(places, loads[loads > 0]).astype(float),
            tuple(self.words[note] for note in notes),
        )

    def material_weights(self) -> csr_array:
        """Materials × notes: what each note counts for in a profile, in the bottle as it is."""
        each = self.loads.copy()
        owners = np.repeat(np.arange(each.shape[0]), np.diff(each.indptr))
        pairs = owners * len(self.families) + self.families[each.indices]
        families = np.unique(pairs, return_inverse=True)[1]
        each.data = _weights(each.data, np.bincount(families, each.data)[families])
        return each


def _weights(loads: Floats, family_loads: Floats) -> Floats:
    # The floor leaves a profile to a mixture in which every note is below its threshold.
    smelled = np.maximum(detectability(family_loads), 1e-12)
    return loads * np.where(family_loads, family_loads, 1.0) ** (EXPONENT - 1) * smelled


def single_material_smells(notes: OdorNotes) -> tuple[Floats, Floats]:
    """The profile and the strength of each material by itself."""
    each = notes.material_weights()
    totals = each.sum(axis=1)
    profiles = each @ notes.profiles
    profiles /= np.where(totals, totals, np.nan)[:, None]
    return profiles, notes.loads.sum(axis=1) ** EXPONENT


@dataclass(frozen=True)
class MaterialOdor:
    loads: SparseRow
    profile: Origin
    strength: Origin


_ODORLESS = MaterialOdor({}, Origin.SOLVENT, Origin.SOLVENT)
_UNKNOWN = MaterialOdor({}, Origin.UNKNOWN, Origin.UNKNOWN)


@lru_cache(maxsize=200_000)
def _is_odorless(smiles: str) -> bool:
    return bool(why_odorless(parse_smiles(smiles)))


def _scaled(loads: SparseRow, factor: float) -> SparseRow:
    return {note: load * factor for note, load in loads.items() if load}


class MaterialOdors:
    def __init__(
        self,
        palette: Palette,
        identities: Sequence[SubstanceIdentity],
        model: OdorModel,
        index: LazyNameIndex,
    ) -> None:
        self._palette, self._identities = palette, identities
        self._model, self._index = model, index
        self._tables = load_strength_tables()
        self._profiles: list[Floats] = []
        self._keys: list[str] = []
        self._words: list[tuple[str, ...]] = []
        pairs = zip(palette.materials, identities, strict=True)
        self._own_words = {identity.key: each.words for each, identity in pairs if each.words}
        self._families: list[int] = []
        self._family_numbers: dict[str, int] = {}
        self._bottles: dict[int, MaterialOdor] = {}
        self._substances: dict[tuple[object, ...], MaterialOdor] = {}
        # What the user says of a substance also holds in its other bottles and in naturals.
        self._descriptions: dict[str, Material] = {}
        for material, identity in zip(palette.materials, identities, strict=True):
            if material.described and not material.parts:
                self._descriptions.setdefault(identity.key, material)

    def notes(self, loads: Sequence[SparseRow]) -> OdorNotes:
        profiles = stacked(self._profiles, len(self._model.descriptors))
        return OdorNotes(
            profiles,
            np.array(self._families, np.intp),
            sparse_rows(loads, len(profiles)),
            tuple(self._keys),
            tuple(self._words),
        )

    def bottle(self, row: int) -> MaterialOdor:
        if row not in self._bottles:
            material, identity = self._palette.materials[row], self._identities[row]
            neat = self._blend(material, identity) if material.parts else None
            neat = neat or self._substance(identity, material)
            self._bottles[row] = replace(neat, loads=_scaled(neat.loads, material.dilution))
        return self._bottles[row]

    def _substance(self, identity: SubstanceIdentity, own: Material | None = None) -> MaterialOdor:
        descriptions = [each for each in (own, self._descriptions.get(identity.key)) if each]
        strength = next((each.strength for each in descriptions if each.strength is not None), None)
        described = next((each for each in descriptions if each.profile or each.words), None)
        if strength == 0 or (identity.solvent and strength is None):
            return _ODORLESS
        entry = identity.entry
        # Odor data hold odorants almost only, so a model gives even sugar and salt a smell.
        is_bare = identity.smiles and not (entry or described or strength)
        if is_bare and _is_odorless(identity.smiles):
            return MaterialOdor({}, Origin.SOLVENT, Origin.ODORLESS)
        key = (
            identity.key,
            entry and entry.name,
            strength,
            described and (described.profile, described.words),
        )
        if key not in self._substances:
            found = self._model.of_structure(identity.smiles)
            if found is None and (named := self._model.of_name(identity.name)) is not None:
                found = named, self._model.measured
            own_words = self._as_described(described, found) if described else found
            found = self._as_labelled(identity, found) if own_words is found else own_words
            if found is None:
                return _UNKNOWN
            if strength is not None:
                load, origin = strength, Origin.OWN
            elif entry and entry.strength is not None:
                load, origin = entry.strength, Origin.LABELLED
            elif identity.smiles:
                load, origin = potency(identity.smiles, self._tables)
            else:
                load, origin = 1.0, Origin.ESTIMATED
            self._substances[key] = MaterialOdor(
                {self._note(identity, found[0]): load}, found[1], origin
            )
        return self._substances[key]

    def _blend(self, material: Material, identity: SubstanceIdentity) -> MaterialOdor | None:
        """None if no part has a known smell."""
        shares = [(self._part(part), part.share) for part in material.parts if part.share]
        odorous = [(odor, share) for odor, share in shares if odor.loads]
        if material.strength == 0 or (
            shares and all(s.profile is Origin.SOLVENT for s, _ in shares)
        ):
            return _ODORLESS
        if not odorous:
            return None
        loads: SparseRow = {}
        for odor, share in odorous:
            equal = 1 / len(odorous) / sum(odor.loads.values())
            add_to(loads, odor.loads, equal if material.presence_only else share)
        profile_origin = strength_origin = Origin.PARTS
        if any(odor.profile in _PREDICTED for odor, _ in odorous):
            profile_origin = Origin.PARTS_PREDICTED
        lacking = (Origin.UNKNOWN, Origin.PARTS_UNKNOWN)
        known = sum(share for odor, share in shares if odor.profile not in lacking)
        if known < LEAST_KNOWN_SHARE * sum(share for _, share in shares):
            profile_origin = Origin.PARTS_UNKNOWN
        if material.presence_only or any(odor.strength in _ESTIMATED for odor, _ in odorous):
            strength_origin = Origin.PARTS_ESTIMATED
        odor = MaterialOdor(loads, profile_origin, strength_origin)
        named = self._model.of_name(identity.name)
        return self._with_whole_description(odor, material, identity, named)

    def _with_whole_description(
        self,
        odor: MaterialOdor,
        material: Material,
        identity: SubstanceIdentity,
        rated: Floats | None,
    ) -> MaterialOdor:
        """What is known of a natural as a whole goes before what its parts suggest."""
        entry = identity.entry
        if rated is None and not material.described and not entry:
            return odor
        profile, load = self._as_single_note(odor.loads)
        if material.strength is not None:
            loads = _scaled(odor.loads, material.strength / load)
            odor, load = MaterialOdor(loads, odor.profile, Origin.OWN), material.strength
        elif entry and entry.strength:  # An analysis misses the traces that make a natural strong.
            loads = _scaled(odor.loads, entry.strength / load)
            odor, load = MaterialOdor(loads, odor.profile, Origin.LABELLED), entry.strength
        base = (profile, odor.profile) if rated is None else (rated, self._model.measured)
        found = self._as_described(material, base) or base
        if found is base:
            found = self._as_labelled(identity, base) or base
        if found[0] is profile:
            return odor
        return replace(odor, loads={self._note(identity, found[0]): load}, profile=found[1])

    def _as_single_note(self, loads: SparseRow) -> tuple[Floats, float]:
        """The profile and the load of a single note that smells as these do together."""
        whole = OdorNotes(
            np.array([self._profiles[note] for note in loads]),
            np.array([self._families[note] for note in loads]),
            sparse_rows([dict(enumerate(loads.values()))], len(loads)),
        )
        [profile], [strength] = single_material_smells(whole)
        return profile, float(strength ** (1 / EXPONENT))

    def _part(self, part: Part) -> MaterialOdor:
        if not part.stocked:
            return self._substance(identify(part.name, part.cas, part.smiles, self._index))
        row = self._palette.row(part.name)
        return _UNKNOWN if row is None else self.bottle(row)

    def _as_described(
        self, material: Material, found: tuple[Floats, Origin] | None
    ) -> tuple[Floats, Origin] | None:
        """Own ratings go first. Own words count half beside a prediction."""
        model = self._model
        if material.profile and (own := model.convert_profile(material.profile)) is not None:
            return np.where(np.isnan(own), found[0] if found else model.neutral, own), Origin.OWN
        return self._with_words(material.words, Origin.WORDS, found)

    def _as_labelled(
        self, identity: SubstanceIdentity, found: tuple[Floats, Origin] | None
    ) -> tuple[Floats, Origin] | None:
        words = identity.entry.words if identity.entry else ()
        return self._with_words(words, Origin.LABELLED, found)

    def _with_words(
        self, words: Sequence[str], origin: Origin, found: tuple[Floats, Origin] | None
    ) -> tuple[Floats, Origin] | None:
        """A panel's ratings go before any words."""
        if found and found[1] is Origin.MEASURED:
            return found
        worded = self._model.of_words(ranked(words))
        if worded is None:
            return found
        return (worded if found is None else (worded + found[0]) / 2), origin

    def _note(self, identity: SubstanceIdentity, profile: Floats) -> int:
        self._profiles.append(profile)
        self._keys.append(identity.key)
        labelled = identity.entry.words if identity.entry else ()
        self._words.append(self._own_words.get(identity.key, labelled))
        numbers = self._family_numbers
        self._families.append(numbers.setdefault(identity.family, len(numbers)))
        return len(self._profiles) - 1
