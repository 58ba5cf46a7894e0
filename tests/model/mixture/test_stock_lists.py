"""Lists as suppliers and regulators write them, and what the bench makes of them."""

import pytest
from pytest import approx

from olfgui.model.data.column_roles import RoleChoices
from olfgui.model.errors import InputError
from olfgui.model.mixture import Material, Origin, Palette, weigh, work_out
from olfgui.model.mixture.character import character
from olfgui.model.mixture.evaporation import evaporate
from olfgui.model.mixture.library import find_material, suggest_materials
from olfgui.model.mixture.limit_checks import check_limits, line_statuses
from olfgui.model.mixture.quantities import without_dilution
from olfgui.model.mixture.reading import read_formulas, read_limits, read_palette
from olfgui.model.mixture.reading.palette import read_palette_rows
from olfgui.report.materials import material_kind


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "list.csv").write_text(text, "utf-8")
        return tmp_path / "list.csv"

    return write


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Dynascone 10% (Firmenich)", ("Dynascone (Firmenich)", 0.1, "")),
        ("Oxane 1% in TEC (Firmenich)", ("Oxane (Firmenich)", 0.01, "TEC")),
        ("Indole (10%) in DPG", ("Indole", 0.1, "DPG")),
        ("Indole 10% in DPG - 15 g", ("Indole - 15 g", 0.1, "DPG")),
        ("Rose Absolute 10%, Morocco", ("Rose Absolute, Morocco", 0.1, "")),
        ("10% Indole in DPG", ("Indole", 0.1, "DPG")),
        ("Geosmin 100 ppm in TEC", ("Geosmin", 0.0001, "TEC")),
        ("Indole 1:10", ("Indole", 0.1, "")),
        ("Skatole 1‰", ("Skatole", 0.001, "")),
        ("Rose Oil 5% dilution in DPG", ("Rose Oil", 0.05, "DPG")),
        ("Hedione 70% cis", ("Hedione", None, "")),
        ("Geosmin .1%", ("Geosmin", 0.001, "")),
        ("Galaxolide 50 DEP", ("Galaxolide", 0.5, "DEP")),
        ("Rose Absolute 10% alcohol", ("Rose Absolute", 0.1, "alcohol")),
        ("Orris Butter 15% Irones 1% in DPG", ("Orris Butter", 0.01, "DPG")),
    ],
)
def test_a_dilution_is_found_anywhere_in_a_name(written, expected):
    assert without_dilution(written) == expected


@pytest.mark.parametrize(
    "name", ["Orris Butter 15% Irones", "Eucalyptus Oil (80% cineole)", "Aldehyde C 10 in DPG"]
)
def test_other_figures_are_no_dilution(name):
    assert without_dilution(name) == (name, None, "")


@pytest.mark.parametrize(
    ("written", "known"),
    [
        ("Orris Butter 15% Irones", "Orris butter"),
        ("Indolene 50% in Castor Oil", "Indolene"),
        ("Aurantiol (Schiff Base)", "Aurantiol"),
        ("Oakmoss Absolute IFRA 43 50%", "Oakmoss absolute"),
        ("Dipropylene Glycol (DPG) Fragrance Grade", "Dipropylene glycol"),
        ("Indole 1:10", "Indole"),
        ("Orange Crystals", None),
        ("Citral Schiff Base", None),
        ("Citral (Schiff Base)", None),
    ],
)
def test_remarks_on_a_bottle(written, known):
    assert getattr(find_material(written), "name", None) == known


def test_subtitles_are_kept_as_sections_and_unpriced_bottles_as_bottles(file):
    text = (
        "Name,Price/kg\nCITRUS,\nCitral,20\nDPG,\nVANILLIN,\nROSE,\nGeraniol,30\nRose Base,\n"
        "Nerol,30\nLavender,\nWoods & Ambers,\nCedrol,40\nJavanol,900\nEbanol,90\nHedione,20\n"
        "Linalool,20\nIndole,80\n"
    )
    palette = read_palette(file(text)).value
    sections = {each.name: dict(each.details)["Section"] for each in palette.materials}
    assert len(sections) == 13
    assert [sections[name] for name in ("DPG", "VANILLIN", "Rose Base", "Lavender", "Cedrol")] == [
        "CITRUS", "CITRUS", "ROSE", "ROSE", "Woods & Ambers",
    ]  # fmt: skip


def test_sales_text_is_no_odor_and_a_described_odor_is(file):
    def linalool(heading, text):
        return read_palette(file(f'Name,{heading}\nLinalool,"{text}"\n')).value.materials[0]

    sold = linalool("Description", "Best seller. Blends well with rose")
    assert (sold.words, sold.details) == ((), (("Description", sold.details[0][1]),))
    assert linalool("Description", "floral, fresh").words == ("floral", "fresh")
    words = linalool("Odor", "A floral and woody smell, but not sweet").words
    assert {"floral", "woody"} <= set(words) and "sweet" not in words


def test_every_row_of_a_list_is_accounted_for(file):
    text = "Name,Dilution\nIndole,10%\nCitral,lots\nIndole,10%\nIndole,1%\n"
    listing = read_palette_rows(file(text)).value.listing
    assert [(name, bottle.name) for name, bottle in listing] == [
        ("Indole", "Indole 10%"),
        ("Citral", "Citral"),
        ("Indole", "Indole 10%"),
        ("Indole", "Indole 1%"),
    ]


def test_a_formula_finds_its_bottles_under_their_longer_names(file):
    names = ("Hedione®", "Iso E Super (IFF)", "Timbersilk", "Dihydro Myrcenol", "Bergamot Oil")
    names += ("Patchouli Dark", "Patchouli Light", "Indole Crystals")
    palette = Palette((*map(Material, names), Material("Calone 10% (Firmenich)", dilution=0.1)))
    written = ["Hedione", "Iso E Super", "Dihydromyrcenol", "Indole 1%"]
    apart = ["Bergamot FCF", "Patchouli", "Calone"]
    text = "Material,Grams\n" + "".join(f"{name},1\n" for name in written + apart)
    [read] = read_formulas(file(text), palette=palette).value
    found = ["Hedione®", "Iso E Super (IFF)", "Dihydro Myrcenol", "Indole Crystals"]
    assert [line.material for line in read.lines] == found + apart
    assert read.lines[3].dilution == approx(0.01)


def test_a_blend_is_not_suggested_to_be_what_it_imitates():
    assert {entry.kind for entry in suggest_materials("Castoreum Replacement")} == {"base"}


def test_a_list_of_bans_needs_no_limits(file, model, formula):
    def statuses(limits):
        bench = work_out(Palette((Material("Lilial"), Material("Citral"))), model, limits)
        return list(line_statuses(bench, formula({"Lilial": 1, "Citral": 1})))

    typed = "Name,CAS,Status\nBMHCA,80-54-6,Prohibited\nCitral,5392-40-5,Restricted\n"
    assert statuses(read_limits(file(typed)).value) == ["over", "unknown"]
    bare = file("Entry,Name,CAS\n1666,BMHCA,80-54-6\n")
    with pytest.raises(InputError, match="prohibited"):
        read_limits(bare)
    answered = read_limits(bare, RoleChoices().with_answer("limits", "prohibited"))
    assert statuses(answered.value)[0] == "over"


def test_a_constituent_is_not_named_after_another_bottle(file, model, formula):
    palette = Palette((Material("Linalool ex Bois de Rose"), Material("Lavender Oil")))
    bench = work_out(palette, model, read_limits(file("Name,Limit\nCitral,1\n")).value)
    assert "Linalool" in bench.contents.names
    assert "Bois" not in str(check_limits(bench, formula({"Lavender Oil": 1})))


def test_what_cannot_evaporate_has_no_smell(model):
    sugar = Material("Sugar", smiles="OCC1OC(O)C(O)C(O)C1O")
    bench = work_out(Palette((sugar,)), model)
    assert (bench.strengths[0], bench.strength_origins[0]) == (0, Origin.ODORLESS)
    assert material_kind(bench, 0) == "molecule"


def test_a_trace_has_a_small_share_and_time_uses_the_formulas_words(model, pure, formula):
    materials = (pure("Rosy", "rose", hours=12), pure("Woody", "wood", hours=12))
    bench, trial = work_out(Palette(materials), model), formula({"Rosy": 99, "Woody": 1})
    assert weigh(bench, trial).character_shares[1] == approx(1 / (1 + 99**0.7))
    assert evaporate(bench, trial).moments[0].words == character(bench, trial).words
