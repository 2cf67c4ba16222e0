# SPDX-License-Identifier: GPL-3.0-or-later
"""What the settings for small, slow and close targets cost in the search workload."""

import os
from dataclasses import asdict
from typing import Any
from unittest.mock import patch

from gnuradio import gr
from numpy.typing import NDArray

from .. import gpuradar_python as blocks
from ..pipeline.radar import Radar
from ..pipeline.stream import ON_HOST
from . import timing
from .bench import US, Bench, Rows
from .workloads import RATE, SEARCH, Workload

CASES: dict[str, dict[str, dict[str, Any]]] = {
    "the mean removed": {"mti": {"remove_mean": True}},
    "a zone": {"cfar": {"ignore": [{"range_m": [1000, 2000], "doppler_hz": [-500, 500]}]}},
    "partial echoes at the far end": {"pulse_compression": {"max_range_m": 15_000}},
}


def _radar(sections: dict[str, dict[str, Any]]) -> Radar:
    plain = SEARCH.description
    return Radar(plain | {name: plain.get(name, {}) | keys for name, keys in sections.items()})


class _Down(Workload):
    @property
    def waveform(self) -> blocks.waveform:
        return blocks.waveform.lfm(self.replica / RATE, -0.8 * RATE)


def _line(bench: Bench, radar: Radar, data: NDArray[Any]) -> list[Any]:
    """One entry's blocks, up to plots."""
    line = [blocks.repeat_source(radar.shapes["framer"], data, **bench.where)]
    for stage in radar.wired[1:]:
        given = line[-1].output_layout()
        given = given.first_channels(SEARCH.searched) if stage.name == "mtd" else given
        line.append(radar.block(stage.name, given, **bench.where))
    return line


def _time(bench: Bench, radar: Radar, *data: NDArray[Any]) -> float:
    """Seconds a CPI. `data` has each entry's samples, if they aren't the workload's own."""
    pairs = zip(radar.entries(), data or [SEARCH.data], strict=True)
    lines = [_line(bench, entry, samples) for entry, samples in pairs]
    if len(lines) == 1:
        return timing.line_time(SEARCH, lines[0], bench.seconds)
    graph = gr.top_block()
    merger = blocks.cpi_merger([line[-1].output_layout() for line in lines], **ON_HOST)
    for port, line in enumerate(lines):
        timing.connect(graph, line)
        graph.connect(line[-1], (merger, port))
    graph.connect(merger, sink := timing.report_sink(merger))
    taken = timing.steady_time(graph, [line[0] for line in lines], sink, bench.seconds)
    timing.check_reports(SEARCH, sink.take())
    return taken


def _turns(bench: Bench, alone: float) -> Rows:
    down = _Down(**asdict(SEARCH)).data
    mixed = SEARCH.data.copy()
    mixed[:, :, 1::2] = down[:, :, 1::2]
    for each, data in (("pulse", [mixed]), ("cpi", [SEARCH.data, down])):
        radar = _radar({"waveform": {"bandwidth": [0.8 * RATE, -0.8 * RATE], "each": each}})
        taken = _time(bench, radar, *data)
        yield f"search: two waveforms in turn, by {each}", taken * US, "µs/CPI"
        yield f"search: the share of its rate that it keeps, by {each}", 100 * alone / taken, "%"


def close_range(bench: Bench) -> Rows:
    alone = _time(bench, _radar({}))
    yield "search: up to plots", alone * US, "µs/CPI"
    yield from _turns(bench, alone)
    for name, sections in CASES.items():
        yield f"search: {name}", _time(bench, _radar(sections)) * US, "µs/CPI"
    with patch.dict(os.environ, GR_CONF_GPURADAR_FUSION="false"):
        unfused = _time(bench, _radar({}))
    added = _time(bench, _radar({"integration": {"cpis": 8}}))
    yield "search: up to plots, not fused", unfused * US, "µs/CPI"
    yield "search: 8 CPIs added", added * US, "µs/CPI"
    yield "search: the share of the unfused rate that adding keeps", 100 * unfused / added, "%"
