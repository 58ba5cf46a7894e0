"""Choosing which words get a label, and where. More fit as the user zooms in."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QFont, QFontMetricsF

from olfgui.gui.panels.network.camera import Camera
from olfgui.gui.panels.network.scene import Scene
from olfgui.gui.panels.network.styles import Mark, Theme
from olfgui.gui.widgets.text import shortened

PIXELS_PER_TRY = 2200
"""Only the leading words in view are tried, or rare ones would crowd every shore."""
CLEARANCE = 3
SIZES = ((0.7, 1.25, True), (0.45, 1.05, True), (0.0, 0.92, False))
"""From this share of the largest word's radius on, a label has this scale, and is bold or not."""
LEADING = 12
"""So many words may cover smaller ones, if that is what it takes to be named."""
SPECK = 4.5
"""A label may cover a word of at most this radius in pixels, if that word matters much less."""


@dataclass(frozen=True)
class Label:
    word: int
    text: str
    font: QFont
    box: tuple[float, float, float, float]
    """Left, top, right and bottom, in pixels."""


def place_labels(scene: Scene, camera: Camera, theme: Theme) -> list[Label]:
    centers, radii = camera.on_screen(scene.positions), camera.radii_on_screen(scene.radii)
    words = np.flatnonzero(camera.sees(centers) & scene.lit)
    words = words[np.argsort(-scene.importance[words], kind="stable")]
    words = words[: camera.width * camera.height // PIXELS_PER_TRY + 1]
    centers, radii = centers[words], radii[words]
    fonts = {
        (scale, bold): theme.font(scale, bold=bold)
        for _, scale, _ in SIZES
        for bold in (True, False)
    }
    metrics = {key: QFontMetricsF(font) for key, font in fonts.items()}
    shares = np.maximum(scene.radii / scene.radii.max(), scene.leading * SIZES[1][0])
    ringed = set(scene.ringed.tolist())

    labels: list[Label] = []
    taken = np.empty((len(words), 4))
    named, covered = np.zeros((2, len(words)), dtype=bool)
    for rank, word in enumerate(words.tolist()):
        if covered[rank]:
            continue  # Its label would seem to belong to the word that covers it.
        scale, bold = next(size[1:] for size in SIZES if shares[word] >= size[0])
        if scene.marks[word] != Mark.PLAIN:
            bold = scene.marks[word] == Mark.KEPT
        key = scale, bool(bold or word in ringed)
        text = shortened(scene.words[word])
        half = np.array([metrics[key].horizontalAdvance(text) + 4, metrics[key].height() - 2]) / 2
        away = half + radii[rank] + (4 if word in ringed else 1)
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
        if word not in ringed:
            coverable = min(0.8 * radii[rank], np.inf if rank < LEADING else SPECK)
            spared = named | (radii > coverable)
            free &= ~(covers & spared).any(axis=1)
        if free.any():
            best = int(np.where(free, covers @ radii**2, np.inf).argmin())
            taken[len(labels)] = boxes[best] + CLEARANCE * np.array([-1, -0.5, 1, 0.5])
            labels.append(Label(word, text, fonts[key], tuple(boxes[best].tolist())))
            named[rank] = True
            covered |= covers[best]
    return labels
