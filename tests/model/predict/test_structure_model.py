"""The default model of structures, through the public functions."""

import errno
import os
import subprocess
import sys
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from rdkit import Chem, DataStructs
from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.predict import (
    METHODS,
    cached_train,
    learn,
    lesson_of,
    neural_network,
    storage,
    structure_model,
    train,
    training,
    validate,
)
from olfgui.model.predict.neural_network import RELU, cross_entropy_slope
from olfgui.model.progress import Cancelled
from olfgui.model.project import Project, ProjectFile, Record
from tests.model.predict.families import changed, molecules, rated
from tests.tables import dataset_of

FAMILIES, NEW = zip(*molecules(8, start=100), strict=True)
ODD = {
    "C": "smaller",
    "O": "inorganic",
    "[Na+].[Cl-]": "salt",
    "CC(=O)[O-].[Na+]": "salt",
    "CC(=O)O[Na]": "salt",
    "OC[C@H]1OC(O)[C@H](O)[C@@H](O)[C@@H]1O": "sugar",
    "OCC1OC(OC2(CO)OC(CO)C(O)C2O)C(O)C(O)C1O": "sugar",
    "NCC(=O)NC(C)C(=O)O": "peptide",
    "CCCCOC(C)CCCBr": "bromine",
}


def panel(smiles, values, **fields):
    names = [f"d{number}" for number in range(np.shape(values)[1])]
    return changed(dataset_of(np.array(values, float), names), smiles=tuple(smiles), **fields)


@pytest.fixture(scope="module")
def model():
    return train(rated(40), [rated(90, tags=True)])


@pytest.fixture(scope="module")
def tagger():
    return train(rated(48, tags=True))


def test_importing_loads_nothing_heavy():
    heavy = "{'rdkit', 'numba', 'scipy', 'pandas', 'sklearn'}"
    code = f"import sys, olfgui.model.predict; sys.exit(bool({heavy} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_new_molecules_get_their_family_s_profile(model):
    found = model.predict(NEW)
    assert found.values == pytest.approx(3 + 5 * np.eye(4)[list(FAMILIES)], abs=1.5)
    assert (found.low < found.values).all() and (found.values < found.high).all()
    assert not found.known.any() and not any(found.unlike)


def test_tags_get_probabilities(tagger):
    found = tagger.predict(NEW)
    assert found.low is None and ((found.values > 0) & (found.values < 1)).all()
    assert found.values == pytest.approx(np.eye(4)[list(FAMILIES)], abs=0.3)


def test_a_prediction_depends_on_neither_spelling_nor_company(model):
    alone = model.predict(["CCCCOC(C)CCCCCCCCS"]).values[0]
    found = model.predict([*NEW * 20, "no such", "SCCCCCCCC[C@H](C)OCCCC"])
    assert found.values[-1] == pytest.approx(alone, abs=1e-3)
    assert "no such" in found.problems[-2] and np.isnan(found.values[-2]).all()
    assert model.predict([]).values.shape == (0, 4)


def test_neighbors_are_rdkit_s(model):
    prints = GetMorganGenerator(radius=2).GetSparseCountFingerprint
    known = [prints(Chem.MolFromSmiles(smiles)) for smiles in model.known.smiles]
    expected = np.array(
        DataStructs.BulkTanimotoSimilarity(prints(Chem.MolFromSmiles(NEW[0])), known)
    )
    found = model.predict(NEW[:1])
    assert found.similarities[0] == pytest.approx(np.sort(expected)[:-6:-1])
    assert found.similarities[0] == pytest.approx(expected[found.neighbors[0]])


@pytest.mark.parametrize(("smiles", "reason"), ODD.items())
def test_what_is_no_odorant_is_flagged(model, smiles, reason):
    found = model.predict([smiles])
    assert reason in found.unlike[0] and np.isfinite(found.values).all()


def test_measured_values_are_of_the_very_stereoisomer():
    right, left = "CC1=CC[C@H](CC1=O)C(C)=C", "CC1=CC[C@@H](CC1=O)C(C)=C"
    others = [smiles for _, smiles in molecules(12)]
    values = [[2, np.nan], [4, np.nan], *np.arange(24).reshape(12, 2)]
    found = train(panel([right, right, *others], values)).predict([right, left])
    assert found.known.tolist() == [True, False]
    assert found.best[0].tolist() == [3, found.values[0, 1]]
    flat = "CC1=CCC(CC1=O)C(C)=C"
    of_flat = train(panel([flat, flat, *others], values)).predict([left, flat])
    assert of_flat.known.tolist() == [False, True] and "stereo form" in of_flat.form_notes[0]


def test_stereo_forms_are_predicted_apart_where_the_data_have_both():
    forms = ["CC1=CC[C@H](CC1=O)C(C)=C", "CC1=CC[C@@H](CC1=O)C(C)=C"]
    others = [smiles for _, smiles in molecules(12)]
    values = [[14, 8], [8, 14], *np.arange(24).reshape(12, 2)]
    first, second = train(panel([*forms, *others], values)).predict(forms).values
    assert first - second == pytest.approx([6, -6])


@pytest.mark.parametrize("which", ["model", "tagger"])
def test_a_stored_model_predicts_the_same(which, request, tmp_path):
    before = request.getfixturevalue(which)
    project = Project(records={("odor model", "one"): storage.model_record(before)})
    ProjectFile.create(tmp_path / "lab.olfgui", project).close()
    with ProjectFile.open(tmp_path / "lab.olfgui") as file:
        record = file.load().records["odor model", "one"]
    first, second = before.predict(NEW), storage.restore_model(record)[0].predict(NEW)
    np.testing.assert_array_equal(first.values, second.values)
    np.testing.assert_array_equal(first.low, second.low)
    with pytest.raises(InputError, match="Train it again"):
        storage.restore_model(Record({**record.fields, "version": 0}, record.arrays))


@pytest.mark.parametrize(("tags", "method"), [(True, "default"), (False, "nuclear-norm")])
def test_the_order_of_the_rows_changes_nothing(tags, method):
    data = lesson_of(rated(24, tags))
    turned = replace(data, examples=data.examples.take(np.arange(24)[::-1]))
    first, second = (learn(each, METHODS[method]).predict(NEW) for each in (data, turned))
    np.testing.assert_array_equal(first.values, second.values)
    np.testing.assert_array_equal(first.similarities, second.similarities)


def test_a_long_list_takes_little_more_memory_than_its_answer():
    smiles = [text for _, text in molecules(12)]
    model = train(panel(smiles, np.random.default_rng(0).random((12, 200))), method="mean")
    model.predict(NEW)
    tracemalloc.start()
    found = model.predict(NEW * 500)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 5 * found.values.nbytes  # With low, high and measured, the answer is four.


def test_a_molecule_that_shares_nothing_is_no_neighbor(model):
    assert (model.predict(["C"]).neighbors == -1).all()


def test_the_cache_follows_the_data_and_survives_damage(private_home, monkeypatch):
    calls = []
    monkeypatch.setattr(storage, "train", lambda *given: calls.append(1) or train(*given))
    first = cached_train(rated(12)).predict(NEW).values
    np.testing.assert_array_equal(cached_train(rated(12)).predict(NEW).values, first)
    assert len(calls) == 1
    (path,) = (private_home / "cache").iterdir()
    whole = path.read_bytes()
    flipped = whole[:3000] + bytes([whole[3000] ^ 1]) + whole[3001:]
    for damaged in (b"", whole[:2000], whole[:-10], flipped):
        path.write_bytes(damaged)
        np.testing.assert_array_equal(cached_train(rated(12)).predict(NEW).values, first)
    cached_train(rated(12, noise=1))
    assert len(calls) == 6


def test_a_cache_that_cannot_be_written_costs_only_time(private_home, monkeypatch):
    expected = train(rated(12)).predict(NEW).values

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", full)
        np.testing.assert_array_equal(cached_train(rated(12)).predict(NEW).values, expected)
    assert not list((private_home / "cache").iterdir())
    (private_home / "cache").rmdir()
    (private_home / "cache").touch()
    np.testing.assert_array_equal(cached_train(rated(12)).predict(NEW).values, expected)


def test_threads_change_nothing(tagger, monkeypatch):
    for threads in "13":
        monkeypatch.setenv("OLFGUI_THREADS", threads)
        again = train(rated(48, tags=True))
        np.testing.assert_array_equal(again.predict(NEW).values, tagger.predict(NEW).values)


def test_progress_rises_and_cancels():
    seen = []
    train(rated(20), [rated(60, tags=True)], progress=lambda done, _: seen.append(done))
    assert seen[0] >= 0 and seen[-1] <= 1 and (np.diff(seen) > -1e-9).all()

    def stop(done, _):
        if done > 0.5:
            raise Cancelled

    with pytest.raises(Cancelled):
        train(rated(20, tags=True), progress=stop)


def test_a_large_set_is_learned_in_parts(monkeypatch):
    monkeypatch.setattr(structure_model, "MOST_IN_ONE_PART", 30)
    found = train(rated(80), [rated(90, tags=True)]).predict(NEW)
    assert found.values.argmax(axis=1).tolist() == list(FAMILIES)


def test_gaps_constants_and_rows_without_structure():
    dataset = rated(60)
    values, smiles = dataset.profiles.values.copy(), list(dataset.ratings.smiles)
    values[20:, 0], values[:, 1], smiles[3], smiles[4] = np.nan, 2, "", "C1CC"
    values[1:, 3] = np.nan
    model = train(changed(dataset, values=values, smiles=tuple(smiles)))
    found = model.predict(NEW)
    assert len(model.known.names) == 58
    assert (found.high - found.low)[:, 3].min() >= np.nanmax(values) - np.nanmin(values)
    assert found.values[:, 1] == pytest.approx(2) and found.values[0, 0] > found.values[1, 0] + 1


def test_too_little_or_too_much_is_refused(monkeypatch):
    with pytest.raises(NotEnoughData, match=r"9 molecules.*at least 10"):
        train(rated(9))
    with pytest.raises(NotEnoughData, match='"smiles"'):
        train(changed(rated(20), smiles=()))
    with pytest.raises(InputError, match="no method"):
        train(rated(20), method="magic")
    monkeypatch.setattr(training, "MOST_MOLECULES", 15)
    with pytest.raises(InputError, match="up to 15"):
        train(rated(20))


def test_the_network_s_gradients_are_those_of_its_loss():
    rng = np.random.default_rng(0)
    layers = [rng.normal(size=shape) for shape in ((4, 5), (6, 4), (5, 2))]
    inputs, tags = rng.normal(size=(3, 3)), np.array([[0, 1], [1, np.nan], [0, 0]])

    def loss():
        logits = neural_network.logits(layers, inputs, RELU)
        return np.nansum(np.logaddexp(0, logits) - tags * logits) / 3

    for layer, gradient in zip(
        layers,
        neural_network.gradients(layers, inputs, tags, RELU, cross_entropy_slope),
        strict=True,
    ):
        for cell in np.ndindex(layer.shape):
            before = loss()
            layer[cell] += 1e-7
            assert (loss() - before) / 1e-7 == pytest.approx(gradient[cell], abs=1e-3)


def test_the_atlas_reaches_its_target(atlas):
    *_, found = validate(atlas, [load_public(catalogue()["gs-lf"])])
    default, mean = found.scores
    assert default.overall >= 0.33 and mean.overall < 0
    assert 0.88 < default.coverage < 0.93 and default.unlike.mean() < 0.1
