# SPDX-License-Identifier: GPL-3.0-or-later
"""MVDR and STAP, from elements that are already in the lane's memory to beams."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gnuradio import gr
from numpy.typing import ArrayLike, NDArray

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..pipeline.stream import Stream
from . import peers, timing
from .bench import US, Bench, Rows
from .workloads import RATE, SEARCH

ELEMENTS, CARRIER, JAMMER_DEG, JAMMER_DB, TARGET_DB = 16, 3e9, 33.0, 40.0, 20.0


def _steering(angles_deg: ArrayLike) -> NDArray[Any]:
    """By element and angle."""
    return np.exp(1j * np.pi * np.outer(np.arange(ELEMENTS), np.sin(np.radians(angles_deg))))


@dataclass(frozen=True)
class _Case:
    name: str
    words: str
    stream: layout
    angles_deg: NDArray[Any]

    @cached_property
    def data(self) -> NDArray[Any]:
        """Noise and a jammer, and in every row a target that training has to leave out."""
        shape = (4, ELEMENTS + 1, self.stream.rows, self.stream.cells, 2)
        noise = np.random.default_rng(1).standard_normal(shape, "f4").view(np.complex64)[..., 0]
        jammer = (10 ** (JAMMER_DB / 20) * _steering([JAMMER_DEG])[..., None]).astype("c8")
        samples = noise[:, 1:] + jammer * noise[:, :1]
        moving = (-1) ** np.arange(self.stream.rows)
        samples[..., self.stream.cells // 3] += 10 ** (TARGET_DB / 20) * _steering([0.0]) * moving
        return np.asarray(samples)

    @property
    def recipe(self) -> dict[str, Any]:
        is_stap = self.stream.kind == "map"
        steering = np.kron([[0], [1], [0]] if is_stap else 1, _steering(self.angles_deg))
        return {
            "name": self.name,
            "is_stap": is_stap,
            "steering": steering,
            "loading": 1.0 if is_stap else 10.0,
            "outlier": 1 + 5 / np.sqrt(len(steering) * (1 if is_stap else 8)),
        }

    def check(self, who: str, weights: NDArray[Any]) -> None:
        jamming = abs(weights.reshape(-1, ELEMENTS).conj() @ _steering([JAMMER_DEG])).max()
        noise = np.linalg.norm(weights, axis=-1).min()
        if not jamming * 10 ** (JAMMER_DB / 20) < noise:
            raise RuntimeError(f"{who} has left the jammer over the noise in {self.name}")

    def time(self, bench: Bench) -> float:
        stream, spacing = self.stream, blocks.speed_of_light / CARRIER / 2
        graph, source = gr.top_block(), blocks.repeat_source(stream, self.data, **bench.where)
        finder = blocks.adaptive_weights(stream, spacing, self.angles_deg, **bench.where)
        elements = Stream(source, stream)
        weights = elements.into(graph, block=finder)
        mixer = blocks.beam_mixer([stream, weights.layout], **bench.where)
        elements.into(graph, weights, block=mixer)
        taken = timing.last_block_time(graph, mixer, source, bench.seconds)
        self.check("gr-gpuradar", finder.adapted().values)
        return taken


def adaptive(bench: Bench) -> Rows:
    def pulses(rows: int, cells: int) -> layout:
        return layout.pulses(RATE, 2000, rows, cells, ELEMENTS, CARRIER)

    profiles = pulses(SEARCH.pulses, SEARCH.cells).as_profiles()
    maps = pulses(64, 2048).as_map("complex64")
    cases = [
        _Case("MVDR", "16 elements to 8 beams, on search", profiles, np.linspace(-28, 21, 8)),
        _Case("STAP", "16 × 64 × 2048 to one beam, with 3 bins", maps, np.zeros(1)),
    ]
    others = []
    if bench.peer_python and bench.backend == "cuda":
        given = [case.recipe for case in cases], {case.name: case.data for case in cases}
        others = peers.run_script(bench.peer_python, "peer_beams.py", *given, str(bench.device))
    for case in cases:
        ours = case.time(bench)
        yield f"{case.name}: {case.words}", ours * US, "µs/CPI"
        for other in (each for each in others if each["case"] == case.name):
            real, imaginary = np.array(other["weights"])
            case.check(other["peer"], real + 1j * imaginary)
            yield f"{case.name}: {other['peer']}", other["seconds"] * US, "µs/CPI"
            yield f"{case.name}: {other['peer']} over this module", other["seconds"] / ours, "×"
