# SPDX-License-Identifier: GPL-3.0-or-later
"""--check: what a description implies."""

from collections.abc import Sequence
from statistics import mean

from ..recordings import selected_part
from ..recordings.recording import sample_bytes
from ..sensors import description_of
from ..stages import cfar
from .lanes import Lane, shares
from .memory import MEBIBYTE, memory_needed
from .pacing import samples_per_second
from .prf_set import PrfSet
from .radar import Radar


def cpis_expected(radar: Radar) -> int | None:
    """About how many CPIs the source has; None if it doesn't say."""
    simulation, pulses = radar.description.simulation, radar.pulses
    if radar.recording and radar.recording.samples:
        samples = selected_part(radar.description, radar.recording).samples or 0
        turns = range(pulses.entries)
        windows = [pulses.samples_at(i) for i in turns]
        periods = (
            windows if pulses.gated else [pulses.sample_rate / pulses.prf_at(i) for i in turns]
        )
        return max(int((samples - mean(windows)) / mean(periods) + 1.5) // pulses.rows, 0)
    return (simulation.cpis or None) if simulation else None


def implications(radar: Radar, lanes: Sequence[Lane], split: str) -> str:
    """A table of the figures that a radar engineer would check before a run. It makes no stage's
    block, reads no sample and opens no radio."""
    radar = radar.sketch()
    if radar.description.simulation:
        radar.source(backend="cpu")  # for its refusals
    for entry in radar.entries():
        shares(entry.sketch(), len(lanes), split)
    lines: dict[str, str] = {}
    for stage in radar.wired:
        lines |= stage.lines(radar, radar.input_of(stage.name))
    if radar.pulses.entries > 1:
        lines |= PrfSet(radar).lines()
    lines |= _turn_lines(radar)
    memory, cpis = memory_needed(radar, lanes, split).items(), cpis_expected(radar)
    pulses = radar.pulses
    every = f", every {pulses.frame_period * 1e3:.6g} ms" if radar.description.radar.pause else ""
    lasts = [f"{pulses.rows / pulses.prf_at(i) * 1e3:.6g}" for i in range(pulses.entries)]
    if (layout := _configured_format(radar)) is not None:
        lines["Capture's format"] = layout
    lines |= {
        "Fused": _fused(radar, lanes),
        "CPI": f"{pulses.rows} pulses, {', '.join(lasts)} ms{every}",
        "CPIs": "until the source ends" if cpis is None else str(cpis),
        "Data rate": _data_rate(radar),
        "Memory": ", ".join(f"about {size // MEBIBYTE} MiB ({place})" for place, size in memory),
    }
    return "\n".join(f"{name:<22}{value}" for name, value in lines.items())


def _turn_lines(radar: Radar) -> dict[str, str]:
    lines, waveform = {}, radar.waveform
    if waveform.entries > 1:
        sent = map(waveform.entry, range(waveform.entries))
        words = (
            f"{w.kind} of {w.duration * 1e6:.4g} µs and {w.bandwidth / 1e6:.4g} MHz" for w in sent
        )
        each = "pulse by pulse" if waveform.changes_by_pulse else "CPI by CPI"
        lines["Waveforms"] = f"{', '.join(words)}, {each}"
    if carriers := radar.description.radar.carriers:
        lines["Carriers"] = ", ".join(f"{each / 1e6:.9g}" for each in carriers) + " MHz, CPI by CPI"
    return lines


def _configured_format(radar: Radar) -> str | None:
    """What a sensor's configuration implies with no source. A recording's notes tell its own."""
    described = radar.description
    if described.radar.config is None or radar.recording or described.simulation or described.usrp:
        return None
    supplied = description_of(described.radar.config).get("input", {}) | dict(described.own_input)
    return str(supplied["format"]) if "format" in supplied else None


def _fused(radar: Radar, lanes: Sequence[Lane]) -> str:
    reasons = {str(lane): cfar.why_not_fused(radar, lane.backend, lane.device) for lane in lanes}
    said = {
        place: f"nothing, as {reason}" if reason else "MTD and CFAR, in one kernel"
        for place, reason in reasons.items()
    }
    if len(set(said.values())) == 1:
        return said.popitem()[1]
    return "; ".join(f"on {place}, {words}" for place, words in said.items())


def _data_rate(radar: Radar) -> str:
    pulses = radar.pulses
    samples = samples_per_second(radar)
    stored = radar.recording.datatype if radar.recording else radar.format
    size = sample_bytes(stored) if stored else pulses.sample_size
    return f"{samples / 1e6:.6g} million samples a second, {samples * size / 1e6:.6g} MB/s"
