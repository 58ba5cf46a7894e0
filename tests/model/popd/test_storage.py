"""`records-1.json` holds one record of each kind, as the first release wrote them."""

import json
from pathlib import Path

import numpy as np
import pytest

from olfgui.model import popd
from olfgui.model.popd import storage
from olfgui.model.project import Project, Record
from tests.tables import dataset_of, table_of

OLD = json.loads(Path(__file__).with_name("records-1.json").read_bytes())
PROFILES = np.array(OLD["vocabulary"]["profiles"])


@pytest.fixture
def project():
    project = Project().with_dataset(dataset_of(PROFILES))
    for kind, fields in OLD.items():
        project = project.with_record(kind, project.current, Record(fields))
    return project


@pytest.mark.parametrize(
    "kind", [storage.SETTINGS.records, storage.SEARCHES, storage.LATEST_WORDS, storage.VOCABULARIES]
)
def test_an_old_record_opens_whole(kind, project):
    fields = kind.encode(kind.load(project, project.current)).fields
    assert {name: fields[name] for name in OLD[kind.kind]} == OLD[kind.kind]


def test_an_old_search_has_no_count_where_it_did_not_run(project):
    (grid,) = storage.load_grids(project, project.current, table_of(PROFILES))
    assert np.isnan(grid.counts[0, 0]) and np.nanmax(grid.counts) == 1
    again = storage.with_grids(project, "again", [grid], table_of(PROFILES))
    assert storage.SEARCHES.record(again, "again").fields == OLD["popd search"]


def test_an_old_file_is_saved_again_byte_for_byte(tmp_path):
    old, new = tmp_path / "old.json", tmp_path / "new.json"
    old.write_bytes(json.dumps(OLD["vocabulary"], ensure_ascii=False).encode())
    popd.save_vocabulary(new, popd.load_vocabulary(old))
    assert new.read_bytes() == old.read_bytes()


def test_other_tabs_find_the_latest_answer_and_then_the_newest_vocabulary(project):
    record = storage.VOCABULARIES.record(project, project.current)
    for name in ("March", "April", "March"):
        project = storage.with_newest_vocabulary(project, name, record)
    words = storage.all_vocabulary_words(project)
    assert list(words) == ["POPD explorer: table", "March", "April", project.current]
    assert list(words["March"].primary) == OLD["vocabulary"]["primary"]
