# SPDX-License-Identifier: GPL-3.0-or-later
"""The ways to read a DCA1000's words, and how well each explains them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

FEWEST_CHIRPS = 8
ROUNDING = 1 / 12  # the power that a word's rounding adds


@dataclass(frozen=True)
class Order:
    """How the words of a chirp lie."""

    name: str  # a DCA1000's format; "" once reordered
    interleave: str
    channels: int
    window: int
    is_complex: bool

    @property
    def words(self) -> int:
        return self.channels * self.window * (1 + self.is_complex)

    def chirps(self, words: NDArray[Any]) -> NDArray[Any]:
        """[chirp, channel, sample] of the whole chirps."""
        x = words[: len(words) // self.words * self.words]
        if self.is_complex:
            run = int(self.name[8]) if self.name else 1  # the I words that come before their Q
            halves = x.reshape(-1, 2, run)
            x = halves[:, 0] + 1j * halves[:, 1]
        if self.interleave == "pulse":
            return x.reshape(-1, self.channels, self.window)
        return x.reshape(-1, self.window, self.channels).swapaxes(1, 2)


@dataclass(frozen=True)
class Fit:
    """In nats a sample. Every order has the same power, and the right one gathers it best."""

    spread: float  # the mean logarithm of the power, over range cells and directions
    floor: float  # the same, if there were only the noise
    has_echo: bool


def fit_of(order: Order, words: NDArray[Any]) -> Fit:
    taper = np.hanning(order.window + 2)[1:-1]
    spectra = np.fft.fft(order.chirps(words) * taper / np.sqrt(taper @ taper)).transpose(2, 1, 0)
    count = spectra.shape[2]
    # The eigenvalues count what the receivers share only once.
    powers = np.linalg.eigvalsh(spectra @ spectra.conj().swapaxes(1, 2) / count)
    used = max(np.count_nonzero(spectra.any(axis=(0, 2))), 1)
    bias = np.log((count - 0.5 - np.arange(used)) / count).mean()  # of so few chirps
    cells = np.log(np.maximum(powers, 0) / np.exp(bias) + ROUNDING).mean(axis=1)
    has_echo = powers[:, -1].max() > 10 * (np.median(powers[:, -1]) + ROUNDING)
    return Fit(float(cells.mean()), float(np.quantile(cells, 0.25)), bool(has_echo))


def is_far_better(other: Fit, stated: Fit, words: int) -> bool:
    """Whether `other` explains as echoes and noise much of what `stated` leaves spread out."""
    gain = stated.spread - other.spread
    is_beyond_chance = gain > 0.01 + 5 / np.sqrt(words)
    return bool(other.has_echo and is_beyond_chance and gain > 0.25 * (other.spread - other.floor))
