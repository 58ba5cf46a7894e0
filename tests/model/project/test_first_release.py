"""What users stored with the first release opens whole, for ever."""

import gc
import json
from hashlib import sha256
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import olfgui.model
from olfgui.model.enose.storage import load_run, recover_runs
from olfgui.model.project import ProjectFile
from olfgui.model.project.codec import RecordKind
from tests.model.project.samples import first_release_project


def checksum(record):
    arrays = b"".join(array.tobytes() for array in record.arrays.values())
    return sha256(json.dumps(dict(record.fields)).encode() + arrays).hexdigest()


def test_every_dataset_record_and_logged_run_opens_and_outlasts_a_save(tmp_path):
    path = first_release_project(tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    run_id, total = expected["logged run"]
    for _ in range(2):
        with ProjectFile.open(path) as file:
            project = recover_runs(file)
            file.save(project)
        records = [[*key, checksum(each)] for key, each in project.records.items()]
        assert [each for each in records if each[1] != run_id] == expected["records"]
        assert load_run(project, run_id).ratios.sum() == pytest.approx(total)
        means = {each.name: each.profiles.values for each in project.datasets.values()}
        assert {
            name: [list(values.shape), pytest.approx(np.nansum(values))]
            for name, values in means.items()
        } == expected["means"]


def test_every_record_fits_the_type_that_its_topic_reads_it_as(tmp_path):
    for storage in Path(olfgui.model.__file__).parent.glob("*/storage.py"):
        import_module(f"olfgui.model.{storage.parent.name}.storage")
    kinds = [each for each in gc.get_objects() if type(each) is RecordKind]
    with ProjectFile.open(first_release_project(tmp_path)) as file:
        records = file.project.records
    decoded = set()
    for (kind, _), record in records.items():
        if kind != "enose setup":  # Two types share this kind. The window's test reads both.
            decoded |= {
                kind for each in kinds if each.kind == kind and each.decode(record) is not None
            }
    assert len(decoded) >= 18
