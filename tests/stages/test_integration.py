# SPDX-License-Identifier: GPL-3.0-or-later
"""[integration]: several CPIs' powers, added before the detector."""

import numpy as np
import pytest
import reference
from close_scene import assert_lanes_agree, assert_true_rate, checked
from gnuradio import gpuradar
from harness import RATE, noise, pulses_of, through
from scenes import CHIRP, describe, target
from small_recording import write_sigmf


@pytest.mark.parametrize("chunk", [None, 16])
@pytest.mark.parametrize("kind", ["complex64", "float32"])
def test_it_agrees_with_the_reference(transport, kind, chunk):
    x = noise((11, 2, 16, 50))
    block = gpuradar.integration(pulses_of(x).as_map(kind), 4, backend=transport)
    means = through(x if kind == "complex64" else abs(x) ** 2, block, chunk=chunk)
    assert reference.relative_error(means, reference.integrate(x, 4)) < 1e-6


def test_reports_have_the_first_cpi_and_the_middle_of_their_group(backend, small_rings):
    described = describe([target(100, 1, 20)], 10, integration={"cpis": 4}) | {"targets": {}}
    results = gpuradar.process(described, backend=backend)
    assert list(results.plots["cpi"]) == list(results.maps_cpi) == [0, 4, 8]
    assert results.plots["mid_time_s"] == pytest.approx(np.array([2, 6, 10]) * 32 / 5000)
    assert list(results.targets["look"]) == [0, 1, 2]
    assert results.summary["cpis"] == len(results.truth) == 10


def test_each_prf_is_added_apart_and_a_look_has_them_all(backend):
    radar, sections = {"prf": [5000, 5600]}, {"integration": {"cpis": 3}, "tracker": {}}
    antenna = {"azimuth_deg": 0, "beamwidth_deg": 5}
    described = describe([target(100, 1, 20)], 30, radar, antenna=antenna, **sections)
    results = gpuradar.process(described, backend=backend)
    assert list(results.plots["cpi"]) == [6 * look + prf for look in range(5) for prf in (0, 1)]
    assert results.targets[["look", "prfs"]].tolist() == [(look, 2) for look in range(5)]
    assert set(results.tracks["track"]) == {1}


def test_eight_cpis_gain_6_db(backend):
    def found(snr_db, **sections):
        cpis = 60 * sections.get("integration", {}).get("cpis", 1)
        targets = [{"range_m": 14.9896229 * cell, "snr_db": snr_db} for cell in range(20, 900, 90)]
        radar = {"pulses_per_cpi": 8, "samples_per_pulse": 1024}
        described = describe(targets, cpis, radar, cfar={"pfa": 1e-6}, **sections)
        hits = gpuradar.process(described, backend=backend).detections
        return np.count_nonzero((hits["doppler_bin"] == 0) & (hits["range_cell"] % 90 == 20)) / 600

    assert found(17) < 0.9 < found(11, integration={"cpis": 8})


@pytest.mark.parametrize("kind", ["go", "os"])
def test_sums_keep_the_false_alarm_rate(backend, kind):
    described = describe([], 400, integration={"cpis": 8}, cfar={"pfa": 1e-2, "kind": kind})
    assert_true_rate(gpuradar.process(described, backend=backend), range(-16, 16), range(300), 1e-2)


def test_a_sum_that_lacks_a_cpi_keeps_the_false_alarm_rate(transport, tmp_path):
    each = 32 * 384
    kept = [cpi for cpi in range(180) if cpi % 3 != (cpi // 3 + 1) % 3]
    captures = [
        {"sample_start": place * each, "global_index": cpi * each} for place, cpi in enumerate(kept)
    ]
    write_sigmf(tmp_path / "gaps", noise((len(kept) * each,)) / 8, captures)
    described = {
        "radar": {"sample_rate": RATE, "prf": 5000, "pulses_per_cpi": 32, "samples_per_pulse": 384},
        "input": {"path": str(tmp_path / "gaps.sigmf-meta")},
        "waveform": CHIRP,
        "integration": {"cpis": 3},
        "cfar": {"pfa": 1e-2},
    }
    results = gpuradar.process(described, backend=transport)
    assert results.summary["cpis"] == 120 and len(results.maps) == 60
    assert_true_rate(results, range(-16, 16), range(300), 1e-2)


@pytest.mark.parametrize(("split", "prf"), [("cpi", 5000), ("range", 5000), ("cpi", [5000, 5600])])
def test_lanes_give_what_one_lane_gives(backend, split, prf):
    described = describe([], 19, {"prf": prf}, integration={"cpis": 4}, cfar={"pfa": 1e-3})
    assert_lanes_agree(described, backend, split)


def test_check_has_its_line():
    assert "8 CPIs' powers, searched every 51.2 ms" in checked(
        describe([], integration={"cpis": 8})
    )


@pytest.mark.parametrize(
    ("sections", "words"),
    [
        ({"clutter_map": {}}, r"can't go with \[clutter_map\]"),
        ({"monopulse": {"azimuth_slope": 1}}, r"can't go with \[monopulse\]"),
        ({"antenna": {"rpm": 10}}, "one beam position"),
        ({"antenna": {"azimuth_deg": [0, 9], "dwell_cpis": 6}}, "must be a multiple of 4"),
    ],
)
def test_what_it_cannot_serve_is_refused(sections, words):
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.Radar(describe([], integration={"cpis": 4}, **sections))
