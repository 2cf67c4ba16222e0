# SPDX-License-Identifier: GPL-3.0-or-later
"""How time and memory grow with the work, and with the lanes."""

import gc
import os
import time
from dataclasses import replace
from typing import Any
from unittest.mock import patch

from gnuradio import gr

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout, radar_block
from ..pipeline.memory import MEBIBYTE, resident_bytes
from . import timing
from .bench import US, Bench, Rows
from .workloads import ALL_BEAMS, IF, SEARCH, WIDE


def _whole_run(bench: Bench, cpis: int) -> tuple[float, float]:
    """The seconds that a run takes, and the MiB that the process has resident at its end."""
    source = blocks.repeat_source(SEARCH.layout(), SEARCH.data, cpis, **bench.where)
    line = [source, *SEARCH.stages(SEARCH.layout(), **bench.where).values()]
    graph = gr.top_block()
    timing.connect(graph, [*line, timing.report_sink(line[-1])])
    began = time.perf_counter()
    graph.run()
    timing.check_faults()
    return time.perf_counter() - began, resident_bytes() / MEBIBYTE


def scaling(bench: Bench) -> Rows:
    cpis = max(round(bench.seconds * (20000 if bench.backend == "cuda" else 40)), 4)
    (short, before), (long, after) = _whole_run(bench, cpis), _whole_run(bench, 10 * cpis)
    yield "ten times the CPIs", long / short, "× the time"
    yield "ten times the CPIs: growth of host memory", after - before, "MiB"
    base = replace(ALL_BEAMS, distinct=2)
    once = timing.resident_time(base, bench.seconds, **bench.where)
    for name, larger in (
        ("channels", replace(base, channels=30, searched=30)),
        ("range cells", replace(base, samples=10 * base.cells + base.replica - 1)),
    ):
        taken = timing.resident_time(larger, bench.seconds, **bench.where)
        yield f"ten times the {name}", taken / once, "× the time"


def memory(bench: Bench) -> Rows:
    if bench.backend != "cuda":
        return
    small_card = {"GR_CONF_GPURADAR_RING_BYTES": str((4 << 30) // 24)}
    for workload in (SEARCH, WIDE, IF):
        for rings, settings in (("", {}), (", with a 4 GB card's rings", small_card)):
            with patch.dict(os.environ, settings):
                gc.collect()
                held = blocks.gpu_memory_held()
                line = [blocks.pulse_framer(workload.layout(), **bench.where)]
                line += workload.stages(workload.layout(), **bench.where).values()
                held = blocks.gpu_memory_held() - held
                line.clear()
                yield f"{workload.name}: GPU memory{rings}", held / MEBIBYTE, "MiB"
                if settings:
                    taken = timing.resident_time(workload, bench.seconds, **bench.where)
                    yield workload.name + rings, taken * US, "µs/CPI"


def _merged_time(bench: Bench, lanes: list[list[radar_block]], sources: list[radar_block]) -> Any:
    graph = gr.top_block()
    merger = blocks.cpi_merger([lane[-1].output_layout() for lane in lanes], backend="cpu")
    sink = timing.report_sink(merger)
    for port, lane in enumerate(lanes):
        timing.connect(graph, lane)
        graph.connect(lane[-1], (merger, port))
    graph.connect(merger, sink)
    return timing.steady_time(graph, sources, sink, bench.seconds), sink


def lanes(bench: Bench) -> Rows:
    for workload in (SEARCH, WIDE):
        one = timing.resident_time(workload, bench.seconds, **bench.where)
        two = []
        for lane in range(2):
            share = workload.layout().cpi_share(lane, 2)
            where: dict[str, Any] = bench.where | {"lane": lane}
            source = blocks.repeat_source(share, workload.data, **where)
            two.append([source, *workload.stages(share, **where).values()])
        taken, sink = _merged_time(bench, two, [lane[0] for lane in two])
        timing.check_reports(workload, sink.take())
        yield f"{workload.name}: two lanes' throughput over one's", 100 * one / taken, "%"

    # CPIs so small that only dealing them out and merging their reports takes any time.
    tiny, cpu = layout.pulses(10e6, 5000, 1, 16), {"backend": "cpu"}
    source = blocks.repeat_source(tiny, SEARCH.data[0, 0, 0, :16], as_samples=True, **cpu)
    dealt = []
    for lane in range(4):
        framer = blocks.pulse_framer(tiny.cpi_share(lane, 4), **cpu)
        mtd = blocks.mtd(framer.output_layout(), **cpu)
        dealt.append([source, framer, mtd, blocks.cfar(mtd.output_layout(), "ca", **cpu)])
    yield (
        "dealing to four lanes and merging",
        1e-3 / _merged_time(bench, dealt, [source])[0],
        "kCPI/s",
    )
