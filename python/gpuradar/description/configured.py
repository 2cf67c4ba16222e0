# SPDX-License-Identifier: GPL-3.0-or-later
"""Lays a description's own keys over those that its [radar] config supplies."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..keys.reader import entries
from ..keys.values import File, spelling
from ..sensors import description_of

# A key of the user's, and those of the configuration that it takes the place of.
DISPLACES = {
    "carrier_frequency": ("start_frequency",),
    "spacing": ("receivers", "polarity"),
    "receivers": ("polarity",),
}
# Likewise for sections.
EXCLUDES = {
    "simulation": "input",
    "usrp": "input",
    "beamformer": "array",
    "monopulse": "array",
    "clutter_map": "array",
}


def with_config(tables: Mapping[str, Any], folder: Path, samples: Path | None) -> dict[str, Any]:
    """`samples` is the first file of the recording, if that isn't the one that the tables name."""
    own = {name: entries(table, f"[{name}]") for name, table in tables.items()}
    config = File().read(own["radar"]["config"], "[radar] config", folder)
    supplied = description_of(config, samples or _first_file(own.get("input", {}), folder))
    for name in own.keys() & EXCLUDES.keys():
        supplied.pop(EXCLUDES[name], None)
    if "input" in supplied and "format" in own.get("input", {}):
        supplied["input"] = _in_any_format(supplied["input"], own["input"]["format"])
    return {name: _overlaid(supplied.get(name, {}), own.get(name, {})) for name in supplied | own}


def _overlaid(supplied: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    displaced = {key for word in own for key in DISPLACES.get(word, ())}
    return {key: value for key, value in supplied.items() if key not in displaced} | own


def _first_file(given: Mapping[str, Any], folder: Path) -> Path | None:
    named = given.get("path") or given.get("parts")
    first = named[0] if isinstance(named, list | tuple) else named
    return folder / first if isinstance(first, str | Path) else None


def _in_any_format(supplied: dict[str, Any], wanted: object) -> dict[str, Any]:
    """Spells out what a DCA1000's format implies, which still holds once it is reordered."""
    stored = supplied.get("format", "")
    if not stored.startswith("dca1000") or spelling(wanted).startswith("dca1000"):
        return supplied
    return supplied | {
        "interleave": "pulse" if "2lane" in stored else "sample",
        "zero_filled": True,
    }
