# SPDX-License-Identifier: GPL-3.0-or-later
"""The source block for a recording in any format."""

from os import PathLike
from pathlib import Path
from typing import Any

from ..gpuradar_python import extent, file_source
from ..support.errors import InputError
from . import Recording, open_recording
from .decoded import DecodedSource, needs_python, spooled


def recording_source(
    recording: Recording | str | PathLike[str], sample_rate: float | None = None, **where: Any
) -> "file_source | DecodedSource":
    """Streams a recording's samples as they are stored, for a pulse_framer of its datatype.

    A path is of a file that describes itself; use `recordings.open_recording` for raw files.
    `sample_rate` is for a recording that doesn't state one. `where` is the placement.
    """
    if not isinstance(recording, Recording):
        recording = open_recording(Path(recording))
    rate = sample_rate or recording.sample_rate
    if rate is None:
        raise InputError("sample_rate is missing, and the recording doesn't state it; give it")
    if needs_python(recording) and not recording.zero_filled:
        return DecodedSource(recording, rate)
    recording, _spool = spooled(recording)
    streams = [
        [extent(str(e.path), e.offset, -1 if e.size is None else e.size, e.first_sample) for e in s]
        for s in recording.streams
    ]
    source = file_source(streams, recording.step, rate, **where)
    if recording.zero_filled:
        source.skip_lost_packets()
    return source
