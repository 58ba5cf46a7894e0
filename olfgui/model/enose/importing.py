"""Runs from many files and folders at once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from olfgui.model.enose.nos import NosBlock, agreed_date_order, read_nos_blocks
from olfgui.model.enose.runs import Run
from olfgui.model.enose.storage import Records, new_run_records, run_ids_in
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of, silent
from olfgui.model.project import Project


@dataclass(frozen=True, eq=False)
class ImportedRuns:
    records: Records
    new: int
    known: int
    """Runs that the project had already, or that came twice."""
    errors: tuple[str, ...]
    """A sentence for each file that could not be read."""


def import_runs(
    project: Project, paths: Iterable[Path], progress: Progress = silent
) -> ImportedRuns:
    errors: list[InputError] = []
    runs = read_runs(paths, progress, errors.append)
    records = new_run_records(project, runs)
    new = len(run_ids_in(records))
    return ImportedRuns(records, new, len(runs) - new, tuple(map(str, errors)))


def read_runs(
    paths: Iterable[Path | str],
    progress: Progress = silent,
    on_error: Callable[[InputError], object] | None = None,
) -> list[Run]:
    """The runs of `.nos` files and of tables of curves, in the order given, copies included.

    A folder gives the `.nos` files in and below it or, if there are none, its tables. A file that
    cannot be read raises, or is passed to `on_error` and left out.
    """
    named = [Path(path) for path in paths]
    files = [file for path in named for file in _files_in(path)]
    found: list[NosBlock | Run] = []
    for done, file in enumerate(files):
        progress(done / len(files), f"Reading {file.name}")
        try:
            if file.is_dir():
                raise InputError(f"{file}: the folder holds no .nos file and no table of curves.")
            share = part_of(progress, done / len(files), (done + 1) / len(files))
            found += (
                read_nos_blocks(file) if is_nos(file) else _read_tables(file, file in named, share)
            )
        except InputError as error:
            if on_error is None:
                raise
            on_error(error)
    order = agreed_date_order(
        each.stamp for each in found if isinstance(each, NosBlock) and each.stamp
    )
    return [each.dated(order) if isinstance(each, NosBlock) else each for each in found]


def is_nos(path: Path) -> bool:
    return path.suffix.lower() == ".nos"


def _read_tables(file: Path, named: bool, progress: Progress) -> list[Run]:
    from olfgui.model.enose.tables import NotCurves, read_curves

    try:
        return read_curves(file, progress)
    except NotCurves:
        if named:
            raise
        return []  # Such as a list of labels in the folder of the curves.


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    inside = sorted(
        file for file in path.rglob("*") if file.is_file() and not file.name.startswith((".", "~$"))
    )
    if measurements := [file for file in inside if is_nos(file)]:
        return measurements
    from olfgui.model.enose.tables import is_table

    return [file for file in inside if is_table(file) or file.suffix.lower() == ".zip"] or [path]
