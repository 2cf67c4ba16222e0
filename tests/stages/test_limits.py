# SPDX-License-Identifier: GPL-3.0-or-later
"""Sizes at which 32-bit indices, grids and budgets would give out.

The CPU runs the same cases with short rows; on a GPU one channel of a CPI is over 2 GiB.
"""

import gc
import time

import numpy as np
import pytest
from gnuradio import blocks, gpuradar
from harness import RATE, Bench, chirp, pulses_of

MOST_ROWS, MOST_CHANNELS = 65536, 1024
LIT, BIN = 2048, 32000  # only the last pulses have an echo, in one of the last rows of the map
TAPS = 16
ECHO = np.exp(1j * np.pi * 0.8 / TAPS * (np.arange(TAPS) - (TAPS - 1) / 2) ** 2)


@pytest.fixture(autouse=True)
def memory_is_given_back():
    yield
    gc.collect()


def detections(bench, last, backend, *stages, **window):
    """Runs `last` through stages, each made from a layout, and then CFAR."""
    options = {"kind": "ca", "multiplier": "textbook", "capacity": 2**20} | window
    for make in (*stages, lambda maps: gpuradar.cfar(maps, backend=backend, **options)):
        last = bench.then(last, make(last.output_layout()))
    sink = bench.reports(last)
    bench.run()
    reports = sink.take()
    assert reports.headers["status"].tolist() == [0]
    return reports.records


def assert_peak(records, doppler_bin, cell, power):
    peak = records[records["power"].argmax()]
    assert (peak["doppler_bin"], peak["range_cell"]) == (doppler_bin, cell)
    assert peak["power"] == pytest.approx(power, rel=1e-4)


def doppler_turns():
    return np.arange(LIT)[:, None] * BIN / MOST_ROWS


@pytest.mark.parametrize(("fused", "kind"), [(True, "go"), (False, "os")])
def test_the_most_rows(backend, fused, kind):
    cells = 4352 if backend == "cuda" else 64
    x, bench = np.zeros((1, 1, MOST_ROWS, cells), np.complex64), Bench()
    x[0, 0, -LIT:, -TAPS - 5 : -5] = np.exp(2j * np.pi * doppler_turns()) * ECHO
    records = detections(
        bench,
        bench.repeat(x, pulses_of(x), backend=backend),
        backend,
        lambda s: gpuradar.pulse_compression(s, chirp(TAPS), "rect", fused=fused, backend=backend),
        lambda s: gpuradar.mti(s, taps=[2.0], backend=backend),
        lambda s: gpuradar.mtd(s, "rect", output="complex", backend=backend),
        kind=kind,
        capacity=2**22,
    )
    assert_peak(records, BIN, cells - TAPS - 5, 4 * TAPS * LIT**2 / MOST_ROWS)


@pytest.mark.parametrize("method", ["fft", "fir"])
def test_very_long_rows(backend, method):
    rows, cells = 8, 40_000_000 if backend == "cuda" else 70_000
    x, bench = np.zeros((1, 1, rows, cells), np.complex64), Bench()
    x[0, 0, :, -3] = np.exp(2j * np.pi * 3 * np.arange(rows) / rows)
    bank = np.exp(-2j * np.pi * np.outer(np.arange(-4, 4), np.arange(rows)) / rows) / rows**0.5

    def mtd(stream):
        if method == "fft":
            return gpuradar.mtd(stream, "rect", output="complex", backend=backend)
        return gpuradar.mtd_fir(stream, matrix=bank, output="complex", backend=backend)

    records = detections(
        bench,
        bench.repeat(x, pulses_of(x, prf=0.1), backend=backend),
        backend,
        lambda stream: gpuradar.beamformer(stream, weights=[[1.0]], backend=backend),
        mtd,
        train_doppler=1,
        capacity=100,
    )
    assert_peak(records, 3, cells - 3, rows)


def test_the_most_rows_of_integers_through_the_framer_and_the_ddc(backend):
    samples = 17408 if backend == "cuda" else 256
    x, bench = np.zeros((1, 1, MOST_ROWS, samples), np.int16), Bench()
    x[0, 0, -LIT:, -8] = np.round(2**14 * np.cos(2 * np.pi * doppler_turns()[:, 0]))
    pulses = pulses_of(x, type="int16")
    source = bench.repeat(x, pulses, as_samples=True, backend=backend)
    records = detections(
        bench,
        bench.then(source, gpuradar.pulse_framer(pulses, backend=backend)),
        backend,
        lambda s: gpuradar.ddc(s, RATE / 4, 4, taps=[0.25, 0.5, 0.25], backend=backend),
        lambda s: gpuradar.mtd(s, "rect", output="complex", backend=backend),
    )
    # Half of full scale, under a tap of a half. A real echo is at both Doppler frequencies.
    upper = records[records["doppler_bin"] > 0]
    assert_peak(upper, BIN, samples // 4 - 2, (LIT / 4) ** 2 / MOST_ROWS)


def test_the_most_channels(backend):
    x, bench = np.zeros((1, MOST_CHANNELS, 8, 40), np.complex64), Bench()
    x[0, -1, :, 30] = 1
    source = bench.repeat(x, pulses_of(x), backend=backend)
    records = detections(bench, source, backend, lambda s: gpuradar.mtd(s, "rect", backend=backend))
    assert set(records["channel"]) == {MOST_CHANNELS - 1}
    assert_peak(records, 0, 30, 8)


def test_a_designed_bank_has_the_limit_of_a_given_one():
    def bank(pulses):
        profiles = gpuradar.layout.pulses(RATE, 5000, pulses, 8, carrier_frequency=3e9)
        return gpuradar.mtd_fir(profiles, 0.5, bins=4, backend="cpu").output_layout().doppler.bank

    gains = abs(
        np.reshape(bank(2100), (4, -1)) @ np.exp(0.5j * np.pi * np.outer(range(2100), [0, 1]))
    )
    assert gains[3, 1] ** 2 > 2100 / 2 and gains[3, 0] < 1e-2  # it passes its tone and no clutter
    with pytest.raises(ValueError, match="4096"):
        bank(4097)


@pytest.mark.gpu
def test_the_padding_of_short_rows_counts_against_a_rings_budget():
    before = gpuradar.gpu_memory_held()
    block = gpuradar.mti(gpuradar.layout.pulses(RATE, 100, MOST_ROWS, 1, 4), backend="cuda")
    assert block.backend() == "cuda"
    assert 0 < gpuradar.gpu_memory_held() - before <= 1201 * 2**20


def test_short_rows_are_batched_as_the_padded_rows_that_they_become():
    short, padded = (
        gpuradar.mti(gpuradar.layout.pulses(RATE, 100, 8192, cells), backend="cpu_staged")
        for cells in (1, 16)
    )
    assert short.max_noutput_items() == padded.max_noutput_items()


def test_a_framer_counts_past_32_bits_of_samples():
    period, cpis, bench = 10**6, 1100, Bench()
    pulses = gpuradar.layout.pulses(RATE, RATE / period, 4, 8, type="int16", gated=False)
    framer = gpuradar.pulse_framer(pulses, cpis=cpis, backend="cpu")
    taken = bench.tap(bench.then(blocks.null_source(2), framer))
    bench.run()
    assert framer.nitems_read(0) == (4 * cpis - 1) * period + 8 > 2**32
    assert (len(taken()), framer.totals().cpis_dropped) == (cpis, 0)


def test_a_source_that_nothing_waits_for_takes_no_more_memory_and_stops(transport):
    x, bench = np.ones((3, 1, 64, 4096), np.complex64), Bench()
    source = bench.repeat(x, pulses_of(x), cpis=0, backend=transport)
    mti = bench.then(source, gpuradar.mti(pulses_of(x), backend=transport))
    bench.then(mti, blocks.null_sink(mti.output_layout().item_size))
    bench.graph.start()
    held = gpuradar.gpu_memory_held()
    while mti.nitems_read(0) < 64 * (20_000 if transport == "cuda" else 100):
        time.sleep(0.005)
    held_later = gpuradar.gpu_memory_held()
    bench.graph.stop()
    bench.graph.wait()
    assert held_later <= held
