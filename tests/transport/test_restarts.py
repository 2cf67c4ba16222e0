# SPDX-License-Identifier: GPL-3.0-or-later
"""What a second run, and lock() and unlock(), do to CPIs and to settings."""

import threading
import time

import numpy as np
import pytest
import reference
from gnuradio import blocks, gpuradar, gr
from gnuradio.gpuradar.pipeline.run import run_to_end
from harness import Bench, noise, pulses_of, time_tag

X = noise((7, 1, 8, 256))
CPIS = 12
RADAR = {
    "radar": {"sample_rate": 1e7, "prf": 100, "pulses_per_cpi": 8, "samples_per_pulse": 256},
    "waveform": {"duration": 2e-6, "bandwidth": 8e6},
    "cfar": {"pfa": 1e-9, "multiplier": "textbook"},
}


class Replay:
    """A chain whose every run is CPIs 0 to 11 of noise."""

    def __init__(self, lanes):
        self.bench, radar = Bench(), gpuradar.Radar(RADAR)
        self.source = self.bench.repeat(X, radar.pulses, CPIS, as_samples=True, backend="cpu")
        devices = gpuradar.choose_lanes("cpu", ["cpu"] * lanes)
        self.chain = gpuradar.Chain(self.bench.graph, radar, self.source, devices)
        self.sink = self.bench.reports(self.chain.plots.block)

    def false_alarms(self):
        """Runs, and says which CPIs had any."""
        assert run_to_end(self.bench.graph, self.source) == []
        return (self.sink.take().headers["found"] > 0).tolist()


@pytest.fixture(params=[1, 3], ids=["one lane", "three lanes"])
def replay(request):
    return Replay(request.param)


def test_a_change_between_runs_holds_from_the_start_of_the_next(replay):
    assert replay.false_alarms() == [False] * CPIS
    replay.chain.set_pfa(0.1)
    assert replay.false_alarms() == [True] * CPIS


def test_a_run_that_starts_over_keeps_the_latest_setting(replay):
    replay.chain.set_pfa(0.1, 5)
    assert replay.false_alarms() == [False] * 5 + [True] * (CPIS - 5)
    assert replay.false_alarms() == [True] * CPIS


def test_earlier_runs_do_not_put_off_a_change(replay):
    replay.chain.set_pfa(0.1, 1000)
    for _ in range(3):
        replay.false_alarms()
    assert replay.chain.set_pfa(0.01, CPIS) == CPIS


@pytest.mark.parametrize("lanes", [2, 3])
def test_a_cpi_that_one_run_dropped_takes_its_turn_in_the_next(lanes):
    samples, cpi = noise((10 * 8 * 256,)), 8 * 256
    source = blocks.vector_source_c(samples[:-cpi], tags=[time_tag(0, 0, cpi / 1e7)])
    late = blocks.throttle(8, 1e6)  # so that the mergers look before a sample has come
    bench, devices = Bench(), gpuradar.choose_lanes("cpu", ["cpu"] * lanes)
    bench.graph.connect(source, late)
    radar = gpuradar.Radar(RADAR | {"clutter_map": {}})
    chain = gpuradar.Chain(bench.graph, radar, late, devices)
    for framer in chain.framers:
        framer.set_time_origin(0.0)
    sink = bench.reports(chain.plots.block)
    bench.run()
    assert sink.take().headers["cpi"].tolist() == list(range(1, 10))
    source.set_data(samples, [time_tag(0, 0)])
    bench.run()
    assert sink.take().headers["cpi"].tolist() == list(range(10))


class Dam(gr.sync_block):
    """A sink of rows that takes none until it is opened, so that the rings before it fill."""

    def __init__(self, cells):
        super().__init__("dam", [(np.complex64, cells)], None)
        self.opened, self.rows = threading.Event(), []

    def work(self, inputs, _):
        if not self.opened.wait(0.002):
            return 0
        self.rows.append(inputs[0].copy())
        return len(inputs[0])


def unlock_with_full_rings(bench, last):
    """Runs to the end, with lock() and unlock() once nothing moves. Returns the rows from last."""
    dam = bench.then(last, Dam(X.shape[-1]))
    bench.graph.start()
    written = 0
    while written == 0 or written != last.nitems_written(0):
        written = last.nitems_written(0)
        time.sleep(0.1)
    bench.graph.lock()
    bench.graph.unlock()
    dam.opened.set()
    bench.graph.wait()
    return np.concatenate(dam.rows)


def test_unlock_loses_cpis_in_flight_but_mixes_none_up(transport, small_rings):
    bench, pulses, cpis = Bench(), pulses_of(X), 700
    source = bench.repeat(X, pulses, cpis, as_samples=True, backend="cpu")
    framer = bench.then(source, gpuradar.pulse_framer(pulses, cpis=cpis, backend=transport))
    mti = bench.then(framer, gpuradar.mti(pulses, 2, backend=transport))
    made = unlock_with_full_rings(bench, mti).reshape(-1, 7, 256)

    totals = framer.totals()
    assert totals.cpis_dropped > 0 and totals.cpis + totals.cpis_dropped == cpis
    before = np.arange(100)
    expected = reference.mti(X, (1, -1))[:, 0]
    kept = np.isclose(made[:100], expected[before % 7], atol=1e-5).all((1, 2)).cumprod().sum()
    indices = np.r_[before[:kept], np.arange(cpis - len(made) + kept, cpis)]
    assert reference.relative_error(made, expected[indices % 7]) < 1e-6
