# SPDX-License-Identifier: GPL-3.0-or-later
"""Terminals that hang up or know only ASCII, readers that leave, and names that aren't UTF-8."""

import os
import signal
import subprocess

import numpy as np
import pytest
import surface
from child_program import ENDLESS, started, wait_for_cpi
from gnuradio import gpuradar
from harness import Bench, command_of, pulses_of
from small_recording import CPIS, STREAMS, Outcome, run_program, write_description, write_sigmf

LATIN = os.fsdecode(b"\xe9t\xe9")
SCENE = {"simulation": {"cpis": 2}}
BUFFERED = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}


def finished(name, *flags, stdout=subprocess.PIPE, **settings):
    command, env = command_of(name, *flags), BUFFERED | settings
    return subprocess.run(command, stdout=stdout, stderr=subprocess.PIPE, env=env, timeout=300)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_a_hangup_stops_a_run_whose_terminal_is_gone(tmp_path):
    screen, terminal = os.openpty()
    with started(write_description(tmp_path, **ENDLESS), stdout=terminal, stderr=terminal) as child:
        os.close(terminal)
        wait_for_cpi(child, tmp_path, 3)
        os.close(screen)
        child.send_signal(signal.SIGHUP)
        assert child.wait(60) == 0
    done = Outcome(0, tmp_path / "out")
    assert done.summary["interrupted"] and len(done.table()) == done.summary["detections"]


def test_a_run_under_nohup_outlives_a_hangup(tmp_path):
    def nohup():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)

    description = write_description(tmp_path, input={"path": "-", "format": "fc32"})
    with started(description, preexec_fn=nohup) as child:
        child.stdin.write(STREAMS[0].tobytes())
        child.stdin.flush()
        wait_for_cpi(child, tmp_path, CPIS - 1)
        child.send_signal(signal.SIGHUP)
        child.communicate(STREAMS[0].tobytes(), timeout=60)
    summary = Outcome(0, tmp_path / "out").summary
    assert (child.returncode, summary["interrupted"], summary["cpis"]) == (0, False, 2 * CPIS)


def test_an_ascii_terminal_gets_the_results_and_the_picture(tmp_path):
    flags = (write_description(tmp_path, **SCENE), "--backend", "cpu", "--out", tmp_path / "été")
    done = finished("radar_flowgraph.py", *flags, PYTHONIOENCODING="ascii")
    assert (done.returncode, done.stderr) == (0, b"") and b"The results are in" in done.stdout
    assert (tmp_path / "été/range_doppler.png").exists()


def test_a_closed_standard_output_costs_no_result(tmp_path, closed_pipe):
    flags = (write_description(tmp_path, **SCENE), "--backend", "cpu", "--out", tmp_path)
    done = finished("radar_flowgraph.py", *flags, stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (0, b"")
    assert (tmp_path / "range_doppler.png").exists()


@pytest.mark.parametrize("name", surface.PROGRAMS)
def test_no_program_minds_a_closed_standard_output(name, closed_pipe):
    done = finished(name, "--help", stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_standard_output_on_a_full_disk_is_told_at_the_end(tmp_path):
    flags = (write_description(tmp_path, **SCENE), "--backend", "cpu", "--out", tmp_path)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = finished("radar_flowgraph.py", *flags, "--no-picture", stdout=full)
    assert done.stderr == b"error: can't write standard output: No space left on device\n"
    assert (done.returncode, Outcome(1, tmp_path).summary["cpis"]) == (1, 2)


def test_names_need_not_be_utf_8(tmp_path):
    (folder := tmp_path / LATIN).mkdir()
    recording = write_sigmf(folder / LATIN, STREAMS[0])
    description = write_description(folder).rename(folder / f"{LATIN}.toml")
    flags = ("--input", recording, "--save-maps", "--json-lines", "--asterix")
    first = run_program(description, *flags, picture=True)
    assert (first.status, first.summary["cpis"]) == (0, CPIS)
    assert first.summary["description"]["input"]["path"] == [str(recording)]
    again = run_program(first.folder / "summary.json", out=tmp_path / "again")
    assert again.lines() == first.lines()


def test_a_blocks_errors_keep_such_a_name(tmp_path):
    x, bench = np.ones((1, 1, 4, 8), np.complex64), Bench()
    with pytest.raises(OSError, match=f"can't open .*{LATIN}"):
        gpuradar.sigmf_sink(pulses_of(x), str(tmp_path / LATIN / "a"), "fc32")
    (tmp_path / LATIN).touch()
    source = gpuradar.file_source([[gpuradar.extent(str(tmp_path / LATIN), 0, 8)]], 8, 1e6)
    bench.tap(source)
    bench.graph.run()
    (fault,) = gpuradar.take_faults()
    assert f"can't read {tmp_path / LATIN}" in fault
