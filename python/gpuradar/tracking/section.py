# SPDX-License-Identifier: GPL-3.0-or-later
"""[tracker], and the settings that follow from it."""

import math
import warnings
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from ..gpuradar_python import tracker
from ..keys.reader import Section
from ..keys.values import Number
from ..support.errors import InputWarning

SPEED = Number(1e-3, 1e5, "m/s")
SIGMAS = ("range_sigma_m", "azimuth_sigma_deg", "range_rate_sigma_mps")


@dataclass(frozen=True, kw_only=True)
class Tracker(Section):
    range_sigma_m: Annotated[float | None, Number(1e-6, 1e7, "m")] = None
    azimuth_sigma_deg: Annotated[float | None, Number(1e-4, 45, "degrees")] = None
    range_rate_sigma_mps: Annotated[float | None, Number(1e-6, 1e5, "m/s")] = None
    max_speed_mps: Annotated[float | None, SPEED] = None
    max_turn_deg_s: Annotated[float | None, Number(1e-3, 1e4, "degrees a second")] = None
    max_acceleration_mps2: Annotated[float | None, Number(1e-6, 1e6, "m/s²")] = None
    max_gap_s: Annotated[float | None, Number(1e-6, 1e9, "seconds")] = None
    detection_probability: Annotated[float, Number(0.1, 1)] = 0.9
    false_targets_per_look: Annotated[float | None, Number(0, tracker.most_targets)] = None


@dataclass(frozen=True)
class Resolution:
    """What the radar tells apart, in the order of SIGMAS. None where it isn't described."""

    range_m: float | None = None
    azimuth_deg: float | None = None
    range_rate_mps: float | None = None


@dataclass(frozen=True)
class Scale:
    """The size of what is watched."""

    look_s: float
    farthest_m: float
    fastest_rate_mps: float | None  # None without range rates


def settings_of(given: Tracker, resolution: Resolution, scale: Scale) -> dict[str, Any]:
    """The keywords of `gpuradar.tracker`: the keys that are given, and defaults for the others."""
    crossing = min(scale.farthest_m / (10 * scale.look_s), 350.0)  # the cover in ten looks
    speed = given.max_speed_mps or _within(max(crossing, scale.fastest_rate_mps or 0), 0.01, 1e5)
    if given.max_turn_deg_s:
        acceleration = speed * math.radians(given.max_turn_deg_s)
    else:  # people, cars, drones and airliners all keep to about 1.5 g
        acceleration = min(15.0, speed)
    defaults = {
        **_sigmas(given, resolution, scale, speed),
        "max_speed_mps": speed,
        "max_turn_deg_s": _within(40 / scale.look_s, 3, 180),
        "max_acceleration_mps2": acceleration,
        "max_gap_s": max(20 * scale.look_s, 10.0),
    }
    keys = {key: value for key, value in asdict(given).items() if value is not None}
    return {"look_s": scale.look_s, **defaults, **keys}


def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _sigmas(given: Tracker, resolution: Resolution, scale: Scale, speed: float) -> dict[str, float]:
    """Shares of the resolution, or else guesses, which are warned of where they are used."""
    range_m, azimuth, rate = asdict(resolution).values()
    sigmas = {
        "range_sigma_m": _within(0.3 * range_m if range_m else scale.farthest_m / 500, 1e-4, 1e7),
        "azimuth_sigma_deg": _within(0.1 * azimuth if azimuth else 1.0, 1e-4, 45),
        "range_rate_sigma_mps": _within(0.3 * rate if rate else speed / 100, 1e-6, 1e5),
    }
    known = range_m, azimuth, rate or scale.fastest_rate_mps is None
    if guessed := [
        k for k, its in zip(SIGMAS, known, strict=True) if not (its or getattr(given, k))
    ]:
        warnings.warn(
            "the description doesn't say how accurate the targets are, so the tracker guesses "
            f"{', '.join(f'{key} = {sigmas[key]:.3g}' for key in guessed)}; give the true values "
            "under [tracker]",
            InputWarning,
            stacklevel=1,
        )
    return sigmas
