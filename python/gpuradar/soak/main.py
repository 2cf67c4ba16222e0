# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the full chain through random overflows, changes and restarts, and checks every CPI."""

import argparse
import faulthandler
import random
import signal
import sys
import time

from ..app.console import exit_status
from ..pipeline.lanes import BACKENDS, SPLITS, choose_lanes
from .ledger import SoakError
from .trial import Trial

PATIENCE = 60  # seconds without a result, after which the run counts as hung
MEAN_SECONDS_BETWEEN_CHANGES = 0.2


def parse_flags() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--backend", choices=(*BACKENDS, "cpu_staged"), default="auto")
    add("--devices", metavar="LIST", help="a lane for each, such as 0,1 or cpu,cpu")
    add("--split", choices=SPLITS, default="cpi", help="how lanes share the work")
    add("--cpis", type=int, default=20_000, help="check at least so many (default: %(default)s)")
    add("--seconds", type=float, default=0.0, help="run for at least so long")
    add("--restarts", type=int, default=30, help="spread over the run (default: %(default)s)")
    add("--seed", type=int, default=1, help="of the overflows, changes and restarts")
    flags = parser.parse_args()
    for name, least in {"cpis": 1, "seconds": 0, "restarts": 0}.items():
        if not getattr(flags, name) >= least:
            parser.error(f"--{name} is {getattr(flags, name)}, but must be {least} or more")
    return flags


def soak(trial: Trial, flags: argparse.Namespace) -> None:
    draws = random.Random(flags.seed)
    began = next_change = time.monotonic()
    progress = 0.0
    faulthandler.dump_traceback_later(PATIENCE, exit=True)
    trial.begin()
    while progress < 1 or trial.restarts.total() < flags.restarts:
        time.sleep(draws.uniform(0, 0.02))
        checked = trial.ledger.checked
        trial.collect()
        if trial.ledger.checked > checked:
            faulthandler.dump_traceback_later(PATIENCE, exit=True)
        if time.monotonic() >= next_change:
            trial.change_setting()
            next_change = time.monotonic() + draws.expovariate(1 / MEAN_SECONDS_BETWEEN_CHANGES)
        if trial.restarts.total() < min(progress, 1) * flags.restarts:
            trial.restart()
        elapsed = (time.monotonic() - began) / flags.seconds if flags.seconds else 1.0
        progress = min(trial.ledger.checked / flags.cpis, elapsed)
    memory = trial.end()
    faulthandler.cancel_dump_traceback_later()
    report(trial, time.monotonic() - began, memory)


def report(trial: Trial, seconds: float, memory: dict[str, tuple[float, float]]) -> None:
    ledger, restarts = trial.ledger, trial.restarts
    print(f"{ledger.checked} CPIs had the right targets, in {seconds:.1f} s")
    print(f"{trial.source.overflows} overflows cost {ledger.lost_to_overflows} CPIs")
    print(f"{restarts.total()} restarts {dict(restarts)} cost {ledger.lost_to_stops} CPIs")
    print(f"{trial.changes} settings were changed")
    for name, (early, late) in memory.items():
        print(f"{name} memory went from {early:.1f} to {late:.1f} MiB")
    if not memory:
        print("memory wasn't checked, as that takes more restarts")


def main() -> int:
    return exit_status(lambda: _run(parse_flags()))


def _run(flags: argparse.Namespace) -> int:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # there is nothing to save
    lanes = choose_lanes(flags.backend, flags.devices)
    trial = Trial(lanes, flags.split, flags.seed)
    print("Soaking on", ", ".join(map(str, lanes)), flush=True)
    try:
        soak(trial, flags)
    except SoakError as error:
        print(f"error: {error}", file=sys.stderr, flush=True)
        return 1
    finally:
        # GNU Radio crashes if Python exits while a block that is written in it runs.
        trial.graph.stop()
        trial.graph.wait()
    return 0
