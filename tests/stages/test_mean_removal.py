# SPDX-License-Identifier: GPL-3.0-or-later
"""[mti] remove_mean: slow targets beside still ones."""

import pytest
import reference
from close_scene import assert_lanes_agree, assert_true_rate, checked
from gnuradio import gpuradar
from harness import noise, pulses_of, through
from scenes import describe, target

MEAN = {"remove_mean": True}
LONG = {"pulses_per_cpi": 128, "samples_per_pulse": 192}


@pytest.mark.parametrize(("window", "bins"), [("hamming", 32), ("rect", 45)])
def test_it_agrees_with_the_reference(transport, window, bins):
    x = noise((5, 2, 32, 70)) + 100
    given = {"bins": bins, "output": "complex", "backend": transport}
    maps = through(x, gpuradar.mtd(pulses_of(x), window, remove_mean=True, **given))
    expected = reference.mtd(reference.remove_mean(x, window), window, bins)
    assert reference.relative_error(maps, expected) < 1e-6


def test_a_walker_is_found_in_the_cell_of_a_strong_reflector(backend):
    targets = [{"range_m": 800, "snr_db": 70}, {"range_m": 800, "range_rate_mps": 3, "snr_db": 25}]
    plots = gpuradar.process(describe(targets, 40, LONG, mti=MEAN), backend=backend).plots
    print(len(plots), plots["range_rate_mps"].mean(), plots["range_rate_mps"].std())
    assert len(plots) == len(set(plots["cpi"])) >= 38
    assert abs(plots["range_rate_mps"] - 3).max() < 1


@pytest.mark.parametrize("speed", [20, -3, 1.5, 5])
def test_a_strong_mover_gives_one_plot(backend, speed):
    targets = [{"range_m": 800, "range_rate_mps": speed, "snr_db": 50}]
    plots = gpuradar.process(describe(targets, 10, LONG, mti=MEAN), backend=backend).plots
    assert list(plots["cpi"]) == list(range(10))
    assert abs(plots["range_rate_mps"] - speed).max() < 0.1


@pytest.mark.parametrize("window", [{}, {"kind": "ca", "train_range": 4, "train_doppler": 2}])
def test_the_rows_beside_zero_keep_the_false_alarm_rate(backend, window):
    radar = {"pulses_per_cpi": 16, "samples_per_pulse": 1024}
    described = describe([target(300, 0, 70)], 100, radar, mti=MEAN, cfar={"pfa": 1e-2, **window})
    results = gpuradar.process(described, backend=backend)
    assert 0 not in results.detections["doppler_bin"]
    assert results.summary["cells_tested"] == 100 * 15 * 940
    assert_true_rate(results, [-2, -1, 1, 2], range(940), 1e-2)


@pytest.mark.parametrize("split", ["cpi", "range"])
def test_lanes_give_what_one_lane_gives(backend, split):
    assert_lanes_agree(describe([target(150, 1.5, 30)], 6, mti=MEAN), backend, split)


def test_check_has_its_line():
    assert "each cell's mean is taken out" in checked(describe([], mti=MEAN))


@pytest.mark.parametrize(
    ("sections", "words"),
    [
        ({"mti": MEAN | {"pulses": 3}}, "pulses applies only without taps and without remove_mean"),
        ({"mtd": {"method": "fir", "clutter_width_mps": 1}}, 'can.t go with .mtd. method = "fir"'),
        ({"mtd": {"range_walk_mps": [-300, 300]}}, "can't go with .mtd. range_walk_mps"),
        ({"radar": {"pulses_per_cpi": 2}}, "remove_mean needs 4 or more"),
    ],
)
def test_what_it_cannot_serve_is_refused(sections, words):
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.Radar(describe([], **{"mti": MEAN} | sections))
