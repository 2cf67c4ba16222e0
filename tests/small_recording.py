# SPDX-License-Identifier: GPL-3.0-or-later
"""A small two-channel recording with one target, and radar_flowgraph.py run on it in-process."""

import json
import signal
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

import numpy as np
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
    return {name: RADAR.get(name, {}) | changes.get(name, {}) for name in RADAR | changes}


def write_description(folder, **changes):
    text = "".join(
        f"[{name}]\n" + "".join(f"{k} = {json.dumps(v, default=str)}\n" for k, v in keys.items())
        for name, keys in described(**changes).items()
    )
    (folder / "radar.toml").write_text(text)
    return folder / "radar.toml"


def write_cube(folder, cube=CUBE, **changes):
    """Returns the description of a cube."""
    np.save(folder / "cube.npy", cube)
    return write_description(folder, **{"input": {"path": "cube.npy"}} | changes)


def write_sigmf(stem, data, captures=(), **facts):
    def core(table):
        return {f"core:{key}": value for key, value in table.items()}

    facts = {"datatype": "cf32_le", "sample_rate": RATE} | facts
    document = {"global": core(facts), "captures": [*map(core, captures)]}
    stem.with_suffix(".sigmf-meta").write_text(json.dumps(document))
    stem.with_suffix(".sigmf-data").write_bytes(data if type(data) is bytes else data.tobytes())
    return stem.with_suffix(".sigmf-meta")


@dataclass
class Outcome:
    status: int
    folder: Path

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    def table(self, name="detections.csv"):
        return np.atleast_1d(np.genfromtxt(self.folder / name, delimiter=",", names=True))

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
