# SPDX-License-Identifier: GPL-3.0-or-later
"""The workloads in other libraries. A script that imports nothing of this module.

    peer_chains.py FOLDER DEVICE PEER...

Each peer stops at a mask of detections in its own memory, and leaves the ends of range untested,
so it does a little less than this module. Arrays are [CPI, channel, row, cell].
"""

import json
import pickle
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

Recipe = dict[str, Any]
Timing = tuple[float, Any]  # seconds a CPI, and the last CPI's mask with bin 0 in row 0


def median_seconds(run: Callable[[], Any], finish: Callable[[], Any], calls: int) -> float:
    spans = []
    for _ in range(8):
        began = time.perf_counter()
        for _ in range(calls):
            run()
        finish()
        spans.append((time.perf_counter() - began) / calls)
    return statistics.median(spans[1:])


def noise_gains(recipe: Recipe) -> Any:
    """Of each Doppler row, as a column."""
    turns = np.outer(np.arange(recipe["bins"]), np.arange(len(recipe["window"]))) / recipe["bins"]
    rows = np.exp(-2j * np.pi * turns) * recipe["window"]
    return np.array([[np.sum(abs(np.convolve(row, recipe["canceller"])) ** 2)] for row in rows])


def multipliers(recipe: Recipe) -> Any:
    return np.fft.ifftshift(recipe["multipliers"])[:, None]


def cancel(recipe: Recipe, y: Any) -> Any:
    taps, left = recipe["canceller"], len(recipe["window"])
    return y if len(taps) == 1 else sum(tap * y[:, :, i : i + left] for i, tap in enumerate(taps))


def on_gpu(values: Any) -> Any:
    import torch

    kind = torch.complex64 if np.iscomplexobj(values) else torch.float32
    return torch.tensor(np.asarray(values), dtype=kind, device="cuda")


def torch_ddc(recipe: Recipe, samples: int) -> Callable[[Any], Any]:
    """Mix, low-pass and decimate, as one compiled sum over band-pass taps."""
    import torch

    decimation, half = recipe["decimation"], len(recipe["ddc"]) // 2
    turn = -2j * np.pi * recipe["if_turns"]
    taps = (2 * np.array(recipe["ddc"]) * np.exp(turn * np.arange(-half, half + 1))).tolist()
    mixer = torch.view_as_real(on_gpu(np.exp(turn * decimation * np.arange(samples))))

    def branches(x: Any) -> Any:
        padded = torch.nn.functional.pad(x.float(), (half, half + -2 * half % decimation))
        return padded.unflatten(-1, (-1, decimation)).transpose(-1, -2).contiguous()

    def low_pass(x: Any) -> Any:
        under = [x[..., i % decimation, i // decimation :][..., :samples] for i in range(len(taps))]
        real = sum(tap.real * each for tap, each in zip(taps, under, strict=True))
        imag = sum(tap.imag * each for tap, each in zip(taps, under, strict=True))
        c, s = mixer[:, 0], mixer[:, 1]
        return torch.stack((real * c - imag * s, real * s + imag * c), -1)

    first, second = (torch.compile(step, dynamic=False) for step in (branches, low_pass))
    return lambda x: torch.view_as_complex(second(first(x)))


def torch_spectra(recipe: Recipe, samples: int, shortcut: bool) -> Callable[[Any], Any]:
    """From the input to the spectra of the compressed pulses."""
    import torch
    from scipy.fft import next_fast_len

    decimation, length = recipe["decimation"], 1024 * next_fast_len(-(-samples // 1024))
    spectrum = np.conj(np.fft.fft(recipe["filter"], length))
    if not shortcut:
        baseband, h = torch_ddc(recipe, samples) if decimation else lambda x: x, on_gpu(spectrum)
        return lambda x: torch.fft.fft(baseband(x), length) * h

    # Not the same DDC: the IF must fall on a bin, and the filter wraps around the window's ends.
    taps, size = np.array(recipe["ddc"]), length * decimation
    low_pass = np.fft.fft(np.roll(np.pad(taps, (0, size - len(taps))), -(len(taps) // 2)))
    offsets = np.fft.fftfreq(length, 1 / length).astype(int)
    band = (offsets + round(recipe["if_turns"] * size)) % size
    mirrored = bool((band > size // 2).mean() > 0.5)
    picked = torch.tensor(size - band if mirrored else band, device="cuda")
    both = torch.view_as_real(on_gpu(spectrum * low_pass[offsets]))

    @torch.compile(dynamic=False)
    def filter_band(z: Any) -> Any:
        real, imag = z[..., picked, 0], z[..., picked, 1] * (-1 if mirrored else 1)
        c, s = both[:, 0], both[:, 1]
        return torch.stack((real * c - imag * s, real * s + imag * c), -1)

    return lambda x: torch.view_as_complex(
        filter_band(torch.view_as_real(torch.fft.rfft(x.float(), size)))
    )


def torch_profiles(recipe: Recipe, x: Any, shortcut: bool) -> tuple[Callable[[], Any], int]:
    """From the input to range profiles, and their cells."""
    import torch

    if not recipe["fft_window"]:
        samples = x.shape[-1] // (recipe["decimation"] or 1)
        cells = samples - len(recipe["filter"]) + 1
        spectra = torch_spectra(recipe, samples, shortcut)
        return lambda: torch.fft.ifft(spectra(x), norm="forward")[..., :cells], cells

    # The conjugate of an FFT is the inverse FFT of the conjugate, which costs no pass of its own.
    window = on_gpu(np.outer(recipe["fft_window"], [1, -1]) / 2**15)
    weigh = torch.compile(lambda beats: (beats.float() * window).contiguous(), dynamic=False)
    return lambda: torch.fft.ifft(torch.view_as_complex(weigh(x)), norm="forward"), len(window)


def torch_chain(recipe: Recipe, x: Any, shortcut: bool) -> Callable[[], Any]:
    """cuFFT for the transforms, and compiled kernels between them."""
    import torch
    from torch.nn.functional import pad

    compiled = partial(torch.compile, dynamic=False)
    decimation, bins = recipe["decimation"], recipe["bins"]
    profiles, cells = torch_profiles(recipe, x, shortcut)
    train, guard, train_rows, guard_rows = recipe["cfar"]
    reach, reach_rows = train + guard, train_rows + guard_rows
    window = on_gpu(recipe["window"])[:, None, None]
    scale = on_gpu(1 / noise_gains(recipe))
    factor = on_gpu(multipliers(recipe))

    @compiled
    def weigh(y: Any) -> Any:
        return (cancel(recipe, y) * window).contiguous()

    @compiled
    def power(z: Any) -> Any:
        return ((z[..., 0] ** 2 + z[..., 1] ** 2) * scale).contiguous()

    def separable_mean(q: Any) -> Any:
        def down(near: int) -> Any:
            rows = range(-reach_rows, reach_rows + 1)
            return sum(q[..., reach_rows + i :, :][..., :bins, :] for i in rows if abs(i) >= near)

        whole, outer = down(0).contiguous(), down(guard_rows + 1).contiguous()
        columns = [whole if abs(j - reach) > guard else outer for j in range(2 * reach + 1)]
        count = 2 * train * (2 * reach_rows + 1) + (2 * guard + 1) * 2 * train_rows
        return sum(each[..., j : j + cells] for j, each in enumerate(columns)) / count

    @compiled
    def detect(p: Any) -> Any:
        q = pad(pad(p, (reach, reach), value=1e30), (0, 0, reach_rows, reach_rows))
        if recipe["kind"] == "go":
            near, far = (
                sum(q[..., j : j + cells] for j in range(k, k + train))
                for k in (0, reach + guard + 1)
            )
            return p > factor / train * torch.maximum(near, far)
        if (2 * reach + 1) * (2 * reach_rows + 1) > 100:  # too many to add one by one
            return p > factor * separable_mean(q)
        training = [
            q[..., i : i + bins, j : j + cells]
            for i in range(2 * reach_rows + 1)
            for j in range(2 * reach + 1)
            if abs(i - reach_rows) > guard_rows or abs(j - reach) > guard
        ]
        return p > factor / len(training) * sum(training)

    def run() -> Any:
        y = profiles() if decimation else profiles()[:, : recipe["searched"]]
        z = torch.fft.fft(torch.view_as_complex(weigh(torch.view_as_real(y))), bins, dim=-2)
        p = power(torch.view_as_real(z[:, : recipe["searched"]]))
        mask = detect(p)
        if not decimation:
            return mask, None
        # In place of plots: the monopulse ratios at each row's strongest cell.
        peaks = z.gather(-1, p.argmax(-1, keepdim=True).expand(-1, z.shape[1], -1, -1))
        return mask, peaks[:, 1:] / peaks[:, :1]

    return run


def pytorch(recipe: Recipe, data: Any, device: int, shortcut: bool = False) -> Timing | None:
    """Compiled and replayed as a CUDA graph, small CPIs in batches of up to 64."""
    import torch._inductor.config

    if shortcut and not recipe["decimation"]:
        return None
    torch.cuda.set_device(device)
    torch._inductor.config.triton.coalesce_tiling_analysis = False
    batch = min(2 * len(data), 64) if len(data) > 1 else 1
    x = torch.from_numpy(np.resize(data, (batch, *data.shape[1:]))).cuda()
    run = torch_chain(recipe, x, shortcut)
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            run()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        mask, _ = run()
    return median_seconds(graph.replay, torch.cuda.synchronize, 10) / batch, mask[-1].cpu().numpy()


def cupy_signal(recipe: Recipe, data: Any, device: int) -> Timing | None:
    """With its own CA-CFAR, which takes one map at a time and knows no correlation."""
    import cupy
    import cupyx.signal

    if recipe["decimation"] or recipe["fft_window"]:
        return None
    cupy.cuda.Device(device).use()
    x, h = cupy.asarray(data[-1]), cupy.asarray(recipe["filter"], "complex64")
    window = cupy.asarray(recipe["window"], "float32")
    cells, bins = x.shape[-1] - len(h) + 1, recipe["bins"]
    train, guard, train_rows, guard_rows = recipe["cfar"]
    scale = cupy.asarray(1 / noise_gains(recipe), "float32")
    # The Pfa at which its textbook multiplier is the exact one.
    trained = (2 * (train + guard) + 1) * (2 * (train_rows + guard_rows) + 1)
    trained -= (2 * guard + 1) * (2 * guard_rows + 1)
    pfa = (1 + np.median(recipe["multipliers"]) / trained) ** -trained

    def run() -> list[Any]:
        y = cupyx.signal.pulse_compression(x.reshape(-1, x.shape[-1]), h)[:, :cells]
        y = cancel(recipe, y.reshape(1, *x.shape[:2], cells))[0, : recipe["searched"]]
        maps = (abs(cupyx.signal.pulse_doppler(rows, window, bins)) ** 2 * scale for rows in y)
        shape = (guard_rows, guard), (train_rows, train)
        return [(p, cupyx.signal.ca_cfar(cupy.ascontiguousarray(p), *shape, pfa)[0]) for p in maps]

    seconds = median_seconds(run, cupy.cuda.Device().synchronize, 3)
    return seconds, np.array([((p > level) & (level > 0)).get() for p, level in run()])


def scipy_chain(recipe: Recipe, data: Any, _: int) -> Timing:
    """One thread, in single precision, with GO along range."""
    from scipy import fft, ndimage

    train, guard = recipe["cfar"][:2]
    reach, cells = train + guard, data.shape[-1] - len(recipe["filter"]) + 1
    spectrum = np.conj(fft.fft(recipe["filter"], data.shape[-1])).astype(np.complex64)
    window = np.array(recipe["window"], np.float32)[:, None]
    factor = multipliers(recipe).astype(np.float32)

    def run(cpi: int = -1) -> Any:
        y = fft.ifft(fft.fft(data[cpi][None]) * spectrum, overwrite_x=True)[..., :cells]
        z = fft.fft(cancel(recipe, y)[0] * window, recipe["bins"], axis=-2, overwrite_x=True)
        p = z.real**2 + z.imag**2
        means = ndimage.uniform_filter1d(p, train, origin=-(train // 2))
        tested = cells - 2 * reach
        noise = np.maximum(means[..., :tested], means[..., reach + guard + 1 :][..., :tested])
        mask = np.zeros(p.shape, bool)
        mask[..., reach:-reach] = p[..., reach:-reach] > factor * noise
        return mask

    order = iter(range(1 << 30))
    return median_seconds(lambda: run(next(order) % len(data)), lambda: None, 8), run()


PEERS: dict[str, tuple[str, Callable[[Recipe, Any, int], Timing | None]]] = {
    "PyTorch": ("torch", pytorch),
    "PyTorch with its DDC in the FFT": ("torch", partial(pytorch, shortcut=True)),
    "cupyx.signal": ("cupy", cupy_signal),
    "SciPy": ("scipy", scipy_chain),
}


def measure(folder: Path, device: int, names: list[str]) -> Iterator[dict[str, Any]]:
    for name in names:
        module, peer = PEERS[name]
        if find_spec(module) is None:
            print(f"{name} isn't installed in {sys.executable}")
            continue
        for recipe in pickle.loads((folder / "recipes.pickle").read_bytes()):
            if timing := peer(recipe, np.load(folder / f"{recipe['name']}.npy"), device):
                found = np.argwhere(np.fft.fftshift(timing[1], axes=-2))
                found[:, 1] -= recipe["bins"] // 2
                yield {
                    "peer": name,
                    "workload": recipe["name"],
                    "seconds": timing[0],
                    "found": found.tolist(),
                }


if __name__ == "__main__":
    results = list(measure(Path(sys.argv[1]), int(sys.argv[2]), sys.argv[3:]))
    (Path(sys.argv[1]) / "results.json").write_text(json.dumps(results))
