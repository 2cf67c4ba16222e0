# SPDX-License-Identifier: GPL-3.0-or-later
"""Values that several sections' keys share."""

from pathlib import Path

from ..support import limits
from .reader import when
from .values import Choice, Number

Taps = tuple[float, ...] | Path | None
Rows = tuple[tuple[complex, ...], ...] | Path | None

LEVELLED_WINDOWS = ("kaiser", "taylor", "chebyshev")
WINDOWS = ("rect", "hamming", "hann", "blackman_harris", *LEVELLED_WINDOWS)
WINDOW = Choice(*WINDOWS)
LEVELLED = when("window", *LEVELLED_WINDOWS)
SIDELOBES = Number(13, 200, "dB")
PFA = Number(limits.LEAST_PFA, limits.MOST_PFA)
AZIMUTH = Number(-360, 360, "degrees")
ELEVATION = Number(-90, 90, "degrees")
RATE = Number(*limits.SAMPLE_RATES, "Hz")
OFFSET = Number(-limits.MOST_RATE, limits.MOST_RATE, "Hz")
SLACK = 1 + 1e-9  # rates and durations are typed to a few digits, and their products are rounded
