# SPDX-License-Identifier: GPL-3.0-or-later
"""A Radar that passes changes on to the blocks that it has made."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from weakref import WeakSet

from gnuradio import gr

from .. import gpuradar_python as blocks
from ..description.sources import Simulation
from ..gpuradar_python import layout, radar_block
from ..keys.reader import Table, plain
from ..pipeline.pacing import in_real_time
from ..pipeline.radar import Radar
from ..pipeline.setters import Setters, change, stage_with
from ..pipeline.values import scene_of


def attempt(setter: Callable[..., Any], *values: Any) -> None:
    """Calls a setter for a slider, unless the value is None. A refusal is only logged, because Qt
    ends the program at an exception. A function among the values is called for its result."""
    try:
        made = [value() if callable(value) else value for value in values]
        if all(value is not None for value in made):
            setter(*made)
    except ValueError as refusal:
        gr.logger("gpuradar").warn(f"{refusal}; the setting stays as it was")


class LiveRadar(Radar, Setters):
    """The value of GRC's Radar block.

    A setter reaches the blocks that exist and those made later, and leaves all sizes as they are.
    `set_waveform` also switches the transmitters, at the same CPI.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._made: defaultdict[str, WeakSet[Any]] = defaultdict(WeakSet)
        self._settings: dict[str, Any] = {}  # by setter, for the blocks that are made later
        super().__init__(*arguments, **options, closed_loop=True)

    def __repr__(self) -> str:
        """Short, since GRC writes it on every block."""
        return f"{self.pulses.channels} × {self.pulses.rows} × {self.pulses.cells}"

    def block(self, name: str, given: Any, **options: Any) -> Any:
        if name == "cfar" and given.share.whole_cells:
            options["capacity"] = self._share_of_capacity(given)
        block = super().block(name, given, **options)
        if block is not None:
            self._made[name].add(block)
            if (setter := self.stages[name].setter) and setter.name in self._settings:
                getattr(block, setter.name)(self._settings[setter.name])
        return block

    def _share_of_capacity(self, maps: layout) -> int:
        """A lane's share of CFAR's capacity, so that a joined report has the size GRC expects."""
        whole = self.shapes["cfar"]
        begin, end = (
            whole.capacity * min(cell, whole.cells) // whole.cells
            for cell in (maps.share.own_begin, maps.share.own_end)
        )
        return max(end - begin, 1)

    def made_for(self, name: str, **where: Any) -> radar_block:
        """A stage's block, for the input that it has in this radar."""
        return self.block(name, self.input_of(name), **where)

    def adapted(self) -> blocks.adapted_weights | None:
        """The newest weights of the adaptive blocks that it has made."""
        finders = [*self._made["mvdr_weights"], *self._made["stap_weights"]]
        newest = (each for each in (block.adapted() for block in finders) if each.values.size)
        return max(newest, key=lambda each: each.cpi, default=None)

    def made(self, name: str) -> list[Any]:
        """The blocks of a stage that this radar has made so far."""
        return list(self._made[name])

    def transmitter(self, block: Any) -> Any:
        """Has a block with a set_waveform(waveform) follow this radar's. Returns the block."""
        self._made["transmitter"].add(block)
        return block

    def source(self, *arguments: Any, **options: Any) -> radar_block:
        block = super().source(*arguments, **options)
        usrp = self.description.usrp
        if self.description.simulation:
            self._made["simulator"].add(block)
        sends = self.description.simulation or (usrp and usrp.transmit)
        return self.transmitter(block) if sends else block

    def paced_source(self) -> Any:
        """The source, which keeps to real time if it is a simulation or a recording."""
        return in_real_time(self.source(paced=True), self)

    def stream_ddc(self, **where: Any) -> blocks.stream_ddc:
        """The [ddc] for a plain stream of this radar's samples."""
        ddc, pulses = self.description.ddc, self.pulses
        assert ddc is not None
        mixing = (pulses.sample_rate, ddc.if_frequency, ddc.decimation, self.stream_type)
        designs_beats = self.sweep != "none" and ddc.taps is None
        taps = [] if designs_beats else self.layouts["ddc"].range.ddc
        band = (ddc.bandwidth or 0.0, taps, pulses.channels, self.sweep)
        return blocks.stream_ddc(*mixing, *band, **where)

    def mtd_after_mti(self, profiles: layout, **where: Any) -> radar_block:
        return self.but(description=self.description.but(mti=None)).mtd(profiles, **where)

    def set_frozen(self, frozen: bool, at_cpi: int = blocks._NEXT_CPI) -> int:
        """Freezes or thaws the clutter map, if there is one. GRC calls it either way."""
        return super().set_frozen(frozen, at_cpi) if "clutter_map" in self.stages else 0

    def set_scene(self, *tables: Mapping[str, Any]) -> None:
        """Takes any targets and clutter of these [simulation] tables, of which the later wins."""
        given = self.description.simulation
        if given is None:
            return
        lists = {key: t[key] or [] for t in tables for key in ("targets", "clutter") if key in t}
        changed = Table(Simulation).read(plain(given) | lists, "[simulation]", Path.cwd())
        if changed == given:
            return
        scene = scene_of(self.description.but(simulation=changed))
        for simulator in self.made("simulator"):
            simulator.set_scene(scene.targets, scene.clutters)
        self.description = self.description.but(simulation=changed)

    def _change(self, setter: str, value: Any, at_cpi: int) -> int:
        if setter == "set_waveform":
            return self._change_waveform(value, at_cpi)
        first = change(self, self._made, setter, value, at_cpi)
        if setter == "set_pfa":  # so that a later block solves its multipliers only once
            self.description = self.description.but(cfar=replace(self.description.cfar, pfa=value))
        else:
            self._settings[setter] = value
        return first

    def _change_waveform(self, waveform: blocks.waveform, at_cpi: int) -> int:
        # A spare filter judges the waveform, and sizes the blocks that are made later.
        name = stage_with("set_waveform", self).name
        spare = self.block(name, self.input_of(name), backend="cpu")

        def setters() -> None:
            change(self, self._made, "set_waveform", waveform, at_cpi)
            for transmitter in list(self._made["transmitter"]):
                transmitter.set_waveform(waveform)

        first = blocks.change_together(setters, at_cpi)
        self.max_length = self.input_of(name).cells - spare.output_layout().cells + 1
        self.waveform = waveform
        return first
