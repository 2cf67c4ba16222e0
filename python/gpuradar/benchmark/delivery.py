# SPDX-License-Identifier: GPL-3.0-or-later
"""How fast, and how soon, samples from the host become detections."""

import os
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from gnuradio import gr

from .. import gpuradar_python as blocks
from ..pipeline.chain import Chain
from ..pipeline.lanes import Lane
from ..pipeline.radar import Radar
from ..support.errors import writing
from . import timing
from .bench import US, Bench, Rows
from .workloads import SEARCH, WIDE, Workload


def _as_int16(workload: Workload) -> Any:
    return (workload.data.view(np.float32) * 2000).astype(np.int16)


def host(bench: Bench) -> Rows:
    for workload in (SEARCH, WIDE):
        for kind, stored in (("complex64", "fc32"), ("complex_int16", "sc16")):
            data = workload.data if kind == "complex64" else _as_int16(workload)
            source = blocks.repeat_source(
                workload.layout(kind), data, as_samples=True, **bench.where
            )
            framer = blocks.pulse_framer(workload.layout(), stored, **bench.where)
            taken = timing.chain_time(workload, [source, framer], bench.seconds, **bench.where)
            name, rate = f"{workload.name}: {kind} from host memory", data[0].nbytes / taken
            yield name, rate / 1e9, "GB/s"
            yield f"{name}, of the pinned copy rate", 100 * rate / bench.rates.upload, "%"


def recording(bench: Bench) -> Rows:
    with TemporaryDirectory() as folder:
        path, pulses = Path(folder) / "search.cf32", SEARCH.layout()
        interleaved = np.ascontiguousarray(SEARCH.data.transpose(0, 2, 3, 1))
        with writing(path), path.open("wb") as file:
            for _ in range(10 if bench.backend == "cuda" else 1):
                interleaved.tofile(file)
        size, step = path.stat().st_size, 8 * SEARCH.channels
        laps = [blocks.extent(str(path), 0, size, lap * size // step) for lap in range(10000)]
        source = blocks.file_source([laps], step, pulses.sample_rate, backend="cpu")
        framer = blocks.pulse_framer(pulses, interleave="sample", **bench.where)
        taken = timing.chain_time(SEARCH, [source, framer], 2 * bench.seconds, **bench.where)
    yield "search: from a file in the page cache", SEARCH.data[0].nbytes / taken / 1e9, "GB/s"


def latency(bench: Bench) -> Rows:
    """Of a described radar, up to its plots."""
    workload = replace(SEARCH, searched=SEARCH.channels)
    warm_up, radar, graph = 8, Radar(workload.description), gr.top_block()
    cpis = warm_up + 1 + max(round(10 * bench.seconds / radar.pulses.time_s(1)), 4)
    source = blocks.repeat_source(radar.pulses, SEARCH.data, cpis, True, True, **bench.where)
    plots = Chain(graph, radar, source, [Lane(**bench.where)]).plots
    sink = timing.report_sink(plots.block, keep=-1)
    plots.into(graph, block=sink)
    graph.start()
    began, used = time.perf_counter(), time.process_time()
    graph.wait()
    load = (time.process_time() - used) / (time.perf_counter() - began)
    timing.check_faults()
    reports = sink.take()
    timing.check_reports(workload, reports)
    # The last CPI waits while the blocks that have finished unpin their memory.
    waits = US * (reports.arrivals - source.release_times())[warm_up:-1]
    for name, percentile in (("median", 50), ("99th percentile", 99), ("worst", 100)):
        yield (
            f"search: latency, {name} of {len(waits)}",
            float(np.percentile(waits, percentile)),
            "µs",
        )
    yield "search: cores in use at a real-time pace", load, "cores"
    yield "search: cores in use while no samples come", _idle_load(bench), "cores"


def _idle_load(bench: Bench) -> float:
    pulses, graph = SEARCH.layout(), gr.top_block()
    reader, writer = os.pipe()
    with os.fdopen(reader, "rb"), os.fdopen(writer, "wb"):
        silent = blocks.extent(f"/dev/fd/{reader}")
        source = blocks.file_source([[silent]], 8 * pulses.channels, pulses.sample_rate)
        line = [source, blocks.pulse_framer(pulses, interleave="sample", **bench.where)]
        line += SEARCH.stages(pulses, **bench.where).values()
        timing.connect(graph, [*line, timing.report_sink(line[-1])])
        with timing.running(graph, [source]):
            used = time.process_time()
            time.sleep(bench.seconds)
            return (time.process_time() - used) / bench.seconds
