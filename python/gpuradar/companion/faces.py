# SPDX-License-Identifier: GPL-3.0-or-later
"""The lines that GRC writes on a block's face.

GRC draws a parameter as "label: value", and only the label can be worked out from the block's other
parameters. So the lines are the label of the parameter `face`, whose fixed value ends the last one.
A block with errors has no figures, and its dialog gives the reason.
"""

import math
from collections.abc import Callable
from typing import Any

from .fields import Fields, checked_radar
from .live import LiveRadar

Lines = dict[str, Any]  # one whose value is None is left out
PREFIXES = {-9: "n", -6: "µ", -3: "m", 0: "", 3: "k", 6: "M", 9: "G"}
FIGURES = ("Range resolution", "Unambiguous range", "Speed resolution", "Unambiguous speed")
CFARS = {
    "ca": "Cell averaging",
    "go": "Greatest of",
    "so": "Smallest of",
    "os": "Order statistic",
}


def of_radar(fields: Fields) -> str:
    """The Radar's figures, as --check gives them."""
    try:
        radar = checked_radar(fields)
    except (ValueError, TypeError, AttributeError):
        return "Resolutions"
    checked: dict[str, str] = {}
    for name in ("compression", "mtd"):
        checked |= radar.stages[name].lines(radar, radar.input_of(name))
    lines = {name: _rounded(checked[name]) for name in FIGURES if name in checked}
    return _label(lines, "Resolutions")


def of_stage(name: str, fields: Fields) -> str:
    """The settings that a block takes from its Radar."""
    radar = fields["radar"]
    if not isinstance(radar, LiveRadar):
        return "Settings"
    if name == "mtd":
        return _label(_mtd(radar, fields["role"]), "Settings")
    section, lines = STAGES[name]
    given = getattr(radar.description, section)
    return _label(lines(radar, given) if given else {}, "Settings")


def _label(lines: Lines, last: str) -> str:
    shown = (f"{name}: {value}" for name, value in lines.items() if value is not None)
    return "\n".join([*shown, last])


def _rounded(figure: str) -> str:
    """The number and the unit that a line of --check begins with."""
    number, unit, *_ = figure.split()
    value, sign = float(number.lstrip("±")), "±" * number.startswith("±")
    is_large = value >= 1e3 and unit != "m/s"
    return f"{sign}{_in(value, unit)}" if is_large else f"{sign}{value:.4g} {unit}"


def _in(value: float | None, unit: str) -> str | None:
    if value is None:
        return None
    power = min(max(3 * math.floor(math.log10(abs(value) or 1) / 3), -9), 9)
    return f"{value / 10**power:.4g} {PREFIXES[power]}{unit}"


def _source(radar: LiveRadar, _radar_section: Any) -> Lines:
    described = radar.description
    if scene := described.simulation:
        return {"Targets": len(scene.targets), "Clutter": len(scene.clutter) or None}
    if described.usrp:
        return {"USRP": "transmits" if described.usrp.transmit else "only receives"}
    paths = described.input and (described.input.path or described.input.parts)
    return {"Recording": paths[0].name if paths else None}


def _framer(_radar: LiveRadar, given: Any) -> Lines:
    return {"PRF": _in(given.prf, "Hz"), "Sample rate": _in(given.sample_rate, "Hz")}


def _beams(_radar: LiveRadar, given: Any) -> Lines:
    angles = [f"{angle:g}°" for angle in given.angles_deg]
    beams = ", ".join(angles) if len(angles) < 4 else f"{len(angles)}, {angles[0]} to {angles[-1]}"
    return {"Method": "fixed" if given.method == "fixed" else given.method.upper()} | (
        {"Beams": beams, "Taper": given.window} if angles else {"Beams": "by their weights"}
    )


def _pulse(radar: LiveRadar) -> str:
    pulse = radar.waveform
    if pulse.entries > 1:
        return f"{pulse.entries} in turn"
    band = f", {_in(pulse.bandwidth, 'Hz')}" if pulse.bandwidth else ""
    return f"{pulse.kind}, {_in(pulse.duration, 's')}{band}"


def _compression(radar: LiveRadar, given: Any) -> Lines:
    if radar.description.radar.mode == "cw":
        return {}
    if given.filter == "mismatched":
        return {"Pulse": _pulse(radar), "Filter": f"mismatched, {given.taps} taps"}
    if radar.description.radar.mode == "fmcw":
        return {"Sweep": _pulse(radar), "Window": given.window}
    window = radar.waveform.usual_window() if given.window == "auto" else given.window
    return {"Pulse": _pulse(radar), "Window": window}


def _canceller(given: Any) -> str | None:
    if given is None:
        return None
    if given.remove_mean:
        return "the mean"
    return f"{given.pulses} pulses" if given.taps is None else "own taps"


def _mtd(radar: LiveRadar, role: str) -> Lines:
    given = radar.description.mtd
    if role == "slow_mtd":
        slow = radar.layouts.get("slow_mtd")
        return {"Bins": slow and f"{slow.rows}, about zero Doppler"}
    return {
        "Window": given.window if given.method == "fft" else None,
        "Clutter width": given.clutter_width_mps and f"{given.clutter_width_mps:g} m/s",
        "Bins": radar.layouts["mtd"].rows,
        "Canceller": _canceller(radar.description.mti) if role == "mtd" else None,
    }


def _cfar(radar: LiveRadar, given: Any) -> Lines:
    return {
        "CFAR": CFARS[given.on(radar.layouts["maps"]).kind],
        "Pfa": f"{given.pfa:.3g}",
        "Spiky clutter": "yes" if given.spiky_clutter else None,
    }


def _receiver(radar: LiveRadar, cfar: Any) -> Lines:
    pulse = None if radar.description.radar.mode == "cw" else _pulse(radar)
    return {"Pulse": pulse, "Doppler bins": radar.layouts["maps"].rows} | _cfar(radar, cfar)


def _slope(slope: float | None, curve: Any) -> str | None:
    return f"{slope:g} per degree" if slope else None if curve is None else "a curve"


def _speed(mps: float | None) -> str | None:
    return None if mps is None else f"{mps:g} m/s"


# The section that each face needs, and its lines from the radar and that section.
STAGES: dict[str, tuple[str, Callable[[LiveRadar, Any], Lines]]] = {
    "source": ("radar", _source),
    "receiver": ("cfar", _receiver),
    "pulse_framer": ("radar", _framer),
    "ddc": ("ddc", lambda _, s: {"IF": _in(s.if_frequency, "Hz"), "Decimation": s.decimation}),
    "blanker": ("blanker", lambda _, s: {"Threshold": f"{s.threshold_db:g} dB"}),
    "beamformer": ("beamformer", _beams),
    "compression": ("pulse_compression", _compression),
    "mti": ("mti", lambda _, s: {"Canceller": _canceller(s)}),
    "integration": ("integration", lambda _, s: {"CPIs": s.cpis}),
    "cfar": ("cfar", _cfar),
    "clutter_map": ("clutter_map", lambda _, s: {"Pfa": f"{s.pfa:.3g}", "Weight": s.weight}),
    "plot_extractor": ("plots", lambda _, s: {"Resolves at": f"{s.resolve_db:g} dB"}),
    "monopulse": (
        "monopulse",
        lambda _, s: {
            "Azimuth": _slope(s.azimuth_slope, s.azimuth_curve),
            "Elevation": _slope(s.elevation_slope, s.elevation_curve),
        },
    ),
    "angle_finder": ("array", lambda r, _: {"Elements": r.layouts["maps"].summed}),
    "target_former": (
        "targets",
        lambda _, s: {"Unfolds to": _in(s.max_range_m, "m"), "Up to": _speed(s.max_speed_mps)},
    ),
    "target_tracker": ("tracker", lambda _, s: {"Fastest object": _speed(s.max_speed_mps)}),
}
