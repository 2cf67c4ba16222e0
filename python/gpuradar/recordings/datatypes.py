# SPDX-License-Identifier: GPL-3.0-or-later
"""Notices raw samples that are read as another type than they were written in.

Nothing in the bytes is proof, so this only warns. But floats keep to a few exponents, and
integers that are read wrongly fill the whole scale.
"""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..support.errors import InputWarning
from .recording import Recording, numpy_type, sample_bytes
from .samples import read_bytes

PIECE_BYTES = 1 << 15
FEWEST_WORDS = 16
FLOATS = ("f64_le", "f64_be", "f32_le", "f32_be")  # half of a double may pass for a float
INTEGERS = ("i16_le", "i8", "u8", "i16_be", "u16_le", "i32_le")  # the commonest first
CURE = "set [input] format to that, and check header_bytes"
UHD_NAMES = {"cf64_le": "fc64", "cf32_le": "fc32", "ci16_le": "sc16", "ci8": "sc8"}


def pieces_of(recording: Recording) -> bytes:
    """Some bytes from the start and the middle of the first extent. A pipe gives none."""
    if recording.samples is None:
        return b""
    extent = recording.streams[0][0]
    half = (extent.size or 0) // 16 * 8
    size = min(half, PIECE_BYTES)
    return b"".join(
        read_bytes(replace(extent, offset=extent.offset + at, size=size))
        for at in (0, half)
        if size
    )


def warn_if_misread(name: object, datatype: str, data: bytes, cure: str = CURE) -> None:
    if likelier := likelier_datatype(datatype, data):
        warnings.warn(
            f"{name} is read as {named(datatype)}, but its samples look like {named(likelier)}; "
            f"if they are, {cure}",
            InputWarning,
            stacklevel=1,
        )


def named(datatype: str) -> str:
    return f"{datatype} ({UHD_NAMES[datatype]})" if datatype in UHD_NAMES else datatype


def likelier_datatype(datatype: str, data: bytes) -> str | None:
    # Each word counts once, so that padding and a stretch of NaNs don't weigh.
    words = np.unique(np.frombuffer(data, np.uint64, len(data) // 8))
    if len(words) < FEWEST_WORDS or datatype[1:4] in ("i24", "o8"):
        return None
    with np.errstate(invalid="ignore"):  # signalling NaNs
        component = _likelier_component(datatype[1:], words)
    return datatype[0] + component if component else None


def _likelier_component(given: str, words: NDArray[Any]) -> str | None:
    def values(component: str) -> NDArray[Any]:
        return words.view(numpy_type("r" + component)).astype(float)

    floats = [each for each in FLOATS if _are_floats(values(each))]
    if floats:
        return None if given in floats else floats[0]
    levels = {each: _level(values(each), each) for each in {*INTEGERS, given} - set(FLOATS)}
    # Pairs of bytes have the level of their high ones. But true low bytes fill their scale.
    low, high = (np.median(abs(values("i8")[start::2])) for start in (0, 1))
    bytewise = 2 <= high < 32 and high / 1.5 < low < 1.5 * high
    lowest = min(levels.values())
    best = next(each for each in (*INTEGERS, given) if levels[each] <= 1.5 * lowest)
    best = "i8" if bytewise else best
    if given in FLOATS:
        sizes = abs(values(given))
        absurd = np.mean(~(sizes < 1e20)) > 0.05 or np.mean(sizes[sizes != 0] < 1e-25) > 0.9
        return best if absurd else None
    if bytewise and given[1:3] in ("16", "32"):
        return best
    return best if levels[given] > max(0.25, 4 * lowest) else None


def _are_floats(values: NDArray[Any]) -> bool:
    """Whether they have both signs, and like sizes that a signal might have."""
    sides = [values[values > 0], -values[values < 0]]
    if min(map(len, sides)) < 0.05 * len(values) or np.mean(np.isfinite(values)) < 0.99:
        return False
    octaves = np.log2(np.minimum(np.concatenate(sides), 1e300))
    low, high = np.quantile(octaves, [0.05, 0.95])
    balance = np.log2(np.median(sides[0])) - np.log2(np.median(sides[1]))
    return bool(low > -40 and high < 40 and high - low < 16 and abs(balance) < 2)


def _level(values: NDArray[Any], component: str) -> float:
    """The share of full scale that a quarter of the values exceed."""
    half = 2.0 ** (8 * sample_bytes("r" + component) - 1)
    return float(np.quantile(abs(values - (half if component[0] == "u" else 0)), 0.75)) / half
