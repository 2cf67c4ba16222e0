# SPDX-License-Identifier: GPL-3.0-or-later
"""How fast radar_flowgraph.py itself goes through a file in the page cache."""

import csv
import json
import math
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import gpuradar_python as blocks
from ..support.errors import writing
from . import timing
from .bench import Bench, Rows
from .captures import captures
from .delivery import _as_int16
from .workloads import SEARCH

BEAMS = replace(SEARCH, name="search, all beams, no canceller", searched=3, distinct=16)
MAIN = "from gnuradio.gpuradar.app.main import main; raise SystemExit(main())"
MOST_FILE_BYTES = 1 << 32


@dataclass(frozen=True)
class Recorded:
    """A file of BEAMS with its channels interleaved, and its description beside it."""

    path: Path
    format: str
    cpis: int
    cpi_bytes: int

    @property
    def description(self) -> Path:
        return self.path.with_suffix(".toml")


def program(bench: Bench) -> Rows:
    yield from _against_own_flowgraph(bench)
    yield from captures(bench)
    with timing.on_cores(2):
        yield from _against_scipy(bench)


def _against_own_flowgraph(bench: Bench) -> Rows:
    on_gpu = bench.backend == "cuda"
    flags = ["--backend", bench.backend, *(["--devices", str(bench.device)] if on_gpu else [])]
    with TemporaryDirectory() as folder:
        cpis = (5000 if on_gpu else 500) * bench.seconds
        file = _record(Path(folder), "sc16", _as_int16(BEAMS), cpis)
        steady, whole = _program_times(file, flags)
        own = _flowgraph_time(bench, file)
    yield "sc16 file: the benchmark's flowgraph", file.cpi_bytes / own / 1e9, "GB/s"
    yield "sc16 file: the program", file.cpi_bytes / steady / 1e9, "GB/s"
    yield "sc16 file: the program, of that flowgraph", 100 * own / steady, "%"
    yield "sc16 file: the program's start and end", 1e3 * (whole - steady * file.cpis), "ms"


def _against_scipy(bench: Bench) -> Rows:
    with TemporaryDirectory() as folder:
        file = _record(Path(folder), "fc32", BEAMS.data, 500 * bench.seconds)
        ours, _ = _program_times(file, ["--backend", "cpu"])
    samples = BEAMS.data[0].size
    yield "fc32 file: the program on two CPU cores", samples / ours / 1e6, "Msample/s"
    for (peer, _), taken in bench.peer_times([BEAMS], ["SciPy"]).items():
        yield f"fc32 file: {peer}, from memory", samples / taken / 1e6, "Msample/s"
        yield f"fc32 file: {peer} over the program", taken / ours, "×"


def _record(folder: Path, stored: str, data: NDArray[Any], cpis: float) -> Recorded:
    """Writes `data` over and over, until the file has about `cpis`."""
    samples = data.reshape(*BEAMS.data.shape, -1)
    interleaved = np.ascontiguousarray(samples.transpose(0, 2, 3, 1, 4))
    laps = min(math.ceil(cpis / len(data)), MOST_FILE_BYTES // data.nbytes)
    file = Recorded(folder / f"search.{stored}", stored, laps * len(data), data[0].nbytes)
    with writing(file.path), file.path.open("wb") as opened:
        for _ in range(laps):
            interleaved.tofile(opened)
        os.fsync(opened.fileno())  # or writing it back would be timed too
    with writing(file.description):
        file.description.write_text(_describe(file))
    return file


def _describe(file: Recorded) -> str:
    pulses, chirp = BEAMS.layout(), BEAMS.waveform
    train, guard = BEAMS.window[:2]
    tables: dict[str, dict[str, Any]] = {
        "radar": {
            "sample_rate": pulses.sample_rate,
            "carrier_frequency": pulses.carrier_frequency,
            "prf": pulses.prf,
            "pulses_per_cpi": BEAMS.pulses,
            "samples_per_pulse": BEAMS.samples,
        },
        "waveform": {"kind": "lfm", "duration": chirp.duration, "bandwidth": chirp.bandwidth},
        "cfar": {"kind": BEAMS.kind, "pfa": BEAMS.pfa, "train_range": train, "guard_range": guard},
        "input": {"path": file.path.name, "format": file.format, "channels": BEAMS.channels},
    }
    return "".join(
        f"[{title}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items())
        for title, keys in tables.items()
    )


def _program_times(file: Recorded, flags: list[str]) -> tuple[float, float]:
    """Seconds a CPI, and seconds for the whole file, as medians of three runs.

    The first comes from two lengths of run, so it leaves out what starting and ending cost.
    """
    few = file.cpis // 8
    runs = [[_run(file, flags, cpis) for cpis in (few, file.cpis)] for _ in range(3)]
    short, whole = map(statistics.median, zip(*runs, strict=True))
    return (whole - short) / (file.cpis - few), whole


def _run(file: Recorded, flags: list[str], cpis: int) -> float:
    """The summary's seconds, once the last CPI's detections and plots are checked."""
    with TemporaryDirectory() as name:
        out = Path(name)
        arguments = [str(file.description), "--out", name, "--cpis", str(cpis), *flags]
        done = subprocess.run([sys.executable, "-c", MAIN, *arguments], capture_output=True)
        if done.returncode != 0:
            raise RuntimeError(f"radar_flowgraph.py failed: {done.stderr.decode().strip()}")
        summary = json.loads((out / "summary.json").read_text())
        with (out / "detections.csv").open() as table:
            last = [row for row in csv.DictReader(table) if int(row["cpi"]) == cpis - 1]
    cells = [(int(r["channel"]), int(r["doppler_bin"]), int(r["range_cell"])) for r in last]
    BEAMS.check("radar_flowgraph.py", cells)
    if summary["plots"] < cpis * BEAMS.searched * len(BEAMS.targets):
        raise RuntimeError(f"radar_flowgraph.py made {summary['plots']} plots in {cpis} CPIs")
    return float(summary["seconds"])


def _flowgraph_time(bench: Bench, file: Recorded) -> float:
    """Seconds a CPI of the `recording` group's flowgraph, which reads the file over and over."""
    pulses, size = SEARCH.layout(), file.cpis * file.cpi_bytes
    step = file.cpi_bytes // (pulses.rows * pulses.cells)
    laps = [blocks.extent(str(file.path), 0, size, lap * size // step) for lap in range(10000)]
    source = blocks.file_source([laps], step, pulses.sample_rate, backend="cpu")
    framer = blocks.pulse_framer(pulses, file.format, "sample", **bench.where)
    return timing.chain_time(SEARCH, [source, framer], 2 * bench.seconds, **bench.where)
