"""Files as perfumers and instruments write them, imported into a project."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from olfgui.cli.main import run
from olfgui.model.data.column_roles import Change, RoleChoices, read_with_roles
from olfgui.model.data.reading import AmbiguousFile, Document
from olfgui.model.mixture import reading, storage, work_out
from olfgui.model.mixture.limit_checks import check_limits
from olfgui.model.progress import silent
from olfgui.model.project import Project

CASES = Path(__file__).parent / "cases"
PALETTE = reading.PALETTE_TABLE, reading.import_palette
FORMULAS = reading.FORMULA_TABLE, reading.import_formulas
LIMITS = reading.LIMIT_TABLE, reading.import_limits
COMPOSITIONS = reading.COMPOSITION_TABLE, reading.import_compositions


class Lab:
    def __init__(self):
        self.project = Project()

    def load(self, what, source, roles=(), **answers):
        """`source` is a path, the name of a case, or the text of a file."""
        if isinstance(source, str):
            source = Document("table.csv", source.encode()) if "\n" in source else CASES / source
        choices = RoleChoices(roles=roles, answers=tuple(answers.items()))
        read = read_with_roles(source, what[0], partial(what[1], self.project), choices)
        self.project = read.value.edit(self.project, silent).project
        return read

    @property
    def palette(self):
        return storage.load_palette(self.project).palette

    @property
    def formulas(self):
        return [saved.formula for saved in storage.load_formulas(self.project).values()]

    @property
    def compositions(self):
        stored = storage.load_palette(self.project, storage.COMPOSITIONS).palette.materials
        return {m.name: {p.name: round(100 * p.share, 3) for p in m.parts} for m in stored}

    def neat_grams(self, at=-1):
        lines = self.formulas[at].lines
        bottles = [self.palette.get(line.material) for line in lines]
        return [n.grams * n.dilution * b.dilution for n, b in zip(lines, bottles, strict=True)]

    def checks(self, model):
        bench = work_out(self.palette, model, storage.load_limits(self.project))
        return {check.name: check for check in check_limits(bench, self.formulas[-1])}


@pytest.fixture
def lab():
    return Lab()


def test_plain_lists_of_names(lab):
    lab.load(PALETTE, "names_only.csv")
    assert lab.palette.names == ("Benzyl Acetate", "Ethyl Maltol", "Rose Oxide", "Musk Ketone")
    read = reading.read_palette(CASES / "names_with_dilutions.csv").value
    assert [material.dilution for material in read.materials] == [0.1, 0.1, 0.01, 1, 0.1]


@pytest.mark.parametrize(
    "names", [["Benzyl Acetate", "Rose Oxide", "Musk Ketone"], ["Hedione", "Iso E Super", "Calone"]]
)
def test_a_list_with_no_header_loses_no_name(lab, names):
    lab.load(PALETTE, "\n".join(names))
    assert list(lab.palette.names) == names


def test_a_price_list_changes_only_prices_and_says_so(lab, model):
    lab.load(PALETTE, "palette.csv")
    lab.load(FORMULAS, "formulas.csv")
    before, neat = lab.palette, lab.neat_grams(0)
    read = lab.load(PALETTE, "price_update.csv").value
    assert read.sentence == "3 materials: 3 changed."
    assert read.changes == (
        Change("Damascenone", "Price per kg", "25.00", "27.00"),
        Change("Ambroxan", "Price per kg", "65.00", "70.00"),
        Change("Bergamot Oil FCF", "Price per kg", "140.00", "155.00"),
    )
    assert lab.neat_grams(0) == neat and lab.palette.names == before.names
    assert lab.palette.get("Damascenone").cas == "23696-85-7"


def test_another_dilution_of_a_bottle_is_asked_about(lab):
    lab.load(PALETTE, "Name,CAS,Dilution\nIndole,120-72-9,1%\n")
    update = "Name,Dilution,Price/kg\nIndole,100%,90\n"
    with pytest.raises(AmbiguousFile, match="bottles=add"):
        lab.load(PALETTE, update)
    lab.load(PALETTE, update, bottles="add")
    assert [(m.name, m.cas, m.dilution, m.price) for m in lab.palette.materials] == [
        ("Indole", "120-72-9", 0.01, None),
        ("Indole 100%", "120-72-9", 1, 90),
    ]


def test_numbers_that_are_no_ratings_make_no_profile(lab):
    read = lab.load(PALETTE, "palette_with_other_columns.csv")
    assert not any(material.profile or material.words for material in lab.palette.materials)
    assert [c.heading for c in read.columns if c.role != "detail"] == ["Name", "CAS", "Strength"]
    lab.load(PALETTE, "Name,Floral,Woody,Sweet,Allergen\nNerol,8,1,3,1\nCedrol,0,9,1,0\n")
    assert lab.palette.get("Nerol").profile == (("Floral", 8), ("Woody", 1), ("Sweet", 3))


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("Product,Pack size,Price (€)\nNerol,100 g,6\nNerol,1 kg,40\nCitral,500 g,10\n", {}),
        ("Item,Size,Unit,Price\nNerol,100,g,6\nCitral,1,kg,20\n", {}),
        ("Item,Unit,Price\nNerol,g,0.06\nCitral,kg,20\n", {}),
        ("Name;Inventory (g);Cost (per gram)\nNerol;5;0,06\nCitral;9;0,02\n", {}),
        ("Name,Price 10g,Price 1kg\nNerol,0.6,40\nCitral,0.2,9\n", {}),
        ("Product,100 g\nNerol,$6\nCitral,$2\n", {}),
        ("Name,Cost\nNerol,0.06\nCitral,0.02\n", {"price": "1"}),
        ("Name,Quantity,Price\nNerol,500 g,30\nCitral,2 kg,40\n", {"price": "stock"}),
    ],
)
def test_prices_for_other_masses(lab, text, answers):
    if answers:
        with pytest.raises(AmbiguousFile, match="how much is a price"):
            lab.load(PALETTE, text)
    lab.load(PALETTE, text, **answers)
    assert [material.price for material in lab.palette.materials] == approx([60, 20])


def test_purity_is_the_dilution_and_concentration_is_not(lab, model):
    lab.load(LIMITS, "limits.csv")
    lab.load(FORMULAS, "formula_with_purity.csv")
    assert lab.neat_grams() == approx([6, 2, 0.02])
    geraniol = lab.checks(model)["Geraniol"]
    assert (geraniol.share, geraniol.status) == (approx(0.2), "over")


@pytest.mark.parametrize(
    ("text", "answer", "neat"),
    [
        (
            "Name,Dilution (%),Weight (g),Rel %,Abs %\nA,100,6,96.8,75\nB,10,2,3.2,2.5\n",
            "",
            [6, 0.2],
        ),
        ("Material,Grams,Concentration\nA,6,75\nB,2,25\n", "", [6, 2]),
        ("Material,Concentration\nA,75%\nB,25%\n", "", [75, 25]),
        ("Material,Grams,Conc.\nA,6,100\nB,2,10\n", "", [6, 0.2]),
        ("Material,Grams,Purity %\nA,6,98\nB,2,95\n", "", [6, 2]),
        ("Material,Grams,Concentration\nA,6,12.4\nB,2,0.4\n", "Concentration=other", [6, 2]),
        ("Material,%,Grams\nA,100,6\nB,10,2\n", "%=dilution", [6, 0.2]),
        ("Material,Sol.,Grams\nA,,6\nB,10%,2\n", "Sol.=dilution", [6, 0.2]),
        ("Material,Strength,Grams\nA,100,6\nB,10,2\n", "Strength=dilution", [6, 0.2]),
        ("Material,Dilution,Abs %\nA,100,90\nB,10,1\n", "amounts=neat", [90, 1]),
        ("Material,Formula,Grams\nA,C10H18O,6\nB,C8H8O3,2\n", "", [6, 2]),
        ("Formula,Material,Grams\nRose,A,6\nrose.,B,2\n", "spellings=one", [6, 2]),
        ("Material,ml,Density\nA,6,0.9\nB,2,1.1\n", "", [5.4, 2.2]),
        ("Material,Drops\nA,6\nB,2\n", "drop=0.02", [0.12, 0.04]),
        ("Material,Grams\nTop notes,\nA,6\nBase notes,\nB,2\nTotal,8\n", "", [6, 2]),
        ("Hedione,6\nIso E Super,2\nCalone,1\n", "", [6, 2, 1]),
    ],
)
def test_layouts_of_formulas(lab, text, answer, neat):
    choices = RoleChoices()
    if answer:
        with pytest.raises(AmbiguousFile) as asked:
            lab.load(FORMULAS, text)
        choices = next(a.choices for a in asked.value.question.answers if answer in a.option)
    read = lab.load(FORMULAS, text, choices.roles, **dict(choices.answers))
    assert lab.neat_grams() == approx(neat)
    assert not [problem for problem in read.problems if problem.kind != "note"]


def test_volumes_are_asked_about(lab):
    with pytest.raises(AmbiguousFile, match="What does 1 ml weigh"):
        lab.load(FORMULAS, "formula_in_ml.csv")
    lab.load(FORMULAS, "formula_in_ml.csv", milliliter="0.9")
    assert lab.neat_grams() == approx([5.4, 1.8, 0.018])


def test_a_blank_dilution_is_asked_about(lab):
    lab.load(PALETTE, "palette.csv")
    with pytest.raises(AmbiguousFile, match="Ambroxan has no dilution here"):
        lab.load(FORMULAS, "formula_blank_dilution.csv")
    lab.load(FORMULAS, "formula_blank_dilution.csv", blank="neat")
    assert lab.neat_grams() == approx([50, 5, 0.2])
    assert lab.palette.get("Ambroxan 100%").cas == "6790-58-5"


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Rose,\nMaterial,Grams\nA,6\nB,2\n,\nLily,\nMaterial,Grams\nA,1\nC,3\n", ["Rose", "Lily"]),
        ("Material,Grams (v1),Grams (v2)\nA,6,1\nB,2,3\n", ["Grams (v1)", "Grams (v2)"]),
    ],
)
def test_several_formulas_in_one_sheet_stay_apart(lab, text, names):
    lab.load(FORMULAS, text, tables="several")
    assert [formula.name for formula in lab.formulas] == names
    assert (lab.neat_grams(0), lab.neat_grams(1)) == ([6, 2], [1, 3])


def test_a_prohibited_kind_is_prohibited_and_conditional_rows_are_no_bans(lab, model):
    lab.load(LIMITS, "limits_mixed_rows.csv")
    wild, garden, tar, traceol = storage.load_limit_tables(lab.project)[0].limits
    assert (wild.cas, wild.most) == (("106-24-1",), (0, 0))
    assert (garden.cas, garden.most) == (("78-70-6",), (0.0002, 0.0005))
    assert tar.most == traceol.most == (None, None) and tar.condition and traceol.condition
    lab.load(FORMULAS, "formula_of_prohibited_kind.csv")
    check = lab.checks(model)[wild.name]
    assert (check.most, check.status) == (0, "over")


def test_a_second_table_of_limits_may_update_the_first(lab):
    lab.load(LIMITS, "Name,CAS,Category 1,Category 4\nCitral,5392-40-5,0.1,0.6\nNerol,,1,2\n")
    update = "Name,Category 4\ncitral,0.5\n"
    with pytest.raises(AmbiguousFile, match="others=keep"):
        lab.load(LIMITS, update)
    read = lab.load(LIMITS, update, others="keep").value
    assert read.changes == (Change("Citral", "Category 4", "0.6%", "0.5%"),)
    citral, nerol = storage.load_limit_tables(lab.project)[0].limits
    assert (citral.cas, citral.most, nerol.most) == (("5392-40-5",), (0.001, 0.005), (0.01, 0.02))


def test_the_real_overview_of_standards(real_data):
    path = real_data / "limits/ifra-51st-amendment-ifra-standards-overview.xlsx"
    read = reading.read_limits(path)
    assert [problem.kind for problem in read.problems] == ["note"]
    assert len(read.value.categories) == 18
    by_cas = {cas: limit for limit in read.value.limits for cas in limit.cas}
    assert set(by_cas["90131-43-4"].most) == {0}  # Tagetes erecta
    assert by_cas["91722-29-1"].most[3] == by_cas["8016-84-0"].most[3] == approx(1e-4)
    cade, safrole = by_cas["8013-10-3"], by_cas["94-59-7"]
    assert set(cade.most) == {None} and "rectified" in cade.condition and not cade.banned_as_such
    assert set(safrole.most) == {None} and safrole.banned_as_such
    assert by_cas["80-54-6"].most[:4:3] == (0, approx(0.014))
    assert sum(set(limit.most) == {0} for limit in read.value.limits) == 68 + 2


def test_constituents_keep_their_cas_numbers(lab):
    fenwort, marsh = reading.read_compositions(CASES / "constituents.csv").value
    assert [(p.cas, p.share) for p in fenwort.parts] == [("106-24-1", 0.4), ("78-70-6", 0.55)]
    assert marsh.name == "Marsh oil"


PEEL = {"Limonene": 70, "Linalool": 20, "Geraniol": 10}
BUD = {"Eugenol": 80, "Vanillin": 15, "Linalool": 5}


def peak_rows(line, peaks):
    rows = enumerate(peaks.items(), 1)
    return "".join(line.format(n=n, name=name, pct=pct) + "\n" for n, (name, pct) in rows)


def two_runs(above, line):
    runs = {"peel": PEEL, "bud": BUD}.items()
    return "".join(above.format(run=run) + peak_rows(line, peaks) for run, peaks in runs)


@pytest.mark.parametrize(
    "source",
    [
        "peaks_two_runs.txt",
        "peaks_component_area.csv",
        two_runs("Sample: {run}\nCompound,Area %\n", "{name},{pct}"),
        two_runs("Sample Name,{run}\nName,Area\n", "{name},{pct}00"),
        two_runs(
            "Data File,D:\\MSD\\{run}.D\n\nPk#,RT,Area Pct,Library/ID,Ref,CAS,Qual\n",
            '{n},{n}.52,{pct},"{name}",15{n},,9{n}',
        ),
        two_runs(
            "[Header]\nData File Name\t{run}.qgd\n\n[MC Peak Table]\n"
            "Peak#\tRet.Time\tArea\tConc.\tName\n",
            "{n}\t{n}.5\t{pct}0\t0.000\t{name}",
        )
        + "\n[MS Spectrum]\nm/z\tAbsolute\tRelative\tx\ty\n41\t500\t12\t1\t2\n",
        "No,Compound,RI,peel,bud\n1,Limonene,1030,70,-\n2,Linalool,1100,20,5\n"
        "3,Geraniol,1250,10,\n4,Eugenol,1356,,80\n5,Vanillin,1400,n.d.,15\n",
        "File,Compound,Area\n"
        + peak_rows("peel,{name},{pct}", PEEL)
        + peak_rows("bud,{name},{pct}", BUD),
    ],
)
def test_two_runs_are_two_compositions(lab, source):
    read = lab.load(COMPOSITIONS, source)
    assert lab.compositions == {"peel": PEEL, "bud": BUD}
    assert not read.problems


@pytest.mark.parametrize(
    "text",
    [
        "Pk#,RT,Area%,Library/ID,CAS#\n"
        + peak_rows("{n},{n}.1,{pct},C:\\Database\\NIST11.L,\n,,,{name},\n,,,Camphene,", PEEL),
        "Compound,Area %\nMonoterpene hydrocarbons,70\nLimonene,70\n"
        "Oxygenated monoterpenes,30\nLinalool,20\nGeraniol,10\n",
        "No.,Peakname,Ret.Time,Rel.Area,Amount\n,,min,%,\n"
        + peak_rows("{n},{name},{n},{pct},n.a.", PEEL),
        "Constituent,Min %,Max %\n" + peak_rows("{name},5,{pct}", PEEL),
    ],
)
def test_layouts_of_one_composition(lab, text):
    lab.load(COMPOSITIONS, text)
    assert lab.compositions == {"table": PEEL}


def test_runs_pasted_under_one_header_and_a_header_on_each_page(lab):
    line, header = "{n}.5,{name},{pct}", "RT,Compound,Area %\n"
    lab.load(COMPOSITIONS, header + peak_rows(line, PEEL) + peak_rows(line, BUD))
    assert lab.compositions == {"table 1": PEEL, "table 2": BUD}
    lab.load(COMPOSITIONS, f"{header}1,Limonene,70\n2,Linalool,20\n{header}3,Geraniol,10\n")
    assert lab.compositions["table"] == PEEL


def test_a_column_that_tells_repeated_compounds_apart_is_asked_about(lab):
    text = "Origin,Compound,Area %\n" + "".join(
        peak_rows(origin + ",{name},{pct}", PEEL) for origin in ("Sicily", "Spain")
    )
    with pytest.raises(AmbiguousFile, match="--column Origin=run"):
        lab.load(COMPOSITIONS, text)
    lab.load(COMPOSITIONS, text, (("Origin", "run"),))
    assert lab.compositions == {"Sicily": PEEL, "Spain": PEEL}


def test_a_formula_in_random_layouts_is_read_rightly_or_asked_about():
    asked = 0
    for seed in range(100):
        rng, lab = np.random.default_rng(seed), Lab()
        grams, percent = rng.uniform(0.1, 50, 6).round(2), rng.choice([100, 100, 10, 1], 6)
        neat = grams * percent / 100
        columns = {
            rng.choice(["Material", "Ingredient", "Name", "Rohstoff"]): list("UVWXYZ"),
            rng.choice(["Grams", "Weight (g)", "Quantity", "Menge"]): grams,
            rng.choice(
                ["Dilution", "Dilution %", "Purity %", "Conc.", "Solution %", "Cut (%)"]
            ): percent,
        }
        distractions = {
            "Concentration 100%": (100 * neat / grams.sum()).round(3),
            "Weight %": (100 * grams / grams.sum()).round(2),
            "Cost (€)": rng.uniform(0, 9, 6).round(2),
            "No.": range(1, 7),
            "Note": rng.choice(["Top", "Heart", "Base"], 6),
            "Parts per 1000": (1000 * grams / grams.sum()).round(1),
        }
        columns |= {name: cells for name, cells in distractions.items() if rng.random() < 0.4}
        order = rng.permutation(list(columns))
        rows = [order, *zip(*(columns[name] for name in order), strict=True)]
        try:
            lab.load(FORMULAS, "".join(";".join(map(str, row)) + "\n" for row in rows))
        except AmbiguousFile:
            asked += 1
        else:
            assert lab.neat_grams() == approx(neat), seed
    assert asked <= 30


def test_a_ban_as_such_spares_the_trace_in_a_natural(lab, model):
    note = "Safrole as such should not be used. Traces in naturals are accepted."
    header = "Name,CAS,Type,Prohibited ingredients: notes,Category 4"
    lab.load(LIMITS, f"{header}\nSafrole,94-59-7,PROHIBITION_RESTRICTION,{note},See Notebox\n")
    lab.load(
        PALETTE,
        "Name,CAS,Composition\nSafrole,94-59-7,\nNutmeg oil,8008-45-5,Safrole 2%\nMix,,Safrole 1\n",
    )
    for material, status in (("Nutmeg oil", "unknown"), ("Safrole", "over"), ("Mix", "over")):
        lab.load(FORMULAS, f"Material,Grams\n{material},1\n")
        check = lab.checks(model)["Safrole"]
        assert (check.status, check.condition) == (status, note)


@pytest.mark.parametrize("order", [1, -1])
def test_a_limit_counts_the_constituents_of_a_natural(lab, model, order):
    lab.load(LIMITS, "limits.csv")
    files = (COMPOSITIONS, "constituents.csv"), (FORMULAS, "formula_of_one_natural.csv")
    for what, file in files[::order]:
        lab.load(what, file, palette="yes")
    geraniol = lab.checks(model)["Geraniol"]
    assert (geraniol.share, geraniol.status) == (approx(0.4), "over")


def test_the_command_line_says_what_settles_a_question(tmp_path, capsys, monkeypatch):
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    command = ["smell", str(CASES / "formula_in_ml.csv"), "--out", str(tmp_path / "out.csv")]
    assert run(command) == 2
    assert "--answer milliliter=0.9" in capsys.readouterr().err
    assert run([*command, "--answer", "milliliter=0.9"]) == 0
    assert 'Column "Profile": left out' in capsys.readouterr().out
