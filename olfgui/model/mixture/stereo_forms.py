"""Stereo forms that smell unlike each other, which a model of flat structures cannot tell apart."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from olfgui.model.data.molecules import inchikey
from olfgui.model.mixture.library import LibraryMaterial, MaterialKind, library_materials
from olfgui.model.mixture.library.lookup import NO_STEREO
from olfgui.model.mixture.library.odor_words import descriptor_weights, ranked
from olfgui.model.phrases import listed
from olfgui.model.predict import Prediction, PredictionModel
from olfgui.model.predict.method import column_means
from olfgui.model.stats.arrays import Floats


@cache
def _library_forms() -> dict[str, dict[str, LibraryMaterial]]:
    """By the InChIKey's first block, then by all of it."""
    forms: dict[str, dict[str, LibraryMaterial]] = defaultdict(dict)
    for entry in library_materials():
        if entry.kind is MaterialKind.MOLECULE and entry.words and entry.smiles:
            key = inchikey(entry.smiles)
            if NO_STEREO not in key:
                forms[key[:14]].setdefault(key, entry)
    return dict(forms)


def distinct_forms(smiles: str) -> tuple[LibraryMaterial, ...]:
    """The library's entry for this very form, then its forms with another main word, if any."""
    key = inchikey(smiles)
    forms = {} if NO_STEREO in key else _library_forms().get(key[:14], {})
    if (own := forms.get(key)) is None:
        return ()
    others = [each for each in forms.values() if each.words[0] != own.words[0]]
    return (own, *others) if others else ()


def with_stereo_forms(
    found: Prediction, smiles: Sequence[str], predictor: PredictionModel
) -> Prediction:
    """`found`, with the rows adjusted whose form the library tells from its others.

    `smiles` has a structure, or "", for each row. Measured rows stay as they are.
    """
    rows = np.flatnonzero(~found.known).tolist()
    described = {row: forms for row in rows if (forms := distinct_forms(smiles[row]))}
    if not described:
        return found
    values, usual = found.values.copy(), column_means(predictor.known.values)
    words, notes = list(found.form_words), list(found.form_notes)
    for row, (own, *others) in described.items():
        words[row] = own.words
        notes[row] = f"Another form, {others[0].name}, is {listed(others[0].words[:2])}."
        wanted = _emphasis(own.words, found.descriptors)
        foreign = sum(_emphasis(each.words, found.descriptors) for each in others) > wanted
        # The model may have learned another form, so what sets that apart is not this one's.
        peak = values[row].max()
        values[row] = (values[row] + usual) / 2
        values[row] = np.where(foreign, np.minimum(values[row], usual), values[row])
        values[row] = np.maximum(values[row], wanted * peak)
    adjusted = np.isin(np.arange(len(values)), list(described))[:, None]
    low, high = (x if x is None else np.where(adjusted, np.nan, x) for x in (found.low, found.high))
    return replace(
        found, values=values, low=low, high=high, form_words=tuple(words), form_notes=tuple(notes)
    )


def _emphasis(words: Sequence[str], descriptors: tuple[str, ...]) -> Floats:
    """For each descriptor: 1 if it is the first word, 1/2 if it is the second, and so on."""
    emphasis = np.zeros(len(descriptors))
    for word, weight in ranked(words):
        for column, share in descriptor_weights(word, descriptors).items():
            emphasis[column] = max(emphasis[column], weight * share)
    return emphasis
