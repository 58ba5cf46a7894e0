import csv
import os
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from olfgui.model.enose.health import run_summary, run_warnings, sensor_faults
from olfgui.model.enose.importing import import_runs, read_runs
from olfgui.model.enose.nos import sample_and_replicate
from olfgui.model.enose.runs import PEN3_SENSORS, MeasurementMethod
from olfgui.model.errors import InputError
from olfgui.model.project import Project
from tests.noses import nos_text, oil, write_nos


def read_nos(path):
    return read_runs([path])


def test_all_real_files_import_whole_and_raise_no_warning(real_data):
    folder = real_data / "enose" / "pen3-fruit"
    index = list(csv.DictReader((folder / "index.csv").read_text().splitlines()))
    starts = {str(folder / row["file"]): row["start"] for row in index}
    runs = sorted(read_runs([folder]), key=lambda run: run.started)
    assert len({run.id for run in runs}) == 164
    for run in runs:
        with open(run.origin) as file:  # noqa: PTH123
            rows = file.read().split("[Data]")[1].splitlines()
        assert np.array_equal(run.ratios, np.loadtxt(rows, comments=";")[:, :10])
        assert (run.state, run.sensors, len(run.baselines)) == ("finished", PEN3_SENSORS, 10)
        assert str(run.started) == starts[run.origin]
        for count in range(25, 120, 6):  # As it would have been checked while it ran.
            assert not sensor_faults(replace(run, ratios=run.ratios[:count]))
    assert not any(run_warnings([run_summary(run) for run in runs]).values())


def test_a_file_cut_anywhere_is_never_finished_nor_misread(tmp_path):
    made, path = oil(1, method=MeasurementMethod(measurement=14)), tmp_path / "cut.nos"
    whole = nos_text(made).encode()
    for length in [*range(0, len(whole) - 130, 11), *range(len(whole) - 130, len(whole) - 2)]:
        for padding in (b"", bytes(len(whole) - length)):
            path.write_bytes(whole[:length] + padding)
            try:
                (run,) = read_nos(path)
            except InputError as error:
                assert str(error).startswith("cut.nos: ")
                continue
            assert run.state == "interrupted"
            assert np.array_equal(run.ratios, made.ratios[: len(run.ratios)])


def test_a_copy_with_a_hole_is_not_finished(tmp_path):
    whole = nos_text(oil(1)).encode()
    (tmp_path / "a.nos").write_bytes(whole[:4000] + bytes(512) + whole[4512:])
    assert read_nos(tmp_path / "a.nos")[0].state == "interrupted"


@pytest.mark.parametrize(
    "resaved",
    [
        lambda text: text.replace(".", ",").encode(),
        lambda text: text.replace("\r\n", "\n").rstrip().encode(),
        lambda text: text.encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("[Comment]", "[Comment]\r\nhuile d'été").encode("cp1252"),
        lambda text: text.replace("\t", " ").encode(),
        lambda text: text.replace("[Data]", "[New-Section]\r\nKey = 1\r\n[DATA]").encode(),
    ],
)
def test_other_ways_of_saving_give_the_same_run(tmp_path, resaved):
    (clean,) = read_nos(write_nos(tmp_path / "clean.nos", oil(1)))
    (tmp_path / "other.nos").write_bytes(resaved(nos_text(oil(1))))
    (run,) = read_nos(tmp_path / "other.nos")
    assert np.array_equal(run.ratios, oil(1).ratios)
    for field in ("id", "state", "method", "baselines", "started", "warnings"):
        assert getattr(run, field) == getattr(clean, field)


@pytest.mark.parametrize(
    "date",
    [
        "2016/4/26 15:59:19",
        "26/04/2016 15:59:19",
        "4/26/2016 3:59:19 PM",
        "26.04.2016 15:59:19",
        "2016-04-26 下午 03:59:19",
        "26/04/16 03:59:19 p. m.",
    ],
)
def test_dates_of_any_locale(tmp_path, date):
    (tmp_path / "a.nos").write_text(nos_text(oil(1), date), "utf-8", newline="")
    (run,) = read_nos(tmp_path / "a.nos")
    assert (run.started, run.warnings) == (datetime(2016, 4, 26, 15, 59, 19), ())


def test_an_ambiguous_date_is_settled_by_evidence_or_else_named(tmp_path):
    path = write_nos(tmp_path / "a.nos", oil(1), "03/04/2016 10:00:00")
    (alone,) = read_nos(path)
    assert alone.warnings == ("Its date was read as 3 April 2016, but could be 4 March 2016.",)
    write_nos(tmp_path / "b.nos", oil(2), "03/14/2016 10:00:00")
    with_other = read_runs([tmp_path])[0]
    os.utime(path, (0, datetime(2016, 3, 4, 10, 2).timestamp()))
    for run in (with_other, *read_nos(path)):
        assert (run.started.month, run.warnings, run.id) == (3, (), alone.id)


def test_each_data_block_is_a_run(tmp_path):
    second = "[Data]" + nos_text(oil(2)).split("[Data]")[1]
    (tmp_path / "all.nos").write_text(nos_text(oil(1)) + second + nos_text(oil(3))[:-900])
    runs = read_nos(tmp_path / "all.nos")
    assert [run.state for run in runs] == ["finished", "finished", "interrupted"]
    assert [run.started for run in runs] == [oil(n).started for n in (1, 2, 3)]
    assert np.array_equal(runs[1].ratios, oil(2).ratios)


def test_other_method_keys_leave_the_time_of_saving_to_tell_the_length(tmp_path):
    text = nos_text(oil(0)).replace("MeasurementTime", "Duration")
    dated = text.replace("Version", "Created = 2025/3/20 9:17:07\r\nVersion")
    states = []
    for content in (dated, dated[:-900], text):
        (tmp_path / "a.nos").write_text(content)
        states.append(read_nos(tmp_path / "a.nos")[0].state)
    assert states == ["finished", "interrupted", "interrupted"]


def test_a_garbled_row_is_counted_and_leaves_a_gap(tmp_path):
    rows = nos_text(oil(1)).split("\r\n")
    rows[-51] = "#VALUE!" + rows[-51][6:]
    (tmp_path / "a.nos").write_text("\n".join(rows))
    (run,) = read_nos(tmp_path / "a.nos")
    assert (run.garbled, run.gaps, len(run.times)) == (1, ((69.0, 71.0),), 119)


def test_repeats_share_a_sample_but_times_of_day_are_no_repeats():
    assert sample_and_replicate("oil 70002") == ("oil 7", 2)
    assert sample_and_replicate("20160921_190058") == ("20160921_190058", 1)


def test_an_import_goes_on_past_bad_files_and_copies(tmp_path):
    write_nos(tmp_path / "a.nos", oil(1))
    write_nos(tmp_path / "deeper" / "copy.NOS", oil(1))
    (tmp_path / "bad.nos").write_text("hello")
    imported = import_runs(Project(), [tmp_path, tmp_path / "gone.nos"])
    assert (imported.new, imported.known) == (1, 1)
    assert [text.split(":")[0] for text in imported.errors] == ["bad.nos", "gone.nos"]


@pytest.mark.parametrize(
    ("date", "encoding"),
    [("20-Mar-25 15:15:07", "ascii"), ("2025年3月20日 下午 3:15:07", "gbk")],
)
def test_dates_with_words(tmp_path, date, encoding):
    (tmp_path / "wine_R02.nos").write_bytes(nos_text(oil(1), date).encode(encoding))
    (run,) = read_nos(tmp_path / "wine_R02.nos")
    assert (str(run.started), run.sample, run.replicate) == ("2025-03-20 15:15:07", "wine", 2)
