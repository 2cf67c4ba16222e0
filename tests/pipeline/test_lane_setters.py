# SPDX-License-Identifier: GPL-3.0-or-later
"""A change reaches every lane at one CPI."""

import time

import numpy as np
import pytest
from gnuradio import gpuradar, gr
from gnuradio.gpuradar.gpuradar_python import _NEXT_CPI as NEXT_CPI
from harness import Bench, noise

PULSES, SAMPLES = 8, 256
RADAR = {
    "radar": {"sample_rate": 1e7, "prf": 1e3, "pulses_per_cpi": PULSES, "samples_per_pulse": 256},
    "waveform": {"duration": 2e-6, "bandwidth": 8e6},
    "cfar": {"pfa": 1e-9, "multiplier": "textbook"},
}
SPLITS = pytest.mark.parametrize("split", ["cpi", "range"])


class Valve(gr.sync_block):
    """A source that repeats one CPI of noise, as many times as it has been allowed."""

    def __init__(self):
        super().__init__("valve", None, [np.complex64])
        self.samples, self.cpis, self.closed = noise((PULSES * SAMPLES,)), 0, False

    def work(self, _, outputs):
        closed, first = self.closed, self.nitems_written(0)
        count = min(len(outputs[0]), self.cpis * len(self.samples) - first)
        if count == 0:
            time.sleep(0.005)
            return -1 if closed else 0
        outputs[0][:count] = self.samples.take(np.arange(first, first + count), mode="wrap")
        return count


def reports_with(change, backend, count, split, before=7, cpis=20):
    """Makes a change once `before` CPIs are through. Returns its result, and the reports."""
    bench, valve = Bench(), Valve()
    lanes = gpuradar.choose_lanes(backend, [0 if backend == "cuda" else "cpu"] * count)
    chain = gpuradar.Chain(bench.graph, gpuradar.Radar(RADAR), valve, lanes, split)
    sink = bench.reports(chain.detections.block)
    bench.reports(chain.plots.block)
    valve.cpis = before
    bench.graph.start()
    try:
        while sink.totals().cpis < before:
            time.sleep(0.005)
        result = change(chain)
    finally:
        valve.cpis, valve.closed = cpis, True
        bench.graph.wait()
    return result, sink.take()


@SPLITS
@pytest.mark.parametrize("stated", [NEXT_CPI, 7, 12])
def test_a_pfa_holds_from_one_cpi_on_every_lane(backend, split, stated):
    at, reports = reports_with(lambda chain: chain.set_pfa(0.1, stated), backend, 3, split)
    assert at == (7 if stated == NEXT_CPI else stated)
    found = reports.headers["found"]
    assert found[-1] > 50
    assert found.tolist() == [0] * at + [found[-1]] * (20 - at)


@SPLITS
def test_a_waveform_holds_from_one_cpi_on_every_lane(backend, split):
    def change(chain):
        chain.set_pfa(0.1, 7)
        return chain.set_waveform(gpuradar.waveform.lfm(2e-6, -8e6), 9)

    at, reports = reports_with(change, backend, 3, split)
    cells = [reports.records["range_cell"][reports.records["cpi"] == n].tolist() for n in range(20)]
    assert cells[at - 1] not in ([], cells[at])
    assert cells[at:] == [cells[at]] * (20 - at)


@pytest.mark.parametrize("lanes", [1, 3])
def test_a_waveform_cannot_change_before_cfar_is_free_to_follow_it(lanes):
    def change(chain):
        down = gpuradar.waveform.lfm(2e-6, -8e6)
        chain.set_pfa(0.1, 15)
        with pytest.raises(ValueError, match="at_cpi is 10, but must be 15 or later"):
            chain.set_waveform(down, 10)
        return chain.set_waveform(down)

    assert reports_with(change, "cpu", lanes, "cpi")[0] == 15


def test_a_cpi_that_one_lane_has_begun_changes_none(backend):
    def change(chain):
        # Of three lanes, the first is at CPI 6 and would accept; the second has had CPI 7.
        with pytest.raises(ValueError, match="at_cpi is 7, but must be 8 or later"):
            chain.set_pfa(0.1, 7)

    _, reports = reports_with(change, backend, 3, "cpi", before=8)
    assert reports.headers["found"].tolist() == [0] * 20


def test_a_refused_value_changes_none(backend):
    def change(chain):
        with pytest.raises(ValueError, match="pfa"):
            chain.set_pfa(2.0)

    _, reports = reports_with(change, backend, 3, "cpi")
    assert reports.headers["found"].tolist() == [0] * 20
