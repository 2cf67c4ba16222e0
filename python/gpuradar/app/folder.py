# SPDX-License-Identifier: GPL-3.0-or-later
"""The result folder."""

import json
from datetime import datetime
from itertools import count
from pathlib import Path
from typing import Any

from ..errors import InputError

RESULT_FILES = (
    "detections.csv",
    "plots.csv",
    "truth.csv",
    "summary.json",
    "maps.npy",
    "maps_cpi.npy",
    "range_doppler.png",
)


def prepare(folder: Path | None, force: bool, inputs: list[Path]) -> Path:
    """Makes the folder, or with `force` clears it of an earlier run's results."""
    if folder is None:
        stem = f"radar-results-{datetime.now():%Y%m%d-%H%M%S}"
        names = (Path(stem if n == 1 else f"{stem}-{n}") for n in count(1))
        folder = next(name for name in names if not name.exists())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        earlier = [path for path in folder.iterdir() if path.name in RESULT_FILES]
        if earlier and not force:
            raise InputError(f"--out {folder} already has results; choose another, or add --force")
        if read := {path.resolve() for path in earlier} & {path.resolve() for path in inputs}:
            raise InputError(f"--out {folder} would replace the input {read.pop()}; choose another")
        for path in earlier:
            path.unlink()
    except OSError as error:
        raise InputError(
            f"--out {folder} can't be used: {error.strerror}; choose another"
        ) from None
    return folder


def write_summary(folder: Path, summary: dict[str, Any]) -> None:
    """The file is whole or absent, even on a full disk."""
    partial = folder / "summary.json.partial"
    try:
        partial.write_text(json.dumps(summary, indent=2) + "\n")
        partial.replace(folder / "summary.json")
    finally:
        partial.unlink(missing_ok=True)
