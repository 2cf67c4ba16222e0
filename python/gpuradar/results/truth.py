# SPDX-License-Identifier: GPL-3.0-or-later
"""A simulation's true targets: as a file, and beside the plots that found them."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gpuradar_python import layout, simulator, target_truth
from ..pipeline.truth import COLUMNS, FIRST_COLUMNS
from ..reports import CLUTTER_MAP
from ..support.files import append_whole

CPIS_A_WRITE = 16


def is_ours(path: Path) -> bool:
    """Whether a file is one that `write_truth` began."""
    heading = ",".join(FIRST_COLUMNS).encode()
    with path.open("rb") as file:
        return file.read(len(heading)) in (heading, b"")


def write_truth(path: Path, source: simulator, cpis: range) -> None:
    """Writes the true targets of `cpis` as CSV. If a write fails, the file has whole CPIs."""
    append_whole(path, ",".join(COLUMNS) + "\n")
    for first in range(0, len(cpis), CPIS_A_WRITE):
        targets = (true for cpi in cpis[first:][:CPIS_A_WRITE] for true in source.truth(cpi))
        rows = (",".join(str(getattr(true, name)) for name in COLUMNS) for true in targets)
        append_whole(path, "".join(f"{row}\n" for row in rows))


def nearest_plot(true: target_truth, plots: NDArray[Any], stream: layout) -> Any | None:
    """The strongest plot within two cells of a target, whose Doppler may be folded or unknown."""
    cells = (plots["range_m"] - true.range_m) / stream.range_step
    prf = stream.prf_at(true.cpi)
    folded = (plots["doppler_hz"] - true.doppler_hz + prf / 2) % prf - prf / 2
    near = plots[np.hypot(cells, np.nan_to_num(folded) / prf * stream.doppler.bins) < 2]
    return near[near["snr_db"].argmax()] if len(near) else None


def comparison(source: simulator, cpi: int, plots: NDArray[Any], stream: layout) -> str:
    """A table of each target of a CPI, over its plot."""

    def line(label: str, values: list[float], note: str = "") -> str:
        cells = ("-" if np.isnan(value) else f"{value:.2f}" for value in values)
        return f"{label:<16}" + "".join(f"{cell:>12}" for cell in cells) + note

    shown = ("range_m", "range_rate_mps", "azimuth_deg", "elevation_deg", "snr_db")
    titles = ("range m", "rate m/s", "azimuth °", "elevation °", "SNR dB")
    lines = [f"{f'CPI {cpi}':<16}" + "".join(f"{title:>12}" for title in titles)]
    found = 0
    for true in source.truth(cpi):
        lines.append(line(f"target {true.target}  true", [getattr(true, name) for name in shown]))
        plot = nearest_plot(true, plots, stream)
        if plot is None:
            lines.append(f"{'':10}no plot")
            continue
        found += 1
        note = "  (clutter map)" if plot["detector"] == CLUTTER_MAP else ""
        lines.append(line(f"{'':10}plot", [plot[name] for name in shown], note))
    return "\n".join([*lines, f"Other plots in this CPI: {max(len(plots) - found, 0)}"])
