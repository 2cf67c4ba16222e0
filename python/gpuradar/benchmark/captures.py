# SPDX-License-Identifier: GPL-3.0-or-later
"""How fast a DCA1000's capture goes through the chain, beside the same samples as plain sc16."""

import statistics
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..pipeline.lanes import Lane
from ..pipeline.radar import Radar
from ..pipeline.run import Run
from ..support.errors import writing
from .bench import Bench, Rows

CHIRPS, RECEIVERS, SAMPLES, RATE = 128, 4, 256, 10e6
# Each format's axes, and its plain form's, from [chirp, receiver, couple, sample, I or Q].
ORDERS = {
    "dca1000_2lane": ((0, 1, 2, 4, 3), (0, 1, 2, 3, 4), "pulse"),
    "dca1000_4lane": ((0, 2, 3, 4, 1), (0, 2, 3, 1, 4), "sample"),
}


def captures(bench: Bench) -> Rows:
    frame, frames = (
        _frame(),
        max(round((2000 if bench.backend == "cuda" else 200) * bench.seconds), 2),
    )
    for name, (packed, plain, interleave) in ORDERS.items():
        with TemporaryDirectory() as folder:
            radars = [
                _recorded(Path(folder, stored), frame.transpose(axes), frames, interleave)
                for stored, axes in ((name, packed), ("sc16", plain))
            ]
            runs = [[_seconds(bench, radar, frames) for radar in radars] for _ in range(5)]
        ours, theirs = map(statistics.median, zip(*runs, strict=True))
        yield f"{name} file", frames * frame.nbytes / ours / 1e9, "GB/s"
        yield f"{name} file, of the same as sc16", 100 * theirs / ours, "%"


def _frame() -> NDArray[Any]:
    """One target in noise."""
    cycles = np.add.outer(0.1 * np.arange(CHIRPS), 0.2 * np.arange(SAMPLES))[:, None, :, None]
    noise = np.random.default_rng(0).normal(0, 30, (CHIRPS, RECEIVERS, SAMPLES, 2))
    words = noise + 5 * np.cos(2 * np.pi * (cycles - [0, 0.25]))
    return words.round().astype("<i2").reshape(CHIRPS, RECEIVERS, -1, 2, 2)


def _recorded(path: Path, frame: NDArray[Any], frames: int, interleave: str) -> Radar:
    """The file is named as its format is."""
    data = frame.tobytes()
    with writing(path), path.open("wb") as file:
        file.writelines([data] * frames)
    timing = {"prf": 1e4, "pulses_per_cpi": CHIRPS, "samples_per_pulse": SAMPLES}
    return Radar(
        {
            "radar": {"mode": "fmcw", "sample_rate": RATE, "start_frequency": 77e9} | timing,
            "waveform": {"duration": SAMPLES / RATE, "bandwidth": 1e9},
            "cfar": {"kind": "ca"},  # the cheapest, so that it hides little
            "input": {
                "path": path,
                "format": path.name,
                "channels": RECEIVERS,
                "interleave": interleave,
            },
        }
    )


def _seconds(bench: Bench, radar: Radar, frames: int) -> float:
    run = Run(radar, [Lane(bench.backend, bench.device)])
    run.add_report_sinks(None)
    run.execute()
    if run.faults or run.plots.totals().stored < frames * RECEIVERS:
        raise RuntimeError(f"the {radar.format} file's target was missed: {run.faults}")
    return run.seconds
