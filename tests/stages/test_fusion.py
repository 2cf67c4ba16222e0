# SPDX-License-Identifier: GPL-3.0-or-later
"""Fusion changes no result. On "cpu_staged" it has the GPU's threads and slots, but no kernel."""

import time

import numpy as np
import pytest
from gnuradio import blocks, gpuradar
from harness import Bench, chirp, noise, pulses_of
from small_recording import run_program, write_cube

KEYS = ["cpi", "channel", "doppler_bin", "range_cell"]


@pytest.fixture(params=["cpu_staged", pytest.param("cuda", marks=pytest.mark.gpu)])
def device(request):
    return request.param


def scene(pulses=32, cells=203, cpis=9, channels=2):
    """Profiles with a target at each end of range."""
    x = noise((cpis, channels, pulses, cells))
    x[..., [0, -1]] += 3 * np.exp(2j * np.pi * 0.3 * np.arange(pulses))[:, None]
    return x


class Line(Bench):
    def __init__(self, x, device, mtd=None, cfar=None, searched=None, cpis=None):
        super().__init__()
        profiles = pulses_of(x).as_profiles().searching(searched or x.shape[1])
        self.source = self.repeat(x, profiles, cpis, backend=device)
        self.mtd = self.then(self.source, gpuradar.mtd(profiles, **mtd or {}, backend=device))
        options = {"pfa": 1e-2, "multiplier": "textbook"} | (cfar or {})
        self.cfar = gpuradar.cfar(self.mtd.output_layout(), **options, backend=device)
        self.sink = self.reports(self.then(self.mtd, self.cfar))

    def results(self, fused):
        self.run()
        assert self.cfar.was_fused() == fused
        return self.sink.take()


def both_ways(monkeypatch, make):
    fused = make().results(True)
    monkeypatch.setenv("GR_CONF_GPURADAR_FUSION", "off")
    return fused, make().results(False)


def assert_same(fused, plain):
    """Apart from cells within rounding of their threshold."""
    assert np.array_equal(fused.headers[["cpi", "status"]], plain.headers[["cpi", "status"]])
    a, b = (r[r["power"] > 1.0001 * r["threshold"]] for r in (fused.records, plain.records))
    assert len(a) > 20 and np.array_equal(a[KEYS], b[KEYS])
    for field in ("power", "noise", "threshold", "neighbours", "ratios"):
        np.testing.assert_allclose(a[field], b[field], rtol=1e-4, atol=1e-4)


def window(kind, *cells):
    names = ("train_range", "guard_range", "train_doppler", "guard_doppler")
    return {"kind": kind, **dict(zip(names, cells, strict=True))}


@pytest.mark.parametrize(
    ("pulses", "cells", "mtd", "cfar"),
    [
        (32, 203, {}, {}),
        (32, 17, {}, window("so", 16, 3, 0, 0)),
        (50, 1111, {"bins": 64, "canceller_pulses": 2}, window("os", 12, 2, 0, 0)),
        (64, 96, {"bins": 128, "canceller_pulses": 3}, window("ca", 5, 1, 1, 1)),
        (256, 130, {"canceller_taps": [2.0]}, window("go", 8, 2, 4, 2)),
        (300, 75, {"bins": 512}, window("ca", 0, 1, 6, 1)),
        (32, 500, {"output": "complex"}, window("ca", 32, 6, 0, 0)),
    ],
)
def test_the_records_are_those_of_separate_kernels(monkeypatch, device, pulses, cells, mtd, cfar):
    x = scene(pulses, cells, cpis=3)
    assert_same(*both_ways(monkeypatch, lambda: Line(x, device, mtd, cfar)))


@pytest.mark.parametrize("channel", [0, 2])
def test_monopulse_nans_and_overflow_are_as_unfused(monkeypatch, small_rings, device, channel):
    x = scene(channels=3)
    x[4, channel, 7, 100] = np.nan
    x[6, 0, :, ::40] += 10 * np.exp(2j * np.pi * np.arange(32) ** 2 / 64)[:, None]
    fused, plain = both_ways(
        monkeypatch, lambda: Line(x, device, {"output": "complex"}, {"capacity": 100}, 1)
    )
    assert_same(fused, plain)
    assert np.flatnonzero(fused.headers["status"]).tolist() == [4, 6]
    assert np.isfinite(fused.records["ratios"]).all()


def test_a_setter_takes_effect_at_its_cpi(monkeypatch, device):
    def make():
        line = Line(scene(), device, cpis=40)
        line.cfar.set_pfa(0.1, 17)
        return line

    fused, plain = both_ways(monkeypatch, make)
    assert_same(fused, plain)
    assert np.flatnonzero(fused.headers["found"] > 500).tolist() == list(range(17, 40))


def test_stock_blocks_get_the_maps_and_thresholds_of_a_fused_pair(device):
    line = Line(scene(), device, cfar={"threshold": True})
    maps, thresholds = line.tap(line.mtd), line.tap(line.cfar, line.mtd.output_layout(), 1)
    found = line.results(True).records
    at = (found["cpi"], found["channel"], found["doppler_bin"] + 16, found["range_cell"])
    assert np.array_equal(maps()[at], found["power"])
    np.testing.assert_allclose(thresholds()[at], found["threshold"], rtol=1e-5)
    assert np.count_nonzero(maps() > thresholds() * 1.0001) <= len(found)


def test_a_probe_of_thresholds_shows_only_those_that_were_made(small_rings, device):
    x = scene(channels=1)
    line = Line(x, device, cfar={"threshold": True})
    every = line.tap(line.cfar, line.mtd.output_layout(), 1)
    line.run()
    busy = Line(x, device, cfar={"threshold": True}, cpis=0)
    probe = gpuradar.map_probe(busy.mtd.output_layout(), interval=0.01, backend=device)
    busy.graph.connect((busy.cfar, 1), probe)
    busy.graph.start()
    frames = {}
    while len(frames) < 8:
        if frame := probe.frame():
            frames[frame.cpi] = frame.power
        time.sleep(0.005)
    busy.source.finish()
    busy.graph.wait()
    for cpi, power in frames.items():
        assert np.array_equal(power, every()[cpi % len(x)])
    assert probe.frame().cpi == busy.sink.totals().cpis - 1


def test_what_a_stop_left_unreported_is_not_in_the_next_run(device):
    line = Line(scene(), device, cpis=0)
    first = Line(scene(), device).results(True)
    for _ in range(3):
        done = line.sink.totals().cpis
        line.graph.start()
        while line.sink.totals().cpis < done + 30:
            time.sleep(0.001)
        line.graph.stop()
        line.graph.wait()
    headers = line.sink.take().headers
    assert np.array_equal(headers["found"], first.headers["found"][headers["cpi"] % 9])


def test_a_mask_another_mtds_layout_or_a_block_between_leaves_them_apart(device):
    x = scene(channels=1)
    Line(x, device, cfar={"mask": True}).results(False)
    for hann, between in ((True, False), (False, True)):
        bench, profiles = Bench(), pulses_of(x).as_profiles()
        maps = gpuradar.mtd(profiles, backend=device).output_layout()
        last = bench.feed(x, gpuradar.mtd(profiles, "hann" if hann else "hamming", backend=device))
        if between:
            last = bench.then(last, blocks.copy(maps.item_size))
        cfar = bench.then(last, gpuradar.cfar(maps, backend=device))
        sink = bench.reports(cfar)
        bench.run()
        assert not cfar.was_fused() and sink.totals().found >= 2 * len(x)


def test_cpis_at_a_real_time_pace_give_the_same_plots_as_a_flood(device):
    """The framer's thread takes those through the chain."""
    tables = {
        "radar": {"sample_rate": 1e7, "prf": 3e3, "pulses_per_cpi": 32, "samples_per_pulse": 128},
        "waveform": {"duration": 2e-6, "bandwidth": 8e6},
        "cfar": {"pfa": 1e-2},
        "clutter_map": {"pfa": 1e-2},
    }
    radar, x = gpuradar.Radar(tables), noise((5, 1, 32, 128))

    def plots(paced):
        bench = Bench()
        source = gpuradar.repeat_source(radar.pulses, x, 24, True, paced, backend="cpu")
        chain = gpuradar.Chain(bench.graph, radar, source, [gpuradar.Lane(device)])
        chain.set_waveform(chirp(16), 11)
        sink = bench.reports(chain.plots.block)
        bench.run()
        return sink.take().records

    flood = plots(False)
    assert len(np.unique(flood["cpi"])) == 24 and flood.tobytes() == plots(True).tobytes()


def test_check_and_the_summary_say_what_is_fused(tmp_path, monkeypatch, capfd, backend):
    description = write_cube(tmp_path, mtd={"bins": 64})
    for setting in ("on", "off"):
        monkeypatch.setenv("GR_CONF_GPURADAR_FUSION", setting)
        fused = backend == "cuda" and setting == "on"
        run_program(description, "--check", "--backend", backend)
        assert ("MTD and CFAR" if fused else "nothing, as") in capfd.readouterr().out
        summary = run_program(description, "--force", "--backend", backend).summary
        assert summary["fused"] == (["mtd+cfar"] if fused else [])


def test_batches_with_many_records_repeat_as_their_samples_do(device):
    reports = Line(scene(cells=400), device, cpis=9 * 70).results(True)
    assert reports.headers["cpi"].tolist() == list(range(9 * 70))
    for field in ("channel", "doppler_bin", "range_cell", "power", "threshold"):
        laps = reports.records[field].reshape(70, -1)
        assert laps.shape[1] > 9 * 100 and (laps == laps[0]).all()
