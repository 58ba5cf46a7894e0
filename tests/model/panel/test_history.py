from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from olfgui.model.data.dataset import Dataset, Source
from olfgui.model.data.edits import Edits
from olfgui.model.data.ratings import Factor
from olfgui.model.data.scale import Scale
from olfgui.model.errors import NotEnoughData
from olfgui.model.panel.history import panel_history
from tests.model.panel.panels import simulate, spoiled


def study(seed, drift=0.0, people="A"):
    """Other products each time, beside a control that is truly 5 on every descriptor."""
    ratings, truth = simulate(seed)
    ratings.values[ratings.samples.codes == 0] -= truth[0] - drift * (np.arange(10) == 2)
    names = ("Control", *(f"S{seed}-{number}" for number in range(1, 8)))
    assessors = Factor(tuple(f"{people}{number}" for number in range(12)), ratings.assessors.codes)
    ratings = replace(ratings, samples=Factor(names, ratings.samples.codes), assessors=assessors)
    return Dataset(f"Study {seed}", Source(""), ratings)


def control_means(dataset):
    return dataset.ratings.to_frame().loc["Control"].groupby("assessor").mean()


@pytest.mark.parametrize("people, oracle", [("A", stats.ttest_rel), ("B", stats.ttest_ind)])
def test_a_control_s_drift_is_found_with_the_same_or_a_new_panel(people, oracle):
    old, new = study(0), study(1, 4, people)
    (control,) = panel_history([old, new], new).controls
    options = {"equal_var": False} if people == "B" else {}
    p = oracle(control_means(new), control_means(old), **options).pvalue
    assert control.p == pytest.approx(np.minimum(10 * p, 1))
    assert control.drifted == [2] and control.shift[2] == pytest.approx(4, abs=1.2)


def test_a_steady_lab_rarely_drifts_and_a_slipping_assessor_is_named():
    alarms = 0
    for seed in range(0, 60, 3):
        studies = [study(seed + at) for at in range(3)]
        history = panel_history(studies, studies[-1])
        alarms += bool(history.controls[0].drifted or any(e.change for e in history.assessors))
    assert alarms <= 3
    bad = replace(studies[-1], as_read=spoiled(studies[-1].as_read, 4, "rows shuffled"))
    for order, change in (([studies[0], bad], "slipped"), ([bad, studies[0]], "improved")):
        changes = {e.assessor: e.change for e in panel_history(order, bad).assessors if e.change}
        assert changes == {"A4": change}


def test_other_scales_are_not_compared_and_one_study_is_too_few():
    old, new = (replace(study(top), edits=Edits(scale=Scale(-5, top))) for top in (15, 100))
    history = panel_history([old, new], new)
    assert not history.controls and history.on_other_scales == ("Study 15",)
    with pytest.raises(NotEnoughData):
        panel_history([new], new)
