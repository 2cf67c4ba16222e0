# SPDX-License-Identifier: GPL-3.0-or-later
"""Plots' angles, from beams, monopulse and the antenna. Run with -s to see the figures."""

import numpy as np
import pytest
from gnuradio import gpuradar
from harness import CARRIER, noise
from scenes import PRF, PULSES, describe, errors, outcome_of, rms, target

SLOPES = {"azimuth_slope": 0.5, "elevation_slope": 0.4}
# With no weighting and a target centred on its cell, the cell's SNR is the simulator's.
UNWEIGHTED = {"pulse_compression": {"window": "rect"}, "mtd": {"window": "rect"}}


def test_each_target_is_plotted_in_its_own_beam_with_that_beams_angle(backend):
    angles = [-30, 0, 25]
    targets = [target(60 + 90 * n, 5, 25, azimuth_deg=100 + off) for n, off in enumerate(angles)]
    beams = {"spacing": gpuradar.speed_of_light / CARRIER / 2, "angles_deg": angles}
    description = describe(
        targets,
        cpis=4,
        radar={"channels": 16},
        beamformer=beams | {"window": "chebyshev", "sidelobe_db": 40},
        antenna={"azimuth_deg": 100},
    )
    outcome = outcome_of(description, backend)
    assert not errors(outcome, "azimuth_deg").any()
    assert list(outcome.plots["channel"]) == [0, 1, 2] * 4
    assert np.isnan(outcome.plots["elevation_deg"]).all()


def test_a_beam_gains_the_number_of_its_elements(backend):
    beams = {"spacing": 0.05, "angles_deg": [20]}
    targets = [target(100, 0, 40, azimuth_deg=20)]
    one, eight = (
        outcome_of(describe(targets, 10, {"channels": n}, beamformer=beams), backend).plots["power"]
        for n in (1, 8)
    )
    assert eight.mean() / one.mean() == pytest.approx(8, rel=0.02)


@pytest.mark.parametrize("snr_db", [20, 30, 40])
def test_monopulse_is_within_a_tenth_of_its_bound(backend, snr_db):
    offsets = {"azimuth": 1.6, "elevation": -0.5}
    angles = {"azimuth_deg": 45 + offsets["azimuth"], "elevation_deg": 3 + offsets["elevation"]}
    description = describe(
        [target(20 + 40 * n, 0, snr_db, **angles) for n in range(5)],
        cpis=400,
        radar={"pulses_per_cpi": 4, "samples_per_pulse": 200},
        waveform={"kind": "rect", "duration": 1e-7},
        cfar={"kind": "ca", "pfa": 1e-9},
        monopulse=SLOPES,
        antenna={"azimuth_deg": 45, "elevation_deg": 3},
        **UNWEIGHTED,
    )
    outcome = outcome_of(description, backend)
    for axis, offset in offsets.items():
        slope = SLOPES[f"{axis}_slope"]
        bound = np.sqrt((1 + (slope * offset) ** 2) / (2 * 10 ** (snr_db / 10))) / slope
        ratio = rms(errors(outcome, f"{axis}_deg")) / bound
        print(f"\n{snr_db} dB, {axis}: {ratio:.3f} of the bound of {bound:.4f} degrees")
        assert 0.9 < ratio <= 1.1


def test_the_differences_get_the_sums_canceller_and_doppler_filter(backend):
    clutter = [{"cnr_db": 30, "width_mps": 0.3}]
    description = describe(
        [target(100.4, 9.5, 40, azimuth_deg=-1.2, elevation_deg=0.7)],
        cpis=20,
        simulation={"clutter": clutter},
        mti={"pulses": 3},
        monopulse=SLOPES,
    )
    outcome = outcome_of(description, backend)
    assert rms(errors(outcome, "azimuth_deg")) < 0.04
    assert rms(errors(outcome, "elevation_deg")) < 0.04


def angles_of(ratios, monopulse, backend):
    """The plots' angles, for 60 dB echoes whose [target, axis] differences over sum are given."""
    pulses = np.zeros((3, PULSES, 384), np.complex64)
    for n, pair in enumerate(ratios):
        pulses[:, :, 20 + 40 * n] = np.r_[1, pair][:, None]
    pulses += 1e-3 * np.random.default_rng(1).standard_normal(pulses.shape)
    description = describe([], waveform={"kind": "rect", "duration": 1e-7}, monopulse=monopulse)
    del description["simulation"]
    plots = gpuradar.process(description, pulses, backend=backend).plots
    return np.c_[plots["azimuth_deg"], plots["elevation_deg"]]


ANGLES = np.c_[np.linspace(-1.8, 1.8, 7), np.linspace(1.1, -1.6, 7)]


def test_a_measured_curve_undoes_a_discriminator_that_isnt_straight(backend):
    def discriminators(degrees):
        return np.tan(0.6 * degrees) * [1, -1]

    degrees = np.linspace(-2, 2, 81)
    curves = discriminators(degrees[:, None])
    monopulse = {
        "azimuth_curve": np.c_[degrees, curves[:, 0]].tolist(),
        "elevation_curve": np.c_[degrees, curves[:, 1]].tolist(),
    }
    assert angles_of(discriminators(ANGLES), monopulse, backend) == pytest.approx(ANGLES, abs=5e-3)


def test_a_calibration_undoes_a_channels_gain_and_phase(backend):
    gains = np.array([0.8j, 1.3 * np.exp(-0.7j)])
    ratios = ANGLES * list(SLOPES.values()) * gains
    calibration = {
        f"{axis}_calibration": [factor.real, factor.imag]
        for axis, factor in zip(("azimuth", "elevation"), (1 / gains).tolist(), strict=True)
    }
    assert angles_of(ratios, SLOPES | calibration, backend) == pytest.approx(ANGLES, abs=5e-3)


TURN_A_CPI = 360 * 60 / 60 * PULSES / PRF
POINTINGS = {
    "fixed": ({"azimuth_deg": 200, "elevation_deg": 4}, [200] * 6, [4] * 6),
    "stepped": (
        {"azimuth_deg": [10, 50], "elevation_deg": [1, 2], "dwell_cpis": 2},
        [10, 10, 50, 50, 10, 10],
        [1, 1, 2, 2, 1, 1],
    ),
    "clockwise": (
        {"azimuth_deg": 355, "rpm": 60},
        (355 + TURN_A_CPI * (np.arange(6) + 0.5)) % 360,
        [np.nan] * 6,
    ),
    "anticlockwise": (
        {"azimuth_deg": 5, "elevation_deg": 2, "rpm": -60},
        (5 - TURN_A_CPI * (np.arange(6) + 0.5)) % 360,
        [2] * 6,
    ),
}


@pytest.mark.parametrize("name", POINTINGS)
def test_plots_take_the_pointing_at_the_middle_of_their_cpi(backend, name):
    antenna, azimuths, elevations = POINTINGS[name]
    plots = outcome_of(describe([target(100, 5, 30)], 6, antenna=antenna), backend).plots
    np.testing.assert_allclose(plots["azimuth_deg"], azimuths)
    np.testing.assert_allclose(plots["elevation_deg"], elevations)


def test_a_rotating_monopulse_beam_gives_the_true_bearing_on_both_sides_of_north(backend):
    bearings = np.array([359.5, 0.4, 20.0])
    description = describe(
        [target(60 + 90 * n, 5, 45, azimuth_deg=bearing) for n, bearing in enumerate(bearings)],
        cpis=40,
        simulation={"beamwidth_deg": 3},
        monopulse=SLOPES,
        antenna={"azimuth_deg": 350, "rpm": 30},
    )
    plots = outcome_of(description, backend).plots
    plots = plots[plots["snr_db"] > 30]
    which = np.rint((plots["range_cell"] - 60) / 90).astype(int)
    assert np.bincount(which).min() >= 2 and set(which) == {0, 1, 2}
    assert np.abs((plots["azimuth_deg"] - bearings[which] + 180) % 360 - 180).max() < 0.15


@pytest.mark.parametrize("bandwidth", [150e6, -150e6])
@pytest.mark.parametrize("real", [False, True])
def test_an_fmcw_target_is_in_the_beam_on_its_own_side(backend, real, bandwidth):
    rate, samples = 5e6, 128
    time, delay = np.arange(samples) / rate, 2 * 30 / gpuradar.speed_of_light

    def sweep(t):
        return np.exp(1j * np.pi * bandwidth * rate / samples * t**2)

    across = np.exp(1j * np.pi * np.arange(8) * np.sin(np.radians(20)))
    beat = sweep(time) * np.conj(across[:, None, None] * sweep(time - delay)) + noise((8, 16, 128))
    radar = {"mode": "fmcw", "sample_rate": rate, "carrier_frequency": CARRIER, "prf": 10e3}
    description = {
        "radar": radar | {"pulses_per_cpi": 16, "samples_per_pulse": samples},
        "waveform": {"duration": samples / rate, "bandwidth": bandwidth},
        "beamformer": {"spacing": gpuradar.speed_of_light / CARRIER / 2, "angles_deg": [-20, 20]},
    }
    plots = gpuradar.process(description, beat.real if real else beat, backend=backend).plots
    strongest = plots[plots["power"].argmax()]
    assert strongest["azimuth_deg"] == 20
    assert strongest["range_m"] == pytest.approx(30, abs=0.1)


def test_beams_ahead_of_the_range_fft_are_refused():
    beats = gpuradar.layout.pulses(5e6, 10e3, 16, 128, 8, CARRIER)
    beams = gpuradar.beamformer(beats, 0.05, [20], backend="cpu").output_layout()
    with pytest.raises(ValueError, match="put the beamformer after the range FFT"):
        gpuradar.range_fft(beams, gpuradar.waveform.lfm(25e-6, 150e6), backend="cpu")


@pytest.mark.parametrize("sign", [1, -1])
def test_an_fmcw_calibration_is_a_factor_on_the_recorded_difference(backend, sign):
    beat = np.tile(np.exp(sign * 2j * np.pi * 30 / 128 * np.arange(128)), (16, 1))
    radar = {"mode": "fmcw", "sample_rate": 5e6, "prf": 10e3}
    description = {
        "radar": radar | {"pulses_per_cpi": 16, "samples_per_pulse": 128},
        "waveform": {"duration": 128 / 5e6, "bandwidth": sign * 150e6},
        "cfar": {"pfa": 1e-9},
        "monopulse": {"azimuth_slope": 0.5, "azimuth_calibration": [0, -1]},
    }
    channels = np.stack([beat, 0.5j * beat]) + noise((2, 16, 128)) / 10
    plots = gpuradar.process(description, channels, backend=backend).plots
    assert plots["azimuth_deg"] == pytest.approx([1], abs=0.02)


def test_a_simulation_suits_a_description_with_measured_curves_and_calibrations(backend):
    monopulse = {
        "azimuth_curve": [[-2, -0.3], [-1, -0.2], [0, 0], [1, 0.2], [2, 0.3]],
        "elevation_curve": [[-2, 0.4], [2, -0.4]],
        "azimuth_calibration": [0, 1],
    }
    targets = [target(100, 6, 50, azimuth_deg=0.5, elevation_deg=0.5)]
    outcome = outcome_of(describe(targets, monopulse=monopulse), backend)
    assert rms(errors(outcome, "azimuth_deg")) < 0.05 > rms(errors(outcome, "elevation_deg"))
