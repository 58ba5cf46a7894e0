"""The grid of a CSV, TSV or other text file."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import Any, Literal

import charset_normalizer
import numpy as np
import pandas as pd

from olfgui.model.data.factors import factor_of
from olfgui.model.data.reading import limits
from olfgui.model.data.reading.choices import Choices
from olfgui.model.data.reading.grid import HEAD_ROWS, Column
from olfgui.model.data.reading.headings import meaning
from olfgui.model.errors import InputError
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.parallel import in_parallel
from olfgui.model.text import clean_text, holds_number
from olfgui.model.text.cells import BLANKS

ENCODINGS = {
    "utf_8": "Unicode (UTF-8)",
    "utf_16": "Unicode (UTF-16)",
    "cp1252": "Western European (Windows)",
    "cp1250": "Central European (Windows)",
    "cp1251": "Cyrillic (Windows)",
    "cp1253": "Greek (Windows)",
    "cp1254": "Turkish (Windows)",
    "cp1257": "Baltic (Windows)",
    "mac_roman": "Western European (Mac)",
    "cp850": "Western European (DOS)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese, simplified",
    "cp950": "Chinese, traditional",
    "cp949": "Korean",
}
"""What to offer for `Choices.encoding`. Only the first three are ever guessed."""
PIECE_BYTES = 4_000_000
ROWS_TRIED = 60
Quoting = Literal[0, 3]
_SEPARATORS = "\t;|, "
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_BLANK_SPELLINGS = {*BLANKS, *map(str.upper, BLANKS), "NaN"}


class _StrayQuote(Exception):
    """A quote that is never closed has swallowed the rows after it."""


class TextGrid:
    """The first rows are split here, to find the layout. pandas' C parser reads the rest."""

    sheet: str | None = None
    turned = False

    def __init__(self, data: bytes, choices: Choices) -> None:
        self._data = data
        self.encoding: str | None = choices.encoding or encoding_of(data)
        try:
            lines = list(islice(self._open(), HEAD_ROWS))
        except (LookupError, UnicodeError) as error:
            raise self._undecodable(error) from error
        if not "".join(lines).strip():
            raise InputError("it is empty.")
        if re.match(r"\s*(<(!doctype|html|\?xml|table)|%PDF|\{\s*\")", lines[0], re.IGNORECASE):
            raise InputError("it is a web page or a document, not a table. Save it as CSV or xlsx.")
        declared = re.match(r'"?sep=(.)', lines[0], re.IGNORECASE)
        stated = choices.separator and _SEPARATOR_NAMES.get(choices.separator, choices.separator)
        if stated and (len(stated) > 1 or not stated.isascii() or stated in '"\r\n'):
            raise InputError(f'"{stated}" cannot be a separator. Give one sign, "tab" or "space".')
        self._mark = stated or (declared[1] if declared else _separator_of(lines))
        self.separator: str | None = self._mark
        self._better = stated and _better_separator(lines, stated)
        self._quoting: Quoting = csv.QUOTE_MINIMAL
        self._height = (_occurrences(data, "\n") or _occurrences(data, "\r")) + 1
        limits.check_cells(
            self._height, sorted(n.count(self._mark) for n in lines)[len(lines) // 2]
        )
        try:
            self.head = self._read_head()
        except _StrayQuote, csv.Error:
            self._quoting = csv.QUOTE_NONE
            try:
                self.head = self._read_head()
            except (_StrayQuote, csv.Error) as error:
                raise InputError("it is not a table: a line is too long.") from error
        if declared:
            self.head[0] = []
        is_unicode = codecs.lookup(self.encoding or "").name.startswith("utf")
        text = "" if is_unicode else "".join(lines)
        words = re.findall(r"[^\x00-\x40\x5b-\x60\x7b-\x7f]+", text)  # Letters, and all but ASCII.
        self.accented_words = tuple(dict.fromkeys(w for w in words if not w.isascii()))[:8]

    def columns(self, first_row: int, decimal: str, progress: Progress = silent) -> list[Column]:
        if self._better:  # Refused only here, so that a preview can show the rows.
            raise InputError(
                f"the separator {_sign_name(self._mark)} leaves its numbers joined to other cells. "
                f"It is separated by {_sign_name(self._better)}."
            )
        try:
            return self._read_columns(first_row, decimal, progress)
        except UnicodeError as error:
            raise self._undecodable(error) from error
        except (_StrayQuote, pd.errors.ParserError) as error:
            if overlong := re.search(r"in line (\d+), saw (\d+)", str(error)):
                raise InputError(
                    f"row {first_row + int(overlong[1])} has {overlong[2]} cells, more than the "
                    "header. Put quotes around cells that hold the separator."
                ) from error
            if self._quoting == csv.QUOTE_NONE:
                cause = clean_text(str(error))
                raise InputError(f"it cannot be split into cells: {cause}") from error
            self._quoting = csv.QUOTE_NONE
            return self.columns(first_row, decimal, progress)

    def _open(self) -> io.TextIOWrapper:
        """The text, with every kind of line end turned into one."""
        codec = codecs.lookup(self.encoding or "").name
        return io.TextIOWrapper(io.BytesIO(self._data), "utf-8-sig" if codec == "utf-8" else codec)

    def _undecodable(self, error: Exception) -> InputError:
        if isinstance(error, LookupError):
            return InputError(f'"{self.encoding}" is not an encoding. Try utf-8 or cp1252.')
        return InputError(f"it is not text in the encoding {self.encoding}. Name another.")

    def _read_head(self) -> list[list[str]]:
        try:
            rows = list(islice(_split(self._open(), self._mark, self._quoting), HEAD_ROWS))
        except UnicodeError as error:
            raise self._undecodable(error) from error
        self._check_quotes([cell for row in rows for cell in row], max(map(len, rows)))
        return [[clean_text(cell) for cell in row] for row in rows]

    def _check_quotes(self, texts: Sequence[str], width: int) -> None:
        if any("\n" in text and text.count(self._mark) >= max(width - 1, 2) for text in texts):
            raise _StrayQuote

    def _read_columns(self, first_row: int, decimal: str, progress: Progress) -> list[Column]:
        width = max(map(len, self.head))
        limits.check_cells(self._height - 1, width)
        body = self.head[first_row:]
        shown = {str(c): [row[c] for row in body if c < len(row)] for c in range(width)}
        # Numbers are parsed at once only in a long file, so that a code such as 1.10 stays text.
        is_long = len(self.head) == HEAD_ROWS
        numeric = {name for name in shown if is_long and _plain_numbers(shown[name], decimal)}
        # Categories are the quickest way to read names, but pandas turns 007 in them into 7.
        text_types: dict[str, Literal["category", "object"]] = {
            name: "category" if is_long and not any(map(holds_number, texts)) else "object"
            for name, texts in shown.items()
            if name not in numeric
        }
        # Each spelling slows every piece. One that turns up later is still blank, by way of text.
        blanks = sorted({"", "NA"} | ({cell for row in body for cell in row} & _BLANK_SPELLINGS))
        options = {
            "sep": r"\s+" if self._mark == " " else self._mark,
            "header": None,
            "names": list(shown),
            "dtype": text_types,
            "na_values": dict.fromkeys(numeric, blanks),
            "keep_default_na": False,
            "decimal": decimal,
            "quoting": self._quoting,
            "skipinitialspace": True,
            "skip_blank_lines": False,
            "low_memory": False,
        }
        stream, counter = self._open(), count()
        lines = (line for line, _ in zip(stream, counter, strict=False))
        for _ in islice(_split(lines, self._mark, self._quoting), first_row):
            pass
        lines_above = next(counter)  # More than the rows above, if a cell has a line break.

        def read(data: bytes, encoding: str, piece_bytes: int) -> list[Column]:
            start = 0
            for _ in range(lines_above):
                start = data.find(b"\n", start) + 1 or len(data)
            if data.startswith(codecs.BOM_UTF8) and encoding == "utf-8":
                start = max(start, len(codecs.BOM_UTF8))
            check = partial(self._check_quotes, width=width)
            rows = self._height if data is self._data else data.count(b"\n") + 1
            body = _Body(data, start, options | {"encoding": encoding}, check)
            return body.columns(rows, progress, piece_bytes)

        codec = codecs.lookup(self.encoding or "").name
        if is_long and codec in ("utf-8", "cp1252") and stream.newlines in ("\n", "\r\n"):
            data = self._data
        else:
            data, codec = self._open().read().encode(), "utf-8"
        try:
            return read(data, codec, PIECE_BYTES)
        except pd.errors.ParserError:
            # In one piece, no cut is to blame and a message has the right line.
            data = self._open().read().encode()
            return read(data, "utf-8", len(data))


def encoding_of(data: bytes) -> str:
    # The default threshold is meant for prose, and rejects some tables as too messy to be text.
    matches = charset_normalizer.from_bytes(
        data, threshold=1.0, cp_isolation=["utf_8", "utf_16", "cp1252"]
    )
    # Its ranking goes by language, and would read a short list's "β-ionone" as "Î²-ionone".
    match = min(matches, key=lambda each: each.encoding != "utf_8", default=None)
    if match is None:
        raise InputError(
            "it is neither a workbook nor text in UTF-8, UTF-16 or Windows-1252. "
            "If it is text, name its encoding (--encoding)."
        )
    return match.encoding


def _occurrences(data: bytes, sign: str) -> int:
    """Five times as fast as `bytes.count`, and it lets other threads run."""
    signs, step = np.frombuffer(data, dtype=np.uint8), 2**18
    return sum(
        int(np.count_nonzero(signs[at : at + step] == ord(sign)))
        for at in range(0, len(data), step)
    )


def _plain_numbers(texts: list[str], decimal: str) -> bool:
    """Whether nearly all are numbers, and none is a code that parsing would change, like 007."""
    plain = re.compile(rf"-?(0|[1-9]\d{{0,14}})([{decimal}]\d+)?([eE][+-]\d+)?")
    others = [t for t in texts if t not in _BLANK_SPELLINGS and not plain.fullmatch(t)]
    return len(others) <= 2 and not any(text.isdigit() for text in others)


def _split(
    lines: Iterable[str], separator: str, quoting: Quoting = csv.QUOTE_MINIMAL
) -> Iterator[list[str]]:
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, quoting=quoting, skipinitialspace=True)


def _separator_of(lines: list[str]) -> str:
    """The sign that gives rows of one length, and that leaves numbers standing by themselves."""

    def merit(separator: str) -> float:
        rows = _first_rows(lines, separator)
        lengths = Counter(len(row) for row in rows if len(row) > 1)
        if lengths.total() < len(rows) / 4 or not lengths:
            return 0
        regular = (max(lengths.values()) + lengths.total()) / (2 * len(rows))
        numeric = _share_of_numbers(rows)
        # Lists of tags hold another separator, and only the header shows which is the table's.
        lists = regular == 1 and separator != " " and meaning(rows[0][-1]) in ("tags", "descriptor")
        # Spaces and commas also occur inside names.
        return regular + numeric + lists - {" ": 0.4, ",": 0.05}.get(separator, 0)

    text = "".join(lines[:ROWS_TRIED])
    present = [sign for sign in _SEPARATORS if sign in text or (sign == " " and "\t" in text)]
    merits = {sign: merit(sign) for sign in present}
    return max((sign for sign in merits if merits[sign] > 0), key=merits.__getitem__, default=",")


def _better_separator(lines: list[str], stated: str) -> str | None:
    """Another sign, if that one gives a table of numbers and the stated one does not."""
    best = _separator_of(lines)
    rows = _first_rows(lines, best)
    if best in (stated, " ") or sum(len(row) > 2 for row in rows) <= len(rows) / 2:
        return None
    as_stated = _first_rows(lines, stated)
    bar = max(2 * _share_of_numbers(as_stated), 0.1)
    return best if _share_of_numbers(rows) > bar else None


def _sign_name(separator: str) -> str:
    return {"\t": '"tab"', " ": '"space"'}.get(separator, f'"{separator}"')


def _first_rows(lines: list[str], separator: str) -> list[list[str]]:
    try:  # Line by line, so that a stray quote spoils only its own.
        return [next(_split([line], separator)) for line in lines[:ROWS_TRIED] if line.strip()]
    except csv.Error:
        return []


def _share_of_numbers(rows: list[list[str]]) -> float:
    cells = [clean_text(cell) for row in rows for cell in row[:50]]
    return sum(map(holds_number, cells)) / max(sum(map(bool, cells)), 1)


@dataclass(frozen=True)
class _Body:
    """The rows below the header, parsed by pandas a piece at a time on all cores."""

    data: bytes
    start: int
    options: Mapping[str, Any]
    """For `pandas.read_csv`. Columns with a `dtype` are text."""
    check_texts: Callable[[tuple[str, ...]], None]

    def columns(self, most_rows: int, progress: Progress, piece_bytes: int) -> list[Column]:
        """Raises `ParserError` if a cut falls within quotes, as for any fault of the file."""
        names = self.options["names"]
        numeric = [name for name in names if name not in self.options["dtype"]]
        numbers = {name: np.empty(most_rows) for name in numeric}
        written: dict[str, list[tuple[slice, Ints, list[str]]]] = {name: [] for name in names}
        rows = slice(0, 0)
        for height, parts in in_parallel(self._parse, self._pieces(piece_bytes)):
            rows = slice(rows.stop, rows.stop + height)
            if rows.stop > most_rows:
                raise pd.errors.ParserError("the line ends are mixed")
            for name, part in zip(names, parts, strict=True):
                if isinstance(part, tuple):
                    written[name].append((rows, *part))
                if name in numbers:
                    numbers[name][rows] = np.nan if isinstance(part, tuple) else part
            progress(rows.stop / most_rows, "Reading the rows")
        return [self._column(numbers.get(name), written[name], rows.stop) for name in names]

    def _pieces(self, size: int) -> Iterator[slice]:
        start = self.start
        while start < len(self.data):
            end = self.data.find(b"\n", start + size) + 1 or len(self.data)
            yield slice(start, end)
            start = end

    def _parse(self, piece: slice) -> tuple[int, list[Floats | tuple[Ints, list[str]]]]:
        """The number of rows and, for each column, its numbers or else its codes and texts."""
        frame = pd.read_csv(io.BytesIO(self.data[piece]), **self.options)
        if not isinstance(frame.index, pd.RangeIndex):  # pandas takes surplus cells for an index.
            raise pd.errors.ParserError("a row has more cells than the header")
        parts: list[Floats | tuple[Ints, list[str]]] = []
        for _, cells in frame.items():
            if cells.dtype.kind in "if" and not np.isinf(array := cells.to_numpy()).any():
                parts.append(array)
            elif isinstance(cells.array, pd.Categorical):
                parts.append((cells.array.codes, cells.array.categories.tolist()))
            else:
                codes, distinct = pd.factorize(cells)
                parts.append((codes, distinct.tolist()))
        return len(frame), parts

    def _column(
        self, numbers: Floats | None, written: list[tuple[slice, Ints, list[str]]], count: int
    ) -> Column:
        parsed = None if numbers is None else numbers[:count]
        if parsed is not None and not written:
            return Column(parsed, None)
        texts, codes = [""], np.zeros(count, dtype=np.int64)
        for rows, own, distinct in written:
            codes[rows] = np.where(own < 0, 0, own + np.int64(len(texts)))
            texts += map(str, distinct)
        if sum(len(own) for _, own, _ in written) == count:
            parsed = None
        raw = factor_of(texts)
        self.check_texts(raw.levels)
        cleaned = np.array(list(map(clean_text, raw.levels)), dtype=object)[raw.codes]
        return Column(parsed, factor_of(cleaned.tolist(), codes), self.options["decimal"])
