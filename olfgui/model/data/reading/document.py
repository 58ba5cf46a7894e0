"""A file, folder or pasted text, loaded once and read in as many ways as the user tries."""

import hashlib
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from olfgui.model.data.dataset import Source
from olfgui.model.data.reading import limits
from olfgui.model.data.reading.choices import ALL_SHEETS, AmbiguousFile, Choices, Undecided
from olfgui.model.data.reading.grid import Grid
from olfgui.model.data.reading.text_files import TextGrid, encoding_of
from olfgui.model.data.reading.workbooks import Workbook, is_workbook
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.parallel import in_background


class Document:
    """Use one from one thread at a time."""

    def __init__(self, name: str, data: bytes = b"", encoding: str | None = None) -> None:
        self.name = name
        self.folder: Path | None = None
        """Set for a Pyrfume archive, whose behavior files are its sheets."""
        self._data = data
        self._encoding = encoding
        self._workbook = Workbook(data) if is_workbook(data) else None
        self.sheets: tuple[str, ...] = self._workbook.sheets if self._workbook else ()
        self._last: tuple[object, Grid] | None = None

    @staticmethod
    def open(path: Path) -> Document:
        with naming(path.name or str(path)):
            if not path.is_dir():
                return Document(path.name, _read(path))
            document = Document(path.resolve().name)
            document.folder = path
            document.sheets = tuple(sorted(file.name for file in path.glob("behavior*.csv")))
            if not document.sheets:
                raise InputError("it is a folder, but no Pyrfume archive: it has no behavior.csv.")
            return document

    @staticmethod
    def pasted(text: str, name: str = "Pasted table") -> Document:
        with naming(name):
            limits.check_bytes(len(text), limits.MAX_BYTES, "it takes")
            return Document(name, text.encode(errors="replace"), "utf-8")

    @property
    def like_sheets(self) -> tuple[str, ...]:
        """The sheets that share a header, and so can be read as one table."""
        return self._workbook.like_sheets if self._workbook else ()

    def sheet(self, choices: Choices) -> str | None:
        """The sheet that these choices read."""
        if choices.sheet is None or (choices.sheet == ALL_SHEETS and self.like_sheets):
            return self._workbook.main_sheet if self._workbook else next(iter(self.sheets), None)
        for name in self.sheets:
            if name.strip().casefold() == choices.sheet.strip().casefold():
                return name
        others = f"Its sheets are {', '.join(self.sheets)}" if self.sheets else "It has no sheets"
        raise InputError(f'there is no sheet "{choices.sheet}". {others}.')

    def grid(self, choices: Choices, progress: Progress = silent) -> Grid:
        sheet = self.sheet(choices)
        key = (sheet, choices.encoding, choices.separator)
        if self._last is None or self._last[0] != key:
            if self._workbook and sheet:
                grid = self._workbook.grid(sheet, progress)
            else:
                encoding = self._encoding or choices.encoding
                grid = TextGrid(self._bytes(sheet), replace(choices, encoding=encoding))
                grid.sheet = sheet
            self._last = key, grid
        return self._last[1]

    def text(self, choices: Choices) -> str:
        """For a text file whose lines are not rows of cells."""
        encoding = self.grid(choices).encoding or "utf-8"
        text = self._bytes(self.sheet(choices)).decode(encoding, errors="replace")
        return "\n".join(text.removeprefix("\ufeff").splitlines())

    def source(self, choices: Choices) -> Callable[[], Source]:
        """The hash is worked out while the table is being read."""
        data = self._bytes(self.sheet(choices) if self.folder else None)
        return in_background(lambda: Source(self.name, hashlib.sha256(data).hexdigest()))

    def _bytes(self, sheet: str | None) -> bytes:
        return _read(self.folder / sheet) if self.folder and sheet else self._data


def read_text(path: Path) -> str:
    """A file of plain text, with one kind of line end."""
    with naming(path.name):
        data = _read(path)
        if is_workbook(data) or data.startswith((b"%PDF", b"{\\rtf")):
            raise InputError("it is a document or a workbook. Save it as plain text.")
        text = unicodedata.normalize("NFC", data.decode(encoding_of(data)))
        return "\n".join(text.removeprefix("\ufeff").splitlines())


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Start the text of any failure with the file's name."""
    try:
        yield
    except Undecided as open_point:
        raise AmbiguousFile(file, open_point.question) from None
    except OSError as error:
        raise InputError(f"{file}: it cannot be read: {error.strerror or error}.") from error
    except InputError as error:
        raise InputError(f"{file}: {error}") from error


def _read(path: Path) -> bytes:
    limits.check_bytes(path.stat().st_size, limits.MAX_BYTES, "it takes")
    return path.read_bytes()
