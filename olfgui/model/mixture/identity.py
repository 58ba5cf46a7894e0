"""Which substance a name, CAS number or SMILES stands for."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from olfgui.model.data import molecules
from olfgui.model.data.molecules import (
    Molecule,
    NameIndex,
    cas_number,
    inchikey,
    name_index,
    parse_smiles,
)
from olfgui.model.data.molecules.structures import chem
from olfgui.model.errors import InputError
from olfgui.model.mixture import quantities
from olfgui.model.mixture.materials import Material, Part
from olfgui.model.mixture.quantities import without_dilution
from olfgui.model.text import chemical_key

NO_STEREO = "UHFFFAOY"
_SOLVENTS = {
    "CCO": "ethanol, ethyl alcohol, alcohol, perfumers alcohol, perfumer's alcohol, EtOH, alcool,"
    "alcool éthylique, Alkohol, Ethylalkohol, Weingeist, alcohol denat, SDA 40B, 64-17-5",
    "CC(O)COCC(C)O": "dipropylene glycol, DPG, dipropylène glycol, Dipropylenglykol,"
    "Dipropylenglycol, 25265-71-8, 110-98-5",
    "CC(O)COC(C)CO": "106-62-7",
    "CC(CO)OC(C)CO": "108-61-2",
    "CC(O)CO": "propylene glycol, PG, MPG, Propylenglykol, Propylenglycol, 57-55-6",
    "CCCCCCCCCCCCCC(=O)OC(C)C": "isopropyl myristate, IPM, myristate d'isopropyle,"
    "Isopropylmyristat, 110-27-0",
    "CCOC(=O)CC(O)(CC(=O)OCC)C(=O)OCC": "triethyl citrate, TEC, citrate de triéthyle,"
    "Triethylcitrat, 77-93-0",
    "CCOC(=O)c1ccccc1C(=O)OCC": "diethyl phthalate, DEP, Diethylphthalat, 84-66-2",
    "CC(=O)OCC(COC(C)=O)OC(C)=O": "triacetin, triacétine, 102-76-1",
    "COC(C)COC(C)CO": "DPM, Dowanol DPM, dipropylene glycol methyl ether, 34590-94-8",
    "OCC(O)CO": "glycerol, glycerin, glycérine, 56-81-5",
    "O": "water, aqua, eau, Wasser, 7732-18-5",
    "": "MCT, MCT oil, fractionated coconut oil, jojoba oil, mineral oil, paraffin oil, solvent,"
    "solvant, Lösungsmittel, diluent, 73398-61-5",
}
_SOLVENT_NAMES = {
    chemical_key(name): smiles for smiles, names in _SOLVENTS.items() for name in names.split(",")
}
_NATURAL = re.compile(
    r"\b(oil|eo|he|abs|absolute|absolue|r[eé]sino[iï]de?|concr[eè]te|extra[ick]t|tincture|huile"
    r"|essence)\b|öl\b",
    re.IGNORECASE,
)
_MIXTURE_CAS = re.compile(r"[89]\d{3}-")
_SHORT_NAMES = {"BB": "benzyl benzoate", "PEA": "2-phenylethanol"}
# Analyses of essential oils and lists of allergens use names that the archives lack.
_SYNONYMS = {
    chemical_key(name): known
    for known, names in {
        "citral": ("geranial", "neral", "citral a", "citral b"),
        "cinnamaldehyde": ("cinnamal",),
        "estragole": ("methyl chavicol",),
        "myrcene": ("beta-myrcene",),
        "4-carvomenthenol": ("terpinen-4-ol", "4-terpineol"),
        "humulene": ("alpha-humulene",),
        "alpha-thujone": ("thujone",),
    }.items()
    for name in names
}
_STEREO = re.compile(r"^((\((\d*[EZRS],? ?)+\)|\([-+±/]+\)|cis|trans|dl|[dlEZ])[- ])+", re.I)
LazyNameIndex = Callable[[], NameIndex]
"""The index of names takes over a second to build, so it is asked for only where it is needed."""


@dataclass(frozen=True)
class SubstanceIdentity:
    name: str
    """Without a dilution that was written in it."""
    cas: str = ""
    smiles: str = ""
    solvent: bool = False
    problem: str = ""
    """Why it has no structure."""

    @cached_property
    def key(self) -> str:
        return (
            self.smiles and inchikey(self.smiles)
        ) or f"name:{chemical_key(self.name) or self.name}"

    @property
    def family(self) -> str:
        """One for all stereo forms."""
        return self.key[:14] if self.smiles else self.key

    @cached_property
    def aliases(self) -> tuple[str, ...]:
        return tuple(filter(None, (self.cas, chemical_key(self.name))))


def identify(
    name: str, cas: str, smiles: str, index: LazyNameIndex = name_index
) -> SubstanceIdentity:
    """The SMILES goes before the CAS number, and that before the name."""
    return _as_written(name, cas, smiles) or _looked_up(name, cas, smiles, index())


def _substance_name(name: str) -> str:
    name = without_dilution(name)[0]
    return _SHORT_NAMES.get(name, name)


@lru_cache(maxsize=200_000)
def _as_written(written: str, cas: str, smiles: str) -> SubstanceIdentity | None:
    name, cas = _substance_name(written), cas_number(cas)
    if smiles:
        return (
            SubstanceIdentity(name, cas, smiles, _is_solvent(smiles)) if inchikey(smiles) else None
        )
    solvent = _SOLVENT_NAMES.get(chemical_key(cas), _SOLVENT_NAMES.get(chemical_key(name)))
    if solvent is not None:
        return SubstanceIdentity(name, cas, solvent, True)
    if _NATURAL.search(name):
        # Some catalogues list an oil's CAS number under one of its constituents.
        return SubstanceIdentity(
            name, cas, problem="It is a natural. Give its composition or odor words."
        )
    return None


@lru_cache(maxsize=200_000)
def _looked_up(written: str, cas: str, bad_smiles: str, index: NameIndex) -> SubstanceIdentity:
    name, cas = _substance_name(written), cas_number(cas)
    problem = bad_smiles and index.resolve(bad_smiles, False).problem
    # French and German add or drop a final e, as in vanilline and Indol.
    spellings = [written, name, name[:-1] if name.endswith("e") else f"{name}e"]
    lookups = [index.resolve(text, suggest=False, smiles=False) for text in spellings]
    named = next((lookup.molecule for lookup in lookups if lookup.molecule), None)
    named = named or _in_any_form(name, index)
    numbered = None
    if cas and not _MIXTURE_CAS.match(cas):
        lookups.insert(0, index.resolve(cas, suggest=False, smiles=False))
        numbered = lookups[0].molecule
    if (
        named
        and numbered
        and _molecular_formula(named.smiles) != _molecular_formula(numbered.smiles)
    ):
        problem = f"{cas} is the CAS number of {numbered.name}. Correct it, or give the SMILES."
    elif found := numbered or named:
        return SubstanceIdentity(name, cas or found.cas, found.smiles, _is_solvent(found.smiles))
    return SubstanceIdentity(name, cas, problem=problem or lookups[0].problem)


def _in_any_form(name: str, index: NameIndex) -> Molecule | None:
    """By another name or with no stereo prefix. That may lead to another form, so it has none."""
    other = _SYNONYMS.get(chemical_key(name)) or _STEREO.sub("", name)
    found = index.resolve(other, suggest=False, smiles=False).molecule
    return found and replace(
        found, smiles=chem().MolToSmiles(parse_smiles(found.smiles), isomericSmiles=False)
    )


def _molecular_formula(smiles: str) -> str:
    """Trade names and CAS numbers often stand for different isomers of one product."""
    from olfgui.model.data.toolkit import rdMolDescriptors

    return str(rdMolDescriptors.CalcMolFormula(parse_smiles(smiles)))


def _is_solvent(smiles: str) -> bool:
    return inchikey(smiles)[:14] in _solvent_keys()


@lru_cache(maxsize=1)
def _solvent_keys() -> frozenset[str]:
    return frozenset(inchikey(smiles)[:14] for smiles in _SOLVENTS if smiles)


def material_from_name(name: str) -> Material:
    """A new material. Its name may hold its dilution, as in "Indole 10% in DPG"."""
    _, dilution, solvent = quantities.without_dilution(name)
    return Material(name, dilution=dilution or 1.0, solvent=solvent)


def with_molecule(text: str, material: Material) -> Material:
    """As the molecule of this name, CAS number or SMILES."""
    lookup = molecules.name_index().resolve(text)
    if lookup.molecule is None:
        raise InputError(lookup.problem)
    return replace(material, smiles=lookup.molecule.smiles, cas=material.cas or lookup.molecule.cas)


def with_smiles(material: Material, text: str) -> Material:
    if text:
        molecules.parse_smiles(text)
    return replace(material, smiles=text)


def with_cas[Substance: (Material, Part)](substance: Substance, text: str) -> Substance:
    if text and not molecules.is_valid_cas(text):
        raise InputError(f'"{text}" is no CAS number, or it has a typing error.')
    cas = molecules.cas_number(text)
    # The structure goes before the number, so one that contradicts it must not stay.
    found = molecules.name_index().resolve(cas, suggest=False).molecule if cas else None
    if found and substance.smiles:
        same = molecules.skeleton_key(found.smiles) == molecules.skeleton_key(substance.smiles)
        substance = substance if same else replace(substance, smiles=found.smiles)
    return replace(substance, cas=cas)
