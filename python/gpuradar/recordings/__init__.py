# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds where a recording's samples lie, so that a source block can stream them."""

from .opening import open_recording
from .recording import Extent, Recording
from .replica import load_replica
from .resolving import fitted, resolve, selected_part, streamed_part
from .samples import read_samples

__all__ = [
    "Extent",
    "Recording",
    "fitted",
    "load_replica",
    "open_recording",
    "read_samples",
    "resolve",
    "selected_part",
    "streamed_part",
]
