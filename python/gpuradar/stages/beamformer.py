# SPDX-License-Identifier: GPL-3.0-or-later
"""The beamformer: from channels to beams."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.common import (
    AZIMUTH,
    LEVELLED,
    SIDELOBES,
    WINDOW,
    Rows,
)
from ..keys.reader import Section, without
from ..keys.values import (
    Array,
    Number,
    Several,
    refusal,
)
from ..support import limits
from ..support.errors import InputError
from .stage import (
    Call,
    Lines,
    Setter,
    Stage,
    array_of,
    needs_carrier,
)

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


@dataclass(frozen=True, kw_only=True)
class Beamformer(Section):
    spacing: Annotated[float | None, Number(1e-9, 1e6, "m"), without("weights", needed=True)] = None
    angles_deg: Annotated[tuple[float, ...], Several(AZIMUTH, limits.CHANNELS)] = ()
    window: Annotated[str, WINDOW, without("weights")] = "rect"
    sidelobe_db: Annotated[float, SIDELOBES, LEVELLED] = 35.0
    weights: Annotated[Rows, Array(2, limits.CHANNELS)] = None

    def check(self, name: str) -> None:
        if self.weights is None and not (self.angles_deg and max(map(abs, self.angles_deg)) <= 90):
            wanted = "a list of one angle for each beam, from -90 to 90 degrees"
            raise refusal(f"{name} angles_deg", list(self.angles_deg), wanted)


def _call(radar: "Radar", pulses: layout) -> Call:
    given: Beamformer = radar.description.beamformer
    weights = array_of(given, "weights")
    if given.weights is None:
        needs_carrier(pulses.carrier_frequency, "[beamformer] spacing")
    elif weights.shape[1] != pulses.channels:
        raise InputError(
            f"[beamformer] weights has rows of {weights.shape[1]}, but the input has "
            f"{pulses.channels} channels; give a row for each beam, with a weight for each channel"
        )
    elif len(given.angles_deg) not in (0, len(weights)):
        wanted = f"one angle for each of the {len(weights)} rows of weights"
        raise refusal("[beamformer] angles_deg", list(given.angles_deg), wanted)
    steering = (given.spacing or 0.0, given.angles_deg, given.window, given.sidelobe_db)
    return partial(blocks.beamformer, pulses, *steering, weights)


def _lines(radar: "Radar", pulses: layout) -> Lines:
    return {"Beams": f"{radar.layouts['beamformer'].channels}, from {pulses.channels} channels"}


BEAMFORMER: Stage = Stage(
    "beamformer",
    Beamformer,
    _call,
    lines=_lines,
    setter=Setter("set_weights", "weights can't be set, as the radar has no [beamformer]"),
)
