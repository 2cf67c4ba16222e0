# SPDX-License-Identifier: GPL-3.0-or-later
"""The manual's descriptions, snippets and commands run, shortened and on loopback."""

import contextlib
import re
import shlex
import socket
import subprocess
import sys
import time

import pytest
from flowgraphs import PATIENCE, environment, read_csv, run_in
from formats import summary_of
from gnuradio import gpuradar
from harness import ROOT, program
from manual import PAGES, call_of, commands_with, fenced, shell_lines
from manual_samples import check_description, check_snippet, furnished, parsed
from mock_radar import uhd_environment

# Added to a program's arguments.
BRIEF = {
    "radar_flowgraph.py": ["--cpis", 2, "--no-picture"],
    "radar_predict.py": ["--trials", 2],
    "radar_calibrate.py": [],
    "radar_soak.py": ["--seconds", 0, "--cpis", 500, "--restarts", 3],
    "radar_detection_curves.py": ["--every", 3, "--runs", 1],
    "radar_benchmark.py": ["--seconds", 0.01, "--peer-python", sys.executable, "latency"],
}


def each_sample(language):
    samples = {f"{p.stem}-{n}": text for p in PAGES for n, text in enumerate(fenced(p, language))}
    return pytest.mark.parametrize("sample", samples.values(), ids=list(samples))


@pytest.fixture
def folder(tmp_path):
    return furnished(tmp_path, ROOT)


@each_sample("toml")
def test_a_description_is_accepted_and_processes_its_recording(sample, folder, monkeypatch):
    check_description(sample, folder, monkeypatch)


@each_sample("python")
def test_a_python_snippet_runs(sample, folder):
    check_snippet(sample, folder)


def on_this_machine(flag, argument):
    """With the CPU in place of any GPU that isn't here."""
    gpus = len(gpuradar.cuda_devices())
    if flag == "--devices":
        return re.sub(r"\d+", lambda gpu: gpu[0] if int(gpu[0]) < gpus else "cpu", argument)
    return "cpu" if argument == "cuda" and not gpus else argument


def calls_of(page):
    """Of our programs, but for the demo and those that need a server."""
    calls = filter(None, (call_of(line) for line in shell_lines(page) if "HOST" not in line))
    return [(name, arguments) for name, arguments in calls if arguments and name in BRIEF]


@pytest.mark.parametrize("page", [*filter(calls_of, PAGES)], ids=lambda page: page.stem)
def test_a_pages_commands_run_in_turn_on_its_description(page, folder):
    for sample in fenced(page, "toml")[:1]:
        (folder / "radar.toml").write_text(sample)
    for sample in fenced(page, "python"):
        if ".tofile(" in sample:  # it makes the page's capture
            check_snippet(sample, folder)
    variables = uhd_environment() if "usrp" in parsed((folder / "radar.toml").read_text()) else None
    for name, arguments in calls_of(page):
        if "--cluster" in arguments:
            pytest.importorskip("distributed")
        arguments = [*map(on_this_machine, ["", *arguments], arguments), *BRIEF[name]]
        done = program(name, *arguments, cwd=folder, env=variables)
        assert done.returncode == 0, f"{name} {arguments}: {done.stderr}"


def command_of(line):
    return ["env", *shlex.split(line.removeprefix("./run exec ").partition(" &")[0], comments=True)]


@contextlib.contextmanager
def running(folder, line):
    with subprocess.Popen(command_of(line), cwd=folder, env=environment(folder)) as process:
        try:
            yield
        finally:
            process.terminate()
            try:
                process.wait(PATIENCE)
            finally:
                process.kill()


def wait_for_plots(folder):
    deadline = time.monotonic() + PATIENCE
    while not len(plots := read_csv(folder / "plots.csv")):
        assert time.monotonic() < deadline, "no plot came"
        time.sleep(0.1)
    return plots


@pytest.mark.slow
def test_dasks_own_programs_make_a_cluster_that_processes_a_recording(folder):
    pytest.importorskip("distributed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    scheduler, worker, processor = (
        line.replace("HOST", "127.0.0.1").replace("8786", str(port)).replace("/archive/", "")
        for line in commands_with("dask scheduler")
    )
    on_loopback = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
    with (
        running(folder, f"{scheduler} --port {port} {on_loopback}"),
        running(folder, f"{worker} {on_loopback}"),
    ):
        run_in(folder, *command_of(f"{processor} --out results --no-picture"))
    summary = summary_of(folder / "results")
    assert (summary["cpis"], summary["chunks"], summary["lanes"]) == (2, 1, 1)


@pytest.mark.slow
def test_an_example_compiles_and_writes_plots_with_no_editor(folder):
    pytest.importorskip("gnuradio.grc")
    compiler, script = commands_with("grcc examples/fmcw.grc")
    run_in(folder, *command_of(compiler))
    with running(folder, script):
        assert wait_for_plots(folder)["range_m"].min() > 0


@pytest.mark.slow
def test_the_link_compiles_and_writes_plots(folder):
    pytest.importorskip("gnuradio.grc")
    compiler, *scripts = commands_with("network_capture.grc")
    run_in(folder, *command_of(compiler))
    capture, processor = (line.replace(".py", ".py --address ipc://link") for line in scripts)
    # The sender stops first, as the manual asks.
    with running(folder, processor), running(folder, capture):
        assert wait_for_plots(folder)["range_m"].min() > 0
