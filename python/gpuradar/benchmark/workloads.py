# SPDX-License-Identifier: GPL-3.0-or-later
"""What is timed: the shapes, their data, their blocks, and what they must detect."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout, radar_block
from ..stages.cfar import COUNTS

RATE = 10e6
IF_FREQUENCY = 70e6
TARGET_SNR_DB = 25.0


@dataclass(frozen=True)
class Workload:
    name: str
    channels: int
    samples: int  # of a pulse, after any DDC
    replica: int  # 0 for FMCW, whose input is complex int16
    searched: int
    bins: int = 128
    pulses: int = 128
    canceller: int = 0
    kind: str = "go"
    pfa: float = 1e-6
    window: tuple[int, int, int, int] = (16, 3, 0, 0)  # train and guard: range, then Doppler
    decimation: int = 0  # with a DDC the input is real int16, and monopulse plots are made
    distinct: int = 32  # CPIs of data, together larger than an L2 cache

    @property
    def cells(self) -> int:
        return self.samples - max(self.replica, 1) + 1

    @property
    def floor_bytes(self) -> int:
        """Each block's input and output once, with a byte a cell from CFAR. No DDC is counted."""
        profiles = 8 * self.pulses * self.cells
        stored = 8 if self.replica else 4
        compression = self.channels * (stored * self.pulses * self.samples + profiles)
        return compression + self.searched * (profiles + (4 + 4 + 1) * self.bins * self.cells)

    @property
    def targets(self) -> list[tuple[int, int]]:
        """The Doppler bin and range cell of each, in every channel."""
        return [(self.bins // 4, self.cells // 3), (-3 * self.bins // 8, 2 * self.cells // 3)]

    @property
    def waveform(self) -> blocks.waveform:
        return blocks.waveform.lfm((self.replica or self.samples) / RATE, 0.8 * RATE)

    def layout(self, sample_type: str = "") -> layout:
        factor = self.decimation or 1
        usual = "int16" if self.decimation else "complex64" if self.replica else "complex_int16"
        sample_type = sample_type or usual
        prf = min(5000.0, RATE / self.samples)
        shape = (self.pulses, self.samples * factor, self.channels)
        return layout.pulses(RATE * factor, prf, *shape, 3e9, type=sample_type)

    @property
    def description(self) -> dict[str, Any]:
        """The same chain, for a pulsed workload with no DDC that searches every channel."""
        pulses = self.layout()
        radar = {"sample_rate": RATE, "prf": pulses.prf, "carrier_frequency": 3e9}
        radar |= {"pulses_per_cpi": self.pulses, "samples_per_pulse": self.samples}
        return {
            "radar": radar | {"channels": self.channels},
            "waveform": {"duration": self.replica / RATE, "bandwidth": 0.8 * RATE},
            **({"mti": {"pulses": self.canceller}} if self.canceller else {}),
            "mtd": {"bins": self.bins},
            "cfar": {
                "kind": self.kind,
                "pfa": self.pfa,
                **dict(zip(COUNTS, self.window, strict=True)),
            },
        }

    @cached_property
    def data(self) -> NDArray[Any]:
        """Noise and the targets, as [CPI, channel, pulse, sample]."""
        factor = self.decimation or 1
        shape = (self.distinct, self.channels, self.pulses, self.samples * factor)
        echoes = np.zeros(shape[2:], np.complex64)
        pulse = np.array(self.waveform.samples(RATE * factor))
        for doppler_bin, cell in self.targets:
            turning = np.exp(2j * np.pi * doppler_bin / self.bins * np.arange(self.pulses))
            if not self.replica:
                beat = np.exp(2j * np.pi * cell / self.samples * np.arange(self.samples))
                echoes += np.outer(turning.conj(), beat)
                continue
            start = cell * factor - (factor - 1) // 2
            echoes[:, start : start + len(pulse)] += np.outer(turning, pulse)
        # Against the noise below, which has a power of 2 in the band that is processed.
        echoes *= np.sqrt(2 * 10 ** (TARGET_SNR_DB / 10) / (len(pulse) / factor * self.pulses))
        random = np.random.default_rng(1)
        if not self.decimation:
            noise = random.standard_normal((*shape, 2), np.float32).view(np.complex64)[..., 0]
            noise += echoes
            return noise if self.replica else (1000 * noise[..., None].view("f4")).astype(np.int16)
        carrier = np.exp(2j * np.pi * IF_FREQUENCY / (RATE * factor) * np.arange(shape[3]))
        real = random.standard_normal(shape, np.float32) * np.sqrt(factor / 2)
        return (1000 * (real + (echoes * carrier).real.astype(np.float32))).astype(np.int16)

    def stages(
        self, stream: blocks.layout, fused: bool = True, threshold: bool = False, **where: Any
    ) -> dict[str, radar_block]:
        """The chain's blocks, in order."""
        made: dict[str, radar_block] = {}

        def add(name: str, block: radar_block) -> blocks.layout:
            made[name] = block
            return block.output_layout()

        if self.decimation:
            ddc = blocks.ddc(stream, IF_FREQUENCY, self.decimation, phase="per_pulse", **where)
            stream = add("ddc", ddc)
        if self.replica:
            compression = blocks.pulse_compression(stream, self.waveform, fused=fused, **where)
        else:
            compression = blocks.range_fft(stream, self.waveform, **where)
        stream = add("compression", compression).searching(self.searched)
        mtd = blocks.mtd(
            stream if self.decimation else stream.first_channels(self.searched),
            bins=self.bins,
            canceller_pulses=self.canceller,
            output="complex" if self.decimation else "power",
            fused=fused,
            **where,
        )
        maps = add("mtd", mtd)
        cfar = blocks.cfar(maps, self.kind, self.pfa, *self.window, threshold=threshold, **where)
        stream = add("cfar", cfar)
        if self.decimation:
            stream = add("plots", blocks.plot_extractor(stream, **where))
            add("monopulse", blocks.monopulse(stream, 0.5, 0.5, **where))
        return made

    def check(self, who: str, found: Iterable[tuple[int, int, int]]) -> None:
        """Refuses one CPI's (channel, bin, cell) unless they are the targets, and few others."""
        cells = set(found)
        wanted = {(channel, *place) for channel in range(self.searched) for place in self.targets}
        tested = self.searched * self.bins * self.cells
        most = 80 * len(wanted) + 3 * self.pfa * tested
        if not wanted <= cells or len(cells) > most:
            raise RuntimeError(
                f"{who} is wrong on {self.name}: it missed {len(wanted - cells)} of {len(wanted)} "
                f"targets, and detected {len(cells)} cells where {most:.0f} at most were expected"
            )


SEARCH = Workload("search", 3, 1024, 85, searched=1)
WIDE = Workload("wide", 16, 9000, 1000, 16, 256, 128, 3, "ca", 1e-5, (5, 1, 1, 1), distinct=1)
IF = replace(SEARCH, name="if", decimation=4)
FMCW = Workload("fmcw", 16, 512, 0, 16, 256, 256, 0, "ca", 1e-6, (8, 2, 4, 2), distinct=8)
ALL_BEAMS = replace(SEARCH, name="search, all beams", searched=3, canceller=3, distinct=16)
