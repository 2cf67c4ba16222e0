# SPDX-License-Identifier: GPL-3.0-or-later
"""Picks one plot from those that an object gives while the beam passes it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gpuradar_python import layout

NEAR_CELLS, NEAR_DEG = 3, 10  # from one plot of a passage to the next
ROUNDS = 3  # of the PRFs, in which the next must come


def strongest_of_passages(
    plots: NDArray[Any], stream: layout, look_s: float
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The rows to draw, in order, and how many plots each stands for.

    An echo that lasts over a quarter of a look is no passing object, and keeps all its plots.
    """
    first = _first_of_chains(plots, stream)
    lasts_s = np.zeros(len(plots))
    np.maximum.at(lasts_s, first, plots["time_s"] - plots["time_s"][first])
    passage = np.where(lasts_s[first] > look_s / 4, np.arange(len(plots)), first)
    by_power = np.argsort(-plots["power"], kind="stable")
    _, best, counts = np.unique(passage[by_power], return_index=True, return_counts=True)
    order = np.argsort(by_power[best])
    return by_power[best][order], counts[order]


def _first_of_chains(plots: NDArray[Any], stream: layout) -> NDArray[Any]:
    """Links each plot to one at its place in an earlier CPI, and gives the row where that ends."""
    rows = np.arange(len(plots))
    if not len(plots):
        return rows
    # One number orders the plots by CPI and then by range.
    cells = np.nan_to_num(plots["range_m"] / stream.range_step)
    per_cpi = np.ptp(cells) + 2 * NEAR_CELLS + 1
    keys = (plots["cpi"] - plots["cpi"].min()) * per_cpi + cells
    order, azimuths = np.argsort(keys), plots["azimuth_deg"]
    ordered, earlier = keys[order], rows.copy()
    for lag in range(1, ROUNDS * stream.entries + 1):
        free = rows[earlier == rows]
        wanted = keys[free] - lag * stream.share.cpi_step * per_cpi
        after = np.searchsorted(ordered, wanted)
        for side in (after - 1, after):
            other = order[side.clip(0, len(plots) - 1)]
            turn = (azimuths[other] - azimuths[free] + 180) % 360 - 180
            near = (abs(keys[other] - wanted) <= NEAR_CELLS) & (abs(turn) <= NEAR_DEG)
            earlier[free[near]] = other[near]
    while (earlier[earlier] != earlier).any():
        earlier = earlier[earlier]
    return earlier
