# SPDX-License-Identifier: GPL-3.0-or-later
"""The reference itself, against SciPy, closed forms, counted noise and real recordings."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import reference
from formats import tomllib


@pytest.fixture
def signal():
    return pytest.importorskip("scipy.signal")


def noise(*shape):
    return np.random.default_rng(1).normal(size=(*shape, 2)) @ [1, 1j] / np.sqrt(2)


def assert_close(actual, expected):
    assert actual.shape == expected.shape
    assert reference.relative_error(actual, expected) < 1e-11


@pytest.mark.filterwarnings("ignore:This window is not suitable")
@pytest.mark.parametrize("length", [1, 3, 16, 85])
def test_windows_are_scipys(signal, length):
    names = {
        "rect": "boxcar",
        "hamming": "hamming",
        "hann": "hann",
        "blackman_harris": "blackmanharris",
        "kaiser": ("kaiser", reference.kaiser_beta(42)),
        "taylor": ("taylor", 4, 42),
        "chebyshev": ("chebwin", 42),
    }
    for ours, theirs in names.items():
        expected = reference.unit_energy(signal.get_window(theirs, length, fftbins=False))
        assert_close(reference.window(ours, length, 42), expected)


@pytest.mark.parametrize("level", [25, 35, 70])
def test_kaiser_has_the_sidelobes_asked_for(level):
    response = np.abs(np.fft.rfft(reference.window("kaiser", 512, level), 1 << 16))
    first_null = np.argmax(np.diff(response) > 0)
    assert 20 * np.log10(response[0] / response[first_null:].max()) == pytest.approx(level, abs=0.5)


def test_integers_have_a_full_scale_of_one():
    assert reference.convert(np.array([-32768, 16384], ">i2"), True) == [-1 + 0.5j]
    assert reference.convert(np.array([0, 255], "u1"), True, swap_iq=True) == [(1 - 1j) * 255 / 256]


def test_windows_of_a_stream_start_on_the_nearest_sample_with_ties_going_up():
    cpis = reference.frame(np.arange(14), 2, 2, sample_rate=25, prf=10, gated=False)
    assert cpis[..., 0].tolist() == [[0, 3], [5, 8]]


def test_ddc_filters_and_decimates_as_scipy_does(signal):
    x, taps = noise(3, 101), signal.firwin(31, 0.2)
    mixed = x * np.exp(-2j * np.pi * 0.3 * np.arange(101))
    expected = signal.resample_poly(mixed, 1, 4, axis=-1, window=taps)
    assert_close(reference.ddc(x, 1.0, 0.3, taps, 4), expected)


def test_ddc_keeps_a_real_tones_amplitude_and_phase_from_pulse_to_pulse(signal):
    starts = reference.window_times(range(3), 40e6, 3001, 1e-6)
    t = (np.array(starts, float)[:, None] + np.arange(400)) / 40e6
    taps = signal.firwin(81, 0.2, window=("kaiser", 12))
    y = reference.ddc(0.5 * np.cos(2 * np.pi * 70e6 * t + 1), 40e6, 70e6, taps, 4, starts)
    assert np.abs(y[:, 10:-10] - 0.5 * np.exp(1j)).max() < 1e-5


def test_a_beam_gains_the_root_of_the_channel_count_at_its_angle():
    wave = np.exp(1j * np.pi * np.arange(4) * np.sin(np.radians(30)))[:, None, None]
    beams = reference.beamform(wave, reference.line_array_weights(4, 0.5, [30, -30]))
    assert np.abs(beams).ravel() == pytest.approx([2, 0])


def test_compression_is_scipys_valid_correlation(signal):
    x, h = noise(1024), reference.matched_filter(reference.lfm(8.5e-6, 8e6, 10e6))
    assert len(reference.compress(x, h)) == 940
    assert_close(reference.compress(x, h), signal.correlate(x, h, "valid"))


@pytest.mark.parametrize("sign", [1, -1])
def test_an_approaching_fmcw_target_has_positive_range_and_doppler(sign):
    pulse, sample = np.ogrid[:16, :64]
    beat = np.exp(2j * np.pi * (sign * 9 * sample / 64 - 3 * pulse / 16))
    power = reference.power(reference.mtd(reference.range_fft(beat, down_chirp=sign < 0)))
    assert np.unravel_index(power.argmax(), power.shape) == (8 + 3, 9)


def test_mti_and_mtd_are_scipys_filter_and_periodogram(signal):
    x = noise(16, 5)
    z = reference.mti(x, reference.canceller(3))
    assert_close(z, signal.lfilter([1, -2, 1], 1, x, axis=0)[2:])
    _, spectrum = signal.periodogram(
        z, window=np.hamming(14), nfft=17, detrend=False, return_onesided=False, axis=0
    )
    assert_close(reference.power(reference.mtd(z, bins=17)), np.fft.fftshift(spectrum, 0))
    assert_close(reference.mtd_bank(z, reference.fft_bank(14, bins=17)), reference.mtd(z, bins=17))


@pytest.mark.parametrize("kind", ["ca", "go", "so", "os"])
@pytest.mark.parametrize(("train", "guard"), [((4, 0), (1, 0)), ((3, 2), (1, 1))])
def test_cfar_noise_is_what_a_loop_over_the_window_gives(kind, train, guard):
    p, gain = reference.power(noise(8, 14)), np.linspace(0.2, 1, 8)
    estimate = reference.cfar_noise(p, kind, train, guard, gain=gain)
    for row, cell in np.ndindex(p.shape):
        apart = np.abs((np.arange(8) - row + 4) % 8 - 4)[:, None]
        beyond = np.arange(14) - cell
        outer = (apart <= train[1] + guard[1]) & (np.abs(beyond) <= train[0] + guard[0])
        used = outer & ~((apart <= guard[1]) & (np.abs(beyond) <= guard[0]))
        scaled = p / gain[:, None] * gain[row]
        halves = [scaled[m].mean() for m in (used & (beyond < 0), used & (beyond > 0)) if m.any()]
        ranked = np.sort(scaled[used])[-(-3 * used.sum() // 4) - 1]
        expected = {"ca": scaled[used].mean(), "go": max(halves), "so": min(halves), "os": ranked}
        assert estimate[row, cell] == pytest.approx(expected[kind], rel=1e-12)


def test_the_exact_multiplier_is_the_textbook_one_for_independent_cells():
    arguments = ((7, 12), 1e-6, (3, 1), (1, 1))
    exact = reference.ca_multipliers(*arguments)
    assert_close(exact, reference.ca_multipliers(*arguments, exact=False))


def test_exact_multipliers_give_the_design_rate_behind_weighting_and_mti():
    h, taps = reference.matched_filter(reference.lfm(12, 0.5, 1)), reference.canceller(3)
    z = reference.mti(reference.compress(noise(1500, 12, 35), h), taps)
    p = reference.power(reference.mtd(z, bins=12))
    covariance = reference.doppler_covariance(reference.fft_bank(10, bins=12), taps)
    window = ((3, 1), (1, 1))
    estimate = reference.cfar_noise(p, "ca", *window, gain=reference.row_gain(covariance))
    multipliers = reference.ca_multipliers(
        p.shape[1:], 0.02, *window, reference.range_correlation(h), covariance
    )
    assert np.mean(p > multipliers * estimate) == pytest.approx(0.02, rel=0.1)


def test_range_correlations_are_those_of_the_filters_own_matrices():
    h, taps = noise(5), np.hamming(7)
    y = reference.compress(reference.ddc(np.eye(64, dtype=complex), 1, 0, taps, 2), h)
    lags = reference.range_correlation(h, taps, 2)
    assert_close(lags, y[:, 8 : 8 + len(lags)].T @ y[:, 8].conj() / np.vdot(y[:, 8], y[:, 8]))
    for down in (False, True):
        y = reference.range_fft(np.eye(16, dtype=complex), down_chirp=down)
        lags = reference.fmcw_range_correlation(reference.window("hamming", 16), down)
        assert_close(lags, y.T @ y[:, 0].conj())


def test_the_clutter_map_gives_the_design_rate_from_its_second_scan():
    p = reference.power(noise(14, 50_000))
    _, threshold = reference.clutter_map(p, 0.25, 0.02, freeze_after_scans=10)
    assert np.mean(p > threshold, axis=1) == pytest.approx([0] + [0.02] * 13, rel=0.15)
    assert np.array_equal(threshold[10], threshold[13])


def recorded(name, dtype):
    """A real recording's power maps, and its matched filter if it is pulsed."""
    if "GPURADAR_RECORDINGS" not in os.environ:
        pytest.skip("GPURADAR_RECORDINGS isn't set")
    stem = Path(os.environ["GPURADAR_RECORDINGS"], name)
    radar = tomllib.loads(stem.with_suffix(".toml").read_text())
    rate = json.loads(stem.with_suffix(".sigmf-meta").read_text())["global"]["core:sample_rate"]
    stream = reference.convert(np.fromfile(stem.with_suffix(".sigmf-data"), dtype), True)
    x = reference.frame(
        stream, radar["radar"]["pulses_per_cpi"], radar["radar"]["samples_per_pulse"]
    )
    if radar["radar"].get("mode") == "fmcw":
        return reference.power(reference.mtd(reference.range_fft(x))), None
    chirp = reference.lfm(radar["waveform"]["duration"], radar["waveform"]["bandwidth"], rate)
    h = reference.matched_filter(chirp)
    return reference.power(reference.mtd(reference.compress(x, h))), h


def decibels(power):
    return 10 * np.log10(power)


def test_sentinel_1s_calibration_pulse_peaks_where_it_is_known_to():
    p = recorded("sentinel1-chirp", "<f4")[0][0]
    assert (p.shape, p.argmax()) == ((1, 87), 30)
    assert decibels(p[0, 29:31]) == pytest.approx([75.893, 76.743], abs=5e-4)
    assert decibels(p / reference.cfar_noise(p, "ca"))[0, 30] == pytest.approx(46.24, abs=5e-3)


def test_alos_forest_passes_the_known_share_of_cells():
    p, h = recorded("alos-forest", "i1")
    assert p.shape == (4, 128, 1769)
    assert np.unravel_index(p.argmax(), p.shape) == (2, 85, 1694)
    assert decibels([p.mean(), p.max()]) == pytest.approx([-15.094, 0.073], abs=5e-4)
    ratio = np.array([cpi / reference.cfar_noise(cpi, "ca") for cpi in p])[..., 19:1750]
    for exact, known, share in ((True, 8.567, 1.49e-3), (False, 7.710, 2.49e-3)):
        multiplier = reference.ca_multipliers(
            (1, 39), 1e-3, correlation=reference.range_correlation(h), exact=exact
        )[0, 19]
        assert multiplier == pytest.approx(known, abs=5e-4)
        assert np.mean(ratio > multiplier) == pytest.approx(share, abs=5e-6)


def test_the_fmcw_mover_is_found_approaching():
    p = recorded("openradar-mover", "<i2")[0][0]
    p[62:67] = 0  # what stands still
    assert np.unravel_index(p.argmax(), p.shape) == (64 + 8, 41)
    assert decibels(p.max()) == pytest.approx(-21.672, abs=5e-4)
    assert reference.fmcw_range_m(41, 2.5e6, 128, 62e-6, 3.72e9) == pytest.approx(2.00, abs=5e-3)
    assert reference.range_rate_mps(8, 5434.783, 128, 77.4201e9) == pytest.approx(-0.66, abs=5e-3)
