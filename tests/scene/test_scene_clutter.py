# SPDX-License-Identifier: GPL-3.0-or-later
"""Spiky clutter and sectors, against SciPy's distributions and closed forms."""

import numpy as np
import pytest
from drawn import WAVELENGTH, drawn, windows
from gnuradio import gpuradar
from harness import RATE
from scenes import CELL_M
from scipy import stats
from scipy.integrate import quad
from scipy.special import gamma, kv

SWEEP = gpuradar.waveform.lfm(102.4e-6, 20e6)


def k_tail(shape):
    return lambda x: 2 / gamma(shape) * (shape**0.5 * x) ** shape * kv(shape, 2 * shape**0.5 * x)


def weibull_tail(shape):
    return stats.weibull_min(shape, scale=gamma(1 + 2 / shape) ** -0.5).sf


TAILS = {"k": k_tail, "weibull": weibull_tail}


@pytest.mark.parametrize(
    ("distribution", "shape"),
    [
        ("k", 0.2),
        ("k", 0.5),
        ("k", 2),
        ("k", 30),
        ("weibull", 0.6),
        ("weibull", 1.2),
        ("weibull", 2),
    ],
)
def test_the_amplitudes_have_their_distribution_at_unit_power(backend, distribution, shape):
    patch = gpuradar.clutter(cnr_db=0, distribution=distribution, shape=shape)
    x = drawn(windows(prf=20, pulses=1, samples=200_000), backend=backend, clutters=[patch])
    amplitudes = abs(x).ravel().clip(1e-30)  # K's formula has no value at 0
    tail = TAILS[distribution](shape)
    assert stats.kstest(amplitudes, lambda x: 1 - tail(x)).pvalue > 1e-3
    levels = np.geomspace(1, 100, 400)
    for chance in (1e-2, 1e-3, 1e-4):
        level = levels[abs(tail(levels) / chance - 1).argmin()]
        expected = tail(level) * amplitudes.size
        assert abs(np.count_nonzero(amplitudes > level) - expected) < 4 * np.sqrt(expected)


def textures(backend, cpis, antenna=None, pulses=None, **keys):
    """Each cell's mean power in each CPI, in dB. The speckle changes with each pulse."""
    patch = gpuradar.clutter(cnr_db=0, width_mps=300, distribution="k", shape=0.7, **keys)
    pulses = pulses or windows(pulses=50, samples=1000)
    x = drawn(pulses, cpis, backend=backend, antenna=antenna, clutters=[patch], beamwidth_deg=4)
    return 10 * np.log10(np.mean(abs(x[:, 0]) ** 2, axis=1))


def test_a_spike_stays_on_its_ground_from_cpi_to_cpi_and_scan_to_scan(backend):
    antenna = gpuradar.antenna.stepped([359.5, 359.5, 0.5, 1.5, 4, 180])
    alike = np.corrcoef(textures(backend, 7, antenna))[0]
    assert alike == pytest.approx([1, 1, 0.75, 0.5, 0, 0, 1], abs=0.13)
    assert min(alike[1], alike[6]) > 0.98


def test_every_prf_sees_the_same_spikes(backend):
    pulses = windows(pulses=50, samples=1000).in_turn([5000, 5600, 6300])
    assert np.corrcoef(textures(backend, 3, pulses=pulses)).min() > 0.98


def test_a_texture_has_its_length_width_and_life(backend):
    long = textures(backend, 1, texture_m=10 * CELL_M)[0]
    assert np.corrcoef(long[1:], long[:-1])[0, 1] == pytest.approx(0.9, abs=0.06)
    wide = textures(backend, 2, gpuradar.antenna.stepped([0, 30]), texture_deg=120)
    assert np.corrcoef(wide)[0, 1] == pytest.approx(0.75, abs=0.1)
    brief = textures(backend, 6, texture_s=0.04)  # four CPIs
    assert np.corrcoef(brief)[0] == pytest.approx([1, 0.75, 0.5, 0.25, 0, 0], abs=0.13)


@pytest.mark.parametrize("fmcw", [False, True], ids=["pulsed", "fmcw"])
def test_a_long_texture_keeps_its_distribution_behind_a_matched_filter(backend, fmcw):
    """Cells are taken from the patches' middles, which the filter's sidelobes don't leave."""
    waveform = SWEEP if fmcw else gpuradar.waveform.lfm(32 / RATE, 0.8 * RATE)
    patch = gpuradar.clutter(
        cnr_db=0, distribution="weibull", shape=1.2, texture_m=80 * CELL_M, texture_s=1e-6
    )
    pulses, scene = windows(pulses=1, samples=1024), {"clutters": [patch], "fmcw": fmcw}
    x = drawn(pulses, 300, backend=backend, waveform=waveform, **scene)[:, 0, 0]
    if fmcw:
        cells = np.fft.fft(x, norm="ortho")[:, 19::160]
    else:
        replica = np.array(waveform.samples(RATE))
        matched = np.fft.fft(replica / np.linalg.norm(replica), 1024).conj()
        cells = np.fft.ifft(np.fft.fft(x) * matched)[:, 89:980:80]
    tail = weibull_tail(1.2)
    assert stats.kstest(abs(cells).ravel(), lambda x: 1 - tail(x)).pvalue > 1e-3


@pytest.mark.parametrize("distribution", [{}, {"distribution": "k", "shape": 100}])
def test_a_sector_across_north_has_the_share_of_the_beam_that_is_on_it(backend, distribution):
    azimuths = np.array([346, 348, 350, 352, 0, 18, 20, 23, 180])
    patch = gpuradar.clutter(cnr_db=0, azimuth_deg=[350, 20], **distribution)
    x = drawn(
        windows(prf=200, pulses=1, samples=40_000),
        len(azimuths),
        backend=backend,
        antenna=gpuradar.antenna.stepped(azimuths),
        clutters=[patch],
        beamwidth_deg=5,
    )
    beam = stats.norm((azimuths + 180) % 360 - 180, 5 / np.sqrt(16 * np.log(2)))
    expected = beam.cdf(20) - beam.cdf(-10)
    assert np.mean(abs(x) ** 2, axis=(1, 2, 3)) == pytest.approx(expected, rel=0.025, abs=1e-20)


def covariance(x):
    columns = np.moveaxis(x, 1, 0).reshape(x.shape[1], -1)
    return columns @ columns.conj().T / columns.shape[1]


@pytest.mark.parametrize("fmcw", [False, True], ids=["pulsed", "fmcw"])
def test_an_array_hears_a_sector_from_its_own_bearings(backend, fmcw):
    x = drawn(
        windows(pulses=1, samples=1024, channels=6),
        40,
        backend=backend,
        clutters=[gpuradar.clutter(cnr_db=0, azimuth_deg=[10, 40])],
        receiver="array",
        spacing=WAVELENGTH / 2,
        **({"fmcw": True, "waveform": SWEEP} if fmcw else {}),
    )
    steering = np.exp(1j * np.pi * np.outer(range(6), np.sin(np.radians(np.linspace(10, 40, 999)))))
    expected = steering @ steering.conj().T / 999
    assert covariance(x.conj() if fmcw else x) == pytest.approx(expected, abs=0.025)


def test_monopulse_points_into_a_sector_from_its_edge(backend):
    x = drawn(
        windows(prf=200, pulses=1, samples=40_000, channels=3),
        backend=backend,
        clutters=[gpuradar.clutter(cnr_db=0, azimuth_deg=[0, 90])],
        receiver="monopulse",
        beamwidth_deg=5,
    )
    beam = stats.norm(0, 5 / np.sqrt(16 * np.log(2)))
    power, mean, square = (
        quad(lambda a, n=n: (a / 2) ** n * beam.pdf(a), 0, 20)[0] for n in range(3)
    )
    expected = [[power, mean, 0], [mean, square, 0], [0, 0, square]]
    assert covariance(x) == pytest.approx(np.array(expected), abs=0.012)
