# SPDX-License-Identifier: GPL-3.0-or-later
"""Tracks on the plan view: each one's place, number, class, trail and speed vector."""

from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..reports import TRACK, Reports, joined
from .labels import Labels, classes_of
from .screen import pg, round_step

COLOUR = "#50c8ff"
TRAIL_POINTS = 20  # of each track
MOST_TRACKS = 200  # the oldest; more numbers can't be read


class TrackLayer:
    def __init__(self, widget: Any, reach_m: float, trail_s: float) -> None:
        """Trails are at least `trail_s` long."""
        self.reach_m, self.trail_s = reach_m, trail_s
        self.vector_s: float | None = None  # how far ahead the speed vectors reach
        self.newest: NDArray[Any] = np.zeros(0, TRACK)
        self._history: NDArray[Any] = np.zeros(0, TRACK)
        self.trails = widget.plot(pen=pg.mkPen(COLOUR + "80"), connect="finite")
        self.vectors = widget.plot(pen=pg.mkPen(COLOUR, width=2), connect="pairs")
        self.heads = pg.ScatterPlotItem(size=9, symbol="s", pen=COLOUR, brush=None)
        self._labels = Labels(widget, COLOUR, (-0.1, 1))
        self.numbers = self._labels.items
        widget.addItem(self.heads)
        for item in (self.trails, self.vectors, self.heads):
            item.setZValue(1)  # over the plots

    def show(self, reports: Reports) -> None:
        if not len(reports.headers):
            return
        now = reports.headers["time_s"][-1]
        newest = reports.records[reports.records["time_s"] == now][:MOST_TRACKS]
        kept = self._history[self._history["time_s"] < now]  # the stream may have started over
        kept = kept[np.isin(kept["track"], newest["track"])]
        times = np.unique(kept["time_s"])[-TRAIL_POINTS:]
        # Where looks are short, only some of them add a point to the trails.
        is_due = not len(times) or now - times[-1] >= self.trail_s / TRAIL_POINTS
        kept = kept[np.isin(kept["time_s"], times)]
        shown = joined(kept, newest)
        self._history = shown if is_due else kept
        self._draw_trails(shown[np.argsort(shown["track"], kind="stable")])
        self._draw_heads(newest)
        self.newest = newest

    def _draw_trails(self, rows: NDArray[Any]) -> None:
        breaks = np.flatnonzero(np.diff(rows["track"])) + 1
        places = (np.insert(rows[axis], breaks, np.nan) for axis in ("east_m", "north_m"))
        self.trails.setData(*places, connect="finite")

    def _draw_heads(self, tracks: NDArray[Any]) -> None:
        east, north = tracks["east_m"], tracks["north_m"]
        fastest = np.hypot(tracks["east_mps"], tracks["north_mps"]).max(initial=1e-3)
        seconds = round_step(self.reach_m / 6 / fastest)
        self.vector_s = seconds if len(tracks) else None
        ends = east + seconds * tracks["east_mps"], north + seconds * tracks["north_mps"]
        self.vectors.setData(
            np.c_[east, ends[0]].ravel(), np.c_[north, ends[1]].ravel(), connect="pairs"
        )
        self.heads.setData(east, north)
        names = zip_longest(tracks["track"], classes_of(tracks), fillvalue="")
        self._labels.show([f"{number} {name}".strip() for number, name in names], east, north)
