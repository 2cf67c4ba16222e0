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

from gnuradio import gr

from ..description import load_array
from ..gpuradar_python import cuda_devices
from ..support.errors import InputError
from .lanes import Lane
from .radar import Radar

HOST = "host"
MEBIBYTE = 1 << 20
COMPLEX, POWER, CLUTTER_CELL = 8, 4, 8  # bytes


def _sizes(radar: Radar) -> tuple[list[int], int]:
    """The bytes of a CPI as each stage gives it, and those of any clutter map.

    Compression is taken to keep every cell, which it nearly does.
    """
    described, pulses = radar.description, radar.pulses
    channels, rows, cells = pulses.channels, pulses.rows, pulses.cells
    streams = [channels * rows * pulses.item_size]
    if described.ddc:
        cells = -(-cells // described.ddc.decimation)
        streams.append(channels * rows * cells * COMPLEX)
    if beams := described.beamformer:
        channels = len(beams.angles_deg or load_array(beams, "weights"))
        streams.append(channels * rows * cells * COMPLEX)
    map_cell = COMPLEX if described.monopulse else POWER
    maps = channels * (described.mtd.bins or rows) * cells * map_cell
    learnt = 0
    if described.clutter_map:
        bins = 2 * described.clutter_map.doppler_bins + 1
        searched = 1 if described.monopulse else channels
        positions = radar.antenna.positions(pulses)
        # Open scans take as much again for one position, or for all if they span several CPIs.
        planes = positions + (positions if radar.antenna.sector_cpis(pulses) > 1 else 1)
        learnt = planes * searched * bins * cells * CLUTTER_CELL
    return [*streams, channels * rows * cells * COMPLEX, maps], learnt


def _place(lane: Lane) -> str:
    """Whose memory a lane takes. An integrated GPU has none of its own."""
    on_card = lane.backend == "cuda" and not cuda_devices()[lane.device].integrated
    return str(lane) if on_card else HOST


def _chosen_budget() -> int:
    """The user's bytes for a ring, or 0."""
    return max(gr.prefs().get_long("gpuradar", "ring_bytes", 0), 0)


def _budget(lane: Lane) -> int:
    usual = 16 * MEBIBYTE
    if lane.backend == "cuda":
        usual = min(600 * MEBIBYTE, cuda_devices()[lane.device].memory // 24)
    return _chosen_budget() or usual


def _rings(streams: Sequence[int], lane: Lane) -> int:
    """As lib/transport sizes them: a few large CPIs, or as many small ones as a budget holds."""
    fewest = 2 if lane.backend == "cuda" else 4
    return sum(max(fewest * size, min(256 * size, _budget(lane))) for size in streams)


def _upload(size: int, lane: Lane) -> int:
    """What a framer takes at a time, of small CPIs: a quarter of its ring."""
    return min(64 * size, _budget(lane) // 4, 48 * MEBIBYTE)


def memory_needed(radar: Radar, lanes: Sequence[Lane], split: str = "cpi") -> Counter[str]:
    """About how many bytes are taken of the host's memory, and of each GPU's."""
    streams, clutter_map = _sizes(radar)
    sources_ring = max(2 * streams[0], 4 * _upload(streams[0], lanes[0]))
    needed = Counter({HOST: sources_ring + streams[-1]})  # and a map to save
    needed[_place(lanes[0])] += clutter_map
    if split == "range":
        streams = [size // len(lanes) for size in streams]
    for lane in lanes:
        staging = 2 * max(streams[0], _upload(streams[0], lane))
        needed[_place(lane)] += staging + _rings(streams, lane)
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
            rings = "ring_bytes, or " if _chosen_budget() else ""
            raise InputError(
                f"about {size // MEBIBYTE} MiB of {place} memory is needed, but there is only "
                f"{there[place] // MEBIBYTE} MiB; lower {rings}[radar] pulses_per_cpi or "
                "samples_per_pulse, or use fewer channels or lanes"
            )
