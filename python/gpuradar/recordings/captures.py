# SPDX-License-Identifier: GPL-3.0-or-later
"""The files and lanes of a DCA1000's capture."""

import re
from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from string import digits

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
        notes=(*recording.notes, _layout(given)) if given.is_capture else recording.notes,
    )


def _layout(given: Input) -> str:
    lanes = f"{given.recorded_lanes} lanes" if given.recorded_lanes else "reordered"
    receivers = "in turn" if given.interleave == "pulse" else "interleaved"
    swap = ", Q before I" if given.swap_iq else ""
    return f'Taking [input] format = "{given.format}": {lanes}, receivers {receivers}{swap}'


def in_order(paths: list[Path], frame_bytes: int | None) -> list[Path]:
    """The parts of one stem by their numbers, with none missing. Others stay as given."""
    names = [name for path in paths if (name := NUMBERED.fullmatch(path.name))]
    numbered = {int(name[2]): path for name, path in zip(names, paths, strict=False)}
    if len(numbered) < len(paths) or len({(p.parent, p.stem.rstrip(digits)) for p in paths}) > 1:
        return paths
    stem, _, ending = names[0].groups()
    first, zero = min(numbered), paths[0].with_name(f"{stem}0{ending}")
    if stem.lower().endswith("_raw_") or (zero.is_file() and _is_cut(zero, frame_bytes)):
        first = 0
    missing = next(number for number in count(first) if number not in numbered)
    if missing < max(numbered):
        raise InputError(
            f"{stem}{missing}{ending} is missing from the capture's parts, so those after it would "
            "be out of step; give it too, or only those before it"
        )
    return [numbered[number] for number in sorted(numbered)]


def _is_cut(file: Path, frame_bytes: int | None) -> bool:
    """Whether a first part looks like one that the recorder continued."""
    size = file.stat().st_size
    ends_frame = frame_bytes is not None and size % frame_bytes == 0
    is_raw = file.stem.rstrip(digits).lower().endswith("_raw_")
    return is_raw or size >= USUAL_PART_BYTES or not ends_frame


def parts_from(path: Path, frame_bytes: int | None) -> tuple[list[Path], tuple[str, ...]]:
    """The capture that begins with `path`, and notes on which files those are.

    People number whole captures as the recorder numbers parts. But a whole one ends with a frame.
    """
    name = NUMBERED.fullmatch(path.name)
    if not name or not path.is_file():
        return [path], ()

    def part(number: int) -> Path:
        return path.with_name(f"{name[1]}{number}{name[3]}")

    number = int(name[2])
    if (
        number
        and part(0).is_file()
        and part(number - 1).is_file()
        and _is_cut(part(0), frame_bytes)
    ):
        raise InputError(
            f"continues {part(0).name}, and may begin within a frame; give that file, or if this "
            "is a capture of its own, name it as [input] parts"
        )
    later = [] if number else list(takewhile(Path.is_file, map(part, count(1))))
    if not later:
        return [path], ()
    if not _is_cut(path, frame_bytes):
        return [path], (
            f"Leaving out {later[0].name}, as {path.name} ends with a whole frame; if they are one "
            "capture, give each with --input",
        )
    return [path, *later], (f"Reading {path.name} to {later[-1].name} as one capture",)
