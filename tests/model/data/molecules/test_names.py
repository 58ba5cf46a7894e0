import random

import numpy as np
import pytest
from rdkit import Chem

from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.molecules import (
    Molecule,
    NameIndex,
    cas_of_date,
    inchikey,
    is_valid_cas,
    name_index,
    parse_smiles,
    skeleton_key,
    with_structures,
)
from olfgui.model.data.ratings import Factor, Ratings
from olfgui.model.errors import InputError

VANILLIN, IONONE = "COc1cc(C=O)ccc1O", "CC1=C(C=CC(C)=O)C(C)(C)CCC1"
INDEX = NameIndex(
    [
        Molecule("Vanillin", VANILLIN, "121-33-5"),
        Molecule("beta-Ionone", IONONE),
        Molecule("gamma-dodecalactone", "CCCCCCCCC1CCC(=O)O1", "2305-05-7"),
        Molecule("methyl phenylacetate", "COC(=O)Cc1ccccc1"),
        Molecule("methylphenyl acetate", "CC(=O)Oc1ccc(C)cc1"),
        Molecule("(+)-carvone", "CC1=CC[C@@H](CC1=O)C(=C)C"),
        Molecule("(-)-carvone", "CC1=CC[C@H](CC1=O)C(=C)C"),
        Molecule("BCP", "CC1=CCCC(=C)C2CC(C)(C)C2CC1"),
    ]
)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("ethyl acetate", "space"),
        ("CO 2", "space"),
        ("CCOé", "rules"),
        ("CC(C", "bracket"),
        ("C1CC", "ring is opened"),
        ("C(C)(C)(C)(C)C", "more bonds"),
        ("c1cccc1", "aromatic"),
        ("CC*", "placeholder"),
        ("C" * 300, "limit"),
        ("C" * 3000, "longer"),
        (" ", "no structure"),
    ],
    ids=lambda text: text[:16],
)
def test_a_bad_smiles_is_refused_quietly_with_its_reason(text, reason, capfd):
    with pytest.raises(InputError, match=reason):
        parse_smiles(text)
    assert skeleton_key(text) == ""
    assert capfd.readouterr().err == ""


def test_keys_are_rdkits_and_stereo_forms_share_a_skeleton():
    forms = ["CC/C=C\\CCO", "CC/C=C/CCO", "OCCC=CCC", "C[C@H](O)CC", "C[C@@H](O)CC", "[2H]OC"]
    assert [inchikey(s) for s in forms] == [
        Chem.MolToInchiKey(Chem.MolFromSmiles(s)) for s in forms
    ]
    assert len(set(map(inchikey, forms))) == 6
    assert len(set(map(skeleton_key, forms))) == 3


def test_the_check_digit_catches_typing_errors():
    rng = random.Random(0)
    for number in ["121-33-5", "7732-18-5", "24851-98-7", "50-00-0"]:
        assert is_valid_cas(number)
        wrong = rng.choice([digit for digit in "0123456789" if digit != number[-1]])
        assert not is_valid_cas(number[:-1] + wrong)
    assert cas_of_date("07.05.2305") == cas_of_date("2305-05-07 00:00:00") == "2305-05-7"
    assert cas_of_date("2305-05-08") == ""


@pytest.mark.parametrize(
    "text", ["β-ionone", "Beta Ionone", " b-ionone ", "ß-Ionone", ".beta.-Ionone", "beta–ionone"]
)
def test_a_name_is_found_however_it_is_typed(text):
    assert INDEX.resolve(text).molecule.smiles == IONONE


@pytest.mark.parametrize(
    "text",
    [
        "CAS 121-33-5",
        "000121-33-5",
        "MWOOGOJBHIARFG-UHFFFAOYSA-N",
        "MWOOGOJBHIARFG",
        "O=Cc1ccc(O)c(OC)c1",
        "InChI=1S/C8H8O3/c1-11-8-4-6(5-9)2-3-7(8)10/h2-5,10H,1H3",
    ],
)
def test_numbers_keys_and_structures_get_their_name(text):
    assert INDEX.resolve(text).molecule.name == "Vanillin"


@pytest.mark.parametrize("text", ["CO", "NO", "BCP", "methyl phenyl acetate"])
def test_what_has_two_meanings_is_not_guessed(text):
    lookup = INDEX.resolve(text)
    assert lookup.molecule is None and len(lookup.candidates) == 2
    assert all(candidate.smiles in lookup.problem for candidate in lookup.candidates)


def test_spacing_and_signs_count_where_they_tell_molecules_apart():
    assert INDEX.resolve("Methyl phenylacetate").molecule.smiles == "COC(=O)Cc1ccccc1"
    assert INDEX.resolve("(-)-Carvone").molecule != INDEX.resolve("(+) carvone").molecule


def test_an_unknown_name_gets_near_spellings_and_a_start_is_completed():
    assert INDEX.resolve("vanilin").near == ("Vanillin",)
    assert "check digit" in INDEX.resolve("121-33-4").problem
    assert INDEX.complete("ionon") == ["beta-Ionone"]
    assert INDEX.complete("121-") == ["121-33-5"]


def test_a_labs_samples_get_structures_from_their_names_and_numbers():
    names = ("vanillin", "141-78-6", "C", "House accord")
    ratings = Ratings("profiles", Factor(names, np.arange(4)), ("sweet",), np.ones((4, 1)))
    resolved = with_structures(Dataset("lab", Source("lab.csv"), ratings))
    keys = [skeleton_key(smiles) for smiles in resolved.ratings.smiles]
    assert keys == [skeleton_key(VANILLIN), skeleton_key("CCOC(C)=O"), "", ""]
    assert [problem.place for problem in resolved.problems] == ["sample C", "sample House accord"]


def test_the_catalogue_gives_names_and_numbers(real_data):
    index = name_index()
    for text in ("Abhexone", "698-10-2", "2-ethyl-4-hydroxy-3-methyl-2H-furan-5-one"):
        found = index.resolve(text).molecule
        assert skeleton_key(found.smiles) == skeleton_key("CCC1C(=C(C(=O)O1)O)C")


def test_the_atlas_s_labels_give_way_to_names_but_a_user_s_do_not():
    assert INDEX.of_sample("Vanillin_high", VANILLIN).name == "Vanillin"
    assert (
        INDEX.of_sample("Ionone-betalowconc_low", IONONE).name == "beta-Ionone (low concentration)"
    )
    own = NameIndex([Molecule("Vanillin", VANILLIN), Molecule("V_high", VANILLIN)])
    assert own.of_sample("V_high", VANILLIN).name == "V_high"
