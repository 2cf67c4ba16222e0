# SPDX-License-Identifier: GPL-3.0-or-later
"""Counts false alarms on receiver noise through the whole chain. Run with -s to see the ratios."""

from functools import cache

import numpy as np
import pytest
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
CAPACITY = 512


def bounds(detector):
    return (0.8, 1.25) if detector.startswith(("CA", "clutter")) else (0.67, 1.5)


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
def alarm_rates(backend, pfa, cpis, seeds=1):
    """For each detector, the alarms in each [row, cell], and the number designed for a cell."""
    bench, sinks = Bench(), {name: [] for name in DETECTORS}
    for seed in range(seeds):
        where = {"backend": backend, "lane": seed}
        source = add_noise_maps(bench, seed + 1, cpis, where)
        maps = source.output_layout()
        for name in DETECTORS:
            detector = bench.then(source, make_detector(name, maps, pfa, where))
            sinks[name].append(bench.reports(detector))
    bench.run()

    rates = {}
    for name in DETECTORS:
        alarms, tested = np.zeros((maps.rows, maps.cells)), 0
        for sink in sinks[name]:
            totals, records = sink.totals(), sink.take().records
            assert (totals.cpis, totals.stored) == (cpis, totals.found)
            np.add.at(alarms, (records["doppler_bin"] + maps.rows // 2, records["range_cell"]), 1)
            tested += totals.cells_tested
        rates[name] = alarms, pfa * tested / alarms.size
    return rates


def check(detector, rates, label, part=np.s_[:]):
    alarms, designed = rates[detector]
    counted, expected = alarms[part].sum(), designed * alarms[part].size
    print(f"\n{detector:<12}{label:<18}{counted:6.0f} alarms, {counted / expected:.3f} of design")
    # Alarms come in twos and threes, so this many count the rate to about 5%.
    assert expected >= 900
    least, most = bounds(detector)
    assert least <= counted / expected <= most


@pytest.mark.parametrize("detector", DETECTORS)
@pytest.mark.parametrize("pfa", [1e-3, 1e-4])
def test_noise_crosses_the_threshold_at_the_design_rate(backend, pfa, detector):
    check(detector, alarm_rates(backend, pfa, 1000), f"{pfa:.0e}")


@pytest.mark.parametrize("detector", CFARS)
def test_the_rate_holds_where_the_ends_of_range_clip_the_window(backend, detector):
    reach = CFARS[detector]["train_range"] + CFARS[detector]["guard_range"]
    ends = np.s_[:, np.r_[-reach:reach]]
    check(detector, alarm_rates(backend, 1e-3, 1000), "1e-03, range ends", ends)


@pytest.mark.parametrize("detector", DETECTORS)
def test_the_rate_holds_in_the_cancellers_notch(backend, detector):
    check(detector, alarm_rates(backend, 1e-3, 1000), "1e-03, notch", np.s_[32 - 3 : 32 + 4])


@pytest.mark.gpu
@pytest.mark.parametrize("detector", DETECTORS)
def test_noise_crosses_the_threshold_once_in_a_million_cells(detector, capsys):
    rates = alarm_rates("cuda", 1e-6, 12_500, seeds=6)
    with capsys.disabled():
        check(detector, rates, "1e-06")
