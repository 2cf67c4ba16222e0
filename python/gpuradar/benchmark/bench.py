# SPDX-License-Identifier: GPL-3.0-or-later
"""What every group of measurements is given. A group yields rows of a name, a value and a unit."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .. import gpuradar_python as blocks
from . import peers
from .workloads import Workload

Rows = Iterator[tuple[str, float, str]]
US = 1e6


@dataclass(frozen=True)
class Bench:
    backend: str
    device: int
    seconds: float  # for each timing
    peer_python: str | None  # None: no peers
    matx: Path | None = None  # its radar example

    @property
    def where(self) -> dict[str, Any]:
        return {"backend": self.backend, "device": self.device}

    @cached_property
    def rates(self) -> blocks.copy_rates:
        return blocks.measure_copy_rates(1 << (29 if self.backend == "cuda" else 27), **self.where)

    def peer_times(
        self, workloads: list[Workload], names: list[str]
    ) -> dict[tuple[str, str], float]:
        return (
            peers.times(self.peer_python, workloads, names, self.device) if self.peer_python else {}
        )
