# SPDX-License-Identifier: GPL-3.0-or-later
"""The stages behind the plots, which see every CPI of every PRF and lane: targets and tracks."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..stages.stage import PLOTS, TARGETS, TRACKS, Place
from ..support.python_blocks import WORK_DONE, guarded
from .radar import Radar
from .stream import ON_HOST, Stream

SINKS = {TARGETS: blocks.target_sink, TRACKS: blocks.track_sink}


def follow(graph: gr.hier_block2, radar: Radar, plots: Stream) -> dict[str, Stream]:
    """Adds those of the stages that the radar has. Returns their outputs, by bus."""
    buses = {PLOTS: plots}
    for stage in radar.wired:
        if stage.place is Place.LAST:
            given = buses[stage.reads[0]]
            block = radar.block(stage.name, given.layout, **ON_HOST)
            buses[stage.writes] = given.into(graph, block=block)
    del buses[PLOTS]
    return buses


def add_sinks(
    graph: gr.hier_block2, streams: dict[str, Stream], folder: Path | None, keep: int = 0
) -> dict[str, Any]:
    """A sink for each of `follow`'s outputs. A folder gets targets.csv and tracks.csv."""
    sinks = {}
    for bus, stream in streams.items():
        path = str(folder / f"{bus}.csv") if folder else ""
        sinks[bus] = SINKS[bus](stream.layout, path, keep, **ON_HOST)
        stream.into(graph, block=sinks[bus])
    return sinks


def counts(sinks: dict[str, Any]) -> dict[str, int]:
    """For the summary: how many targets and tracks there have been."""
    totals = {bus: sink.totals() for bus, sink in sinks.items()}
    return {bus: t.tracks if bus == TRACKS else t.stored for bus, t in totals.items()}


@guarded
class report_source(gr.sync_block):
    """Plays reports that were kept. Each is its header's bytes, and then all that follows them."""

    def __init__(self, stream: layout, reports: Iterable[bytes]) -> None:
        super().__init__("report_source", None, [(np.uint8, stream.item_size)])
        self._reports = iter(reports)

    def work(self, _inputs: list[NDArray[Any]], outputs: list[NDArray[Any]]) -> int:
        count = 0
        for item, report in zip(outputs[0], self._reports, strict=False):
            item[: len(report)] = np.frombuffer(report, np.uint8)
            count += 1
        return count or WORK_DONE
