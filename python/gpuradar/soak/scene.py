# SPDX-License-Identifier: GPL-3.0-or-later
"""A small monopulse radar, and a cycle of CPIs whose targets tell them apart."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

RATE, IF, DECIMATION = 40e6, 10e6, 4
CHANNELS, PULSES, SAMPLES = 3, 16, 512
CPI_SAMPLES = PULSES * SAMPLES
DURATION, BANDWIDTHS = 3.2e-6, (8e6, -8e6)  # an up-chirp and a down-chirp
SLOPE = 0.5
CYCLE = 61  # CPIs. A prime, so that a stale slot of a ring never holds the right one

DESCRIPTION: dict[str, Any] = {
    "radar": {
        "sample_rate": RATE,
        "carrier_frequency": 3e9,
        "prf": 20e3,
        "pulses_per_cpi": PULSES,
        "samples_per_pulse": SAMPLES,
    },
    "waveform": {"duration": DURATION, "bandwidth": BANDWIDTHS[0]},
    "ddc": {"if_frequency": IF, "decimation": DECIMATION, "phase": "per_pulse"},
    "mti": {"pulses": 3},
    "cfar": {"kind": "ca", "pfa": 1e-10},
    "clutter_map": {"pfa": 1e-12, "doppler_bins": 1},
    "monopulse": {"azimuth_slope": SLOPE, "elevation_slope": SLOPE},
}

# A plot's columns, and how far each may be from the truth: over five times the noise.
TOLERANCES = {"range_cell": 0.3, "doppler_bin": 0.3, "azimuth_deg": 0.3, "elevation_deg": 0.3}


def targets() -> NDArray[np.float64]:
    """[CPI of the cycle, target by range, column of TOLERANCES]. A target that is absent is NaN.

    Two move. A third, which only the clutter map can see, comes and goes once that has settled.
    """
    cpi = np.arange(CYCLE)
    angle, zero = (cpi % 5 - 2) * 0.5, np.zeros(CYCLE)
    near = [8 + cpi % 13, 6 + cpi % 2, angle, -angle]
    far = [45 + cpi % 17, -6 - cpi // 2 % 2, -angle, angle / 2]
    still = [zero + 88, zero, zero + 0.5, zero - 0.5]
    truth = np.array([near, far, still], float).transpose(2, 0, 1)
    truth[(cpi < 32) | (cpi % 8 != 0), 2] = np.nan
    return truth


def samples(bandwidth: float) -> NDArray[np.int16]:
    """The cycle as real samples at the IF: [channel, sample]."""
    noise_counts, echo_counts = 30, 130
    length = round(DURATION * RATE / DECIMATION)
    x = np.random.default_rng(0).normal(0, noise_counts, (CHANNELS, CYCLE, PULSES, SAMPLES))
    time, pulse = np.arange(SAMPLES) / RATE, np.arange(PULSES)[:, None]
    for cpi, present in enumerate(targets()):
        for cell, doppler_bin, azimuth, elevation in present[~np.isnan(present[:, 0])]:
            from_middle = time - (cell + (length - 1) / 2) * DECIMATION / RATE
            chirp = bandwidth / DURATION * from_middle**2 / 2
            turns = IF * time + chirp + doppler_bin * pulse / PULSES
            echo = echo_counts * np.cos(2 * np.pi * turns) * (abs(from_middle) <= DURATION / 2)
            x[:, cpi] += np.multiply.outer([1, SLOPE * azimuth, SLOPE * elevation], echo)
    return x.round().astype(np.int16).reshape(CHANNELS, -1)
