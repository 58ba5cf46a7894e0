"""Which entry of the library a bottle stands for. A wrong match is worse than none."""

import difflib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from olfgui.model.data.cas import cas_number
from olfgui.model.data.molecules import inchikey
from olfgui.model.mixture.library.bottle_names import (
    ABSOLUTE,
    CO2,
    OIL,
    OPPOSITES,
    RESINOID,
    STEREO,
    Tokens,
    molecule_key,
    normalize,
    plant_and_form,
    rotations,
    split_brackets,
    tokenize,
    vocabulary,
)
from olfgui.model.mixture.library.entries import (
    LibraryMaterial,
    MaterialKind,
    library_materials,
    materials_by_name,
)
from olfgui.model.mixture.materials import Material

NO_STEREO = "UHFFFAOY"
"""The second block of the InChIKey of a structure that leaves its stereo form open."""
MOST_WORDS = 24
LONGEST_ABBREVIATION = 4
# The forms that may stand in for one that the library lacks, the nearest first. An oil and an
# absolute of one plant differ too much for that.
_NEAREST_FORMS = {
    CO2: (OIL, ABSOLUTE, RESINOID),
    ABSOLUTE: (RESINOID, CO2),
    RESINOID: (ABSOLUTE,),
    "concrete": (ABSOLUTE, "butter"),
    "oleoresin": (RESINOID, CO2, ABSOLUTE),
    "extract": (ABSOLUTE, RESINOID, CO2),
}


@dataclass(frozen=True)
class _NaturalName:
    words: frozenset[str]
    form: str
    entry: LibraryMaterial


class _NameIndex:
    def __init__(self) -> None:
        self.by_key: dict[str, LibraryMaterial] = {}
        self.by_cas: dict[str, list[LibraryMaterial]] = defaultdict(list)
        self.malodors: dict[str, LibraryMaterial] = {}
        self.naturals: list[_NaturalName] = []
        self.prefixes: dict[str, set[str]] = defaultdict(set)
        """The stereo prefixes in each entry's names."""
        self.spelled: dict[str, LibraryMaterial] = {}
        for entry in library_materials():
            for name in (entry.name, *entry.other_names):
                self._add(tokenize(normalize(name)), entry)
            for cas in entry.cas_numbers:
                self.by_cas[cas].append(entry)

    def _add(self, tokens: Tokens, entry: LibraryMaterial) -> None:
        if entry.kind is MaterialKind.MALODOR:
            self.malodors[molecule_key(tokens)] = entry
            return
        self.spelled.setdefault(" ".join(sorted(tokens)), entry)
        self.by_key.setdefault(molecule_key(tokens), entry)
        self.prefixes[entry.name] |= STEREO.intersection(tokens)
        if entry.kind is MaterialKind.NATURAL:
            self.naturals.append(_NaturalName(*plant_and_form(tokens), entry))


_index = cache(_NameIndex)


@cache
def _words(*groups: str) -> frozenset[str]:
    return frozenset().union(*map(vocabulary, groups))


@lru_cache(maxsize=200_000)
def find_material(name: str, cas: str = "") -> LibraryMaterial | None:
    """The entry for a name as it is written on a bottle, and its CAS number if that is known.

    None where the two disagree, or where neither settles it. It is never a malodor.
    """
    text, cas = normalize(name), cas_number(cas) or cas_number(name)
    tokens = tokenize(text)
    named = _by_name(text) if len(tokens) <= MOST_WORDS else None
    numbered = _index().by_cas.get(cas, [])
    says_natural = bool(plant_and_form(tokens)[1])
    if named is None:
        if vocabulary("imitations").intersection(tokens):
            return None
        # Some catalogues list an oil under the CAS number of its main constituent.
        fitting = [each for each in numbered if not (says_natural and each.smiles)]
        return fitting[0] if fitting else None
    if not cas or named in numbered:
        return named
    if named.kind is MaterialKind.NATURAL:
        # Plants have many CAS numbers. But "Benzoin" with another number may be the molecule.
        return named if says_natural or any(not each.smiles for each in numbered) else None
    return None if numbered else named


def _by_name(text: str) -> LibraryMaterial | None:
    if whole := _by_tokens(tokenize(text)) or _by_two_names(tokenize(text)):
        return whole
    name, remarks = split_brackets(text)
    tokens, remarked = tokenize(name), [tokenize(remark) for remark in remarks]
    if not remarks or vocabulary("imitations").intersection(tokenize(text)):
        return None
    # A remark may complete the name, as in "Cedarwood oil (Atlas) (Morocco)".
    completed = (_by_tokens(tokens + remark) for remark in remarked)
    found = next(filter(None, completed), None)
    if found:
        return found
    found = _by_tokens(tokens)
    others = [
        other
        for remark in remarked
        if len("".join(remark)) > LONGEST_ABBREVIATION and (other := _by_tokens(remark))
        if other.kind is not MaterialKind.SOLVENT
    ]
    if found is None:  # An unknown trade name, with the molecule's name after it.
        known = others and others[0].smiles and not plant_and_form(tokens)[1]
        return others[0] if known else None
    if found.kind is MaterialKind.NATURAL:
        if not plant_and_form(tokens)[1] or _words("synthetic").intersection(tokenize(text)):
            return None
        return found
    return None if any(other.smiles and other != found for other in others) else found


def _by_two_names(tokens: Tokens) -> LibraryMaterial | None:
    """As in "Aldehyde C-10 Decanal"."""
    for cut in range(1, len(tokens)):
        first = _index().by_key.get(molecule_key(tokens[:cut]))
        if first and first is _by_tokens(tokens[cut:]):
            return first
    return None


def _by_tokens(tokens: Tokens) -> LibraryMaterial | None:
    index = _index()
    for shorter in _without_trade_words(tokens):
        for turned in rotations(shorter):
            found = index.by_key.get(molecule_key(turned))
            if found and (found.kind is not MaterialKind.NATURAL or shorter == tokens):
                return found
        # A stereo prefix may go unsaid in the library, unless it has the other form.
        prefixes = STEREO.intersection(shorter)
        for turned in rotations(tuple(token for token in shorter if token not in prefixes)):
            found = index.by_key.get(molecule_key(turned)) if prefixes else None
            if found and found.smiles:
                opposed = any(OPPOSITES[each] in index.prefixes[found.name] for each in prefixes)
                return None if opposed else found
    return _natural(tokens)


def _without_trade_words(tokens: Tokens) -> Iterator[Tokens]:
    """With ever more left off its ends, since "Super" is a grade but "Iso E Super" a name."""
    droppable = _words("makers", "sellers", "grades", "synthetic")
    if "ex" in tokens[1:]:  # "Linalool ex bois de rose" names its source.
        tokens = tokens[: tokens.index("ex", 1)]

    def is_extra(token: str) -> bool:
        # A high number is a purity or a product code, and a low one a locant.
        return token in droppable or (token.isdecimal() and int(token) >= 50)

    first, last = 0, len(tokens)
    while last and is_extra(tokens[last - 1]):
        last -= 1
    while first < last and tokens[first] in droppable:
        first += 1
    for end in range(len(tokens), last - 1, -1):
        for start in range(first + 1):
            yield tokens[start:end]
    yield tuple(token for token in tokens if token != "n")


def _natural(tokens: Tokens) -> LibraryMaterial | None:
    """The natural with the most of these words, if all the others only tell of the lot."""
    words, form = plant_and_form(tokens)
    if not form and vocabulary("makers").intersection(tokens):
        return None
    harmless = _words("makers", "sellers", "grades", "origins", "treatments", "parts")
    if form in ("", OIL):  # "Orange crystals" are a ketone, and "vanilla powder" is a blend.
        harmless -= {"crystal", "crystals", "crystalline", "powder", "flakes"}
    telling = {word for word in words if word not in harmless and f"{word}s" not in harmless}
    fitting = [each for each in _index().naturals if each.words <= words]
    # The Latin name may stand beside the common one.
    named: dict[str, set[str]] = defaultdict(set)
    for each in fitting:
        named[each.entry.name] |= each.words
    fitting = [each for each in fitting if telling <= named[each.entry.name]]
    most = max((len(each.words) for each in fitting), default=0)
    fitting = [each for each in fitting if len(each.words) == most]
    for wanted in (form, *_NEAREST_FORMS.get(form, ())):
        for each in fitting:
            if each.form == wanted or not form:
                return each.entry
    return None


def find_structure(smiles: str) -> LibraryMaterial | None:
    """The entry with this structure, or the only one that it may be a stereo form of."""
    key = inchikey(smiles)
    forms = _structures().get(key[:14], {}) if key else {}
    if key in forms:
        return forms[key]
    open_forms = [entry for known, entry in forms.items() if NO_STEREO in known + key]
    return open_forms[0] if len(open_forms) == 1 else None


@cache
def _structures() -> dict[str, dict[str, LibraryMaterial]]:
    forms: dict[str, dict[str, LibraryMaterial]] = defaultdict(dict)
    for entry in library_materials():
        if entry.smiles:
            key = inchikey(entry.smiles)
            forms[key[:14]].setdefault(key, entry)
    return dict(forms)


def library_entry(material: Material) -> LibraryMaterial | None:
    """The entry for a bottle: as the user settled it, or by its structure, name or CAS number."""
    if material.same_as:
        return materials_by_name().get(material.same_as)
    if any(part.stocked for part in material.parts):
        return None  # The user's own accord, whatever it is called.
    named = find_material(material.name, material.cas)
    if not material.smiles:
        return named
    if named and named.smiles and inchikey(named.smiles) == inchikey(material.smiles):
        return named
    return find_structure(material.smiles)


def find_malodor(name: str) -> LibraryMaterial | None:
    """The malodor of this everyday name, such as "sweat" or "cooked broccoli"."""
    tokens = tokenize(normalize(name))
    bare = tuple(token for token in tokens if token not in ("odor", "odour", "smell", "malodor"))
    malodors = _index().malodors
    spelled = tuple("odor" if token == "odour" else token for token in tokens)
    return malodors.get(molecule_key(spelled)) or malodors.get(molecule_key(bare))


@lru_cache(maxsize=4096)
def suggest_materials(name: str, count: int = 5) -> tuple[LibraryMaterial, ...]:
    """Entries that an unknown name may mean, the likeliest first. It is for a person to choose."""
    extra = _words("makers", "sellers", "grades", "origins", "treatments", "synthetic")
    tokens = sorted(set(tokenize(split_brackets(normalize(name))[0])) - extra)
    spelled = _index().spelled
    alike = difflib.get_close_matches(" ".join(tokens), spelled, count, 0.75)
    words = {token for token in tokens if len(token) > 3} - _words("forms", "imitations")
    sharing = [known for known in spelled if words.intersection(known.split())]
    sharing.sort(key=lambda known: (-len(words.intersection(known.split())), len(known)))
    exact = filter(None, [find_material(name)])
    similar = [spelled[known] for known in alike + sharing]
    if vocabulary("imitations").intersection(tokenize(normalize(name))):
        # Taken for lemon oil, a citrus accord would pass its limits by a composition it has not.
        similar = [entry for entry in similar if entry.kind is MaterialKind.BASE]
    return tuple(dict.fromkeys([*exact, *similar]))[:count]
