"""format_1.json holds records as they were released. It must never be written anew."""

import json
from dataclasses import replace
from pathlib import Path

from olfgui.model import mixture
from olfgui.model.json_text import json_text
from olfgui.model.mixture import Formula, Line, Material, Palette, Part, TargetProfile, storage
from olfgui.model.mixture.formula import FormulaVersions
from olfgui.model.mixture.materials import UseLimit, UseLimits
from olfgui.model.mixture.storage import MixtureSettings, SavedFormula
from olfgui.model.project import Project, ProjectFile, Record

OIL = Material(
    "Clove oil", parts=(Part("Eugenol", 0.8, "97-53-0"), Part("Base", 0.1, stocked=True))
)
PALETTE = Palette(
    (
        Material(
            "Vanillin", "121-33-5", "COc1cc(C=O)ccc1O", 0.1, "DPG", 8.5, stock=200, limit=0.02
        ),
        Material(
            "Base", strength=3.0, words=("rose", "honey"), profile=(("rose", 2.5),), demo=True
        ),
        OIL,
    ),
    "€",
)
ONION = Material("Onion", parts=(Part("Propanethiol", 1.0, smiles="CCCS"),), presence_only=True)
LIMITS = UseLimits((UseLimit("Eugenol", ("97-53-0",), (0.025, None)),), ("4", "10A"), "4")
FIRST = Formula("Œillet", (Line("Clove oil", 12.5), Line("Base", 1, 0.1, True)), 0.2, "first")
GOALS = (
    None,
    mixture.Match(TargetProfile("mine", (("rose", 3.0),))),
    mixture.Mask((Material("Skatole"), ONION), FIRST, 0.6),
    mixture.Hide(ONION, OIL, 0.2, 0.4),
    mixture.Shift(FIRST, (("rose", 0.3),), 1.2),
    mixture.Replace(FIRST, "Base"),
    mixture.Cheapen(FIRST, 0.3),
    mixture.Shorten(FIRST, 1),
    mixture.Split(OIL),
)
VERSIONS = FormulaVersions(replace(FIRST.scaled(27), note=""), (FIRST,))
FORMULAS = {str(key): SavedFormula(VERSIONS, goal) for key, goal in enumerate(GOALS, 1)}
SETTINGS = MixtureSettings(
    formula="3",
    step=0.001,
    goal="mask",
    malodors=(("molecule", "Skatole"), ("food", "Onion")),
    most_cost=15.0,
    bounds=(("Base", 0.01, 0.5),),
)


def test_the_first_format_reopens_whole(tmp_path):
    stored = json.loads(Path(__file__).with_name("format_1.json").read_text("utf-8"))
    records = {(kind, name): Record(fields) for kind, name, fields in stored}
    ProjectFile.create(tmp_path / "lab.olfgui", Project(records=records)).close()
    with ProjectFile.open(tmp_path / "lab.olfgui") as file:
        project = file.project
    saved = storage.load_palette(project)
    assert (saved.palette, saved.unticked) == (PALETTE, {"Base"})
    assert storage.load_palette(project, storage.COMPOSITIONS).palette.materials == (ONION,)
    assert storage.load_limit_tables(project) == (replace(LIMITS, name="Your table"),)
    assert storage.load_formulas(project) == FORMULAS
    assert storage.load_settings(project) == SETTINGS


def test_the_fields_of_the_first_format_are_still_written():
    project = storage.with_settings(storage.with_limit_tables(Project(), [LIMITS]), SETTINGS)
    project = storage.with_palette(project, storage.SavedPalette(PALETTE, frozenset({"Base"})))
    foods = storage.SavedPalette(Palette((ONION,)))
    project = storage.with_palette(project, foods, storage.COMPOSITIONS)
    for key, saved in FORMULAS.items():
        project = storage.with_formula(project, key, saved)
    written = json_text([[*key, dict(record.fields)] for key, record in project.records.items()])

    def as_far_as(new, old):
        """Without the fields that came later, each of which has a default."""
        if isinstance(old, dict):
            return {name: as_far_as(new[name], value) for name, value in old.items()}
        return list(map(as_far_as, new, old, strict=True)) if isinstance(old, list) else new

    released = Path(__file__).with_name("format_1.json").read_text("utf-8")
    new, old = ({(k, n): fields for k, n, fields in json.loads(t)} for t in (written, released))
    assert new.keys() == old.keys() and as_far_as(new, old) == old


def test_a_palette_that_shrinks_leaves_no_records_behind():
    many = Palette(tuple(Material(f"m{number}") for number in range(450)), "€")
    project = storage.with_palette(Project(), storage.SavedPalette(many))
    project = storage.with_palette(project, storage.SavedPalette(Palette((), "€")))
    assert len(project.records) == 1 and storage.load_palette(project).palette == Palette((), "€")
