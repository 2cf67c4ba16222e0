# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes a recording of an array whose axes are named.

Values that lie plainly in the file, in the order of time, are extents of it. Others are decoded.
"""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...support import limits
from ...support.errors import InputError
from ..recording import Extent, Recording, one_stream, side_by_side
from .axes import Axes
from .stored import Stored, iq_pairs

COMPONENTS = ("f32", "f64", "i8", "i16", "i32", "u8", "u16", "u32")
TIME = ("frame", "pulse", "sample")
MOST_EXTENTS = 1 << 18


def laid_out(array: Stored, axes: Axes, gated: bool) -> Recording:
    lengths = dict.fromkeys((*TIME, "channel"), 1) | dict(zip(axes, array.shape, strict=True))
    if lengths["channel"] > limits.CHANNELS:
        raise InputError(
            f"has the shape {array.shape}, which gives over {limits.CHANNELS} channels; set "
            "[input] axes"
        )
    component = _component(array.dtype)
    # Any other, such as int64, has no full scale that a converter would reach.
    is_known = f"{component.kind}{8 * component.itemsize}" in COMPONENTS
    kept = component if is_known else np.dtype(np.float64)
    order = {"<": "_le", ">": "_be", "|": ""}[kept.str[0]]
    domain = "r" if array.is_real and "iq" not in axes else "c"
    datatype = f"{domain}{kept.kind}{8 * kept.itemsize}{order}"
    stored = [name for name in (axes[::-1] if array.is_fortran else axes) if name]
    recording = (is_known and _in_place(array, stored, lengths, datatype, gated)) or _decoded(
        array, axes, lengths, datatype, kept
    )
    rows = (lengths["frame"] * lengths["pulse"], lengths["sample"])
    named = tuple(name for name in axes if name)
    return replace(recording, pulse_shape=rows if "pulse" in axes else None, axes=named)


def _component(dtype: "np.dtype[Any]") -> "np.dtype[Any]":
    return dtype[0] if dtype.names else np.empty(0, dtype).real.dtype


def _is_plain(array: Stored, stored: list[str]) -> bool:
    """Whether the values are in the file in the order of time, each I just before its Q."""
    if names := array.dtype.names:
        width = array.dtype[0].itemsize
        if array.dtype != np.dtype([(name, array.dtype[0]) for name in iq_pairs(names)[0]]):
            return False
        if array.dtype.itemsize != 2 * width:
            return False
    in_order = [name for name in stored if name in TIME] == [n for n in TIME if n in stored]
    return array.offset is not None and in_order and "iq" not in stored[:-1]


def _in_place(
    array: Stored, stored: list[str], lengths: dict[str, int], datatype: str, gated: bool
) -> Recording | None:
    if array.offset is None or not _is_plain(array, stored):
        return None
    start, channels = array.offset, lengths["channel"]
    size = math.prod(array.shape) * array.dtype.itemsize
    end = min(start + size, array.path.stat().st_size)
    after = stored[stored.index("channel") + 1 :] if channels > 1 else []
    inner = [name for name in after if name in TIME]
    if not inner or (inner == ["sample"] and "pulse" in stored and gated):
        whole = one_stream(datatype, channels, [Extent(array.path, start, max(end - start, 0), 0)])
        return replace(whole, interleave="pulse") if inner else whole
    samples = math.prod(lengths[name] for name in inner)
    runs = math.prod(lengths[name] for name in TIME) // samples
    run_bytes = size // runs // channels
    if start + (channels - 1) * run_bytes >= end:
        raise InputError(f"ends before the samples of channel {channels - 1}; save it again")
    if runs * channels > MOST_EXTENTS:
        return None

    def channel(index: int) -> Recording:
        offsets = enumerate(range(start + index * run_bytes, end, channels * run_bytes))
        extents = (Extent(array.path, o, min(run_bytes, end - o), n * samples) for n, o in offsets)
        return one_stream(datatype, 1, extents)

    return side_by_side([*map(channel, range(channels))], [f"channel {n}" for n in range(channels)])


def _decoded(
    array: Stored, axes: Axes, lengths: dict[str, int], datatype: str, kept: "np.dtype[Any]"
) -> Recording:
    count = math.prod(array.shape)
    if array.offset and array.offset + count * array.dtype.itemsize > array.path.stat().st_size:
        raise InputError("is cut short; save it again")
    size = count * kept.itemsize * (1 if array.is_real else 2)
    outer = next((axes.index(name) for name in TIME if name in axes), None)
    decode = partial(_decode, array, axes, outer, size, kept)
    return one_stream(datatype, lengths["channel"], [Extent(array.path, 0, size, 0, decode)])


def _decode(
    array: Stored,
    axes: Axes,
    outer: int | None,
    total: int,
    kept: "np.dtype[Any]",
    offset: int,
    size: int,
) -> bytes:
    """Some of the `total` bytes of the samples in the order of time, with the channels interleaved.

    It reads whole rows of the axis `outer`, which is the slowest in time.
    """
    row = total if outer is None else total // array.shape[outer]
    first, end = offset // row, -(-(offset + size) // row)
    values = array.read(outer or 0, slice(None) if outer is None else slice(first, end))
    rank = ("", *TIME, "channel", "iq")
    values = values.transpose(sorted(range(len(axes)), key=lambda axis: rank.index(axes[axis])))
    data = np.ascontiguousarray(_components(values), kept).reshape(-1).view(np.uint8)
    return data[offset - first * row :][:size].tobytes()


def _components(values: NDArray[Any]) -> NDArray[Any]:
    if names := values.dtype.names:
        return np.stack([values[name] for name in iq_pairs(names)[0]], axis=-1)
    if values.dtype.kind == "c":
        return np.ascontiguousarray(values).view(_component(values.dtype))
    return values
