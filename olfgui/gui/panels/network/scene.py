"""What the canvas shows. It never changes, so a worker can paint it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from olfgui.gui.panels.network.camera import Camera
from olfgui.gui.panels.network.styles import Style
from olfgui.model.stats.arrays import Bools, Floats, Ints

WORD_REACH, LINK_REACH = 4, 4
"""How many pixels the mouse may miss by."""


@dataclass(frozen=True, eq=False)
class Scene:
    layout_name: str
    words: Sequence[str]
    positions: Floats
    radii: Floats
    communities: Ints
    styles: Sequence[Style]
    """For each community."""
    marks: Ints
    lit: Bools
    """The other words are faded, and have no label."""
    importance: Floats
    """Where labels compete for room, the more important word wins."""
    leading: Bools
    """The words that head a community. Their labels stand out."""
    ringed: Ints
    """The words that were picked or found."""
    links: Ints
    """The network's numbers for the links shown. The arrays below run over these."""
    sources: Ints
    targets: Ints
    strengths: Floats
    """From 0 to 1."""
    stressed: Bools

    def touching(self, word: int) -> Bools:
        return (self.sources == word) | (self.targets == word)

    def word_at(self, camera: Camera, pixel: Floats) -> int | None:
        distances = np.hypot(*(camera.on_screen(self.positions) - pixel).T)
        gaps = distances - camera.radii_on_screen(self.radii)
        nearest = int(gaps.argmin())
        return nearest if gaps[nearest] <= WORD_REACH else None

    def link_at(self, camera: Camera, pixel: Floats) -> int | None:
        """The network's number for the link there. Of several, the strong one wins."""
        x, y = (camera.on_screen(self.positions) - pixel).T
        start_x, start_y = x[self.sources], y[self.sources]
        run, rise = x[self.targets] - start_x, y[self.targets] - start_y
        along = np.clip(-(start_x * run + start_y * rise) / (run**2 + rise**2 + 1e-9), 0, 1)
        squares = (start_x + along * run) ** 2 + (start_y + along * rise) ** 2
        near = np.flatnonzero(squares <= LINK_REACH**2)
        if not len(near):
            return None
        misses = np.sqrt(squares[near]) - self.strengths[near] - self.stressed[near]
        return int(self.links[near[misses.argmin()]])
