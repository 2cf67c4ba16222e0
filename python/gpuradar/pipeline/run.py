# SPDX-License-Identifier: GPL-3.0-or-later
"""One run of a described radar, from its source to its result files."""

import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import Any

from gnuradio import gr

from .. import gpuradar_python as blocks
from ..stages.blanker import blanked_counts, with_blanked_share
from ..stages.stage import MAPS
from . import surveillance
from .chain import Chain
from .extras import Extras
from .lanes import Lane
from .pacing import in_real_time
from .radar import Radar
from .stream import ON_HOST

RESULTS_FORMAT = 1
CHIPS_FILE = "chips.npy"


def array_files(name: str, entries: int) -> list[tuple[str, str]]:
    """For each PRF, the names of the files of its maps or profiles, and of their CPIs' indices."""
    suffixes = [f"_{entry}" for entry in range(entries)] if entries > 1 else [""]
    return [(f"{name}{suffix}.npy", f"{name}_cpi{suffix}.npy") for suffix in suffixes]


def run_to_end(
    graph: gr.top_block, source: Any, watch: Callable[[], None] = lambda: None
) -> list[str]:
    """Runs a flowgraph and returns its faults. An exception, such as Ctrl-C, ends its source."""
    blocks.reserve_faults(graph)
    graph.start()
    waiter = threading.Thread(target=graph.wait)
    waiter.start()
    try:
        while waiter.is_alive():
            waiter.join(0.1)
            watch()
    finally:
        if waiter.is_alive():  # or it would be the next run that ends
            source.finish()
        waiter.join()
        faults = blocks.take_faults(graph)
    return faults


def stated_start(radar: Radar) -> datetime | None:
    """Time 0, from [antenna] or else the recording."""
    antenna, recording = radar.description.antenna, radar.recording
    return (antenna.start_time if antenna else None) or (
        recording.start_time if recording else None
    )


class Run:
    """The flowgraph of a radar with a source. Add sinks, then `execute` it.

    With `paced`, a simulation or a recording keeps to real time.
    """

    def __init__(
        self,
        radar: Radar,
        lanes: Sequence[Lane],
        split: str = "cpi",
        extras: Extras | None = None,
        paced: bool = False,
    ) -> None:
        self.graph = gr.top_block("radar")
        gpu = next((lane for lane in lanes if not lane.backend.startswith("cpu")), Lane("cpu"))
        self.source = radar.source(paced, **asdict(gpu))
        if radar.description.usrp:
            tuned = self.source.description_as_tuned()
            radar = radar if tuned == radar.description else Radar(tuned)
        self.radar, self.split = radar, split
        self._feed = in_real_time(self.source, radar) if paced else self.source
        self.chain = Chain(self.graph, radar, self._feed, lanes, split, extras=extras)
        self._chips = extras and extras.chips
        self.faults: list[str] = []
        self.interrupted = False
        self.seconds = 0.0

    def add_report_sinks(self, folder: Path | None, keep: int = 0) -> None:
        """Every run needs these. A folder gets the CSV files and any recording."""

        def path(name: str) -> str:
            return str(folder / name) if folder else ""

        detections, plots = self.chain.detections, self.chain.plots
        self.detections = blocks.detection_sink(
            detections.layout, path("detections.csv"), keep, **ON_HOST
        )
        self.plots = blocks.plot_sink(plots.layout, path("plots.csv"), keep, **ON_HOST)
        detections.into(self.graph, block=self.detections)
        plots.into(self.graph, block=self.plots)
        self.followers = surveillance.add_sinks(self.graph, self.chain.followed, folder, keep)
        if folder and (usrp := self.radar.description.usrp) and usrp.record:
            self.source.record(self.graph, folder, self.radar.pulses)

    def add_array_sinks(self, name: str, path_of: Callable[[str], Path]) -> None:
        """Saves the "maps", "profiles" or "complex_maps". `path_of` places each file."""
        sink = blocks.map_sink if name == MAPS else blocks.array_sink
        for entry, files in enumerate(array_files(name, self.radar.pulses.entries)):
            stream, paths = self.chain.samples_of(name, entry), map(path_of, files)
            stream.into(self.graph, block=sink(stream.layout, *map(str, paths), **ON_HOST))

    def add_savers(self, folder: Path, arrays: Sequence[str]) -> None:
        """Saves these `arrays`, and any chips that the extras ask for."""
        for name in arrays:
            self.add_array_sinks(name, folder.joinpath)
        if (chips := self.chain.chips) and self._chips:
            sink = blocks.chip_sink(chips.layout, str(folder / CHIPS_FILE), *self._chips, **ON_HOST)
            chips.into(self.graph, block=sink)

    def add_picture_probe(self, **options: Any) -> blocks.map_probe:
        """Keeps a map, shrunk to a picture's size. `options` are the probe's."""
        maps, where = self.chain.sample_maps, asdict(self.chain.lanes[0])
        probe = blocks.map_probe(maps.layout, 512, 2048, **options, **where)
        maps.into(self.graph, block=probe)
        return probe

    @property
    def start_time(self) -> datetime | None:
        """Time 0. A radio's is known only once it is armed."""
        radios = self.source.start_time if self.radar.description.usrp else None
        return stated_start(self.radar) or radios

    def execute(
        self, watch: Callable[[], None] = lambda: None, armed: Callable[[], None] = lambda: None
    ) -> None:
        """Runs to the end of the input, a fault or `interrupt`, calling `watch` now and then.

        `armed` is called once time 0 is fixed, and may still add sinks.
        """
        began = time.monotonic()
        if self.radar.description.usrp:
            self.source.arm()
        armed()
        self.faults = run_to_end(self.graph, self.source, watch)
        self.seconds = time.monotonic() - began

    def interrupt(self) -> None:
        """Ends the input. The CPIs that are on their way still reach the results."""
        self.interrupted = True
        self.source.finish()

    def summary(self) -> dict[str, Any]:
        found, framed = self.detections.totals(), self.chain.framers[0].totals()
        recording, start = self.radar.recording, self.start_time
        radio = self.source if self.radar.description.usrp else None
        lanes = self.chain.lanes
        return {
            "format_version": RESULTS_FORMAT,
            "version": blocks.__version__,
            "backend": "+".join(dict.fromkeys(lane.backend for lane in lanes)),
            "lanes": len(lanes),
            "devices": [lane.device if lane.backend == "cuda" else "cpu" for lane in lanes],
            "split": self.split,
            "fused": ["mtd+cfar"] if any(c.was_fused() for c in self.chain.stages["cfar"]) else [],
            "cpis": found.cpis,
            "cpis_dropped": self.chain.cpis_dropped + found.cpis_not_finite,
            "cpis_not_finite": found.cpis_not_finite,
            "cpis_overflowed": found.cpis_overflowed,
            "cells_tested": found.cells_tested,
            "detections": found.stored,
            "detections_lost": found.found - found.stored,
            "plots": self.plots.totals().stored,
            **surveillance.counts(self.followers),
            **with_blanked_share(blanked_counts(self.chain.stages.get("blanker", ()))),
            "gaps": framed.gaps,
            "samples_lost": framed.samples_lost,
            "samples_left_over": framed.samples_left_over,
            "bytes_left_over": (
                recording.bytes_left_over + self.source.bytes_left_over() if recording else 0
            ),
            "axes": list(recording.axes) if recording and recording.axes else None,
            **({"radio": radio.summary()} if radio else {}),
            "start_time": start.isoformat() if start else None,
            "seconds": round(self.seconds, 6),
            "interrupted": self.interrupted,
            "faults": self.faults,
            "description": self.radar.description_as_used(self.chain.lane_maps[0].layout).to_dict(),
        }
