# SPDX-License-Identifier: GPL-3.0-or-later
"""A described radar: its layouts, and the block for each of its stages."""

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import replace
from functools import cached_property, partial
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeVar

from .. import gpuradar_python as blocks
from ..description import Description, check_radar, load_description
from ..description.units import checking_units
from ..gpuradar_python import layout, radar_block
from ..radio.calibration import load_calibration
from ..recordings import Recording, fitted, resolve, streamed_part
from ..recordings.source import recording_source
from ..stages.stage import DETECTIONS, MAPS, PLOTS, SAMPLES, TARGETS, TRACKS, Place, Stage
from ..stages.table import STAGES
from ..support.errors import InputError
from .planning import section, telling_if_slow
from .values import antenna_of, scene_of, waveform_of

if TYPE_CHECKING:
    from ..radio.usrp import UsrpSource

DescriptionSource = Description | Mapping[str, Any] | str | PathLike[str]
AnyRadar = TypeVar("AnyRadar", bound="Radar")


def _stored_type(recording: Recording, description: Description) -> str:
    # The DDC reads 16-bit samples itself, which saves a pass over floats.
    if description.ddc and recording.datatype[1:4] == "i16":
        return "complex_int16" if recording.is_complex else "int16"
    return "complex64" if recording.is_complex else "float32"


class Radar:
    """A checked description.

    Each stage in the table is a method, such as `cfar(maps, backend="cpu")`, which makes its block
    for an input layout, or gives None if the stage is off.

    `sample_type` and `gated` say what will be fed to a description that has no source. `waveform`
    takes the place of the described one, and `max_length` is the samples, after any DDC, in the
    longest that will be set. With `closed_loop`, a simulation's samples go only to this radar.
    """

    description: Description
    pulses: layout  # what the framer gives. With several PRFs, each framer gives an entry() of it

    def __init__(
        self,
        description: DescriptionSource,
        sample_type: str = "complex64",
        gated: bool = True,
        *,
        waveform: blocks.waveform | None = None,
        max_length: int = 0,
        closed_loop: bool = False,
    ) -> None:
        self.description, self.recording = resolve(load_description(description))
        described, recording = self.description, self.recording
        self.max_length, self.processing_rate = max_length, described.processing_rate
        # The transmitters that have a pulse each in the source, and not channels of their own.
        self._pulse_turns = recording.turns if recording else 1
        if described.usrp or not (gated or recording or described.simulation):
            self._pulse_turns = described.transmitters
        stated = [k for k in ("sample_rate", "carrier_frequency") if getattr(recording, k, None)]
        with checking_units(described, stated):
            check_radar(described)
            with section("waveform"):
                self.waveform = waveform or waveform_of(described.waveform, self.processing_rate)
            with section("antenna"):
                self.antenna = antenna_of(described.antenna)
            self._take_samples(sample_type, gated, closed_loop)
            with section("waveform"):
                self.waveform.check_turns(self.pulses)
            # The stages of this mode, and those of them that are on.
            self.table = [stage for stage in STAGES if stage.mode in (None, described.radar.mode)]
            self.stages = {
                s.name: s for s in self.table if getattr(described, s.title) and s.is_on(self)
            }
            self.shapes = self._walk(self._shape)
            if described.input and recording:
                self.recording = fitted(recording, described, self.waveform, self._system_delay)
                if len(self.recording.cpi_carriers) > 1:
                    self.pulses = self._pulses(self.pulses.type)
                    self.shapes = self._walk(self._shape)

    def _take_samples(self, sample_type: str, gated: bool, closed_loop: bool) -> None:
        """Works out what the source gives, and the pulses that the framer makes of it."""
        described, ddc = self.description, self.description.ddc
        radar = described.radar.by_pulse(self._pulse_turns)
        self.format = ""  # of the stream that the framer takes, if not the layout's own
        if described.input and self.recording:
            sample_type, gated = _stored_type(self.recording, described), described.input.gated
            self.format = self.recording.format
        elif described.simulation:
            sample_type, gated = described.simulation.sample_type, True
        elif described.usrp:
            sample_type, gated = "complex_int16", False
        self.stream_type, self._gated = sample_type, gated
        self._check_pause()
        # A simulation has no hardware to correct.
        path = None if described.simulation else radar.calibration
        self._calibrations = [load_calibration(path, each) for each in radar.entries if path]
        self.calibration = self._calibrations[0] if self._calibrations else None
        corrected = any(each.corrections() for each in self._calibrations)
        if (corrected or not ddc) and sample_type.endswith("int16"):
            self.format = self.format or ("ri16_le" if sample_type == "int16" else "ci16_le")
            sample_type = "float32" if sample_type == "int16" else "complex64"
        self._system_delay = self.calibration.delay if self.calibration else 0.0
        if closed_loop and described.simulation and ddc and radar.mode == "pulsed":
            # Behind a DDC a pulse lags its replica, and compression moves the range axis by that.
            # The simulator sends that much earlier, so cells lie where they would with no DDC.
            self._system_delay = -self.waveform.ddc_lag(self.processing_rate, ddc.decimation)
        self.pulses = self._pulses(sample_type)

    def _check_pause(self) -> None:
        """Refuses a frame_period for samples that go on through the pause."""
        given, recording = self.description.input, self.recording
        in_frames = self._gated or (recording and "frame" in (recording.axes or ()))
        has_sync = given and given.sync_channel is not None
        if self.description.radar.pause and (has_sync or not in_frames):
            raise InputError(
                "[radar] frame_period is for frames that are stored without the pause between "
                "them, but this source is a continuous stream; remove it"
            )

    def _pulses(self, sample_type: str) -> layout:
        radar, recording = self.description.radar.by_pulse(self._pulse_turns), self.recording
        carriers = recording.cpi_carriers if recording and len(recording.cpi_carriers) > 1 else ()
        with section("radar"):
            pulses = layout.pulses(
                radar.sample_rate,
                radar.prf,
                radar.pulses_per_cpi,
                radar.samples_per_pulse,
                recording.channels if recording else radar.channels,
                radar.carrier_frequency or (carriers[0][1] if carriers else 0.0),
                radar.window_delay,
                sample_type,
                self._gated,
                self._system_delay,
            )
            pulses = pulses.in_frames(radar.frame_period or 0.0).at_wave_speed(radar.wave_speed)
            if radar.round:
                pulses = pulses.in_turn(*zip(*radar.round, strict=True), radar.carriers)
            return pulses.retuned(carriers)

    def entries(self: AnyRadar) -> list[AnyRadar]:
        """A radar for each entry of the lists that CPIs take in turn, with that share of the CPIs.

        The first is this one, whose final reports are those of all PRFs.
        """
        return [self, *map(self._entry, range(1, self.pulses.entries))]

    def _entry(self: AnyRadar, index: int) -> AnyRadar:
        described, waveform = self.description, self.waveform
        other = self.but(
            description=described.but(waveform=described.waveform.sent_in(index)),
            waveform=waveform if waveform.changes_by_pulse else waveform.entry(index),
            pulses=self.pulses.entry(index),
        )
        if self._calibrations:
            other.calibration = self._calibrations[index]
            other._system_delay = other.calibration.delay
            other.pulses = other._pulses(self.pulses.type).entry(index)
        other.shapes = other._walk(other._shape)
        return other

    def but(self: AnyRadar, **attributes: Any) -> AnyRadar:
        """A copy with these attributes changed."""
        changed = copy(self)
        vars(changed).pop("layouts", None)
        vars(changed).update(attributes)
        return changed

    def up_to_plots(self: AnyRadar) -> AnyRadar:
        """A copy without the stages that make targets and tracks."""
        return self.but(stages={n: s for n, s in self.stages.items() if s.place is not Place.LAST})

    def without(self: AnyRadar, stage: str) -> AnyRadar:
        """A copy in which a stage is off."""
        made = self.but(stages={name: each for name, each in self.stages.items() if name != stage})
        made.shapes = made._walk(made._shape)
        return made

    def unconverted(self: AnyRadar) -> AnyRadar:
        """A copy whose framer leaves 16-bit samples for the range FFT to convert, if it can.

        That halves the bytes between them, and changes no result.
        """
        stored = self.recording.datatype[1:4] if self.recording else self.format[1:4]
        can = self.description.radar.mode == "fmcw" and not {"ddc", "blanker"} & set(self.stages)
        if not can or stored != "i16" or any(each.corrections() for each in self._calibrations):
            return self
        made = self.but(
            pulses=self._pulses("complex_int16" if self.pulses.type == "complex64" else "int16")
        )
        made.shapes = made._walk(made._shape)
        return made

    def sketch(self: AnyRadar) -> AnyRadar:
        """A copy that never designs a filter: its `layouts` have only the right sizes and axes."""
        return self.but(layouts=self.shapes)

    def description_as_used(self, maps: layout) -> Description:
        """With the defaults that follow the waveform written out, for CFAR on `maps`."""
        if self.waveform.entries > 1:  # each has its own
            return self.description
        compression, cfar = self.description.pulse_compression, self.description.cfar.on(maps)
        if compression.window == "auto" and compression.filter == "matched":
            compression = replace(compression, window=self.waveform.usual_window())
        return self.description.but(pulse_compression=compression, cfar=cfar)

    @property
    def radio_format(self) -> str:
        """UHD's name for the samples that the radar is fed."""
        if not self.stream_type.startswith("complex"):
            raise InputError(f"the sample type is {self.stream_type}, but a radio's is complex")
        return "sc16" if self.stream_type == "complex_int16" else "fc32"

    @property
    def if_frequency(self) -> float:
        """Where echoes lie in the samples that the radar is fed, in Hz."""
        return self.description.ddc.if_frequency if self.description.ddc else 0.0

    @property
    def sweep(self) -> str:
        """As a DDC takes it: which side of the IF has the beats."""
        described = self.description
        on_both = described.waveform.sweep == "triangle" or described.pulse_compression.dechirp
        if described.radar.mode != "fmcw" or on_both:
            return "none"
        return "up" if self.waveform.bandwidth > 0 else "down"

    @property
    def turns(self) -> int:
        """The pulses in a row that the framer gives, which are to be channels of their own."""
        return self._pulse_turns * (2 if self.description.waveform.sweep == "triangle" else 1)

    @property
    def used_lanes(self) -> tuple[int, ...]:
        """The framer's channels that hold a receiver, if not all do."""
        return self.recording.lanes if self.recording else ()

    @property
    def start_cpi(self) -> int:
        return self.description.input.start_cpi if self.description.input else 0

    @property
    def interleave(self) -> str:
        return self.recording.interleave if self.recording else "ports"

    @property
    def wired(self) -> list[Stage]:
        """The stages that the reports depend on, in order."""
        needed, wanted = [], {PLOTS, DETECTIONS, TARGETS, TRACKS}
        for stage in reversed(self.stages.values()):
            if stage.writes in wanted:
                needed.append(stage)
                wanted |= set(stage.reads)
        return needed[::-1]

    @cached_property
    def layouts(self) -> dict[str, layout]:
        """What each stage gives, and the final "maps", "detections", "plots", "targets" and
        "tracks".

        A stage that is off, and that only changes its bus, gives what it is given.
        """

        def output(stage: Stage, given: Any) -> layout:
            if stage.designs(self):
                return self._make(stage, given, backend="cpu").output_layout()
            return self._shape(stage, given)

        return self._walk(output)

    def input_of(self, stage: str) -> Any:
        """The layout that a stage takes, or a list of them if it reads several buses."""
        inputs = {}

        def note(each: Stage, given: Any) -> layout:
            inputs[each.name] = given
            return self.layouts[each.name]

        self._walk(note, off=note)
        return inputs[stage]

    def _walk(
        self,
        on: Callable[[Stage, Any], layout],
        off: Callable[[Stage, Any], layout] = lambda _, given: given,
    ) -> dict[str, layout]:
        """Each stage's output, as these functions of it and its input give it."""
        buses, outputs = {SAMPLES: self.pulses.entry(self.pulses.share.cpi_first)}, {}

        def add(stage: Stage) -> None:
            is_on = stage.name in self.stages
            if is_on or stage.reads == (stage.writes,):
                given = [buses[bus] for bus in stage.reads]
                output = (on if is_on else off)(stage, given if len(given) > 1 else given[0])
                outputs[stage.name] = buses[stage.name] = buses[stage.writes] = output

        for stage in self.table:
            if stage.place is not Place.LAST:
                add(stage)
        if self.pulses.share.cpi_step == 1:  # not one PRF's radar
            if others := [radar.shapes for radar in self.entries()[1:]]:
                for bus in (DETECTIONS, PLOTS):
                    buses[bus] = blocks.cpi_merger.shape([buses[bus], *(o[bus] for o in others)])
            for stage in self.table:
                if stage.place is Place.LAST:
                    add(stage)
        last = (MAPS, DETECTIONS, PLOTS, TARGETS, TRACKS)
        return outputs | {bus: buses[bus] for bus in last if bus in buses}

    def _shape(self, stage: Stage, given: Any) -> layout:
        with section(stage.title):
            call: Any = stage.call(self, given)
            return call.func.shape(*call.args, **call.keywords)

    def _make(self, stage: Stage, given: Any, **options: Any) -> Any:
        with section(stage.title), telling_if_slow(stage.planning):
            block = stage.call(self, given)(**options)
        stage.set_up(self, block)
        return block

    def block(self, name: str, given: Any, **options: Any) -> Any:
        """A stage's block, or None if it is off. `options` are more of the block's keywords."""
        return self._make(self.stages[name], given, **options) if name in self.stages else None

    def __getattr__(self, name: str) -> Any:
        if all(stage.name != name for stage in STAGES):
            raise AttributeError(f"'Radar' object has no attribute '{name}'")
        return partial(self.block, name)

    def source(self, paced: bool = False, **where: Any) -> radar_block:
        """The block of the [input], [simulation] or [usrp], with an output per framer input.

        `where` places a simulator. The other sources run on the host.
        """
        if self.description.usrp:
            return self.usrp_source(self.pulses)
        if self.recording:
            part = streamed_part(self.description, self.recording)
            return recording_source(part, self.pulses.sample_rate, backend="cpu")
        simulation = self.description.simulation
        if simulation is None:
            raise InputError("the description has no source; add [input], [simulation] or [usrp]")
        with section("simulation"):
            pulses, scene = self._pulses(self.stream_type), self.scene()
            return blocks.simulator(
                pulses, self.waveform, scene, self.antenna, simulation.cpis, paced, **where
            )

    def scene(self) -> blocks.scene:
        """What the [simulation] shows."""
        return scene_of(self.description)

    def usrp_source(self, pulses: layout) -> "UsrpSource":
        """Opens the radio. Nothing is sent or received until the flowgraph starts."""
        try:
            from ..radio.usrp import UsrpSource
        except ImportError as error:
            raise InputError(f"[usrp] needs gr-uhd, which didn't load: {error}") from None
        with section("usrp"):
            return UsrpSource(self.description, pulses, self.waveform)
