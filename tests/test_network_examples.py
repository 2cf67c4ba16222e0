# SPDX-License-Identifier: GPL-3.0-or-later
"""The capture and processor examples, as two programs."""

import subprocess
import sys

import numpy as np
import pytest
from flowgraphs import EXAMPLES, compile_example, environment, run_example
from gnuradio import gpuradar
from gnuradio.gpuradar import companion

yaml = pytest.importorskip("yaml")


@pytest.mark.parametrize("name", ["network_capture", "network_processor"])
def test_the_examples_default_to_loopback(name):
    blocks = yaml.safe_load((EXAMPLES / f"{name}.grc").read_text())["blocks"]
    (address,) = (block for block in blocks if block["name"] == "address")
    assert address["parameters"]["value"] == "tcp://127.0.0.1:5555"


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
