# SPDX-License-Identifier: GPL-3.0-or-later
"""A real Dask cluster on loopback gives what one machine gives."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from types import SimpleNamespace

import lane_scene as scene
import numpy as np
import pytest
import ti_scene
from flowgraphs import PATIENCE
from formats import summary_of, tomllib
from gnuradio import gpuradar
from gnuradio.gpuradar.app.main import main
from gnuradio.gpuradar.cluster.chunks import chunks_of, warm_up_cpis
from gnuradio.gpuradar.results.ending import LOSSES
from harness import command_of, program
from jammed import jammed

distributed = pytest.importorskip("distributed")
from gnuradio.gpuradar.cluster.scheduler import connected, in_order  # noqa: E402

NO_MAP = scene.DESCRIPTION.partition("[clutter_map]")[0]
QUICK_MAP = scene.DESCRIPTION + "weight = 0.89\ncensor_scans = 0\n"  # its warm-up is 13 scans
TABLES = ("detections.csv", "plots.csv")
COUNTS = ("cpis", "cells_tested", "detections", "plots", "gaps", "samples_lost", *LOSSES)


@pytest.fixture(scope="module")
def client():
    with connected("local", 2) as ours:
        yield ours


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs the application in this process. Returns its result folder."""
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(name, description, *flags, status=0):
        (tmp_path / "radar.toml").write_text(description)
        common = [tmp_path / "radar.toml", "--backend", "cpu", "--out", tmp_path / name]
        assert main([str(flag) for flag in (*common, "--no-picture", *flags)]) == status
        return tmp_path / name

    return run


def on(client, chunk_cpis):
    return "--cluster", client.scheduler.address, "--chunk-cpis", chunk_cpis


def whole(tmp_path, cpis, name="x", seed=0):
    return scene.record(tmp_path / name, [(0, cpis * scene.PULSES)], seed)


def assert_same_results(got, one):
    for table in TABLES:
        assert (got / table).read_bytes() == (one / table).read_bytes()
    ours, theirs = summary_of(got), summary_of(one)
    assert theirs["plots"] > 0
    assert {key: ours.get(key) for key in COUNTS} == {key: theirs.get(key) for key in COUNTS}


def test_cluster_local_gives_the_files_of_one_machine(run, tmp_path):
    flags = ("--input", scene.record(tmp_path / "x", [(0, 14 * scene.PULSES + 3)]), "--save-maps")
    one, got = run("one", NO_MAP, *flags), tmp_path / "got"
    local = ("--cluster", "local", "--devices", "cpu,cpu", "--chunk-cpis", 3)
    pictured = pytest.importorskip("matplotlib") and got / "range_doppler.png"
    done = program("radar_flowgraph.py", tmp_path / "radar.toml", *flags, *local, "--out", got)
    assert done.returncode == 0, done.stderr
    assert "5 chunks on 2 workers" in done.stdout
    assert_same_results(got, one)
    for name in ("maps.npy", "maps_cpi.npy"):
        np.testing.assert_array_equal(np.load(got / name), np.load(one / name))
    assert pictured.read_bytes().startswith(b"\x89PNG")


def test_blanked_samples_are_counted_without_the_warm_up(client, run, tmp_path):
    described = QUICK_MAP + "[blanker]\n"
    flags = ("--input", path := whole(tmp_path, 12))
    samples = np.memmap(path.with_suffix(".sigmf-data"), np.float32, "r+")
    samples[::5003] = 1e3
    samples.flush()
    got, one = run("got", described, *flags, *on(client, 6)), run("one", described, *flags)
    assert_same_results(got, one)
    for key in ("samples_judged", "samples_blanked", "share_blanked"):
        assert summary_of(got)[key] == summary_of(one)[key] > 0


CLOSE = """
[mti]
remove_mean = true
[cfar]
pfa = 1e-3
[[cfar.ignore]]
range_m = [300, 600]
[pulse_compression]
max_range_m = 1e5
[integration]
cpis = 4
"""


def test_close_range_settings_give_what_one_machine_gives(client, run, tmp_path):
    described = NO_MAP.partition("[mti]")[0] + CLOSE
    flags = ("--input", whole(tmp_path, 18), "--start-cpi", 1)
    assert_same_results(
        run("got", described, *flags, *on(client, 5)), run("one", described, *flags)
    )


def test_waveforms_in_turn_give_what_one_machine_gives(client, run, tmp_path):
    described = NO_MAP.replace(f"= {scene.BANDWIDTH}", f"= [{scene.BANDWIDTH}, 7e6]")
    flags = ("--input", whole(tmp_path, 9))
    assert_same_results(
        run("got", described, *flags, *on(client, 3)), run("one", described, *flags)
    )


@pytest.mark.parametrize("method", ["mvdr", "stap"])
def test_adaptive_beams_give_what_one_machine_gives(client, run, tmp_path, method):
    x, _ = jammed((6, 4, 16, 200), [(25, 40)])
    np.save(tmp_path / "x.npy", x.swapaxes(0, 1).reshape(4, -1, 200))
    described = f"""
        radar = {{sample_rate=1e7, carrier_frequency=3e9, prf=5e3, pulses_per_cpi=16, \
samples_per_pulse=200}}
        waveform = {{duration=1e-6, bandwidth=8e6}}
        beamformer = {{method="{method}", spacing=0.05, angles_deg=[0]}}
        cfar = {{pfa=1e-2}}
    """
    flags = ("--input", tmp_path / "x.npy")
    got, one = run("got", described, *flags, *on(client, 2)), run("one", described, *flags)
    assert_same_results(got, one)


def test_a_local_cluster_listens_only_on_loopback(client):
    this = pytest.importorskip("psutil").Process()
    sockets = [each for process in (this, *this.children()) for each in process.connections()]
    assert {each.laddr.ip for each in sockets if each.status == "LISTEN"} == {"127.0.0.1"}


@pytest.mark.parametrize("part", [(), ("--start-cpi", 3, "--cpis", 9), ("--start-cpi", 7)])
def test_gaps_and_nans_are_counted_once(client, run, tmp_path, part):
    path = scene.record(tmp_path / "x", [(0, 40), (41, 96), (160, 272), (10**9, 10**9 + 75)])
    samples = np.memmap(path.with_suffix(".sigmf-data"), np.float32, "r+")
    samples[3 * scene.SAMPLES * 70] = np.nan
    samples.flush()
    flags = ("--input", path, *part)
    assert_same_results(run("got", NO_MAP, *flags, *on(client, 2)), run("one", NO_MAP, *flags))


@pytest.mark.parametrize("lanes", [2, 4])
def test_a_captures_lost_packets_are_counted_once(client, run, tmp_path, lanes):
    data, packet = ti_scene.capture(lanes, frames=12), ti_scene.PACKET
    for first, end in ((45, 46), (130, 185)):  # over a chunk's first 16 bytes, and over a whole one
        data[first * packet : end * packet] = bytes((end - first) * packet)
    flags = []
    for name, part in (("a.bin", data[:100_001]), ("b.bin", data[100_001:])):
        (tmp_path / name).write_bytes(part)
        flags += ["--input", tmp_path / name]
    description = f'[radar]\nconfig = "{ti_scene.cfg(tmp_path, lanes).name}"'
    one = run("one", description, *flags)
    assert_same_results(run("got", description, *flags, *on(client, 2)), one)
    assert (summary_of(one)["gaps"], summary_of(one)["cpis_dropped"]) == (2, 6)


def test_a_continuous_stream_is_cut_between_its_windows(client, run, tmp_path):
    timing = f"prf = {scene.RATE / 1000.3}\nwindow_delay = 4e-5"
    # The scene's pulses have another period, which is no matter here.
    given = "[input]\ngated = false\noverride_metadata = true\n"
    radar = NO_MAP.replace(f"prf = {scene.PRF}", timing) + given
    flags = ("--input", whole(tmp_path, 12))
    assert_same_results(run("got", radar, *flags, *on(client, 2)), run("one", radar, *flags))


def test_recordings_follow_each_other_and_rows_say_which(client, run, tmp_path):
    paths = [whole(tmp_path, 7, "a"), whole(tmp_path, 5, "b", seed=1)]
    got = run("got", NO_MAP, "--input", paths[0], "--input", paths[1], *on(client, 3))
    alone = [run(path.stem, NO_MAP, "--input", path) for path in paths]
    for table in TABLES:
        parts = [(folder / table).read_text().splitlines() for folder in alone]
        rows = [f"{row},{index}" for index, part in enumerate(parts) for row in part[1:]]
        assert (got / table).read_text().splitlines() == [f"{parts[0][0]},recording", *rows]
    assert [each["cpis"] for each in summary_of(got)["recordings"]] == [7, 5]
    assert summary_of(got)["cpis"] == 12


def test_a_warmed_up_clutter_map_is_that_of_one_run(client, run, tmp_path):
    radar = QUICK_MAP
    flags = ("--input", whole(tmp_path, 36))
    got, one = run("got", radar, *flags, *on(client, 5)), run("one", radar, *flags)
    assert summary_of(got)["warm_up_cpis"] == 13
    assert summary_of(got)["cells_tested"] == summary_of(one)["cells_tested"]
    ours, theirs = (np.loadtxt(f / "detections.csv", delimiter=",", skiprows=1) for f in (got, one))
    np.testing.assert_array_equal(ours[:, :-1], theirs[:, :-1])
    np.testing.assert_allclose(ours[:, -1], theirs[:, -1], atol=0.05)  # snr_db
    first_in_a_chunk = ours[(ours[:, 0] == scene.SLOW_FROM) & (ours[:, 4] == 0)]
    assert scene.SLOW_CELL in first_in_a_chunk[:, 3]


def test_the_warm_up_reaches_back_over_a_gap(client, run, tmp_path):
    radar = QUICK_MAP
    before = scene.SLOW_FROM * scene.PULSES
    flags = ("--input", scene.record(tmp_path / "x", [(0, before), (3 * before, 4 * before)]))
    got, one = run("got", radar, *flags, *on(client, 5)), run("one", radar, *flags)
    ours, theirs = (np.loadtxt(f / "detections.csv", delimiter=",", skiprows=1) for f in (got, one))
    np.testing.assert_array_equal(ours[:, :-1], theirs[:, :-1])
    assert scene.SLOW_CELL in ours[(ours[:, 0] == 3 * scene.SLOW_FROM) & (ours[:, 4] == 0), 3]


@pytest.mark.parametrize(("spoilt", "factor"), [((5, 20), np.nan), ((5, 6), 1e3)])
def test_the_warm_up_makes_up_for_nans_and_outlasts_a_strong_echo(
    client, run, tmp_path, spoilt, factor
):
    path = whole(tmp_path, 24)
    samples = np.memmap(path.with_suffix(".sigmf-data"), np.float32, "r+").reshape(24, -1)
    samples[slice(*spoilt)] *= factor
    samples.flush()
    got = run("got", QUICK_MAP, "--input", path, *on(client, 10))
    assert_same_results(got, run("one", QUICK_MAP, "--input", path))


EXPORTS = ("--json-lines", "--asterix", "--sac", 7, "--sic", 9)
POINTING = '[antenna]\nazimuth_deg = 40\nstart_time = "2024-05-06T07:08:09.25Z"\n'


@pytest.mark.parametrize("radar", [NO_MAP, QUICK_MAP + POINTING], ids=["plain", "warmed up"])
def test_exports_have_the_bytes_of_one_machine(client, run, tmp_path, radar):
    # So low a carrier makes some plots too fast for ASTERIX, and the summaries count those.
    radar = radar.replace("carrier_frequency = 3e9", "carrier_frequency = 5e8")
    flags = ("--input", scene.record(tmp_path / "x", [(0, 300), (340, 480)]), *EXPORTS)
    got, one = run("got", radar, *flags, *on(client, 7)), run("one", radar, *flags)
    assert_same_results(got, one)
    assert summary_of(one)["asterix_too_fast"] > 0
    for name in ("plots.jsonl", "plots.ast"):
        assert (got / name).read_bytes() == (one / name).read_bytes() != b""


def test_exports_of_several_recordings_follow_each_other(client, run, tmp_path):
    paths = [whole(tmp_path, 4, "a"), whole(tmp_path, 3, "b", seed=1)]
    got = run("got", NO_MAP, "--input", paths[0], "--input", paths[1], *EXPORTS, *on(client, 3))
    alone = [run(path.stem, NO_MAP, "--input", path, *EXPORTS) for path in paths]
    assert (got / "plots.ast").read_bytes() == b"".join(
        (f / "plots.ast").read_bytes() for f in alone
    )
    ours, *theirs = (
        [*map(json.loads, (f / "plots.jsonl").read_text().splitlines())] for f in (got, *alone)
    )
    assert ours == [plot | {"recording": n} for n, plots in enumerate(theirs) for plot in plots]


def test_check_says_what_it_does_on_one_machine(client, run, tmp_path, capsys):
    paths = [whole(tmp_path, 4, "a"), whole(tmp_path, 3, "b")]

    def said(*flags):
        assert not run("got", scene.DESCRIPTION, "--check", *flags).exists()
        return capsys.readouterr().out

    first, second = (said("--input", path) for path in paths)
    assert said("--input", paths[0], "--cluster", "local") == first != second
    both = said("--input", paths[0], "--input", paths[1], *on(client, 3))
    assert both == f"{paths[0]}\n{first}\n{paths[1]}\n{second}"


# Runs the program with no way to try a GPU, and then asks the driver for this process's contexts.
NO_CONTEXT = """
import ctypes, sys
from gnuradio import gpuradar
from gnuradio.gpuradar.app.main import main
del gpuradar.pipeline.lanes.why_not_cuda
assert main(sys.argv[1:]) == 0
for device in range(len(gpuradar.cuda_devices())):
    flags, active = ctypes.c_uint(), ctypes.c_int()
    state = ctypes.CDLL("libcuda.so.1").cuDevicePrimaryCtxGetState
    assert (state(device, ctypes.byref(flags), ctypes.byref(active)), active.value) == (0, 0)
"""


def test_a_local_cluster_leaves_the_gpus_to_its_workers(tmp_path, backend):
    (tmp_path / "radar.toml").write_text(scene.DESCRIPTION)
    flags = ["--input", whole(tmp_path, 2), "--cluster", "local", "--out", tmp_path / "got"]
    flags += ["--devices", "cpu"] if backend == "cpu" and gpuradar.cuda_devices() else []
    command = [sys.executable, "-c", NO_CONTEXT, tmp_path / "radar.toml", *flags, "--no-picture"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert summary_of(tmp_path / "got")["backend"] == backend


def test_a_frozen_worker_doesnt_hold_up_ctrl_c(tmp_path):
    psutil = pytest.importorskip("psutil")
    (tmp_path / "radar.toml").write_text(NO_MAP)
    flags = ("--input", whole(tmp_path, 150), "--cluster", "local", "--chunk-cpis", 1)
    flags += ("--backend", "cpu", "--no-picture", "--out", tmp_path)
    command = command_of("radar_flowgraph.py", tmp_path / "radar.toml", *flags)
    # If anything waited for the worker to answer, it would outlast the test.
    patient = os.environ | {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1h"}
    with subprocess.Popen(command, env=patient) as running:
        while running.poll() is None and not (tmp_path / "plots.csv").exists():
            time.sleep(0.01)
        children = psutil.Process(running.pid).children()
        (worker,) = (each for each in children if "spawn_main" in " ".join(each.cmdline()))
        worker.suspend()
        running.send_signal(signal.SIGINT)
        try:
            assert running.wait(PATIENCE) == 0
            assert not worker.is_running()
        finally:
            running.kill()
            with contextlib.suppress(psutil.NoSuchProcess):
                worker.kill()
    assert summary_of(tmp_path)["interrupted"]


def test_a_stop_doesnt_wait_for_a_result_that_never_comes():
    stopped, released = threading.Event(), threading.Event()
    future = SimpleNamespace(done=lambda: True, result=lambda: stopped.set() or released.wait())
    assert list(in_order(SimpleNamespace(nthreads=dict), [0], lambda _: future, stopped)) == []
    released.set()


def test_a_run_over_several_recordings_is_repeated_only_with_them_all(
    client, run, tmp_path, capsys
):
    flags = ("--input", whole(tmp_path, 2), "--input", whole(tmp_path, 2, "y"), *on(client, 5))
    assert main([str(run("got", NO_MAP, *flags) / "summary.json")]) == 2
    assert "over 2 recordings; give each with --input" in capsys.readouterr().err


def test_chunks_need_a_cluster(run, tmp_path, capsys):
    run("got", NO_MAP, "--input", whole(tmp_path, 2), "--chunk-cpis", 1, status=2)
    assert "only with --cluster" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("antenna", "cpis"),
    [
        ({}, 215),
        ({"azimuth_deg": [0, 9, 18], "dwell_cpis": 7}, 215 * 21),
        ({"rpm": 1875}, 2150),
        ({"rpm": 1875, "sectors": 2}, 2150),
        ({"rpm": 1875, "sectors": 20}, 4300),
    ],
)
def test_the_warm_up_gives_every_beam_position_its_scans(antenna, cpis):
    radar = gpuradar.Radar(tomllib.loads(scene.DESCRIPTION) | {"antenna": antenna}, "float32")
    assert warm_up_cpis(radar) == cpis


def test_a_recording_whose_clutter_map_freezes_is_one_chunk(tmp_path):
    radar = tomllib.loads(scene.DESCRIPTION + "freeze_after_scans = 3")
    radar["input"] = {"path": str(whole(tmp_path, 9))}
    assert [chunk.first_cpi for chunk in chunks_of(gpuradar.Radar(radar), 0, 2)] == [0]


def at_each_start(client, action):
    """Has each of our workers call action(chunks that it has started) as it starts one."""

    class Plugin(distributed.WorkerPlugin):
        started = 0

        def transition(self, key, start, finish, **_):
            if finish == "executing":
                self.started += 1
                action(self.started)

    # Newer releases of Dask have renamed it.
    register = getattr(client, "register_plugin", None) or client.register_worker_plugin
    register(Plugin(), name="at_each_start")


def test_a_killed_worker_loses_and_repeats_no_cpi(client, run, tmp_path):
    marker = tmp_path / "killed"

    def die_once(started):
        if started == 3:
            marker.touch(exist_ok=False)  # raises in all but the first to get here
            os.kill(os.getpid(), signal.SIGKILL)

    flags = ("--input", whole(tmp_path, 20))
    at_each_start(client, die_once)
    got = run("got", NO_MAP, *flags, *on(client, 1))
    client.unregister_worker_plugin("at_each_start")
    assert marker.exists()
    assert_same_results(got, run("one", NO_MAP, *flags))


def test_sigterm_leaves_the_chunks_that_were_done(client, run, tmp_path):
    flags, got = ("--input", whole(tmp_path, 150)), tmp_path / "got"
    one = run("one", NO_MAP, *flags)
    flags = (tmp_path / "radar.toml", *flags, *on(client, 1), "--backend", "cpu", "--out", got)
    command = command_of("radar_flowgraph.py", *flags)
    with subprocess.Popen([*command, "--no-picture"]) as running:
        while running.poll() is None and not (got / "plots.csv").exists():
            time.sleep(0.01)
        running.terminate()
    summary = summary_of(got)
    assert (running.returncode, summary["interrupted"]) == (0, True)
    assert 0 < summary["cpis"] < 150
    rows = (one / "plots.csv").read_text().splitlines()[: 1 + summary["plots"]]
    assert (got / "plots.csv").read_text().splitlines() == rows


def test_a_kill_leaves_whole_lines(client, tmp_path):
    (tmp_path / "radar.toml").write_text(NO_MAP)
    flags = ("--input", whole(tmp_path, 150), *on(client, 1), "--backend", "cpu", "--no-picture")
    command = command_of("radar_flowgraph.py", tmp_path / "radar.toml", *flags, "--out", tmp_path)
    plots = tmp_path / "plots.csv"
    with subprocess.Popen(command, stderr=subprocess.PIPE) as running:
        while running.poll() is None and not (plots.exists() and plots.stat().st_size):
            time.sleep(0.01)
        running.send_signal(signal.SIGSTOP)
        os.waitpid(running.pid, os.WUNTRACED)
        running.kill()
    assert {line.count(",") for line in plots.read_text().splitlines()} == {13}


def test_a_chunk_that_fails_ends_the_run_with_those_before_it(client, run, tmp_path, capsys):
    paths = [whole(tmp_path, 6, name) for name in "ab"]
    doomed = paths[1].with_suffix(".sigmf-data")
    at_each_start(client, lambda _: doomed.unlink(missing_ok=True))
    got = run("got", NO_MAP, "--input", paths[0], "--input", paths[1], *on(client, 3), status=1)
    client.unregister_worker_plugin("at_each_start")
    assert "chunk 3 of 4 failed" in capsys.readouterr().err
    assert summary_of(got)["cpis"] == 6


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--split", "range"), "--split range doesn't apply"),
        (("--chunk-cpis", 0), "must be 1 or more"),
        (("--devices", "cpu"), "only to --cluster local"),
    ],
)
def test_flags_that_dont_suit_a_cluster_are_refused(client, run, capsys, flags, words):
    run("got", NO_MAP, "--cluster", client.scheduler.address, *flags, status=2)
    assert words in capsys.readouterr().err


def test_a_simulation_is_refused(run, capsys):
    run("got", NO_MAP + "[simulation]\n", "--cluster", "local", status=2)
    assert "needs recordings in files" in capsys.readouterr().err


def test_a_scheduler_that_isnt_there_is_one_message(run, tmp_path, capsys):
    dask = pytest.importorskip("dask")
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "200ms"}):
        deaf.bind(("127.0.0.1", 0))
        flags = ("--cluster", f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
        assert not run("got", NO_MAP, "--input", whole(tmp_path, 1), *flags, status=2).exists()
    assert "can't be reached" in capsys.readouterr().err


def test_without_dask_the_flag_says_what_to_install(run, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    run("got", NO_MAP, "--cluster", "local", status=2)
    assert "install python3-distributed" in capsys.readouterr().err
