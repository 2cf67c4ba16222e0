# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_flowgraph.py as a user meets it: stopping it, repeating it, and what it shows."""

import fcntl
import os
import re
import resource
import signal
import struct
import termios
import time

import numpy as np
import pytest
from child_program import ENDLESS, started, wait_for_cpi
from gnuradio import gpuradar
from harness import Bench, noise, program, pulses_of
from small_recording import (
    CPIS,
    CUBE,
    STREAMS,
    Outcome,
    run_program,
    stored,
    write_cube,
    write_description,
)

PIPED = {"input": {"path": "-", "format": "sc16"}}


def assert_whole_lines(folder):
    for name, commas in (("detections.csv", 9), ("plots.csv", 13)):
        text = (folder / name).read_text()
        assert text.endswith("\n")
        assert {line.count(",") for line in text.splitlines()} == {commas}


@pytest.mark.parametrize("stopper", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_every_finished_cpi_in_files_that_parse(tmp_path, stopper):
    with started(write_description(tmp_path, **ENDLESS), "--save-maps") as child:
        wait_for_cpi(child, tmp_path, 3)
        child.send_signal(stopper)
        assert (child.wait(60), child.stderr.read().count(b"error")) == (0, 0)
    done = Outcome(0, tmp_path / "out")
    summary, cpis = done.summary, list(range(done.summary["cpis"]))
    assert summary["interrupted"] and len(cpis) > 3
    assert (len(done.table()), len(done.table("plots.csv"))) == (
        summary["detections"],
        summary["plots"],
    )
    assert np.load(done.folder / "maps_cpi.npy").tolist() == cpis
    assert len(np.load(done.folder / "maps.npy", mmap_mode="r")) == len(cpis)


@pytest.mark.parametrize(("stopper", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_finished_cpis_are_on_disk_while_a_pipe_is_silent(tmp_path, stopper, status):
    expected = run_program(write_cube(tmp_path, CUBE[0]), out=tmp_path / "plain").lines()
    with started(write_description(tmp_path, **PIPED)) as child:
        child.stdin.write(stored(STREAMS[0]).tobytes())
        child.stdin.flush()
        wait_for_cpi(child, tmp_path, CPIS - 1)
        while Outcome(0, tmp_path / "out").lines() != expected:
            time.sleep(0.02)
        child.send_signal(stopper)
        assert (child.wait(60), child.stderr.read()) == (status, b"")
    assert_whole_lines(tmp_path / "out")
    assert Outcome(0, tmp_path / "out").lines() == expected


@pytest.mark.parametrize(
    ("flags", "name"), [((), "detections.csv"), (("--save-maps",), "maps.npy")]
)
def test_a_full_disk_is_exit_1_with_one_message_and_whole_files(tmp_path, flags, name):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))

    with started(write_description(tmp_path, **ENDLESS), *flags, preexec_fn=limit_files) as child:
        said = b"".join(child.communicate(timeout=60)).decode()
    assert (child.returncode, said.count("error")) == (1, 1), said
    assert f"can't write {tmp_path / 'out' / name}" in said
    assert_whole_lines(tmp_path / "out")
    assert name in Outcome(1, tmp_path / "out").summary["faults"][0]
    if flags:
        assert len(np.load(tmp_path / "out" / name)) == 200_000 // (16 * 97 * 4)


def test_a_long_run_on_a_terminal_shows_its_progress(tmp_path):
    screen, terminal = os.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
    description = write_description(tmp_path, simulation={"cpis": 10**9})
    with started(description, stderr=terminal):
        os.close(terminal)
        shown = b""
        while b"CPI/s" not in shown:
            shown += os.read(screen, 1000)
    os.close(screen)
    assert re.search(rb"\d+/1000000000", shown)


def test_no_picture_imports_no_matplotlib_and_a_clean_run_warns_of_nothing(tmp_path):
    flags = ("--no-picture", "--backend", "cpu")
    timed = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = program("radar_flowgraph.py", write_cube(tmp_path), *flags, env=timed, cwd=tmp_path)
    assert done.returncode == 0
    assert "numpy" in done.stderr and "matplotlib" not in done.stderr
    assert all(line.startswith("import time:") for line in done.stderr.splitlines())
    (dated,) = tmp_path.glob("radar-results-*")
    assert {path.name for path in dated.iterdir()} == {
        "detections.csv",
        "plots.csv",
        "summary.json",
    }


@pytest.mark.parametrize("pulses", [1, 16])
def test_the_picture_is_drawn_for_a_map_and_for_a_single_profile(tmp_path, pulses):
    image = pytest.importorskip("matplotlib.image")
    done = run_program(
        write_cube(tmp_path, radar={"pulses_per_cpi": pulses}, cfar={"pfa": 0.05}), picture=True
    )
    under_the_legend = image.imread(done.folder / "range_doppler.png")[40:, :, :3]
    assert (np.abs(under_the_legend - [1, 0, 0]).sum(axis=2) < 0.1).any()


@pytest.mark.parametrize(("spoilt", "shown"), [([], 5), ([0], 5), ([1, 2, 3, 4, 5], 0)])
def test_the_probe_ends_on_the_last_map_and_shows_none_with_a_nan(
    transport, small_rings, spoilt, shown
):
    maps = np.abs(noise((6, 2, 8, 30))) ** 2
    maps[spoilt, 1, :, 7] = np.nan
    probe = gpuradar.map_probe(pulses_of(maps).as_map(), 8, 15, interval=1e6, backend=transport)
    bench = Bench()
    bench.feed(maps, probe)
    bench.run()
    assert probe.frame().cpi == shown
    assert np.array_equal(probe.frame().power, maps[shown].reshape(2, 8, 15, 2).max(axis=3))


def test_a_run_is_repeated_from_its_summary(tmp_path, backend):
    stages = {"mti": {"pulses": 2}, "antenna": {"azimuth_deg": 30}, "clutter_map": {}}
    first = run_program(write_cube(tmp_path, **stages), "--start-cpi", 1, backend=backend)
    again = run_program(first.folder / "summary.json", out=tmp_path / "again", backend=backend)
    assert (first.summary["version"], first.summary["format_version"]) == (gpuradar.__version__, 1)
    assert again.summary | {"seconds": 0} == first.summary | {"seconds": 0}
    for name in ("detections.csv", "plots.csv"):
        assert (again.folder / name).read_text() == (first.folder / name).read_text()
    assert set(again.table()["cpi"]) == {1, 2, 3}


def test_cpis_ends_an_endless_simulation(tmp_path):
    assert run_program(write_description(tmp_path, **ENDLESS), "--cpis", 5).summary["cpis"] == 5


def test_check_prints_what_a_description_implies_and_writes_nothing(tmp_path, capfd):
    done = run_program(write_cube(tmp_path), "--check")
    said = dict(re.findall(r"^(.*?)  +(.*)$", capfd.readouterr().out, re.M))

    def first_number(name):
        return float(re.search(r"[\d.]+", said[name])[0])

    c = gpuradar.speed_of_light
    expected = {
        "Range resolution": c / (2 * 8e6),
        "Unambiguous range": c / (2 * 50e3),
        "Speed resolution": c / 3e9 / 2 * 50e3 / 16,
        "Unambiguous speed": c / 3e9 / 4 * 50e3,
        "False alarms": 1e-3 * 2 * 97 * 50e3,
        "Data rate": 2 * 128 * 50e3 / 1e6,
        "CPIs": CPIS,
    }
    assert {name: first_number(name) for name in expected} == pytest.approx(expected, rel=1e-5)
    assert "102.4 MB/s" in said["Data rate"] and "MiB (host)" in said["Memory"]
    assert (done.status, done.folder.exists()) == (0, False)


def test_check_gives_a_measured_chirp_the_resolution_of_its_sweep(tmp_path, capfd):
    np.save(tmp_path / "pulse.npy", np.exp(1j * np.pi * 0.1 / 85 * np.arange(-42, 43) ** 2))
    measured = {"kind": "file", "path": "pulse.npy", "duration": None, "bandwidth": None}
    assert run_program(write_cube(tmp_path, waveform=measured), "--check").status == 0
    metres = capfd.readouterr().out.partition("Range resolution")[2].split()[0]
    assert float(metres) == pytest.approx(150, rel=0.05)  # of 1 MHz
