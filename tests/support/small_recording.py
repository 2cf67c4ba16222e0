# SPDX-License-Identifier: GPL-3.0-or-later
"""A small two-channel recording with one target, and radar_flowgraph.py run on it in-process."""

import signal
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
from formats import summary_of, table, with_changes, write_sigmf_pair, write_toml
from gnuradio.gpuradar.app.main import main
from harness import CARRIER, RATE, noise

CPIS, PULSES, WINDOW, PRF = 4, 16, 128, 50e3
CPI_SAMPLES = PULSES * WINDOW
CELL, BIN = 40, 3
RADAR = {
    "radar": {
        "sample_rate": RATE,
        "carrier_frequency": CARRIER,
        "prf": PRF,
        "pulses_per_cpi": PULSES,
        "samples_per_pulse": WINDOW,
    },
    "waveform": {"duration": 32 / RATE, "bandwidth": 0.8 * RATE},
    "cfar": {"kind": "ca", "pfa": 1e-3},
}


def _cube():
    x = noise((2, CPIS * PULSES, WINDOW), seed=6).astype(complex)
    echo = np.exp(1j * np.pi * 0.8 / 32 * (np.arange(32) - 15.5) ** 2)
    turn = np.exp(2j * np.pi * BIN / PULSES * np.arange(CPIS * PULSES))
    x[:, :, CELL : CELL + 32] += np.outer(turn, echo)
    return (np.round(x * 16) / 128).astype(np.complex64)  # eight bits hold it exactly


CUBE = _cube()  # [channel, pulse, sample]
STREAMS = CUBE.reshape(2, -1)


def stored(samples, dtype="<i2"):
    """Complex samples as pairs of integers at full scale."""
    parts = np.ascontiguousarray(samples).view(np.float32)
    return (parts * 2.0 ** (8 * np.dtype(dtype).itemsize - 1)).astype(dtype)


def described(**changes):
    return with_changes(RADAR, changes)


def write_description(folder, **changes):
    return write_toml(folder / "radar.toml", described(**changes))


def write_cube(folder, cube=CUBE, **changes):
    """Returns the description of a cube."""
    np.save(folder / "cube.npy", cube)
    return write_description(folder, **{"input": {"path": "cube.npy"}} | changes)


def write_sigmf(stem, data, captures=(), **facts):
    return write_sigmf_pair(stem, data, captures, {"sample_rate": RATE} | facts)


@dataclass
class Outcome:
    status: int
    folder: Path

    @property
    def summary(self):
        return summary_of(self.folder)

    def table(self, name="detections.csv"):
        return table(self.folder / name)

    def lines(self, cpis=range(CPIS), channels=(0, 1)):
        rows = (self.folder / "detections.csv").read_text().splitlines()[1:]
        wanted = tuple(f"{cpi},{channel}," for cpi in cpis for channel in channels)
        return [row for row in rows if row.startswith(wanted)]


def run_program(description, *flags, out=None, backend="cpu", picture=False):
    out = out or description.parent / "out"
    flags = (description, "--out", out, "--backend", backend, *flags)
    with patch.object(signal, "signal"):  # pytest keeps its own handlers
        status = main([*map(str, flags), *([] if picture else ["--no-picture"])])
    return Outcome(status, out)
