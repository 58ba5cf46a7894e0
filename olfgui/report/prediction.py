"""Predictions as sentences."""

import re
from collections.abc import Sequence

import numpy as np

from olfgui.model.phrases import capitalized, counted, listed
from olfgui.model.predict import Prediction, PredictionModel
from olfgui.model.predict.lists import PredictionList
from olfgui.model.predict.method import column_means
from olfgui.model.stats.arrays import Bools, Floats
from olfgui.report.headline import Headline

LIKELY, POSSIBLE = 0.5, 0.2
"""Probabilities from which a tag is put in a sentence."""
PREDICTED, UNLIKE, BAD = "Predicted", "Unlike", "Bad row"
ODORLESS = "Probably odorless"


def known_word(demo: bool) -> str:
    """What the training values are. Nobody smelled the demo's materials."""
    return "Model-labelled" if demo else "Measured"


def in_sentence(descriptor: str) -> str:
    """So that "HERBAL, GREEN" is one item of a sentence."""
    text = descriptor.lower() if descriptor.isupper() else descriptor
    return re.sub(r", ?", "/", re.sub(r", ?(other than .*)", r" (\1)", text))


def strongest(values: Floats, descriptors: Sequence[str], least: float, most: int = 3) -> list[str]:
    top = np.argsort(-values, kind="stable")[:most]
    return [in_sentence(descriptors[at]) for at in top if values[at] > least]


def ranking(found: Prediction) -> Floats:
    """The best values, but of the tags that were given the most probable go first."""
    return found.best + 1e-6 * found.values if found.tags else found.best


def characters(profiles: Floats, model: PredictionModel) -> list[list[str]]:
    """The words that set each profile apart. Nearly everything is rated "fragrant"."""
    usual = column_means(model.known.values)
    if model.tags:  # Among equals, the common words are the broad ones.
        return [strongest(row + 1e-9 * usual, model.descriptors, POSSIBLE, 5) for row in profiles]
    return [strongest(row - usual, model.descriptors, 0) for row in profiles]


def main_words(profiles: Floats, model: PredictionModel) -> list[str]:
    return [", ".join(words) for words in characters(profiles, model)]


def molecule_answer(name: str, found: Prediction, model: PredictionModel, demo: bool) -> Headline:
    """For the first row of `found`."""
    if found.problems[0]:
        return Headline(f"No prediction for {name}.", warnings=[capitalized(found.problems[0])])
    if found.odorless[0]:
        listed_as = f"{model.sources[0]} has words for it, which may be of its taste."
        details = [found.odorless[0], listed_as if found.known[0] else ""]
        return Headline(f"{name} is probably odorless.", " ".join(details).strip())
    if words := list(found.form_words[0]):
        return Headline(
            f"{name} is described as {listed(words)}.",
            f"Model-labelled in the material library. {found.form_notes[0]} The bars are "
            f"a rough guess from these words and the structure. {learned_from(model)}",
        )
    if found.unlike[0] and not found.known[0]:
        return Headline(
            f"No reliable prediction: {name} is unlike the molecules that the model knows.",
            learned_from(model),
            [found.unlike[0], "The gray bars are a guess, and it may have no smell at all."],
        )
    if found.known[0]:
        given = np.where(np.isnan(found.measured[0]), np.nan, ranking(found)[0])
        words = strongest(given, found.descriptors, LIKELY, 5)
        words = words if found.tags else _distinctive_words(given, model)
        smell = f"is described as {listed(words)}" if words else "has none of the odor words"
        gaps = " What was not rated is predicted." if np.isnan(found.measured[0]).any() else ""
        return Headline(
            f"{name} {smell}.",
            f"{known_word(demo)} in {model.sources[0]}, not predicted.{gaps}",
            [found.unlike[0]],
        )
    if found.tags:
        trust = "Each bar is the probability that the word would be used for it."
    else:
        trust = f"Expect {found.level:.0%} of a panel's mean ratings to fall within the ranges."
    other_form = found.form_notes[0] and f"{found.form_notes[0]} Forms can smell different."
    return Headline(
        _likely_smell(name, found, model), f"{trust} {learned_from(model)}", [other_form]
    )


def _distinctive_words(ratings: Floats, model: PredictionModel) -> list[str]:
    """The words that set it apart, or its highest ratings if it is below average in all."""
    return characters(ratings[None], model)[0] or strongest(ratings, model.descriptors, -np.inf)


def _likely_smell(name: str, found: Prediction, model: PredictionModel) -> str:
    values, descriptors = found.values[0], found.descriptors
    if not found.tags:
        return f"{name} is predicted to smell {listed(_distinctive_words(values, model))}."
    if likely := strongest(values, descriptors, LIKELY, 5):
        return f"{name} is likely to be described as {listed(likely)}."
    if possible := strongest(values, descriptors, POSSIBLE):
        return (
            f"{name} may be described as {listed(possible)}, but no word is more likely than not."
        )
    return f"No odor word stands out for {name}."


def learned_from(model: PredictionModel) -> str:
    data, *also = model.sources
    helped = f", helped by {listed(also)}" if also else ""
    return f"Learned from {counted(len(model.known.names), 'sample')} of {data}{helped}."


def statuses(found: Prediction, demo: bool) -> list[str]:
    """For each row, whether its values are measured, predicted or neither."""

    def status(problem: str, odorless: str, unlike: str, unrated: Bools) -> str:
        if problem:
            return BAD
        if odorless:
            return ODORLESS
        if unrated.all():
            return UNLIKE if unlike else PREDICTED
        return f"{known_word(demo)} in part" if unrated.any() else known_word(demo)

    rows = found.problems, found.odorless, found.unlike, np.isnan(found.measured)
    return list(map(status, *rows, strict=True))


def doubts(found: Prediction) -> list[str]:
    """For each row, why its values are not to be taken as a smell, or ""."""
    return [
        f"{ODORLESS}. {odorless}" if odorless else unlike
        for odorless, unlike in zip(found.odorless, found.unlike, strict=True)
    ]


def list_headline(molecules: PredictionList, found: Prediction) -> str:
    bad, odorless, doubted = (
        sum(map(bool, texts)) for texts in (found.problems, found.odorless, doubts(found))
    )
    rows = len(molecules.rows)
    text = f"Profiles for {rows - bad:,} of {counted(rows, 'row')} in {molecules.source}."
    if odorless:
        text += f" {odorless:,} {'is' if odorless == 1 else 'are'} probably odorless."
    if unlike := doubted - odorless:
        verb = "is" if unlike == 1 else "are"
        text += f" {unlike:,} {verb} unlike the training set, and not reliable."
    return text


def list_answer(molecules: PredictionList, found: Prediction, model: PredictionModel) -> Headline:
    bad = sum(map(bool, found.problems))
    warning = f"Left blank: {counted(bad, 'row')}, with the reason under Remark." if bad else ""
    if asking := [row.name for row in molecules.rows if row.candidates]:
        warning += f" Pick {listed(asking, 3)} to say which molecule is meant."
    return Headline(list_headline(molecules, found), learned_from(model), [warning])


def search_answer(
    names: Sequence[str],
    scores: Floats,
    like: str,
    wish: str,
    source: str,
    warning: str,
    in_palette: bool = False,
) -> Headline:
    if not names:
        return Headline(f"{source} has no other molecule with a reliable profile.")
    asked = ", but ".join(filter(None, [like and f"like {like}", wish]))
    headline = f"The best match is {names[0]}."
    if in_palette:
        headline = f"The best match in your palette is {names[0]}."
    elif len(names) > 1 and scores[0] == scores[1]:
        headline = f"Several match equally well. {titled(names[0])} has the fewest other notes."
    return Headline(headline, f"Searched {source} for: {asked}.", [warning])


def search_hint(model: PredictionModel) -> str:
    means = np.nan_to_num(model.known.values).mean(axis=0)
    common = strongest(means, model.descriptors, -np.inf, 12)
    return (
        "Type what you are after and press Enter, or tick Like to start from a molecule.\n\n"
        f"The commonest words here are {listed(common, None)}."
    )


def titled(name: str) -> str:
    """A name to start a sentence. Prefixes such as "p-" keep their case."""
    return capitalized(name) if re.match(r"[a-z]{3,}( |$)", name) else name


def row_notes(molecules: PredictionList, texts: Sequence[str]) -> list[str]:
    """A line for each row that has a text, such as its problem."""
    return [
        f"{row.place if row.name in row.place else f'{row.place} ({row.name})'}: {text}"
        for row, text in zip(molecules.rows, texts, strict=True)
        if text
    ]
