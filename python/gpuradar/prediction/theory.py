# SPDX-License-Identifier: GPL-3.0-or-later
"""The probability of detection in noise, from the radar equation's SNR and the radar's losses."""

import numpy as np
from scipy import stats

from ..gpuradar_python import layout
from ..pipeline.radar import Radar
from ..stages.cfar import Cfar
from ..stages.stage import searched_ranges
from . import losses
from .losses import Values

LEVELS = (np.arange(32) + 0.5) / 32  # the quantiles that stand for a distribution
DRAWN_CELLS = 4_000_000
SWERLING_SHAPES = {1: 1, 3: 2}  # of the gamma distribution of a CPI's power


class Theory:
    """Of one of `Radar.entries`, for a target in the middle of beam `channel`."""

    def __init__(self, radar: Radar, channel: int, swerling: int) -> None:
        self.maps = maps = searched_ranges(radar, radar.layouts["maps"])
        self._cfar: Cfar = radar.description.cfar.on(maps)
        self._looks = maps.summed * maps.integrated
        detector = radar.block("cfar", maps, backend="cpu")
        rows = range(maps.rows)
        self._multipliers = np.array([detector.multiplier(row, maps.cells // 2) for row in rows])
        self._searched = np.flatnonzero(np.isfinite(self._multipliers))
        self._estimates = self._noise_estimates()
        self.beam_gain = _beam_gain(radar, channel)
        self._fading = np.ones(1)
        if shape := SWERLING_SHAPES.get(swerling, 0) * maps.integrated:
            self._fading = stats.gamma.ppf(LEVELS, shape) / shape

    @property
    def span_m(self) -> tuple[float, float]:
        """Of the searched cells, less one at each end."""
        maps = self.maps
        first, last = maps.search_begin, min(maps.search_end, maps.cells) - 1
        return max(maps.range_m(first + 1), 2 * maps.range_step), maps.range_m(last - 1)

    def probabilities(self, snr_db: Values, ranges: Values, speed_mps: float) -> Values:
        """For each of `ranges`, which has that ideal SNR."""
        maps = self.maps
        gain, row = losses.best_rows(maps, speed_mps, self._searched)[0]
        gain *= 10 ** (self._second_chances_db(speed_mps) / 10)
        cells = np.round((ranges - maps.range_start) / maps.range_step).astype(int)
        is_searched = (maps.search_begin <= cells) & (cells < min(maps.search_end, maps.cells))
        along = np.array([losses.range_gains(maps, losses.DELAYS, cell) for cell in cells])
        snr = 10 ** (snr_db[:, None] / 10) * along * gain * self.beam_gain
        return np.asarray(self._detected(snr, self._thresholds(row)).mean(axis=1) * is_searched)

    def losses_db(self, speed_mps: float) -> dict[str, float]:
        """CFAR's is against a fixed threshold in known noise, at a probability of 0.9."""
        row = losses.best_rows(self.maps, speed_mps, self._searched)[0][1]
        fixed = stats.gamma.isf([self._cfar.pfa], self._looks) / self._looks
        grid = np.arange(-30, 60, 0.25)
        needed = [
            np.interp(0.9, self._detected(10 ** (grid / 10), thresholds), grid)
            for thresholds in (self._thresholds(row), fixed)
        ]
        found = losses.filter_losses(self.maps, speed_mps, self._searched)
        found["neighbouring cells"] = -self._second_chances_db(speed_mps)
        return found | {"CFAR": float(needed[0] - needed[1])}

    def _second_chances_db(self, speed_mps: float) -> float:
        """What a target that straddles gains from the cell and the row beside its best ones."""
        maps, random = self.maps, np.random.default_rng(0)
        gains, rows = zip(*losses.best_rows(maps, speed_mps, self._searched)[:2], strict=True)
        filters = np.array([losses.doppler_filter(maps, row) for row in rows])
        filters /= np.linalg.norm(filters, axis=1, keepdims=True)
        by_rows, by_cells = abs(filters @ filters[0].conj()), abs(_range_correlation(maps)[:2])
        draws = max(32_000 // max(self._looks, 8), 100)
        white = random.standard_normal((self._looks, draws, len(rows), 2, 2)).view(complex)[..., 0]
        noise = _mixer(by_rows, len(rows)) @ white @ _mixer(by_cells, 2).T / np.sqrt(2)
        along = np.transpose([losses.range_gains(maps, abs(losses.DELAYS) - n) for n in (0, 1)])
        shares = np.c_[list(gains)] / gains[0] * np.resize(along, (draws, 2))[:, None]
        # Two rows' noise estimates are as alike as their cells' powers.
        estimates = random.choice(self._estimates, (draws, len(rows)))
        alike = random.random((draws, 1)) < by_rows[-1] ** 2
        thresholds = np.where(alike, estimates[:, :1], estimates) * self._multipliers[list(rows)]
        # The least amplitude at which each cell's mean power is over its threshold.
        mean, spare = noise.real.mean(0), thresholds[..., None] - (abs(noise) ** 2).mean(0)
        needed = (np.sqrt(mean**2 + spare.clip(1e-9)) - mean) / np.sqrt(shares.clip(1e-30))
        return float(20 * np.log10(needed[:, 0, 0].mean() / needed.min(axis=(1, 2)).mean()))

    def _thresholds(self, row: int) -> Values:
        return np.asarray(self._multipliers[row] * self._estimates)

    def _detected(self, snr: Values, thresholds: Values) -> Values:
        """Marcum's Q function, averaged over the thresholds and the target's fading."""
        degrees = 2 * self._looks
        # Beyond that the answer is 1, and the series is slow.
        signal = np.clip(snr[..., None, None] * self._fading[:, None], 1e-9, 30 * thresholds.max())
        found = stats.ncx2.sf(degrees * thresholds, degrees, degrees * signal)
        return np.asarray(found.mean(axis=(-2, -1)))

    def _noise_estimates(self) -> Values:
        """Quantiles of the CFAR's estimate of unit noise, which its filters have correlated."""
        cfar, maps = self._cfar, self.maps
        reach = min((cfar.train_range or 0) + (cfar.guard_range or 0), (maps.cells - 1) // 2)
        along = np.arange(-reach, reach + 1)
        rows = cfar.train_doppler + cfar.guard_doppler
        down = np.arange(-rows, rows + 1)[:, None]
        trains = (abs(along) > (cfar.guard_range or 0)) | (abs(down) > cfar.guard_doppler)
        draws = int(np.clip(DRAWN_CELLS / trains.size / self._looks, 32, 8000))
        random, power = np.random.default_rng(0), np.zeros((draws, *trains.shape))
        by_rows = _mixer(
            _correlation_of(maps.doppler.window or [1.0], maps.doppler.bins), len(down)
        )
        by_cells = _mixer(_range_correlation(maps), len(along))
        for _ in range(self._looks):
            white = random.standard_normal((*power.shape, 2)).view(complex)[..., 0]
            power += abs(by_rows @ white @ by_cells.T) ** 2 / (2 * self._looks)
        if cfar.kind == "os":
            estimates = np.quantile(power[:, trains], cfar.os_rank, axis=1, method="inverted_cdf")
        elif cfar.kind == "ca":
            estimates = power[:, trains].mean(axis=1)
        else:
            halves = [power[:, trains & (side * along > 0)].mean(axis=1) for side in (-1, 1)]
            estimates = (np.max if cfar.kind == "go" else np.min)(halves, axis=0)
        return np.asarray(np.quantile(estimates, LEVELS))


def _correlation_of(window: list[float], bins: int) -> Values:
    """Between the bins of an FFT, by lag. Filters that aren't an FFT's count as independent."""
    return np.fft.fft(np.square(window), bins) if len(window) > 1 else np.ones(1)


def _range_correlation(maps: layout) -> Values:
    if window := maps.range.fft_window:
        return _correlation_of(window, len(window))
    taps = maps.range.filter
    return np.correlate(taps, taps, "full")[len(taps) - 1 :]


def _mixer(correlation: Values, size: int) -> Values:
    """The matrix that gives white noise this correlation."""
    by_lag = np.pad(correlation / correlation[0], (0, size))
    lags = np.subtract.outer(np.arange(size), np.arange(size))
    powers, modes = np.linalg.eigh(np.where(lags < 0, by_lag[abs(lags)].conj(), by_lag[abs(lags)]))
    return np.asarray(modes * np.sqrt(powers.clip(0)))


def _beam_gain(radar: Radar, channel: int) -> float:
    """Over one element. An adaptive beam counts as an even one."""
    if not radar.description.beamformer:
        return 1.0
    if "beamformer" not in radar.stages:
        return float(radar.pulses.channels)
    beams = radar.block("beamformer", radar.input_of("beamformer"), backend="cpu")
    sizes = np.abs(beams.weights()[channel])
    return float(sizes.sum() ** 2 / np.square(sizes).sum())
