# SPDX-License-Identifier: GPL-3.0-or-later
"""MatX's radar example as a peer. Its sizes are fixed, and it prints a time but no detections."""

import os
import re
import subprocess
from pathlib import Path

from .workloads import WIDE

SIZES = {
    "numChannels": WIDE.channels,
    "numPulses": WIDE.pulses,
    "numNumSamples": WIDE.samples,
    "waveformLength": WIDE.replica,
}


def seconds_for_cpi(program: Path, device: int) -> float:
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    card = visible.split(",")[device] if visible else str(device)
    settings = os.environ | {"CUDA_VISIBLE_DEVICES": card}
    done = subprocess.run([program.absolute()], env=settings, capture_output=True, text=True)
    stated = {name: int(n) for name, n in re.findall(r"^(\w+): (\d+)$", done.stdout, re.MULTILINE)}
    taken = re.search(r"Pipeline finished in ([\d.]+)ms", done.stdout)
    if done.returncode or not taken or stated.get("Iterations", 0) < 2:
        raise RuntimeError(f"{program} gave no time, as simple_radar_pipeline would: {done.stderr}")
    if not SIZES.items() <= stated.items():
        raise RuntimeError(f"{program} was built for {stated}, but wide needs {SIZES}")
    return float(taken[1]) / 1e3 / (stated["Iterations"] - 1)  # its clock starts after the first
