# SPDX-License-Identifier: GPL-3.0-or-later
"""FMCW as short-range sensors have it: leakage, offsets, images, triangles and raw sweeps."""

from dataclasses import replace

import numpy as np
import pytest
import reference
from beat_scene import CARRIER, LIGHT, RATE, Point, Sensor
from gnuradio import gpuradar
from harness import noise, pulses_of, through

SENSOR = Sensor()
CELL = SENSOR.cell_m
RARE = {"pfa": 1e-9}


def cells_of(x, backend="cpu", sensor=SENSOR, **changes):
    tables = sensor.described(**{"cfar": RARE} | changes)
    return gpuradar.process(tables, x, backend=backend).plots["range_m"] / sensor.cell_m


@pytest.mark.parametrize("near", [6.2, 9.5, 11.0])
def test_close_still_reflectors_are_found_in_the_32_cells_of_a_12_bit_sensor(backend, near):
    points = [Point(0.3 * CELL, 0, 400), Point(near * CELL, 0, 200), Point(16.9 * CELL, 0, 160)]
    codes = np.round(SENSOR.beats(points, noise_level=6).real + 2048).astype(np.uint16)
    np.testing.assert_allclose(cells_of(codes, backend), [near, 16.9], atol=0.15)


@pytest.mark.parametrize("leakage", [-0.9, -0.4, 0.0, 0.4])
def test_the_leakage_and_images_give_no_plot(leakage):
    x = SENSOR.beats([Point(leakage * CELL, 0, 300), Point(14.3 * CELL, -3, 20)])
    np.testing.assert_allclose(cells_of(x + 0.03 * x.conj()), [14.3], atol=0.1)


def test_still_reflectors_among_clutter_have_snrs_in_the_ratio_of_their_powers():
    clutter = [Point(cell * CELL, 0, 2) for cell in np.arange(3.3, 60, 1.7)]
    x = SENSOR.beats([*clutter, Point(11 * CELL, 0, 400), Point(17 * CELL, 0, 100)], cpis=6)
    plots = gpuradar.process(SENSOR.described(cfar=RARE), x, backend="cpu").plots
    strong = plots[plots["snr_db"] > 40]
    assert len(strong) == 12
    assert np.ptp(strong["snr_db"] - 10 * np.log10(strong["power"])) < 6


def test_a_far_target_opposite_a_near_one_is_kept():
    x = SENSOR.beats([Point(14 * CELL, -3, 20), Point(50 * CELL, 3, 5)])
    np.testing.assert_allclose(cells_of(x), [14, 50], atol=0.1)


def test_only_the_stated_ranges_are_searched(backend):
    x = SENSOR.beats([Point(cell * CELL, 1, 1) for cell in (9.2, 30, 41.8)])
    ranges = {"min_range_m": 9.9 * CELL, "max_range_m": 41.1 * CELL}
    done = gpuradar.process(
        SENSOR.described(cfar=RARE, pulse_compression=ranges), x, backend=backend
    )
    np.testing.assert_allclose(done.plots["range_m"] / CELL, [30], atol=0.1)
    assert done.summary["cells_tested"] == 32 * 32
    assert np.ptp(done.detections["range_cell"]) == 41 - 10
    with pytest.raises(gpuradar.InputError, match="leave no cell to search; the cells lie from 0"):
        gpuradar.Radar(SENSOR.described(pulse_compression={"min_range_m": 100}))


@pytest.mark.parametrize("samples", [100, 256])
@pytest.mark.parametrize("down", [False, True])
def test_the_mean_and_the_chirp_are_taken_out_as_in_float64(backend, samples, down):
    x = noise((2, 4, 3, samples)) + np.complex64(3 - 2j)
    sweep = gpuradar.waveform.lfm(samples / 1e7, -8e6 if down else 8e6)
    options = {"remove_mean": True, "dechirp": True, "triangle": True, "backend": backend}
    made = through(x, gpuradar.range_fft(pulses_of(x), sweep, **options))
    received = x - x.mean(-1, keepdims=True, dtype=complex)
    sent = np.exp(
        1j * np.pi * sweep.bandwidth / 1e7 / samples * (np.arange(samples) - (samples - 1) / 2) ** 2
    )
    halves = [
        reference.range_fft(sent * received[:, :2].conj(), down_chirp=down),
        reference.range_fft(sent.conj() * received[:, 2:].conj(), down_chirp=not down),
    ]
    np.testing.assert_allclose(made, np.concatenate(halves, 1)[..., : made.shape[-1]], atol=2e-5)


@pytest.mark.parametrize("band", [0.8 * RATE, -0.8 * RATE, RATE])
@pytest.mark.parametrize("cell", [8.3, 31.6, 70.0])
def test_a_received_sawtooth_with_no_pause_gives_one_plot(backend, band, cell):
    sensor = Sensor(256, 32, band, RATE / 256)
    time = np.arange(32 * 256) / RATE
    delay = 2 * (cell * sensor.cell_m + 9 * time) / LIGHT
    age = (time - delay + 0.5 / RATE) % (256 / RATE) - 128 / RATE
    echo = np.exp(1j * np.pi * band * RATE / 256 * age**2 - 2j * np.pi * CARRIER * delay)
    x = (30 * echo + noise(time.shape)).reshape(1, 32, 256)
    tables = sensor.described(cfar=RARE, pulse_compression={"dechirp": True})
    (plot,) = gpuradar.process(tables, x, backend=backend).plots
    assert plot["range_m"] / sensor.cell_m == pytest.approx(cell, abs=0.15)
    assert plot["range_rate_mps"] == pytest.approx(9, abs=0.1)


@pytest.mark.parametrize("first", [1e9, -1e9])
def test_a_triangles_sweeps_give_one_plot_whatever_their_phases(backend, first):
    point, half = Point(20.4 * CELL, -3, 1), replace(SENSOR, bandwidth=first)
    other = replace(half, bandwidth=-first).beats([point], 2, seed=1) * -1j
    x = np.stack([half.beats([point], 2), other], axis=2).reshape(1, -1, 64)
    tables = replace(half, sweeps=64, prf=2 * half.prf).described(
        cfar=RARE, waveform={"sweep": "triangle"}
    )
    plots = gpuradar.process(tables, x, backend=backend).plots
    np.testing.assert_allclose(plots["range_m"] / CELL, [20.4] * 2, atol=0.1)
    np.testing.assert_allclose(plots["range_rate_mps"], [-3] * 2, atol=0.05)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"waveform": {"sweep": "triangle"}, "radar": {"pulses_per_cpi": 33}}, "make it even"),
        ({"pulse_compression": {"dechirp": True}}, "dechirp needs complex samples at no less"),
        ({"pulse_compression": {"min_range_m": 2, "max_range_m": 1}}, "at least min_range_m"),
        ({"pulse_compression": {"dechirp": True}, "radar": {"mode": "pulsed"}}, "applies only"),
    ],
)
def test_what_cannot_work_is_refused(changes, words):
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.Radar(SENSOR.described(**changes))
