import json
from dataclasses import replace

import numpy as np
import pytest

from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.predict import learn, spectral, spectrum_model
from olfgui.model.predict.spectral import (
    SPECTRAL_METHODS,
    spectral_training_data,
    train_on_spectra,
    validate_on_spectra,
)
from olfgui.model.predict.storage import model_record, restore_model
from olfgui.model.progress import silent
from olfgui.model.project import Record
from tests.model.predict.families import changed, rated, spectra

DEFAULT = SPECTRAL_METHODS["default"]


@pytest.mark.parametrize("method", ["default", "autoencoder", "pls"])
def test_a_model_learns_and_is_stored_as_arrays(method):
    model = train_on_spectra(rated(24), spectra(24), method=method)
    queries = spectra(8, start=40)
    found = model.predict(queries)
    assert found.values.argmax(axis=1).tolist() == [0, 1, 2, 3] * 2
    assert (found.neighbors[:, 0] % 4).tolist() == [0, 1, 2, 3] * 2
    assert (found.low < found.high).all() and not found.known.any()
    record = model_record(model)
    assert all(array.dtype.kind in "fiu" for array in record.arrays.values())
    stored = Record(json.loads(json.dumps(dict(record.fields))), record.arrays)
    again, _ = restore_model(stored, SPECTRAL_METHODS)
    assert np.array_equal(again.predict(queries).values, found.values)


def test_tags_give_probabilities():
    model = train_on_spectra(rated(40, tags=True), spectra(60))
    found = model.predict(spectra(4, start=80))
    assert found.low is None and found.values.min() >= 0 and found.values.max() <= 1
    assert found.values.argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_only_the_peaks_decide_the_prediction():
    library = spectra(60)
    model = train_on_spectra(rated(20), library, [rated(60, tags=True)])
    disguised = replace(library[1], mz=library[0].mz, intensity=library[0].intensity)
    found = model.predict([library[0], disguised, replace(disguised, inchikey="", smiles="")])
    assert found.values == pytest.approx(np.tile(found.values[0], (3, 1)))
    assert found.known.tolist() == [True, True, False]
    assert model.sources == ("panel", "words")


def test_a_tested_molecule_is_gone_from_every_source():
    library, tags = spectra(60) + spectra(20, seed=5), rated(60, tags=True)
    stereo = tags.as_read.smiles[0].replace("C(C)", "[C@H](C)")
    tags = changed(tags, smiles=(stereo, *tags.as_read.smiles[1:]))
    library[60] = replace(library[60], inchikey="", smiles=stereo)
    training = spectral_training_data(rated(20), library, [tags])
    key = library[0].molecule
    assert [source.keys.count(key) for source in training.auxiliary] == [2, 0, 1]
    rest = training.split(np.arange(1, 20), np.array([0]))
    assert not any(key in source.keys for source in (rest.examples, *rest.auxiliary))


def test_the_closed_form_of_held_out_predictions_equals_refitting(monkeypatch):
    """The first kernel is fixed here, since its scaling moves a little with each molecule."""

    def likeness(keys, *_):
        points = np.array([[ord(letter) for letter in key[:2]] for key in keys]) / 9
        return np.exp(-np.abs(points[:, None] - points).sum(axis=2))

    monkeypatch.setattr(spectrum_model, "_molecule_kernel", likeness)
    monkeypatch.setattr(spectrum_model, "RIDGES", (0.3,))
    library = spectra(12) + spectra(5, seed=3) + spectra(20, start=30)
    dataset = rated(16)
    # So that the mean, which the closed form keeps, is the same without the first sample.
    dataset.as_read.values[0] = dataset.as_read.values[1:12].mean(axis=0)
    training = spectral_training_data(dataset, library)
    refitted = DEFAULT.fit(training.split(np.arange(1, 12), np.array([0])), silent)
    expected = DEFAULT.predict(refitted.arrays, library[:1])[0]
    assert DEFAULT.fit(training, silent).held_out[0] == pytest.approx(expected, abs=1e-4)


def test_unrelated_ratings_cannot_be_predicted():
    dataset = changed(rated(40), values=np.random.default_rng(0).uniform(0, 9, (40, 4)))
    library = spectra(80) + spectra(40, seed=2)
    *_, found = validate_on_spectra(dataset, library, [rated(80, tags=True)], folds=4)
    assert found.scores[0].overall < 0.05


def test_samples_find_their_spectra_by_key_structure_or_name():
    dataset, library = rated(12), spectra(12)
    nameless = [replace(each, name="?") for each in library]
    bare = [replace(each, inchikey="", smiles="", name=each.name.upper()) for each in library]
    keys = tuple(each.molecule for each in library)
    for samples, given in (
        (changed(dataset, smiles=(), identities=keys), nameless),
        (dataset, [replace(each, inchikey="") for each in nameless]),
        (dataset, bare),
        (changed(dataset, smiles=()), bare),
    ):
        examples = spectral_training_data(samples, given[::-1]).examples
        assert [each.mz.tolist() for each in examples.inputs] == [s.mz.tolist() for s in library]
    misnamed = [replace(each, name=f"s{at}") for at, each in enumerate(spectra(12, start=20))]
    with pytest.raises(NotEnoughData, match="0 of its molecules have a spectrum"):
        spectral_training_data(dataset, misnamed)


def test_a_large_library_is_cut_to_what_helps_most(monkeypatch):
    monkeypatch.setattr(spectral, "MOST_SPECTRA", 20)
    training = spectral_training_data(rated(12), spectra(60)[::-1], [rated(20, tags=True)])
    assert set(training.auxiliary[0].names) == {f"s{number}" for number in range(20)}


def test_blank_ratings_and_tags_without_structures():
    dataset, tags, library = rated(20), rated(60, tags=True), spectra(60)
    dataset.as_read.values[::3, 1] = np.nan
    tags = changed(tags, smiles=(), identities=tuple(each.molecule for each in library))
    training = spectral_training_data(
        dataset, [replace(each, smiles="") for each in library], [tags]
    )
    found = learn(training, DEFAULT).predict(spectra(4, start=80))
    assert found.values.argmax(axis=1).tolist() == [0, 1, 2, 3]


def test_odd_spectra_are_flagged_or_refused():
    model, [usual] = train_on_spectra(rated(40), spectra(40)), spectra(1, start=50)
    queries = {
        "": usual,
        "much like it": replace(usual, mz=usual.mz + 160),
        "so heavy": replace(usual, mz=np.append(usual.mz[:-1], 386)),
        "fewer than five": replace(usual, mz=usual.mz[:2], intensity=usual.intensity[:2]),
        "20 eV": replace(usual, energy=20),
    }
    found = model.predict([*queries.values(), replace(usual, mz=usual.mz + 500)])
    assert not found.unlike[0]
    assert all(words in reason for words, reason in zip(queries, found.unlike, strict=False))
    assert "no peak between" in found.problems[-1] and np.isnan(found.values[-1]).all()
    with pytest.raises(InputError, match=r"no method .* for spectra"):
        train_on_spectra(rated(40), spectra(40), method="nuclear-norm")


def test_on_the_atlas_the_default_beats_the_mean_and_covers_as_stated(real_data):
    from tests.benchmarks.prediction_papers import FILES, spectrum_scores

    scores = spectrum_scores(["default"], seed=7, files=FILES[:2], also=())
    assert scores["default"].pooled_r > scores["mean"].pooled_r + 0.06
    assert scores["default"].coverage == pytest.approx(0.9, abs=0.02)
