# SPDX-License-Identifier: GPL-3.0-or-later
"""The clutter map: a second detector, on a branch of its own, for slow targets."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.common import (
    PFA,
)
from ..keys.reader import Section
from ..keys.values import (
    Number,
    Whole,
)
from ..support import limits
from .doppler import map_maker
from .stage import (
    DETECTIONS,
    SLOW_DETECTIONS,
    SLOW_MAPS,
    Call,
    Lines,
    Place,
    Setter,
    Stage,
    searched_ranges,
)

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


@dataclass(frozen=True, kw_only=True)
class ClutterMap(Section):
    pfa: Annotated[float, PFA] = 1e-6
    weight: Annotated[float, Number(1e-3, 1)] = 0.125
    doppler_bins: Annotated[int, Whole(0, limits.ROWS // 2)] = 2
    censor_scans: Annotated[int, Whole(0, limits.SCANS)] = 8
    freeze_after_scans: Annotated[int | None, Whole(1, limits.SCANS)] = None


def _slow_mtd(radar: "Radar", profiles: layout) -> Call:
    """The bins near zero Doppler, with no clutter cancelled."""
    mtd = radar.description.mtd
    # One more on each side, to interpolate.
    kept = min(radar.description.clutter_map.doppler_bins + 1, mtd.bins // 2)
    # With fewer bins than pulses, taps that only delay pick the CPI's middle pulses.
    spare = max(profiles.rows - mtd.bins, 0)
    delay = [float(tap == spare // 2) for tap in range(spare + 1)]
    return map_maker(
        blocks.mtd, radar, profiles, window=mtd.window, canceller_taps=delay, central_bins=kept
    )


def _detector(radar: "Radar", maps: layout) -> Call:
    given: ClutterMap = radar.description.clutter_map
    return partial(
        blocks.clutter_map,
        searched_ranges(radar, maps),
        **asdict(given) | {"freeze_after_scans": given.freeze_after_scans or 0},
        antenna=radar.antenna,
        capacity=radar.description.cfar.capacity or 0,
    )


def _keeps(radar: "Radar", maps: layout) -> int:
    return blocks.clutter_map.memory(
        maps, radar.description.clutter_map.doppler_bins, radar.antenna
    )


def _lines(radar: "Radar", maps: layout) -> Lines:
    bins = min(2 * radar.description.clutter_map.doppler_bins + 1, maps.rows)
    return {
        "Clutter map": f"{bins} Doppler bins × {radar.antenna.positions(maps)} antenna positions"
    }


SLOW_MTD: Stage = Stage("slow_mtd", ClutterMap, _slow_mtd, writes=SLOW_MAPS)
CLUTTER_MAP: Stage = Stage(
    "clutter_map",
    ClutterMap,
    _detector,
    reads=(SLOW_MAPS,),
    writes=SLOW_DETECTIONS,
    place=Place.FIRST_LANE,
    lines=_lines,
    keeps=_keeps,
    setter=Setter("set_frozen", "nothing can be frozen, as the radar has no [clutter_map]"),
    planning="solving the clutter map's multipliers",
)
JOINER: Stage = Stage(
    "report_joiner",
    ClutterMap,
    lambda _, reports: partial(blocks.report_joiner, reports),
    reads=(DETECTIONS, SLOW_DETECTIONS),
    writes=DETECTIONS,
    place=Place.HOST,
)
