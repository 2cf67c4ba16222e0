# SPDX-License-Identifier: GPL-3.0-or-later
"""The groups of measurements. Each gives rows of a name, a value and a unit."""

import gc
import os
import resource
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
from gnuradio import gr

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout, radar_block
from . import peers, timing
from .stock_chain import stock_time
from .workloads import ALL_BEAMS, IF, SEARCH, WIDE, Workload

Rows = Iterator[tuple[str, float, str]]
US = 1e6


@dataclass(frozen=True)
class Bench:
    backend: str
    device: int
    seconds: float  # for each timing
    peer_python: str | None  # None: no peers

    @property
    def where(self) -> dict[str, Any]:
        return {"backend": self.backend, "device": self.device}

    @cached_property
    def rates(self) -> blocks.copy_rates:
        return blocks.measure_copy_rates(1 << (29 if self.backend == "cuda" else 27), **self.where)

    def peer_times(
        self, workloads: list[Workload], names: list[str]
    ) -> dict[tuple[str, str], float]:
        return (
            peers.times(self.peer_python, workloads, names, self.device) if self.peer_python else {}
        )


def ceilings(bench: Bench) -> Rows:
    yield "copy within memory, read plus written", bench.rates.within / 1e9, "GB/s"
    yield "copy from pinned host memory", bench.rates.upload / 1e9, "GB/s"
    yield "copy to pinned host memory", bench.rates.download / 1e9, "GB/s"


def chains(bench: Bench) -> Rows:
    workloads = [SEARCH, WIDE, IF]
    on_gpu = ["PyTorch", "PyTorch with its DDC in the FFT", "cupyx.signal"]
    others = bench.peer_times(workloads, on_gpu if bench.backend == "cuda" else [])
    for workload in workloads:
        name, ours = workload.name, timing.resident_time(workload, bench.seconds, **bench.where)
        yield name, ours * US, "µs/CPI"
        if not workload.decimation:
            yield f"{name}: over the floor", ours * bench.rates.within / workload.floor_bytes, "×"
        if bench.backend == "cuda":
            plain = timing.resident_time(workload, bench.seconds, fused=False, **bench.where)
            yield f"{name}: on cuFFT", plain * US, "µs/CPI"
        for (peer, timed), taken in others.items():
            if timed == name:
                yield f"{name}: {peer}", taken * US, "µs/CPI"
                yield f"{name}: {peer} over this module", taken / ours, "×"


def _alone(bench: Bench, block: radar_block, stream: layout, **where: Any) -> float:
    """Microseconds a CPI of a block, on noise."""
    shape = (stream.channels, stream.rows, stream.cells)
    random = np.random.default_rng(2)
    data: Any = random.standard_normal((*shape, 2), np.float32).view(np.complex64)
    if stream.type != "complex64":
        data = np.abs(data) ** 2 if stream.kind == "map" else (1000 * data.real).astype(np.int16)
    source = blocks.repeat_source(stream, data, **where)
    return US * timing.block_time(block, source, bench.seconds / 4)


def stages(bench: Bench) -> Rows:
    places = {bench.backend: bench.where, "cpu": {"backend": "cpu"}}
    for workload in (SEARCH, WIDE, IF):
        for place, where in places.items():
            for fused in (True, False) if place == "cuda" and workload is not IF else (True,):
                stream = workload.layout()
                for stage, block in workload.stages(stream, fused, **where).items():
                    stream = stream.first_channels(block.input_signature().min_streams())
                    wanted = stage == "ddc" if workload is IF else fused or stage != "cfar"
                    if wanted:
                        name = f"{workload.name}: {stage}, {place if fused else 'cuFFT'}"
                        yield name, _alone(bench, block, stream, **where), "µs/CPI"
                    stream = block.output_layout()
    profiles = layout.pulses(10e6, 5000, 128, SEARCH.cells, 1, 3e9).as_profiles()
    for place, where in places.items():
        bank = blocks.mtd_fir(profiles, 0.3, **where)
        yield f"search: mtd by FIR bank, {place}", _alone(bench, bank, profiles, **where), "µs/CPI"


def sweep(bench: Bench) -> Rows:
    def both(name: str, stream: layout, make: Any) -> Rows:
        points = stream.channels * stream.rows * stream.cells / 1e6
        for fused in (True, False) if bench.backend == "cuda" else (True,):
            taken = _alone(bench, make(stream, fused=fused, **bench.where), stream, **bench.where)
            yield name + ("" if fused else ", on cuFFT"), points / taken * 1e3, "Gsample/s"

    size = 1 << 21  # samples in a CPI
    for length in (
        64,
        100,
        128,
        256,
        384,
        512,
        1000,
        1024,
        1031,
        2048,
        3000,
        4096,
        5003,
        8192,
        12000,
        16384,
    ):
        waveform = replace(SEARCH, replica=length // 8).waveform
        yield from both(
            f"compression of {length} samples",
            layout.pulses(10e6, 10, size // length, length),
            lambda stream, pulse=waveform, **more: blocks.pulse_compression(stream, pulse, **more),
        )
    for pulses in (8, 12, 16, 31, 32, 64, 100, 127, 128, 200, 256, 384, 512, 1000, 1021, 1024):
        stream = layout.pulses(10e6, 10, pulses, size // pulses).as_profiles()
        yield from both(f"MTD of {pulses} pulses", stream, blocks.mtd)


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
        with path.open("wb") as file:
            for _ in range(10 if bench.backend == "cuda" else 1):
                interleaved.tofile(file)
        size, step = path.stat().st_size, 8 * SEARCH.channels
        laps = [blocks.extent(str(path), 0, size, lap * size // step) for lap in range(10000)]
        source = blocks.file_source([laps], step, pulses.sample_rate, backend="cpu")
        framer = blocks.pulse_framer(pulses, interleave="sample", **bench.where)
        taken = timing.chain_time(SEARCH, [source, framer], 2 * bench.seconds, **bench.where)
    yield "search: from a file in the page cache", SEARCH.data[0].nbytes / taken / 1e9, "GB/s"


def latency(bench: Bench) -> Rows:
    warm_up, pulses = 8, SEARCH.layout()
    cpis = warm_up + max(round(10 * bench.seconds / pulses.time_s(1)), 4)
    source = blocks.repeat_source(pulses, SEARCH.data, cpis, True, True, **bench.where)
    framer = blocks.pulse_framer(pulses, **bench.where)
    line = [source, framer, *SEARCH.stages(pulses, **bench.where).values()]
    graph, sink = gr.top_block(), timing.report_sink(line[-1], keep=-1)
    timing.connect(graph, [*line, sink])
    graph.start()
    began, used = time.perf_counter(), time.process_time()
    graph.wait()
    load = (time.process_time() - used) / (time.perf_counter() - began)
    timing.check_faults()
    reports = sink.take()
    last = reports.records[reports.records["cpi"] == cpis - 1]
    SEARCH.check("gr-gpuradar", last[["channel", "doppler_bin", "range_cell"]].tolist())
    waits = US * (reports.arrivals - source.release_times())[warm_up:]
    for name, percentile in (("median", 50), ("99th percentile", 99), ("worst", 100)):
        yield (
            f"search: latency, {name} of {len(waits)}",
            float(np.percentile(waits, percentile)),
            "µs",
        )
    yield "search: cores in use at a real-time pace", load, "cores"


def _whole_run(bench: Bench, cpis: int) -> tuple[float, float]:
    """The seconds that a run takes, and the MiB that the process has resident at its end."""
    source = blocks.repeat_source(SEARCH.layout(), SEARCH.data, cpis, **bench.where)
    line = [source, *SEARCH.stages(SEARCH.layout(), **bench.where).values()]
    graph = gr.top_block()
    timing.connect(graph, [*line, timing.report_sink(line[-1])])
    began = time.perf_counter()
    graph.run()
    timing.check_faults()
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return time.perf_counter() - began, pages * resource.getpagesize() / 2**20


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
                yield f"{workload.name}: GPU memory{rings}", held / 2**20, "MiB"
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
        timing.check_reports(workload, sink)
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


def cpu(bench: Bench) -> Rows:
    samples = ALL_BEAMS.data[0].size
    ours = timing.resident_time(ALL_BEAMS, 2 * bench.seconds, backend="cpu")
    yield f"{ALL_BEAMS.name}: CPU back end", samples / ours / 1e6, "Msample/s"
    others = {peer: taken for (peer, _), taken in bench.peer_times([ALL_BEAMS], ["SciPy"]).items()}
    if bench.peer_python:
        others["stock blocks"] = stock_time(ALL_BEAMS, 2 * bench.seconds)
    for peer, taken in others.items():
        yield f"{ALL_BEAMS.name}: {peer}", samples / taken / 1e6, "Msample/s"
        yield f"{ALL_BEAMS.name}: {peer} over this module", taken / ours, "×"


GROUPS = {
    group.__name__: group
    for group in (
        ceilings,
        chains,
        stages,
        sweep,
        host,
        recording,
        latency,
        scaling,
        memory,
        lanes,
        cpu,
    )
}
