# SPDX-License-Identifier: GPL-3.0-or-later
"""Stands a temporary root in for "/". Nothing here looks at where the files have landed."""

import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from formats import table
from gnuradio import gr
from harness import ROOT
from manual import commands_with


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def python_searches():
    """The folders that this Python searches by itself, or would if they existed."""
    code = "import site; print(*site.getsitepackages(), sep='\\n')"
    return [Path(line) for line in output_of(sys.executable, "-I", "-c", code).splitlines()]


def under(root, path):
    return root / Path(path).relative_to("/")


def users_environment(root, prefix):
    """With the folders that Python and GRC search by themselves moved under `root`. For a prefix
    that they don't search, it is what the manual has the user set."""
    ours = ("PYTHONPATH", "GRC_BLOCKS_PATH", "LD_LIBRARY_PATH", "GPURADAR_BUILD")
    clean = {name: value for name, value in os.environ.items() if name not in ours}
    checkout = (str(ROOT / "apps"), f"{os.environ.get('GPURADAR_BUILD')}/bin")
    clean["PATH"] = ":".join(each for each in os.get_exec_path() if each not in checkout)
    if not any(folder.is_relative_to(prefix) for folder in python_searches()):
        script = "\n".join([*commands_with("export GRC_BLOCKS_PATH="), "env -0"])
        listed = output_of("sh", "-c", script, env=clean | {"prefix": str(under(root, prefix))})
        return dict(each.split("=", 1) for each in listed.split("\0") if each)
    blocks = gr.prefs().get_string("grc", "global_blocks_path", "").split(":")
    return clean | {
        "PATH": f"{under(root, prefix)}/bin:{clean['PATH']}",
        "PYTHONPATH": ":".join(str(under(root, folder)) for folder in python_searches()),
        "GRC_BLOCKS_PATH": ":".join(str(under(root, folder)) for folder in blocks if folder),
    }


def use_the_programs(run, prefix, folder):
    """Takes the installed airport radar to tracks, to a prediction and into GRC, in `folder`."""
    airport = prefix / "share/gnuradio/examples/gpuradar/airport.toml"
    run("radar_flowgraph.py", airport, "--cpis", "1600", "--no-picture", "--out", "airport")
    run("radar_track.py", airport, "--input", "airport/targets.csv", "--out", "again")
    assert all(len(table(folder / each / "tracks.csv")) for each in ("airport", "again"))
    asked = ("--rcs", "1", "--ranges", "25000", "--speeds", "100", "--trials", "10")
    assert "losses" in run("radar_predict.py", airport, *asked, "--out", "reach").lower()
    run("radar_flowgraph.py", airport, "--grc", "airport.grc")
    if find_spec("gnuradio.grc"):  # a grcc on the PATH may be another GNU Radio's
        run("grcc", "-o", ".", "airport.grc")
        assert any("gpuradar.receiver(" in each.read_text() for each in folder.glob("*.py"))
