"""Numbers, names and headings as people type them. It needs only the standard library."""

from olfgui.model.text.cells import (
    TICKS,
    cell_number,
    cell_text,
    clean_text,
    holds_number,
    is_blank,
    is_unknown,
)
from olfgui.model.text.headings import (
    bare_heading,
    find_columns,
    heading_meaning,
    heading_means,
    heading_unit,
    mentioned_meaning,
    share_unit,
)
from olfgui.model.text.names import (
    chemical_key,
    fold_text,
    letters_key,
    name_key,
    plain_dashes,
    sample_key,
    spelling_key,
    words_of,
)
from olfgui.model.text.numbers import (
    NUMBER_PATTERN,
    decimal_mark_of,
    is_number,
    number_or_nan,
    parse_number,
    split_unit,
)
from olfgui.model.text.units import CURRENCY, GRAMS, SECONDS, SHARES

__all__ = [
    "CURRENCY",
    "GRAMS",
    "NUMBER_PATTERN",
    "SECONDS",
    "SHARES",
    "TICKS",
    "bare_heading",
    "cell_number",
    "cell_text",
    "chemical_key",
    "clean_text",
    "decimal_mark_of",
    "find_columns",
    "fold_text",
    "heading_meaning",
    "heading_means",
    "heading_unit",
    "holds_number",
    "is_blank",
    "is_number",
    "is_unknown",
    "letters_key",
    "mentioned_meaning",
    "name_key",
    "number_or_nan",
    "parse_number",
    "plain_dashes",
    "sample_key",
    "share_unit",
    "spelling_key",
    "split_unit",
    "words_of",
]
