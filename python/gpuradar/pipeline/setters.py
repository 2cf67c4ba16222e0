# SPDX-License-Identifier: GPL-3.0-or-later
"""The changes that a whole radar takes while it runs."""

from collections.abc import Iterable, Mapping
from typing import Any

from ..gpuradar_python import _NEXT_CPI as NEXT_CPI
from ..gpuradar_python import change_together, waveform
from ..stages.stage import Stage
from ..stages.table import STAGES
from .radar import Radar


class Setters:
    """Each returns the CPI from which its change holds in every stage and lane. If any block
    refuses, none has changed."""

    def set_pfa(self, pfa: float, at_cpi: int = NEXT_CPI) -> int:
        """The CFAR's false-alarm probability."""
        return self._change("set_pfa", pfa, at_cpi)

    def set_weights(self, weights: Any, at_cpi: int = NEXT_CPI) -> int:
        return self._change("set_weights", weights, at_cpi)

    def set_waveform(self, waveform: waveform, at_cpi: int = NEXT_CPI) -> int:
        """Give the transmitter the same waveform and CPI."""
        return self._change("set_waveform", waveform, at_cpi)

    def set_frozen(self, frozen: bool, at_cpi: int = NEXT_CPI) -> int:
        """Stops or resumes the clutter map's learning."""
        return self._change("set_frozen", frozen, at_cpi)

    def _change(self, setter: str, value: Any, at_cpi: int) -> int:
        raise NotImplementedError


def stage_with(setter: str, radar: Radar) -> Stage:
    """Refuses a radar that hasn't that stage."""
    owners = [each for each in STAGES if each.setter and each.setter.name == setter]
    for stage in owners:
        if stage in radar.stages.values():
            return stage
    raise ValueError(owners[0].setter and owners[0].setter.refusal)


def change(
    radar: Radar, made: Mapping[str, Iterable[Any]], setter: str, value: Any, at_cpi: int
) -> int:
    """Calls a setter of the blocks that were `made` for each stage, as one change."""
    if setter == "set_waveform" and max(radar.waveform.entries, value.entries) > 1:
        raise ValueError("the waveform can't be set where several take turns")
    owners = list(made[stage_with(setter, radar).name])

    def setters() -> None:
        for block in owners:
            getattr(block, setter)(value)
        if setter == "set_waveform" and owners:
            # These would learn of the pulse from their streams. Telling them now spares the streams
            # the wait for their planning, and brings out a refusal before anything has changed.
            following = (stage.name for stage in radar.stages.values() if stage.follows_waveform)
            for block in [block for name in following for block in made[name]]:
                block.set_range_filters(owners[-1].output_layout().range)

    return change_together(setters, at_cpi)
