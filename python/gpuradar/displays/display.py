# SPDX-License-Identifier: GPL-3.0-or-later
"""What the displays share."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray
from PyQt5 import QtCore, QtWidgets

# isort: split
import pyqtgraph as pg  # after PyQt5, so that it takes the Qt that GNU Radio uses

from ..reports import CLUTTER_MAP

CFAR_COLOUR, CLUTTER_MAP_COLOUR = "#ff5050", "#ffc020"


class Display(gr.hier_block2):
    """Sinks that keep only their newest data, and a timer that draws it. So a slow screen loses
    frames, and never holds back the chain."""

    def __init__(self, sinks: Sequence[Any], widget: QtWidgets.QWidget, interval: float) -> None:
        if not 0.01 <= interval <= 3600:
            raise ValueError(f"interval is {interval}, but must be from 0.01 to 3600 s")
        sizes = [sink.input_signature().sizeof_stream_item(0) for sink in sinks]
        inputs = gr.io_signature.makev(len(sizes), len(sizes), sizes)
        super().__init__(type(self).__name__, inputs, gr.io_signature(0, 0, 0))
        for port, sink in enumerate(sinks):
            self.connect((self, port), sink)
        self.widget = widget
        self._timer = QtCore.QTimer(widget)
        self._timer.timeout.connect(self.refresh)
        self._timer.start(round(interval * 1000))

    def refresh(self) -> None:
        """Draws the newest data."""
        raise NotImplementedError


def round_step(most: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that is at most `most`."""
    decade = 10.0 ** math.floor(math.log10(most))
    return decade * max(s for s in (1, 2, 5) if s == 1 or s * decade <= most)


class _Axis(pg.AxisItem):
    """An axis with closer ticks than pyqtgraph's, which can leave it with a single number."""

    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        if not (high > low and pixels > 0):
            return []
        widest_gap = 140 if self.orientation == "bottom" else 70
        return [(round_step((high - low) * widest_gap / pixels), 0)]


def new_plot(title: str, bottom: str, left: str) -> pg.PlotWidget:
    axes = {side: _Axis(side) for side in ("bottom", "left")}
    plot = pg.PlotWidget(title=title, axisItems=axes, labels={"bottom": bottom, "left": left})
    plot.setMinimumSize(320, 220)
    plot.getPlotItem().setContentsMargins(4, 4, 12, 8)
    for axis in axes.values():
        axis.enableAutoSIPrefix(False)
        axis.setTextPen("#d0d0d0")
    return plot


def decibels(power: NDArray[Any]) -> NDArray[Any]:
    """Power in dB. Zeros, NaNs and infinities, which can't be drawn, become -300 dB."""
    return 10 * np.log10(np.nan_to_num(power, nan=0.0, posinf=0.0).clip(1e-30))


def colours(plots: NDArray[Any]) -> list[str]:
    """A colour for each plot, by the detector that found it."""
    return [CLUTTER_MAP_COLOUR if d == CLUTTER_MAP else CFAR_COLOUR for d in plots["detector"]]


def speed_axis(stream: Any) -> tuple[str, float]:
    """The unit of a map's rows, and the step from one Doppler bin to the next."""
    step = stream.range_rate_mps(1)
    return ("Hz", stream.doppler_hz(1)) if math.isnan(step) else ("m/s", step)
