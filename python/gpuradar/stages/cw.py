# SPDX-License-Identifier: GPL-3.0-or-later
"""A CW radar: each sample is a pulse of one cell, so that MTD gives the spectrum."""

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..reports import DETECTION, HEADER, PLOT
from ..support.python_blocks import guarded
from .stage import DETECTIONS, PLOTS, Call, Place, Stage

if TYPE_CHECKING:
    from ..pipeline.radar import Radar

STILL_BINS = 1.5  # on each side of 0 Hz, where a mixer has its offset and all that stands still


@guarded
class MoverFilter(gr.sync_block):
    """Keeps the detections or plots that move. `one_sided` drops a real spectrum's mirror half."""

    def __init__(
        self, reports: layout, one_sided: bool, bins: list[int], **_placement: Any
    ) -> None:
        port = [(np.uint8, reports.item_size)]
        super().__init__("mover_filter", port, port)
        self._reports, self._one_sided = reports, one_sided
        self._record = PLOT if reports.kind == PLOTS else DETECTION
        self._rows, self._searched = len(bins), self._moves(np.array(bins)).sum()

    @staticmethod
    def shape(reports: layout, _one_sided: bool, _bins: list[int]) -> layout:
        return reports

    def output_layout(self) -> layout:
        return self._reports

    def _moves(self, bins: NDArray[Any]) -> NDArray[np.bool_]:
        least = STILL_BINS * self._reports.doppler.bins / self._reports.pulses_per_cpi
        return (bins if self._one_sided else abs(bins)) > least

    def work(self, inputs: list[NDArray[Any]], outputs: list[NDArray[Any]]) -> int:
        for given, made in zip(inputs[0], outputs[0], strict=False):
            header = given[: HEADER.itemsize].view(HEADER).copy()
            count = int(header["stored"][0])
            records = np.frombuffer(given, self._record, count, HEADER.itemsize)
            kept = records[self._moves(records["doppler_bin"])]
            if self._record is PLOT:
                kept["range_m"] = np.nan
            header["found"] -= count - len(kept)
            header["stored"], header["reserved"] = len(kept), 0  # the surveys stay behind
            header["cells_tested"] = header["cells_tested"] // self._rows * self._searched
            data = np.frombuffer(header.tobytes() + kept.tobytes(), np.uint8)
            made[: len(data)] = data
        return len(outputs[0])


def _is_real(radar: "Radar") -> bool:
    return not radar.stream_type.startswith("complex")


def _as_complex(_radar: "Radar", samples: layout) -> Call:
    return partial(blocks.ddc, samples, 0.0, 1, 0.0, [1.0], "per_pulse", "none")


def _as_cells(radar: "Radar", samples: layout) -> Call:
    return partial(blocks.pulse_compression, samples, radar.waveform, "rect")


def _movers(radar: "Radar", reports: layout) -> Call:
    searched = blocks.cfar.searched_bins(reports, radar.description.cfar.min_speed_mps)
    return partial(MoverFilter, reports, _is_real(radar), searched)


def _filter(name: str, bus: str) -> Stage:
    return Stage(name, None, _movers, reads=(bus,), writes=bus, place=Place.HOST, mode="cw")


AS_COMPLEX: Stage = Stage("as_complex", None, _as_complex, mode="cw", is_on=_is_real)
AS_CELLS: Stage = Stage("compression", None, _as_cells, mode="cw")
MOVING_DETECTIONS: Stage = _filter("moving_detections", DETECTIONS)
MOVING_PLOTS: Stage = _filter("moving_plots", PLOTS)
