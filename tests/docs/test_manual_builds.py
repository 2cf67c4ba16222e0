# SPDX-License-Identifier: GPL-3.0-or-later
"""The manual's CMake and .deb commands, in a clone of the last commit. Each is a whole build."""

import os
import shutil
import subprocess
from functools import partial

import pytest
from formats import summary_of
from harness import ROOT
from installs import output_of, under, use_the_programs, users_environment
from manual import commands_with

pytestmark = [
    pytest.mark.skipif(
        not os.environ.get("GPURADAR_TEST_BUILDS"),
        reason="set GPURADAR_TEST_BUILDS=1 to build the module anew, twice",
    ),
    pytest.mark.timeout(3600),
]


def installed_by(lines, folder):
    """The root that the lines install into, in place of the system's. The clone is then gone."""
    clone, root = folder / "clone", folder / "root"
    subprocess.run(["git", "clone", "-q", ROOT.as_uri(), clone], check=True)
    for line in lines:
        line = line.replace("sudo cmake", f"DESTDIR={root} cmake")
        if line.endswith(".deb"):
            line = f"dpkg-deb --extract {line.split()[-1]} {root}"
        if not line.startswith("sudo"):
            subprocess.run(line, shell=True, cwd=clone, check=True)
    shutil.rmtree(clone)
    return root


@pytest.mark.parametrize(
    ("build", "prefix"), [("build-install", "/usr/local"), ("build-deb", "/usr")]
)
def test_what_the_commands_install_does_its_work_with_the_clone_gone(tmp_path, build, prefix):
    root = installed_by(commands_with(f"-B {build}"), tmp_path)
    environment = users_environment(root, prefix)
    run = partial(output_of, cwd=tmp_path, env=environment | {"HOME": str(tmp_path)})
    run("radar_flowgraph.py", "--out", "results")
    assert summary_of(tmp_path / "results")["plots"] > 0
    use_the_programs(run, under(root, prefix), tmp_path)
