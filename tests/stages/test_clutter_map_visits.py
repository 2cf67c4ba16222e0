# SPDX-License-Identifier: GPL-3.0-or-later
"""A clutter map's scan is a visit of the beam, however many CPIs that lasts."""

import numpy as np
import pytest
import reference
from counting import assert_design_rate
from formats import write_sigmf_pair
from gnuradio import gpuradar
from gnuradio.gpuradar.reports import CLUTTER_MAP
from harness import Bench, as_mask, noise, pulses_of

WEIGHT, PFA, ROWS = 0.25, 1e-2, 5
CPI_S = ROWS / 100  # at the harness's PRF


def turning(cpis_per_turn, sectors=0):
    return gpuradar.antenna.rotating(60 / (cpis_per_turn * CPI_S), sectors=sectors)


# The antenna, its positions, the CPIs in a visit, and those that a scan is the mean of.
ANTENNAS = {
    "dwelling": (gpuradar.antenna.stepped([0, 10, 20], dwell_cpis=4), 3, 4, 1),
    "one listed position": (gpuradar.antenna.stepped([0], dwell_cpis=4), 1, 1, 1),
    "a sector for each CPI": (turning(3.71), 3, 3.71 / 3, 1),
    "wide sectors": (turning(12, 3), 3, 4, 4),
    "uneven sectors, backwards": (turning(-7.3, 2), 2, 3.65, 3),
    "one sector": (turning(3, 1), 1, 3, 3),
}
EACH_ANTENNA = pytest.mark.parametrize("name", ANTENNAS)


def visits_of(name, cpis):
    return np.floor((np.arange(cpis) + 0.5) / ANTENNAS[name][2]).astype(int)


def detect(power, name, backend, frozen_at=None, **options):
    options = {"pfa": PFA, "weight": WEIGHT, "censor_scans": 0} | options
    bench, maps = Bench(), pulses_of(power).as_map()
    block = gpuradar.clutter_map(maps, antenna=ANTENNAS[name][0], backend=backend, **options)
    if frozen_at is not None:
        block.set_frozen(True, frozen_at)
    sink = bench.reports(bench.then(bench.repeat(power, maps, backend=backend), block))
    bench.run()
    return sink.take()


def powers(cpis, cells=70):
    return reference.power(noise((cpis, 2, ROWS, cells))).astype(np.float32)


def check(reports, power, name, **options):
    _, positions, _, scan_cpis = ANTENNAS[name]
    visits, whole = visits_of(name, len(power)), np.isfinite(power).all(axis=(1, 2, 3))
    estimate, threshold = np.zeros(power.shape), np.full(power.shape, np.inf)
    for position in range(positions):
        own = whole & (visits % positions == position)
        estimate[own], threshold[own] = reference.clutter_map(
            power[own], WEIGHT, PFA, visits=visits[own], scan_cpis=scan_cpis, **options
        )
    found, clear = as_mask(reports.records, power.shape), ~(np.abs(power / threshold - 1) < 1e-4)
    assert found.sum() > 100
    np.testing.assert_array_equal(found[clear], (power > threshold)[clear])
    np.testing.assert_allclose(reports.records["noise"], estimate[found], 1e-5)
    np.testing.assert_allclose(reports.records["threshold"], threshold[found], 1e-5)
    tested = np.isfinite(threshold).sum(axis=(1, 2, 3))
    np.testing.assert_array_equal(reports.headers["cells_tested"], tested)


@EACH_ANTENNA
@pytest.mark.parametrize("options", [{}, {"freeze_after_scans": 2}], ids=["learning", "freezing"])
def test_it_agrees_with_the_reference(transport, name, options):
    power = powers(100)
    check(detect(power, name, transport, **options), power, name, **options)


@EACH_ANTENNA
def test_spoilt_cpis_cost_a_visit_no_more_than_themselves(backend, small_rings, name):
    power = powers(100)
    power[[0, 13, 16, 23, 36, 37, 38, 39, *range(50, 60)], 1, 3, 3] = np.nan
    check(detect(power, name, backend), power, name)


def test_a_map_that_is_frozen_between_visits_has_all_the_earlier_ones(backend):
    power = powers(100)
    check(detect(power, "dwelling", backend, frozen_at=36), power, "dwelling", freeze_after_scans=3)


@EACH_ANTENNA
@pytest.mark.parametrize("censor_scans", [0, 3])
def test_a_target_is_seen_through_whole_visits_and_then_learnt(backend, name, censor_scans):
    positions, visits = ANTENNAS[name][1], visits_of(name, 200)
    power = np.ones((len(visits), 1, ROWS, 4), np.float32)
    there = (visits % positions == 0) & (visits >= 6 * positions)
    power[there, 0, 2, 1] = 1000
    seen = detect(power, name, backend, censor_scans=censor_scans).records["cpi"]
    assert seen.tolist() == [*np.flatnonzero(there & (visits <= (6 + censor_scans) * positions))]


def test_a_reflector_in_any_part_of_a_wide_sector_is_learnt(backend):
    power = np.ones((120, 1, ROWS, 4), np.float32)
    for part in range(4):
        power[part::12, 0, 2, part] = 1e6
    assert len(detect(power, "wide sectors", backend, pfa=1e-6).records) == 0


@EACH_ANTENNA
def test_noise_is_detected_at_the_design_rate(backend, name):
    power = powers(60, 1500)
    reports = detect(power, name, backend)
    # A cell's alarms share its map, so it is the cells that are independent.
    counts = as_mask(reports.records, power.shape).sum(axis=0).ravel()
    assert_design_rate(counts, PFA * reports.headers["cells_tested"].sum(), label=name)


def test_so_is_clutter_that_holds_still_through_each_dwell(backend):
    power = powers(30, 1000).repeat(4, axis=0)
    reports = detect(power, "dwelling", backend)
    counts = as_mask(reports.records, power.shape).sum(axis=0).ravel()
    assert_design_rate(counts, PFA * reports.headers["cells_tested"].sum())


@pytest.mark.parametrize(("lanes", "split"), [(1, "cpi"), (3, "cpi"), (2, "range")])
def test_a_recording_with_gaps_counts_visits_on_any_lanes(backend, tmp_path, lanes, split):
    """Two positions with dwells of three. One gap leads from a visit straight to the next there."""
    kept = np.setdiff1d(np.arange(60), [24, 26, 27, 28, 29, 30, 37])
    pulses, samples, appears = 8, 100, 24
    x = noise((len(kept), pulses, samples))
    x[(kept >= appears) & (kept // 3 % 2 == 0), :, 40:60] += 30 * reference.lfm(2e-6, 8e6, 10e6)
    captures = [
        {"sample_start": stored * pulses * samples, "global_index": int(cpi) * pulses * samples}
        for stored, cpi in enumerate(kept)
    ]
    path = write_sigmf_pair(tmp_path / "gaps", x, captures, {"sample_rate": 10e6})
    description = {
        "radar": {"prf": 5000, "pulses_per_cpi": pulses, "samples_per_pulse": samples},
        "input": {"path": str(path)},
        "waveform": {"duration": 2e-6, "bandwidth": 8e6},
        "mti": {"pulses": 2},
        "clutter_map": {"weight": 0.25, "censor_scans": 2, "pfa": 1e-4},
        "antenna": {"azimuth_deg": [0, 90], "dwell_cpis": 3},
    }
    devices = [0 if backend == "cuda" else "cpu"] * lanes
    found = gpuradar.process(description, backend=backend, devices=devices, split=split).detections
    peak = (found["range_cell"] == 40) & (found["doppler_bin"] == 0)
    assert found["cpi"][peak & (found["detector"] == CLUTTER_MAP)].tolist() == [25, 31, 32, 36, 38]
