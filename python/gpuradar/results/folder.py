# SPDX-License-Identifier: GPL-3.0-or-later
"""The result folder."""

import fcntl
import json
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

from ..description import Description
from ..pipeline.extras import PROFILES
from ..pipeline.request import Outputs
from ..pipeline.run import CHIPS_FILE, array_files
from ..stages.stage import MAPS, PLOTS, TARGETS, TRACKS
from ..support import limits
from ..support.errors import InputError
from ..support.files import write_whole
from . import truth
from .exports import buses_of, exported_files

SUMMARY, TRUTH, CHIPS_TRUTH = "summary.json", "truth.csv", "chips_truth.csv"
TABLES = ("detections.csv", "plots.csv")  # every run writes them
MAP_PICTURE, CLOUD, SPEEDS = "range_doppler.png", "point_cloud.png", "speed_time.png"
TRACK_PICTURE = "tracks.png"
SPECTROGRAM_FILES = (
    "spectrogram.png",
    *(f"spectrogram{part}.npy" for part in ("", "_time_s", "_doppler_hz")),
)
RESULT_FILES = (
    *TABLES,
    *(f"{bus}.{kind}" for bus in (PLOTS, TARGETS, TRACKS) for kind in ("csv", "jsonl", "ast")),
    *(
        name
        for array in (MAPS, PROFILES)
        for prfs in (1, limits.PRFS)
        for names in array_files(array, prfs)
        for name in names
    ),
    *(CHIPS_FILE, CHIPS_TRUTH, *SPECTROGRAM_FILES),
    *(SUMMARY, TRUTH, MAP_PICTURE, CLOUD, SPEEDS, TRACK_PICTURE),
)
RECORDED_SAMPLES = "recording.sigmf-data"
EARLIER, DISCARDED = ".earlier-results", ".discarded-results"
SUMMARY_BYTES = 1 << 16


class ResultFolder:
    """A folder that one run has claimed."""

    def __init__(self, path: Path, room: IO[bytes], written: set[str]) -> None:
        self.path, self._room, self._written = path, room, written
        self._keep_room()

    def write_summary(self, summary: dict[str, Any]) -> None:
        self._room.truncate(0)
        listed = summary | {"files": sorted(self._written)}
        write_whole(self.path / SUMMARY, json.dumps(listed, indent=2) + "\n")
        self._keep_room()

    def discard_earlier(self) -> None:
        """Deletes the results that --force has set aside. Call it once a CPI is done."""
        with suppress(FileNotFoundError):  # renamed first, so that half of them never come back
            (self.path / EARLIER).replace(self.path / DISCARDED)
        shutil.rmtree(self.path / DISCARDED, ignore_errors=True)

    def _keep_room(self) -> None:
        """Reserves disk space, so that the summary can be written if other files fill the disk."""
        with suppress(OSError):
            os.pwrite(self._room.fileno(), os.urandom(SUMMARY_BYTES), 0)  # incompressible


@contextmanager
def claimed(outputs: Outputs, inputs: Iterable[Path], radar: Description) -> Iterator[ResultFolder]:
    """Makes the folder, and keeps other runs out of it.

    With `outputs.force`, an earlier run's results are set aside. They are put back unless this
    run calls `discard_earlier`. `inputs` are the files that it reads, which are never removed.
    """
    path, written = outputs.folder, _names_written(outputs, radar)
    with ExitStack() as stack:
        try:
            path = path or _dated()
            path.mkdir(parents=True, exist_ok=True)
            lock = os.open(path, os.O_RDONLY)
            stack.callback(os.close, lock)
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            shutil.rmtree(path / DISCARDED, ignore_errors=True)
            _put_back(path)  # what a run that was killed had set aside
            _check_nothing_is_in_the_way(path, radar)
            earlier = _earlier_results(path, written, outputs.force, inputs)
            room = stack.enter_context(TemporaryFile(dir=path, buffering=0))
            _move(earlier, path / EARLIER)
        except BlockingIOError:
            raise InputError(
                f"--out {path} is in use by a run that is still going; choose another, or stop "
                "that run"
            ) from None
        except OSError as error:
            raise InputError(
                f"--out {path or Path.cwd()} can't be used: {error.strerror}; choose another"
            ) from None
        refused = False
        try:
            yield ResultFolder(path, room, written)
        except InputError:
            refused = True
            raise
        finally:
            if refused or (path / EARLIER).exists():
                for name in written:
                    (path / name).unlink(missing_ok=True)
            if _put_back(path) and not refused:
                print(f"warning: no CPI was done, so {path} keeps its results", file=sys.stderr)


def pictures_of(radar: Description) -> list[str]:
    """Those of the whole run."""
    shown = {CLOUD: radar.has_cloud, SPEEDS: radar.radar.mode == "cw", TRACK_PICTURE: radar.targets}
    return [name for name, is_drawn in shown.items() if is_drawn]


def _names_written(outputs: Outputs, radar: Description) -> set[str]:
    prfs = len(radar.radar.entries)
    return {
        *TABLES,
        SUMMARY,
        *(f"{bus}.csv" for bus in buses_of(radar)),
        *exported_files(outputs, radar),
        *(name for a in outputs.arrays for names in array_files(a, prfs) for name in names),
        *([CHIPS_FILE] if outputs.chips else []),
        *([CHIPS_TRUTH] if outputs.chips and radar.simulation else []),
        *(SPECTROGRAM_FILES if outputs.spectrogram else []),
        *([TRUTH] if radar.simulation else []),
        *([MAP_PICTURE, *pictures_of(radar)] if outputs.picture else []),
    }


def _move(files: list[Path], folder: Path) -> None:
    for path in filter(os.path.lexists, files):
        folder.mkdir(exist_ok=True)
        path.replace(folder / path.name)


def _put_back(folder: Path) -> bool:
    """Returns whether any results were set aside."""
    if not (aside := folder / EARLIER).exists():
        return False
    _move(list(aside.iterdir()), folder)
    aside.rmdir()
    return True


def _dated() -> Path:
    """Makes a folder named by the time, numbered if another run began in the same second."""
    stem, numbers = f"radar-results-{datetime.now():%Y%m%d-%H%M%S}", count(2)
    folder = Path(stem)
    while True:
        with suppress(FileExistsError):
            folder.mkdir()
            return folder
        folder = Path(f"{stem}-{next(numbers)}")


def _is_result(path: Path) -> bool:
    """Whether `path` is a result file. A recording isn't, nor is someone else's truth.csv."""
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


def _earlier_results(
    folder: Path, written: set[str], force: bool, inputs: Iterable[Path]
) -> list[Path]:
    """The earlier results that this run would replace. Refuses them without `force`.

    A file with a result's name may be the user's own. It counts only if this run writes it, or
    if the earlier run's summary lists it.
    """
    ours = written | _listed_in_summary(folder)
    earlier = sorted(p for p in folder.iterdir() if p.name in ours and _is_result(p))
    read = {path.resolve() for path in inputs}
    for path in earlier:
        if path.resolve() in read:
            raise InputError(f"--out {folder} would replace the input {path}; choose another")
    if earlier and not force:
        names = ", ".join(path.name for path in earlier)
        raise InputError(
            f"--out {folder} already has results ({names}); choose another, or add --force"
        )
    return earlier


def _listed_in_summary(folder: Path) -> set[str]:
    try:
        return set(json.loads((folder / SUMMARY).read_bytes())["files"])
    except (OSError, ValueError, KeyError, TypeError):
        return set()
