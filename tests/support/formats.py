# SPDX-License-Identifier: GPL-3.0-or-later
"""Writes the files that users give the programs, and reads those that they get back."""

import json
import sys

import numpy as np

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

__all__ = ["tomllib"]


def write_toml(path, sections):
    """A key whose value is None is left out."""
    lines = []
    for name, keys in sections.items():
        given = (f"{k} = {json.dumps(v, default=str)}\n" for k, v in keys.items() if v is not None)
        lines += [f"[{name}]\n", *given]
    path.write_text("".join(lines))
    return path


def with_changes(sections, changes):
    return {name: sections.get(name, {}) | changes.get(name, {}) for name in sections | changes}


def write_sigmf_pair(stem, data, captures, facts):
    """Keys are given without their "core:". Returns the metadata's path."""

    def core(table):
        return {f"core:{key}": value for key, value in table.items()}

    document = {"global": core({"datatype": "cf32_le"} | facts), "captures": [*map(core, captures)]}
    stem.with_suffix(".sigmf-meta").write_text(json.dumps(document))
    stem.with_suffix(".sigmf-data").write_bytes(bytes(data))
    return stem.with_suffix(".sigmf-meta")


def table(path_or_lines):
    """A CSV file as a structured array."""
    return np.atleast_1d(np.genfromtxt(path_or_lines, delimiter=",", names=True))


def summary_of(folder):
    return json.loads((folder / "summary.json").read_text())
