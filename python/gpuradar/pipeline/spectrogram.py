# SPDX-License-Identifier: GPL-3.0-or-later
"""Micro-Doppler: short spectra of one range cell, from pulse to pulse."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pmt
from gnuradio import gr
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..gpuradar_python import layout
from ..support.errors import InputError
from ..support.python_blocks import guarded

USUAL_PULSES = 32  # in a spectrum: short enough to show a blade's flashes
KEPT_PULSES = 1 << 18

Place = Callable[[float], float]  # the range at a time; NaN where there is nothing to follow


@dataclass(frozen=True)
class Spectra:
    power: NDArray[np.float32]  # [time, Doppler], with a pulse's noise as its noise
    time_s: NDArray[np.float64]  # of each one's middle
    doppler_hz: NDArray[np.float64]


def cell_at(profiles: layout, range_m: float) -> int | None:
    """None if no cell has echoes from there."""
    if profiles.cells == 1:
        return 0
    if not math.isfinite(range_m):
        return None
    cell = round((range_m - profiles.range_start) / profiles.range_step)
    return cell if 0 <= cell < profiles.cells else None


def fixed_place(profiles: layout, range_m: float) -> Place:
    if cell_at(profiles, range_m) is None:
        raise InputError(
            f"the spectrogram's range is {range_m:g} m, but the cells lie from "
            f"{profiles.range_m(0):.6g} to {profiles.range_m(profiles.cells - 1):.6g} m"
        )
    return lambda _time: range_m


def track_place(profiles: layout, rows: NDArray[Any]) -> Place:
    """Between the `rows` of one track, and straight on from the first and the last."""
    where, velocity = (rows[f"east_{unit}"] + 1j * rows[f"north_{unit}"] for unit in ("m", "mps"))
    times, fold_m = rows["time_s"], profiles.wave_speed / 2 / profiles.prf

    def place(time_s: float) -> float:
        nearest = min(int(np.searchsorted(times, time_s)), len(times) - 1)
        range_m = abs(where[nearest] + velocity[nearest] * (time_s - times[nearest]))
        return float((range_m - profiles.range_start) % fold_m + profiles.range_start)

    return place


def spectrum_pulses(profiles: layout, pulses: int | None) -> int:
    """Spectra lie within CPIs, as those may have pauses or gaps between them."""
    pulses = min(USUAL_PULSES, profiles.rows) if pulses is None else pulses
    if not 4 <= pulses <= profiles.rows:
        raise InputError(
            f"a spectrogram's spectra have {pulses} pulses, but must have from 4 to the "
            f"{profiles.rows} of a CPI"
        )
    return pulses


@guarded
class CellSink(gr.sync_block):
    """Keeps the newest pulses of one channel's profiles, in the cell that `place` says."""

    def __init__(
        self, profiles: layout, place: Place, pulses: int | None = None, kept: int = KEPT_PULSES
    ) -> None:
        if profiles.kind != "profiles":
            raise InputError(f"a spectrogram needs range profiles, but has {profiles.kind}")
        super().__init__("cell_sink", [(np.complex64, (profiles.cells,))], None)
        self.place, self._profiles = place, profiles
        self._pulses = spectrum_pulses(profiles, pulses)
        self._kept: deque[tuple[int, NDArray[Any]]] = deque(maxlen=-(-kept // profiles.rows))
        self._cpi: int = profiles.share.cpi_first
        self._cell: int | None = None
        self._samples = np.zeros(profiles.rows, np.complex64)

    def work(self, inputs: list[NDArray[Any]], _outputs: list[NDArray[Any]]) -> int:
        profiles, first = self._profiles, self.nitems_read(0) % self._profiles.rows
        rows = inputs[0][: profiles.rows - first].reshape(-1, profiles.cells)
        if first == 0:
            for tag in self.get_tags_in_window(0, 0, 1, pmt.intern("gpuradar_cpi")):
                self._cpi = pmt.to_uint64(pmt.tuple_ref(tag.value, 1))
            self._cell = cell_at(profiles, self.place(profiles.mid_time_s(self._cpi)))
        if self._cell is not None:
            self._samples[first : first + len(rows)] = rows[:, self._cell]
        if first + len(rows) == profiles.rows:
            if self._cell is not None:
                self._kept.append((self._cpi, self._samples.copy()))
            self._cpi += profiles.share.cpi_step
        return len(rows)

    def spectra(self) -> Spectra:
        """Each has a Hann window, and overlaps the next by three quarters."""
        profiles, pulses, kept = self._profiles, self._pulses, self._kept.copy()
        bins, starts = 4 * pulses, np.arange(0, profiles.rows - pulses + 1, pulses // 4)
        samples = np.reshape([each for _, each in kept], (-1, profiles.rows))
        window = np.hanning(pulses + 2)[1:-1]
        frames = sliding_window_view(samples, pulses, axis=1)[:, starts] * window
        power = abs(np.fft.fftshift(np.fft.fft(frames, bins), -1)) ** 2 / np.square(window).sum()
        began = np.array([profiles.time_s(cpi) for cpi, _ in kept])
        return Spectra(
            power.reshape(-1, bins).astype(np.float32),
            np.add.outer(began, (starts + (pulses - 1) / 2) / profiles.prf).ravel(),
            np.fft.fftshift(np.fft.fftfreq(bins, 1 / profiles.prf)),
        )
