# SPDX-License-Identifier: GPL-3.0-or-later
"""A workload with GO-CFAR along range, built from GNU Radio's own blocks."""

import time
from typing import Any

import numpy as np
from gnuradio import blocks, fft, gr
from gnuradio import filter as filters

from .peers import recipe
from .workloads import Workload


def _add_beam(graph: gr.top_block, workload: Workload, channel: int, cpis: int, sink: Any) -> None:
    """The sink gets power less threshold. Rows stay whole, as cutting them costs more."""
    given = recipe(workload)
    pulses, samples, (train, guard, _, _) = workload.pulses, workload.samples, workload.window
    source = blocks.vector_source_c(workload.data[0, channel].ravel().tolist(), True)
    # The canceller runs on from one range cell's pulses into the next's, so those get no weight.
    window = [0.0] * (pulses - len(given["window"])) + given["window"]
    power = blocks.matrix_interleaver(gr.sizeof_float, pulses, samples, deint=True)
    graph.connect(
        source,
        filters.fft_filter_ccc(1, np.conj(given["filter"][::-1]).tolist()),
        blocks.skiphead(gr.sizeof_gr_complex, workload.replica - 1),
        blocks.head(gr.sizeof_gr_complex, cpis * pulses * samples),
        blocks.matrix_interleaver(gr.sizeof_gr_complex, pulses, samples),
        filters.fir_filter_ccf(1, given["canceller"][::-1]),
        blocks.stream_to_vector(gr.sizeof_gr_complex, pulses),
        fft.fft_vcc(pulses, True, window, True),
        blocks.complex_to_mag_squared(pulses),
        blocks.vector_to_stream(gr.sizeof_float, pulses),
        power,
    )
    far = blocks.moving_average_ff(train, float(np.median(given["multipliers"])) / train)
    greater, excess = blocks.max_ff(1), blocks.sub_ff()
    graph.connect(power, far, greater, (excess, 1))
    graph.connect(far, blocks.delay(gr.sizeof_float, train + 2 * guard + 1), (greater, 1))
    graph.connect(power, blocks.delay(gr.sizeof_float, train + guard), excess, sink)


def _run(workload: Workload, cpis: int, sinks: list[Any]) -> float:
    graph = gr.top_block()
    for channel, sink in enumerate(sinks):
        _add_beam(graph, workload, channel, cpis, sink)
    began = time.perf_counter()
    graph.run()
    return (time.perf_counter() - began) / cpis


def stock_time(workload: Workload, seconds: float) -> float:
    """Seconds a CPI. A short run of the same flowgraph is checked first."""
    sinks = [blocks.vector_sink_f() for _ in range(workload.channels)]
    estimate = _run(workload, 3, sinks)
    lag, size = sum(workload.window[:2]), workload.pulses * workload.samples
    excess = np.array([sink.data()[size + lag :][:size] for sink in sinks])
    maps = excess.reshape(len(sinks), workload.pulses, -1)[..., lag : workload.cells - lag]
    found = np.argwhere(maps > 0) + np.array([0, -(workload.pulses // 2), lag])
    workload.check("the stock blocks", map(tuple, found.tolist()))
    discard = [blocks.null_sink(gr.sizeof_float) for _ in sinks]
    return _run(workload, max(round(2 * seconds / estimate), 3), discard)
