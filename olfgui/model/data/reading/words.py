"""What headers mean in English, French, German, Spanish and Italian. Only whole words count."""

import re
import unicodedata
from functools import lru_cache
from typing import Literal

Meaning = Literal[
    "smiles", "inchikey", "liking", "other", "order", "replicate", "session", "assessor", "site",
    "variant", "sample", "descriptor", "tags", "value", "name", "code",
]  # fmt: skip


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


# A header has the first of these meanings that one of its words has, if all its words are known.
_WORDS: dict[Meaning, frozenset[str]] = {
    "other": _set(
        "row ligne zeile fila riga index unnamed obs observation record comment remark commentaire "
        "remarque kommentar bemerkung comentario commento commenti timestamp horodateur "
        "zeitstempel time seconds heure uhrzeit hora ora age alter edad eta gender sex sexe genre "
        "geschlecht sexo genero sesso cas mw molecular iupac set block bloc booth cabine "
        "status total totale sum somme summe sd std "
        "project year annee jahr vintage price prix preis precio prezzo"
    ),
    "order": _set(
        "order rank position serving presentation sequence ordre rang reihenfolge orden posicion "
        "ordine posizione previous precedent carryover pos"
    ),
    "replicate": _set(
        "replicate rep repl replication replica repeat repetition repet wiederholung wdh "
        "repeticion ripetizione duplicate"
    ),
    "session": _set(
        "session sess seance sitzung sesion sessione seduta day jour dia giorno date datum fecha "
        "round run trial durchgang visit"
    ),
    "assessor": _set(
        "assessor panelist panellist judge subject subj taster rater consumer participant "
        "respondent evaluator tester user person expert juge sujet paneliste degustateur "
        "consommateur evaluateur prufer pruefer pruferin proband teilnehmer verkoster konsument "
        "verbraucher juez catador panelista evaluador consumidor sujeto participante giudice "
        "assaggiatore valutatore consumatore soggetto panellista partecipante email mail courriel"
    ),
    "site": _set(
        "site lab laboratory panel country location center centre city jury pays lieu laboratoire "
        "ville standort labor land ort sitio pais laboratorio centro sede paese"
    ),
    "variant": _set(
        "dilution concentration conc dose dosage treatment condition batch lot verdunnung "
        "konzentration behandlung charge traitement dilucion concentracion tratamiento lote "
        "diluizione concentrazione trattamento lotto"
    ),
    "sample": _set(
        "sample product prod stimulus stimuli odorant compound molecule material formula produit "
        "echantillon probe produkt muster muestra producto campione prodotto cid"
    ),
    "descriptor": _set(
        "descriptor attribute attr variable question term characteristic parameter descripteur "
        "attribut merkmal "
        "deskriptor eigenschaft atributo descrittore descrittori attributo attributi"
    ),
    "tags": _set("tag label keyword"),
    "value": _set(
        "value score rating response answer result valeur note reponse wert bewertung valor "
        "puntuacion valore punteggio voto mean average moyenne mittelwert promedio"
    ),
}
_NAME = _set("name nom nombre nome title")
_CODE = _set(
    "id identifier identifiant code codigo codice kode number no nr num numero nummer blinding "
    "blind digit sheet"
)
_FILLERS = _NAME | _CODE | _set(
    "n of the your de du d del della di la le l el der des unique display first last full test "
    "address adresse e pubchem weight start end duration in this study"
)  # fmt: skip
_KNOWN = _FILLERS.union(*_WORDS.values())
_LIKING = _set(
    "liking liked hedonic pleasantness valence preference acceptance acceptability purchase "
    "appreciation hedonique akzeptanz beliebtheit gefallen praferenz aceptacion aceptabilidad "
    "agrado preferencia gradimento gradevolezza piacevolezza accettabilita preferenza"
)
# "Like" by itself is part of many descriptors: "Like ammonia", "Rose-like".
_LIKE = re.compile(r"overall (like|opinion)|like overall|you like|dislike|^(q )?like( score)?$")
_INTENSITY = _set("intensity strength intensite intensitat intensidad intensita")
_SENSORY = _set(
    "sweet sweetness sour sourness bitter bitterness salty saltiness umami acid acidic acidity "
    "astringent astringency fruity floral woody spicy earthy herbal smoky burnt nutty fatty oily "
    "creamy minty musty musky grassy green citrus pungent rancid soapy metallic medicinal chemical "
    "fishy meaty sweaty crunchy crispy juicy firm firmness hardness sticky moisture aftertaste "
    "aroma odor odour smell scent flavor flavour taste texture color colour intensity body "
    "flowery herbaceous vegetal peppery buttery milky cheesy yeasty malty roasted toasted powdery "
    "chewy grainy crumbly mealy viscosity thickness crispness juiciness mouthfeel appearance "
    "saveur flaveur acidite astringence sucree salee juteux farineux onctueux "
    "sucre sale acide amer amertume fruite boise epice croquant fondant collant odeur arome gout "
    "couleur intensite suss sauer salzig fruchtig blumig holzig wurzig geruch geschmack farbe "
    "dulce salado acido amargo afrutado astringente olor sabor dolce salato amaro fruttato "
    "floreale odore sapore colore"
)
_SUMMARIES = _set("total totals totale gesamt sum summe somme suma somma mean means average avg")
_SUMMARIES |= _set("moyenne mittelwert durchschnitt promedio subtotal")
# These are also names and initials.
_STATISTICS = _set("media median mediane sd std stdev se sem min max minimum maximum n count lsd")
_STATISTICS |= _set("standard deviation ecart type grand overall general generale dev")
# What sheets are called that hold a measure or a version of the same samples.
_NO_NAMES = _set(
    "app applicability use used usage percent percentage pct frequency freq counts weighted ci "
    "data raw clean cleaned original copy backup final draft old new corrected edited sorted "
    "normalized normalised scaled standardized adjusted rounded log predicted measured before "
    "after pre post table summary profile profiles donnees brut brutes copie daten rohdaten kopie "
    "datos copia dati feuil feuille tabelle hoja foglio"
)
_TEST_RESULT = re.compile(r"[pf][ _.-]?(value|ratio)|lsd|hsd|significance", re.IGNORECASE)


def folded(text: str) -> str:
    """The text without case and accents."""
    if text.isascii():
        return text.lower()
    letters = unicodedata.normalize("NFKD", text.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words_of(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)))


def _stem(word: str) -> str:
    """The known word in a plural, or in a compound such as "Probennummer"."""
    bare = re.sub(r"(id|name|code|no|nr|number|nummer)$", "", word)
    forms = (word, word.removesuffix("s"), bare, re.sub("[ns]$", "", bare))
    return next(
        (form for form in forms if form in _KNOWN and (len(form) > 2 or form == word)), word
    )


@lru_cache(maxsize=4096)
def meaning(header: str, loosely: bool = False) -> Meaning | None:
    """What a header says that its column is. `loosely` allows other words beside the known."""
    words = words_of(header)
    if "".join(words).endswith("smiles"):
        return "smiles"
    if "".join(words).endswith("inchikey"):
        return "inchikey"
    if _LIKING.intersection(words) or _LIKE.search(" ".join(words)):
        return "liking"
    stems = {_stem(word) for word in words}
    telling = stems - _FILLERS
    if not telling:
        return "name" if stems & _NAME else "code" if stems & _CODE or header == "#" else None
    if not loosely and not telling <= _KNOWN:
        return None
    return next((meant for meant, known in _WORDS.items() if telling & known), None)


def is_cas_header(header: str) -> bool:
    return "cas" in words_of(header) and meaning(header) == "other"


def is_intensity(header: str) -> bool:
    words = set(words_of(header))
    return bool(words) and words <= _INTENSITY


def is_companion(header: str) -> bool:
    """Whether the header is like "Sweet SD" or "id_sweet": a descriptor's spread or ideal level."""
    words = words_of(header)
    marks = {"ideal", "id", "sd", "se", "sem", "std", "stdev"}
    return len(words) > 1 and not marks.isdisjoint((words[0], words[-1]))


def is_pleasantness(header: str) -> bool:
    return not {"pleasantness", "valence"}.isdisjoint(words_of(header))


def is_sensory(name: str) -> bool:
    """Whether the name holds a word that descriptors often do."""
    return not _SENSORY.isdisjoint(words_of(name))


def is_summary(text: str, surely: bool) -> bool:
    """Whether the text labels a row of totals or statistics."""
    if len(text) > 30 or any(map(str.isdigit, text)):
        return False
    if _TEST_RESULT.fullmatch(text):
        return True
    words = set(words_of(text))
    return bool(words & _SUMMARIES if surely else words) and words <= _SUMMARIES | _STATISTICS


def is_sample_name(name: str) -> bool:
    """A three-digit code, or a name such as "Product 2" or "Sample B"."""
    if name.isdigit():
        return len(name) == 3
    words = [word for word in words_of(name) if len(word) > 1]
    return meaning(" ".join(words)) == "sample"


def may_be_person(name: str) -> bool:
    """Whether a sheet's name may be somebody's name or initials."""
    words = words_of(name)
    known = any(_stem(word) in _KNOWN or word in _NO_NAMES for word in words if len(word) > 2)
    return 0 < len(words) <= 3 and not (known or is_sensory(name) or meaning(name))
