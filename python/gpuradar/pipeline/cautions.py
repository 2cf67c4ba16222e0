# SPDX-License-Identifier: GPL-3.0-or-later
"""Settings that run, but that would hide targets or misplace them; and runs that do nothing."""

import math
import sys
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..description import Description
from ..gpuradar_python import layout
from ..stages.cfar import Cfar
from ..stages.targets import agreeing
from ..support import limits
from ..support.errors import InputError
from .prf_set import PrfSet
from .radar import Radar


def warn_of_settings(radar: Radar, maps: layout) -> None:
    """`maps` is the radar's, or any lane's share of them."""
    for caution in _cautions(radar, maps):
        print(f"warning: {caution}", file=sys.stderr)


def check_some_done(summary: dict[str, Any], radar: Radar) -> None:
    """Fails a run that dropped every CPI."""
    dropped, spoilt = summary["cpis_dropped"], summary["cpis_not_finite"]
    if summary["cpis"] or not dropped or summary["interrupted"]:
        return
    given = radar.description.input
    if spoilt:
        cause = f"{spoilt} for a NaN or an infinity; check the samples and [input] format"
    elif given:
        cause = (
            "for samples that the recording lacks; lower [radar] pulses_per_cpi, or select others"
        )
    else:
        cause = "for lost samples or pulses; lower the sample rate or the load on the host"
    raise (InputError if given else RuntimeError)(f"all {dropped} CPIs were dropped, {cause}")


def _cautions(radar: Radar, maps: layout) -> Iterator[str]:
    described = radar.description
    yield from _self_masking(maps, described.cfar.on(maps))
    yield from _hindering_stap(described)
    yield from _idle_zones(radar)
    if described.targets and radar.pulses.entries > 1:
        yield from PrfSet(radar).cautions()
        yield from _too_few_in_the_beam(radar)
    if described.radar.mode != "fmcw":
        return
    window, sweep = radar.pulses.cells / radar.pulses.sample_rate, radar.waveform.duration
    if window > 1.01 * sweep:
        yield (
            f"the window of {window:.4g} s outlasts the sweep of {sweep:.4g} s; check [waveform] "
            "duration, as bandwidth / duration sets every range"
        )


def _idle_zones(radar: Radar) -> Iterator[str]:
    if spans := [zone.range_m for zone in radar.description.cfar.ignore if zone.range_m]:
        maps = [entry.shapes["maps"] for entry in radar.entries()]
        nearest = min(each.range_m(-1) for each in maps)
        farthest = max(each.range_m(each.cells) for each in maps)
        for first, last in spans:
            if last < nearest or first > farthest:
                yield (
                    f"the zone from {first:g} to {last:g} m ignores nothing, as the map lies "
                    f"between {max(nearest, 0):.6g} and {farthest:.6g} m; check its range_m"
                )


def _hindering_stap(described: Description) -> Iterator[str]:
    beams, cfar = described.beamformer, described.cfar
    if (
        beams
        and beams.method == "stap"
        and cfar.train_doppler
        and cfar.guard_doppler < beams.doppler_bins - 1
    ):
        yield (
            "STAP's neighbouring rows share their noise, so a cell raises its own threshold; set "
            f"[cfar] guard_doppler = {beams.doppler_bins - 1}"
        )


def _too_few_in_the_beam(radar: Radar) -> Iterator[str]:
    antenna, pulses = radar.description.antenna, radar.pulses
    if not (antenna and antenna.rpm and antenna.beamwidth_deg):
        return
    cpi_s = pulses.time_s(pulses.entries) / pulses.entries
    cpis, agree = antenna.beamwidth_deg / (6 * abs(antenna.rpm)) / cpi_s, agreeing(radar)
    if cpis < agree:
        yield (
            f"the beam passes in {cpis:.2g} CPIs, but {agree} PRFs must agree, so weak objects "
            "give no target; lower [radar] pulses_per_cpi, [antenna] rpm or [targets] agree"
        )


def _self_masking(maps: layout, cfar: Cfar) -> Iterator[str]:
    """A main lobe that is wider than the guard cells lifts its own threshold, at any SNR."""
    along = {"range": _range_response(maps), "doppler": _doppler_response(maps)}
    train = {"range": cfar.train_range or 0, "doppler": cfar.train_doppler}
    given = {"range": cfar.guard_range or 0, "doppler": cfar.guard_doppler}
    guard = dict(given)

    def threshold() -> float:
        """Over the peak, and on the low side: exact multipliers are larger."""
        offsets = {a: abs(np.arange(-guard[a] - train[a], guard[a] + train[a] + 1)) for a in along}
        power = np.outer(*(along[a].take(offsets[a], mode="clip") for a in along))
        training = power[np.logical_or.outer(*(offsets[a] > guard[a] for a in along))]
        noise = np.quantile(training, cfar.os_rank) if cfar.kind == "os" else training.mean()
        return float(-math.log(cfar.pfa) * noise)

    if threshold() < 0.5:
        return
    trouble = "a target spreads into its own CFAR training cells, and may be missed at any strength"
    most = {"range": limits.CFAR_REACH, "doppler": min(limits.CFAR_REACH, (maps.rows - 1) // 2)}
    while threshold() > 0.05:
        axis = max(filter(train.get, along), key=lambda a: along[a].take(guard[a] + 1, mode="clip"))
        guard[axis] += 1 + guard[axis] // 8
        if guard[axis] + train[axis] > most[axis]:
            finer = "[mtd] bins" if axis == "doppler" else "the sample rate, as with [ddc]"
            yield f"{trouble}; no guard cells cover it, so lower {finer}"
            return
    changes = (f"guard_{a} from {given[a]} to {guard[a]}" for a in along if guard[a] > given[a])
    yield f"{trouble}; raise [cfar] {' and '.join(changes)}"


def _from_peak(response: NDArray[Any]) -> NDArray[Any]:
    """One side of a circular response, as power over the peak's, and then zero."""
    power = np.roll(abs(response) ** 2, -abs(response).argmax())
    return np.r_[power[: len(power) // 2 + 1] / power[0], 0.0]


def _range_response(maps: layout) -> NDArray[Any]:
    if window := maps.range.fft_window:
        return _from_peak(np.fft.fft(window))
    pulse, taps = maps.range.replica, maps.range.filter
    size = 2 * (len(pulse) + len(taps))
    return _from_peak(np.fft.ifft(np.fft.fft(pulse, size) * np.fft.fft(taps, size).conj()))


def _doppler_response(maps: layout) -> NDArray[Any]:
    """A bank's filters each have their own, so there only range is judged."""
    window = maps.doppler.window
    return _from_peak(np.fft.fft(window, maps.doppler.bins) if window else np.ones(1))
