# SPDX-License-Identifier: GPL-3.0-or-later
"""Finds the samples among a file's arrays, and how their axes are to be read."""

import math
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

from ...description import Input
from ...support.errors import InputError
from ..parts import in_natural_order, one_after_another
from ..recording import Recording, side_by_side
from ..signatures import HDF5, MAT, MAT_73, NPY, TEXT
from .axes import (
    Axes,
    Sizes,
    cube_reading,
    readings,
    shown,
    stated_axes,
    usual_axes,
    with_antennas_joined,
)
from .hdf5 import hdf5_variables
from .layout import laid_out
from .matlab import mat_variables
from .npy import npy_variables, npz_variables
from .stored import Stored, Variables, iq_pairs, stacked
from .text import text_array

MOST_LISTED = 12


def open_array(path: Path, kind: str, given: Input, sizes: Sizes | None) -> Recording:
    """Opens a file of arrays. `kind` is its format, and `sizes` is None with no description."""
    if kind == TEXT:
        needs_iq = bool(sizes and sizes.needs_iq)
        array, name = text_array(path, given.variable, given.channels, needs_iq)
        if sizes and len(array.shape) == 3:  # a pair of columns for each channel
            sizes = replace(sizes, channels=array.shape[1])
        return _recording(name, [array], given.axes, sizes)
    left_over = 0
    if kind == NPY:
        variables, left_over = npy_variables(path)
    elif kind == MAT:
        tops = [_spelt(name).partition("/")[0] for name in given.variable]
        variables = mat_variables(path, lambda name: any(fnmatchcase(name, top) for top in tops))
    elif kind in (HDF5, MAT_73):
        variables = hdf5_variables(path, is_matlab=kind == MAT_73)
    else:
        variables = npz_variables(path)
    variables = {name: saves for name, saves in variables.items() if math.prod(saves[0].shape)}
    if not variables:
        raise InputError("has no array of numbers; save the samples as one, outside any cell array")
    name, saves = _named(variables, given) if given.variable else _likely(variables, given, sizes)
    is_alone = kind == NPY and len(variables) == 1
    name = "the array" if is_alone else name
    if left_over >= 0:
        recording = _recording(name, saves, given.axes, sizes)
        return replace(recording, bytes_left_over=recording.bytes_left_over + left_over)
    length = path.stat().st_size
    shortfall = f"its header promises {length - left_over} bytes, but it has {length}"
    try:
        recording = _recording(name, saves, given.axes, sizes)
    except InputError as refusal:
        raise InputError(f"{refusal} ({shortfall})") from None
    notes = (*recording.notes, f"{path.name} is cut short: {shortfall}")
    return replace(recording, shortfall=shortfall, notes=notes)


def _spelt(name: str) -> str:
    """The one form of a path to a dataset or to a struct's field."""
    return name.replace(".", "/").strip("/")


def _listed(variables: Variables) -> str:
    largest = sorted(variables.items(), key=lambda item: -math.prod(item[1][0].shape))
    words = [f'"{name}" {saves[0].shape}' for name, saves in largest[:MOST_LISTED]]
    return ", ".join(words) + (", …" if len(largest) > MOST_LISTED else "")


def _named(variables: Variables, given: Input) -> tuple[str, list[Stored]]:
    members = []
    for pattern in given.variable:
        names = [n for n in variables if fnmatchcase(_spelt(n), _spelt(pattern))]
        names = [pattern] if pattern in variables else in_natural_order(names)
        if not names:
            raise InputError(
                f'has no array "{pattern}"; set [input] variable to one of {_listed(variables)}'
            )
        members.append([save for name in names for save in variables[name]])
    if len({len(saves) for saves in members}) > 1:
        raise InputError("has more arrays for one entry of [input] variable than for another")
    together = members[0] if len(members) == 1 else [*map(stacked, zip(*members, strict=True))]
    return " and ".join(given.variable), together


def _likely(variables: Variables, given: Input, sizes: Sizes | None) -> tuple[str, list[Stored]]:
    """The only variable that could be the samples. Two that are named as I and Q count as one."""
    choices = dict(variables)
    for names in iq_pairs(list(variables)):
        first, second = (variables[name][0] for name in names)
        if first.is_real and (first.shape, first.dtype) == (second.shape, second.dtype):
            choices = {name: saves for name, saves in choices.items() if name not in names}
            choices[" and ".join(names)] = [stacked([first, second])]
    large = {n: s for n, s in choices.items() if math.prod(s[0].shape) * len(s) > 2}
    fitting = {n: s for n, s in large.items() if sizes is None or _could_be(s, given.axes, sizes)}
    for few in (fitting, large, choices):
        if len(few) == 1:
            return few.popitem()
        if few and few is fitting:
            raise InputError(
                f"has several arrays that could be the samples: {_listed(fitting)}; set [input] "
                "variable to one"
            )
    raise InputError(
        f"has no array that fits the description, among {_listed(variables)}; check [radar] "
        "samples_per_pulse, pulses_per_cpi and channels, or set [input] variable and axes"
    )


def _could_be(saves: list[Stored], axes: Axes, sizes: Sizes) -> bool:
    array = saves[0]
    if axes:
        least = sizes.window * sizes.pulses
        counts = range(sum(length > 1 for length in array.shape), len(array.shape) + 2)
        is_complex = "iq" in axes or not array.is_real
        enough = math.prod(array.shape) * len(saves) >= least
        return enough and len(axes) in counts and (is_complex or not sizes.needs_iq)
    found = readings(array, sizes, len(saves))
    return any("iq" in each for each in found) if sizes.needs_iq and array.is_real else bool(found)


def _recording(name: str, saves: list[Stored], given: Axes, sizes: Sizes | None) -> Recording:
    first, outer, others = saves[0], "", list[Axes]()
    if len(saves) > 1 and len(given) == len(first.shape) + 1:
        outer, given = given[0], given[1:]
    if given:
        axes = stated_axes(first, given)
    else:
        axes, others = _found_axes(first, sizes, len(saves))
    if sizes and sizes.has_pauses and "frame" in (*axes, *given):
        _check_frames(first.shape, axes, sizes)
    gated = sizes is not None and sizes.period is None
    parts = [laid_out(save, _like(axes, first, save), gated) for save in saves]
    names = [f"save {n}" for n in range(len(saves))]
    recording = (side_by_side if outer == "channel" else one_after_another)(parts, names)
    if len(saves) == len(first.shape) == 1 and name == "the array":
        return recording
    count = f"{len(saves)} saves of " if len(saves) > 1 else ""
    note = f"Reading {count}{name}, of shape {first.shape}, as {shown(axes)}"
    if others:
        note += f"; it also fits [input] axes = {' or '.join(map(shown, others))}"
    return replace(recording, notes=(note,))


def _check_frames(shape: tuple[int, ...], axes: Axes, sizes: Sizes) -> None:
    """Frames with pauses between them can be neither joined nor split."""
    lengths = dict(zip(axes, shape, strict=True))
    if lengths.get("channel", 1) != (sizes.channels or lengths.get("channel", 1)):
        return  # refused later, for its channels
    if (pulses := lengths.get("pulse", sizes.pulses)) != sizes.pulses:
        cure = "correct [radar] pulses_per_cpi, or remove frame_period"
        if sizes.config:
            cure = f"{sizes.config} may belong to another recording, so give the one saved with it"
        raise InputError(
            f"has the shape {shape}, with {pulses} pulses in a frame, but the description has "
            f"{sizes.pulses} and then a pause; {cure}"
        )


def _like(axes: Axes, first: Stored, save: Stored) -> Axes:
    """The first save's axes, for a later one. That may be longer or shorter in time."""
    if len(save.shape) != len(axes) or any(
        ours != theirs and name not in ("frame", "pulse", "sample")
        for name, ours, theirs in zip(axes, save.shape, first.shape, strict=True)
    ):
        raise InputError(
            f"has arrays of the shapes {first.shape} and {save.shape}, which can't follow one "
            "another; save them alike"
        )
    return axes


def _found_axes(array: Stored, sizes: Sizes | None, saves: int) -> tuple[Axes, list[Axes]]:
    """The axes that the sizes give, and any other reading that they allow."""
    found = readings(array, sizes, saves) if sizes else []
    if sizes and (cube := cube_reading(array, sizes)):
        return cube, [axes for axes in found if axes != cube and len(array.shape) > 2]
    if len(found) > 1:
        raise InputError(
            f"has the shape {array.shape}, which fits the description in {len(found)} ways; set "
            f"[input] axes to {' or '.join(map(shown, found[:MOST_LISTED]))}"
        )
    if sizes and not found and (joined := with_antennas_joined(array, sizes)):
        raise InputError(
            f"has the shape {array.shape}, with its channels on two axes; reshape it to {joined}, "
            "with the first transmitter's receivers first"
        )
    if sizes and not found:
        # If only the channels are amiss, they are refused later.
        found = [a for a in readings(array, replace(sizes, channels=None), saves) if "pulse" in a]
        found = [axes for axes in found if "channel" in axes] or found
    if sizes and len(found) != 1:
        # A reading that is refused later, with the key that is at fault.
        relaxed = replace(sizes, period=None, pulses=1, channels=None)
        found = [] if cube_reading(array, relaxed) else readings(array, relaxed)
        found = [axes for axes in found if "pulse" in axes]
    if axes := (found[0] if len(found) == 1 else usual_axes(array)):
        return axes, []
    wanted = f"{sizes.pulses} pulses of {sizes.window} samples" if sizes else "a cube"
    raise InputError(
        f"has the shape {array.shape}, which doesn't fit {wanted}; check [radar] "
        "samples_per_pulse, pulses_per_cpi and channels, or set [input] axes"
    )
