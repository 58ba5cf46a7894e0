"""Ridge, LASSO and elastic net for many targets at once, each tuned by cross-validation.

The elastic net's penalties mean what they do in scikit-learn, and ties fall the same way.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.splits import Split

# Tolerances, as the movement in one sweep over the target's standard deviation.
ROUGH, FINE, FINAL = 2e-2, 2e-4, 1e-5
CONTENDER_MARGIN = 1.03
# Problems per call of the kernel: few enough that a cancelled fit stops soon.
PROBLEMS_PER_CALL = 1024
LEAD_IN = np.array([100, 30, 10, 3, 1.0])


@dataclass(frozen=True, eq=False)
class LinearModels:
    weights: Floats
    """Predictors × targets."""
    intercepts: Floats
    alphas: Floats
    l1_ratios: Floats

    def predict(self, x: Floats) -> Floats:
        return x @ self.weights + self.intercepts


class _Moments:
    """All that a linear fit needs to know of its samples."""

    def __init__(self, x: Floats, y: Floats) -> None:
        self.nearly_singular = x.shape[1] > 0.75 * len(x)
        self.x_mean, self.y_mean = x.mean(axis=0), y.mean(axis=0)
        centered = np.where(np.ptp(x, axis=0) > 0, x - self.x_mean, 0)
        self.gram = centered.T @ centered / len(x)
        self.covariances = centered.T @ (y - self.y_mean) / len(x)

    def models(self, weights: Floats, alphas: Floats, l1_ratios: Floats) -> LinearModels:
        return LinearModels(weights, self.y_mean - self.x_mean @ weights, alphas, l1_ratios)


def ridge_path(
    gram: Floats, covariances: Floats, penalties: Floats, rows: Floats | None = None
) -> Floats:
    """Penalties × predictors × targets: the weights that solve `(gram + penalty I) w = c`.

    `covariances` has a column `c` for each target. One decomposition serves every penalty, where
    scikit-learn would fit them one at a time. With `rows` it gives `rows @ w`, which is cheaper.
    """
    eigenvalues, eigenvectors = np.linalg.eigh(gram)
    shrunk = eigenvalues.clip(0) + penalties[:, None]
    rotated = eigenvectors if rows is None else rows @ eigenvectors
    return (rotated / shrunk[:, None, :]) @ (eigenvectors.T @ covariances)


def tuned_ridge(
    x: Floats, y: Floats, alphas: Sequence[float], folds: Sequence[Split]
) -> LinearModels:
    """Minimize `|y - Xw|²/2n + alpha |w|²` for each column of `y`, at its best of `alphas`."""
    grid = np.array(alphas, dtype=float)
    errors = np.zeros((len(grid), y.shape[1]))
    for fold in folds:
        moments = _Moments(x[fold.train], y[fold.train])
        held_out = x[fold.test] - moments.x_mean
        predicted = ridge_path(moments.gram, moments.covariances, 2 * grid, held_out)
        predicted += moments.y_mean
        errors += ((predicted - y[fold.test]) ** 2).mean(axis=1)
    best, moments = errors.argmin(axis=0), _Moments(x, y)
    path = ridge_path(moments.gram, moments.covariances, 2 * grid)
    weights = path[best, :, np.arange(len(best))].T
    return moments.models(weights, grid[best], np.zeros(len(best)))


def tuned_elastic_net(
    x: Floats,
    y: Floats,
    alphas: Sequence[float],
    l1_ratios: Sequence[float],
    folds: Sequence[Split],
    checkpoint: Callable[[], object] = lambda: None,
) -> LinearModels:
    """Minimize `|y - Xw|²/2n + alpha (ratio |w|₁ + (1 - ratio) |w|²/2)` for each column of `y`.

    The whole grid is solved roughly. Only the penalties that come close to a target's best are then
    solved finely: the weakest penalties converge slowly and seldom win. `checkpoint` is called
    often, and may raise to stop the work.
    """
    path, ratios = np.sort(alphas)[::-1].astype(float), np.array(l1_ratios, dtype=float)
    targets, variances = np.arange(y.shape[1]), y.var(axis=0)
    fold_moments = [_Moments(x[fold.train], y[fold.train]) for fold in folds]

    def held_out_errors(target: Ints, alpha: Floats, ratio: Floats, tolerance: float) -> Floats:
        errors = np.zeros((len(alpha), len(target)))
        settled = tolerance**2 * variances[target]
        for fold, moments in zip(folds, fold_moments, strict=True):
            held_out = x[fold.test] - moments.x_mean
            misses = _solve(moments, target, alpha, ratio, settled, held_out, checkpoint)
            misses -= (y[fold.test] - moments.y_mean)[:, target].astype(np.float32)
            errors += np.einsum("srp,srp->sp", misses, misses) / len(fold.test)
        return errors / len(folds)

    rough = held_out_errors(
        targets.repeat(len(ratios)), path[:, None], np.tile(ratios, len(targets)), ROUGH
    )
    errors = rough.T.reshape(len(targets), -1)
    grid_alphas, grid_ratios = np.tile(path, len(ratios)), ratios.repeat(len(path))
    refined = np.zeros(errors.shape, dtype=bool)
    # A rough solution can flatter a penalty, so go on until every winner is a fine one.
    while not refined[targets, errors.argmin(axis=1)].all():
        within_reach = errors.min(axis=1) * CONTENDER_MARGIN + ROUGH**2 * variances
        target, place = np.nonzero(~refined & (errors <= within_reach[:, None]))
        # Problems of like penalty converge alike, and a block waits for its slowest.
        order = np.argsort(grid_alphas[place], kind="stable")
        target, place = target[order], place[order]
        errors[target, place] = held_out_errors(
            target, grid_alphas[None, place], grid_ratios[place], FINE
        )[0]
        refined[target, place] = True

    best = errors.argmin(axis=1)
    alpha, ratio, moments = grid_alphas[best], grid_ratios[best], _Moments(x, y)
    identity, settled = np.eye(x.shape[1]), FINAL**2 * variances
    weights = _solve(moments, targets, alpha[None], ratio, settled, identity, checkpoint)[0]
    return moments.models(weights.astype(float), alpha, ratio)


def _solve(
    moments: _Moments,
    targets: Ints,
    alphas: Floats,
    ratios: Floats,
    settled: Floats,
    probes: Floats,
    checkpoint: Callable[[], object],
) -> np.ndarray:
    """`probes @ w`, as steps × probes × problems. `alphas` has a row per step."""
    from olfgui.model.stats.descent import LANES, descend  # numba is slow to import

    def singles(array: Floats) -> np.ndarray:
        return np.ascontiguousarray(array, dtype=np.float32)

    steps = len(alphas)
    if steps == 1 and moments.nearly_singular:
        # With nearly as many predictors as samples, a weak penalty converges only from a stronger.
        alphas = alphas * LEAD_IN[:, None]
    l1, l2 = alphas * ratios, alphas * (1 - ratios)
    parts = []
    for start in range(0, len(targets), PROBLEMS_PER_CALL):
        checkpoint()
        count = min(PROBLEMS_PER_CALL, len(targets) - start)
        # Spare lanes repeat the last problem.
        lanes = start + np.arange(count + -count % LANES).clip(max=count - 1)
        out = np.empty((len(alphas), len(probes), len(lanes)), dtype=np.float32)
        descend(
            singles(moments.gram),
            singles(moments.covariances),
            targets[lanes],
            singles(l1[:, lanes]),
            singles(l2[:, lanes]),
            singles(settled[lanes]),
            singles(probes),
            out,
        )
        parts.append(out[-steps:, :, :count])
    return parts[0] if len(parts) == 1 else np.concatenate(parts, axis=2)
