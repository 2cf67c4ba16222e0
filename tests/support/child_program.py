# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_flowgraph.py as a child process that a test can signal."""

import re
import subprocess
import time
from contextlib import contextmanager

from harness import command_of

ENDLESS = {"simulation": {"cpis": 0}, "cfar": {"pfa": 0.01}}


@contextmanager
def started(description, *flags, **options):
    out = description.parent / "out"
    command = command_of("radar_flowgraph.py", description, "--out", out)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | options
    with subprocess.Popen([*command, "--backend", "cpu", "--no-picture", *flags], **pipes) as child:
        try:
            yield child
        finally:
            child.kill()


def wait_for_cpi(child, folder, cpi):
    path = folder / "out" / "plots.csv"
    while not (path.exists() and re.search(f"^{cpi},", path.read_text(), re.M)):
        assert child.poll() is None
        time.sleep(0.02)
