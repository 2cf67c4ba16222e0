# SPDX-License-Identifier: GPL-3.0-or-later
"""The tracker, look by look."""

import numpy as np
import pytest
from flights import AIRPORT, looks_at, numbers_in, places, straight, target, tracked, turning
from gnuradio import gpuradar
from gnuradio.gpuradar.benchmark.air_traffic import gospa_m, traffic
from gnuradio.gpuradar.benchmark.timing import on_cores
from gnuradio.gpuradar.benchmark.tracking import SETTINGS
from scipy.optimize import linear_sum_assignment

AIRLINER = straight(20e3 + 10e3j, -120 + 160j)
NOTHING = np.empty((0, 4))


def errors(run, path, first, look_s=4.0):
    """Of the nearest track, from look `first` on."""
    looks = list(enumerate(run))[first:]
    return np.array([abs(places(t) - path((k + 1) * look_s)).min() for k, t in looks])


@pytest.mark.parametrize(
    "path",
    [
        turning(25e3 - 9e3j, 220j, 3, 30, 90),
        turning(-30e3, 100, -6, 30, 120),
        straight(15e3 - 9e3j, 200j),
        straight(15e3 + 9e3j, -200j),
        straight(-15e3 + 9e3j, -200j),
        straight(30e3j, 0),
    ],
    ids=["turn", "circle", "north, with the beam", "north, against it", "south", "at rest"],
)
def test_an_aircraft_has_one_track(path):
    run = tracked(looks_at([path], 40))
    assert numbers_in(run) == {1}
    assert np.sqrt(np.mean(errors(run, path, 4) ** 2)) < 200


def test_an_aircraft_that_a_look_meets_twice_takes_both_targets():
    looks = looks_at([straight(15e3 + 9e3j, -200j)], 20)
    assert max(map(len, looks)) == 2
    assert tracked(looks)[-1]["targets"].tolist() == [21]


def test_two_targets_at_one_place_without_range_rates_give_one_track():
    looks = looks_at([AIRLINER], 20)
    rateless = [rows * [1, 1, 1, np.nan] for rows in looks]
    assert numbers_in(
        tracked([np.vstack([rows, rows + np.array([0, 3, 0, 0])]) for rows in rateless])
    ) == {1}


def test_crossing_aircraft_keep_their_numbers():
    paths = [straight(30e3j - 60 * velocity, velocity) for velocity in (150 + 40j, 150 - 40j)]
    run = tracked(looks_at(paths, 30))
    assert numbers_in(run) == {1, 2}
    for path in paths:
        early, late = (abs(places(run[k]) - path(4 * k + 4)).argmin() for k in (5, 29))
        assert early == late


def test_contested_targets_go_where_the_sum_of_squares_is_least():
    random = np.random.default_rng(0)
    settings = AIRPORT | {"max_acceleration_mps2": 1e-3, "false_targets_per_look": 0}
    greedy_differs = 0
    for _ in range(20):
        follower, ranges = gpuradar.tracker(**settings), 20e3 + 40 * np.arange(6)
        for look in range(12):
            before = follower.look(4 * look + 4, [[4 * look + 4, r, 0, 0] for r in ranges])
        moved = ranges + random.uniform(-45, 45, 6)
        after = follower.look(52, [[52, r, 0, 0] for r in moved])
        squares = (before["north_m"][:, None] - moved) ** 2
        best = linear_sum_assignment(squares)[1]
        greedy_differs += (best != squares.argmin(1)).any()
        gains = (after["north_m"] - before["north_m"]) / (moved[best] - before["north_m"])
        np.testing.assert_allclose(gains, gains[0], rtol=1e-3)
    assert greedy_differs > 10


def test_a_track_coasts_is_lost_and_comes_back_with_its_number():
    looks = looks_at([AIRLINER], 20)
    looks[10:14] = [NOTHING] * 4
    run = tracked(looks)
    assert [tracks["misses"].tolist() for tracks in run[9:15]] == [[0], [1], [2], [], [], [0]]
    assert run[9]["position_sigma_m"] < run[10]["position_sigma_m"] < run[11]["position_sigma_m"]
    assert numbers_in(run) == {1}


def test_a_track_ends_when_its_object_has_gone_and_its_number_isnt_used_again():
    looks = looks_at([AIRLINER], 30)
    looks[10:20] = [NOTHING] * 10
    assert tracked(looks)[-1]["number"].tolist() == [2]


@pytest.mark.parametrize(("gap", "last"), [(1, 1), (5, 1), (15, 1), (25, 2)])
def test_only_a_gap_over_max_gap_s_ends_a_track(gap, last):
    looks = looks_at([AIRLINER], gap + 18)
    looks[10 : 10 + gap] = [None] * gap
    assert tracked(looks)[-1]["number"].tolist() == [last]


def test_tracks_last_through_a_gap_in_traffic_and_clutter():
    scans = traffic(16, 50, 30, seed=0)
    run = tracked([None if 15 <= k < 19 else scan.targets for k, scan in enumerate(scans)])
    assert len(run[14]) == len(run[29]) == 16
    assert set(run[14]["number"]) == set(run[29]["number"])


def test_a_folded_range_rate_doesnt_pull_a_track_away():
    looks = looks_at([AIRLINER], 20)
    looks[10][:, 3] += 120
    run = tracked(looks)
    assert run[10]["misses"].tolist() == [0]
    assert errors(run, AIRLINER, 8).max() < 200


def test_an_object_over_the_greatest_speed_gets_no_track():
    looks = looks_at([AIRLINER], 10)
    assert numbers_in(tracked(looks)) == {1}
    assert not numbers_in(tracked(looks, max_speed_mps=100))


def test_an_object_passes_right_over_the_radar():
    path = straight(-8200, 200)
    run = tracked([[target(path, 4 * look + 1)] for look in range(20)])
    assert numbers_in(run) == {1}
    assert errors(run, path, 12).max() < 200


@pytest.mark.parametrize("with_rate", [True, False])
def test_traffic_in_clutter_is_tracked(with_rate):
    scans = traffic(16, 50, 60, seed=0)
    run = tracked(
        [scan.targets + np.array([0, 0, 0, 0 if with_rate else np.nan]) for scan in scans]
    )
    assert gospa_m(scans[8:], [places(t) for t in run[8:]]) < (450 if with_rate else 600)
    assert len(numbers_in(run)) <= 18


def test_a_dense_patch_of_slow_clutter_gives_hardly_a_track():
    random = np.random.default_rng(0)
    looks = [
        random.uniform([4 * k + 1, 5e3, 90, -5], [4 * k + 1.3, 15e3, 120, 5], (60, 4))
        for k in range(100)
    ]
    assert len(numbers_in(tracked(looks))) <= 2


def test_the_order_of_a_looks_targets_doesnt_matter():
    looks = [scan.targets for scan in traffic(40, 200, 12, seed=0)]
    one, other = tracked(looks), tracked([rows[::-1] for rows in looks])
    assert len(one[-1]) > 30
    assert [t.tobytes() for t in one] == [t.tobytes() for t in other]


def test_threads_give_what_one_gives():
    def tracks():
        follower = gpuradar.tracker(**SETTINGS)
        scans = traffic(aircraft=400, false_per_scan=400, scans=8, seed=1)
        return [follower.look(scan.end_s, scan.targets) for scan in scans][-1]

    with on_cores(1):
        alone = tracks()
    assert len(alone) > 300 and tracks().tobytes() == alone.tobytes()


def test_the_tracks_held_dont_grow_with_the_run():
    random, follower, held = np.random.default_rng(0), gpuradar.tracker(**AIRPORT), []
    for look in range(2000):
        false = random.uniform([4 * look, 3e3, 0, -300], [4 * look + 4, 60e3, 360, 300], (20, 4))
        passing = straight(30e3 * np.exp(1j * (look // 10)) - 100 * 40 * (look // 10), 100)
        tracks = follower.look(4 * look + 4, [*false, target(passing, 4 * look + 2)])
        held.append(follower.held())
    assert tracks["number"].max() >= 200
    assert max(held[1000:]) < 1.2 * max(held[:100])


@pytest.mark.parametrize(
    ("end_s", "row", "message"),
    [
        (20, [19, 1e3, 0, 0], "end_s is 20"),
        (np.nan, [19, 1e3, 0, 0], "end_s is nan"),
        (24, [90, 1e3, 0, 0], "time_s is 90"),
        (24, [22, -1, 0, 0], "range_m is -1"),
        (24, [22, 1e3, np.nan, 0], "azimuth_deg is nan"),
        (24, [22, 1e3, 0, np.inf], "range_rate_mps is inf"),
        (24, [22, 1e3, 0], "must be rows of"),
    ],
)
def test_a_bad_look_is_refused_and_changes_nothing(end_s, row, message):
    looks, follower = looks_at([AIRLINER], 6), gpuradar.tracker(**AIRPORT)
    for look in range(5):
        follower.look(4 * look + 4, looks[look])
    with pytest.raises(ValueError, match=message):
        follower.look(end_s, [row])
    assert follower.look(24, looks[5]).tolist() == tracked(looks)[5].tolist() != []


@pytest.mark.parametrize("name", [*AIRPORT, "detection_probability", "false_targets_per_look"])
@pytest.mark.parametrize("value", [-1, np.nan])
def test_a_bad_setting_is_named(name, value):
    with pytest.raises(ValueError, match=f"^{name} is"):
        gpuradar.tracker(**AIRPORT | {name: value})
