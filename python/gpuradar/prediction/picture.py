# SPDX-License-Identifier: GPL-3.0-or-later
"""detection.png."""

from io import BytesIO

import numpy as np
from matplotlib.figure import Figure

from .losses import Values


def png(title: str, ranges: Values, speeds: Values, counted: Values, theory: Values) -> bytes:
    """The probabilities are [range, speed]."""
    figure = Figure(figsize=(12, 5), layout="constrained")
    curves, grid = figure.subplots(1, 2, gridspec_kw={"width_ratios": [3, 2]})
    for index, speed in enumerate(speeds):
        (line,) = curves.plot(ranges, theory[:, index], linewidth=1)
        curves.plot(ranges, counted[:, index], "o", color=line.get_color(), label=f"{speed:g} m/s")
    curves.set(xlabel="Range (m)", ylabel="Probability of detection", ylim=(-0.02, 1.02))
    curves.set_title(f"{title}. Dots: the chain. Lines: the radar equation, in noise", loc="left")
    curves.grid(alpha=0.3)
    curves.legend(ncol=1 + len(speeds) // 12)
    rows = np.arange(len(speeds))
    image = grid.pcolormesh(ranges, rows, counted.T, vmin=0, vmax=1, shading="nearest")
    grid.set_yticks(rows, [f"{speed:g}" for speed in speeds])
    grid.set(xlabel="Range (m)", ylabel="Speed towards the radar (m/s)")
    figure.colorbar(image, label="Probability of detection")
    picture = BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()
