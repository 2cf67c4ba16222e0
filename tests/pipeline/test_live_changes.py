# SPDX-License-Identifier: GPL-3.0-or-later
"""Settings changed while the flowgraph runs."""

import threading
import time
from contextlib import contextmanager

import numpy as np
import pytest
import reference
from gnuradio import gpuradar, gr
from harness import RATE, Bench
from scenes import PULSES, Outcome, describe, errors, target, truth_of

HELD_AT, CHANGE_AT, CPIS = 4, 21, 40


class Gate(gr.sync_block):
    """Holds the stream at a sample until it is opened, so that no test races the flowgraph."""

    def __init__(self, channels, samples):
        super().__init__("gate", [np.complex64] * channels, [np.complex64] * channels)
        self.samples, self.opened = samples, threading.Event()

    def work(self, inputs, outputs):
        count, left = len(outputs[0]), self.samples - self.nitems_read(0)
        if left > 0:
            count = min(count, left)
        else:
            self.opened.wait()
        for given, made in zip(inputs, outputs, strict=True):
            made[:count] = given[:count]
        return count


class LiveRadar:
    def __init__(self, description, devices):
        radar, bench = gpuradar.Radar(description), Bench()
        self.graph, self.simulator = bench.graph, radar.source()
        self.gate = Gate(radar.pulses.channels, HELD_AT * PULSES * radar.pulses.cells)
        bench.then(self.simulator, self.gate)
        self.chain = gpuradar.Chain(self.graph, radar, self.gate, devices, max_length=100)
        self.sinks = [bench.reports(s.block) for s in (self.chain.detections, self.chain.plots)]

    @contextmanager
    def held(self):
        """Runs, with the body executed once the first CPIs' plots are out."""
        self.graph.start()
        try:
            deadline = time.monotonic() + 30
            while self.sinks[1].totals().cpis < HELD_AT:
                assert time.monotonic() < deadline
                time.sleep(0.005)
            yield
        finally:
            self.gate.opened.set()
            self.graph.wait()

    def outcome(self):
        truth = truth_of(self.simulator, CPIS, self.chain.plots.layout)
        return Outcome(*(sink.take().records for sink in self.sinks), truth, {})


@pytest.fixture(params=[1, 2], ids=["one lane", "two lanes"])
def lanes(request, backend):
    return [gpuradar.Lane(backend=backend, lane=lane) for lane in range(request.param)]


def test_transmitter_and_receiver_switch_waveform_together(lanes):
    radar = LiveRadar(describe([target(100.3, 5, 50)], CPIS), lanes)
    longer_and_down = gpuradar.waveform.lfm(10e-6, -3e6)
    with radar.held():
        assert radar.simulator.set_waveform(longer_and_down, CHANGE_AT) == CHANGE_AT
        assert radar.chain.set_waveform(longer_and_down, CHANGE_AT) == CHANGE_AT
    outcome = radar.outcome()
    assert np.abs(errors(outcome, "range_cell")).max() < 0.1
    assert np.ptp(10 * np.log10(outcome.plots["power"])) < 1.5


@pytest.mark.parametrize("side", ["simulator", "chain"])
def test_if_one_side_switches_alone_the_target_is_lost_at_that_very_cpi(lanes, side):
    radar = LiveRadar(describe([target(100.3, 5, 30)], CPIS), lanes)
    with radar.held():
        getattr(radar, side).set_waveform(gpuradar.waveform.lfm(10e-6, -3e6), CHANGE_AT)
    assert list(radar.outcome().plots["cpi"]) == [*range(CHANGE_AT)]


def test_the_false_alarm_rate_follows_a_waveform_that_correlates_the_cells_more(lanes):
    radar = LiveRadar(describe([], CPIS, cfar={"kind": "ca", "pfa": 1e-2}), lanes)
    with radar.held():
        radar.chain.set_waveform(gpuradar.waveform.lfm(10e-6, RATE / 4), CHANGE_AT)
    alarms = np.bincount(radar.outcome().detections["cpi"]) / (1e-2 * PULSES * 285)
    assert alarms[:CHANGE_AT].mean() == pytest.approx(1, abs=0.15)
    assert alarms[CHANGE_AT:].mean() == pytest.approx(1, abs=0.15)


def test_the_pfa_changes_at_the_stated_cpi(lanes):
    radar = LiveRadar(describe([], CPIS), lanes)
    with radar.held():
        assert radar.chain.set_pfa(1e-2, CHANGE_AT) == CHANGE_AT
    alarms = np.bincount(radar.outcome().detections["cpi"]) / (1e-2 * PULSES * 285)
    assert not alarms[:CHANGE_AT].any() and alarms[CHANGE_AT:].min() > 0.5
    assert alarms[CHANGE_AT:].mean() == pytest.approx(1, abs=0.15)


def two_bearings():
    targets = [target(60, 5, 30, azimuth_deg=0), target(200, 5, 30, azimuth_deg=30)]
    beam = {"spacing": 0.05, "angles_deg": [0]}  # its null is at the other target
    return describe(targets, CPIS, {"channels": 4}, beamformer=beam)


def test_new_weights_steer_the_beam_at_the_stated_cpi(lanes):
    radar = LiveRadar(two_bearings(), lanes)
    with radar.held():
        assert (
            radar.chain.set_weights(reference.line_array_weights(4, 0.5, 30), CHANGE_AT)
            == CHANGE_AT
        )
    plots = radar.outcome().plots
    assert list(plots["cpi"]) == [*range(CPIS)]
    assert list(plots["range_cell"] > 130) == [cpi >= CHANGE_AT for cpi in range(CPIS)]


@pytest.mark.parametrize("late", [0, HELD_AT - 2, HELD_AT - 1])
def test_a_cpi_that_has_begun_is_refused_and_nothing_changes(lanes, late):
    radar, other = LiveRadar(two_bearings(), lanes), gpuradar.waveform.lfm(10e-6, -3e6)
    changes = [
        (radar.simulator.set_waveform, other),
        (radar.chain.set_waveform, other),
        (radar.chain.set_pfa, 1e-2),
        (radar.chain.set_weights, reference.line_array_weights(4, 0.5, 30)),
    ]
    with radar.held():
        for setter, value in changes:
            with pytest.raises(ValueError, match=rf"at_cpi is {late}, but must be \d+ or later"):
                setter(value, late)
    plots = radar.outcome().plots
    assert list(plots["cpi"]) == [*range(CPIS)] and (np.abs(plots["range_cell"] - 60) < 1).all()
