"""The first stage: kernel ridge regression on structures, and on what other sets say of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from olfgui.model.predict.features import Features
from olfgui.model.predict.likeness import kernel, library_of
from olfgui.model.predict.method import Arrays, Examples, section, sections
from olfgui.model.progress import Progress, part_of
from olfgui.model.stats.arrays import Floats
from olfgui.model.stats.kernel import kernel_ridge

MOST_IN_ONE_PART = 7_000
"""Time grows with the cube of this. More molecules are dealt into parts, which are averaged."""
TUNED_UP_TO = 1_500
RIDGES = (0.15, 0.3, 0.6, 1.2, 2.5, 6.0)
CROWDS = (1, 3, 10, 50)


@dataclass(frozen=True, eq=False)
class Hearsay:
    """What auxiliary sets predict for some molecules."""

    profiles: Floats
    """Of length 1."""
    hints: Floats
    """For each descriptor to be learned, the prediction for the tags of the same name."""

    def take(self, rows: slice) -> Hearsay:
        return Hearsay(self.profiles[rows], self.hints[rows])

    def hints_for(self, columns: int) -> Floats:
        """The descriptors may be there twice, the second time as roots."""
        return np.tile(self.hints, columns // self.hints.shape[1])


def by_molecule(examples: Examples) -> tuple[list[str], list[str], Floats]:
    """Keys, SMILES and mean values with one row per molecule, in the order of `groups`."""
    groups, rated = examples.groups, ~np.isnan(examples.values)
    _, first = np.unique(groups, return_index=True)
    sums, counts = np.zeros((2, len(first), len(examples.descriptors)))
    np.add.at(sums, groups, np.where(rated, examples.values, 0))
    np.add.at(counts, groups, rated)
    means = sums / np.where(counts > 0, counts, np.nan)
    return [examples.keys[row] for row in first], [examples.inputs[row] for row in first], means


def fit(
    molecules: Sequence[Features],
    values: Floats,
    power: int,
    hearsay: Hearsay | None,
    progress: Progress,
) -> tuple[Arrays, Floats, Floats]:
    """The arrays, and what `predict` would say of each molecule had it been left out.

    A higher `power` makes the kernel more local.
    """
    count = ceil(len(molecules) / MOST_IN_ONE_PART)
    parts, held_out, crowding = {}, np.zeros(values.shape), np.zeros((len(values), len(CROWDS)))
    for number in range(count):
        stage = part_of(progress, number / count, (number + 1) / count)
        for turn in range(count):
            rows = slice((number + turn) % count, None, count)
            said = hearsay and hearsay.take(rows)
            if turn == 0:
                part, *found = _fit_part(molecules[rows], values[rows], power, said, stage)
                parts[str(number)] = part
            else:
                stage(1, "Comparing the molecules")
                found = list(_predict_part(part, molecules[rows], said))
            held_out[rows] += found[0] / count
            crowding[rows] += found[1] / count
    return {"parts": np.array([count]), **sections(parts)}, held_out, crowding


def predict(
    arrays: Arrays, molecules: Sequence[Features], hearsay: Hearsay | None = None
) -> tuple[Floats, Floats]:
    """The values, and how crowded with known molecules the neighborhood of each is."""
    parts = (section(arrays, str(number)) for number in range(arrays["parts"][0]))
    values, crowding = zip(*(_predict_part(p, molecules, hearsay) for p in parts), strict=True)
    return np.mean(values, axis=0), np.mean(crowding, axis=0)


def first_library(arrays: Arrays) -> Arrays:
    return section(arrays, "0/library")


def _fit_part(
    molecules: Sequence[Features],
    values: Floats,
    power: int,
    hearsay: Hearsay | None,
    progress: Progress,
) -> tuple[Arrays, Floats, Floats]:
    library = library_of(molecules)
    structures = kernel(library, molecules, part_of(progress, 0, 0.4))
    crowding = _crowding(structures, skipped=1)
    tuned = len(molecules) <= TUNED_UP_TO
    shares = (0.0,) if hearsay is None else (0.0, 0.5, 1.0) if tuned else (0.0, 0.5)
    trials = [(share, ridge) for share in shares for ridge in (RIDGES if tuned else (1.0,))]
    profiles = hearsay.profiles if hearsay else None
    hints = hearsay.hints_for(values.shape[1]) if hearsay else None
    best = None
    for number, (share, ridge) in enumerate(trials):
        stage = part_of(
            progress, *(0.4 + 0.6 * done / len(trials) for done in (number, number + 1))
        )
        mixed = _mixed(structures, power, share, profiles, profiles)
        found = kernel_ridge(mixed, values, ridge, hints, stage)
        error = np.nansum((found.held_out - values) ** 2)
        if best is None or error < best[0]:
            best = error, share, found
    assert best is not None
    _, share, found = best
    arrays = {"weights": found.weights, "offset": found.offset, "slopes": found.slopes}
    arrays |= {"shape": np.array([power, share]), **sections({"library": library})}
    if profiles is not None:
        arrays["profiles"] = profiles
    return arrays, found.held_out, crowding


def _predict_part(
    part: Arrays, molecules: Sequence[Features], hearsay: Hearsay | None
) -> tuple[Floats, Floats]:
    structures = kernel(section(part, "library"), molecules)
    power, share = part["shape"].tolist()
    profiles = hearsay.profiles if hearsay else None
    hints = hearsay.hints_for(len(part["slopes"])) if hearsay else 0
    mixed = _mixed(structures, int(power), share, profiles, part.get("profiles"))
    values = mixed @ part["weights"] + part["offset"] + hints * part["slopes"]
    return values, _crowding(structures, skipped=0)


def _mixed(
    structures: Floats, power: int, share: float, first: Floats | None, second: Floats | None
) -> Floats:
    """`share` of the kernel asks that molecules be alike in their predicted tags too."""
    mixed = structures**power
    if share and first is not None and second is not None:
        mixed *= 1 - share
        mixed += (share / 2 * first) @ second.T * (1 + structures)
    return mixed


def _crowding(structures: Floats, skipped: int) -> Floats:
    """The mean likeness of the nearest few. A known molecule skips itself."""
    rest = max(structures.shape[1] - CROWDS[-1] - skipped, 0)
    nearest = np.sort(np.partition(structures, rest, axis=1)[:, rest:], axis=1)[:, ::-1][
        :, skipped:
    ]
    return np.column_stack([nearest[:, :count].mean(axis=1) for count in CROWDS])
