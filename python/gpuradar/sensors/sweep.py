# SPDX-License-Identifier: GPL-3.0-or-later
"""What every vendor's configuration comes down to, and the tables that state it."""

from dataclasses import dataclass
from typing import Any

from .entries import Entry

LIGHT = 299_792_458.0
ROUNDING = 1e-6  # of a period: vendors' software keeps times as float32
LEAKAGE_CELLS = 1.5  # what is left of the leakage, once a sweep's mean is out, peaks in cell 1

Tables = dict[str, dict[str, Any]]


def _tidy(value: float) -> float:
    """The value without the float error that a change of units leaves in its last digits."""
    return float(f"{value:.14g}")


@dataclass(frozen=True, kw_only=True)
class Sweep:
    """The sampled part of a chirp, and how it repeats. The units are Hz and seconds."""

    sample_rate: float
    samples: int
    start_frequency: float
    bandwidth: float
    turn_period: float  # in which each transmitter sends once
    turns: int
    frame_period: float

    @property
    def duration(self) -> float:
        return self.samples / self.sample_rate

    @property
    def wavelength(self) -> float:
        return LIGHT / (self.start_frequency + self.bandwidth / 2)

    @property
    def cell(self) -> float:
        """Metres from one range cell to the next."""
        return LIGHT / (2 * abs(self.bandwidth))

    @property
    def half_rate_range(self) -> float:
        """Metres at which the beat is half the sample rate."""
        return self.cell * self.samples / 2

    def tables(self, channels: int, frame: Entry) -> Tables:
        """`frame` is blamed if the chirps don't fit in the frame."""
        busy = self.turns * self.turn_period
        if self.frame_period < busy * (1 - ROUNDING):
            raise frame.fault(
                f"repeats every {self.frame_period * 1e3:g} ms, but its chirps take "
                f"{busy * 1e3:g} ms; give the configuration that the sensor ran"
            )
        radar = {
            "mode": "fmcw",
            "sample_rate": self.sample_rate,
            "start_frequency": self.start_frequency,
            "prf": _tidy(1 / self.turn_period),
            "pulses_per_cpi": self.turns,
            "samples_per_pulse": self.samples,
            "channels": channels,
            "frame_period": _tidy(max(self.frame_period, busy)),
        }
        return {
            "radar": radar,
            "waveform": {"duration": self.duration, "bandwidth": self.bandwidth},
            "pulse_compression": {
                "remove_mean": True,
                "min_range_m": _tidy(LEAKAGE_CELLS * self.cell),
            },
        }
