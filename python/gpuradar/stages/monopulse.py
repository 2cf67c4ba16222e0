# SPDX-License-Identifier: GPL-3.0-or-later
"""Monopulse: each plot's angles off boresight."""

from dataclasses import asdict, dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.reader import Section, without
from ..keys.values import (
    Complex,
    Curve,
    Number,
    refusal,
)
from ..support.errors import InputError
from .stage import (
    PLOTS,
    Call,
    Lines,
    Place,
    Stage,
)

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


Points = tuple[tuple[float, float], ...] | None
SLOPE = Number(-1e6, 1e6, "per degree")


@dataclass(frozen=True, kw_only=True)
class Monopulse(Section):
    azimuth_slope: Annotated[float | None, SLOPE, without("azimuth_curve")] = None
    elevation_slope: Annotated[float | None, SLOPE, without("elevation_curve")] = None
    azimuth_curve: Annotated[Points, Curve()] = None
    elevation_curve: Annotated[Points, Curve()] = None
    azimuth_calibration: Annotated[complex, Complex()] = 1 + 0j
    elevation_calibration: Annotated[complex, Complex()] = 1 + 0j

    @property
    def channels(self) -> int:
        """The fewest that it needs."""
        return 3 if self.elevation_slope or self.elevation_curve else 2

    def check(self, name: str) -> None:
        for axis in ("azimuth", "elevation"):
            for key in (f"{axis}_slope", f"{axis}_calibration"):
                if getattr(self, key) == 0:
                    raise refusal(f"{name} {key}", 0, "a number other than 0")
        if self.channels == 2 and not (self.azimuth_slope or self.azimuth_curve):
            raise InputError(f"{name} has no slope or curve; add azimuth_slope or azimuth_curve")


def _call(radar: "Radar", plots: layout) -> Call:
    described = radar.description
    given: Monopulse = described.monopulse
    if not given.channels <= plots.channels <= 3:
        giver = "[beamformer]" if described.beamformer else "the input"
        raise InputError(
            f"[monopulse] needs {'3' if given.channels == 3 else '2 or 3'} channels (sum, "
            f"azimuth difference, elevation difference), but {giver} has {plots.channels}; change "
            "the channels, or remove [monopulse]"
        )
    settings = {key: value for key, value in asdict(given).items() if value is not None}
    for key in ("azimuth_calibration", "elevation_calibration"):
        settings[key] = _ratio_factor(radar, settings[key])
    return partial(blocks.monopulse, plots, **settings)


def _ratio_factor(radar: "Radar", calibration: complex) -> complex:
    """What a factor on a difference channel does to its ratio in the maps."""
    described = radar.description
    if described.simulation and not described.beamformer:  # it has no hardware to correct
        return 1 + 0j
    before_range_fft = described.radar.mode == "fmcw" and not described.beamformer
    return calibration.conjugate() if before_range_fft else calibration


def _lines(radar: "Radar", _plots: layout) -> Lines:
    given: Monopulse = radar.description.monopulse
    axes = (
        a
        for a in ("azimuth", "elevation")
        if getattr(given, f"{a}_slope") or getattr(given, f"{a}_curve")
    )
    return {"Monopulse": " and ".join(axes)}


MONOPULSE: Stage = Stage(
    "monopulse", Monopulse, _call, reads=(PLOTS,), writes=PLOTS, place=Place.HOST, lines=_lines
)
