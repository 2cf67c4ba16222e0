# SPDX-License-Identifier: GPL-3.0-or-later
"""Qt displays. Each is a block with a `widget`, and needs a QApplication to exist."""

from .pattern import adapted_pattern
from .plan import plan_view
from .range_cut import range_cut
from .range_doppler import range_doppler
from .spectrogram import spectrogram
from .speed_view import speed_view
from .status import status_line

__all__ = [
    "adapted_pattern",
    "plan_view",
    "range_cut",
    "range_doppler",
    "spectrogram",
    "speed_view",
    "status_line",
]
