# SPDX-License-Identifier: GPL-3.0-or-later
"""Simulates targets, saves their chips, trains a small model, and runs it on scenes that it has
never seen. It leaves model.onnx and live.toml in the folder that it is given."""

import argparse
import csv
import json
from contextlib import redirect_stdout
from io import StringIO
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio.gpuradar.app.main import main as radar_flowgraph
from numpy.typing import NDArray
from onnx_file import perceptron
from scenes import CLASSES, write_scene

ROWS, CELLS, HIDDEN = 15, 5, (48, 24)
FIRST_TEST_SEED = 1_000_000
RECOGNITION = f'[recognition]\nmodel = "model.onnx"\nclasses = {json.dumps(CLASSES)}\n'

Layers = list[tuple[NDArray[Any], NDArray[Any]]]


def bodies(folder: Path, seed: int, cpis: int, more: str = "") -> list[dict[str, Any]]:
    """Runs a scene. Returns the plots of its targets' bodies, each with its chip and its truth."""
    description, out = folder / "live.toml", folder / "run"
    kinds = write_scene(description, seed, cpis, more)
    flags = ["--out", str(out), "--force", "--no-picture", "--save-chips", f"{ROWS},{CELLS}"]
    with redirect_stdout(StringIO()):
        if status := radar_flowgraph([str(description), *flags]):
            raise SystemExit(status)
    plots, truth = (
        csv.DictReader((out / name).read_text().splitlines())
        for name in ("plots.csv", "chips_truth.csv")
    )
    return [
        plot | true | {"chip": chip, "kind": kinds[int(true["target"])]}
        for plot, true, chip in zip(plots, truth, np.load(out / "chips.npy"), strict=True)
        if true["is_body"] == "1"
    ]


def trained(chips: NDArray[Any], labels: NDArray[Any], steps: int) -> Layers:
    """A perceptron, by Adam on the cross-entropy."""
    random, batch = np.random.default_rng(0), 128
    # Each class is as likely with Doppler or range reversed.
    chips = np.concatenate([chips[..., ::a, ::b] for a in (1, -1) for b in (1, -1)])
    inputs, labels = chips.reshape(len(chips), -1), np.tile(labels, 4)
    mean, spread = inputs.mean(0), inputs.std()
    inputs = (inputs - mean) / spread
    sizes = (inputs.shape[1], *HIDDEN, len(CLASSES))
    values = []  # each layer's weights, and then its biases
    for wide, narrow in pairwise(sizes):
        values += [random.normal(0, (2 / wide) ** 0.5, (wide, narrow)), np.zeros(narrow)]
    values = [each.astype(np.float32) for each in values]
    drifts, powers = ([np.zeros_like(each) for each in values] for _ in range(2))
    for step in range(1, steps + 1):
        chosen = random.integers(len(inputs), size=batch)
        given = [inputs[chosen]]
        for weights, biases in zip(values[:-2:2], values[1:-2:2], strict=True):
            given.append(np.maximum(given[-1] @ weights + biases, 0))
        logits = given[-1] @ values[-2] + values[-1]
        error = np.exp(logits - logits.max(1, keepdims=True))
        error /= error.sum(1, keepdims=True)
        error[np.arange(batch), labels[chosen]] -= 1
        slopes: list[NDArray[Any]] = []
        for layer, weights in zip(given[::-1], values[-2::-2], strict=True):
            slopes[:0] = layer.T @ error / batch + 1e-3 * weights, error.mean(0)
            error = error @ weights.T * (layer > 0)
        rate = 3e-3 * (1 - step / steps) * (1 - 0.999**step) ** 0.5 / (1 - 0.9**step)
        for value, slope, drift, power in zip(values, slopes, drifts, powers, strict=True):
            drift += 0.1 * (slope - drift)
            power += 0.001 * (slope**2 - power)
            value -= rate * drift / (np.sqrt(power) + 1e-8)
    # The model is given chips as they are, so its first layer takes in their scaling.
    values[:2] = values[0] / spread, values[1] - mean @ values[0] / spread
    return list(zip(values[::2], values[1::2], strict=True))


def main() -> None:
    flags = argparse.ArgumentParser(description=__doc__)
    flags.add_argument("folder", type=Path)
    flags.add_argument("--scenes", type=int, default=120, help="to train on")
    flags.add_argument("--test-scenes", type=int, default=30)
    flags.add_argument("--steps", type=int, default=6000)
    given = flags.parse_args()
    if min(given.scenes, given.test_scenes, given.steps) < 1:
        flags.error("--scenes, --test-scenes and --steps must be 1 or more")
    given.folder.mkdir(parents=True, exist_ok=True)

    seen = [plot for seed in range(given.scenes) for plot in bodies(given.folder, seed, 12)]
    chips = np.array([plot["chip"] for plot in seen])
    layers = trained(chips, np.array([CLASSES.index(p["kind"]) for p in seen]), given.steps)
    (given.folder / "model.onnx").write_bytes(perceptron(["plots", 1, ROWS, CELLS], layers))
    print(f"Trained on {len(chips)} chips")

    seeds = range(FIRST_TEST_SEED, FIRST_TEST_SEED + given.test_scenes)
    tried = [plot for seed in seeds for plot in bodies(given.folder, seed, 4, RECOGNITION)]
    tried = [plot for plot in tried if float(plot["true_snr_db"]) >= 20]
    print(f"{'True class':<12}" + "".join(f"{name:>10}" for name in CLASSES))
    for kind in CLASSES:
        said = [plot["class"] for plot in tried if plot["kind"] == kind]
        print(f"{kind:<12}" + "".join(f"{said.count(name):>10}" for name in CLASSES))
    right = np.mean([plot["class"] == plot["kind"] for plot in tried])
    print(f"Right in {100 * right:.1f}% of {len(tried)} plots at 20 dB and over")


if __name__ == "__main__":
    main()
