# SPDX-License-Identifier: GPL-3.0-or-later
"""The processing chain in float64 and NumPy alone, from its definitions and not from the blocks.

Arrays are [..., row, cell], a row being a pulse or a Doppler bin. A Doppler bank is [row, pulse].
"""

import math
from fractions import Fraction

import numpy as np

SPEED_OF_LIGHT = 299_792_458.0


def relative_error(actual, expected, scale=None):
    """L2 error over the norm of `expected`, or of `scale`: behind a canceller, the uncancelled."""
    return np.linalg.norm(actual - expected) / np.linalg.norm(expected if scale is None else scale)


def unit_energy(values):
    return values / np.linalg.norm(values, axis=-1, keepdims=True)


def power(values):
    return np.abs(_double(values)) ** 2


def _double(values):
    values = np.asarray(values)
    return values.astype(np.result_type(values, np.float64))


# Samples and framing


def convert(components, is_complex=False, swap_iq=False):
    """Stored numbers at a full scale of 1. Complex ones alternate I and Q along the last axis."""
    values = _double(components)
    bits = 8 * components.dtype.itemsize
    if components.dtype.kind == "u":
        values = values - (2**bits - 1) / 2
    if components.dtype.kind in "iu":
        values = values / 2 ** (bits - 1)
    if not is_complex:
        return values
    first, second = values[..., 0::2], values[..., 1::2]
    return second + 1j * first if swap_iq else first + 1j * second


def _exact(value):
    """The decimal that was typed, so that a tie is one."""
    return value if isinstance(value, Fraction) else Fraction(str(value))


def window_times(pulses, sample_rate, prf, window_delay=0.0, gated=True):
    """When the windows of these pulse indices start, in samples, as exact fractions."""
    rate, period, delay = _exact(sample_rate), 1 / _exact(prf), _exact(window_delay)
    times = [(int(n) * period + delay) * rate for n in pulses]
    return times if gated else [math.floor(time + Fraction(1, 2)) for time in times]


def frame(stream, pulses, samples, sample_rate=None, prf=None, window_delay=0.0, gated=True):
    """The whole CPIs of a stream [..., sample], as [..., cpi, pulse, sample]."""
    length = stream.shape[-1]
    if gated:
        starts = np.arange(length // samples) * samples
    else:
        every = range(int(length * prf / sample_rate) + 2)
        starts = np.array(window_times(every, sample_rate, prf, window_delay, gated=False))
        starts = starts[starts + samples <= length]
    starts = starts[: len(starts) // pulses * pulses].reshape(-1, pulses)
    return stream[..., starts[..., None] + np.arange(samples)]


def ddc(x, sample_rate, if_frequency, taps, decimation, starts=None):
    """Mixes, convolves with odd-length `taps` about their middle, and decimates each row.

    `starts` is each row's `window_times`, for a continuous oscillator; without it, t restarts in
    each row. Real input is doubled, so that a tone keeps its amplitude.
    """
    x, taps = _double(x), _double(taps)
    length, cycles = x.shape[-1], _exact(if_frequency) / _exact(sample_rate)
    phase = np.array([float(cycles * n % 1) for n in range(length)])
    if starts is not None:
        phase = phase + np.array([float(cycles * _exact(start) % 1) for start in starts])[:, None]
    mixed = x * np.exp(-2j * np.pi * phase) * (1 if np.iscomplexobj(x) else 2)
    middle = (len(taps) - 1) // 2
    return _convolve(mixed, taps)[..., middle : middle + length : decimation]


def _convolve(x, taps):
    # Direct sums: an FFT would spread a strong target's rounding error over the whole row.
    return np.apply_along_axis(np.convolve, -1, x, taps)


# Windows


def window(name, length, sidelobe_db=35.0):
    """A symmetric window of unit energy."""
    if length == 1 or name == "rect":
        return unit_energy(np.ones(length))
    if name in _COSINE_TERMS:
        angle = np.linspace(-np.pi, np.pi, length)
        return unit_energy(sum(a * np.cos(k * angle) for k, a in enumerate(_COSINE_TERMS[name])))
    levelled = {"kaiser": _kaiser, "taylor": _taylor, "chebyshev": _chebyshev}
    return unit_energy(levelled[name](length, sidelobe_db))


_COSINE_TERMS = {
    "hamming": (0.54, 0.46),
    "hann": (0.5, 0.5),
    "blackman_harris": (0.35875, 0.48829, 0.14128, 0.01168),
}


def kaiser_beta(sidelobe_db):
    """Kaiser and Schafer's fit of β to the window's own highest sidelobe."""
    if sidelobe_db > 60:
        return 0.12438 * (sidelobe_db + 6.3)
    excess = max(sidelobe_db - 13.26, 0.0)
    return 0.76609 * excess**0.4 + 0.09834 * excess


def _kaiser(length, sidelobe_db):
    return np.kaiser(length, kaiser_beta(sidelobe_db))


def _taylor(length, sidelobe_db, nbar=4):
    a = np.arccosh(10 ** (sidelobe_db / 20)) / np.pi
    orders = np.arange(1, nbar)
    zeros_squared = nbar**2 * (a**2 + (orders - 0.5) ** 2) / (a**2 + (nbar - 0.5) ** 2)
    position = (np.arange(length) - (length - 1) / 2) / length
    weights = np.ones(length)
    for m in orders:
        others = orders[orders != m]
        term = np.prod(1 - m**2 / zeros_squared) / np.prod(1 - m**2 / others**2)
        weights += (-1) ** (m + 1) * term * np.cos(2 * np.pi * m * position)
    return weights


def _chebyshev(length, sidelobe_db):
    order, k = length - 1, np.arange(length)
    x = np.cosh(np.arccosh(10 ** (sidelobe_db / 20)) / order) * np.cos(np.pi * k / length)
    spectrum = np.cos(order * np.arccos(x.astype(complex))).real
    return np.fft.ifft(spectrum * np.exp(-1j * np.pi * k * order / length)).real


# Beams and range


def steering(channels, spacing_wavelengths, angles_deg):
    """[angle, channel]: how a wave from each angle reaches a uniform line array."""
    sines = np.sin(np.radians(np.atleast_1d(angles_deg)))
    return np.exp(2j * np.pi * spacing_wavelengths * np.outer(sines, np.arange(channels)))


def line_array_weights(channels, spacing_wavelengths, angles_deg, name="rect", sidelobe_db=35.0):
    return steering(channels, spacing_wavelengths, angles_deg) * window(name, channels, sidelobe_db)


def beamform(x, weights):
    """[..., channel, row, cell] to [..., beam, row, cell]: beam b is Σ conj(w[b, n])·x[n]."""
    return np.einsum("bn,...nrc->...brc", np.conj(_double(weights)), _double(x))


def lfm(duration, bandwidth, sample_rate):
    length = math.floor(duration * sample_rate + 0.5)
    t = (np.arange(length) - (length - 1) / 2) / sample_rate
    return np.exp(1j * np.pi * bandwidth / duration * t**2)


def matched_filter(replica, name="hamming", sidelobe_db=35.0):
    return unit_energy(window(name, len(replica), sidelobe_db) * replica)


def compress(x, h):
    """y[k] = Σ x[k+m]·conj(h[m]), for the whole overlaps."""
    return _convolve(_double(x), np.conj(_double(h))[::-1])[..., len(h) - 1 : x.shape[-1]]


def compress_in_turn(x, filters):
    """Pulse n has filter n modulo their number."""
    pulses = [compress(x[..., n, :], filters[n % len(filters)]) for n in range(x.shape[-2])]
    return np.stack(pulses, axis=-2)


def compress_partly(x, h, lead, trail, heard=slice(None)):
    """With `lead` and `trail` more cells. Each has the noise of a whole one."""
    mask = np.zeros(x.shape[-1])
    mask[heard] = 1
    padded = np.pad(_double(x) * mask, [(0, 0)] * (x.ndim - 1) + [(lead, trail)])
    energy = np.correlate(np.pad(mask, (lead, trail)), power(np.asarray(h)))
    return compress(padded, h) / np.sqrt(np.where(energy > 0, energy, np.inf))


def range_m(cell, sample_rate, window_delay=0.0):
    return SPEED_OF_LIGHT / 2 * (window_delay + cell / sample_rate)


def range_fft(x, name="hamming", sidelobe_db=35.0, down_chirp=False):
    """FMCW range cells from beat signals TX·conj(RX): N from complex input, N/2 from real."""
    length = x.shape[-1]
    y = np.conj(np.fft.fft(window(name, length, sidelobe_db) * _double(x)))
    cells = np.arange(length if np.iscomplexobj(x) else length // 2)
    return y[..., -cells if down_chirp else cells]


def fmcw_range_m(cell, sample_rate, samples, duration, bandwidth):
    return SPEED_OF_LIGHT * cell * sample_rate / (2 * samples * abs(bandwidth) / duration)


# Doppler


def canceller(pulses):
    return np.array([(-1.0) ** i * math.comb(pulses - 1, i) for i in range(pulses)])


def mti(x, taps):
    """z[n] = Σ taps[i]·x[n+i] along the pulses, for the whole overlaps."""
    left = x.shape[-2] - len(taps) + 1
    return sum(tap * _double(x)[..., i : i + left, :] for i, tap in enumerate(taps))


def remove_mean(x, name="hamming"):
    """Less each cell's mean over the pulses, weighted by the Doppler window."""
    weights = window(name, x.shape[-2])[:, None]
    return _double(x) - (weights * _double(x)).sum(-2, keepdims=True) / weights.sum()


def mtd(z, name="hamming", bins=None, sidelobe_db=35.0):
    """The complex map, whose row r is Doppler bin r − bins div 2. Give `bins` behind MTI."""
    weighted = window(name, z.shape[-2], sidelobe_db)[:, None] * _double(z)
    return np.fft.fftshift(np.fft.fft(weighted, bins, axis=-2), axes=-2)


def fft_bank(pulses, name="hamming", bins=None, sidelobe_db=35.0):
    """The bank that does what `mtd` does."""
    return mtd(np.eye(pulses), name, bins, sidelobe_db)


def unfolded_mtd(z, doppler_bins, bins, walk, pulses, name="hamming", off_centre=False):
    """The rows `doppler_bins` of a map whose range walk is undone, by ideal interpolation.

    A target in bin b recedes by b·`walk` cells in the CPI's `pulses`, of which cancellers have left
    z. A range FFT's band is `off_centre` by half of the cells' rate.
    """
    size, cells = int(np.clip(1 / abs(walk), 1, (bins + 1) // 2)), z.shape[-1]
    middles = (doppler_bins + size // 2) // size * size
    time = (np.arange(z.shape[-2]) - (z.shape[-2] - 1) / 2) / pulses
    turn = (-1.0) ** (np.arange(cells) * off_centre)
    spectra, rows = np.fft.fft(_double(z) * turn, 4 * cells), []
    for middle in np.unique(middles):
        ramps = np.exp(2j * np.pi * np.outer(middle * walk * time, np.fft.fftfreq(4 * cells)))
        plain = mtd(np.fft.ifft(spectra * ramps)[..., :cells] * turn, name, bins)
        rows.append(plain[..., (doppler_bins[middles == middle] + bins // 2) % bins, :])
    return np.concatenate(rows, axis=-2)


def mtd_bank(z, bank):
    """Row r is Σ bank[r, n]·z[n]."""
    return _double(bank) @ _double(z)


def range_rate_mps(doppler_bin, prf, bins, carrier_frequency):
    return -doppler_bin * prf / bins * SPEED_OF_LIGHT / carrier_frequency / 2


# What the filters make of white noise


def range_correlation(h, ddc_taps=(1.0,), decimation=1):
    """E[y[k+lag]·conj(y[k])] over the cells' power, from lag 0. Later lags have none."""
    spread = np.zeros((len(h) - 1) * decimation + 1, complex)
    spread[::decimation] = np.conj(h)[::-1]
    response = np.convolve(spread, ddc_taps)
    lags = np.correlate(response, response, "full")[len(response) - 1 :: decimation]
    return lags / lags[0].real


def fmcw_range_correlation(weights, down_chirp=False):
    """The same behind the range FFT whose window is `weights`."""
    lags = np.fft.fft(weights**2) / np.sum(weights**2)
    return lags if down_chirp else np.conj(lags)


def doppler_covariance(bank, canceller_taps=(1.0,)):
    """E[y[r]·conj(y[s])] between rows, for noise of unit power in each pulse."""
    pulses = bank.shape[1] + len(canceller_taps) - 1
    filters = mtd_bank(mti(np.eye(pulses), canceller_taps), bank)
    return filters @ filters.conj().T


def row_gain(covariance):
    """Each row's noise power, over the greatest."""
    gain = np.diag(covariance).real
    return gain / gain.max()


# Detection. `train` and `guard` are (range, Doppler) counts per side.


def training_offsets(train, guard):
    """The (Doppler, range) offsets of the outer rectangle less the guard rectangle."""
    cells, rows = train[0] + guard[0], train[1] + guard[1]
    return np.array(
        [
            (row, cell)
            for row in range(-rows, rows + 1)
            for cell in range(-cells, cells + 1)
            if abs(cell) > guard[0] or abs(row) > guard[1]
        ]
    )


def _training_cells(p, offsets):
    """[..., row, cell, training cell]. Doppler wraps, and cells past the ends of range are NaN."""
    rows, cells = p.shape[-2:]
    row = (np.arange(rows)[:, None, None] + offsets[:, 0]) % rows
    cell = np.arange(cells)[:, None] + offsets[:, 1]
    return np.where((cell >= 0) & (cell < cells), p[..., row, cell.clip(0, cells - 1)], np.nan)


def _mean(cells):
    count = np.sum(~np.isnan(cells), axis=-1)
    return np.nansum(cells, axis=-1) / np.where(count, count, np.nan)


def cfar_noise(p, kind="go", train=(16, 0), guard=(3, 0), os_rank=0.75, gain=None):
    """The noise estimate of each cell of a power map. `gain` is `row_gain`."""
    gain = 1.0 if gain is None else np.asarray(gain)[:, None]
    offsets = training_offsets(train, guard)
    cells = _training_cells(_double(p) / gain, offsets)
    if kind == "ca":
        return gain * _mean(cells)
    if kind == "os":
        ranks = np.array([math.ceil(_exact(os_rank) * n) for n in range(len(offsets) + 1)])
        rank = ranks[np.sum(~np.isnan(cells), axis=-1, keepdims=True)]
        return gain * np.take_along_axis(np.sort(cells), rank - 1, axis=-1)[..., 0]
    nearer, farther = _mean(cells[..., offsets[:, 1] < 0]), _mean(cells[..., offsets[:, 1] > 0])
    return gain * {"go": np.fmax, "so": np.fmin}[kind](nearer, farther)


SPIKE_RUNGS = np.array([-1, 0, 1, 2, 3, 5, 8])


def _rungs_up(over, cells, usual_rung):
    """How far the line through the rungs that a tenth and a hundredth pass is over noise's."""
    rarity = np.log(-np.log(np.clip(over / cells, 1e-6, 0.99)))
    apart = 1e-3 * np.arange(len(rarity))
    rarity = np.maximum.accumulate(rarity - apart) + apart
    tenth, hundredth = np.interp(np.log(np.log([10, 100])), rarity, SPIKE_RUNGS)
    return tenth + (hundredth - tenth - 1) * usual_rung


def spiky_raise(heights, step, usual_rung, clumps=(1.0, 1.0)):
    """The factor on each threshold of one map [row, cell] in spiky clutter.

    `heights` are powers over the thresholds that noise passes a hundredth of the time, which are
    `step` times those for a tenth. `clumps` are the cells and the rows that pass one together.
    """
    rows, cells = heights.shape
    ramps = (heights[..., None] / step ** (SPIKE_RUNGS - 1.0) - 1) * 16 / np.log(step) + 0.5
    counted = np.dstack([ramps.clip(0, 1), np.ones(heights.shape)])
    tiles = np.add.reduceat(counted, np.arange(0, cells, 64), axis=1)
    widest = min(math.ceil(8192 / min(cells, 512)), 256)
    rungs = np.zeros(tiles.shape[:2])
    for row, strip in np.ndindex(rungs.shape):
        down = np.minimum((np.arange(rows) - row) % rows, (row - np.arange(rows)) % rows)
        along = abs(np.arange(tiles.shape[1]) - strip)
        belief = most = 0.0
        for reach, strips in ((r, s) for r in (0, 1, widest // 4, widest) for s in (3, 8)):
            whole, clump = (reach, strips) == (widest, 8), clumps[0] * clumps[1] ** (reach > 0)
            region = tiles[down <= reach][:, (along <= strips) & (whole | (along > 0))]
            over, (count,) = np.split(region.sum((0, 1)), [-1])
            if whole or count >= 200 * clump:
                rest = max(over[2] - min(2 * over[3], 0.008 * count + 3 * clump), 0)
                deviations = 2 * (math.sqrt(rest) - math.sqrt(count / 100)) / math.sqrt(clump)
                belief = max(belief, min(deviations - 2, 1))
                most = max(most, _rungs_up(over, count, usual_rung))
        over, (count,) = np.split(tiles[row, along <= 8].sum(0), [-1])
        bound = (np.sqrt(over) + (SPIKE_RUNGS >= 1) * 1.5 * math.sqrt(clumps[0])) ** 2
        rungs[row, strip] = belief * np.clip(_rungs_up(bound, count, usual_rung), 0, most)
    return np.repeat(step**rungs, 64, axis=1)[:, :cells]


def _solve(false_alarm_rate, pfa):
    """The multiplier at which a falling rate meets `pfa`, by bisecting its logarithm."""
    low, high = -20.0, 40.0
    for _ in range(50):
        middle = (low + high) / 2
        low, high = (middle, high) if false_alarm_rate(math.exp(middle)) > pfa else (low, middle)
    return math.exp((low + high) / 2)


def ca_false_alarm_rate(covariance, multiplier):
    """For Gaussian cells of this covariance: the test cell, and then its training cells."""
    values, vectors = np.linalg.eigh(covariance)
    return _ca_rate(vectors * np.sqrt(values.clip(0)), multiplier)


def _ca_rate(root, multiplier):
    count = len(root) - 1
    signs = np.r_[1.0, np.full(count, -multiplier / count)]
    *others, positive = np.linalg.eigvalsh((root.conj().T * signs) @ root)
    if positive <= 0:
        return 0.0
    return math.exp(-np.sum(np.log1p(-np.minimum(others, 0) / positive)))


def exact_ca_multiplier(covariance, pfa):
    values, vectors = np.linalg.eigh(covariance)
    root = vectors * np.sqrt(values.clip(0))
    return _solve(lambda multiplier: _ca_rate(root, multiplier), pfa)


def textbook_ca_multiplier(cells, pfa):
    return cells * (pfa ** (-1 / cells) - 1)


def cell_covariance(offsets, row=0, correlation=(1.0,), covariance=None):
    """Of a test cell in `row` and the cells at `offsets`, each scaled to unit noise power."""
    rows, cells = np.vstack([(0, 0), offsets]).T
    lag = cells[:, None] - cells
    along_range = np.r_[correlation, np.zeros(np.ptp(cells))][np.abs(lag)]
    along_range = np.where(lag < 0, np.conj(along_range), along_range)
    if covariance is None:
        return along_range * (rows[:, None] == rows)
    rows = (row + rows) % len(covariance)
    scale = np.sqrt(np.diag(covariance).real[rows])
    return along_range * covariance[np.ix_(rows, rows)] / np.outer(scale, scale)


def ca_multipliers(
    shape, pfa, train=(16, 0), guard=(3, 0), correlation=(1.0,), covariance=None, exact=True
):
    """[row, cell], from `range_correlation` and `doppler_covariance`, or else the textbook's."""
    rows, cells = shape
    offsets = training_offsets(train, guard)
    by_row = exact and covariance is not None and offsets[:, 0].any()
    multipliers, solved = np.empty((rows if by_row else 1, cells)), {}
    for cell in range(cells):
        kept = offsets[(cell + offsets[:, 1] >= 0) & (cell + offsets[:, 1] < cells)]
        if not exact:
            multipliers[:, cell] = textbook_ca_multiplier(len(kept), pfa)
            continue
        if kept.tobytes() not in solved:
            solved[kept.tobytes()] = [
                exact_ca_multiplier(cell_covariance(kept, row, correlation, covariance), pfa)
                for row in range(len(multipliers))
            ]
        multipliers[:, cell] = solved[kept.tobytes()]
    return np.broadcast_to(multipliers, shape)


def clutter_map_multiplier(scans, weight, pfa, scan_cpis=1):
    """On a map that has taken in so many scans, with the gain max(weight, 1/k) at scan k."""
    shares = np.zeros(0)
    for k in range(1, scans + 1):
        gain = max(weight, 1 / k)
        shares = np.r_[shares * (1 - gain), gain]
    shares = np.repeat(shares / scan_cpis, scan_cpis)
    return _solve(lambda multiplier: math.exp(-np.sum(np.log1p(multiplier * shares))), pfa)


def clutter_map(p, weight, pfa, freeze_after_scans=None, visits=None, scan_cpis=1):
    """The map and the threshold that each CPI of p [CPI, ...] is tested against, uncensored.

    The CPIs are one beam position's. `visits` labels each with its visit, and by default each is
    one. A scan is the mean of the first `scan_cpis` after the last scan's visit, and updates the
    map when its own visit ends. So the first visit's threshold is infinite.
    """
    p, visits = _double(p), np.arange(len(p)) if visits is None else np.asarray(visits)
    noise, threshold = np.zeros(p.shape), np.full(p.shape, np.inf)
    mean, scans, gathered = 0.0, 0, []
    for visit in np.unique(visits):
        own = visits == visit
        if scans:
            noise[own] = mean
            threshold[own] = clutter_map_multiplier(scans, weight, pfa, scan_cpis) * mean
        gathered += list(p[own])
        if len(gathered) >= scan_cpis and scans != freeze_after_scans:
            scans += 1
            mean += max(weight, 1 / scans) * (np.mean(gathered[:scan_cpis], axis=0) - mean)
            gathered = []
    return noise, threshold


def split_turns(x, turns):
    """[CPI, channel, pulse, cell] with each pulse of a turn as channels of its own."""
    return np.concatenate([x[:, :, turn::turns] for turn in range(turns)], axis=1)


def integrate(maps, cpis):
    """The mean power of each group of complex maps. The last may be short."""
    return np.stack(
        [power(maps[first : first + cpis]).mean(0) for first in range(0, len(maps), cpis)]
    )


def power_sum(maps, channels=1):
    return (abs(maps) ** 2).reshape(len(maps), -1, channels, *maps.shape[2:]).mean(axis=1)


def direction(samples, places):
    """The cosines (across, up) at which a beam of elements at `places`, in wavelengths, peaks."""
    best = np.zeros(2)
    for reach in 1 / 8.0 ** np.arange(7):
        steps = [np.linspace(-reach, reach, 41) * (np.ptp(axis) > 0) for axis in places.T]
        tried = best + np.stack(np.meshgrid(*steps), -1).reshape(-1, 2)
        best = tried[abs(np.exp(-2j * np.pi * tried @ places.T) @ samples).argmax()]
    return best
