# SPDX-License-Identifier: GPL-3.0-or-later
"""Recordings and files that follow one another in time."""

import glob
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from pathlib import Path

from ..support.errors import InputError
from .recording import Extent, Recording, check_alike, one_stream, sample_bytes, tuned
from .samples import read_bytes


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Sorted with part 10 after part 9."""
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(20), name))


def expanded(parts: Sequence[Path]) -> list[Path]:
    """The files of [input] parts, whose names may have a * for their numbers."""
    paths = []
    for part in parts:
        if "*" not in part.name:
            paths.append(part)
        elif found := glob.glob(glob.escape(str(part)).replace("[*]", "*")):  # noqa: PTH207
            paths += map(Path, in_natural_order(found))
        else:
            raise InputError(f"[input] parts has {part}, which no file matches; check the path")
    return paths


def joined_raw(datatype: str, channels: int, files: Sequence[Extent]) -> Recording:
    """Raw files as one run of bytes, which may have been cut inside a sample."""
    step = sample_bytes(datatype) * channels
    extents: list[Extent] = []
    held: list[Extent] = []  # the bytes of a sample that isn't whole yet
    total = 0
    for file in files:
        size = file.size or 0
        if lacking := min(-total % step, size):
            held.append(replace(file, size=lacking))
        if held and (total + lacking) % step == 0:
            extents.append(Extent(file.path, 0, step, total // step, partial(_read_all, held)))
            held = []
        whole, rest = divmod(size - lacking, step)
        first = (total + lacking) // step
        extents.append(Extent(file.path, file.offset + lacking, whole * step, first))
        if rest:
            held = [replace(file, offset=file.offset + size - rest, size=rest)]
        total += size
    return replace(one_stream(datatype, channels, extents), bytes_left_over=total % step)


def _read_all(pieces: Sequence[Extent], offset: int, size: int) -> bytes:
    return b"".join(map(read_bytes, pieces))[offset : offset + size]


def one_after_another(parts: Sequence[Recording], names: Sequence[object]) -> Recording:
    """Recordings as one. Where they number their samples, those that lie between are a gap."""
    first = parts[0]
    if len(parts) == 1:
        return first
    check_alike(parts, names, ("datatype", "sample_rate", "channels", "interleave"), "parts")
    _check_order(parts, names)
    rows = [part.pulse_shape for part in parts if part.pulse_shape]
    if len(windows := {samples for _, samples in rows}) > 1:
        raise InputError(
            f"has pulses of {min(windows)} and of {max(windows)} samples; save them alike"
        )
    origins = [part.origin for part in parts if part.origin is not None]
    is_counted = len(origins) == len(parts) and len(set(origins)) > 1
    moved, end = [], 0
    for index, part in enumerate(parts):
        start = origins[index] - origins[0] if is_counted else end
        if start < end:
            raise InputError(
                f"{names[index]} starts {end - start} samples before {names[index - 1]} ends, by "
                "its metadata; list the parts in the order of time"
            )
        moved.append(part.later_by(start))
        end = (moved[-1].spans()[-1][1] or 0) if part.samples else start
    streams = zip(*(part.streams for part in moved), strict=True)
    whole = replace(
        first,
        streams=tuple(tuple(extent for each in stream for extent in each) for stream in streams),
        samples=sum(part.samples or 0 for part in parts),
        bytes_left_over=sum(part.bytes_left_over for part in parts),
        pulse_shape=(sum(pulses for pulses, _ in rows), rows[0][1]) if rows else None,
        stamps=(tuple(stamp for part in moved for stamp in next(iter(part.stamps), ())),),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
    )
    return tuned(whole, [tuning for part in moved for tuning in part.tunings])


def _check_order(parts: Sequence[Recording], names: Sequence[object]) -> None:
    times = [(p.start_time, name) for p, name in zip(parts, names, strict=True) if p.start_time]
    for (before, early), (after, late) in pairwise(times):
        if after < before:
            raise InputError(f"{late} was recorded before {early}; list the parts in that order")
