# SPDX-License-Identifier: GPL-3.0-or-later
"""A plot's SNR, range, Doppler, time and azimuth, against echoes that NumPy makes."""

import numpy as np
import pytest
import reference
from gnuradio import gpuradar
from harness import CARRIER, RATE, noise
from scenes import CELL_M, CHIRP, PRF, PULSES, describe, outcome_of, target

BARKER = np.array([1, 1, 1, 1, 1, -1, -1, 1, 1, -1, 1, -1, 1]) + 0j
CPIS = 8


def echoes(pulse, *targets, samples=1024, seed=0):
    """Of targets as (cell, Hz of Doppler, dB of SNR), in noise of unit power."""
    x = noise((CPIS, 1, PULSES, samples), seed)
    for cell, doppler, snr_db in targets:
        times = np.arange(PULSES)[:, None] / PRF + np.arange(len(pulse)) / RATE
        amplitude = 10 ** (snr_db / 20) / np.sqrt(PULSES * len(pulse))
        x[..., cell : cell + len(pulse)] += amplitude * pulse * np.exp(2j * np.pi * doppler * times)
    return x


def results(x, backend, waveform=CHIRP, radar=(), **sections):
    timing = {"prf": PRF, "pulses_per_cpi": PULSES, "samples_per_pulse": x.shape[-1]}
    rates = {"sample_rate": RATE, "carrier_frequency": CARRIER}
    described = {"radar": rates | timing | dict(radar), "waveform": waveform, "cfar": {"pfa": 1e-9}}
    return gpuradar.process(described | sections, x.ravel(), backend=backend)


def chirp(duration=8.5e-6, bandwidth=8e6):
    return reference.lfm(duration, bandwidth, RATE)


def window_loss_db(*lengths):
    windows = [np.hamming(length) for length in lengths]
    return sum(10 * np.log10(len(w) * np.sum(w**2) / np.sum(w) ** 2) for w in windows)


@pytest.mark.parametrize("kind", ["ca", "go", "os"])
@pytest.mark.parametrize("snr_db", [30, 45, 65, 90])
@pytest.mark.parametrize(("cell", "samples"), [(400, 1024), (25, 1024), (60, 200)])
def test_a_plots_snr_is_what_the_windows_leave(backend, kind, snr_db, cell, samples):
    x = echoes(chirp(), (cell, 5 * PRF / PULSES, snr_db), samples=samples)
    plots = results(x, backend, cfar={"kind": kind, "pfa": 1e-9}).plots
    assert len(plots) == CPIS
    # A weak target keeps the detector's estimate, which GO and OS put up to 1.5 dB over the mean.
    allowed = 2.5 if snr_db == 30 else 1
    expected = snr_db - window_loss_db(85, PULSES)
    assert plots["snr_db"].mean() == pytest.approx(expected, abs=allowed)


def test_a_detection_keeps_the_detectors_own_estimate(backend):
    found = results(echoes(chirp(), (400, 0, 65)), backend).detections
    assert 40 < found["snr_db"].max() < 45


def test_a_strong_target_in_clutter_is_measured_against_that_clutter(backend):
    x = echoes(chirp(), (400, 0, 80))
    x += 10 * noise((CPIS, 1, 1, 1024), 1) / np.sqrt(PULSES)  # still, and 20 dB over the noise
    plots = results(x, backend).plots
    over_both = 80 - window_loss_db(85) - 10 * np.log10(100 + 10 ** (window_loss_db(PULSES) / 10))
    assert plots["snr_db"].mean() == pytest.approx(over_both, abs=1)


@pytest.mark.parametrize("apart", [-35, 35])
def test_a_code_hides_no_target_beyond_its_own_length(backend, apart):
    x = echoes(BARKER, (300, 900, 70), (300 + apart, 900, 25))
    sections = {"pulse_compression": {"window": "rect"}}
    plots = results(x, backend, {"kind": "barker", "duration": 1.3e-6}, **sections).plots
    assert plots["range_cell"] == pytest.approx(sorted([300, 300 + apart]) * CPIS, abs=0.5)


@pytest.mark.parametrize("delay", [0, 0.1, 0.25, 0.5])
def test_nor_does_one_that_straddles_two_cells_and_rings(backend, delay):
    targets = [target(100 + delay, 6, 70), target(135 + delay, 6, 25 + 20 * delay)]
    code, cfar = {"kind": "barker", "duration": 1.3e-6}, {"kind": "os", "pfa": 1e-6}
    outcome = outcome_of(describe(targets, CPIS, waveform=code, cfar=cfar), backend)
    detected = outcome.detections["cpi"][abs(outcome.detections["range_cell"] - 135.5) < 1]
    plotted = outcome.plots["cpi"][abs(outcome.plots["range_cell"] - 135.5) < 1.5]
    assert set(plotted) == set(detected) != set()  # the ringing raises the thresholds


@pytest.mark.parametrize(
    ("waveform", "pulse"),
    [
        ({"kind": "barker", "duration": 1.3e-6}, BARKER),
        ({"kind": "rect", "duration": 1e-6}, np.ones(10, complex)),
    ],
    ids=["code", "plain"],
)
def test_only_a_chirp_is_weighted_by_default(backend, waveform, pulse):
    plots = results(echoes(pulse, (300, 0, 50)), backend, waveform).plots
    assert 10 * np.log10(plots["power"]) == pytest.approx(50 - window_loss_db(PULSES), abs=0.1)


@pytest.mark.parametrize("doppler", [2200, -2200, 700])
@pytest.mark.parametrize("bandwidth", [5e6, -5e6])
def test_a_chirps_doppler_does_not_move_its_range(backend, bandwidth, doppler):
    x = echoes(chirp(80e-6, bandwidth), (100, doppler, 40))
    plots = results(x, backend, {"duration": 80e-6, "bandwidth": bandwidth}).plots
    assert plots["range_m"] == pytest.approx([100 * CELL_M] * CPIS, abs=1)


@pytest.mark.parametrize("bandwidth", [150e6, -150e6])
def test_nor_does_a_sweeps(backend, bandwidth):
    samples, range_m, doppler = 1024, 200.0, 2200
    slope, fast = bandwidth * RATE / samples, np.arange(samples) / RATE
    times = np.arange(PULSES)[:, None] / PRF + fast
    beat = np.exp(
        2j * np.pi * (slope * 2 * range_m / reference.SPEED_OF_LIGHT * fast - doppler * times)
    )
    x = (beat + noise((CPIS, 1, PULSES, samples))).astype(np.complex64)
    sweep = {"duration": samples / RATE, "bandwidth": bandwidth}
    plots = results(x, backend, sweep, {"mode": "fmcw"}).plots
    assert plots["range_m"] == pytest.approx([range_m] * CPIS, abs=0.05)  # it moves by 0.22 m


def test_mid_time_is_when_the_range_and_the_azimuth_hold(backend):
    mover = {"range_m": 1500, "range_rate_mps": 100, "snr_db": 50}
    plots = outcome_of(describe([mover], 4, antenna={"rpm": 60}), backend).plots
    assert plots["mid_time_s"] == pytest.approx((np.arange(4) + 0.5) * PULSES / PRF)
    assert plots["time_s"] == pytest.approx(np.arange(4) * PULSES / PRF)
    assert plots["azimuth_deg"] == pytest.approx(360 * plots["mid_time_s"])


@pytest.mark.parametrize(
    ("antenna", "offset", "azimuth"),
    [
        ({"azimuth_deg": 0}, -0.5, 359.5),
        ({"azimuth_deg": 359.8}, 0.5, 0.3),
        ({"azimuth_deg": -90}, 0.5, 270.5),
        ({}, -0.5, -0.5),
        ({"elevation_deg": 3}, -0.5, -0.5),
    ],
)
def test_an_azimuth_is_a_bearing_with_an_antennas_and_else_signed(
    backend, antenna, offset, azimuth
):
    seen = target(100, 5, 60, azimuth_deg=antenna.get("azimuth_deg", 0) % 360 + offset)
    seen["azimuth_deg"] %= 360
    seen["elevation_deg"] = antenna.get("elevation_deg", 0)
    described = describe([seen], monopulse={"azimuth_slope": 0.5}, antenna=antenna)
    assert outcome_of(described, backend).plots["azimuth_deg"] == pytest.approx([azimuth], abs=0.02)


def test_an_elevation_alone_gives_no_azimuth(backend):
    described = describe([target(100, 5, 40)], 2, antenna={"elevation_deg": [1, 3]})
    plots = outcome_of(described, backend).plots
    assert plots["elevation_deg"].tolist() == [1, 3] and np.isnan(plots["azimuth_deg"]).all()


def one_target(pulses, rate_mps, snr_db, backend, seed=1, bandwidth=8e6, **sections):
    described = describe(
        [{"range_m": 1500, "range_rate_mps": rate_mps, "snr_db": snr_db}],
        cpis=4,
        radar={"pulses_per_cpi": pulses, "samples_per_pulse": 256},
        simulation={"seed": seed},
        waveform={"duration": 4e-6, "bandwidth": bandwidth},
        **sections,
    )
    plots = outcome_of(described, backend).plots
    assert plots["range_m"] == pytest.approx([1500] * 4, abs=CELL_M / 4)
    return plots


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("pulses", "rate", "snr_db", "width"), [(8, -24, 70, 8), (3, 30, 40, 1)])
def test_a_fir_banks_doppler_is_right_or_empty(backend, pulses, rate, snr_db, width, seed):
    bank = {"method": "fir", "clutter_width_mps": width}
    doppler = one_target(pulses, rate, snr_db, backend, seed, mtd=bank)["doppler_hz"]
    true = -2 * rate * CARRIER / reference.SPEED_OF_LIGHT
    assert not (abs(doppler - true) > PRF / pulses / 4).any()


def test_a_fir_bank_tells_the_doppler_of_targets_clear_of_its_notch(backend):
    bins = [-14.3, -7.5, -3.2, 2.6, 9.1, 15.8]
    targets = [target(30 + 45 * n, each, 35) for n, each in enumerate(bins)]
    described = describe(targets, 5, mtd={"method": "fir", "clutter_width_mps": 1})
    assert outcome_of(described, backend).plots["doppler_bin"] == pytest.approx(bins * 5, abs=0.15)


@pytest.mark.parametrize(
    ("pulses", "sections"),
    [(3, {"mtd": {"window": "hann"}}), (3, {"mti": {"pulses": 3}}), (2, {})],
    ids=str,
)
def test_one_pulse_or_two_bins_tell_no_doppler(backend, pulses, sections):
    plots = one_target(pulses, -30, 40, backend, **sections)
    assert np.isnan(plots["doppler_hz"]).all() and np.isnan(plots["range_rate_mps"]).all()


def test_a_window_that_would_find_an_echos_edges_and_not_its_peak_is_refused():
    sections = {"pulse_compression": {"window": "rect"}, "cfar": {"kind": "so", "train_range": 3}}
    with pytest.raises(gpuradar.InputError, match=r"\[cfar\] train_range is 3 .* raise"):
        one_target(16, -30, 60, "cpu", bandwidth=4e6, **sections)
    one_target(16, -30, 60, "cpu", bandwidth=4e6, **sections | {"cfar": {"kind": "so"}})
