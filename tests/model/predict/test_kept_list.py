import numpy as np

from olfgui.model.data.molecules import Row
from olfgui.model.data.spectra import Spectrum
from olfgui.model.predict.batch import Batch
from olfgui.model.predict.kept_list import batch_of, list_record
from olfgui.model.project import Record


def restored(batch):
    record = list_record(batch)
    return batch_of(Record(record.fields, record.arrays))


def test_spectra_stay_with_their_rows_despite_repeats_and_bad_records():
    first, second = (Spectrum("peak", np.array([41.0, mz]), np.array([1, 0.5])) for mz in (55, 69))
    rows = tuple(Row("peak", f"record {n}", problem="no peaks" * (n == 1)) for n in range(4))
    again = restored(Batch("run.msp", rows, {0: first, 2: first, 3: second}))
    assert (again.source, again.rows) == ("run.msp", rows)
    assert {row: each.mz[1] for row, each in again.spectra.items()} == {0: 55, 2: 55, 3: 69}
    assert restored(Batch("bad.msp", rows, {})).spectra == {}
    assert restored(Batch("list.csv", rows)).spectra is None
