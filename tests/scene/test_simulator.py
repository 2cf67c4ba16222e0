# SPDX-License-Identifier: GPL-3.0-or-later
"""A seed gives the same samples on every back end, however the stream is cut into calls."""

from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from gnuradio import blocks, gpuradar
from gnuradio.gpuradar.benchmark.bench import Bench as Timings
from gnuradio.gpuradar.benchmark.simulation import simulation
from gnuradio.gpuradar.pipeline.run import Run
from harness import CARRIER, DTYPES, RATE, Bench, chirp
from scenes import CELL_M, describe, target

ROOMY = 1 << 20  # samples in a buffer: many CPIs, so that they are drawn in batches


def targets(count=5, **alike):
    """Of each Swerling case in turn. The first two overlap."""
    return [
        gpuradar.target(
            **{"range_m": 20.3 * n * n % 170 * CELL_M, "snr_db": 30 + n % 7, **alike},
            range_rate_mps=90 - 41.0 * n,
            swerling=n % 5,
            azimuth_deg=n % 3 - 0.6,
            elevation_deg=0.4,
        )
        for n in range(count)
    ]


@dataclass(frozen=True)
class Case:
    scene: dict = field(default_factory=dict)
    layout: dict = field(default_factory=dict)
    waveform: gpuradar.waveform = field(default_factory=lambda: chirp(32))
    cpis: int = 40
    pointing: gpuradar.antenna = field(default_factory=lambda: gpuradar.antenna.fixed(0.2))
    in_turn: tuple = ()  # PRFs, and their windows

    def source(self, backend, **options):
        sizes = {"pulses_per_cpi": 12, "samples_per_pulse": 203, "channels": 3}
        timing = {"sample_rate": RATE, "prf": 5000, "carrier_frequency": CARRIER}
        pulses = gpuradar.layout.pulses(**sizes | timing | self.layout)
        scene = gpuradar.scene(**{"targets": targets(), "seed": 11} | self.scene)
        pulses = pulses.in_turn(*self.in_turn) if self.in_turn else pulses
        return gpuradar.simulator(
            pulses, self.waveform, scene, self.pointing, self.cpis, backend=backend, **options
        )


CLUTTER = [gpuradar.clutter(), gpuradar.clutter(cnr_db=20, width_mps=9, range_rate_mps=12)]
REAL_IF = {"if_frequency": 70e6, "decimation": 4}
FAST = {"sample_rate": 4 * RATE, "samples_per_pulse": 811}
SWEEP = gpuradar.waveform.lfm(100e-6, 20e6)
HELICOPTER = gpuradar.target(
    east_m=40, north_m=3.2e4, east_mps=60, turn_deg_s=9, rotor_rps=7, blade_length_m=5, snr_db=40
)
SEA = gpuradar.clutter(distribution="k", shape=0.5, azimuth_deg=[0, 9], max_range_m=7e4)
AIRPORT = Case(
    {"targets": [*targets(), HELICOPTER], "clutters": [*CLUTTER, SEA]}
    | {"receiver": "monopulse", "beamwidth_deg": 3, "moving_beam": True},
    pointing=gpuradar.antenna.rotating(60, -12),
    in_turn=([5000, 4400, 6100], [1001, 1300, 203]),
)
CASES = {
    "airport": AIRPORT,
    "several PRFs, int16 IF": Case(
        REAL_IF, FAST | {"type": "int16"}, in_turn=([5000, 4400], [811, 1003])
    ),
    "pulsed": Case(),
    "noise alone": Case({"targets": []}),
    "no noise": Case({"noise_db": None}),
    "one sample": Case(layout={"pulses_per_cpi": 1, "samples_per_pulse": 1, "channels": 1}),
    "large": Case({}, {"pulses_per_cpi": 128, "samples_per_pulse": 2000, "channels": 5}, cpis=3),
    "complex_int16": Case(layout={"type": "complex_int16"}),
    "clipped": Case({"noise_db": -3}, {"type": "complex_int16"}),
    "real IF": Case(REAL_IF | {"clutters": CLUTTER}, FAST | {"type": "float32"}),
    "int16 IF": Case(REAL_IF | {"continuous_phase": False}, FAST | {"type": "int16"}),
    "complex IF": Case({"if_frequency": -1.234e6}, {"window_delay": 3.3e-6}),
    "monopulse": Case({"receiver": "monopulse", "beamwidth_deg": 3, "clutters": CLUTTER}),
    "array": Case({"receiver": "array", "spacing": 0.05, "clutters": CLUTTER}, {"channels": 9}),
    "second time round": Case({"targets": targets(range_m=3.1e4)}),
    "crowded": Case({"targets": targets(900), "clutters": CLUTTER}, cpis=20),
    "fmcw": Case({"fmcw": True, "clutters": CLUTTER}, waveform=SWEEP),
    "real fmcw": Case({"fmcw": True}, {"type": "int16"}, gpuradar.waveform.lfm(100e-6, -20e6)),
}


def samples_of(source, folder, room=ROOMY, runs=1):
    """As [channel, number], through buffers of at least `room` samples."""
    bench, pulses = Bench(), source.output_layout()
    size = source.output_signature().sizeof_stream_item(0)
    paths = [folder / f"{port}.raw" for port in range(pulses.channels)]
    sinks = [blocks.file_sink(size, str(path)) for path in paths]
    source.set_min_output_buffer(room)
    for port, sink in enumerate(sinks):
        bench.graph.connect((source, port), sink)
    for _ in range(runs):
        bench.run()
    for sink in sinks:
        sink.close()
    return np.stack([np.fromfile(path, DTYPES[pulses.type]) for path in paths])


def assert_same_scene(drawn, expected):
    assert drawn.shape == expected.shape and expected.any()
    if expected.dtype == np.int16:
        assert np.abs(drawn.astype(int) - expected).max() <= 1
        assert np.mean(drawn != expected) < 0.01
    else:
        assert np.abs(drawn - expected).max() <= 2e-6 * np.abs(expected).max()


@pytest.mark.gpu
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_the_gpu_draws_the_scene_that_the_cpu_does(case, tmp_path):
    assert_same_scene(*(samples_of(case.source(each), tmp_path) for each in ("cuda", "cpu")))


@pytest.mark.gpu
def test_the_gpu_gives_the_very_same_noise(tmp_path):
    case = replace(CASES["large"], scene={"targets": []})
    drawn, expected = (samples_of(case.source(each), tmp_path) for each in ("cuda", "cpu"))
    assert expected.any() and np.array_equal(drawn, expected)


@pytest.mark.parametrize(
    ("room", "options"),
    [(1, {}), (ROOMY, {"paced": True}), (ROOMY, {"lane": 3})],
    ids=["small buffers", "paced", "another lane"],
)
def test_the_samples_are_the_same_however_they_go_out(transport, room, options, tmp_path):
    case = replace(CASES["monopulse"], layout={"samples_per_pulse": 1001})
    batched = samples_of(case.source(transport), tmp_path)
    assert batched.shape == (3, case.cpis * 12 * 1001)
    assert np.array_equal(samples_of(case.source(transport, **options), tmp_path, room), batched)


@pytest.mark.parametrize(("room", "paced"), [(1, False), (ROOMY, True)], ids=["small", "paced"])
def test_several_prfs_are_the_same_however_they_go_out(transport, room, paced, tmp_path):
    batched = samples_of(AIRPORT.source(transport), tmp_path)
    assert batched.shape == (3, 12 * (14 * 1001 + 13 * 1300 + 13 * 203))
    in_parts = samples_of(AIRPORT.source(transport, paced=paced), tmp_path, room)
    assert np.array_equal(in_parts, batched)


def test_a_second_run_repeats_the_first(backend, tmp_path):
    first, second = np.split(samples_of(Case().source(backend), tmp_path, runs=2), 2, axis=1)
    assert first.shape == (3, 40 * 12 * 203) and np.array_equal(first, second)


def test_the_waveform_changes_at_its_cpi_within_a_batch(backend, tmp_path):
    before, after = Case(), Case(waveform=chirp(50, -3e6))
    source, at = before.source(backend), 7 * 12 * 203
    assert source.set_waveform(after.waveform, 7) == 7
    early, late = (samples_of(case.source(backend), tmp_path) for case in (before, after))
    assert not np.array_equal(early, late)
    assert np.array_equal(samples_of(source, tmp_path), np.c_[early[:, :at], late[:, at:]])


def test_a_run_simulates_on_its_lane(backend):
    run = Run(gpuradar.Radar(describe([target(100, 5, 30)])), gpuradar.choose_lanes(backend))
    assert run.source.backend() == backend


def test_the_benchmark_finds_the_targets_that_it_simulates(backend):
    rows = list(simulation(Timings(backend, 0, 0.01, None)))
    assert len(rows) >= 3 and all(rate > 0 for _, rate, _ in rows)
