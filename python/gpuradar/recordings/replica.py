# SPDX-License-Identifier: GPL-3.0-or-later
"""The measured pulse of a waveform of kind "file"."""

import numpy as np
from numpy.typing import NDArray

from ..description import Input, Waveform
from ..support import limits
from ..support.errors import InputError, reading
from . import datatypes
from .opening import is_raw, open_input
from .recording import Recording, same_number
from .samples import read_samples

USUAL_FORMAT = "cf32_le"
SIZES = (1e-20, 1e20)  # of a replica's largest sample, in any unit


def load_replica(waveform: Waveform, sample_rate: float | None = None) -> NDArray[np.complex128]:
    """Reads the replica from a file of any format that a recording may have.

    `sample_rate` is the rate after any DDC. A replica that states another is refused.
    """
    path = waveform.path
    assert path is not None
    with reading("[waveform] path"):
        with reading(path):
            raw = is_raw(path, waveform.format)
        recording = open_input(
            Input(path=(path,), format=(waveform.format or USUAL_FORMAT) if raw else None)
        )
        with reading(path):
            _check_replica(recording, waveform, sample_rate)
            replica = read_samples(recording)[0].astype(np.complex128)
            if raw:
                _check_format(recording, waveform, replica)
            if not (np.isfinite(replica).all() and replica.any()):
                raise InputError("has only zeros, or a NaN or an infinity; measure it again")
    return replica


def _check_format(
    recording: Recording, waveform: Waveform, replica: NDArray[np.complex128]
) -> None:
    data = datatypes.pieces_of(recording)
    if waveform.format:
        cure = "set [waveform] format to that"
        datatypes.warn_if_misread(waveform.path, waveform.format, data, cure)
        return
    likelier = datatypes.likelier_datatype(USUAL_FORMAT, data)
    if likelier or (replica.any() and not SIZES[0] < abs(replica).max() < SIZES[1]):
        looks = f"look like {datatypes.named(likelier)}" if likelier else "are no such numbers"
        raise InputError(
            f"is read as {datatypes.named(USUAL_FORMAT)}, but its samples {looks}; set [waveform] "
            "format to what they are"
        )


def _check_replica(recording: Recording, waveform: Waveform, sample_rate: float | None) -> None:
    if waveform.format not in (None, recording.datatype):
        raise InputError(f"holds {recording.datatype}, as it says itself; remove [waveform] format")
    rows = min(recording.pulse_shape or (1,))
    if recording.channels > 1 or rows > 1 or len(recording.spans()) > 1:
        raise InputError("has several channels, pulses or stretches; keep one pulse alone")
    if (recording.samples or 0) > limits.CELLS:
        raise InputError(f"has {recording.samples} samples; keep to {limits.CELLS}")
    if recording.bytes_left_over:
        raise InputError(f"ends inside a {recording.datatype} sample; check [waveform] format")
    stated = recording.sample_rate
    if not (stated and sample_rate) or abs(stated - sample_rate) < recording.rate_step:
        return
    if not same_number(stated, sample_rate):
        raise InputError(
            f"was sampled at {stated:.12g} Hz, but pulses are compressed at {sample_rate:.12g} Hz; "
            "resample it"
        )
