"""The material library: its entries against public data, bottles' names, and the bench."""

import csv
import re
from collections import defaultdict

import numpy as np
import pytest
from rdkit.Chem.rdMolDescriptors import CalcMolFormula

from olfgui.model.data.cas import is_valid_cas
from olfgui.model.data.molecules import inchikey, parse_smiles, skeleton_key
from olfgui.model.mixture import Material, OdorModel, Origin, Palette, Part, work_out
from olfgui.model.mixture.bench import bench_with
from olfgui.model.mixture.identity import with_molecule
from olfgui.model.mixture.library import (
    MaterialKind,
    find_malodor,
    find_material,
    find_structure,
    library_entry,
    library_materials,
    suggest_materials,
)
from olfgui.model.mixture.library.odor_words import descriptor_weights
from olfgui.model.mixture.reading import read_palette
from olfgui.report.materials import material_card

BOTTLES = {
    "Ionone Beta": "beta-Ionone",
    "β-ionone 95% natural": "beta-Ionone",
    "Aldehyde C-14": "gamma-Undecalactone",
    "ALDEHYDE C12 MNA 10% DPG": "2-Methylundecanal",
    "Aldehyde C-18 (gamma-Nonalactone)": "gamma-Nonalactone",
    "Hedione® (Firmenich)": "Hedione",
    "Hedione HC": "Hedione HC",
    "Iso E Super™ IFF": "Iso E Super",
    "Benzyl Benzoate (BB)": "Benzyl benzoate",
    "Acetate, benzyl": "Benzyl acetate",
    "(R)-carvone": "l-Carvone",
    "Carvone Dextro": "d-Carvone",
    "(Z)-3-Hexen-1-ol": "cis-3-Hexenol",
    "Hexenyl Acetate cis-3": "cis-3-Hexenyl acetate",
    "Phenyl Ethyl Acetate": "Phenethyl acetate",
    "Ethyl Phenyl Acetate": "Ethyl phenylacetate",
    "Allyl Caproate FCC": "Allyl hexanoate",
    "Galaxolide 50 IPM": "Galaxolide",
    "Linalool ex Bois de Rose": "Linalool",
    "Lavender Essential Oil 10% in DPG": "Lavender oil",
    "Lavender Abs. France": "Lavender absolute",
    "Bergamot EO FCF (Italy)": "Bergamot oil",
    "Orange Oil, Bitter": "Bitter orange oil",
    "Cedarwood Oil (Atlas)": "Cedarwood Atlas oil",
    "Cinnamon Leaf Oil Ceylon": "Cinnamon leaf oil",
    "Rose Otto Bulgaria": "Rose oil",
    "Cardamom CO2": "Cardamom oil",
    "Orange flower oil, bitter": "Neroli oil",
    "Cedroxyde 922470": "Cedroxyde",
    "Cinnamic Alcohol": "Cinnamyl alcohol",
    "Aldehyde C-10 Decanal": "Decanal",
    "Hexenyl-3-cis Acetate": "cis-3-Hexenyl acetate",
    "Sandalore (G)": "Sandalore",
    "Benzoin": "Benzoin resinoid",
    "Olibanum Resinoid 50% in DPG": "Frankincense resinoid",
}
NOT_THESE = (
    "trans-3-Hexenyl acetate",
    "Pyrazine, methyl (methylthio)-",
    "Methyl 2-ethylbutyrate",
    "Aldehyde C-12",
    "Bergamot Synthetic",
    "Jasmine Base",
    "Jasmin (Firmenich)",
    "Lilial Replacer",
    "Musk Blend (Galaxolide)",
    "Lavender Fragrance Oil",
    "Cinnamon Oil",
    "Violet Absolute",
    "Jasmine Oil",
    "Vanilla Tincture",
    "Geraniol (Citral)",
    "Smoke",
    "",
)
# The public table gives another isomer of the product, or one that its own name contradicts.
OTHER_ISOMERS = {"80-54-6", "97-54-1", "494-90-6", "5413-60-5", "25265-71-8", "23911-56-0"}
OTHER_ISOMERS |= {"25634-93-9", "29895-73-6", "72881-27-7", "17511-60-3"}
OTHER_ISOMERS |= {"109-20-6", "2756-56-1", "8013-90-9"}
LISTED_AS_IRONE = "79-77-6"


def formula_of(smiles):
    return CalcMolFormula(parse_smiles(smiles))


def public_rows(folder, name):
    with (folder / "pyrfume" / name).open(encoding="utf-8", errors="replace") as file:
        return list(csv.DictReader(file))


def test_every_entry_is_sound_and_is_found_by_each_of_its_names():
    entries = library_materials()
    assert len({entry.name for entry in entries}) == len(entries) > 900
    for entry in entries:
        find = find_malodor if entry.kind is MaterialKind.MALODOR else find_material
        assert all(find(name) is entry for name in (entry.name, *entry.other_names)), entry.name
        assert all(map(is_valid_cas, entry.cas_numbers)), entry.name
        assert not entry.smiles or inchikey(entry.smiles), entry.name
        assert sum(part.share for part in entry.parts) <= 1 + 1e-9, entry.name
        assert all(part.smiles for part in entry.parts), entry.name
        assert entry.kind is MaterialKind.SOLVENT or (entry.words and entry.strength), entry.name
        assert not entry.dose or 0 < entry.dose[0] < entry.dose[1] <= 0.5, entry.name


def test_numbers_and_structures_agree_with_the_public_sets(real_data):
    structures = {
        row["CID"]: row["IsomericSMILES"]
        for name in ("goodscents", "leffingwell", "ifra_2019", "sigma_2014")
        for row in public_rows(real_data, f"{name}/molecules.csv")
    }
    public, fema = defaultdict(set), defaultdict(set)
    for row in public_rows(real_data, "goodscents/stimuli.csv"):
        public[row["Stimulus"]].add(structures.get(row["CID"]))
    for row in public_rows(real_data, "goodscents/data_rw_opl.csv"):
        public[row["CAS Number"]].add(structures.get(row["CID"]))
        fema[row["CAS Number"]].update(map(int, re.findall(r"\d+", row["FEMA Number"])[:1]))
    checked, wrong = 0, []
    for entry in library_materials():
        for cas in set(entry.cas_numbers) - {LISTED_AS_IRONE} if entry.smiles else ():
            # A product's further numbers are those of its other isomers.
            key = skeleton_key if cas == entry.cas and cas not in OTHER_ISOMERS else formula_of
            if keys := {key(each) for s in public[cas] if s for each in s.split(".")}:
                checked += 1
                if key(entry.smiles) not in keys:
                    wrong.append((entry.name, cas, public[cas]))
        if entry.fema and fema[entry.cas] and entry.fema not in fema[entry.cas]:
            wrong.append((entry.name, entry.fema, fema[entry.cas]))
    assert not wrong and checked > 700


@pytest.mark.parametrize(("written", "name"), BOTTLES.items())
def test_names_resolve_as_written_on_bottles(written, name):
    assert find_material(written).name == name


@pytest.mark.parametrize("written", NOT_THESE)
def test_no_match_is_better_than_a_wrong_one(written):
    assert find_material(written) is None


def test_the_number_settles_or_contradicts_a_name():
    assert find_material("House musk 3", "1222-05-5").name == "Galaxolide"
    assert find_material("Benzoin", "9000-05-9").kind is MaterialKind.NATURAL
    assert find_material("Benzoin", "119-53-9") is None
    assert find_material("Citral", "78-70-6") is None
    assert find_material("Yuzu peel oil blend", "5989-27-5") is None
    assert library_entry(Material("Lavender", parts=(Part("x", 1, stocked=True),))) is None


def test_stereo_forms_are_told_apart():
    spearmint, caraway = "CC1=CC[C@H](CC1=O)C(=C)C", "CC1=CC[C@@H](CC1=O)C(=C)C"
    assert find_structure(spearmint).words[0] == "spearmint"
    assert find_structure(caraway).words[0] == "caraway"
    assert find_structure("CC(C)=CCCC(C)=CCO") is None  # Geraniol or nerol.


def test_an_unknown_bottle_gets_suggestions_and_can_be_settled(model):
    assert suggest_materials("Galaxolyde 50% DPG")[0].name == "Galaxolide"
    settled = with_molecule("Patchouli oil", Material("Old brown bottle"))
    assert work_out(Palette((settled,)), model).entries[0].name == "Patchouli oil"


def test_strengths_pass_a_perfumers_glance(model, formula):
    names = "Vanillin", "Ethyl Vanillin", "Javanol", "Linalool", "Iso E Super"
    bench = work_out(Palette(tuple(map(Material, names))), model)
    vanillin, ethyl_vanillin, javanol, linalool, _ = bench.strengths
    assert ethyl_vanillin > vanillin and javanol > linalool
    shares = bench.shares(*bench.amounts(formula({"Linalool": 2, "Iso E Super": 50})))
    assert shares[1] > 2 * shares[0]


def test_a_perfumers_word_is_no_part_of_another_descriptor():
    descriptors = ("EGGY, FRESH EGGS", "SOUR MILK", "LIGHT", "FLORAL", "COCONUT", "ROSE")
    assert descriptor_weights("fresh", descriptors) == {2: 1}
    assert descriptor_weights("milky", descriptors) == {4: 1}
    assert descriptor_weights("roses", descriptors) == {5: 1}
    assert descriptor_weights("lily of the valley", descriptors) == {3: 0.75, 2: 0.25}
    assert descriptor_weights("zzyzx", descriptors) == {}


def test_own_words_go_first_and_none_is_dropped_in_silence():
    words = ("FLORAL", "ANIMAL", "PUTRID", "WOODY")
    model = OdorModel(
        "four", words, tuple("abc"), np.array([[9, 0, 0, 0], [0, 9, 9, 0], [0, 0, 0, 9.0]])
    )
    jasmine = Material("Jasmine Absolute", words=("jasmine", "indolic", "animalic", "zzyzx"))
    odd = Material("Rose Absolute", words=("woody",))
    bench = work_out(Palette((jasmine, odd, Material("Rose oil"))), model)
    assert list(bench.profiles.argmax(axis=1)) == [0, 3, 0]
    assert bench.profile_origins == (Origin.WORDS, Origin.WORDS, Origin.LABELLED)
    assert bench.unknown_words == (("zzyzx",), (), ())


def test_a_malodor_goes_by_its_everyday_name(bench):
    own, row = bench_with(bench, Material("old fish"))
    assert own.descriptors[own.profiles[row].argmax()] == "fish"
    assert own.palette.materials[row].parts[0].name == "Trimethylamine"


def test_the_card_has_sources_and_the_users_own_columns(model, tmp_path):
    path = tmp_path / "palette.csv"
    path.write_text("Name,Supplier,Family,Strength\nPatchouli EO,Acme,Earth,7\n")
    card = material_card(work_out(read_palette(path).value, model), 0)
    lines = {line.label: (line.text, line.source) for line in card}
    assert lines["Supplier"] == ("Acme", "your own") and lines["Family"][0] == "Earth"
    assert lines["Strength"] == ("7 × linalool, neat", "your own")
    assert "Patchouli alcohol" in lines["Typically holds"][0]
    assert "model-labelled" in lines["Smells of"][1]
