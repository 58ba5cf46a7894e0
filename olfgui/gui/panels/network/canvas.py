"""The picture of the network, and what the mouse and the keys do to it.

A worker paints each frame. Until the next one arrives the last is shifted and stretched, so
moving the view costs the same however many links there are.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal, Slot
from PySide6.QtGui import (
    QColor,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

from olfgui.gui.framework.tasks import Task
from olfgui.gui.panels.network.camera import Camera
from olfgui.gui.panels.network.painting import RenderedFrame, draw_lines, render
from olfgui.gui.panels.network.scene import Scene
from olfgui.gui.panels.network.styles import Theme, VocabularyMark, draw_shape, set_node_pen
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.text import tooltip
from olfgui.model.stats.arrays import Floats, Ints

ZOOM_STEP = 1.25
KEY_STEP = 60
ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (1, 0),
    Qt.Key.Key_Right: (-1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
ZOOM_KEYS: dict[int, int] = {Qt.Key.Key_Plus: 1, Qt.Key.Key_Equal: 1, Qt.Key.Key_Minus: -1}
MAX_DRAGGED_LINKS = 600


class NetworkCanvas(QWidget):
    word_clicked = Signal(int)
    word_double_clicked = Signal(int)
    link_clicked = Signal(int)
    cleared = Signal()
    word_dropped = Signal(int, float, float)

    def __init__(self) -> None:
        super().__init__()
        self.setMinimumSize(260, 200)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setAccessibleName("Odor network")
        self.describe_word: Callable[[int], str] = str
        self.describe_link: Callable[[int], str] = str
        self.scene: Scene | None = None
        self.frame: RenderedFrame | None = None
        self.camera = Camera(0, 0, 1, 1, 1, 1)
        self._keeps_fitted = True
        """The view fits the whole network until the user moves it."""
        self._pressed: Floats | None = None
        self._pressed_word: int | None = None
        self._dragged_to: Floats | None = None
        self._moved = self._outdated = False
        self._painter = Task(self, "", self._show_frame)
        self._painter.ended.connect(self._render_if_outdated)

    def show_scene(self, scene: Scene | None) -> None:
        refit = scene is None or self.scene is None or scene.layout_key != self.scene.layout_key
        if scene is None:
            self._painter.cancel()
            self.frame = None
        self.scene = scene
        if refit:
            self._pressed = self._pressed_word = self._dragged_to = None
            self.fit()
        else:
            self._redraw()

    def fit(self) -> None:
        self._keeps_fitted = True
        self.camera = self._fitted()
        self._redraw()

    def set_camera(self, camera: Camera) -> None:
        self.camera, self._keeps_fitted = camera, False
        self._redraw()

    def zoom(self, steps: float, pixel: Floats | None = None) -> None:
        middle = self.camera.size / 2
        self.set_camera(self.camera.zoomed(ZOOM_STEP**steps, middle if pixel is None else pixel))

    def reveal(self, words: Ints) -> None:
        """Bring words into view, if some are outside it."""
        if self.scene is not None and len(words):
            positions, camera = self.scene.positions[words], self.camera
            if not camera.sees(camera.on_screen(positions)).all():
                whole = Camera.fitting(positions, self.scene.radii[words], *self.size().toTuple())
                self.set_camera(
                    replace(camera, x=whole.x, y=whole.y, scale=min(camera.scale, whole.scale))
                )

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), colors.paper())
            if self.frame is not None:
                # The last frame of another layout stays as it is until the first of this one.
                seen = self.frame.camera
                camera = self.camera if self._is_of_scene(self.frame) else seen
                corners = camera.on_screen(seen.in_layout(np.array([(0, 0), seen.size])))
                target = QRectF(QPointF(*corners[0].round()), QPointF(*corners[1].round()))
                painter.drawImage(target, self.frame.image)
            if self.scene and self._pressed_word is not None and self._dragged_to is not None:
                self._paint_dragged(painter, self.scene, self._pressed_word, self._dragged_to)

    def resizeEvent(self, event: QResizeEvent) -> None:
        fitted = self._fitted()
        same_view = replace(fitted, x=self.camera.x, y=self.camera.y, scale=self.camera.scale)
        self.camera = fitted if self._keeps_fitted else same_view
        self._redraw()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            self._redraw()
        super().changeEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self.zoom(event.angleDelta().y() / 120, _pixel(event))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS:
            self.set_camera(
                self.camera.panned(KEY_STEP * np.array(ARROWS[event.key()], dtype=float))
            )
        elif event.key() in ZOOM_KEYS:
            self.zoom(ZOOM_KEYS[event.key()])
        elif event.key() == Qt.Key.Key_Home:
            self.fit()
        elif event.key() == Qt.Key.Key_Escape:
            self.cleared.emit()
        else:
            super().keyPressEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed, self._moved = _pixel(event), False
            self._pressed_word = self._word_at(self._pressed)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if (word := self._word_at(_pixel(event))) is not None:
            self.word_double_clicked.emit(word)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        pixel = _pixel(event)
        if self._pressed is None:
            self._hover(event)
        elif self._moved or abs(pixel - self._pressed).sum() >= QApplication.startDragDistance():
            shift, self._pressed, self._moved = pixel - self._pressed, pixel, True
            if self._pressed_word is None or self.scene is None:
                self.set_camera(self.camera.panned(shift))
                return
            if self._dragged_to is None:
                self._dragged_to = self.scene.positions[self._pressed_word]
            self._dragged_to = self._dragged_to + shift / self.camera.scale
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton or self._pressed is None:
            return
        word, place = self._pressed_word, self._dragged_to
        self._pressed = self._pressed_word = self._dragged_to = None
        self.update()
        if word is not None and place is not None:
            self.word_dropped.emit(word, *place.tolist())
        elif word is not None:
            self.word_clicked.emit(word)
        elif self.scene is not None and not self._moved:
            link = self.scene.link_at(self.camera, _pixel(event))
            if link is None:
                self.cleared.emit()
            else:
                self.link_clicked.emit(link)

    def _fitted(self) -> Camera:
        if self.scene is None:
            return self.camera
        return Camera.fitting(self.scene.positions, self.scene.radii, self.width(), self.height())

    def _is_of_scene(self, frame: RenderedFrame) -> bool:
        return self.scene is not None and frame.scene.layout_key == self.scene.layout_key

    def _word_at(self, pixel: Floats) -> int | None:
        """A label counts as its word."""
        if self.scene is None:
            return None
        if self.frame and self._is_of_scene(self.frame) and self.frame.camera == self.camera:
            for label in self.frame.labels:
                left, top, right, bottom = label.box
                if left <= pixel[0] <= right and top <= pixel[1] <= bottom:
                    return label.word
        return self.scene.word_at(self.camera, pixel)

    def _hover(self, event: QMouseEvent) -> None:
        text = ""
        if (word := self._word_at(_pixel(event))) is not None:
            text = self.describe_word(word)
        elif self.scene and (link := self.scene.link_at(self.camera, _pixel(event))) is not None:
            text = self.describe_link(link)
        self.setCursor(Qt.CursorShape.PointingHandCursor if text else Qt.CursorShape.OpenHandCursor)
        QToolTip.showText(event.globalPosition().toPoint(), tooltip(text), self)

    def _paint_dragged(self, painter: QPainter, scene: Scene, word: int, place: Floats) -> None:
        """The dragged word and its strongest links, over the dimmed last frame."""
        theme, center = Theme(), self.camera.on_screen(place)
        painter.fillRect(self.rect(), colors.tint(theme.paper, 70))
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        links = np.flatnonzero(scene.touching(word))
        links = links[np.argsort(-scene.strengths[links])[:MAX_DRAGGED_LINKS]]
        others = scene.sources[links] + scene.targets[links] - word
        ends = self.camera.on_screen(scene.positions[others])
        painter.setPen(colors.tint(theme.ink, 110))
        draw_lines(painter, np.hstack([np.broadcast_to(center, ends.shape), ends]))
        style = scene.styles[scene.communities[word]]
        radius = self.camera.radii_on_screen(scene.radii)[word]
        set_node_pen(painter, style.color, VocabularyMark.PLAIN, theme)
        draw_shape(painter, style.shape, center[0], center[1], radius)
        painter.setPen(QColor(theme.ink))
        painter.drawText(QPointF(center[0] + radius + 4, center[1] + 4), scene.words[word])

    def _redraw(self) -> None:
        self._outdated = True
        self.update()
        # A frame under way is let finish, or a long drag would never see a fresh one.
        if not self._painter.busy:
            self._render_if_outdated()

    @Slot()
    def _render_if_outdated(self) -> None:
        if self._outdated and self.scene is not None:
            self._outdated = False
            ratio = self.devicePixelRatioF()
            self._painter.start(partial(render, self.scene, self.camera, Theme(), ratio))

    def _show_frame(self, frame: RenderedFrame) -> None:
        self.frame = frame
        self.update()


def _pixel(event: QMouseEvent | QWheelEvent) -> Floats:
    return np.array([event.position().x(), event.position().y()])
