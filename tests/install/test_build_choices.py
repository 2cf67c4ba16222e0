# SPDX-License-Identifier: GPL-3.0-or-later
"""What is built for which toolkit and cards. Scripts stand in for nvcc and nvidia-smi."""

import os
import shutil
import subprocess

import pytest
from harness import ROOT

pytestmark = pytest.mark.skipif(not shutil.which("cmake"), reason="needs CMake")

# What "nvcc --list-gpu-arch" lists, in its order.
KNOWN = {
    "11.5": "35 37 50 52 53 60 61 62 70 72 75 80 86 87",
    "12.2": "50 52 53 60 61 62 70 72 75 80 86 87 89 90",
    "13.0": "75 80 86 87 88 89 90 100 110 103 120 121",
}
USUAL = "75-real;80-real;90"


def write_script(path, text):
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)


def machine_with(folder, release, cards):
    """The environment of a machine with that toolkit. With no cards, nvidia-smi fails."""
    write_script(
        folder / "nvcc",
        f"""case $1 in
        --version) echo "Cuda compilation tools, release {release}, V{release}.88" ;;
        --list-gpu-arch) printf 'compute_%s\\n' {KNOWN[release]} ;;
        *) exit 1 ;;
        esac""",
    )
    failure = "echo 'Failed to initialize NVML: library version 535.104'; exit 18"
    write_script(folder / "nvidia-smi", f"printf '%s\\n' {cards}" if cards else failure)
    kept = {name: value for name, value in os.environ.items() if not name.startswith("CUDA")}
    return kept | {"PATH": f"{folder}:{os.environ['PATH']}"}


def choice(folder, release, cards, wanted="native", processor="x86_64"):
    """The architectures, and what the user is told."""
    script = folder / "choose.cmake"
    script.write_text(f"""
        cmake_minimum_required(VERSION 3.22)
        set(CMAKE_SYSTEM_PROCESSOR {processor})
        include("{ROOT}/cmake/CudaChoice.cmake")
        gpuradar_choose_architectures(chosen nvcc "{wanted}")
        message(STATUS "${{chosen}}")""")
    machine = machine_with(folder, release, cards)
    done = subprocess.run(["cmake", "-P", script], env=machine, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.removeprefix("--").strip(), done.stderr


@pytest.mark.parametrize(
    ("release", "cards", "chosen", "told"),
    [
        ("12.2", "8.7", "87-real", ""),
        ("13.0", "12.0", "120-real", ""),
        ("13.0", "8.6 9.0 8.6", "86-real;90-real", ""),
        ("13.0", "", USUAL, ""),
        ("13.0", "[N/A]", USUAL, ""),
        ("11.5", "8.6", "", "is of CUDA 11.5, and the CUDA back end needs 12 or later"),
        ("13.0", "6.1", "", "is sm_61, and the CUDA back end needs sm_75 or later"),
        ("12.2", "6.1 8.9", "89-real", "is sm_61"),
        ("12.2", "12.0", "90-virtual", "is sm_120, which is newer than nvcc"),
        ("13.0", "11.1", "110-virtual", "the PTX of 110"),
    ],
)
def test_a_machines_own_cards_get_what_the_toolkit_can_give(tmp_path, release, cards, chosen, told):
    architectures, said = choice(tmp_path, release, cards)
    assert architectures == chosen
    assert told in said if told else not said


@pytest.mark.parametrize(
    ("wanted", "processor", "chosen"),
    [
        ("", "x86_64", USUAL),
        ("", "aarch64", "75-real;80-real;87-real;90"),
        ("86;90-real", "aarch64", "86;90-real"),
    ],
)
def test_other_builds_ignore_the_machines_cards(tmp_path, wanted, processor, chosen):
    assert choice(tmp_path, "12.2", "6.1", wanted, processor) == (chosen, "")


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("ninja"), reason="needs Ninja")
def test_run_builds_for_the_cpu_says_why_once_and_notices_a_new_toolkit(tmp_path):
    build = tmp_path / "build"
    # ./run names the folder only to build. CMake's own calls go through.
    write_script(tmp_path / "ninja", f'[ "$1" = -C ] || exec "{shutil.which("ninja")}" "$@"')
    write_script(tmp_path / "dpkg-query", "shift 3; printf 'installed %s\\n' \"$@\"")

    def said_with(release, cards):
        machine = machine_with(tmp_path, release, cards) | {"GPURADAR_BUILD": str(build)}
        command = [ROOT / "run", "exec", "true"]
        done = subprocess.run(command, env=machine, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stderr

    said = said_with("11.5", "6.1")
    assert "CUDA 11.5" in said and "only the CPU back end" in said
    assert "device/cuda/absent.cc" in (build / "compile_commands.json").read_text()
    assert said_with("11.5", "6.1") == ""
    said = said_with("13.0", "6.1")
    assert "sm_61" in said and "only the CPU back end" in said
