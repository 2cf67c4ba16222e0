# SPDX-License-Identifier: GPL-3.0-or-later
"""The ports of the blocks that pack and carry CPIs, as `ports` gives those of the other blocks."""

from ..gpuradar_python import packet_size
from .sizer import Given, Port, Ports, Sizer, input_layout, rows


@Sizer
def link(given: Given) -> Ports:
    stream = input_layout(given, given.stream)
    return {"stream": rows(stream), "packets": Port("byte", packet_size(stream))}
