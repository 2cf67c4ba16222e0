# SPDX-License-Identifier: GPL-3.0-or-later
"""Refuses a default that the recording plainly contradicts, with the key that was left out."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..description import Description
from ..gpuradar_python import speed_of_light, waveform
from ..support.errors import InputError
from .clock import first_pulses
from .pulse_trains import folded, raw_pulse
from .recording import Recording
from .samples import read_samples, read_span
from .timing import LOWEST_RADIO, MOST_SAMPLES, PERIODS

FEWEST_SWEEPS = 4
LOWEST_SOUNDER = 1e5  # Hz: ionospheric sounders go below LOWEST_RADIO
STANDS_OUT = 10  # an echo's usual power over the median cell's


def check_defaults(recording: Recording, description: Description, pulse: waveform) -> None:
    radar, given = description.radar, description.input
    assert given
    if given.override_metadata:
        return
    _check_wave_speed(recording, description)
    is_beat = radar.mode == "fmcw" and not description.pulse_compression.dechirp
    if not is_beat or given.is_capture or given.sync_channel is not None or not recording.samples:
        return
    sweeps = _first_sweeps(recording, description)
    if len(sweeps) < FEWEST_SWEEPS or radar.samples_per_pulse < 16:
        return
    sweeps = sweeps - sweeps.mean(axis=1, keepdims=True)
    _check_dechirp(sweeps, description, pulse)
    if description.waveform.sweep != "triangle" and recording.is_complex:
        _check_triangle(sweeps)


def _check_wave_speed(recording: Recording, description: Description) -> None:
    carrier = description.radar.carrier_frequency
    is_light = description.radar.wave_speed == speed_of_light
    lowest = LOWEST_RADIO if recording.rate_step else LOWEST_SOUNDER  # a WAV file has a rate_step
    # A carrier that the file states may be a radio's tuning behind a converter.
    if is_light and carrier and carrier < lowest and not recording.tunings:
        raise InputError(
            f"has a carrier of {carrier:g} Hz, as sound has, but [radar] wave_speed is light's; "
            "set it, such as to 343 in air or 1500 in water. For a radar, give carrier_frequency "
            "as on the air, or set [input] override_metadata = true"
        )


def _first_sweeps(recording: Recording, description: Description) -> NDArray[Any]:
    """[sweep, sample] of channel 0."""
    radar, given = description.radar, description.input
    assert radar.sample_rate and given
    window = radar.samples_per_pulse
    stride = window if given.gated else radar.sample_rate / radar.prf
    begin, end = recording.spans()[0]
    most = min(MOST_SAMPLES, 4 * MOST_SAMPLES // recording.channels, (end or 0) - begin)
    count = int(min(most / stride, PERIODS, first_pulses(radar, begin)))
    if count < FEWEST_SWEEPS:
        return np.zeros((0, window))
    if recording.interleave != "pulse":
        (x,) = read_span(recording, begin, begin + int(np.ceil(count * stride)), 0)
        return folded(x, stride)[:, :window]
    part = recording.between(begin, begin + count * window)
    whole = count * window * part.channels
    (x,) = read_samples(replace(part, interleave="sample", channels=1, samples=whole))
    return np.where(abs(x) < 1e100, x, 0).reshape(count, -1, window)[:, 0]


def _usual_power(sweeps: NDArray[Any]) -> NDArray[Any]:
    """The median over the sweeps, which interference in a few doesn't move."""
    power: NDArray[Any] = abs(np.fft.fft(sweeps * np.hanning(sweeps.shape[1]))) ** 2
    return np.asarray(np.median(power, axis=0))


def _check_dechirp(sweeps: NDArray[Any], description: Description, pulse: waveform) -> None:
    """Mixing with the sweep spreads a beat, and gathers the sweep itself."""
    radar, window = description.radar, sweeps.shape[1]
    assert radar.sample_rate
    if abs(description.waveform.bandwidth or np.inf) > radar.sample_rate:
        return
    if pulse.duration * radar.sample_rate > MOST_SAMPLES:
        return
    lag = round(radar.window_delay * radar.sample_rate)
    sent = np.pad(raw_pulse(description, pulse)[lag:], (0, window))[:window]
    alike = sweeps[::2]  # a triangle's first direction
    mixed = _usual_power(alike * sent.conj())
    if mixed.max() > STANDS_OUT * max(_usual_power(alike).max(), np.median(mixed)):
        raise InputError(
            "holds the sweep itself, and not its beat; set [pulse_compression] dechirp = true"
        )


def _check_triangle(sweeps: NDArray[Any]) -> None:
    """A down-sweep's beats are the mirror image of an up-sweep's, but for their Doppler shift."""
    echoes = []
    for power in (_usual_power(sweeps[::2]), _usual_power(sweeps[1::2])):
        power[[-2, -1, 0, 1, 2]] = 0  # the leakage, which is its own mirror image
        strong = np.where(power > 2 * STANDS_OUT * np.median(power), power, 0)
        if not strong.any():
            return
        wide = np.sum([np.roll(strong / strong.max(), n) for n in range(-2, 3)], axis=0)
        echoes.append(wide / np.linalg.norm(wide))
    even, odd = echoes
    if even @ odd < 0.2 and even @ np.roll(odd[::-1], 1) > 0.7:
        raise InputError(
            "has beats that change their sign from each sweep to the next; set [waveform] sweep = "
            '"triangle"'
        )
