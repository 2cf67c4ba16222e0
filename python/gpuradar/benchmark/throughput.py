# SPDX-License-Identifier: GPL-3.0-or-later
"""How fast chains and stages are on data that is already in place."""

from dataclasses import replace
from typing import Any

import numpy as np
from gnuradio import gr

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout, radar_block
from ..pipeline.radar import Radar
from . import matx, timing
from .bench import US, Bench, Rows
from .stock_chain import stock_time
from .workloads import ALL_BEAMS, FMCW, IF, SEARCH, WIDE, Workload


def ceilings(bench: Bench) -> Rows:
    yield "copy within memory, read plus written", bench.rates.within / 1e9, "GB/s"
    yield "copy from pinned host memory", bench.rates.upload / 1e9, "GB/s"
    yield "copy to pinned host memory", bench.rates.download / 1e9, "GB/s"


def chains(bench: Bench) -> Rows:
    workloads = [SEARCH, WIDE, IF, FMCW]
    on_gpu = ["PyTorch", "PyTorch with its DDC in the FFT", "cupyx.signal"]
    others = bench.peer_times(workloads, on_gpu if bench.backend == "cuda" else [])
    if bench.matx and bench.backend == "cuda":
        others["MatX", WIDE.name] = matx.seconds_for_cpi(bench.matx, bench.device)
    for workload in workloads:
        name, ours = workload.name, timing.resident_time(workload, bench.seconds, **bench.where)
        yield name, ours * US, "µs/CPI"
        if not workload.decimation:
            yield f"{name}: over the floor", ours * bench.rates.within / workload.floor_bytes, "×"
        if workload is WIDE:
            described = timing.described_time(workload, bench.seconds, **bench.where)
            yield f"{name}: from a description, up to plots", described * US, "µs/CPI"
        if workload is SEARCH:
            yield from _hard_scenes(bench)
        if bench.backend == "cuda":
            plain = timing.resident_time(workload, bench.seconds, fused=False, **bench.where)
            yield f"{name}: on cuFFT", plain * US, "µs/CPI"
        for (peer, timed), taken in others.items():
            if timed == name:
                yield f"{name}: {peer}", taken * US, "µs/CPI"
                yield f"{name}: {peer} over this module", taken / ours, "×"


def _hard_scenes(bench: Bench) -> Rows:
    """Search from a description, up to plots: plain, and with each of the keys for hard scenes."""
    one_beam = replace(SEARCH, channels=1)
    ways: dict[str, dict[str, dict[str, Any]]] = {
        "plain": {},
        "spiky_clutter": {"cfar": {"spiky_clutter": True}},
        "range_walk_mps over five folds": {"mtd": {"range_walk_mps": [-600, 600]}},
    }
    for way, keys in ways.items():
        radar = Radar({name: t | keys.get(name, {}) for name, t in one_beam.description.items()})
        line = [blocks.repeat_source(radar.pulses, one_beam.data, **bench.where)]
        for stage in radar.wired[1:]:
            line.append(radar.block(stage.name, line[-1].output_layout(), **bench.where))
        taken = timing.line_time(one_beam, line, bench.seconds)
        yield f"{SEARCH.name}: one beam up to plots, {way}", taken * US, "µs/CPI"


def _alone(
    bench: Bench, block: radar_block, stream: layout, data: Any = None, **where: Any
) -> float:
    """Microseconds a CPI of a block, on `data` or else on complex noise."""
    if data is None:
        shape = (stream.channels, stream.rows, stream.cells, 2)
        data = np.random.default_rng(2).standard_normal(shape, np.float32).view(np.complex64)
    source = blocks.repeat_source(stream, data, **where)
    return US * timing.block_time(block, source, bench.seconds / 4)


def _map_of(bench: Bench, workload: Workload) -> Any:
    """What CFAR meets in the chain. On other noise it would be timed writing false alarms."""
    source = blocks.repeat_source(workload.layout(), workload.data, 1, **bench.where)
    compression, mtd, _ = workload.stages(workload.layout(), **bench.where).values()
    maps, graph = mtd.output_layout(), gr.top_block()
    probe = blocks.map_probe(maps, maps.rows, maps.cells, **bench.where)
    timing.connect(graph, [source, compression, mtd, probe])
    graph.run()
    timing.check_faults()
    return probe.frame().power


def stages(bench: Bench) -> Rows:
    places = {bench.backend: bench.where, "cpu": {"backend": "cpu"}}
    ways = [(place, True, where) for place, where in places.items()]
    ways += [("cuFFT", False, bench.where)] if bench.backend == "cuda" else []
    for workload in (SEARCH, WIDE):
        given = {"cfar": _map_of(bench, workload)}
        for way, fused, where in ways:
            stream = workload.layout()
            for stage, block in workload.stages(stream, fused, **where).items():
                stream = stream.first_channels(block.input_signature().min_streams())
                if fused or stage != "cfar":
                    taken = _alone(bench, block, stream, given.get(stage), **where)
                    yield f"{workload.name}: {stage}, {way}", taken, "µs/CPI"
                stream = block.output_layout()
    profiles = layout.pulses(10e6, 5000, 128, SEARCH.cells, 1, 3e9).as_profiles()
    for place, where in places.items():
        bank = blocks.mtd_fir(profiles, 0.3, **where)
        yield f"search: mtd by FIR bank, {place}", _alone(bench, bank, profiles, **where), "µs/CPI"
        ddc = IF.stages(IF.layout(), **where)["ddc"]
        yield f"if: ddc, {place}", _alone(bench, ddc, IF.layout(), IF.data, **where), "µs/CPI"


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


def cpu(bench: Bench) -> Rows:
    """On two cores, which new threads and processes inherit."""
    with timing.on_cores(2):
        yield from _against_cpu_peers(bench)


def _against_cpu_peers(bench: Bench) -> Rows:
    samples = ALL_BEAMS.data[0].size
    ours = timing.resident_time(ALL_BEAMS, 2 * bench.seconds, backend="cpu")
    yield f"{ALL_BEAMS.name}: CPU back end", samples / ours / 1e6, "Msample/s"
    others = {peer: taken for (peer, _), taken in bench.peer_times([ALL_BEAMS], ["SciPy"]).items()}
    if bench.peer_python:
        others["stock blocks"] = stock_time(ALL_BEAMS, 2 * bench.seconds)
    for peer, taken in others.items():
        yield f"{ALL_BEAMS.name}: {peer}", samples / taken / 1e6, "Msample/s"
        yield f"{ALL_BEAMS.name}: {peer} over this module", taken / ours, "×"
