# SPDX-License-Identifier: GPL-3.0-or-later
"""How a run is stopped and how it ends, on one machine or on a cluster."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ..description import Description
from ..gpuradar_python import layout, map_frame
from . import exports
from .folder import CLOUD, SPEEDS, TRACK_PICTURE, pictures_of

LOSSES = {
    "cpis_dropped": "CPIs were dropped, for missing samples or a NaN or an infinity",
    "detections_lost": "detections didn't fit their reports; raise [cfar] capacity",
    "samples_left_over": "samples per channel were left over after the last whole CPI",
    "bytes_left_over": "bytes were left over after the last whole sample",
    **exports.LOSSES,
}
PATIENCE = 3.0  # seconds. Signals that come sooner are repeats of one, as `timeout` sends


def stop_on_signals(stop: Callable[[], None]) -> None:
    """Has Ctrl-C, SIGTERM and SIGHUP call `stop`, so that the result files are closed whole.

    If that takes long, it says so, and from then on Ctrl-C or SIGTERM ends the process at once.
    """
    overdue = threading.Event()

    def offer_to_end() -> None:
        overdue.set()
        with suppress(OSError):
            print("Finishing the CPIs on their way. Ctrl-C again ends at once", file=sys.stderr)

    timer = threading.Timer(PATIENCE, offer_to_end)
    timer.daemon = True
    first = threading.Lock()

    def handle(number: int, _frame: object) -> None:
        if overdue.is_set() and number != signal.SIGHUP:
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
        if first.acquire(blocking=False):
            timer.start()
        stop()

    under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    for stopper in (signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])):
        signal.signal(stopper, handle)


@contextmanager
def noting_failure(faults: list[str]) -> Iterator[None]:
    """Adds an OSError from inside to `faults` and goes on, so that other files are still tried."""
    try:
        yield
    except OSError as error:
        faults.append(str(error))


def raise_first_fault(faults: Sequence[str], folder: Path) -> None:
    if faults:  # any after the first are its echoes
        raise RuntimeError(f"{faults[0]}; the results so far are in {folder}")


def tell(summary: dict[str, Any], folder: Path) -> None:
    kinds = [kind for kind in ("detections", "plots", "targets", "tracks") if kind in summary]
    print(
        f"{'Interrupted after ' if summary['interrupted'] else ''}{summary['cpis']} CPIs in "
        f"{summary['seconds']:.2f} s: {', '.join(f'{summary[kind]} {kind}' for kind in kinds)}. "
        f"The results are in {folder}"
    )
    for key, words in LOSSES.items():
        if summary.get(key):
            print(f"warning: {summary[key]} {words}", file=sys.stderr)


def draw_plots(folder: Path, radar: Description) -> None:
    """Draws the pictures of the whole run. Matplotlib is slow to load, so only these do that."""
    names = pictures_of(radar)
    if SPEEDS in names:
        from .speed_picture import draw_speeds

        draw_speeds(folder)
    if CLOUD in names:
        from .cloud_picture import draw_cloud

        draw_cloud(folder, bool(radar.antenna and radar.antenna.azimuth_deg))
    if TRACK_PICTURE in names:
        from .track_picture import draw_tracks

        draw_tracks(folder, radar.tracker is not None)


def draw_picture(folder: Path, frame: map_frame, maps: layout) -> None:
    from .picture import draw  # Matplotlib is slow to load

    draw(folder, frame, maps)
