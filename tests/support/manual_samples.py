# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a manual's descriptions and snippets, among the files that it takes its reader to have."""

import re
import socket
import subprocess
import sys
import wave
from pathlib import Path

import numpy as np
from formats import tomllib
from gnuradio import gpuradar
from harness import CARRIER, noise
from manual import fenced
from small_recording import stored, write_sigmf

# A fragment of GRC's may name the blocks around it, as a Variable does.
VARIABLES = """
from gnuradio import gpuradar
pulses = gpuradar.layout.pulses(10e6, 5000, 128, 1024)
"""


def parsed(sample):
    tables = tomllib.loads(sample)
    assert tables.get("usrp", {}).get("address", "type=mock").split(",")[0] == "type=mock"
    return tables


def furnished(tmp_path, root):
    samples = noise((2 * 128 * 1024,)) / 8
    for name in ("capture", "monday", "tuesday"):
        write_sigmf(tmp_path / name, samples, [{"sample_start": 0, "frequency": CARRIER}])
    stored(samples).tofile(tmp_path / "capture.bin")
    with wave.open(str(tmp_path / "capture.wav"), "wb") as file:
        file.setparams((1, 2, 44100, 0, "NONE", ""))
        file.writeframes(stored(samples[:8192]).tobytes())
    np.save(tmp_path / "cube.npy", samples.reshape(-1, 1024))
    (tmp_path / "radar.toml").write_text(fenced(root / "docs/description.md", "toml")[0])
    (tmp_path / "examples").symlink_to(root / "examples")
    (tmp_path / "docs").mkdir()
    return tmp_path


def check_description(sample, folder, monkeypatch):
    tables = parsed(sample)
    monkeypatch.chdir(folder)
    if "radar" not in tables:
        whole = parsed(Path("radar.toml").read_text())
        tables = {name: whole[name] for name in ("radar", "waveform")} | tables
    described = gpuradar.load_description(tables)
    if described.usrp:  # run by its page's commands
        return
    if not (described.input or described.simulation):
        described = described.with_input("capture.sigmf-meta")
    assert gpuradar.process(described, backend="cpu").summary["cpis"] > 0


def check_snippet(sample, folder):
    with socket.socket(type=socket.SOCK_DGRAM) as tracker:
        tracker.bind(("127.0.0.1", 0))
        sample = re.sub(r'(?<="127\.0\.0\.1", )"\d+"', f'"{tracker.getsockname()[1]}"', sample)
        script = sample if "import " in sample else VARIABLES + sample
        done = subprocess.run(
            [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, timeout=120
        )
    assert done.returncode == 0, done.stderr
