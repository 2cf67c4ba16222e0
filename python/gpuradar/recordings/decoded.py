# SPDX-License-Identifier: GPL-3.0-or-later
"""Feeds the samples that don't lie plainly in a file, such as compressed or transposed ones."""

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import IO, Any

import numpy as np
import pmt
from gnuradio import gr
from numpy.typing import NDArray

from ..gpuradar_python import layout
from ..support.errors import InputError, reading
from ..support.files import file_in_memory
from ..support.python_blocks import WORK_DONE, fail, guarded
from .recording import Extent, Recording
from .samples import read_bytes

PIECE_BYTES = 1 << 24  # that are decoded at a time
MOST_OPEN_FILES = 512  # the C++ source keeps all of its files open

# A flowgraph doesn't keep a Python block alive, so these wait here until their run ends.
_in_use: set["DecodedSource"] = set()


def needs_python(recording: Recording) -> bool:
    """Whether there is too much to decode before the run, or too many files for the C++ source."""
    extents = [extent for stream in recording.streams for extent in stream]
    decoded = sum(extent.size or 0 for extent in extents if extent.decode)
    in_parts = len({extent.path for extent in recording.streams[0]}) > MOST_OPEN_FILES
    return decoded > PIECE_BYTES or in_parts


def spooled(recording: Recording) -> tuple[Recording, IO[bytes] | None]:
    """The recording with its decoded extents in a file in memory, and that file.

    Keep the file until the source has opened it.
    """
    if not any(extent.decode for stream in recording.streams for extent in stream):
        return recording, None
    file, path = file_in_memory()

    def plain(extent: Extent) -> Extent:
        if not extent.decode:
            return extent
        offset = file.tell()
        with reading(extent.path):
            data = read_bytes(extent)
        file.write(data)
        return Extent(path, offset, extent.size, extent.first_sample)

    streams = tuple(tuple(map(plain, stream)) for stream in recording.streams)
    file.flush()
    return replace(recording, streams=streams), file


def _pieces(
    extents: tuple[Extent, ...], step: int, most: int
) -> Iterator[tuple[int, NDArray[Any]]]:
    """Each piece's first sample, and its bytes as [sample, byte]."""
    for extent in extents:
        for done in range(0, extent.size or 1, most * step):
            size = extent.size and min(most * step, extent.size - done)
            with reading(extent.path):
                data = read_bytes(replace(extent, offset=extent.offset + done, size=size))
            yield (
                extent.first_sample + done // step,
                np.frombuffer(data, np.uint8).reshape(-1, step),
            )


@guarded
class DecodedSource(gr.sync_block):
    """As `file_source`, for any recording in files. It holds one piece of each stream at a time."""

    def __init__(self, recording: Recording, sample_rate: float) -> None:
        ports = [(np.uint8, (recording.step,))] * len(recording.streams)
        super().__init__("decoded_source", None, ports)
        self._recording, self._rate = recording, sample_rate
        self._rewind()
        _in_use.add(self)

    def _rewind(self) -> None:
        streams, step = self._recording.streams, self._recording.step
        most = max(PIECE_BYTES // step // len(streams), 1)
        self._readers = [_pieces(stream, step, most) for stream in streams]
        self._held: list[tuple[int, NDArray[Any]]] = [(0, np.empty(0))] * len(streams)
        self._progress = 0
        self._has_ended = self._told_to_end = False

    def start(self) -> bool:
        _in_use.add(self)
        if self._has_ended:
            self._rewind()
        self._next_sample: int | None = None
        return True

    def stop(self) -> bool:
        self._told_to_end = False
        _in_use.discard(self)
        return True

    def work(self, _inputs: list[NDArray[Any]], outputs: list[NDArray[Any]]) -> int:
        if self._told_to_end:
            return WORK_DONE
        try:
            self._held = [
                held if len(held[1]) else next(reader, held)
                for held, reader in zip(self._held, self._readers, strict=True)
            ]
        except InputError as error:
            return fail(self, str(error))
        items = min(len(outputs[0]), *(len(piece) for _, piece in self._held))
        if items == 0:
            self._has_ended = True
            return WORK_DONE
        sample = self._held[0][0]
        for port, (_, piece) in enumerate(self._held):
            if sample != self._next_sample:
                self._tag_time(port, sample)
            outputs[port][:items] = piece[:items].reshape(outputs[port][:items].shape)
        self._held = [(sample + items, piece[items:]) for _, piece in self._held]
        self._next_sample = sample + items
        self._progress += items
        return items

    def _tag_time(self, port: int, sample: int) -> None:
        seconds, rest = divmod(sample / Fraction(self._rate), 1)
        time = pmt.make_tuple(pmt.from_uint64(seconds), pmt.from_double(float(rest)))
        self.add_item_tag(port, self.nitems_written(port), pmt.intern("rx_time"), time)

    def output_layout(self) -> layout:
        return layout.pulses(self._rate, self._rate, 1, 1, len(self._recording.streams))

    def finish(self) -> None:
        self._told_to_end = True

    def progress(self) -> int:
        return self._progress

    def bytes_left_over(self) -> int:
        return 0

    def first_piped(self) -> bytes:
        return b""
