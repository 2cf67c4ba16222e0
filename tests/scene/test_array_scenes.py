# SPDX-License-Identifier: GPL-3.0-or-later
"""Arrays of any shape, and the clutter that a moving one sees, against closed forms."""

import numpy as np
import pytest
from drawn import WAVELENGTH, drawn, windows
from gnuradio import gpuradar
from scipy.special import j0

PLACES = np.array([[0.3, 0.1], [0.8, 0.1], [0.3, 0.6], [-0.9, 1.0]])  # wavelengths
SHAPED = {"receiver": "array", "places": (PLACES * WAVELENGTH).tolist()}
APART = PLACES[:, None, 0] - PLACES[:, 0]
PRF, PULSES = 2000, 6
LAGS = np.subtract.outer(np.arange(PULSES), np.arange(PULSES))[None, :, None, :]
ACROSS = APART[:, None, :, None]


def space_time(backend, patch, antenna=None, **scene):
    """The covariance of 0 dB clutter, as [channel, pulse, channel, pulse]."""
    pulses, clutters = windows(PRF, PULSES, 4096, channels=4), [gpuradar.clutter(cnr_db=0, **patch)]
    x = drawn(pulses, 4, backend=backend, antenna=antenna, clutters=clutters, **SHAPED, **scene)
    return np.einsum("iamc,ibnc->ambn", x, x.conj(), optimize=True) / (4 * 4096)


def speed(cycles):
    """That whose Doppler is so many cycles a pulse."""
    return cycles * PRF * WAVELENGTH / 2


def test_each_element_has_the_phase_of_its_place(backend):
    target = gpuradar.target(range_m=300, snr_db=20, azimuth_deg=-25, elevation_deg=35)
    x = drawn(windows(channels=4), backend=backend, targets=[target], **SHAPED)[0, :, 0, 20]
    azimuth, elevation = np.radians([-25, 35])
    towards = [np.sin(azimuth) * np.cos(elevation), np.sin(elevation)]
    assert x / x[0] == pytest.approx(np.exp(2j * np.pi * (PLACES - PLACES[0]) @ towards), abs=1e-5)


def test_still_clutter_is_uniform_in_the_sine_or_in_its_sector(backend):
    assert abs(space_time(backend, {"width_mps": 0}) - np.sinc(2 * ACROSS)).max() < 0.04
    sector = space_time(backend, {"width_mps": 0, "azimuth_deg": [29.9, 30.1]})
    assert abs(sector - np.exp(1j * np.pi * ACROSS)).max() < 0.04


@pytest.mark.parametrize(
    ("heading", "looks", "sign"), [(None, 0, 1), (None, 40, 1), (130, 40, 1), (-90, 0, -1)]
)
def test_a_side_looking_array_sees_a_straight_ridge(backend, heading, looks, sign):
    platform = {"platform_speed_mps": speed(0.35), "platform_heading_deg": heading}
    patch = {"width_mps": speed(0.02), "range_rate_mps": -speed(0.1)}
    found = space_time(backend, patch, gpuradar.antenna.stepped([looks]), **platform)
    own = np.exp(2j * np.pi * 0.1 * LAGS - (2 * np.pi * 0.02 * LAGS) ** 2 / 2)
    assert abs(found - own * np.sinc(2 * (ACROSS + sign * 0.35 * LAGS))).max() < 0.04


def test_clutter_all_round_is_a_ring_at_any_heading(backend):
    platform = {"platform_speed_mps": speed(0.2), "platform_heading_deg": 30}
    found = space_time(backend, {"width_mps": 0, "azimuth_deg": [0, 360]}, **platform)
    apart = abs(ACROSS + 0.2 * LAGS * np.exp(1j * np.radians(90 - 30)))
    assert abs(found - j0(2 * np.pi * apart)).max() < 0.04


def test_a_beat_has_the_conjugate_ridge(backend):
    fmcw = {"fmcw": True, "waveform": gpuradar.waveform.lfm(409.6e-6, 20e6)}
    platform = {"platform_speed_mps": speed(0.2), "platform_heading_deg": 30}
    patch = {"width_mps": 0, "azimuth_deg": [29.9, 30.1]}
    found = space_time(backend, patch, **platform, **fmcw)
    assert abs(found - np.exp(-2j * np.pi * (ACROSS / 2 + 0.2 * LAGS))).max() < 0.04


def test_a_side_looking_ridge_has_brennans_rank(backend):
    line = {"receiver": "array", "spacing": WAVELENGTH / 2, "platform_speed_mps": speed(0.5)}
    clutters = [gpuradar.clutter(cnr_db=60, width_mps=0)]
    x = drawn(windows(PRF, 8, 512, channels=5), backend=backend, clutters=clutters, **line)
    powers = np.linalg.svd(x.reshape(40, -1), compute_uv=False) ** 2 / 512
    assert np.count_nonzero(powers > 1e-3) == 5 + 8 - 1
