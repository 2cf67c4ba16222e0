# SPDX-License-Identifier: GPL-3.0-or-later
"""Adaptive beams in other libraries. A script that imports nothing of this module.

    peer_beams.py FOLDER DEVICE

Each peer trains in float64 on the snapshots that this module takes, and forms the beams' samples.
PyTorch leaves out the cells that stand out once, where this module does so twice, and CuPy never.
"""

import json
import pickle
import sys
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from peer_chains import Recipe, median_seconds

Timing = tuple[float, Any]  # seconds a CPI, and the last CPI's weights with the entries last


def cancelled(x: Any) -> Any:
    """MVDR's eight pulses, each behind a three-pulse canceller."""
    first, second, third = (x[..., later :: x.shape[-2] // 8, :] for later in range(3))
    return first + third - 2 * second


def pytorch(recipe: Recipe, data: Any, device: int) -> Timing:
    import torch

    torch.cuda.set_device(device)
    is_stap, (elements, rows, cells) = recipe["is_stap"], data.shape[1:]
    batch = 8 if is_stap else 64
    x = torch.from_numpy(np.resize(data, (batch, *data.shape[1:]))).cuda()
    steering = torch.tensor(recipe["steering"], device="cuda")
    size = len(steering)
    identity = torch.eye(size, dtype=torch.complex128, device="cuda")
    neighbours = (torch.arange(rows)[:, None] + torch.arange(-1, 2)).remainder(rows).cuda()

    def run() -> Any:
        if is_stap:
            entries = x.transpose(1, 2)[:, neighbours].reshape(-1, size, cells)
            snapshots = entries.to(torch.complex128)
        else:
            entries = x.reshape(batch, elements, -1)
            snapshots = cancelled(x).to(torch.complex128).flatten(2)
        factor = torch.linalg.cholesky_ex(snapshots @ snapshots.mH)[0]
        whitened = torch.linalg.solve_triangular(factor, identity, upper=False) @ snapshots
        powers = torch.linalg.vector_norm(whitened.reshape(len(factor), -1, cells), dim=1) ** 2
        kept = powers <= recipe["outlier"] * powers.median(1, keepdim=True)[0]
        snapshots.unflatten(2, (-1, cells)).mul_(kept[:, None, None])
        covariance = snapshots @ snapshots.mH
        pivots = torch.linalg.cholesky_ex(covariance)[0].diagonal(dim1=1, dim2=2).real ** 2
        loading = recipe["loading"] * pivots.kthvalue(size // 4 + 1)[0][:, None, None]
        factor = torch.linalg.cholesky_ex(covariance + loading * identity)[0]
        inverse = torch.linalg.solve_triangular(factor, identity, upper=False)
        weights = inverse.mH @ (inverse @ steering)
        weights *= (1 / (steering.conj() * weights).sum(1, keepdim=True)).real
        beams = weights.mH.to(torch.complex64) @ entries
        return weights.mT, beams.abs().square_() if is_stap else beams

    seconds = median_seconds(run, torch.cuda.synchronize, 3) / batch
    return seconds, run()[0][-(rows if is_stap else 1) :].cpu().numpy()


def cupy_signal(recipe: Recipe, data: Any, device: int) -> Timing:
    """Its mvdr takes one covariance and one beam at a time."""
    import cupy
    import cupyx.signal

    cupy.cuda.Device(device).use()
    x, steering = cupy.asarray(data[-1]), cupy.asarray(recipe["steering"].T.copy())
    elements, rows, cells = x.shape
    neighbours = cupy.asarray((np.arange(rows)[:, None] + np.arange(-1, 2)) % rows)

    def adapt(snapshots: Any, entries: Any) -> Any:
        exact = snapshots.astype("complex128")
        covariance = exact @ exact.conj().T
        found = [cupyx.signal.mvdr(covariance, beam, calc_cov=False) for beam in steering]
        weights = cupy.stack(found)
        return weights, weights.conj().astype("complex64") @ entries

    def run() -> list[Any]:
        if not recipe["is_stap"]:
            return [adapt(cancelled(x).reshape(elements, -1), x.reshape(elements, -1))]
        by_row = x.transpose(1, 0, 2)[neighbours].reshape(rows, -1, cells)
        return [adapt(entries, entries) for entries in by_row]

    seconds = median_seconds(run, cupy.cuda.Device().synchronize, 2)
    return seconds, np.array([weights.get() for weights, _ in run()])


PEERS = {"PyTorch": ("torch", pytorch), "cupyx.signal.mvdr": ("cupy", cupy_signal)}


def measure(folder: Path, device: int) -> Iterator[dict[str, Any]]:
    for name, (module, peer) in PEERS.items():
        if find_spec(module) is None:
            print(f"{name} isn't installed in {sys.executable}")
            continue
        for recipe in pickle.loads((folder / "recipes.pickle").read_bytes()):
            seconds, weights = peer(recipe, np.load(folder / f"{recipe['name']}.npy"), device)
            parts = [weights.real.tolist(), weights.imag.tolist()]
            yield {"peer": name, "case": recipe["name"], "seconds": seconds, "weights": parts}


if __name__ == "__main__":
    results = list(measure(Path(sys.argv[1]), int(sys.argv[2])))
    (Path(sys.argv[1]) / "results.json").write_text(json.dumps(results))
