# SPDX-License-Identifier: GPL-3.0-or-later
"""The plan view's range rings and bearing scale."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .labels import Labels
from .readout import bearing
from .screen import Screen, round_step

MARGIN = 1.15  # the view's reach over the scale's, which leaves room for its numbers
RANGES_DEG = 15  # where the rings' numbers stand, between two spokes


def east_north(range_m: Any, azimuth_deg: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    angle = np.radians(azimuth_deg)
    return range_m * np.sin(angle), range_m * np.cos(angle)


class Graticule:
    """A whole circle from north, or with `ahead` the half that is in front of a fixed array."""

    def __init__(self, screen: Screen, reach_m: float, ahead: bool) -> None:
        self._screen, self._ahead = screen, ahead
        self._arc = np.linspace(-90, 90, 91) if ahead else np.linspace(0, 360, 181)
        self._spokes = screen.plot(pen="#1c2c24", connect="pairs")
        self.rings = screen.plot(pen="#30483c", connect="finite")
        self._scale = screen.plot(pen="#70a088", connect="finite")
        self.bearings = Labels(screen, "#a0d0b8", (0.5, 0.5), faint=True)
        self.ranges = Labels(screen, "#70a088", (0.5, 0), faint=True)
        screen.setAspectLocked()
        for side in ("left", "bottom"):
            screen.hideAxis(side)
        self.show_to(reach_m)
        screen.getViewBox().sigRangeChanged.connect(self._draw_rings)

    def show_to(self, reach_m: float) -> None:
        self.reach_m = reach_m
        ticks = np.arange(-90, 91, 5) if self._ahead else np.arange(0, 360, 5)
        named = ticks[ticks % 30 == 0]
        self._spokes.setData(*east_north(np.tile([0, reach_m], len(named)), named.repeat(2)))
        ends = np.select([ticks % 30 == 0, ticks % 10 == 0], [0.95, 0.97], 0.985)
        radii = np.c_[np.full(len(ticks), np.nan), ends, np.ones(len(ticks))].ravel()
        radii = reach_m * np.r_[np.ones(len(self._arc)), radii]
        self._scale.setData(*east_north(radii, np.r_[self._arc, ticks.repeat(3)]))
        words = [f"{angle}°" if self._ahead else f"{angle:03}°" for angle in named]
        self.bearings.show(words, *east_north(1.08 * reach_m, named))
        edge = MARGIN * reach_m
        bottom = reach_m - edge if self._ahead else -edge
        self._screen.setRange(xRange=(-edge, edge), yRange=(bottom, edge), padding=0)
        self._draw_rings()

    def _draw_rings(self, *_: object) -> None:
        """Rings that suit the part in view, so that a zoomed one has some too."""
        (west, east), (south, north) = self._screen.getViewBox().viewRange()
        size = min(east - west, north - south)
        step = round_step(min(size / 5, self.reach_m / 2.5))
        middle = (west + east) / 2, (south + north) / 2
        at = round(math.hypot(*middle) / step)
        radii = step * np.arange(max(at - 12, 1), at + 13)
        radii = radii[radii < self.reach_m]
        arc = np.r_[self._arc, np.nan]
        self.rings.setData(*east_north(radii.repeat(len(arc)), np.tile(arc, len(radii))))
        has_radar = west < 0 < east and south < 0 < north
        unit, name = (1000, "km") if step >= 1000 else (1, "m")
        self.ranges.show(
            [f"{radius / unit:g} {name}" for radius in radii],
            *east_north(radii, RANGES_DEG if has_radar else bearing(*middle)),
        )
