"""`release_1.olfgui` is a project as the first release with odor models saved it. Never remake it.

It holds `molecules(range(2, 6))` with their ratings and spectra, a model of each, and a validation.
"""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from olfgui.model.data.demo import demo_materials, demo_panel
from olfgui.model.data.reading import read_dataset
from olfgui.model.mixture import odor_model
from olfgui.model.predict import METHODS, storage, train
from olfgui.model.predict.training_plan import plan_training
from olfgui.model.progress import silent
from olfgui.model.project import Project, ProjectFile, Record
from tests.odorants import molecules, write_ratings

THIOL = "CCCCCCS"
AS_RELEASED = {"structure": [2.0, 2.32, 5.76, 1.54], "spectrum": [1.62, 1.94, 7.55, 1.15]}


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    with ProjectFile.open(
        shutil.copy(Path(__file__).with_name("release_1.olfgui"), tmp_path)
    ) as file:
        return file.project


@pytest.fixture(params=["RDKit", "olfgui"])
def other_version(request, monkeypatch):
    if request.param == "olfgui":
        monkeypatch.setattr(storage, "MODEL_VERSION", storage.MODEL_VERSION + 1)
    else:
        default = METHODS["default"]
        method = replace(default, probe=lambda: default.probe() + 1)
        monkeypatch.setitem(METHODS, "default", method)


def tab_s_model(project, spectral=False):
    plans = plan_training(project, silent)
    plan = plans.of_spectra if spectral else plans.of_structures
    trained = plan.model(project, silent)
    return trained.value, trained.record


def test_the_project_opens_whole_and_predicts_as_it_did(project):
    spectra = storage.load_library(project).spectra
    assert [each.name for each in spectra] == [name for name, *_ in molecules(range(2, 6))]
    for (kind, expected), given in zip(AS_RELEASED.items(), (THIOL, spectra[2]), strict=True):
        model, _ = tab_s_model(project, kind == "spectrum")
        assert model.predict([given]).values[0] == pytest.approx(expected, abs=0.02)
    stored = project.records["odor model validation", project.current]
    [validation] = plan_training(project, silent).of_structures.validation(project, False, silent)
    summary = validation.value
    assert validation.record is stored and summary.complete and summary.molecules == 16


def test_its_data_still_count_as_those_that_the_model_learned(project):
    stored = storage.restore_model(project.records[storage.STRUCTURE_MODEL, project.current])[1]
    assert plan_training(project, silent).of_structures.provenance == stored


def test_under_another_version_both_tabs_train_again(project, other_version):
    key = project.current
    assert storage.load_structure_model(project, key) is None
    designer = odor_model(project.datasets[key], trained=storage.load_structure_model(project, key))
    model, record = tab_s_model(project)
    for each in (designer.predictor, model):
        assert each.predict([THIOL]).values[0] == pytest.approx(AS_RELEASED["structure"], abs=0.02)
    assert storage.load_structure_model(
        project.with_record(storage.STRUCTURE_MODEL, key, record), key
    )


def test_a_model_trained_again_claims_no_help_that_it_lacked(project, other_version):
    place = storage.STRUCTURE_MODEL, project.current
    old = project.records[place]
    helped = project.with_record(*place, Record({**old.fields, "also": "gs-lf's"}, old.arrays))
    assert storage.restore_model(tab_s_model(helped)[1])[1].also == ""


@pytest.mark.parametrize("method", ["default", "nuclear-norm"])
def test_weights_for_other_features_are_refused(method, tmp_path):
    model = train(read_dataset(write_ratings(tmp_path / "lab.csv", molecules())), method=method)
    record = storage.model_record(model)
    arrays = {**record.arrays, "learned/probe": record.arrays["learned/probe"] + 1}
    with pytest.raises(ValueError, match="RDKit"):
        storage.restore_model(Record(record.fields, arrays))


def test_public_data_at_hand_go_before_the_demo(real_data):
    project = Project().with_dataset(demo_materials()).with_dataset(demo_panel())
    plan = plan_training(project, lambda *_: None).of_structures
    assert (plan.dataset.name, [each.name for each in plan.also]) == ("dravnieks", ["gs-lf"])
