# SPDX-License-Identifier: GPL-3.0-or-later
"""SigMF recordings, collections and archives."""

import json
import re
import tarfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from fractions import Fraction
from itertools import pairwise
from pathlib import Path, PurePosixPath
from typing import Any

from ..keys.reader import entries
from ..keys.values import Datatype, File, Number, Time, Value, Whole, refusal
from ..support import limits
from ..support.errors import InputError, reading
from .recording import (
    EPOCH,
    Extent,
    Recording,
    Stamp,
    one_stream,
    sample_bytes,
    side_by_side,
    tuned,
)

META, DATA, COLLECTION, ARCHIVE = ".sigmf-meta", ".sigmf-data", ".sigmf-collection", ".sigmf"
INDEX = Whole(0, limits.INDEX)


@dataclass(frozen=True)
class Member:
    """A file, on its own or inside an archive."""

    path: Path
    offset: int
    size: int


Finder = Callable[[PurePosixPath], Member | None]
Placed = list[tuple[int, dict[str, Any]]]  # captures, each with its first sample


def find_on_disk(name: PurePosixPath | Path) -> Member | None:
    for path in (Path(name), Path(name.parent, name.stem + name.suffix.upper())):
        if path.is_file():
            return Member(path, 0, path.stat().st_size)
    return None


def metadata_beside(path: Path) -> Path | None:
    """The metadata that goes with a data file, or with a recording's name without its ending."""
    if path.suffix.lower() != DATA and path.exists():
        return None
    stem = path.with_suffix("") if path.suffix.lower() == DATA else path
    found = find_on_disk(Path(f"{stem}{META}"))
    return found.path if found else None


def open_pair(metadata: Path) -> Recording:
    return _recording(PurePosixPath(metadata), find_on_disk)


def open_collection(path: Path) -> Recording:
    return _collection(PurePosixPath(path), find_on_disk)


def open_archive(path: Path) -> Recording:
    members = _members(path)
    for ending, read in ((COLLECTION, _collection), (META, _recording)):
        # macOS puts a "._" twin beside each file that it archives.
        names = [n for n in members if n.suffix.lower() == ending and not n.name.startswith("._")]
        if len(names) > 1:
            raise InputError(
                f"holds {', '.join(name.name for name in names)}; unpack it with tar and give "
                "one of them, or a list of them as channels"
            )
        if names:
            with reading(names[0]):
                return read(names[0], members.get)
    raise InputError(f"holds no {META} file; give a whole SigMF archive")


def _members(path: Path) -> dict[PurePosixPath, Member]:
    members: dict[PurePosixPath, Member] = {}
    length = path.stat().st_size
    # An archive that was cut short still gives the files before the cut.
    with suppress(tarfile.TarError, ValueError), tarfile.open(path, "r:") as archive:
        for entry in archive:
            if entry.size < 0:
                break
            if entry.isfile() and not entry.issparse():
                size = max(0, min(entry.size, length - entry.offset_data))
                members[PurePosixPath(entry.name)] = Member(path, entry.offset_data, size)
    if not members:
        raise InputError(f"isn't a plain tar archive; unpack it and give the {META} file")
    return members


def _need(name: PurePosixPath, find: Finder) -> Member:
    member = find(name)
    if member is None:
        raise InputError(f"{name.name} is missing; keep a recording's files in one folder")
    return member


def _document(member: Member) -> dict[str, Any]:
    if member.size > limits.TEXT_BYTES:
        raise InputError(f"has {member.size} bytes of metadata; keep to {limits.TEXT_BYTES}")
    with member.path.open("rb") as file:
        file.seek(member.offset)
        try:
            document = json.loads(file.read(member.size))
        except (ValueError, RecursionError) as error:
            raise InputError(f"isn't valid JSON: {error}; mend it there, as UTF-8") from None
    return entries(document, "the metadata")


def _get(table: dict[str, Any], key: str, kind: Value, default: Any = None) -> Any:
    value = table.get(key, "")
    return default if value == "" else kind.read(value, key, Path())


def _list(table: dict[str, Any], key: str) -> list[Any]:
    value = table.get(key, [])
    return value if isinstance(value, list) else [value]


def _collection(name: PurePosixPath, find: Finder) -> Recording:
    collection = entries(_document(_need(name, find)).get("collection", {}), "collection")
    streams = _list(collection, "core:streams")
    if not 1 <= len(streams) <= limits.CHANNELS:
        raise refusal("core:streams", streams, f"a list of 1 to {limits.CHANNELS} recordings")
    parts, names = [], []
    for stream in streams:
        # SigMF's early form of an entry was [name, hash].
        early = isinstance(stream, list) and len(stream) == 2
        given = stream[0] if early else entries(stream, "an entry of core:streams").get("name")
        stem = File().read(given, "a name in core:streams", Path()).name
        beside, below = name.parent / f"{stem}{META}", name.parent / stem / f"{stem}{META}"
        names.append(stem)
        with reading(beside.name):
            parts.append(_recording(below if find(below) and not find(beside) else beside, find))
    return side_by_side(parts, names)


def _recording(name: PurePosixPath, find: Finder) -> Recording:
    document = _document(_need(name, find))
    facts = entries(document.get("global", {}), "global")
    datatype = _get(facts, "core:datatype", Datatype())
    if datatype is None:
        raise InputError(f"core:datatype is missing; add it to global as {Datatype().wanted()}")
    channels = _get(facts, "core:num_channels", Whole(1, limits.CHANNELS), 1)
    dataset = _get(facts, "core:dataset", File(), Path(name.stem + DATA))
    data = _need(name.parent / dataset.name, find)
    data = replace(data, size=max(0, data.size - _get(facts, "core:trailing_bytes", INDEX, 0)))
    captures = [entries(capture, "a capture") for capture in _list(document, "captures")] or [{}]
    starts = _starts(captures, _get(facts, "core:offset", INDEX, 0))
    extents = _extents(captures, starts, data, sample_bytes(datatype) * channels)
    rate = _get(facts, "core:sample_rate", Number(*limits.SAMPLE_RATES, "Hz"))
    index = _get(captures[0], "core:global_index", INDEX)
    placed = [(e.first_sample, capture) for e, capture in zip(extents[1:], captures, strict=True)]
    recording = replace(
        one_stream(datatype, channels, extents),
        sample_rate=rate,
        start_time=_start_time(captures[0], starts[0], rate),
        origin=None if index is None else index - starts[0],
        stamps=(tuple(_stamps(placed)),),
    )
    return tuned(recording, _carriers(placed))


def _starts(captures: list[dict[str, Any]], offset: int) -> list[int]:
    """Where each capture starts, in samples from the file's first."""
    starts = [_get(capture, "core:sample_start", INDEX, 0) for capture in captures]
    if starts != sorted(starts):
        raise refusal("the captures' core:sample_start", starts, "in rising order")
    # Indices should include core:offset, but some writers count from the start of the file.
    return [start - offset for start in starts] if starts[0] >= offset else starts


def _extents(
    captures: list[dict[str, Any]], starts: list[int], data: Member, step: int
) -> list[Extent]:
    # Samples before the first capture are kept, as a stretch with no header.
    extents = [Extent(data.path, data.offset, min(starts[0] * step, data.size), 0)]
    first_index = _get(captures[0], "core:sample_start", INDEX, 0)
    origin = _get(captures[0], "core:global_index", INDEX, first_index) - starts[0]
    headers = lost = 0
    bounds = pairwise([*starts, max(data.size, starts[-1])])
    for capture, (start, end) in zip(captures, bounds, strict=True):
        headers += _get(capture, "core:header_bytes", INDEX, 0)
        expected = origin + start + lost
        index = _get(capture, "core:global_index", INDEX, expected)
        if index < expected:
            wanted = f"at least {expected}, where the capture before it ends"
            raise refusal("core:global_index", index, wanted)
        lost += index - expected
        begin = min(headers + start * step, data.size)
        size = min((end - start) * step, data.size - begin)
        extents.append(Extent(data.path, data.offset + begin, size, start + lost))
    return extents


def _carriers(captures: Placed) -> list[tuple[int, float]]:
    """Each capture's first sample and carrier, if stated. Writers put 0 for an unknown one."""
    kind = Number(-limits.FREQUENCY, limits.FREQUENCY, "Hz")
    return [(at, hz) for at, c in captures if (hz := _get(c, "core:frequency", kind, 0.0)) >= 1]


def _stamps(captures: Placed) -> Iterator[Stamp]:
    for sample, capture in captures:
        with suppress(InputError):  # it has no time, or none that can be read
            time = Time().read(capture.get("core:datetime"), "core:datetime", Path())
            # A datetime stops at microseconds, and a sample may be shorter.
            digits = "".join(re.findall(r"[.,](\d{1,18})", capture["core:datetime"]))
            step = Fraction(1, 10 ** len(digits))
            seconds = (time - EPOCH) // timedelta(seconds=1) + int(digits or 0) * step
            yield Stamp(
                sample, seconds, step, _get(capture, "core:global_index", INDEX) is not None
            )


def _start_time(capture: dict[str, Any], start: int, rate: float | None) -> datetime | None:
    time = _get(capture, "core:datetime", Time())
    if time is None or start == 0:
        return time
    with suppress(OverflowError):
        return time - timedelta(seconds=start / rate) if rate else None
    return None
