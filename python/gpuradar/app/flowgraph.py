# SPDX-License-Identifier: GPL-3.0-or-later
"""--grc: writes a request's radar as a flowgraph for GNU Radio Companion."""

import os
import sys
from pathlib import Path
from typing import Any

from ..companion.drawing import flowgraph_of
from ..description import read_description
from ..description.radar import SOURCES
from ..description.sources import STANDARD_INPUT
from ..pipeline.lanes import choose_lanes, shares
from ..pipeline.radar import Radar
from ..pipeline.request import Request
from ..support.errors import InputError
from ..support.files import DEMO, write_whole

SET_BY_FLAGS = ("path", "parts", "start_cpi", "cpis")


def write_flowgraph(request: Request, path: Path) -> None:
    (radar,) = request.radars
    if path.suffix != ".grc":
        raise InputError(f"--grc is {path}, but must end in .grc for the editor to open it")
    if os.path.lexists(path) and not request.outputs.force:
        raise InputError(f"{path} exists; give another name, or --force to replace it")
    if path.exists() and any(each.exists() and path.samefile(each) for each in request.files_read):
        raise InputError(f"{path} is one of this radar's own files; give another name")
    lanes = choose_lanes(request.backend, request.devices) if request.devices else []
    shares(radar.sketch(), len(lanes) or 1, request.split)  # for its refusals
    fields = _radar_fields(radar, request.description)
    write_whole(path, flowgraph_of(radar, fields, path.stem, request.backend, lanes, request.split))
    print(f"Wrote {path}. Open it with gnuradio-companion")
    if radar.description.usrp and radar.description.usrp.record:
        print("warning: it won't record the samples; add a SigMF Recording Sink", file=sys.stderr)


def _radar_fields(radar: Radar, description: Path | None) -> dict[str, str]:
    """The Radar block names the description, and has what the flags changed in its source.

    GRC takes a field as Python if it can, so each path is written as a literal.
    """
    used = radar.description
    source = next((name for name in SOURCES if getattr(used, name)), None)
    if source is None:
        raise InputError("the description has no source; add [input], [simulation] or [usrp]")
    path = (description or DEMO).absolute()
    fields = {"described_by": "file", "file": ascii(str(path)) if description else "companion.DEMO"}
    files = (used.input.path or used.input.parts) if used.input else ()
    if STANDARD_INPUT in files:
        raise InputError("--grc needs a recording in a file, and not standard input")
    written = read_description(path, files[0] if files else None)
    if files and not (written.input and files == (written.input.path or written.input.parts)):
        written = written.with_input(files[0])
        fields["file_input"] = ascii(str(files[0].absolute()))
    before, now = written.to_dict()[source], used.to_dict()[source]
    changed: dict[str, Any] = {k: now.get(k) for k in SET_BY_FLAGS if now.get(k) != before.get(k)}
    return fields | ({"more": ascii({source: changed})} if changed else {})
