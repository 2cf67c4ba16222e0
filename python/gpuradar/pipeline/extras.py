# SPDX-License-Identifier: GPL-3.0-or-later
"""What a chain may have beside its described stages: a user's own, and further outputs."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..stages.stage import MAPS, SAMPLES
from ..support.errors import InputError
from .radar import Radar

PROFILES, COMPLEX_MAPS = "profiles", "complex_maps"

# A function, or array_stage's keywords: "function" and what that does to the stream.
OwnStage = Callable[..., Any] | Mapping[str, Any]
KEYWORDS = (
    "function",
    "pulse_window",
    "sweep_window",
    "range_filter",
    "channels",
    "rows",
    "cells",
    "type",
    "kind",
    "range_start",
    "range_step",
)


@dataclass(frozen=True)
class Extras:
    after: Mapping[str, OwnStage] = field(default_factory=dict)  # by the stage that they follow
    chips: tuple[int, int] | None = None  # the rows and cells of Chain.chips

    def check(self, radar: Radar, shares_range: bool) -> None:
        places = [stage.name for stage in radar.wired if stage.writes in (SAMPLES, MAPS)]
        if not isinstance(self.after, Mapping):
            raise InputError('after must be a dict, such as {"compression": function}')
        for name in self.after:
            if name not in places:
                raise InputError(
                    f"after has {name!r}, but this radar's stages on samples are: "
                    f"{', '.join(places)}"
                )
            given = self.keywords(name)
            if "function" not in given or not set(given) <= set(KEYWORDS):
                raise InputError(
                    f"after[{name!r}] has {', '.join(map(str, given)) or 'nothing'}, but must have "
                    f"function, and may have {', '.join(KEYWORDS[1:])}"
                )
        if self.after and shares_range:
            raise InputError(
                "after gives its functions whole CPIs, but lanes that are split by range have only "
                "parts of them; split by cpi"
            )

    def keywords(self, name: str) -> Mapping[str, Any]:
        """Those of the array_stage behind a stage."""
        given = self.after[name]
        return given if isinstance(given, Mapping) else {"function": given}


def check_profiles(lanes: int, split: str) -> None:
    if lanes > 1 and split == "range":
        raise InputError(
            "profiles can't be saved from lanes that are split by range, as each has only a part "
            "of them; split by cpi"
        )
