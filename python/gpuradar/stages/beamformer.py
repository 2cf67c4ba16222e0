# SPDX-License-Identifier: GPL-3.0-or-later
"""The beamformer: from channels to beams."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.common import (
    AZIMUTH,
    LEVELLED,
    SIDELOBES,
    WINDOW,
    Rows,
)
from ..keys.reader import Section, when, without
from ..keys.values import (
    Array,
    Choice,
    Number,
    Several,
    Whole,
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
    from ..description import Description
    from ..pipeline.radar import Radar


@dataclass(frozen=True, kw_only=True)
class Beamformer(Section):
    spacing: Annotated[float | None, Number(1e-9, 1e6, "m")] = None
    angles_deg: Annotated[tuple[float, ...], Several(AZIMUTH, limits.CHANNELS)] = ()
    window: Annotated[str, WINDOW, without("weights")] = "rect"
    sidelobe_db: Annotated[float, SIDELOBES, LEVELLED] = 35.0
    weights: Annotated[Rows, Array(2, limits.CHANNELS)] = None
    method: Annotated[str, Choice("fixed", "mvdr", "stap")] = "fixed"
    loading_db: Annotated[float | None, Number(-60, 120, "dB"), when("method", "mvdr", "stap")] = (
        None
    )
    doppler_bins: Annotated[int, Whole(1, 15), when("method", "stap")] = 3

    def check(self, name: str) -> None:
        if self.weights is None and not (self.angles_deg and max(map(abs, self.angles_deg)) <= 90):
            wanted = "a list of one angle for each beam, from -90 to 90 degrees"
            raise refusal(f"{name} angles_deg", list(self.angles_deg), wanted)


def elements_of(described: "Description") -> tuple[list[float], list[int]] | None:
    """Each element's metres to the right, and its sign. None if their places aren't described."""
    array, given, channels = described.array, described.beamformer, described.radar.channels or 1
    if array:
        across = [place[0] for place in array.receivers_of(channels)]
        return across, list(array.polarity or [1] * len(across))
    if given and given.spacing:
        return [n * given.spacing for n in range(channels)], [1] * channels
    return None


def _steered_on_array(described: "Description", pulses: layout) -> Any:
    """The weights of beams at angles_deg and no elevation, on elements that may lie anywhere."""
    given: Beamformer = described.beamformer
    across, polarity = elements_of(described) or ([], [])
    if not len(across) == len(polarity) == pulses.channels:
        raise InputError(
            f"[array] has {len(across)} receivers and {len(polarity)} polarities, but the input "
            f"has {pulses.channels} channels; give one of each for each channel"
        )
    if given.window != "rect":
        raise InputError("[beamformer] window needs a line array; give [array] spacing, or weights")
    turns = np.outer(np.sin(np.radians(given.angles_deg)), across) * pulses.carrier_frequency
    return np.exp(2j * np.pi * turns / pulses.wave_speed) * polarity / np.sqrt(len(across))


def quiescent(radar: "Radar", pulses: layout) -> tuple[Any, ...]:
    """The arguments that say what the beams are, before any adapts."""
    described, array = radar.description, radar.description.array
    given: Beamformer = described.beamformer
    weights, spacing = array_of(given, "weights"), given.spacing or (array and array.spacing)
    if array and (array.turns > 1 or given.spacing):
        clash = (
            "spacing can't go with [array]" if given.spacing else "can't steer [array] transmitters"
        )
        raise InputError(f"[beamformer] {clash}; remove one")
    if given.weights is None:
        if not (array or spacing):
            raise InputError(
                "[beamformer] spacing is needed without weights or an [array]; add it, in metres"
            )
        needs_carrier(pulses.carrier_frequency, "[beamformer] spacing")
        if array and (array.receivers or array.polarity):
            weights = _steered_on_array(described, pulses)
    elif weights.shape[1] != pulses.channels:
        raise InputError(
            f"[beamformer] weights has rows of {weights.shape[1]}, but the input has "
            f"{pulses.channels} channels; give a row for each beam, with a weight for each channel"
        )
    elif len(given.angles_deg) not in (0, len(weights)):
        wanted = f"one angle for each of the {len(weights)} rows of weights"
        raise refusal("[beamformer] angles_deg", list(given.angles_deg), wanted)
    return spacing or 0.0, given.angles_deg, given.window, given.sidelobe_db, weights


def _call(radar: "Radar", pulses: layout) -> Call:
    return partial(blocks.beamformer, pulses, *quiescent(radar, pulses))


def _lines(radar: "Radar", pulses: layout) -> Lines:
    return {"Beams": f"{radar.layouts['beamformer'].channels}, from {pulses.channels} channels"}


SET_WEIGHTS = Setter("set_weights", "weights can't be set, as the radar has no [beamformer]")
BEAMFORMER: Stage = Stage(
    "beamformer",
    Beamformer,
    _call,
    lines=_lines,
    is_on=lambda radar: radar.description.beamformer.method == "fixed",
    setter=SET_WEIGHTS,
)
