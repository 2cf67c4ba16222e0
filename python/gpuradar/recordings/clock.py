# SPDX-License-Identifier: GPL-3.0-or-later
"""Where a described radar's CPIs lie on a recording's clock."""

import math
from fractions import Fraction
from itertools import accumulate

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
    rounds, turn = divmod(cpi, len(entries := radar.entries))
    periods = _periods(radar, given)
    first = (rounds * sum(periods) + sum(periods[:turn])) * radar.pulses_per_cpi
    first += _delay(radar, given) + NEAREST
    last = first + (radar.pulses_per_cpi - 1) * periods[turn]
    return math.floor(first), math.floor(last) + entries[turn].samples_per_pulse


def cpi_at(radar: Radar, given: Input, sample: int) -> int:
    """The last CPI whose first window opens at or before `sample`. Before CPI 0 it is negative."""
    periods = _periods(radar, given)
    rounds, rest = divmod((sample - _delay(radar, given)) / radar.pulses_per_cpi, sum(periods))
    return rounds * len(periods) + sum(end <= rest for end in accumulate(periods))


def first_pulses(radar: Radar, begin: int) -> float:
    """How many pulses from sample `begin` on are known to keep the first PRF."""
    if not radar.round:
        return math.inf
    return 0 if begin else radar.pulses_per_cpi


def _periods(radar: Radar, given: Input) -> list[Fraction]:
    """The samples that the stream has for a pulse of each PRF."""
    assert radar.sample_rate
    if given.gated:
        return [Fraction(entry.samples_per_pulse) for entry in radar.entries]
    return [Fraction(radar.sample_rate) / Fraction(entry.prf) for entry in radar.entries]


def _delay(radar: Radar, given: Input) -> Fraction:
    return Fraction(0 if given.gated else radar.window_delay) * Fraction(radar.sample_rate or 0)
