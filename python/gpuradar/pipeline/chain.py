# SPDX-License-Identifier: GPL-3.0-or-later
"""Wires a radar's stages into a flowgraph, on one lane or several."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from gnuradio import gr

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..stages.cfar import threshold_layout
from ..stages.recognition import Recognition, chip_buses
from ..stages.stage import DETECTIONS, MAPS, PLOTS, SAMPLES, TARGETS, TRACKS, Place, Stage
from ..support.errors import InputError
from .extras import COMPLEX_MAPS, PROFILES, Extras, check_profiles
from .lanes import Lane, shares
from .radar import Radar
from .setters import Setters, change
from .stream import ON_HOST, Stream
from .surveillance import add_sinks, follow

CHIPS = "chips"  # the bus of the plots that have Extras.chips


class _Branch:
    """The blocks of one PRF, from a source's samples to plots, on all lanes."""

    def __init__(
        self,
        graph: gr.hier_block2,
        radar: Radar,
        source: Any,
        lanes: list[Lane],
        split: str,
        options: dict[str, dict[str, Any]],
        extras: Extras,
    ) -> None:
        self._graph, self._radar, self._lanes = graph, radar, lanes
        self._by_cpi, self._options = split == "cpi", options
        self._extras = extras
        self.stages: dict[str, list[Any]] = {}
        self._buses: dict[str, list[Stream]] = {}  # a stream for each lane, until they are merged
        framer, *rest = (stage for stage in radar.wired if stage.place is not Place.LAST)
        self._frame(framer, source, shares(radar, len(lanes), split))
        self._add_own(framer)
        for stage in rest:
            if stage.section is not Recognition:
                self._add(stage)
                self._add_own(stage)
        self.lane_maps = self._buses[MAPS]
        if extras.chips:
            self._cut_chips(*extras.chips)
        for stage in rest:
            if stage.section is Recognition:
                self._add(stage)

    @property
    def dealt(self) -> list[blocks.pulse_framer]:
        """The framers that have CPIs of their own, in the order that they take turns."""
        return self.stages["framer"] if self._by_cpi else self.stages["framer"][:1]

    def _make(self, stage: Stage, given: Any, where: dict[str, Any]) -> Any:
        block = self._radar.block(stage.name, given, **where, **self._options.get(stage.name, {}))
        self.stages.setdefault(stage.name, []).append(block)
        return block

    def _frame(self, stage: Stage, source: Any, pulses: list[layout]) -> None:
        for share, lane in zip(pulses, self._lanes, strict=True):
            framer = self._make(stage, share, asdict(lane))
            for port in range(framer.input_signature().min_streams()):
                self._graph.connect((source, port), (framer, port))
            self._buses.setdefault(SAMPLES, []).append(Stream(framer, share))

    def _add(self, stage: Stage) -> None:
        def add(inputs: Sequence[Stream], where: dict[str, Any]) -> Stream:
            given = [each.layout for each in inputs] if len(inputs) > 1 else inputs[0].layout
            return inputs[0].into(self._graph, *inputs[1:], block=self._make(stage, given, where))

        is_joined = not self._by_cpi and stage.joins_range(self._radar)
        if stage.place is Place.EACH_LANE and not is_joined:
            # Once the lanes have been merged, only the first has a stream.
            lanes = zip(self._lanes, *(self._buses[bus] for bus in stage.reads), strict=False)
            self._buses[stage.writes] = [add(inputs, asdict(lane)) for lane, *inputs in lanes]
        else:
            where = ON_HOST if stage.place is Place.HOST else asdict(self._lanes[0])
            self._buses[stage.writes] = [add([*map(self.merged, stage.reads)], where)]
        self._buses[stage.name] = self._buses[stage.writes]

    def _add_own(self, stage: Stage) -> None:
        """Puts any function of the user's behind a stage, on each lane."""
        if stage.name not in self._extras.after:
            return
        keywords, streams = self._extras.keywords(stage.name), []
        for given, lane in zip(self._buses[stage.writes], self._lanes, strict=False):
            try:
                block = blocks.array_stage(given.layout, **keywords, **asdict(lane))
            except ValueError as error:
                raise InputError(f"after[{stage.name!r}]: {error}") from None
            streams.append(given.into(self._graph, block=block))
        self._buses[stage.name] = self._buses[stage.writes] = streams

    def _cut_chips(self, rows: int, cells: int) -> None:
        inputs = [*map(self.merged, chip_buses(self._radar))]
        layouts, where = [each.layout for each in inputs], asdict(self._lanes[0])
        cutter = blocks.chip_cutter(layouts, rows, cells, **where)
        self._buses[CHIPS] = [inputs[0].into(self._graph, *inputs[1:], block=cutter)]

    def samples(self, name: str) -> Stream:
        """The whole of MAPS, PROFILES or COMPLEX_MAPS."""
        if name == MAPS:
            return self.whole(self.lane_maps)
        if name == PROFILES:
            check_profiles(len(self._lanes), "cpi" if self._by_cpi else "range")
            return self.whole(self._buses[SAMPLES])
        assert name == COMPLEX_MAPS
        if self._buses["mtd"][0].layout.type == "complex64":
            return self.whole(self._buses["mtd"])
        # A second MTD makes them, so that asking for them changes no other result.
        parts = []
        for given, lane in zip(self._buses[SAMPLES], self._lanes, strict=True):
            block = self._radar.block("mtd", given.layout, output="complex", **asdict(lane))
            parts.append(given.into(self._graph, block=block))
        return self.whole(parts)

    def merged(self, bus: str) -> Stream:
        """Makes one stream of the lanes' on a bus."""
        self._buses[bus] = [self.whole(self._buses[bus])]
        return self._buses[bus][0]

    def whole(self, parts: list[Stream]) -> Stream:
        if len(parts) == 1:
            return parts[0]
        are_reports = parts[0].layout.kind in (DETECTIONS, PLOTS)
        inputs = [part.layout for part in parts]
        where = ON_HOST if are_reports else asdict(self._lanes[0])
        if self._by_cpi:
            # Branches that join again must hold the same CPIs, though lanes end unevenly.
            joins = (len(stage.reads) > 1 for stage in self._radar.wired)
            unbroken = bool(self._extras.chips) or any(joins)
            merger = blocks.cpi_merger(inputs, self.dealt, unbroken, **where)
        else:
            merger = (blocks.report_joiner if are_reports else blocks.range_merger)(inputs, **where)
        return parts[0].into(self._graph, *parts[1:], block=merger)

    def thresholds(self) -> Stream:
        pairs = zip(self.stages["cfar"], self.lane_maps, strict=True)
        return self.whole([Stream(cfar, threshold_layout(m.layout), 1) for cfar, m in pairs])


class Chain(Setters):
    """The blocks from a source's samples to plots, and to any targets and tracks.

    `source` has an output for each of the framer's inputs. Connect `detections` and `plots` to
    sinks, and `maps`, `targets` and `tracks` if they are wanted. The last two may be None.
    `max_length` is the samples in the longest waveform that `set_waveform` will be given. With
    `thresholds`, the CFAR's are a stream of that name, which must be connected. `extras` has
    any stages of the user's own, and the size of any `chips`, which must be connected too.

    With several PRFs, `maps` and `thresholds` are of the first one's CPIs.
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
        extras: Extras | None = None,
    ) -> None:
        extras = extras or Extras()
        extras.check(radar, shares_range=split == "range" and len(lanes) > 1)
        self.radar, self.lanes = radar, list(lanes)
        self._graph, self._by_cpi = graph, split == "cpi"
        maker = radar.but(max_length=max_length) if max_length else radar
        maker = maker if extras.after else maker.unconverted()
        options = {"cfar": {"threshold": thresholds}}
        self._branches = [
            _Branch(graph, each, source, self.lanes, split, {} if entry else options, extras)
            for entry, each in enumerate(maker.entries())
        ]
        first = self._branches[0]
        # Each stage's blocks, lane by lane, for one PRF after another.
        self.stages = {n: [b for e in self._branches for b in e.stages[n]] for n in first.stages}
        self.lane_maps, self._samples = first.lane_maps, dict[tuple[str, int], Stream]()
        self.detections, self.plots = self._in_turn(DETECTIONS), self._in_turn(PLOTS)
        self.chips = self._in_turn(CHIPS) if extras.chips else None
        self.thresholds = first.thresholds() if thresholds else None
        self.followed = follow(graph, radar, self.plots)
        add_sinks(graph, self.followed, None)  # so that they may be left unconnected
        self.targets, self.tracks = self.followed.get(TARGETS), self.followed.get(TRACKS)

    def samples_of(self, name: str, entry: int) -> Stream:
        """One PRF's whole "maps", "profiles" or "complex_maps". Asking for them makes the lanes
        copy theirs to the first."""
        if (name, entry) not in self._samples:
            self._samples[name, entry] = self._branches[entry].samples(name)
        return self._samples[name, entry]

    def maps_of(self, entry: int) -> Stream:
        return self.samples_of(MAPS, entry)

    @property
    def maps(self) -> Stream:
        return self.maps_of(0)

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
        return sum(f.totals().cpis_dropped for branch in self._branches for f in branch.dealt)

    def _change(self, setter: str, value: Any, at_cpi: int) -> int:
        return change(self.radar, self.stages, setter, value, at_cpi)

    def _in_turn(self, bus: str) -> Stream:
        """Makes one stream of all PRFs' reports on a bus."""
        first, *others = parts = [branch.merged(bus) for branch in self._branches]
        if not others:
            return first
        turns = zip(*(branch.dealt for branch in self._branches), strict=True)
        # A sum still comes if its first CPI was dropped.
        framers = [framer for turn in turns for framer in turn if first.layout.integrated == 1]
        merger = blocks.cpi_merger([part.layout for part in parts], framers, **ON_HOST)
        return first.into(self._graph, *others, block=merger)
