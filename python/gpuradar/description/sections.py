# SPDX-License-Identifier: GPL-3.0-or-later
"""The sections that describe the radar itself. Each stage's is in `stages`."""

import math
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

from ..gpuradar_python import speed_of_light
from ..keys.common import (
    AZIMUTH,
    ELEVATION,
    OFFSET,
    RATE,
    SLACK,
)
from ..keys.reader import Section, When, when, without
from ..keys.values import (
    Choice,
    Datatype,
    File,
    InTurn,
    Number,
    Several,
    Time,
    Whole,
    refusal,
)
from ..support import limits
from ..support.errors import InputError

CODES = ("barker", "frank", "p4")
BARKER_LENGTHS = (2, 3, 4, 5, 7, 11, 13)
KNOWN = When("once it is known", lambda radar: bool(radar.prf))


@dataclass(frozen=True, kw_only=True)
class Radar(Section):
    """Where CPIs take lists in turn, those keys have the values of CPI 0."""

    always_on = True
    config: Annotated[Path | None, File()] = None
    mode: Annotated[str, Choice("pulsed", "fmcw", "cw")] = "pulsed"
    sample_rate: Annotated[float | None, RATE] = None
    carrier_frequency: Annotated[
        float | None, InTurn(Number(1, limits.FREQUENCY, "Hz"), limits.PRFS)
    ] = None
    start_frequency: Annotated[
        float | None,
        Number(1, limits.FREQUENCY, "Hz"),
        when("mode", "fmcw"),
        without("carrier_frequency"),
    ] = None
    # 0 until a sync_channel or CW's sample rate gives it
    prf: Annotated[float, InTurn(RATE, limits.PRFS), KNOWN] = 0.0
    pulses_per_cpi: Annotated[int, Whole(1, limits.ROWS)]
    samples_per_pulse: Annotated[int, InTurn(Whole(1, limits.CELLS), limits.PRFS)]
    window_delay: Annotated[float, Number(0, limits.DELAY, "s")] = 0.0
    channels: Annotated[int | None, Whole(1, limits.CHANNELS)] = None
    calibration: Annotated[Path | None, File()] = None
    frame_period: Annotated[float | None, Number(1e-9, 1e5, "s")] = None
    wave_speed: Annotated[float, Number(1, 3e8, "m/s")] = speed_of_light
    round: tuple[tuple[float, int], ...] = ()  # with several PRFs: each one, and its window
    carriers: tuple[float, ...] = ()  # if those differ too

    def __post_init__(self) -> None:
        prfs: Any = self.prf
        windows: Any = self.samples_per_pulse
        carriers: Any = self.carrier_frequency
        if isinstance(carriers, tuple):
            object.__setattr__(self, "carriers", carriers)
            object.__setattr__(self, "carrier_frequency", carriers[0])
        if isinstance(windows, tuple) and not (
            isinstance(prfs, tuple) and len(prfs) == len(windows)
        ):
            wanted = "one window for all PRFs, or a list as long as prf's"
            raise refusal("[radar] samples_per_pulse", list(windows), wanted)
        if isinstance(prfs, tuple):
            windows = windows if isinstance(windows, tuple) else (windows,) * len(prfs)
            object.__setattr__(self, "round", tuple(zip(prfs, windows, strict=True)))
            object.__setattr__(self, "prf", prfs[0])
            object.__setattr__(self, "samples_per_pulse", windows[0])

    def as_given(self, key: str) -> Any:
        if key == "prf" and self.round:
            return tuple(prf for prf, _ in self.round)
        if key == "samples_per_pulse" and len({window for _, window in self.round}) > 1:
            return tuple(window for _, window in self.round)
        return self.carriers if key == "carrier_frequency" and self.carriers else getattr(self, key)

    @property
    def entries(self) -> "list[Radar]":
        """The radar of each PRF alone."""
        carriers = self.carriers or [self.carrier_frequency] * len(self.round)
        alone = [
            replace(self, prf=p, samples_per_pulse=w, carrier_frequency=c, round=(), carriers=())
            for (p, w), c in zip(self.round, carriers, strict=True)
        ]
        return alone or [self]

    @property
    def pause(self) -> float:
        """The seconds from one CPI's end to the next one's start."""
        busy, period = self.pulses_per_cpi / self.prf, self.frame_period or 0.0
        return period - busy if period > busy * SLACK else 0.0

    def by_pulse(self, turns: int) -> "Radar":
        """As a source sees it that has a pulse of its own for each of so many transmitters."""
        return replace(
            self,
            prf=self.prf * turns,
            round=tuple((prf * turns, window) for prf, window in self.round),
            pulses_per_cpi=self.pulses_per_cpi * turns,
            channels=self.channels and self.channels // turns,
        )


@dataclass(frozen=True, kw_only=True)
class Waveform(Section):
    """Where several take turns, its keys are the first one's."""

    always_on = True
    kind: Annotated[str, Choice("lfm", "nlfm", *CODES, "rect", "file")] = "lfm"
    duration: Annotated[
        float | None,
        Number(1e-13, 1e3, "s"),
        when("kind", "lfm", "nlfm", *CODES, "rect", needed=True),
    ] = None
    bandwidth: Annotated[float | None, OFFSET, when("kind", "lfm", "nlfm", needed=True)] = None
    sweep: Annotated[str, Choice("sawtooth", "triangle"), when("kind", "lfm")] = "sawtooth"
    chips: Annotated[int | None, Whole(1, limits.CHIPS), when("kind", *CODES)] = None
    sidelobe_db: Annotated[float, Number(13, 100, "dB"), when("kind", "nlfm")] = 35.0
    path: Annotated[Path | None, File(), when("kind", "file", needed=True)] = None
    format: Annotated[str | None, Datatype(), when("kind", "file")] = None
    each: Annotated[str, Choice("cpi", "pulse")] = "cpi"
    later: "tuple[Waveform, ...]" = ()

    @property
    def entries(self) -> "list[Waveform]":
        return [replace(self, later=()), *self.later]

    def sent_in(self, cpi: int) -> "Waveform":
        """What the pulses of a CPI have."""
        return self if self.each == "pulse" else self.entries[cpi % len(self.entries)]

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


STEPPED = When(
    "to a list of positions",
    lambda given: max(len(given.azimuth_deg), len(given.elevation_deg)) > 1,
)
ROTATING = When("with rpm", lambda antenna: antenna.rpm is not None)


@dataclass(frozen=True, kw_only=True)
class Antenna(Section):
    """azimuth_deg has an entry for each position, and none if the azimuth isn't known."""

    azimuth_deg: Annotated[tuple[float, ...], Several(AZIMUTH, limits.ANTENNA_POSITIONS)] = ()
    elevation_deg: Annotated[tuple[float, ...], Several(ELEVATION, limits.ANTENNA_POSITIONS)] = ()
    dwell_cpis: Annotated[int, Whole(1, limits.DWELL_CPIS), STEPPED] = 1
    rpm: Annotated[float | None, Number(-1e4, 1e4, "turns a minute")] = None
    sectors: Annotated[int | None, Whole(1, limits.ANTENNA_POSITIONS), ROTATING] = None
    start_time: Annotated[datetime | None, Time()] = None
    beamwidth_deg: Annotated[float | None, Number(1e-3, 360, "degrees")] = None
    latitude_deg: Annotated[float | None, Number(-90, 90, "degrees")] = None
    longitude_deg: Annotated[float | None, Number(-180, 180, "degrees")] = None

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
        if (self.latitude_deg is None) != (self.longitude_deg is None):
            raise InputError(f"{name} has only one of latitude_deg and longitude_deg; give both")
        if self.rpm == 0:
            raise InputError(f"{name} rpm is 0; remove it for an antenna that doesn't turn")
        if self.rpm is not None and STEPPED.holds(self):
            raise InputError(f"{name} has both rpm and a list of positions; keep one")
