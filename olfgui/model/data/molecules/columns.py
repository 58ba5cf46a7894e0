"""Which columns of a table say what its molecules are."""

from collections.abc import Callable, Sequence
from typing import Literal

from olfgui.model.data.cas import cas_number, is_date
from olfgui.model.data.molecules.structures import first_block, looks_like_smiles
from olfgui.model.data.reading.words import meaning, words_of
from olfgui.model.text import holds_number, is_blank

Role = Literal["smiles", "inchikey", "cas", "name", "code"]

_SUBSTANCES = {
    "chemical", "substance", "ingredient", "odourant", "analyte", "component", "volatile", "iupac",
    "synonym", "inchi", "compose", "composant", "matiere", "stoff", "substanz", "verbindung",
    "molekul", "rohstoff", "riechstoff", "duftstoff", "bezeichnung", "stoffname", "compuesto",
    "sustancia", "molecula", "composto", "sostanza", "molecola",
    # These only qualify the others.
    "name", "common", "trivial", "trade", "raw", "aroma", "systematic", "preferred", "compound",
    "material", "molecule", "peak", "nom", "de", "du", "la", "premiere", "nombre", "nome",
}  # fmt: skip
_ODOR = {"odor", "odors", "odour", "odours", "smell", "description", "tags", "odeur", "geruch"}
_CAS = ("cas", "casrn", "casnr", "casnumber", "casnummer")
_OF_NUMBERS = {"no", "nr", "n", "num", "number", "nummer", "numero", "rn", "registry", "reg", "id"}


def role_of_header(header: str) -> Role | None:
    words = words_of(header)
    joined = "".join(words)
    if "smiles" in joined or joined in ("smile", "smi", "structure", "struktur"):
        return "smiles"
    if "inchikey" in joined:
        return "inchikey"
    if "".join(word for word in words if word not in _OF_NUMBERS).removesuffix("no") in _CAS:
        return "cas"
    if any(map(str.isdigit, header)) or "formula" in words:  # "Sample 1" is no header.
        return None
    meant = meaning(header)
    if meant == "code" or (meant == "sample" and {"code", "cid", *_OF_NUMBERS} & set(words)):
        return "code"
    stems = {word.removesuffix("s") for word in words}
    telling = stems <= _SUBSTANCES and not stems <= {"aroma", "peak", "raw"}
    return "name" if meant in ("name", "sample") or telling else None


def is_description(header: str) -> bool:
    """Whether the column holds odor words or remarks, which look like names."""
    of_odor = not _ODOR.isdisjoint(words_of(header))
    return of_odor or meaning(header) in ("descriptor", "value", "other")


def role_of_cells(cells: Sequence[str]) -> Role | None:
    """What most of a column's first cells are."""
    filled = [cell for cell in cells[:200] if not is_blank(cell)]
    tests: dict[Role, Callable[[str], object]] = {
        "cas": lambda cell: cas_number(cell) or (is_date(cell) and any(map(cas_number, filled))),
        "inchikey": first_block,
        # Single letters are more often the codes of samples.
        "smiles": lambda cell: len(cell) > 1 and looks_like_smiles(cell) and "C" in cell.upper(),
        "name": lambda cell: not holds_number(cell),
    }
    fits = (
        role for role, test in tests.items() if sum(map(bool, map(test, filled))) > len(filled) / 2
    )
    return next(fits, None)
