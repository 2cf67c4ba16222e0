# SPDX-License-Identifier: GPL-3.0-or-later
"""A user's ONNX model of chips, checked and run by ONNX Runtime."""

import os
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gpuradar_python import chip_cutter, why_not_cuda
from .errors import InputError, reading

ON_CPU, ON_CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
WANTED_INPUT = "one input, of float32 [plots, 1, Doppler rows, range cells]"


class Model:
    """A function from chips to logits. `device` is a CUDA device, or None for the CPU."""

    def __init__(self, path: Path, classes: int, device: int | None = None) -> None:
        with reading(path):
            self._session = _session(path, device)
            self._read_input()
            self._check_output(classes)
        self.on_gpu = self._session.get_providers()[0] == ON_CUDA

    def __call__(self, chips: NDArray[np.float32]) -> NDArray[Any]:
        if chips.shape[2:] != (self.rows, self.cells):
            raise ValueError(
                f"the chips are {chips.shape[2]} × {chips.shape[3]}, but the model takes "
                f"{self.rows} × {self.cells}; give the chip_cutter that size"
            )
        batches = np.split(chips, len(chips)) if self._takes_one else [chips]
        return np.concatenate([self._session.run(None, {self._name: b})[0] for b in batches])

    def _read_input(self) -> None:
        inputs = self._session.get_inputs()
        shape = inputs[0].shape if len(inputs) == 1 and inputs[0].type == "tensor(float)" else []
        sizes = [size if isinstance(size, int) else None for size in shape]
        if len(sizes) != 4 or sizes[0] not in (None, 1) or sizes[1] not in (None, 1):
            found = " and ".join(f"{each.type} {each.shape}" for each in inputs) or "nothing"
            raise InputError(
                f"takes {found}, but must take {WANTED_INPUT}, for any number of plots"
            )
        if not all(size and 0 < size <= chip_cutter.most_side for size in sizes[2:]):
            raise InputError(
                f"takes {shape}, but must take {WANTED_INPUT}, and state the last two sizes, "
                f"from 1 to {chip_cutter.most_side}"
            )
        self._name, self._takes_one = inputs[0].name, sizes[0] == 1
        self.rows, self.cells = map(int, shape[2:])

    def _check_output(self, classes: int) -> None:
        """By a trial, as a file needn't state its output's shape."""
        plots = 3
        try:
            logits = self(np.zeros((plots, 1, self.rows, self.cells), np.float32))
        except Exception as error:  # ONNX Runtime's errors share no other class
            raise InputError(
                f"fails on {plots} chips ({error}); it must take {WANTED_INPUT}"
            ) from None
        if logits.ndim != 2 or len(logits) != plots or logits.dtype.kind != "f":
            raise InputError(
                f"gives {logits.dtype} {list(logits.shape)} for {plots} chips, but must give "
                "logits, as floats of [plots, classes]"
            )
        if logits.shape[1] != classes:
            raise InputError(
                f"gives {logits.shape[1]} logits for each plot, but classes has {classes} names; "
                "give one for each"
            )


def _session(path: Path, device: int | None) -> Any:
    try:
        import onnxruntime
    except ImportError:
        raise InputError(
            "needs ONNX Runtime to be run; install onnxruntime, or onnxruntime-gpu, with pip or "
            "conda"
        ) from None
    with path.open("rb"):  # for the system's own words, if it can't be read
        pass
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4  # its errors are raised too
    options.intra_op_num_threads = 1  # its pool would spin on the cores that the stages need
    providers: list[Any] = [ON_CPU]
    if device is not None and ON_CUDA in onnxruntime.get_available_providers():
        # The default tries every method anew for each number of plots.
        providers.insert(0, (ON_CUDA, {"device_id": device, "cudnn_conv_algo_search": "HEURISTIC"}))
    try:
        return onnxruntime.InferenceSession(str(path), options, providers)
    except Exception as error:  # ONNX Runtime's errors share no other class
        reason = str(error).strip().rpartition("failed:")[2].strip()
        raise InputError(f"isn't an ONNX model that can be run ({reason})") from None


def checked_model(path: Path, classes: int) -> Model:
    """The model on the CPU, which is loaded once for as long as its file stays the same."""
    with reading(path):
        facts = path.stat()
    return _loaded(path, classes, (facts.st_ino, facts.st_mtime_ns, facts.st_size))


@lru_cache(maxsize=1)
def _loaded(path: Path, classes: int, _version: tuple[int, ...]) -> Model:
    return Model(path, classes)


def function_of(
    model: Any, classes: Sequence[str], backend: str, device: int
) -> Callable[[NDArray[np.float32]], Any]:
    """What a plot_classifier calls, for a `model` that is a function or an ONNX file."""
    if callable(model):
        return model
    if not isinstance(model, str | os.PathLike):
        raise ValueError(f"model is {model!r}, but must be an ONNX file's path or a function")
    if backend.lower().startswith("cpu") or why_not_cuda(device):
        return checked_model(Path(model), len(classes))
    return Model(Path(model), len(classes), device)
