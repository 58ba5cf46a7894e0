import csv
import zipfile

import numpy as np
import pytest

from olfgui.cli.main import run
from tests.model.enose.models.oils import season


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
    assert result["score"] < result["baseline"] and result["metric"] == "mean absolute error"
    assert (result["runs"], result["samples"], result["across_days"]["runs"]) == (28, 14, 28)
    assert result["dropped_sensors"] == ["W6S"] and "W5S" in result["smallest_set"]
    assert result["paper"]["Lasso"]["test"] < result["paper"]["Baseline"]["test"]
    assert command(*arguments, "--group", "file")["samples"] == 28


def test_bad_input(refusal, oils):
    arguments = "enose", "evaluate", oils, "--labels", oils / "labels.csv", "--target"
    assert 'labels.csv: there is no column "bitter"' in refusal(*arguments, "bitter")
    assert "Not enough data: the runs form 2 groups" in refusal(
        *arguments, "fruity", "--group", "day"
    )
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
        expected = [(max(c, key=lambda v: max(v, 1 / v)), c[-1]) for c in curves]
        assert list(map(float, values)) == list(np.ravel(expected))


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
