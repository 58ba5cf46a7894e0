import json
from dataclasses import replace

import numpy as np
import pytest

from olfgui.model import popd
from olfgui.model.data.edits import Edits
from olfgui.model.errors import InputError
from olfgui.model.popd.elimination import eliminate
from tests.benchmarks.panel_vocabulary import choice
from tests.tables import dataset_of, panel_of, plain_panel

CELLS = plain_panel(1)


@pytest.fixture(scope="module")
def selection():
    return popd.PanelStudy(panel_of(CELLS)).select()


def statuses(selection):
    return [selection.reasons[f"d{column}"].status for column in range(10)]


def test_each_word_gets_its_reason(selection):
    found = statuses(selection)
    assert set(found[:4]) == {"needed", "follows"} and found[4:7] == ["needed"] * 3
    assert found[7:] == ["tells nothing apart", "hardly used", "hardly used"]
    assert f"d{found.index('needed')}" in selection.reasons[f"d{found.index('follows')}"].text
    assert selection.stability[selection.dropped].min() >= 0.8 and selection.cost < 1.3


def test_the_product_effect_is_tested_against_the_interaction(selection):
    from scipy.stats import f

    cells = CELLS[..., :9]
    products = cells.mean(axis=1, keepdims=True) - cells.mean(axis=(0, 1))
    interaction = cells - cells.mean(axis=0) - products
    ratio = (10 * (products**2).sum(axis=(0, 1)) / 15) / ((interaction**2).sum(axis=(0, 1)) / 135)
    np.testing.assert_allclose(selection.product_p, f.sf(ratio, 15, 135), rtol=0.01)


def test_elimination_agrees_with_solving_each_step_afresh(selection):
    model, rated = selection.model, np.ones(9, dtype=bool)

    def error(kept):
        return np.where(kept, np.diag(model.noise), model.equations(kept)[1]).sum()

    for count in range(1, 8):
        rated[min(np.flatnonzero(rated), key=lambda at: error(rated & (np.arange(9) != at)))] = (
            False
        )
        dropped = eliminate([model], np.zeros(9, bool), np.ones(9, bool), count)[0]
        np.testing.assert_array_equal(dropped, ~rated)


def test_noise_and_unrelated_words_lose_nothing():
    rng = np.random.default_rng(0)
    tables = rng.normal(5, 1, (30, 8, 10, 15))
    tables[15:] += rng.normal(0, 2, (15, 8, 1, 15))
    chosen = [choice(panel_of(cells)) for cells in tables]
    assert sum(each.dropped.any() for each in chosen[:15]) <= 1
    assert not any(why.status == "follows" for each in chosen for why in each.reasons.values())


def test_what_drives_liking_stays_even_if_consumers_are_in_another_file(selection):
    liking = CELLS[..., :1] + np.random.default_rng(0).normal(0, 1, (16, 10, 1))
    consumers = replace(panel_of(liking, ["Liking"]), edits=Edits(outcomes=((0, "liking"),)))
    kept = popd.PanelStudy(panel_of(CELLS), [consumers]).select()
    assert selection.dropped[:4].any() and not kept.dropped[:4].any()
    assert kept.reasons["d2"].text == "Liking rises with it."


def test_pooling_keeps_what_another_study_needs_and_counts_no_study_twice():
    other = plain_panel(2)
    other[..., 7] += np.linspace(-2.5, 2.5, 16)[:, None]
    names = [f"D{column}" for column in range(10)]
    others = [
        panel_of(other[..., ::-1].clip(0, 10), names[::-1], "autumn"),
        panel_of(CELLS, name="copy"),
        panel_of(other[..., :5], name="short"),
    ]
    pooled = popd.PanelStudy(panel_of(CELLS), others).select()
    assert pooled.pooled == ("autumn",) and statuses(pooled)[7] == "needed"


def test_pins_and_a_count_are_obeyed():
    settings = popd.OptimizedSettings(
        count=6, must_keep=frozenset({"d7"}), must_drop=frozenset({"d4"})
    )
    chosen = popd.PanelStudy(panel_of(CELLS)).select(settings)
    assert len(chosen.redundant) == 6 and "d4" in chosen.redundant and "d7" in chosen.primary


def test_a_saved_vocabulary_completes_new_products(tmp_path):
    cells, path = plain_panel(3, products=30), tmp_path / "v.json"
    known, new = panel_of(cells[:12]), cells[12:].mean(axis=1)
    selection = choice(known)
    popd.save_vocabulary(path, popd.vocabulary_of(known, selection))
    kept = [int(name[1:]) for name in selection.primary]
    full = popd.complete(popd.load_vocabulary(path), dataset_of(new[:, kept], selection.primary))
    np.testing.assert_array_equal(full.values[:, kept], new[:, kept])
    assert np.abs(full.values - new)[:, full.predicted].mean() < 0.4 and not full.values[:, 9].any()
    assert ((full.low <= new) & (new <= full.high))[:, full.predicted].mean() > 0.88

    fields = json.loads(path.read_bytes())
    fields["panel"]["noise"].pop()
    path.write_text(json.dumps(fields))
    with pytest.raises(InputError, match="damaged"):
        popd.load_vocabulary(path)
