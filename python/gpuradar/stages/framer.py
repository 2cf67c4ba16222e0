# SPDX-License-Identifier: GPL-3.0-or-later
"""The framer: from a source's samples to pulses."""

from functools import partial
from typing import TYPE_CHECKING

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from .stage import (
    Call,
    Stage,
)

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


def _call(radar: "Radar", pulses: layout) -> Call:
    recording, described = radar.recording, radar.description
    source = described.usrp or described.input
    return partial(
        blocks.pulse_framer,
        pulses,
        radar.format,
        radar.interleave,
        recording.swap_iq if recording else False,
        _gains(radar, pulses),
        first_cpi=radar.start_cpi,
        cpis=(source and source.cpis) or 0,
    )


def _gains(radar: "Radar", pulses: layout) -> list[complex]:
    gains = list(radar.calibration.corrections()) if radar.calibration else []
    if not (gains and radar.used_lanes):
        return gains
    by_lane = dict(zip(radar.used_lanes, gains, strict=True))
    return [by_lane.get(lane, 1) for lane in range(pulses.channels)]


def _set_up(radar: "Radar", framer: blocks.pulse_framer) -> None:
    if radar.recording:
        framer.set_time_origin(0.0)


FRAMER: Stage = Stage("framer", None, _call, set_up=_set_up)
