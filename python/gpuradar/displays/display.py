# SPDX-License-Identifier: GPL-3.0-or-later
"""What the displays share."""

import math
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray
from PyQt5 import QtCore, QtWidgets

from ..reports import CLUTTER_MAP
from .screen import Screen

CFAR_COLOUR, CLUTTER_MAP_COLOUR = "#ff5050", "#ffc020"
SPEED_LABELS = {"m/s": "Range rate (m/s), + receding", "Hz": "Doppler (Hz), + approaching"}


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
        self._timer.timeout.connect(self.tick)
        self._timer.start(round(interval * 1000))

    def tick(self) -> None:
        """What the timer calls."""
        self.refresh()

    def refresh(self) -> None:
        """Draws the newest data."""
        raise NotImplementedError


class OnScreen:
    """What a display whose `widget` is a `Screen` adds: it can be paused, and saved."""

    widget: Screen

    def set_paused(self, paused: bool) -> None:
        """Holds the picture, as the Pause button does. The chain runs on."""
        self.widget.pause_button.setChecked(paused)

    def save_picture(self, path: str | os.PathLike[str]) -> None:
        """Writes what is shown as a PNG file."""
        self.widget.save_picture(path)

    def tick(self) -> None:
        """What the timer calls."""
        if self.widget.plotItem is None:  # pyqtgraph's close() has taken it apart
            return
        if self.widget.is_paused():
            self._while_paused()
        else:
            self.refresh()
        self.widget.update_readout()

    def refresh(self) -> None:
        """Draws the newest data."""
        raise NotImplementedError

    def _while_paused(self) -> None:
        """What must go on while the picture is held."""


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
