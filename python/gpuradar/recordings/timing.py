# SPDX-License-Identifier: GPL-3.0-or-later
"""Refuses a described timing that the first samples plainly contradict."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..description import Description, Input, Radar
from ..gpuradar_python import waveform
from ..support.errors import InputError, InputWarning
from .clock import first_pulses
from .pulse_trains import Train, compressed, folded, raw_pulse, strongest_train
from .recording import Recording
from .samples import read_span
from .sync import square_wave_track

PERIODS, FEWEST_PERIODS = 32, 4
MOST_SAMPLES = 1 << 19
# The share of a period by which an echo may move between pulses: 2 × speed / wave speed.
RADIO_WALK, SOUND_WALK = 1e-4, 0.05
LOWEST_RADIO = 1e6  # Hz, and m/s
PLAIN_LEAKAGE = 1e3  # its power in a sample, over the noise's


def check_timing(
    recording: Recording, description: Description, pulse: waveform, name: str
) -> None:
    radar, given = description.radar, description.input
    assert radar.sample_rate and given
    has_rows = recording.pulse_shape and recording.pulse_shape[1] == radar.samples_per_pulse
    if (
        given.override_metadata
        or not recording.samples
        or recording.interleave == "pulse"
        or has_rows
        or given.is_capture
        or radar.mode == "cw"
    ):
        return
    period = radar.sample_rate / radar.prf
    begin, end = recording.spans()[0]
    most = min(MOST_SAMPLES, 16 * MOST_SAMPLES // recording.channels)
    stride = radar.samples_per_pulse if given.gated else period
    most = int(min(most, first_pulses(radar, begin) * stride))
    count = min((end or 0) - begin, round(PERIODS * period), most)
    if count < FEWEST_PERIODS * radar.samples_per_pulse:
        return
    (x,) = read_span(recording, begin, begin + count, 0)
    if radar.mode == "fmcw":
        _check_for_sync(recording.between(begin, begin + count), radar.samples_per_pulse)
        if given.start != "leakage":  # which finds the period for itself
            _check_sweeps(x, description, pulse, period)
        return
    sent = raw_pulse(description, pulse)
    echoes = compressed(x, sent)
    if train := strongest_train(abs(echoes) ** 2, len(sent)):
        _check_period(abs(echoes) ** 2, len(sent), train, radar, given, period)
        is_placed = given.gated or given.start or radar.calibration or recording.is_timed or begin
        if not is_placed and abs(train.period - period) < 1:
            _check_start(x, echoes, len(sent), train, period, name)


def _refusal(what: str, repeat: float, radar: Radar, given: Input) -> InputError:
    """For samples that repeat every `repeat`."""
    assert radar.sample_rate
    period, window = radar.sample_rate / radar.prf, radar.samples_per_pulse
    prf = f"[radar] prf = {radar.sample_rate / repeat:.6g}"
    if given.gated:
        told = f"gated = true takes it for windows of {window}, back to back"
        cure = f"set [radar] samples_per_pulse = {repeat:.0f}, or [input] gated = false and {prf}"
        cure = "set [input] gated = false" if abs(repeat - period) < 0.5 else cure
    else:
        told = f"sample_rate / prf is {period:.6g}"
        cure = "set [input] gated = true" if abs(repeat - window) < 0.5 else f"set {prf}"
    return InputError(f"has {what} every {repeat:.6g} samples, but {told}; {cure}")


def _check_period(
    power: NDArray[Any], length: int, train: Train, radar: Radar, given: Input, period: float
) -> None:
    stride = radar.samples_per_pulse if given.gated else period
    is_radio = (
        min(radar.carrier_frequency or radar.sample_rate or 0, radar.wave_speed) >= LOWEST_RADIO
    )
    slack = period * (RADIO_WALK if is_radio else SOUND_WALK) + (8 + length / 4) / len(train.times)
    short, long = sorted((stride, train.period))
    times = round(long / short)
    is_continuous = given.gated and abs(train.period - period) <= slack < period - stride
    if given.gated:  # windows are whole samples, and a target may move in a pause between them
        slack = max(slack, 0.75)
    # Pulses may take turns, and a description may pass over some.
    if abs(long - times * short) <= slack * times and not is_continuous:
        return
    # Another radar's pulses may be the strongest, and then this one's own echoes repeat too.
    rows = folded(power, stride)
    drifts_apart = abs(long - times * short) * len(train.times) > 4 * length
    can_tell = len(rows) >= 8 and (drifts_apart or is_continuous)
    if can_tell and np.quantile(rows, 0.25, axis=0).max() > 10 * np.median(power):
        return
    raise _refusal("a pulse that repeats", train.period, radar, given)


def _check_start(
    x: NDArray[Any], echoes: NDArray[Any], length: int, train: Train, period: float, name: str
) -> None:
    """Warns of what looks like the leakage but isn't at time 0. It may be a strong reflector."""
    lag, peaks = int(train.times[0]), echoes[train.times]
    is_still = abs(peaks.mean()) > 0.99 * abs(peaks).mean()
    is_strong = np.mean(abs(x[lag : lag + length]) ** 2) > PLAIN_LEAKAGE * np.median(abs(x) ** 2)
    at_zero = np.median(folded(abs(echoes), period)[:, :length].max(axis=1))
    is_alone = at_zero < abs(peaks).mean() / 30
    if is_still and is_strong and is_alone and lag < period - 1:
        warnings.warn(
            f"{name} has no pulse at time 0, and a strong, still one {lag} samples later; if "
            'that is the leakage, every range is too far: set [input] start = "leakage", or '
            'else "first_sample"',
            InputWarning,
            stacklevel=1,
        )


def _check_for_sync(start: Recording, window: int) -> None:
    is_stereo = len(start.streams) == 1 and start.channels * (1 + start.is_complex) == 2
    if is_stereo and start.rate_step and (track := square_wave_track(start, window)) is not None:
        raise InputError(
            f"has a square wave on the {'right' if track else 'left'}, and no beat; set [input] "
            f"sync_channel = {track}, and sync_level to its level during the sweeps"
        )


def _check_sweeps(
    x: NDArray[Any], description: Description, sweep: waveform, period: float
) -> None:
    """Rightly cut, each sweep has the spectrum of the one before. Tries both ways to cut them."""
    radar, given = description.radar, description.input
    assert given
    window = radar.samples_per_pulse
    if period - window < 1 or len(x) < 2 * FEWEST_PERIODS * period or window < 8:
        return
    ours, other = (window, period) if given.gated else (period, window)
    # Transmitters that take turns differ a little, and repeat at a whole number of windows.
    plain = 0.3 if abs(period - round(period / window) * window) < 1 else 0.02
    weights: NDArray[Any] = np.hanning(window)
    if description.pulse_compression.dechirp:
        lag = round(radar.window_delay * radar.prf * period)
        weights = weights * np.pad(raw_pulse(description, sweep)[lag:], (0, window))[:window].conj()
    every = 2 if description.waveform.sweep == "triangle" else 1
    change = _change(x, ours, weights, every)
    if change > plain and _change(x, other, weights, every) < change / 8:
        raise _refusal("sweeps that repeat", other, radar, given)


def _change(x: NDArray[Any], stride: float, weights: NDArray[Any], every: int) -> float:
    """The share of a window's spectrum that usually differs from that of `every` windows on."""
    rows = folded(x - x.mean(), stride)[: 2 * PERIODS : every, : len(weights)]
    spectra = abs(np.fft.fft(rows * weights))
    power = (spectra**2).sum(axis=1)
    changes = (np.diff(spectra, axis=0) ** 2).sum(axis=1) / (power[1:] + power[:-1] + 1e-300)
    return float(np.median(changes))
