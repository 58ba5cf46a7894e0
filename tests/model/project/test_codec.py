"""Typed values go into records in the shapes that projects already hold, and come back."""

import gc
import json
import math
import random
import weakref
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Annotated, Any, Literal

import numpy as np
import pytest

from olfgui.model.data.demo import demo_panel
from olfgui.model.errors import InputError
from olfgui.model.json_text import json_text
from olfgui.model.project import Project, Record
from olfgui.model.project.codec import (
    AS_LIST,
    INLINE,
    NOT_STORED,
    Converted,
    RecordKind,
    SettingsKind,
    StoredAs,
    Tagged,
    decode,
    encode,
)
from olfgui.model.project.disk_arrays import DiskBackedArrays
from olfgui.model.project.project import READINGS
from olfgui.model.stats.arrays import Floats, Ints


@dataclass(frozen=True)
class Line:
    material: str
    grams: float = 1.0


@dataclass(frozen=True)
class Word:
    text: str


type Smell = Annotated[Line | Word, Tagged({"line": Line, "word": Word})]


@dataclass(frozen=True)
class Match:
    target: Smell


@dataclass(frozen=True)
class Sheet:
    lines: tuple[Line, ...] = ()
    profile: tuple[tuple[str, float], ...] = ()
    excluded: Annotated[frozenset[str], StoredAs("unticked")] = frozenset()
    places: Mapping[int, tuple[float, float]] = field(default_factory=dict)
    kind: Literal["sample", "blank"] = "sample"
    count: int | None = None
    started: datetime | None = None
    goal: Annotated[Match, Tagged({"match": Match}, key="goal")] | None = None
    merges: Annotated[tuple, Converted(dict[str, str], dict, lambda d: tuple(d.items()))] = ()
    word: Annotated[Word, INLINE] = Word("")
    cache: Annotated[str, NOT_STORED] = ""
    stamp: Any = None


SHEETS = RecordKind("sheet", Sheet)
SHEET = Sheet(
    (Line("Œillet", math.inf),),
    (("rose", 3.0),),
    frozenset("ba"),
    {3: (0.5, 1.0)},
    "blank",
    4,
    datetime(2020, 1, 2, 3, 4),
    Match(Word("rose")),
    (("rosy", "rose"),),
    Word("note"),
)
STORED = {
    "lines": [{"material": "Œillet", "grams": math.inf}],
    "profile": [["rose", 3.0]],
    "unticked": ["a", "b"],
    "places": {"3": [0.5, 1.0]},
    "kind": "blank",
    "count": 4,
    "started": "2020-01-02T03:04:00",
    "goal": {"goal": "match", "target": {"word": {"text": "rose"}}},
    "merges": {"rosy": "rose"},
    "text": "note",
    "stamp": None,
}


def test_every_shape_is_written_and_read():
    assert SHEETS.encode(SHEET).fields == STORED
    assert SHEETS.decode(Record(STORED)) == SHEET
    assert decode(Sheet, json.loads(json_text(encode(Sheet, SHEET))), "a.json") == SHEET


def test_missing_fields_take_defaults_and_unknown_ones_are_ignored():
    record = Record({"text": "", "later": 1, "cache": "x", "lines": [{"material": "a"}]})
    assert SHEETS.decode(record) == Sheet((Line("a", 1.0),))


def test_numbers_come_back_as_their_declared_type():
    sheet = SHEETS.decode(Record(STORED | {"count": 5.0, "profile": [["a", 2], ["b", math.nan]]}))
    assert (type(sheet.count), type(sheet.profile[0][1])) == (int, float)
    assert math.isnan(sheet.profile[1][1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"count": 5.5}, "“count” is not a whole number"),
        ({"count": math.inf}, "“count” has a value that cannot be used"),
        ({"lines": [{"material": "a"}, {}]}, "“lines/1/material” is missing"),
        ({"profile": [["a", 1.0, 2.0]]}, "“profile/0” is not a list of 2 values"),
        ({"kind": "other"}, "“kind” is not one of sample, blank"),
        ({"goal": {"goal": "mask"}}, "“goal” is not one of match"),
        ({"started": "noon"}, "“started” has a value that cannot be used"),
    ],
)
def test_a_record_that_does_not_fit_is_refused_by_name(change, message):
    project = Project().with_record("sheet", "mine", Record(STORED | change))
    with pytest.raises(InputError, match=f"sheet “mine” is damaged .*: {message}"):
        SHEETS.load(project, "mine")


def test_any_damage_gives_a_value_or_an_input_error():
    rng, refused = random.Random(0), 0
    others = [None, 1, 2.5, "ab", True, [], {}, [[]], ["a", 1], {"a": []}, [None], 10**400]

    def damaged(value):
        if not isinstance(value, dict | list) or not value or rng.random() < 0.3:
            return rng.choice(others)
        value = value.copy()
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = damaged(value[key])
        return value

    for _ in range(1000):
        try:
            sheet = decode(Sheet, damaged(STORED), "It")
        except InputError:
            refused += 1
        else:
            assert SHEETS.decode(SHEETS.encode(sheet)) == sheet
    assert 500 < refused < 1000


@dataclass(frozen=True)
class Linear:
    weights: Floats


@dataclass(frozen=True)
class Predictor:
    linear: Annotated[Linear, INLINE]
    reach: float


@dataclass(frozen=True)
class Trained:
    usual: Annotated[Floats, StoredAs("usual_reference")]
    predictors: tuple[Predictor, ...]
    learned: Mapping[str, np.ndarray]
    groups: Annotated[Ints, AS_LIST]
    nested: Linear
    drift: Floats | None = None


def test_arrays_are_stored_by_name():
    kind, a = RecordKind("model", Trained), np.arange(3.0)
    predictors = Predictor(Linear(a + 1), 1.0), Predictor(Linear(a + 2), 2.0)
    learned = {"probe": a.astype(np.float16)}
    record = kind.encode(Trained(a, predictors, learned, np.array([4, 5]), Linear(a + 3)))
    names = ["usual_reference", "weights 0", "weights 1", "learned/probe", "nested/weights"]
    assert list(record.arrays) == names
    assert record.fields == {
        "predictors": [{"reach": 1.0}, {"reach": 2.0}],
        "groups": [4, 5],
        "nested": {},
        "drift": None,
    }
    loaded = kind.decode(record)
    assert loaded.predictors[1].linear.weights.tolist() == [2, 3, 4]
    assert (loaded.learned["probe"].dtype, loaded.groups.dtype) == (np.float16, np.int64)
    assert (loaded.nested.weights[0], loaded.drift) == (3, None)
    with pytest.raises(InputError, match="“usual_reference” is missing"):
        kind.decode(Record(record.fields))


def test_a_record_is_decoded_once_and_forgotten_with_its_value():
    record = SHEETS.encode(SHEET)
    assert SHEETS.decode(record) is SHEETS.decode(record)
    value = weakref.ref(SHEETS.decode(record))
    del record
    gc.collect()
    assert value() is None
    keeping = RecordKind("sheet", Sheet, keeps_encoded_value=True)
    assert keeping.decode(keeping.encode(SHEET)) is SHEET


def test_readings_stay_on_disk():
    kind = RecordKind(READINGS, Linear)
    record = kind.encode(Linear(np.arange(3.0)))
    assert isinstance(record.arrays, DiskBackedArrays)
    assert kind.decode(record) is not kind.decode(record)
    assert kind.decode(record).weights.tolist() == [0, 1, 2]


def test_a_kind_loads_stores_and_removes_only_its_own():
    labels = RecordKind("labels", dict[str, str], in_field="runs")
    project = SHEETS.with_value(Project(), "a", SHEET)
    project = project.with_records(labels.encode_all({"a": {"1": "x"}, "b": {}}))
    assert project.records["labels", "a"].fields == {"runs": {"1": "x"}}
    assert labels.load_all(project) == {"a": {"1": "x"}, "b": {}}
    project = labels.without(project, "a")
    assert (labels.load(project, "a"), SHEETS.load(project, "a")) == (None, SHEET)


def test_settings_belong_to_the_current_dataset_unless_they_have_a_name():
    own, shared = SettingsKind("own", Sheet), SettingsKind("shared", Sheet, "0")
    first = Project().with_dataset(demo_panel())
    second = shared.with_value(own.with_value(first, SHEET), SHEET).with_dataset(demo_panel())
    assert own.load(second) == Sheet()
    assert own.load(second, first.current) == shared.load(second) == SHEET
