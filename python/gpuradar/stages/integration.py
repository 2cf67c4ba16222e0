# SPDX-License-Identifier: GPL-3.0-or-later
"""Integration: the powers of several CPIs' maps are added before the detector."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.reader import Section
from ..keys.values import Whole, refusal
from ..support import limits
from ..support.errors import InputError
from .stage import MAPS, Call, Lines, Place, Stage

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


@dataclass(frozen=True, kw_only=True)
class Integration(Section):
    cpis: Annotated[int, Whole(1, limits.INTEGRATED_CPIS)]


def group_cpis(radar: "Radar") -> int:
    """The CPIs, of all entries, in a round of sums."""
    is_on = "integration" in radar.stages
    return int(radar.description.integration.cpis * radar.pulses.entries) if is_on else 1


def _call(radar: "Radar", maps: layout) -> Call:
    described, antenna = radar.description, radar.description.antenna
    clashes = {
        "[clutter_map], which learns from each CPI": described.clutter_map,
        "[monopulse], which needs one CPI's phases": described.monopulse,
        "[array]'s angles, which need one CPI's phases": described.has_cloud,
        "a fan of MVDR beams, whose angles need one CPI's weights": "beam_angles" in radar.stages,
        "[antenna] rpm, as only CPIs of one beam position are added": antenna and antenna.rpm,
    }
    for other in filter(clashes.__getitem__, clashes):
        raise InputError(f"[integration] can't go with {other}; remove one")
    group = group_cpis(radar)
    if radar.antenna.positions(maps) > 1 and antenna and antenna.dwell_cpis % group:
        wanted = f"a multiple of {group}, as [integration] adds only CPIs of one beam position"
        raise refusal("[antenna] dwell_cpis", antenna.dwell_cpis, wanted)
    return partial(blocks.integration, maps, described.integration.cpis)


def _lines(radar: "Radar", _maps: layout) -> Lines:
    means = radar.layouts["integration"]
    every = means.time_s(group_cpis(radar))
    lines = f"{means.integrated} CPIs' powers, searched every {every * 1e3:.6g} ms"
    speed = means.range_step / means.span_s(0)
    return {"Integration": f"{lines}; a target over {speed:.3g} m/s leaves its cell meanwhile"}


INTEGRATION: Stage = Stage(
    "integration",
    Integration,
    _call,
    reads=(MAPS,),
    writes=MAPS,
    place=Place.FIRST_LANE,
    is_on=lambda radar: radar.description.integration.cpis > 1,
    lines=_lines,
    keeps=lambda _radar, maps: 4 * maps.searched * maps.rows * maps.cells,
)
