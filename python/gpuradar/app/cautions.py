# SPDX-License-Identifier: GPL-3.0-or-later
"""Settings that run, but that would hide targets or misplace them."""

import math
import sys
from collections.abc import Iterator

import numpy as np

from ..description import Cfar
from ..gpuradar_python import layout
from ..radar import Radar


def warn_of_settings(radar: Radar) -> None:
    for caution in _cautions(radar):
        print(f"warning: {caution}", file=sys.stderr)


def _cautions(radar: Radar) -> Iterator[str]:
    maps, described = radar.layouts["mtd"], radar.description
    if described.radar.mode == "pulsed":
        yield from _self_masking(maps, described.cfar)
        return
    window, sweep = radar.pulses.cells / radar.pulses.sample_rate, radar.waveform.duration
    if window > 1.01 * sweep:
        yield (
            f"the window of {window:.4g} s outlasts the sweep of {sweep:.4g} s; check [waveform] "
            "duration, as bandwidth / duration sets every range"
        )
    if described.ddc and (cell := _first_cell_cut_off(maps)) < maps.cells:
        yield (
            f"the DDC's low-pass cuts off beats from {maps.range_m(cell):.4g} m on, though the map "
            f"goes to {maps.range_m(maps.cells - 1):.4g} m; to see farther, lower [ddc] decimation"
        )


def _self_masking(maps: layout, cfar: Cfar) -> Iterator[str]:
    """A main lobe that is wider than the guard cells lifts its own threshold, at any SNR."""
    if cfar.train_doppler or not cfar.train_range:  # other rows dilute it
        return
    pulse, taps = maps.range.replica, maps.range.filter
    size = 2 * (len(pulse) + len(taps)) + cfar.train_range + cfar.guard_range
    power = abs(np.fft.ifft(np.fft.fft(pulse, size) * np.fft.fft(taps, size).conj())) ** 2
    power = np.roll(power, -power.argmax()) / power.max()

    def threshold(guard: int) -> float:
        """Over the peak, and on the low side: exact multipliers are larger."""
        training = power[guard + 1 :][: cfar.train_range]
        noise = np.quantile(training, cfar.os_rank) if cfar.kind == "os" else training.mean()
        return float(-math.log(cfar.pfa) * noise)

    if threshold(cfar.guard_range) > 0.5:
        enough = next(guard for guard in range(cfar.guard_range, size) if threshold(guard) < 0.05)
        yield (
            f"a target spreads into its own CFAR training cells, and may be missed however strong "
            f"it is; raise [cfar] guard_range from {cfar.guard_range} to {enough}"
        )


def _first_cell_cut_off(maps: layout) -> int:
    """The nearest cell whose beat loses half its power, or the number of cells."""
    taps, size = np.array(maps.range.ddc), maps.cells * maps.range.decimation
    folded = np.bincount(np.arange(len(taps)) % size, taps, size)
    lost = abs(np.fft.fft(folded)[: maps.cells]) ** 2 < 0.5
    return int(lost.argmax()) if lost.any() else maps.cells
