# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the pauses that only a recording's timestamps show, and turns them into gaps.

That needs the radar's timing, because stored receive windows leave out the time between them.
"""

import warnings
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from fractions import Fraction
from itertools import accumulate, pairwise

from ..description import Radar
from ..support import limits
from ..support.errors import InputError, InputWarning
from .recording import EPOCH, Extent, Recording, Stamp

ROUGHNESS = 4  # a pause must be so many times the most by which any time came early
HOST_CLOCK_ERROR, HOST_CLOCK_DRIFT = 1, Fraction(1, 10**4)  # s, and s a second


@dataclass(frozen=True)
class _Clock:
    """The time of a stream's samples."""

    rate: Fraction
    prf: Fraction
    pulse: Fraction  # the samples that the stream has for each
    cpi: Fraction
    pause: Fraction  # seconds after each CPI, for which it has no samples

    def seconds(self, sample: int | Fraction) -> Fraction:
        pulses, rest = divmod(sample, self.pulse)
        return pulses / self.prf + rest / self.rate + sample // self.cpi * self.pause

    def lost_in(self, seconds: Fraction, sample: int, gated: bool, error: Fraction) -> int:
        """The samples that a pause of about `seconds` before `sample` stands for."""
        unit = _unit(sample, self, gated, error)
        lasts = unit / self.pulse / self.prf + (self.pause if unit == self.cpi else 0)
        return round(round(seconds / lasts) * unit)


@dataclass(frozen=True)
class _RoundClock(_Clock):
    """Of stored windows whose CPIs take several PRFs. Its `prf` and `cpi` are a whole round's."""

    entries: tuple[_Clock, ...]

    def seconds(self, sample: int | Fraction) -> Fraction:
        rounds, rest = divmod(sample, self.cpi)
        time = rounds / self.prf
        for entry in self.entries:
            time += entry.seconds(min(rest, entry.cpi))
            rest -= min(rest, entry.cpi)
        return time

    def lost_in(self, seconds: Fraction, sample: int, gated: bool, error: Fraction) -> int:
        """The windows go on with the nearest pulse, or with the nearest CPI if one had ended."""
        due = self.seconds(sample) + seconds
        starts = [Fraction(), *accumulate(entry.cpi for entry in self.entries)]
        first = due * self.prf // 1 * self.cpi
        places = [first + start for start in starts]
        if sample % self.cpi not in starts:
            begin, entry = [
                (place, entry)
                for place, entry in zip(places, self.entries, strict=False)
                if self.seconds(place) <= due
            ][-1]
            places = [begin + round((due - self.seconds(begin)) * entry.prf) * entry.pulse]
        return int(min(places, key=lambda place: abs(self.seconds(place) - due))) - sample


def _clock_of(radar: Radar, gated: bool) -> _Clock:
    assert radar.sample_rate
    rate, prf = Fraction(radar.sample_rate), Fraction(radar.prf)
    if radar.round and gated:
        entries = tuple(_clock_of(entry, gated) for entry in radar.entries)
        samples = sum((entry.cpi for entry in entries), Fraction())
        seconds = sum((entry.seconds(entry.cpi) for entry in entries), Fraction())
        return _RoundClock(rate, 1 / seconds, samples, samples, Fraction(), entries)
    if radar.round:
        samples = sum((_clock_of(entry, gated).cpi for entry in radar.entries), Fraction())
        return _Clock(rate, prf, rate / prf, samples, Fraction())
    pulse = Fraction(radar.samples_per_pulse) if gated else rate / prf
    return _Clock(rate, prf, pulse, pulse * radar.pulses_per_cpi, Fraction(radar.pause))


def with_pauses(recording: Recording, radar: Radar, gated: bool, name: str) -> Recording:
    if not any(recording.stamps):
        return recording
    clock = _clock_of(radar, gated)
    timed = [stamps for stamps in recording.stamps if stamps]
    (lost, doubt), *others = (_pauses(stamps, clock, gated) for stamps in timed)
    if any(list(theirs) != list(lost) for theirs, _ in others):
        raise InputError(
            "has channels that pause at different samples, by their core:datetime; give channels "
            "that were recorded together"
        )
    if lost and doubt > 1 and not gated:
        warnings.warn(
            f"{name} has a pause that core:datetime gives only to {float(doubt):.3g} samples, so "
            "later ranges may be off by as many; for exact ones, add core:global_index to its "
            "captures",
            InputWarning,
            stacklevel=1,
        )
    start, first = recording.start_time, timed[0][0]
    with suppress(OverflowError):
        before = first.seconds - clock.seconds(first.sample)
        start = start or EPOCH + timedelta(microseconds=round(before * 10**6))
    return replace(_shifted(recording, lost) if lost else recording, start_time=start)


def _pauses(stamps: Sequence[Stamp], clock: _Clock, gated: bool) -> tuple[dict[int, int], Fraction]:
    """Finds the pauses between stamps.

    Returns the total of samples lost so far, by the first sample after each pause; and the
    uncertainty of the stamps, in samples.
    """
    late = [
        after.seconds - before.seconds - clock.seconds(after.sample) + clock.seconds(before.sample)
        for before, after in pairwise(stamps)
    ]
    # No sample comes early, so a time that does shows how rough the recorder's clock is.
    error = max(min(stamp.step for stamp in stamps), -ROUGHNESS * min(late, default=Fraction()))
    counted = any(stamp.is_counted for stamp in stamps[1:])
    first, total, lost = stamps[0], 0, {}
    for (before, stamp), lateness in zip(pairwise(stamps), late, strict=True):
        # Only more than any host clock's error overrules the recorder's own count.
        least = HOST_CLOCK_ERROR + HOST_CLOCK_DRIFT * (stamp.seconds - before.seconds)
        if lateness <= max(error, 1 / clock.rate, least if counted else 0):
            continue
        due = first.seconds - clock.seconds(first.sample) + clock.seconds(stamp.sample + total)
        if (more := clock.lost_in(stamp.seconds - due, stamp.sample + total, gated, error)) > 0:
            lost[stamp.sample] = total = total + more
    return lost, error * clock.rate


def _unit(sample: int, clock: _Clock, gated: bool, error: Fraction) -> Fraction:
    """The step, in samples, to which the length of a pause before `sample` is rounded.

    Stored windows stay whole, and so do CPIs that were recorded one at a time. So do a continuous
    stream's, if its times are too rough to place a pulse.
    """
    continuous = abs(clock.pulse - clock.rate / clock.prf) < 1 and not clock.pause
    if continuous and (sample % clock.pulse if gated else error < 1 / clock.prf):
        return Fraction(1)
    return clock.cpi if abs(sample - round(sample / clock.cpi) * clock.cpi) < 1 else clock.pulse


def _shifted(recording: Recording, lost: dict[int, int]) -> Recording:
    starts, totals = list(lost), [0, *lost.values()]
    if (recording.spans()[-1][1] or 0) + totals[-1] > limits.INDEX:
        raise InputError(f"has samples numbered past {limits.INDEX}; mend its times")

    def moved(sample: int) -> int:
        return sample + totals[bisect_right(starts, sample)]

    def stream(extents: Sequence[Extent]) -> tuple[Extent, ...]:
        return tuple(replace(e, first_sample=moved(e.first_sample)) for e in extents)

    cut = recording.within(list(zip([0, *starts], [*starts, None], strict=True)))
    return replace(
        cut,
        streams=tuple(map(stream, cut.streams)),
        tunings=tuple((moved(sample), hertz) for sample, hertz in cut.tunings),
    )
