"""Which part of the layout is on screen."""

from dataclasses import dataclass, replace

import numpy as np

from olfgui.model.stats.arrays import Bools, Floats

BORDER = 22
MAX_WORD_SCALE, MAX_FITTED_SCALE, MAX_SCALE = 22.0, 40.0, 120.0
"""Pixels to a unit of the layout. More would draw a handful of words far too large."""
MIN_ZOOM = 0.4


@dataclass(frozen=True)
class Camera:
    x: float
    y: float
    """The point of the layout that is in the middle of the screen."""
    scale: float
    width: int
    height: int
    fitted_scale: float
    """The scale at which the whole network shows."""

    @staticmethod
    def fitting(positions: Floats, radii: Floats, width: int, height: int) -> Camera:
        low = (positions - radii[:, None]).min(axis=0)
        high = (positions + radii[:, None]).max(axis=0)
        room = np.maximum([width - 2 * BORDER, height - 2 * BORDER], BORDER)
        scale = float(min(*(room / (high - low)), MAX_FITTED_SCALE))
        x, y = ((low + high) / 2).tolist()
        return Camera(x, y, scale, width, height, scale)

    @property
    def size(self) -> Floats:
        return np.array([self.width, self.height], dtype=float)

    def on_screen(self, positions: Floats) -> Floats:
        return (positions - [self.x, self.y]) * self.scale + self.size / 2

    def sees(self, pixels: Floats) -> Bools:
        return np.minimum(pixels, self.size - pixels).min(axis=1) > 0

    def in_layout(self, pixels: Floats) -> Floats:
        return (pixels - self.size / 2) / self.scale + [self.x, self.y]

    def radii_on_screen(self, radii: Floats) -> Floats:
        """Words grow more slowly than the gaps between them, which makes room for labels."""
        slower = (self.scale * max(self.fitted_scale, 6)) ** 0.5
        return radii * min(self.scale, slower, MAX_WORD_SCALE)

    def centered(self, position: Floats) -> Camera:
        return replace(self, x=float(position[0]), y=float(position[1]))

    def panned(self, pixels: Floats) -> Camera:
        return self.centered([self.x, self.y] - pixels / self.scale)

    def zoomed(self, factor: float, pixel: Floats) -> Camera:
        """What is at `pixel` stays there."""
        scale = min(max(self.scale * factor, MIN_ZOOM * self.fitted_scale), MAX_SCALE)
        zoomed = replace(self, scale=scale)
        return zoomed.panned(pixel - zoomed.on_screen(self.in_layout(pixel)))
