# SPDX-License-Identifier: GPL-3.0-or-later
"""The command line of radar_flowgraph.py."""

import argparse
import math
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from ..gpuradar_python import __version__, chip_cutter
from ..pipeline.lanes import BACKENDS, SPLITS
from ..pipeline.request import Spectrogram
from ..support.errors import InputError


class Parser(argparse.ArgumentParser):
    """Reports a fault in the flags as any other in the input: in one message."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see {self.prog} --help")


def _code(text: str) -> int:
    if not (text.isdecimal() and int(text) < 256):
        raise argparse.ArgumentTypeError(f"is {text}, but must be a whole number from 0 to 255")
    return int(text)


def _chip_size(text: str) -> tuple[int, int]:
    sides, most = [side.strip() for side in text.split(",")], chip_cutter.most_side
    if len(sides) != 2 or not all(
        s.isdecimal() and len(s) < 9 and 0 < int(s) <= most for s in sides
    ):
        raise argparse.ArgumentTypeError(
            f"is {text}, but must be Doppler rows and range cells from 1 to {most}, such as 15,5"
        )
    return int(sides[0]), int(sides[1])


def _followed(text: str) -> Spectrogram:
    word, _, number = text.lower().partition(":")
    if word == "track" and number.isdecimal() and len(number) < 19:
        return Spectrogram(track=int(number))
    with suppress(ValueError):
        if math.isfinite(range_m := float(text)):
            return Spectrogram(range_m)
    raise argparse.ArgumentTypeError(
        f"is {text}, but must be a range in metres, or such as track:1"
    )


def add_lane_flags(add: Callable[..., object]) -> None:
    """The flags that choose_lanes takes. `add` is a parser's or a group's add_argument."""
    add("--backend", type=str.lower, choices=BACKENDS, default="auto", help="default: auto")
    add("--devices", metavar="LIST", help="a lane for each entry, such as 0,1 or cpu,cpu")


def parser() -> Parser:
    flags = Parser(
        prog="radar_flowgraph.py",
        description="Processes a radar's samples into detections and plots.",
        allow_abbrev=False,
    )
    add = flags.add_argument
    add(
        "description",
        nargs="?",
        type=Path,
        metavar="RADAR.toml",
        help="or a TI or Infineon sensor's configuration, or the summary.json of a run to repeat; "
        "default: the demo scene",
    )
    add(
        "--input",
        action="append",
        metavar="FILE",
        help="a recording, in place of the description's source; repeat it for a file per "
        "channel, or for a DCA1000's parts",
    )
    add("--start-cpi", metavar="N", help="the recording's first CPI to process; default: 0")
    add("--cpis", metavar="N", help="stop after so many CPIs")
    add("--check", action="store_true", help="print what the description implies, and don't run")
    add("--gui", action="store_true", help="run in real time, with displays in a window")
    add(
        "--grc",
        type=Path,
        metavar="FILE",
        help="write the radar as a flowgraph for GNU Radio Companion, and don't run",
    )

    add = flags.add_argument_group("where it runs").add_argument
    add_lane_flags(add)
    add("--split", type=str.lower, choices=SPLITS, default="cpi", help="how lanes share the work")
    add(
        "--cluster",
        metavar="ADDRESS",
        help="run on this Dask scheduler's workers, or start a local one; each --input is then "
        "a recording",
    )
    add("--chunk-cpis", type=int, metavar="N", help="the CPIs that a worker takes at a time")

    add = flags.add_argument_group("results").add_argument
    add("--out", type=Path, metavar="DIR", help="the result folder; default: a new, dated one")
    add("--force", action="store_true", help="replace the results in DIR, or --grc's FILE")
    add("--save-maps", action="store_true", help="also write maps.npy")
    add("--save-profiles", action="store_true", help="also write the complex profiles.npy")
    add(
        "--save-chips",
        type=_chip_size,
        metavar="ROWS,CELLS",
        help="also write chips.npy: the map around each plot, to train a model on",
    )
    add(
        "--spectrogram",
        type=_followed,
        metavar="RANGE_M|track:N",
        help="also write spectrogram.png and .npy: the micro-Doppler at a range, or along a track",
    )
    add("--spectrogram-pulses", type=int, metavar="N", help="in each of its spectra; default: 32")
    add("--no-picture", action="store_true", help="don't draw range_doppler.png")
    add("--json-lines", action="store_true", help="also write plots, targets and tracks as .jsonl")
    add("--asterix", action="store_true", help="also write plots, or targets and tracks, as .ast")
    add("--sac", type=_code, default=0, metavar="N", help="ASTERIX system area code; default: 0")
    add("--sic", type=_code, default=0, metavar="N", help="ASTERIX system identifier; default: 0")
    flags.add_argument("--version", action="version", version=f"gr-gpuradar {__version__}")
    return flags
