# SPDX-License-Identifier: GPL-3.0-or-later
"""The DDC: from an IF to baseband, at a lower rate."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.common import (
    OFFSET,
    RATE,
    SLACK,
    Taps,
)
from ..keys.reader import Section, without
from ..keys.values import (
    Array,
    Choice,
    Whole,
    refusal,
)
from ..support import limits
from .stage import (
    Call,
    Cells,
    Lines,
    Stage,
    array_of,
)

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


@dataclass(frozen=True, kw_only=True)
class Ddc(Section):
    if_frequency: Annotated[float, OFFSET]
    decimation: Annotated[int, Whole(1, limits.DECIMATION)] = 1
    phase: Annotated[str, Choice("continuous", "per_pulse")] = "continuous"
    bandwidth: Annotated[float | None, RATE, without("taps")] = None
    taps: Annotated[Taps, Array(1, limits.GIVEN_DDC_TAPS)] = None


def _call(radar: "Radar", pulses: layout) -> Call:
    described = radar.description
    ddc: Ddc = described.ddc
    if ddc.bandwidth is not None and ddc.bandwidth > radar.processing_rate * SLACK:
        wanted = f"at most sample_rate / decimation, which is {radar.processing_rate:g} Hz"
        raise refusal("[ddc] bandwidth", ddc.bandwidth, wanted)
    # A chirp says what must pass. Other signals reach past their nominal bandwidth.
    sent = described.waveform.sent_in(pulses.share.cpi_first).entries
    sweeps = [abs(each.bandwidth or 0.0) for each in sent]
    chirped = described.radar.mode == "pulsed" and all(sweeps)
    bandwidth = ddc.bandwidth or (max(sweeps) if chirped else 0.0)
    mixing = (pulses, ddc.if_frequency, ddc.decimation)
    return partial(blocks.ddc, *mixing, bandwidth, array_of(ddc, "taps"), ddc.phase, radar.sweep)


def _needs(radar: "Radar", _pulses: layout, cells: Cells) -> Cells:
    filters = radar.layouts["ddc"].range
    step, half = filters.decimation, len(filters.ddc) // 2
    return (cells[0] * step - half) // step * step, cells[1] * step + half


def _lines(radar: "Radar", _pulses: layout) -> Lines:
    taps = len(radar.layouts["ddc"].range.ddc)
    return {
        "DDC": f"{taps} taps, down to {radar.processing_rate / 1e6:.6g} million samples a second"
    }


DDC: Stage = Stage("ddc", Ddc, _call, lines=_lines, needs=_needs)
