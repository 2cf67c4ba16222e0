# SPDX-License-Identifier: GPL-3.0-or-later
"""A recording as byte ranges of files, whatever its format."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from fractions import Fraction
from pathlib import Path

from ..support import limits
from ..support.errors import InputError

CARRIER_TOLERANCE = 1e-5

# A run of samples: the first, and one past the last, or None if it has no end.
Span = tuple[int, int | None]
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


@dataclass(frozen=True)
class Extent:
    """Samples that follow each other both in a file and in time."""

    path: Path
    offset: int  # bytes
    size: int | None  # bytes; None: until the pipe closes
    first_sample: int  # per channel, on the recording's clock, so that gaps show


@dataclass(frozen=True)
class Stamp:
    """A sample's time of day, as the recorder wrote it."""

    sample: int  # on the recording's clock
    seconds: Fraction  # since EPOCH
    step: Fraction  # of its last digit
    is_counted: bool  # whether the recorder numbered the sample too


@dataclass(frozen=True, kw_only=True)
class Recording:
    """Extents are in order of time and hold whole samples. All streams cover the same samples."""

    datatype: str  # SigMF's name for it
    channels: int = 1
    interleave: str = "sample"  # or "pulse", in one stream; or "ports", a stream for each channel
    swap_iq: bool = False
    sample_rate: float | None = None
    carrier_frequency: float | None = None
    start_time: datetime | None = None  # UTC, of sample 0
    origin: int | None = None  # the recorder's own number for sample 0, if it gives one
    streams: tuple[tuple[Extent, ...], ...]
    samples: int | None  # stored, per channel; None for a pipe
    bytes_left_over: int = 0  # of partial samples, and of samples that other channels lack
    pulse_shape: tuple[int, int] | None = None  # a .npy cube's pulses, and samples in each
    stamps: tuple[tuple[Stamp, ...], ...] = ()  # of each file; `resolve` makes gaps of pauses
    tunings: tuple[tuple[int, float], ...] = ()  # each carrier's first sample, and its Hz

    @property
    def is_complex(self) -> bool:
        return self.datatype.startswith("c")

    @property
    def step(self) -> int:
        """The bytes that a stream holds for each tick of the sample clock."""
        return sample_bytes(self.datatype) * self.channels // len(self.streams)

    def spans(self) -> list[Span]:
        """The runs of samples between gaps."""
        runs: list[Span] = []
        for extent in self.streams[0]:
            first = extent.first_sample
            end = None if extent.size is None else first + extent.size // self.step
            if runs and runs[-1][1] == first:
                first = runs.pop()[0]
            runs.append((first, end))
        return runs

    def between(self, first_sample: int, end_sample: int | None = None) -> "Recording":
        """The part from `first_sample` to before `end_sample`, still on the whole one's clock.

        A pipe's extent gets a size if there is an end, though the pipe may close sooner. With
        interleaving by pulse, the bounds must be whole windows.
        """
        last = self.spans()[-1][1] if self.streams[0] else 0
        cut_short = end_sample is not None and (last is None or end_sample <= last)
        part = self.within([(first_sample, end_sample)])
        return replace(part, bytes_left_over=0) if cut_short else part

    def within(self, spans: Sequence[Span]) -> "Recording":
        streams = tuple(tuple(_clip(stream, spans, self.step)) for stream in self.streams)
        samples = None if self.samples is None else _stored(streams[0]) // self.step
        return replace(self, streams=streams, samples=samples)


def sample_bytes(datatype: str) -> int:
    return int(re.sub(r"\D", "", datatype)) // 8 * (2 if datatype.startswith("c") else 1)


def _stored(extents: Iterable[Extent]) -> int:
    return sum(extent.size or 0 for extent in extents)


def _clip(extents: Sequence[Extent], spans: Sequence[Span], step: int) -> Iterable[Extent]:
    index = 0
    for extent in extents:
        stop = math.inf if extent.size is None else extent.first_sample + extent.size // step
        while index < len(spans):
            first = max(spans[index][0], extent.first_sample)
            span_end = spans[index][1]
            end = stop if span_end is None else min(stop, span_end)
            if first < end:
                offset = extent.offset + (first - extent.first_sample) * step
                size = None if end == math.inf else int(end - first) * step
                yield Extent(extent.path, offset, size, first)
            if end == stop:
                break
            index += 1


def one_stream(datatype: str, channels: int, extents: Iterable[Extent]) -> Recording:
    """The recording whose channels share these extents, less any partial samples."""
    step = sample_bytes(datatype) * channels
    given = list(extents)
    kept: list[Extent] = []
    for extent in given:
        size = None if extent.size is None else extent.size - extent.size % step
        if size is not None and extent.first_sample + size // step > limits.INDEX:
            raise InputError(f"has samples numbered past {limits.INDEX}; mend its times")
        if size and kept and _continues(kept[-1], extent, step):
            kept[-1] = replace(kept[-1], size=_stored(kept[-1:]) + size)
        elif size != 0:
            kept.append(replace(extent, size=size))
    return Recording(
        datatype=datatype,
        channels=channels,
        streams=(tuple(kept),),
        samples=None if any(extent.size is None for extent in kept) else _stored(kept) // step,
        bytes_left_over=_stored(given) - _stored(kept),
    )


def _continues(before: Extent, extent: Extent, step: int) -> bool:
    size = before.size or 0
    end = (before.path, before.offset + size, before.first_sample + size // step)
    return end == (extent.path, extent.offset, extent.first_sample)


def same_number(first: float, second: float) -> bool:
    """Whether two rates or frequencies differ only by how they were written."""
    return math.isclose(first, second, rel_tol=1e-9)


def tuned(recording: Recording, carriers: Iterable[tuple[int, float]]) -> Recording:
    """The recording with its `carriers`, each a first sample and Hz, as its tunings.

    Its carrier_frequency is set only if they all agree.
    """
    changes: list[tuple[int, float]] = []
    for sample, hertz in carriers:
        if not (changes and same_number(hertz, changes[-1][1])):
            changes.append((sample, hertz))
    only = changes[0][1] if len(changes) == 1 else None
    return replace(recording, carrier_frequency=only, tunings=tuple(changes))


def same_setting(key: str, first: float, second: float) -> bool:
    """`same_number`, but a carrier may be as far off as a radio's synthesiser leaves it."""
    near = key == "carrier_frequency" and math.isclose(first, second, rel_tol=CARRIER_TOLERANCE)
    return near or same_number(first, second)


def side_by_side(parts: Sequence[Recording], names: Sequence[object]) -> Recording:
    """One-channel recordings as the channels of one, over the samples that all of them have."""
    if len(parts) == 1:
        return parts[0]
    _check_alike(parts, names)
    common = parts[0]
    for part in parts[1:]:
        common = common.within(part.spans())
    streams = tuple(part.within(common.spans()).streams[0] for part in parts)
    had = sum(_stored(part.streams[0]) + part.bytes_left_over for part in parts)
    piped = any(part.samples is None for part in parts)
    return replace(
        common,
        channels=len(parts),
        interleave="ports",
        streams=streams,
        stamps=tuple(stamps for part in parts for stamps in part.stamps),
        samples=None if piped else common.samples,
        bytes_left_over=0 if piped else had - sum(map(_stored, streams)),
    )


def _check_alike(parts: Sequence[Recording], names: Sequence[object]) -> None:
    for part, name in zip(parts, names, strict=True):
        if part.channels != 1:
            raise InputError(f"{name} has {part.channels} channels; give one channel in each file")
        if part.samples == 0:
            raise InputError(f"{name} is empty; check that its channel was recorded")
        for fact in ("datatype", "sample_rate", "carrier_frequency", "pulse_shape"):
            ours, first = getattr(part, fact), getattr(parts[0], fact)
            floats = isinstance(ours, float) and isinstance(first, float)
            if not (same_number(ours, first) if floats else ours == first):
                raise InputError(
                    f"{name} has the {fact} {ours}, but {names[0]} has {first}; give channels "
                    "that were recorded alike"
                )
    origins = {p.origin: n for p, n in zip(parts, names, strict=True) if p.origin is not None}
    if len(origins) > 1:
        early, late = min(origins), max(origins)
        raise InputError(
            f"{origins[late]} starts {late - early} samples after {origins[early]}, by its "
            "core:global_index or rx_time; trim the files to start together"
        )
    times = {p.start_time: n for p, n in zip(parts, names, strict=True) if p.start_time}
    if times and (apart := (max(times) - min(times)).total_seconds()) > 1:  # a host's are rough
        raise InputError(
            f"{times[max(times)]} starts {apart:g} s after {times[min(times)]}, by its "
            "core:datetime; give channels that were recorded together"
        )
