# SPDX-License-Identifier: GPL-3.0-or-later
"""speed_time.png: a CW radar's plots against time."""

from io import BytesIO
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from ..support.files import write_whole
from .folder import SPEEDS
from .last_rows import last_rows

COLUMNS = ("mid_time_s", "doppler_hz", "range_rate_mps", "snr_db")


def draw_speeds(folder: Path) -> None:
    table = last_rows(folder / "plots.csv", COLUMNS)
    time, doppler, rate, snr = table[table[:, -1].argsort()].T  # the strongest on top
    in_speed = not np.isnan(rate).any()

    figure = Figure(figsize=(10, 5.5), dpi=110, constrained_layout=True)
    axes = figure.add_subplot(xlabel="Time (s)", title=f"{len(time)} plots")
    dots = axes.scatter(time, -rate if in_speed else doppler, 14, snr, linewidths=0)
    axes.axhline(0, color="grey", linewidth=0.8)
    axes.grid(alpha=0.3)
    sign = ", positive when approaching" if (doppler < 0).any() else ""
    axes.set_ylabel(f"Speed (m/s){sign}" if in_speed else "Doppler (Hz)")
    figure.colorbar(dots, label="SNR (dB)")
    png = BytesIO()
    figure.savefig(png, format="png")
    write_whole(folder / SPEEDS, png.getvalue())
