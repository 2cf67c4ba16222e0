# SPDX-License-Identifier: GPL-3.0-or-later
"""[[cfar.ignore]]: zones that are neither searched nor trained on."""

import numpy as np
import pytest
import reference
from close_scene import assert_lanes_agree, assert_true_rate, checked
from gnuradio import gpuradar
from gnuradio.gpuradar.pipeline.cautions import warn_of_settings
from harness import Bench, as_mask, noise, pulses_of
from scenes import CELL_M, describe, target

BIN_HZ = 5000 / 32


def zone(cells=None, bins=None, **more):
    spans = {"range_m": (cells, CELL_M), "doppler_hz": (bins, BIN_HZ)}
    return {key: [step * at for at in span] for key, (span, step) in spans.items() if span} | more


def ignoring(*zones, **keys):
    return {"pfa": 1e-9, "ignore": list(zones), **keys}


@pytest.mark.parametrize("kind", ["ca", "go", "so", "os"])
@pytest.mark.parametrize("train_doppler", [0, 1])
def test_the_estimates_agree_with_the_reference(backend, kind, train_doppler):
    power = abs(noise((3, 2, 32, 90))) ** 2
    left_out = np.zeros(power.shape, bool)
    left_out[..., 14:20, 40:43] = True
    power[left_out] *= 1e6
    maps = pulses_of(power, prf=5000).as_map().ignoring([gpuradar.zone(**zone((40, 42), (-2, 3)))])
    window = (5, 1, train_doppler, 0)
    bench = Bench()
    cfar = gpuradar.cfar(maps, kind, 0.1, *window, backend=backend)
    sink = bench.reports(bench.feed(power, cfar))
    bench.run()
    reports = sink.take()
    found = reports.records
    assert set(reports.headers["cells_tested"]) == {(~left_out[0]).sum()}
    assert not as_mask(found, power.shape)[left_out].any()
    training = np.where(left_out, np.nan, power)
    expected = reference.cfar_noise(training, kind, (5, train_doppler), (1, 0))
    at = found["cpi"], found["channel"], found["doppler_bin"] + 16, found["range_cell"]
    assert np.count_nonzero((abs(at[2] - 16.5) < 4) & (abs(at[3] - 41) < 7)) > 10
    assert found["noise"] == pytest.approx(expected[at], rel=1e-6)


@pytest.mark.parametrize(
    "window", [{}, {"kind": "os"}, {"kind": "ca", "train_range": 6, "train_doppler": 2}]
)
def test_the_cells_beside_zones_keep_the_false_alarm_rate(backend, window):
    starts = range(30, 280, 40)
    zones = [zone((first, first + 9), (-10, 9)) for first in starts]
    described = describe([], 200, cfar=ignoring(*zones, pfa=1e-2, **window))
    results = gpuradar.process(described, backend=backend)
    beside = [first + cell for first in starts for cell in (*range(-8, 0), *range(10, 18))]
    assert_true_rate(results, range(-10, 10), beside, 1e-2)


def test_what_is_in_a_zone_neither_shows_nor_hides_its_neighbour(backend):
    targets = [target(100, 5, 45), target(110, 5, 30)]
    plain = gpuradar.process(describe(targets, 4), backend=backend).plots
    assert set(plain["range_cell"].round()) == {100}
    described = describe(targets, 4, cfar=ignoring(zone((96, 104))))
    zoned = gpuradar.process(described, backend=backend).plots
    assert list(zoned["range_cell"].round()) == [110] * 4


@pytest.mark.parametrize("snr_db", [50, 60, 80, 100])
@pytest.mark.parametrize(
    ("doppler_bin", "cfar"),
    [
        (5.4, ignoring(zone((100, 101), (5, 6)))),
        (5.4, ignoring(zone((90, 110), (2, 8)))),
        (5.4, ignoring(zone((97, 103)), kind="os")),
        (5.4, ignoring(zone(bins=(3, 8)), kind="ca")),
        (0.4, {"pfa": 1e-9, "min_speed_mps": 20}),
    ],
)
def test_the_sidelobes_of_what_is_not_searched_are_no_plots(backend, doppler_bin, cfar, snr_db):
    seen = [target(100.3, -9, snr_db - 20), target(250, 9, 25)]
    described = describe([target(100.3, doppler_bin, snr_db), *seen], 4, cfar=cfar)
    plots = gpuradar.process(described, backend=backend).plots
    at_every_speed = any("doppler_hz" not in each for each in cfar.get("ignore", ()))
    searched = [(250, 9)] if at_every_speed else [(100, -9), (250, 9)]
    assert [
        *zip(plots["range_cell"].round(), plots["doppler_bin"].round(), strict=True)
    ] == searched * 4


def test_the_slope_of_a_peak_in_a_zone_is_no_plot(backend):
    described = describe([target(100, 5, 30)], 2, cfar=ignoring(zone(bins=(5.1, 5.2))))
    results = gpuradar.process(described, backend=backend)
    assert {4, 6} == set(results.detections["doppler_bin"]) and not len(results.plots)


def test_doppler_folds_and_the_clutter_map_heeds_zones(backend):
    targets = [target(cell, 0, 40, start_time=0.1) for cell in (100, 200)]
    described = describe(targets, 20, mti={"pulses": 3}, clutter_map={"pfa": 1e-9})
    plain = gpuradar.process(described, backend=backend)
    described["cfar"] = ignoring(zone((10, 150), (29, 35)))
    zoned = gpuradar.process(described, backend=backend)
    assert set(plain.plots["range_cell"].round()) == {100, 200}
    assert set(zoned.plots["range_cell"].round()) == {200}
    assert plain.summary["cells_tested"] - zoned.summary["cells_tested"] == 141 * (20 * 7 + 19 * 5)


@pytest.mark.parametrize("antenna", [{"azimuth_deg": [0, 90, 180, 350]}, {"rpm": 1875}])
def test_a_zone_in_azimuth_follows_the_antenna(transport, antenna):
    plain = describe([target(100, 5, 30)], 10, antenna=antenna)
    every = gpuradar.process(plain, backend=transport).plots
    described = plain | {"cfar": ignoring(zone((50, 150), azimuth_deg=[300, 40]))}
    plots = gpuradar.process(described, backend=transport).plots
    outside = every[abs(every["azimuth_deg"] - 170) < 130]
    assert 0 < len(outside) < len(every) and list(plots["cpi"]) == list(outside["cpi"])


def test_each_beam_has_its_own_zones(backend):
    beams = {"spacing": 0.05, "angles_deg": [-10, 10]}
    cfar = ignoring({"azimuth_deg": [5, 15]})
    described = describe([target(100, 5, 30)], 3, {"channels": 2}, beamformer=beams, cfar=cfar)
    results = gpuradar.process(described, backend=backend)
    assert list(results.plots["channel"]) == [0] * 3
    assert results.summary["cells_tested"] == 3 * 32 * 300


def test_a_cw_radar_leaves_out_its_spur(backend):
    tones = np.exp(2j * np.pi * np.outer([1000, 1150], np.arange(2048)) / 8192)
    samples = (noise((2048,)) + [30, 1] @ tones).astype("c8")
    radar = {"mode": "cw", "sample_rate": 8192, "pulses_per_cpi": 512}
    cfar = ignoring({"doppler_hz": [930, 1070]}, kind="ca")
    described = {"radar": radar, "mtd": {"window": "blackman_harris"}, "cfar": cfar}
    plots = gpuradar.process(described, samples, backend=backend).plots
    assert plots["doppler_hz"] == pytest.approx([1150] * 4, abs=4)


@pytest.mark.parametrize("split", ["cpi", "range"])
def test_lanes_give_what_one_lane_gives(backend, split):
    described = describe(
        [target(100.3, -3.4, 70)], 6, cfar=ignoring(zone((95, 120), (-8, 2)), pfa=1e-2)
    )
    assert_lanes_agree(described, backend, split)


def test_only_a_zone_beyond_the_map_is_warned_of(capsys):
    radar = gpuradar.Radar(describe([], cfar=ignoring(zone((250, 900)), zone((400, 500)))))
    warn_of_settings(radar, radar.layouts["maps"])
    assert capsys.readouterr().err.count("ignores nothing") == 1


def test_check_names_the_zones():
    said = checked(describe([], cfar=ignoring({"range_m": [5, 60], "doppler_hz": [-1, 70]})))
    assert "5 to 60 m, -1 to 70 Hz" in said


@pytest.mark.parametrize(
    ("cfar", "words"),
    [
        (ignoring({}), "covers everything"),
        (ignoring(zone((0, 150)), zone((150, 400))), "cover everything"),
        (ignoring({"doppler_hz": [0, 5000]}), "cover everything"),
        (ignoring({"range_m": [9, 1]}), "with the lower one first"),
        (ignoring({"range_m": 9}), r"must be \[from, to\]"),
        (ignoring({"azimuth_deg": [0, 9]}), "nothing says where the beam points"),
        (ignoring(zone((1, 2)), spiky_clutter=True), "can't go with zones"),
        (ignoring(*[zone((1, 2))] * 33), "the number of zones is 33"),
    ],
)
def test_bad_zones_are_refused(cfar, words):
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.Radar(describe([], cfar=cfar))
