# SPDX-License-Identifier: GPL-3.0-or-later
"""A MIMO sensor's frames to a point cloud, from int16 samples on the host."""

from collections.abc import Iterable
from dataclasses import replace
from importlib.util import find_spec
from typing import Any

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray

from .. import gpuradar_python as blocks
from ..pipeline.chain import Chain
from ..pipeline.lanes import Lane
from ..pipeline.radar import Radar
from . import timing
from .bench import Bench, Rows
from .peer_chains import median_seconds
from .workloads import RATE

TURNS, RECEIVERS, SWEEPS, SAMPLES, FRAMES = 3, 4, 128, 256, 8
HALF_WAVE = blocks.speed_of_light / 77e9 / 2
TRANSMITTERS = np.array([[0, 0], [2, 1], [4, 0]])  # in half wavelengths
PLACES = (TRANSMITTERS[:, None] + [[n, 0] for n in range(RECEIVERS)]).reshape(-1, 2)
TURN = np.repeat(np.arange(TURNS), RECEIVERS) / TURNS
# Each one's range cell, Doppler bin and sine of azimuth.
TARGETS = [(12 + 11 * n, 6 * n - 57, (n * 7 % 20 - 10) / 14) for n in range(20)]
TRAIN, GUARD, PFA = 16, 3, 1e-6


def _frames() -> NDArray[np.int16]:
    """[frame, channel, sweep, sample, I or Q]."""
    channel, sweep, sample = np.ogrid[: len(PLACES), :SWEEPS, :SAMPLES]
    cycles = (
        cell * sample / SAMPLES
        - row * (sweep + TURN[channel]) / SWEEPS
        - sine * PLACES[channel, 0] / 2
        for cell, row, sine in TARGETS
    )
    beats = sum(0.1 * np.exp(2j * np.pi * each) for each in cycles)
    parts = np.random.default_rng(1).standard_normal((FRAMES, len(PLACES), SWEEPS, SAMPLES, 2))
    return (1000 * (parts + np.stack([np.real(beats), np.imag(beats)], -1))).astype(np.int16)


def _check(who: str, found: Iterable[tuple[float, float, float]]) -> None:
    points = np.array(list(found)).reshape(-1, 1, 3)
    missed = (~(abs(points - TARGETS) < [1, 1, 0.03]).all(-1).any(0)).sum()
    if missed or len(points) > 2 * len(TARGETS):
        raise RuntimeError(
            f"{who} missed {missed} of {len(TARGETS)} points, of {len(points)} found"
        )


def _ours(bench: Bench, frames: NDArray[np.int16], kind: str) -> float:
    sizes = {"pulses_per_cpi": SWEEPS, "samples_per_pulse": SAMPLES}
    tables: dict[str, Any] = {
        "radar": {
            "mode": "fmcw",
            "sample_rate": RATE,
            "carrier_frequency": 77e9,
            "prf": 5e3,
            **sizes,
        },
        "waveform": {"duration": SAMPLES / RATE, "bandwidth": 2e9},
        "pulse_compression": {"remove_mean": True},
        "array": {
            "receivers": HALF_WAVE * PLACES[:RECEIVERS],
            "transmitters": HALF_WAVE * TRANSMITTERS,
        },
        "cfar": {"kind": kind, "pfa": PFA},
    }
    radar, graph = Radar(tables, "complex_int16"), gr.top_block()
    stored = blocks.layout.pulses(RATE, 5e3, SWEEPS, SAMPLES, len(PLACES), type="complex_int16")
    source = blocks.repeat_source(stored, frames, as_samples=True, **bench.where)
    plots = Chain(graph, radar, source, [Lane(**bench.where)]).plots
    sink = timing.report_sink(plots.block)
    plots.into(graph, block=sink)
    taken = timing.steady_time(graph, [source], sink, 2 * bench.seconds)
    last = sink.take().records
    _check(
        "gr-gpuradar", np.c_[last["range_cell"], last["doppler_bin"], last["x_m"] / last["range_m"]]
    )
    return taken


def _scipy(frames: NDArray[np.int16]) -> float:
    """One thread, in single precision, with CA-CFAR and angles on a grid."""
    from scipy import fft, ndimage, stats

    across, up = (
        each.ravel() for each in np.meshgrid(np.linspace(-1, 1, 65), np.linspace(-1, 1, 9))
    )
    steering = np.exp(-1j * np.pi * PLACES @ [across, up]).astype(np.complex64)
    fast, slow = (np.hamming(count).astype(np.float32) for count in (SAMPLES, SWEEPS))
    factor = np.float32(stats.f.isf(PFA, 2 * len(PLACES), 2 * len(PLACES) * TRAIN))
    shift = GUARD + TRAIN // 2

    def run() -> Any:
        beats = frames[0].astype(np.float32).view(np.complex64)[..., 0]
        profiles = fft.fft((beats - beats.mean(-1, keepdims=True)) * fast, overwrite_x=True)
        maps = fft.fft(profiles.conj() * slow[:, None], axis=1, overwrite_x=True)
        power = (maps.real**2 + maps.imag**2).sum(0)
        means = ndimage.uniform_filter1d(power, TRAIN)
        noise = (np.roll(means, shift, 1) + np.roll(means, -shift - 1, 1)) / 2
        peaks = (power > factor * noise) & (power == ndimage.maximum_filter(power, 3))
        rows, cells = np.nonzero(peaks)
        bins = (rows + SWEEPS // 2) % SWEEPS - SWEEPS // 2
        aligned = maps[:, rows, cells].T * np.exp(-2j * np.pi * np.outer(bins, TURN) / SWEEPS)
        return np.c_[cells, bins, across[abs(aligned.astype(np.complex64) @ steering).argmax(1)]]

    _check("SciPy", run())
    return median_seconds(run, lambda: None, 8)


def cloud(bench: Bench) -> Rows:
    frames = _frames()
    if bench.backend == "cuda":
        yield "point cloud", 1 / _ours(bench, frames, "auto"), "frames/s"
    with timing.on_cores(2):
        on_cpu = replace(bench, backend="cpu")
        yield "point cloud, on two cores", 1 / _ours(on_cpu, frames, "auto"), "frames/s"
        ours = _ours(on_cpu, frames, "ca")
        yield "point cloud with CA-CFAR, on two cores", 1 / ours, "frames/s"
        if bench.peer_python and find_spec("scipy"):
            yield "point cloud with CA-CFAR: SciPy over this module", _scipy(frames) / ours, "×"
