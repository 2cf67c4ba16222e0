# SPDX-License-Identifier: GPL-3.0-or-later
"""The tracker: from targets to tracks."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.reader import Section
from ..keys.values import Number
from .stage import TARGETS, TRACKS, Call, Lines, Place, Stage
from .targets import SPEED

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


@dataclass(frozen=True, kw_only=True)
class Tracker(Section):
    range_sigma_m: Annotated[float | None, Number(1e-6, 1e7, "m")] = None
    azimuth_sigma_deg: Annotated[float | None, Number(1e-4, 45, "degrees")] = None
    range_rate_sigma_mps: Annotated[float | None, Number(1e-6, 1e5, "m/s")] = None
    max_speed_mps: Annotated[float | None, SPEED] = None
    max_turn_deg_s: Annotated[float | None, Number(1e-3, 1e4, "degrees a second")] = None
    max_acceleration_mps2: Annotated[float | None, Number(1e-6, 1e6, "m/s²")] = None
    max_gap_s: Annotated[float | None, Number(1e-6, 1e9, "seconds")] = None
    detection_probability: Annotated[float, Number(0.1, 1)] = 0.9
    false_targets_per_look: Annotated[float | None, Number(0, blocks.tracker.most_targets)] = None


def _call(radar: "Radar", targets: layout) -> Call:
    """The description has been completed, so every key that needs a value has one."""
    keys = asdict(radar.description.tracker)
    settings = blocks.tracker_settings(look_s=radar.antenna.look_s(targets), **keys)
    return partial(blocks.target_tracker, targets, settings)


def _lines(radar: "Radar", targets: layout) -> Lines:
    given: Tracker = radar.description.tracker
    bound = radar.description.targets.max_speed_mps
    blind = abs(targets.range_rate_mps(targets.doppler.bins))
    rates = f"and {given.range_rate_sigma_mps:.3g} m/s"
    if not bound or (targets.entries == 1 and not blind >= 1.999 * bound):
        rates = "and no range rate that may be folded, which [targets] max_speed_mps decides"
    return {
        "Tracker": (
            f"up to {given.max_speed_mps:.3g} m/s and {given.max_turn_deg_s:.3g}°/s; errors of "
            f"{given.range_sigma_m:.3g} m, {given.azimuth_sigma_deg:.3g}°, {rates}"
        )
    }


TARGET_TRACKER: Stage = Stage(
    "target_tracker",
    Tracker,
    _call,
    reads=(TARGETS,),
    writes=TRACKS,
    place=Place.LAST,
    lines=_lines,
)
