# SPDX-License-Identifier: GPL-3.0-or-later
"""Random scenes of aircraft, birds and drones. All three have the same ranges, speeds and
strengths, so only their moving parts tell them apart."""

import json
from pathlib import Path
from typing import Any

import numpy as np

CLASSES = ("aircraft", "bird", "drone")
TARGETS, APART_M = 24, 600.0

RADAR = """\
[radar]
sample_rate = 5e6
carrier_frequency = 1.3e9
prf = 300             # so low that all of a rotor's Doppler folds into a chip
pulses_per_cpi = 16
samples_per_pulse = 560

[waveform]
duration = 4e-6
bandwidth = 4e6

[pulse_compression]
window = "rect"

[cfar]
pfa = 1e-7
"""


def _moving_parts(kind: str, random: np.random.Generator) -> dict[str, Any]:
    """The simulator has no wings that beat, so a slow rotor of two blades stands in for them."""
    if kind == "aircraft":
        return {}
    rps, length = ((7, 12), (0.12, 0.18)) if kind == "bird" else ((55, 100), (0.08, 0.18))
    return {
        "rotor_rps": random.uniform(*rps, 1 if kind == "bird" else 4).round(2).tolist(),
        "blade_length_m": round(random.uniform(*length), 3),
        "blades_db": round(random.uniform(-5, 0), 1),
    }


def write_scene(path: Path, seed: int, cpis: int, more: str = "") -> list[str]:
    """Writes a description, with `more` sections. Returns each target's class."""
    random = np.random.default_rng(seed)
    kinds = random.permutation(np.resize(CLASSES, TARGETS)).tolist()
    lines = []
    for number, kind in enumerate(kinds):
        target = {
            "range_m": round(900 + APART_M * (number + random.uniform(0, 0.3)), 1),
            "range_rate_mps": round(random.uniform(-60, 60), 2),
            "snr_db": round(random.uniform(17, 40), 1),
        } | _moving_parts(kind, random)
        keys = ", ".join(f"{key} = {json.dumps(value)}" for key, value in target.items())
        lines.append(f"    {{ {keys} }},  # {kind}\n")
    simulation = f"[simulation]\nseed = {seed}\ncpis = {cpis}\ntargets = [\n{''.join(lines)}]\n"
    path.write_text("\n".join([RADAR, more, simulation]))
    return kinds
