# SPDX-License-Identifier: GPL-3.0-or-later
"""The end of one of a run's CSV files, for the pictures of the whole run."""

import csv
from collections import deque
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


def last_rows(path: Path, columns: Sequence[str], most: int = 100_000) -> NDArray[Any]:
    """The last `most` rows' values in these `columns`. An empty value is NaN."""
    with path.open(newline="") as file:
        heading, lines = next(file), deque(file, most)
    rows = csv.DictReader([heading, *lines])
    values = [[float(row[name] or "nan") for name in columns] for row in rows]
    return np.reshape(values, (-1, len(columns)))
