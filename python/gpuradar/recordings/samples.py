# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads small recordings, such as a measured replica, into memory."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..description import Waveform
from ..support import limits
from ..support.errors import InputError, reading
from . import datatypes, sigmf
from .opening import BY_ENDING, open_recording
from .recording import Recording, same_number


def read_samples(recording: Recording) -> NDArray[Any]:
    """[channel, sample] in double precision at a full scale of 1, with any gaps closed up.

    It takes neither a pipe nor channels interleaved by pulse, which need the source block.
    """
    if recording.samples is None or recording.interleave == "pulse":
        raise InputError("is a pipe or is interleaved by pulse; give a plain file")
    dtype = datatypes.numpy_type(recording.datatype)
    kind, width = dtype.kind, dtype.itemsize
    values: NDArray[Any] = np.array(
        [
            np.concatenate(
                [np.empty(0, dtype)]
                + [np.fromfile(e.path, dtype, (e.size or 0) // width, offset=e.offset) for e in s]
            )
            for s in recording.streams
        ],
        np.float64,
    )
    if kind != "f":
        half = 2.0 ** (8 * width - 1)
        values = (values - (half - 0.5 if kind == "u" else 0)) / half
    if recording.is_complex:
        pairs = values.reshape(len(values), -1, 2)
        values = np.ascontiguousarray(pairs[..., ::-1] if recording.swap_iq else pairs)
        values = values.view(np.complex128)[..., 0]
    return values if recording.interleave == "ports" else values.reshape(-1, recording.channels).T


def load_replica(waveform: Waveform, sample_rate: float | None = None) -> NDArray[np.complex128]:
    """The pulse of a waveform of kind "file": .npy, SigMF, or else raw cf32.

    `sample_rate` is the rate after any DDC. A replica that states another is refused.
    """
    path = waveform.path
    assert path is not None
    with reading("[waveform] path"):
        described = path.suffix.lower() in (*BY_ENDING, ".wav") or sigmf.metadata_beside(path)
        recording = open_recording(path, format=None if described else "cf32_le")
        with reading(path):
            _check_replica(recording, sample_rate)
            if not described:
                cure = "save it as cf32_le, as .npy or as SigMF"
                datatypes.warn_if_misread(path, "cf32_le", datatypes.pieces_of(recording), cure)
            replica = read_samples(recording)[0].astype(np.complex128)
            if not (np.isfinite(replica).all() and replica.any()):
                raise InputError("has only zeros, or a NaN or an infinity; measure it again")
    return replica


def _check_replica(recording: Recording, sample_rate: float | None) -> None:
    rows = min(recording.pulse_shape or (1,))
    if recording.channels > 1 or rows > 1 or len(recording.spans()) > 1:
        raise InputError("has several channels, pulses or stretches; keep one pulse alone")
    if (recording.samples or 0) > limits.CELLS:
        raise InputError(f"has {recording.samples} samples; keep to {limits.CELLS}")
    if recording.bytes_left_over:
        raise InputError(f"ends inside a {recording.datatype} sample; check its format")
    stated = recording.sample_rate
    if stated and sample_rate and not same_number(stated, sample_rate):
        raise InputError(
            f"was sampled at {stated:.12g} Hz, but pulses are compressed at {sample_rate:.12g} Hz; "
            "resample it"
        )
