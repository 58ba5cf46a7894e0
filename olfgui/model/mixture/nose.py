"""The notes that each bottle holds: their profiles and strengths, and where these come from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.mixture.bench import EXPONENT, Notes, Origin
from olfgui.model.mixture.contents import Row, add_to, sparse_rows
from olfgui.model.mixture.identity import Identity, Index, identify
from olfgui.model.mixture.materials import Material, Palette, Part
from olfgui.model.mixture.profiles import OdorModel
from olfgui.model.mixture.strength import potency, tables_at_hand
from olfgui.model.stats.arrays import Floats, stacked

MOSTLY = 0.8
"""With less of its mass of known smell, a blend counts as partly unknown."""
_PREDICTED = (Origin.PREDICTED, Origin.WORDS, Origin.PARTS_PREDICTED)
_ESTIMATED = (Origin.ESTIMATED, Origin.PARTS_ESTIMATED)


def each_alone(notes: Notes) -> tuple[Floats, Floats]:
    """The profile and the strength of each material by itself."""
    each = notes.loads.copy()
    owners = np.repeat(np.arange(each.shape[0]), np.diff(each.indptr))
    pairs = owners * len(notes.families) + notes.families[each.indices]
    families = np.unique(pairs, return_inverse=True)[1]
    each.data *= np.bincount(families, each.data)[families] ** (EXPONENT - 1)
    strengths = np.bincount(owners, each.data, each.shape[0]).astype(float)
    profiles = each @ notes.profiles
    profiles /= np.where(strengths, strengths, np.nan)[:, None]
    return profiles, strengths


@dataclass(frozen=True)
class Scent:
    loads: Row
    profile: Origin
    strength: Origin


_NONE = Scent({}, Origin.SOLVENT, Origin.SOLVENT)
_UNKNOWN = Scent({}, Origin.UNKNOWN, Origin.UNKNOWN)


def _scaled(loads: Row, factor: float) -> Row:
    return {note: load * factor for note, load in loads.items() if load}


class Nose:
    def __init__(
        self, palette: Palette, identities: Sequence[Identity], model: OdorModel, index: Index
    ) -> None:
        self._palette, self._identities = palette, identities
        self._model, self._index = model, index
        self._tables = tables_at_hand()
        self._profiles: list[Floats] = []
        self._families: list[int] = []
        self._family_numbers: dict[str, int] = {}
        self._bottles: dict[int, Scent] = {}
        self._substances: dict[tuple[object, ...], Scent] = {}
        # What the user says of a substance also holds in its other bottles and in naturals.
        self._said: dict[str, Material] = {}
        for material, identity in zip(palette.materials, identities, strict=True):
            if material.described and not material.parts:
                self._said.setdefault(identity.key, material)

    def notes(self, loads: Sequence[Row]) -> Notes:
        profiles = stacked(self._profiles, len(self._model.descriptors))
        return Notes(profiles, np.array(self._families, np.intp), sparse_rows(loads, len(profiles)))

    def bottle(self, row: int) -> Scent:
        if row not in self._bottles:
            material, identity = self._palette.materials[row], self._identities[row]
            neat = self._blend(material, identity) if material.parts else None
            neat = neat or self._substance(identity, material)
            self._bottles[row] = replace(neat, loads=_scaled(neat.loads, material.dilution))
        return self._bottles[row]

    def _substance(self, identity: Identity, own: Material | None = None) -> Scent:
        said = [each for each in (own, self._said.get(identity.key)) if each]
        strength = next((each.strength for each in said if each.strength is not None), None)
        described = next((each for each in said if each.profile or each.words), None)
        if strength == 0 or (identity.solvent and strength is None):
            return _NONE
        key = identity.key, strength, described and (described.profile, described.words)
        if key not in self._substances:
            found = self._model.of_structure(identity.smiles)
            if found is None and (named := self._model.of_name(identity.name)) is not None:
                found = named, self._model.measured
            found = self._as_described(described, found) if described else found
            if found is None:
                return _UNKNOWN
            if strength is not None:
                load, origin = strength, Origin.OWN
            elif identity.smiles:
                load, origin = potency(identity.smiles, self._tables)
            else:
                load, origin = 1.0, Origin.ESTIMATED
            self._substances[key] = Scent({self._note(identity, found[0]): load}, found[1], origin)
        return self._substances[key]

    def _blend(self, material: Material, identity: Identity) -> Scent | None:
        """None if no part has a known smell."""
        shares = [(self._part(part), part.share) for part in material.parts if part.share]
        smelled = [(scent, share) for scent, share in shares if scent.loads]
        if material.strength == 0 or (
            shares and all(s.profile is Origin.SOLVENT for s, _ in shares)
        ):
            return _NONE
        if not smelled:
            return None
        loads: Row = {}
        for scent, share in smelled:
            equal = len(smelled) ** (-1 / EXPONENT) / sum(scent.loads.values())
            add_to(loads, scent.loads, equal if material.presence_only else share)
        if not material.presence_only and not all(part.stocked for part in material.parts):
            # Each part's strength is compressed by itself, so their sum would grow with the number
            # of peaks that an analysis names. A natural is as strong as its parts' doses together.
            loads = _scaled(loads, sum(loads.values()) / self._as_one(loads)[1])
        profile_origin = strength_origin = Origin.PARTS
        if any(scent.profile in _PREDICTED for scent, _ in smelled):
            profile_origin = Origin.PARTS_PREDICTED
        lacking = (Origin.UNKNOWN, Origin.PARTS_UNKNOWN)
        known = sum(share for scent, share in shares if scent.profile not in lacking)
        if known < MOSTLY * sum(share for _, share in shares):
            profile_origin = Origin.PARTS_UNKNOWN
        if material.presence_only or any(scent.strength in _ESTIMATED for scent, _ in smelled):
            strength_origin = Origin.PARTS_ESTIMATED
        scent = Scent(loads, profile_origin, strength_origin)
        named = self._model.of_name(identity.name)
        return self._overruled(scent, material, identity, named)

    def _overruled(
        self, scent: Scent, material: Material, identity: Identity, rated: Floats | None
    ) -> Scent:
        """What is known of a natural as a whole goes before what its parts suggest."""
        if rated is None and not material.described:
            return scent
        profile, load = self._as_one(scent.loads)
        if material.strength is not None:
            loads = _scaled(scent.loads, material.strength / load)
            scent, load = Scent(loads, scent.profile, Origin.OWN), material.strength
        base = (profile, scent.profile) if rated is None else (rated, self._model.measured)
        found = self._as_described(material, base) or base
        if found[0] is profile:
            return scent
        return replace(scent, loads={self._note(identity, found[0]): load}, profile=found[1])

    def _as_one(self, loads: Row) -> tuple[Floats, float]:
        """The profile and the load of a single note that smells as these do together."""
        whole = Notes(
            np.array([self._profiles[note] for note in loads]),
            np.array([self._families[note] for note in loads]),
            sparse_rows([dict(enumerate(loads.values()))], len(loads)),
        )
        [profile], [strength] = each_alone(whole)
        return profile, float(strength ** (1 / EXPONENT))

    def _part(self, part: Part) -> Scent:
        if not part.stocked:
            return self._substance(identify(part.name, part.cas, part.smiles, self._index))
        row = self._palette.row(part.name)
        return _UNKNOWN if row is None else self.bottle(row)

    def _as_described(
        self, material: Material, found: tuple[Floats, Origin] | None
    ) -> tuple[Floats, Origin] | None:
        """Own ratings go first. Own words count half beside a prediction."""
        model = self._model
        if material.profile and (own := model.adopted(material.profile)) is not None:
            return np.where(np.isnan(own), found[0] if found else model.neutral, own), Origin.OWN
        ranked = ((word, 1 / (rank + 2)) for rank, word in enumerate(material.words))
        if (found and found[1] is Origin.MEASURED) or (worded := model.of_words(ranked)) is None:
            return found
        return (worded if found is None else (worded + found[0]) / 2), Origin.WORDS

    def _note(self, identity: Identity, profile: Floats) -> int:
        self._profiles.append(profile)
        numbers = self._family_numbers
        self._families.append(numbers.setdefault(identity.family, len(numbers)))
        return len(self._profiles) - 1
