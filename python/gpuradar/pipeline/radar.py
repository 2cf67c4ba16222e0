# SPDX-License-Identifier: GPL-3.0-or-later
"""A described radar: its layouts, and the block for each of its stages."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

from .. import gpuradar_python as blocks
from ..description import Cfar, Description, Input, Waveform, load_array, load_description
from ..gpuradar_python import layout, radar_block
from ..radio.calibration import load_calibration
from ..recordings import Recording, resolve, streamed_part
from ..recordings.source import recording_source
from ..support.errors import InputError
from .values import antenna_of, scene_of, waveform_of

if TYPE_CHECKING:
    from ..radio.usrp import UsrpSource

DescriptionSource = Description | Mapping[str, Any] | str | PathLike[str]


@contextmanager
def _section(name: str) -> Iterator[None]:
    """Tells which section a block's refusal is about."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"[{name}] {error}") from None


def _stored_type(recording: Recording, description: Description) -> str:
    # The DDC reads 16-bit samples itself, which saves a pass over floats.
    if description.ddc and recording.datatype[1:4] == "i16":
        return "complex_int16" if recording.is_complex else "int16"
    return "complex64" if recording.is_complex else "float32"


class Radar:
    """A checked description. Each stage's method makes its block for an input layout.

    `where` is a block's placement: backend, device and lane. `sample_type` and `gated` say what
    will be fed to a description that has no source.
    """

    def __init__(
        self, description: DescriptionSource, sample_type: str = "complex64", gated: bool = True
    ) -> None:
        real = not sample_type.startswith("complex")
        self.description, self.recording = resolve(load_description(description), real_samples=real)
        given, radar, ddc = self.description.input, self.description.radar, self.description.ddc
        self.format = ""  # of the stream that the framer takes, if not the layout's own
        if given and self.recording:
            sample_type, gated = _stored_type(self.recording, self.description), given.gated
            self.format = self.recording.datatype
        elif self.description.simulation:
            sample_type, gated = self.description.simulation.sample_type, True
        elif self.description.usrp:
            sample_type, gated = "complex_int16", False
        self.stream_type = sample_type
        # A simulation has no hardware to correct.
        path = None if self.description.simulation else radar.calibration
        self.calibration = load_calibration(path, radar) if path else None
        self._gains = self.calibration.corrections() if self.calibration else []
        if (self._gains or not ddc) and sample_type.endswith("int16"):
            self.format = self.format or ("ri16_le" if sample_type == "int16" else "ci16_le")
            sample_type = "float32" if sample_type == "int16" else "complex64"
        self._gated = gated
        self._system_delay = self.calibration.delay if self.calibration else 0.0
        self.pulses = self._pulses(sample_type)
        assert radar.sample_rate
        self.processing_rate = radar.sample_rate / (ddc.decimation if ddc else 1)
        self.waveform = self.waveform_of(self.description.waveform)
        with _section("antenna"):
            self.antenna = antenna_of(self.description.antenna)

    def _pulses(self, sample_type: str) -> layout:
        radar = self.description.radar
        with _section("radar"):
            return layout.pulses(
                radar.sample_rate,
                radar.prf,
                radar.pulses_per_cpi,
                radar.samples_per_pulse,
                radar.channels,
                radar.carrier_frequency or 0.0,
                radar.window_delay,
                sample_type,
                self._gated,
                self._system_delay,
            )

    def without_simulated_lag(self) -> "Radar":
        """For a simulation whose samples go only to its own chain. Call it before `layouts`.

        Behind a DDC a pulse lags its replica, and compression moves the range axis by that. The
        simulator now sends that much earlier, so its cells lie where they would with no DDC.
        """
        described = self.description
        if described.simulation and described.ddc and described.radar.mode == "pulsed":
            decimation = described.ddc.decimation
            self._system_delay = -self.waveform.ddc_lag(self.processing_rate, decimation)
            self.pulses = self._pulses(self.pulses.type)
        return self

    def cfar_as_used(self, maps: layout) -> Cfar:
        """[cfar] with the counts that its window has on `maps`."""
        given, keys = (
            self.description.cfar,
            ("train_range", "guard_range", "train_doppler", "guard_doppler"),
        )
        counts = blocks.cfar.window_cells(maps, *(getattr(given, key) for key in keys))
        return replace(given, **dict(zip(keys, counts, strict=True)))

    def description_as_used(self, maps: layout) -> Description:
        """With the defaults that follow the waveform written out, for CFAR on `maps`."""
        compression, cfar = self.description.pulse_compression, self.cfar_as_used(maps)
        if compression.window == "auto" and compression.filter == "matched":
            compression = replace(compression, window=self.waveform.usual_window())
        return replace(self.description, pulse_compression=compression, cfar=cfar)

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
        if self.description.radar.mode != "fmcw":
            return "none"
        return "up" if self.waveform.bandwidth > 0 else "down"

    @property
    def start_cpi(self) -> int:
        return self.description.input.start_cpi if self.description.input else 0

    def waveform_of(self, section: Waveform) -> blocks.waveform:
        with _section("waveform"):
            return waveform_of(section, self.processing_rate)

    @property
    def order(self) -> tuple[str, ...]:
        """The stages up to "mtd", in the order that samples pass them."""
        if self.description.radar.mode == "fmcw":
            # A beat may be real, and has the conjugate phase, which would mirror beams.
            return ("framer", "ddc", "compression", "beamformer", "mtd")
        return ("framer", "ddc", "beamformer", "compression", "mtd")

    def feeder(self, stage: str) -> str:
        """The stage before one of those in `order`."""
        return self.order[self.order.index(stage) - 1]

    def input_of(self, stage: str) -> layout:
        return self.layouts[self.feeder(stage)]

    @cached_property
    def layouts(self) -> dict[str, layout]:
        """What each stage gives, up to "mtd". A stage that is off gives what it is given."""
        given = {"framer": self.pulses}
        stream = self.pulses
        for name in self.order[1:]:
            block = getattr(self, name)(stream, backend="cpu")
            stream = given[name] = block.output_layout() if block else stream
        return given

    def source(self, paced: bool = False) -> radar_block:
        """The block of the [input], [simulation] or [usrp], with an output per framer input."""
        if self.description.usrp:
            return self.usrp_source(self.pulses)
        if self.recording:
            part = streamed_part(self.description, self.recording)
            return recording_source(part, self.pulses.sample_rate, backend="cpu")
        simulation = self.description.simulation
        if simulation is None:
            raise InputError("the description has no source; add [input], [simulation] or [usrp]")
        with _section("simulation"):
            pulses, scene = self._pulses(self.stream_type), scene_of(self.description)
            return blocks.simulator(
                pulses, self.waveform, scene, self.antenna, simulation.cpis, paced, backend="cpu"
            )

    def usrp_source(self, pulses: layout) -> "UsrpSource":
        """Opens the radio. Nothing is sent or received until the flowgraph starts."""
        try:
            from ..radio.usrp import UsrpSource
        except ImportError as error:
            raise InputError(f"[usrp] needs gr-uhd, which didn't load: {error}") from None
        with _section("usrp"):
            return UsrpSource(self.description, pulses, self.waveform)

    def framer(self, pulses: layout, **where: Any) -> blocks.pulse_framer:
        recording, given = self.recording, self.description.input or Input()
        with _section("radar"):
            framer = blocks.pulse_framer(
                pulses,
                self.format,
                recording.interleave if recording else "ports",
                recording.swap_iq if recording else False,
                self._gains,
                first_cpi=given.start_cpi,
                cpis=(self.description.usrp or given).cpis or 0,
                **where,
            )
        if recording:
            framer.set_time_origin(0.0)
        return framer

    def ddc(self, pulses: layout, **where: Any) -> blocks.ddc | None:
        ddc = self.description.ddc
        if ddc is None:
            return None
        taps: Any = [] if ddc.taps is None else load_array(ddc, "taps")
        # A chirp says what must pass. Other signals reach past their nominal bandwidth.
        chirped = self.description.radar.mode == "pulsed" and self.description.waveform.bandwidth
        bandwidth = ddc.bandwidth or abs(chirped or 0.0)
        with _section("ddc"):
            mixing = (pulses, ddc.if_frequency, ddc.decimation)
            return blocks.ddc(*mixing, bandwidth, taps, ddc.phase, self.sweep, **where)

    def beamformer(self, pulses: layout, **where: Any) -> blocks.beamformer | None:
        beams = self.description.beamformer
        if beams is None:
            return None
        weights: Any = [] if beams.weights is None else load_array(beams, "weights")
        with _section("beamformer"):
            return blocks.beamformer(
                pulses,
                beams.spacing or 0.0,
                beams.angles_deg,
                beams.window,
                beams.sidelobe_db,
                weights,
                **where,
            )

    def compression(self, pulses: layout, max_length: int = 0, **where: Any) -> radar_block:
        """Pulse compression or, in FMCW mode, the range FFT."""
        given = self.description.pulse_compression
        with _section("pulse_compression"):
            if self.description.radar.mode == "fmcw":
                window = self.waveform.usual_window() if given.window == "auto" else given.window
                return blocks.range_fft(pulses, self.waveform, window, given.sidelobe_db, **where)
            shaping = (given.window, given.sidelobe_db, given.taps or 0, given.main_lobe or 0)
            return blocks.pulse_compression(pulses, self.waveform, *shaping, max_length, **where)

    def mtd(self, profiles: layout, **where: Any) -> radar_block:
        """MTD, with any [mti] as its own canceller."""
        mtd, mti = self.description.mtd, self.description.mti
        options = {"sidelobe_db": mtd.sidelobe_db, "bins": mtd.bins, **self._map_type(), **where}
        if mti:
            options["canceller_pulses"] = mti.pulses or 0
            options["canceller_taps"] = [] if mti.taps is None else load_array(mti, "taps")
        with _section("mtd"):
            if mtd.method == "fft":
                return blocks.mtd(self._searching(profiles), mtd.window, **options)
            return blocks.mtd_fir(
                self._searching(profiles),
                mtd.clutter_width_mps or 0.0,
                mtd.clutter_to_noise_db,
                matrix=[] if mtd.matrix is None else load_array(mtd, "matrix"),
                **options,
            )

    def slow_mtd(self, profiles: layout, **where: Any) -> radar_block:
        """The clutter map's input: the bins near zero Doppler, with no clutter cancelled."""
        mtd, clutter_map = self.description.mtd, self.description.clutter_map
        assert clutter_map and mtd.bins
        kept = min(clutter_map.doppler_bins + 1, mtd.bins // 2)  # one more, to interpolate
        # With fewer bins than pulses, taps that only delay pick the CPI's middle pulses.
        spare = max(profiles.rows - mtd.bins, 0)
        with _section("clutter_map"):
            return blocks.mtd(
                self._searching(profiles),
                mtd.window,
                mtd.sidelobe_db,
                mtd.bins,
                canceller_taps=[float(tap == spare // 2) for tap in range(spare + 1)],
                central_bins=kept,
                **self._map_type(),
                **where,
            )

    def _searching(self, profiles: layout) -> layout:
        return profiles.searching(1) if self.description.monopulse else profiles

    def _map_type(self) -> dict[str, Any]:
        return {"output": "complex" if self.description.monopulse else "power"}

    def cfar(self, maps: layout, **options: Any) -> blocks.cfar:
        """`options` may also ask for the mask and threshold outputs."""
        cfar = self.description.cfar
        counts = (cfar.train_range, cfar.guard_range, cfar.train_doppler, cfar.guard_doppler)
        rest = (cfar.multiplier, cfar.os_rank, cfar.capacity or 0)
        with _section("cfar"):
            return blocks.cfar(maps, cfar.kind, cfar.pfa, *counts, *rest, **options)

    def clutter_map(self, maps: layout, **where: Any) -> blocks.clutter_map:
        given = self.description.clutter_map
        assert given is not None
        with _section("clutter_map"):
            return blocks.clutter_map(
                maps,
                given.pfa,
                given.weight,
                given.doppler_bins,
                given.censor_scans,
                given.freeze_after_scans or 0,
                self.antenna,
                self.description.cfar.capacity or 0,
                **where,
            )

    def plot_extractor(self, detections: layout, **where: Any) -> blocks.plot_extractor:
        plots = self.description.plots
        with _section("plots"):
            return blocks.plot_extractor(
                detections, plots.resolve_db, plots.reject_sidelobes, self.antenna, **where
            )

    def monopulse(self, plots: layout, **where: Any) -> blocks.monopulse | None:
        given = self.description.monopulse
        if given is None:
            return None
        with _section("monopulse"):
            return blocks.monopulse(
                plots,
                given.azimuth_slope or 0.0,
                given.elevation_slope or 0.0,
                given.azimuth_curve or [],
                given.elevation_curve or [],
                self._ratio_factor(given.azimuth_calibration),
                self._ratio_factor(given.elevation_calibration),
                **where,
            )

    def _ratio_factor(self, calibration: complex) -> complex:
        """What a factor on a difference channel does to its ratio in the maps."""
        described = self.description
        if described.simulation and not described.beamformer:  # it has no hardware to correct
            return 1 + 0j
        before_range_fft = described.radar.mode == "fmcw" and not described.beamformer
        return calibration.conjugate() if before_range_fft else calibration
