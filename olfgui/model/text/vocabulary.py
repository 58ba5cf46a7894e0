"""The headings of columns by their meaning, in English, French, German, Spanish and Italian.

A meaning has one or more spellings, the best first. A spelling is a pattern for the whole bare
heading, or a set of words, of which the heading has one and otherwise only known words:
"Panelist ID" and "Serving order of the sample" fit, and "Green product" does not.
"""

type Spelling = str | frozenset[str]


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


NAME_WORDS = word_set("name nom nombre nome title")
CODE_WORDS = word_set(
    "id identifier identifiant code codigo codice kode number no nr num numero nummer blinding "
    "blind digit sheet"
)
FILLER_WORDS = NAME_WORDS | CODE_WORDS | word_set(
    "n of the your de du d del della di la le l el der des unique display first last full test "
    "address adresse e pubchem weight start end duration in this q spent taken design "
    "please enter select stamp completion"
)  # fmt: skip

_NAME = "names?|nom|bezeichnung|designation|libelle|nombre|nome"
_MATERIAL = (
    "(raw |aroma )?(material|chemical)s?|matieres?( premieres?)?|rohstoffe?|riechstoffe?|zutat(en)?"
    "|duftstoffe?|materias? primas?|materie prime"
)
_COMPOUND = (
    "(compound|component|constituent|substance|molecule|compose|composant|constituant|analyte)s?"
    "|verbindung|komponente|bestandteil|inhaltsstoff|substanz|stoff|odou?rants?|molekul"
    "|compuestos?|sustancias?|moleculas?|compost[oi]|sostanz[ae]|molecol[ae]"
)
_PERCENT = "%|percent(age)?|pct|pourcent(age)?|prozent|anteil|share"
_NUMBER = "nos?|nr|rn|n|num[a-z]*|id|reg|registry"


def _or_its_name(thing: str) -> str:
    return rf"(({_NAME}) (of |de la |de l |du |der |des |del? )?(the )?)?({thing})(s? ?({_NAME}))?"


def _with_word(words: str) -> str:
    return rf"(.* )?({words})( .*)?"


SPELLINGS: dict[str, tuple[Spelling, ...]] = {
    # Any table
    "name": (NAME_WORDS,),
    "code": (CODE_WORDS, "#"),
    "row number": (word_set("row ligne zeile fila riga index unnamed obs observation record"),),
    "comment": (word_set(
        "comment remark commentaire remarque kommentar bemerkung comentario commento commenti"
    ),),
    "time": (word_set(
        "time timestamp elapsed seconds sec secs horodateur zeitstempel heure uhrzeit hora ora "
        "zeit temps tiempo tempo"
    ), "duration"),
    "date": (word_set("day jour dia giorno date datum fecha started"), "start|recorded date"),
    "statistic": (word_set("total totale sum somme summe sd std"),),
    "unit": ("units?|unite|einheit",),
    "file": (_with_word("file|filename|path|datei|dateiname|fichier|archivo|fichero"),),
    # Ratings
    "sample": (word_set(
        "sample product prod stimulus stimuli odorant compound molecule material formula produit "
        "echantillon probe produkt muster muestra producto campione prodotto cid samp "
        "amostra produto probka"
    ),),
    "assessor": (word_set(
        "assessor panelist panellist judge subject subj taster rater consumer participant "
        "respondent evaluator tester user person expert juge sujet paneliste degustateur "
        "consommateur evaluateur prufer pruefer pruferin proband teilnehmer verkoster konsument "
        "verbraucher juez catador panelista evaluador consumidor sujeto participante giudice "
        "assaggiatore valutatore consumatore soggetto panellista partecipante email mail courriel "
        "cons provador avaliador oceniajacy panellid initials initiales initialen"
    ),),
    "respondent": ("response id|answer id|submission id",),
    "replicate": (word_set(
        "replicate rep repl replication replica repeat repetition repet wiederholung wdh "
        "repeticion ripetizione duplicate repeticao powtorzenie herhaling"
    ),),
    "session": (word_set(
        "session sess seance sitzung sesion sessione seduta round run trial durchgang visit"
    ),),
    "order": (word_set(
        "order rank position serving presentation sequence ordre rang reihenfolge orden posicion "
        "ordine posizione previous precedent carryover pos"
    ),),
    "site": (word_set(
        "site lab laboratory panel country location center centre city jury pays lieu laboratoire "
        "ville standort labor land ort sitio pais laboratorio centro sede paese"
    ),),
    "condition": (word_set(
        "dilution concentration conc dose dosage treatment condition batch lot verdunnung "
        "konzentration behandlung charge traitement dilucion concentracion tratamiento lote "
        "diluizione concentrazione trattamento lotto cond"
    ),),
    "study": (word_set(
        "study project experiment etude projet studie projekt versuch estudio proyecto studio "
        "progetto"
    ),),
    "period": (word_set(
        "year annee jahr vintage week wk semaine woche semana settimana month mois monat mes mese "
        "storage stockage lagerung timepoint"
    ),),
    "demographic": (word_set(
        "age alter edad eta gender sex sexe genre geschlecht sexo genero sesso"
    ),),
    "bookkeeping": (word_set(
        "set block bloc section booth cabine status cas mw molecular iupac price prix preis precio "
        "prezzo progress finished latitude longitude ip language channel"
    ), "response type|distribution channel|(serving|sample|product|room) temp(erature)?"),
    "descriptor": (word_set(
        "descriptor attribute attr variable question term characteristic parameter descripteur "
        "attribut merkmal deskriptor eigenschaft atributo descrittore descrittori attributo "
        "attributi"
    ),),
    "tags": (word_set("tag label keyword"),),
    "value": (word_set(
        "value score rating response answer result valeur note reponse wert bewertung valor "
        "puntuacion valore punteggio voto mean average moyenne mittelwert promedio"
    ),),
    # "Like" by itself is part of many descriptors: "Like ammonia", "Rose-like".
    "liking": (
        _with_word(
            "liking|liked|hedonic|pleasantness|valence|preference|acceptance|acceptability|purchase"
            "|appreciation|hedonique|akzeptanz|beliebtheit|gefallen|praferenz|aceptacion"
            "|aceptabilidad|agrado|preferencia|gradimento|gradevolezza|piacevolezza|accettabilita"
            r"|preferenza|overall (like|opinion)|like overall|you like|dislike\w*"
        ),
        r"(q ?\d* )?like( score)?|oa?l|overall( impression| rating| score)?|9 ?(pt|point) .*",
    ),
    "just about right": (_with_word("jar|just about right|just right"),),
    "intensity": ("intensity|strength|intensite|intensitat|intensidad|intensita",),
    # Molecules
    "smiles": (".*smiles.*|smile|smi", "structure|struktur"),
    "inchikey": (".*in ?ch ?i ?key.*",),
    "cas": (
        f"(({_NUMBER}) ?)?cas( ?({_NUMBER}))*",
        f"({_COMPOUND}|{_MATERIAL}|ingredient) cas( ?({_NUMBER}))*",
    ),
    "molecule": (
        "((common|trivial|trade|systematic|preferred|aroma|volatile|chemical) )*"
        + _or_its_name(
            f"{_COMPOUND}|{_MATERIAL}|ingredients?|volatiles?|iupac|synonyms?|inchi|{_NAME}"
        ),
        f"peak ({_NAME})",
    ),
    "odor words": (
        "((odou?r|smell|scent) )?(words|descriptors?|descriptions?|profile)|descripteurs?"
        "|(geruchs)?beschreibung|description olfactive|notes olfactives",
        "odou?rs?|smell|scent|odeur|geruch|duft",
    ),
    # Palettes, formulas, limits and compositions
    "formula": (
        _or_its_name("formula|formule|formel|rezeptur|rezept|recipe|mixture|blend") + "( id)?",
    ),
    "material": (
        _or_its_name(_MATERIAL),
        "((trade|common|chemical|product|principal|ifra standard) |handels)?"
        f"({_NAME})( commercial)?",
        _or_its_name(f"{_COMPOUND}|ingredients?|(ifra )?standard"),
        _or_its_name("product|produit|produkt|item|artikel|article|mp"),
    ),
    "compound": (
        _or_its_name(_COMPOUND),
        f"((peak|hit|chemical) ?)?({_NAME})|library id|identification|(best |top )?hit|assignment",
        _or_its_name(f"{_MATERIAL}|ingredients?"),
    ),
    "whole": (
        _or_its_name(
            "ingredient|food|aliment|lebensmittel|natural|naturel|(essential )?oil|huile"
            f"( essentielle)?|ol|accord|sample|echantillon|probe|product|produit|produkt"
            f"|{_MATERIAL}"
        ),
    ),
    "dilution": (
        "dilution( .*)?|dil|diluted( to)?|verdunnung|verduennung|verd|dilucion|diluizione",
        "conc|concentration|konz|konzentration|solution|losung",
    ),
    "concentration": ("conc|concentration|konz|konzentration",),
    "neat amount": (_with_word("abs(olute)?|rel(ative)?|pure?|neat|active|rein"),),
    "purity": ("purity|purete|reinheit|pureza|purezza",),
    "density": ("(relative )?(density|densite|dichte|densidad)( .*)?|specific gravity|sg",),
    "pack size": (
        "(pack(age|aging)?|unit|bottle|container) size|pack(age|aging)?|size|conditionnement"
        "|gebinde(grosse)?|packung(sgrosse)?",
    ),
    "property": (
        _with_word(
            "fema|cid|mw|molecular|densi\\w+|point|bp|log ?p|pressure|tenacity|substantivity"
            "|threshold|year"
        ),
    ),
    "solvent": (
        "solvent|solvant|dilutant|diluent|diluant|losungsmittel|loesungsmittel|losemittel|carrier"
        "|disolvente|solvente",
    ),
    "price": (
        r"(\w+ )?(price|prix|\w*preis|precio|prezzo)( .*)?",
        r"(unit )?(costs?|cout|kosten)( .*)?",
    ),
    "stock": (
        r"(\w+ )?(in |en )?stock( .*)?|(lager)?bestand|vorrat|lager|inventory|on hand|available",
        "amount|quantity|qty|quantite|menge",
    ),
    "limit": (
        r"(\w+ )?(limite?s?|grenzwert|grenze)( .*)?|(ifra )?max\w*( .*)?|hochst\w+( .*)?",
        "ifra( cat.*)?|restriction",
    ),
    "blotter hours": (
        "(blotter |your )?(hours|hrs)( on .*)?|"
        "(tenacity|substantivity|longevity|odou?r life)( .*)?|"
        "tenacite|tenue|haftung|haftfestigkeit|stunden|heures",
    ),
    "impact": ("(relative )?(odou?r )?impact",),
    "strength": ("(own |relative )?(odou?r )?(strength|potency)|(geruchs)?starke|force|puissance",),
    "parts": ("composition|parts|constituents|components|made of|contains|zusammensetzung",),
    "amount": (
        "g|grams?|grammes?|gramm|weight|mass|poids|masse|gewicht|einwaage|wt|weigh|peso",
        "amount|quantity|qty|quantite|qte|menge|dose|dosage|dosierung|cantidad|quantita",
        "parts?( per .*)?|parties|teile|ppt|per thousand|pour mille|promille|‰",
        f"{_PERCENT}|proportion|w w",
        "vol(ume|umen)?|ml|drops?|gouttes?|tropfen",
    ),
    "content": (
        "conc|concentration|konzentration|content|gehalt|teneur|amount|quantity|quantite|menge",
        f"{_PERCENT}|(of )?total|.*(pct|percent|prozent)|(rel(ative)?|norm(ali[sz]ed)?) .*",
        "(peak |corr |component )?(area|aire|surface|flachen?|peakflache)( sum| du pic)?",
        "abundance|fid|tic|response",
        "typical( .*)?",
        "max(imum)?",
    ),
    "retention": (
        r"(component |peak |apex )?(r ?t|t ?r|ret(ention)? ?(time|zeit)|r time)( min)?"
        "|temps de retention|retentionszeit",
    ),
    "peak detail": (
        _with_word(
            "peak|pk|pic|rt|ri|ki|lri|rri|ai|retention|ret|index|kovats|time|scan|mz|m z|mass|ions?"
            "|match|qual|quality|score|si|rsi|similarity|prob(ability)?|ref|height|width|start|end"
            "|first|min|max|last|sd|rsd|std|no|nr"
        ),
    ),
    "run": (
        "(data )?file( ?name)?|(batch|lot|run|injection|replicate|rep|charge)( (id|no|nr|number))?",
    ),
    "ban note": (r"(prohibit|banned)\w*( .*)? notes?|conditions?",),
    "reported": ("reported",),
    "locked": ("lock(ed)?|fixed|verrouille|gesperrt",),
    "category": ("(ifra |product )?(category|categorie|kategorie|cat)",),
    "kind": ("(ifra )?(standard )?(type|typ|status)",),
    # E-nose tables
    "elapsed time": (
        "(t|time|timestamp|elapsed|seconds|secs?|zeit|temps|tiempo|tempo|ms|millis|min|minutes)"
        "( .*)?",
    ),
    "run name": ("(run|measurement|record|messung|mesure)( (id|name|no|nr|number))?|id|name",),
    "lot number": ("(lot|batch|charge|vial|bottle)( (id|no|nr|number|code))?",),
    "run label": (_with_word(
        "label|target|class|grade|group|score|rating|quality|concentration|conc|dose|days?|weeks?"
        "|months?|hours?|storage|age|batch|lot|adulteration|y"
    ),),
    "not a sensor": (
        "(temp|humi|hume|umid|feucht|flow|press|dilut|index|count|replic).*",
        r"(rh|hum|nr|row|step|id|label|class|sample|date|run|point|reading)(\d*| .*)|no( \D.*)?",
    ),
    "class": ("class|category|type|code|variety|cultivar|origin|gas|species",),
    "bottle": ("sample|bottle|batch|group",),
}  # fmt: skip

KNOWN_WORDS = FILLER_WORDS.union(
    *(each for spellings in SPELLINGS.values() for each in spellings if not isinstance(each, str))
)
