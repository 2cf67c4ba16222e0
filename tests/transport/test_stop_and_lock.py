# SPDX-License-Identifier: GPL-3.0-or-later
"""Across stop() and lock(), every CPI is processed or counted, and ranges stay right."""

import time

import numpy as np
import pytest
from gnuradio import blocks, filter, gpuradar, gr
from harness import RATE, Bench, noise

PULSES, SAMPLES, CELL, CPIS = 4, 250, 100, 1500
RADAR = {
    "radar": {
        "sample_rate": RATE,
        "prf": 1e3,
        "pulses_per_cpi": PULSES,
        "samples_per_pulse": SAMPLES,
    },
    "waveform": {"duration": 2e-6, "bandwidth": 8e6},
    "cfar": {"pfa": 1e-12, "multiplier": "textbook"},
}
HOW = pytest.mark.parametrize("how", ["stop", "lock"])
pytestmark = pytest.mark.usefixtures("small_rings")


def samples(cpis, seed=0):
    x = noise((cpis * PULSES, SAMPLES), seed)
    x[:, CELL : CELL + 20] += 10 * np.exp(1j * np.pi * 0.04 * (np.arange(20) - 9.5) ** 2)
    return x.ravel()


@pytest.fixture(scope="module")
def capture(tmp_path_factory):
    path = tmp_path_factory.mktemp("capture") / "samples"
    samples(CPIS).tofile(path)
    return str(path)


class Brake(gr.sync_block):
    """A sink of plots that takes only as many as it is allowed, so that the rings fill."""

    def __init__(self, size):
        super().__init__("brake", [(np.uint8, size)], None)
        self.allowed, self.taken = 0, 0

    def work(self, inputs, _):
        count = min(len(inputs[0]), self.allowed - self.taken)
        time.sleep(0 if count else 0.002)
        self.taken += count
        return count


class Graph:
    def __init__(self, *front, lanes=1, split="cpi", backend="cpu"):
        bench = Bench()
        self.graph = bench.graph
        if len(front) > 1:
            self.graph.connect(*front)
        devices = gpuradar.choose_lanes(backend, [0 if backend == "cuda" else "cpu"] * lanes)
        self.chain = gpuradar.Chain(self.graph, gpuradar.Radar(RADAR), front[-1], devices, split)
        self.sink = bench.reports(self.chain.plots.block)
        self.brake = bench.then(self.chain.plots.block, Brake(self.chain.plots.layout.item_size))

    def advance(self, cpis=20):
        """Waits until the brake has taken so many more, and the sink is no further behind."""
        self.brake.allowed += cpis
        deadline = time.monotonic() + 60
        while min(self.brake.taken, self.sink.totals().cpis) < self.brake.allowed:
            assert time.monotonic() < deadline and not gpuradar.take_faults()
            time.sleep(0.002)

    def restart(self, how, meanwhile=lambda: None):
        if how == "stop":
            self.graph.stop()
            self.graph.wait()
            meanwhile()
            self.graph.start()
        else:
            self.graph.lock()
            meanwhile()
            self.graph.unlock()

    def run(self, how, times=2, meanwhile=lambda: None):
        self.graph.start()
        try:
            for _ in range(times):
                self.advance()
                self.restart(how, meanwhile)
        finally:
            self.brake.allowed = 2**62
            self.graph.wait()
        return self.sink.take()


def assert_in_place(plots, cell=CELL):
    assert len(plots.records) == len(plots.headers)
    assert plots.records["range_cell"] == pytest.approx(cell, abs=0.25)


@HOW
@pytest.mark.parametrize(("lanes", "split"), [(1, "cpi"), (3, "cpi"), (2, "range")])
def test_every_cpi_reaches_all_sinks_or_is_counted(transport, how, lanes, split):
    cpis, pulses = 4000, gpuradar.Radar(RADAR).pulses
    data = samples(4).reshape(4, 1, PULSES, SAMPLES)
    source = gpuradar.repeat_source(pulses, data, cpis, as_samples=True, backend="cpu")
    radar = Graph(source, lanes=lanes, split=split, backend=transport)
    plots = radar.run(how)
    assert gpuradar.take_faults() == []
    assert radar.chain.cpis_dropped > 0
    assert radar.brake.taken + radar.chain.cpis_dropped == cpis
    assert (np.diff(plots.headers["cpi"].astype(int)) > 0).all()
    assert_in_place(plots)


def test_the_count_is_whole_after_a_last_stop(capture):
    source = blocks.file_source(8, capture)
    radar = Graph(source)
    radar.graph.start()
    radar.advance()
    radar.graph.stop()
    radar.graph.wait()
    given = source.nitems_written(0) // (PULSES * SAMPLES)
    assert (radar.chain.framers[0].totals().cpis, radar.chain.cpis_dropped) == (20, given - 20)


def test_unlock_does_not_replay_a_source_that_had_given_its_last_sample():
    data = samples(30).reshape(30, 1, PULSES, SAMPLES)
    pulses = gpuradar.Radar(RADAR).pulses
    source = gpuradar.repeat_source(pulses, data, 30, as_samples=True, backend="cpu")
    radar = Graph(source)
    radar.graph.start()
    radar.advance()
    while source.nitems_written(0) < data.size:
        time.sleep(0.002)
    radar.restart("lock")
    radar.brake.allowed = 2**62
    radar.graph.wait()
    assert (radar.brake.taken, radar.chain.cpis_dropped) == (20, 10)


FRONTS = {
    "direct": (lambda: [], CELL),
    "throttled": (lambda: [blocks.throttle(8, 1e9)], CELL),
    "filtered": (lambda: [filter.fir_filter_ccf(1, [0, 0, 0, 1, 0, 0, 0])], CELL + 3),
}


@HOW
@pytest.mark.parametrize("front", FRONTS)
def test_range_survives_behind_a_stock_file_source(capture, how, front):
    between, cell = FRONTS[front]
    radar = Graph(blocks.file_source(8, capture), *between())
    plots = radar.run(how)
    assert gpuradar.take_faults() == []
    assert_in_place(plots, cell)
    assert plots.headers["cpi"][-1] == CPIS - 1
    assert radar.brake.taken + radar.chain.cpis_dropped == CPIS


def test_a_rewound_file_starts_over(capture):
    source = blocks.file_source(8, capture)
    plots = Graph(source).run("stop", 1, lambda: source.seek(0, 0))
    assert gpuradar.take_faults() == []
    assert plots.headers["cpi"][-CPIS:].tolist() == [*range(CPIS)]
    assert_in_place(plots)


def test_another_file_starts_over_when_the_framer_is_told(capture, tmp_path):
    samples(50, seed=1).tofile(tmp_path / "other")
    source = blocks.file_source(8, capture)
    radar = Graph(source)

    def change_file():
        source.open(str(tmp_path / "other"), False)
        radar.chain.framers[0].start_over()

    plots = radar.run("stop", 1, change_file)
    assert plots.headers["cpi"][-50:].tolist() == [*range(50)]
    assert_in_place(plots)


@HOW
def test_it_is_a_fault_where_the_loss_cannot_be_counted(capture, how):
    both = blocks.add_cc()
    radar = Graph(blocks.file_source(8, capture), both)
    radar.graph.connect(blocks.null_source(8), (both, 1))
    plots = radar.run(how, 1)
    (fault,) = gpuradar.take_faults()
    assert "discarded samples, and no rx_time tag" in fault
    assert_in_place(plots)
