# SPDX-License-Identifier: GPL-3.0-or-later
"""Adaptive beams: MVDR behind compression, or STAP behind the Doppler filters."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.reader import Table, entries
from ..keys.values import spelling
from ..support.errors import InputError
from .beamformer import SET_WEIGHTS, Beamformer, elements_of, quiescent
from .stage import MAPS, PLOTS, SAMPLES, Call, Cells, Lines, Place, Stage

if TYPE_CHECKING:
    from ..pipeline.radar import Radar

WEIGHTS = "weights"  # a bus


def with_stap_defaults(tables: dict[str, Any]) -> dict[str, Any]:
    """STAP combines its bins best if they have no window, and its rows share their bins' noise."""
    beams, mtd, cfar = (entries(tables.get(n, {}), f"[{n}]") for n in ("beamformer", "mtd", "cfar"))
    if spelling(beams.get("method")) != "stap":
        return tables
    if spelling(mtd.get("method")) != "fir":
        mtd = {"window": "rect"} | mtd
    if cfar.get("train_doppler"):
        bins = Table(Beamformer).read(beams, "[beamformer]", Path()).doppler_bins
        cfar = {"guard_doppler": bins - 1} | cfar
    return tables | {"mtd": mtd, "cfar": cfar}


def _weights(radar: "Radar", elements: layout) -> Call:
    described = radar.description
    given: Beamformer = described.beamformer
    for other in ("monopulse", "clutter_map"):
        if given.method == "stap" and getattr(described, other):
            raise InputError(f'[beamformer] method = "stap" can\'t go with [{other}]; remove one')
    settings = (given.loading_db, given.doppler_bins)
    return partial(blocks.adaptive_weights, elements, *quiescent(radar, elements), *settings)


def _whole_range(_radar: "Radar", _elements: layout, _cells: Cells) -> Cells:
    raise InputError(
        "[beamformer] trains its weights on a CPI's whole range, so lanes can't split that; "
        "split by cpi"
    )


def _lines(radar: "Radar", elements: layout) -> Lines:
    given: Beamformer = radar.description.beamformer
    weights = radar.layouts[f"{given.method}_weights"]
    usual = blocks.adaptive_weights.usual_loading_db(elements)
    loading = usual if given.loading_db is None else given.loading_db
    each = f" and Doppler bin, over {given.doppler_bins} bins" * (given.method == "stap")
    return {
        "Beams": f"{weights.channels}, from {elements.channels} channels",
        "Adaptive weights": (
            f"{given.method.upper()}: {weights.cells} for each beam in each CPI{each}, trained on "
            f"{elements.cells} range cells, loaded {loading:g} dB over the noise"
        ),
    }


def _pair(method: str, bus: str) -> tuple[Stage, Stage]:
    def is_on(radar: "Radar") -> bool:
        return bool(radar.description.beamformer.method == method)

    finder = Stage(
        f"{method}_weights",
        Beamformer,
        _weights,
        reads=(bus,),
        writes=WEIGHTS,
        is_on=is_on,
        lines=_lines,
        needs=_whole_range,
        setter=SET_WEIGHTS,
    )
    mixer = Stage(
        method,
        Beamformer,
        lambda _, inputs: partial(blocks.beam_mixer, inputs),
        reads=(bus, WEIGHTS),
        writes=bus,
        is_on=is_on,
    )
    return finder, mixer


def _has_a_fan(radar: "Radar") -> bool:
    described = radar.description
    given: Beamformer = described.beamformer
    is_fan = given.method == "mvdr" and len(set(given.angles_deg)) > 1 and not described.monopulse
    return is_fan and elements_of(described) is not None


def _angles(radar: "Radar", inputs: list[layout]) -> Call:
    across, polarity = elements_of(radar.description) or ([], [])
    return partial(blocks.beam_angles, inputs, across, polarity)


def beam_pattern(radar: "Radar", weights: ArrayLike, azimuths_deg: ArrayLike) -> NDArray[Any]:
    """The gain in dB of weights for each element, along their last axis, towards each azimuth.

    0 dB is one element's. STAP's weights give the gain for a tone at the middle of their row.
    """
    if (elements := elements_of(radar.description)) is None:
        raise InputError("the elements' places aren't known; give [beamformer] spacing, or [array]")
    across, polarity = map(np.array, elements)
    turns = np.outer(across, np.sin(np.radians(azimuths_deg))) / radar.pulses.wave_speed
    steering = polarity[:, None] * np.exp(2j * np.pi * turns * radar.pulses.carrier_frequency)
    by_bin = np.reshape(weights, (*np.shape(weights)[:-1], -1, len(across))).conj() @ steering
    gains = np.einsum("k,...ka->...a", _tone_in_bins(radar, by_bin.shape[-2]), by_bin)
    return np.asarray(20 * np.log10(abs(gains) + 1e-15))


def _tone_in_bins(radar: "Radar", count: int) -> NDArray[Any]:
    """A tone's amplitude in the bins around its own, over that in its own."""
    offsets, doppler = np.arange(count) - count // 2, radar.layouts["mtd"].doppler
    if not doppler.window:
        return np.asarray(offsets == 0)
    rows = offsets * max(doppler.bins // len(doppler.window), 1)
    return np.asarray(np.fft.fft(doppler.window, doppler.bins)[rows] / sum(doppler.window))


MVDR: tuple[Stage, Stage] = _pair("mvdr", SAMPLES)
STAP: tuple[Stage, Stage] = _pair("stap", MAPS)
BEAM_ANGLES: Stage = Stage(
    "beam_angles",
    Beamformer,
    _angles,
    reads=(PLOTS, WEIGHTS),
    writes=PLOTS,
    place=Place.HOST,
    is_on=_has_a_fan,
)
