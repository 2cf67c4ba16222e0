# SPDX-License-Identifier: GPL-3.0-or-later
"""The range FFT: from FMCW beat signals to range profiles."""

from functools import partial
from typing import TYPE_CHECKING

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..support.errors import InputError
from .compression import PulseCompression, range_lines
from .stage import (
    Call,
    Cells,
    Lines,
    Stage,
    searched_ranges,
)

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


def _call(radar: "Radar", beats: layout) -> Call:
    given: PulseCompression = radar.description.pulse_compression
    window = radar.waveform.usual_window() if given.window == "auto" else given.window
    # Unsigned codes have an offset that their type doesn't tell, such as 2048 in 16 bits.
    is_unsigned = radar.format[1:2] == "u"
    return partial(
        blocks.range_fft,
        beats,
        radar.waveform,
        window,
        given.sidelobe_db,
        remove_mean=is_unsigned if given.remove_mean is None else given.remove_mean,
        dechirp=given.dechirp,
        triangle=radar.description.waveform.sweep == "triangle",
    )


def _needs(*_: object) -> Cells:
    raise InputError("split is range, but the FMCW range FFT needs whole sweeps; split by cpi")


def _lines(radar: "Radar", _beats: layout) -> Lines:
    # Only the part of the sweep that is sampled counts, and beats alias before echoes do.
    profiles = radar.layouts["compression"]
    nearest = profiles.range_m(max(searched_ranges(radar, profiles).search_begin, 1))
    lines = range_lines(profiles, profiles.range_step, profiles.range_step * profiles.cells)
    return lines | {"Blind range": f"under {nearest:.6g} m"}


RANGE_FFT: Stage = Stage(
    "compression", PulseCompression, _call, mode="fmcw", lines=_lines, needs=_needs
)
