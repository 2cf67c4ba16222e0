# SPDX-License-Identifier: GPL-3.0-or-later
"""The files of GNU Radio's File Meta Sink, with headers among the samples or in NAME.hdr."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from itertools import pairwise
from pathlib import Path
from typing import Any, BinaryIO

import pmt

from ..keys.values import Number, Whole
from ..support import limits
from ..support.errors import InputError
from .recording import Extent, Recording, one_stream, same_number, sample_bytes, tuned

HEADER_BYTES = 149  # of the fixed part; tags follow it
# By gr::blocks::gr_file_types. Its long is an int, and its long long has no SigMF datatype.
COMPONENTS = {0: "i8", 1: "i16_le", 2: "i32_le", 3: "i32_le", 5: "f32_le", 6: "f64_le"}
# An earlier rx_time counts from when the radio was switched on or set, not from 1970.
EARLIEST_UTC = datetime(2000, 1, 1, tzinfo=timezone.utc).timestamp()
# pmt allocates whatever a damaged vector's length says, so it gets only these serialised forms.
SCALAR = rb"(?:[\x00\x01]|\x03.{4}|[\x04\x0b\x0d].{8})"
KEY = rb"\x02\x00(?:\x04(?:strt|cplx|type|size)|\x05bytes|\x07(?:rx_time|rx_rate|version))"
FIXED_PART = re.compile(
    rb"(?:[\x07\x09]\x07%b(?:\x0c\x00\x00\x00\x02%b)?%b)+\x06" % (KEY, SCALAR, SCALAR), re.DOTALL
)
FREQUENCY_TAG = re.compile(rb"\x02\x00\x07rx_freq(%b)" % SCALAR, re.DOTALL)
BROKEN = "has a broken File Meta Sink header at byte {}; record it again, or cut it there"


@dataclass(frozen=True)
class Segment:
    """One header, and the samples after it."""

    datatype: str
    item_bytes: int
    rate: float
    seconds: int
    fraction: float
    frequency: float | None
    size: int
    offset: int = 0


def is_file_meta(start: bytes) -> bool:
    return start[:3] in (b"\x07\x07\x02", b"\x09\x07\x02") and b"rx_rate" in start[:HEADER_BYTES]


def open_file_meta(
    data: Path, headers: Path, datatype: str | None, channels: int | None
) -> Recording:
    """Opens a File Meta Sink's recording.

    `headers` is the same path as `data` if the headers are among the samples. `datatype` and
    `channels` say what a vector item holds.
    """
    segments = [segment for segment in _segments(data, headers) if segment.size]
    if not segments:
        raise InputError("has no samples; check that the recording ran")
    first = segments[0]
    if any(
        (s.datatype, s.item_bytes) != (first.datatype, first.item_bytes)
        or not same_number(s.rate, first.rate)
        for s in segments
    ):
        raise InputError("changes its rate or sample type part way; record each on its own")
    # A stream of pairs, such as UHD's sc16, is recorded as vectors of two real numbers.
    held = datatype if datatype and datatype[1:] == first.datatype[1:] else first.datatype
    if first.item_bytes != sample_bytes(held) * (channels or 1):
        raise InputError(
            f"has items of {first.item_bytes} bytes, which isn't {channels or 1} × {held}; set "
            "[input] format (sc16 for pairs of shorts) and channels to what an item holds"
        )
    extents = list(_extents(data, segments))
    recording = replace(
        one_stream(held, channels or 1, extents),
        sample_rate=first.rate,
        start_time=_start_time(first),
        origin=round((first.seconds + Fraction(first.fraction)) * Fraction(first.rate)),
    )
    placed = zip(extents, segments, strict=True)
    return tuned(recording, [(e.first_sample, s.frequency) for e, s in placed if s.frequency])


def _segments(data: Path, headers: Path) -> list[Segment]:
    attached, length = data == headers, data.stat().st_size
    segments, offset = [], 0
    with headers.open("rb") as file:
        while segment := _read_header(file):
            offset = file.tell() if attached else offset
            segments.append(
                replace(segment, offset=offset, size=min(segment.size, length - offset))
            )
            offset += segments[-1].size
            if attached:
                file.seek(offset)
                if segment.size == 0 and not is_file_meta(file.read(HEADER_BYTES)):
                    break
                file.seek(offset)
    # A recorder that was killed never went back to put the size into its last header.
    if segments and segments[-1].size == 0:
        segments[-1] = replace(segments[-1], size=length - segments[-1].offset)
    return segments


def _read_header(file: BinaryIO) -> Segment | None:
    """Reads the next header. None at the end of the file, or where that cuts a header short."""
    position, fixed = file.tell(), file.read(HEADER_BYTES)
    if len(fixed) < HEADER_BYTES:
        return None
    if not FIXED_PART.match(fixed):
        raise InputError(BROKEN.format(position))
    try:
        header = pmt.deserialize_str(fixed)
        length = _field(header, "strt", Whole(HEADER_BYTES, limits.TEXT_BYTES))
        extra = file.read(length - HEADER_BYTES)
        if len(extra) < length - HEADER_BYTES:
            return None
        tag = FREQUENCY_TAG.search(extra)
        return _segment(header, pmt.to_python(pmt.deserialize_str(tag[1])) if tag else 0.0)
    except (ValueError, RuntimeError, TypeError, KeyError, IndexError):
        raise InputError(BROKEN.format(position)) from None


def _lookup(dictionary: Any, key: str) -> Any:
    return pmt.to_python(pmt.dict_ref(dictionary, pmt.intern(key), pmt.PMT_NIL))


def _field(dictionary: Any, key: str, kind: Number | Whole) -> Any:
    return kind.read(_lookup(dictionary, key), key, Path())


def _segment(header: Any, frequency: float) -> Segment:
    seconds, fraction = _lookup(header, "rx_time")
    return Segment(
        datatype=("c" if _lookup(header, "cplx") else "r") + COMPONENTS[_lookup(header, "type")],
        item_bytes=_field(header, "size", Whole(1, limits.COUNT)),
        rate=_field(header, "rx_rate", Number(*limits.SAMPLE_RATES)),
        seconds=int(seconds),
        fraction=Number(-1e10, 1e10).read(fraction, "rx_time", Path()),
        frequency=float(frequency) if 1 <= frequency <= limits.FREQUENCY else None,
        size=_field(header, "bytes", Whole(0, limits.INDEX)),
    )


def _extents(data: Path, segments: list[Segment]) -> Iterator[Extent]:
    clock = lag = 0  # lag: the samples by which the headers' time has fallen behind
    yield Extent(data, segments[0].offset, segments[0].size, clock)
    for before, segment in pairwise(segments):
        # Whole seconds and fractions stay apart: one double can't place a sample in UTC.
        elapsed = (segment.seconds - before.seconds) + (segment.fraction - before.fraction)
        ticks = round(elapsed * segment.rate)
        samples = before.size // before.item_bytes
        # At any other tag the sink starts a segment without moving its time on. It then counts
        # from that stale time, until an rx_time tag sets it.
        if ticks in (0, samples):
            lag, ticks = lag + samples - ticks, samples
        else:
            lag, ticks = 0, ticks - lag
        if ticks < samples:
            raise InputError(
                f"has an rx_time that goes back, at byte {segment.offset}; record it again with "
                "the sink's sample rate and relative rate set to the stream's"
            )
        clock += ticks
        yield Extent(data, segment.offset, segment.size, clock)


def _start_time(segment: Segment) -> datetime | None:
    if segment.seconds >= EARLIEST_UTC:
        with suppress(OverflowError, ValueError, OSError):
            whole = datetime.fromtimestamp(segment.seconds, timezone.utc)
            return whole + timedelta(seconds=segment.fraction)
    return None
