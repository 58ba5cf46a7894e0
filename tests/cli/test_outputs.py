import csv
import re
from argparse import _SubParsersAction
from pathlib import Path

import openpyxl
import pytest

from olfgui.cli.options import parser
from olfgui.cli.paths import NETWORK_OUTPUT, DataName, InputPath, OutputPath, OutputType
from olfgui.model.data.catalogue import catalogue
from olfgui.model.enose.simulation import simulated_run
from olfgui.model.enose.storage import with_runs
from olfgui.model.project import Project, ProjectFile
from olfgui.report.network_files import NETWORK_FORMATS


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def made(name):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("earlier")
    return path


def options_of(verb):
    for action in verb._actions:
        if isinstance(action, _SubParsersAction):
            for each in action.choices.values():
                yield from options_of(each)
        else:
            yield action


def test_every_option_that_names_a_file_says_whether_it_is_read_or_written():
    for option in options_of(parser()):
        name = str(option.metavar or option.dest.upper())
        if option.dest in ("out", "save") or name.startswith("OUT"):
            assert option.type is OutputPath or isinstance(option.type, OutputType), option
        elif option.choices:
            continue
        elif option.type is Path or re.search(r"\.|DATA|PATH|FILE|FOLDER|PROJECT", name):
            assert option.type in (InputPath, DataName) or isinstance(option.type, OutputType)
    assert set(NETWORK_OUTPUT.suffixes) == set(NETWORK_FORMATS)


@pytest.mark.parametrize(
    "line",
    [
        "network data --out data/behavior.csv",
        "network data --out data/../data/molecules.csv",
        "network demo --language data/molecules.csv --out link.csv",
        "inspect link.csv --means data/molecules.csv",
        "inspect data/behavior.csv --means hard.csv",
        "predict --train demo --for x.csv --also data --out link.csv",
        "complete data/behavior.csv demo --out hard.csv",
        "design match --palette p.csv --target link.csv --out data/molecules.csv",
        "smell hard.csv --out o.csv --distances data/behavior.csv",
        "enose features . --out data/behavior.csv",
    ],
)
def test_an_output_never_replaces_an_input(refusal, line):
    files = made("data/behavior.csv"), made("data/molecules.csv")
    Path("hard.csv").hardlink_to(files[0])
    Path("link.csv").symlink_to(files[1])
    assert "is also read" in refusal(*line.split())
    assert {file.read_text() for file in files} == {"earlier"}


def test_the_catalogues_data_are_not_replaced(refusal, monkeypatch, tmp_path):
    monkeypatch.setenv("OLFGUI_DATA", str(tmp_path))
    entry = catalogue()["dravnieks"]
    files = [made(Path(entry.folder, name)) for name in entry.files]
    assert "is also read" in refusal("inspect", "dravnieks", "--means", files[0])


def test_an_earlier_output_is_replaced(command):
    for name in ("demo/means.csv", "means", "means.txt", "means.2027"):
        command("inspect", "demo", "--means", made(name))
        assert Path(name).read_text("utf-8").startswith("Sample")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("smell f.csv --out o.csv --distances ./O.csv", "two outputs"),
        ("popd absent --save v --ballot v", "two outputs"),
        ("inspect absent --means project.csv", "is an olfgui project"),
        ("inspect absent --means protected.csv", "write-protected"),
        ("inspect absent --means no/m.csv", "folder does not exist"),
        ("inspect absent --means m.pdf", "must end in .csv or .xlsx"),
        ("enose export absent --out b.olfgui", "must end in .csv or .xlsx"),
        ("popd absent --save v.xlsx", "must end in .json"),
        ("network absent --out g.xlsx", "must end in .graphml"),
    ],
)
def test_a_bad_output_is_refused_before_anything_is_read(refusal, line, cause):
    ProjectFile.create(Path("a.olfgui"), Project()).close()
    Path("a.olfgui").rename("project.csv")
    made("protected.csv").chmod(0o444)
    assert cause in refusal(*line.split())


def test_readings_as_a_workbook_are_those_of_the_csv_file(command):
    runs = [simulated_run(sample, seed=seed) for seed, sample in enumerate(["oil", "air"])]
    ProjectFile.create(Path("a.olfgui"), with_runs(Project(), runs)).close()
    for name in ("r.csv", "r.XLSX"):
        command("enose", "export", "a.olfgui", "--out", name)
    header, *rows = openpyxl.load_workbook("r.XLSX").active.values
    wanted_header, *wanted = csv.reader(Path("r.csv").read_text("utf-8").splitlines())
    assert list(header) == wanted_header and rows
    for row, texts in zip(rows, wanted, strict=True):
        for cell, text in zip(row, texts, strict=True):
            if isinstance(cell, int | float):
                assert cell == pytest.approx(float(text))
            else:
                assert (cell or "") == text
