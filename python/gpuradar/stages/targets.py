# SPDX-License-Identifier: GPL-3.0-or-later
"""The target former: from all PRFs' plots to one target for each object in a look."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.reader import Section
from ..keys.values import Number, Whole
from ..support import limits
from ..support.errors import InputError
from .array import beamwidths_deg
from .stage import PLOTS, TARGETS, Call, Lines, Place, Stage, needs_carrier

if TYPE_CHECKING:
    from ..pipeline.radar import Radar

SPEED = Number(1e-3, 1e5, "m/s")


@dataclass(frozen=True, kw_only=True)
class Targets(Section):
    max_range_m: Annotated[float | None, Number(1e-3, 1e9, "m")] = None
    max_speed_mps: Annotated[float | None, SPEED] = None
    agree: Annotated[int | None, Whole(1, limits.PRFS)] = None
    min_plots: Annotated[int, Whole(1, limits.COUNT)] = 1
    size_m: Annotated[float, Number(0, 1e6, "m")] = 0.0


def agreeing(radar: "Radar") -> int:
    """How many PRFs must see an object, for it to be a target."""
    given: Targets = radar.description.targets or Targets()
    return int(given.agree or blocks.target_former.agreeing(radar.pulses, given.max_range_m or 0))


def _call(radar: "Radar", plots: layout) -> Call:
    described = radar.description
    given: Targets = described.targets
    if given.max_speed_mps:
        needs_carrier(plots.carrier_frequency, "[targets] max_speed_mps")
    if given.max_range_m and given.max_range_m < (farthest := plots.range_m(plots.cells - 1)) / 100:
        raise InputError(
            f"[targets] max_range_m is {given.max_range_m:g}, but the map alone reaches "
            f"{farthest:.0f} m; give it in metres, or leave it out"
        )
    beamwidth = described.antenna and described.antenna.beamwidth_deg
    if described.array and not beamwidth:
        wavelength = plots.wave_speed / plots.carrier_frequency
        beamwidth = beamwidths_deg(described.array, described.radar.channels or 1, wavelength)[0]
    bounds = (given.max_range_m or 0, given.max_speed_mps or 0, given.agree or 0)
    return partial(
        blocks.target_former,
        plots,
        radar.antenna,
        beamwidth or 0,
        *bounds,
        given.min_plots,
        given.size_m,
    )


def _lines(radar: "Radar", plots: layout) -> Lines:
    given: Targets = radar.description.targets
    words = [f"a look takes {radar.antenna.look_s(plots):.6g} s"]
    if plots.entries > 1:
        words += [
            f"{agreeing(radar)} of {plots.entries} PRFs must agree",
            f"range unfolded to {given.max_range_m:g} m" if given.max_range_m else "range folded",
            f"speed unfolded to ±{given.max_speed_mps:g} m/s"
            if given.max_speed_mps
            else "speed folded",
        ]
    return {"Targets": "; ".join(words)}


TARGET_FORMER: Stage = Stage(
    "target_former", Targets, _call, reads=(PLOTS,), writes=TARGETS, place=Place.LAST, lines=_lines
)
