"""Spectra as inputs: their features, which known ones they are near, and whether near enough."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from olfgui.model.data.spectra import Spectrum
from olfgui.model.predict.method import Arrays, InputKind, TrainingData
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.scores import unit_rows

LOWEST_MZ, HIGHEST_MZ = 26, 399
FAINTEST = 0.008
"""Of the base peak. Libraries stop near 1%, and what an instrument adds below is noise to them."""
HEAVIEST_ODORANT = 320
LEAST_MATCH = 0.6
USUAL_ENERGIES = (50, 100)
_MASSES = np.arange(HIGHEST_MZ + 1)


def share_in_range(spectrum: Spectrum) -> float:
    """The share of the ions that the models see."""
    masses, heights = spectrum.whole_masses()
    seen = heights[(masses >= LOWEST_MZ) & (masses <= HIGHEST_MZ)].sum()
    return float(seen and seen / heights[masses >= LOWEST_MZ].sum())


def binned(
    spectra: Sequence[Spectrum], lowest: int = LOWEST_MZ, highest: int = HIGHEST_MZ
) -> Floats:
    """Spectra × whole masses from 0. The highest peak in the range is 1."""
    peaks = np.zeros((len(spectra), highest + 1))
    for row, spectrum in zip(peaks, spectra, strict=True):
        masses, heights = spectrum.whole_masses()
        inside = (masses >= lowest) & (masses <= highest)
        if inside.any():
            row[masses[inside]] = heights[inside] / heights[inside].max()
    return np.where(peaks < FAINTEST, 0, peaks)


def spectrum_features(spectra: Sequence[Spectrum]) -> Floats:
    """Views of a spectrum side by side, weighted so that distance follows unlikeness of odor.

    The weights are those that best predicted the tags of some 1,400 odorants, none of them in the
    Dravnieks atlas.
    """
    peaks = binned(spectra)
    soft, heavy = unit_rows(peaks**0.4), np.sqrt(peaks) * _MASSES.astype(float) ** 2
    parent = _heaviest_ion(peaks)
    losses = np.take_along_axis(peaks, np.maximum(parent[:, None] - _MASSES[:100], 0), axis=1)
    views = (
        (0.73, soft),
        (0.32, unit_rows(soft[:, LOWEST_MZ:80])),
        (0.19, unit_rows(losses**0.4)),
        (0.82, unit_rows(_gaps(soft, 100))),
        (0.28, unit_rows(_gaps(heavy, 70))),
        (0.41, unit_rows(np.sqrt(_series(peaks)))),
        (0.35, unit_rows(np.sqrt(_series(heavy)))),
        (0.6, np.log(np.column_stack([parent, soft**2 @ _MASSES]))),
        (0.33, np.cumsum(soft**2, axis=1)[:, 30:300:10]),
    )
    return np.hstack([weight * view for weight, view in views])


def squared_distances(first: Floats, second: Floats) -> Floats:
    lengths = (np.einsum("ij,ij->i", rows, rows) for rows in (first, second))
    return np.maximum(np.add.outer(*lengths) - 2 * first @ second.T, 0)


def _heaviest_ion(peaks: Floats) -> Floats:
    """The highest of the last three masses, to pass over isotopes. Often the molecule's mass."""
    last = HIGHEST_MZ - np.argmax(peaks[:, ::-1] > 0, axis=1)
    cluster = last[:, None] - np.arange(3)
    return np.asarray(last - np.argmax(np.take_along_axis(peaks, cluster, axis=1), axis=1))


def _gaps(peaks: Floats, widest: int) -> Floats:
    """How often each difference of mass occurs between peaks: the neutral pieces lost."""
    return np.fft.irfft(np.abs(np.fft.rfft(peaks, 512)) ** 2)[:, 1:widest].clip(0).round(9)


def _series(peaks: Floats) -> Floats:
    """Ions that differ by CH₂ belong to one chemical family."""
    return np.column_stack([peaks[:, start::14].sum(axis=1) for start in range(14)])


def _identify(spectra: Sequence[Spectrum], _: Progress) -> list[tuple[str, str]]:
    problem = f"it has no peak between m/z {LOWEST_MZ} and {HIGHEST_MZ}, the range in use."
    return [(each.molecule, "" if share_in_range(each) else problem) for each in spectra]


def _make_reference(training: TrainingData, with_library: bool) -> Arrays:
    spectra = training.examples.inputs + (training.auxiliary[0].inputs if with_library else ())
    heights = (255 * np.sqrt(binned(spectra))).round().astype(np.uint8)
    return {"roots": heights, "rated": np.array([len(training.examples.inputs)])}


def _compare(reference: Arrays, spectra: Sequence[Spectrum]) -> tuple[Floats, Sequence[str]]:
    """The cosine of the intensities' square roots, a usual match factor."""
    peaks = binned(spectra)
    matches = (unit_rows(np.sqrt(peaks)) @ unit_rows(reference["roots"].astype(float)).T).clip(0, 1)
    reasons = map(_why_unlike, spectra, peaks, matches.max(axis=1), strict=False)
    return matches[:, : reference["rated"][0]], list(reasons)


def _why_unlike(spectrum: Spectrum, peaks: Floats, match: float) -> str:
    if share_in_range(spectrum) < 0.97 or peaks[HEAVIEST_ODORANT + 1 :].max() > 0.05:
        return f"It has ions above m/z {HEAVIEST_ODORANT}: molecules so heavy seldom smell."
    if np.count_nonzero(peaks) < 5:
        return "It has fewer than five peaks, too few to tell much."
    if match < LEAST_MATCH:
        return f"No training spectrum is much like it: the best match is {match:.0%}."
    if spectrum.energy and not USUAL_ENERGIES[0] <= spectrum.energy <= USUAL_ENERGIES[1]:
        return f"It was recorded at {spectrum.energy:g} eV. Molecules break up otherwise at 70 eV."
    return ""


SPECTRA = InputKind(_identify, partial(_make_reference, with_library=True), _compare)
RATED_SPECTRA = InputKind(_identify, partial(_make_reference, with_library=False), _compare)
"""For methods that learn from the rated samples' spectra alone."""
