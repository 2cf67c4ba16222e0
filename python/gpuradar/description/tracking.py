# SPDX-License-Identifier: GPL-3.0-or-later
"""The tracker's defaults, which follow from the radar.

They are read from a description's tables, since radar_track.py may be given only a part of one.
"""

import math
import warnings
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..gpuradar_python import speed_of_light
from ..keys.reader import Section, Table, entries, keys_of
from ..stages.array import Array, beamwidths_deg
from ..stages.beamformer import Beamformer
from ..stages.integration import Integration
from ..stages.targets import Targets
from ..stages.tracker import Tracker
from ..support.errors import InputWarning
from .radar import Description
from .sections import BARKER_LENGTHS, Antenna, Radar, Waveform
from .sources import Simulation
from .turns import waveform_tables, with_round

SIGMAS = ("range_sigma_m", "azimuth_sigma_deg", "range_rate_sigma_mps")
FASTEST_DEFAULT = 350.0  # m/s
Tables = dict[str, Any]


@dataclass(frozen=True)
class Watch:
    """What a radar tells apart, and the size of what it watches. None where it isn't described."""

    range_m: float | None = None  # these three are in the order of SIGMAS
    azimuth_deg: float | None = None
    range_rate_mps: float | None = None
    look_s: float | None = None
    farthest_m: float | None = None
    bound_mps: float | None = None  # [targets] max_speed_mps
    fastest_rate_mps: float | None = None  # that is reported
    has_azimuths: bool = True


def _read(tables: Tables, kind: type[Section], key: str) -> Any:
    given = entries(tables.get(kind.title(), {}), f"[{kind.title()}]").get(key)
    if given is None:
        return None
    return keys_of(kind)[key].value.read(given, f"[{kind.title()}] {key}", Path())


def _size(tables: Tables, kind: type[Section], key: str) -> float | None:
    """The mean, if the CPIs take a list of values in turn."""
    values = _read(tables, kind, key)
    return float(np.mean(np.abs(values))) if values else None


def watch_of(tables: Tables, antenna: Antenna) -> Watch:
    tables = with_round(tables) | {"waveform": waveform_tables(tables.get("waveform", {}))[0]}
    prfs = np.atleast_1d(_read(tables, Radar, "prf") or [])
    pulses, rate, samples = (
        _size(tables, Radar, key) for key in ("pulses_per_cpi", "sample_rate", "samples_per_pulse")
    )
    speed = _size(tables, Radar, "wave_speed") or speed_of_light
    carrier = _size(tables, Radar, "carrier_frequency") or _size(tables, Radar, "start_frequency")
    wavelength, bandwidth = carrier and speed / carrier, _bandwidth(tables, rate, samples)
    is_fmcw = _read(tables, Radar, "mode") == "fmcw"
    range_m = bandwidth and speed / (2 * bandwidth)
    farthest = rate_mps = look_s = None
    if is_fmcw:
        farthest = range_m and samples and range_m * samples
    elif rate and samples:
        farthest = speed / 2 * (samples / rate + (_size(tables, Radar, "window_delay") or 0))
    if len(prfs) and pulses:
        cpi_s = pulses * float(np.mean(1 / prfs))
        rate_mps = wavelength and wavelength / (2 * cpi_s)
        positions = max(len(antenna.azimuth_deg), len(antenna.elevation_deg))
        added = _size(tables, Integration, "cpis") or 1
        cpis = positions * antenna.dwell_cpis if positions > 1 else len(prfs) * added
        look_s = cpis * (_size(tables, Radar, "frame_period") or cpi_s)
    return Watch(
        range_m,
        antenna.beamwidth_deg or _beamwidth(tables, wavelength),
        rate_mps,
        60 / abs(antenna.rpm) if antenna.rpm else look_s,
        _size(tables, Targets, "max_range_m") or farthest,
        _size(tables, Targets, "max_speed_mps"),
        rate_mps * pulses / 2 if is_fmcw and rate_mps and pulses else None,
    )


def _bandwidth(tables: Tables, rate: float | None, samples: float | None) -> float | None:
    swept, duration, chips = (
        _size(tables, Waveform, k) for k in ("bandwidth", "duration", "chips")
    )
    if swept and duration and rate and samples:  # a window may hold only part of a sweep
        return swept * min(1.0, samples / rate / duration)
    if _read(tables, Waveform, "kind") == "barker":
        chips = chips or BARKER_LENGTHS[-1]
    return swept or ((chips or 1) / duration if duration else rate)


def _beamwidth(tables: Tables, wavelength: float | None) -> float | None:
    """Of an array's beam, or of the simulated one."""
    channels = int(_size(tables, Radar, "channels") or 1)
    if wavelength and "array" in tables:
        array = Table(Array).read(tables["array"], "[array]", Path())
        return beamwidths_deg(array, channels, wavelength)[0]
    if wavelength and (spacing := _size(tables, Beamformer, "spacing")):
        return beamwidths_deg(Array(spacing=spacing), channels, wavelength)[0]
    return _size(tables, Simulation, "beamwidth_deg")


def with_defaults(given: Tracker, watch: Watch) -> Tracker:
    """`watch` must have its look_s and farthest_m."""
    assert watch.look_s and watch.farthest_m is not None
    crossing = min(watch.farthest_m / (10 * watch.look_s), FASTEST_DEFAULT)  # in ten looks
    usual = _within(max(crossing, watch.fastest_rate_mps or 0), 0.01, 1e5)
    speed = given.max_speed_mps or watch.bound_mps or usual
    if given.max_turn_deg_s:
        acceleration = _within(speed * math.radians(given.max_turn_deg_s), 1e-6, 1e6)
    else:  # people, cars, drones and airliners all keep to about 1.5 g
        acceleration = min(15.0, speed)
    defaults = Tracker(
        **_sigmas(given, watch, speed),
        max_speed_mps=speed,
        max_turn_deg_s=_within(40 / watch.look_s, 3, 180),
        max_acceleration_mps2=acceleration,
        max_gap_s=max(20 * watch.look_s, 10.0),
    )
    return replace(
        defaults, **{k: value for k, value in asdict(given).items() if value is not None}
    )


def _within(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def _sigmas(given: Tracker, watch: Watch, speed: float) -> dict[str, float]:
    """Shares of the resolution, or else guesses, which are warned of where they are used."""
    range_m, azimuth, rate = watch.range_m, watch.azimuth_deg, watch.range_rate_mps
    guess_m = (watch.farthest_m or 0) / 500
    sigmas = {
        "range_sigma_m": _within(0.3 * range_m if range_m else guess_m, 1e-4, 1e7),
        "azimuth_sigma_deg": _within(0.1 * azimuth if azimuth else 1.0, 1e-4, 45),
        "range_rate_sigma_mps": _within(0.3 * rate if rate else speed / 100, 1e-6, 1e5),
    }
    known = range_m, azimuth or not watch.has_azimuths, rate or watch.fastest_rate_mps is None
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


def with_tracking(description: Description) -> Description:
    """Fills in [tracker], and the speed within which the targets' range rates lie."""
    targets, tracker, antenna = description.targets, description.tracker, description.antenna
    if targets is None:
        return description
    antenna = antenna or Antenna()
    watch = watch_of(description.to_dict(), antenna)
    bound = targets.max_speed_mps or (tracker and tracker.max_speed_mps)
    if tracker:
        measures = description.array or description.beamformer or description.monopulse
        has_azimuths = bool(measures or antenna.rpm or len(antenna.azimuth_deg) > 1)
        tracker = with_defaults(tracker, replace(watch, has_azimuths=has_azimuths))
    if description.radar.carrier_frequency:
        guess = None if description.radar.round else tracker and tracker.max_speed_mps
        targets = replace(targets, max_speed_mps=bound or guess)
    return description.but(targets=targets, tracker=tracker)
