# SPDX-License-Identifier: GPL-3.0-or-later
"""The blanker: takes other radars' pulses and sweeps out of the receive windows."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.reader import Section
from ..keys.values import Number
from ..support.errors import InputError
from .stage import Call, Cells, Lines, Stage

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


@dataclass(frozen=True, kw_only=True)
class Blanker(Section):
    threshold_db: Annotated[float, Number(3, 100, "dB")] = 10.0


def blanked_counts(blankers: Iterable[Any]) -> dict[str, int]:
    """The summary's counts, over all lanes and PRFs. Without a blanker there are none."""
    if not (totals := [blanker.totals() for blanker in blankers]):
        return {}
    return {
        "samples_judged": sum(each.samples for each in totals),
        "samples_blanked": sum(each.blanked for each in totals),
    }


def with_blanked_share(counts: Mapping[str, int]) -> dict[str, float]:
    """`counts`, and the share that was blanked if they have a blanker's."""
    if "samples_judged" not in counts:
        return dict(counts)
    return {**counts, "share_blanked": counts["samples_blanked"] / max(counts["samples_judged"], 1)}


def _call(radar: "Radar", pulses: layout) -> Call:
    if radar.description.radar.mode == "cw":
        raise InputError('[blanker] doesn\'t apply with [radar] mode = "cw"; remove it')
    return partial(blocks.blanker, pulses, radar.description.blanker.threshold_db)


def _needs(*_: object) -> Cells:
    raise InputError("split is range, but [blanker] judges and counts whole windows; split by cpi")


def _lines(radar: "Radar", pulses: layout) -> Lines:
    threshold_db = radar.description.blanker.threshold_db
    return {
        "Blanker": f"takes out what is {threshold_db:g} dB over the median of {pulses.rows} pulses"
    }


def _keeps(_radar: "Radar", pulses: layout) -> int:
    """Two levels and a mark for each tile of 8 cells, in one CPI."""
    return int(9 * pulses.rows * max(pulses.cells // 8, 1))


BLANKER: Stage = Stage("blanker", Blanker, _call, lines=_lines, keeps=_keeps, needs=_needs)
