import numpy as np

from olfgui.model.predict import train
from olfgui.report.prediction import molecule_answer
from olfgui.report.prediction_tables import similar_table
from tests.model.predict.families import changed, molecules, rated


def test_the_headline_leads_with_what_sets_a_molecule_apart():
    dataset = rated(24)
    values = dataset.profiles.values + np.array([20, 0, 0, 0])  # Everything is "winey".
    model = train(changed(dataset, values=values))
    for start, verb in ((1, "is described as"), (101, "is predicted to smell")):
        [(_, thiol)] = molecules(1, start)
        headline = molecule_answer("It", model.predict([thiol]), model, demo=False)
        assert headline.text.startswith(f"It {verb} onion")


def test_a_molecule_like_no_other_has_an_empty_table_of_neighbors():
    model = train(rated(24))
    assert similar_table([], model.predict(["C"]), model).row_count == 0
