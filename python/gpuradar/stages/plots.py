# SPDX-License-Identifier: GPL-3.0-or-later
"""Plot extraction: from detections to one plot for each target."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.reader import Section
from ..keys.values import (
    Flag,
    Number,
)
from .stage import (
    DETECTIONS,
    PLOTS,
    Call,
    Place,
    Stage,
)

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


@dataclass(frozen=True, kw_only=True)
class Plots(Section):
    always_on = True
    resolve_db: Annotated[float, Number(0, 100, "dB")] = 3.0
    reject_sidelobes: Annotated[bool, Flag()] = True


def _call(radar: "Radar", detections: layout) -> Call:
    given = asdict(radar.description.plots)
    return partial(blocks.plot_extractor, detections, **given, antenna=radar.antenna)


PLOT_EXTRACTOR: Stage = Stage(
    "plot_extractor",
    Plots,
    _call,
    reads=(DETECTIONS,),
    writes=PLOTS,
    place=Place.HOST,
    follows_waveform=True,
    planning="working out the pulse's sidelobes",
)
