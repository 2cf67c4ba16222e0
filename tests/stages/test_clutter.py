# SPDX-License-Identifier: GPL-3.0-or-later
"""Cancellers, Doppler banks and the clutter map on simulated clutter. -s shows the figures."""

import numpy as np
import pytest
import reference
from gnuradio import gpuradar
from gnuradio.gpuradar.reports import CLUTTER_MAP
from harness import CARRIER, RATE, Bench, noise
from scenes import BIN_MPS, PRF, PULSES, describe, errors, outcome_of, target

WAVELENGTH = gpuradar.speed_of_light / CARRIER


def clutter_through(stages, pulses, cpis, backend, noise_db, **clutter):
    """The output of each stage, and of none, on clutter that is independent from cell to cell."""
    stream = gpuradar.layout.pulses(RATE, PRF, pulses, 1000, 1, CARRIER)
    scene = gpuradar.scene(clutters=[gpuradar.clutter(**clutter)], noise_db=noise_db)
    source = gpuradar.simulator(stream, gpuradar.waveform.rect(1 / RATE), scene, cpis=cpis)
    bench = Bench()
    framer = bench.then(source, gpuradar.pulse_framer(stream, backend=backend))
    outputs = [bench.then(framer, make(stream)) for make in stages]
    sinks = [bench.tap(block) for block in (*outputs, framer)]
    bench.run()
    return [taken() for taken in sinks]


def clutter_covariance(pulses, width_mps):
    lags = np.subtract.outer(np.arange(pulses), np.arange(pulses))
    return np.exp(-((2 * np.pi * 2 * width_mps / WAVELENGTH / PRF * lags) ** 2) / 2)


@pytest.mark.parametrize("width_mps", [1.0, 5.0])
def test_cancellers_reach_their_exact_improvement_factors(backend, width_mps):
    cancellers = [*(reference.canceller(pulses) for pulses in (2, 3, 4)), np.array([1, -1.9, 0.92])]
    options = [{"pulses": 2}, {"pulses": 3}, {"pulses": 4}, {"taps": cancellers[-1]}]
    stages = [lambda s, given=given: gpuradar.mti(s, **given, backend=backend) for given in options]
    *residues, clutter = clutter_through(stages, 4, 100, backend, None, width_mps=width_mps)
    for taps, residue in zip(cancellers, residues, strict=True):
        attenuation = reference.power(clutter).mean() / reference.power(residue).mean()
        measured = 10 * np.log10(taps @ taps * attenuation)
        exact = 10 * np.log10(
            taps @ taps / (taps @ clutter_covariance(len(taps), width_mps) @ taps)
        )
        print(f"\n{width_mps} m/s, taps {taps}: {measured:.2f} dB, exactly {exact:.2f} dB")
        assert measured == pytest.approx(exact, abs=0.1)


# Each with its highest sidelobe, in dB.
WINDOWS = [
    *(("rect", 13), ("hann", 31), ("hamming", 42), ("blackman_harris", 92)),
    *(
        (name, level)
        for name in ("chebyshev", "kaiser", "taylor")
        for level in (20, 25, 30, 35, 40, 50, 60, 70, 80)
    ),
]


def tones(pulses):
    """[pulse, bin], at the bins' centres."""
    return np.exp(
        2j * np.pi * np.outer(np.arange(pulses), np.arange(pulses) - pulses // 2) / pulses
    )


def exact_sinr_db(bank, covariance):
    """Of each row of a bank on the uncancelled pulses."""
    interference = np.einsum("rn,nm,rm->r", bank, covariance, bank.conj()).real
    gains = reference.power(np.diag(bank @ tones(len(bank))))
    return 10 * np.log10(np.maximum(gains / interference, 1e-30))


def measured_sinr_db(make, covariance, seeds, cells, backend):
    """[seed, bin], of a block on clutter and noise that NumPy draws."""
    pulses = len(covariance)
    x = np.zeros((1 + seeds, 1, pulses, cells), np.complex64)
    x[0, 0, :, :pulses] = tones(pulses)
    x[1:, 0] = [np.linalg.cholesky(covariance) @ noise((pulses, cells), s) for s in range(seeds)]
    bench, stream = Bench(), gpuradar.layout.pulses(RATE, PRF, pulses, cells, 1, CARRIER)
    taken = bench.tap(bench.then(bench.repeat(x, stream, backend=backend), make(stream)))
    bench.run()
    signal, *residues = taken()[:, 0]
    return 10 * np.log10(np.maximum(np.diag(signal) / np.mean(residues, 2, dtype=float), 1e-30))


@pytest.mark.parametrize("sidelobe_db", [35, 20])
@pytest.mark.parametrize("width_mps", [1.0, 3.0])
def test_a_designed_bank_gains_over_the_best_windowed_fft(backend, width_mps, sidelobe_db):
    """The FFT may have any canceller, and any window with sidelobes as low as the bank's taper."""
    pulses, seeds, cells, where = 16, 12, 2000, {"backend": backend}
    moving = np.arange(pulses) != pulses // 2
    covariance = np.eye(pulses) + 1e5 * clutter_covariance(pulses, width_mps)

    def fft_sinr_db(name, level, order):
        cancelled = reference.mti(np.eye(pulses), reference.canceller(order))
        return exact_sinr_db(reference.mtd(cancelled, name, pulses, level), covariance)[moving]

    ffts = [(*each, order) for each in WINDOWS if each[1] >= sidelobe_db for order in (1, 2, 3, 4)]
    name, level, order = best = max(ffts, key=lambda fft: fft_sinr_db(*fft).mean())
    # The bank whitens clutter a quarter wider than it is told of, and matches a tapered tone.
    assumed = np.eye(pulses) + 1e5 * clutter_covariance(pulses, 1.25 * width_mps)
    steering = reference.window("chebyshev", pulses, sidelobe_db)[:, None] * tones(pulses)
    designed = exact_sinr_db(np.linalg.solve(assumed, steering).conj().T, covariance)[moving]
    gains = designed - fft_sinr_db(*best)
    print(f"\n{width_mps} m/s, {sidelobe_db} dB: the best (window, dB, canceller) is {best}")
    print(f"by bin {gains.round(1)}, median {np.median(gains):.2f}, mean {gains.mean():.2f} dB")

    # A mean of n exponential powers deviates by 1/√n. Of these 1440, chance takes one beyond 4.5
    # deviations once in a hundred runs.
    bound_db = 4.5 * 10 / np.log(10) / np.sqrt(cells)
    stages = [
        (lambda s: gpuradar.mtd_fir(s, width_mps, 50, sidelobe_db, **where), designed),
        (lambda s: gpuradar.mtd(s, name, level, 0, order * (order > 1), **where), designed - gains),
    ]
    measured = []
    for make, exact in stages:
        measured.append(measured_sinr_db(make, covariance, seeds, cells, backend)[:, moving])
        assert np.abs(measured[-1] - exact).max() < bound_db
    seen = measured[0] - measured[1]
    assert min(np.median(seen, axis=1).min(), seen.mean(axis=1).min()) > 0


def slow_scene(slow_mps, **sections):
    appears = {"start_time": 30 * PULSES / PRF}
    return describe(
        [target(80.3, slow_mps / BIN_MPS, 65, **appears), target(200, 9, 30)],
        cpis=36,
        simulation={"clutter": [{"cnr_db": 25, "width_mps": 0.3}]},
        mti={"pulses": 3},
        **sections,
    )


@pytest.mark.parametrize("slow_mps", [0.0, 0.2])
def test_the_clutter_map_finds_a_slow_target_that_cfar_behind_mti_loses(backend, slow_mps):
    assert (outcome_of(slow_scene(slow_mps), backend).plots["range_cell"] > 190).all()
    outcome = outcome_of(slow_scene(slow_mps, clutter_map={"pfa": 1e-9}), backend)
    assert np.abs(errors(outcome, "range_cell")).max() < 0.2
    assert list(outcome.plots["cpi"][outcome.plots["detector"] == CLUTTER_MAP]) == [*range(30, 36)]


@pytest.mark.parametrize(
    "mtd", [{"bins": PULSES - 2}, {"method": "fir", "clutter_width_mps": 0.3, "bins": PULSES - 7}]
)
def test_the_clutter_map_works_beside_fewer_doppler_bins_than_pulses(backend, mtd):
    outcome = outcome_of(slow_scene(0.2, mtd=mtd, clutter_map={"pfa": 1e-9}), backend)
    assert np.abs(errors(outcome, "range_cell", mtd["bins"])).max() < 0.2
    slow = outcome.plots[outcome.plots["detector"] == CLUTTER_MAP]
    assert list(slow["cpi"]) == [*range(30, 36)]
    assert slow["range_rate_mps"] == pytest.approx(0.2, abs=0.05 * abs(BIN_MPS))


@pytest.mark.parametrize("doppler_bin", [1.6, 2.0, 2.4, 3.0])
def test_a_target_that_both_detectors_see_gives_one_plot(backend, doppler_bin):
    targets = [target(80.3, doppler_bin, 50, start_time=20 * PULSES / PRF)]
    description = describe(targets, cpis=26, mti={"pulses": 3}, clutter_map={"pfa": 1e-9})
    outcome = outcome_of(description, backend)
    assert len(set(outcome.detections["detector"])) == 2
    assert np.abs(errors(outcome, "doppler_bin")).max() < 0.1
