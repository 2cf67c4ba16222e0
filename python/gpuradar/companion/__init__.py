# SPDX-License-Identifier: GPL-3.0-or-later
"""What the GNU Radio Companion blocks, and the scripts that it generates, need of Python."""

from . import faces, own_ports, ports
from .fields import DEMO, checked_radar, layout_of, radar_of, waveform_of
from .live import LiveRadar, attempt
from .own_ports import function_in
from .sample import sample_recording
from .scene import clutter_of, target_of
from .stopping import stop_cleanly

__all__ = [
    "DEMO",
    "LiveRadar",
    "attempt",
    "checked_radar",
    "clutter_of",
    "faces",
    "function_in",
    "layout_of",
    "own_ports",
    "ports",
    "radar_of",
    "sample_recording",
    "stop_cleanly",
    "target_of",
    "waveform_of",
]
