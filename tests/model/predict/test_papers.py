from itertools import combinations

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, normalized_mutual_info_score, rand_score

from olfgui.model.errors import NotEnoughData
from olfgui.model.predict import lesson_of, neural_network, train
from olfgui.model.predict.neural_network import SIGMOID, sigmoid, squared_error_slope
from olfgui.model.predict.papers import autoencoder, spaces
from olfgui.model.predict.papers.autoencoder import pls_path
from olfgui.model.predict.papers.nuclear_norm import (
    PENALTY_SHARES,
    mappings,
    paper_properties,
    study_penalty,
)
from olfgui.model.predict.papers.spaces import compare_spaces
from olfgui.model.progress import silent
from olfgui.model.stats.splits import group_folds
from tests.model.predict.families import changed, molecules, rated


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("shape", [(30, 5, 7), (30, 6, 2), (6, 9, 5)])
def test_the_nuclear_norm_solver_agrees_with_cvxpy(rng, shape):
    import cvxpy

    samples, features, descriptors = shape
    inputs = rng.normal(size=(samples, features))
    inputs[:, 1] = inputs[:, 0]
    targets = inputs[:, 2:4] @ rng.normal(size=(2, descriptors))
    targets += rng.normal(size=targets.shape)
    penalties = PENALTY_SHARES * np.linalg.norm(inputs.T @ targets, 2) / np.linalg.norm(targets)
    found = mappings(inputs, targets, penalties)
    assert np.abs(found[0]).max() < 1e-4
    for penalty, mapping in zip(penalties[1::10], found[1::10], strict=True):
        unknown = cvxpy.Variable(mapping.shape)
        loss = cvxpy.norm(targets - inputs @ unknown, "fro") + penalty * cvxpy.normNuc(unknown)
        least = cvxpy.Problem(cvxpy.Minimize(loss)).solve(solver="CLARABEL")
        unknown.value = mapping
        assert loss.value == pytest.approx(least, rel=5e-4)


def test_the_properties_of_the_papers_example():
    found = paper_properties("CCc1cnccn1")
    assert len(found) == 18
    assert found[[0, 3, 5]] == pytest.approx([108.1, 25.8, 8], abs=0.05)


def test_nuclear_norm_is_a_method_with_a_curve(monkeypatch):
    monkeypatch.setattr(
        "olfgui.model.predict.papers.nuclear_norm.PENALTY_SHARES", PENALTY_SHARES[:12:3]
    )
    model = train(rated(40), method="nuclear-norm")
    found = model.predict([*(smiles for _, smiles in molecules(4, 44)), "[Na+].[Cl-]"])
    assert found.values[:4].argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert np.isfinite(found.values).all()
    curve = study_penalty(lesson_of(rated(20))).curve
    assert curve.ranks[0] == 0 and curve.ranks[curve.best] >= 3
    assert curve.errors[curve.best] < curve.mean_error / 2


def test_a_step_of_the_pls_path_equals_a_fit_with_that_many_components(rng):
    inputs, targets = rng.normal(size=(30, 12)), rng.normal(size=(30, 5))
    arrays = list(pls_path(inputs, targets, 7))[3]
    oracle = PLSRegression(4, scale=False, tol=1e-20, max_iter=5000).fit(inputs, targets)
    ours = inputs @ arrays["weights"] + arrays["offset"]
    assert ours == pytest.approx(oracle.predict(inputs), abs=1e-6)
    *_, arrays = pls_path(inputs[:4], targets[:4], 10)
    assert inputs[:4] @ arrays["weights"] + arrays["offset"] == pytest.approx(targets[:4])


def test_gradients_agree_with_finite_differences(rng):
    network = [rng.normal(size=shape) for shape in ((5, 3), (4, 2), (3, 4))]
    inputs, targets = rng.uniform(size=(2, 6, 4))
    slopes = neural_network.gradients(network, inputs, targets, SIGMOID, squared_error_slope)
    for layer, slope in zip(network, slopes, strict=True):
        for cell in np.ndindex(layer.shape):
            losses = []
            for step in (1e-6, -2e-6):
                layer[cell] += step
                losses.append(
                    np.sum(
                        (sigmoid(neural_network.logits(network, inputs, SIGMOID)) - targets) ** 2
                    )
                    / 12
                )
            layer[cell] += 1e-6
            assert slope[cell] == pytest.approx((losses[0] - losses[1]) / 2e-6, abs=1e-7)


def test_reconstruction_errors_are_held_out(rng, monkeypatch):
    monkeypatch.setattr(autoencoder, "HIDDEN", (8,))
    monkeypatch.setattr(autoencoder, "CODES", (1, 4))
    monkeypatch.setattr(autoencoder, "FOLDS", 2)
    data = 1 / (1 + np.exp(rng.normal(size=(60, 3)) @ rng.normal(size=(3, 10))))
    found = autoencoder.reconstruct(data, np.arange(60), 0, silent)
    assert found.best.code == 4
    assert found.autoencoder[:, 0, 1].mean() < np.abs(data - data.mean(axis=0)).mean() / 2
    fold = group_folds(np.arange(60), 2, np.random.default_rng(0))[0]
    pca, tested = PCA(4).fit(data[fold.train]), data[fold.test]
    rebuilt = pca.inverse_transform(pca.transform(tested))
    assert found.pca[0, 1] == pytest.approx(np.abs(rebuilt - tested).mean())


def test_x_means_finds_the_number_of_blobs(rng):
    truth = np.repeat(np.arange(5), [60, 50, 40, 30, 20])
    points = 10 * rng.normal(size=(5, 4))[truth] + rng.normal(size=(200, 4))
    assert np.array_equal(spaces.x_means(points, 12, rng, silent).labels, truth)


def test_the_embedding_spans_the_leading_eigenvectors(rng):
    similar = spaces.locally_scaled(rng.normal(size=(120, 6)))
    degrees = similar.sum(axis=1) + similar.sum(axis=1).mean()
    exact = np.linalg.eigh(similar / np.sqrt(np.outer(degrees, degrees)))[1][:, -5:]
    exact /= np.linalg.norm(exact, axis=1, keepdims=True)
    found = spaces.embedding(similar, 5, rng, silent)
    assert found @ found.T == pytest.approx(exact @ exact.T, abs=1e-3)


def test_the_hubert_index_and_its_chance_level(rng):
    first = rng.integers(6, size=80)
    second = np.where(rng.random(80) < 0.5, first, rng.integers(4, size=80))
    found = spaces.agreement(first, second)
    assert found.hubert == pytest.approx(2 * rand_score(first, second) - 1)
    assert found.adjusted == pytest.approx(adjusted_rand_score(first, second))
    shuffled = [spaces.agreement(first, rng.permutation(second)).hubert for _ in range(300)]
    assert found.chance == pytest.approx(np.mean(shuffled), abs=0.003)


def test_selection_takes_what_tells_the_class_and_no_copies(rng):
    bits = rng.integers(2, size=(400, 2))
    classes, table = bits @ [1, 2], rng.normal(size=(400, 8))
    table[:, :2] += 6 * bits
    table[:, 2], table[:, 3] = table[:, 0], 1
    assert sorted(spaces.select_properties(table, classes)) == [0, 1]
    bins = rng.integers(4, size=(50, 3))
    for one, other in combinations(range(3), 2):
        ours = spaces.symmetric_uncertainty(bins, bins[:, other])[one]
        assert ours == pytest.approx(normalized_mutual_info_score(bins[:, one], bins[:, other]))


def test_selection_inside_the_folds_finds_nothing_in_noise(rng, monkeypatch):
    monkeypatch.setattr(spaces, "TREES", 25)
    found = spaces.recognize(rng.normal(size=(80, 300)), rng.integers(2, size=80), 0, silent)
    assert found.with_selected.area < 0.65 and found.with_all.area < 0.65


def test_families_are_found_whatever_the_threads(monkeypatch):
    monkeypatch.setattr(spaces, "TREES", 25)
    monkeypatch.setattr(spaces, "FOLDS", 3)
    runs = []
    for threads in ("1", "3"):
        monkeypatch.setenv("OLFGUI_THREADS", threads)
        early, found = compare_spaces(lesson_of(rated(48, tags=True)))
        runs.append(found.forests.with_selected.true_rates)
    assert np.array_equal(*runs) and early.forests is None
    assert adjusted_rand_score(found.perceptual.clusters.labels, np.arange(48) % 4) == 1
    assert found.words(found.perceptual.clusters.labels[1])[0] == "onion"
    assert found.agreement.adjusted > 0.5 and found.forests.with_all.area > 0.95


def test_too_little_to_cluster():
    with pytest.raises(NotEnoughData, match="at least 40"):
        next(compare_spaces(lesson_of(rated(20))))
    with pytest.raises(NotEnoughData, match="single perceptual class"):
        next(compare_spaces(lesson_of(changed(rated(48, tags=True), values=np.ones((48, 4))))))
