"""Runs from many files and folders at once."""

import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from olfgui.model.enose.nos import NosBlock, agreed_date_order, read_nos_blocks
from olfgui.model.enose.runs import TABLE_SUFFIXES, Measurements, Run
from olfgui.model.enose.storage import Records, new_run_records, run_ids_in
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.project import Project

# The table reader loads pandas, which `.nos` files and a recording do without.
if TYPE_CHECKING:
    from olfgui.model.data.column_roles import Imported
    from olfgui.model.data.reading import Choices, Document

MAX_FILES = 20_000


@dataclass(frozen=True, eq=False)
class ImportedRuns:
    records: Records
    new: int
    known: int
    """Runs that the project had already, or that came twice."""
    errors: tuple[str, ...]
    """A sentence for each file that could not be read."""
    measurements: Measurements


def import_runs(
    project: Project, sources: Sequence[Path | Measurements], progress: Progress = silent
) -> ImportedRuns:
    """What the project lacks of the runs in files, in folders and in tables already read."""
    errors: list[InputError] = []
    paths = [each for each in sources if isinstance(each, Path)]
    tables = [each for each in sources if isinstance(each, Measurements)]
    found = _joined([read_measurements(paths, progress, errors.append), *tables])
    records = new_run_records(project, found.runs)
    new = len(run_ids_in(records))
    return ImportedRuns(records, new, len(found.runs) - new, tuple(map(str, errors)), found)


def read_runs(
    paths: Iterable[Path | str],
    progress: Progress = silent,
    on_error: Callable[[InputError], object] | None = None,
) -> list[Run]:
    """The runs of `.nos` files and of tables, as `read_measurements` finds them."""
    return read_measurements(paths, progress, on_error).runs


def read_measurements(
    paths: Iterable[Path | str],
    progress: Progress = silent,
    on_error: Callable[[InputError], object] | None = None,
    choices: Choices | None = None,
) -> Measurements:
    """The runs of `.nos` files and of tables, copies included, and the labels in those tables.

    A folder gives the `.nos` files in and below it or, if there are none, its tables. `choices`
    hold for every table. A file that cannot be read raises, or is passed to `on_error`.
    """
    named = [Path(path) for path in paths]
    files = [file for path in named for file in _files_in(path)]
    found: list[NosBlock | Measurements] = []
    unnamed_tables: list[Measurements] = []
    failed = False

    def refuse(error: InputError) -> None:
        if on_error is None:
            raise error
        on_error(error)

    for done, file in enumerate(files):
        progress(done / len(files), f"Reading {file.name}")
        try:
            if file.is_dir():
                raise InputError(f"{file}: the folder holds no .nos file and no table of curves.")
            if is_nos(file):
                found += read_nos_blocks(file)
                continue
            share = part_of(progress, done / len(files), (done + 1) / len(files))
            tables = _read_tables(file, choices, share, named=file in named, alone=len(files) == 1)
            found += tables
            if file not in named or not is_table(file):
                unnamed_tables += tables
        except InputError as error:
            failed = True
            refuse(error)
    if files and not found and not failed:
        refuse(InputError(f"{named[0]}: it holds no .nos file and no table of sensors' readings."))
    if any(table.runs[0].method.has_curves for table in unnamed_tables):
        # Beside curves, a table with a row per sample holds their labels or their features.
        for table in unnamed_tables:
            if not table.runs[0].method.has_curves:
                note = f"{Path(table.runs[0].origin).name} was left out: it holds no curves."
                found[found.index(table)] = Measurements([], notes=(note,))
    order = agreed_date_order(
        each.stamp for each in found if isinstance(each, NosBlock) and each.stamp
    )
    return _joined(
        [Measurements([e.dated(order)]) if isinstance(e, NosBlock) else e for e in found]
    )


def table_measurements(imported: Imported[Measurements], path: Path) -> Measurements:
    """What was read from the table at `path`, with its origin and what was left out of it."""
    from olfgui.model.data.column_roles import LEFT_OUT

    unused = [
        each for each in imported.columns if each.role == LEFT_OUT and each.use != "it is empty"
    ]
    rows = [f"{path.name}, {each}" for each in imported.problems if each.place]
    runs = [replace(run, origin=str(path.absolute())) for run in imported.value.runs]
    return replace(imported.value, runs=runs, notes=(*rows, *(f"{each}." for each in unused)))


def is_table(path: PurePath) -> bool:
    """Going by its name."""
    name = path.name.lower()
    return name.endswith(TABLE_SUFFIXES) and not name.startswith((".", "~$", "readme", "license"))


def is_nos(path: Path) -> bool:
    return path.suffix.lower() == ".nos"


def _joined(parts: list[Measurements]) -> Measurements:
    notes = dict.fromkeys(note for part in parts for note in part.notes)
    whole = Measurements([run for part in parts for run in part.runs], notes=tuple(notes))
    for part in parts:
        for joined, own in ((whole.labels, part.labels), (whole.names, part.names)):
            for heading, texts in own.items():
                joined.setdefault(heading, {}).update(texts)
    return whole


def _read_tables(
    file: Path, choices: Choices | None, progress: Progress, *, named: bool, alone: bool
) -> list[Measurements]:
    """Of a table, or of those in a zip archive. A list of labels is skipped unless `named`."""
    from olfgui.model.data.column_roles import preview_with_roles
    from olfgui.model.data.reading import NO_CHOICES, AmbiguousFile, Document, naming
    from olfgui.model.enose.tables import ENOSE_TABLE, is_label_table, read_table_runs

    is_archive = file.suffix.lower() == ".zip"
    read = partial(read_table_runs, one_of_many=is_archive or not alone)

    def measurements(path: Path, document: Document) -> list[Measurements]:
        preview = preview_with_roles(document, ENOSE_TABLE, read, choices or NO_CHOICES)
        if preview.imported:
            return [table_measurements(preview.imported, path)]
        if preview.question:
            raise AmbiguousFile(document.name, preview.question)
        if (is_archive or not named) and preview.table and is_label_table(preview.table):
            return []
        raise InputError(preview.error)

    if not is_archive:
        return measurements(file, Document.open(file))
    with naming(file.name):
        tables = [t for member in _archived_tables(file, progress) for t in measurements(*member)]
        if not tables:
            raise InputError("it holds no table of curves. If it holds .nos files, unpack it.")
    return tables


def _archived_tables(path: Path, progress: Progress) -> Iterator[tuple[Path, Document]]:
    from olfgui.model.data.reading import Document, limits, naming

    try:
        with zipfile.ZipFile(path) as archive:
            members = [each for each in archive.infolist() if is_table(PurePath(each.filename))]
            members.sort(key=lambda member: member.filename)
            unpacked = sum(member.file_size for member in members)
            limits.check_bytes(unpacked, limits.MAX_UNPACKED_BYTES, "unpacked, it takes")
            if len(members) > MAX_FILES:
                raise InputError(f"it holds {len(members):,} tables. The limit is {MAX_FILES:,}.")
            for done, member in enumerate(members):
                inside = path / member.filename.lstrip("/")
                progress(done / len(members), f"Reading {inside.name}")
                with naming(inside.name):
                    document = Document(inside.name, archive.read(member))
                yield inside, document
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError("it is damaged or locked with a password.") from error


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    inside = sorted(
        file for file in path.rglob("*") if file.is_file() and not file.name.startswith((".", "~$"))
    )
    if measurements := [file for file in inside if is_nos(file)]:
        return measurements
    return [file for file in inside if is_table(file) or file.suffix.lower() == ".zip"] or [path]
