import numpy as np

from olfgui.model.data.molecules import MoleculeRow
from olfgui.model.data.spectra import Spectrum
from olfgui.model.predict.lists import PredictionList
from olfgui.model.predict.storage import LIST
from olfgui.model.project import Record


def restored(molecules):
    record = LIST.encode(molecules)
    return LIST.decode(Record(record.fields, record.arrays))


def test_spectra_stay_with_their_rows_despite_repeats_and_bad_records():
    first, second = (Spectrum("peak", np.array([41.0, mz]), np.array([1, 0.5])) for mz in (55, 69))
    rows = tuple(
        MoleculeRow("peak", f"record {n}", problem="no peaks" if n == 1 else "") for n in range(4)
    )
    again = restored(PredictionList("run.msp", rows, {0: first, 2: first, 3: second}))
    assert (again.source, again.rows) == ("run.msp", rows)
    assert {row: each.mz[1] for row, each in again.spectra.items()} == {0: 55, 2: 55, 3: 69}
    assert restored(PredictionList("bad.msp", rows, {})).spectra == {}
    assert restored(PredictionList("list.csv", rows)).spectra is None
