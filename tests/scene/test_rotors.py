# SPDX-License-Identifier: GPL-3.0-or-later
"""Rotors' echoes, against the Bessel series of a turning line."""

import numpy as np
import pytest
from drawn import WAVELENGTH, drawn, windows
from gnuradio import gpuradar
from scenes import CELL_M, describe, outcome_of, target
from scipy.integrate import quad
from scipy.special import jv

PRF = PULSES = 8000  # so that a Doppler bin is 1 Hz
LENGTH = 0.6


def blades_alone(backend, **keys):
    """The blades' echo over the body's, at each pulse."""
    body = {"range_m": 4 * CELL_M, "snr_db": 40, "elevation_deg": keys.pop("elevation_deg", 0)}
    pulses, keys = windows(PRF, PULSES, 8), {"blade_length_m": LENGTH} | keys
    whole, bare = (
        drawn(pulses, backend=backend, targets=[gpuradar.target(**body, **more)])[0, 0, :, 4]
        for more in (keys, {})
    )
    return whole / bare - 1


def line_amplitudes(harmonics, elevation_deg):
    """A point at radius r has harmonics Jₘ(4πr·cos(elevation)/λ), which add along the blade."""
    tip = 4 * np.pi * LENGTH * np.cos(np.radians(elevation_deg)) / WAVELENGTH
    return np.abs([quad(lambda r, m=m: jv(m, tip * r), 0, 1, limit=200)[0] for m in harmonics])


@pytest.mark.parametrize(("blades", "elevation_deg"), [(2, 0), (3, 0), (4, 60)])
def test_the_lines_have_the_places_and_levels_of_the_series(backend, blades, elevation_deg):
    keys = {"rotor_rps": 25, "blades": blades, "blades_db": -10, "elevation_deg": elevation_deg}
    spectrum = abs(np.fft.fft(blades_alone(backend, **keys))) / PULSES
    harmonics = np.arange(-120, 121, blades)
    scale = np.sqrt(0.1) / np.linalg.norm(line_amplitudes(harmonics, 0))
    expected = np.zeros(PULSES)
    expected[harmonics * 25] = scale * line_amplitudes(harmonics, elevation_deg)
    assert spectrum == pytest.approx(expected, abs=1e-5)

    tip_hz = 2 * (2 * np.pi * 25 * LENGTH) * np.cos(np.radians(elevation_deg)) / WAVELENGTH
    lit = np.fft.fftfreq(PULSES, 1 / PRF)[spectrum > spectrum[0] / 4]
    assert lit.max() == -lit.min() == pytest.approx(tip_hz, abs=25 * blades)


@pytest.mark.parametrize(("blades", "flashes"), [(4, 4), (3, 6)])
def test_an_odd_rotor_flashes_twice_for_each_blade_and_an_even_one_once(backend, blades, flashes):
    level = abs(blades_alone(backend, rotor_rps=5, blades=blades))
    bright = level > level.max() / 2
    assert np.count_nonzero(bright & ~np.roll(bright, 1)) == 5 * flashes


def test_several_rotors_have_their_own_lines_and_share_the_level(backend):
    lines = abs(np.fft.fft(blades_alone(backend, rotor_rps=[41, 47]))) / PULSES
    alone = abs(np.fft.fft(blades_alone(backend, rotor_rps=41))) / PULSES
    for rps in (41, 47):
        expected = alone[82 * np.arange(1, 30)] / np.sqrt(2)
        assert lines[2 * rps * np.arange(1, 30)] == pytest.approx(expected, abs=1e-5)


def test_a_rotor_turns_on_from_one_cpi_to_the_next(backend):
    keys = {"range_m": 4 * CELL_M, "rotor_rps": 31.7, "blade_length_m": LENGTH}
    whole, parts = (
        drawn(
            windows(pulses=400 // cpis, samples=8),
            cpis,
            backend=backend,
            targets=[gpuradar.target(**keys, snr_db=10 * np.log10(400 / cpis))],
        )[..., 4].ravel()
        for cpis in (1, 4)
    )
    assert np.ptp(abs(whole)) > 0.1 and parts == pytest.approx(whole, abs=1e-5)


def test_a_described_rotor_gives_plots_on_its_lines_about_the_body(backend):
    rotor = {"rotor_rps": 5000 / 128 * 12, "blades": 2, "blade_length_m": 0.015, "blades_db": -6}
    radar = {"pulses_per_cpi": 128}
    plots = outcome_of(describe([target(90, 2, 48, **rotor)], radar=radar), backend).plots
    assert sorted(plots["doppler_bin"]) == pytest.approx([-16, 8, 32], abs=0.3)
