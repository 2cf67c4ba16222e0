# SPDX-License-Identifier: GPL-3.0-or-later
"""The build, installed under a temporary root and used with no path into the checkout."""

import json
import os
import py_compile
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from gnuradio import gr
from harness import ROOT
from installs import output_of, python_searches, use_the_programs, users_environment

pytestmark = pytest.mark.slow


def install(build_folder, root):
    if not shutil.which("cmake") or not (build_folder / "cmake_install.cmake").exists():
        pytest.skip("installing needs CMake and its build folder")
    # Naming the component spares the manifest of a real installation, which uninstalling reads.
    command = ["cmake", "--install", build_folder, "--component", "Unspecified"]
    return output_of(*command, env=os.environ | {"DESTDIR": str(root)})


@pytest.fixture(scope="module")
def root(build_folder, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    install(build_folder, folder)
    return folder


@pytest.fixture(scope="module")
def prefix(root):
    return next(root.rglob("bin/radar_flowgraph.py")).parents[1]


@pytest.fixture
def as_user(root, prefix, tmp_path):
    """Runs a command with only the installed files on its paths."""
    environment = users_environment(root, "/" / prefix.relative_to(root))
    environment |= {"HOME": str(tmp_path), "QT_QPA_PLATFORM": "offscreen"}
    return lambda *command: output_of(*command, env=environment, cwd=tmp_path)


def test_under_gnu_radios_prefix_the_package_goes_where_python_looks(build_folder, tmp_path):
    """That is the .deb's prefix. CMake's file API tells the place without a build."""
    query = tmp_path / ".cmake/api/v1/query/codemodel-v2"
    query.parent.mkdir(parents=True)
    query.touch()
    options = ["-G", "Ninja", "-DENABLE_CUDA=OFF", f"-DCMAKE_INSTALL_PREFIX={gr.prefix()}"]
    output_of("cmake", "-S", ROOT, "-B", tmp_path, *options)
    (reply,) = tmp_path.glob(".cmake/api/v1/reply/target-gpuradar_python-*")
    (place,) = json.loads(reply.read_text())["install"]["destinations"]
    assert Path(gr.prefix(), place["path"]).parents[1] in python_searches()


def test_uninstalling_leaves_nothing_to_import_and_spares_other_modules(build_folder, tmp_path):
    root = tmp_path / "root"
    install(build_folder, root)
    files = [path for path in root.rglob("*") if not path.is_dir()]
    manifest = "".join(f"/{path.relative_to(root)}\n" for path in files)
    (tmp_path / "install_manifest.txt").write_text(manifest)
    package = next(root.rglob("gpuradar_python*.so")).parent
    py_compile.compile(package / "reports.py")
    neighbour = package.with_name("other.py")
    neighbour.touch()
    script = ROOT / "cmake/Uninstall.cmake"
    output_of("cmake", "-P", script, cwd=tmp_path, env=os.environ | {"DESTDIR": str(root)})
    assert [path for path in root.rglob("*") if not path.is_dir()] == [neighbour]
    assert not package.exists()


def test_the_package_and_its_library_load_from_the_prefix(as_user, prefix):
    code = "from gnuradio import gpuradar; print(open('/proc/self/maps').read(), gpuradar.__file__)"
    words = as_user(sys.executable, "-c", code).split()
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


def test_the_installed_programs_do_their_work(as_user, prefix, tmp_path):
    use_the_programs(as_user, prefix, tmp_path)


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
    as_user("cmake", "--build", ".", "--target", "find_target")
    lines = as_user("./find_target").splitlines()
    cpi, range_m, rate = np.loadtxt([s[5:] for s in lines if s.startswith("plot ")], unpack=True)
    assert cpi.tolist() == [0, 1, 2, 3]
    assert range_m == pytest.approx(3000, abs=7.5)  # half a cell
    assert rate == pytest.approx(40, abs=2)  # half a bin


def test_a_stage_builds_against_the_package_and_does_its_work(as_user, prefix, tmp_path, backend):
    source, places = ROOT / "tests/consumer", f"-DCMAKE_PREFIX_PATH={prefix}"
    cuda = ["-DWITH_CUDA=ON", "-DCMAKE_CUDA_ARCHITECTURES=native"] if backend == "cuda" else []
    as_user("cmake", "-S", source, "-B", ".", "-G", "Ninja", places, *cuda)
    as_user("cmake", "--build", ".", "--target", "limit_pulses")
    for each in ("cuda",) if cuda else ("cpu", "cpu_staged"):
        as_user("./limit_pulses", each)
        before, behind = (np.load(tmp_path / f"{n}.npy").view("f4") for n in ("before", "behind"))
        assert before.shape == (20, 2, 16, 200) and 0.1 < np.mean(before != behind) < 0.9
        assert np.array_equal(behind, before.clip(-0.002, 0.002))
