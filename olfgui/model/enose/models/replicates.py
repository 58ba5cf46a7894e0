"""Which runs are of one sample, and whether there are samples enough to learn from."""

from collections.abc import Mapping, Sequence

import numpy as np

from olfgui.model.enose.models.targets import Target
from olfgui.model.enose.runs import RunInfo
from olfgui.model.errors import NotEnoughData
from olfgui.model.phrases import counted, listed
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.splits import group_codes

FEWEST_SAMPLES, FEWEST_FOR_A_NUMBER = 6, 10
# Unnamed replicates are so many times closer to each other than samples are, and this parting
# explains so much of the distances' variance. A single bell curve, cut in two, gives 0.64.
CLOSER, CLEANLY_PARTED = 2.0, 0.75
MOST_COMPARED = 10_000


def named_samples(
    runs: Sequence[RunInfo], y: Floats, target: Target, groups: Mapping[str, str]
) -> Ints:
    """A number for each run's sample: its group, by the run's id, or else its sample's name."""
    names = np.array([run.sample.casefold() or run.id for run in runs], dtype=object)
    if len({*names}) < FEWEST_FOR_A_NUMBER:
        # With several labels, a name is that of a whole series, as in oil0001 to oil0042.
        for name in {*names}:
            if np.ptp(y[rows := np.flatnonzero(names == name)]):
                names[rows] = [f"{name}\n{row if target.classes else y[row]}" for row in rows]
    stated = (groups.get(run.id, "").strip().casefold() for run in runs)
    keys = [f"\n{group}" if group else name for group, name in zip(stated, names, strict=True)]
    return group_codes(keys, len(runs))


def look_alikes(x: Floats, y: Floats, target: Target) -> Ints | None:
    """The samples, if the runs plainly fall into small sets with like curves and one label each."""
    if not FEWEST_FOR_A_NUMBER < len(x) <= MOST_COMPARED:
        return None
    links, lengths = _shortest_tree(x)
    logs = np.log(np.sort(lengths) + 1e-9)
    # Otsu's rule parts the short links from the long ones.
    sizes = np.arange(1, len(logs))
    parted = np.cumsum(logs - logs.mean())[:-1] ** 2 / (sizes * sizes[::-1])
    short, long = np.split(logs, [parted.argmax() + 1])
    far_apart = np.median(long) - np.median(short) >= np.log(CLOSER)
    if not far_apart or parted.max() < CLEANLY_PARTED * logs.var():
        return None
    samples = np.arange(len(x))
    for run, nearest in links[np.log(lengths + 1e-9) <= short[-1]]:
        samples[run] = samples[nearest]
    count, labelled = len({*samples}), len({*zip(samples, y, strict=True)})
    # Sets that are whole classes or whole days are no replicates.
    whole_class = any(len({*samples[y == at]}) < 3 for at in range(len(target.classes)))
    if count < FEWEST_FOR_A_NUMBER or whole_class or labelled > 1.2 * count:
        return None
    return np.unique(samples, return_inverse=True)[1]


def _shortest_tree(x: Floats) -> tuple[Ints, Floats]:
    """Prim's: each row in turn with the nearest of those before it, and the distances."""
    left, nearest = np.arange(1, len(x)), np.zeros(len(x), dtype=np.int64)
    distances, latest, order = np.full(len(x), np.inf), 0, []
    while len(left):
        to_latest = np.linalg.norm(x[left] - x[latest], axis=1)
        nearest[left[to_latest < distances[left]]] = latest
        distances[left] = np.minimum(distances[left], to_latest)
        order.append(latest := left[distances[left].argmin()])
        left = left[left != latest]
    return np.column_stack([order, nearest[order]]), distances[order]


def check_enough(target: Target, y: Floats, samples: Ints) -> list[str]:
    """Raises `NotEnoughData`, or returns notes."""
    # A group with several labels, such as a day, is no one sample.
    groups = (y[samples == group] for group in np.unique(samples))
    count = sum(len(labels) if np.ptp(labels) else 1 for labels in groups)
    if count > 1 and np.ptp(samples) == 0:
        raise NotEnoughData("Not enough data: the runs are all of one group. It takes two.")
    have = f"Not enough data: {target.name} is known for {counted(count, 'sample')}"
    if count < len(y):
        have += f" ({len(y)} runs; the replicates of a sample count once)"
    if np.ptp(y) == 0:
        raise NotEnoughData(f"{have}, and is the same for all. Add samples that differ in it.")
    if not target.classes:
        if count < FEWEST_FOR_A_NUMBER:
            raise NotEnoughData(
                f"{have}. It takes {FEWEST_FOR_A_NUMBER}, and 30 or more are better."
            )
        return []
    lone = [name for at, name in enumerate(target.classes) if len({*samples[y == at]}) < 2]
    if count < FEWEST_SAMPLES or len(target.classes) - len(lone) < 2:
        raise NotEnoughData(
            f"{have}. It takes {FEWEST_SAMPLES}, with two or more in each class; "
            "ten in each are better."
        )
    return [f"Not tested, with one sample each: {listed(lone)}."] if lone else []
