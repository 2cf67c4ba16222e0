# SPDX-License-Identifier: GPL-3.0-or-later
"""The sections that describe the radar and its stages."""

import math
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated

from ..keys.reader import Section, When, when, without
from ..keys.values import (
    Array,
    Choice,
    Complex,
    Curve,
    File,
    Flag,
    Number,
    Several,
    Time,
    Whole,
    refusal,
)
from ..support import limits
from ..support.errors import InputError

Taps = tuple[float, ...] | Path | None
Rows = tuple[tuple[complex, ...], ...] | Path | None
Points = tuple[tuple[float, float], ...] | None

LEVELLED_WINDOWS = ("kaiser", "taylor", "chebyshev")
WINDOWS = ("rect", "hamming", "hann", "blackman_harris", *LEVELLED_WINDOWS)
WINDOW = Choice(*WINDOWS)
LEVELLED = when("window", *LEVELLED_WINDOWS)
SIDELOBES = Number(13, 200, "dB")
PFA = Number(1e-15, 0.5)
AZIMUTH = Number(-360, 360, "degrees")
ELEVATION = Number(-90, 90, "degrees")
CODES = ("barker", "frank", "p4")
BARKER_LENGTHS = (2, 3, 4, 5, 7, 11, 13)


@dataclass(frozen=True, kw_only=True)
class Radar(Section):
    mode: Annotated[str, Choice("pulsed", "fmcw")] = "pulsed"
    sample_rate: Annotated[float | None, Number(*limits.SAMPLE_RATES, "Hz")] = None
    carrier_frequency: Annotated[float | None, Number(1, limits.FREQUENCY, "Hz")] = None
    prf: Annotated[float, Number(1e-3, 1e10, "Hz")]
    pulses_per_cpi: Annotated[int, Whole(1, limits.ROWS)]
    samples_per_pulse: Annotated[int, Whole(1, limits.CELLS)]
    window_delay: Annotated[float, Number(0, 1e5, "s")] = 0.0
    channels: Annotated[int | None, Whole(1, limits.CHANNELS)] = None
    calibration: Annotated[Path | None, File()] = None


@dataclass(frozen=True, kw_only=True)
class Waveform(Section):
    kind: Annotated[str, Choice("lfm", "nlfm", *CODES, "rect", "file")] = "lfm"
    duration: Annotated[
        float | None,
        Number(1e-13, 1e3, "s"),
        when("kind", "lfm", "nlfm", *CODES, "rect", needed=True),
    ] = None
    bandwidth: Annotated[
        float | None, Number(-1e13, 1e13, "Hz"), when("kind", "lfm", "nlfm", needed=True)
    ] = None
    chips: Annotated[int | None, Whole(1, limits.CHIPS), when("kind", *CODES)] = None
    sidelobe_db: Annotated[float, Number(13, 100, "dB"), when("kind", "nlfm")] = 35.0
    path: Annotated[Path | None, File(), when("kind", "file", needed=True)] = None

    def __post_init__(self) -> None:
        if self.kind == "barker" and self.chips is None:
            object.__setattr__(self, "chips", BARKER_LENGTHS[-1])

    def check(self, name: str) -> None:
        if self.bandwidth == 0:
            raise InputError(f'{name} bandwidth is 0; give the sweep in Hz, or use kind = "rect"')
        if self.kind not in CODES:
            return
        if self.chips is None:
            raise InputError(f'{name} chips is needed with kind = "{self.kind}"; add it')
        if self.kind == "barker" and self.chips not in BARKER_LENGTHS:
            raise refusal(f"{name} chips", self.chips, f"one of {BARKER_LENGTHS} in a Barker code")
        if self.kind == "frank" and math.isqrt(self.chips) ** 2 != self.chips:
            raise refusal(f"{name} chips", self.chips, "a square, such as 16, in a Frank code")


@dataclass(frozen=True, kw_only=True)
class Ddc(Section):
    if_frequency: Annotated[float, Number(-1e13, 1e13, "Hz")]
    decimation: Annotated[int, Whole(1, 65536)] = 1
    phase: Annotated[str, Choice("continuous", "per_pulse")] = "continuous"
    bandwidth: Annotated[float | None, Number(*limits.SAMPLE_RATES, "Hz"), without("taps")] = None
    taps: Annotated[Taps, Array(1, 1 << 20)] = None


@dataclass(frozen=True, kw_only=True)
class Beamformer(Section):
    spacing: Annotated[float | None, Number(1e-9, 1e6, "m"), without("weights", needed=True)] = None
    angles_deg: Annotated[tuple[float, ...], Several(AZIMUTH, limits.CHANNELS)] = ()
    window: Annotated[str, WINDOW, without("weights")] = "rect"
    sidelobe_db: Annotated[float, SIDELOBES, LEVELLED] = 35.0
    weights: Annotated[Rows, Array(2, limits.CHANNELS)] = None

    def check(self, name: str) -> None:
        if self.weights is None and not (self.angles_deg and max(map(abs, self.angles_deg)) <= 90):
            wanted = "a list of one angle for each beam, from -90 to 90 degrees"
            raise refusal(f"{name} angles_deg", list(self.angles_deg), wanted)


@dataclass(frozen=True, kw_only=True)
class PulseCompression(Section):
    filter: Annotated[str, Choice("matched", "mismatched")] = "matched"
    window: Annotated[str, Choice("auto", *WINDOWS)] = "auto"
    sidelobe_db: Annotated[float, SIDELOBES, LEVELLED] = 35.0
    taps: Annotated[int | None, Whole(1, 16384), when("filter", "mismatched", needed=True)] = None
    main_lobe: Annotated[int | None, Whole(1, 16384), when("filter", "mismatched")] = None

    def check(self, name: str) -> None:
        if self.filter == "mismatched" and self.window not in ("auto", "hamming"):
            raise InputError(f'{name} window applies only with filter = "matched"; remove it')


@dataclass(frozen=True, kw_only=True)
class Mti(Section):
    pulses: Annotated[int | None, Whole(2, 16), without("taps", needed=True)] = None
    taps: Annotated[Taps, Array(1, limits.ROWS)] = None


FIR = when("method", "fir")
TAKES_LEVEL = When(
    f"{LEVELLED.case}, or to a designed FIR bank",
    lambda mtd: LEVELLED.holds(mtd) or (FIR.holds(mtd) and mtd.matrix is None),
)


@dataclass(frozen=True, kw_only=True)
class Mtd(Section):
    method: Annotated[str, Choice("fft", "fir")] = "fft"
    window: Annotated[str, WINDOW, when("method", "fft")] = "hamming"
    sidelobe_db: Annotated[float, SIDELOBES, TAKES_LEVEL] = 35.0
    bins: Annotated[int | None, Whole(1, limits.ROWS)] = None
    matrix: Annotated[Rows, Array(2, limits.ROWS), FIR] = None
    clutter_width_mps: Annotated[
        float | None, Number(0, 1e4, "m/s"), FIR, without("matrix", needed=True)
    ] = None
    clutter_to_noise_db: Annotated[float, Number(0, 120, "dB"), FIR, without("matrix")] = 50.0


@dataclass(frozen=True, kw_only=True)
class Cfar(Section):
    kind: Annotated[str, Choice("ca", "go", "so", "os")] = "go"
    pfa: Annotated[float, PFA] = 1e-6
    train_range: Annotated[int | None, Whole(0, limits.CFAR_REACH)] = None
    guard_range: Annotated[int | None, Whole(0, limits.CFAR_REACH)] = None
    train_doppler: Annotated[int, Whole(0, limits.CFAR_REACH)] = 0
    guard_doppler: Annotated[int, Whole(0, limits.CFAR_REACH)] = 0
    multiplier: Annotated[str, Choice("exact", "textbook")] = "exact"
    os_rank: Annotated[float, Number(1e-3, 1), when("kind", "os")] = 0.75
    capacity: Annotated[int | None, Whole(1, limits.COUNT // 128)] = None

    def check(self, name: str) -> None:
        if (reach := (self.train_range or 0) + (self.guard_range or 0)) > limits.CFAR_REACH:
            raise refusal(
                f"{name} train_range + guard_range", reach, f"at most {limits.CFAR_REACH}"
            )
        if self.train_range == 0 and self.train_doppler == 0:
            raise InputError(f"{name} train_range and train_doppler are both 0; raise one")
        if self.kind in ("go", "so") and self.train_range == self.guard_range == 0:
            raise InputError(
                f'{name} kind = "{self.kind}" compares nearer and farther cells, but train_range '
                'is 0; raise it, or use kind = "ca"'
            )


@dataclass(frozen=True, kw_only=True)
class ClutterMap(Section):
    pfa: Annotated[float, PFA] = 1e-6
    weight: Annotated[float, Number(1e-3, 1)] = 0.125
    doppler_bins: Annotated[int, Whole(0, limits.ROWS // 2)] = 2
    censor_scans: Annotated[int, Whole(0, limits.SCANS)] = 8
    freeze_after_scans: Annotated[int | None, Whole(1, limits.SCANS)] = None


@dataclass(frozen=True, kw_only=True)
class Plots(Section):
    resolve_db: Annotated[float, Number(0, 100, "dB")] = 3.0
    reject_sidelobes: Annotated[bool, Flag()] = True


SLOPE = Number(-1e6, 1e6, "per degree")


@dataclass(frozen=True, kw_only=True)
class Monopulse(Section):
    azimuth_slope: Annotated[float | None, SLOPE, without("azimuth_curve")] = None
    elevation_slope: Annotated[float | None, SLOPE, without("elevation_curve")] = None
    azimuth_curve: Annotated[Points, Curve()] = None
    elevation_curve: Annotated[Points, Curve()] = None
    azimuth_calibration: Annotated[complex, Complex()] = 1 + 0j
    elevation_calibration: Annotated[complex, Complex()] = 1 + 0j

    @property
    def channels(self) -> int:
        """The fewest that it needs."""
        return 3 if self.elevation_slope or self.elevation_curve else 2

    def check(self, name: str) -> None:
        for axis in ("azimuth", "elevation"):
            for key in (f"{axis}_slope", f"{axis}_calibration"):
                if getattr(self, key) == 0:
                    raise refusal(f"{name} {key}", 0, "a number other than 0")
        if self.channels == 2 and not (self.azimuth_slope or self.azimuth_curve):
            raise InputError(f"{name} has no slope or curve; add azimuth_slope or azimuth_curve")


STEPPED = When(
    "to a list of positions",
    lambda given: max(len(given.azimuth_deg), len(given.elevation_deg)) > 1,
)
ROTATING = When("with rpm", lambda antenna: antenna.rpm is not None)


@dataclass(frozen=True, kw_only=True)
class Antenna(Section):
    """azimuth_deg has an entry for each position, and none if the azimuth isn't known."""

    azimuth_deg: Annotated[tuple[float, ...], Several(AZIMUTH, 4096)] = ()
    elevation_deg: Annotated[tuple[float, ...], Several(ELEVATION, 4096)] = ()
    dwell_cpis: Annotated[int, Whole(1, 1 << 30), STEPPED] = 1
    rpm: Annotated[float | None, Number(-1e4, 1e4, "turns a minute")] = None
    sectors: Annotated[int | None, Whole(1, 4096), ROTATING] = None
    start_time: Annotated[datetime | None, Time()] = None

    def __post_init__(self) -> None:
        if len(self.azimuth_deg) == 1 or (not self.azimuth_deg and self.rpm is not None):
            positions = max(len(self.elevation_deg), 1)
            object.__setattr__(self, "azimuth_deg", (self.azimuth_deg or (0.0,)) * positions)

    def check(self, name: str) -> None:
        if self.azimuth_deg and len(self.elevation_deg) not in (0, 1, len(self.azimuth_deg)):
            raise InputError(
                f"{name} elevation_deg has {len(self.elevation_deg)} entries and azimuth_deg "
                f"{len(self.azimuth_deg)}; give one elevation, or one for each azimuth"
            )
        if self.rpm == 0:
            raise InputError(f"{name} rpm is 0; remove it for an antenna that doesn't turn")
        if self.rpm is not None and STEPPED.holds(self):
            raise InputError(f"{name} has both rpm and a list of positions; keep one")
