# SPDX-License-Identifier: GPL-3.0-or-later
"""The plan view of plots, targets and tracks."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gpuradar_python import antenna, layout, plot_sink, target_sink, track_sink
from ..reports import CLUTTER_MAP, TARGET, Reports, joined
from . import readout
from .display import CFAR_COLOUR, CLUTTER_MAP_COLOUR, Display, OnScreen, colours
from .graticule import Graticule, east_north
from .labels import Labels, classes_of
from .passages import strongest_of_passages
from .screen import Screen, pg
from .track_layer import COLOUR as TRACK_COLOUR
from .track_layer import TrackLayer

KEPT_REPORTS, KEPT_LOOKS = 1024, 4
MOST_PLOTS = 2000  # the newest; more would slow the screen
MOST_LABELS = 40  # likewise
SHADES = 8
BEAM_COLOUR, TARGET_COLOUR = "#40d070", "#ffffff"


class plan_view(OnScreen, Display):
    """Plots by range and azimuth, north up, fading over `persistence` seconds of the radar's time.

    A plot with no azimuth is drawn due north. `pointing` draws the beam's direction. Given
    their layouts, targets and then tracks are further inputs. Any classes are written beside the
    tracks, or else beside the newest targets or plots.

    Where the beam moves, an object gives a plot in each CPI of its passage. Only the strongest of
    those is drawn, unless `every_plot` is set.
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
        every_plot: bool = False,
    ) -> None:
        sink = plot_sink(plots, keep=KEPT_REPORTS, backend="cpu")
        pointing = pointing or antenna()
        # An array on a fixed mount sees only what is ahead.
        ahead = plots.summed > 1 and math.isnan(pointing.at(plots, 0).azimuth_deg)
        self._target_sink = targets and target_sink(targets, keep=KEPT_REPORTS, backend="cpu")
        self._track_sink = tracks and track_sink(tracks, keep=KEPT_LOOKS, backend="cpu")
        sinks = [each for each in (sink, self._target_sink, self._track_sink) if each]
        super().__init__(sinks, Screen(title, "", ""), interval)
        self._sink, self._stream, self._pointing = sink, plots, pointing
        self._plots = self._marked = sink.take().records
        self._merged: NDArray[Any] = np.zeros(0, int)  # how many plots each mark stands for
        self._merges = not every_plot and pointing.positions(plots) > 1
        reach = plots.range_m(min(plots.cells, plots.search_end))
        self.graticule = Graticule(self.widget, reach, ahead)
        self._targets: NDArray[Any] = np.zeros(0, TARGET)
        self.tracks = TrackLayer(self.widget, reach, persistence) if tracks else None
        self._brushes: dict[tuple[str, int], Any] = {}
        self.set_persistence(persistence)

        self.beam = self.widget.plot(pen=BEAM_COLOUR)
        self.marks = pg.ScatterPlotItem(size=6, pen=None)
        self.widget.addItem(self.marks)
        self.rings = pg.ScatterPlotItem(size=11, pen=TARGET_COLOUR, brush=None)
        self.widget.addItem(self.rings)
        self.classes = Labels(self.widget, "#d0d0d0", (-0.1, 0))
        self._ahead, self._has_clutter_map = ahead, False
        self.legend = pg.LabelItem(justify="left", size="8pt", parent=self.widget.getViewBox())
        self.legend.anchor((0, 0), (0, 0))
        self._write_legend()
        self.widget.describe = self._describe

    def set_persistence(self, seconds: float) -> None:
        if not seconds > 0:
            raise ValueError(f"persistence is {seconds}, but must be above 0 s")
        self._persistence = seconds
        if self.tracks:
            self.tracks.trail_s = seconds

    def _write_legend(self) -> None:
        rows = [(CFAR_COLOUR, "●", "Plot")]
        if self._has_clutter_map:
            rows.append((CLUTTER_MAP_COLOUR, "●", "Clutter map"))
        if self._target_sink:
            rows.append((TARGET_COLOUR, "○", "Target"))
        if self.tracks:
            rows.append((TRACK_COLOUR, "□", "Track"))
            if self.tracks.vector_s:
                rows.append((TRACK_COLOUR, "━", f"Its next {self.tracks.vector_s:g} s"))
        if self.beam.xData is not None:
            rows.append((BEAM_COLOUR, "─", "Beam"))
        text = "<br>".join(f'<font color="{hue}">{mark}</font> {name}' for hue, mark, name in rows)
        if text != self.legend.text:
            self.legend.setText(text, color="#d0d0d0")

    def _describe(self, east: float, north: float) -> str:
        nearest = self.widget.nearest
        if self.tracks and (row := nearest(self.tracks.heads, east, north)) is not None:
            return readout.of_track(self.tracks.newest[row])
        if (row := nearest(self.rings, east, north)) is not None:
            return readout.of_target(self._targets[row])
        if (row := nearest(self.marks, east, north)) is not None:
            return readout.of_plot(self._marked[row], self._merged[row])
        azimuth = readout.bearing(east, north)
        if self._ahead and azimuth > 180:
            azimuth -= 360
        return f"Range {readout.distance(math.hypot(east, north))}\nAzimuth {azimuth:.1f}°"

    def refresh(self) -> None:
        if self._target_sink:
            self._draw_targets(self._target_sink.take())
        if self._track_sink and self.tracks:
            self.tracks.reach_m = self.graticule.reach_m
            self.tracks.show(self._track_sink.take())
        self._draw_plots(self._sink.take())
        self._write_legend()

    def _draw_plots(self, reports: Reports) -> None:
        if not len(reports.headers):
            return
        newest = reports.headers[-1]
        plots = joined(self._plots, reports.records)[-MOST_PLOTS:]
        age = (newest["time_s"] - plots["time_s"]) / self._persistence
        recent = (age >= 0) & (age < 1)
        self._plots, age = plots[recent], age[recent]
        rows, self._merged = np.arange(len(age)), np.ones(len(age), int)
        if self._merges:
            look_s = self._pointing.look_s(self._stream)
            rows, self._merged = strongest_of_passages(self._plots, self._stream, look_s)
        self._marked = plots = self._plots[rows]
        self._has_clutter_map |= bool((plots["detector"] == CLUTTER_MAP).any())
        shades = (age[rows] * SHADES).astype(int).tolist()
        brushes = [self._brush(*key) for key in zip(colours(plots), shades, strict=True)]
        self.marks.setData(*_places(plots), brush=brushes)
        if not (self._target_sink or self.tracks):
            self._name(plots[plots["cpi"] == plots["cpi"].max(initial=0)])
        azimuth = self._pointing.at(self._stream, int(newest["cpi"])).azimuth_deg
        if not math.isnan(azimuth):
            self.beam.setData(*east_north(np.array([0, self.graticule.reach_m]), azimuth))

    def _draw_targets(self, reports: Reports) -> None:
        if not len(reports.headers):
            return
        targets = joined(self._targets, reports.records)[-MOST_PLOTS:]
        age = reports.headers["time_s"][-1] - targets["time_s"]
        is_recent = targets["look"] + KEPT_LOOKS > targets["look"].max(initial=0)
        self._targets = targets = targets[(abs(age) < self._persistence) & is_recent]
        self.rings.setData(*_places(targets))
        if not self.tracks:
            self._name(targets[targets["look"] >= targets["look"].max(initial=0) - 1])
        farthest = targets["range_m"].max(initial=0)
        if farthest > self.graticule.reach_m:  # an unfolded range
            self.graticule.show_to(1.2 * farthest)

    def _name(self, records: NDArray[Any]) -> None:
        records = records[-MOST_LABELS:]
        self.classes.show(classes_of(records), *_places(records))

    def _brush(self, colour: str, shade: int) -> Any:
        # pyqtgraph renders a symbol once for each brush object.
        if (colour, shade) not in self._brushes:
            self._brushes[colour, shade] = pg.mkBrush(f"{colour}{255 - 224 * shade // SHADES:02x}")
        return self._brushes[colour, shade]


def _places(records: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    return east_north(records["range_m"], np.nan_to_num(records["azimuth_deg"]))
