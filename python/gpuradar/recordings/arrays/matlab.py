# SPDX-License-Identifier: GPL-3.0-or-later
"""MAT-files before version 7.3. SciPy reads a variable only whole; none exceeds 2 GB."""

import math
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...support.errors import InputError
from .stored import Stored, Variables, along, holds_samples, library


def mat_variables(path: Path, may_be_wanted: Callable[[str], bool]) -> Variables:
    """The arrays in the variables that `may_be_wanted`, and in their fields."""
    io = library("scipy.io", "SciPy")
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            classes = {
                name: kind
                for name, shape, kind in io.whosmat(str(path))
                if kind == "struct" or (_is_number(kind) and math.prod(shape) > 1)
            }
            load = partial(io.loadmat, str(path), appendmat=False)
            names = [*filter(may_be_wanted, classes)] or [*classes]
            arrays = dict(_arrays(load(variable_names=names)))
            # MATLAB stores whole doubles as integers. Loading them as their class loses Q.
            if structs := [name for name in names if classes[name] == "struct"]:
                typed = _arrays(load(variable_names=structs, mat_dtype=True))
                classes |= {name: array.dtype for name, array in typed}
    except Exception as error:  # SciPy raises many kinds for a damaged file
        raise InputError(
            f"can't be read as a MAT-file ({error}); save it again, with -v7 or -v7.3"
        ) from None
    return {
        name: [_stored(path, _as_class(array, np.dtype(classes[name])))]
        for name, array in arrays.items()
    }


def _is_number(kind: str) -> bool:
    return kind in ("double", "single") or kind.startswith(("int", "uint"))


def _arrays(loaded: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    for name, value in loaded.items():
        if not isinstance(value, np.ndarray) or name.startswith("__"):
            continue
        if value.dtype.names and value.size == 1:
            fields = {field: value.flat[0][field] for field in value.dtype.names}
            yield from _arrays(fields, f"{prefix}{name}.")
        elif holds_samples(value.dtype):
            yield prefix + name, value


def _as_class(array: NDArray[Any], kind: "np.dtype[Any]") -> NDArray[Any]:
    if array.dtype.kind != "c":
        return array.astype(kind, copy=False)
    if kind.kind not in "iu":
        return array
    pairs = np.empty(array.shape, [("real", kind), ("imag", kind)], order="F")
    pairs["real"], pairs["imag"] = array.real, array.imag
    return pairs


def _stored(path: Path, array: NDArray[Any]) -> Stored:
    read = partial(along, array)
    return Stored(path=path, shape=array.shape, dtype=array.dtype, read=read, is_matlab=True)
