# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the radar's own pulse where it repeats in raw samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..description import Description
from ..gpuradar_python import waveform

STANDS_OUT = 50  # a compressed pulse's power over the median, which noise doesn't reach


def raw_pulse(description: Description, pulse: waveform) -> NDArray[Any]:
    """The pulse as the recording has it, ahead of any DDC."""
    rate, ddc = description.radar.sample_rate, description.ddc
    assert rate
    samples = np.array(pulse.radio_samples(rate))
    return samples * np.exp(
        2j * np.pi * (ddc.if_frequency if ddc else 0) / rate * np.arange(len(samples))
    )


def compressed(x: NDArray[Any], pulse: NDArray[Any]) -> NDArray[Any]:
    """The correlation at each lag where the whole pulse lies in `x`."""
    size = 1 << len(x).bit_length()
    spectrum = np.fft.fft(x - x.mean(), size) * np.fft.fft(pulse, size).conj()
    return np.fft.ifft(spectrum)[: max(len(x) - len(pulse) + 1, 0)]


def folded(power: NDArray[Any], period: float) -> NDArray[Any]:
    """[pulse, lag] of the whole periods."""
    starts = np.floor(np.arange(int(len(power) / period)) * period + 0.5).astype(int)
    return power.take(starts[:, None] + np.arange(int(period)), mode="clip")


@dataclass(frozen=True)
class Train:
    """Like pulses at even steps."""

    times: NDArray[Any]  # samples
    period: float


def strongest_train(power: NDArray[Any], length: int) -> Train | None:
    """The strongest echo of a pulse of `length` samples, if it repeats throughout."""
    peak = power.max(initial=0)
    if peak == 0 or peak < STANDS_OUT * np.median(power):
        return None
    tops = np.convolve(np.where(power > peak / 4, power / peak, 0), np.ones(3), "same")
    size = 1 << len(tops).bit_length() + 1
    likeness = np.fft.irfft(abs(np.fft.rfft(tops, size)) ** 2)[: len(tops) // 3]
    likeness[:length] = 0
    if likeness.max(initial=0) < 0.3 * tops @ tops:
        return None
    near = np.argmax(likeness > 0.8 * likeness.max())
    step = int(near + likeness[near : near + length].argmax())
    times, reach = [int(power.argmax())], 2 + length // 16
    for direction in (step, -step):
        time = times[0]
        while reach <= (time := time + direction) < len(power) - reach:
            time += int(power[time - reach : time + reach + 1].argmax()) - reach
            times.append(time)
            if len(times) > len(power):
                return None
    found = np.sort(times)
    if len(found) < 4 or np.mean(power[found] > peak / 8) < 0.9:
        return None
    line = np.polyfit(np.arange(len(found)), found, 1)
    is_even = abs(np.polyval(line, np.arange(len(found))) - found).max() <= reach
    return Train(found, float(line[0])) if is_even else None
