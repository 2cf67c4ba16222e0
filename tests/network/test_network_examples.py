# SPDX-License-Identifier: GPL-3.0-or-later
"""The capture and processor examples, as two programs."""

import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
from flowgraphs import EXAMPLES, PATIENCE, compile_example, environment, read_csv, run_example
from gnuradio import gpuradar
from gnuradio.gpuradar import companion

yaml = pytest.importorskip("yaml")
pytest.importorskip("zmq")

NAMES = ("network_capture", "network_processor")


@pytest.mark.parametrize("name", NAMES)
def test_the_examples_default_to_loopback(name):
    blocks = yaml.safe_load((EXAMPLES / f"{name}.grc").read_text())["blocks"]
    (address,) = (block for block in blocks if block["name"] == "address")
    assert address["parameters"]["value"] == "tcp://127.0.0.1:5555"


def start(name, folder, *flags):
    command = [sys.executable, folder / f"{name}.py", *flags]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return subprocess.Popen(command, cwd=folder, env=environment(folder), **pipes)


@pytest.mark.slow
def test_the_pair_meets_on_localhost_and_a_frozen_sender_is_an_error(tmp_path):
    compile_example("network_capture", tmp_path)
    script = compile_example("network_processor", tmp_path)
    script.write_text(script.read_text().replace("address, 10)", "address, 2)"))  # the timeout
    with socket.create_server(("127.0.0.1", 0)) as free:
        link = ("--address", f"tcp://localhost:{free.getsockname()[1]}")
    pair = capture, processor = [start(name, tmp_path, *link) for name in NAMES]
    try:
        while not len(read_csv(tmp_path / "plots.csv")):
            assert capture.poll() is processor.poll() is None
            time.sleep(0.05)
        capture.send_signal(signal.SIGSTOP)
        assert "has been silent for 2 s" in processor.communicate(timeout=PATIENCE)[0]
        assert processor.returncode == 1
    finally:
        for each in pair:
            each.kill()
            each.communicate()


@pytest.mark.slow
def test_the_pair_gives_the_plots_of_one_host(tmp_path):
    expected = gpuradar.process(companion.DEMO).plots
    last = expected["cpi"][-1]
    link = ("--address", "ipc://link")  # in the test's own folder, so no port has to be free
    command = [sys.executable, compile_example("network_capture", tmp_path), *link]
    with subprocess.Popen(command, cwd=tmp_path, env=environment(tmp_path)) as capture:
        try:
            plots = run_example("network_processor", tmp_path, *link, until_cpi=last + 1)
        finally:
            capture.kill()
    plots = plots[plots["cpi"] <= last]
    assert len(plots) == len(expected) > 72
    for column in ("cpi", "time_s", "range_m", "range_rate_mps", "azimuth_deg", "elevation_deg"):
        np.testing.assert_allclose(plots[column], expected[column], atol=2e-3)
