# SPDX-License-Identifier: GPL-3.0-or-later
"""range_doppler.png."""

from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..gpuradar_python import layout, map_frame


def _detections_of(path: Path, cpi: int) -> NDArray[Any]:
    with path.open() as file:
        columns = [(name, float) for name in next(file).strip().split(",")]
        rows = [line.split(",") for line in file if line.startswith(f"{cpi},")]
    return np.array([tuple(float(value or "nan") for value in row) for row in rows], columns)


def draw(path: Path, frame: map_frame, maps: layout, detections_csv: Path) -> None:
    """Draws the frame's channel that has the most detections."""
    detections = _detections_of(detections_csv, frame.cpi)
    channel = np.bincount(detections["channel"].astype(int), minlength=1).argmax()
    detections = detections[detections["channel"] == channel]
    level = 10 * np.log10(np.maximum(frame.power[channel], 1e-30))
    in_speed = maps.carrier_frequency > 0
    to_axis = maps.range_rate_mps if in_speed else maps.doppler_hz
    bins = maps.doppler.first_bin - 0.5 + np.array([0, level.shape[0] * frame.tile_rows])
    cells = -0.5 + np.array([0, level.shape[1] * frame.tile_cells])

    figure = Figure(figsize=(10, 5.5), layout="constrained")
    axes = figure.add_subplot()
    floor = float(np.median(level[np.isfinite(level)])) - 5 if np.isfinite(level).any() else 0.0
    extent = (*map(maps.range_m, cells), *map(to_axis, bins))
    image = axes.imshow(level, aspect="auto", origin="lower", extent=extent, vmin=floor)
    axes.scatter(
        detections["range_m"],
        detections["range_rate_mps" if in_speed else "doppler_hz"],
        s=40,
        facecolors="none",
        edgecolors="red",
        linewidths=0.7,
    )
    axes.set_ylim(sorted(extent[2:]))
    axes.ticklabel_format(useOffset=False)
    axes.set_xlabel("Range (m)")
    axes.set_ylabel("Range rate (m/s), positive when receding" if in_speed else "Doppler (Hz)")
    axes.set_title(f"CPI {frame.cpi}, channel {channel}: {len(detections)} detections, circled")
    figure.colorbar(image, label="Power (dB)")
    figure.savefig(path, dpi=110)
