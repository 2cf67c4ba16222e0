# SPDX-License-Identifier: GPL-3.0-or-later
"""Point clouds: one search of an array's summed channels, and then each plot's angles."""

import math
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

import numpy as np

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.reader import Section, without
from ..keys.values import Number, Places, Several, Whole
from ..support import limits
from ..support.errors import InputError
from .stage import MAPS, PLOTS, Call, Lines, Place, Stage, needs_carrier

if TYPE_CHECKING:
    from ..pipeline.radar import Radar

Positions = tuple[tuple[float, float], ...]


@dataclass(frozen=True, kw_only=True)
class Array(Section):
    spacing: Annotated[float | None, Number(1e-9, 1e4, "m"), without("receivers", needed=True)] = (
        None
    )
    receivers: Annotated[Positions | None, Places(limits.CHANNELS)] = None
    transmitters: Annotated[Positions, Places(limits.CHANNELS)] = ()
    polarity: Annotated[tuple[int, ...], Several(Whole(-1, 1), limits.CHANNELS)] = ()

    @property
    def turns(self) -> int:
        return max(len(self.transmitters), 1)

    def receivers_of(self, channels: int) -> Positions:
        """`channels` counts each receiver once for each transmitter."""
        if self.receivers:
            return self.receivers
        assert self.spacing
        return tuple((n * self.spacing, 0.0) for n in range(channels // self.turns))


def beamwidths_deg(array: Array, channels: int, wavelength: float) -> list[float | None]:
    """In azimuth and in elevation. None where the array has no length."""
    receivers = np.array(array.receivers_of(channels) or [(0, 0)])
    places = (np.array(array.transmitters or [(0, 0)])[:, None] + receivers).reshape(-1, 2)
    # A filled line of N elements has a variance of (N² − 1)/12 spacings squared.
    lengths = np.sqrt(12) * places.std(axis=0) / wavelength
    return [min(math.degrees(0.886 / each), 180) if each > 1e-3 else None for each in lengths]


def is_summed(radar: "Radar") -> bool:
    return radar.description.has_cloud or radar.description.waveform.sweep == "triangle"


def _sum(radar: "Radar", maps: layout) -> Call:
    described = radar.description
    cause = "[array]" if described.has_cloud else '[waveform] sweep = "triangle"'
    for other in ("beamformer", "monopulse", "clutter_map"):
        if getattr(described, other):
            raise InputError(
                f"{cause} adds its channels' powers, so it can't go with [{other}]; remove one"
            )
    return partial(blocks.power_sum, maps, 1 if described.has_cloud else maps.channels // 2)


def _angles(radar: "Radar", inputs: list[layout]) -> Call:
    given: Array = radar.description.array
    needs_carrier(radar.description.radar.carrier_frequency, "[array]")
    receivers = given.receivers_of(radar.description.radar.channels or 1)
    return partial(blocks.angle_finder, inputs, receivers, given.transmitters, given.polarity)


def _lines(radar: "Radar", inputs: list[layout]) -> Lines:
    given, maps = radar.description.array, inputs[1]
    channels = radar.description.radar.channels or 1
    widths = beamwidths_deg(given, channels, maps.wave_speed / maps.carrier_frequency)
    named = zip(("azimuth", "elevation"), widths, strict=True)
    beam = " and ".join(f"{width:.3g}° in {name}" for name, width in named if width)
    elements = len(given.receivers_of(channels)) * given.turns
    return {"Array": f"{elements} elements, with a beam of about {beam}"}


POWER_SUM: Stage = Stage(
    "power_sum",
    None,
    _sum,
    reads=(MAPS,),
    writes=MAPS,
    lines=lambda radar, _: {"Summed": f"{radar.layouts['power_sum'].summed} channels' powers"},
    is_on=is_summed,
)
ANGLE_FINDER: Stage = Stage(
    "angle_finder",
    Array,
    _angles,
    reads=(PLOTS, "mtd"),
    writes=PLOTS,
    place=Place.FIRST_LANE,
    is_on=lambda radar: radar.description.has_cloud,
    lines=_lines,
)
