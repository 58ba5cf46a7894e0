import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from olfgui.cli.main import is_command, run
from olfgui.model.data.edits import Edits
from olfgui.model.project import Project, ProjectFile
from tests.tables import dataset_of, families, write_csv

VALUES = families(60)
NAMES = [f"d{column}" for column in range(13)]


@pytest.fixture
def table(tmp_path):
    return write_csv(tmp_path / "means.csv", VALUES[:45])


def test_inspect_and_its_means(command, table, tmp_path):
    found = command("inspect", table, "--means", tmp_path / "out.csv")
    wanted = {"kind": "profiles", "samples": 45, "assessors": 0, "missing": 0, "problems": []}
    assert wanted.items() <= found.items() and found["descriptors"] == NAMES
    np.testing.assert_allclose(
        pd.read_csv(tmp_path / "out.csv", index_col=0), VALUES[:45], atol=1e-6
    )


def test_inspect_joins_files_on_a_stated_scale_and_lists_what_it_left_out(command, tmp_path):
    paths = [tmp_path / "monday.csv", tmp_path / "friday.csv"]
    for path, products in zip(paths, ("AB", "CD"), strict=True):
        rows = [f"{j},{p},{j + 20},{j},{3 * j}" for j in range(1, 5) for p in products]
        path.write_text("\n".join(["Judge,Product,Age,Sweet,Sour", *rows]))
    found = command("inspect", *paths, "--scale", "0", "10")
    assert (found["samples"], found["assessors"], found["missing"]) == (4, 4, 4)
    assert (found["scale"], list(found["left_out"])) == ([0, 10], ["Age"])


def test_inspect_keeps_assessors_names_to_itself(command, tmp_path):
    people = ["a.taster@lab.example", "second@lab.example"]
    rows = [
        f"{person.upper() if (at, person) == (3, people[0]) else person},{product},{at},{at % 3}"
        for person in people
        for at, product in enumerate("ABCD")
    ]
    path = tmp_path / "raw.csv"
    path.write_text("\n".join(["assessor,product,sweet,sour", *rows]))
    found = command("inspect", path)
    assert "nearly the same name" in found["problems"][0]
    assert "lab.example" not in json.dumps([found, command("panel", path)]).lower()
    assert "lab.example" in command("inspect", path, "--names")["problems"][0]


def test_real_files(command, real_data):
    assert command("inspect", "dravnieks")["samples"] == 144
    anova = command("panel", real_data / "panels" / "Data_Bread.xlsx")["anova"]
    assert anova["Salt-t"]["f_product"] == pytest.approx(57.11, abs=0.005)
    named = ["--sample", "ProductName", "--assessor", "NJ", "--replicate", "NR"]
    anova = command("panel", real_data / "panels" / "torriDAFinal.csv", *named)["anova"]
    assert anova["Jam"]["f_product"] == pytest.approx(7.60, abs=0.005)


@pytest.mark.parametrize(
    "name", ["Data_Bread.xlsx", "cata.csv", "chocolat.csv", "desc_cocktail.csv", "torriDAFinal.csv"]
)
def test_popd_on_the_panel_files(command, real_data, name):
    path = real_data / "panels" / name
    found = command("popd", path)
    assert sorted(found["primary"] + found["redundant"]) == sorted(
        command("inspect", path)["descriptors"]
    )
    assert found["method"] == "panel" and len(found["status"]) == len(found["reasons"])
    assert all(found["stability"][name] >= 0.8 for name in found["redundant"])


def test_the_papers_method(command, table):
    found = command(
        "popd", table, "--method", "clustering", "--k", 5, "--ct", 0.65, "--clusterer", "gmm"
    )
    assert sorted(found["centers"]) == sorted(found["primary"]) and len(found["centers"]) == 5
    assert list(found["r"]) == found["redundant"]
    best = command("popd", table, "--method", "clustering", "--regressor", "ridge", "--find-best")
    assert best["best"]["Predictable"] == [len(best["redundant"])] == [8]


def test_from_vocabulary_to_ballot_to_full_profiles(command, table, tmp_path):
    saved, ballot, out = (tmp_path / name for name in ("v.json", "ballot.csv", "full.csv"))
    found = command(
        "popd", table, "--drop", 6, "--must-keep", "d0", "--save", saved, "--ballot", ballot
    )
    assert len(found["redundant"]) == 6 and "d0" in found["primary"] and found["expected_r"] > 0.95

    sheet = pd.DataFrame(VALUES[45:], columns=NAMES)[found["primary"]]
    sheet = sheet.assign(Sample=[f"new {row}" for row in range(15)]).reindex(
        columns=pd.read_csv(ballot).columns
    )
    sheet.to_csv(ballot, index=False, sep=";", decimal=",")
    assert command("complete", saved, ballot, "--out", out)["predicted"] == found["redundant"]
    full = pd.read_csv(out, index_col=0)
    assert list(full.index) == list(sheet["Sample"]) and list(full.columns[:13]) == NAMES
    np.testing.assert_allclose(full[NAMES], VALUES[45:], atol=1.1)
    assert command("inspect", out)["descriptors"] == NAMES
    dropped = found["redundant"][0]
    assert (full[f"{dropped} low (predicted)"] < full[dropped]).all()


def test_a_project_stands_for_its_current_dataset_with_its_exclusions(command, tmp_path):
    dataset = replace(dataset_of(VALUES), edits=Edits(excluded=frozenset({("descriptor", "d0")})))
    with ProjectFile.create(tmp_path / "p.olfgui", Project().with_dataset(dataset)) as open_file:
        assert command("inspect", open_file.path)["descriptors"] == NAMES[1:]


@pytest.mark.parametrize("name", ["ballot.xlsx", "ballot.csv"])
def test_an_unfilled_ballot_is_refused(command, refusal, tmp_path, name):
    command("popd", "demo", "--drop", 1, "--ballot", tmp_path / name)
    assert "no rows of data" in refusal("inspect", tmp_path / name)


def test_output_for_people(capsys, table):
    assert run(["popd", str(table)]) == 0
    assert capsys.readouterr().out.startswith(
        "Rate 5 of 13 descriptors; the other 8 follow at r ≥ 0.8."
    )
    assert run(["panel", "demo"]) == 0
    printed = capsys.readouterr().out
    assert "Anonymous Theta needs training" in printed and "simulated" in printed


def test_bad_input_gets_one_line(refusal, table, tmp_path):
    before = table.read_bytes()
    assert "absent.csv: no such file" in refusal("inspect", tmp_path / "absent.csv")
    assert "Judge" in refusal("inspect", table, "--assessor", "Judge")
    assert "means.csv: K is 99" in refusal("popd", table, "--method", "clustering", "--k", 99)
    assert "--k goes with --method clustering" in refusal("popd", table, "--k", 3)
    assert "--threshold" in refusal("popd", table, "--threshold", "nan")
    assert "means.csv" in refusal("panel", table)
    assert "not a vocabulary" in refusal("complete", table, table, "--out", tmp_path / "o.csv")
    assert "also read" in refusal("inspect", table, "--means", table)
    assert "inspect" in refusal("inspekt", table)
    assert table.read_bytes() == before


def test_files_and_catalogue_names_open_the_window():
    assert not any(map(is_command, [[], ["ratings.csv"], ["dravnieks"], ["demo"]]))


def test_the_command_line_never_loads_qt(table):
    script = (
        "import sys; from olfgui.__main__ import main; status = main(); "
        "sys.exit(status or 'PySide6' in sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, "inspect", table, "--json"], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"") and json.loads(done.stdout)["samples"] == 45
