# SPDX-License-Identifier: GPL-3.0-or-later
"""Splits a file's targets into looks, and works out when each ends."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gpuradar_python import tracker
from ..support.errors import InputError
from .described import Described
from .target_file import Targets

OVERHANG = 0.25  # of a look: how far outside its own a target's time may lie
COLUMNS = ("time_s", "range_m", "azimuth_deg", "range_rate_mps")  # as the tracker takes them


@dataclass(frozen=True)
class Looks:
    """The looks that have targets."""

    look_s: float
    numbers: NDArray[Any]
    ends_s: NDArray[Any]
    targets: list[Targets]

    def tracked_by(self, follower: tracker) -> Iterator[tuple[int, float, NDArray[Any]]]:
        """Each look's number, end and tracks.

        A look with no row may have been empty or lost. It is a gap, and counts against no track.
        """
        numbers, ends = self.numbers.tolist(), self.ends_s.tolist()
        for index, targets in enumerate(self.targets):
            number, end = numbers[index], ends[index]
            yield number, end, follower.look(end, np.column_stack([targets[c] for c in COLUMNS]))
            step = numbers[index + 1] - number if index + 1 < len(numbers) else 1
            for absent in range(1, step):
                time = end + (ends[index + 1] - end) * absent / step
                if not len(tracks := follower.tracks_at(time)):
                    break
                yield number + absent, time, tracks


def looks_of(targets: Targets, described: Described) -> Looks:
    """`targets` are in the order of their looks, and there is at least one."""
    numbers, firsts, counts = np.unique(targets["look"], return_index=True, return_counts=True)
    if counts.max() > tracker.most_targets:
        extra = targets[firsts[counts.argmax()] + tracker.most_targets]
        raise InputError(
            f"line {extra['line']:.0f}: look {extra['look']:.0f} has over {tracker.most_targets} "
            "targets; raise the detector's threshold"
        )
    rpm, round_s = described.antenna.rpm, described.watch.look_s
    if rpm:
        look_s = 60 / abs(rpm)
        turned = np.sign(rpm) * described.antenna.azimuth_deg[0] % 360 / 360  # from north at time 0
        ends = (numbers + 1 + _turns_before(targets, look_s, turned)) * look_s
    elif round_s and (_outside(targets, round_s, 0) <= OVERHANG).all():
        look_s, ends = round_s, (numbers + 1) * round_s
    else:
        ends = np.maximum.reduceat(targets["time_s"], firsts)
        look_s = _pace(targets, numbers, firsts, ends)
    return Looks(look_s, numbers.astype(np.int64), ends, np.split(targets, firsts[1:]))


def _outside(targets: Targets, look_s: float, start: float) -> NDArray[Any]:
    """How many looks each target lies outside its own, if look 0 begins `start` looks after 0 s."""
    return np.abs(targets["time_s"] / look_s - targets["look"] - start - 0.5) - 0.5


def _turns_before(targets: Targets, look_s: float, turned: float) -> float:
    """When look 0 begins, in turns. It holds time 0, unless the file counts from another turn."""
    phases = targets["time_s"] / look_s - targets["look"] + turned
    for start in (-turned, float(np.floor(np.median(phases))) - turned):
        if not (stray := _outside(targets, look_s, start) > OVERHANG).any():
            return start
    first = targets[stray][0]
    begin = (first["look"] + start) * look_s
    raise InputError(
        f"line {first['line']:.0f}: time_s is {first['time_s']:.12g}, but look {first['look']:.0f} "
        f"is the turn from {begin:.12g} to {begin + look_s:.12g} s; mend the row, or [antenna] rpm "
        "and azimuth_deg"
    )


def _pace(
    targets: Targets, numbers: NDArray[Any], firsts: NDArray[Any], ends: NDArray[Any]
) -> float:
    """The usual time from look to look, where each ends with its last target."""
    spans = ends - np.minimum.reduceat(targets["time_s"], firsts)
    steps = np.diff(ends) / np.diff(numbers)
    look_s = float(np.median(steps)) if len(steps) else max(float(spans[0]), 1.0)
    bounds = [*firsts[1:], len(targets)]
    if look_s > 0 and (wide := np.flatnonzero(spans > (1 + 2 * OVERHANG) * look_s)).size:
        look = targets[firsts[wide[0]] : bounds[wide[0]]]
        expected = np.median(ends + (numbers[wide[0]] - numbers) * look_s)
        stray = look[np.abs(look["time_s"] - expected).argmax()]
        raise InputError(
            f"line {stray['line']:.0f}: time_s is {stray['time_s']:.12g}, which is over a look of "
            f"{look_s:.3g} s from others of look {stray['look']:.0f}; mend the row"
        )
    if (early := np.flatnonzero(steps <= 0)).size:
        before, after = (
            look[look["time_s"].argmax()]
            for look in (targets[firsts[at] : bounds[at]] for at in (early[0], early[0] + 1))
        )
        raise InputError(
            f"line {after['line']:.0f}: look {after['look']:.0f} ends at {after['time_s']:.12g} s, "
            f"which isn't after the {before['time_s']:.12g} s of look {before['look']:.0f} on line "
            f"{before['line']:.0f}; mend time_s, and keep all its digits"
        )
    return look_s
