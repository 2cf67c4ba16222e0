# SPDX-License-Identifier: GPL-3.0-or-later
"""Times real flowgraphs."""

import os
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any

import numpy as np
from gnuradio import blocks as stock
from gnuradio import gr

from .. import gpuradar_python as blocks
from ..gpuradar_python import radar_block
from ..pipeline.radar import Radar
from ..reports import Reports
from .workloads import Workload


def connect(graph: gr.top_block, line: Sequence[radar_block]) -> None:
    for upstream, block in pairwise(line):
        for port in range(block.input_signature().min_streams()):
            graph.connect((upstream, port), (block, port))


def report_sink(last: radar_block, keep: int = 1) -> Any:
    stream = last.output_layout()
    make = blocks.plot_sink if stream.kind == "plots" else blocks.detection_sink
    return make(stream, keep=keep, backend="cpu")


def check_faults() -> None:
    if faults := blocks.take_faults():
        raise RuntimeError("; ".join(faults))


def check_reports(workload: Workload, reports: Reports) -> None:
    """Checks the last CPI that was timed."""
    last = reports.records[reports.records["cpi"] == reports.headers["cpi"][-1]]
    columns = (np.rint(last[name]).astype(int) for name in ("channel", "doppler_bin", "range_cell"))
    workload.check("gr-gpuradar", zip(*columns, strict=True))


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Keeps this thread, and those that it starts, to so many cores."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(cores)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


@contextmanager
def running(graph: gr.top_block, sources: Sequence[radar_block]) -> Iterator[None]:
    graph.start()
    try:
        yield
    finally:
        for source in sources:
            source.finish()
        graph.wait()
        check_faults()


def steady_time(
    graph: gr.top_block,
    sources: Sequence[radar_block],
    sink: Any,
    seconds: float,
    wait: Callable[[float], object] = time.sleep,
) -> float:
    """Seconds a CPI at the sink: the median of five spans, after a sixth to warm up."""
    marks = [sink.totals()]
    with running(graph, sources):
        while len(marks) < 7:
            wait(seconds / 6)
            check_faults()
            if (now := sink.totals()).cpis > marks[-1].cpis + 3:
                marks.append(now)
    spans = pairwise(marks[1:])
    return statistics.median(
        (b.last_arrival - a.last_arrival) / (b.cpis - a.cpis) for a, b in spans
    )


def chain_time(
    workload: Workload, front: Sequence[radar_block], seconds: float, **options: Any
) -> float:
    """Seconds a CPI, from the endless source that `front` starts with to checked reports."""
    stages = workload.stages(front[-1].output_layout(), **options)
    return line_time(workload, [*front, *stages.values()], seconds)


def line_time(workload: Workload, line: Sequence[radar_block], seconds: float) -> float:
    graph, sink = gr.top_block(), report_sink(line[-1])
    connect(graph, [*line, sink])
    taken = steady_time(graph, line[:1], sink, seconds)
    check_reports(workload, sink.take())
    return taken


def resident_time(workload: Workload, seconds: float, fused: bool = True, **where: Any) -> float:
    """The same, with the input already in the lane's memory."""
    source = blocks.repeat_source(workload.layout(), workload.data, **where)
    return chain_time(workload, [source], seconds, fused=fused, **where)


def described_time(workload: Workload, seconds: float, **where: Any) -> float:
    """The same for the blocks that a description gives behind its framer, up to plots."""
    radar = Radar(workload.description)
    line = [blocks.repeat_source(radar.pulses, workload.data, **where)]
    for stage in radar.wired[1:]:
        line.append(radar.block(stage.name, line[-1].output_layout(), **where))
    return line_time(workload, line, seconds)


def block_time(block: radar_block, source: radar_block, seconds: float) -> float:
    """Seconds a CPI of one block alone, until the device has finished all that was queued."""
    graph = gr.top_block()
    connect(graph, [source, block])
    return last_block_time(graph, block, source, seconds)


def last_block_time(
    graph: gr.top_block, block: radar_block, source: radar_block, seconds: float
) -> float:
    """The same for a flowgraph that ends in `block`, whose first input has the source's rows."""
    graph.connect(block, stock.null_sink(block.output_layout().item_size))
    for span in (0.0, seconds):  # the first loads the kernels and fills the source's ring
        with running(graph, [source]):
            began = time.perf_counter()
            while block.nitems_read(0) == 0 or time.perf_counter() < began + span:
                check_faults()
                time.sleep(0.01)
        taken = time.perf_counter() - began
    return float(taken / block.nitems_read(0) * source.output_layout().rows)
