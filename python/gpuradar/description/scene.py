# SPDX-License-Identifier: GPL-3.0-or-later
"""The tables of a simulation's targets, clutter and interference."""

from dataclasses import dataclass
from typing import Annotated

from ..keys.common import AZIMUTH, ELEVATION, OFFSET
from ..keys.reader import Section, When, when, without
from ..keys.values import Choice, Number, Several, Whole, refusal

RANGE = Number(0, 1e13, "m")
PLACE = Number(-1e12, 1e12, "m")
SPEED = Number(-1e6, 1e6, "m/s")
LEVEL = Number(-200, 200, "dB")
TIME = Number(0, 1e9, "s")
SPIKY = ("k", "weibull")
TEXTURED = when("distribution", *SPIKY)
RADIAL = without("east_m")
WEIBULL_SHAPES = (0.3, 2)


def _with(key: str, needed: bool = False) -> When:
    return When(f"with {key}", lambda section: getattr(section, key) not in (None, ()), needed)


FLYING, TURNING, ROTORS = _with("east_m"), _with("turn_deg_s"), _with("rotor_rps")


@dataclass(frozen=True, kw_only=True)
class Target(Section):
    range_m: Annotated[float | None, RANGE, without("east_m", needed=True)] = None
    range_rate_mps: Annotated[float, SPEED, RADIAL] = 0.0
    snr_db: Annotated[float | None, LEVEL, without("rcs_m2", needed=True)] = None
    rcs_m2: Annotated[float | None, Number(1e-12, 1e18, "m²")] = None
    swerling: Annotated[int, Whole(0, 4)] = 0
    azimuth_deg: Annotated[float, AZIMUTH, RADIAL] = 0.0
    elevation_deg: Annotated[float, ELEVATION, RADIAL] = 0.0
    start_time: Annotated[float, TIME] = 0.0
    end_time: Annotated[float | None, TIME] = None
    east_m: Annotated[float | None, PLACE] = None
    north_m: Annotated[float | None, PLACE, _with("east_m", needed=True)] = None
    height_m: Annotated[float, PLACE, FLYING] = 0.0
    east_mps: Annotated[float, SPEED, FLYING] = 0.0
    north_mps: Annotated[float, SPEED, FLYING] = 0.0
    turn_deg_s: Annotated[float | None, Number(-3600, 3600, "degrees a second"), FLYING] = None
    turn_start_time: Annotated[float, TIME, TURNING] = 0.0
    turn_end_time: Annotated[float | None, TIME, TURNING] = None
    rotor_rps: Annotated[tuple[float, ...], Several(Number(0, 1e4, "turns a second"), 16)] = ()
    blades: Annotated[int, Whole(1, 128), ROTORS] = 2
    blade_length_m: Annotated[
        float | None, Number(1e-4, 200, "m"), _with("rotor_rps", needed=True)
    ] = None
    blades_db: Annotated[float, Number(-200, 60, "dB"), ROTORS] = -20.0

    def check(self, name: str) -> None:
        if self.turn_end_time is not None and self.turn_end_time <= self.turn_start_time:
            wanted = f"after turn_start_time, which is {self.turn_start_time:g}"
            raise refusal(f"{name} turn_end_time", self.turn_end_time, wanted)


@dataclass(frozen=True, kw_only=True)
class Clutter(Section):
    cnr_db: Annotated[float, LEVEL] = 40.0
    width_mps: Annotated[float, Number(0, 1e4, "m/s")] = 0.3
    range_rate_mps: Annotated[float, SPEED] = 0.0
    min_range_m: Annotated[float, RANGE] = 0.0
    max_range_m: Annotated[float | None, RANGE] = None
    azimuth_deg: Annotated[tuple[float, ...], Several(AZIMUTH, 2)] = ()
    distribution: Annotated[str, Choice("rayleigh", *SPIKY)] = "rayleigh"
    shape: Annotated[
        float | None, Number(0.05, 1000), when("distribution", *SPIKY, needed=True)
    ] = None
    texture_m: Annotated[float | None, Number(1e-6, 1e12, "m"), TEXTURED] = None
    texture_deg: Annotated[float | None, Number(1e-3, 360, "degrees"), TEXTURED] = None
    texture_s: Annotated[float | None, Number(1e-6, 1e9, "s"), TEXTURED] = None

    def check(self, name: str) -> None:
        if self.max_range_m is not None and self.max_range_m <= self.min_range_m:
            wanted = f"beyond min_range_m, which is {self.min_range_m:g}"
            raise refusal(f"{name} max_range_m", self.max_range_m, wanted)
        if len(set(self.azimuth_deg)) == 1:
            wanted = "two different azimuths, as [from, to] clockwise"
            raise refusal(f"{name} azimuth_deg", list(self.azimuth_deg), wanted)
        least, most = WEIBULL_SHAPES
        if self.distribution == "weibull" and self.shape and not least <= self.shape <= most:
            wanted = f"from {least} to {most} for Weibull clutter, where {most} has no spikes"
            raise refusal(f"{name} shape", self.shape, wanted)


@dataclass(frozen=True, kw_only=True)
class Jammer(Section):
    azimuth_deg: Annotated[float, AZIMUTH] = 0.0
    elevation_deg: Annotated[float, ELEVATION] = 0.0
    jnr_db: Annotated[float, LEVEL] = 40.0
    bandwidth: Annotated[float | None, Number(1e-3, 1e12, "Hz")] = None
    offset_frequency: Annotated[float, OFFSET, _with("bandwidth")] = 0.0
    start_time: Annotated[float, TIME] = 0.0


@dataclass(frozen=True, kw_only=True)
class Interferer(Section):
    azimuth_deg: Annotated[float, AZIMUTH] = 0.0
    elevation_deg: Annotated[float, ELEVATION] = 0.0
    inr_db: Annotated[float, LEVEL] = 40.0
    prf: Annotated[float, Number(1e-6, 1e12, "Hz")]
    duration: Annotated[float, Number(1e-12, 1e6, "s")]
    bandwidth: Annotated[float, OFFSET] = 0.0
    offset_frequency: Annotated[float, OFFSET] = 0.0
    start_time: Annotated[float, TIME] = 0.0
