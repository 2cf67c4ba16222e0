# SPDX-License-Identifier: GPL-3.0-or-later
"""Wires a radar's stages into a flowgraph, on one lane or several."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

from gnuradio import gr

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout, radar_block
from ..support.booking import NEXT_CPI, change_all, change_waveform
from .lanes import Lane, shares
from .radar import Radar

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


def threshold_layout(maps: layout) -> layout:
    """What the threshold outputs of a CFAR on `maps` carry."""
    return maps.first_channels(maps.searched).as_map("float32")


def check_waveform_can_change(radar: Radar) -> None:
    if radar.description.radar.mode == "fmcw":
        raise ValueError("the waveform can't be set in FMCW mode, where it fixes the range axis")


class Chain:
    """The blocks from a source's samples to plots.

    `source` has an output for each of the framer's inputs. Connect `detections` and `plots` to
    sinks, and `maps` if it is wanted. `max_length` is the samples in the longest waveform that
    `set_waveform` will be given. With `thresholds`, the CFAR's are a stream of that name, which
    must be connected. A setter returns the CPI from which its change holds in every stage and lane.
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
        self._graph, self._by_cpi = graph, split == "cpi"
        self.stages: dict[str, list[Any]] = {}  # each stage's blocks, lane by lane
        self.lane_maps: list[Stream] = []
        found, slow = [], []
        for pulses, lane in zip(shares(radar, len(lanes), split, max_length), lanes, strict=True):
            where = asdict(lane)
            profiles = self._frame(source, pulses, where)
            for stage in radar.order[1:-1]:
                more = {"max_length": max_length} if stage == "compression" else {}
                profiles = self._add(stage, profiles, where | more)
            self.lane_maps.append(self._add("mtd", profiles, where))
            found.append(self._add("cfar", self.lane_maps[-1], where | {"threshold": thresholds}))
            if radar.description.clutter_map:
                slow.append(self._add("slow_mtd", profiles, where))

        if self._by_cpi:
            found = [self._merge_cpis(found, ON_HOST)]
        if slow:
            # The clutter map must see every scan in order, and learn nothing from one with a NaN
            # on any lane. So its few bins go to the first lane.
            found.append(self._add("clutter_map", self._whole(slow), asdict(lanes[0])))
        self.detections = self._join(found, lambda parts: blocks.report_joiner(parts, **ON_HOST))
        self.plots = self._add("plot_extractor", self.detections, ON_HOST)
        self.plots = self._add("monopulse", self.plots, ON_HOST)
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

    def set_pfa(self, pfa: float, at_cpi: int = NEXT_CPI) -> int:
        return change_all(self.stages["cfar"], lambda block: block.set_pfa(pfa), at_cpi)

    def set_weights(self, weights: Any, at_cpi: int = NEXT_CPI) -> int:
        if "beamformer" not in self.stages:
            raise ValueError("weights can't be set, as the radar has no [beamformer]")
        return change_all(
            self.stages["beamformer"], lambda block: block.set_weights(weights), at_cpi
        )

    def set_waveform(self, waveform: blocks.waveform, at_cpi: int = NEXT_CPI) -> int:
        """Give the transmitter the same waveform and CPI."""
        check_waveform_can_change(self.radar)
        followers = self.stages["cfar"] + self.stages["plot_extractor"]
        return change_waveform(waveform, self.stages["compression"], followers, at_cpi)

    def set_frozen(self, frozen: bool, at_cpi: int = NEXT_CPI) -> int:
        """Stops or resumes the clutter map's learning."""
        if "clutter_map" not in self.stages:
            raise ValueError("nothing can be frozen, as the radar has no [clutter_map]")
        return change_all(self.stages["clutter_map"], lambda b: b.set_frozen(frozen), at_cpi)

    def _frame(self, source: Any, pulses: layout, where: dict[str, Any]) -> Stream:
        framer = self.radar.framer(pulses, **where)
        self.stages.setdefault("framer", []).append(framer)
        for port in range(framer.input_signature().min_streams()):
            self._graph.connect((source, port), (framer, port))
        return Stream(framer, pulses)

    def _add(self, stage: str, stream: Stream, options: dict[str, Any]) -> Stream:
        block = getattr(self.radar, stage)(stream.layout, **options)
        if block is None:
            return stream
        self.stages.setdefault(stage, []).append(block)
        return stream.into(self._graph, block=block)

    def _lane_thresholds(self) -> list[Stream]:
        pairs = zip(self.stages["cfar"], self.lane_maps, strict=True)
        return [Stream(cfar, threshold_layout(maps.layout), first_port=1) for cfar, maps in pairs]

    def _join(self, parts: list[Stream], make: Callable[[list[layout]], radar_block]) -> Stream:
        if len(parts) == 1:
            return parts[0]
        return parts[0].into(self._graph, *parts[1:], block=make([part.layout for part in parts]))

    def _whole(self, maps: list[Stream]) -> Stream:
        where = asdict(self.lanes[0])
        if self._by_cpi:
            return self._merge_cpis(maps, where)
        return self._join(maps, lambda parts: blocks.range_merger(parts, **where))

    def _merge_cpis(self, parts: list[Stream], where: dict[str, Any]) -> Stream:
        # CFAR's reports and the clutter map's must hold the same CPIs, though lanes end unevenly.
        unbroken = self.radar.description.clutter_map is not None
        return self._join(
            parts, lambda inputs: blocks.cpi_merger(inputs, self.framers, unbroken, **where)
        )
