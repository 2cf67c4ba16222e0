# SPDX-License-Identifier: GPL-3.0-or-later
"""CFAR's default window follows the width of the compressed pulse."""

import numpy as np
import pytest
from counting import SAMPLED, assert_design_rate
from gnuradio import gpuradar
from harness import RATE, noise
from scenes import CELL_M, PRF, PULSES

SAMPLES, CPIS, CELL = 1024, 4, 300
RADAR = {
    "sample_rate": RATE,
    "carrier_frequency": 3e9,
    "prf": PRF,
    "pulses_per_cpi": PULSES,
    "samples_per_pulse": SAMPLES,
}


def lfm(duration, bandwidth):
    t = (np.arange(round(duration * RATE)) + 0.5) / RATE - duration / 2
    pulse = np.exp(1j * np.pi * bandwidth / duration * t**2)
    return {"duration": duration, "bandwidth": bandwidth}, pulse


def plain(duration):
    return {"kind": "rect", "duration": duration}, np.ones(round(duration * RATE))


BARKER = np.repeat([1, 1, 1, 1, 1, -1, -1, 1, 1, -1, 1, -1, 1], 10)
WIDE = {
    "2 µs plain": plain(2e-6),
    "10 µs plain": plain(10e-6),
    "1 MHz chirp": lfm(20e-6, 1e6),
    "2 MHz chirp": lfm(20e-6, 2e6),
    "1 µs chips": ({"kind": "barker", "chips": 13, "duration": 13e-6}, BARKER),
}


def echoes(pulse, snr_db):
    x = noise((CPIS, 1, PULSES, SAMPLES))
    amplitude = 10 ** (snr_db / 20) / np.sqrt(PULSES * len(pulse))
    doppler = np.exp(2j * np.pi * 5 / PULSES * np.arange(PULSES))
    x[..., CELL : CELL + len(pulse)] += amplitude * np.outer(doppler, pulse)
    return x.ravel()


@pytest.mark.parametrize("kind", ["go", "os"])
@pytest.mark.parametrize("name", WIDE)
def test_a_wide_pulse_does_not_mask_itself(backend, name, kind):
    waveform, pulse = WIDE[name]
    described = {"radar": RADAR, "waveform": waveform, "cfar": {"kind": kind, "pfa": 1e-8}}
    plots = gpuradar.process(described, echoes(pulse, 40), backend=backend).plots
    assert plots["cpi"].tolist() == [*range(CPIS)]
    assert plots["range_m"] == pytest.approx(CELL * CELL_M, abs=max(len(pulse) / 20, 2) * CELL_M)


def window_for(waveform, **given):
    maps = gpuradar.Radar({"radar": RADAR, "waveform": waveform}).layouts["mtd"]
    return tuple(gpuradar.cfar.window_cells(maps, **given)[:2])


@pytest.mark.parametrize("bandwidth", [4e6, 5e6, 8e6])
def test_a_pulse_of_about_one_cell_has_the_usual_window(bandwidth):
    assert window_for(lfm(8e-6, bandwidth)[0]) == (16, 3)


def test_a_count_that_is_given_is_kept_and_the_other_still_follows():
    train, guard = window_for(WIDE["1 MHz chirp"][0])
    assert guard == 15  # Hamming's main lobe is 20 dB down at 1.55 / bandwidth
    assert window_for(WIDE["1 MHz chirp"][0], guard_range=2) == (train, 2)
    assert window_for(WIDE["1 MHz chirp"][0], train_range=7) == (7, guard)


def test_lanes_that_share_the_range_overlap_by_the_wider_window(backend):
    waveform, pulse = WIDE["1 MHz chirp"]
    described = {"radar": RADAR, "waveform": waveform, "cfar": {"pfa": 1e-3}}
    devices = [0 if backend == "cuda" else "cpu"] * 3
    whole, shared = (
        gpuradar.process(described, echoes(pulse, 40), backend=backend, **lanes).detections
        for lanes in ({}, {"devices": devices, "split": "range"})
    )
    assert whole["range_cell"].tolist() == shared["range_cell"].tolist()
    assert whole["threshold"] == pytest.approx(shared["threshold"], rel=1e-4)


@pytest.mark.parametrize("snr_db", [30, 60])
@pytest.mark.parametrize(
    ("name", "samples"), [("10 µs plain", 256), ("10 µs plain", 640), ("1 MHz chirp", 256)]
)
def test_an_echo_that_fills_its_row_is_found_wherever_it_is(backend, name, samples, snr_db):
    waveform, pulse = WIDE[name]
    starts = np.linspace(0, samples - len(pulse), 12).astype(int)
    x = noise((len(starts), PULSES, samples))
    echo = np.outer(np.exp(2j * np.pi * 5.4 / PULSES * np.arange(PULSES)), pulse)
    for cpi, start in zip(x, starts, strict=True):
        cpi[:, start : start + len(pulse)] += 10 ** (snr_db / 20) / np.sqrt(echo.size) * echo
    described = {"radar": RADAR | {"samples_per_pulse": samples}, "waveform": waveform}
    plots = gpuradar.process(described, x.ravel(), backend=backend).plots
    assert plots["range_cell"] == pytest.approx(starts, abs=4 if snr_db == 30 else 0.5)


def test_the_false_alarm_rate_holds_in_such_a_row(backend):
    sizes, cpis = {"samples_per_pulse": 119, "prf": 1e3}, 3000
    described = {"radar": RADAR | sizes, "waveform": plain(2e-6)[0], "cfar": {"pfa": 1e-2}}
    done = gpuradar.process(described, noise((cpis * PULSES, 119)).ravel(), backend=backend)
    assert done.summary["description"]["cfar"]["train_doppler"] == 13
    counts = np.bincount(done.detections["cpi"].astype(int), minlength=cpis)
    assert_design_rate(counts, 1e-2 * done.summary["cells_tested"], SAMPLED)


def test_a_row_shorter_than_the_pulses_window_is_still_searched():
    described = {"radar": RADAR | {"samples_per_pulse": 130}, "waveform": plain(10e-6)[0]}
    done = gpuradar.process(described, noise((PULSES, 130)), backend="cpu")
    assert done.summary["cells_tested"] == 31 * PULSES
