# SPDX-License-Identifier: GPL-3.0-or-later
"""HDF5 files, and MATLAB's of version 7.3, which are HDF5 with the axes reversed."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from ...support.errors import InputError
from .stored import Stored, Variables, along, holds_samples, library

NO_NUMBERS = (b"char", b"logical")  # MATLAB's classes that are stored as integers


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    h5py = library("h5py", "h5py")
    try:
        with h5py.File(path, "r") as file:
            yield file
    except (OSError, RuntimeError, KeyError, TypeError, UnicodeError) as error:
        raise InputError(
            f"can't be read as HDF5 ({error}); check that it was closed and copied whole"
        ) from None


def hdf5_variables(path: Path, is_matlab: bool = False) -> Variables:
    variables: Variables = {}

    def note(name: str, item: Any) -> None:
        if not (getattr(item, "shape", None) and holds_samples(item.dtype)):
            return
        if is_matlab and (name.startswith("#") or item.attrs.get("MATLAB_class") in NO_NUMBERS):
            return
        is_plain = item.id.get_storage_size() == item.size * item.dtype.itemsize
        array = Stored(
            path=path,
            shape=item.shape[::-1] if is_matlab else item.shape,
            dtype=item.dtype,
            read=partial(_read, path, name, is_matlab),
            offset=item.id.get_offset() if is_plain else None,  # None too if it is in chunks
            is_fortran=is_matlab,
            is_matlab=is_matlab,
        )
        variables[name.replace("/", ".") if is_matlab else name] = [array]

    with _opened(path) as file:
        file.visititems(note)
    return variables


def _read(path: Path, name: str, is_matlab: bool, axis: int, part: slice) -> NDArray[Any]:
    with _opened(path) as file:
        dataset = file[name]
        if is_matlab:
            return along(dataset, dataset.ndim - 1 - axis, part).T
        return along(dataset, axis, part)
