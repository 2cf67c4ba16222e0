# SPDX-License-Identifier: GPL-3.0-or-later
"""MTI and MTD: from range profiles to range-Doppler maps."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.common import (
    LEVELLED,
    SIDELOBES,
    WINDOW,
    Rows,
    Taps,
)
from ..keys.reader import Section, When, when, without
from ..keys.values import (
    Array,
    Choice,
    Flag,
    Number,
    Several,
    Whole,
    refusal,
)
from ..support import limits
from ..support.errors import InputError
from .stage import (
    MAPS,
    Call,
    Cells,
    Lines,
    Stage,
    array_of,
    check_cpi_samples,
    needs_carrier,
)

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


CANCELS = When("without remove_mean", lambda mti: not mti.remove_mean)


@dataclass(frozen=True, kw_only=True)
class Mti(Section):
    pulses: Annotated[
        int | None, Whole(2, limits.CANCELLER_PULSES), without("taps", needed=True), CANCELS
    ] = None
    taps: Annotated[Taps, Array(1, limits.ROWS), CANCELS] = None
    remove_mean: Annotated[bool | None, Flag()] = None


FIR = when("method", "fir")
TAKES_LEVEL = When(
    f"{LEVELLED.case}, or to a designed FIR bank",
    lambda mtd: LEVELLED.holds(mtd) or (FIR.holds(mtd) and mtd.matrix is None),
)


@dataclass(frozen=True, kw_only=True)
class Mtd(Section):
    always_on = True
    method: Annotated[str, Choice("fft", "fir")] = "fft"
    window: Annotated[str, WINDOW, when("method", "fft")] = "hamming"
    sidelobe_db: Annotated[float, SIDELOBES, TAKES_LEVEL] = 35.0
    bins: Annotated[int | None, Whole(1, limits.ROWS)] = None
    matrix: Annotated[Rows, Array(2, limits.ROWS), FIR] = None
    clutter_width_mps: Annotated[
        float | None, Number(0, 1e4, "m/s"), FIR, without("matrix", needed=True)
    ] = None
    clutter_to_noise_db: Annotated[float, Number(0, 120, "dB"), FIR, without("matrix")] = 50.0
    range_walk_mps: Annotated[
        tuple[float, ...] | None, Several(Number(-1e5, 1e5, "m/s"), 2), when("method", "fft")
    ] = None

    def check(self, name: str) -> None:
        span = self.range_walk_mps
        if span and not span[0] < span[-1]:
            wanted = "a lower range rate and a higher one, such as [-300, 300]"
            raise refusal(f"{name} range_walk_mps", list(span), wanted)


def _mti(radar: "Radar", profiles: layout) -> Call:
    mti: Mti = radar.description.mti
    taps = array_of(mti, "taps")
    if (span := mti.pulses or len(taps)) > profiles.rows:
        raise InputError(
            f"[mti] {'pulses' if mti.pulses else 'taps'} spans {span} pulses, but [radar] "
            f"pulses_per_cpi is {profiles.rows}; use a shorter canceller, or remove [mti]"
        )
    return partial(blocks.mti, profiles, span, taps)


def map_maker(kind: Any, radar: "Radar", profiles: layout, **settings: Any) -> Call:
    """Monopulse needs complex maps, of which only the sum's is searched. So do angles and STAP."""
    mtd: Mtd = radar.description.mtd
    if radar.description.monopulse:
        profiles, settings = profiles.searching(1), settings | {"output": "complex"}
    beams = radar.description.beamformer
    if radar.description.has_cloud or (beams and beams.method == "stap"):
        settings |= {"output": "complex"}
    return partial(kind, profiles, sidelobe_db=mtd.sidelobe_db, bins=mtd.bins, **settings)


def _removes_mean(radar: "Radar") -> bool:
    return bool(radar.description.mti and radar.description.mti.remove_mean)


def _check_mean_removal(radar: "Radar") -> None:
    mtd, beams = radar.description.mtd, radar.description.beamformer
    clashes = {
        '[mtd] method = "fir"': mtd.method == "fir",
        "[mtd] range_walk_mps": mtd.range_walk_mps,
        '[beamformer] method = "stap"': beams and beams.method == "stap",
    }
    for other in filter(clashes.__getitem__, clashes):
        raise InputError(f"[mti] remove_mean can't go with {other}; remove one")


def _mtd(radar: "Radar", profiles: layout) -> Call:
    mtd: Mtd = radar.description.mtd
    canceller: dict[str, Any] = {}
    pulses = profiles.rows
    if _removes_mean(radar):
        _check_mean_removal(radar)
        canceller = {"remove_mean": True}
    elif mti := radar.description.mti:
        taps = array_of(mti, "taps")
        canceller = {"canceller_pulses": mti.pulses or 0, "canceller_taps": taps}
        pulses -= (mti.pulses or len(taps)) - 1
    assert mtd.bins
    check_cpi_samples(
        "beams × [mtd] bins × range cells", profiles.channels * mtd.bins * profiles.cells
    )
    if mtd.method == "fir":
        return map_maker(
            blocks.mtd_fir, radar, profiles, **_bank(mtd, profiles, pulses), **canceller
        )
    if mtd.bins < pulses:
        raise refusal("[mtd] bins", mtd.bins, f"at least the {pulses} pulses that reach the FFT")
    return map_maker(
        blocks.mtd,
        radar,
        profiles,
        window=mtd.window,
        range_walk_mps=_walk_span(radar, profiles),
        **canceller,
    )


def _walk_span(radar: "Radar", profiles: layout) -> tuple[float, ...]:
    described = radar.description
    span: tuple[float, ...] = described.mtd.range_walk_mps or ()
    if not span:
        return span
    needs_carrier(profiles.carrier_frequency, "[mtd] range_walk_mps")
    clashes = {
        '[radar] mode = "cw"': described.radar.mode == "cw",
        '[waveform] sweep = "triangle"': described.waveform.sweep == "triangle",
        "[array] transmitters that take turns": described.transmitters > 1,
    }
    for other in filter(clashes.__getitem__, clashes):
        raise InputError(f"[mtd] range_walk_mps can't go with {other}; remove it")
    return span


def _needs(radar: "Radar", _profiles: layout, cells: Cells) -> Cells:
    reach = blocks.mtd.range_reach(radar.layouts["mtd"])
    return cells[0] - reach, cells[1] + reach


def _keeps(radar: "Radar", profiles: layout) -> int:
    """A batch's pulses less their mean. With range walk, the cancelled and the moved pulses of a
    CPI, and their plain map."""
    if _removes_mean(radar):
        return int(blocks._memory_of(profiles, 0).ring // 4)
    if not radar.description.mtd.range_walk_mps:
        return 0
    rows = 2 * profiles.rows + radar.layouts["mtd"].doppler.bins
    return int(8 * profiles.channels * rows * profiles.cells)


def _walk_lines(radar: "Radar") -> Lines:
    if not radar.description.mtd.range_walk_mps:
        return {}
    maps = radar.layouts["mtd"]
    first, folds = maps.doppler.first_bin, maps.rows / maps.doppler.bins
    least, most = maps.range_rate_mps(first + maps.rows - 1), maps.range_rate_mps(first)
    return {
        "Range walk": (
            f"undone from {least:.4g} to {most:.4g} m/s, in {folds:.3g} folds of Doppler that "
            f"differ by {blocks.mtd.fold_walk(maps):.2g} cells in a CPI"
        )
    }


def _bank(mtd: Mtd, profiles: layout, pulses: int) -> dict[str, Any]:
    """The settings of a FIR bank that `pulses` reach."""
    if max(mtd.bins or 0, pulses) > limits.FIR_BANK:
        raise InputError(
            f'[mtd] method = "fir" has {pulses} pulses and {mtd.bins} bins, but a bank takes at '
            f"most {limits.FIR_BANK} of each; lower [radar] pulses_per_cpi or [mtd] bins, or use "
            '"fft"'
        )
    matrix = array_of(mtd, "matrix")
    if mtd.matrix is None:
        needs_carrier(profiles.carrier_frequency, "[mtd] clutter_width_mps")
    elif matrix.shape != (mtd.bins, pulses):
        raise InputError(
            f"[mtd] matrix is {len(matrix)} × {matrix.shape[1]}, but must be {mtd.bins} × "
            f"{pulses}: a row for each of the bins, and a column for each pulse that any "
            "[mti] leaves"
        )
    return {
        "clutter_width_mps": mtd.clutter_width_mps or 0.0,
        "clutter_to_noise_db": mtd.clutter_to_noise_db,
        "matrix": matrix,
    }


def _lines(radar: "Radar", _profiles: layout) -> Lines:
    maps = radar.layouts["maps"]

    def both(hertz: float, sign: str = "") -> str:
        if not maps.carrier_frequency:
            return f"{sign}{hertz:.6g} Hz (m/s needs [radar] carrier_frequency)"
        speed = hertz * maps.wave_speed / maps.carrier_frequency / 2
        return f"{sign}{speed:.6g} m/s ({sign}{hertz:.6g} Hz)"

    integrated = maps.pulses_per_cpi - len(maps.doppler.canceller) + 1
    lines = {
        "Speed resolution": both(maps.prf / integrated) + " before weighting",
        "Unambiguous speed": both(maps.prf / 2, "±"),
        "Map": f"{maps.searched} searched × {maps.rows} Doppler bins × {maps.cells} range cells",
    }
    if maps.doppler.mean_removed:
        slowest = both(maps.doppler_hz(1))
        lines["Canceller"] = f"each cell's mean is taken out; the slowest row is at {slowest}"
    return lines | _walk_lines(radar)


# No stage reads this one, as MTD has a canceller of its own. It is for flowgraphs drawn by hand.
MTI: Stage = Stage("mti", Mti, _mti, writes="cancelled", is_on=lambda r: not _removes_mean(r))
MTD: Stage = Stage(
    "mtd",
    Mtd,
    _mtd,
    writes=MAPS,
    lines=_lines,
    keeps=_keeps,
    needs=_needs,
    planning="designing the Doppler filters",
    designs=lambda radar: radar.description.mtd.method == "fir",
)
