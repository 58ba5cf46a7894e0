"""The list that is open in the prediction tab, as a record of the project."""

from dataclasses import astuple
from weakref import WeakKeyDictionary

from olfgui.model.data.molecules import Molecule, Row
from olfgui.model.data.spectra import Spectrum
from olfgui.model.predict.batch import Batch
from olfgui.model.predict.storage import spectra_of, spectra_record
from olfgui.model.project import Record

LIST = ("prediction list", "all")
_TEXTS = ("name", "place", "smiles", "problem", "stated_key")

_decoded: WeakKeyDictionary[Record, Batch] = WeakKeyDictionary()


def list_record(batch: Batch) -> Record:
    rows = {name: [getattr(row, name) for row in batch.rows] for name in _TEXTS}
    asked = {
        at: list(map(astuple, r.candidates)) for at, r in enumerate(batch.rows) if r.candidates
    }
    spectra = list((batch.spectra or {}).values())
    # That record holds each spectrum once, so a row says which of them is its own.
    held = spectra_record(None, batch.source, spectra) if spectra else None
    places = {_identity(spectrum): at for at, spectrum in enumerate(spectra_of(held))}
    own = None
    if batch.spectra is not None:
        own = {row: places[_identity(each)] for row, each in batch.spectra.items()}
    fields = {"source": batch.source, "rows": rows, "candidates": asked, "spectra": own}
    record = Record({**held.fields, **fields}, held.arrays) if held else Record(fields)
    _decoded[record] = batch
    return record


def batch_of(record: Record) -> Batch:
    if record not in _decoded:
        fields = record.fields
        rows = tuple(
            Row(
                **dict(zip(_TEXTS, texts, strict=True)),
                candidates=tuple(Molecule(*m) for m in fields["candidates"].get(str(at), ())),
            )
            for at, texts in enumerate(zip(*(fields["rows"][name] for name in _TEXTS), strict=True))
        )
        own = fields["spectra"]
        held = spectra_of(record if own else None)
        spectra = None if own is None else {int(row): held[at] for row, at in own.items()}
        _decoded[record] = Batch(fields["source"], rows, spectra)
    return _decoded[record]


def _identity(spectrum: Spectrum) -> tuple[object, ...]:
    return spectrum.name, spectrum.inchikey, spectrum.mz.tobytes(), spectrum.intensity.tobytes()
