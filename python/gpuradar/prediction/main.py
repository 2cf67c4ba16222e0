# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_predict.py: from the flags to the exit status."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

import numpy as np

from ..app.console import exit_status
from ..app.options import Parser, add_lane_flags
from ..description import Simulation, read_description
from ..gpuradar_python import __version__
from ..keys.reader import keys_of
from ..keys.values import Number, Several, Whole
from ..pipeline.lanes import choose_lanes
from ..support.errors import InputError, writing
from ..support.files import DEMO, write_whole
from .losses import Values
from .picture import png
from .theory import Theory
from .trials import TrialRadar, detection_rates

COUNTED, THEORY, LOSSES, PICTURE = FILES = (
    "detection.csv",
    "theory.csv",
    "losses.csv",
    "detection.png",
)
TERMS = ("peak_power_w", "antenna_gain_db", "noise_figure_db", "losses_db")
USUAL_RANGES = 20
USUAL_SPEEDS = (0.01, 0.04, 0.12, 0.26, 0.51, 0.95)  # of the unambiguous one
VALUES = {
    "rcs": Number(1e-12, 1e18, "m²"),
    "ranges": Several(Number(1e-3, 1e9, "m"), 1000),
    "speeds": Several(Number(0, 1e4, "m/s"), 100),
    "trials": Whole(1, 100_000),
} | {key: keys_of(Simulation)[key].value for key in TERMS}


def parser() -> Parser:
    flags = Parser(
        prog="radar_predict.py",
        description="Counts how often a described radar finds a target, against range and speed, "
        "by running its chain on the simulator. It opens no radio.",
        allow_abbrev=False,
    )
    add = flags.add_argument
    add(
        "description",
        nargs="?",
        type=Path,
        default=DEMO,
        metavar="RADAR.toml",
        help="default: the demo's",
    )
    add("--rcs", required=True, metavar="M2", help="the target's mean cross-section, in m²")
    add("--swerling", type=int, choices=(0, 1, 3), default=0, help="its fading; default: 0, steady")
    add("--ranges", metavar="LIST", help=f"in m; default: {USUAL_RANGES}, as far as it is seen")
    add("--speeds", metavar="LIST", help="towards the radar, in m/s; default: 6 unambiguous ones")
    add("--trials", default="200", metavar="N", help="at each range and speed; default: 200")
    for key in TERMS:
        add(_flag(key), metavar="X", help=f"in place of [simulation] {key}")
    add_lane_flags(add)
    add("--out", type=Path, required=True, metavar="DIR", help="the result folder")
    add("--force", action="store_true", help="replace the prediction that is in DIR")
    add("--version", action="version", version=f"gr-gpuradar {__version__}")
    return flags


def main(arguments: Sequence[str] | None = None) -> int:
    return exit_status(lambda: _predict(_checked(parser().parse_args(arguments))))


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")


def _checked(options: Namespace) -> Namespace:
    for key, kind in VALUES.items():
        if (text := getattr(options, key)) is not None:
            given = text.split(",") if isinstance(kind, Several) else text
            setattr(options, key, kind.read(given, _flag(key), Path()))
    if not options.force and (there := [name for name in FILES if (options.out / name).exists()]):
        raise InputError(
            f"--out {options.out} already has {there[0]}; choose another, or add --force"
        )
    return options


def _predict(options: Namespace) -> int:
    terms = {key: getattr(options, key) for key in TERMS if getattr(options, key) is not None}
    radar = TrialRadar(read_description(options.description), terms)
    lanes = choose_lanes(options.backend, options.devices)
    try:
        options.out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--out {options.out} can't be used: {error.strerror}") from None
    theories = [Theory(entry, radar.channel, options.swerling) for entry in radar.entries()]

    def expected(ranges: Values, speed: float) -> Values:
        entries = zip(theories, radar.snr_db(options.rcs, ranges), strict=True)
        chances = np.array([each.probabilities(snr, ranges, speed) for each, snr in entries])
        return np.asarray(1 - (1 - chances).prod(0) if radar.finds_in_any else chances.mean(0))

    speeds = np.unique(options.speeds or _usual_speeds(theories[0]))
    typical = float(speeds[len(speeds) // 2])
    if options.ranges:
        ranges = np.unique(options.ranges)
    else:
        nearest, farthest = np.sort([each.span_m for each in theories], axis=None)[[0, -1]]
        tried = np.geomspace(nearest, farthest, 100)
        seen = tried[expected(tried, typical) > 0.02]
        ranges = np.linspace(
            nearest, min(1.1 * seen[-1], farthest) if len(seen) else farthest, USUAL_RANGES
        )
    theory = np.transpose([expected(ranges, speed) for speed in speeds])
    of_entries = [each.losses_db(typical) for each in theories]
    losses = {name: mean(each[name] for each in of_entries) for name in of_entries[0]}
    _tell_inputs(radar, losses, typical)

    target = {"rcs_m2": options.rcs, "swerling": options.swerling}
    counted = detection_rates(radar, lanes, target, ranges, speeds, options.trials)
    snr_db = radar.snr_db(options.rcs, ranges).max(axis=0)
    title = f"{options.rcs:g} m², Swerling {options.swerling}"
    with writing(options.out):
        for name, rates in ((COUNTED, counted), (THEORY, theory)):
            write_whole(options.out / name, _table(ranges, speeds, snr_db, rates))
        rows = (f"{name},{_rounded(loss):.3f}\n" for name, loss in losses.items())
        write_whole(options.out / LOSSES, "loss,db\n" + "".join(rows))
        write_whole(options.out / PICTURE, png(title, ranges, speeds, counted, theory))
    for speed, rates in zip(speeds, counted.T, strict=True):
        found = ranges[rates >= 0.9]
        span = (
            f"from {found[0]:.6g} to {found[-1]:.6g} m" if len(found) else "at none of the ranges"
        )
        print(f"At {speed:g} m/s it is found nine times in ten {span}")
    print(f"The results are in {options.out}")
    return 0


def _usual_speeds(theory: Theory) -> list[float]:
    fastest = abs(theory.maps.range_rate_mps(theory.maps.doppler.bins / 2))
    return [float(f"{share * fastest:.2g}") for share in USUAL_SPEEDS]


def _rounded(loss_db: float) -> float:
    return round(loss_db, 3) + 0.0  # never −0


def _tell_inputs(radar: TrialRadar, losses: dict[str, float], speed: float) -> None:
    given = radar.description.simulation
    print(
        "The radar equation has " + ", ".join(f"{key} = {getattr(given, key):g}" for key in TERMS)
    )
    print(f"Losses at {speed:g} m/s:")
    for name, loss in (losses | {"in all": sum(losses.values())}).items():
        print(f"  {name:<22}{_rounded(loss):6.2f} dB", flush=True)


def _table(ranges: Values, speeds: Values, snr_db: Values, rates: Values) -> str:
    rows = (
        f"{range_m:.4f},{0.0 - speed:.4f},{snr:.4f},{rate:.4f}\n"
        for speed, column in zip(speeds, rates.T, strict=True)
        for range_m, snr, rate in zip(ranges, snr_db, column, strict=True)
    )
    return "range_m,range_rate_mps,snr_db,pd\n" + "".join(rows)
