# SPDX-License-Identifier: GPL-3.0-or-later
"""Checks a pipe by the first bytes that it has given, as it can't be read before the run."""

from dataclasses import replace

from ..description import Description
from ..gpuradar_python import waveform
from ..support.errors import reading
from .datatypes import warn_if_misread
from .opening import name_of
from .recording import Recording, one_stream
from .resolving import framed
from .signatures import check_raw
from .timing import check_timing

KEPT_BYTES = 1 << 16  # by the source


def check_piped(
    data: bytes, recording: Recording, description: Description, pulse: waveform
) -> None:
    """`data` is from the recording's first stream."""
    given = description.input
    assert given and given.datatype
    name = name_of(given)

    def decode(offset: int, size: int) -> bytes:
        return data[offset : offset + size]

    extent = replace(recording.streams[0][0], offset=0, size=len(data), decode=decode)
    start = one_stream(recording.datatype, recording.channels // len(recording.streams), [extent])
    start = replace(
        start, interleave=given.interleave, swap_iq=given.swap_iq, is_timed=given.start_cpi > 0
    )
    with reading(name):
        check_raw(data, has_header=given.header_bytes > 0)
        if not given.is_capture:
            warn_if_misread(name, given.datatype, data)
        check_timing(start, framed(description, recording), pulse, name)
