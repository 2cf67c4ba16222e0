# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_flowgraph.py's --grc and --gui."""

import json
import runpy
import signal
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pytest
from flowgraphs import read_csv
from gnuradio import blocks, gpuradar
from gnuradio.gpuradar.app import window
from gnuradio.gpuradar.app.main import main
from gnuradio.gpuradar.pipeline.pacing import replay_rate

pytest.importorskip("gnuradio.grc.core.platform")

RADAR = """
[radar]
sample_rate = 10e6
carrier_frequency = 3e9
pulses_per_cpi = 16
samples_per_pulse = 300
{radar}
[waveform]
{waveform}
bandwidth = 8e6
{sections}
"""
SCENE = """
[simulation]
cpis = 6
targets = [{range_m = 2000, range_rate_mps = -40, snr_db = 30}]
"""
BEAMS = "[beamformer]\nspacing = 0.05\nangles_deg = [-10, 10]\n"
TRACKS = "[antenna]\nazimuth_deg = 20\nbeamwidth_deg = 90\n[tracker]\n"
FOUR = "prf = 5000\nchannels = 4"
# Each radar's keys, and blocks that its flowgraph must have.
RADARS = {
    "clutter_map": (
        {"sections": "[mti]\npulses = 3\n[clutter_map]\n"},
        "clutter_map report_joiner",
    ),
    "mvdr": ({"radar": FOUR, "sections": BEAMS + 'method = "mvdr"'}, "beam_mixer plan_view"),
    "fmcw_array": (
        {
            "radar": FOUR + '\nmode = "fmcw"',
            "waveform": "duration = 30e-6",
            "sections": "[array]\nspacing = 0.05",
        },
        "range_fft angle_finder",
    ),
    "prfs": ({"radar": "prf = [5000, 6000]", "sections": TRACKS}, "receiver target_tracker"),
}


def described(path, radar="prf = 5000", waveform="duration = 4e-6", sections="", source=SCENE):
    path.write_text(RADAR.format(radar=radar, waveform=waveform, sections=sections) + source)
    return str(path)


def recording(path, seed=1):
    samples = np.random.default_rng(seed).normal(size=(6 * 16, 300, 2)).astype(np.float32)
    np.save(path, samples.view(np.complex64)[..., 0])
    return str(path)


def opened(platform, path):
    graph = platform.make_flow_graph(str(path))
    graph.rewrite()
    graph.validate()
    assert graph.get_error_messages() == []
    return graph


def plots_of(platform, graph, folder):
    """Runs the script that GRC generates, to the end of its source."""
    writer = platform.Generator(graph, str(folder))
    writer.write()
    running = runpy.run_path(writer.file_path)[graph.get_option("id")](str(folder / "plots.csv"))
    running.run()
    return read_csv(folder / "plots.csv")


@pytest.fixture(autouse=True)
def in_its_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    handlers = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    yield
    for number, handler in handlers.items():
        signal.signal(number, handler)


@pytest.mark.parametrize("name", RADARS)
def test_a_drawn_radar_gives_the_plots_of_its_description(platform, qt, tmp_path, name):
    keys, kinds = RADARS[name]
    path = described(tmp_path / "radar.toml", **keys)
    assert main([path, "--grc", "radar.grc", "--backend", "cpu"]) == 0
    graph = opened(platform, tmp_path / "radar.grc")
    assert {f"gpuradar_{kind}" for kind in kinds.split()} <= {block.key for block in graph.blocks}
    assert len({tuple(block.states["coordinate"]) for block in graph.blocks}) == len(graph.blocks)
    plots, expected = plots_of(platform, graph, tmp_path), gpuradar.process(path).plots
    assert len(plots) == len(expected) > 0
    for column in ("cpi", "range_m", "range_rate_mps", "azimuth_deg"):
        np.testing.assert_allclose(plots[column], expected[column], atol=2e-3)


def test_the_flags_are_carried_over_and_names_stay_text(platform, qt, tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "throttle", throttle := Mock(wraps=blocks.throttle))
    odd = "1 'a\" ${b} + é"
    path = described(tmp_path / f"{odd}.toml", sections="[cfar]\npfa = 1e-2", source="")
    inputs = [recording(tmp_path / f"{odd}{seed}.npy", seed) for seed in (1, 2)]
    flags = ["--input", Path(inputs[0]).name, "--input", inputs[1], "--start-cpi=2", "--cpis=3"]
    assert main([Path(path).name, "--grc", f"{odd}.grc", *flags]) == 0
    graph = opened(platform, tmp_path / f"{odd}.grc")
    assert graph.namespace["radar"].description.input.path == tuple(map(Path, inputs))
    assert set(plots_of(platform, graph, tmp_path)["cpi"]) == {2, 3, 4}
    assert {call.args[1] for call in throttle.call_args_list} == {5000 * 300}


def test_a_file_that_exists_is_replaced_only_with_force(tmp_path, capsys):
    (mine := tmp_path / "mine.grc").write_text("mine")
    assert main(["--grc", "mine.grc"]) == 2
    assert "--force" in capsys.readouterr().err and mine.read_text() == "mine"
    assert main(["--grc", "mine.grc", "--force"]) == 0
    assert "gpuradar_monopulse" in mine.read_text()


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--grc a.toml", "must end in .grc"),
        ("--grc a.grc --save-maps", "--save-maps doesn't go with --grc"),
        ("radar.toml --grc a.grc", "has no source"),
        ("--gui --cluster local", "--cluster doesn't go with --gui"),
        ("--gui", "needs a screen"),
    ],
)
def test_what_cant_be_done_is_refused(tmp_path, monkeypatch, capsys, flags, words):
    for name in window.SCREENS:
        monkeypatch.delenv(name, raising=False)
    described(tmp_path / "radar.toml", source="")
    assert main(flags.split()) == 2
    assert words in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["radar.toml"]


def close_when(monkeypatch, is_time):
    """Has the next run's window closed, as by a user. Returns a list that gains that window."""
    from PyQt5 import QtCore

    made, during = [], window.Window.during

    def watched(self, work):
        made.append(self)
        timer = QtCore.QTimer(self.widget, timeout=lambda: is_time(self) and self.widget.close())
        timer.start(20)
        return during(self, work)

    monkeypatch.setattr(window.Window, "during", watched)
    return made


def test_closing_the_window_stops_an_endless_run_with_whole_results(qt, tmp_path, monkeypatch):
    endless = SCENE.replace("cpis = 6", "cpis = 0")
    path = described(tmp_path / "radar.toml", sections=TRACKS, source=endless)
    made = close_when(monkeypatch, lambda shown: shown.displays[-1]._sink.totals().cpis > 3)
    assert main([path, "--gui", "--out", "out", "--no-picture"]) == 0
    kinds = [type(display).__name__ for display in made[0].displays]
    assert kinds == ["range_doppler", "plan_view", "status_line"]
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert summary["interrupted"] and summary["cpis"] > 3
    assert summary["plots"] == len(read_csv(tmp_path / "out/plots.csv")) > 3


def test_an_interruption_closes_a_dialog_that_is_open(qt, tmp_path, monkeypatch):
    def save_and_interrupt(shown):
        if not shown._run.interrupted:
            shown._run.interrupt()
            shown.displays[0].widget.save_button.click()  # returns once the dialog is closed
            closed.append(True)

    closed = []
    close_when(monkeypatch, save_and_interrupt)
    path = described(tmp_path / "radar.toml", source=SCENE.replace("cpis = 6", "cpis = 0"))
    main([path, "--gui", "--out", "out", "--no-picture"])
    assert closed


def test_a_recording_is_paced_and_its_window_outlasts_it(qt, tmp_path, monkeypatch, capsys):
    source = f'[input]\npath = "{recording(tmp_path / "cube.npy")}"'
    path = described(tmp_path / "radar.toml", source=source)
    assert replay_rate(gpuradar.Radar(path)) == pytest.approx(5000 * 300)
    close_when(monkeypatch, lambda _: (tmp_path / "out/summary.json").exists())
    assert main([path, "--gui", "--out", "out", "--no-picture"]) == 0
    assert "Close the window" in capsys.readouterr().out
    summary = json.loads((tmp_path / "out/summary.json").read_text())
    assert (summary["cpis"], summary["interrupted"]) == (6, False)
