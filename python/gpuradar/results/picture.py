# SPDX-License-Identifier: GPL-3.0-or-later
"""range_doppler.png."""

import csv
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from ..gpuradar_python import layout, map_frame
from ..support.files import write_whole

Table = NDArray[Any]
DOT: dict[str, Any] = {"s": 5, "color": "red", "linewidths": 0, "zorder": 3}
RING: dict[str, Any] = {"s": 130, "facecolors": "none", "edgecolors": "orange", "zorder": 3}


def _rows_of(path: Path, cpi: int) -> Table:
    """The numbers in a CPI's rows."""
    with path.open(newline="", encoding="utf-8") as file:
        heading, start = next(file), f"{cpi},"
        rows = [*csv.DictReader([heading, *(line for line in file if line.startswith(start))])]
    names = [name for name in heading.strip().split(",") if name != "class"]
    values = [tuple(float(row[name] or "nan") for name in names) for row in rows]
    return np.array(values, [(name, float) for name in names])


def draw(folder: Path, frame: map_frame, maps: layout) -> None:
    """Draws the frame's channel that has the most detections, from the folder's CSV files."""
    detections = _rows_of(folder / "detections.csv", frame.cpi)
    plots = _rows_of(folder / "plots.csv", frame.cpi)
    channel = np.bincount(detections["channel"].astype(int), minlength=1).argmax()
    detections, plots = (table[table["channel"] == channel] for table in (detections, plots))
    level = 10 * np.log10(np.maximum(frame.power[channel], 1e-30))

    figure = Figure(figsize=(10, 5.5), layout="constrained")
    axes = figure.add_subplot()
    is_spectrum = maps.cells == 1 < maps.rows  # as CW's map is
    show = _show_spectrum if is_spectrum else _show_map if maps.rows > 1 else _show_profile
    across = "doppler_hz" if is_spectrum else "range_m"
    heights = show(axes, level, frame, maps, detections, plots)
    axes.scatter(detections[across], heights[0], label=f"Detections: {len(detections)}", **DOT)
    axes.scatter(plots[across], heights[1], label=f"Plots: {len(plots)}", **RING)
    axes.ticklabel_format(useOffset=False, style="plain")
    axes.set_xlabel("Doppler (Hz)" if is_spectrum else "Range (m)")
    axes.set_title(f"CPI {frame.cpi}, channel {channel}", loc="left")
    axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncol=2, frameon=False, borderpad=0)
    png = BytesIO()
    figure.savefig(png, format="png", dpi=110)
    write_whole(folder / "range_doppler.png", png.getvalue())


def _show_map(
    axes: Axes, level: Table, frame: map_frame, maps: layout, detections: Table, plots: Table
) -> tuple[Table, Table]:
    in_speed = maps.carrier_frequency > 0
    retuning = maps.carrier_frequency / maps.carrier_at(frame.cpi) if in_speed else 1
    step = maps.range_rate_mps(1) * retuning if in_speed else maps.doppler_hz(1)
    bins = maps.doppler.first_bin - 0.5 + np.array([0, level.shape[0] * frame.tile_rows])
    cells = -0.5 + np.array([0, level.shape[1] * frame.tile_cells])
    extent = (*map(maps.range_m, cells), *(step * bins))
    floor = float(np.median(level)) - 10
    image = axes.imshow(level, aspect="auto", origin="lower", extent=extent, vmin=floor)
    axes.set_xlim(extent[:2])
    axes.set_ylim(sorted(extent[2:]))
    axes.set_ylabel("Range rate (m/s), positive when receding" if in_speed else "Doppler (Hz)")
    axes.figure.colorbar(image, label="Power (dB)")
    column = "range_rate_mps" if in_speed else "doppler_hz"
    return detections[column], np.nan_to_num(plots[column])  # an unknown one is drawn at 0


def _show_profile(
    axes: Axes, level: Table, frame: map_frame, maps: layout, detections: Table, plots: Table
) -> tuple[Table, Table]:
    """Draws power against range, for a map that has only one Doppler bin."""
    middles = (np.arange(level.shape[1]) + 0.5) * frame.tile_cells - 0.5
    ranges = maps.range_start + middles * maps.range_step
    return detections["power_db"], _show_line(axes, ranges, level[0], plots["range_m"])


def _show_spectrum(
    axes: Axes, level: Table, frame: map_frame, maps: layout, detections: Table, plots: Table
) -> tuple[Table, Table]:
    """Draws power against Doppler, for a map that has only one range cell."""
    middles = (np.arange(len(level)) + 0.5) * frame.tile_rows - 0.5
    hertz = (maps.doppler.first_bin + middles) * maps.doppler_hz(1)
    return detections["power_db"], _show_line(axes, hertz, level[:, 0], plots["doppler_hz"])


def _show_line(axes: Axes, places: Table, level: Table, marked: Table) -> Table:
    """Returns its height at the `marked` places."""
    axes.plot(places, level, linewidth=0.8)
    axes.grid(alpha=0.3)
    axes.set_ylabel("Power (dB)")
    return np.interp(marked, places, level)
