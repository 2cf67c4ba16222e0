# SPDX-License-Identifier: GPL-3.0-or-later
"""The blanker, against its float64 form, and by what it does to scenes made here."""

import blanker_reference
import numpy as np
import pytest
from gnuradio import gpuradar
from harness import CARRIER, RATE, noise, pulses_of, through

PULSES, WINDOW, LENGTH = 32, 1024, 64
CHIRP = np.exp(1j * np.pi * 0.8 / LENGTH * (np.arange(LENGTH) - (LENGTH - 1) / 2) ** 2)
TIMING = {"sample_rate": RATE, "carrier_frequency": CARRIER, "prf": 5000, "pulses_per_cpi": PULSES}
RADAR = {
    "radar": TIMING | {"samples_per_pulse": WINDOW},
    "waveform": {"duration": LENGTH / RATE, "bandwidth": 0.8 * RATE},
    "cfar": {"kind": "ca", "pfa": 1e-10},
}
AXES = ["frame", "channel", "pulse", "sample"]


def turning(doppler_bin, pulses=PULSES):
    return np.exp(2j * np.pi * doppler_bin / pulses * np.arange(pulses))[:, None]


def echo(cell, doppler_bin, power_db):
    """`power_db` is in one sample."""
    return (
        np.pad(CHIRP, (cell, WINDOW - LENGTH - cell)) * turning(doppler_bin) * 10 ** (power_db / 20)
    )


def other_radar(shape, seed, power_db=40):
    """A pulse of 20 samples in half of the windows, as [CPI, channel, pulse, sample]."""
    random, x = np.random.default_rng([1, seed]), np.zeros(shape, complex)
    for cpi, pulse in np.argwhere(random.random(shape[::2]) < 0.5):
        first, (phase, step) = random.integers(shape[3] - 19), random.random(2)
        cycles = phase + step * np.arange(20) + 0.3 * np.arange(shape[1])[:, None]
        x[cpi, :, pulse, first : first + 20] = np.exp(2j * np.pi * cycles)
    return x * 10 ** (power_db / 20)


def clutter(shape, seed, power_db, width=0.002):
    """With a Gaussian spectrum, whose deviation is `width` of the PRF."""
    lags = np.subtract.outer(*[np.arange(shape[2])] * 2)
    powers, modes = np.linalg.eigh(np.exp(-((2 * np.pi * width * lags) ** 2) / 2))
    return modes * np.sqrt(powers.clip(0) * 10 ** (power_db / 10)) @ noise(shape, [2, seed])


def processed(x, backend, blanker=True, **sections):
    tables = RADAR | sections | ({"blanker": {}} if blanker else {})
    return gpuradar.process(tables, x.astype(np.complex64), backend=backend, axes=AXES)


def snr_db(maps, cell, doppler_bin):
    """Over the mean of the rows from 4 bins up, away from the cell."""
    floor = np.delete(maps[:, 0, PULSES // 2 + 4 :], np.s_[cell - LENGTH : cell + LENGTH], axis=2)
    return 10 * np.log10(maps[:, 0, PULSES // 2 + doppler_bin, cell].mean() / floor.mean())


def blanked(x, backend, threshold_db=10, chunk=None):
    block = gpuradar.blanker(pulses_of(x, type=x.dtype.name), threshold_db, backend=backend)
    return through(x, block, chunk=chunk), block.totals()


@pytest.mark.parametrize(
    ("shape", "is_real", "threshold_db"),
    [
        ((3, 1, 32, 203), False, 10),
        ((2, 5, 16, 64), False, 6),
        ((5, 2, 4, 61), False, 10),
        ((1, 2, 140, 90), True, 13),
    ],
)
def test_it_matches_the_reference(transport, shape, is_real, threshold_db):
    x = (
        noise(shape)
        + other_radar(shape, 0, 30)
        + clutter(shape, 0, 20)
        + 5 * turning(1.3, shape[2])
    )
    x[0, :, ::2, :8] += 300  # so regular that no weights can be fitted
    x = x.real.astype(np.float32) if is_real else x.astype(np.complex64)
    expected, holes = map(
        np.array, zip(*(blanker_reference.blanked(cpi, threshold_db) for cpi in x), strict=True)
    )
    y, totals = blanked(x, transport, threshold_db)
    assert (totals.samples, totals.blanked) == (holes.size, holes.sum()) and holes.any()
    assert np.array_equal(y != x, np.broadcast_to(holes[:, None], shape))
    np.testing.assert_allclose(y, expected, atol=1e-4 * abs(x).max())
    assert np.array_equal(blanked(x, transport, threshold_db, chunk=shape[2])[0], y)


@pytest.mark.parametrize("seed", range(3))
def test_pulses_in_half_of_the_windows_cost_little_and_give_no_plots(backend, seed):
    shape = (8, 1, PULSES, WINDOW)
    clean = noise(shape, seed) + echo(400, 8, -8)
    hit = clean + other_radar(shape, seed)
    ideal = snr_db(processed(clean, backend, blanker=False).maps, 400, 8)
    assert ideal - snr_db(processed(hit, backend, blanker=False).maps, 400, 8) > 15
    assert ideal - snr_db(processed(clean, backend).maps, 400, 8) <= 0.05
    done = processed(hit, backend)
    assert ideal - snr_db(done.maps, 400, 8) <= 1
    assert list(done.plots["cpi"]) == list(range(8))
    assert abs(done.plots["range_cell"] - 400).max() < 1
    # A pulse of 20 samples touches 3.375 tiles of 8 on average, and one goes on each side.
    assert done.summary["share_blanked"] == pytest.approx(43 / WINDOW / 2, rel=0.25)


def test_the_false_alarm_rate_behind_it_is_as_designed(backend):
    shape = (128, 1, PULSES, WINDOW)
    x = noise(shape) + other_radar(shape, 0)
    summary = processed(x, backend, cfar={"kind": "ca", "pfa": 1e-4}).summary
    assert 0.75 <= summary["detections"] / summary["cells_tested"] / 1e-4 <= 1.3


def test_leakage_strong_echoes_and_clutter_are_spared(backend):
    shape = (2, 1, PULSES, WINDOW)
    x = noise(shape) + echo(0, 0, 80) + echo(300, 5.4, 60) + echo(330, -9, 55)
    x[..., 600:] += clutter(shape, 0, 50)[..., 600:]
    y, totals = blanked(x.astype(np.complex64), backend)
    assert np.array_equal(y, x.astype(np.complex64))
    assert (totals.samples, totals.blanked) == (x.size, 0)


@pytest.mark.parametrize(("clutter_db", "mover_db", "pulse_db"), [(50, -99, 40), (30, 45, 70)])
def test_a_hole_spreads_neither_clutter_nor_a_strong_echo(backend, clutter_db, mover_db, pulse_db):
    shape = (4, 1, PULSES, WINDOW)
    mover = 10 ** (mover_db / 20) * turning(-6.3) * np.resize(CHIRP, WINDOW)
    echoes = clutter(shape, 0, clutter_db) + mover
    x = echoes + noise(shape) + other_radar(shape, 0, pulse_db)
    y, _ = blanked(x.astype(np.complex64), backend)
    assert 10 * np.log10(np.mean(abs(y - echoes) ** 2)) < 1  # over the noise alone


def test_a_filled_hole_keeps_an_echos_direction(backend):
    steering = np.exp(0.7j * np.arange(6))[:, None, None]
    x = (noise((1, 1, PULSES, 128)) + 10 * turning(3)) * steering
    x[0, 2, 9, 40:60] += 1000  # on one channel alone
    y, totals = blanked(x.astype(np.complex64), backend)
    assert totals.blanked == 40
    np.testing.assert_allclose(y, y[:, :1] * steering, atol=1e-4)


def test_zeros_stay_and_what_is_not_finite_reaches_the_detectors(backend):
    x = np.zeros((3, 1, 8, 32), np.complex64)
    x[0, 0, 3, 5], x[1, 0, 3, 5], x[2, 0, 3, 5] = 1, np.nan, np.inf
    y, _ = blanked(x, backend)
    assert not y[0].any()
    assert np.isnan(y[1, 0, 3, 5]) and np.isinf(y[2, 0, 3, 5])


@pytest.mark.parametrize(
    ("pulses", "threshold_db", "words"),
    [
        (gpuradar.layout.pulses(RATE, 100, 3, 64), 10, "needs 4 or more"),
        (gpuradar.layout.pulses(RATE, 100, 8, 64), np.nan, "threshold_db is nan"),
        (gpuradar.layout.pulses(RATE, 100, 8, 64, type="int16"), 10, "complex64 or float32"),
        (gpuradar.layout.pulses(RATE, 100, 8, 64).as_profiles(), 10, "pulses of complex64"),
        (gpuradar.layout.pulses(RATE, 100, 8, 64).range_share(0, 32, 0, 9), 10, "split by CPI"),
    ],
)
def test_bad_arguments_are_refused(pulses, threshold_db, words):
    with pytest.raises(ValueError, match=words):
        gpuradar.blanker(pulses, threshold_db, backend="cpu")


def test_the_cpis_before_count_from_are_left_out_of_the_totals(transport):
    x = noise((5, 1, 8, 64))
    x[:, 0, 3, 20] = 100
    block = gpuradar.blanker(pulses_of(x), backend=transport)
    block.count_from(2)
    assert abs(through(x, block)).max() < 10
    assert (block.totals().samples, block.totals().blanked) == (3 * 8 * 64, 3 * 24)
