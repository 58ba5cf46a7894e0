import csv
import zipfile
from datetime import timedelta

import numpy as np
import pytest

from olfgui.cli.main import run
from olfgui.model.enose.storage import with_labels, with_runs
from olfgui.model.project import Project, ProjectFile
from tests.model.enose.models.oils import drifted_classes, season
from tests.noses import MORNING, oil, write_nos


@pytest.fixture(scope="module")
def oils(tmp_path_factory):
    """A folder of curve tables, with their labels among them."""
    folder = tmp_path_factory.mktemp("oils")
    runs, _, labels = season(oils=14, days=2)
    rows = ["file;Fruity;day"]
    for each in runs:
        if each.kind == "sample":
            name = f"{each.sample}{each.replicate:04}.csv"
            np.savetxt(
                folder / name, each.ratios, "%.4f", ",", header=",".join(each.sensors), comments=""
            )
            rows.append(
                f"{name};{labels['fruity'][each.id].replace('.', ',')};{each.started:%d.%m.%Y}"
            )
    (folder / "labels.csv").write_text("\n".join(rows))
    return folder


def test_evaluate_a_number(command, oils):
    arguments = "enose", "evaluate", oils, "--labels", oils / "labels.csv", "--target", "fruity"
    result = command(*arguments, "--sensors", "--paper")
    assert 1 > result["score"] > 0.5 > 0 > result["baseline"] and result["metric"] == "r2"
    assert result["mean_absolute_error"] < result["baseline_error"]
    assert (result["runs"], result["samples"], result["across_days"]["runs"]) == (28, 14, 28)
    assert result["dropped_sensors"] == ["W6S"] and "W5S" in result["smallest_set"]
    assert result["paper"]["Lasso"]["test"] < result["paper"]["Baseline"]["test"]
    assert command(*arguments, "--group", "file")["samples"] == 28


def test_bad_input(refusal, oils):
    arguments = "enose", "evaluate", oils, "--labels", oils / "labels.csv", "--target"
    assert 'labels.csv: there is no column "bitter"' in refusal(*arguments, "bitter")
    curve = oils / "Oil 010001.csv"
    assert "is also read" in refusal("enose", "features", oils, "--out", curve)


def test_features_of_the_real_pen3_files(command, real_data, tmp_path):
    folder = real_data / "enose/pen3-fruit"
    assert command("enose", "features", folder, "--out", tmp_path / "out.csv")["runs"] == 164
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["file", *(f"S{n}{kind}" for n in range(1, 11) for kind in "MF")]
    for name, *values in rows[::20]:
        lines = next(folder.glob(f"*/{name}")).read_text().split("[Data]")[1].splitlines()[2:]
        curves = np.loadtxt(lines)[:, :10].T
        peaks, finals = np.array(values, float).reshape(-1, 2).T
        assert list(peaks) == [max(c, key=lambda v: max(v, 1 / v)) for c in curves]
        # The last reading, or one shortly before the sample was pulled.
        assert list(finals) in curves.T[len(curves.T) // 2 :].tolist()


def test_the_fruit_goes_with_the_day(command, real_data, capsys):
    folder = real_data / "enose/pen3-fruit"
    arguments = [
        "enose",
        "evaluate",
        str(folder),
        "--labels",
        str(folder / "index.csv"),
        "--target",
        "label",
    ]
    result = command(*arguments)
    assert result["score"] == result["across_days"]["score"] < 0.2
    assert result["across_days"]["runs"] == 66 and result["same_days"]["score"] > 0.97
    assert "goes with the day" in result["warnings"][0]
    assert run(arguments) == 0
    assert capsys.readouterr().out.startswith('"label" goes with the day')


def test_wine_with_one_bottle_left_out(command, real_data, tmp_path):
    folder, rows = real_data / "enose/wine", ["file,grade,bottle"]
    for path in folder.glob("*.zip"):
        with zipfile.ZipFile(path) as archive:
            rows += [f"{name},{name[:2]},{name.split('_R')[0]}" for name in archive.namelist()]
    labels = tmp_path / "labels.csv"
    labels.write_text("\n".join(rows))
    result = command(
        "enose", "evaluate", folder, "--labels", labels, "--target", "grade", "--group", "bottle"
    )
    assert (result["runs"], result["samples"], result["baseline"]) == (235, 22, 0.6)
    assert result["score"] >= 0.97 and "clean air alone" in result["warnings"][0]


def test_two_groups_are_enough(command, oils):
    arguments = "--labels", oils / "labels.csv", "--target", "fruity", "--group", "day"
    result = command("enose", "evaluate", oils, *arguments, "--sensors")
    assert result["samples"] == 2 and result["score"] > result["baseline"]


@pytest.mark.parametrize("name", ["oil{number:04}", "{kind}{number:04}"])
def test_numbered_files_with_a_day_for_each_class_score_the_baseline(command, tmp_path, name):
    rows = ["file,kind"]
    for number, kind in enumerate(["good"] * 7 + ["bad"] * 5):
        file = name.format(number=number, kind=kind) + ".nos"
        write_nos(tmp_path / file, oil(number, started=MORNING + timedelta(kind == "bad", number)))
        rows.append(f"{file},{kind}")
    (labels := tmp_path / "labels.csv").write_text("\n".join(rows))
    result = command("enose", "evaluate", tmp_path, "--labels", labels, "--target", "kind")
    assert result["score"] == result["baseline"] == pytest.approx(7 / 12) and not result["tested"]
    assert ("named after their classes" in str(result["warnings"])) == ("kind" in name)


def test_a_readme_among_the_curves_is_passed_over(command, oils, tmp_path):
    (tmp_path / "README.txt").write_text("Oils\nof 2024")
    (tmp_path / "oil.csv").write_bytes((oils / "Oil 010001.csv").read_bytes())
    assert command("enose", "features", tmp_path, "--out", tmp_path / "out.csv")["runs"] == 1


def test_replicates_of_too_few_samples_are_refused(refusal, tmp_path):
    rows = ["file,fruity"]
    for number in range(20):
        write_nos(tmp_path / (file := f"oil{number % 5}_R{number}.nos"), oil(number))
        rows.append(f"{file},{number % 5}.5")
    (labels := tmp_path / "labels.csv").write_text("\n".join(rows))
    said = refusal("enose", "evaluate", tmp_path, "--labels", labels, "--target", "fruity")
    assert "5 samples" in said and "--group file" in said


def test_a_table_of_samples_brings_its_label_which_is_no_sensor(command, tmp_path):
    rng = np.random.default_rng(0)
    rows = [f"Oil {n},{','.join(f'{x:.3f}' for x in rng.uniform(1, 9, 4))}" for n in range(24)]
    (tmp_path / "oils.csv").write_text("\n".join(["oil,CO,VOC,NH3,fruity", *rows]))
    result = command("enose", "evaluate", tmp_path / "oils.csv", "--target", "fruity", "--sensors")
    assert result["samples"] == 24 and result["score"] < 0.3
    assert "fruity" not in result["smallest_set"] and "levels" in result["notes"][0]


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def test_train_on_a_project_and_apply_to_a_number(command, tmp_path):
    runs, _, labels = season(oils=14, days=2)
    project = with_labels(with_runs(Project(), runs[:16]), labels)
    ProjectFile.create(tmp_path / "day 1.olfgui", project).close()
    ProjectFile.create(
        tmp_path / "all.olfgui", with_labels(with_runs(project, runs), labels)
    ).close()
    model, out = tmp_path / "model", tmp_path / "out.csv"
    trained = command(
        "enose", "train", tmp_path / "all.olfgui", "--target", "fruity", "--out", model
    )
    assert command("enose", "apply", model, tmp_path / "day 1.olfgui", "--out", out)["runs"] == 16
    row = rows_of(out)[5]
    assert float(row["low"]) < float(row["verdict"]) < float(row["high"])
    assert row["model"] == trained["model"] and "left it out" in row["reason"]


def test_apply_a_table_with_known_runs(command, refusal, tmp_path):
    taught, later, truth = drifted_classes()
    for name, runs in (("old.csv", taught), ("new.csv", later)):
        lines = [
            f"{r.sample},{ord(truth[r.id])}," + ",".join(map(str, 100 * r.peaks)) for r in runs
        ]
        (tmp_path / name).write_text("\n".join(["name,gas,a,b,c,d,e,f,g,h,i,j", *lines]))
    known = [f"{run.sample},{ord(truth[run.id])}" for run in later[:6]]
    (tmp_path / "known.csv").write_text("\n".join(["name,label", *known]))
    model, out = tmp_path / "model", tmp_path / "out.csv"
    command("enose", "train", tmp_path / "old.csv", "--target", "gas", "--out", model)
    apply = "enose", "apply", model, tmp_path / "new.csv", "--out", out
    assert command(*apply)["unknown"] == 30 and "unlike" in rows_of(out)[0]["reason"]
    assert command(*apply, "--known", tmp_path / "known.csv")["known"] == 6
    expected = [(run.sample, str(ord(truth[run.id]))) for run in later]
    assert [(row["name"], row["verdict"]) for row in rows_of(out)] == expected
    assert "no e-nose model" in refusal("enose", "apply", tmp_path / "old.csv", *apply[3:])
