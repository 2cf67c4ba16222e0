# SPDX-License-Identifier: GPL-3.0-or-later
"""How an array_stage calls a user's function, and what it makes of the answer."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from ..gpuradar_python import layout

ON_CPU, ON_CUDA = 1, 2  # DLPack's kinds of device
NO_ORDER, DEFAULT_STREAM = -1, 1  # and two of its numbers for CUDA streams
EXTRAS = ("layout", "cpis")  # what a function gets if it has a parameter of that name


class LentArray:
    """Whole CPIs in a block's memory, as [CPI, channel, row, cell], for any library's from_dlpack.

    The memory lasts as long as any view of it. `stream` is the block's own CUDA stream.
    """

    def __init__(self, lent: Any, dtype: str) -> None:
        self._lent, self.dtype = lent, np.dtype(dtype)
        self.shape, self.stream = tuple(lent.shape), lent.stream
        self._borrowers: dict[int, object] = {}  # streams, each with whatever keeps it alive

    def __dlpack_device__(self) -> tuple[int, int]:
        return (ON_CPU, 0) if self._lent.device < 0 else (ON_CUDA, self._lent.device)

    def __dlpack__(self, *, stream: int | None = None, copy: bool | None = None, **_: Any) -> Any:
        """Makes `stream` wait for the samples. The block will in turn wait for that stream."""
        if copy:
            raise BufferError("an array_stage's samples are lent; copy the view instead")
        if stream != NO_ORDER:
            stream = stream or DEFAULT_STREAM
            self._lent.order(self.stream, stream)
            # CuPy destroys a stream with its last reference, which may be the function's own.
            cupy = sys.modules.get("cupy") if self._lent.device >= 0 else None
            self._borrowers[stream] = cupy.cuda.get_current_stream() if cupy else None
        return self._lent.capsule()

    @property
    def __array_interface__(self) -> dict[str, Any]:
        if self._lent.device >= 0:
            raise TypeError(
                "the samples are on the GPU; take them with torch.from_dlpack or "
                'cupy.from_dlpack, or give the stage backend="cpu" for NumPy'
            )
        return {
            "version": 3,
            "data": (self._lent.address, False),
            "typestr": self.dtype.str,
            "shape": self.shape,
            "strides": tuple(self._lent.strides),
        }

    def take_back(self) -> None:
        """Makes the block's stream wait for what the borrowers have queued."""
        while self._borrowers:
            stream, _alive = self._borrowers.popitem()
            self._lent.order(stream, self.stream)


class Caller:
    """Calls a function with a lent array. Returns the DLPack capsule of the function's result, or
    None if that is the lent array."""

    def __init__(self, function: Callable[..., Any], given: layout, made: layout) -> None:
        if not callable(function):
            raise ValueError(f"function is {function!r}, but must be a function of an array")
        self._function, self._given, self._made = function, given, made
        self._extras = _extras_of(function)
        self._keeps_form = _form(given) == _form(made)

    def __call__(self, lent: Any, first_cpi: int, cpi_step: int) -> Any:
        array = LentArray(lent, self._given.type)
        samples = np.asarray(array) if lent.device < 0 else array
        count = array.shape[0]
        extras = {"layout": self._given, "cpis": first_cpi + cpi_step * np.arange(count)}
        try:
            result = self._function(samples, **{name: extras[name] for name in self._extras})
        finally:
            array.take_back()
        if result is not None and result is not samples:
            return self._capsule(result, array, count)
        if not self._keeps_form:
            raise ValueError(f"the function must return the {_form(self._made)} that it declared")
        return None

    def _capsule(self, result: Any, array: LentArray, count: int) -> Any:
        made = self._made
        if not hasattr(result, "__dlpack__"):
            raise TypeError(f"the function returned a {type(result).__name__}, and not an array")
        wanted = (count, made.channels, made.rows, made.cells)
        if tuple(result.shape) != wanted:
            raise ValueError(
                f"the function returned the shape {tuple(result.shape)}, but must return {wanted}, "
                "or declare other channels, rows or cells"
            )
        if isinstance(result, np.ndarray):
            if not np.can_cast(result.dtype, made.type, "same_kind"):
                raise TypeError(
                    f"the function returned {result.dtype}, but must return {made.type}, or "
                    "declare another type"
                )
            return np.require(result, made.type, ["C", "W", "A", "E"]).__dlpack__()
        if result.__dlpack_device__()[0] == ON_CUDA and array.stream:
            return result.__dlpack__(stream=array.stream)  # which then waits for the result
        return result.__dlpack__()


def _form(stream: layout) -> str:
    return f"{stream.channels} × {stream.rows} × {stream.cells} of {stream.type}"


def _extras_of(function: Callable[..., Any]) -> list[str]:
    """Those that a function asks for. Refuses one that can't be called with them and an array."""
    try:
        signature = inspect.signature(function)
    except (TypeError, ValueError):  # one that is written in C may not say
        return []
    extras = [name for name in list(signature.parameters)[1:] if name in EXTRAS]
    try:
        signature.bind(None, **dict.fromkeys(extras))
    except TypeError:
        raise ValueError(
            f"function takes {signature}, but must take an array, and may take layout and cpis"
        ) from None
    return extras
