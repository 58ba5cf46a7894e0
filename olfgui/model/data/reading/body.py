"""The rows of a text file below its header, parsed by pandas a piece at a time on all cores."""

import io
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from olfgui.model.data.factors import factor_of
from olfgui.model.data.reading.cells import clean
from olfgui.model.data.reading.column import Column
from olfgui.model.progress import Progress
from olfgui.model.stats.arrays import Floats, Ints
from olfgui.model.stats.parallel import in_parallel

PIECE_BYTES = 4_000_000


@dataclass(frozen=True)
class Body:
    data: bytes
    start: int
    options: Mapping[str, Any]
    """For `pandas.read_csv`. Columns with a `dtype` are text."""
    check_texts: Callable[[tuple[str, ...]], None]

    def columns(self, most_rows: int, progress: Progress, piece_bytes: int) -> list[Column]:
        """Raises `ParserError` if a cut falls within quotes, as for any fault of the file."""
        names = self.options["names"]
        numeric = [name for name in names if name not in self.options["dtype"]]
        # One block for all numbers, which the ratings can then share without a copy.
        block = np.empty((most_rows, len(numeric)), order="F")
        numbers = dict(zip(numeric, block.T, strict=True))
        written: dict[str, list[tuple[slice, Ints, list[str]]]] = {name: [] for name in names}
        rows = slice(0, 0)
        for count, parts in in_parallel(self._parse, self._pieces(piece_bytes)):
            rows = slice(rows.stop, rows.stop + count)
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
        cleaned = np.array(list(map(clean, raw.levels)), dtype=object)[raw.codes]
        return Column(parsed, factor_of(cleaned.tolist(), codes), self.options["decimal"])
