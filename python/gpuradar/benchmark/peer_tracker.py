# SPDX-License-Identifier: GPL-3.0-or-later
"""Stone Soup as a peer: python peer_tracker.py JOB RESULT. Without Stone Soup it writes nothing.

It is an unscented filter at constant velocity, with range rate and global nearest neighbour. Three
targets confirm a track, and three misses end it. This runs in the peers' Python, so it imports
nothing of this module.
"""

import cmath
import math
import pickle
import sys
import time
from dataclasses import dataclass
from datetime import datetime, timedelta
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

NOISE = 150.0  # m²/s³
GATE = 4.5  # standard deviations
TO_CONFIRM = 3


def _moment(seconds: float) -> datetime:
    return datetime(2000, 1, 1) + timedelta(seconds=seconds)


@dataclass(eq=False)
class Held:
    """A track, with its last target's time and place. Stone Soup's x is north here, and y east."""

    track: Any
    seen_s: float
    place: complex
    targets: int = 1


class Peer:
    def __init__(self, settings: dict[str, float]) -> None:
        from stonesoup.hypothesiser.distance import DistanceHypothesiser
        from stonesoup.measures import Mahalanobis
        from stonesoup.models.measurement.nonlinear import CartesianToBearingRangeRate2D
        from stonesoup.models.transition import linear
        from stonesoup.predictor.kalman import KalmanPredictor
        from stonesoup.updater.kalman import UnscentedKalmanUpdater

        self.look_s, self.fastest = settings["look_s"], settings["max_speed_mps"]
        self.sigmas = (
            math.radians(settings["azimuth_sigma_deg"]),
            settings["range_sigma_m"],
            settings["range_rate_sigma_mps"],
        )
        self.model = CartesianToBearingRangeRate2D(
            ndim_state=4, mapping=(0, 2), noise_covar=np.diag(np.square(self.sigmas))
        )
        axes = [linear.ConstantVelocity(NOISE), linear.ConstantVelocity(NOISE)]
        self.predictor = KalmanPredictor(linear.CombinedLinearGaussianTransitionModel(axes))
        self.updater = UnscentedKalmanUpdater(self.model)
        self.judge = DistanceHypothesiser(self.predictor, self.updater, Mahalanobis(), GATE)
        self.held: list[Held] = []

    def look(self, end_s: float, rows: list[list[float]]) -> list[complex]:
        free = {
            self._detection(*row): (row[0], cmath.rect(row[1], math.radians(row[2])))
            for row in rows
        }
        confirmed = [each for each in self.held if each.targets >= TO_CONFIRM]
        tentative = [each for each in self.held if each.targets < TO_CONFIRM]
        for group in (confirmed, tentative):
            self._assign(group, free, end_s)
        self.held = [
            each
            for each in self.held
            if end_s - each.seen_s <= (3 if each.targets >= TO_CONFIRM else 2) * self.look_s
        ]
        self.held += [Held(self._start(detection), *last) for detection, last in free.items()]
        states = (
            self.predictor.predict(each.track, timestamp=_moment(end_s)).state_vector
            for each in self.held
            if each.targets >= TO_CONFIRM
        )
        return [complex(state[0, 0], state[2, 0]) for state in states]

    def _detection(self, time_s: float, range_m: float, azimuth_deg: float, rate: float) -> Any:
        from stonesoup.types.angle import Bearing
        from stonesoup.types.detection import Detection

        values = [Bearing(math.radians(azimuth_deg)), range_m, rate]
        return Detection(values, timestamp=_moment(time_s), measurement_model=self.model)

    def _assign(self, group: list[Held], free: dict[Any, Any], end_s: float) -> None:
        """Updates the group's tracks, and takes their targets out of `free`."""
        from stonesoup.dataassociator.neighbour import GNNWith2DAssignment

        by_track, judge, peer = {each.track: each for each in group}, self.judge, self

        class InReach:
            """Spares Stone Soup the filtering of pairs that no aircraft could fly."""

            def hypothesise(self, track: Any, _: Any, timestamp: datetime) -> Any:
                near = {d for d, last in free.items() if peer.reaches(by_track[track], *last)}
                return judge.hypothesise(track, near, timestamp)

        if not group:
            return
        chosen = GNNWith2DAssignment(InReach()).associate(set(by_track), set(free), _moment(end_s))
        for track, hypothesis in chosen.items():
            if hypothesis:
                each = by_track[track]
                track.append(self.updater.update(hypothesis))
                each.seen_s, each.place = free.pop(hypothesis.measurement)
                each.targets += 1

    def reaches(self, held: Held, time_s: float, place: complex) -> bool:
        error = GATE * (self.sigmas[1] + self.sigmas[0] * abs(place))
        return abs(place - held.place) < self.fastest * (time_s - held.seen_s) + error

    def _start(self, detection: Any) -> Any:
        from stonesoup.types.state import GaussianState
        from stonesoup.types.track import Track

        azimuth, range_m, rate = (float(value) for value in detection.state_vector.flat)
        outward = np.array([math.cos(azimuth), math.sin(azimuth)])
        along = np.outer(outward, outward)
        across = np.eye(2) - along
        mean, covariance = np.outer(outward, [range_m, rate]).ravel(), np.zeros((4, 4))
        covariance[::2, ::2] = (
            self.sigmas[1] ** 2 * along + (range_m * self.sigmas[0]) ** 2 * across
        )
        covariance[1::2, 1::2] = self.sigmas[2] ** 2 * along + (self.fastest / 2) ** 2 * across
        return Track([GaussianState(mean, covariance, detection.timestamp)])


def main(job_file: str, result_file: str) -> None:
    if not find_spec("stonesoup"):
        return
    job = pickle.loads(Path(job_file).read_bytes())
    peer = Peer(job["settings"])
    began = time.thread_time()
    found = [peer.look(end_s, rows) for end_s, rows in job["scans"]]
    Path(result_file).write_bytes(pickle.dumps((time.thread_time() - began, found)))


if __name__ == "__main__":
    main(*sys.argv[1:])
