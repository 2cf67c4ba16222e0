# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_track.py: from the flags to the exit status."""

import fcntl
import os
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import rename_fields
from numpy.typing import NDArray

from ..app.console import exit_status
from ..app.options import Parser
from ..description.tracking import with_defaults
from ..gpuradar_python import __version__, tracker
from ..pipeline.planning import section
from ..reports import TRACK
from ..results.folder import TRACK_PICTURE as PICTURE
from ..results.track_picture import Picture
from ..support.errors import InputError, reading, writing
from ..support.files import partial_of, write_whole
from .described import Described, load
from .looks import looks_of
from .target_file import RATE, Targets, read_targets

TRACKS = "tracks.csv"
FIELDS = "%d,%.4f,%.4f,%.4f,%.4f,%.3f,%.4f,%d,%d\n"  # of a track, after its look and time

Tracked = Iterable[tuple[int, float, NDArray[Any]]]  # each look's number, end and tracks


def parser() -> Parser:
    flags = Parser(
        prog="radar_track.py",
        description=f"Tracks the targets of a targets.csv, and writes {TRACKS} and {PICTURE}.",
        allow_abbrev=False,
    )
    add = flags.add_argument
    add(
        "description", type=Path, metavar="RADAR.toml", help="it needs only [antenna] and [tracker]"
    )
    add("--input", type=Path, required=True, metavar="FILE", help="the targets")
    add("--out", type=Path, required=True, metavar="DIR", help="the result folder")
    add("--force", action="store_true", help=f"replace the {TRACKS} and {PICTURE} that are in DIR")
    add("--no-picture", action="store_true", help=f"don't draw {PICTURE}")
    add("--version", action="version", version=f"gr-gpuradar {__version__}")
    return flags


def main(arguments: Sequence[str] | None = None) -> int:
    return exit_status(lambda: _track(parser().parse_args(arguments)))


def _track(options: Namespace) -> int:
    described = load(options.description)
    _check_nothing_is_lost(options)
    targets = read_targets(options.input)
    tracked = _tracked(targets, described, options.input) if len(targets) else []
    table, picture = options.out / TRACKS, Picture()
    with _claimed(options.out):
        _check_nothing_is_lost(options)  # another run may have ended meanwhile
        with writing(table):
            count = _write_tracks(partial_of(table), tracked, picture)
        if options.no_picture:  # an earlier one would show other tracks
            (options.out / PICTURE).unlink(missing_ok=True)
        else:
            write_whole(options.out / PICTURE, picture.png(targets))
        with writing(table):
            partial_of(table).replace(table)
    print(f"Targets: {len(targets)}\nTracks: {count}\nResults: {options.out}")
    return 0


def _tracked(targets: Targets, described: Described, path: Path) -> Tracked:
    """Checks the looks and the settings, and prints those. The tracks are made as they are read."""
    with reading(path):
        looks = looks_of(targets, described)
    rates = np.abs(targets[RATE][~np.isnan(targets[RATE])])
    # Quantiles, so that a few wild rows don't set the scale.
    fastest = float(np.quantile(rates, 0.99)) if len(rates) else None
    watch = replace(described.watch, look_s=looks.look_s)
    if watch.farthest_m is None:
        farthest = float(np.quantile(targets["range_m"], 0.99))
        watch = replace(watch, farthest_m=farthest, fastest_rate_mps=fastest)
    keys = asdict(with_defaults(described.tracker, watch))
    settings = {"look_s": looks.look_s} | {
        k: value for k, value in keys.items() if value is not None
    }
    with section("tracker"):
        follower = tracker(**settings)
    print(*(f"{key} = {value:.4g}" for key, value in settings.items()), sep="\n")
    return looks.tracked_by(follower)


def _write_tracks(path: Path, tracked: Tracked, picture: Picture) -> int:
    """Returns how many tracks there were."""
    count = 0
    with path.open("w") as file:
        file.write(",".join(TRACK.names or ()) + "\n")
        for look, end_s, tracks in tracked:
            row = f"{look},{end_s:.9f},{FIELDS}"
            file.writelines(row % track for track in tracks.tolist())
            picture.add(rename_fields(tracks, {"number": "track"}))
            count = int(tracks["number"].max(initial=count))
    return count


def _check_nothing_is_lost(options: Namespace) -> None:
    earlier = [p for name in (TRACKS, PICTURE) if os.path.lexists(p := options.out / name)]
    inputs = [os.path.realpath(path) for path in (options.input, options.description)]
    for path in earlier:
        if os.path.realpath(path) in inputs:
            raise InputError(f"--out {options.out} would replace the input {path}; choose another")
        if path.is_dir():
            raise InputError(f"--out {options.out} has a folder named {path.name}; choose another")
    if earlier and not options.force:
        raise InputError(
            f"--out {options.out} already has results ({', '.join(p.name for p in earlier)}); "
            "choose another, or add --force"
        )


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    """Makes the folder, keeps other runs out of it, and leaves no partial table there."""
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            stack.callback(os.close, lock := os.open(folder, os.O_RDONLY))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            partial_of(folder / TRACKS).touch()
        except OSError as error:
            busy = isinstance(error, BlockingIOError)
            why = "a run is still going there" if busy else error.strerror
            raise InputError(f"--out {folder} can't be used: {why}; choose another") from None
        stack.callback(partial_of(folder / TRACKS).unlink, missing_ok=True)
        yield
