# SPDX-License-Identifier: GPL-3.0-or-later
"""Several lanes give what one gives."""

from functools import cache

import lane_scene as scene
import numpy as np
import pmt
import pytest
from formats import summary_of, table, tomllib
from gnuradio import blocks, gpuradar, gr
from gnuradio.gpuradar.app import local
from gnuradio.gpuradar.app.main import main
from gnuradio.gpuradar.reports import CLUTTER_MAP
from harness import Bench, noise, program, source_of, time_tag

RADAR = tomllib.loads(scene.DESCRIPTION)
CPIS = 17
CELL = ["cpi", "channel", "doppler_bin", "range_cell"]
COUNTS = ("cpis", "cpis_dropped", "cells_tested", "samples_left_over", "gaps", "samples_lost")
SPLITS = pytest.mark.parametrize("split", ["cpi", "range"])
GPUS = 0 if gpuradar.why_not_cuda() else len(gpuradar.cuda_devices())


def devices(transport, count):
    return [0 if transport == "cuda" else "cpu"] * count


def process(transport, count, split="cpi", x=None, radar=RADAR):
    x = scene.samples(CPIS) if x is None and "input" not in radar else x
    return gpuradar.process(
        radar, x, backend=transport, devices=devices(transport, count), split=split
    )


@cache
def one_lane(transport):
    return process(transport, 1)


def assert_identical(got, one):
    assert got.detections.tobytes() == one.detections.tobytes()
    assert got.plots.tobytes() == one.plots.tobytes()
    np.testing.assert_array_equal(got.maps, one.maps)


def assert_alike(got, one):
    """Up to rounding. Plots are compared in the CPIs where no marginal cell changed sides."""
    np.testing.assert_allclose(got.maps, one.maps, rtol=1e-4, atol=1e-4 * np.median(one.maps))
    sides = [dict(zip(r.detections[CELL].tolist(), r.detections, strict=True)) for r in (got, one)]
    marginal = sides[0].keys() ^ sides[1].keys()
    for cell in marginal:
        found = (sides[0] | sides[1])[cell]
        assert found["power"] < found["threshold"] * (1 + 1e-4)
    ours, theirs = ([cell for cell in side if cell not in marginal] for side in sides)
    assert ours == theirs
    for field in ("power", "threshold"):
        np.testing.assert_allclose(*([s[c][field] for c in ours] for s in sides), rtol=1e-4)

    unsettled = [cell[0] for cell in marginal]
    ours, theirs = (r.plots[~np.isin(r.plots["cpi"], unsettled)] for r in (got, one))
    assert len(theirs) > 0
    exact = ["cpi", "channel", "cells", "detector"]
    assert ours[exact].tolist() == theirs[exact].tolist()
    for field in ("range_cell", "doppler_bin", "snr_db", "azimuth_deg", "elevation_deg"):
        np.testing.assert_allclose(ours[field], theirs[field], atol=1e-3, err_msg=field)


def assert_same(got, one, exactly):
    assert [got.summary[key] for key in COUNTS] == [one.summary[key] for key in COUNTS]
    np.testing.assert_array_equal(got.maps_cpi, one.maps_cpi)
    (assert_identical if exactly else assert_alike)(got, one)


@SPLITS
@pytest.mark.parametrize("count", [2, 3, 5])
def test_lanes_give_the_detections_plots_and_maps_of_one(transport, count, split):
    got = process(transport, count, split)
    assert (got.summary["lanes"], got.summary["cpis"]) == (count, CPIS)
    assert_same(got, one_lane(transport), exactly=split == "cpi")


@SPLITS
def test_rings_that_wrap_all_the_time_change_nothing(transport, split, small_rings):
    assert_same(process(transport, 3, split), process(transport, 1), exactly=split == "cpi")


@pytest.mark.parametrize(("count", "seam"), list(zip((5, 3, 2), scene.SEAMS, strict=True)))
def test_a_target_on_a_seam_is_one_plot(transport, count, seam):
    got = process(transport, count, "range")
    assert {seam - 1, seam} <= set(got.detections["range_cell"][got.detections["snr_db"] > 18])
    plots = got.plots[(abs(got.plots["range_cell"] - seam) < 3) & (got.plots["snr_db"] > 15)]
    assert plots["cpi"].tolist() == list(range(CPIS))
    np.testing.assert_allclose(plots["range_cell"], seam - 0.5, atol=0.25)
    np.testing.assert_allclose(plots["azimuth_deg"], 0.3 / 0.5, atol=0.25)


@SPLITS
def test_the_clutter_map_sees_every_scan_in_order(transport, split):
    plots = process(transport, 3, split).plots
    plots = plots[(abs(plots["range_cell"] - scene.SLOW_CELL) < 2) & (plots["snr_db"] > 18)]
    assert plots["cpi"].tolist() == list(range(scene.SLOW_FROM, CPIS))
    assert set(plots["detector"]) == {CLUTTER_MAP}


@pytest.mark.parametrize("kind", ["ca", "so", "os"])
def test_slices_narrower_than_a_two_dimensional_window_agree(backend, kind):
    window = {"train_range": 20, "train_doppler": 1, "guard_doppler": 1, "multiplier": "textbook"}
    radar, x = RADAR | {"cfar": {"kind": kind, "pfa": 1e-3, **window}}, scene.samples(3)
    got, one = (process(backend, count, "range", x, radar) for count in (11, 1))
    assert_same(got, one, exactly=False)


@SPLITS
def test_a_nan_on_one_lane_drops_its_cpi_everywhere(transport, split):
    x = scene.samples(CPIS)
    x[0, 4 * scene.PULSES + 3, 5] = np.nan
    x[0, 8 * scene.PULSES, -5] = np.inf
    got = process(transport, 3, split, x)
    assert sorted(set(range(CPIS)) - set(got.plots["cpi"])) == [4, 8]
    assert_same(got, process(transport, 1, x=x), exactly=split == "cpi")


def recorded(folder, runs):
    return RADAR | {"input": {"path": str(scene.record(folder / "x", runs))}}


@SPLITS
def test_gaps_drop_the_same_cpis_on_any_number_of_lanes(transport, split, tmp_path):
    radar = recorded(tmp_path, [(0, 40), (41, 100), (150, 272)])
    got, one = (process(transport, count, split, radar=radar) for count in (3, 1))
    assert got.maps_cpi.tolist() == [0, 1, 3, 4, 5, *range(10, 17)]
    assert_same(got, one, exactly=split == "cpi")


def test_a_vast_gap_is_crossed_though_some_lanes_get_nothing_after_it(transport, tmp_path):
    far = 10**10
    radar = recorded(tmp_path, [(0, 32), (far * scene.PULSES, (far + 2) * scene.PULSES)])
    got, one = (process(transport, count, radar=radar) for count in (5, 1))
    assert got.maps_cpi.tolist() == [0, 1, far, far + 1]
    assert_same(got, one, exactly=True)


@pytest.mark.parametrize("cpis", [1, 2])
def test_there_may_be_fewer_cpis_than_lanes(transport, cpis):
    x = scene.samples(cpis)
    got = process(transport, 5, x=x)
    assert got.maps_cpi.tolist() == list(range(cpis))
    assert_same(got, process(transport, 1, x=x), exactly=True)


def test_a_lane_may_lose_many_cpis_in_a_row(transport, small_rings):
    tiny = {"sample_rate": 1e6, "prf": 1e6 / 32, "pulses_per_cpi": 1, "samples_per_pulse": 32}
    radar = gpuradar.Radar(
        {"radar": tiny, "waveform": {"kind": "rect", "duration": 1e-6}, "cfar": {"train_range": 4}}
    )
    cpis = 2400  # every odd one lacks a sample
    tags = [time_tag(63 * pair, 0, 64e-6 * pair) for pair in range(cpis // 2)]
    bench = Bench()
    source = source_of(noise((63 * cpis // 2,)), 8, tags=tags)
    lanes = gpuradar.choose_lanes(transport, devices(transport, 2))
    chain = gpuradar.Chain(bench.graph, radar, source, lanes)
    sink = bench.reports(chain.plots.block)
    bench.run()
    assert sink.take().headers["cpi"].tolist() == list(range(0, cpis, 2))
    assert chain.cpis_dropped == cpis // 2 - 1  # the last is left over


@pytest.mark.gpu
@SPLITS
@pytest.mark.parametrize("mixed", ["0,cpu,0", "cpu,0"])
def test_cpu_and_cuda_lanes_work_together(mixed, split):
    got = gpuradar.process(RADAR, scene.samples(CPIS), devices=mixed, split=split)
    assert set(got.summary["backend"].split("+")) == {"cpu", "cuda"}
    assert_same(got, one_lane("cuda"), exactly=False)


@pytest.mark.gpu
@pytest.mark.skipif(GPUS < 2, reason="needs two GPUs")
@SPLITS
@pytest.mark.parametrize("order", [1, -1])
def test_several_gpus_give_what_one_gives(split, order):
    cards = list(range(GPUS))[::order]
    got = gpuradar.process(RADAR, scene.samples(CPIS), devices=cards, split=split)
    one_model = len({card.name for card in gpuradar.cuda_devices()}) == 1
    assert_same(got, one_lane("cuda"), exactly=split == "cpi" and one_model)


@pytest.mark.gpu
@pytest.mark.skipif(GPUS < 2, reason="needs two GPUs")
def test_an_edge_between_two_gpus_carries_every_sample(small_rings):
    x, bench = noise((9, 2, 8, 100)), Bench()
    pulses = gpuradar.layout.pulses(1e6, 100.0, 8, 100, channels=2)
    first = bench.feed(x, gpuradar.cpi_merger([pulses], backend="cuda", device=0))
    taken = bench.tap(bench.then(first, gpuradar.cpi_merger([pulses], backend="cuda", device=1)))
    bench.run()
    np.testing.assert_array_equal(taken(), x)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--devices", "cpu,99"], "CUDA device 99 can't be used"),
        (["--devices", "cpu,,cpu"], "a CUDA device's number or cpu"),
        (["--devices", "0", "--backend", "cpu"], "write cpu for each lane"),
        (["--devices", ",".join(["cpu"] * 65)], "64 at most"),
    ],
)
def test_devices_that_cant_be_used_are_refused(flags, words, tmp_path):
    done = program("radar_flowgraph.py", *flags, "--out", tmp_path / "out")
    assert done.returncode == 2
    assert words in done.stderr
    assert not (tmp_path / "out").exists()


@pytest.mark.gpu
def test_a_missing_device_is_refused_with_those_that_exist():
    with pytest.raises(gpuradar.InputError) as refusal:
        gpuradar.choose_lanes("cuda", [GPUS])
    assert all(card.name in str(refusal.value) for card in gpuradar.cuda_devices())


def test_fmcw_cant_be_split_by_range():
    sweeps = {"sample_rate": 1e6, "prf": 1e3, "pulses_per_cpi": 4, "samples_per_pulse": 128}
    radar = {"radar": sweeps | {"mode": "fmcw"}, "waveform": {"duration": 1e-3, "bandwidth": 1e8}}
    with pytest.raises(gpuradar.InputError, match="split by cpi"):
        process("cpu", 2, "range", noise((4, 128)), radar)


class Corrupter(gr.sync_block):
    """Passes rows on, but tags one CPI with a wrong layout, which fails the block after it."""

    def __init__(self, stream, nth):
        row = [(np.uint8, stream.item_size)]
        super().__init__("corrupter", row, row)
        self.offset = nth * stream.rows

    def work(self, inputs, outputs):
        count = len(outputs[0])
        outputs[0][:] = inputs[0][:count]
        if 0 <= self.offset - self.nitems_written(0) < count:
            wrong = pmt.make_tuple(pmt.from_uint64(0), pmt.from_uint64(0), pmt.from_double(0))
            self.add_item_tag(0, self.offset, pmt.intern("gpuradar_cpi"), wrong)
        return count


@SPLITS
def test_a_lane_that_fails_ends_the_run_with_the_finished_cpis(
    transport, split, tmp_path, monkeypatch, capsys, small_rings
):
    class FailingRun(local.Run):
        def __init__(self, radar, _, *rest, **more):
            super().__init__(
                radar, gpuradar.choose_lanes(transport, devices(transport, 3)), *rest, **more
            )
            before, after = self.chain.framers[1], self.chain.stages["ddc"][1]
            self.corrupter = Corrupter(before.output_layout(), nth=4)
            self.graph.disconnect(before, after)
            self.graph.connect(before, self.corrupter, after)

    monkeypatch.setattr(local, "Run", FailingRun)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    (tmp_path / "radar.toml").write_text(scene.DESCRIPTION + "[simulation]\ncpis = 0\n")
    flags = [tmp_path / "radar.toml", "--split", split, "--out", tmp_path, "--no-picture"]
    assert main([str(flag) for flag in flags]) == 1
    assert "error: ddc" in capsys.readouterr().err

    summary = summary_of(tmp_path)
    rows = table(tmp_path / "detections.csv")
    failed_at = 1 + 4 * 3 if split == "cpi" else 4
    assert len(summary["faults"]) == 1
    assert summary["cpis"] >= failed_at
    assert len(rows) == summary["detections"]
    assert failed_at - 1 in rows["cpi"]
    assert failed_at not in rows["cpi"]


@pytest.mark.parametrize("count", [2, 3])
def test_a_stock_block_that_ends_the_maps_ends_a_clutter_map_chain_with_no_fault(count):
    sizes = {"sample_rate": 1e7, "carrier_frequency": 3e9, "prf": 5000, "pulses_per_cpi": 16}
    described = {
        "radar": sizes | {"samples_per_pulse": 256},
        "waveform": {"duration": 2e-6, "bandwidth": 8e6},
        "clutter_map": {},
        "simulation": {"cpis": 0},
    }
    for _ in range(10):  # where each lane ends is up to the threads
        bench, radar = Bench(), gpuradar.Radar(described)
        lanes = gpuradar.choose_lanes("cpu", ["cpu"] * count)
        chain = gpuradar.Chain(bench.graph, radar, radar.source(), lanes)
        sink, size = bench.reports(chain.plots.block), chain.maps.layout.item_size
        bench.graph.connect(*chain.maps.ports, blocks.head(size, 1600), blocks.null_sink(size))
        bench.run()
        cpis = sink.take().headers["cpi"].tolist()
        assert cpis and cpis == list(range(len(cpis)))
