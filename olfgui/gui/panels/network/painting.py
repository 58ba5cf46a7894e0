"""Painting a scene, for the screen and for export alike. It may run on any thread."""

from dataclasses import dataclass

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPen

from olfgui.gui.panels.network.camera import Camera
from olfgui.gui.panels.network.lettering import Label, place_labels
from olfgui.gui.panels.network.scene import Scene
from olfgui.gui.panels.network.styles import Mark, Theme, draw_shape, dress
from olfgui.gui.widgets import colors
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats

LEVELS = 5
FEW_LINKS = 1500
"""More are drawn fainter, and one pixel wide: Qt is many times slower at wider lines."""
HANDFUL_OF_LINKS = 100
LINES_AT_ONCE = 48
"""Qt keeps the interpreter to itself while it draws, so no one call may take long."""


@dataclass(frozen=True, eq=False)
class Frame:
    """A scene as a camera saw it."""

    scene: Scene
    camera: Camera
    image: QImage
    labels: list[Label]


def blank_image(width: int, height: int, pixel_ratio: float, theme: Theme) -> QImage:
    size = round(width * pixel_ratio), round(height * pixel_ratio)
    image = QImage(*size, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(QColor(theme.paper))
    return image


def render(
    scene: Scene, camera: Camera, theme: Theme, pixel_ratio: float, progress: Progress
) -> Frame:
    image = blank_image(camera.width, camera.height, pixel_ratio, theme)
    with QPainter(image) as painter:
        labels = paint(painter, scene, camera, theme, progress)
    return Frame(scene, camera, image, labels)


def paint(
    painter: QPainter, scene: Scene, camera: Camera, theme: Theme, progress: Progress = silent
) -> list[Label]:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    _paint_links(painter, scene, camera, theme, progress)
    _paint_words(painter, scene, camera, theme)
    progress(1, "Drawing")
    labels = place_labels(scene, camera, theme)
    backing, ink = colors.tint(theme.paper, 190), QColor(theme.ink)
    for label in labels:
        left, top, right, bottom = label.box
        box = QRectF(left, top, right - left, bottom - top)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(backing)
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(ink)
        painter.setFont(label.font)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextDontClip, label.text)
    return labels


def draw_lines(painter: QPainter, lines: Floats) -> None:
    """`lines` has a row of x1, y1, x2, y2 for each."""
    batch = PrimitiveArray(QLineF, 4)
    for first in range(0, len(lines), LINES_AT_ONCE):
        part = lines[first : first + LINES_AT_ONCE]
        batch.resize(len(part))
        batch.ndarray()[:] = part
        painter.drawLines(*batch.drawargs())


def _paint_links(
    painter: QPainter, scene: Scene, camera: Camera, theme: Theme, progress: Progress
) -> None:
    centers = camera.on_screen(scene.positions)
    starts, ends = centers[scene.sources], centers[scene.targets]
    lows, highs = np.minimum(starts, ends), np.maximum(starts, ends)
    in_view = ((highs > 0) & (lows < camera.size)).all(axis=1)
    lines = np.hstack([starts, ends])

    own = scene.communities[scene.sources]
    within = own == scene.communities[scene.targets]
    lit = scene.lit[scene.sources] & scene.lit[scene.targets]
    # Zoomed in, links that only pass through would wash out those of the words in view.
    seen = camera.sees(centers)
    if len(lines) > FEW_LINKS:
        lit &= seen[scene.sources] | seen[scene.targets]
    palette = [colors.GRAY, *sorted({style.color for style in scene.styles})]
    hues = np.array([palette.index(style.color) for style in scene.styles])[own] * within
    levels = np.minimum(scene.strengths * LEVELS, LEVELS - 1).astype(int)
    thinning = min(1, (FEW_LINKS / max(len(lines), 1)) ** 0.75)

    faintest = 0.42 if len(lines) > HANDFUL_OF_LINKS else 0.65
    boldest = min(1.8, 0.15 * camera.scale)

    def draw(links: Bools, color: str, opacity: float, width: float) -> None:
        progress(0, "Drawing")
        chosen = lines[links & in_view]
        if len(chosen):
            pen = QPen(colors.tint(color, max(round(255 * opacity), 3)), width)
            if painter.paintEngine().type() == QPaintEngine.Type.Pdf:
                # Qt stores a translucent line as an outline, at ten times the size.
                pen.setColor(theme.faded(color, max(opacity, 0.15)))
            elif len(chosen) > FEW_LINKS / LEVELS or (thinning < 1 and width < 2):
                # A cosmetic pen takes Qt's fast path at any pixel ratio.
                pen.setWidth(1)
                pen.setCosmetic(painter.device().devicePixelRatio() <= 2)
            painter.setPen(pen)
            draw_lines(painter, chosen)

    draw(~lit & ~scene.stressed, colors.GRAY, 0.08 * thinning, 1)
    ordinary = lit & ~scene.stressed
    for level in range(LEVELS):
        share, at_level = level / (LEVELS - 1), levels == level
        # The weak links are the many, so it is they that fade as the picture fills.
        opacity = (faintest + 0.3 * share) * thinning ** (1 - 0.8 * share)
        for hue, color in enumerate(palette):
            links = ordinary & at_level & (hues == hue)
            draw(links, color, opacity * (1 if hue else 0.55), 1 + boldest * share**2)
    few = min(1, (40 / max(scene.stressed.sum(), 1)) ** 0.5)
    for level in range(LEVELS):
        share = level / (LEVELS - 1)
        opacity = (0.45 + 0.35 * share) * few ** (1 - share)
        draw(scene.stressed & (levels == level), theme.ink, opacity, 1 + 1.8 * share**2)


def _paint_words(painter: QPainter, scene: Scene, camera: Camera, theme: Theme) -> None:
    centers, radii = camera.on_screen(scene.positions), camera.radii_on_screen(scene.radii)
    in_view = (np.abs(centers - camera.size / 2) - camera.size / 2).max(axis=1) < radii
    words = np.flatnonzero(in_view)
    words = words[np.lexsort([scene.communities[words], scene.marks[words], scene.lit[words]])]
    facts = scene.communities, scene.marks, scene.lit, *centers.T, radii
    worn = None
    for community, mark, lit, x, y, radius in zip(*(f[words].tolist() for f in facts), strict=True):
        style = scene.styles[community]
        if worn != (style, mark, lit):
            worn = style, mark, lit
            dress(painter, style.color, Mark(mark), theme, lit=lit)
        draw_shape(painter, style.shape, x, y, radius)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(theme.ink), 1.6))
    for word in scene.ringed[in_view[scene.ringed]]:
        draw_shape(painter, "disc", centers[word, 0], centers[word, 1], radii[word] + 2.5)
