"""Runs from many files and folders at once."""

from collections.abc import Callable, Iterable
from pathlib import Path

from olfgui.model.enose.curve_tables import SUFFIXES, NotCurves, read_curves
from olfgui.model.enose.dates import shown_order
from olfgui.model.enose.nos import Block, read_blocks
from olfgui.model.enose.runs import Run
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, part_of, silent

TABLE_SUFFIXES = (*SUFFIXES, ".zip")


def read_runs(
    paths: Iterable[Path | str],
    progress: Progress = silent,
    on_refusal: Callable[[InputError], object] | None = None,
) -> list[Run]:
    """The runs of `.nos` files and of tables of curves, in the order given, copies included.

    A folder gives the `.nos` files in and below it or, if there are none, its tables. A file that
    cannot be read raises, or is passed to `on_refusal` and left out.
    """
    named = [Path(path) for path in paths]
    files = [file for path in named for file in _files(path)]
    found: list[Block | Run] = []
    for done, file in enumerate(files):
        progress(done / len(files), f"Reading {file.name}")
        try:
            found += (
                read_blocks(file)
                if is_nos(file)
                else read_curves(
                    file, part_of(progress, done / len(files), (done + 1) / len(files))
                )
            )
        except InputError as error:
            if isinstance(error, NotCurves) and file not in named and len(files) > 1:
                continue  # Such as a list of labels beside the curves.
            if on_refusal is None:
                raise
            on_refusal(error)
    order = shown_order(each.stamp for each in found if isinstance(each, Block) and each.stamp)
    return [each.dated(order) if isinstance(each, Block) else each for each in found]


def is_nos(path: Path) -> bool:
    return path.suffix.lower() == ".nos"


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    inside = sorted(
        file for file in path.rglob("*") if file.is_file() and not file.name.startswith((".", "~$"))
    )
    files = [file for file in inside if is_nos(file)] or [
        file for file in inside if file.suffix.lower() in TABLE_SUFFIXES
    ]
    if not files:
        raise InputError(f"{path}: the folder holds no .nos file and no table of curves.")
    return files
