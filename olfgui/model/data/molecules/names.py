"""Finding a molecule by its name, CAS number, InChIKey or SMILES, with no network."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cached_property

from olfgui.model.data.cas import (
    cas_number,
    cas_of_date,
    is_date,
    is_valid_cas,
    plain_dashes,
)
from olfgui.model.data.molecules.structures import (
    Molecule,
    first_block,
    inchikey,
    looks_like_smiles,
    parse_smiles,
    quoted,
    skeleton_key,
    smiles_of_inchi,
)
from olfgui.model.errors import InputError
from olfgui.model.phrases import listed

_GREEK = str.maketrans(
    {"\u03b1": "alpha", "β": "beta", "ß": "beta", "\u03b3": "gamma", "δ": "delta", "ω": "omega"}
)
_SHORT = {"a": "alpha", "b": "beta", "g": "gamma", "cis": "z", "trans": "e"}
_SHORT |= {"ortho": "o", "meta": "m", "para": "p", "laevo": "l", "levo": "l", "dextro": "d"}
# A comma between locants and the sign of rotation tell molecules apart. Other marks do not.
_TOKEN = re.compile(r"[^\W\d_]+|\d+(?:,\d+)*|\([+-]\)|\+")
# The samples of the Dravnieks atlas: "Citral_high", and "Toluenelowconc_low" if there are two.
_ATLAS_LABEL = re.compile(r".+?(?:(high|low)conc)?_(?:high|low)")
# Formulas that are also the SMILES of something else.
_FORMULAS = {
    "CO": Molecule("carbon monoxide", "[C-]#[O+]", "630-08-0"),
    "NO": Molecule("nitric oxide", "[N]=O", "10102-43-9"),
    "COS": Molecule("carbonyl sulfide", "O=C=S", "463-58-1"),
    "OCS": Molecule("carbonyl sulfide", "O=C=S", "463-58-1"),
}


@dataclass(frozen=True)
class Lookup:
    """One candidate is the answer, several are to be asked about, and none has a `problem`."""

    candidates: tuple[Molecule, ...] = ()
    problem: str = ""
    """Why there is no single answer, as a sentence to follow a place and a colon."""
    near: tuple[str, ...] = ()
    """Known names that are spelled much like an unknown one."""

    @property
    def molecule(self) -> Molecule | None:
        return self.candidates[0] if len(self.candidates) == 1 else None


def name_key(name: str) -> str:
    """What is left of a name without case, spacing, hyphens and ways to write Greek letters."""
    text = re.sub(r"(?<=\d), (?=\d)", ",", _plain(name).replace("sulph", "sulf"))
    return "".join(_SHORT.get(token, token) for token in _TOKEN.findall(text))


def is_name(text: str, smiles: str = "") -> bool:
    """False for a CID, a CAS number, the structure itself and the atlas's "Toluenelowconc"."""
    return text != smiles and not re.fullmatch(r"-?\d[\d-]*|.+(high|low)conc", text)


class NameIndex:
    """Earlier molecules go first: theirs is the name shown, and the stereo form taken.

    Public archives have the wrong structure for some CAS numbers, so theirs count only where
    `molecules` do not have the number.
    """

    def __init__(self, molecules: Sequence[Molecule], archived: Sequence[Molecule] = ()) -> None:
        self._by_name: dict[str, list[Molecule]] = defaultdict(list)
        self._by_cas: dict[str, list[Molecule]] = defaultdict(list)
        self._by_smiles: dict[str, Molecule] = {}
        own = set(molecules)
        settled = {molecule.cas for molecule in own}
        for molecule in dict.fromkeys([*molecules, *archived]):
            first = self._by_smiles.setdefault(molecule.smiles, molecule)
            if not (first.name and first.cas):
                name, cas = first.name or molecule.name, first.cas or molecule.cas
                self._by_smiles[molecule.smiles] = Molecule(name, molecule.smiles, cas)
            if key := name_key(molecule.name):
                self._by_name[key].append(molecule)
            if molecule.cas and (molecule.cas not in settled or molecule in own):
                self._by_cas[molecule.cas].append(molecule)

    def resolve(self, text: str, suggest: bool = True, smiles: bool = True) -> Lookup:
        """`suggest` looks for near spellings, which is slow. `smiles` allows a structure."""
        text = text.strip()
        if smiles_of_inchi(text):
            return self.resolve(smiles_of_inchi(text))
        if cas_number(text) or is_date(text):
            return self._resolve_cas(text)
        found = self._named(text)
        if not found and first_block(text):
            return self._resolve_key(text)
        if smiles and looks_like_smiles(text):
            try:
                parse_smiles(text)
                formula = [_FORMULAS[text]] if text in _FORMULAS else []
                found = [self.describe(text), *formula, *found]
            except InputError as error:
                if not found:
                    return Lookup(problem=str(error))
        if lookup := self._chosen(text, found):
            return lookup
        near = self._near(text) if suggest else ()
        advice = f"Did you mean {_either(near)}?" if near else "Give its SMILES."
        return Lookup((), f"{quoted(text)} is not a name in the data at hand. {advice}", near)

    def describe(self, smiles: str) -> Molecule:
        """This very structure with its name and CAS number, or named by its SMILES."""
        key = inchikey(smiles)
        same = [m for m in self._by_atoms.get(_atoms(smiles), ()) if inchikey(m.smiles) == key]
        name = next((m.name for m in same if m.name and key), smiles)
        return Molecule(name, smiles, next((m.cas for m in same if m.cas and key), ""))

    def of_sample(self, name: str, smiles: str) -> Molecule:
        """A dataset's sample, with a better name if its own is a number, a label or its SMILES."""
        known = self.describe(smiles)
        # A user's own names are in the index, and stay.
        label = name_key(name) not in self._by_name and _ATLAS_LABEL.fullmatch(name)
        if label and known.name != smiles:
            strength = f" ({label[1]} concentration)" if label[1] else ""
            return replace(known, name=known.name + strength)
        return replace(known, name=name) if is_name(name, smiles) or not smiles else known

    def complete(self, start: str, most: int = 12) -> list[str]:
        """Names and CAS numbers for what has been typed: those that begin so, then the shortest."""
        typed = name_key(start)
        if len(typed) < 2:
            return []
        keys = [key for key in self._by_name if typed in key]
        keys.sort(key=lambda key: (not key.startswith(typed), len(key), key))
        numbers = sorted(cas for cas in self._by_cas if cas.startswith(start.strip()))
        return (numbers + [self._by_name[key][0].name for key in keys[:most]])[:most]

    def _named(self, text: str) -> list[Molecule]:
        found = self._by_name.get(name_key(text)) or self._by_name.get(
            name_key(text.removeprefix("n-")), []
        )
        # Spacing can matter: methyl phenylacetate is not methylphenyl acetate.
        return [m for m in found if _plain(m.name) == _plain(text)] or found

    def _resolve_cas(self, text: str) -> Lookup:
        number = cas_number(text) or cas_of_date(text)
        if not number:
            problem = "is a date. Excel may have made it from a CAS number: store that as text."
        elif not is_valid_cas(number):
            problem = "is no CAS number: its check digit is wrong, so it has a typing error."
        elif found := self._by_cas.get(number):
            named = [replace(m, name=m.name or self.describe(m.smiles).name) for m in found]
            if lookup := self._chosen(text, named):
                return lookup
            problem = "has no usable structure in the data at hand. Give its SMILES."
        else:
            problem = "is not a CAS number in the data at hand. Give its SMILES."
        return Lookup(problem=f"{quoted(text)} {problem}")

    def _resolve_key(self, text: str) -> Lookup:
        found = self._by_skeleton.get(first_block(text), [])
        exact = [m for m in found if inchikey(m.smiles) in text.upper()]
        flat = [m for m in found if "UHFFFAOY" in inchikey(m.smiles)]
        return self._chosen(text, exact or flat or found) or Lookup(
            problem=f"{quoted(text)} is not an InChIKey in the data at hand. Give its SMILES."
        )

    def _chosen(self, text: str, found: list[Molecule]) -> Lookup | None:
        distinct: dict[str, Molecule] = {}
        for molecule in found:
            if (key := skeleton_key(molecule.smiles)) and key not in distinct:
                known = self._by_smiles.get(molecule.smiles, molecule)
                name = molecule.name or molecule.smiles
                distinct[key] = Molecule(name, molecule.smiles, molecule.cas or known.cas)
        candidates = tuple(distinct.values())
        if len(candidates) < 2:
            return Lookup(candidates) if candidates else None
        meanings = _either([f"{m.name} ({m.smiles})" for m in candidates])
        return Lookup(candidates, f"{quoted(text)} may be {meanings}. Give the SMILES you mean.")

    def _near(self, text: str) -> tuple[str, ...]:
        keys = get_close_matches(name_key(text[:200]), self._by_name, 3, 0.8)
        names = [self._by_name[key][0].name for key in keys] + self.complete(text, 3)
        return tuple(dict.fromkeys(names))[:4]

    @cached_property
    def _by_atoms(self) -> dict[tuple[int, ...], list[Molecule]]:
        """Spares working out the InChIKey of every known molecule to name one."""
        groups = defaultdict(list)
        for smiles, molecule in self._by_smiles.items():
            groups[_atoms(smiles)].append(molecule)
        return groups

    @cached_property
    def _by_skeleton(self) -> dict[str, list[Molecule]]:
        groups = defaultdict(list)
        for smiles, molecule in self._by_smiles.items():
            groups[skeleton_key(smiles)].append(molecule)
        return groups


def _plain(name: str) -> str:
    text = plain_dashes(name).lower().translate(_GREEK)
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", text.replace("®", "").replace("™", ""))
        text = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return " ".join(text.split())


def _atoms(smiles: str) -> tuple[int, ...]:
    return tuple(map(smiles.upper().count, "CNOS"))


def _either(names: Iterable[str]) -> str:
    return " or ".join(listed(list(names), 5).rsplit(" and ", 1))
