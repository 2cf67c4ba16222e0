# SPDX-License-Identifier: GPL-3.0-or-later
"""The words that are shown when the pointer is on a plot, a target or a track."""

import math
from typing import Any

from ..reports import CLUTTER_MAP

# A record's column, and its line. What a record lacks, or has as NaN, is left out.
LINES = {
    "azimuth_deg": "Azimuth {:.1f}°",
    "elevation_deg": "Elevation {:.1f}°",
    "range_rate_mps": "Range rate {:+.2f} m/s",
    "doppler_hz": "Doppler {:+.1f} Hz",
    "snr_db": "SNR {:.1f} dB",
}


def distance(metres: float) -> str:
    """To a metre from a kilometre on, and finer where it is nearer."""
    decimals = 0 if abs(metres) >= 1000 else 1 if abs(metres) >= 100 else 2
    return f"{metres:.{decimals}f} m"


def of_plot(plot: Any, merged: int = 1) -> str:
    """`merged` is the number of plots that its mark stands for."""
    kind = "Clutter map's plot" if plot["detector"] == CLUTTER_MAP else "Plot"
    others = f", strongest of {merged}" if merged > 1 else ""
    return _text(f"{kind} in CPI {plot['cpi']}{others}", plot, _measured(plot))


def of_target(target: Any) -> str:
    lines = [*_measured(target), f"Plots {target['plots']}"]
    return _text(f"Target in look {target['look']}", target, lines)


def of_track(track: Any) -> str:
    lines = [
        f"Range {distance(math.hypot(track['east_m'], track['north_m']))}",
        f"Azimuth {bearing(track['east_m'], track['north_m']):.1f}°",
        f"Speed {math.hypot(track['east_mps'], track['north_mps']):.1f} m/s",
        f"Course {bearing(track['east_mps'], track['north_mps']):.0f}°",
        f"Targets {track['targets']}, misses {track['misses']}",
    ]
    return _text(f"Track {track['track']}", track, lines)


def bearing(east: float, north: float) -> float:
    """Degrees clockwise from north, from 0 to 360."""
    return math.degrees(math.atan2(east, north)) % 360


def _measured(record: Any) -> list[str]:
    lines = [] if math.isnan(record["range_m"]) else [f"Range {distance(record['range_m'])}"]
    known = (name for name in LINES if name in record.dtype.names and not math.isnan(record[name]))
    return lines + [LINES[name].format(record[name]) for name in known]


def _text(heading: str, record: Any, lines: list[str]) -> str:
    if "class" in record.dtype.names and record["class"]:
        lines = [f"Class {record['class']}", *lines]
    return "\n".join([heading, *lines])
