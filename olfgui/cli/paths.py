"""The files that a command reads and writes, and the check that its outputs do no harm."""

from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from olfgui.model.errors import InputError
from olfgui.model.files import check_output, draft_folder
from olfgui.model.folders import user_folder
from olfgui.model.resources import RESOURCES

_SUFFIXES_OF_NO_FORMAT = {"", ".txt", ".dat", ".out", ".tmp"}


class InputPath(Path):
    """A file or folder that the command reads."""


class DataName(str):
    """A file or folder that the command reads, or a name such as `dravnieks`."""


class OutputPath(Path):
    """A file that the command writes."""


@dataclass(frozen=True)
class OutputType:
    """The type of an option that names an output, whose suffix chooses its format."""

    suffixes: tuple[str, ...]
    has_default: bool = True
    """A name that states no format gets the first."""

    def __call__(self, name: str) -> OutputPath:
        suffix = Path(name).suffix.lower()
        states_none = suffix in _SUFFIXES_OF_NO_FORMAT or suffix[1:2].isdigit()
        if suffix not in self.suffixes and not (states_none and self.has_default):
            raise ArgumentTypeError(f"{name}: the name must end in {' or '.join(self.suffixes)}")
        return OutputPath(name)


TABLE_OUTPUT = OutputType((".csv", ".xlsx"))
WORKBOOK_OUTPUT = OutputType((".xlsx",), has_default=False)
VOCABULARY_OUTPUT = OutputType((".json",))
NETWORK_OUTPUT = OutputType((".graphml", ".gexf", ".csv"), has_default=False)


def check_outputs(options: Namespace) -> None:
    """Raise InputError, before any work, for an output that must not or cannot be written."""
    values = [
        each
        for value in vars(options).values()
        for each in (value if isinstance(value, list) else [value])
    ]
    outputs = [each for each in values if isinstance(each, OutputPath)]
    inputs = [each for each in values if isinstance(each, InputPath | DataName)]
    for output in outputs:
        if output.is_file() and any(_is_same(output, each) for each in _files_read(inputs)):
            raise InputError(f"{output}: is also read by this command. Choose another output name.")
        check_output(output)
        with draft_folder(output):
            pass  # Only trying tells whether a folder can be written to.
    for first, second in combinations(outputs, 2):
        # Windows and macOS take names that differ only in case for one name.
        if _is_same(first, second) or _folded(first) == _folded(second):
            raise InputError(f"{second}: is the name of two outputs. Give each its own.")


def _files_read(inputs: list[InputPath | DataName]) -> Iterator[Path]:
    from olfgui.model.data.catalogue import catalogue, references

    for given in inputs:
        path = Path(given)
        if not path.is_dir():
            yield path
        elif isinstance(given, InputPath):  # E-nose runs: .nos files, or else tables.
            yield from list(path.rglob("*.nos", case_sensitive=False)) or path.rglob("*")
        elif given not in {*catalogue(), "demo"}:  # A Pyrfume archive.
            yield from path.glob("*.csv")
    for entry in (catalogue() | references()).values():
        if folder := entry.local_folder():
            yield from (folder / name for name in entry.files)
    yield from RESOURCES.rglob("*")
    with suppress(OSError):  # Without a cache folder there are no downloads to protect.
        yield from (user_folder("cache") / "catalogue").rglob("*")


def _is_same(first: Path, second: Path) -> bool:
    return first.exists() and second.exists() and first.samefile(second)


def _folded(path: Path) -> str:
    return str(path.resolve()).casefold()
