# SPDX-License-Identifier: GPL-3.0-or-later
"""Targets of objects on given paths. A path gives north + j east for a time."""

import numpy as np
from gnuradio import gpuradar

AIRPORT = {
    "look_s": 4.0,
    "range_sigma_m": 30.0,
    "azimuth_sigma_deg": 0.15,
    "range_rate_sigma_mps": 2.0,
    "max_speed_mps": 300.0,
    "max_turn_deg_s": 6.0,
    "max_acceleration_mps2": 15.0,
    "max_gap_s": 80.0,
}
SIGMAS = (30.0, 0.15, 2.0)


def straight(start, velocity):
    return lambda time: start + velocity * time


def turning(start, velocity, deg_s, begin_s, end_s):
    rate = np.radians(deg_s)

    def path(time):
        swing = np.exp(1j * rate * (np.clip(time, begin_s, end_s) - begin_s))
        legs = min(time, begin_s) + swing * max(time - end_s, 0)
        return start + velocity * (legs + (swing - 1) / (1j * rate))

    return path


def target(path, time):
    rate = (abs(path(time + 1e-4)) - abs(path(time - 1e-4))) / 2e-4
    return [time, abs(path(time)), np.angle(path(time), deg=True) % 360, rate]


def _passages(path, count, look_s):
    """When a beam that turns clockwise from north meets the object."""
    times = np.linspace(0, count * look_s, 8 * count + 1)
    turns = times / look_s - np.unwrap(np.angle([path(time) for time in times])) / (2 * np.pi)
    return np.interp(np.arange(np.ceil(turns[0]), turns[-1]), turns, times)


def looks_at(paths, count, look_s=4.0, sigmas=SIGMAS, rotating=True, seen=1.0):
    """For each look, the rows that a tracker takes."""
    random, middles = np.random.default_rng(0), (np.arange(count) + 0.5) * look_s
    rows = np.array(
        [
            target(p, t)
            for p in paths
            for t in (_passages(p, count, look_s) if rotating else middles)
        ]
    )
    rows[:, 1:] += sigmas * random.standard_normal((len(rows), 3))
    rows[:, 1] = abs(rows[:, 1])
    rows = rows[random.random(len(rows)) < seen]
    return [rows[rows[:, 0] // look_s == look] for look in range(count)]


def tracked(looks, **changes):
    """Each look's tracks. A look that is None is a gap."""
    settings = AIRPORT | changes
    follower = gpuradar.tracker(**settings)
    return [
        None if rows is None else follower.look((look + 1) * settings["look_s"], rows)
        for look, rows in enumerate(looks)
    ]


def places(tracks):
    return tracks["north_m"] + 1j * tracks["east_m"]


def numbers_in(run):
    return {number for tracks in run if tracks is not None for number in tracks["number"].tolist()}
