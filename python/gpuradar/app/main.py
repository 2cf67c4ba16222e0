# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_flowgraph.py: from the flags to the exit status."""

from collections.abc import Sequence

from ..cluster import process_on_cluster
from ..pipeline.request import Request
from .console import exit_status
from .flowgraph import write_flowgraph
from .local import process_here
from .options import parser
from .request import resolve


def main(arguments: Sequence[str] | None = None) -> int:
    return exit_status(lambda: _carry_out(resolve(parser().parse_args(arguments))))


def _carry_out(request: Request) -> int:
    notes = (note for radar in request.radars if radar.recording for note in radar.recording.notes)
    for note in dict.fromkeys(notes):
        print(note, flush=True)
    if request.flowgraph:
        write_flowgraph(request, request.flowgraph)
    else:
        (process_on_cluster if request.cluster else process_here)(request)
    return 0
