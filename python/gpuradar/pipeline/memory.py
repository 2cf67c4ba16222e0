# SPDX-License-Identifier: GPL-3.0-or-later
"""The memory that a whole chain takes, from its sizes alone.

Each block checks only its own ring, and a ring's pages aren't taken until samples reach them. So a
chain whose rings fit one by one would run until the system killed it.
"""

import mmap
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from gnuradio import gr

from ..gpuradar_python import _memory_of, cuda_devices, layout
from ..stages.stage import DETECTIONS, PLOTS, Place
from ..support.errors import InputError
from .lanes import Lane
from .radar import Radar

HOST = "host"
MEBIBYTE = 1 << 20


def _place(lane: Lane) -> str:
    """Whose memory a lane takes. An integrated GPU has none of its own."""
    on_card = lane.backend == "cuda" and not cuda_devices()[lane.device].integrated
    return str(lane) if on_card else HOST


def _sizes(stream: layout, lane: Lane) -> Any:
    """Of a CPI, its ring and an upload, as the transport works them out."""
    return _memory_of(stream, cuda_devices()[lane.device].memory if lane.backend == "cuda" else 0)


def memory_needed(radar: Radar, lanes: Sequence[Lane], split: str = "cpi") -> Counter[str]:
    """About how many bytes are taken of the host's memory, and of each GPU's."""
    radar, host = radar.sketch(), Lane("cpu")
    fed = _sizes(radar.pulses, lanes[0])
    sources_ring = max(2 * fed.cpi, 4 * fed.upload)
    needed = Counter(
        {HOST: sources_ring + _sizes(radar.layouts["maps"], host).cpi}
    )  # a map to save
    if radar.description.simulation and lanes[0].backend == "cuda":
        needed[_place(lanes[0])] += 3 * fed.upload  # samples, and the random numbers behind them
    for entry in radar.entries():
        needed.update(_of_stages(entry.sketch(), lanes, split))
    return needed


def _of_stages(radar: Radar, lanes: Sequence[Lane], split: str) -> Counter[str]:
    """For one PRF."""
    needed, host = Counter[str](), Lane("cpu")
    parts = len(lanes) if split == "range" else 1
    for lane in lanes:
        needed[_place(lane)] += 2 * _sizes(radar.pulses, lane).upload // parts
    places = {Place.EACH_LANE: lanes, Place.FIRST_LANE: lanes[:1], Place.HOST: [host]}
    for stage in (each for each in radar.wired if each.place in places):  # the last keep little
        output, kept = radar.layouts[stage.name], stage.keeps(radar, radar.input_of(stage.name))
        for lane in places[stage.place]:
            needed[_place(lane)] += kept
            holder = host if output.kind in (DETECTIONS, PLOTS) else lane
            ring = _sizes(output, holder).ring
            needed[_place(holder)] += ring // parts if stage.place is Place.EACH_LANE else ring
    return needed


def host_memory() -> int:
    """What can be had without swapping, and within a container's limit."""
    (kibibytes,) = re.findall(r"MemAvailable: *(\d+)", Path("/proc/meminfo").read_text())
    with suppress(OSError, ValueError):  # no container, or its limit is "max"
        return min(int(kibibytes) << 10, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return int(kibibytes) << 10


def resident_bytes() -> int:
    """What this process has in memory now."""
    return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE


def check_memory(radar: Radar, lanes: Sequence[Lane], split: str = "cpi") -> None:
    there = {str(n): cuda_devices()[n.device].memory for n in lanes if n.backend == "cuda"}
    there[HOST] = host_memory()
    for place, size in memory_needed(radar, lanes, split).items():
        if size > there[place]:
            rings = (
                "ring_bytes, or " if gr.prefs().get_long("gpuradar", "ring_bytes", 0) > 0 else ""
            )
            raise InputError(
                f"about {size // MEBIBYTE} MiB of {place} memory is needed, but there is only "
                f"{there[place] // MEBIBYTE} MiB; lower {rings}[radar] pulses_per_cpi or "
                "samples_per_pulse, or use fewer channels or lanes"
            )
