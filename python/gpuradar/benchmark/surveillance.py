# SPDX-License-Identifier: GPL-3.0-or-later
"""Search as a whole surveillance radar, beside search alone."""

from typing import Any

import numpy as np
from gnuradio import gr

from .. import gpuradar_python as blocks
from ..pipeline.radar import Radar
from ..pipeline.stream import ON_HOST, Stream
from ..pipeline.surveillance import add_sinks, follow
from ..stages.stage import TARGETS, Place
from . import timing
from .bench import US, Bench, Rows
from .workloads import SEARCH

SECTIONS: dict[str, dict[str, Any]] = {
    "radar": {"prf": [5000, 5500, 6100]},
    "cfar": {"spiky_clutter": True},
    "antenna": {"rpm": 6, "beamwidth_deg": 4},
    "targets": {"max_speed_mps": 600},
    "tracker": {},
}


def _line(bench: Bench, radar: Radar) -> list[Any]:
    """One PRF's blocks up to plots. Each target keeps its speed from PRF to PRF."""
    pulses = radar.shapes["framer"]
    (near_bin, _), (far_bin, far_cell) = SEARCH.targets
    bins = np.where(np.arange(pulses.cells) < far_cell, near_bin, far_bin)
    turns = bins / SEARCH.bins * (SEARCH.layout().prf / pulses.prf - 1)
    ramp = np.exp(2j * np.pi * turns * np.arange(pulses.rows)[:, None])
    line = [blocks.repeat_source(pulses, (SEARCH.data * ramp).astype("c8"), **bench.where)]
    for stage in radar.wired[1:]:
        if stage.place is not Place.LAST:
            given = line[-1].output_layout()
            given = given.first_channels(SEARCH.searched) if stage.name == "mtd" else given
            line.append(radar.block(stage.name, given, **bench.where))
    return line


def surveillance(bench: Bench) -> Rows:
    plain = SEARCH.description
    alone = timing.line_time(SEARCH, _line(bench, Radar(plain)), bench.seconds)
    yield "search: up to plots", alone * US, "µs/CPI"

    radar = Radar(plain | {name: plain.get(name, {}) | keys for name, keys in SECTIONS.items()})
    graph, lines = gr.top_block(), [_line(bench, entry) for entry in radar.entries()]
    for line in lines:
        timing.connect(graph, line)
    first, *others = parts = [Stream(line[-1], line[-1].output_layout()) for line in lines]
    merger = blocks.cpi_merger([part.layout for part in parts], **ON_HOST)
    plots, sink = first.into(graph, *others, block=merger), timing.report_sink(merger)
    plots.into(graph, block=sink)
    sinks = add_sinks(graph, follow(graph, radar, plots), None)
    whole = timing.steady_time(graph, [line[0] for line in lines], sink, bench.seconds)
    if not sinks[TARGETS].totals().stored:
        raise RuntimeError("search as a surveillance radar gave no target")
    yield "search: three PRFs, spiky clutter, targets and tracks", whole * US, "µs/CPI"
    yield "search: the share of its rate that it keeps", 100 * alone / whole, "%"
