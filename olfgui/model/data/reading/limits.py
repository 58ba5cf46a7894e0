"""The largest tables that are read. Larger ones are refused before the work starts."""

from olfgui.model.errors import InputError

MAX_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 2_000_000_000
MAX_CELLS = 50_000_000
MAX_COLUMNS = 20_000
MAX_TAG_CELLS = 8 * MAX_CELLS
"""Beyond `MAX_CELLS`, a list of tags takes one byte a cell instead of eight."""


def check_bytes(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(
            f"{what} {count / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB. "
            "Split it into smaller files."
        )


def check_tags(samples: int, tags: int) -> None:
    if samples * tags > MAX_TAG_CELLS:
        raise InputError(
            f"it has {samples:,} samples and {tags:,} different tags, and the limit for their "
            f"product is {MAX_TAG_CELLS:,}. Split it into smaller files."
        )


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS or columns > MAX_COLUMNS:
        raise InputError(
            f"the table spans {rows:,} rows and {columns:,} columns, and the limit is "
            f"{MAX_CELLS:,} cells in at most {MAX_COLUMNS:,} columns. "
            "Delete stray cells far from the table, or split it."
        )
