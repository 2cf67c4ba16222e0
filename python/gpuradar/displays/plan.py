# SPDX-License-Identifier: GPL-3.0-or-later
"""The plan view of plots."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gpuradar_python import antenna, layout, plot_sink
from .display import Display, colours, new_plot, pg, round_step

KEPT_REPORTS = 1024
MOST_PLOTS = 2000  # the newest; more would slow the screen
SHADES = 8


class plan_view(Display):
    """Plots by range and azimuth, north up, fading over `persistence` seconds of the radar's time.

    A plot with no azimuth is drawn due north. `pointing` draws the beam's direction.
    """

    def __init__(
        self,
        plots: layout,
        pointing: antenna | None = None,
        persistence: float = 10.0,
        title: str = "Plots",
        interval: float = 0.1,
    ) -> None:
        sink = plot_sink(plots, keep=KEPT_REPORTS, backend="cpu")
        pointing = pointing or antenna()
        # An array on a fixed mount sees only what is ahead.
        ahead = plots.summed > 1 and math.isnan(pointing.at(plots, 0).azimuth_deg)
        axes = ("Right (m)", "Ahead (m)") if ahead else ("East (m)", "North (m)")
        super().__init__([sink], new_plot(title, *axes), interval)
        self._sink, self._stream, self._pointing = sink, plots, pointing
        self._plots = sink.take().records
        self._reach = plots.range_m(min(plots.cells, plots.search_end))
        self._brushes: dict[tuple[str, int], Any] = {}
        self.set_persistence(persistence)

        self.widget.setAspectLocked()
        self._draw_rings()
        self.beam = self.widget.plot(pen="#40d070")
        self.marks = pg.ScatterPlotItem(size=6, pen=None)
        self.widget.addItem(self.marks)
        across = (-self._reach, self._reach)
        self.widget.setRange(xRange=across, yRange=(0, self._reach) if ahead else across)

    def set_persistence(self, seconds: float) -> None:
        if not seconds > 0:
            raise ValueError(f"persistence is {seconds}, but must be above 0 s")
        self._persistence = seconds

    def _draw_rings(self) -> None:
        step = round_step(self._reach / 3)
        for radius in np.arange(step, self._reach, step):
            self.widget.plot(*_east_north(radius, np.linspace(0, 360, 121)), pen="#404040")
        for azimuth in range(0, 360, 30):
            self.widget.plot(*_east_north(np.array([0, self._reach]), azimuth), pen="#282828")

    def refresh(self) -> None:
        reports = self._sink.take()
        if not len(reports.headers):
            return
        newest = reports.headers[-1]
        plots = np.concatenate([self._plots, reports.records])[-MOST_PLOTS:]
        age = (newest["time_s"] - plots["time_s"]) / self._persistence
        recent = (age >= 0) & (age < 1)
        self._plots = plots = plots[recent]
        shades = (age[recent] * SHADES).astype(int).tolist()
        brushes = [self._brush(*key) for key in zip(colours(plots), shades, strict=True)]
        places = _east_north(plots["range_m"], np.nan_to_num(plots["azimuth_deg"]))
        self.marks.setData(*places, brush=brushes)
        azimuth = self._pointing.at(self._stream, int(newest["cpi"])).azimuth_deg
        if not math.isnan(azimuth):
            self.beam.setData(*_east_north(np.array([0, self._reach]), azimuth))

    def _brush(self, colour: str, shade: int) -> Any:
        # pyqtgraph renders a symbol once for each brush object.
        if (colour, shade) not in self._brushes:
            self._brushes[colour, shade] = pg.mkBrush(f"{colour}{255 - 224 * shade // SHADES:02x}")
        return self._brushes[colour, shade]


def _east_north(range_m: Any, azimuth_deg: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    angle = np.radians(azimuth_deg)
    return range_m * np.sin(angle), range_m * np.cos(angle)
