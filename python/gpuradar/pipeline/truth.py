# SPDX-License-Identifier: GPL-3.0-or-later
"""A simulation's true targets, as a table."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gpuradar_python import simulator

FIRST_COLUMNS = (  # of every version
    *("cpi", "target", "time_s", "range_m", "doppler_hz", "range_rate_mps"),
    *("snr_db", "azimuth_deg", "elevation_deg"),
)
COLUMNS = (*FIRST_COLUMNS, "mid_time_s", "east_m", "north_m", "height_m", "east_mps", "north_mps")
TRUTH = np.dtype([(name, "<i8" if name in ("cpi", "target") else "<f8") for name in COLUMNS])


def truth_of(source: simulator, cpis: Iterable[int]) -> NDArray[Any]:
    """A row for each target of each CPI, with the columns of truth.csv."""
    targets = (true for cpi in cpis for true in source.truth(cpi))
    return np.array([tuple(getattr(true, name) for name in COLUMNS) for true in targets], TRUTH)
