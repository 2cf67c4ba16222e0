# SPDX-License-Identifier: GPL-3.0-or-later
"""NumPy's .npy files, of one save or of several, and its .npz archives."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib.format import MAGIC_PREFIX
from numpy.typing import NDArray

from ...keys.arrays import NpyHeader, next_npy_header
from ...support.errors import InputError
from .stored import Stored, Variables, along, holds_samples

MOST_READERS = 64  # of one compressed array


def npy_variables(path: Path) -> tuple[Variables, int]:
    """The file's saves, and the bytes after the last, which are negative if it is cut short.

    Saves of one kind are one variable.
    """
    kinds: dict[object, list[Stored]] = {}
    length = path.stat().st_size
    with path.open("rb") as file:
        header, end = next_npy_header(file), 0
        _check(header)
        while holds_samples(header.dtype):
            end = header.size + math.prod(header.shape) * header.dtype.itemsize
            if header.shape and end > header.size:
                kind = (header.dtype, len(header.shape), header.shape[1:][-1:])
                kinds.setdefault(kind, []).append(_plain(path, header))
            file.seek(min(end, length))
            if file.read(len(MAGIC_PREFIX)) != MAGIC_PREFIX:
                break
            file.seek(end)
            try:
                header = next_npy_header(file)
            except InputError:  # the recorder was stopped as it wrote this one
                break
    return {f"save_{n}": saves for n, saves in enumerate(kinds.values())}, length - end


def _check(header: NpyHeader) -> None:
    if not holds_samples(header.dtype):
        raise InputError(f"holds {header.dtype}, not numbers; save a numeric array, not a pickle")
    if 0 in header.shape:
        raise InputError(f"has the shape {header.shape}, which is empty; save an array with values")


def _plain(path: Path, header: NpyHeader) -> Stored:
    return Stored(
        path=path,
        shape=header.shape,
        dtype=header.dtype,
        read=partial(_read_mapped, path, header),
        offset=header.size,
        is_fortran=header.fortran_order,
    )


def _read_mapped(path: Path, header: NpyHeader, axis: int, part: slice) -> NDArray[Any]:
    order: Any = "F" if header.fortran_order else "C"
    return along(np.memmap(path, header.dtype, "r", header.size, header.shape, order), axis, part)


@contextmanager
def _unpacking() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"is a damaged ZIP archive ({error}); save or copy it again") from None


def npz_variables(path: Path) -> Variables:
    variables: Variables = {}
    with _unpacking(), path.open("rb") as file, zipfile.ZipFile(file) as archive:
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        if not names:
            raise InputError("is compressed, and can't be streamed; unpack it first")
        for name in names:
            with archive.open(name) as member:
                start, header = file.tell(), next_npy_header(member)
            if not (holds_samples(header.dtype) and header.shape):
                continue
            array = _plain(path, replace(header, size=start + header.size))
            if archive.getinfo(name).compress_type != zipfile.ZIP_STORED:
                array = replace(array, read=_Inflater(path, name, header).read, offset=None)
            variables[name.removesuffix(".npy")] = [array]
    return variables


class _Inflater:
    """Reads slices of a compressed array, which can be unpacked only from its start.

    A slice is a run of bytes for each index of the axes that are stored outside its own. Each run
    has a reader that only moves on. With too many runs, the whole array is unpacked.
    """

    def __init__(self, path: Path, name: str, header: NpyHeader) -> None:
        self._path, self._name, self._header = path, name, header
        self._readers: dict[int, IO[bytes]] = {}
        self._whole: NDArray[Any] | None = None

    def read(self, axis: int, part: slice) -> NDArray[Any]:
        shape = self._header.shape
        if self._header.fortran_order:
            return self._read_stored(shape[::-1], len(shape) - 1 - axis, part).T
        return self._read_stored(shape, axis, part)

    def _read_stored(self, shape: tuple[int, ...], axis: int, part: slice) -> NDArray[Any]:
        runs, inner = math.prod(shape[:axis]), math.prod(shape[axis + 1 :])
        if runs > MOST_READERS:
            if self._whole is None:
                self._whole = self._run(0, 0, math.prod(shape)).reshape(shape)
            return along(self._whole, axis, part)
        first, end, _ = part.indices(shape[axis])
        count = (end - first) * inner
        values = [self._run(n, (n * shape[axis] + first) * inner, count) for n in range(runs)]
        return np.stack(values).reshape(*shape[:axis], end - first, *shape[axis + 1 :])

    def _run(self, reader: int, first: int, count: int) -> NDArray[Any]:
        dtype = self._header.dtype
        with _unpacking():
            if reader not in self._readers:
                with zipfile.ZipFile(self._path) as archive:  # its member keeps the file open
                    self._readers[reader] = archive.open(self._name)
            self._readers[reader].seek(self._header.size + first * dtype.itemsize)
            data = self._readers[reader].read(count * dtype.itemsize)
        if len(data) < count * dtype.itemsize:
            raise InputError("is cut short; save it again")
        return np.frombuffer(data, dtype)
