# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads a little of a recording into memory, such as a replica or the first few pulses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..support.errors import InputError
from .recording import Extent, Recording, numpy_type, sample_bytes


def read_bytes(extent: Extent) -> bytes:
    if extent.size is None:
        raise InputError("is a pipe, which can be read only once; give a file")
    if extent.decode:
        return extent.decode(extent.offset, extent.size)
    with extent.path.open("rb") as file:
        file.seek(extent.offset)
        data = file.read(extent.size)
    if len(data) < extent.size:
        raise InputError("has become shorter since it was opened; leave it be during a run")
    return data


def read_samples(recording: Recording, channel: int | None = None) -> NDArray[Any]:
    """[channel, sample] in double precision at a full scale of 1, with any gaps closed up.

    With `channel`, it is that one alone. It takes neither a pipe nor channels interleaved by pulse,
    which need the source block.
    """
    if recording.samples is None or recording.interleave == "pulse":
        raise InputError("is a pipe or is interleaved by pulse; give a plain file")
    picked = slice(None) if channel is None else slice(channel, channel + 1)
    apart, width = recording.interleave == "ports", sample_bytes(recording.datatype)
    streams = recording.streams[picked] if apart else recording.streams
    data = np.array([np.frombuffer(b"".join(map(read_bytes, s)), np.uint8) for s in streams])
    if recording.word_order == "dca1000_4lane":
        data = np.ascontiguousarray(data.reshape(-1, 2, recording.channels, 2).swapaxes(1, 2))
    if recording.bits != 16:
        data = (data.reshape(len(data), -1).view("<u2") << 16 - recording.bits).view(np.uint8)
    if not apart:
        data = data.reshape(-1, recording.channels, width).swapaxes(0, 1)[picked]
    values = _at_full_scale(np.ascontiguousarray(data).reshape(-1), recording.datatype)
    if recording.is_complex:
        pairs = values.reshape(-1, 2)
        values = np.ascontiguousarray(pairs[:, ::-1] if recording.swap_iq else pairs).view(complex)
    return values.reshape(len(data), recording.samples)


def _at_full_scale(data: NDArray[Any], datatype: str) -> NDArray[Any]:
    if datatype[1:] == "o8":
        return (data - 128.0) / 128
    if datatype[1:4] == "i24":
        padding = (1, 0) if datatype.endswith("_le") else (0, 1)
        data = np.pad(data.reshape(-1, 3), ((0, 0), padding)).reshape(-1)
        datatype = datatype.replace("24", "32")
    dtype = numpy_type(datatype)
    with np.errstate(invalid="ignore"):  # signalling NaNs
        values = data.view(dtype).astype(np.float64)
    half = 2.0 ** (8 * dtype.itemsize - 1)
    return values if dtype.kind == "f" else (values - (half - 0.5) * (dtype.kind == "u")) / half


def read_span(
    recording: Recording, first: int, end: int, channel: int | None = None
) -> NDArray[Any]:
    """`read_samples` from `first` to before `end`, with 0 for what is missing or not finite."""
    part = recording.within([(first, end)])
    values = read_samples(part, channel)
    values[~(abs(values) < 1e100)] = 0
    placed, done = np.zeros((len(values), end - first), values.dtype), 0
    for begin, stop in part.spans():
        count = (stop or 0) - begin
        placed[:, begin - first :][:, :count] = values[:, done : done + count]
        done += count
    return placed
