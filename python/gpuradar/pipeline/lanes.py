# SPDX-License-Identifier: GPL-3.0-or-later
"""Where the chain runs, and what each lane's share of the work is."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..gpuradar_python import cuda_devices, layout, why_not_cuda
from ..stages.stage import Place
from ..support import limits
from ..support.errors import InputError
from .radar import Radar

Devices = str | Sequence[int | str] | None
BACKENDS = ("auto", "cuda", "cpu")
SPLITS = ("cpi", "range")


@dataclass(frozen=True)
class Lane:
    """A placement: `asdict` gives a block's keywords."""

    backend: str = "auto"
    device: int = 0
    lane: int = 0

    def __str__(self) -> str:
        if self.backend != "cuda":
            return "the CPU"
        return f"CUDA device {self.device} ({cuda_devices()[self.device].name})"


def choose_lanes(backend: str = "auto", devices: Devices = None) -> list[Lane]:
    """A lane for each of `devices`, such as "0,1" or [0, 0, "cpu"]. By default there is one."""
    backend = backend.lower()
    if backend not in (*BACKENDS, "cpu_staged"):
        raise InputError(f'backend is "{backend}", but must be one of: {", ".join(BACKENDS)}')
    on_cpu = backend.startswith("cpu")
    if not devices:
        devices = ["cpu" if on_cpu or (backend == "auto" and why_not_cuda()) else 0]
    entries = devices.split(",") if isinstance(devices, str) else devices
    if len(entries) > limits.LANES:
        raise InputError(
            f"devices has {len(entries)} entries, but must have {limits.LANES} at most"
        )
    lanes = []
    for number, entry in enumerate(str(entry).strip().lower() for entry in entries):
        if entry == "cpu":
            lanes.append(Lane(backend if on_cpu else "cpu", 0, number))
        elif not (entry.isascii() and entry.isdecimal() and len(entry) < 5):
            raise InputError(
                f'devices has "{entry}", but each must be a CUDA device\'s number or cpu'
            )
        elif on_cpu:
            raise InputError(f"devices has {entry}, but backend is cpu; write cpu for each lane")
        elif reason := why_not_cuda(int(entry)):
            raise InputError(f"CUDA device {entry} can't be used: {reason}; choose another, or cpu")
        else:
            lanes.append(Lane("cuda", int(entry), number))
    return lanes


def shares(radar: Radar, count: int, split: str) -> list[layout]:
    """The pulses that each of `count` lanes takes, of one of `Radar.entries`."""
    if split not in SPLITS:
        raise InputError(f'split is "{split}", but must be one of: {", ".join(SPLITS)}')
    first, step = radar.pulses.share.cpi_first, radar.pulses.entries
    if split == "cpi" or count == 1:
        return [radar.pulses.cpi_share(first + step * i, step * count) for i in range(count)]
    pulses = radar.pulses.entry(first)
    on_lanes = [stage for stage in radar.wired if stage.place is Place.EACH_LANE]
    cells = radar.layouts["mtd"].cells
    if count > cells:
        raise InputError(f"there are {count} lanes for {cells} range cells; use fewer devices")

    def share(own_begin: int, own_end: int) -> layout:
        first, last = own_begin, own_end - 1
        for stage in reversed(on_lanes):
            first, last = stage.needs(radar, radar.input_of(stage.name), (first, last))
        begin, end = max(first, 0), min(last + 1, pulses.cells)
        return pulses.range_share(begin, end, own_begin, own_end)

    return [share(cells * i // count, cells * (i + 1) // count) for i in range(count)]
