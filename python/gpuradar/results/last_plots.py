# SPDX-License-Identifier: GPL-3.0-or-later
"""The end of a run's plots.csv, for the pictures of the whole run."""

import csv
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

MOST_PLOTS = 100_000


def last_plots(folder: Path, columns: Sequence[str]) -> NDArray[Any]:
    """A row for each plot, with these `columns`. An empty value is NaN."""
    with (folder / "plots.csv").open(newline="") as file:
        heading, lines = next(file), deque(file, MOST_PLOTS)
    rows = csv.DictReader([heading, *lines])
    values = [[float(row[name] or "nan") for name in columns] for row in rows]
    return np.reshape(values, (-1, len(columns)))
