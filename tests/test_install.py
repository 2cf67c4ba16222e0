# SPDX-License-Identifier: GPL-3.0-or-later
"""The build, installed under a temporary root and used with no path into the checkout."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from harness import ROOT

pytestmark = pytest.mark.slow


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(build_folder, tmp_path_factory):
    if not shutil.which("cmake") or not (build_folder / "cmake_install.cmake").exists():
        pytest.skip("installing needs CMake and its build folder")
    root = tmp_path_factory.mktemp("installed")
    # Naming the component spares the manifest of a real installation, which uninstalling reads.
    install = ["cmake", "--install", build_folder, "--component", "Unspecified"]
    output_of(*install, env=os.environ | {"DESTDIR": str(root)})
    return next(root.rglob("bin/radar_flowgraph.py")).parents[1]


@pytest.fixture
def as_user(prefix, tmp_path):
    """Runs a command with only the installed files on its paths."""
    paths = {
        "HOME": str(tmp_path),
        "PATH": f"{prefix / 'bin'}:{os.environ['PATH']}",
        "PYTHONPATH": str(next(prefix.rglob("gpuradar_python*.so")).parents[2]),
        "GRC_BLOCKS_PATH": str(prefix / "share/gnuradio/grc/blocks"),
        "QT_QPA_PLATFORM": "offscreen",
    }
    return lambda *command: output_of(*command, env=os.environ | paths, cwd=tmp_path)


def test_the_package_and_its_library_load_from_the_prefix(as_user, prefix):
    code = "from gnuradio import gpuradar; print(open('/proc/self/maps').read(), gpuradar.__file__)"
    words = as_user("python3", "-c", code).split()
    ours = {Path(word) for word in words if "gpuradar" in "".join(Path(word).parts[-2:])}
    assert {path.name.split(".")[0] for path in ours} == {
        "__init__",
        "gpuradar_python",
        "libgnuradio-gpuradar",
    }
    assert all(path.is_relative_to(prefix.resolve()) for path in ours)


def test_every_file_of_the_package_is_installed(prefix):
    source, installed = ROOT / "python/gpuradar", next(prefix.rglob("gpuradar_python*.so")).parent
    files = [path.relative_to(source) for path in source.rglob("*") if path.is_file()]
    needed = [path for path in files if path.suffix not in (".cc", ".h", ".pyc", ".txt")]
    assert [path for path in needed if not (installed / path).exists()] == []


def test_the_installed_processor_runs_the_demo(as_user, tmp_path):
    as_user("radar_flowgraph.py", "--out", "results", "--no-picture")
    summary = json.loads((tmp_path / "results/summary.json").read_text())
    assert summary["cpis"] > 0 and summary["detections"] > 0


@pytest.mark.parametrize("program", sorted(path.name for path in ROOT.glob("apps/*.py")))
def test_each_installed_program_starts(as_user, program):
    assert "usage:" in as_user(program, "--help")


def test_an_installed_example_compiles_with_the_installed_blocks(as_user, prefix, tmp_path):
    pytest.importorskip("gnuradio.grc")  # a grcc on the PATH may be another GNU Radio's
    as_user("grcc", "-o", ".", prefix / "share/gnuradio/examples/gpuradar/search_radar.grc")
    assert "gpuradar.receiver(" in (tmp_path / "search_radar.py").read_text()


def test_a_cpp_program_builds_against_the_package_and_finds_its_target(as_user, prefix):
    source = ROOT / "tests/consumer"
    as_user("cmake", "-S", source, "-B", ".", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    as_user("cmake", "--build", ".")
    lines = as_user("./find_target").splitlines()
    cpi, range_m, rate = np.loadtxt([s[5:] for s in lines if s.startswith("plot ")], unpack=True)
    assert cpi.tolist() == [0, 1, 2, 3]
    assert range_m == pytest.approx(3000, abs=7.5)  # half a cell
    assert rate == pytest.approx(40, abs=2)  # half a bin
