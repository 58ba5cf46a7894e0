"""Colors that people with any common color blindness can tell apart, on light and dark."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication

# Okabe and Ito's palette.
BLUE = "#0072B2"
ORANGE = "#E69F00"
GREEN = "#009E73"
VERMILION = "#D55E00"
SKY = "#56B4E9"
PURPLE = "#CC79A7"
YELLOW = "#F0E442"
GRAY = "#8C8C8C"
FAINT = "#B4B4B4"
ALERT = "#B00020"
"""Solid, under white text, and for nothing but a breach of a safety limit."""
SERIES = (BLUE, ORANGE, GREEN, VERMILION, SKY, PURPLE, GRAY, YELLOW)

DIVERGING = (BLUE, SKY, "#F4F4F4", ORANGE, "#A63D00")
SEQUENTIAL = ("#440154", "#3B528B", "#21918C", "#5EC962", "#FDE725")


_printing = ContextVar("printing", default=False)


@contextmanager
def for_print() -> Iterator[None]:
    """Black on white, whatever the theme."""
    token = _printing.set(True)
    try:
        yield
    finally:
        _printing.reset(token)


def ink() -> QColor:
    return QColor("black") if _printing.get() else QApplication.palette().text().color()


def paper() -> QColor:
    return QColor("white") if _printing.get() else QApplication.palette().base().color()


def tint(color: str | QColor, alpha: int) -> QColor:
    tinted = QColor(color)
    tinted.setAlpha(alpha)
    return tinted
