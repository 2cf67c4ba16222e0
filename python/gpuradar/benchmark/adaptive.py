# SPDX-License-Identifier: GPL-3.0-or-later
"""MVDR and STAP, from elements that are already in the lane's memory to beams."""

from typing import Any

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..pipeline.stream import Stream
from . import timing
from .bench import US, Bench, Rows
from .workloads import RATE, SEARCH

ELEMENTS, CARRIER, JAMMER_DEG, JAMMER_DB = 16, 3e9, 33.0, 40.0


def _jammed(cpis: int, rows: int, cells: int) -> NDArray[Any]:
    parts = np.random.default_rng(1).standard_normal((cpis, ELEMENTS + 1, rows, cells, 2), "f4")
    noise = parts.view(np.complex64)[..., 0]
    way = np.exp(1j * np.pi * np.arange(ELEMENTS) * np.sin(np.radians(JAMMER_DEG)))
    jamming = (10 ** (JAMMER_DB / 20) * way[:, None, None]).astype(np.complex64) * noise[:, :1]
    return np.asarray(noise[:, 1:] + jamming)


def _time(bench: Bench, stream: layout, angles: NDArray[Any]) -> float:
    data, spacing = _jammed(4, stream.rows, stream.cells), blocks.speed_of_light / CARRIER / 2
    graph, source = gr.top_block(), blocks.repeat_source(stream, data, **bench.where)
    finder = blocks.adaptive_weights(stream, spacing, angles, **bench.where)
    elements = Stream(source, stream)
    weights = elements.into(graph, block=finder)
    mixer = blocks.beam_mixer([stream, weights.layout], **bench.where)
    elements.into(graph, weights, block=mixer)
    taken = timing.last_block_time(graph, mixer, source, bench.seconds)
    way = np.exp(1j * np.pi * np.arange(ELEMENTS) * np.sin(np.radians(JAMMER_DEG)))
    passed = abs(finder.adapted().values.reshape(-1, ELEMENTS).conj() @ way).max()
    if 20 * np.log10(passed) + JAMMER_DB > 0:
        raise RuntimeError("the adaptive weights have left the jammer over the noise")
    return taken


def adaptive(bench: Bench) -> Rows:
    def pulses(rows: int, cells: int) -> layout:
        return layout.pulses(RATE, 2000, rows, cells, ELEMENTS, CARRIER)

    profiles = pulses(SEARCH.pulses, SEARCH.cells).as_profiles()
    taken = _time(bench, profiles, np.linspace(-28, 21, 8))
    yield f"MVDR: {ELEMENTS} elements to 8 beams, on search's profiles", taken * US, "µs/CPI"
    taken = _time(bench, pulses(64, 2048).as_map("complex64"), np.zeros(1))
    yield f"STAP: {ELEMENTS} × 64 × 2048 to one beam, with 3 bins", taken * US, "µs/CPI"
