# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_calibrate.py: from the flags to the exit status."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gnuradio import gr

from ..description import load_description
from ..pipeline.radar import Radar
from ..pipeline.run import run_to_end
from ..radio.calibrator import LoopbackCalibrator
from ..radio.loopback import loopback_pulses
from ..results.ending import stop_on_signals
from ..support.errors import InputError
from .console import exit_status
from .options import Parser
from .request import files_named

MOST_CPIS = 16  # to find one that is whole


def parser() -> Parser:
    flags = Parser(
        prog="radar_calibrate.py",
        description="Measures a USRP's delay and its channels' gains and phases. It TRANSMITS: "
        "connect the transmitter to every receiver through an attenuator and a splitter.",
        allow_abbrev=False,
    )
    add = flags.add_argument
    add("description", type=Path, metavar="RADAR.toml", help="a description with [usrp]")
    add("--out", type=Path, metavar="FILE", help="default: the file of [radar] calibration")
    add("--force", action="store_true", help="replace a file that --out names")
    add(
        "--cable-delay",
        type=float,
        default=0.0,
        metavar="SECONDS",
        help="what the loopback adds, and the radar in use won't have",
    )
    return flags


def main(arguments: Sequence[str] | None = None) -> int:
    return exit_status(lambda: _calibrate(parser().parse_args(arguments)))


def _give_up() -> None:
    raise KeyboardInterrupt


def _calibrate(options: Namespace) -> int:
    given = load_description(options.description)
    if not (given.usrp and given.usrp.transmit):
        raise InputError(
            f"{options.description}: a calibration has to transmit; give [usrp] with transmit = "
            "true, tx_frequency and tx_gain"
        )
    path = options.out or given.radar.calibration
    if path is None:
        raise InputError('[radar] calibration is missing; add it, such as "calibration.toml"')
    if options.out and options.out.exists() and not options.force:
        raise InputError(f"--out {path} exists already; choose another, or add --force")
    uncalibrated = replace(given.radar.entries[0], calibration=None)
    if given.radar.mode == "fmcw":  # a sweep may fill its period, and its end must be seen
        uncalibrated = replace(uncalibrated, prf=given.radar.prf / 2)
    radar = Radar(replace(given, radar=uncalibrated, usrp=replace(given.usrp, cpis=MOST_CPIS)))
    if path.resolve() in {read.resolve() for read in (options.description, *files_named(radar))}:
        raise InputError(f"the calibration would replace the input {path}; name another file")
    calibrator = LoopbackCalibrator(radar, path, options.cable_delay)
    source = radar.usrp_source(loopback_pulses(radar.pulses, radar.waveform.duration))
    graph = gr.top_block("calibration")
    for port in range(radar.pulses.channels):
        graph.connect((source, port), (calibrator, port))

    stop_on_signals(_give_up)
    source.arm()
    if faults := run_to_end(graph, source):
        raise RuntimeError("; ".join(faults))
    if not (calibrator.result or calibrator.failure):
        raise RuntimeError("overflows or late pulses spoiled every CPI; lower the load on the host")
    return 0 if calibrator.result else 1
