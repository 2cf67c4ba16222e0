# SPDX-License-Identifier: GPL-3.0-or-later
"""The range-Doppler map."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PyQt5 import QtCore

from ..gpuradar_python import layout, map_frame, map_probe, plot_sink
from ..reports import PLOT, Reports
from .display import (
    CFAR_COLOUR,
    CLUTTER_MAP_COLOUR,
    SPEED_LABELS,
    Display,
    OnScreen,
    colours,
    decibels,
    speed_axis,
)
from .readout import distance, of_plot
from .screen import Screen, level_at, pg

KEPT_REPORTS = 256  # the plots of a map's CPI must still be there when the map is drawn
MIN_PIXELS = 128


class range_doppler(OnScreen, Display):
    """One channel's map in metres and m/s, with its plots circled.

    Input 0 is channel `channel` of `maps`; input 1 is `plots`, if they are given. The colours span
    `span_db` from just under the map's median. `where` should be the placement of the map's source.

    `level_rows` draws each Doppler row over its own noise, which is taken as the row's median. By
    default that is done behind a canceller, which leaves the slow rows far under the others.
    """

    def __init__(
        self,
        maps: layout,
        plots: layout | None = None,
        channel: int = 0,
        span_db: float = 50.0,
        title: str = "Range-Doppler map",
        interval: float = 0.1,
        level_rows: bool | None = None,
        **where: Any,
    ) -> None:
        probe = map_probe(maps.first_channels(1), interval=interval / 2, **where)
        sink = plots and plot_sink(plots, keep=KEPT_REPORTS, backend="cpu")
        unit, step = speed_axis(maps)
        super().__init__(
            [probe, sink] if sink else [probe],
            Screen(title, "Range (m)", SPEED_LABELS[unit]),
            interval,
        )
        self._probe, self._sink, self._maps, self._step = probe, sink, maps, step
        self._channel, self._title = channel, title
        self._plots: dict[int, Any] = {}
        self._drawn: int | None = None
        self._frame: map_frame | None = None
        self._fitted_to: object = None
        self._marked: NDArray[Any] = np.zeros(0, PLOT)
        self._pens = {each: pg.mkPen(each, width=1.5) for each in (CFAR_COLOUR, CLUTTER_MAP_COLOUR)}
        self._unit = unit
        self.set_span(span_db)

        self.image = pg.ImageItem(axisOrder="row-major")
        self.marks = pg.ScatterPlotItem(size=16, brush=None)
        self.widget.addItem(self.image)
        self.widget.addItem(self.marks, ignoreBounds=True)
        self.widget.getViewBox().setDefaultPadding(0)
        self._bar = pg.ColorBarItem(colorMap="viridis", interactive=False, width=12)
        self._bar.setImageItem(self.image, insert_in=self.widget.getPlotItem())
        self.set_level_rows(level_rows)
        self.widget.describe = self._describe

    def set_level_rows(self, level_rows: bool | None) -> None:
        if level_rows not in (None, False, True):
            raise ValueError(f"level_rows is {level_rows!r}, but must be True, False or None")
        filters = self._maps.doppler
        cancels = len(filters.canceller) > 1 or filters.mean_removed
        self._level_rows, self._drawn = cancels if level_rows is None else level_rows, None

    def set_span(self, span_db: float) -> None:
        if not span_db > 0:
            raise ValueError(f"span_db is {span_db}, but must be above 0")
        self._span, self._drawn = span_db, None

    def refresh(self) -> None:
        frame = self._probe.frame()
        if frame is None:
            return
        if frame.cpi != self._drawn:
            self._draw(frame)
        if self._sink:
            self._mark(frame.cpi, self._sink.take())

    def _while_paused(self) -> None:
        if self._frame and (self._drawn is None or self._fitted_to != self._view()):
            self._draw(self._frame)  # so that zooming in shows the held map's detail

    def _view(self) -> object:
        return self.widget.viewRange(), self.widget.size()

    def _row_noise(self, level: NDArray[Any], frame: map_frame) -> NDArray[Any]:
        noise, filters = np.median(level, axis=1), self._maps.doppler
        if filters.mean_removed and frame.tile_rows == 1:
            noise[-filters.first_bin] = np.median(noise)  # it holds only rounding errors
        return noise

    def _describe(self, range_m: float, speed: float) -> str:
        if (mark := self.widget.nearest(self.marks, range_m, speed)) is not None:
            return of_plot(self._marked[mark])
        name = "Range rate" if self._unit == "m/s" else "Doppler"
        lines = [f"Range {distance(range_m)}", f"{name} {speed:+.2f} {self._unit}"]
        if (level := level_at(self.image, range_m, speed)) is not None:
            value = f"{level:.1f} dB"
            lines.append(f"{value} over its row" if self._level_rows else f"Power {value}")
        return "\n".join(lines)

    def _draw(self, frame: map_frame) -> None:
        level, maps = decibels(frame.power[0]), self._maps
        if self._level_rows:
            level -= self._row_noise(level, frame)[:, None]
        if self._drawn is None:
            label = "Over the row's noise (dB)" if self._level_rows else "Power (dB)"
            self._bar.getAxis("left").setLabel(label)
        self.image.setImage(self._fit_to_screen(level), autoLevels=False)
        width = level.shape[1] * frame.tile_cells * maps.range_step
        height = level.shape[0] * frame.tile_rows * self._step
        corner = (
            maps.range_m(maps.share.first_cell - 0.5),
            (maps.doppler.first_bin - 0.5) * self._step,
        )
        self.image.setRect(QtCore.QRectF(*corner, width, height))
        median = 0.0 if self._level_rows else float(np.median(level))
        floor, low = median - 3, self._bar.levels()[0]
        if self._drawn is None or abs(floor - low) > 2:  # or the scale would flicker
            self._bar.setLevels((round(floor), round(floor) + self._span))
        self.widget.set_title(f"{self._title}, CPI {frame.cpi}")
        self._drawn, self._frame, self._fitted_to = frame.cpi, frame, self._view()

    def _fit_to_screen(self, level: NDArray[Any]) -> NDArray[Any]:
        """Keeps the greatest of the cells that share a pixel, or a target could fall between."""
        view, maps = self.widget.getViewBox(), self._maps
        extents = abs(maps.rows * self._step), maps.cells * maps.range_step
        for axis, (low, high) in enumerate(reversed(view.viewRange())):
            size, pixels = level.shape[axis], (view.height(), view.width())[axis]
            whole = extents[axis]
            kept = max(int(pixels * whole / (high - low)), MIN_PIXELS)
            if kept < size:
                level = np.maximum.reduceat(level, np.arange(kept) * size // kept, axis)
        return level

    def _mark(self, cpi: int, reports: Reports) -> None:
        ours = reports.records[reports.records["channel"] == self._channel]
        self._plots = {n: found for n, found in self._plots.items() if n >= cpi}
        for n in reports.headers["cpi"].tolist():
            self._plots[n] = ours[ours["cpi"] == n]
        # Plots come a little after their map. Until then, the newest stand in.
        shown = self._plots.get(cpi, self._plots.get(max(self._plots, default=0)))
        if shown is not None:
            self._marked, pens = shown, [self._pens[colour] for colour in colours(shown)]
            # What isn't known is drawn at 0.
            ranges, bins = (np.nan_to_num(shown[name]) for name in ("range_m", "doppler_bin"))
            self.marks.setData(ranges, bins * self._step, pen=pens)
