# SPDX-License-Identifier: GPL-3.0-or-later
"""What the blanker costs, on clean windows and on those with another radar's pulses."""

from dataclasses import replace

import numpy as np

from .. import gpuradar_python as blocks
from . import timing
from .bench import US, Bench, Rows
from .workloads import SEARCH

PULSE_SAMPLES = 20


def blanker(bench: Bench) -> Rows:
    workload = replace(SEARCH, distinct=8)
    pulses, hit = workload.layout(), workload.data.copy()
    random = np.random.default_rng(3)
    for cpi, row in np.argwhere(random.random((len(hit), pulses.rows)) < 0.5):
        first = random.integers(pulses.cells - PULSE_SAMPLES)
        hit[cpi, :, row, first : first + PULSE_SAMPLES] += 141  # 40 dB over the noise
    for name, data in (("no interference", workload.data), ("a pulse in half of the windows", hit)):
        source = blocks.repeat_source(pulses, data, **bench.where)
        block = blocks.blanker(pulses, **bench.where)
        taken = timing.block_time(block, source, bench.seconds)
        yield f"{SEARCH.name}: blanker, {name}", taken * US, "µs/CPI"
