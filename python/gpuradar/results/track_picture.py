# SPDX-License-Identifier: GPL-3.0-or-later
"""tracks.png: a run's targets and tracks from above."""

from collections import deque
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import unstructured_to_structured
from numpy.typing import NDArray

from ..support.files import write_whole
from .folder import TRACK_PICTURE
from .last_rows import last_rows

MOST_POINTS = 200_000  # of targets, and of trails: the last ones
MOST_NUMBERS = 200  # those of the longest trails


class Picture:
    def __init__(self) -> None:
        self._looks: deque[NDArray[Any]] = deque()
        self._points = 0

    def add(self, tracks: NDArray[Any]) -> None:
        """Takes the tracks of one look or more."""
        if len(tracks):
            self._looks.append(tracks)
            self._points += len(tracks)
            while self._points - len(self._looks[0]) >= MOST_POINTS:
                self._points -= len(self._looks.popleft())

    def _trails(self) -> list[NDArray[Any]]:
        """Each track's rows, the longest first."""
        if not self._looks:
            return []
        rows = np.concatenate(self._looks)
        rows = rows[np.argsort(rows["track"], kind="stable")]
        trails = np.split(rows, np.flatnonzero(np.diff(rows["track"])) + 1)
        return sorted(trails, key=len, reverse=True)

    def png(self, targets: NDArray[Any]) -> bytes:
        from matplotlib.figure import Figure  # slow to import, so only once the input is good

        shown, trails = targets[-MOST_POINTS:], self._trails()
        farthest = shown["range_m"].max(initial=0)
        unit, metres = ("km", 1e3) if farthest > 5e3 else ("m", 1.0)
        ranges, azimuths = (
            shown["range_m"] / metres,
            np.radians(np.nan_to_num(shown["azimuth_deg"])),
        )

        figure = Figure(figsize=(9, 9), dpi=120, constrained_layout=True)
        axes = figure.add_subplot(aspect="equal", adjustable="datalim")
        axes.grid(color="#e8e8e8")
        axes.set_axisbelow(True)
        east, north = ranges * np.sin(azimuths), ranges * np.cos(azimuths)
        axes.plot(east, north, ".", color="#a0a0a0", markersize=2, label="Targets")
        axes.plot(0, 0, "k^", markersize=8, label="Radar")
        title = f"{len(shown)} targets and {len(trails)} tracks"
        if len(shown) < len(targets) or self._points >= MOST_POINTS:
            title = f"The last {title}"
        if trails:
            title += f"; an arrow is {_draw_trails(axes, trails, metres, farthest):g} s of travel"
        axes.legend(loc="lower left")
        axes.set(xlabel=f"East ({unit})", ylabel=f"North ({unit})", title=title)
        png = BytesIO()
        figure.savefig(png, format="png")
        return png.getvalue()


def _draw_trails(axes: Any, trails: list[NDArray[Any]], metres: float, farthest: float) -> float:
    """Draws trails, numbers and speed vectors. Returns the seconds that a vector stands for."""
    from matplotlib.collections import LineCollection

    last = np.concatenate([trail[-1:] for trail in trails])
    colours = [f"C{'012345689'[int(number) % 9]}" for number in last["track"]]  # C7 is grey
    lines = [np.c_[trail["east_m"], trail["north_m"]] / metres for trail in trails]
    axes.add_collection(LineCollection(lines, colors=colours, linewidths=1.2, zorder=3))
    fastest = np.hypot(last["east_mps"], last["north_mps"]).max()
    seconds = float(f"{max(farthest, 1e-3) / 10 / max(fastest, 1e-3):.1g}")
    heads = np.array([line[-1] for line in lines])
    vectors = np.c_[last["east_mps"], last["north_mps"]] * seconds / metres
    axes.quiver(*heads.T, *vectors.T, angles="xy", scale_units="xy", scale=1, width=0.002, zorder=4)
    axes.scatter(*heads.T, 14, colours, zorder=5)
    axes.update_datalim(heads + vectors)
    for number, head, colour in zip(last["track"][:MOST_NUMBERS], heads, colours, strict=False):
        style = {"color": colour, "weight": "bold", "zorder": 6, "in_layout": False}
        axes.annotate(f"{number:.0f}", head, (4, 4), textcoords="offset points", **style)
    return seconds


def draw_tracks(folder: Path, has_tracks: bool) -> None:
    """From a run's targets.csv and tracks.csv."""

    def table(name: str, *columns: str) -> NDArray[Any]:
        rows = last_rows(folder / name, columns, MOST_POINTS)
        return np.asarray(unstructured_to_structured(rows, names=columns))

    picture = Picture()
    if has_tracks:
        picture.add(table("tracks.csv", "track", "east_m", "north_m", "east_mps", "north_mps"))
    write_whole(folder / TRACK_PICTURE, picture.png(table("targets.csv", "range_m", "azimuth_deg")))
