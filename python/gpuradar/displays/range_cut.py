# SPDX-License-Identifier: GPL-3.0-or-later
"""One Doppler bin along range, under its threshold."""

from typing import Any

import numpy as np

from ..gpuradar_python import layout, map_frame, map_probe
from ..stages.cfar import threshold_layout
from .display import CFAR_COLOUR, Display, OnScreen, decibels, speed_axis
from .readout import distance
from .screen import Screen

ROWS, PIXELS = 512, 1 << 20  # the most that leave the GPU
PATIENCE = 5  # refreshes spent waiting for a map and a threshold of one CPI


class range_cut(OnScreen, Display):
    """Input 0 is a channel of `maps`, and input 1 the CFAR's threshold for it.

    `speed` picks the nearest Doppler bin by its range rate in m/s, or in Hz without a carrier
    frequency. None follows the bin that comes closest to its threshold, or exceeds it most.
    """

    def __init__(
        self,
        maps: layout,
        speed: float | None = None,
        title: str = "Range cut",
        interval: float = 0.1,
        **where: Any,
    ) -> None:
        one = maps.first_channels(1)
        # A tile wider than the guard cells would take a threshold that its own target has raised.
        cells = PIXELS // min(one.rows, ROWS)
        probes = [
            map_probe(stream, ROWS, cells, interval / 2, **where)
            for stream in (one, threshold_layout(one))
        ]
        super().__init__(probes, Screen(title, "Range (m)", "Power (dB)"), interval)
        self._probes, self._maps, self._title = probes, maps, title
        self._speed, self._waited = speed, PATIENCE
        self._shown = (np.inf, -np.inf)
        self.widget.showGrid(True, True, 0.2)
        self.widget.addLegend(offset=(-5, 5), colCount=2, brush="#00000040")
        self.power = self.widget.plot(pen="#50c8ff", name="Power")
        self.threshold = self.widget.plot(pen=CFAR_COLOUR, name="Threshold")
        self.power.setZValue(1)
        self.widget.setDownsampling(auto=True, mode="peak")
        self.widget.describe = self._describe

    def _describe(self, range_m: float, _: float) -> str:
        if self.power.xData is None:
            return f"Range {distance(range_m)}"
        cell = np.abs(self.power.xData - range_m).argmin()
        power, limit = self.power.yData[cell], self.threshold.yData[cell]
        threshold = f"Threshold {limit:.1f} dB" if limit > -250 else "Not searched"
        return f"Range {distance(self.power.xData[cell])}\nPower {power:.1f} dB\n{threshold}"

    def set_speed(self, speed: float | None) -> None:
        self._speed = speed

    def refresh(self) -> None:
        power, threshold = (probe.frame() for probe in self._probes)
        if power is None or threshold is None:
            return
        self._waited = 0 if power.cpi == threshold.cpi else self._waited + 1
        if not 0 < self._waited < PATIENCE:
            self._draw(power, threshold)

    def _draw(self, power: map_frame, threshold: map_frame) -> None:
        maps, (unit, step) = self._maps, speed_axis(self._maps)
        level, limit = decibels(power.power[0]), decibels(threshold.power[0])
        bins = maps.doppler.first_bin + (np.arange(len(level)) + 0.5) * power.tile_rows - 0.5
        if self._speed is None:
            row = (level - limit).max(axis=1).argmax()
        else:
            row = np.abs(bins * step - self._speed).argmin()
        cells = maps.share.first_cell + (np.arange(level.shape[1]) + 0.5) * power.tile_cells - 0.5
        ranges = maps.range_start + cells * maps.range_step
        self.power.setData(ranges, level[row])
        self.threshold.setData(ranges, limit[row])
        self._widen(float(np.median(level[row])) - 15, float(np.max([level[row], limit[row]])) + 5)
        other = "" if power.cpi == threshold.cpi else f" (threshold of CPI {threshold.cpi})"
        speed = bins[row] * step + 0.0  # never −0
        self.widget.set_title(f"{self._title} at {speed:.1f} {unit}, CPI {power.cpi}{other}")

    def _widen(self, low: float, high: float) -> None:
        """Widens the y axis to fit. It never narrows, as a jumping scale couldn't be read."""
        if low > -250 and (low < self._shown[0] - 5 or high > self._shown[1]):
            self._shown = (min(low, self._shown[0]), max(high + 3, self._shown[1]))
            self.widget.setYRange(*self._shown, padding=0)
