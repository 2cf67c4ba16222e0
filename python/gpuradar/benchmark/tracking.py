# SPDX-License-Identifier: GPL-3.0-or-later
"""The tracker: its quality and pace beside Stone Soup's, and how its time grows with the load."""

import pickle
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from ..gpuradar_python import tracker
from .air_traffic import SCAN_S, SIGMAS, Points, Scan, gospa_m, traffic
from .bench import Bench, Rows
from .timing import on_cores

PEER = Path(__file__).with_name("peer_tracker.py")
SETTINGS: dict[str, Any] = {
    "look_s": SCAN_S,
    **dict(
        zip(("range_sigma_m", "azimuth_sigma_deg", "range_rate_sigma_mps"), SIGMAS, strict=True)
    ),
    "max_speed_mps": 300.0,
    "max_turn_deg_s": 6.0,
    "max_acceleration_mps2": 15.0,
    "max_gap_s": 20 * SCAN_S,
}
SETTLING, TIMED = 10, 6  # scans of a crowded sky


@on_cores(1)
def _ours(scans: list[Scan]) -> tuple[list[float], list[Points]]:
    """Each scan's processor time and its tracks' positions."""
    follower, seconds, found = tracker(**SETTINGS), [], []
    for scan in scans:
        began = time.thread_time()
        tracks = follower.look(scan.end_s, scan.targets)
        seconds.append(time.thread_time() - began)
        found.append(tracks["north_m"] + 1j * tracks["east_m"])
    return seconds, found


def stone_soup(python: str, scans: list[Scan]) -> tuple[float, list[Points]] | None:
    """Its processor time and each scan's tracks, or None if `python` doesn't have it."""
    job = {"settings": SETTINGS, "scans": [(s.end_s, s.targets.tolist()) for s in scans]}
    with TemporaryDirectory() as folder:
        given, result = Path(folder, "job"), Path(folder, "result")
        given.write_bytes(pickle.dumps(job))
        if subprocess.run([python, PEER, given, result], stdout=sys.stderr).returncode:
            raise RuntimeError(f"Stone Soup failed in {python}; give --peer-python, or --no-peers")
        if not result.exists():
            return None
        seconds, found = pickle.loads(result.read_bytes())
    return seconds, [np.array(each, complex) for each in found]


def _crowded(aircraft: int, targets: int) -> float:
    """Seconds a scan, once the tracks have formed."""
    scans = traffic(aircraft, targets - round(0.9 * aircraft), SETTLING + TIMED, seed=2)
    seconds, found = _ours(scans)
    if not 0.9 < len(found[-1]) / aircraft < 1.1:
        raise RuntimeError(f"the tracker has {len(found[-1])} tracks of {aircraft} aircraft")
    return float(np.median(seconds[SETTLING:]))


def tracking(bench: Bench) -> Rows:
    scans = traffic(aircraft=16, false_per_scan=50, scans=60, seed=1)
    runs = [_ours(scans) for _ in range(5)]
    ours = float(np.median([sum(seconds) for seconds, _ in runs]))
    yield "16 aircraft and 50 false targets", 1e3 * ours / len(scans), "ms a scan"
    yield "16 aircraft and 50 false targets: GOSPA", gospa_m(scans, runs[0][1]), "m"
    if bench.peer_python and (peer := stone_soup(bench.peer_python, scans)):
        yield "the same: Stone Soup's GOSPA", gospa_m(scans, peer[1]), "m"
        yield "the same: Stone Soup's time over this module's", peer[0] / ours, "×"
    # In turn, so that a busy moment of the machine doesn't fall on one size alone.
    pairs = [(_crowded(200, 1000), _crowded(2000, 10_000)) for _ in range(3)]
    small, large = np.min(pairs, axis=0).tolist()
    yield "200 aircraft in 1,000 targets", 1e3 * small, "ms a scan"
    yield "2,000 aircraft in 10,000 targets", 1e3 * large, "ms a scan"
    yield "ten times the targets in the same sky take", large / small, "×"
