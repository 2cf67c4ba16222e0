# SPDX-License-Identifier: GPL-3.0-or-later
"""A rotating radar's targets of turning aircraft, and how far tracks are from the truth.

A point is north + j east, so that its angle is its azimuth.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Points = NDArray[Any]

SCAN_S, STEPS = 4.0, 16  # the paths have so many points a scan
SIGMAS = (30.0, 0.15, 2.0)  # m, degrees and m/s
SEEN = 0.9
COVER_M, HOMEWARD_M = (3e3, 60e3), 48e3
TURN = np.radians(3.0)  # a second
CUTOFF_M = 500.0


@dataclass(frozen=True)
class Scan:
    end_s: float
    targets: NDArray[Any]  # as the tracker takes them
    truth: Points  # at the end


def traffic(aircraft: int, false_per_scan: int, scans: int, seed: int) -> list[Scan]:
    """Aircraft fly legs of about 70 s and turns of about 35 s, and turn back near the edge."""
    random, step_s = np.random.default_rng(seed), SCAN_S / STEPS

    def headings() -> Points:
        return np.exp(2j * np.pi * random.random(aircraft))

    place = HOMEWARD_M * np.sqrt(random.uniform(0.04, 1, aircraft)) * headings()
    velocity, turn = random.uniform(80, 250, aircraft) * headings(), np.zeros(aircraft)
    made = []
    for scan in range(scans):
        rows = []
        for step in range(STEPS):
            changes = random.random(aircraft) < step_s / np.where(turn, 35, 70)
            turn = np.where(
                changes, np.where(turn, 0, random.choice([-TURN, TURN], aircraft)), turn
            )
            leaving = (abs(place) > HOMEWARD_M) & ((velocity / place).real > 0)
            turn = np.where(leaving & (turn == 0), TURN, turn)
            moved = place + velocity * np.exp(0.5j * turn * step_s) * step_s
            # The angles by which each aircraft leads the beam, at the step's two ends.
            before = np.angle(place * np.exp(-2j * np.pi * step / STEPS))
            after = before + np.angle(moved / place) - 2 * np.pi / STEPS
            met = (before > 0) & (after <= 0) & (random.random(aircraft) < SEEN)
            share = before[met] / (before - after)[met]
            at = place[met] + share * (moved - place)[met]
            going = velocity[met] * np.exp(1j * turn[met] * share * step_s)
            time = (scan * STEPS + step + share) * step_s
            rows.append(np.c_[time, abs(at), np.angle(at, deg=True), (going * abs(at) / at).real])
            place, velocity = moved, velocity * np.exp(1j * turn * step_s)
        true = np.concatenate(rows)
        true[:, 1:] += SIGMAS * random.standard_normal((len(true), 3))
        turned, ranges, rates = (
            random.uniform(low, high, false_per_scan)
            for low, high in ((0, 1), COVER_M, (-300, 300))
        )
        false = np.c_[(scan + turned) * SCAN_S, ranges, 360 * turned, rates]
        made.append(Scan((scan + 1) * SCAN_S, np.r_[true[true[:, 1] > 0], false], place))
    return made


def gospa_m(scans: list[Scan], found: list[Points]) -> float:
    """The rms over the scans of GOSPA, with p = 2 and α = 2."""
    from scipy.optimize import linear_sum_assignment

    total = 0.0
    for scan, tracks in zip(scans, found, strict=True):
        costs = np.minimum(abs(scan.truth[:, None] - tracks), CUTOFF_M) ** 2
        total += costs[linear_sum_assignment(costs)].sum()
        total += abs(len(scan.truth) - len(tracks)) * CUTOFF_M**2 / 2
    return float(np.sqrt(total / len(scans)))
