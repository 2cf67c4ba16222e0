# SPDX-License-Identifier: GPL-3.0-or-later
"""Taps, weights and filter banks, whether typed in or kept in a .npy file."""

import math
import tokenize
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ..support import limits
from ..support.errors import InputError, reading
from .reader import Section, keys_of
from .values import Array


@dataclass(frozen=True)
class NpyHeader:
    shape: tuple[int, ...]
    fortran_order: bool
    dtype: "np.dtype[Any]"  # quoted, as NumPy 1.21 can't subscript it
    size: int  # bytes from the file's start to the values


def next_npy_header(file: IO[bytes]) -> NpyHeader:
    """Reads the header of the array that starts here."""
    try:
        first = npy.read_magic(file) == (1, 0)
        read = npy.read_array_header_1_0 if first else npy.read_array_header_2_0
        shape, fortran_order, dtype = read(file)
    except (ValueError, TypeError, SyntaxError, tokenize.TokenError):
        raise InputError("isn't a .npy file; write it with numpy.save") from None
    if min(shape, default=0) < 0:
        raise InputError(f"has the shape {shape}; save it again")
    return NpyHeader(shape, fortran_order, dtype, file.tell())


def read_npy_header(path: Path) -> NpyHeader:
    """What a .npy file of numbers holds. Any other, a pickle above all, is refused unread."""
    with path.open("rb") as file:
        header = next_npy_header(file)
    if header.dtype.kind not in "iufc":
        raise InputError(f"holds {header.dtype}, not numbers; save a numeric array, not a pickle")
    if min(header.shape, default=0) < 1:
        raise InputError(f"has the shape {header.shape}, which is empty; save an array with values")
    return header


def load_array(section: Section, key: str) -> NDArray[Any]:
    """The value of a key that is set: taps as float64, or weights or a matrix as 2-D complex128."""
    kind, value = keys_of(type(section))[key].value, getattr(section, key)
    assert isinstance(kind, Array) and value is not None
    with reading(f"[{section.title()}] {key}" + (f" ({value})" if isinstance(value, Path) else "")):
        array = _load_npy(value, kind) if isinstance(value, Path) else np.array(value)
        if not np.isfinite(array).all():
            raise InputError("has a NaN or an infinity; give finite numbers")
        if not array.any(axis=-1).all():
            raise InputError("has a filter of only zeros, which passes nothing; give it weights")
    return np.ascontiguousarray(array, np.float64 if kind.dimensions == 1 else np.complex128)


def _load_npy(path: Path, kind: Array) -> NDArray[Any]:
    header = read_npy_header(path)
    count = math.prod(header.shape)
    if len(header.shape) != kind.dimensions or (kind.dimensions == 1 and header.dtype.kind == "c"):
        raise InputError(f"is {header.dtype} of shape {header.shape}, but must be {kind.wanted()}")
    if max(header.shape) > kind.longest or count > limits.ARRAY_VALUES:
        raise InputError(
            f"has the shape {header.shape}; keep to {kind.longest} along an axis, "
            f"and {limits.ARRAY_VALUES} values in all"
        )
    if path.stat().st_size < header.size + count * header.dtype.itemsize:
        raise InputError("is cut short; save it again")
    return np.load(path, allow_pickle=False)
