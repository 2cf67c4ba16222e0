# SPDX-License-Identifier: GPL-3.0-or-later
"""Gives other libraries the same data and filters, in a Python that may be another."""

import json
import pickle
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from .workloads import IF_FREQUENCY, Workload

SCRIPT = Path(__file__).with_name("peer_chains.py")


def recipe(workload: Workload) -> dict[str, Any]:
    """All that a peer needs to compute what this module does, in plain Python values."""
    pulses = workload.layout()
    stages = workload.stages(pulses, backend="cpu")
    maps = stages["mtd"].output_layout()
    return {
        "name": workload.name,
        "filter": maps.range.filter,
        "fft_window": maps.range.fft_window,
        "ddc": maps.range.ddc,
        "decimation": workload.decimation,
        "if_turns": IF_FREQUENCY / pulses.sample_rate,
        "searched": workload.searched,
        "canceller": maps.doppler.canceller,
        "window": maps.doppler.window,
        "bins": workload.bins,
        "kind": workload.kind,
        "pfa": workload.pfa,
        "cfar": workload.window,
        "multipliers": [stages["cfar"].multiplier(r, maps.cells // 2) for r in range(maps.rows)],
    }


def times(
    python: str, workloads: list[Workload], names: list[str], device: int
) -> dict[tuple[str, str], float]:
    """Seconds a CPI by peer and workload, for those of the named peers that are installed."""
    if not names:
        return {}
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "recipes.pickle").write_bytes(pickle.dumps([recipe(w) for w in workloads]))
        for workload in workloads:
            np.save(folder / f"{workload.name}.npy", workload.data)
        done = subprocess.run([python, SCRIPT, folder, str(device), *names], stdout=sys.stderr)
        if done.returncode != 0:
            raise RuntimeError(f"the peers failed in {python}; give --peer-python, or --no-peers")
        results = json.loads((folder / "results.json").read_text())
    by_name = {workload.name: workload for workload in workloads}
    for result in results:
        by_name[result["workload"]].check(result["peer"], map(tuple, result["found"]))
    return {(result["peer"], result["workload"]): result["seconds"] for result in results}
