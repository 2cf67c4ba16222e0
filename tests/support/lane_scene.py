# SPDX-License-Identifier: GPL-3.0-or-later
"""A small radar with every stage that sharing the work could upset, and samples for it."""

import numpy as np
from formats import write_sigmf_pair

PULSES, SAMPLES, DECIMATION, REPLICA = 16, 800, 4, 21
CELLS = SAMPLES // DECIMATION - REPLICA + 1
RATE, IF, PRF, BANDWIDTH = 40e6, 10e6, 5000, 8e6
SEAMS = (CELLS // 5, CELLS // 3, CELLS // 2)  # the first of five, three and two lanes
SLOW_CELL, SLOW_FROM = CELLS * 2 // 3, 10  # on a seam too

DESCRIPTION = f"""
[radar]
sample_rate = {RATE}
carrier_frequency = 3e9
prf = {PRF}
pulses_per_cpi = {PULSES}
samples_per_pulse = {SAMPLES}
[waveform]
duration = {REPLICA * DECIMATION / RATE}
bandwidth = {BANDWIDTH}
[ddc]
if_frequency = {IF}
decimation = {DECIMATION}
[mti]
pulses = 2
[cfar]
pfa = 1e-3
train_range = 8
[monopulse]
azimuth_slope = 0.5
elevation_slope = 0.5
[clutter_map]
pfa = 1e-3
"""


def echo(cell, cycles_per_pulse):
    """One CPI of a unit target, at the IF."""
    length = REPLICA * DECIMATION
    sample = np.arange(SAMPLES)
    t = (sample - cell * DECIMATION - (length - DECIMATION) / 2) / RATE
    phase = np.pi * BANDWIDTH * RATE / length * t**2 + 2 * np.pi * IF * sample / RATE
    doppler = 2 * np.pi * cycles_per_pulse * np.arange(PULSES)[:, None]
    return np.cos(phase + doppler) * (np.abs(t) * RATE < length / 2)


def samples(cpis, seed=0):
    """[channel, pulse, sample]: noise, a target on each seam, and a still one that comes late."""
    x = np.random.default_rng(seed).standard_normal((3, cpis, PULSES, SAMPLES))
    beams = np.array([1.0, 0.3, -0.2])[:, None, None, None]
    for seam, doppler in zip(SEAMS, (0.25, -0.375, 0.375), strict=True):
        x += 2 * beams * echo(seam - 0.5, doppler)
    x[:, SLOW_FROM:] += 2 * beams * echo(SLOW_CELL - 0.5, 0.0)
    return x.reshape(3, -1, SAMPLES).astype(np.float32)


def record(stem, runs, seed=0):
    """Writes a SigMF recording that has only these runs of pulses. Returns its path."""
    captures, stored = [], 0
    for first, end in runs:
        start, index = stored * SAMPLES, first * SAMPLES
        captures.append({"sample_start": start, "global_index": index})
        stored += end - first
    x = samples(-(-stored // PULSES), seed)[:, :stored]
    facts = {"datatype": "rf32_le", "num_channels": 3, "version": "1.2.0"}
    return write_sigmf_pair(stem, np.moveaxis(x, 0, -1), captures, facts)
