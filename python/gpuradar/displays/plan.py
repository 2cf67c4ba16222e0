# SPDX-License-Identifier: GPL-3.0-or-later
"""The plan view of plots, targets and tracks."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gpuradar_python import antenna, layout, plot_sink, target_sink, track_sink
from ..reports import TARGET, Reports, joined
from .display import Display, colours, new_plot, pg, round_step
from .labels import Labels, classes_of
from .track_layer import TrackLayer

KEPT_REPORTS, KEPT_LOOKS = 1024, 4
MOST_PLOTS = 2000  # the newest; more would slow the screen
MOST_LABELS = 40  # likewise
SHADES = 8


class plan_view(Display):
    """Plots by range and azimuth, north up, fading over `persistence` seconds of the radar's time.

    A plot with no azimuth is drawn due north. `pointing` draws the beam's direction. Given
    their layouts, targets and then tracks are further inputs. Any classes are written beside the
    tracks, or else beside the newest targets or plots.
    """

    def __init__(
        self,
        plots: layout,
        pointing: antenna | None = None,
        persistence: float = 10.0,
        title: str = "Plots",
        interval: float = 0.1,
        targets: layout | None = None,
        tracks: layout | None = None,
    ) -> None:
        sink = plot_sink(plots, keep=KEPT_REPORTS, backend="cpu")
        pointing = pointing or antenna()
        # An array on a fixed mount sees only what is ahead.
        ahead = plots.summed > 1 and math.isnan(pointing.at(plots, 0).azimuth_deg)
        axes = ("Right (m)", "Ahead (m)") if ahead else ("East (m)", "North (m)")
        self._target_sink = targets and target_sink(targets, keep=KEPT_REPORTS, backend="cpu")
        self._track_sink = tracks and track_sink(tracks, keep=KEPT_LOOKS, backend="cpu")
        sinks = [each for each in (sink, self._target_sink, self._track_sink) if each]
        super().__init__(sinks, new_plot(title, *axes), interval)
        self._sink, self._stream, self._pointing = sink, plots, pointing
        self._plots = sink.take().records
        self._reach = plots.range_m(min(plots.cells, plots.search_end))
        self._targets: NDArray[Any] = np.zeros(0, TARGET)
        self.tracks = TrackLayer(self.widget, self._reach, persistence) if tracks else None
        self._brushes: dict[tuple[str, int], Any] = {}
        self.set_persistence(persistence)

        self.widget.setAspectLocked()
        self._draw_rings()
        self.beam = self.widget.plot(pen="#40d070")
        self.marks = pg.ScatterPlotItem(size=6, pen=None)
        self.widget.addItem(self.marks)
        self.rings = pg.ScatterPlotItem(size=11, pen="#ffffff", brush=None)
        self.widget.addItem(self.rings)
        self.classes = Labels(self.widget, "#d0d0d0", (-0.1, 0))
        self._ahead = ahead
        self._show_to(self._reach)

    def _show_to(self, reach: float) -> None:
        self._reach, across = reach, (-reach, reach)
        self.widget.setRange(xRange=across, yRange=(0, reach) if self._ahead else across)

    def set_persistence(self, seconds: float) -> None:
        if not seconds > 0:
            raise ValueError(f"persistence is {seconds}, but must be above 0 s")
        self._persistence = seconds
        if self.tracks:
            self.tracks.trail_s = seconds

    def _draw_rings(self) -> None:
        step = round_step(self._reach / 3)
        for radius in np.arange(step, self._reach, step):
            self.widget.plot(*_east_north(radius, np.linspace(0, 360, 121)), pen="#404040")
        for azimuth in range(0, 360, 30):
            self.widget.plot(*_east_north(np.array([0, self._reach]), azimuth), pen="#282828")

    def refresh(self) -> None:
        if self._target_sink:
            self._draw_targets(self._target_sink.take())
        if self._track_sink and self.tracks:
            self.tracks.show(self._track_sink.take())
        reports = self._sink.take()
        if not len(reports.headers):
            return
        newest = reports.headers[-1]
        plots = joined(self._plots, reports.records)[-MOST_PLOTS:]
        age = (newest["time_s"] - plots["time_s"]) / self._persistence
        recent = (age >= 0) & (age < 1)
        self._plots = plots = plots[recent]
        shades = (age[recent] * SHADES).astype(int).tolist()
        brushes = [self._brush(*key) for key in zip(colours(plots), shades, strict=True)]
        places = _east_north(plots["range_m"], np.nan_to_num(plots["azimuth_deg"]))
        self.marks.setData(*places, brush=brushes)
        if not (self._target_sink or self.tracks):
            self._name(plots[plots["cpi"] == plots["cpi"].max(initial=0)])
        azimuth = self._pointing.at(self._stream, int(newest["cpi"])).azimuth_deg
        if not math.isnan(azimuth):
            self.beam.setData(*_east_north(np.array([0, self._reach]), azimuth))

    def _draw_targets(self, reports: Reports) -> None:
        if not len(reports.headers):
            return
        targets = joined(self._targets, reports.records)[-MOST_PLOTS:]
        age = reports.headers["time_s"][-1] - targets["time_s"]
        self._targets = targets = targets[abs(age) < self._persistence]
        self.rings.setData(*_east_north(targets["range_m"], np.nan_to_num(targets["azimuth_deg"])))
        if not self.tracks:
            self._name(targets[targets["look"] >= targets["look"].max(initial=0) - 1])
        if (farthest := targets["range_m"].max(initial=0)) > self._reach:  # an unfolded range
            self._show_to(1.2 * farthest)

    def _name(self, records: NDArray[Any]) -> None:
        records = records[-MOST_LABELS:]
        places = _east_north(records["range_m"], np.nan_to_num(records["azimuth_deg"]))
        self.classes.show(classes_of(records), *places)

    def _brush(self, colour: str, shade: int) -> Any:
        # pyqtgraph renders a symbol once for each brush object.
        if (colour, shade) not in self._brushes:
            self._brushes[colour, shade] = pg.mkBrush(f"{colour}{255 - 224 * shade // SHADES:02x}")
        return self._brushes[colour, shade]


def _east_north(range_m: Any, azimuth_deg: Any) -> tuple[NDArray[Any], NDArray[Any]]:
    angle = np.radians(azimuth_deg)
    return range_m * np.sin(angle), range_m * np.cos(angle)
