"""Saving the picture under its title and beside its legend. It may run on any thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter

from olfgui.gui.panels.network.camera import Camera
from olfgui.gui.panels.network.painting import paint
from olfgui.gui.panels.network.scene import Scene
from olfgui.gui.panels.network.styles import LegendEntry, Theme, draw_shape, set_node_pen
from olfgui.gui.widgets.picture_file import Drawing, PictureSize, save_picture
from olfgui.model.progress import Progress, silent

PADDING = 12
SYMBOL_ROOM = 20


@dataclass(frozen=True, eq=False)
class NetworkPicture:
    scene: Scene
    camera: Camera
    theme: Theme
    title: str
    caption: str
    legend: Sequence[LegendEntry]

    def save(self, path: Path, progress: Progress, size: PictureSize | None = None) -> None:
        """As SVG or PNG, by the suffix."""
        save_picture(path, self.drawing(progress), self.title, self.caption, size)

    def drawing(self, progress: Progress = silent) -> Drawing:
        metrics = QFontMetrics(self.theme.font())
        line = metrics.height() + 4
        widest = max((metrics.horizontalAdvance(entry.name) for entry in self.legend), default=0)
        width = self.camera.width + SYMBOL_ROOM + widest + 2 * PADDING
        room = QRect(0, 0, width - 2 * PADDING, 0)
        titles, captions = (
            QFontMetrics(font).boundingRect(room, Qt.TextFlag.TextWordWrap, text).height() + 4
            for font, text in [
                (self.theme.font(1.2, bold=True), self.title),
                (self.theme.font(), self.caption),
            ]
        )
        top = PADDING + titles + captions
        size = QSize(width, top + max(self.camera.height, line * len(self.legend) + 2 * PADDING))

        def draw(painter: QPainter) -> None:
            painter.fillRect(0, 0, size.width(), size.height(), QColor(self.theme.paper))
            self._paint_heading(painter, room.width(), titles, captions)
            painter.translate(0, top)
            self._paint_legend(painter, line)
            painter.setClipRect(0, 0, self.camera.width, self.camera.height)
            paint(painter, self.scene, self.camera, self.theme, progress)

        return Drawing(size, draw)

    def _paint_heading(self, painter: QPainter, width: int, titles: int, captions: int) -> None:
        wrap = Qt.TextFlag.TextWordWrap
        painter.setPen(QColor(self.theme.ink))
        painter.setFont(self.theme.font(1.2, bold=True))
        painter.drawText(QRectF(PADDING, PADDING, width, titles), wrap, self.title)
        painter.setFont(self.theme.font())
        painter.drawText(QRectF(PADDING, PADDING + titles, width, captions), wrap, self.caption)

    def _paint_legend(self, painter: QPainter, line: int) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        left = self.camera.width + PADDING
        for row, entry in enumerate(self.legend):
            middle = PADDING + (row + 0.5) * line
            set_node_pen(painter, entry.style.color, entry.mark, self.theme)
            draw_shape(painter, entry.style.shape, left + 6, middle, 6)
            painter.setPen(QColor(self.theme.ink))
            baseline = middle + 0.35 * self.theme.text_height
            painter.drawText(QPointF(left + SYMBOL_ROOM, baseline), entry.name)
