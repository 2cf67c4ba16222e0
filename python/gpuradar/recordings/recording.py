# SPDX-License-Identifier: GPL-3.0-or-later
"""A recording as byte ranges of files, whatever its format."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, timezone
from fractions import Fraction
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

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
    # For samples that don't lie plainly in the file: gives `size` bytes of them from `offset` on.
    decode: Callable[[int, int], bytes] | None = None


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

    datatype: str  # SigMF's name for it, or one like it of i24 or o8
    channels: int = 1
    interleave: str = "sample"  # or "pulse", in one stream; or "ports", a stream for each channel
    swap_iq: bool = False
    word_order: str = ""  # a DCA1000's format, where the words aren't in the datatype's order
    bits: int = 16  # the low ones that a sample takes of a 16-bit word
    lanes: tuple[int, ...] = ()  # the channels that hold a receiver, if not all do
    zero_filled: bool = False  # whether zeros stand for lost packets
    turns: int = 1  # the transmitters that each have a pulse of their own, and no channels
    sample_rate: float | None = None
    rate_step: float = 0.0  # Hz by which the true rate may differ, where only a whole one is stored
    carrier_frequency: float | None = None
    states_carrier: bool = False  # and not just where the radio was tuned
    is_timed: bool = False  # whether the recorder put sample 0 at a transmission
    start_time: datetime | None = None  # UTC, of sample 0
    origin: int | None = None  # the recorder's own number for sample 0, if it gives one
    streams: tuple[tuple[Extent, ...], ...]
    samples: int | None  # stored, per channel; None for a pipe
    bytes_left_over: int = 0  # of partial samples, and of samples that other channels lack
    shortfall: str = ""  # in words, if the file is shorter than its header says
    pulse_shape: tuple[int, int] | None = None  # an array's pulses, and samples in each
    axes: tuple[str, ...] | None = None  # an array's, but for those of length 1
    stamps: tuple[tuple[Stamp, ...], ...] = ()  # of each file; `resolve` makes gaps of pauses
    tunings: tuple[tuple[int, float], ...] = ()  # each carrier's first sample, and its Hz
    cpi_carriers: tuple[tuple[int, float], ...] = ()  # likewise by first CPI, once it is `fitted`
    notes: tuple[str, ...] = ()  # on how it is read, for the user

    @property
    def is_complex(self) -> bool:
        return self.datatype.startswith("c")

    @property
    def format(self) -> str:
        """As a framer takes it."""
        return (self.word_order or self.datatype) + (f":{self.bits}" if self.bits != 16 else "")

    @property
    def receivers(self) -> int:
        return len(self.lanes) or self.channels

    @property
    def step(self) -> int:
        """The bytes that a stream holds for each tick of the sample clock."""
        return sample_bytes(self.datatype) * self.channels // len(self.streams)

    def carrier_of(self, cpi: int) -> float | None:
        """The carrier that a CPI of a `fitted` recording was recorded at, if that is stated."""
        index = bisect_right(self.cpi_carriers, (cpi, math.inf))
        return self.cpi_carriers[index - 1][1] if index else None

    def time_of(self, sample: float, sample_rate: float) -> datetime | None:
        """A continuous recording's time at a sample, if it states its start."""
        with suppress(OverflowError):
            return self.start_time and self.start_time + timedelta(seconds=sample / sample_rate)
        return None

    def later_by(self, samples: int) -> "Recording":
        """The recording with so many added to each sample's number."""
        return replace(
            self,
            streams=tuple(
                tuple(replace(e, first_sample=e.first_sample + samples) for e in stream)
                for stream in self.streams
            ),
            stamps=tuple(
                tuple(replace(s, sample=s.sample + samples) for s in stamps)
                for stamps in self.stamps
            ),
            tunings=tuple((sample + samples, hertz) for sample, hertz in self.tunings),
        )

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


@cache
def sample_bytes(datatype: str) -> int:
    return int(re.sub(r"\D", "", datatype)) // 8 * (2 if datatype.startswith("c") else 1)


def numpy_type(datatype: str) -> "np.dtype[Any]":
    """The NumPy type of one component, I or Q, of a SigMF datatype."""
    order = ">" if datatype.endswith("_be") else "<"
    return np.dtype(f"{order}{datatype[1]}{sample_bytes('r' + datatype[1:])}")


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
                yield Extent(extent.path, offset, size, first, extent.decode)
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
    return before.decode is extent.decode and end == (
        extent.path,
        extent.offset,
        extent.first_sample,
    )


def same_number(first: float, second: float) -> bool:
    """Whether two rates or frequencies differ only by how they were written."""
    return math.isclose(first, second, rel_tol=1e-9)


def tuned(recording: Recording, carriers: Iterable[tuple[int, float]]) -> Recording:
    """The recording with its `carriers`, each a first sample and Hz, as its tunings.

    Its carrier_frequency is set only if they all agree.
    """
    changes: list[tuple[int, float]] = []
    for sample, hertz in dict(carriers).items():  # of several at one sample, the last holds
        if not (changes and same_number(hertz, changes[-1][1])):
            changes.append((sample, hertz))
    only = changes[0][1] if len(changes) == 1 else None
    return replace(recording, carrier_frequency=only, tunings=tuple(changes))


def same_setting(key: str, first: float, second: float) -> bool:
    """`same_number`, but a carrier may be as far off as a radio's synthesiser leaves it."""
    near = key == "carrier_frequency" and math.isclose(first, second, rel_tol=CARRIER_TOLERANCE)
    return near or same_number(first, second)


def side_by_side(
    parts: Sequence[Recording], names: Sequence[object], trust_start: bool = False
) -> Recording:
    """One-channel recordings as the channels of one, over the samples that all of them have.

    With `trust_start`, they start together whatever their metadata says.
    """
    if len(parts) == 1:
        return parts[0]
    _check_channels(parts, names)
    if not trust_start:
        _check_start(parts, names)
    common = parts[0]
    for part in parts[1:]:
        common = common.within(part.spans())
    spans = common.spans()
    streams = tuple(part.within(spans).streams[0] for part in parts)
    had = sum(_stored(part.streams[0]) + part.bytes_left_over for part in parts)
    piped = any(part.samples is None for part in parts)
    return replace(
        common,
        channels=len(parts),
        interleave="ports",
        streams=streams,
        stamps=tuple(stamps for part in parts for stamps in part.stamps),
        notes=tuple(dict.fromkeys(note for part in parts for note in part.notes)),
        samples=None if piped else common.samples,
        bytes_left_over=0 if piped else had - sum(map(_stored, streams)),
    )


def check_alike(
    parts: Sequence[Recording], names: Sequence[object], facts: Sequence[str], what: str
) -> None:
    for part, name in zip(parts, names, strict=True):
        for fact in facts:
            ours, first = getattr(part, fact), getattr(parts[0], fact)
            floats = isinstance(ours, float) and isinstance(first, float)
            if not (same_number(ours, first) if floats else ours == first):
                raise InputError(
                    f"{name} has the {fact} {ours}, but {names[0]} has {first}; give {what} that "
                    "were recorded alike"
                )


def _check_channels(parts: Sequence[Recording], names: Sequence[object]) -> None:
    for part, name in zip(parts, names, strict=True):
        if part.channels != 1:
            raise InputError(
                f"{name} has {part.channels} channels; give one channel in each file, or list "
                "files that follow one another in time as [input] parts"
            )
        if part.samples == 0:
            raise InputError(f"{name} is empty; check that its channel was recorded")
    facts = ("datatype", "sample_rate", "carrier_frequency", "pulse_shape")
    check_alike(parts, names, facts, "channels")
    for part, name in zip(parts, names, strict=True):
        if len(part.tunings) > 1 and part.tunings != parts[0].tunings:
            raise InputError(
                f"{name} is retuned otherwise than {names[0]}; give channels that were recorded "
                "alike"
            )


def _check_start(parts: Sequence[Recording], names: Sequence[object]) -> None:
    """Refuses channels that their metadata starts apart. A count of samples goes before a time."""
    named = list(zip(parts, names, strict=True))
    cure = "if they did start together, set [input] override_metadata = true"
    origins = {part.origin: name for part, name in named if part.origin is not None}
    if len(origins) > 1:
        early, late = min(origins), max(origins)
        raise InputError(
            f"{origins[late]} starts {late - early} samples after {origins[early]}, by its "
            f"core:global_index, core:offset or rx_time; trim the files to start together, "
            f"or {cure}"
        )
    rate = Fraction(parts[0].sample_rate or limits.MOST_RATE)
    firsts = [(part.stamps[0][0], name) for part, name in named if any(part.stamps[:1])]
    times = {stamp.seconds - stamp.sample / rate: name for stamp, name in firsts}
    if len(times) < 2:
        return
    is_counted = all(stamp.is_counted for stamp, _ in firsts)  # and a host's times are rough
    if (apart := max(times) - min(times)) > (1 if is_counted else 1 / rate / 2):
        raise InputError(
            f"{times[max(times)]} starts {float(apart):g} s after {times[min(times)]}, by its "
            f"core:datetime; give channels that were recorded together, or {cure}"
        )
