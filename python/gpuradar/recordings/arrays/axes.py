# SPDX-License-Identifier: GPL-3.0-or-later
"""Names an array's axes, from the sizes in the radar's description."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations

from ...description.sources import AXES
from ...support import limits
from ...support.errors import InputError
from .stored import Stored

CUBE = ("channel", "pulse", "sample")
Axes = tuple[str, ...]  # a name for each axis; "" for one of length 1


@dataclass(frozen=True, kw_only=True)
class Sizes:
    """What the description says of the samples in one file."""

    window: int
    pulses: int  # in a CPI
    period: float | None = None  # samples from pulse to pulse; None if only windows are stored
    channels: int | None = None
    needs_iq: bool = False
    has_pauses: bool = False  # between CPIs, so that a frame must be one CPI
    config: str = ""  # the name of the sensor's configuration that gave the sizes
    receivers: str = ""  # in words, what gave `channels`, if no key of that name did


def shown(axes: Axes) -> str:
    return json.dumps([name for name in axes if name])


def stated_axes(array: Stored, given: Axes) -> Axes:
    """[input] axes, which may leave out the axes of length 1."""
    shape = array.shape
    if len(given) == sum(length > 1 for length in shape):
        names = iter(given)
        axes = tuple(next(names) if length > 1 else "" for length in shape)
    elif len(given) == len(shape) or (array.is_matlab and len(given) > len(shape)):
        axes = given[: len(shape)]  # MATLAB drops last axes of length 1
    else:
        raise InputError(
            f"has the shape {shape}, but [input] axes names {len(given)}; name each of its axes"
        )
    if "iq" in given and not (array.is_real and dict(zip(axes, shape, strict=True)).get("iq") == 2):
        raise InputError(
            f'is {array.dtype} of shape {shape}, but the axis "iq" must be two real numbers; '
            "correct [input] axes"
        )
    return _without_units(axes, shape)


def usual_axes(array: Stored) -> Axes | None:
    """The axes where no sizes settle them: [channel, pulse, sample], or MATLAB's reverse."""
    has_iq = array.is_real and len(array.shape) > 1 and array.shape[-1] == 2
    count = len(array.shape) - has_iq
    if count > len(CUBE):
        return None
    axes = CUBE[::-1][:count] if array.is_matlab else CUBE[-count:]
    if sum(length > 1 for length in array.shape[:count]) == 1:
        axes = ("sample",) * count
    return _without_units(axes + ("iq",) * has_iq, array.shape)


def readings(array: Stored, sizes: Sizes, saves: int = 1) -> list[Axes]:
    """Each way in which the array's axes fit the sizes. `saves` such arrays follow one another."""
    found = [axes for axes in _orders(array) if _fits(_lengths(array, axes), sizes, saves)]
    if any(axes[-1] == "iq" for axes in found):
        found = [axes for axes in found if "iq" in axes]
    # Long rows fit as runs of samples, but far less well than rows that are pulses.
    by_pulse = [axes for axes in found if _is_row(_lengths(array, axes)["sample"], sizes)]
    return by_pulse or found


def cube_reading(array: Stored, sizes: Sizes) -> Axes | None:
    """[channel, pulse, sample] or its end, if that fits. It goes before any other reading."""
    for iq in [(), ("iq",)][: 1 + (array.is_real and array.shape[-1] == 2)]:
        count = len(array.shape) - len(iq)
        if count == len(CUBE) or (0 < count < len(CUBE) and not array.is_matlab):
            axes = _without_units(CUBE[-count:] + iq, array.shape)
            if _fits(_lengths(array, axes), sizes, 1):
                return axes
    return None


def with_antennas_joined(array: Stored, sizes: Sizes) -> tuple[int, ...] | None:
    """The shape that fits once two axes, of transmitters and of receivers, are made one."""
    shape = array.shape
    for axis in range(len(shape) - 1):
        pair = shape[axis : axis + 2]
        joined = (*shape[:axis], pair[0] * pair[1], *shape[axis + 2 :])
        if min(pair) > 1 and joined[axis] == sizes.channels:
            found = readings(replace(array, shape=joined), sizes)
            if any(axes[axis] == "channel" and "pulse" in axes for axes in found):
                return joined
    return None


def _without_units(axes: Axes, shape: tuple[int, ...]) -> Axes:
    return tuple(name if length > 1 else "" for name, length in zip(axes, shape, strict=True))


def _lengths(array: Stored, axes: Axes) -> dict[str, int]:
    return dict.fromkeys(AXES, 1) | dict(zip(axes, array.shape, strict=True))


def _orders(array: Stored) -> Iterator[Axes]:
    """The orders in which people keep axes."""
    lengths = [length for length in array.shape if length > 1]
    for names in permutations(AXES, len(lengths)):
        place = {name: index for index, name in enumerate(names)}
        if "iq" in place:
            at_an_end = names[-1] == "iq" or (names[:2] == ("iq", "sample") and len(names) > 2)
            if not (array.is_real and lengths[place["iq"]] == 2 and at_an_end):
                continue
        times = [name for name in names if name in ("frame", "pulse", "sample")]
        if len(times) < 3 or times[1] != "frame":
            each = iter(names)
            yield tuple(next(each) if length > 1 else "" for length in array.shape)


def _is_row(samples: int, sizes: Sizes) -> bool:
    return abs(samples - (sizes.period or sizes.window)) < 1


def _fits(lengths: dict[str, int], sizes: Sizes, saves: int) -> bool:
    frames, channels, pulses, samples = (lengths[name] for name in ("frame", *CUBE))
    if channels != (sizes.channels or min(channels, limits.CHANNELS)):
        return False
    if _is_row(samples, sizes):
        if frames > 1:
            return pulses > 1 and pulses % sizes.pulses == 0
        return pulses * saves >= sizes.pulses
    cpi = (sizes.pulses - 1) * (sizes.period or sizes.window) + sizes.window
    if pulses > 1 or samples == 1:
        return False
    if frames > 1:
        return samples >= cpi if sizes.period else samples == cpi
    return samples * saves >= cpi and samples > channels
