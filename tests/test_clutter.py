# SPDX-License-Identifier: GPL-3.0-or-later
"""Cancellers, Doppler banks and the clutter map on simulated clutter. -s shows the figures."""

import numpy as np
import pytest
import reference
from gnuradio import gpuradar
from gnuradio.gpuradar.reports import CLUTTER_MAP
from harness import CARRIER, RATE, Bench, through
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


def sinr_db(stages, pulses, backend, **clutter):
    """[stage, bin], of a tone at the bin's centre, against an ideal filter in noise alone."""
    *residues, _ = clutter_through(stages, pulses, 4, backend, 0.0, **clutter)
    bins = np.arange(pulses) - pulses // 2
    tones = np.zeros((1, 1, pulses, 1000), np.complex64)
    tones[..., :pulses] = np.exp(2j * np.pi * np.outer(np.arange(pulses), bins) / pulses)
    stream = gpuradar.layout.pulses(RATE, PRF, pulses, 1000, 1, CARRIER)
    gains = [np.diag(through(tones, make(stream))[0, 0]) for make in stages]
    interference = np.mean(residues, axis=(1, 2, 4), dtype=float)
    return 10 * np.log10(np.maximum(gains / interference / pulses, 1e-30))


@pytest.mark.parametrize("sidelobe_db", [35, 20])
@pytest.mark.parametrize("width_mps", [1.0, 3.0])
def test_a_designed_bank_gains_over_the_best_windowed_fft(backend, width_mps, sidelobe_db):
    """The FFT may have any canceller, and any window with sidelobes as low as the bank's taper."""
    pulses, where = 16, {"backend": backend}
    windows = [(name, level) for name, level in WINDOWS if level >= sidelobe_db]
    ffts = [(*window, canceller) for window in windows for canceller in (0, 2, 3, 4)]
    stages = [lambda s, f=f: gpuradar.mtd(s, *f[:2], 0, f[2], **where) for f in ffts]
    stages.append(lambda s: gpuradar.mtd_fir(s, width_mps, 50, sidelobe_db, **where))
    levels = sinr_db(stages, pulses, backend, cnr_db=50, width_mps=width_mps)
    *windowed, bank = levels[:, np.arange(pulses) != pulses // 2]

    best = np.mean(windowed, axis=1).argmax()
    gains = bank - windowed[best]
    print(f"\n{width_mps} m/s, {sidelobe_db} dB: the best (window, dB, canceller) is {ffts[best]}")
    print(f"by bin {gains.round(1)}, median {np.median(gains):.2f}, mean {gains.mean():.2f} dB")
    assert np.median(gains) > 0.3 and gains.mean() > 0.3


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
