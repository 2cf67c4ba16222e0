# SPDX-License-Identifier: GPL-3.0-or-later
"""Pulse compression: from pulses to range profiles."""

import math
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.common import (
    LEVELLED,
    SIDELOBES,
    WINDOWS,
)
from ..keys.reader import Section, when
from ..keys.values import (
    Choice,
    Flag,
    Number,
    Whole,
    refusal,
)
from ..support import limits
from ..support.errors import InputError
from .stage import (
    Call,
    Cells,
    Lines,
    Setter,
    Stage,
    searched_ranges,
)

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


@dataclass(frozen=True, kw_only=True)
class PulseCompression(Section):
    always_on = True
    filter: Annotated[str, Choice("matched", "mismatched")] = "matched"
    window: Annotated[str, Choice("auto", *WINDOWS)] = "auto"
    sidelobe_db: Annotated[float, SIDELOBES, LEVELLED] = 35.0
    taps: Annotated[
        int | None, Whole(1, limits.MISMATCHED_TAPS), when("filter", "mismatched", needed=True)
    ] = None
    main_lobe: Annotated[
        int | None, Whole(1, limits.MISMATCHED_TAPS), when("filter", "mismatched")
    ] = None
    dechirp: Annotated[bool, Flag()] = False
    remove_mean: Annotated[bool | None, Flag()] = None
    min_range_m: Annotated[float | None, Number(-1e13, 1e13, "m")] = None
    max_range_m: Annotated[float | None, Number(-1e13, 1e13, "m")] = None
    blanking: Annotated[bool | None, Flag()] = None

    def check(self, name: str) -> None:
        nearest, farthest = self.min_range_m, self.max_range_m
        if nearest is not None and farthest is not None and farthest < nearest:
            raise refusal(f"{name} max_range_m", farthest, f"at least min_range_m, {nearest:g}")
        if self.filter == "mismatched" and self.window not in ("auto", "hamming"):
            raise InputError(f'{name} window applies only with filter = "matched"; remove it')


def _call(radar: "Radar", pulses: layout) -> Call:
    given: PulseCompression = radar.description.pulse_compression
    if pulses.type != "complex64":
        raise InputError(
            "the samples are real, and pulse compression needs complex ones; add [ddc] with "
            "their if_frequency, or give a complex sample format"
        )
    length, samples = _pulse_samples(radar), pulses.cells
    if length > samples:
        key = "path" if radar.description.waveform.path else "duration"
        raise InputError(
            f"[waveform] {key} gives a pulse of {length} samples at {pulses.sample_rate:g} Hz, "
            f"longer than the window of {samples}; shorten the pulse (durations are in seconds) "
            "or raise [radar] samples_per_pulse"
        )
    if not length <= (given.taps or length) <= samples:
        wanted = f"from the pulse's {length} samples to the window's {samples}"
        raise refusal("[pulse_compression] taps", given.taps, wanted)
    shaping = (given.window, given.sidelobe_db, given.taps or 0, given.main_lobe or 0)
    return partial(
        blocks.pulse_compression,
        pulses,
        radar.waveform,
        *shaping,
        max_length=radar.max_length,
        **({} if pulses.share.whole_cells else _extent(radar)),
    )


def _extent(radar: "Radar") -> dict[str, Any]:
    """What decides which cells hold partial echoes."""
    given, simulation = radar.description.pulse_compression, radar.description.simulation
    blanking = (
        bool(simulation and simulation.blanking) if given.blanking is None else given.blanking
    )
    return {
        "min_range_m": given.min_range_m,
        "max_range_m": given.max_range_m,
        "blanking": blanking,
    }


def _pulse_samples(radar: "Radar") -> int:
    return math.floor(radar.waveform.duration * radar.processing_rate + 0.5)


def _needs(radar: "Radar", pulses: layout, cells: Cells) -> Cells:
    if radar.layouts["compression"].range.heard_end:
        raise InputError("split is range, but partial echoes need whole windows; split by cpi")
    return cells[0], cells[1] + pulses.cells - radar.layouts["compression"].cells


def range_lines(profiles: layout, resolution: float, unambiguous: float) -> Lines:
    return {
        "Range resolution": f"{resolution:.6g} m before weighting",
        "Range cells": (
            f"{profiles.range_step:.6g} m apart, from {profiles.range_m(0):.7g} m to "
            f"{profiles.range_m(profiles.cells - 1):.7g} m"
        ),
        "Unambiguous range": f"{unambiguous:.7g} m",
    }


def _lines(radar: "Radar", _pulses: layout) -> Lines:
    profiles, bandwidth = radar.layouts["compression"], abs(radar.waveform.bandwidth)
    if radar.waveform.kind == "file":
        resolution = profiles.range_step * _peak_width(radar)
    else:
        resolution = profiles.wave_speed / (2 * bandwidth) if bandwidth else profiles.range_step
    lines = range_lines(profiles, resolution, profiles.wave_speed / (2 * profiles.prf))
    return lines | _blind_lines(radar, profiles)


def _blind_lines(radar: "Radar", profiles: layout) -> Lines:
    filters, searched = profiles.range, searched_ranges(radar, profiles)
    first, last = searched.search_begin, min(searched.search_end, profiles.cells) - 1
    first = max(first, filters.heard_begin - len(filters.filter) + 1)
    nearest, pulse_m = profiles.range_m(first), len(filters.replica) * profiles.range_step
    blind = f"under {nearest:.6g} m" if nearest > profiles.range_step / 2 else "none"
    if first == 0 and not filters.heard_begin and blind != "none":
        least = max(nearest - pulse_m + profiles.range_step, 0)
        blind += f"; [pulse_compression] min_range_m adds partial echoes from {least:.6g} m"
    if nearest < pulse_m - profiles.range_step and not filters.heard_begin:
        blind += f"; {pulse_m:.6g} m if the receiver is deaf while a pulse is sent"
    lines = {"Blind range": blind}
    whole = filters.heard_begin, filters.heard_end - len(filters.filter)
    spans = [(first, min(whole[0] - 1, last)), (max(whole[1] + 1, first), last)]
    parts = [[*map(profiles.range_m, span)] for span in spans if span[0] <= span[1]]
    if filters.heard_end and parts:
        lines["Partial echoes"] = " and ".join(f"from {a:.6g} to {b:.6g} m" for a, b in parts)
    return lines


def _peak_width(radar: "Radar") -> float:
    """In cells, of a measured pulse's matched peak, at the level where a chirp's is 1/bandwidth."""
    finer = 8
    pulse = radar.waveform.radio_samples(finer * radar.processing_rate)
    peak = abs(np.fft.ifft(abs(np.fft.fft(pulse, 2 * len(pulse))) ** 2))
    return (2 * int(np.argmax(peak < 2 / np.pi * peak[0])) - 1) / finer


COMPRESSION: Stage = Stage(
    "compression",
    PulseCompression,
    _call,
    mode="pulsed",
    lines=_lines,
    needs=_needs,
    setter=Setter(
        "set_waveform", "the waveform can't be set in FMCW mode, where it fixes the range axis"
    ),
    planning="designing the compression filter",
    designs=lambda radar: radar.description.pulse_compression.filter == "mismatched",
)
