# SPDX-License-Identifier: GPL-3.0-or-later
"""The radar description: one TOML file, or a dict, that describes the radar to every block."""

from ..keys.arrays import load_array
from .checks import check_radar, complete, timed
from .radar import FORMAT_VERSION, Description, load_description, read_description
from .sections import Antenna, Radar, Waveform
from .sources import STANDARD_INPUT, Clutter, Input, Simulation, Target
from .usrp import Usrp

__all__ = [
    "FORMAT_VERSION",
    "STANDARD_INPUT",
    "Antenna",
    "Clutter",
    "Description",
    "Input",
    "Radar",
    "Simulation",
    "Target",
    "Usrp",
    "Waveform",
    "check_radar",
    "complete",
    "load_array",
    "load_description",
    "read_description",
    "timed",
]
