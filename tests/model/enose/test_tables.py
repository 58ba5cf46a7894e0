import zipfile

import numpy as np
import pytest

from olfgui.model.enose.tables import read_curves
from olfgui.model.errors import InputError

TIMES = np.arange(60) / 2
RATIOS = 1 + np.outer(-np.expm1(-np.maximum(TIMES - 2, 0) / 5), [3, 0.5, -0.4])
OHMS = np.array([151.2345, 59.5215, 725.8071]) / RATIOS
CLIMATE = np.tile([45.5, 21], (60, 1))


def text(header, *columns, separator=","):
    rows = [separator.join(f"{cell:.6f}" for cell in row) for row in np.column_stack(columns)]
    return "\n".join(filter(None, [header, *rows]))


def read(tmp_path, content, name="wine_R02.csv"):
    (tmp_path / name).write_text(content)
    (run,) = read_curves(tmp_path / name)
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
    (run,) = read_curves(tmp_path / "runs.zip")
    assert run.name == "a.txt" and run.id == read(tmp_path, text("", OHMS)).id


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (text("", OHMS[:4]), "a.csv", "needs 10 readings"),
        (text("", OHMS - 100), "a.csv", "row 1, column B: a negative value"),
        (text("t,A,B,C", TIMES % 15, OHMS), "a.csv", "row 32, column A: the time starts again"),
        (
            text("A,B,C", np.where(TIMES[:, None] > 20, [1, np.nan, 1], 1) * OHMS),
            "a.csv",
            "row 43, column B",
        ),
        ("PK", "a.zip", "damaged"),
    ],
    ids=range(5),
)
def test_what_is_no_curve_is_refused(tmp_path, content, name, cause):
    with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
        read(tmp_path, content, name)
