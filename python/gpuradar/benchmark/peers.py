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


def run_script(
    python: str, script: str, recipes: list[Any], arrays: dict[str, Any], *arguments: str
) -> Any:
    """What a script beside this file makes of the recipes, and of the arrays by their names."""
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        (folder / "recipes.pickle").write_bytes(pickle.dumps(recipes))
        for name, array in arrays.items():
            np.save(folder / f"{name}.npy", array)
        command = [python, str(Path(__file__).with_name(script)), temporary, *arguments]
        if subprocess.run(command, stdout=sys.stderr).returncode != 0:
            raise RuntimeError(f"the peers failed in {python}; give --peer-python, or --no-peers")
        return json.loads((folder / "results.json").read_text())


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
    arrays = {workload.name: workload.data for workload in workloads}
    recipes = [recipe(workload) for workload in workloads]
    results = run_script(python, "peer_chains.py", recipes, arrays, str(device), *names)
    by_name = {workload.name: workload for workload in workloads}
    for result in results:
        by_name[result["workload"]].check(result["peer"], map(tuple, result["found"]))
    return {(result["peer"], result["workload"]): result["seconds"] for result in results}
