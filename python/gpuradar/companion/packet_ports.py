# SPDX-License-Identifier: GPL-3.0-or-later
"""The ports of the CPI Packer and the CPI Unpacker, as `ports` gives those of the other blocks."""

from ..gpuradar_python import packet_size
from .ports import Given, Port, Ports, Sizer, _input, rows


@Sizer
def link(given: Given) -> Ports:
    stream = _input(given, given.stream)
    return {"stream": rows(stream), "packets": Port("byte", packet_size(stream))}
