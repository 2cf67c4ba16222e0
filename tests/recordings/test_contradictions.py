# SPDX-License-Identifier: GPL-3.0-or-later
"""Where a file contradicts its description, the run is right or stops with the key to set."""

import gzip
import os
import threading
import warnings

import numpy as np
import pytest
from gnuradio import gpuradar
from gnuradio.gpuradar import InputError, InputWarning
from harness import RATE, noise
from recorded import assert_holds, opened
from reference import SPEED_OF_LIGHT
from small_recording import (
    CPIS,
    CUBE,
    PRF,
    PULSES,
    RADAR,
    STREAMS,
    WINDOW,
    described,
    run_program,
    stored,
    write_cube,
    write_description,
)

PERIOD, CELL = round(RATE / PRF), 70
PULSE = np.exp(1j * np.pi * 0.8 / 32 * (np.arange(32) - 15.5) ** 2)
FMCW = {"mode": "fmcw"}


def capture(period=PERIOD, first=0, leakage=0.5, echo=0.01, pulses=(CPIS + 1) * PULSES):
    """A continuous stream whose first pulse is at `first`. Its echo has a Doppler shift."""
    x = 1e-3 * noise([round(pulses * period) + 2 * PERIOD], seed=2).astype(complex)
    for n in range(pulses):
        if (start := round(first + n * period)) + CELL + 32 <= len(x):
            x[max(start, 0) : start + 32] += leakage * PULSE[max(-start, 0) :]
            x[start + CELL : start + CELL + 32] += echo * PULSE * 1j**n
    return x[: round(pulses * period)].astype("c8")


def raw(folder, x, **keys):
    x.tofile(folder / "a.bin")
    return {"path": folder / "a.bin", "format": "fc32" if np.iscomplexobj(x) else "rf32_le"} | keys


def windows(x):
    return x.reshape(-1, PERIOD)[:, :WINDOW]


@pytest.mark.parametrize(
    ("x", "gated", "cure"),
    [
        (capture(), True, r"set \[input\] gated = false$"),
        (capture(leakage=0), True, r"set \[input\] gated = false$"),
        (windows(capture()), False, r"set \[input\] gated = true$"),
        (capture(130), True, "samples_per_pulse = 130"),
        (capture(201.5), False, r"set \[radar\] prf = 496"),
    ],
)
def test_a_pulse_that_repeats_at_another_period_is_refused(tmp_path, x, gated, cure):
    with pytest.raises(InputError, match=cure):
        opened(**raw(tmp_path, x, gated=gated))
    assert opened(**raw(tmp_path, x, gated=gated, override_metadata=True))


@pytest.mark.parametrize(
    ("x", "gated"),
    [
        (capture(), False),
        (windows(capture()), True),
        (capture(leakage=0), False),
        (capture(leakage=0, echo=0), True),
        (capture(PERIOD / 2, echo=0), False),
        (capture(leakage=0) + capture(331, 50, echo=0)[: (CPIS + 1) * PULSES * PERIOD], False),
    ],
    ids=["continuous", "windows", "no leakage", "noise", "every other pulse", "another radar"],
)
def test_a_right_description_gives_no_warning(tmp_path, x, gated):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert_holds(opened(**raw(tmp_path, x, gated=gated)), x.ravel())


@pytest.mark.parametrize("part", [np.asarray, np.real])
def test_sweeps_that_are_cut_the_other_way_are_refused(tmp_path, part):
    pulse, sample = np.ogrid[:64, :PERIOD]
    beats = np.exp(0.7j * sample) + 0.5 * np.exp(1j * (1.9 * sample + 1.3 * pulse))
    x = part((beats * (sample < WINDOW) + 0.01 * noise(beats.shape, seed=3)).astype("c8"))
    for samples, gated in ((x, False), (windows(x), True)):
        assert opened(**raw(tmp_path, samples, gated=gated), radar=FMCW)
        with pytest.raises(InputError, match=rf"set \[input\] gated = {str(gated).lower()}$"):
            opened(**raw(tmp_path, samples, gated=not gated), radar=FMCW)


@pytest.mark.parametrize("first", [0, 57, 199, -9, 20 * PERIOD + 57])
def test_time_0_may_be_the_first_whole_leakage_pulse(tmp_path, first):
    x = capture(first=first)
    assert_holds(opened(**raw(tmp_path, x, start="leakage")), x[first + PERIOD * (first < 0) :])


@pytest.mark.parametrize("if_frequency", [0, RATE / 20])
def test_ranges_count_from_the_leakage(tmp_path, backend, if_frequency):
    x = capture(first=137)
    x *= np.exp(2j * np.pi * if_frequency / RATE * np.arange(len(x)))
    ddc = {"ddc": {"if_frequency": if_frequency}} if if_frequency else {}
    tables = described(input=raw(tmp_path, x, start="leakage"), cfar={"pfa": 1e-8}, **ddc)
    plots = gpuradar.process(tables, backend=backend).plots
    moving = plots[abs(plots["doppler_hz"]) > PRF / 8]
    cells = moving["range_m"] / (SPEED_OF_LIGHT / 2 / RATE)
    assert cells == pytest.approx([CELL] * CPIS, abs=0.2)


def test_a_leakage_that_is_late_or_absent_is_told(tmp_path):
    with pytest.warns(InputWarning, match=r'137 samples later.*start = "leakage"'):
        opened(**raw(tmp_path, capture(first=137), gated=False))
    with pytest.raises(InputError, match="has no leakage pulse"):
        opened(**raw(tmp_path, capture(leakage=0, echo=0), start="leakage"))


def test_a_file_that_says_what_it_is_is_not_read_as_raw_samples(tmp_path):
    with (tmp_path / "a.bin").open("wb") as file:
        np.save(file, CUBE[0])
    assert_holds(opened(tmp_path / "a.bin", format="fc32"), STREAMS[0])
    with pytest.raises(InputError, match="holds cf32_le"):
        opened(tmp_path / "a.bin", format="sc16")


DEMO_PACKETS = (bytes([2, 1, 4, 3, 6, 5, 8, 7]) + STREAMS[0, :100].tobytes()) * 100


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (DEMO_PACKETS, "point clouds, with no ADC samples"),
        (DEMO_PACKETS[300:], "point clouds, with no ADC samples"),
        (gzip.compress(STREAMS.tobytes()), "is compressed"),
        (b"fLaC" + STREAMS.tobytes(), "export it as WAV"),
        (b"RIFF\0\0\0\0WAVE" + bytes(70_000), "broken WAV header"),
        (b"MATLAB 5.0 MAT-file".ljust(70_000), "MAT-file|needs SciPy"),
        (b"\x89HDF\r\n\x1a\n" + STREAMS.tobytes(), "HDF5|needs h5py"),
        (b"0.5,0.25\n-0.5,0\n" * 9000, "remove that key"),
    ],
    ids=["demo", "demo, joined late", "gzip", "FLAC", "WAV", "MAT", "HDF5", "text"],
)
def test_what_holds_no_raw_samples_is_refused_whatever_its_name(tmp_path, content, words):
    (tmp_path / "adc_data.bin").write_bytes(content)
    with pytest.raises(InputError, match=words):
        opened(tmp_path / "adc_data.bin", format="sc16")


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (
            b"RIFF\0\0\0\0WAVE" + stored(STREAMS[0]).tobytes(),
            "is WAV, which can't be read from a pipe",
        ),
        (stored(capture()).tobytes(), "set [input] gated = false"),
    ],
    ids=["WAV", "continuous"],
)
def test_a_pipe_is_checked_by_its_first_bytes(tmp_path, capfd, data, words):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[data], daemon=True).start()
    done = run_program(write_description(tmp_path, input={"path": "pipe", "format": "sc16"}))
    assert done.status == 2 and words in capfd.readouterr().err


def test_a_run_that_drops_every_cpi_fails(tmp_path, capfd):
    cube = CUBE.copy()
    cube[0, ::PULSES, 0] = np.nan
    done = run_program(write_cube(tmp_path, cube))
    assert (done.status, done.summary["cpis_not_finite"]) == (2, CPIS)
    assert "all 4 CPIs were dropped" in capfd.readouterr().err
    with pytest.raises(InputError, match="all 4 CPIs were dropped"):
        gpuradar.process(RADAR, cube, backend="cpu")


@pytest.mark.parametrize("length", [32, 8])
def test_a_raw_replica_of_integers_needs_its_format(tmp_path, length):
    pulse = (np.round(PULSE[:length] * 1e4) / 2**15).astype("c8")
    stored(pulse).tofile(tmp_path / "pulse.bin")
    waveform = {"kind": "file", "path": tmp_path / "pulse.bin"}
    with pytest.raises(InputError, match=r"set \[waveform\] format"):
        gpuradar.Radar(RADAR | {"waveform": waveform})
    radar = gpuradar.Radar(RADAR | {"waveform": waveform | {"format": "sc16"}})
    found = np.array(radar.waveform.samples(RATE))
    assert found / found[0] == pytest.approx(pulse / pulse[0])
