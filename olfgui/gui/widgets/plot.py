"""What all plots share: the theme, labelled axes, a legend, hover values and export."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QCursor, QFontInfo, QPainter, QPen, QPicture, QTextDocument
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QLabel,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from olfgui.gui.framework.exports import Exporter
from olfgui.gui.widgets import colors, dialogs
from olfgui.gui.widgets.picture_file import (
    PICTURE_KINDS,
    PIXELS_PER_INCH,
    Drawing,
    PictureSize,
    save_picture,
)
from olfgui.gui.widgets.picture_size import SavePictureButton
from olfgui.gui.widgets.text import tooltip
from olfgui.report.table import DEMO_MARK

GLYPHS = {"o": "●", "s": "■", "t1": "▲", "t": "▼", "d": "◆", "ring": "◯", "line": "━", "dash": "┅"}
GLYPHS |= {"hatched": "▨", "range": "↔"}
EXPORTED_FONT_PIXELS = 12
LEAST_EXPORTED_WIDTH = 480
"""In pixels. A narrower figure is laid out at this width and scaled down, text and all."""


@dataclass(frozen=True)
class Key:
    """One entry of a legend. Shapes differ as well as colors, for print and color blindness."""

    name: str
    color: str
    symbol: str = "o"


class Plot(QWidget):
    """Subclasses draw on `item`, and answer `index_at` and `describe` for the mouse."""

    clicked = Signal(int)
    printed_size = QSize(760, 440)

    def __init__(self, title: str) -> None:
        super().__init__()
        self.title = title
        self.demo = False
        self.while_exporting: Callable[[], AbstractContextManager[object]] = nullcontext
        """Lets the owner redraw the plot without what must not leave the program."""
        self._keys: Sequence[Key] = ()
        self._axis_titles = ("", "")
        self.canvas = pg.PlotWidget(enableMenu=False)
        self.canvas.setMinimumSize(200, 130)
        self.canvas.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # It has nothing for the keys.
        self.canvas.setAccessibleName(title)
        self.item = self.canvas.getPlotItem()
        self.box = self.item.getViewBox()
        self.item.layout.setContentsMargins(2, 8, 10, 2)
        for side in ("left", "bottom"):
            self.item.getAxis(side).enableAutoSIPrefix(False)
        self.canvas.scene().sigMouseMoved.connect(self._on_hover)
        self.canvas.scene().sigMouseClicked.connect(self._on_click)

        self.legend = QLabel()
        self.legend.setTextFormat(Qt.TextFormat.RichText)
        self.legend.setWordWrap(True)
        self.save_button = SavePictureButton()
        self.save_button.clicked.connect(lambda: self._ask_and_export(None))
        self.save_button.size_chosen.connect(self._ask_and_export)
        self.tools = QHBoxLayout()
        self.tools.addWidget(self.legend, 1)
        self.tools.addWidget(self.save_button, 0, Qt.AlignmentFlag.AlignTop)
        column = QVBoxLayout(self)
        column.setContentsMargins(2, 2, 2, 2)
        column.setSpacing(2)
        column.addLayout(self.tools)
        column.addWidget(self.canvas, 1)
        self._follow_theme()

    def index_at(self, position: QPointF) -> int | None:
        """What is drawn at a position in the data's units."""
        raise NotImplementedError

    def describe(self, index: int) -> str:
        raise NotImplementedError

    def set_axis_titles(self, bottom: str, left: str) -> None:
        if (bottom, left) != self._axis_titles:
            self._axis_titles = (bottom, left)
            self.item.setLabel("bottom", escape(bottom))
            self.item.setLabel("left", escape(left))

    def set_legend(self, keys: Sequence[Key]) -> None:
        self._keys = keys
        self.legend.setText(self._legend_markup())

    def export(self, path: Path, size: PictureSize | None = None) -> None:
        """Write the plot under its title and legend, as PNG or SVG: as shown, or for print."""
        if size is None:
            with self.while_exporting():
                drawing = self._recorded(self.canvas.size())
        else:
            pixels = size.pixels(PIXELS_PER_INCH)
            pixels *= max(LEAST_EXPORTED_WIDTH / pixels.width(), 1)
            dots = size.pixels().width() / pixels.width() if path.suffix.lower() == ".png" else 1
            with self._on_white():
                drawing = self._recorded(pixels, with_caption=True, line_width=dots)
        write = partial(save_picture, path, drawing, self._heading, size=size)
        Exporter(self, "Saving the picture").save(lambda _: write(), path)

    def drawing(self) -> Drawing:
        """The plot at the size of half a page."""
        with self._on_white():
            return self._recorded(self.printed_size)

    @contextmanager
    def _on_white(self) -> Iterator[None]:
        with colors.for_print(), self.while_exporting():
            self.changeEvent(QEvent(QEvent.Type.PaletteChange))
            yield
        self.changeEvent(QEvent(QEvent.Type.PaletteChange))

    @property
    def _heading(self) -> str:
        return f"{self.title} – {DEMO_MARK}" if self.demo else self.title

    def _recorded(
        self, size: QSize, *, with_caption: bool = False, line_width: float = 1
    ) -> Drawing:
        """The plot at `size` under its caption, with text of one size whatever the screen's.

        `with_caption` counts the caption in `size`. `line_width` is that of a thin line, in dots.
        """
        zoom = QFontInfo(QApplication.font()).pixelSize() / EXPORTED_FONT_PIXELS
        size, caption = size * zoom, QTextDocument()
        caption.setHtml(
            f'<div style="color:{colors.ink().name()}"><b>{escape(self._heading)}</b><br>'
            f"{self._legend_markup()}</div>"
        )
        caption.setDocumentMargin(4 * zoom)
        caption.setTextWidth(size.width())
        top = round(caption.size().height())
        if with_caption:
            size.setHeight(max(size.height() - top, size.height() // 2))
        target = QRect(QPoint(0, top), size)
        whole, picture = size + QSize(0, target.top()), QPicture()
        with (
            self._laid_out_at(size),
            _widened_axes(self.canvas, line_width),
            _WideningPainter(picture, line_width) as painter,
        ):
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.fillRect(QRect(QPoint(), whole), colors.paper())
            caption.drawContents(painter)
            self._paint_canvas(painter, target, zoom)
        return Drawing(whole / zoom, partial(_play, picture, zoom), picture.logicalDpiY())

    @contextmanager
    def _laid_out_at(self, size: QSize) -> Iterator[None]:
        canvas = self.canvas
        least, most, shown = canvas.minimumSize(), canvas.maximumSize(), canvas.size()
        canvas.setFixedSize(size)
        canvas.grab(QRect(0, 0, 1, 1))  # A hidden plot is laid out when it is painted.
        try:
            yield
        finally:
            canvas.setMinimumSize(least)
            canvas.setMaximumSize(most)
            canvas.resize(shown)

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._follow_theme()
        super().changeEvent(event)

    def _paint_canvas(self, painter: QPainter, target: QRect, zoom: float) -> None:
        options = {"antialias": True, "background": colors.paper(), "resolutionScale": zoom}
        # In export mode pyqtgraph draws points as shapes, not as copies of a cached picture.
        drawn = [item for item in self.canvas.scene().items() if hasattr(item, "setExportMode")]
        for item in drawn:
            item.setExportMode(True, options)
        try:
            self.canvas.scene().prepareForPaint()
            whole = self.canvas.mapToScene(self.canvas.viewport().rect()).boundingRect()
            self.canvas.scene().render(painter, QRectF(target), whole)
        finally:
            for item in drawn:
                item.setExportMode(False)

    def _ask_and_export(self, size: PictureSize | None) -> None:
        if path := dialogs.ask_save_path(self, "Save plot", self.title, PICTURE_KINDS):
            self.export(path, size)

    def _legend_markup(self) -> str:
        entries = (
            f'<span style="color:{key.color}">{GLYPHS[key.symbol]}</span>&nbsp;'
            + escape(key.name).replace(" ", "&nbsp;")
            for key in self._keys
        )
        return " &nbsp; ".join(entries)

    def _follow_theme(self) -> None:
        self.canvas.setBackground(colors.paper())
        for item in self.canvas.scene().items():
            if isinstance(item, pg.AxisItem):
                item.setPen(colors.tint(colors.ink(), 140))
                item.setTextPen(colors.ink())

    def _index_under(self, scene_position: QPointF) -> int | None:
        if not self.box.sceneBoundingRect().contains(scene_position):
            return None
        return self.index_at(self.box.mapSceneToView(scene_position))

    def _on_hover(self, scene_position: QPointF) -> None:
        index = self._index_under(scene_position)
        QToolTip.showText(
            QCursor.pos(), "" if index is None else tooltip(self.describe(index)), self
        )

    def _on_click(self, event: pg.GraphicsScene) -> None:
        index = self._index_under(event.scenePos())
        if index is not None:
            self.clicked.emit(index)


class _WideningPainter(QPainter):
    """pyqtgraph's pens are measured in dots, and would draw hairlines at a high resolution."""

    def __init__(self, picture: QPicture, factor: float) -> None:
        super().__init__(picture)
        self._factor = factor

    def setPen(self, pen: Any) -> None:
        super().setPen(_widened(pen, self._factor) if isinstance(pen, QPen) else pen)


@contextmanager
def _widened_axes(canvas: pg.PlotWidget, factor: float) -> Iterator[None]:
    """Axes draw with a painter of their own."""
    axes = [item for item in canvas.scene().items() if isinstance(item, pg.AxisItem)]
    pens = {axis: axis.pen() for axis in axes if factor != 1}
    for axis, pen in pens.items():
        _set_line_pen(axis, _widened(pen, factor))
    try:
        yield
    finally:
        for axis, pen in pens.items():
            _set_line_pen(axis, pen)


def _set_line_pen(axis: pg.AxisItem, pen: QPen) -> None:
    text_pen = axis.textPen()
    axis.setPen(pen)
    axis.setTextPen(text_pen)  # `setPen` gives the title its color too.


def _widened(pen: QPen, factor: float) -> QPen:
    wider = QPen(pen)
    if pen.isCosmetic():
        wider.setWidthF((pen.widthF() or 1) * factor)
    return wider


def _play(picture: QPicture, zoom: float, painter: QPainter) -> None:
    """Qt scales a picture by the device's dots per inch over the screen's, which is undone here."""
    device = painter.device()
    painter.scale(
        picture.logicalDpiX() / device.logicalDpiX() / zoom,
        picture.logicalDpiY() / device.logicalDpiY() / zoom,
    )
    picture.play(painter)
