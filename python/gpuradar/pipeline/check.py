# SPDX-License-Identifier: GPL-3.0-or-later
"""--check: what a description implies."""

from collections.abc import Sequence

import numpy as np
from gnuradio import gr

from ..gpuradar_python import layout, speed_of_light
from ..recordings import selected_part
from ..recordings.recording import sample_bytes
from .chain import Chain
from .lanes import Lane
from .memory import MEBIBYTE, memory_needed
from .radar import Radar


def cpis_expected(radar: Radar) -> int | None:
    """About how many CPIs the source has; None if it doesn't say."""
    simulation, pulses = radar.description.simulation, radar.pulses
    if radar.recording and radar.recording.samples:
        samples = selected_part(radar.description, radar.recording).samples or 0
        period = pulses.cells if pulses.gated else pulses.sample_rate / pulses.prf
        return max(int((samples - pulses.cells) / period + 1.5) // pulses.rows, 0)
    return (simulation.cpis or None) if simulation else None


def implications(radar: Radar, lanes: Sequence[Lane], split: str) -> str:
    """A table of the figures that a radar engineer would check before a run."""
    # Making the blocks brings out their refusals. Nothing is read, and no radio is opened.
    ports = radar.framer(radar.pulses, backend="cpu").input_signature()
    source = gr.hier_block2("no_samples", gr.io_signature(0, 0, 0), ports)
    if radar.description.simulation:
        radar.source()
    maps = Chain(gr.top_block(), radar, source, lanes, split).maps.layout
    given = radar.cfar_as_used(maps)
    pfa, cells = given.pfa, maps.searched * maps.rows * maps.cells
    memory = memory_needed(radar, lanes, split).items()
    cpis = cpis_expected(radar)
    lines = {
        **_range(radar, maps),
        **_doppler(maps),
        "Map": f"{maps.searched} searched × {maps.rows} Doppler bins × {maps.cells} range cells",
        "CPI": f"{maps.pulses_per_cpi} pulses, {maps.time_s(1) * 1e3:.6g} ms",
        "CPIs": "until the source ends" if cpis is None else str(cpis),
        "CFAR window": (
            f"{given.train_range} training and {given.guard_range} guard cells on each side in "
            f"range, {given.train_doppler} and {given.guard_doppler} in Doppler"
        ),
        "False alarms": f"{pfa * cells / maps.time_s(1):.4g} a second, from CFAR on noise",
        "Data rate": _data_rate(radar),
        "Memory": ", ".join(f"about {size // MEBIBYTE} MiB ({place})" for place, size in memory),
    }
    return "\n".join(f"{name:<22}{value}" for name, value in lines.items())


def _range(radar: Radar, maps: layout) -> dict[str, str]:
    bandwidth = abs(radar.waveform.bandwidth)
    unambiguous = speed_of_light / (2 * maps.prf)
    if radar.description.radar.mode == "fmcw":
        # Only the part of the sweep that is sampled counts, and beats alias before echoes do.
        resolution, unambiguous = maps.range_step, maps.range_step * maps.cells
    elif radar.waveform.kind == "file":
        resolution = maps.range_step * _peak_width(radar)
    else:
        resolution = speed_of_light / (2 * bandwidth) if bandwidth else maps.range_step
    return {
        "Range resolution": f"{resolution:.6g} m before weighting",
        "Range cells": (
            f"{maps.range_step:.6g} m apart, from {maps.range_m(0):.7g} m to "
            f"{maps.range_m(maps.cells - 1):.7g} m"
        ),
        "Unambiguous range": f"{unambiguous:.7g} m",
    }


def _peak_width(radar: Radar) -> float:
    """In cells, of a measured pulse's matched peak, at the level where a chirp's is 1/bandwidth."""
    finer = 8
    pulse = radar.waveform.radio_samples(finer * radar.processing_rate)
    peak = abs(np.fft.ifft(abs(np.fft.fft(pulse, 2 * len(pulse))) ** 2))
    return (2 * int(np.argmax(peak < 2 / np.pi * peak[0])) - 1) / finer


def _doppler(maps: layout) -> dict[str, str]:
    def both(hertz: float, sign: str = "") -> str:
        if not maps.carrier_frequency:
            return f"{sign}{hertz:.6g} Hz (m/s needs [radar] carrier_frequency)"
        speed = hertz * speed_of_light / maps.carrier_frequency / 2
        return f"{sign}{speed:.6g} m/s ({sign}{hertz:.6g} Hz)"

    integrated = maps.pulses_per_cpi - len(maps.doppler.canceller) + 1
    return {
        "Speed resolution": both(maps.prf / integrated) + " before weighting",
        "Unambiguous speed": both(maps.prf / 2, "±"),
    }


def _data_rate(radar: Radar) -> str:
    pulses = radar.pulses
    samples = pulses.channels * (pulses.cells * pulses.prf if pulses.gated else pulses.sample_rate)
    size = sample_bytes(radar.format) if radar.format else pulses.sample_size
    return f"{samples / 1e6:.6g} million samples a second, {samples * size / 1e6:.6g} MB/s"
