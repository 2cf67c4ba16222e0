# SPDX-License-Identifier: GPL-3.0-or-later
"""What a radar's filters lose of an ideal SNR. Everything is worked out from their taps."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gpuradar_python import layout

Values = NDArray[Any]
DELAYS = (np.arange(8) + 0.5) / 8 - 0.5  # of a target from the middle of its cell


def _power(values: Any) -> Any:
    return np.abs(values) ** 2


def range_gains(maps: layout, delays: Values, cell: int | None = None) -> Values:
    """The SNR in a target's best cell over the ideal one, for each delay in cells.

    Any partial echo is that of `cell`.
    """
    if window := maps.range.fft_window:
        tones = np.exp(2j * np.pi * np.outer(delays, np.arange(len(window))) / len(window))
        return np.asarray(_power(tones @ window) / (len(window) * _power(window).sum()))
    replica, taps = np.array(maps.range.replica), np.array(maps.range.filter)
    size, lead = 4 * len(taps), (len(taps) - len(replica)) // 2
    turns = (delays[:, None] + lead) * np.fft.fftfreq(size, 1.0)
    echoes = np.fft.ifft(np.fft.fft(replica, size) * np.exp(-2j * np.pi * turns))[:, : len(taps)]
    if cell is not None and maps.range.heard_end:
        samples = cell + np.arange(len(taps))
        taps = taps * ((maps.range.heard_begin <= samples) & (samples < maps.range.heard_end))
    noise = max(_power(taps).sum(), 1e-30)
    return np.asarray(_power(echoes @ taps.conj()) / (noise * _power(replica).sum()))


def doppler_filter(maps: layout, row: int) -> Values:
    """The weights on a CPI's pulses that give a row of the map."""
    filters = maps.doppler
    if filters.window:
        window = np.array(filters.window)
        turns = (filters.first_bin + row) * np.arange(len(window)) / filters.bins
        weights = window * np.exp(-2j * np.pi * turns)
        if filters.mean_removed:
            weights -= weights.sum() * window / window.sum()
    else:
        weights = np.reshape(filters.bank, (filters.bins, -1))[row]
    return np.convolve(weights, filters.canceller)


def bin_of(maps: layout, speed_mps: float) -> float:
    """The Doppler bin of an approaching target, not folded."""
    return float(-speed_mps / maps.range_rate_mps(1))


def best_rows(maps: layout, speed_mps: float, searched: Values) -> list[tuple[float, int]]:
    """A target's SNR over the ideal one in its rows, of those `searched`, from the best down."""
    bins, place = maps.doppler.bins, bin_of(maps, speed_mps)
    apart = abs((maps.doppler.first_bin + searched - place + bins / 2) % bins - bins / 2)
    gains = []
    for row in searched[np.argsort(apart, kind="stable")[:8]].tolist():
        weights = doppler_filter(maps, row)
        tone = np.exp(2j * np.pi * place / bins * np.arange(len(weights)))
        gain = _power(weights @ tone) / (_power(weights).sum() * maps.pulses_per_cpi)
        gains.append((max(float(gain), 1e-30), row))
    return sorted(gains, reverse=True)


def filter_losses(maps: layout, speed_mps: float, searched: Values) -> dict[str, float]:
    """In dB, for a whole echo. Straddling in range is the mean over a cell."""
    centred = range_gains(maps, np.zeros(1))[0]
    gains = {
        "range window": centred,
        "range straddling": range_gains(maps, DELAYS).mean() / centred,
    }
    whole, window = best_rows(maps, speed_mps, searched)[0][0], np.array(maps.doppler.window)
    if len(window):
        place = bin_of(maps, speed_mps)
        turns = (place - round(place)) / maps.doppler.bins * np.arange(len(window))
        weighted = window.sum() ** 2 / (len(window) * _power(window).sum())
        straddled = _power(window @ np.exp(2j * np.pi * turns)) / window.sum() ** 2
        gains |= {"Doppler window": weighted, "Doppler straddling": straddled}
        gains["canceller"] = whole / weighted / straddled
    else:
        gains["Doppler filter bank"] = whole
    return {name: float(-10 * np.log10(gain)) for name, gain in gains.items()}
