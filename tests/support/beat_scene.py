# SPDX-License-Identifier: GPL-3.0-or-later
"""An FMCW sensor's beats, worked out from each target's path to each antenna."""

from dataclasses import dataclass

import numpy as np
from formats import with_changes
from harness import noise

LIGHT, CARRIER, RATE = 299792458.0, 77e9, 4e6
HALF_WAVE = LIGHT / CARRIER / 2


@dataclass(frozen=True)
class Point:
    range_m: float
    rate_mps: float = 0.0
    amplitude: complex = 0.1
    azimuth_deg: float = 0.0
    elevation_deg: float = 0.0

    @property
    def cosines(self):
        azimuth, elevation = np.radians([self.azimuth_deg, self.elevation_deg])
        return np.array([np.sin(azimuth) * np.cos(elevation), np.sin(elevation)])


@dataclass(frozen=True)
class Sensor:
    samples: int = 64
    sweeps: int = 32
    bandwidth: float = 1e9
    prf: float = 5000.0
    receivers: tuple = ((0.0, 0.0),)
    transmitters: tuple = ((0.0, 0.0),)

    @property
    def places(self):
        return (np.array(self.transmitters)[:, None] + self.receivers).reshape(-1, 2)

    @property
    def cell_m(self):
        return LIGHT / 2 / abs(self.bandwidth)

    def beats(self, points, cpis=1, seed=0, noise_level=1.0):
        """[channel, sweep, sample]. Each CPI has the targets where they were in the first."""
        turn = np.repeat(np.arange(len(self.transmitters)), len(self.receivers))[:, None, None]
        sweep = np.arange(cpis * self.sweeps)[:, None] % self.sweeps - self.sweeps / 2
        within = (np.arange(self.samples) - (self.samples - 1) / 2) / RATE
        time = (sweep + turn / len(self.transmitters)) / self.prf + within
        sent = CARRIER + self.bandwidth * within * RATE / self.samples
        x = noise(time.shape, seed) * noise_level
        for point in points:
            nearer = (self.places @ point.cosines)[:, None, None]
            path = 2 * (point.range_m + point.rate_mps * time) - nearer
            x = x + point.amplitude * np.exp(2j * np.pi * sent * path / LIGHT)
        return x.astype(np.complex64)

    def described(self, **changes):
        radar = {"mode": "fmcw", "sample_rate": RATE, "carrier_frequency": CARRIER, "prf": self.prf}
        tables = {
            "radar": radar | {"pulses_per_cpi": self.sweeps, "samples_per_pulse": self.samples},
            "waveform": {"duration": self.samples / RATE, "bandwidth": self.bandwidth},
        }
        if len(self.places) > 1:
            tables["array"] = {"receivers": self.receivers, "transmitters": self.transmitters}
        return with_changes(tables, changes)


def line(count, spacing=HALF_WAVE):
    return tuple((n * spacing, 0.0) for n in range(count))


LINE = Sensor(receivers=line(8))
MIMO = Sensor(receivers=line(4), transmitters=line(2, 4 * HALF_WAVE))
RAISED = Sensor(
    receivers=line(4), transmitters=((0, 0), (2 * HALF_WAVE, HALF_WAVE), (4 * HALF_WAVE, 0))
)
