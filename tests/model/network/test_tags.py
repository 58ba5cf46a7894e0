import subprocess
import sys
from collections import Counter
from itertools import combinations

import numpy as np
import pytest

from olfgui.model.data.catalogue import catalogue, load_public
from olfgui.model.data.reading import limits
from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.network import TagOptions, build_network, tag_table
from olfgui.model.network.tags import _flat_smiles, _molecule_numbers, _Sample
from olfgui.model.progress import silent
from tests.model.network.networks import RAW, dataset_from, random_tags, tagged, words_by_material

RATINGS = 'name,"Musty, earthy",Light,Sweet,Rose\nA,8,0,5,1\nB,1,7,5,0\nC,0,1,2,9\nD,1,0,1,1\n'


@pytest.mark.parametrize("seed", range(4))
def test_links_count_the_materials_behind_them(seed):
    lists = random_tags(seed, 80, 30)
    table = tag_table([tagged(*map(";".join, lists))], RAW)
    network = build_network(table)
    expected = Counter(frozenset(pair) for own in lists for pair in combinations(set(own), 2))
    uses = Counter(word for own in lists for word in set(own))
    assert len(network.counts) == len(expected)
    for link, ends in enumerate(zip(network.sources, network.targets, strict=True)):
        first, second = (network.words[end] for end in ends)
        count = expected[frozenset((first, second))]
        assert network.counts[link] == count
        assert network.association[link] == pytest.approx(
            count / (uses[first] * uses[second]) ** 0.5
        )
        rows = [row for row, own in enumerate(lists) if first in own and second in own]
        assert table.materials_with(ends).tolist() == rows


@pytest.mark.parametrize(
    "text",
    [
        "name,tags\nm1,rose;green\nm2,pine\nm3,rose;pine;green\n",
        "m1,rose;green\nm2,pine\nm3,rose;pine;green\n",
        "name;tags\nm1;rose;green\nm2;pine\nm3;rose;pine;green\n",
        "name,smell\nm1,rose\nm1,green\nm2,pine\nm3,rose\nm3,pine\nm3,green\n",
        "name,rose,green,pine\nm1,1,1,0\nm2,0,0,1\nm3,1,1,1\n",
        'name,odor\nm1,green with rose\nm2,"pine, not green"\nm3,rose pine and green notes\n',
    ],
)
def test_ways_to_write_the_same_tags(text):
    expected = {"m1": {"rose", "green"}, "m2": {"pine"}, "m3": {"rose", "pine", "green"}}
    assert words_by_material(tag_table([dataset_from(text)])) == expected


def test_numbers_as_tags_do_not_mislead_the_separator():
    table = tag_table([dataset_from("name,tags\nm1,1;2;3\nm2,2;3;4\nm3,7;3;4\n")])
    assert words_by_material(table)["m3"] == {"7", "3", "4"}


def test_a_long_list_of_tags_takes_a_byte_a_cell(monkeypatch):
    cells = list(map(";".join, random_tags(0, 60, 30)))
    expected = words_by_material(tag_table([tagged(*cells)]))
    monkeypatch.setattr(limits, "MAX_CELLS", 1000)
    compact = tagged(*cells)
    assert compact.ratings.values.nbytes == 60 * 30
    assert words_by_material(tag_table([compact])) == expected
    monkeypatch.setattr(limits, "MAX_TAG_CELLS", 1000)
    with pytest.raises(InputError, match="60 samples and 30 different tags"):
        tagged(*cells)


def test_ratings_are_cut_and_ballot_items_stay_whole():
    table = tag_table([dataset_from(RATINGS)], TagOptions(cut=5))
    expected = {"A": {"musty, earthy", "sweet"}, "B": {"light", "sweet"}, "C": {"rose"}}
    assert words_by_material(table) == expected
    assert (table.cut, table.cut_range) == (5, (0, 9))
    with pytest.raises(NotEnoughData, match="highest is 9"):
        tag_table([dataset_from(RATINGS)], TagOptions(cut=10))


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (0.01, 0), (10, -5), (1, 100)])
def test_the_default_cut_leaves_about_five_words_on_any_scale(scale, offset):
    values = np.random.default_rng(0).gamma(1, 2, (50, 40)) * scale + offset
    rows = [",".join([f"s{at}", *(f"{v:.6f}" for v in row)]) for at, row in enumerate(values)]
    data = dataset_from("\n".join([",".join(["name", *(f"d{c}" for c in range(40))]), *rows]))
    table = tag_table([data])
    assert 5 <= len(table.rows) / 50 < 6
    assert len(tag_table([data], TagOptions(cut=table.cut)).rows) == len(table.rows)


def test_assessors_own_words_are_cleaned_and_pooled():
    text = "judge,product,description\nA,p1,sweet and fruity\nB,p1,slightly fruity odor\n"
    text += "A,p2,woody\nB,p2,smoky but not sweet\n"
    expected = {"p1": {"sweet", "fruity"}, "p2": {"woody", "smoky"}}
    assert words_by_material(tag_table([dataset_from(text)])) == expected


def test_datasets_merge_by_structure_or_else_by_name():
    first = dataset_from("name,smiles,tags\nphenol,C1=CC=C(C=C1)O,tar\nethanol,CCO,fruit\n", "A")
    second = dataset_from("name,smiles,tags\ncarbolic,Oc1ccccc1,smoky\nether,COC,fruity\n", "B")
    third = dataset_from("name,tags\nEthanol,fruity;wine\nrose oil,rose\n", "C")
    table = tag_table([first, second, third])
    assert words_by_material(table) == {
        "phenol": {"tar", "smoky"},
        "ethanol": {"fruity", "wine"},
        "ether": {"fruity"},
        "rose oil": {"rose"},
    }
    assert table.sources == (("A", "B"), ("A", "C"), ("B",), ("C",))
    assert table.parts[0].words == ("fruity", "tar")


def test_isomers_stay_apart():
    flat = "CC(O)CC"
    left, right = _Sample("l", "1", "C[C@H](O)CC"), _Sample("r", "2", "C[C@@H](O)CC")
    vague, racemic = _Sample(flat, flat, flat), _Sample("rac", "3", "CCC(C)O")
    assert _molecule_numbers([left, right, vague], silent) == [0, 1, 2]
    assert _molecule_numbers([left, vague], silent) == [0, 0]
    assert _molecule_numbers([left, racemic, vague], silent) == [0, 1, 1]


def test_skeletons():
    spellings = [
        ("C1=CC=C2C(=C1)C=CN2", "c1ccc2[nH]ccc2c1"),
        ("C1=CC=C2C(=C1)C=CC(=O)O2", "O=c1ccc2ccccc2o1"),
        ("CC1=NC=CS1", "Cc1nccs1"),
        ("C/C=C/CO", "OCC=CC"),
        ("C=CCCO", "OCCC=C"),
        ("C1CCC2CCCCC2C1", "C1CCCC2C1CCCC2"),
        ("C1CCC(C1)C1CCCC1", "C%10CCCC%10C2CCCC2"),
        ("Cc1ccccc1O", "CC1=CC=CC=C1O"),
        ("Cc1cccc(O)c1", "CC1=CC(=CC=C1)O"),
    ]
    assert all(_flat_smiles(one) == _flat_smiles(other) for one, other in spellings)
    assert len({_flat_smiles(one) for one, _ in spellings} - {""}) == len(spellings)
    assert {_flat_smiles(text) for text in ("", "C1CC", "C(C", "C)", "rose oil", "11")} == {""}


def test_gs_lf_is_found_in_its_sources(real_data):
    names = ("goodscents", "leffingwell", "gs-lf")
    table = tag_table([load_public(catalogue()[name]) for name in names], RAW)
    # The rest stand for several isomers.
    assert table.sources.count(("gs-lf",)) < 0.03 * len(table.parts[2].materials)
    assert "vanillin" in table.materials


def test_importing_the_package_loads_no_heavy_library():
    code = "import sys, olfgui.report.network_files; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "numba", "networkx", "pandas"} & set(loaded)
