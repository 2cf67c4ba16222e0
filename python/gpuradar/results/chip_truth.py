# SPDX-License-Identifier: GPL-3.0-or-later
"""Which simulated target each saved chip shows."""

import csv
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gpuradar_python import layout, simulator
from ..pipeline.truth import truth_of
from ..support.files import append_whole

HEADING, NO_TARGET = "cpi,target,is_body,true_snr_db\n", ",0,"
PLACE = ("range_m", "doppler_hz")
REACH = 2.0  # in range cells, and in Doppler bins


def write_chip_truth(path: Path, plots_file: Path, source: simulator, stream: layout) -> None:
    """Writes a row for each of a run's plots, and so for each of its chips."""
    append_whole(path, HEADING)
    with plots_file.open(newline="", encoding="utf-8") as file:
        for cpi, plots in groupby(csv.DictReader(file), lambda row: int(row["cpi"])):
            truth = truth_of(source, [cpi])
            truth = truth[truth["snr_db"] > 0]  # the others are out of the beam
            places = [[float(plot[name] or "nan") for name in PLACE] for plot in plots]
            rows = _shown(np.array(places), truth, stream, stream.prf_at(cpi))
            append_whole(path, "".join(f"{cpi},{row}\n" for row in rows))


def _shown(places: NDArray[Any], truth: NDArray[Any], stream: layout, prf: float) -> list[str]:
    """A plot at a target's range is of its body if it has its Doppler, and else of its rotors."""
    if not len(truth):
        return [NO_TARGET] * len(places)

    def apart(axis: int, period: float) -> NDArray[Any]:
        """As [plot, target]; 0 where a plot has no such value."""
        difference = np.nan_to_num(places[:, axis, None] - truth[PLACE[axis]])
        return abs((difference + period / 2) % period - period / 2)

    cells = apart(0, stream.wave_speed / 2 / prf) / abs(stream.range_step)
    bins = apart(1, prf) / prf * min(stream.doppler.bins, stream.pulses_per_cpi)
    nearest = np.where(cells < REACH, np.hypot(cells, bins), np.inf).argmin(axis=1)
    return [
        f"{truth['target'][n]},{int(bins[plot, n] < REACH)},{truth['snr_db'][n]:.4f}"
        if cells[plot, n] < REACH
        else NO_TARGET
        for plot, n in enumerate(nearest)
    ]
