# SPDX-License-Identifier: GPL-3.0-or-later
"""The range-Doppler map."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PyQt5 import QtCore

from ..gpuradar_python import layout, map_frame, map_probe, plot_sink
from ..reports import Reports
from .display import Display, colours, decibels, new_plot, pg, speed_axis

KEPT_REPORTS = 256  # the plots of a map's CPI must still be there when the map is drawn
MIN_PIXELS = 128


class range_doppler(Display):
    """One channel's map in metres and m/s, with its plots circled.

    Input 0 is channel `channel` of `maps`; input 1 is `plots`, if they are given. The colours span
    `span_db` from just under the map's median. `where` should be the placement of the map's source.
    """

    def __init__(
        self,
        maps: layout,
        plots: layout | None = None,
        channel: int = 0,
        span_db: float = 50.0,
        title: str = "Range-Doppler map",
        interval: float = 0.1,
        **where: Any,
    ) -> None:
        probe = map_probe(maps.first_channels(1), interval=interval / 2, **where)
        sink = plots and plot_sink(plots, keep=KEPT_REPORTS, backend="cpu")
        unit, step = speed_axis(maps)
        rows = "Range rate (m/s), + receding" if unit == "m/s" else "Doppler (Hz), + approaching"
        super().__init__(
            [probe, sink] if sink else [probe], new_plot(title, "Range (m)", rows), interval
        )
        self._probe, self._sink, self._maps, self._step = probe, sink, maps, step
        self._channel, self._title = channel, title
        self._plots: dict[int, Any] = {}
        self._drawn: int | None = None
        self.set_span(span_db)

        self.image = pg.ImageItem(axisOrder="row-major")
        self.marks = pg.ScatterPlotItem(size=16, brush=None)
        self.widget.addItem(self.image)
        self.widget.addItem(self.marks, ignoreBounds=True)
        self.widget.getViewBox().setDefaultPadding(0)
        self._bar = pg.ColorBarItem(
            colorMap="viridis", label="Power (dB)", interactive=False, width=12
        )
        self._bar.setImageItem(self.image, insert_in=self.widget.getPlotItem())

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

    def _draw(self, frame: map_frame) -> None:
        level, maps = decibels(frame.power[0]), self._maps
        self.image.setImage(self._fit_to_screen(level), autoLevels=False)
        width = level.shape[1] * frame.tile_cells * maps.range_step
        height = level.shape[0] * frame.tile_rows * self._step
        corner = (
            maps.range_m(maps.share.first_cell - 0.5),
            (maps.doppler.first_bin - 0.5) * self._step,
        )
        self.image.setRect(QtCore.QRectF(*corner, width, height))
        floor, low = float(np.median(level)) - 3, self._bar.levels()[0]
        if self._drawn is None or abs(floor - low) > 2:  # or the scale would flicker
            self._bar.setLevels((round(floor), round(floor) + self._span))
        self.widget.setTitle(f"{self._title}, CPI {frame.cpi}")
        self._drawn = frame.cpi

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
            pens = [pg.mkPen(colour, width=1.5) for colour in colours(shown)]
            heights = (
                np.nan_to_num(shown["doppler_bin"]) * self._step
            )  # an unknown one is drawn at 0
            self.marks.setData(shown["range_m"], heights, pen=pens)
