# SPDX-License-Identifier: GPL-3.0-or-later
"""All that the program was asked for, as one value that flows on to whatever carries it out."""

from dataclasses import dataclass
from pathlib import Path

from ..stages.stage import MAPS
from .extras import PROFILES
from .radar import Radar

LOCAL = "local"  # as a cluster's address: start one on this machine


@dataclass(frozen=True)
class Spectrogram:
    range_m: float = 0.0
    track: int | None = None  # in place of the range
    pulses: int | None = None  # in a spectrum


@dataclass(frozen=True)
class Outputs:
    folder: Path | None = None  # or a new, dated one
    force: bool = False
    maps: bool = False
    picture: bool = True
    json_lines: bool = False
    asterix: bool = False
    sac: int = 0
    sic: int = 0
    profiles: bool = False
    chips: tuple[int, int] | None = None  # rows and cells
    spectrogram: Spectrogram | None = None

    @property
    def arrays(self) -> list[str]:
        """Those that are saved CPI by CPI."""
        return [*[MAPS] * self.maps, *[PROFILES] * self.profiles]


@dataclass(frozen=True)
class Request:
    radars: tuple[Radar, ...]  # one, or on a cluster one for each recording
    files_read: frozenset[Path]
    outputs: Outputs
    backend: str
    devices: str | None
    split: str
    cluster: str | None
    chunk_cpis: int | None
    only_check: bool
    description: Path | None = None  # or the demo
    flowgraph: Path | None = None  # to write for GRC, in place of a run
    gui: bool = False
