# SPDX-License-Identifier: GPL-3.0-or-later
"""What the tracker alone reads of a description. It opens no recording and plans no stage."""

import math
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..description import sections
from ..description.names import check_names
from ..description.radar import FORMAT_VERSION, SECTIONS, parse_toml, take_version
from ..description.sections import Antenna
from ..gpuradar_python import speed_of_light
from ..keys.common import RATE
from ..keys.reader import Section, Table, entries, keys_of
from ..keys.values import Several, Value
from ..stages.array import Array
from ..support import limits
from ..support.errors import reading
from .section import SPEED, Resolution, Tracker


@dataclass(frozen=True)
class Described:
    tracker: Tracker
    antenna: Antenna
    resolution: Resolution
    round_s: float | None  # of the positions and PRFs, if the radar is described


def load(path: Path) -> Described:
    with reading(path):
        tables = entries(parse_toml(path), "the description")
        take_version(tables, FORMAT_VERSION)
        # The other sections' keys are for the programs that use them to check.
        own: dict[str, Any] = {"antenna": Antenna, "tracker": Tracker}
        names: dict[str, Any] = {
            n: {} if n in SECTIONS and n not in own else t for n, t in tables.items()
        }
        names.pop("targets", None)
        check_names(names, SECTIONS | own)
        antenna, tracker = (
            Table(kind).read(tables.get(name, {}), f"[{name}]", path.parent)
            for name, kind in own.items()
        )
        if not tracker.max_speed_mps and (
            bound := _read(tables, "targets", "max_speed_mps", SPEED)
        ):
            tracker = replace(tracker, max_speed_mps=bound)
        return _with_radar(tables, tracker, antenna)


def _read(tables: dict[str, Any], section: str, key: str, value: Value) -> Any:
    given = entries(tables.get(section, {}), f"[{section}]").get(key)
    return None if given is None else value.read(given, f"[{section}] {key}", Path())


def _number(tables: dict[str, Any], kind: type[Section], key: str) -> float | None:
    """A key's size: the mean, if the CPIs take a list of values in turn."""
    values = _read(tables, kind.title(), key, _one_or_more(keys_of(kind)[key].value))
    return float(np.mean(np.abs(values))) if values else None


def _one_or_more(value: Value) -> Value:
    return value if isinstance(value, Several) else Several(value, limits.ANTENNA_POSITIONS)


def _with_radar(tables: dict[str, Any], tracker: Tracker, antenna: Antenna) -> Described:
    prfs = _read(tables, "radar", "prf", _one_or_more(RATE))
    pulses = _number(tables, sections.Radar, "pulses_per_cpi")
    carrier = _number(tables, sections.Radar, "carrier_frequency")
    wavelength = carrier and speed_of_light / carrier
    cpi_s = rate = round_s = None
    if prfs and pulses:
        cpi_s = pulses * float(np.mean(np.reciprocal(prfs)))
        rate = wavelength and wavelength / (2 * cpi_s)
        positions = max(len(antenna.azimuth_deg), len(antenna.elevation_deg))
        round_s = cpi_s * (positions * antenna.dwell_cpis if positions > 1 else len(prfs))
    bandwidth = _bandwidth(tables)
    beamwidth = antenna.beamwidth_deg or (wavelength and _array_beamwidth(tables, wavelength))
    resolution = Resolution(bandwidth and speed_of_light / (2 * bandwidth), beamwidth, rate)
    return Described(tracker, antenna, resolution, round_s)


def _bandwidth(tables: dict[str, Any]) -> float | None:
    swept, duration, chips = (
        _number(tables, sections.Waveform, key) for key in ("bandwidth", "duration", "chips")
    )
    rate, samples = (
        _number(tables, sections.Radar, key) for key in ("sample_rate", "samples_per_pulse")
    )
    if swept and duration and rate and samples:  # a window may hold only part of a sweep
        return swept * min(1.0, samples / rate / duration)
    if _read(tables, "waveform", "kind", keys_of(sections.Waveform)["kind"].value) == "barker":
        chips = chips or sections.BARKER_LENGTHS[-1]
    return swept or ((chips or 1) / duration if duration else rate)


def _array_beamwidth(tables: dict[str, Any], wavelength: float) -> float | None:
    if "array" not in tables:
        return None
    array = Table(Array).read(tables["array"], "[array]", Path())
    receivers = array.receivers_of(int(_number(tables, sections.Radar, "channels") or 1))
    across = [r[0] + t[0] for r in receivers for t in array.transmitters or [(0, 0)]]
    length = math.sqrt(12) * float(np.std(across or [0]))  # of a filled line with that spread
    return min(math.degrees(0.886 * wavelength / length), 180) if length else None
