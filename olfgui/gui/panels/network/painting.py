"""Painting a scene, for the screen and for export alike. It may run on any thread."""

from dataclasses import dataclass

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QImage, QPaintEngine, QPainter, QPen

from olfgui.gui.panels.network.camera import Camera
from olfgui.gui.panels.network.scene import Scene
from olfgui.gui.panels.network.styles import Theme, VocabularyMark, draw_shape, set_node_pen
from olfgui.gui.widgets import colors
from olfgui.gui.widgets.text import shortened
from olfgui.model.progress import Progress, silent
from olfgui.model.stats.arrays import Bools, Floats

LEVELS = 5
FEW_LINKS = 1500
"""More are drawn fainter, and one pixel wide: Qt is many times slower at wider lines."""
VERY_FEW_LINKS = 100
LINES_AT_ONCE = 48
"""Qt keeps the interpreter to itself while it draws, so no one call may take long."""

PIXELS_PER_TRY = 2200
"""Only the leading words in view are tried, or rare ones would crowd each community's rim."""
CLEARANCE = 3
LABEL_SIZES = ((0.7, 1.25, True), (0.45, 1.05, True), (0.0, 0.92, False))
"""From this share of the largest word's radius on, a label has this scale, and is bold or not."""
LEADING_WORDS = 12
"""So many words may cover smaller ones, if that is what it takes to be named."""
COVERABLE_RADIUS = 4.5
"""A label may cover a word of at most this radius in pixels, if that word matters much less."""


@dataclass(frozen=True)
class WordLabel:
    word: int
    text: str
    font: QFont
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, in pixels."""


@dataclass(frozen=True, eq=False)
class RenderedFrame:
    """A scene as a camera saw it."""

    scene: Scene
    camera: Camera
    image: QImage
    labels: list[WordLabel]


def render(
    scene: Scene, camera: Camera, theme: Theme, pixel_ratio: float, progress: Progress
) -> RenderedFrame:
    size = round(camera.width * pixel_ratio), round(camera.height * pixel_ratio)
    image = QImage(*size, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(QColor(theme.paper))
    with QPainter(image) as painter:
        labels = paint(painter, scene, camera, theme, progress)
    return RenderedFrame(scene, camera, image, labels)


def paint(
    painter: QPainter, scene: Scene, camera: Camera, theme: Theme, progress: Progress = silent
) -> list[WordLabel]:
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
    in_focus = scene.in_focus[scene.sources] & scene.in_focus[scene.targets]
    # Zoomed in, links that only pass through would wash out those of the words in view.
    seen = camera.sees(centers)
    if len(lines) > FEW_LINKS:
        in_focus &= seen[scene.sources] | seen[scene.targets]
    palette = [colors.GRAY, *sorted({style.color for style in scene.styles})]
    hues = np.array([palette.index(style.color) for style in scene.styles])[own] * within
    levels = np.minimum(scene.strengths * LEVELS, LEVELS - 1).astype(int)
    thinning = min(1, (FEW_LINKS / max(len(lines), 1)) ** 0.75)

    faintest = 0.42 if len(lines) > VERY_FEW_LINKS else 0.65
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

    draw(~in_focus & ~scene.highlighted, colors.GRAY, 0.08 * thinning, 1)
    ordinary = in_focus & ~scene.highlighted
    for level in range(LEVELS):
        share, at_level = level / (LEVELS - 1), levels == level
        # The weak links are the many, so it is they that fade as the picture fills.
        opacity = (faintest + 0.3 * share) * thinning ** (1 - 0.8 * share)
        for hue, color in enumerate(palette):
            links = ordinary & at_level & (hues == hue)
            draw(links, color, opacity * (1 if hue else 0.55), 1 + boldest * share**2)
    crowding = min(1, (40 / max(int(scene.highlighted.sum()), 1)) ** 0.5)
    for level in range(LEVELS):
        share = level / (LEVELS - 1)
        opacity = (0.45 + 0.35 * share) * crowding ** (1 - share)
        draw(scene.highlighted & (levels == level), theme.ink, opacity, 1 + 1.8 * share**2)


def _paint_words(painter: QPainter, scene: Scene, camera: Camera, theme: Theme) -> None:
    centers, radii = camera.on_screen(scene.positions), camera.radii_on_screen(scene.radii)
    in_view = (np.abs(centers - camera.size / 2) - camera.size / 2).max(axis=1) < radii
    words = np.flatnonzero(in_view)
    words = words[np.lexsort([scene.communities[words], scene.marks[words], scene.in_focus[words]])]
    facts = scene.communities, scene.marks, scene.in_focus, *centers.T, radii
    pen_for = None
    for community, mark, in_focus, x, y, radius in zip(
        *(f[words].tolist() for f in facts), strict=True
    ):
        style = scene.styles[community]
        if pen_for != (style, mark, in_focus):
            pen_for = style, mark, in_focus
            set_node_pen(painter, style.color, VocabularyMark(mark), theme, in_focus=in_focus)
        draw_shape(painter, style.shape, x, y, radius)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(QColor(theme.ink), 1.6))
    for word in scene.selected[in_view[scene.selected]]:
        draw_shape(painter, "disc", centers[word, 0], centers[word, 1], radii[word] + 2.5)


def place_labels(scene: Scene, camera: Camera, theme: Theme) -> list[WordLabel]:
    """Which words get a label, and where. More fit as the user zooms in."""
    centers, radii = camera.on_screen(scene.positions), camera.radii_on_screen(scene.radii)
    words = np.flatnonzero(camera.sees(centers) & scene.in_focus)
    words = words[np.argsort(-scene.importance[words], kind="stable")]
    words = words[: camera.width * camera.height // PIXELS_PER_TRY + 1]
    centers, radii = centers[words], radii[words]
    fonts = {
        (scale, bold): theme.font(scale, bold=bold)
        for _, scale, _ in LABEL_SIZES
        for bold in (True, False)
    }
    metrics = {key: QFontMetricsF(font) for key, font in fonts.items()}
    shares = np.maximum(scene.radii / scene.radii.max(), scene.leading * LABEL_SIZES[1][0])
    selected = set(scene.selected.tolist())

    labels: list[WordLabel] = []
    taken = np.empty((len(words), 4))
    named, covered = np.zeros((2, len(words)), dtype=bool)
    for rank, word in enumerate(words.tolist()):
        if covered[rank]:
            continue  # Its label would seem to belong to the word that covers it.
        scale, bold = next(size[1:] for size in LABEL_SIZES if shares[word] >= size[0])
        if scene.marks[word] != VocabularyMark.PLAIN:
            bold = scene.marks[word] == VocabularyMark.KEPT
        key = scale, bool(bold or word in selected)
        text = shortened(scene.words[word])
        half = np.array([metrics[key].horizontalAdvance(text) + 4, metrics[key].height() - 2]) / 2
        away = half + radii[rank] + (4 if word in selected else 1)
        middles = centers[rank] + away * [(0, 1), (1, 0), (0, -1), (-1, 0)]
        boxes = np.hstack([middles - half, middles + half])

        others = taken[: len(labels)]
        free = (boxes[:, :2] >= 0).all(axis=1) & (boxes[:, 2:] <= camera.size).all(axis=1)
        depths = np.minimum(others[:, 2:] - boxes[:, None, :2], boxes[:, None, 2:] - others[:, :2])
        free &= depths.min(axis=2).max(axis=1, initial=0) <= 0
        if not free.any():
            continue
        gaps = np.linalg.norm(np.maximum(np.abs(middles[:, None] - centers) - half, 0), axis=2)
        # A label that touches a larger word would seem to be that one's.
        covers = gaps < np.where(radii > 1.5 * radii[rank], radii + 2, 0.8 * radii)
        if word not in selected:
            coverable = min(0.8 * radii[rank], np.inf if rank < LEADING_WORDS else COVERABLE_RADIUS)
            spared = named | (radii > coverable)
            free &= ~(covers & spared).any(axis=1)
        if free.any():
            best = int(np.where(free, covers @ radii**2, np.inf).argmin())
            taken[len(labels)] = boxes[best] + CLEARANCE * np.array([-1, -0.5, 1, 0.5])
            labels.append(WordLabel(word, text, fonts[key], tuple(boxes[best].tolist())))
            named[rank] = True
            covered |= covers[best]
    return labels
