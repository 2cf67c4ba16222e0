# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_benchmark.py: its flags, its table and its JSON."""

import json
import os
import sys
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .. import gpuradar_python as blocks
from ..app.console import exit_status
from ..app.options import Parser
from ..pipeline.lanes import BACKENDS, choose_lanes
from ..support.errors import InputError, writing
from .adaptive import adaptive
from .bench import Bench
from .blanker import blanker
from .close_range import close_range
from .cloud import cloud
from .delivery import host, latency, recording
from .fusion import displays, fusion
from .growth import lanes, memory, scaling
from .own_stages import own_stages
from .program import program
from .simulation import simulation
from .surveillance import surveillance
from .throughput import ceilings, chains, cpu, stages, sweep
from .tracking import tracking

GROUPS = {
    group.__name__: group
    for group in (
        ceilings,
        chains,
        stages,
        sweep,
        fusion,
        displays,
        host,
        recording,
        program,
        latency,
        simulation,
        scaling,
        memory,
        lanes,
        cpu,
        cloud,
        blanker,
        tracking,
        surveillance,
        adaptive,
        own_stages,
        close_range,
    )
}


def parser() -> Parser:
    flags = Parser(
        prog="radar_benchmark.py",
        description="Times real flowgraphs, the machine's ceilings and other libraries.",
    )
    add = flags.add_argument
    add("groups", nargs="*", metavar="GROUP", help=f"of {', '.join(GROUPS)}; default: all")
    add("--backend", type=str.lower, choices=BACKENDS, default="auto")
    add("--device", type=int, default=0, help="the CUDA device")
    add("--seconds", type=float, default=0.6, help="for each timing; default: 0.6")
    add("--peer-python", default=sys.executable, metavar="PATH", help="has PyTorch, CuPy or SciPy")
    add("--matx", type=Path, metavar="PATH", help="MatX's simple_radar_pipeline, already built")
    add("--no-peers", action="store_true", help="time only this module")
    add("--json", type=Path, default=Path("benchmark.json"), metavar="FILE")
    return flags


def main(arguments: Sequence[str] | None = None) -> int:
    return exit_status(lambda: _measure(parser().parse_args(arguments)))


def _measure(options: Namespace) -> int:
    if unknown := set(options.groups) - set(GROUPS):
        raise InputError(f"{unknown.pop()} isn't a group; choose from {', '.join(GROUPS)}")
    if not 0 < options.seconds < 3600:
        raise InputError(f"--seconds is {options.seconds}, but must be above 0 and under 3600")
    if options.json.is_dir() or not options.json.parent.is_dir():
        raise InputError(f"--json is {options.json}, but must be a file in a folder that exists")
    if options.matx and not (options.matx.is_file() and os.access(options.matx, os.X_OK)):
        raise InputError(f"--matx is {options.matx}, but must be a program")
    (lane,) = choose_lanes(options.backend, [options.device] if options.device else None)
    peer_python = None if options.no_peers else options.peer_python
    bench = Bench(lane.backend, lane.device, options.seconds, peer_python, options.matx)
    cores = len(os.sched_getaffinity(0))
    print(f"gr-gpuradar {blocks.__version__} on {lane}, with {cores} cores")
    rows: list[dict[str, Any]] = []
    record = {"format_version": 1, "version": blocks.__version__, "on": str(lane), "cores": cores}
    for group in options.groups or GROUPS:
        print(f"\n{group}")
        for name, value, unit in GROUPS[group](bench):
            print(f"  {name:<66}{value:>11.2f} {unit}", flush=True)
            rows.append({"group": group, "name": name, "value": value, "unit": unit})
        with writing(options.json):
            options.json.write_text(json.dumps(record | {"rows": rows}, indent=1) + "\n")
    return 0
