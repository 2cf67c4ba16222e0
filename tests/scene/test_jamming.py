# SPDX-License-Identifier: GPL-3.0-or-later
"""Jammers, other radars and blanking, against closed forms."""

import re

import numpy as np
import pytest
from drawn import WAVELENGTH, cpis_of, drawn, quiet, windows
from gnuradio import gpuradar
from gnuradio.gpuradar.support.errors import InputError
from harness import RATE, Bench
from scenes import describe

LINE = {"receiver": "array", "spacing": WAVELENGTH / 2}
SWEEP = gpuradar.waveform.lfm(102.4e-6, 200e6)


def steering(azimuth_deg, elements=4):
    return np.exp(1j * np.pi * np.arange(elements) * np.sin(np.radians(azimuth_deg)))


def covariance(x):
    """Of [channel, ...]."""
    rows = x.reshape(len(x), -1)
    return rows @ rows.conj().T / rows.shape[1]


def jammed(*jammers):
    """The covariance of jammers, each given as an azimuth and a power."""
    return sum(power * np.outer(steering(at), steering(at).conj()) for at, power in jammers)


def test_jammers_are_white_independent_and_in_their_directions(backend):
    jammers = [gpuradar.jammer(azimuth_deg=at, jnr_db=db) for at, db in [(20, 30), (-47, 27)]]
    x = drawn(windows(samples=1024, channels=4), 2, backend=backend, jammers=jammers, **LINE)
    assert abs(covariance(x[0]) - jammed((20, 1000), (-47, 501))).max() < 60
    for axis in (0, 2, 3):
        assert abs(np.mean(x * np.roll(x, 1, axis).conj())) < 60


def test_a_jammer_keeps_to_its_band(backend):
    jammer = gpuradar.jammer(jnr_db=20, bandwidth=RATE / 5, offset_frequency=-RATE / 4)
    x = drawn(windows(pulses=64, samples=1000), backend=backend, jammers=[jammer])
    for lag in (0, 1, 2, 5, 7):
        expected = 100 * np.sinc(lag / 5) * np.exp(-0.5j * np.pi * lag)
        assert abs(np.mean(x[..., lag:] * x[..., : 1000 - lag].conj()) - expected) < 5


def test_a_jammer_starts_in_time_and_has_the_beams_gain_one_way(backend):
    jammer = gpuradar.jammer(azimuth_deg=2, jnr_db=20, start_time=16 / 5000)
    x = drawn(windows(samples=1024), 2, backend=backend, jammers=[jammer], beamwidth_deg=4)
    assert np.mean(abs(x) ** 2, axis=(1, 2, 3)) == pytest.approx([0, 50], rel=0.04)


@pytest.mark.parametrize("sample_type", ["complex64", "int16"])
def test_behind_a_ddc_a_jammer_has_its_level_and_no_image(backend, sample_type):
    simulation = {"jammers": [{"azimuth_deg": 20, "jnr_db": 20}], "sample_type": sample_type}
    radar = gpuradar.Radar(
        describe(
            [],
            radar={"channels": 4, "sample_rate": 4 * RATE, "samples_per_pulse": 4000},
            simulation=simulation | {"receiver": "array"},
            ddc={"if_frequency": RATE, "decimation": 4},
        )
    )
    bench = Bench()
    framer = bench.then(radar.source(backend=backend), radar.framer(radar.pulses, backend="cpu"))
    taken = bench.tap(bench.then(framer, radar.ddc(radar.pulses, backend="cpu")))
    bench.run()
    *noises, strongest = np.linalg.eigvalsh(covariance(taken()[0]))
    assert max(noises) < 1.1 * min(noises)
    assert strongest / np.mean(noises) == pytest.approx(1 + 4 * 100, rel=0.06)


def test_a_jammer_that_is_set_gives_what_one_that_was_always_so_gives(backend):
    def source(**keys):
        jammers = [gpuradar.jammer(azimuth_deg=5), gpuradar.jammer(**keys)]
        return quiet(windows(channels=4), 6, backend=backend, jammers=jammers, **LINE)

    moved = source(azimuth_deg=20)
    assert moved.set_jammer(1, -30, at_cpi=2) == 2
    moved.set_waveform(gpuradar.waveform.rect(2 / RATE), at_cpi=3)
    moved.set_jammer(1, None, 10, at_cpi=4)
    settings = [{"azimuth_deg": 20}, {"azimuth_deg": -30}, {"azimuth_deg": -30, "jnr_db": 10}]
    expected = [cpis_of(source(**settings[cpi // 2]))[cpi] for cpi in range(6)]
    assert np.array_equal(cpis_of(moved), expected)
    with pytest.raises(ValueError, match="index is 2, but the scene has 2 jammers"):
        moved.set_jammer(2, 0)
    with pytest.raises(ValueError, match="jammer 0's jnr_db is nan"):
        moved.set_jammer(0, 0, np.nan)


def test_another_radars_pulses_arrive_at_their_own_prf(backend):
    keys = {"prf": 7300, "duration": 20e-6, "bandwidth": -4e6, "offset_frequency": 1e6}
    other = gpuradar.interferer(azimuth_deg=20, inr_db=40, start_time=1.00003e-3, **keys)
    pulses = windows(samples=2000, channels=4)  # with no pause between the windows
    x = drawn(pulses, 2, backend=backend, interferers=[other], **LINE)
    x = x.transpose(1, 0, 2, 3).reshape(4, -1)
    number, into = np.divmod(np.arange(x.shape[1]) / RATE - 1.00003e-3, 1 / 7300)
    is_on = (number >= 0) & (into < 20e-6)
    assert np.array_equal(x[0] != 0, is_on)
    sent = 100 * np.exp(2j * np.pi * (1e6 * into - 1e11 * (into - 10e-6) ** 2))
    phases = (x / sent / steering(20)[:, None])[:, is_on]
    _, firsts, own = np.unique(number[is_on], return_index=True, return_inverse=True)
    assert abs(phases - np.exp(1j * np.angle(phases[0, firsts]))[own]).max() < 1e-4
    assert abs(phases[0, firsts].mean()) < 0.6


def test_a_sweep_that_crosses_ours_is_heard_while_the_beat_is_in_band(backend):
    other = gpuradar.interferer(azimuth_deg=20, prf=5000, duration=102.4e-6, bandwidth=-100e6)
    pulses = windows(samples=1024, channels=4)
    x = drawn(pulses, waveform=SWEEP, backend=backend, fmcw=True, interferers=[other], **LINE)[0]
    slope, since = 300e6 / 102.4e-6, np.arange(1024) / RATE - 51.2e-6
    beat = 100 * np.exp(1j * np.pi * slope * since**2) * (since > 0) * (slope * since < RATE)
    expected = x[:1, :, 513:514] / beat[513] * beat * steering(20).conj()[:, None, None]
    assert abs(x[0, :, 513]) == pytest.approx(100, rel=1e-4)
    assert abs(np.delete(x - expected, 512, axis=2)).max() < 0.01  # 512 is on the band's edge


@pytest.mark.parametrize(("delay", "silent"), [(0, range(85)), (5e-6, np.r_[:35, 1950:2000])])
def test_blanking_silences_what_arrives_while_a_pulse_is_sent(backend, delay, silent):
    def samples(blanking):
        simulation = {"blanking": blanking, "jammers": [{"jnr_db": 10}]}
        radar = {"samples_per_pulse": 2000, "window_delay": delay, "pulses_per_cpi": 4}
        described = describe([{"range_m": 900, "snr_db": 40}], 2, radar, simulation)
        return np.array(cpis_of(gpuradar.Radar(described).source(backend=backend)))

    expected = samples(False)
    assert expected.all()
    expected[..., silent] = 0
    assert np.array_equal(samples(True), expected)


FMCW = {"radar": {"mode": "fmcw"}, "waveform": {"duration": 40e-6, "bandwidth": 1e8}}
REFUSED = [
    ({"jammers": [{"jnr_db": 900}]}, {}, "jnr_db is 900"),
    ({"jammers": [{"offset_frequency": 1e6}]}, {}, "applies only with bandwidth"),
    ({"jammers": [{"bandwidth": 2e7}]}, {}, "jammer 0's bandwidth is 20000000"),
    ({"jammers": [{"bandwidth": 8e6, "offset_frequency": 2e6}]}, {}, "in the receiver's band"),
    ({"jammers": [{"bandwidth": 1e6}]}, FMCW, "covers the whole sweep"),
    ({"interferers": [{"duration": 1e-6}]}, {}, "prf is missing"),
    ({"interferers": [{"duration": 1e-3, "prf": 2000}]}, {}, "at most 1 / prf"),
    ({"blanking": True}, FMCW, "receives while it sends"),
    ({"platform_speed_mps": 50}, {}, 'needs receiver = "array"'),
    ({"platform_heading_deg": 50}, {}, "applies only with platform_speed_mps"),
    ({"platform_speed_mps": 1e6, "receiver": "array", "clutter": [{}]}, {}, "wavelengths in a CPI"),
]


@pytest.mark.parametrize(("keys", "sections", "words"), REFUSED)
def test_bad_interference_is_refused(keys, sections, words):
    with pytest.raises(InputError, match=re.escape(words)):
        gpuradar.Radar(describe([], simulation=keys, **sections)).source(backend="cpu")
