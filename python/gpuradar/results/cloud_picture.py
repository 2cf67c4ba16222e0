# SPDX-License-Identifier: GPL-3.0-or-later
"""point_cloud.png: a run's plots from above."""

from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ..support.files import write_whole
from .folder import CLOUD
from .last_rows import last_rows

COLUMNS = ("x_m", "y_m", "range_rate_mps")


def draw_cloud(folder: Path, from_north: bool) -> None:
    table = last_rows(folder / "plots.csv", COLUMNS)
    x, y, rate = np.nan_to_num(table[~np.isnan(table[:, 0])]).T
    fastest = max(abs(rate).max(initial=0), 1e-3)

    figure = Figure(figsize=(8, 7), dpi=120, constrained_layout=True)
    axes = figure.add_subplot(facecolor="#202428", aspect="equal", adjustable="datalim")
    axes.grid(color="#404448")
    axes.set_axisbelow(True)
    dots = axes.scatter(x, y, 16, rate, cmap="coolwarm", vmin=-fastest, vmax=fastest, linewidths=0)
    axes.plot(0, 0, "^", color="#40d070", markersize=10, label="Radar")
    axes.legend(loc="lower left")
    across, along = ("East", "North") if from_north else ("Right", "Ahead")
    axes.set(xlabel=f"{across} (m)", ylabel=f"{along} (m)", title=f"{len(x)} plots from above")
    figure.colorbar(dots, label="Range rate (m/s), + receding")
    figure.savefig(png := BytesIO(), format="png")
    write_whole(folder / CLOUD, png.getvalue())
