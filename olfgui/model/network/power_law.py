"""Whether degrees follow a power law, by the method of Clauset, Shalizi and Newman (2009)."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.parallel import in_parallel

FEWEST_LINKED_WORDS = 50
BOOTSTRAP_RUNS, RUNS_PER_STEP = 1000, 50
SIGNIFICANCE = 0.1
_WIDEST_LOG_NORMAL = 30.0


@dataclass(frozen=True)
class PowerLaw:
    exponent: float
    cutoff: int
    """The lowest degree that the law is fitted to."""
    tail: int
    """How many words have at least that degree."""
    ks_distance: float
    ks_p: float
    """The share of simulated power laws that fit worse. Below 0.1 the law is rejected."""
    log_normal: tuple[float, float]
    """The mu and sigma of the log-normal fitted to the same tail."""
    ratio: float
    """Vuong's statistic: above 0 the power law is likelier, below 0 the log-normal."""
    ratio_p: float

    @property
    def rejected(self) -> bool:
        return self.ks_p < SIGNIFICANCE

    @property
    def better(self) -> Literal["power law", "log-normal", "neither"]:
        if self.ratio_p >= SIGNIFICANCE:
            return "neither"
        return "power law" if self.ratio > 0 else "log-normal"

    def shares_from(self, degrees: Ints) -> tuple[Floats, Floats]:
        """The share of the tail with at least these degrees: by the law, and by the log-normal."""
        from scipy.special import zeta

        return (
            zeta(self.exponent, degrees) / zeta(self.exponent, self.cutoff),
            np.exp(_log_share_from(degrees.astype(np.float64), self.cutoff, *self.log_normal)),
        )


def fit_power_law(degrees: Ints, seed: int = 0, progress: Progress = silent) -> PowerLaw | None:
    """None if too few words have links, or if their degrees hardly differ."""
    values = np.sort(degrees[degrees > 0]).astype(np.float64)
    if len(values) < FEWEST_LINKED_WORDS or len(np.unique(values)) < 4:
        return None
    from olfgui.model.network.tail_fit import best_tail, simulated_distances, zeta

    exponent, cutoff, distance = best_tail(values)
    steps, worse = BOOTSTRAP_RUNS // RUNS_PER_STEP, 0
    simulated = in_parallel(
        lambda step: simulated_distances(values, exponent, cutoff, RUNS_PER_STEP, [seed, 1, step]),
        range(steps),
    )
    for step, distances in enumerate(simulated):
        progress(step / steps, "Testing the power law")
        worse += int((distances >= distance).sum())

    tail = values[values >= cutoff]
    log_normal = _fit_log_normal(tail, cutoff)
    gains = -exponent * np.log(tail) - math.log(zeta(exponent, cutoff))
    gains -= _log_normal_likelihoods(tail, cutoff, *log_normal)
    ratio = float(gains.sum() / max(gains.std() * math.sqrt(len(tail)), 1e-12))
    return PowerLaw(
        exponent,
        int(cutoff),
        len(tail),
        distance,
        worse / BOOTSTRAP_RUNS,
        log_normal,
        ratio,
        math.erfc(abs(ratio) / math.sqrt(2)),
    )


def _log_share_from(degrees: Floats, cutoff: float, mu: float, sigma: float) -> Floats:
    """For a log-normal that is rounded to whole numbers and starts at the cutoff."""
    from scipy.special import log_ndtr

    whole = log_ndtr((mu - math.log(cutoff - 0.5)) / sigma)
    return log_ndtr((mu - np.log(degrees - 0.5)) / sigma) - whole


def _log_normal_likelihoods(tail: Floats, cutoff: float, mu: float, sigma: float) -> Floats:
    here, beyond = (_log_share_from(at, cutoff, mu, sigma) for at in (tail, tail + 1))
    return here + np.log(np.maximum(-np.expm1(beyond - here), 1e-300))


def _fit_log_normal(tail: Floats, cutoff: float) -> tuple[float, float]:
    from scipy.optimize import minimize

    # As sigma grows, the log-normal turns into a power law along a ridge of the likelihood.
    # The slope at the cutoff stays put along it, so that is searched in place of mu.
    def parameters(point: Floats) -> tuple[float, float]:
        sigma = math.exp(point[1])
        return float(math.log(cutoff) - point[0] * sigma**2), sigma

    logs = np.log(tail)
    best = minimize(
        lambda point: -_log_normal_likelihoods(tail, cutoff, *parameters(point)).sum(),
        [(math.log(cutoff) - logs.mean()) / logs.var(), math.log(max(logs.std(), 0.01))],
        method="Nelder-Mead",
        bounds=[(None, None), (math.log(0.001), math.log(_WIDEST_LOG_NORMAL))],
        options={"maxiter": 2000},
    )
    return parameters(best.x)
