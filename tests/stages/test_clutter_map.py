# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import reference
from gnuradio import gpuradar
from harness import Bench, as_mask, noise, pulses_of, reports_of

WEIGHT, PFA = 0.25, 1e-2


def powers(scans, seed=0):
    return reference.power(noise((scans, 2, 5, 70), seed)).astype(np.float32)


def clutter_map(power, backend, **options):
    options = {"pfa": PFA, "weight": WEIGHT, "censor_scans": 0} | options
    return gpuradar.clutter_map(pulses_of(power).as_map(), backend=backend, **options)


def check(records, power, **options):
    estimate, threshold = reference.clutter_map(power, WEIGHT, PFA, **options)
    found = as_mask(records, power.shape)
    clear = np.abs(power / threshold - 1) > 1e-4
    assert found.sum() > 20
    np.testing.assert_array_equal(found[clear], (power > threshold)[clear])
    np.testing.assert_allclose(records["noise"], estimate[found], 1e-5)


def test_it_agrees_with_the_reference_through_warm_up(transport):
    power = powers(40)
    reports = reports_of(power, clutter_map(power, transport))
    check(reports.records, power)
    assert reports.headers["cells_tested"].tolist() == [0] + [2 * 5 * 70] * 39


def test_each_beam_position_has_its_own_map(backend):
    power = powers(36)
    power[1::3] *= 1e4
    block = clutter_map(power, backend, antenna=gpuradar.antenna.stepped([0, 10, 20]))
    records = reports_of(power, block).records
    for position in range(3):
        own = records[records["cpi"] % 3 == position]
        own["cpi"] //= 3
        check(own, power[position::3])


def test_it_can_be_frozen_after_so_many_scans_or_at_a_cpi(backend):
    power = powers(30)
    check(
        reports_of(power, clutter_map(power, backend, freeze_after_scans=3)).records,
        power,
        freeze_after_scans=3,
    )
    block = clutter_map(power, backend)
    assert block.set_frozen(True, at_cpi=7) == 7
    check(reports_of(power, block).records, power, freeze_after_scans=7)


def test_censoring_holds_a_target_for_so_many_scans_and_then_learns_it(backend):
    power = np.ones((30, 1, 5, 4), np.float32)
    power[10:, 0, 2, 1] = 1000
    seen = {
        censor: reports_of(power, clutter_map(power, backend, censor_scans=censor)).records["cpi"]
        for censor in (0, 6)
    }
    assert seen[0].tolist() == [10]
    assert seen[6].tolist() == list(range(10, 17))


def test_a_nan_never_reaches_the_map(backend):
    power = powers(25)
    spoilt = np.insert(power, 9, 1e6, axis=0)
    spoilt[9, 1, 3, 3] = np.nan
    reports = reports_of(spoilt, clutter_map(power, backend))
    assert np.flatnonzero(reports.headers["status"]).tolist() == [9]
    records = reports.records
    records["cpi"] -= records["cpi"] > 9
    check(records, power)


def test_the_pfa_changes_at_the_stated_cpi_and_the_map_stays(backend):
    power = powers(30)
    changed = clutter_map(power, backend, pfa=1e-12)
    changed.set_pfa(PFA, at_cpi=12)
    always = reports_of(power, clutter_map(power, backend)).records
    fields = ["cpi", "channel", "doppler_bin", "range_cell", "noise"]
    np.testing.assert_array_equal(
        reports_of(power, changed).records[fields], always[always["cpi"] >= 12][fields]
    )


def test_its_detections_join_the_cfars_once_for_each_cell(backend):
    power, bench = powers(12), Bench()
    maps = pulses_of(power).as_map()
    detectors = [
        bench.feed(power, gpuradar.cfar(maps, "ca", 0.05, backend=backend)),
        bench.feed(power, clutter_map(power, backend, pfa=0.05, doppler_bins=1)),
    ]
    joiner = gpuradar.report_joiner([each.output_layout() for each in detectors], backend=backend)
    for port, detector in enumerate(detectors):
        bench.graph.connect(detector, (joiner, port))
    sinks = [bench.reports(block) for block in (*detectors, joiner)]
    bench.run()
    cfar, slow, joined = (sink.take().records for sink in sinks)
    by_cfar, by_map = as_mask(cfar, power.shape), as_mask(slow, power.shape)
    assert (by_cfar & by_map).any()
    assert set(slow["doppler_bin"]) == {-1, 0, 1}
    np.testing.assert_array_equal(joined["power"], power[by_cfar | by_map])
    np.testing.assert_array_equal(joined["detector"], by_map[by_cfar | by_map])
