# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes a simulation's tables of the fields of GRC's Simulated Target and Simulated Clutter."""

from pathlib import Path
from typing import Any

from ..description.scene import Clutter, Target
from ..keys.reader import Section, Table
from .fields import Fields, applying


def target_of(fields: Fields) -> dict[str, Any]:
    unused = [key for key in ("turn_deg_s", "end_time", "rotor_rps") if fields[key] == 0]
    unused += ["east_m"] if fields["placed_by"] == "range" else []
    unused += ["rcs_m2"] if fields["sized_by"] == "snr" else []
    return _checked(Target, {**fields, **dict.fromkeys(unused)}, "the target's")


def clutter_of(fields: Fields) -> dict[str, Any]:
    sector = [fields["from_deg"], fields["to_deg"]] if fields["extent"] == "sector" else None
    own = {"azimuth_deg": sector, "max_range_m": fields["max_range_m"] or None}
    return _checked(Clutter, {**fields, **own}, "the clutter's")


def _checked(kind: type[Section], fields: Fields, name: str) -> dict[str, Any]:
    table = applying(kind, fields)
    Table(kind).read(table, name, Path.cwd())
    return table
