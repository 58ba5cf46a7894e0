"""One of the paper's seven problems, from the user's settings."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.errors import InputError
from olfgui.model.mixture.linear.in_time import adapt, between_key_frames, smell_track
from olfgui.model.mixture.linear.problems import Solution, cancel, silencing_mu, steer
from olfgui.model.mixture.linear.settings import IN_TIME, WITH_COSTS, Settings
from olfgui.model.mixture.linear.smells import Smells
from olfgui.model.phrases import counted
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats, Ints

MOST_CARTRIDGES = 40


@dataclass(frozen=True, eq=False)
class Study:
    settings: Settings
    descriptors: tuple[str, ...]
    dictionary: Smells
    odors: Smells
    columns: tuple[str, ...]
    """What each column of the weights is for: an odor, or a moment."""
    mu: float
    solution: Solution
    materials: tuple[str, ...]
    """The names of `solution.used`."""
    notes: tuple[str, ...]

    @property
    def in_time(self) -> bool:
        return self.settings.problem in IN_TIME

    @property
    def demo(self) -> bool:
        return self.dictionary.demo or self.odors.demo

    def is_like(self, settings: Settings, dictionary: Smells) -> bool:
        """Whether it is the same problem but for where the sliders stand."""
        sliders = {name: getattr(settings, name) for name in ("sparsity", "mu", "lingering")}
        return dictionary is self.dictionary and replace(self.settings, **sliders) == settings


def study(
    settings: Settings,
    descriptors: tuple[str, ...],
    dictionary: Smells,
    odors: Smells,
    target: Smells | None = None,
    earlier: Study | None = None,
    progress: Progress = silent,
) -> Study:
    """An `earlier` study that differs only in sparsity gives the solver its start."""
    problem, notes = (
        settings.problem,
        [*odors.notes, *(target.notes if target else ()), *dictionary.notes],
    )
    # A food is no additive to itself.
    own = set() if problem == "track" else set(odors.names)
    usable = np.array([name not in own for name in dictionary.names])
    if settings.uses_costs:
        if (unpriced := int(np.isnan(dictionary.prices).sum())) == len(usable):
            raise InputError(f"Nothing in {dictionary.title} has a price. Penalize the amount.")
        notes += [f"Left out for lack of a price: {counted(unpriced, 'material')}."] * bool(
            unpriced
        )
        usable &= ~np.isnan(dictionary.prices)
    if not len(rows := np.flatnonzero(usable)):
        raise InputError(f"There is nothing in {dictionary.title} but the odors themselves.")
    # Of equal profiles, any mix would do as well. Taking one makes the answer short and repeatable.
    if settings.uses_costs:
        rows = rows[np.argsort(dictionary.prices[rows], kind="stable")]
    rows = np.sort(rows[np.unique(dictionary.twins[rows], return_index=True)[1]])
    profiles = dictionary.profiles if len(rows) == len(usable) else dictionary.profiles[rows]
    costs = dictionary.prices[rows] if settings.uses_costs else None
    start = None
    if earlier and earlier.is_like(settings, dictionary) and not earlier.in_time:
        start = earlier.solution.weights[rows]

    columns: tuple[str, ...]
    if problem in WITH_COSTS:
        odor, columns = odors.profiles.sum(axis=0), (" + ".join(odors.names),)
        goal = target.profiles[0] if target else np.zeros(len(odor))
        mu = _mu(settings, 2 * silencing_mu(profiles, (odor - goal)[None], costs=costs))
        found = steer(profiles, odor, goal, mu, costs=costs, start=start, progress=progress)
    else:
        away, whites = (-1 if problem == "track" else 1) * odors.profiles, problem == "whites"
        mu, columns = _mu(settings, silencing_mu(profiles, away, whites)), odors.names
        found = cancel(profiles, away, mu, whites=whites, start=start, progress=progress)
    if problem in IN_TIME:
        # A device holds a few cartridges: those that equation 2 chooses for these odors.
        rows = rows[found.used[:MOST_CARTRIDGES]]
        found = _in_time(settings, dictionary.profiles[rows], odors.profiles, mu, progress)
        columns = tuple(str(moment) for moment in range(len(found.before)))
    solution = replace(found, weights=_placed(found.weights, rows, len(usable)))
    answer = mu, solution, dictionary.named(solution.used), tuple(notes)
    return Study(settings, descriptors, dictionary, odors, columns, *answer)


def _mu(settings: Settings, silencing: float) -> float:
    return settings.mu or silencing * 10 ** (0.0295 * settings.sparsity - 3)


def _in_time(
    settings: Settings, cartridges: Floats, odors: Floats, mu: float, progress: Progress
) -> Solution:
    """The odors follow each other, starting from clean air and ending in it."""
    frames = np.pad(odors, [(1, 1), (0, 0)])
    course = between_key_frames(settings.moments * np.arange(len(frames), dtype=float), frames)
    if settings.problem == "adapt":
        return adapt(cartridges, course, mu, updates=settings.updates, progress=progress)
    return smell_track(cartridges, course, settings.lingering / 100, mu)


def _placed(weights: Floats, rows: Ints, count: int) -> Floats:
    every = np.zeros((count, weights.shape[1]))
    every[rows] = weights
    return every
