# SPDX-License-Identifier: GPL-3.0-or-later
"""Cuts sweeps out of a continuous recording where a channel's square wave marks them.

A sound card passes no DC, so the wave's levels droop. Its edges are found as steps, which don't.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..description import Input, Radar
from ..support.errors import InputError
from .recording import Extent, Recording, one_stream
from .samples import read_span

BLOCK_SAMPLES = 1 << 20
BLOCK_SWEEPS = 256
TAPS = 32  # of the interpolator that starts each window between two samples
WANDER = 0.1  # the share by which a sweep or a period may differ from the usual one
PRF_TOLERANCE = 0.02


def in_sweeps(recording: Recording, radar: Radar, given: Input) -> tuple[Recording, float]:
    """The other channels' windows back to back, and the prf. A sweep that is missing is a gap."""
    assert radar.sample_rate and given.sync_channel is not None
    _check_channels(recording, given.sync_channel)
    window, delay = radar.samples_per_pulse, radar.window_delay * radar.sample_rate
    starts = _sweep_starts(recording, given, delay + window)
    starts, numbers, period = _numbered(starts, given)
    prf = radar.sample_rate / period
    if radar.prf and abs(radar.prf / prf - 1) > PRF_TOLERANCE:
        raise InputError(
            f"has {prf:.6g} sweeps a second by its sync, but [radar] prf is {radar.prf:.6g}; "
            "remove that key"
        )
    beats = [each for each in range(recording.channels) if each != given.sync_channel]
    size = 4 * window * len(beats)
    decode = partial(_windows, recording, starts + delay, beats, window)
    path = recording.streams[0][0].path
    extents = (Extent(path, n * size, size, int(k) * window, decode) for n, k in enumerate(numbers))
    note = (
        f"The sync marks {len(starts)} sweeps, {prf:.6g} a second; time 0 is sample {starts[0]:.0f}"
    )
    sweeps = replace(
        one_stream("rf32_le", len(beats), extents),
        sample_rate=recording.sample_rate,
        carrier_frequency=recording.carrier_frequency,
        start_time=recording.time_of(starts[0], radar.sample_rate),
        pulse_shape=(len(starts), window),
        notes=(*recording.notes, note),
    )
    return sweeps, prf


def square_wave_track(recording: Recording, window: int) -> int | None:
    """The track of a stereo recording that has a sync's square wave, if only one has."""
    tracks = replace(recording, datatype="r" + recording.datatype[1:], channels=2, swap_iq=False)

    def has_wave(track: int) -> bool:
        rising, falling = _edges(tracks, track, window)
        times = np.sort(np.r_[rising, falling])
        if len(times) < 6 or not any(np.array_equal(times[n::2], rising) for n in (0, 1)):
            return False
        levels = [np.diff(times)[n::2] for n in (0, 1)]
        return all(each.min() > window / 2 and np.ptp(each) < WANDER * window for each in levels)

    found = [track for track in (0, 1) if has_wave(track)]
    return found[0] if len(found) == 1 else None


def _check_channels(recording: Recording, channel: int) -> None:
    if recording.samples is None:
        raise InputError("is a pipe, but [input] sync_channel needs a file; record it first")
    if recording.is_complex:
        raise InputError(
            f"holds {recording.datatype}, but [input] sync_channel needs real channels, such as "
            'format = "ri16_le" with channels = 2'
        )
    if recording.channels < 2:
        raise InputError("has one channel, so no beat beside a sync; remove [input] sync_channel")
    if channel >= recording.channels:
        raise InputError(
            f"has the channels 0 to {recording.channels - 1}, but [input] sync_channel is "
            f"{channel}; left is 0"
        )


def _steps(recording: Recording, channel: int, reach: int) -> Iterator[tuple[int, NDArray[Any]]]:
    """Blocks of x[n + reach] − x[n − reach], each with its first n. They overlap by one."""
    for begin, end in recording.spans():
        last = (end or 0) - reach
        for first in range(begin + reach, last - 1, BLOCK_SAMPLES):
            stop = min(first + BLOCK_SAMPLES + 1, last)
            (x,) = read_span(recording, first - reach, stop + reach, channel)
            yield first, x[2 * reach :] - x[: -2 * reach]


def _edges(recording: Recording, channel: int, window: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """The times of the rising and of the falling edges, in samples."""
    reach = max(window // 128, 2)
    peaks = np.concatenate(
        [np.zeros(1)]
        + [
            np.maximum.reduceat(abs(steps), np.arange(0, len(steps), window))
            for _, steps in _steps(recording, channel, reach)
        ]
    )
    level = np.median(peaks[peaks >= np.quantile(peaks, 0.98) / 2]) / 2
    crossings: dict[tuple[int, bool], list[NDArray[Any]]] = {}
    for first, steps in _steps(recording, channel, reach):
        for sign in (1, -1):
            over = sign * steps - level
            at = np.flatnonzero((over[:-1] > 0) != (over[1:] > 0))
            times = first + at + over[at] / (over[at] - over[at + 1])
            for entering in (True, False):
                crossings.setdefault((sign, entering), []).append(
                    times[(over[at] <= 0) == entering]
                )

    def middles(sign: int) -> NDArray[Any]:
        ins, outs = (np.concatenate([[], *crossings.get((sign, e), [])]) for e in (True, False))
        outs = np.r_[outs, np.inf][np.searchsorted(outs, ins)]
        times = ((ins + outs) / 2)[outs - ins < window / 2 + 2 * reach]
        return times[np.diff(times, prepend=-np.inf) > 4 * reach]  # not an edge's ringing

    return middles(1), middles(-1)


def _no_wave(given: Input) -> InputError:
    return InputError(
        f"has no steady square wave in channel {given.sync_channel}; check [input] sync_channel, "
        "where left is 0"
    )


def _sweep_starts(recording: Recording, given: Input, needed: float) -> NDArray[Any]:
    """The starts of the whole sweeps. Each lasts `needed` samples or more."""
    edges = _edges(recording, given.sync_channel or 0, math.ceil(needed))
    starts, ends = edges if given.sync_level == "high" else edges[::-1]
    lengths = np.r_[ends, np.inf][np.searchsorted(ends, starts)] - starts
    starts, lengths = starts[np.isfinite(lengths)], lengths[np.isfinite(lengths)]
    if len(starts) < 2:
        raise _no_wave(given)
    usual = np.median(lengths)
    steady = abs(lengths - usual) <= WANDER * usual + 1
    if np.mean(steady) < 0.5:
        raise _no_wave(given)
    if usual < 0.99 * needed - 1:
        raise InputError(
            f"is {given.sync_level} in channel {given.sync_channel} for {usual:.0f} samples at a "
            f"time, but the window needs {needed:.0f}; check [input] sync_channel and sync_level, "
            "or lower [radar] samples_per_pulse"
        )
    spans = np.array(recording.spans())
    in_one_span = spans[np.searchsorted(spans[:, 0], starts, "right") - 1, 1] >= starts + lengths
    return starts[steady & in_one_span]


def _numbered(starts: NDArray[Any], given: Input) -> tuple[NDArray[Any], NDArray[Any], float]:
    """The sweeps' starts and numbers, and their period in samples."""
    intervals = np.diff(starts)
    usual = np.median(intervals) if len(intervals) else 0
    steady = abs(intervals - usual) <= WANDER * usual
    if not steady.any() or np.mean(steady) < 0.5:
        raise _no_wave(given)
    period = float(intervals[steady].mean())
    # Sweeps that aren't one period apart never share a CPI.
    periods = np.where(steady, 1, np.maximum(np.round(intervals / period), 2))
    numbers = np.r_[0, np.cumsum(periods)].astype(np.int64)
    # A sharp edge gives its time only to half a sample, and a steady clock gives it better.
    slope, first = np.polyfit(numbers, starts, 1)
    if abs(first + slope * numbers - starts).max() < 0.75:
        return first + slope * numbers, numbers, float(slope)
    return starts, numbers, period


def _windows(
    recording: Recording,
    starts: NDArray[Any],
    beats: list[int],
    window: int,
    offset: int,
    size: int,
) -> bytes:
    """Some of the bytes of float32 [sweep, sample, beat]."""
    row = 4 * window * len(beats)
    first, end = offset // row, -(-(offset + size) // row)
    sweeps = np.empty((end - first, window, len(beats)), "<f4")
    for block in range(first, end, BLOCK_SWEEPS):
        times = starts[block : min(block + BLOCK_SWEEPS, end)]
        begin = math.floor(times[0]) - TAPS // 2 + 1
        x = read_span(recording, begin, math.floor(times[-1]) + window + TAPS // 2)[beats]
        for index, time in enumerate(times, block - first):
            lags = np.arange(TAPS) - TAPS // 2 + 1 - time % 1
            taps = np.sinc(lags) * np.cos(np.pi * lags / TAPS) ** 2
            near = x[:, math.floor(time) - math.floor(times[0]) :][:, : window + TAPS - 1]
            sweeps[index] = np.transpose([np.correlate(each, taps) for each in near])
    return sweeps.tobytes()[offset - first * row :][:size]
