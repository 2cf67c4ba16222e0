# SPDX-License-Identifier: GPL-3.0-or-later
"""The result folder."""

import fcntl
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from ..app import whole_lines
from ..description import Description
from ..support.errors import InputError
from ..support.files import partial_of, write_whole
from . import truth

SUMMARY, TRUTH = "summary.json", "truth.csv"
RESULT_FILES = (
    "detections.csv",
    "plots.csv",
    "plots.jsonl",
    "plots.ast",
    TRUTH,
    SUMMARY,
    "maps.npy",
    "maps_cpi.npy",
    "range_doppler.png",
)
RECORDED_SAMPLES = "recording.sigmf-data"
SUMMARY_BYTES = 1 << 16


@contextmanager
def claimed(
    folder: Path | None, force: bool, inputs: Iterable[Path], radar: Description
) -> Iterator[Path]:
    """Makes the folder, or with `force` clears it of an earlier run's results, and keeps other
    runs out of it. `inputs` are the files that this run reads, none of which is ever removed.
    """
    with ExitStack() as stack:
        try:
            folder = folder or _dated()
            folder.mkdir(parents=True, exist_ok=True)
            lock = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            _check_nothing_is_in_the_way(folder, radar)
            _clear(folder, force, {path.resolve() for path in inputs})
            TemporaryFile(dir=folder).close()  # finds out now whether the folder is read-only
        except BlockingIOError:
            raise InputError(
                f"--out {folder} is in use by a run that is still going; choose another, or stop "
                "that run"
            ) from None
        except OSError as error:
            raise InputError(
                f"--out {folder or Path.cwd()} can't be used: {error.strerror}; choose another"
            ) from None
        stack.enter_context(whole_lines.keeper(folder, lock, partial_of(folder / SUMMARY)))
        _keep_room_for_summary(folder)
        yield folder


def _dated() -> Path:
    """A folder that this run has made, even if another began in the same second."""
    stem, numbers = f"radar-results-{datetime.now():%Y%m%d-%H%M%S}", count(2)
    folder = Path(stem)
    while True:
        with suppress(FileExistsError):
            folder.mkdir()
            return folder
        folder = Path(f"{stem}-{next(numbers)}")


def _is_result(path: Path) -> bool:
    """A recording isn't one. Nor is a truth.csv with other columns, such as a trial's own."""
    return path.name in RESULT_FILES and (path.name != TRUTH or truth.is_ours(path))


def _check_nothing_is_in_the_way(folder: Path, radar: Description) -> None:
    written = [TRUTH] if radar.simulation else []
    samples = folder / RECORDED_SAMPLES
    # A radio that gave no sample leaves an empty recording, which is no loss.
    if radar.usrp and radar.usrp.record and not (samples.is_file() and samples.stat().st_size == 0):
        written += [samples.name, samples.with_suffix(".sigmf-meta").name]
    for path in (folder / name for name in written):
        if path.exists() and not _is_result(path):
            raise InputError(
                f"--out {folder} has {path.name}, which this run would write over, and --force "
                "replaces only results; move it away, or choose another folder"
            )


def _clear(folder: Path, force: bool, inputs: set[Path]) -> None:
    earlier = list(filter(_is_result, folder.iterdir()))
    for path in earlier:
        if path.resolve() in inputs:
            raise InputError(f"--out {folder} would replace the input {path}; choose another")
    if earlier and not force:
        raise InputError(f"--out {folder} already has results; choose another, or add --force")
    for path in earlier:
        path.unlink()


def _keep_room_for_summary(folder: Path) -> None:
    """So that it can still tell of a disk that the other files have filled."""
    with suppress(OSError):
        partial_of(folder / SUMMARY).write_bytes(os.urandom(SUMMARY_BYTES))  # incompressible


def write_summary(folder: Path, summary: dict[str, Any]) -> None:
    write_whole(folder / SUMMARY, json.dumps(summary, indent=2) + "\n")
    _keep_room_for_summary(folder)
