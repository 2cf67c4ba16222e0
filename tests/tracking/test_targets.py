# SPDX-License-Identifier: GPL-3.0-or-later
"""Targets, from samples that the simulator had no part in."""

from dataclasses import replace

import numpy as np
import pytest
from gnuradio import gpuradar
from prf_scene import LIGHT, Flier, PrfRadar, folded

# A turn takes 1.2 s, and the beam passes in four CPIs.
TURNING = PrfRadar((4000, 4400, 4900), rpm=50, beam_deg=4.4)
EIGHT = PrfRadar(
    tuple(1e6 / np.array([51, 57, 63, 66, 73, 83, 89, 97])),
    pulses=32,
    samples=(102, 114, 126, 132, 146, 166, 178, 194),
    rate=2e6,
    carrier=1e10,
    chirp=4,
)


def cpis_in(radar, turns):
    return round(turns * 60 / abs(radar.rpm) / radar.times(len(radar.prfs))[1] * len(radar.prfs))


def targets_of(radar, fliers, cpis, seed=0, **sections):
    tables = radar.tables(**{"targets": {"max_speed_mps": 400}} | sections)
    x = radar.gated(fliers, cpis, seed)
    x = x if radar.elements > 1 else x[0]
    return gpuradar.process(tables, x, backend="cpu").targets


def matches(targets, fliers, metres=150):
    """[flier, target]"""
    return np.array([abs(targets["range_m"] - f.at(targets["time_s"])) < metres for f in fliers])


def ring(count, seed, **keys):
    """Fliers all round, at ranges of their own."""
    random = np.random.default_rng(seed)
    azimuths = (np.arange(count) + random.uniform(0.3, 0.7, count)) * 360 / count
    ranges = random.permutation(np.linspace(2000, 16000, count))
    rates = random.uniform(-380, 380, count)
    return [
        Flier(r, v, azimuth_deg=a, **keys) for r, v, a in zip(ranges, rates, azimuths, strict=True)
    ]


@pytest.mark.parametrize("rpm", [50, -50])
def test_each_passage_gives_one_target_at_its_true_speed(rpm):
    radar, fliers = replace(TURNING, rpm=rpm), ring(12, 1, snr_db=28)
    targets = targets_of(radar, fliers, cpis_in(radar, 2))
    assert len(targets) == 24
    for flier, own in zip(fliers, matches(targets, fliers, 60), strict=True):
        found = targets[own]
        assert found["look"].tolist() == [0, 1]
        np.testing.assert_allclose(found["range_rate_mps"], flier.rate_mps, atol=2)
        np.testing.assert_allclose(found["azimuth_deg"], flier.azimuth_deg, atol=0.35)
        passed = (np.sign(rpm) * flier.azimuth_deg % 360 / 360 + found["look"]) * 1.2
        np.testing.assert_allclose(found["time_s"], passed, atol=2e-3)
        assert found["unfolded"].all() and (found["prfs"] == 3).all()


def test_an_object_due_north_gives_one_target_a_turn():
    fliers = [Flier(3000 + 6000 * n, 150, 30, off) for n, off in enumerate((-0.8, 0.0, 0.8))]
    targets = targets_of(TURNING, fliers, cpis_in(TURNING, 2.5))
    targets = targets[targets["time_s"] > 0.6]
    assert matches(targets, fliers).sum(axis=1).tolist() == [2, 2, 2]
    assert ((targets["azimuth_deg"] >= 0) & (targets["azimuth_deg"] < 360)).all()
    for flier, own in zip(fliers, matches(targets, fliers), strict=True):
        assert abs(folded(targets[own]["azimuth_deg"] - flier.azimuth_deg, 360)).max() < 0.3


@pytest.mark.parametrize("prfs", [TURNING.prfs, (4400,)])
@pytest.mark.parametrize(("snr_db", "weaker_db"), [(22, 0), (40, 0), (35, 6)])
def test_two_objects_a_beamwidth_and_a_half_apart_stay_two(prfs, snr_db, weaker_db):
    radar, firsts = replace(TURNING, prfs=prfs), ring(8, 2, snr_db=snr_db)
    seconds = [
        replace(f, azimuth_deg=f.azimuth_deg + 1.5 * radar.beam_deg, snr_db=snr_db - weaker_db)
        for f in firsts
    ]
    targets = targets_of(radar, firsts + seconds, cpis_in(radar, 1))
    for first, second, own in zip(firsts, seconds, matches(targets, firsts), strict=True):
        true = [first.azimuth_deg, second.azimuth_deg]
        np.testing.assert_allclose(
            np.sort(targets[own]["azimuth_deg"]), true, atol=radar.beam_deg / 5
        )


@pytest.mark.parametrize("prfs", [TURNING.prfs, (4400,)])
def test_an_object_that_fades_is_rarely_split(prfs):
    radar, fliers = replace(TURNING, prfs=prfs), ring(20, 3, snr_db=30, fades=True)
    fliers = [replace(flier, rate_mps=flier.rate_mps / 2) for flier in fliers]
    azimuths = targets_of(radar, fliers, cpis_in(radar, 5))["azimuth_deg"]
    counts = np.bincount((azimuths // 18).astype(int))
    assert counts.sum() <= 103 and counts.min() >= 4


def test_prfs_that_are_out_of_turn_soon_give_no_sure_speed():
    tables = replace(TURNING, prfs=(4400, 4900, 4000)).tables(targets={"max_speed_mps": 400})
    x = TURNING.gated(ring(20, 3, snr_db=30), cpis_in(TURNING, 2), 0)[0]
    targets = gpuradar.process(tables, x, backend="cpu").targets
    later = targets[targets["look"] == 1]
    assert len(later) >= 10 and not later["unfolded"].any()


def test_rotors_lines_join_their_body():
    lines = tuple(
        (hertz * sign, -8 - hertz / 300) for hertz in (640, 1280, 1920) for sign in (1, -1)
    )
    fliers = ring(8, 4, snr_db=35, lines=lines)
    targets = targets_of(TURNING, fliers, cpis_in(TURNING, 1))
    assert matches(targets, fliers).sum(axis=1).tolist() == [1] * 8 and len(targets) == 8
    np.testing.assert_allclose(targets["range_rate_mps"], [f.rate_mps for f in fliers], atol=3)
    assert (targets["plots"] >= 7).all()


def test_two_objects_at_one_place_with_different_speeds_stay_two():
    fliers = [Flier(8000, 130, 30, 90), Flier(8080, -250, 27, 90)]
    targets = targets_of(TURNING, fliers, cpis_in(TURNING, 0.5))
    np.testing.assert_allclose(
        np.sort(targets["range_rate_mps"]), [-250, 130], atol=4
    )  # a third of a bin


def test_a_speed_that_two_of_three_prfs_are_blind_to_is_found():
    radar = replace(TURNING, prfs=(4000, 4150, 4900))
    flier = Flier(8000, 4075 * LIGHT / radar.carrier / 2, 30, 90)
    bank = {"mtd": {"method": "fir", "clutter_width_mps": 3.0}}
    (found,) = targets_of(radar, [flier], cpis_in(radar, 0.5), **bank)
    assert found["prfs"] == 1 and abs(found["range_rate_mps"] - flier.rate_mps) < 2
    strict = {"targets": {"max_speed_mps": 400, "agree": 2}}
    assert len(targets_of(radar, [flier], cpis_in(radar, 0.5), **bank, **strict)) == 0


def test_an_object_over_the_bound_is_one_target_whose_speed_is_doubtful(capfd):
    fliers = [replace(f, rate_mps=230 + 13 * n) for n, f in enumerate(ring(12, 0))]
    targets = targets_of(TURNING, fliers, cpis_in(TURNING, 1.1), targets={"max_speed_mps": 150})
    first = targets[targets["look"] == 0]
    assert (matches(first, fliers).sum(1) == 1).all() and first["unfolded"].sum() == 0
    assert "raise max_speed_mps" in "".join(capfd.readouterr())


def test_the_trackers_bound_unfolds_speeds_too():
    fliers, sections = (
        [Flier(8000, 290, 30, 90)],
        {"targets": {}, "tracker": {"max_speed_mps": 400}},
    )
    (found,) = targets_of(TURNING, fliers, cpis_in(TURNING, 0.5), **sections)
    assert found["unfolded"] and abs(found["range_rate_mps"] - 290) < 2


def test_the_last_turn_tells_the_fold_of_an_object_that_one_prf_sees():
    radar, flier = replace(TURNING, rpm=25, beam_deg=2.2), Flier(8000, 290, 30, 90)
    cpis = list(radar.cpis([flier], cpis_in(radar, 1.5)))
    for cpi, empty in enumerate(radar.cpis([], len(cpis))):
        cpis[cpi] = empty if cpi > cpis_in(radar, 1) and cpi % 3 else cpis[cpi]
    tables = radar.tables(targets={"max_speed_mps": 400})
    targets = gpuradar.process(tables, np.ravel(cpis), backend="cpu").targets
    assert targets["prfs"].tolist() == [3, 1] and targets["unfolded"].all()
    np.testing.assert_allclose(targets["range_rate_mps"], 290, atol=3)


def test_a_long_chirps_coupling_is_taken_out_at_the_unfolded_speed():
    radar = replace(TURNING, samples=200, chirp=100, rpm=0, beam_deg=0)
    flier = Flier(6000, 390, 35)  # whose Doppler moves it by nearly a cell
    targets = targets_of(radar, [flier], 6)
    np.testing.assert_allclose(targets["range_m"], flier.at(targets["time_s"]), atol=25)
    assert len(targets) == 2


def test_without_a_bound_speeds_stay_folded():
    (found,) = targets_of(TURNING, [Flier(8000, 260, 30, 90)], cpis_in(TURNING, 0.5), targets={})
    folds = [folded(260, prf * LIGHT / TURNING.carrier / 2) for prf in TURNING.prfs]
    assert not found["unfolded"] and min(abs(found["range_rate_mps"] - np.array(folds))) < 2


def test_eight_prfs_unfold_range_and_speed_with_few_ghosts():
    looks, found, ghosts = 4, 0, 0
    bounds = {"max_range_m": 100e3, "max_speed_mps": 600, "agree": 3}
    for seed in range(5):
        random = np.random.default_rng(seed)
        places = zip(random.uniform(3e3, 99e3, 10), random.uniform(-600, 600, 10), strict=True)
        fliers = [Flier(*place, 22) for place in places]
        targets = targets_of(EIGHT, fliers, 8 * looks, seed, targets=bounds)
        rates = np.array([[flier.rate_mps] for flier in fliers])
        right = matches(targets, fliers, 75) & (abs(targets["range_rate_mps"] - rates) < 5)
        found += sum(len(set(targets["look"][own])) for own in right)
        ghosts += len(targets) - sum(len(set(targets["look"][own])) for own in right)
    assert found >= 0.97 * 50 * looks and ghosts <= 0.1 * 5 * looks


FAN = PrfRadar((2500,), samples=400, elements=16)


def fan_of(fliers, seed=0, **keys):
    beams = {"spacing": LIGHT / FAN.carrier / 2, "angles_deg": list(range(-40, 41, 5))} | keys
    return targets_of(FAN, fliers, 1, seed, beamformer=beams, targets={})


@pytest.mark.parametrize("window", ["rect", "hamming"])
def test_a_strong_object_in_a_fan_of_beams_is_one_target(window):
    azimuths = np.random.default_rng(5).uniform(-40, 40, 24)
    errors = []
    for seed, some in enumerate(azimuths.reshape(3, -1)):
        fliers = [Flier(2000 + 6000 * n, 11 * n - 40, 45, each) for n, each in enumerate(some)]
        targets = fan_of(fliers, seed, window=window)
        assert len(targets) == len(fliers) and (targets["plots"] > 3).all()
        errors += list(targets["azimuth_deg"] - some)
    assert np.sqrt(np.mean(np.square(errors))) < 0.2


def test_two_objects_in_one_cell_of_a_fan_stay_two():
    random, width = np.random.default_rng(6), 6.35
    apart = 1.5 * width
    firsts = [Flier(2000 + 6000 * n, 30, 25, random.uniform(-15, 5)) for n in range(8)]
    # Millimetres set the pair's phase.
    seconds = [
        replace(f, range_m=f.range_m + n * 0.05 / 8, azimuth_deg=f.azimuth_deg + apart)
        for n, f in enumerate(firsts)
    ]
    targets = fan_of(firsts + seconds)
    for first, own in zip(firsts, matches(targets, firsts), strict=True):
        true = [first.azimuth_deg, first.azimuth_deg + apart]
        np.testing.assert_allclose(np.sort(targets[own]["azimuth_deg"]), true, atol=width / 5)


def test_listed_positions_give_one_target_a_round():
    radar = replace(TURNING, rpm=0, positions=(10, 13, 16, 19, 22, 90, 93))
    fliers = [Flier(5000, 170, 30, 14.2), Flier(5000, 170, 30, 91), Flier(9000, -90, 30, 20)]
    targets = targets_of(radar, fliers, 2 * 21)
    assert targets["look"].tolist() == [0, 0, 0, 1, 1, 1]
    np.testing.assert_allclose(targets["azimuth_deg"], [14.2, 20, 91] * 2, atol=0.3)


def test_the_points_of_a_large_object_are_one_target_given_its_size():
    points = [Flier(5000 + 400 * n, 20 + 25 * n, 30, 10 + 2 * n) for n in range(3)]
    fliers, array = [*points, Flier(9000, 20, 30, -30)], {"spacing": LIGHT / FAN.carrier / 2}
    assert len(targets_of(FAN, fliers, 1, array=array, targets={})) == 4
    targets = targets_of(FAN, fliers, 1, array=array, targets={"size_m": 1000})
    assert targets["plots"].tolist() == [3, 1]
    np.testing.assert_allclose(targets["range_m"], [5400, 9000], atol=60)
    np.testing.assert_allclose(targets["azimuth_deg"], [12, -30], atol=0.5)


def test_min_plots_leaves_out_lone_false_alarms():
    radar, loose = replace(TURNING, prfs=(4400,)), {"cfar": {"pfa": 1e-4}}
    fliers, cpis = [Flier(8000, 30, 30, 90)], cpis_in(radar, 0.5)
    assert len(targets_of(radar, fliers, cpis, **loose, targets={})) > 10
    assert len(targets_of(radar, fliers, cpis, **loose, targets={"min_plots": 3})) == 1


@pytest.mark.parametrize(
    ("sections", "words"),
    [
        ({"targets": {"agree": 4}}, "at most the number of PRFs, which is 3"),
        ({"targets": {"max_range_m": 1e9}}, "1024 times the unambiguous range"),
        ({"targets": {"max_speed_mps": 0}}, "max_speed_mps is 0"),
        ({"antenna": {"rpm": 3000}}, "four rounds"),
        ({"antenna": {"rpm": None, "azimuth_deg": [0, 5]}}, "dwell_cpis is 1"),
        ({"radar": {"carrier_frequency": None}, "targets": {"max_speed_mps": 9}}, "carrier_freq"),
    ],
)
def test_what_cant_give_targets_is_refused(sections, words):
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.Radar(TURNING.tables(**{"targets": {}} | sections))
