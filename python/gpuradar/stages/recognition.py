# SPDX-License-Identifier: GPL-3.0-or-later
"""Recognition: a chip of the map around each plot, and its class by the user's model."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.reader import Section
from ..keys.values import File, Several, Text
from ..support.errors import InputError
from ..support.models import Model, checked_model
from .stage import MAPS, PLOTS, SLOW_MAPS, Call, Lines, Place, Stage

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


@dataclass(frozen=True, kw_only=True)
class Recognition(Section):
    model: Annotated[Path, File()]
    classes: Annotated[tuple[str, ...], Several(Text("drone"), blocks.plot_classifier.most_classes)]


def _model(radar: "Radar") -> Model:
    given: Recognition = radar.description.recognition
    try:
        return checked_model(given.model, len(given.classes))
    except InputError as error:
        raise InputError(f"[recognition] model {error}") from None


def _cut(radar: "Radar", inputs: list[layout]) -> Call:
    model = _model(radar)
    return partial(blocks.chip_cutter, inputs, model.rows, model.cells)


def _classify(radar: "Radar", plots: layout) -> Call:
    given: Recognition = radar.description.recognition
    return partial(blocks.plot_classifier, plots, given.model, given.classes)


def _lines(radar: "Radar", _plots: layout) -> Lines:
    model, classes = _model(radar), ", ".join(radar.description.recognition.classes)
    return {"Recognition": f"chips of {model.rows} rows × {model.cells} cells, as {classes}"}


def chip_buses(radar: "Radar") -> tuple[str, ...]:
    """What a chip_cutter reads. Each plot's chip is cut from its own detector's map."""
    return (PLOTS, MAPS, SLOW_MAPS) if radar.description.clutter_map else (PLOTS, MAPS)


def _cutter(name: str, *reads: str) -> Stage:
    def is_on(radar: "Radar") -> bool:
        return chip_buses(radar) == reads

    return Stage(name, Recognition, _cut, reads, PLOTS, Place.FIRST_LANE, is_on=is_on)


CHIP_CUTTER: Stage = _cutter("chip_cutter", PLOTS, MAPS)
CHIP_CUTTER_OF_BOTH: Stage = _cutter("chip_cutter_of_both", PLOTS, MAPS, SLOW_MAPS)
CLASSIFIER: Stage = Stage(
    "plot_classifier",
    Recognition,
    _classify,
    reads=(PLOTS,),
    writes=PLOTS,
    place=Place.FIRST_LANE,
    lines=_lines,
)
