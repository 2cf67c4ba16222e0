# SPDX-License-Identifier: GPL-3.0-or-later
"""The manual's samples, the flowgraphs and the C++ program of 1.0.0 still run as they are.

The archive is `git archive 7ddf0f9` of those files, and never changes.
"""

import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from flowgraphs import compile_example, run_example, run_in
from harness import ROOT
from manual import call_of, fenced, shell_lines
from manual_samples import check_description, check_snippet, furnished
from mock_radar import uhd_environment
from surface import PROGRAMS, parser_of


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(Path(__file__).with_name("release-1.0.0.tar.xz")) as archive:
        archive.extractall(folder)
    return folder


def samples(release, language):
    found = [text for page in sorted(release.rglob("*.md")) for text in fenced(page, language)]
    assert found
    return found


def test_its_descriptions_process_their_recordings(release, tmp_path, monkeypatch):
    folder = furnished(tmp_path, release)
    for sample in samples(release, "toml"):
        check_description(sample, folder, monkeypatch)


def test_its_python_snippets_run(release, tmp_path):
    folder = furnished(tmp_path, release)
    for sample in samples(release, "python"):
        check_snippet(sample, folder)


def test_the_programs_take_its_commands(release):
    calls = [call_of(line) for page in release.rglob("*.md") for line in shell_lines(page)]
    ours = [call for call in calls if call and call[0] in PROGRAMS]
    assert len(ours) > 10
    for name, arguments in ours:
        parser_of(name).parse_args(arguments)


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    [
        *("fmcw", "real_if_monopulse", "replay", "search_radar", "stage_by_stage"),
        *("steered_array", "stock_and_python"),
    ],
)
def test_its_flowgraph_gives_plots(release, tmp_path, name):
    pytest.importorskip("pyqtgraph")
    assert len(run_example(name, tmp_path, until_cpi=3, examples=release / "examples")) > 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "name",
    ["network_capture", "network_processor", "usrp_loopback_calibration", "usrp_pulse_doppler"],
)
def test_its_flowgraph_that_needs_a_peer_is_built(release, tmp_path, monkeypatch, name):
    pytest.importorskip("pyqtgraph")
    address = "ipc://link"
    if name.startswith("usrp"):
        monkeypatch.setenv("UHD_MODULE_PATH", uhd_environment()["UHD_MODULE_PATH"])
        address = "type=mock"
    compile_example(name, tmp_path, release / "examples")
    script = f"from PyQt5 import Qt; qt = Qt.QApplication([]); from {name} import {name}; "
    script += f"graph = {name}(address='{address}'); print('built', flush=True); "
    assert "built" in run_in(tmp_path, sys.executable, "-c", script + "import os; os._exit(0)")


@pytest.mark.slow
def test_its_cpp_program_finds_its_target(release, build_folder, tmp_path):
    library = build_folder / "lib"
    asked = ["pkg-config", "--cflags", "--libs", "gnuradio-runtime", "spdlog"]
    flags = subprocess.check_output(asked, text=True).split()
    ours = [f"-I{ROOT / 'include'}", f"-L{library}", f"-Wl,-rpath,{library}", "-lgnuradio-gpuradar"]
    run_in(tmp_path, "c++", "-std=c++17", release / "tests/consumer/find_target.cc", *ours, *flags)
    assert run_in(tmp_path, "./a.out").count("plot ") == 4
