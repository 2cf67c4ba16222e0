# SPDX-License-Identifier: GPL-3.0-or-later
"""NumPy cubes: [channel, pulse, sample], [pulse, sample], or a plain run of samples."""

from dataclasses import replace
from pathlib import Path

from ..keys.arrays import read_npy_header
from ..support import limits
from ..support.errors import InputError
from .recording import Extent, Recording, one_stream, side_by_side

COMPONENTS = ("f32", "f64", "i8", "i16", "i32", "u8", "u16", "u32")


def open_npy(path: Path) -> Recording:
    header = read_npy_header(path)
    dtype, shape = header.dtype, header.shape
    component = (
        f"f{dtype.itemsize * 4}" if dtype.kind == "c" else f"{dtype.kind}{dtype.itemsize * 8}"
    )
    if component not in COMPONENTS:
        raise InputError(f"holds {dtype}; save it as complex64, float32 or int16")
    channels, pulses, samples = (1, 1, *shape)[-3:]
    if len(shape) > 3 or channels > limits.CHANNELS:
        raise InputError(
            f"has the shape {shape}; save it as [channel, pulse, sample], with at most "
            f"{limits.CHANNELS} channels, or as [pulse, sample]"
        )
    if header.fortran_order and sum(length > 1 for length in shape) > 1:
        raise InputError("is in Fortran order; save numpy.ascontiguousarray(cube) instead")
    order = {"<": "_le", ">": "_be", "|": ""}[dtype.str[0]]
    datatype = ("c" if dtype.kind == "c" else "r") + component + order
    size, length = pulses * samples * dtype.itemsize, path.stat().st_size
    offsets = [header.size + channel * size for channel in range(channels)]
    if offsets[-1] >= length:
        raise InputError(f"ends before the samples of channel {channels - 1}; save it again")
    parts = [
        one_stream(datatype, 1, [Extent(path, offset, min(size, length - offset), 0)])
        for offset in offsets
    ]
    cube = side_by_side(parts, [f"channel {channel}" for channel in range(channels)])
    return replace(cube, pulse_shape=(pulses, samples) if len(shape) > 1 else None)
