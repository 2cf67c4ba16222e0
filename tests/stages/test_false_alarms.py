# SPDX-License-Identifier: GPL-3.0-or-later
"""Counts false alarms on receiver noise through the whole chain. Run with -s to see the ratios."""

from functools import cache

import numpy as np
import pytest
import reference
from counting import SAMPLED, WIDEST, assert_design_rate
from gnuradio import gpuradar
from harness import Bench

# Real IF, then a Hamming-weighted chirp at twice its bandwidth, a canceller and a Hamming FFT.
# The map is 64 by 256, so that many of its windows are clipped.
RADAR = {
    "radar": {
        "sample_rate": 40e6,
        "carrier_frequency": 3e9,
        "prf": 5000,
        "pulses_per_cpi": 64,
        "samples_per_pulse": 4 * (256 + 39),
    },
    "waveform": {"duration": 4e-6, "bandwidth": 5e6},
    "ddc": {"if_frequency": 70e6, "decimation": 4},
    "mti": {"pulses": 3},
}
WINDOWS = {
    "1-D": {"train_range": 16, "guard_range": 3},
    "2-D": {"train_range": 5, "guard_range": 3, "train_doppler": 2, "guard_doppler": 2},
}
CFARS = {
    f"{kind.upper()} {shape}": {"kind": kind, **window}
    for shape, window in WINDOWS.items()
    for kind in ("ca", "go", "so", "os")
}
DETECTORS = [*CFARS, "clutter map"]
CAPACITY, ROWS, CELLS = 128, 64, 256
PFAS, CPIS = (1e-3, 1e-4), 3000


def add_noise_maps(bench, seed, cpis, where):
    simulation = {"cpis": cpis, "seed": seed, "sample_type": "int16"}
    radar = gpuradar.Radar(RADAR | {"simulation": simulation})
    last = bench.then(radar.source(), radar.framer(radar.pulses, **where))
    for stage in (radar.ddc, radar.compression, radar.mtd):
        last = bench.then(last, stage(last.output_layout(), **where))
    return last


def make_detector(name, maps, pfa, where):
    if name in CFARS:
        return gpuradar.cfar(maps, pfa=pfa, capacity=CAPACITY, **CFARS[name], **where)
    return gpuradar.clutter_map(maps, pfa, doppler_bins=maps.rows, capacity=CAPACITY, **where)


@cache
def alarms(backend, pfas=PFAS, cpis=CPIS, seeds=1):
    """For each detector and Pfa, the records of each run and the maps that were tested."""
    bench, sinks = Bench(), {(name, pfa): [] for name in DETECTORS for pfa in pfas}
    for seed in range(seeds):
        where = {"backend": backend, "lane": seed}
        source = add_noise_maps(bench, seed + 1, cpis, where)
        for (name, pfa), own in sinks.items():
            detector = make_detector(name, source.output_layout(), pfa, where)
            own.append(bench.reports(bench.then(source, detector)))
    bench.run()

    found = {}
    for key, own in sinks.items():
        totals = [sink.totals() for sink in own]
        assert all((each.cpis, each.stored) == (cpis, each.found) for each in totals)
        maps = sum(each.cells_tested for each in totals) / (ROWS * CELLS)
        found[key] = [sink.take().records for sink in own], maps
    return found


@cache
def censoring_gain(pfa, weight=0.125, cells=20_000):
    """What keeping its own false alarms out of a settled map multiplies their rate by."""
    random, multiplier = (
        np.random.default_rng(0),
        reference.clutter_map_multiplier(200, weight, pfa),
    )
    censored, plain, chances = np.ones(cells), np.ones(cells), []
    for _ in range(150):
        power = random.standard_exponential(cells)
        censored += weight * (power - censored) * (power <= multiplier * censored)
        plain += weight * (power - plain)
        chances.append([np.exp(-multiplier * mean).sum() for mean in (censored, plain)])
    return np.divide(*np.sum(chances[50:], axis=0))


def check(found, detector, pfa, label="", part=np.s_[:], widest=WIDEST):
    runs, maps = found[detector, pfa]
    counted = np.zeros((ROWS, CELLS), bool)
    counted[part] = True
    kept = (r[counted[r["doppler_bin"] + ROWS // 2, r["range_cell"]]] for r in runs)
    counts = np.concatenate([np.bincount(records["cpi"].astype(int)) for records in kept])
    due = pfa * maps * counted.sum() * (1 if detector in CFARS else censoring_gain(pfa))
    allowance = SAMPLED if detector.startswith(("GO", "SO", "OS")) else 0.0
    assert_design_rate(counts, due, allowance, widest, f"{detector}, {pfa:.0e} {label}")


@pytest.mark.parametrize("detector", DETECTORS)
@pytest.mark.parametrize("pfa", PFAS)
def test_noise_crosses_the_threshold_at_the_design_rate(backend, pfa, detector):
    check(alarms(backend), detector, pfa)


@pytest.mark.parametrize("detector", CFARS)
def test_the_rate_holds_where_the_ends_of_range_clip_the_window(backend, detector):
    reach = CFARS[detector]["train_range"] + CFARS[detector]["guard_range"]
    check(alarms(backend), detector, 1e-3, "range ends", np.s_[:, np.r_[-reach:reach]])


@pytest.mark.parametrize("detector", DETECTORS)
def test_the_rate_holds_in_the_cancellers_notch(backend, detector):
    check(alarms(backend), detector, 1e-3, "notch", np.s_[32 - 3 : 32 + 4])


def test_censoring_adds_little_to_the_clutter_maps_rate():
    gains = [censoring_gain(pfa) for pfa in (1e-3, 1e-4, 1e-6)]
    print(f"\nCensoring multiplies the rate by {np.round(gains, 3)}")
    assert 1 + WIDEST > gains[0] > gains[1] > gains[2] >= 1


@pytest.mark.gpu
@pytest.mark.parametrize("detector", DETECTORS)
def test_noise_crosses_the_threshold_once_in_a_million_cells(detector, capsys):
    found = alarms("cuda", (1e-6,), 12_500, seeds=6)
    with capsys.disabled():
        check(found, detector, 1e-6, widest=0.2)  # 1229 alarms take over 10^9 cells
