# SPDX-License-Identifier: GPL-3.0-or-later
"""Tells the vendors' formats apart."""

import re
from pathlib import Path

from ..support.errors import InputError, reading
from . import infineon, studio_json, studio_log, ti, ti_cfg
from .entries import read_json, read_lines
from .sweep import Tables

FORMATS = "TI's .cfg, mmWave Studio's _LogFile.txt or .mmwave.json, or Infineon's config.json"
# Any other JSON file may be a run's summary. Scripts and the card's own files are named so as to
# be explained.
NAMES = r"\.cfg$|\.lua$|logfile.*\.txt$|(mmwave|config|bgt60).*\.json$|(^cf|\.setup)\.json$"


def is_config(path: Path) -> bool:
    """Whether the name is that of a vendor's configuration. The file isn't opened."""
    return re.search(NAMES, path.name, re.IGNORECASE) is not None


def _ti_setup(path: Path) -> ti.Setup | None:
    if path.suffix.lower() == ".cfg":
        return ti_cfg.setup_of(read_lines(path))
    if path.suffix.lower() == ".txt":
        return studio_log.setup_of(read_lines(path))
    if path.suffix.lower() == ".json" and (root := read_json(path)).has("mmWaveDevices"):
        return studio_json.setup_of(root)
    return None


def frames_of(path: Path) -> tuple[int, int]:
    """The frames after which a sensor stops, or 0, and the samples of all receivers in each."""
    with reading(path):
        setup = _ti_setup(path)
        return ti.frames_of(setup) if setup else (0, 0)


def description_of(path: Path, samples: Path | None = None) -> Tables:
    """The tables that a configuration stands for. They don't include [input] path.

    Its suffix tells its format, so it may have been renamed. `samples` is the capture, or its
    first part, of which only the name and the folder are used.
    """
    with reading(path):
        if setup := _ti_setup(path):
            return ti.tables(setup, path, samples)
        if path.suffix.lower() == ".lua":
            raise InputError(
                "is a script for mmWave Studio; give the _LogFile.txt that it wrote beside the "
                "capture, or export a .mmwave.json"
            )
        if path.suffix.lower() != ".json":
            raise InputError(f"isn't named as a sensor's configuration is; give {FORMATS}")
        root = read_json(path)
        if root.has("device_config"):
            return infineon.tables(root, path)
        if root.has("DCA1000Config"):
            raise InputError(
                "has the capture card's settings and not the sensor's; "
                "give the .cfg, _LogFile.txt or .mmwave.json"
            )
        raise InputError(f"has neither mmWaveDevices nor device_config; give {FORMATS}")
