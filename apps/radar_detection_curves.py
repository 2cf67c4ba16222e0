#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Measures detection probability against SNR through the whole chain, beside exact theory."""

import argparse
import math
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from gnuradio import gpuradar
from gnuradio.gpuradar.app.console import exit_status
from gnuradio.gpuradar.pipeline.run import Run
from gnuradio.gpuradar.support.errors import writing
from numpy.typing import NDArray

PFA, TRAIN, GUARD = 1e-6, 16, 3
PULSES, DOPPLER_BIN, DECIMATION = 8, 2, 4
CELLS = 32 + 64 * np.arange(40)  # of the targets: no sidelobe of one reaches another's window
CPIS_A_RUN = 200  # at this carrier, so that no target walks a fortieth of a cell from its centre
RADAR: dict[str, Any] = {
    "radar": {
        "sample_rate": 40e6,
        "carrier_frequency": 94e9,
        "prf": 2500,
        "pulses_per_cpi": PULSES,
        "samples_per_pulse": DECIMATION * (int(CELLS[-1]) + 72),
    },
    "waveform": {"duration": 4e-6, "bandwidth": 5e6},
    "ddc": {"if_frequency": 70e6, "decimation": DECIMATION},
    "mti": {"pulses": 3},
    "cfar": {"kind": "ca", "pfa": PFA, "train_range": TRAIN, "guard_range": GUARD},
}
SNRS_DB = {0: np.arange(15.0, 25.0), 1: np.arange(14.0, 34.0, 2)}  # by Swerling case
COMPARED = (0.1, 0.9)  # beyond these the curves are too flat for a count to fix an SNR


def unit_energy(values: NDArray[Any]) -> NDArray[Any]:
    return values / np.linalg.norm(values)


class Theory:
    """CA-CFAR's statistic is a quadratic form in the receiver's Gaussian noise and the echo.

    Only the filters' taps come from the blocks. The multiplier is solved here.
    """

    def __init__(self, maps: gpuradar.layout) -> None:
        filters, echo = self._range_filters(maps.range)
        basis, self._cells = np.linalg.qr(filters.conj().T)
        self._echo = basis.conj().T @ echo * self._doppler_gain(maps.doppler)
        self.loss_db = -20 * math.log10(abs(self._cells[:, 0].conj() @ self._echo))
        low, high = 1.0, 1e3
        for _ in range(30):
            self.multiplier = math.sqrt(low * high)
            too_many = self.probability(0, np.array([-np.inf]))[0] > PFA
            low, high = (self.multiplier, high) if too_many else (low, self.multiplier)

    @staticmethod
    def _range_filters(shaping: gpuradar.range_filters) -> tuple[NDArray[Any], NDArray[Any]]:
        """Rows that make the test cell and its training cells of input samples, and the echo."""
        length = 256  # cells: room for the window and the filters, so that nothing wraps
        spread = np.zeros(length * DECIMATION, complex)
        spread[: len(shaping.filter) * DECIMATION : DECIMATION] = np.conj(shaping.filter)
        middle = len(shaping.ddc) // 2
        row = np.roll(np.convolve(spread, shaping.ddc)[: len(spread)], -middle)
        side = np.arange(GUARD + 1, GUARD + TRAIN + 1)
        rows = [np.roll(unit_energy(row), DECIMATION * cell) for cell in (0, *side, *-side)]
        halves = np.split(np.fft.fft(shaping.replica, length), 2)
        echo = np.fft.ifft(np.r_[halves[0], np.zeros(len(spread) - length), halves[1]])
        return np.array(rows), unit_energy(echo)

    @staticmethod
    def _doppler_gain(shaping: gpuradar.doppler_filters) -> float:
        """In amplitude, against an ideal filter."""
        tone = np.exp(2j * np.pi * DOPPLER_BIN / PULSES * np.arange(PULSES))
        weights = np.convolve(
            shaping.window * tone[: len(shaping.window)].conj(), shaping.canceller
        )
        return abs(unit_energy(weights) @ unit_energy(tone))

    def probability(self, swerling: int, snrs_db: NDArray[Any]) -> NDArray[Any]:
        """That the form is positive, by inverting its characteristic function."""
        signs = np.r_[1.0, np.full(2 * TRAIN, -self.multiplier / (2 * TRAIN))]
        values, vectors = np.linalg.eigh((self._cells * signs) @ self._cells.conj().T)
        logs, step = np.linspace(-30, 5, 3000, retstep=True)
        turned = 1j * np.outer(np.exp(logs), values)
        of_noise = np.prod(1 / (1 - turned), axis=1)
        shifts = turned / (1 - turned) @ np.abs(vectors.conj().T @ self._echo) ** 2
        shifts = np.outer(10 ** (snrs_db / 10), shifts)
        of_echo = np.exp(shifts) if swerling == 0 else 1 / (1 - shifts)
        return 0.5 + np.sum((of_noise * of_echo).imag, axis=1) * step / np.pi

    def snr_db(self, swerling: int, probabilities: NDArray[Any]) -> NDArray[Any]:
        snrs_db = np.arange(5, 27 if swerling == 0 else 40, 0.1)
        return np.interp(probabilities, self.probability(swerling, snrs_db), snrs_db)


@dataclass(frozen=True)
class Curve:
    swerling: int
    snrs_db: NDArray[Any]
    measured: NDArray[Any]
    gaps_db: NDArray[Any]  # the SNR that was needed, over theory's; NaN outside COMPARED


def simulated(targets: list[dict[str, float]], seed: int) -> gpuradar.Radar:
    simulation = {"cpis": CPIS_A_RUN, "seed": seed, "sample_type": "int16", "targets": targets}
    return gpuradar.Radar(RADAR | {"simulation": simulation})


def detected_share(
    maps: gpuradar.layout, swerling: int, snr_db: float, seed: int, backend: str
) -> float:
    """Of one run's targets, in their own cells."""
    rate = maps.range_rate_mps(DOPPLER_BIN)
    walk = rate * maps.time_s(CPIS_A_RUN)
    alike = {"range_rate_mps": rate, "snr_db": snr_db, "swerling": swerling}
    targets = [alike | {"range_m": maps.range_m(cell) - walk / 2} for cell in CELLS]
    run = Run(simulated(targets, seed), gpuradar.choose_lanes(backend, None))
    run.add_report_sinks(None, keep=-1)
    run.execute()
    if run.faults:
        sys.exit("error: " + "; ".join(run.faults))
    found = run.detections.take().records
    hits = np.isin(found["range_cell"], CELLS) & (found["doppler_bin"] == DOPPLER_BIN)
    return float(hits.sum()) / (len(CELLS) * CPIS_A_RUN)


def measure(theory: Theory, maps: gpuradar.layout, options: argparse.Namespace) -> list[Curve]:
    curves, seeds = [], iter(range(1, sys.maxsize))
    print(f"{'Swerling':>8}{'SNR dB':>10}{'measured':>10}{'theory':>10}{'gap dB':>10}")
    for swerling, every in SNRS_DB.items():
        points = []
        for snr_db in every[:: options.every]:
            shares = [
                detected_share(maps, swerling, float(snr_db), next(seeds), options.backend)
                for _ in range(options.runs)
            ]
            share = np.mean(shares, keepdims=True)
            exact = theory.probability(swerling, np.array([snr_db]))[0]
            compared = COMPARED[0] <= exact <= COMPARED[1]
            gap = snr_db - theory.snr_db(swerling, share)[0] if compared else math.nan
            shown = f"{gap:+.3f}" if compared else "-"
            print(f"{swerling:8}{snr_db:10.1f}{share[0]:10.4f}{exact:10.4f}{shown:>10}", flush=True)
            points.append((snr_db, share[0], gap))
        curves.append(Curve(swerling, *np.array(points).T))
    return curves


def draw(path: Path, theory: Theory, curves: list[Curve]) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(6.4, 4), dpi=100, layout="constrained")
    axes = figure.subplots()
    snrs_db = np.arange(13, 33, 0.1)
    for curve, marker in zip(curves, "os", strict=True):
        name, colour = f"Swerling {curve.swerling}", f"C{curve.swerling}"
        exact = theory.probability(curve.swerling, snrs_db)
        axes.plot(snrs_db, exact, color=colour, label=f"{name}, theory")
        axes.plot(curve.snrs_db, curve.measured, marker, color=colour, label=f"{name}, measured")
    axes.set(xlabel="SNR after ideal filtering of a CPI (dB)", ylabel="Detection probability")
    axes.set_title(f"DDC, weighting, MTI and CA-CFAR at a Pfa of {PFA:.0e}")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    with writing(path):
        figure.savefig(path)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--picture", type=Path, metavar="FILE", help="draw the curves there")
    add("--runs", type=int, default=5, help=f"of {len(CELLS) * CPIS_A_RUN} trials, at each SNR")
    add("--every", type=int, default=1, metavar="N", help="take every Nth SNR")
    add("--backend", choices=("auto", "cuda", "cpu"), default="auto")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error(f"--runs is {options.runs}, but must be 1 or more")
    if not 1 <= options.every <= 4:
        parser.error(f"--every is {options.every}, but must be from 1 to 4")
    if options.picture and not options.picture.parent.is_dir():
        parser.error(f"--picture is {options.picture}, but its folder must exist")
    if options.backend == "cuda" and (reason := gpuradar.why_not_cuda()):
        parser.error(f"--backend is cuda, but {reason}")
    return options


def main() -> int:
    options = parse_options()
    maps = simulated([], 1).layouts["mtd"]
    theory = Theory(maps)
    print(f"The filters lose {theory.loss_db:.2f} dB. The multiplier is {theory.multiplier:.2f}.")
    curves = measure(theory, maps, options)
    for curve in curves:
        worst = np.nanmax(np.abs(curve.gaps_db))
        print(f"Worst gap for Swerling {curve.swerling}: {worst:.3f} dB")
    if options.picture:
        draw(options.picture, theory, curves)
    return 0


if __name__ == "__main__":
    sys.exit(exit_status(main))
