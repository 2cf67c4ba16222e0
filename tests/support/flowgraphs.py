# SPDX-License-Identifier: GPL-3.0-or-later
"""Compiles GRC flowgraphs with grcc, and runs the scripts as a user would."""

import os
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from formats import table
from harness import ROOT

EXAMPLES = ROOT / "examples"
PATIENCE = 50  # seconds


def environment(folder):
    """With a home that is new in each test session, because GRC caches block definitions there.

    `folder` is a test's tmp_path.
    """
    (folder.parent / "home").mkdir(exist_ok=True)
    home = {"HOME": str(folder.parent / "home"), "XDG_CACHE_HOME": str(folder / ".cache")}
    return os.environ | home | {"QT_QPA_PLATFORM": "offscreen"}


def run_in(folder, *command):
    """Runs a command that must succeed, and returns what it printed."""
    done = subprocess.run(
        command,
        cwd=folder,
        env=environment(folder),
        capture_output=True,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def compile_example(name, folder, examples=EXAMPLES):
    """The script of examples/<name>.grc, whose ID must be its name too."""
    pytest.importorskip("gnuradio.grc")  # a grcc on the PATH may be another GNU Radio's
    run_in(folder, "grcc", "-o", str(folder), str(examples / f"{name}.grc"))
    return folder / f"{name}.py"


def read_csv(path):
    """A result file's whole lines, as a structured array."""
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    if len(lines) < 2:
        return np.empty(0, [("cpi", float)])
    return table(lines)


def run_example(name, folder, *flags, until_cpi=None, examples=EXAMPLES):
    """Compiles and runs an example that has a plots_file parameter, and returns its plots.

    One that doesn't end by itself is stopped when it has a plot in CPI `until_cpi` or later.
    """
    plots, log = folder / "plots.csv", folder / "log.txt"
    command = [
        sys.executable,
        compile_example(name, folder, examples),
        "--plots-file",
        plots,
        *flags,
    ]
    with log.open("w") as output:
        script = subprocess.Popen(
            command, cwd=folder, env=environment(folder), stdout=output, stderr=output
        )
    try:
        deadline = time.monotonic() + PATIENCE
        while until_cpi is not None and script.poll() is None:
            assert time.monotonic() < deadline, f"CPI {until_cpi} never came: {log.read_text()}"
            if (read_csv(plots)["cpi"] >= until_cpi).any():
                script.send_signal(signal.SIGTERM)
                break
            time.sleep(0.1)
        assert script.wait(PATIENCE) == 0, log.read_text()
    finally:
        script.kill()
    assert "Traceback" not in log.read_text(), log.read_text()
    return read_csv(plots)


def plots_of(plots, range_m, range_rate_mps, metres, speed):
    """The plots within `metres` and `speed` of a target that was at `range_m` at time 0."""
    near = abs(plots["range_m"] - range_m - range_rate_mps * plots["time_s"]) < metres
    return plots[near & (abs(plots["range_rate_mps"] - range_rate_mps) < speed)]
