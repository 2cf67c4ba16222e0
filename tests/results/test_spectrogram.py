# SPDX-License-Identifier: GPL-3.0-or-later
"""--spectrogram, its display, and the weather example."""

import json
import runpy
from io import StringIO

import numpy as np
import pytest
from gnuradio import gpuradar, gr
from gnuradio.gpuradar.app.main import main
from harness import CARRIER, ROOT
from scenes import describe

HERTZ = 2 * CARRIER / gpuradar.speed_of_light  # for each m/s
FLYER = {"range_m": 1500, "range_rate_mps": -100, "snr_db": 40}
TRACKED = {"antenna": {"azimuth_deg": 0, "beamwidth_deg": 5}, "tracker": {}}


def run(folder, described, *flags):
    (folder / "summary.json").write_text(json.dumps({"description": described}))
    given = [folder / "summary.json", "--out", folder / "out", "--no-picture"]
    return main(list(map(str, [*given, *flags])))


def written(folder):
    parts = ("", "_time_s", "_doppler_hz")
    return [np.load(folder / f"out/spectrogram{part}.npy") for part in parts]


@pytest.mark.parametrize("lanes", [1, 2])
def test_a_rotor_spreads_as_far_as_its_tips(tmp_path, backend, lanes):
    rotor = {"rotor_rps": 50, "blade_length_m": 0.2, "blades_db": 0}
    described = describe([{"range_m": 1500, "snr_db": 60, **rotor}], 4, {"pulses_per_cpi": 128})
    devices = ",".join(["cpu" if backend == "cpu" else "0"] * lanes)
    assert (
        run(tmp_path, described, "--spectrogram", 1500, "--devices", devices, "--save-profiles")
        == 0
    )
    power, times, hertz = written(tmp_path)
    assert power.shape == (4 * 13, 128) == (len(times), len(hertz))
    assert times[[0, 13]] == pytest.approx(np.array([15.5, 143.5]) / 5000)
    mean = power.mean(axis=0)
    reach = abs(hertz[mean > 0.1 * mean[abs(hertz - 800).argmin()]]).max()
    assert reach == pytest.approx(2 * np.pi * 50 * 0.2 * HERTZ, rel=0.15)
    pulses, window = np.load(tmp_path / "out/profiles.npy")[1, 0, 8:40, 100], np.hanning(34)[1:-1]
    expected = abs(np.fft.fftshift(np.fft.fft(pulses * window, 128))) ** 2 / (window**2).sum()
    assert power[14] == pytest.approx(expected, rel=1e-5)
    assert (tmp_path / "out/spectrogram.png").read_bytes().startswith(b"\x89PNG")


def test_it_follows_a_track_through_the_cells(tmp_path):
    assert run(tmp_path, describe([FLYER], 100, **TRACKED), "--spectrogram", "track:1") == 0
    power, times, hertz = written(tmp_path)
    assert np.ptp(times) > 0.6  # in which it crosses four cells
    assert hertz[power.argmax(axis=1)] == pytest.approx(100 * HERTZ, abs=60)
    assert np.ptp(10 * np.log10(power.max(axis=1))) < 3


@pytest.mark.parametrize(
    ("sections", "flags", "status", "words"),
    [
        ({}, ["--spectrogram", "far"], 2, "must be a range in metres"),
        ({}, ["--spectrogram", "9000"], 2, "but the cells lie from 0 to 4481.9 m"),
        ({}, ["--spectrogram", "90", "--spectrogram-pulses", "33"], 2, "from 4 to the 32 of a CPI"),
        ({}, ["--spectrogram", "track:1"], 2, "there is no [tracker]"),
        ({}, ["--spectrogram", "90", "--cluster", "local"], 2, "doesn't apply to --cluster"),
        (TRACKED, ["--spectrogram", "track:7"], 1, "has no track 7"),
    ],
)
def test_what_it_cannot_draw_is_refused(tmp_path, capsys, sections, flags, status, words):
    assert run(tmp_path, describe([FLYER], 4, **sections), *flags) == status
    assert words in capsys.readouterr().err


@pytest.mark.parametrize("follows", [False, True])
def test_the_display_shows_the_doppler_of_a_range_or_a_track(qt, follows):
    from gnuradio.gpuradar import displays

    radar, graph = gpuradar.Radar(describe([FLYER], 8, **TRACKED)), gr.top_block()
    tracks = radar.layouts["tracks"] if follows else None
    shown = displays.spectrogram(radar.input_of("mtd"), 1500, tracks)
    chain = gpuradar.Chain(graph, radar, radar.source(backend="cpu"), gpuradar.choose_lanes("cpu"))
    graph.connect(chain.samples_of("profiles", 0).ports[0], shown)
    graph.connect(*chain.detections.ports, gpuradar.detection_sink(chain.detections.layout))
    if follows:
        graph.connect(*chain.tracks.ports, (shown, 1))
    for _ in range(1 + follows):  # the second has the first one's track to follow
        graph.run()
        shown.refresh()
    assert set(shown.image.image.argmax(axis=1)) == {64 + round(100 * HERTZ / 5000 * 128)}


def test_the_weather_example_measures_its_rain(capsys):
    runpy.run_path(str(ROOT / "examples/weather.py"), run_name="__main__")
    rain = np.genfromtxt(StringIO(capsys.readouterr().out), delimiter=",", names=True)
    assert rain["range_m"][[0, -1]] == pytest.approx([10e3, 30e3], abs=200)
    found = [rain[name].mean() for name in ("snr_db", "range_rate_mps", "width_mps")]
    assert found == pytest.approx([25, -7, 2], abs=0.2)


def test_a_far_range_is_taken_from_the_pulse_that_reaches_it(tmp_path):
    windows = {"pulses_per_cpi": 32, "samples_per_pulse": [100, 512]}
    described = describe([{"range_m": 3000, "range_rate_mps": -40, "snr_db": 40}], 4, windows)
    described["waveform"] = {"duration": [1e-6, 8.5e-6], "bandwidth": 8e6}
    assert run(tmp_path, described, "--spectrogram", 3000) == 0
    power, _, hertz = written(tmp_path)
    assert hertz[power.argmax(axis=1)] == pytest.approx([40 * HERTZ] * 2, abs=60)
