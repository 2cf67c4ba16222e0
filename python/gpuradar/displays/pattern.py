# SPDX-License-Identifier: GPL-3.0-or-later
"""The adapted beams' patterns."""

from typing import TYPE_CHECKING

import numpy as np
from PyQt5 import QtCore

from ..stages.adaptive import beam_pattern
from .display import OnScreen
from .screen import Screen, pg

if TYPE_CHECKING:
    from ..companion.live import LiveRadar

AZIMUTHS = np.linspace(-90, 90, 1441)
MOST_BEAMS = 16


class adapted_pattern(OnScreen):
    """Gain against azimuth, of the newest weights of a Radar's blocks. It has no port.

    With STAP, `doppler_hz` chooses the row. `span_db` is how far under the peak it reaches.
    """

    def __init__(
        self,
        radar: "LiveRadar",
        doppler_hz: float = 0.0,
        span_db: float = 70.0,
        title: str = "Adapted pattern",
        interval: float = 0.1,
    ) -> None:
        self._radar, self._title, self.doppler_hz = radar, title, doppler_hz
        self.widget = Screen(title, "Azimuth from boresight (°)", "Gain over an element (dB)")
        self.widget.showGrid(x=True, y=True, alpha=0.2)
        peak = 10 * np.log10(radar.pulses.channels) + 3
        self.widget.setRange(xRange=(-90, 90), yRange=(peak - span_db, peak))
        beams = min(radar.layouts["maps"].channels, MOST_BEAMS)
        self.curves = [
            self.widget.plot(pen=pg.intColor(beam, max(beams, 6))) for beam in range(beams)
        ]
        self.widget.describe = self._describe
        self._timer = QtCore.QTimer(self.widget)
        self._timer.timeout.connect(self.tick)
        self._timer.start(round(interval * 1000))

    def _describe(self, azimuth_deg: float, gain_db: float) -> str:
        """The gain of the beam that is nearest to the pointer."""
        place = abs(AZIMUTHS - azimuth_deg).argmin()
        gains = [curve.yData[place] for curve in self.curves if curve.yData is not None]
        lines = [f"Azimuth {AZIMUTHS[place]:.1f}°"]
        if gains:
            beam = int(abs(np.array(gains) - gain_db).argmin())
            lines.append(f"Beam {beam}: {gains[beam]:.1f} dB")
        return "\n".join(lines)

    def set_doppler_hz(self, doppler_hz: float) -> None:
        self.doppler_hz = doppler_hz

    def refresh(self) -> None:
        if (newest := self._radar.adapted()) is None:
            return
        rows, prf = newest.values.shape[1], self._radar.pulses.prf_at(newest.cpi)
        row = (round(self.doppler_hz / prf * rows) + rows // 2) % rows
        gains = beam_pattern(self._radar, newest.values[: len(self.curves), row], AZIMUTHS)
        for curve, gain in zip(self.curves, gains, strict=True):
            curve.setData(AZIMUTHS, gain)
        self.widget.set_title(f"{self._title}, CPI {newest.cpi}")
