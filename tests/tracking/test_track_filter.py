# SPDX-License-Identifier: GPL-3.0-or-later
"""The filter against a float64 form with whole matrices and numerical slopes."""

import numpy as np
import pytest
from flights import AIRPORT, SIGMAS, target, turning
from gnuradio import gpuradar
from scipy.linalg import block_diag, expm
from scipy.stats import multivariate_normal

RANGE, AZIMUTH, RATE = SIGMAS[0], np.radians(SIGMAS[1]), SIGMAS[2]
ACCELERATION = AIRPORT["max_acceleration_mps2"]
NEXT = np.array([[0, 0.7, 0.3], [0.7, 0, 0.3], [0.6, 0.4, 0]])


def slopes(function, x):
    """By a complex step, which loses no digits."""
    return np.array([function(x + 1e-20j * step).imag / 1e-20 for step in np.eye(len(x))]).T


def axes(azimuth):
    """Outward and to the right, as columns of east and north."""
    return np.array([[np.sin(azimuth), np.cos(azimuth)], [np.cos(azimuth), -np.sin(azimuth)]])


def spread(azimuth, along, across):
    return axes(azimuth) @ np.diag([along, across]) @ axes(azimuth).T


def across_at(distance):
    return (distance**2 + RANGE**2) * AZIMUTH**2


def merged(weights, models):
    mean = weights @ [x for x, _ in models]
    parts = [p + np.outer(x - mean, x - mean) for x, p in models]
    return mean, np.tensordot(weights, parts, 1)


def predicted(x, p, t, turns, share, turn_rate):
    def move(x):
        flow = np.zeros((5, 5), x.dtype)
        flow[0, 2] = flow[1, 3] = 1
        flow[2, 3], flow[3, 2] = x[4] * turns, -x[4] * turns
        return expm(flow * t) @ x * [1, 1, 1, 1, turns]

    turn_time = np.pi / 2 / turn_rate
    white = np.kron([[t**3 / 3, t**2 / 2], [t**2 / 2, t]], np.eye(2))
    drift = turn_rate**2 * (0.04 * t / turn_time if turns else 0.36)
    noise = block_diag(white * (share * ACCELERATION) ** 2 * turn_time / 4, drift)
    return move(x), slopes(move, x) @ p @ slopes(move, x).T + noise


def corrected(x, p, measure, pivot, z, noise):
    h = slopes(measure, pivot)
    surprise, total = z - measure(pivot) - h @ (x - pivot), h @ p @ h.T + noise
    gain = p @ h.T @ np.linalg.inv(total)
    keep = np.eye(5) - gain @ h
    likelihood = multivariate_normal.pdf(surprise, cov=total)
    return x + gain @ surprise, keep @ p @ keep.T + gain @ noise @ gain.T, likelihood


def updated(x, p, row):
    _, distance, azimuth, rate = row * [1, 1, np.pi / 180, 1]
    error = np.linalg.inv(spread(azimuth, RANGE**2, across_at(distance)))
    prior = np.linalg.inv(p[:2, :2])
    both = np.linalg.inv(prior + error)
    pivot = both @ (prior @ x[:2] + error @ axes(azimuth)[:, 0] * distance)
    arm, right = np.hypot(*pivot), axes(np.arctan2(*pivot))[:, 1]
    bearing = right @ both @ right / arm**2

    def position(x):
        return np.array([np.sqrt(x[:2] @ x[:2]), arm * np.arctan(x[0] / x[1])])

    def range_rate(x):
        return np.array([x[:2] @ x[2:4] / np.sqrt(x[:2] @ x[:2])])

    noise = np.diag([RANGE**2 + (arm * bearing) ** 2 / 2, across_at(arm)])
    x, p, likelihood = corrected(
        x, p, position, np.r_[pivot, x[2:]], [distance, arm * azimuth], noise
    )
    if np.isnan(rate):
        return (x, p), likelihood
    noise = np.array([[RATE**2 + bearing * right @ p[2:4, 2:4] @ right]])
    x, p, more = corrected(x, p, range_rate, np.r_[pivot, x[2:]], rate, noise)
    return (x, p), likelihood * more


def reference(rows):
    """The mean and covariance at each target from the third."""
    _, distance, azimuth, rate = rows[0] * [1, 1, np.pi / 180, 1]
    across = (AIRPORT["max_speed_mps"] ** 2 - np.nan_to_num(rate) ** 2) / 3
    along = across if np.isnan(rate) else RATE**2 + across * AZIMUTH**2
    x = np.r_[np.kron([distance, np.nan_to_num(rate)], axes(azimuth)[:, 0]), 0]
    p = block_diag(
        spread(azimuth, RANGE**2, across_at(distance)), spread(azimuth, along, across), 0
    )
    steps = np.diff(rows[:, 0])
    turn_rate = min(ACCELERATION / max(np.hypot(*x[2:4]), 60), np.radians(6))
    share = 0.3 * min(1, max(np.hypot(*x[2:4]), 60) * np.radians(6) / ACCELERATION)
    models = [updated(*predicted(x, p, steps[0], False, share, turn_rate), rows[1])[0]] * 3
    weights = np.array([0.7, 0.2, 0.1])
    for t, row in zip(steps[1:], rows[2:], strict=True):
        turn_rate = ACCELERATION / np.hypot(*merged(weights, models)[0][2:4])
        leaves = np.minimum(1 - np.exp(-t * turn_rate / (np.pi / 2) / np.array([5, 2, 0.5])), 0.5)
        flows = weights[:, None] * (np.diag(1 - leaves) + leaves[:, None] * NEXT)
        mixed = [merged(column / column.sum(), models) for column in flows.T]
        kinds = zip(mixed, (False, True, False), (0.02, 0.08, 0.5), strict=True)
        results = [updated(*predicted(*m, t, turns, s, turn_rate), row) for m, turns, s in kinds]
        models, likelihoods = zip(*results, strict=True)
        weights = flows.sum(0) * likelihoods / (flows.sum(0) @ likelihoods)
        yield merged(weights, models)


@pytest.mark.parametrize("rate", [0.0, np.nan], ids=["with range rate", "without"])
def test_each_step_through_a_turn_agrees_with_the_reference(rate):
    path = turning(20e3 + 15e3j, -170 + 110j, 3, 10, 99)
    rows = np.array([target(path, time) for time in 1 + 4.1 * np.arange(9)])
    rows[:, 1:] += SIGMAS * np.random.default_rng(0).standard_normal((9, 3)) + [0, 0, rate]
    follower = gpuradar.tracker(**AIRPORT)
    found = [follower.look(row[0], [row]) for row in rows][2:]
    for (track,), (x, p) in zip(found, reference(rows), strict=True):
        ours = [track[name] for name in ("east_m", "north_m", "east_mps", "north_mps")]
        np.testing.assert_allclose(ours, x[:4], rtol=0, atol=1e-6)
        assert track["turn_deg_s"] == pytest.approx(np.degrees(x[4]), abs=1e-6)
        assert track["position_sigma_m"] == pytest.approx(np.sqrt(p[0, 0] + p[1, 1]), abs=1e-5)
    assert track["turn_deg_s"] == pytest.approx(3, abs=1)
