# SPDX-License-Identifier: GPL-3.0-or-later
"""Sorts pulses that take turns into channels: a triangle's two sweeps, or several transmitters'."""

from functools import partial
from typing import TYPE_CHECKING

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..support.errors import InputError
from .stage import Call, Lines, Stage

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


def _call(radar: "Radar", pulses: layout) -> Call:
    if pulses.rows % radar.turns:
        raise InputError(
            f"[radar] pulses_per_cpi is {radar.description.radar.pulses_per_cpi}, but with "
            '[waveform] sweep = "triangle" it '
            "counts the sweeps of both directions; make it even"
        )
    return partial(blocks.turn_splitter, pulses, radar.turns, radar.used_lanes)


def _lines(radar: "Radar", pulses: layout) -> Lines:
    channels = radar.layouts["turn_splitter"].channels
    return {"Turns": f"{radar.turns}, which make {channels} channels"} if radar.turns > 1 else {}


TURN_SPLITTER: Stage = Stage(
    "turn_splitter",
    None,
    _call,
    lines=_lines,
    is_on=lambda radar: radar.turns > 1 or bool(radar.used_lanes),
)
