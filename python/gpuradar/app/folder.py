# SPDX-License-Identifier: GPL-3.0-or-later
"""The result folder."""

import json
from collections.abc import Iterable
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from ..errors import InputError
from ..files import write_whole

LIVE_RECORDING = "recording*.sigmf-*"
RESULT_FILES = (
    "detections.csv",
    "plots.csv",
    "plots.jsonl",
    "plots.ast",
    "truth.csv",
    "summary.json",
    "maps.npy",
    "maps_cpi.npy",
    "range_doppler.png",
    LIVE_RECORDING,
)


def prepare(folder: Path | None, force: bool, inputs: Iterable[Path]) -> Path:
    """Makes the folder, or with `force` clears it of an earlier run's results.

    `inputs` are the files that this run reads, none of which is ever removed.
    """
    if folder is None:
        stem = f"radar-results-{datetime.now():%Y%m%d-%H%M%S}"
        names = (Path(stem if n == 1 else f"{stem}-{n}") for n in count(1))
        folder = next(name for name in names if not name.exists())
    try:
        folder.mkdir(parents=True, exist_ok=True)
        earlier = _earlier_results(folder, {path.resolve() for path in inputs})
        if earlier and not force:
            raise InputError(f"--out {folder} already has results; choose another, or add --force")
        for path in earlier:
            path.unlink()
        with TemporaryFile(dir=folder):  # finds out now whether the folder is read-only
            return folder
    except OSError as error:
        raise InputError(
            f"--out {folder} can't be used: {error.strerror}; choose another"
        ) from None


def _earlier_results(folder: Path, inputs: set[Path]) -> list[Path]:
    found = [path for path in folder.iterdir() if any(map(path.match, RESULT_FILES))]
    # A replay records nothing, so its recording may stay, with the metadata and other channels.
    if any(path.match(LIVE_RECORDING) and path.resolve() in inputs for path in found):
        found = [path for path in found if not path.match(LIVE_RECORDING)]
    for path in found:
        if path.resolve() in inputs:
            raise InputError(f"--out {folder} would replace the input {path}; choose another")
    return found


def write_summary(folder: Path, summary: dict[str, Any]) -> None:
    write_whole(folder / "summary.json", json.dumps(summary, indent=2) + "\n")
