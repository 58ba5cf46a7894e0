"""Predictions as tables."""

from collections.abc import Sequence

import numpy as np

from olfgui.model.mixture.material_search import SearchableMaterials
from olfgui.model.phrases import capitalized
from olfgui.model.predict import Prediction, PredictionModel, SmellMatches
from olfgui.model.predict.lists import PredictionList
from olfgui.model.stats.arrays import Floats
from olfgui.report.prediction import ODORLESS, doubts, known_word, main_words, ranking, statuses
from olfgui.report.table import Column, Table

STATUS = "Values"
IN_PALETTE, IN_LIBRARY = "Your palette", "Library"


def model_facts(model: PredictionModel) -> tuple[tuple[str, str], ...]:
    facts = {
        "Method": model.method.title,
        "Also learned from": ", ".join(model.sources[1:]),
        "Seed": str(model.seed),
    }
    return tuple((name, fact) for name, fact in facts.items() if fact)


def profile_table(name: str, found: Prediction, model: PredictionModel, demo: bool) -> Table:
    """The first row of `found`, the strongest descriptor first."""
    order = np.argsort(-ranking(found)[0], kind="stable")
    columns = [Column("Descriptor", [found.descriptors[at] for at in order])]
    if found.known[0]:
        columns.append(Column(known_word(demo), found.measured[0, order], ".3g"))
    titles = ("Probability" if found.tags else "Rating", "Low", "High")
    open_cells = np.isnan(found.measured[0, order])
    columns += [
        Column(title, np.where(open_cells, cells[0, order], np.nan), ".3g", predicted=True)
        for title, cells in zip(titles, (found.values, found.low, found.high), strict=True)
        if cells is not None and open_cells.any()
    ]
    if found.odorless[0] or found.unlike[0]:
        warning = ODORLESS if found.odorless[0] else "Unlike the training set"
        columns.append(Column("Warning", [warning] * len(order)))
    return Table(f"Profile of {name}", columns, model_facts(model) + _level(found))


def similar_table(names: Sequence[str], found: Prediction, model: PredictionModel) -> Table:
    """`names` are those of the first row's neighbors."""
    rows, similarities = found.neighbors[0, : len(names)], found.similarities[0, : len(names)]
    columns = [
        Column("Similar known molecule", names),
        Column("Similarity", similarities, ".2f", about="From 0 to 1, which is the same"),
        _character(main_words(model.known.values[rows], model)),
    ]
    return Table("Similar known molecules", columns)


def list_table(
    molecules: PredictionList, found: Prediction, model: PredictionModel, demo: bool
) -> Table:
    """For people: measured values where they exist, and a column that says which they are."""
    best, all_predicted, doubted = found.best, not found.known.any(), doubts(found)
    words = [
        "" if bad or odd else ", ".join(of_form) or text
        for text, of_form, bad, odd in zip(
            main_words(ranking(found), model),
            found.form_words,
            found.problems,
            doubted,
            strict=True,
        )
    ]
    remarks = [
        f"{capitalized(row.place)}: {bad}" if bad else odd or form
        for row, bad, odd, form in zip(
            molecules.rows, found.problems, doubted, found.form_notes, strict=True
        )
    ]
    columns = [
        Column("Name", [row.name for row in molecules.rows]),
        Column(STATUS, statuses(found, demo)),
        _character(words),
        Column("Remark", remarks),
        Column("SMILES", [row.smiles for row in molecules.rows]),
        *(
            Column(name, cells, ".2f", predicted=all_predicted)
            for name, cells in zip(found.descriptors, best.T, strict=True)
        ),
    ]
    return Table(f"Odors of {molecules.source}", columns, model_facts(model))


def script_table(
    molecules: PredictionList,
    found: Prediction,
    model: PredictionModel,
    descriptors: Sequence[str],
    *,
    details: bool,
    marked: bool = False,
) -> Table:
    """The name, then the prediction for each of `descriptors`. Only `marked` headers say so.

    If any row is probably odorless, a last column `remark` says which.
    """
    place = {name: at for at, name in enumerate(found.descriptors)}
    blank = np.full(len(molecules.rows), np.nan)  # For a descriptor that no molecule was rated on.

    def of_each(cells: Floats | None, ending: str) -> list[Column]:
        if cells is None:
            return []
        return [
            Column(
                name + ending,
                cells[:, place[name]] if name in place else blank,
                predicted=marked and cells is not found.measured,
            )
            for name in descriptors
        ]

    columns = [Column("name", [row.name for row in molecules.rows]), *of_each(found.values, "")]
    if details:
        nearest = [model.known.names[row] if row >= 0 else "" for row in found.neighbors[:, 0]]
        columns += [
            Column("smiles", [row.smiles for row in molecules.rows]),
            Column("problem", found.problems),
            Column("unlike", found.unlike),
            Column("nearest", nearest),
            Column("similarity", found.similarities[:, 0]),
            *of_each(found.low, " low"),
            *of_each(found.high, " high"),
            *of_each(found.measured, " measured"),
        ]
    if any(found.odorless):
        columns.append(Column("remark", [why and "probably odorless" for why in found.odorless]))
    return Table(f"Predictions for {molecules.source}", columns, model_facts(model) + _level(found))


def matches_table(
    matches: SmellMatches,
    names: Sequence[str],
    kinds: Sequence[str],
    profiles: Floats,
    model: PredictionModel,
    wished: Sequence[int],
) -> Table:
    """`names`, `kinds` and `profiles` have a row for each match. `wished` are descriptors."""
    columns = [
        Column("Name", names),
        Column(STATUS, kinds),
        Column("Match", matches.scores, ".2f", about="From −1 to 1, which is the best"),
        *(Column(model.descriptors[at], profiles[:, at], ".2f") for at in wished),
        _character(main_words(profiles, model)),
    ]
    return Table("Search by smell", columns, model_facts(model))


def material_matches_table(
    matches: SmellMatches, materials: SearchableMaterials, model: PredictionModel
) -> Table:
    """Matches among the palette and the library, with each one's own odor words."""
    rows = matches.rows.tolist()
    predicted = main_words(materials.profiles[rows], model)
    columns = [
        Column("Name", [materials.names[row] for row in rows]),
        Column("Found in", [IN_PALETTE if materials.in_palette[r] else IN_LIBRARY for r in rows]),
        Column("Match", matches.scores, ".2f", about="From −1 to 1, which is the best"),
        Column(
            "Character",
            [
                ", ".join(materials.words[r]) or text
                for r, text in zip(rows, predicted, strict=True)
            ],
            about="Your odor words or the library's model-labelled ones, or else from its profile",
        ),
    ]
    return Table("Search by smell", columns, model_facts(model))


def _character(texts: Sequence[str]) -> Column:
    return Column("Character", texts, about="The words that set it apart from other molecules")


def _level(found: Prediction) -> tuple[tuple[str, str], ...]:
    return () if found.tags else (("Intervals", f"{found.level:.0%}, from low to high"),)
