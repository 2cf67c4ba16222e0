# SPDX-License-Identifier: GPL-3.0-or-later
"""Where a described radar's CPIs lie on a recording's clock."""

import math
from fractions import Fraction

from ..description import Input, Radar
from .recording import Span

# As in pulse_clock.cc: a tie stays one though its terms were rounded to double.
NEAREST = Fraction(1, 2) + Fraction(1, 10**6)


def selection(radar: Radar, given: Input) -> Span:
    """The samples of the CPIs that [input] start_cpi and cpis select."""
    first = cpi_bounds(radar, given, given.start_cpi)[0] if given.start_cpi else 0
    end = cpi_bounds(radar, given, given.start_cpi + given.cpis - 1)[1] if given.cpis else None
    return first, end


def cpi_bounds(radar: Radar, given: Input, cpi: int) -> tuple[int, int]:
    first = cpi * radar.pulses_per_cpi
    last = _window_start(radar, given, first + radar.pulses_per_cpi - 1)
    return _window_start(radar, given, first), last + radar.samples_per_pulse


def _window_start(radar: Radar, given: Input, pulse: int) -> int:
    if given.gated:
        return pulse * radar.samples_per_pulse
    assert radar.sample_rate
    time = pulse / Fraction(radar.prf) + Fraction(radar.window_delay)
    return math.floor(time * Fraction(radar.sample_rate) + NEAREST)
