import numpy as np

from olfgui.model.data.reading import read_dataset
from olfgui.model.mixture.library import find_material
from olfgui.model.mixture.stereo_forms import with_stereo_forms
from olfgui.model.predict import train
from olfgui.report.prediction import molecule_answer
from tests.odorants import molecules, write_rows


def test_d_carvone_is_caraway_though_only_its_mirror_image_was_rated(tmp_path):
    forms = [find_material(name).smiles for name in ("d-Carvone", "l-Carvone")]
    rows = [[name, smiles, 1 + n % 3, 1 + n % 2] for n, (name, smiles, _) in enumerate(molecules())]
    rows = [["name", "smiles", "minty", "caraway"], *rows, ["l-Carvone", forms[1], 8, 2]]
    model = train(read_dataset(write_rows(tmp_path / "lab.csv", rows)))
    plain = model.predict(forms)
    found = with_stereo_forms(plain, forms, model)
    assert found.known.tolist() == [False, True]
    assert [found.descriptors[at] for at in found.best.argmax(axis=1)] == ["caraway", "minty"]
    assert np.array_equal(found.values[1], plain.values[1])
    assert "described as caraway" in molecule_answer("d-Carvone", found, model, False).text
