# SPDX-License-Identifier: GPL-3.0-or-later
"""The radar description: one TOML file, or a dict, that describes the radar to every block."""

from ..keys.arrays import load_array
from .checks import check_sizes, complete
from .radar import FORMAT_VERSION, Description, load_description
from .sections import (
    Antenna,
    Beamformer,
    Cfar,
    ClutterMap,
    Ddc,
    Monopulse,
    Mtd,
    Mti,
    Plots,
    PulseCompression,
    Radar,
    Waveform,
)
from .sources import STANDARD_INPUT, Clutter, Input, Simulation, Target
from .usrp import Usrp

__all__ = [
    "FORMAT_VERSION",
    "STANDARD_INPUT",
    "Antenna",
    "Beamformer",
    "Cfar",
    "Clutter",
    "ClutterMap",
    "Ddc",
    "Description",
    "Input",
    "Monopulse",
    "Mtd",
    "Mti",
    "Plots",
    "PulseCompression",
    "Radar",
    "Simulation",
    "Target",
    "Usrp",
    "Waveform",
    "check_sizes",
    "complete",
    "load_array",
    "load_description",
]
