import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from olfgui.model.data.column_roles import RoleChoices
from olfgui.model.data.reading import AmbiguousFile
from olfgui.model.enose import (
    Settings,
    evaluate,
    features_of,
    load_run,
    simulated_run,
    stored_runs,
    study_of,
    train,
    verdict,
    with_runs,
)
from olfgui.model.enose.importing import read_measurements, read_runs
from olfgui.model.enose.runs import PEN3_SENSORS, with_table_values
from olfgui.model.enose.storage import with_values
from olfgui.model.errors import InputError
from olfgui.model.project import Project
from olfgui.report.enose import write_readings
from olfgui.report.enose_models import features_table
from olfgui.report.spreadsheet import write_table
from tests.model.enose.models.oils import season

CASES = Path(__file__).with_name("cases")
TIMES = np.arange(60) / 2
RATIOS = 1 + np.outer(-np.expm1(-np.maximum(TIMES - 2, 0) / 5), [3, 0.5, -0.4])
OHMS = np.array([151.2345, 59.5215, 725.8071]) / RATIOS
CLIMATE = np.tile([45.5, 21], (60, 1))


def text(header, *columns, separator=","):
    rows = [separator.join(f"{cell:.6f}" for cell in row) for row in np.column_stack(columns)]
    return "\n".join(filter(None, [header, *rows]))


def read(tmp_path, content, name="wine_R02.csv"):
    (tmp_path / name).write_text(content)
    (run,) = read_runs([tmp_path / name])
    return run


@pytest.mark.parametrize(
    ("content", "interval"),
    [
        (text("", RATIOS), 1),
        (text("", OHMS, separator="\t"), 1),
        (text("", TIMES, OHMS, separator=" "), 0.5),
        (text("", CLIMATE, OHMS), 1),
        (text("", CLIMATE * np.nan, OHMS), 1),
        (text("Time (ms),MQ3,MQ4,MQ6,RH %,Temp", 1000 * TIMES, OHMS, CLIMATE), 0.5),
        (text("Zeit;A;B;C", TIMES, RATIOS, separator=";").replace(".", ","), 0.5),
        (text("No,Time,S3,S2,S1", np.arange(60), TIMES, RATIOS[:, ::-1]), 0.5),
        ("t;A;B;C\n" + text("", TIMES, OHMS, separator=" x;"), 0.5),
    ],
    ids=range(9),
)
def test_every_layout_gives_the_same_curves(tmp_path, content, interval):
    run = read(tmp_path, content)
    if run.has_levels:
        np.testing.assert_allclose(run.ratios, OHMS, atol=1e-5)
        run = with_table_values(run, "resistance")
    np.testing.assert_allclose(run.ratios, RATIOS, atol=1e-5)
    assert (run.sample, run.replicate, run.method.interval) == ("wine", 2, interval)
    assert run.method.measurement == 60 * interval


def test_a_clock_gives_the_times_and_the_day(tmp_path):
    rows = [f"2024-05-03 12:59:{n:02},{line}" for n, line in enumerate(text("", OHMS).split())]
    run = read(tmp_path, "\n".join(["Timestamp,A,B,C", *rows]))
    assert run.times.tolist() == list(range(60)) and str(run.started) == "2024-05-03 12:59:00"


def test_an_archive_gives_its_curves_and_skips_its_list_of_files(tmp_path):
    with zipfile.ZipFile(tmp_path / "runs.zip", "w") as archive:
        archive.writestr("day/a.txt", text("", OHMS))
        archive.writestr("labels.csv", "file,grade\na.txt,A\n")
        archive.writestr("__MACOSX/._a.txt", b"\0\5\26")
    (run,) = read_runs([tmp_path / "runs.zip"])
    assert run.name == "a.txt" and run.id == read(tmp_path, text("", OHMS)).id


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (text("", OHMS[:4]), "a.csv", "needs 10 readings"),
        (text("t,A,B,C", TIMES % 15, OHMS), "a.csv", "row 32, column A: the time starts again"),
        (
            text("A,B,C", np.where(TIMES[:, None] > 20, [1, np.nan, 1], 1) * OHMS),
            "a.csv",
            "row 43, column B",
        ),
        ("PK", "a.zip", "damaged"),
    ],
    ids=range(4),
)
def test_what_is_no_curve_is_refused(tmp_path, content, name, cause):
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        read(tmp_path, content, name)


def measured(tmp_path, content, **answers):
    (tmp_path / "table.csv").write_text(content)
    choices = RoleChoices(answers=tuple(answers.items()))
    return read_measurements([tmp_path / "table.csv"], choices=choices)


def model_of(found, target):
    return train(
        evaluate(study_of([*map(features_of, found.runs)], found.labels, Settings(target)))
    )


def test_a_row_per_sample_gives_a_model_and_verdicts():
    found = read_measurements([CASES / "one_row_per_sample.csv"])
    first, origins = found.runs[0], found.labels["origin"]
    assert len({run.sample for run in found.runs}) == 24 and len({*origins.values()}) == 3
    assert (first.name, first.sensors, first.peaks[1]) == ("S1", PEN3_SENSORS, 4.501)
    assert not features_of(first).run.own_warnings
    model = model_of(replace(found, runs=found.runs[1:]), "origin")
    said = verdict(model, features_of(first))
    assert (said.value, said.caution) == ("North", "")
    curve = features_of(replace(simulated_run("Oil"), simulated=False))
    assert "curves instead of one value" in verdict(model, curve).reason


def test_a_plateau_keeps_its_height():
    (run,) = read_runs([CASES / "plateau_only.csv"])
    assert run.ratios[-1, 1] == pytest.approx(7.0, abs=0.01)
    assert not features_of(run).run.own_warnings


def test_a_long_table_gives_its_runs():
    found = read_measurements([CASES / "long_table.csv"])
    assert [run.name for run in found.runs] == ["lot1.nos", "lot2.nos", "lot3.nos"]
    assert {run.sensors for run in found.runs} == {PEN3_SENSORS} and not found.labels
    assert found.notes == ('"record_id": left out: "filename" names the runs.',)


def test_a_gas_is_no_row_number():
    (run,) = read_runs([CASES / "sensor_named_no2.csv"])
    assert run.sensors == ("NO2", "C2H5OH", "VOC", "CO", "Alcohol", "LPG")
    assert run.ratios[0].tolist() == [40, 62, 83, 730, 20, 10]


@pytest.mark.parametrize("seed", range(30))
def test_samples_in_any_layout_keep_their_numbers_and_their_label(tmp_path, seed):
    rng = np.random.default_rng(seed)
    sensors = [PEN3_SENSORS, ("MQ2", "MQ3", "TGS822", "CO2"), ("S1", "S2", "S3")][seed % 3]
    count, replicates = 36, int(rng.choice([1, 3, 12]))
    values, fruity = rng.uniform(0.3, 9, (count, len(sensors))).round(3), rng.uniform(0, 9, count)
    names = [f"Oil {row // replicates}" for row in range(count)]
    columns = {
        "Sample": names,
        "fruity": fruity.round(2),
        **dict(zip(sensors, values.T, strict=True)),
    }
    distractions = {
        "No": np.arange(count) + 1,
        "Temperature": rng.uniform(20, 25, count).round(1),
        "Rep": np.arange(count) % replicates + 1,
        "Storage time": np.arange(count) // 12,
        "Operator": rng.choice(["Kim", "Lou"], count),
        "Measured": [f"2024-05-03 {8 + row // 6}:{row % 6}0:00" for row in range(count)],
    }
    columns |= {name: cells for name, cells in distractions.items() if rng.random() < 0.5}
    headings = rng.permutation([*columns])
    rows = [";".join(str(columns[name][row]) for name in headings) for row in range(count)]
    found = measured(tmp_path, "\n".join([";".join(headings), *rows]).replace(".", ","))
    assert [run.sample for run in found.runs] == names
    assert [float(found.labels["fruity"][run.id]) for run in found.runs] == [*fruity.round(2)]
    # Nothing tells a sensor that is named after its gas from a measured concentration.
    titled = [name for name in sensors if name != "CO2"]
    assert {*found.runs[0].sensors} == {*titled}
    read = [[run.peaks[run.sensors.index(name)] for name in titled] for run in found.runs]
    assert np.array_equal(read, values[:, : len(titled)])


def test_rows_that_could_be_either_are_asked_about(tmp_path):
    content = text("A,B,C", np.random.default_rng(0).normal(50, 5, (40, 3)))
    with pytest.raises(AmbiguousFile, match="--answer rows=samples"):
        measured(tmp_path, content)
    assert len(measured(tmp_path, content, rows="samples").runs) == 40
    assert len(measured(tmp_path, content, rows="readings").runs) == 1


def test_a_row_with_a_missing_number_is_named(tmp_path):
    found = measured(tmp_path, "id,S1,S2\na,1.5,2\nb,n.d.,3\nc,2,4\nd,3,1")
    assert [run.name for run in found.runs] == ["a", "c", "d"]
    assert "row 3, column B" in found.notes[0]


def test_negative_levels_in_libsvm_format_are_learned(tmp_path):
    rng = np.random.default_rng(0)
    rows = [f"{c} 1:{rng.normal(-4 * c, 0.3):.3f} 2:{rng.normal():.3f}" for c in [1, 2] * 10]
    found = measured(tmp_path, "\n".join(rows))
    model = model_of(replace(found, runs=found.runs[2:]), "class")
    assert [verdict(model, features_of(run)).value for run in found.runs[:2]] == ["1", "2"]
    with pytest.raises(InputError, match="negative values"):
        measured(tmp_path, "\n".join(rows), values="ratio")


def test_what_the_values_are_can_be_changed_and_changed_back(tmp_path):
    run = read(tmp_path, text("", OHMS))
    project = with_runs(Project(), [run])
    for values, expected in [("resistance", RATIOS), ("conductance", 1 / RATIOS), ("level", OHMS)]:
        project = with_values(project, [run.id], values)
        np.testing.assert_allclose(load_run(project, run.id).ratios, expected, atol=1e-5)
    assert np.allclose(stored_runs(project)[0].peaks, OHMS[-1])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_exported_readings_come_back(tmp_path, suffix):
    cut = simulated_run("Cut")
    cut = replace(cut, times=cut.times[:5], ratios=cut.ratios[:5], state="interrupted")
    runs = [*season(oils=3, days=1)[0], cut, read(tmp_path, text("", OHMS))]
    project, path = with_runs(Project(), runs), tmp_path / f"readings{suffix}"
    write_readings(path, project, stored_runs(project))
    for back, summary in zip(read_runs([path]), stored_runs(project), strict=True):
        for field in ("sample", "replicate", "kind", "state", "simulated", "sensors", "has_levels"):
            assert getattr(back, field) == getattr(summary, field)
        assert back.started == (summary.started and summary.started.replace(microsecond=0))
        np.testing.assert_allclose(back.ratios, load_run(project, summary.id).ratios)


def test_exported_features_get_the_verdicts_of_their_runs(tmp_path):
    runs, _, labels = season(oils=15, days=3)
    runs = [replace(run, simulated=False) for run in runs if run.kind == "sample"]
    study = study_of(
        [*map(features_of, runs[2:])], labels, Settings("fruity", curve_features=False)
    )
    model = train(evaluate(study))
    write_table(tmp_path / "features.csv", features_table(runs))
    back = read_runs([tmp_path / "features.csv"])
    assert [run.sample for run in back] == [run.sample for run in runs]
    expected = verdict(model, features_of(runs[0])).value
    assert expected and verdict(model, features_of(back[0])).value == pytest.approx(expected)


@pytest.mark.parametrize(("heading", "step"), [("Lot", 1), ("Batch no.", 7), ("Vial", 3)])
def test_lot_numbers_in_the_first_column_name_the_rows(tmp_path, heading, step):
    lots = [str(1040 + step * row) for row in range(12)]
    values = np.random.default_rng(0).uniform(1, 9, (12, 3))
    rows = [f"{lot},{a:.3f},{b:.3f},{c:.3f}" for lot, (a, b, c) in zip(lots, values, strict=True)]
    (tmp_path / "lots.csv").write_text("\n".join([f"{heading},S1,S2,S3", *rows]))
    assert [run.sample for run in read_runs([tmp_path / "lots.csv"])] == lots
