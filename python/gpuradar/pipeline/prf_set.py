# SPDX-License-Identifier: GPL-3.0-or-later
"""What a set of PRFs is blind to, and how well it unfolds, for --check."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..reports import HEADER, PLOT, PLOTS_MAGIC, VERSION
from ..stages.stage import PLOTS, Lines
from ..stages.targets import Targets, agreeing
from .radar import Radar
from .stream import ON_HOST
from .surveillance import report_source

STEPS, MOST_SHOWN = 20_000, 6
TRIAL_LOOKS, TRIAL_OBJECTS, TRIAL_SNR_DB, TRIAL_ERROR = 100, 10, 20.0, 0.1  # of a cell
MOST_GHOSTS = 0.5  # in a look of the trial


@dataclass(frozen=True)
class _Prf:
    plots: layout

    @property
    def fold_m(self) -> float:
        return float(self.plots.wave_speed / 2 / self.plots.prf)

    @property
    def blind_mps(self) -> float:
        return float(abs(self.plots.range_rate_mps(self.plots.doppler.bins)))

    @property
    def cell_mps(self) -> float:
        return self.blind_mps / int(self.plots.pulses_per_cpi)

    @property
    def window_m(self) -> tuple[float, float]:
        plots = self.plots
        return plots.range_m(plots.search_begin), plots.range_m(
            min(plots.search_end, plots.cells) - 1
        )

    def in_window(self, range_m: NDArray[Any]) -> NDArray[Any]:
        """Where an echo from each range lies, from the window's start on."""
        return np.asarray((range_m - self.window_m[0]) % self.fold_m + self.window_m[0])

    def sees_range(self, range_m: NDArray[Any]) -> NDArray[Any]:
        return np.asarray(self.in_window(range_m) <= self.window_m[1])

    def folded(self, rate_mps: NDArray[Any]) -> NDArray[Any]:
        return np.asarray((rate_mps + self.blind_mps / 2) % self.blind_mps - self.blind_mps / 2)

    def sees_rate(self, rate_mps: NDArray[Any], slowest: float) -> NDArray[Any]:
        """Clutter, or its filter's notch, hides a Doppler cell on each side of zero."""
        return np.asarray(abs(self.folded(rate_mps)) > max(self.cell_mps, slowest))


@dataclass(frozen=True)
class Trial:
    resolved: float  # the share of the objects
    ghosts: float  # in a look


class PrfSet:
    def __init__(self, radar: Radar) -> None:
        radar = radar.without("integration")  # which changes no fold
        self._prfs = [_Prf(entry.shapes["plot_extractor"]) for entry in radar.entries()]
        self._plots = radar.shapes[PLOTS]
        self._given: Targets = radar.description.targets or Targets()
        self._agree, self._has_speeds = agreeing(radar), bool(radar.pulses.carrier_frequency)
        self._slowest = getattr(radar.description.cfar, "min_speed_mps", 0) or 0
        self._farthest = self._given.max_range_m or max(prf.window_m[1] for prf in self._prfs)
        self._fastest = self._given.max_speed_mps or 5 * max(prf.blind_mps for prf in self._prfs)

    def lines(self) -> Lines:
        prfs, few = self._prfs, f"seen by fewer than {self._agree} of {len(self._prfs)} PRFs"
        ranges = np.linspace(0, self._farthest, STEPS)
        seen = np.sum([prf.sees_range(ranges) for prf in prfs], axis=0)
        lines = {
            "PRFs": ", ".join(f"{prf.plots.prf:.6g}" for prf in prfs) + " Hz, CPI by CPI",
            "Unambiguous range": ", ".join(f"{prf.fold_m:.7g}" for prf in prfs) + " m",
            "Blind ranges": f"{_spans(ranges, seen < self._agree, 'm')}, {few}",
        }
        if self._has_speeds:
            rates = np.linspace(0, self._fastest, STEPS)
            seen = np.sum([prf.sees_rate(rates, self._slowest) for prf in prfs], axis=0)
            halves = ", ".join(f"±{prf.blind_mps / 2:.6g}" for prf in prfs)
            lines["Unambiguous speed"] = f"{halves} m/s"
            lines["Blind speeds"] = f"{_spans(rates, seen < self._agree, 'm/s')}, {few} in clutter"
        if trial := self.trial():
            lines["Unfolding"] = (
                f"of {TRIAL_OBJECTS} objects in one beam, {trial.resolved:.0%} are resolved, with "
                f"{trial.ghosts:.2g} ghosts a look"
            )
        return lines

    def cautions(self) -> Iterator[str]:
        if (trial := self.trial()) and trial.ghosts > MOST_GHOSTS:
            yield (
                f"these PRFs make ghosts, {trial.ghosts:.2g} a look from {TRIAL_OBJECTS} objects "
                "in one beam; add PRFs or choose ones whose folds don't meet, raise [targets] "
                "agree, or lower its max_range_m and max_speed_mps"
            )

    def trial(self) -> Trial | None:
        """Gives the target former the plots of random objects. None if nothing is unfolded."""
        given, first, plots = self._given, self._prfs[0], self._plots
        if not (given.max_range_m or given.max_speed_mps) or not self._has_speeds:
            return None
        random, size = np.random.default_rng(0), (TRIAL_LOOKS, TRIAL_OBJECTS)
        ranges = random.uniform(first.window_m[0], self._farthest, size)
        rates = random.uniform(-1, 1, size) * (given.max_speed_mps or first.blind_mps / 2)
        bounds = (given.max_range_m or 0, given.max_speed_mps or 0, given.agree or 0)
        former = blocks.target_former(plots, blocks.antenna(), 0, *bounds, **ON_HOST)
        sink = blocks.target_sink(former.output_layout(), keep=-1, **ON_HOST)
        graph, source = gr.top_block(), report_source(plots, self._reports(ranges, rates, random))
        graph.connect(source, former, sink)
        graph.run()

        found = sink.take().records
        since = (found["time_s"] - found["look"] * plots.time_s(plots.entries))[:, None]
        ranges, rates = ranges[found["look"]], rates[found["look"]]
        near = abs(found["range_m"][:, None] - ranges - rates * since) < 2 * plots.range_step
        if given.max_speed_mps:
            near &= abs(found["range_rate_mps"][:, None] - rates) < 2 * first.cell_mps
        right = int(near.any(axis=1).sum())
        return Trial(right / TRIAL_LOOKS / TRIAL_OBJECTS, (len(found) - right) / TRIAL_LOOKS)

    def _reports(
        self, ranges: NDArray[Any], rates: NDArray[Any], random: np.random.Generator
    ) -> Iterator[bytes]:
        for cpi in range(TRIAL_LOOKS * len(self._prfs)):
            look, entry = divmod(cpi, len(self._prfs))
            prf, errors = self._prfs[entry], random.normal(0, TRIAL_ERROR, (2, TRIAL_OBJECTS))
            where = ranges[look] + rates[look] * prf.plots.mid_time_s(entry)
            plots = np.zeros(TRIAL_OBJECTS, PLOT)
            plots["range_m"] = prf.in_window(where) + errors[0] * prf.plots.range_step
            seen = prf.folded(rates[look] + errors[1] * prf.cell_mps)
            plots["doppler_hz"] = -seen / prf.blind_mps * prf.plots.prf
            plots["azimuth_deg"], plots["power"], plots["snr_db"] = np.nan, 1, TRIAL_SNR_DB
            plots = plots[prf.sees_range(where) & prf.sees_rate(rates[look], self._slowest)]
            plots = plots[: prf.plots.capacity]
            header = np.array((PLOTS_MAGIC, VERSION, 0, cpi, 0, 1, 0, len(plots), 0), HEADER)
            yield header.tobytes() + plots.tobytes()


def _spans(values: NDArray[Any], blind: NDArray[Any], unit: str) -> str:
    edges = np.flatnonzero(np.diff(np.r_[False, blind, False])).reshape(-1, 2)
    spans = [f"{values[first]:.0f} to {values[end - 1]:.0f}" for first, end in edges[:MOST_SHOWN]]
    more = f" and {len(edges) - MOST_SHOWN} more" if len(edges) > MOST_SHOWN else ""
    whole = f"{values[-1]:.6g} {unit}"
    if not spans:
        return f"none up to {whole}"
    return f"{', '.join(spans)} {unit}{more}: {blind.mean():.1%} of those up to {whole}"
