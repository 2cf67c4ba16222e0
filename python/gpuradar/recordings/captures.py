# SPDX-License-Identifier: GPL-3.0-or-later
"""The files and lanes of a DCA1000's capture."""

import re
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path

from ..description import Input
from ..description.sources import LANES
from ..support.errors import InputError
from .recording import Recording

PACKET_BYTES = 1456
USUAL_PART_BYTES = (1 << 30) - PACKET_BYTES  # the least that the recorder's default leaves
NUMBERED = re.compile(r"(.*_)(\d+)(\.bin)", re.IGNORECASE)


def stored_channels(given: Input) -> int | None:
    """The channels in the file, which has all four lanes even if some are unused."""
    return LANES if given.recorded_lanes == LANES or given.lanes else given.channels


def in_lanes(recording: Recording, given: Input) -> Recording:
    """The recording with its words' order. The receivers take the first lanes, unless told."""
    lanes = given.lanes
    if given.recorded_lanes == LANES and not lanes and (given.channels or LANES) < LANES:
        lanes = tuple(range(given.channels or LANES))
    return replace(
        recording,
        word_order=given.format if given.format and given.recorded_lanes else "",
        interleave=given.interleave if given.recorded_lanes else recording.interleave,
        bits=given.bits,
        lanes=lanes,
        zero_filled=given.is_capture and given.zero_filled is not False,
    )


def parts_from(path: Path, frame_bytes: int | None) -> tuple[list[Path], tuple[str, ...]]:
    """The capture that begins with `path`, and notes on which files those are.

    People number whole captures as the recorder numbers parts. But a whole one ends with a frame.
    """
    name = NUMBERED.fullmatch(path.name)
    if not name or not path.is_file():
        return [path], ()

    def part(number: int) -> Path:
        return path.with_name(f"{name[1]}{number}{name[3]}")

    def is_cut(file: Path) -> bool:
        size = file.stat().st_size
        ends_frame = frame_bytes is not None and size % frame_bytes == 0
        return name[1].lower().endswith("_raw_") or size >= USUAL_PART_BYTES or not ends_frame

    number = int(name[2])
    if number and part(0).is_file() and part(number - 1).is_file() and is_cut(part(0)):
        raise InputError(
            f"continues {part(0).name}, and may begin within a frame; give that file, or if this "
            "is a capture of its own, name it as [input] parts"
        )
    later = [] if number else list(takewhile(Path.is_file, map(part, count(1))))
    if not later:
        return [path], ()
    if not is_cut(path):
        return [path], (
            f"Leaving out {later[0].name}, as {path.name} ends with a whole frame; if they are one "
            "capture, give each with --input",
        )
    return [path, *later], (f"Reading {path.name} to {later[-1].name} as one capture",)
