# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes a Radar of the fields of GRC's Radar block, which are named <section>_<key>."""

from collections.abc import Mapping
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from .. import gpuradar_python as blocks
from ..description import Waveform, read_description
from ..description.modes import NOT_IN_CW
from ..description.radar import ALWAYS_ON, SECTIONS, SOURCES
from ..keys.reader import Section, Table, keys_of
from ..pipeline import values
from ..support import files
from ..support.errors import InputError
from .live import LiveRadar

DEMO = str(files.DEMO)

Fields = Mapping[str, Any]


def _table(section: str, fields: Fields) -> dict[str, Any]:
    return applying(SECTIONS[section], fields, f"{section}_")


def applying(section: type[Section], fields: Fields, prefix: str = "") -> dict[str, Any]:
    """The section's fields that apply. GRC keeps those that it hides, such as a chirp's chips."""
    keys = keys_of(section)
    given = {word: fields.get(prefix + word) for word in keys}
    given = {word: value for word, value in given.items() if value is not None}
    whole = SimpleNamespace(**{word: key.default for word, key in keys.items()} | given)
    return {
        word: value
        for word, value in given.items()
        if all(case.holds(whole) for case in keys[word].cases)
    }


def _tables(fields: Fields) -> dict[str, Any]:
    if fields["described_by"] == "file":
        if not fields["file"]:
            raise InputError("Description file is empty; choose a radar's TOML file")
        samples = fields.get("file_input")
        described = read_description(Path(fields["file"]), Path(samples) if samples else None)
        described = described.with_input(samples) if samples else described.without_unnamed_input()
        tables = described.to_dict()
        if fields["pfa"] is not None:
            tables["cfar"]["pfa"] = fields["pfa"]
        return tables
    if fields["source"] == "input" and not (fields.get("input_path") or fields.get("input_parts")):
        raise InputError("Recording is empty; choose a file on the Source tab")
    fields = {**fields, **dict.fromkeys(_unused(fields))}
    used = [name for name in SECTIONS if fields.get(f"use_{name}") or fields["source"] == name]
    shared = {"simulation_sample_type": fields["sample_type"], "input_gated": fields["gated"]}
    if fields.get("input_start") == "unstated":
        shared["input_start"] = None
    if fields.get("input_parts"):
        shared["input_path"] = None
    if fields.get("input_sync_channel") is not None and not fields["radar_prf"]:
        shared["radar_prf"] = None
    return {name: _table(name, fields | shared) for name in [*ALWAYS_ON, *used]}


def _unused(fields: Fields) -> list[str]:
    """The fields that the mode leaves aside, whatever they hold. The Radar block hides them."""
    if fields.get("radar_mode") == "fmcw":
        by_start = ["radar_carrier_frequency"] if fields.get("radar_start_frequency") else []
        return ["waveform_kind", *by_start]
    unused = ["waveform_sweep", "pulse_compression_dechirp", "pulse_compression_remove_mean"]
    if fields.get("radar_mode") == "cw":
        unused += ["radar_prf", "radar_samples_per_pulse", "radar_window_delay"]
        unused += [
            "input_sync_channel",
            "input_start",
            "mtd_range_walk_mps",
            "cfar_train_range",
            "cfar_guard_range",
        ]
        unused += [f"use_{name}" for name in NOT_IN_CW]
        unused += [name for name in fields if name.startswith(("waveform_", "pulse_compression_"))]
    return unused


def radar_of(fields: Fields) -> LiveRadar:
    tables = _tables(fields)
    for name, table in (fields.get("more") or {}).items():
        if name in SOURCES:  # it takes the place of another source
            tables = {n: t for n, t in tables.items() if n == name or n not in SOURCES}
        merged = tables.get(name, {}) | table
        tables[name] = {key: value for key, value in merged.items() if value is not None}
    if fields.get("weights") is not None and tables.get("beamformer", {}).get("angles_deg") == []:
        tables["beamformer"] = {  # beams with no fixed angles
            key: value
            for key, value in tables["beamformer"].items()
            if key in ("method", "spacing")
        } | {"weights": fields["weights"]}
    pulse = {"waveform": fields.get("waveform"), "max_length": fields["max_length"]}
    if fields["described_by"] == "fields" and fields.get("radar_mode") == "cw":
        pulse = {}
    radar = LiveRadar(tables, fields["sample_type"], fields["gated"], **pulse)
    if fields.get("weights") is not None:
        radar.set_weights(fields["weights"])
    radar.set_frozen(fields["frozen"])
    return radar


def checked_radar(fields: Fields) -> LiveRadar:
    """A sketch of the radar for GRC's editor, which needs only its sizes."""
    return radar_of(fields).sketch()


def layout_of(kind: str, *fields: Any) -> blocks.layout:
    """`fields` are those of layout.pulses, and `kind` is what the rows are."""
    pulses = blocks.layout.pulses(*fields)
    if kind == "map":
        return pulses.as_map(pulses.type)
    return pulses.as_profiles() if kind == "profiles" else pulses


def waveform_of(
    kind: str, duration: float, bandwidth: float, chips: int, sidelobe_db: float = 35.0
) -> blocks.waveform:
    """A waveform from those of its fields that its kind uses."""
    given = {"kind": kind, "duration": duration, "bandwidth": bandwidth, "chips": chips}
    fields = {f"waveform_{key}": v for key, v in (given | {"sidelobe_db": sidelobe_db}).items()}
    section = Table(Waveform).read(_table("waveform", fields), "[waveform]", Path.cwd())
    return values.waveform_of(section, sample_rate=0.0)  # only a measured replica needs the rate
