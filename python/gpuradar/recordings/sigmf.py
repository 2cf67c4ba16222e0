# SPDX-License-Identifier: GPL-3.0-or-later
"""SigMF recordings, collections and archives."""

import json
import re
import tarfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from fractions import Fraction
from functools import partial
from itertools import accumulate, pairwise
from pathlib import Path, PurePosixPath
from typing import Any

from ..keys.reader import entries
from ..keys.values import LEAP_SECOND, Datatype, File, Flag, Number, Time, Value, Whole, refusal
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
RECORDER, EXTENSION, CARRIER = "gr-gpuradar", "gpuradar", "gpuradar:carrier_frequency"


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


def _on_disk_below(folder: PurePosixPath) -> Iterable[PurePosixPath]:
    return map(PurePosixPath, Path(folder).glob(f"*/*{META}"))


def metadata_of(path: Path, search: bool = False) -> Path | None:
    """The metadata that goes with a data file, with a recording's name without its ending, or with
    a folder that holds one recording or collection.

    A file that isn't NAME.sigmf-data has the metadata whose core:dataset names it: that of its own
    name or, with `search`, any in its folder.
    """
    if path.is_dir():
        found = [*path.glob(f"*{COLLECTION}")] or [*path.glob(f"*{META}")]
        if len(found) == 1:
            return found[0]
    elif path.suffix.lower() in BY_ENDING or not path.name:
        return None
    names = [Path(f"{path}{META}")]
    names += [path.with_suffix(META)] if path.is_file() or path.suffix.lower() == DATA else []
    beside = [member.path for name in names if (member := find_on_disk(name))]
    if not path.is_file():
        return beside[0] if beside and (not path.exists() or path.is_dir()) else None
    for metadata in sorted(path.parent.glob(f"*{META}")) if search else beside:
        dataset = _dataset_named(metadata)
        if dataset == path.name or (not search and dataset is None and path.suffix.lower() == DATA):
            return metadata
        if not search and path.suffix.lower() == DATA:
            raise InputError(
                f"isn't the file that {metadata.name} describes, whose core:dataset is {dataset}; "
                "correct or remove that field"
            )
    return None


def _dataset_named(metadata: Path) -> str | None:
    with suppress(InputError, OSError):  # it is told if that file is opened
        document = _document(Member(metadata, 0, metadata.stat().st_size))
        dataset = _get(entries(document.get("global", {}), "global"), "core:dataset", File())
        return dataset and dataset.name
    return None


def open_pair(metadata: Path) -> Recording:
    return _recording(PurePosixPath(metadata), find_on_disk)


def open_collection(path: Path) -> Recording:
    name = PurePosixPath(path)
    return _collection(name, find_on_disk, _on_disk_below(name.parent))


def open_archive(path: Path) -> Recording:
    members = _members(path)
    readers: dict[str, Any] = {COLLECTION: partial(_collection, others=members), META: _recording}
    for ending, read in readers.items():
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


BY_ENDING = {META: open_pair, COLLECTION: open_collection, ARCHIVE: open_archive}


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


def _check_extensions(table: dict[str, Any]) -> None:
    for extension in _list(table, "core:extensions"):
        keys = (
            entries(extension, "an entry of core:extensions") if isinstance(extension, dict) else {}
        )
        if not _get(keys, "optional", Flag(), True) and keys.get("name") != EXTENSION:
            raise InputError(
                f"can be read only with the SigMF extension {keys.get('name')!r}, which isn't "
                'supported; if that leaves the samples as they are, set its "optional" to true'
            )


def _collection(name: PurePosixPath, find: Finder, others: Iterable[PurePosixPath]) -> Recording:
    """`others` are the files in the folders beside the collection."""
    collection = entries(_document(_need(name, find)).get("collection", {}), "collection")
    _check_extensions(collection)
    streams = _list(collection, "core:streams")
    if not 1 <= len(streams) <= limits.CHANNELS:
        raise refusal("core:streams", streams, f"a list of 1 to {limits.CHANNELS} recordings")
    parts: dict[PurePosixPath, Recording] = {}
    names, below = [], list(others)
    for stream in streams:
        # SigMF's early form of an entry was [name, hash].
        early = isinstance(stream, list) and len(stream) == 2
        given = stream[0] if early else entries(stream, "an entry of core:streams").get("name")
        names.append(str(File().read(given, "a name in core:streams", Path())).removesuffix(META))
        path = _stream_path(name.parent, names[-1], find, below)
        if path in parts:
            raise InputError(f"has {path.name} twice in core:streams; list each recording once")
        with reading(path.name):
            parts[path] = _recording(path, find)
    return side_by_side(list(parts.values()), names)


def _stream_path(
    folder: PurePosixPath, stem: str, find: Finder, below: list[PurePosixPath]
) -> PurePosixPath:
    """A collection's recording: where its name says, or else in the one folder that has it."""
    named = folder / f"{stem}{META}"
    for path in (named, folder / stem / named.name, folder / named.name):
        if find(path):
            return path
    found = [path for path in below if path.name == named.name]
    if len(found) > 1:
        raise InputError(
            f"has {named.name} in both {found[0].parent} and {found[1].parent}; put the folder "
            "before its name in core:streams"
        )
    return found[0] if found else named


def _recording(name: PurePosixPath, find: Finder) -> Recording:
    document = _document(_need(name, find))
    facts = entries(document.get("global", {}), "global")
    _check_extensions(facts)
    datatype = _get(facts, "core:datatype", Datatype())
    if datatype is None:
        raise InputError(f"core:datatype is missing; add it to global as {Datatype().wanted()}")
    channels = _get(facts, "core:num_channels", Whole(1, limits.CHANNELS), 1)
    data, step = _dataset(name, facts, find), sample_bytes(datatype) * channels
    captures = [entries(capture, "a capture") for capture in _list(document, "captures")] or [{}]
    offset = _get(facts, "core:offset", INDEX)
    starts = _starts(captures, offset or 0)
    count, notes = _count_within(captures, starts, data, step), []
    if count < len(captures):
        notes.append(
            f"Leaving out {len(captures) - count} captures that start past the last sample"
        )
        captures, starts = captures[:count], starts[:count]
    extents = _extents(captures, starts, data, step)
    rate = _get(facts, "core:sample_rate", Number(*limits.SAMPLE_RATES, "Hz"))
    index = _get(captures[0], "core:global_index", INDEX)
    placed = [(e.first_sample, capture) for e, capture in zip(extents[1:], captures, strict=True)]
    is_ours = facts.get("core:recorder") == RECORDER
    recording = replace(
        one_stream(datatype, channels, extents),
        sample_rate=rate,
        # In our recordings that have no extension, core:frequency is the carrier.
        states_carrier=CARRIER in captures[0] or (is_ours and "core:extensions" not in facts),
        is_timed=is_ours,
        start_time=_start_time(captures[0], starts[0], rate),
        origin=offset if index is None else index - starts[0],
        stamps=(_stamps(placed),),
        notes=tuple(notes),
    )
    return tuned(recording, _carriers(placed))


def _dataset(name: PurePosixPath, facts: dict[str, Any], find: Finder) -> Member:
    path = name.parent / _get(facts, "core:dataset", File(), Path(name.stem + DATA)).name
    if _get(facts, "core:metadata_only", Flag()) and not find(path):
        raise InputError(
            "is core:metadata_only, and so was given out with no samples; get them from its "
            f"author, as {path.name}"
        )
    data = _need(path, find)
    return replace(data, size=max(0, data.size - _get(facts, "core:trailing_bytes", INDEX, 0)))


def _count_within(
    captures: list[dict[str, Any]], starts: list[int], data: Member, step: int
) -> int:
    """How many of the captures start before the data ends. The first must, if there is any."""
    headers = accumulate(_get(capture, "core:header_bytes", INDEX, 0) for capture in captures)
    count = sum(
        h + (start + 1) * step <= data.size for h, start in zip(headers, starts, strict=True)
    )
    if count == 0 and starts[0] and data.size >= step:
        raise InputError(
            f"has {data.size // step} samples, but its first capture starts at {starts[0]}; "
            "correct core:sample_start or core:offset"
        )
    return max(count, 1)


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
    stated = (
        (at, _get(c, CARRIER if CARRIER in c else "core:frequency", kind, 0.0))
        for at, c in captures
    )
    return [(at, hertz) for at, hertz in stated if hertz >= 1]


def _stamps(captures: Placed) -> tuple[Stamp, ...]:
    """The captures' times. If one lies in a leap second, the later ones count that second."""
    stamps, leaps = [], set[int]()
    for sample, capture in captures:
        with suppress(InputError):  # it has no time, or none that can be read
            text: Any = capture.get("core:datetime")
            whole = (Time().read(text, "core:datetime", Path()) - EPOCH) // timedelta(seconds=1)
            if LEAP_SECOND.search(text):
                leaps.add(whole)
                whole -= 1
            # A datetime stops at microseconds, and a sample may be shorter.
            digits = "".join(re.findall(r"[.,](\d{1,18})", text))
            step = Fraction(1, 10 ** len(digits))
            is_counted = _get(capture, "core:global_index", INDEX) is not None
            stamps.append(
                Stamp(sample, whole + len(leaps) + int(digits or 0) * step, step, is_counted)
            )
    return tuple(stamps)


def _start_time(capture: dict[str, Any], start: int, rate: float | None) -> datetime | None:
    time = _get(capture, "core:datetime", Time())
    if time is None or start == 0:
        return time
    with suppress(OverflowError):
        return time - timedelta(seconds=start / rate) if rate else None
    return None
