import zipfile
from collections import Counter
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from olfgui.model.errors import InputError, NotEnoughData
from olfgui.model.network import (
    Corpus,
    compare_with_language,
    load_brown_corpus,
    read_corpus,
    tag_table,
)
from olfgui.model.network.language import eigenvalue_similarity, text_network
from tests.model.network.networks import as_networkx, random_network, tagged


def links_of(network):
    ends = zip(network.sources, network.targets, network.counts, strict=True)
    return {(network.words[first], network.words[second]): n for first, second, n in ends}


@pytest.mark.parametrize("window", [2, 3, 4])
def test_windows_count_pairs_within_a_sentence(window):
    sentences = np.random.default_rng(window).choice(list("abcdxyz"), (30, 9)).tolist()
    expected = Counter(
        tuple(sorted((own[i], own[j])))
        for own in sentences
        for i, j in combinations(range(9), 2)
        if j - i < window and own[i] != own[j] and {own[i], own[j]} <= set("abcd")
    )
    corpus = Corpus("text", tuple(map(" ".join, sentences)))
    assert links_of(text_network("abcd", corpus, window)) == expected


def test_forms_and_phrases_are_found():
    corpus = Corpus("text", ("Sweet black currant fruits", "a black pineapple", "pine"))
    network = text_network(["fruity", "black currant", "sweet", "currant", "apple"], corpus, 2)
    assert links_of(network) == {("fruity", "black currant"): 1, ("black currant", "sweet"): 1}
    assert network.frequencies.tolist() == [1, 1, 1, 0, 0]


@pytest.mark.parametrize("seed", range(3))
def test_eigenvalue_similarity_from_the_spectra_of_networkx(seed):
    first, second = random_network(seed, 40, 60), random_network(seed + 9, 200, 60)
    spectra = [nx.laplacian_spectrum(as_networkx(each))[::-1] for each in (first, second)]
    k = min(next(k for k in range(61) if s[:k].sum() > 0.9 * s.sum()) for s in spectra)
    expected = ((spectra[0][:k] - spectra[1][:k]) ** 2).sum()
    assert eigenvalue_similarity(first, second) == pytest.approx(expected)
    assert eigenvalue_similarity(first, first) == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_users_text(tmp_path, encoding):
    path = tmp_path / "notes.txt"
    path.write_bytes("Ce café\r\nsweet est très bon. Rose green\r\n\r\npine".encode(encoding))
    table = tag_table([tagged("café;sweet", "rose;pine", "green;musk")])
    found = compare_with_language(table, read_corpus(path))
    assert links_of(found.language) == {("café", "sweet"): 1, ("green", "rose"): 1}
    assert links_of(found.odor) == {("café", "sweet"): 1, ("pine", "rose"): 1}
    assert (found.window, found.shared_links, found.odor_statistics.nodes) == (2, 1, 5)


def test_accents_written_as_two_characters(tmp_path):
    (tmp_path / "a.txt").write_text("un cafe\u0301 noir", "utf-8")
    assert list(read_corpus(tmp_path / "a.txt").sentences()) == [["un", "café", "noir"]]


def test_texts_that_cannot_be_used(tmp_path):
    for content, cause in ((b"%PDF-1.4 rose", "plain text"), (b" ... ", "no words")):
        (tmp_path / "a.txt").write_bytes(content)
        with pytest.raises(InputError, match=rf"a\.txt.*{cause}"):
            read_corpus(tmp_path / "a.txt")
    with pytest.raises(NotEnoughData, match="has 1 of the odor words"):
        compare_with_language(tag_table([tagged("rose;pine", "musk")]), Corpus("x", ("a rose",)))


def test_verbs_and_names_in_the_brown_corpus_are_no_smells(tmp_path, monkeypatch):
    monkeypatch.setenv("OLFGUI_DATA", str(tmp_path))
    (tmp_path / "nltk").mkdir()
    with zipfile.ZipFile(tmp_path / "nltk/brown.zip", "w") as archive:
        archive.writestr("brown/ca01", "\n\tMr./np Green/np rose/vbd ./.\n\tA/at red/jj rose/nn\n")
        archive.writestr("brown/README", "green")
    assert list(load_brown_corpus().sentences()) == [["_", "_", "_"], ["a", "red", "rose"]]
