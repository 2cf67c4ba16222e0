# SPDX-License-Identifier: GPL-3.0-or-later
"""Wires a radar's stages into a flowgraph, on one lane or several."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from gnuradio import gr

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..stages.cfar import threshold_layout
from ..stages.stage import DETECTIONS, MAPS, PLOTS, SAMPLES, Place, Stage
from .lanes import Lane, shares
from .radar import Radar
from .setters import Setters, change

ON_HOST: dict[str, Any] = {"backend": "cpu"}  # for the blocks that only see reports


@dataclass(frozen=True)
class Stream:
    """A block's output ports from `first_port` on, and what they carry."""

    block: Any
    layout: layout
    first_port: int = 0

    @property
    def ports(self) -> list[tuple[Any, int]]:
        return [(self.block, self.first_port + port) for port in range(self.layout.ports)]

    def into(self, graph: gr.hier_block2, *others: "Stream", block: Any) -> "Stream":
        """Connects these ports, and then the others', to a block. Returns the block's output."""
        for index, port in enumerate(p for stream in (self, *others) for p in stream.ports):
            graph.connect(port, (block, index))
        return Stream(block, block.output_layout())


class Chain(Setters):
    """The blocks from a source's samples to plots.

    `source` has an output for each of the framer's inputs. Connect `detections` and `plots` to
    sinks, and `maps` if it is wanted. `max_length` is the samples in the longest waveform that
    `set_waveform` will be given. With `thresholds`, the CFAR's are a stream of that name, which
    must be connected.
    """

    def __init__(
        self,
        graph: gr.hier_block2,
        radar: Radar,
        source: Any,
        lanes: Sequence[Lane] = (Lane(),),
        split: str = "cpi",
        max_length: int = 0,
        thresholds: bool = False,
    ) -> None:
        self.radar, self.lanes = radar, list(lanes)
        self._maker = radar.but(max_length=max_length) if max_length else radar
        self._graph, self._by_cpi = graph, split == "cpi"
        self._options = {"cfar": {"threshold": thresholds}}
        self.stages: dict[str, list[Any]] = {}  # each stage's blocks, lane by lane
        self._buses: dict[str, list[Stream]] = {}  # a stream for each lane, until they are merged
        framer, *rest = radar.wired
        self._frame(framer, source, shares(self._maker, len(lanes), split))
        for stage in rest:
            self._add(stage)
        self.lane_maps = self._buses[MAPS]
        self.detections, self.plots = self._merged(DETECTIONS), self._merged(PLOTS)
        self.thresholds = self._whole(self._lane_thresholds()) if thresholds else None

    @cached_property
    def maps(self) -> Stream:
        """The whole maps, in order. Asking for them makes the lanes copy theirs to the first."""
        return self._whole(self.lane_maps)

    @property
    def sample_maps(self) -> Stream:
        """Whole maps, though perhaps not of every CPI: the cheapest to have for a display."""
        return self.lane_maps[0] if self._by_cpi else self.maps

    @property
    def framers(self) -> list[blocks.pulse_framer]:
        return self.stages["framer"]

    @property
    def cpis_dropped(self) -> int:
        """For missing samples, or on their way at a stop() or lock()."""
        counts = [framer.totals().cpis_dropped for framer in self.framers]
        return sum(counts) if self._by_cpi else counts[0]

    def _change(self, setter: str, value: Any, at_cpi: int) -> int:
        return change(self.radar, self.stages, setter, value, at_cpi)

    def _make(self, stage: Stage, given: Any, where: dict[str, Any]) -> Any:
        block = self._maker.block(stage.name, given, **where, **self._options.get(stage.name, {}))
        self.stages.setdefault(stage.name, []).append(block)
        return block

    def _frame(self, stage: Stage, source: Any, pulses: list[layout]) -> None:
        for share, lane in zip(pulses, self.lanes, strict=True):
            framer = self._make(stage, share, asdict(lane))
            for port in range(framer.input_signature().min_streams()):
                self._graph.connect((source, port), (framer, port))
            self._buses.setdefault(SAMPLES, []).append(Stream(framer, share))

    def _add(self, stage: Stage) -> None:
        def add(inputs: Sequence[Stream], where: dict[str, Any]) -> Stream:
            given = [each.layout for each in inputs] if len(inputs) > 1 else inputs[0].layout
            return inputs[0].into(self._graph, *inputs[1:], block=self._make(stage, given, where))

        if stage.place is Place.EACH_LANE:
            lanes = zip(self.lanes, *(self._buses[bus] for bus in stage.reads), strict=True)
            self._buses[stage.writes] = [add(inputs, asdict(lane)) for lane, *inputs in lanes]
        else:
            where = ON_HOST if stage.place is Place.HOST else asdict(self.lanes[0])
            self._buses[stage.writes] = [add([*map(self._merged, stage.reads)], where)]
        self._buses[stage.name] = self._buses[stage.writes]

    def _merged(self, bus: str) -> Stream:
        """Makes one stream of the lanes' on a bus."""
        self._buses[bus] = [self._whole(self._buses[bus])]
        return self._buses[bus][0]

    def _whole(self, parts: list[Stream]) -> Stream:
        if len(parts) == 1:
            return parts[0]
        are_reports = parts[0].layout.kind in (DETECTIONS, PLOTS)
        inputs = [part.layout for part in parts]
        where = ON_HOST if are_reports else asdict(self.lanes[0])
        if self._by_cpi:
            # Branches that join again must hold the same CPIs, though lanes end unevenly.
            unbroken = any(len(stage.reads) > 1 for stage in self.radar.wired)
            merger = blocks.cpi_merger(inputs, self.framers, unbroken, **where)
        else:
            merger = (blocks.report_joiner if are_reports else blocks.range_merger)(inputs, **where)
        return parts[0].into(self._graph, *parts[1:], block=merger)

    def _lane_thresholds(self) -> list[Stream]:
        pairs = zip(self.stages["cfar"], self.lane_maps, strict=True)
        return [Stream(cfar, threshold_layout(maps.layout), first_port=1) for cfar, maps in pairs]
