# SPDX-License-Identifier: GPL-3.0-or-later
"""A new waveform is one change of every stage that it bears on."""

import threading
import time

import numpy as np
import pytest
from gnuradio import blocks, gpuradar
from harness import RATE, Bench, noise, pulses_of

NARROW, WIDE = gpuradar.waveform.lfm(20e-6, 8e6), gpuradar.waveform.lfm(20e-6, 1e6)
X = noise((1, 1, 8, 512))
RADAR = {
    "radar": {"sample_rate": RATE, "prf": 100, "pulses_per_cpi": 8, "samples_per_pulse": 512},
    "waveform": {"duration": 20e-6, "bandwidth": 8e6},
    "cfar": {"pfa": 0.02},
}


def by_hand(bench, source, waveform, backend, between=None):
    """Returns the compression, and the sinks of detections and plots."""
    pulses = source.output_layout()
    compression = bench.then(source, gpuradar.pulse_compression(pulses, waveform, backend=backend))
    mtd = gpuradar.mtd(compression.output_layout(), backend=backend)
    bench.graph.connect(compression, *([between(compression)] if between else []), mtd)
    cfar = bench.then(mtd, gpuradar.cfar(mtd.output_layout(), pfa=0.02, backend=backend))
    plots = bench.then(cfar, gpuradar.plot_extractor(cfar.output_layout(), backend="cpu"))
    return compression, bench.reports(cfar), bench.reports(plots)


def per_cpi(reports, field):
    return [
        reports.records[field][reports.records["cpi"] == n].tolist() for n in reports.headers["cpi"]
    ]


def fixed(waveform, backend, x=X):
    """The thresholds and the plots' cells that a chain made for the waveform gives."""
    bench = Bench()
    _, found, plots = by_hand(
        bench, bench.repeat(x, pulses_of(x), backend=backend), waveform, backend
    )
    bench.run()
    return per_cpi(found.take(), "threshold")[0], per_cpi(plots.take(), "range_cell")[0]


def stock_copy(block):
    return blocks.copy(block.output_layout().item_size)


@pytest.mark.parametrize("between", [None, stock_copy], ids=["direct", "stock block"])
def test_a_hand_drawn_cfar_and_plot_extractor_follow_the_compression(backend, between):
    x, bench = X.copy(), Bench()
    x[..., 100:300] += 30 * np.array(WIDE.samples(RATE), np.complex64)
    source = bench.repeat(x, pulses_of(x), 9, backend=backend)
    compression, found, plots = by_hand(bench, source, NARROW, backend, between)
    assert (compression.set_waveform(WIDE, 3), compression.set_waveform(NARROW, 7)) == (3, 7)
    bench.run()
    narrow, wide = fixed(NARROW, backend, x), fixed(WIDE, backend, x)
    got = zip(per_cpi(found.take(), "threshold"), per_cpi(plots.take(), "range_cell"), strict=True)
    assert list(got) == [narrow] * 3 + [wide] * 4 + [narrow] * 2
    assert pytest.approx(100, abs=1) in wide[1]


@pytest.mark.parametrize("lanes", [1, 3])
def test_under_load_every_stage_changes_at_the_cpi_that_is_returned(backend, lanes):
    bench, radar = Bench(), gpuradar.Radar(RADAR)
    source = bench.repeat(X, radar.pulses, 0, as_samples=True, backend="cpu")
    devices = gpuradar.choose_lanes(backend, [0 if backend == "cuda" else "cpu"] * lanes)
    chain = gpuradar.Chain(bench.graph, radar, source, devices)
    sink, changes = bench.reports(chain.detections.block), [(0, NARROW)]
    bench.reports(chain.plots.block)
    counts = {id(pulse): len(fixed(pulse, backend)[0]) for pulse in (NARROW, WIDE)}
    assert len(set(counts.values())) == 2
    bench.graph.start()
    try:
        for pulse in (WIDE, NARROW, WIDE, None):
            while sink.totals().cpis <= changes[-1][0]:
                time.sleep(0.001)
            if pulse:
                changes.append((chain.set_waveform(pulse), pulse))
    finally:
        source.finish()
        bench.graph.wait()
    found = sink.take().headers["found"]
    expected = np.empty_like(found)
    for cpi, pulse in changes:
        expected[cpi:] = counts[id(pulse)]
    assert found.tolist() == expected.tolist()


def simulated(bench, cpis):
    pulses = pulses_of(X)
    scene = gpuradar.scene(
        targets=[gpuradar.target(range_m=1500, rcs_m2=1.0)],
        equation=gpuradar.radar_equation(peak_power_w=1.0, antenna_gain_db=20),
    )
    source = gpuradar.simulator(pulses, NARROW, scene, cpis=cpis, backend="cpu")
    return source, bench.then(source, gpuradar.pulse_framer(pulses, backend="cpu"))


def test_the_truth_has_the_waveform_of_its_own_cpi():
    bench = Bench()
    source, framer = simulated(bench, 8)
    bench.tap(framer)
    source.set_waveform(gpuradar.waveform.lfm(2e-6, 8e6), 2)
    source.set_waveform(NARROW, 5)

    def gains():
        return [round(source.truth(n)[0].snr_db - source.truth(0)[0].snr_db) for n in range(9)]

    assert gains() == [0, 0, -10, -10, -10, 0, 0, 0, 0]
    bench.run()
    source.set_waveform(gpuradar.waveform.lfm(0.2e-6, 8e6))
    assert gains() == [0, 0, -10, -10, -10, 0, 0, 0, -20]


def test_if_one_block_refuses_a_change_none_makes_it():
    bench = Bench()
    source, framer = simulated(bench, 4)
    compression, *_ = by_hand(bench, framer, NARROW, "cpu")
    before, too_long = source.truth(3)[0].snr_db, gpuradar.waveform.lfm(30e-6, 8e6)
    with pytest.raises(ValueError, match="max_length allows"):
        gpuradar.change_together(lambda: [b.set_waveform(too_long) for b in (source, compression)])
    assert source.truth(3)[0].snr_db == before

    compression.set_waveform(NARROW, 3)
    short = gpuradar.waveform.lfm(2e-6, 8e6)
    at = gpuradar.change_together(lambda: [b.set_waveform(short) for b in (source, compression)])
    assert at == 3
    assert [round(source.truth(n)[0].snr_db - before) for n in (2, 3)] == [0, -10]


def test_threads_take_turns_at_changes():
    cfar = gpuradar.cfar(pulses_of(X).as_map(), multiplier="textbook", backend="cpu")

    def change(pfa):
        for _ in range(50):
            gpuradar.change_together(lambda: [cfar.set_pfa(0.5), cfar.set_pfa(pfa)])

    threads = [threading.Thread(target=change, args=(1e-3,)) for _ in range(3)]
    for each in threads:
        each.start()
    for each in threads:
        each.join()
    alike = gpuradar.cfar(pulses_of(X).as_map(), pfa=1e-3, multiplier="textbook", backend="cpu")
    assert cfar.multiplier(0, 100) == alike.multiplier(0, 100)
