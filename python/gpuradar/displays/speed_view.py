# SPDX-License-Identifier: GPL-3.0-or-later
"""A CW radar's spectra and plots against time."""

from collections import deque
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gpuradar_python import layout, map_probe, plot_sink
from ..reports import joined
from .display import CFAR_COLOUR, SPEED_LABELS, Display, OnScreen, decibels, speed_axis
from .readout import of_plot
from .screen import Screen, pg

COLUMNS, MOST_ROWS, MOST_PLOTS = 200, 4096, 2000


class speed_view(OnScreen, Display):
    """The last `seconds` of maps that have no range, with their plots.

    Input 0 is a channel of `maps`, and input 1 is `plots`. `where` should be the placement of the
    map's source.
    """

    def __init__(
        self,
        maps: layout,
        plots: layout,
        seconds: float = 10.0,
        title: str = "Speed against time",
        interval: float = 0.1,
        **where: Any,
    ) -> None:
        if not 0 < seconds < np.inf:
            raise ValueError(f"seconds is {seconds}, but must be above 0")
        probe = map_probe(maps.first_channels(1), MOST_ROWS, 1, interval / 2, **where)
        sink = plot_sink(plots, keep=1024, backend="cpu")
        unit, self._step = speed_axis(maps)
        super().__init__([probe, sink], Screen(title, "Time (s)", SPEED_LABELS[unit]), interval)
        self._probe, self._sink, self._maps, self._seconds = probe, sink, maps, seconds
        self._spectra = deque[tuple[float, NDArray[Any]]]()
        self._marked, self._reach = sink.take().records, 0.0

        self.image, self._bar = self.widget.add_power_image()
        self.marks = pg.ScatterPlotItem(size=5, pen=None, brush=CFAR_COLOUR)
        self.widget.addItem(self.marks, ignoreBounds=True)
        self._of_place, self.widget.describe = self.widget.describe, self._describe

    def _describe(self, time_s: float, speed: float) -> str:
        mark = self.widget.nearest(self.marks, time_s, speed)
        return self._of_place(time_s, speed) if mark is None else of_plot(self._marked[mark])

    def refresh(self) -> None:
        if (frame := self._probe.frame()) is None:
            return
        maps, spectra = self._maps, self._spectra
        end = maps.time_s(frame.cpi) + maps.span_s(frame.cpi)
        while spectra and spectra[-1][0] >= end:  # the same CPI, or the stream has started over
            spectra.pop()
        spectra.append((end, decibels(frame.power[0, :, 0])))
        while spectra[0][0] < end - self._seconds:
            spectra.popleft()

        # A spectrum also stands for those before it that were skipped.
        ends, levels = (np.array(each) for each in zip(*spectra, strict=True))
        begin = max(end - self._seconds, ends[0] - maps.span_s(frame.cpi))
        columns = np.searchsorted(ends, np.linspace(begin, end, COLUMNS, endpoint=False), "right")
        self.image.setImage(levels[columns], autoLevels=False)
        bottom, rows = maps.doppler.first_bin - 0.5, levels.shape[1] * frame.tile_rows
        self.image.setRect(begin, bottom * self._step, end - begin, rows * self._step)
        floor = round(float(np.median(levels))) - 3
        self._bar.setLevels((floor, floor + 50))

        plots = joined(self._marked, self._sink.take().records)[-MOST_PLOTS:]
        self._marked = plots = plots[abs(plots["mid_time_s"] - end) < self._seconds]
        speeds = np.nan_to_num(plots["doppler_bin"]) * self._step
        self.marks.setData(plots["mid_time_s"], speeds)
        # A sound card's band reaches far beyond what moves. The axis follows the fastest plot yet.
        if (fastest := abs(speeds).max(initial=0)) > self._reach:
            self._reach = min(2 * fastest, abs(rows * self._step) / 2)
            self.widget.setYRange(-self._reach, self._reach)
