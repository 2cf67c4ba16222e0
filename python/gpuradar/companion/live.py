# SPDX-License-Identifier: GPL-3.0-or-later
"""A Radar that knows every stream's layout, and passes changes on to the blocks it has made."""

from collections import defaultdict
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any
from weakref import WeakSet

from gnuradio import gr

from .. import gpuradar_python as blocks
from ..description import load_array
from ..gpuradar_python import layout, radar_block
from ..pipeline.chain import check_waveform_can_change
from ..pipeline.radar import DescriptionSource, Radar
from ..support.booking import NEXT_CPI, change_all, change_waveform


def attempt(setter: Callable[..., Any], *values: Any) -> None:
    """Calls a setter for a slider, unless the value is None. A refusal is only logged, because Qt
    ends the program at an exception. A function among the values is called for its result."""
    try:
        made = [value() if callable(value) else value for value in values]
        if all(value is not None for value in made):
            setter(*made)
    except ValueError as refusal:
        gr.logger("gpuradar").warn(f"{refusal}; the setting stays as it was")


class LiveRadar(Radar):
    """The value of GRC's Radar block.

    `max_length` is the samples, after any DDC, in the longest waveform that will be set. A setter
    reaches the blocks that exist and those made later, and leaves all sizes as they are.
    """

    def __init__(
        self,
        description: DescriptionSource,
        sample_type: str = "complex64",
        gated: bool = True,
        max_length: int = 0,
    ) -> None:
        super().__init__(description, sample_type, gated)
        self.without_simulated_lag()
        self.max_length = max_length
        self._made: defaultdict[str, WeakSet[Any]] = defaultdict(WeakSet)
        self._weights: Any = None
        self._frozen = False

    def __repr__(self) -> str:
        """Short, since GRC writes it on every block."""
        return f"{self.pulses.channels} × {self.pulses.rows} × {self.pulses.cells}"

    @property
    def layouts(self) -> dict[str, layout]:
        # Not cached under this name, which holds what Radar has found.
        return self._all_layouts

    @cached_property
    def _all_layouts(self) -> dict[str, layout]:
        """Radar's, and "cfar", "detections" and "plots". With their stages, also "mti",
        "slow_mtd" and "clutter_map"."""
        given, described = dict(super().layouts), self.description
        profiles = given[self.feeder("mtd")]

        def add(name: str, make: Callable[..., Any], source: Any) -> None:
            given[name] = make(source, backend="cpu").output_layout()

        if described.mti:
            add("mti", self.mti, profiles)
        # The multipliers take longest to solve, and have no part in a layout.
        add(
            "cfar",
            self._but(cfar=replace(described.cfar, multiplier="textbook")).cfar,
            given["mtd"],
        )
        given["detections"] = given["cfar"]
        if described.clutter_map:
            add("slow_mtd", self.slow_mtd, profiles)
            add("clutter_map", self.clutter_map, given["slow_mtd"])
            add("detections", blocks.report_joiner, [given["cfar"], given["clutter_map"]])
        add("plots", self.plot_extractor, given["detections"])
        return given

    def _but(self, **sections: Any) -> "LiveRadar":
        changed = copy(self)
        changed.description = replace(self.description, **sections)
        return changed

    def _keep(self, stage: str, block: Any) -> Any:
        if block is not None:
            self._made[stage].add(block)
        return block

    def transmitter(self, block: Any) -> Any:
        """Has a block with a set_waveform(waveform) follow this radar's. Returns the block."""
        return self._keep("transmitter", block)

    def source(self, *arguments: Any, **options: Any) -> radar_block:
        block = super().source(*arguments, **options)
        return self.transmitter(block) if self.description.simulation else block

    def beamformer(self, pulses: layout, **where: Any) -> blocks.beamformer | None:
        block = self._keep("beamformer", super().beamformer(pulses, **where))
        if block and self._weights is not None:
            block.set_weights(self._weights)
        return block

    def compression(self, pulses: layout, max_length: int = 0, **where: Any) -> radar_block:
        block = super().compression(pulses, max_length or self.max_length, **where)
        return self._keep("compression", block)

    def stream_ddc(self, **where: Any) -> blocks.stream_ddc:
        """The [ddc] for a plain stream of this radar's samples."""
        ddc, pulses = self.description.ddc, self.pulses
        assert ddc is not None
        mixing = (pulses.sample_rate, ddc.if_frequency, ddc.decimation, self.stream_type)
        designs_beats = self.sweep != "none" and ddc.taps is None
        taps = [] if designs_beats else self.layouts["ddc"].range.ddc
        band = (ddc.bandwidth or 0.0, taps, pulses.channels, self.sweep)
        return blocks.stream_ddc(*mixing, *band, **where)

    def mti(self, profiles: layout, **where: Any) -> blocks.mti:
        """The [mti] as a block of its own, for `mtd_after_mti`."""
        mti = self.description.mti
        assert mti is not None
        taps: Any = [] if mti.taps is None else load_array(mti, "taps")
        return blocks.mti(profiles, mti.pulses or len(taps), taps, **where)

    def mtd_after_mti(self, profiles: layout, **where: Any) -> radar_block:
        return self._but(mti=None).mtd(profiles, **where)

    def cfar(self, maps: layout, **options: Any) -> blocks.cfar:
        radar, share = self, maps.share
        if share.whole_cells:
            # Lanes divide the capacity, so that a joined report has the size that GRC was told.
            whole = self.layouts["cfar"]
            begin, end = (
                whole.capacity * min(cell, whole.cells) // whole.cells
                for cell in (share.own_begin, share.own_end)
            )
            radar = self._but(cfar=replace(self.description.cfar, capacity=max(end - begin, 1)))
        return self._keep("cfar", Radar.cfar(radar, maps, **options))

    def clutter_map(self, maps: layout, **where: Any) -> blocks.clutter_map:
        block = self._keep("clutter_map", super().clutter_map(maps, **where))
        block.set_frozen(self._frozen)
        return block

    def plot_extractor(self, detections: layout, **where: Any) -> blocks.plot_extractor:
        return self._keep("plot_extractor", super().plot_extractor(detections, **where))

    def set_pfa(self, pfa: float) -> None:
        """The CFAR's false-alarm probability."""
        change_all(self._made["cfar"], lambda block: block.set_pfa(pfa), NEXT_CPI)
        self.description = replace(self.description, cfar=replace(self.description.cfar, pfa=pfa))

    def set_weights(self, weights: Any) -> None:
        if self.description.beamformer is None:
            raise ValueError("weights can't be set, as the radar has no beamformer")
        change_all(self._made["beamformer"], lambda block: block.set_weights(weights), NEXT_CPI)
        self._weights = weights

    def set_frozen(self, frozen: bool) -> None:
        """Stops or resumes the learning of any clutter map."""
        change_all(self._made["clutter_map"], lambda block: block.set_frozen(frozen), NEXT_CPI)
        self._frozen = frozen

    def set_waveform(self, waveform: blocks.waveform) -> None:
        """Switches the transmitters, and the receiver at the same CPI."""
        check_waveform_can_change(self)
        # A spare filter judges the waveform, and sizes the blocks that are made later.
        spare = Radar.compression(
            self, self.input_of("compression"), self.max_length, backend="cpu"
        )

        def setters() -> None:
            followers = [*self._made["cfar"], *self._made["plot_extractor"]]
            change_waveform(waveform, [spare, *self._made["compression"]], followers, NEXT_CPI)
            change_all(self._made["transmitter"], lambda b: b.set_waveform(waveform), NEXT_CPI)

        blocks.change_together(setters)
        self.max_length = self.input_of("compression").cells - spare.output_layout().cells + 1
        self.waveform = waveform
