"""What a column's header means, in English, French and German."""

import re
from collections.abc import Iterable

from olfgui.model.mixture.quantities import CURRENCY, GRAMS, SHARES, plain

_THING = (
    "(raw |aroma )?(material|chemical)s?|matieres?( premieres?)?|rohstoffe?|riechstoffe?|zutat(en)?"
)
_COMPOUND = (
    "(compound|component|constituent|substance|molecule|compose|composant|constituant|analyte)s?"
    "|verbindung|komponente|bestandteil|inhaltsstoff|substanz|stoff|odou?rant"
)
_NAME = "names?|nom|bezeichnung|designation|libelle"


def _or_its_name(thing: str) -> str:
    return rf"(({_NAME}) (of |de la |de l |du |der |des )?(the )?)?({thing})(s? ?({_NAME}))?"


# For each meaning, the best spelling comes first.
SPELLINGS = {
    "formula": [
        _or_its_name("formula|formule|formel|rezeptur|rezept|recipe|mixture|blend") + "( id)?"
    ],
    "material": [
        _or_its_name(_THING),
        f"((trade|common|chemical|product|ifra standard) |handels)?({_NAME})( commercial)?",
        _or_its_name(f"{_COMPOUND}|ingredients?|(ifra )?standard"),
        _or_its_name("product|produit|produkt|item|artikel|article|mp"),
    ],
    "compound": [
        _or_its_name(_COMPOUND),
        f"((peak|hit|chemical) )?({_NAME})|library id|identification|(best |top )?hit|assignment",
        _or_its_name(f"{_THING}|ingredients?"),
    ],
    "whole": [
        _or_its_name(
            "ingredient|food|aliment|lebensmittel|natural|naturel|(essential )?oil|huile"
            f"( essentielle)?|ol|accord|sample|echantillon|probe|product|produit|produkt|{_THING}"
        )
    ],
    "cas": [r"((no?|nr|numeros?|number) ?)?cas( ?(registry )?(nos?|nr|rn|n|num\w*|id))?"],
    "smiles": ["(canonical|isomeric)? ?smiles( string| code)?", "structure|struktur"],
    "dilution": [
        "dilution( .*)?|dil|diluted( to)?|verdunnung|verduennung|verd",
        "conc|concentration|konz|konzentration|solution|losung",
    ],
    "solvent": ["solvent|solvant|diluent|diluant|losungsmittel|loesungsmittel|losemittel|carrier"],
    "price": [r"(\w+ )?(price|prix|\w*preis)( .*)?", r"(unit )?(costs?|cout|kosten)( .*)?"],
    "stock": [
        r"(\w+ )?(in |en )?stock( .*)?|(lager)?bestand|vorrat|lager|inventory|on hand|available",
        "amount|quantity|qty|quantite|menge",
    ],
    "limit": [
        r"(\w+ )?(limite?s?|grenzwert|grenze)( .*)?|(ifra )?max\w*( .*)?|hochst\w+( .*)?",
        "ifra( cat.*)?|restriction",
    ],
    "impact": ["(relative )?(odou?r )?impact"],
    "strength": ["(own |relative )?(odou?r )?(strength|potency)|(geruchs)?starke|force|puissance"],
    "words": [
        "((odou?r|smell|scent) )?(words|descriptors?|descriptions?|profile)|descripteurs?"
        "|(geruchs)?beschreibung|description olfactive|notes olfactives",
        "odou?r|smell|scent|odeur|geruch|duft",
    ],
    "parts": ["composition|parts|constituents|components|made of|contains|zusammensetzung"],
    "amount": [
        "g|grams?|grammes?|gramm|weight|mass|poids|masse|gewicht|einwaage|wt|weigh",
        "amount|quantity|qty|quantite|qte|menge|dose|dosage|dosierung",
        "parts?( per .*)?|parties|teile|ppt|per thousand|pour mille|promille|‰",
        "%|percent(age)?|pct|pourcent(age)?|prozent|anteil|share|proportion|w w",
    ],
    "content": [
        "conc|concentration|konzentration|content|gehalt|teneur|amount|quantity|quantite|menge",
        "%|percent(age)?|pct|pourcent(age)?|prozent|anteil|share|(of )?total"
        "|.*(pct|percent|prozent)|(rel(ative)?|norm(ali[sz]ed)?) .*",
        "(peak |corr )?(area|aire|surface|flachen?|peakflache)( sum| du pic)?|abundance|fid|tic",
    ],
    "unit": ["units?|unite|einheit"],
    "reported": ["reported"],
    "locked": ["lock(ed)?|fixed|verrouille|gesperrt"],
    "category": ["(ifra |product )?(category|categorie|kategorie|cat)"],
    "kind": ["(ifra )?(standard )?(type|typ|status)"],
}  # fmt: skip
CATEGORY = re.compile(
    r"(?:ifra )?(?:(?:cat(?:egory|egorie)?|kat(?:egorie)?|class|c) ?)?(1[0-2]|[1-9]) ?([a-d])?"
    r"(?: limit| max)?"
)
_UNITS = re.compile(rf"(?:\b(?:in|en|per|pro|je|par|au) )?\b(?:{'|'.join(GRAMS)}|ml|pp[mb]|w w)\b")


def bare(header: str) -> str:
    """Without units and punctuation, unless there is nothing else."""
    text = plain(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", header))
    words = re.sub(r"[\W_]+", " ", CURRENCY.sub(" ", re.sub(r"[(\[].*?[)\]]", " ", text)))
    words = re.sub(r" (in|en|\d+00)$", "", " ".join(_UNITS.sub(" ", words).split()))
    if words and not (CURRENCY.search(text) and words.isdigit()):
        return words
    if CURRENCY.search(text):
        return "price"
    return "g" if (unit := text.strip("()[] ")) in GRAMS else unit


def find_columns(headers: Iterable[str], meanings: Iterable[str]) -> dict[str, int]:
    """A column has one meaning, so the earlier meanings choose first."""
    headers = list(headers)
    free = {column: bare(header) for column, header in enumerate(headers) if len(header) < 100}
    found = {}
    for meaning in meanings:
        for spelling in SPELLINGS[meaning]:
            if fitting := [column for column, text in free.items() if re.fullmatch(spelling, text)]:
                # "Area %" goes before "Area", and "Weight (g)" before "Weight %".
                in_percent = meaning == "content"
                found[meaning] = min(fitting, key=lambda c: ("%" in headers[c]) != in_percent)
                del free[found[meaning]]
                break
    return found


def unit_in(header: str, units: dict[str, float]) -> float | None:
    named = (units.get(token) for token in re.findall(r"[a-zµ]+|[%‰]", plain(header)))
    return next(filter(None, named), None)


def share_unit(header: str) -> float | None:
    if re.search(r"fraction|0 ?(-|to) ?1\b", plain(header)):
        return 1.0
    return unit_in(header, SHARES | {"prozent": 0.01, "pourcentage": 0.01, "percentage": 0.01})
