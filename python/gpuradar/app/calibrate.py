# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_calibrate.py: from the flags to the exit status."""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gnuradio import gr

from ..description import Description, load_description
from ..description import Radar as RadarSection
from ..pipeline.radar import Radar
from ..pipeline.run import run_to_end
from ..radio.calibration import AtCarrier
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
    first = given.radar.entries[0]
    carriers = dict.fromkeys(each.carrier_frequency for each in given.radar.entries)
    radars = [_at_one_carrier(given, replace(first, carrier_frequency=each)) for each in carriers]
    if path.resolve() in {
        read.resolve() for read in (options.description, *files_named(radars[0]))
    }:
        raise InputError(f"the calibration would replace the input {path}; name another file")
    stop_on_signals(_give_up)
    found: list[AtCarrier] = []
    for radar in radars:
        # Only the last saves, so that a failure leaves an earlier calibration as it was.
        calibrator = LoopbackCalibrator(
            radar, path, options.cable_delay, others=found, saves=radar is radars[-1]
        )
        _measure(radar, calibrator)
        if not calibrator.result:
            return 1
        found.append(calibrator.result.calibration)
    return 0


def _at_one_carrier(given: Description, entry: RadarSection) -> Radar:
    """With no calibration, and only the first waveform."""
    assert given.usrp and given.usrp.tx_frequency is not None
    entry = replace(entry, calibration=None)
    if given.radar.mode == "fmcw":  # a sweep may fill its period, and its end must be seen
        entry = replace(entry, prf=entry.prf / 2)
    step, rx = (
        (entry.carrier_frequency or 0) - (given.radar.carrier_frequency or 0),
        given.usrp.rx_frequency,
    )
    tunings: dict[str, Any] = {
        "tx_frequency": given.usrp.tx_frequency + step,
        "rx_frequency": rx and rx + step,
    }
    usrp = replace(given.usrp, cpis=MOST_CPIS, **tunings)
    return Radar(given.but(radar=entry, usrp=usrp, waveform=given.waveform.entries[0]))


def _measure(radar: Radar, calibrator: LoopbackCalibrator) -> None:
    source = radar.usrp_source(loopback_pulses(radar.pulses, radar.waveform.duration))
    graph = gr.top_block("calibration")
    for port in range(radar.pulses.channels):
        graph.connect((source, port), (calibrator, port))
    source.arm()
    faults = run_to_end(graph, source)
    graph.disconnect_all()  # which lets go of the radio
    if faults:
        raise RuntimeError("; ".join(faults))
    if not (calibrator.result or calibrator.failure):
        raise RuntimeError("overflows or late pulses spoiled every CPI; lower the load on the host")
