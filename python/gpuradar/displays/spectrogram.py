# SPDX-License-Identifier: GPL-3.0-or-later
"""Micro-Doppler against time, at a range or along a track."""

import math

import numpy as np

from ..gpuradar_python import layout, track_sink
from ..pipeline.spectrogram import CellSink, fixed_place, track_place
from .display import Display, OnScreen, decibels
from .screen import Screen

MOST_PULSES = 1 << 16  # that are shown


class spectrogram(OnScreen, Display):
    """Input 0 is a channel of `profiles`. With `tracks`, input 1 has those.

    It shows the last `seconds` at `range_m`, or with `tracks` along number `track`, which is the
    oldest one if it is 0. Each spectrum has so many `pulses`.
    """

    def __init__(
        self,
        profiles: layout,
        range_m: float = 0.0,
        tracks: layout | None = None,
        track: int = 0,
        pulses: int | None = None,
        seconds: float = 0.2,
        title: str = "Spectrogram",
        interval: float = 0.1,
    ) -> None:
        if not 0 < seconds <= (most := MOST_PULSES / profiles.prf):
            raise ValueError(f"seconds is {seconds}, but must be above 0 and at most {most:g}")
        cell = CellSink(profiles, lambda _: math.nan, pulses, math.ceil(seconds * profiles.prf))
        followed = tracks and track_sink(tracks, keep=1, backend="cpu")
        plot = Screen(title, "Time (s)", "Doppler (Hz)")
        super().__init__([cell, followed] if followed else [cell], plot, interval)
        self._cell, self._tracks, self._profiles, self._title = cell, followed, profiles, title
        self.set_range_m(range_m)
        self.set_track(track)
        self.image, self._bar = self.widget.add_power_image()

    def set_range_m(self, range_m: float) -> None:
        if not self._tracks:
            self._cell.place = fixed_place(self._profiles, range_m)
            self.widget.set_title(f"{self._title} at {range_m:g} m")

    def set_track(self, track: int) -> None:
        self._track = track

    def _while_paused(self) -> None:
        self._follow()

    def _follow(self) -> str | None:
        """Moves to the track's newest place, if one has come, and says what is followed."""
        if not (self._tracks and len((reports := self._tracks.take()).headers)):
            return None
        rows = reports.records
        rows = rows[rows["track"] == self._track] if self._track else rows[:1]
        self._cell.place = track_place(self._profiles, rows) if len(rows) else lambda _: math.nan
        return f"along track {rows['track'][0]}" if len(rows) else "with no track to follow"

    def refresh(self) -> None:
        if said := self._follow():
            self.widget.set_title(f"{self._title} {said}")
        spectra = self._cell.spectra()
        if len(spectra.time_s) < 2:
            return
        level, prf = decibels(spectra.power), self._profiles.prf
        floor = float(np.quantile(level[::8], 0.25))
        self.image.setImage(level, autoLevels=False)
        self._bar.setLevels((round(floor), round(max(float(level.max()), floor + 20))))
        self.image.setRect(spectra.time_s[0], -prf / 2, float(np.ptp(spectra.time_s)), prf)
