# SPDX-License-Identifier: GPL-3.0-or-later
"""How fast a simulated scene becomes detections."""

from typing import Any

from .. import gpuradar_python as blocks
from . import timing
from .bench import Bench, Rows
from .workloads import SEARCH, TARGET_SNR_DB, Workload

# So high a carrier that the targets hardly move, and stay in their cells for hours of the scene.
CARRIER = 1e16


def _pulses(workload: Workload, sample_type: str = "complex64") -> blocks.layout:
    like = workload.layout()
    shape = (like.rows, like.cells, like.channels)
    return blocks.layout.pulses(like.sample_rate, like.prf, *shape, CARRIER, type=sample_type)


def _scene(workload: Workload, clutter: bool) -> blocks.scene:
    pulses = _pulses(workload)
    cell_m = blocks.speed_of_light / 2 / pulses.sample_rate
    bin_mps = blocks.speed_of_light / 2 / CARRIER * pulses.prf / workload.bins
    targets = [
        blocks.target(range_m=cell * cell_m, range_rate_mps=-row * bin_mps, snr_db=TARGET_SNR_DB)
        for row, cell in workload.targets
    ]
    ground = blocks.clutter(cnr_db=20, width_mps=0.15 * bin_mps)
    return blocks.scene(targets=targets, clutters=[ground] if clutter else [])


def _rate(bench: Bench, source_on: dict[str, Any], stored: str, clutter: bool = False) -> float:
    pulses = _pulses(SEARCH, "complex_int16" if stored == "sc16" else "complex64")
    source = blocks.simulator(pulses, SEARCH.waveform, _scene(SEARCH, clutter), **source_on)
    framer = blocks.pulse_framer(_pulses(SEARCH), stored, **bench.where)
    return 1 / timing.chain_time(SEARCH, [source, framer], bench.seconds, **bench.where)


def simulation(bench: Bench) -> Rows:
    yield "search: simulated, complex64", _rate(bench, bench.where, "fc32"), "CPI/s"
    yield "search: simulated, complex_int16", _rate(bench, bench.where, "sc16"), "CPI/s"
    yield "search: simulated, with clutter", _rate(bench, bench.where, "fc32", True), "CPI/s"
    if bench.backend == "cuda":
        yield "search: simulated on the CPU", _rate(bench, {"backend": "cpu"}, "fc32"), "CPI/s"
