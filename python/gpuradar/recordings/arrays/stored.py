# SPDX-License-Identifier: GPL-3.0-or-later
"""An array in a file, whatever the file's format."""

import importlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...support.errors import InputError

IN_PHASE, QUADRATURE = (
    ("i", "re", "real", "inphase"),
    ("q", "im", "imag", "imaginary", "quadrature"),
)


@dataclass(frozen=True, kw_only=True)
class Stored:
    path: Path
    shape: tuple[int, ...]  # as its own tool shows it
    dtype: "np.dtype[Any]"  # a number, or a record of I and Q
    read: Callable[[int, slice], NDArray[Any]]  # a slice of one axis, and all of the others
    offset: int | None = None  # bytes, if the values lie plainly in the file
    is_fortran: bool = False  # whether the first axis varies fastest there
    is_matlab: bool = False

    @property
    def is_real(self) -> bool:
        return self.dtype.kind in "iuf"


# A file's arrays by name. Each is a list of saves, which follow one another.
Variables = dict[str, list[Stored]]


def along(array: Any, axis: int, part: slice) -> NDArray[Any]:
    return np.asarray(array[(slice(None),) * axis + (part,)])


def iq_pairs(names: Sequence[str]) -> list[tuple[str, str]]:
    """The names that differ only as I does from Q, such as rx1_re and rx1_im."""

    def marked(marks: Sequence[str]) -> dict[str, str]:
        found = {}
        for name in names:
            words = re.findall(r"[a-z]+|\d+", name.casefold().replace("in-phase", "inphase"))
            if sum(word in marks for word in words) == 1:
                found[" ".join("*" if word in marks else word for word in words)] = name
        return found

    first, second = marked(IN_PHASE), marked(QUADRATURE)
    return [(first[rest], second[rest]) for rest in first if rest in second]


def holds_samples(dtype: "np.dtype[Any]") -> bool:
    if dtype.names is None:
        return dtype.kind in "iufc"
    alike = len(dtype.names) == 2 and dtype[0] == dtype[1] and dtype[0].kind in "iuf"
    return alike and bool(iq_pairs(dtype.names))


def stacked(members: Sequence[Stored]) -> Stored:
    """Arrays of one shape and type, along a new last axis."""
    first = members[0]
    if any((each.shape, each.dtype) != (first.shape, first.dtype) for each in members):
        kinds = ", ".join(f"{each.dtype} {each.shape}" for each in members)
        raise InputError(f"has {kinds} for [input] variable; list arrays of one type and shape")

    def read(axis: int, part: slice) -> NDArray[Any]:
        if axis == len(first.shape):
            return np.stack([each.read(0, slice(None)) for each in members[part]], axis=-1)
        return np.stack([each.read(axis, part) for each in members], axis=-1)

    return replace(first, shape=(*first.shape, len(members)), read=read, offset=None)


def library(name: str, package: str) -> ModuleType:
    """Imports a library that only some formats need."""
    try:
        return importlib.import_module(name)
    except ImportError:
        raise InputError(
            f"needs {package} to be read; install it, as python3-{package.lower()} on Debian"
        ) from None
