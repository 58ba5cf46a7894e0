"""How communities are told apart: by color, and by shape when the colors run out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontInfo, QIcon, QPainter, QPen, QPixmap, QPolygonF
from PySide6.QtWidgets import QApplication

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.plot import EXPORTED_FONT_PIXELS
from olfgui.model.stats.arrays import Ints

COLORS = tuple(color for color in colors.SERIES if color != colors.GRAY)
# The corners lie on the unit circle, so that no shape takes more room than a disc.
SHAPES = {
    "disc": (),
    "square": ((-0.71, -0.71), (0.71, -0.71), (0.71, 0.71), (-0.71, 0.71)),
    "triangle": ((0, -1), (0.87, 0.5), (-0.87, 0.5)),
    "diamond": ((0, -1), (0.85, 0), (0, 1), (-0.85, 0)),
}
ICON_SIZE = 14
MIN_SHAPE_RADIUS = 1.6
"""In pixels. No shape shows at this radius, and a square is the quickest to draw and to store."""


class VocabularyMark(IntEnum):
    """What a POPD vocabulary does with a word."""

    PLAIN = 0
    KEPT = 1
    DROPPED = 2
    ABSENT = 3


MARK_NAMES = {
    VocabularyMark.KEPT: "Kept by the vocabulary",
    VocabularyMark.DROPPED: "Dropped by the vocabulary",
    VocabularyMark.ABSENT: "Not in the vocabulary",
}


@dataclass(frozen=True)
class NodeStyle:
    color: str = colors.GRAY
    shape: str = "disc"


@dataclass(frozen=True)
class LegendEntry:
    """One line of the legend."""

    name: str
    style: NodeStyle
    mark: VocabularyMark = VocabularyMark.PLAIN
    community: int | None = None


@dataclass(frozen=True)
class Theme:
    """Read on the window's thread, for painting on another."""

    ink: str = field(default_factory=lambda: colors.ink().name())
    paper: str = field(default_factory=lambda: colors.paper().name())
    family: str = field(default_factory=lambda: QApplication.font().family())
    text_height: int = field(default_factory=lambda: QFontInfo(QApplication.font()).pixelSize())

    @staticmethod
    def for_export() -> Theme:
        """With text of one size whatever the screen's, as in the other plots."""
        return Theme(text_height=EXPORTED_FONT_PIXELS)

    def font(self, scale: float = 1.0, *, bold: bool = False) -> QFont:
        font = QFont(self.family)
        font.setPixelSize(round(self.text_height * scale))
        font.setBold(bold)
        return font

    def faded(self, color: str, share: float) -> QColor:
        """`share` of the color on the paper. It is opaque, so that links do not show through."""
        own, paper = np.array([QColor(each).getRgbF() for each in (color, self.paper)])
        return QColor.fromRgbF(*(share * own + (1 - share) * paper))


def community_styles(members: Sequence[Ints], frequencies: Ints) -> list[NodeStyle]:
    """The most used get the colors. Lone words are gray, as is all once the shapes run out."""
    distinct = (NodeStyle(color, shape) for shape in SHAPES for color in COLORS)
    groups = [community for community, words in enumerate(members) if len(words) > 1]
    groups.sort(key=lambda community: -frequencies[members[community]].sum())
    styles = dict(zip(groups, distinct, strict=False))
    return [styles.get(community, NodeStyle()) for community in range(len(members))]


def set_node_pen(
    painter: QPainter, color: str, mark: VocabularyMark, theme: Theme, *, in_focus: bool = True
) -> None:
    """Set the pen and the brush for a word."""
    if not in_focus:
        fill, pen = theme.faded(color, 0.22), QPen(Qt.PenStyle.NoPen)
    elif mark == VocabularyMark.KEPT:
        fill, pen = QColor(color), QPen(QColor(theme.ink), 1.8)
    elif mark == VocabularyMark.DROPPED:
        fill, pen = QColor(theme.paper), QPen(QColor(color), 1.8)
    elif mark == VocabularyMark.ABSENT:
        fill, pen = theme.faded(color, 0.3), QPen(Qt.PenStyle.NoPen)
    else:
        fill, pen = QColor(color), QPen(QColor(color).darker(135), 0.8)
    painter.setBrush(fill)
    painter.setPen(pen)


def draw_shape(painter: QPainter, shape: str, x: float, y: float, radius: float) -> None:
    if radius < MIN_SHAPE_RADIUS:
        painter.drawRect(QRectF(x - 0.9 * radius, y - 0.9 * radius, 1.8 * radius, 1.8 * radius))
    elif corners := SHAPES[shape]:
        points = [QPointF(x + radius * across, y + radius * down) for across, down in corners]
        painter.drawPolygon(QPolygonF(points))
    else:
        painter.drawEllipse(QPointF(x, y), radius, radius)


@cache
def icon(style: NodeStyle, mark: VocabularyMark, theme: Theme) -> QIcon:
    picture = QPixmap(2 * ICON_SIZE, 2 * ICON_SIZE)
    picture.setDevicePixelRatio(2)
    picture.fill(Qt.GlobalColor.transparent)
    with QPainter(picture) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        set_node_pen(painter, style.color, mark, theme)
        draw_shape(painter, style.shape, ICON_SIZE / 2, ICON_SIZE / 2, ICON_SIZE / 2 - 1)
    return QIcon(picture)
