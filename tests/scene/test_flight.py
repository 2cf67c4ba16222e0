# SPDX-License-Identifier: GPL-3.0-or-later
"""Targets that fly in x and y, and a beam that moves from pulse to pulse."""

import numpy as np
import pytest
from drawn import WAVELENGTH, cpis_of, drawn, quiet, windows
from gnuradio import gpuradar
from gnuradio.gpuradar.results import truth
from scenes import CELL_M, describe, errors, outcome_of
from scipy.integrate import solve_ivp

FLIGHT = {"east_m": -900.0, "north_m": 1500.0, "east_mps": 120.0, "north_mps": -50.0}


def integrated(times, turn_deg_s=0.0, turn_start_time=0.0, turn_end_time=np.inf):
    """East, north and heading of FLIGHT, from its equations of motion."""
    speed = np.hypot(FLIGHT["east_mps"], FLIGHT["north_mps"])

    def rates(time, state):
        turn = np.radians(turn_deg_s) * (turn_start_time <= time < turn_end_time)
        return speed * np.sin(state[2]), speed * np.cos(state[2]), turn

    heading = np.arctan2(FLIGHT["east_mps"], FLIGHT["north_mps"])
    first = FLIGHT["east_m"], FLIGHT["north_m"], heading
    return solve_ivp(rates, (0, times[-1]), first, t_eval=times, rtol=1e-12, atol=1e-12).y


@pytest.mark.parametrize(
    "turn",
    [{}, {"turn_deg_s": 6}, {"turn_deg_s": -9, "turn_start_time": 8, "turn_end_time": 31}],
    ids=["straight", "circling", "one turn"],
)
def test_the_truth_follows_the_equations_of_motion(turn):
    source = quiet(windows(), targets=[gpuradar.target(**FLIGHT, **turn, height_m=700, snr_db=9)])
    rows = [source.truth(cpi)[0] for cpi in range(0, 20000, 500)]
    times = (np.arange(0, 20000, 500) + 0.5) * 16 / 5000
    east, north, heading = integrated(times, **turn)
    distance = np.sqrt(east**2 + north**2 + 700**2)
    rate = 130 * (east * np.sin(heading) + north * np.cos(heading)) / distance
    expected = {
        "mid_time_s": times,
        "east_m": east,
        "north_m": north,
        "height_m": np.full_like(times, 700),
        "east_mps": 130 * np.sin(heading),
        "north_mps": 130 * np.cos(heading),
        "range_m": distance,
        "range_rate_mps": rate,
        "doppler_hz": -2 * rate / WAVELENGTH,
        "azimuth_deg": np.degrees(np.arctan2(east, north)) % 360,
        "elevation_deg": np.degrees(np.arcsin(700 / distance)),
    }
    for name, values in expected.items():
        assert [getattr(row, name) for row in rows] == pytest.approx(values, abs=1e-3), name


def test_a_radial_target_has_its_place_in_x_and_y():
    seen = gpuradar.target(range_m=999.84, range_rate_mps=100, azimuth_deg=-30, snr_db=9)
    (row,) = quiet(windows(), targets=[seen]).truth(0)
    assert (row.east_m, row.north_m, row.height_m) == pytest.approx((-500, 500 * 3**0.5, 0))
    assert (row.east_mps, row.north_mps) == pytest.approx((-50, 50 * 3**0.5))


def test_the_echo_has_the_phase_and_bearing_of_the_turn_at_each_pulse(backend):
    seen = gpuradar.target(**FLIGHT, turn_deg_s=40, snr_db=20)
    pulses = windows(prf=200, pulses=100, samples=200, channels=2)
    array = {"receiver": "array", "spacing": WAVELENGTH / 2}
    x = np.concatenate(drawn(pulses, 3, backend=backend, targets=[seen], **array), axis=1)
    east, north, _ = integrated(np.arange(300) / 200, 40)
    distance = np.hypot(east, north)
    peaks = abs(x[0]).argmax(axis=1)
    assert abs(peaks - distance / CELL_M).max() < 0.51
    first, second = x[:, np.arange(300), peaks]
    assert abs(np.angle(first * np.exp(4j * np.pi * distance / WAVELENGTH))).max() < 2e-3
    assert np.angle(second / first) == pytest.approx(np.pi * east / distance, abs=1e-5)


def test_a_flight_over_the_antenna_stays_finite(backend):
    seen = gpuradar.target(east_m=0, north_m=0, north_mps=80, snr_db=20)
    x = drawn(windows(), backend=backend, targets=[seen])
    assert abs(x[0, 0, 0, 0]) == pytest.approx(10 / 4, rel=1e-4) and np.isfinite(x).all()


def test_the_radar_finds_a_described_flight_where_the_truth_has_it(backend):
    flight = FLIGHT | {"turn_deg_s": 30, "height_m": 300, "snr_db": 40}
    outcome = outcome_of(describe([flight], cpis=60), backend)
    assert np.ptp(outcome.truth["doppler_bin"]) > 1
    assert abs(errors(outcome, "range_cell")).max() < 0.1
    assert abs(errors(outcome, "doppler_bin")).max() < 0.1


def test_the_file_of_truth_has_the_flight_and_an_older_one_is_still_known(tmp_path):
    path = tmp_path / "truth.csv"
    source = quiet(windows(), targets=[gpuradar.target(**FLIGHT, snr_db=9)])
    truth.write_truth(path, source, range(3))
    table = np.genfromtxt(path, delimiter=",", names=True)
    assert table["east_m"] == pytest.approx(-900 + 120 * 16 / 5000 * np.array([0.5, 1.5, 2.5]))
    path.write_text(",".join(table.dtype.names[:9]) + "\n")
    assert truth.is_ours(path)


@pytest.mark.parametrize("rpm", [600, -600])
def test_a_moving_beam_traces_its_pattern_pulse_by_pulse(backend, rpm):
    """It crosses 23 beamwidths in a CPI, so it is far from the target at the CPI's middle."""
    start = -np.sign(rpm) * 4
    x = drawn(
        windows(pulses=64, channels=2),
        backend=backend,
        antenna=gpuradar.antenna.rotating(rpm, start),
        targets=[gpuradar.target(range_m=20 * CELL_M, snr_db=20)],
        receiver="monopulse",
        beamwidth_deg=2,
        moving_beam=True,
    )[0, :, :, 20]
    off = -start - 6 * rpm * np.arange(64) / 5000
    expected = 10 / 8 * np.exp(-4 * np.log(2) * (off / 2) ** 2)
    assert abs(x[0]) == pytest.approx(expected, abs=1e-4)
    assert x[1] == pytest.approx(0.5 * off * x[0], abs=1e-5)


def test_a_stepped_beam_and_one_that_is_not_asked_to_move_stand_still(backend):
    scene = {"targets": [gpuradar.target(range_m=20 * CELL_M, snr_db=20)], "beamwidth_deg": 9}
    for antenna, moving in (
        (gpuradar.antenna.stepped([0, 3]), True),
        (gpuradar.antenna.rotating(100), False),
    ):
        x = drawn(windows(), 2, backend=backend, antenna=antenna, moving_beam=moving, **scene)
        levels = abs(x[:, 0, :, 20])
        assert np.ptp(levels, axis=1).max() < 1e-6 and levels[0, 0] > 1.1 * levels[1, 0]


@pytest.mark.parametrize(
    ("antenna", "simulation", "moves"),
    [
        ({"beamwidth_deg": 9}, {}, True),
        ({"beamwidth_deg": 9}, {"moving_beam": False}, False),
        ({}, {"beamwidth_deg": 9}, False),
        ({}, {"beamwidth_deg": 9, "moving_beam": True}, True),
    ],
)
def test_a_description_gives_the_beam_its_width_and_its_motion(antenna, simulation, moves):
    seen = [{"range_m": 20 * CELL_M, "snr_db": 150}]
    described = describe(seen, simulation=simulation, antenna={"rpm": 100} | antenna)
    (x,) = cpis_of(gpuradar.Radar(described).source(backend="cpu"))
    off = 600 / 5000 * (np.arange(32) if moves else np.full(32, 16))
    expected = 10**7.5 / np.sqrt(32) * np.exp(-4 * np.log(2) * (off / 9) ** 2)
    assert np.linalg.norm(x[0], axis=1) == pytest.approx(expected, rel=1e-4)


def test_a_moving_beam_decorrelates_still_ground_as_its_pattern_does(backend):
    x = drawn(
        windows(samples=1800),
        20,
        backend=backend,
        antenna=gpuradar.antenna.rotating(150),
        clutters=[gpuradar.clutter(cnr_db=0, width_mps=0)],
        beamwidth_deg=2,
        moving_beam=True,
    )[:, 0]
    pattern = np.exp(-4 * np.log(2) * (np.arange(-50, 50) * 6 * 150 / 5000 / 2) ** 2)
    expected = [pattern @ np.roll(pattern, lag) / (pattern @ pattern) for lag in range(16)]
    assert np.mean(x * x[:, :1].conj(), axis=(0, 2)) == pytest.approx(expected, abs=0.025)
