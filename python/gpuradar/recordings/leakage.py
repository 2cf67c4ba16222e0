# SPDX-License-Identifier: GPL-3.0-or-later
"""[input] start = "leakage": finds time 0 in a continuous capture that begins anywhere."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..description import Radar
from ..support.errors import InputError
from .pulse_trains import STANDS_OUT, compressed, folded
from .recording import Recording
from .samples import read_span

PERIODS = 16  # that are searched together
MOST_SAMPLES = 1 << 22  # that are searched for a transmitter that starts late


def from_leakage(
    recording: Recording, radar: Radar, pulse: NDArray[Any], delay: float
) -> Recording:
    """The recording from its first whole leakage pulse on. `delay` is a calibration's, in s."""
    assert radar.sample_rate
    if recording.samples is None:
        raise InputError('is a pipe, but [input] start = "leakage" needs a file; record it first')
    period = radar.sample_rate / radar.prf
    # The chain takes the calibration's delay off every range, and the leakage has it too.
    time = _first_leakage(recording, pulse, period) - delay * radar.sample_rate
    first = round(time + max(math.ceil((-time - 0.5) / period), 0) * period)
    part = recording.within([(first, None)]).later_by(-first)
    note = f"Time 0 is sample {first}, by the first whole leakage pulse"
    start_time = recording.time_of(first, radar.sample_rate)
    return replace(part, start_time=start_time, pulse_shape=None, notes=(*part.notes, note))


def _first_leakage(recording: Recording, pulse: NDArray[Any], period: float) -> int:
    periods = min(max(int(MOST_SAMPLES / 4 / period), 4), PERIODS)
    count = math.ceil(periods * period) + len(pulse)
    begin, end = recording.spans()[0][0], recording.spans()[-1][1] or 0
    # Blocks overlap by half, so that the first pulse has others behind it in one of them.
    for first in range(begin, min(end, begin + max(MOST_SAMPLES // 2, count)), count // 2):
        (x,) = read_span(recording, first, min(first + count, end), 0)
        power = abs(compressed(x, pulse)) ** 2
        rows = folded(power, period)
        if not rows.size:
            break
        lag = int(rows.sum(axis=0).argmax())
        peaks = rows.take(range(lag - 1, lag + 2), axis=1, mode="clip").max(axis=1)
        lit = peaks > peaks.max() / 4
        row = int(lit.argmax())
        if not peaks[row] > STANDS_OUT * np.median(power) or (
            row > periods // 2 and first + count < end
        ):
            continue
        if np.mean(lit[row:]) < 0.75:
            raise InputError(
                f"has a pulse that doesn't repeat every {period:.6g} samples; check [radar] prf "
                "and sample_rate"
            )
        return first + math.floor(row * period + 0.5) + lag
    raise InputError(
        f"has no leakage pulse in its first {min(end - begin, MOST_SAMPLES // 2)} samples; check "
        "[waveform], the sign of its bandwidth and swap_iq, or remove [input] start"
    )
