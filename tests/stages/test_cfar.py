# SPDX-License-Identifier: GPL-3.0-or-later
from types import SimpleNamespace

import numpy as np
import pytest
import reference
from gnuradio import gpuradar
from harness import RATE, Bench, as_mask, chirp, noise, pulses_of, reports_of, through
from hypothesis import assume, given
from hypothesis import strategies as st

KINDS = ["ca", "go", "so", "os"]


def multipliers(cfar, shape):
    return np.array([[cfar.multiplier(r, c) for c in range(shape[-1])] for r in range(shape[-2])])


def assert_same_decisions(found, power, threshold, band=1e-4):
    clear = np.abs(power / threshold - 1) > band
    np.testing.assert_array_equal(found[clear], (power > threshold)[clear])


def check_window(backend, shape, kind, train, guard, is_complex=False):
    x = noise(shape)
    x[:, :, ::3, ::17] *= 5
    power = reference.power(x)
    given_maps = x if is_complex else power.astype(np.float32)
    maps = pulses_of(x).as_map("complex64" if is_complex else "float32")
    counts = (train[0], guard[0], train[1], guard[1])

    def make(**outputs):
        return gpuradar.cfar(
            maps, kind, 1e-2, *counts, "textbook", capacity=x.size, backend=backend, **outputs
        )

    bench, cfar = Bench(), make(mask=True, threshold=True)
    sink = bench.reports(bench.feed(given_maps, cfar))
    threshold = bench.tap(cfar, pulses_of(x).as_map(), 1 + shape[1])
    masks = SimpleNamespace(ports=shape[1], rows=shape[2], cells=shape[3], type="mask")
    masks.item_size = masks.cells
    mask = bench.tap(cfar, masks, 1)
    bench.run()

    estimate = reference.cfar_noise(power, kind, train, guard)
    wanted = estimate * multipliers(cfar, shape)
    np.testing.assert_allclose(threshold(), wanted, 2e-6)
    assert_same_decisions(mask().astype(bool), power, wanted)
    # Without the optional outputs, the engines take their fast paths.
    for records in (sink.take().records, reports_of(given_maps, make()).records):
        found = as_mask(records, shape)
        assert_same_decisions(found, power, wanted)
        np.testing.assert_allclose(records["power"], power[found], 1e-6)  # so they are in order
        np.testing.assert_allclose(records["noise"], estimate[found], 2e-6)


@given(
    st.tuples(st.integers(1, 3), st.integers(1, 2), st.integers(1, 19), st.integers(2, 330)),
    st.sampled_from(KINDS),
    st.tuples(st.integers(1, 20), st.integers(0, 3)),
    st.tuples(st.integers(0, 5), st.integers(0, 2)),
    st.booleans(),
)
def test_any_window_on_any_map(backend, shape, kind, train, guard, is_complex):
    assume(2 * (train[1] + guard[1]) < shape[2] and shape[3] >= 2 * guard[0] + 2)
    check_window(backend, shape, kind, train, guard, is_complex)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("shape", "train", "guard"),
    [
        ((2, 2, 9, 2111), (5, 1), (1, 1)),
        ((2, 1, 5, 985), (16, 0), (3, 0)),
        ((1, 1, 11, 40), (2, 3), (4, 2)),
        ((1, 1, 2, 1300), (400, 0), (2, 0)),
    ],
)
@pytest.mark.parametrize("is_complex", [False, True])
def test_windows_across_tiles(backend, kind, shape, train, guard, is_complex):
    check_window(backend, shape, kind, train, guard, is_complex)


@pytest.mark.parametrize(("train", "guard"), [((16, 0), (3, 0)), ((5, 1), (1, 1))])
def test_the_chain_agrees_with_the_reference_behind_a_canceller(backend, train, guard):
    x, pfa = noise((3, 2, 16, 150)), 1e-3
    echo = reference.lfm(21 / RATE, 8e6, RATE) * np.exp(2j * np.pi * 0.3 * np.arange(16)[:, None])
    x[..., 60:81] += echo.astype(np.complex64)
    compression = gpuradar.pulse_compression(pulses_of(x), chirp(21), backend=backend)
    mtd = gpuradar.mtd(compression.output_layout(), canceller_pulses=3, backend=backend)
    counts = (train[0], guard[0], train[1], guard[1])
    cfar = gpuradar.cfar(mtd.output_layout(), "ca", pfa, *counts, backend=backend)
    records = reports_of(x, compression, mtd, cfar).records

    h, taps = reference.matched_filter(reference.lfm(21 / RATE, 8e6, RATE)), (1, -2, 1)
    power = reference.power(reference.mtd(reference.mti(reference.compress(x, h), taps), bins=16))
    covariance = reference.doppler_covariance(reference.fft_bank(14, bins=16), taps)
    exact = reference.ca_multipliers(
        power.shape[2:], pfa, train, guard, reference.range_correlation(h), covariance
    )
    np.testing.assert_allclose(multipliers(cfar, power.shape), exact, 1e-5)
    estimate = reference.cfar_noise(power, "ca", train, guard, gain=reference.row_gain(covariance))
    assert len(records) > 10
    assert_same_decisions(as_mask(records, power.shape), power, exact * estimate)


@pytest.mark.parametrize("kind", ["ca", "go", "so", "os"])
def test_a_100_db_target_moves_distant_thresholds_only_by_float32s_rounding(backend, kind):
    samples, cells, train, guard = 1024, np.arange(940), 16, 3
    quiet = np.concatenate([noise((1, 1, 32, samples), seed) for seed in range(48)])
    loud = quiet.copy()
    loud[..., 400:485] += (1e5 / np.sqrt(85 * 32) * reference.lfm(8.5e-6, 8e6, RATE)).astype("c8")

    def estimated_amplitudes(x):
        bench, pulses = Bench(), pulses_of(x)
        compression = gpuradar.pulse_compression(pulses, chirp(85), backend=backend)
        last = bench.then(bench.repeat(x, pulses, backend=backend), compression)
        last = bench.then(last, gpuradar.mtd(last.output_layout(), backend=backend))
        maps = last.output_layout()
        cfar = gpuradar.cfar(maps, kind, 1e-6, train, guard, threshold=True, backend=backend)
        bench.reports(bench.then(last, cfar))
        taken = bench.tap(cfar, maps, 1)
        bench.run()
        return np.sqrt(taken() / [cfar.multiplier(0, int(cell)) for cell in cells])

    # Each pass of an FFT and of its inverse adds half a squared unit of rounding, relative to the
    # echo's energy, which the FFT spreads over its points. Half of that is in phase with the noise.
    deviation = 2.0**-24 * np.sqrt(np.log2(samples) * 1e10 / samples / 2)
    # A mean divides the variance by its independent cells: a Hamming window over 0.8 of the band
    # leaves one in 1.7. OS takes a single cell, and GO and SO may take the shorter side.
    sides = np.clip([cells - guard, cells[::-1] - guard], 0, train)
    shorter = np.where(sides.min(0) > 0, sides.min(0), train)
    averaged = {"ca": sides.sum(0), "go": shorter, "so": shorter, "os": np.ones_like(cells)}[kind]
    bound = 5.5 * deviation / np.sqrt(np.maximum(averaged / 1.7, 1))  # once in 25 million cells

    distant = np.abs(cells - 400) > 85 + train + guard
    worst = (abs(estimated_amplitudes(loud) - estimated_amplitudes(quiet)) / bound)[..., distant]
    print(f"\n{kind}: {worst.max():.2f} of a bound of {np.median(bound):.1e}")
    assert worst.max() < 1


def test_a_full_report_counts_what_it_loses(transport):
    # Each cell is far over its nearer neighbours, and the first has an empty farther one.
    power = np.tile(np.float32(8) ** np.arange(-40, 40, dtype=np.float32), (3, 2, 200, 1))
    cfar = gpuradar.cfar(
        pulses_of(power).as_map(), "so", 0.4, 1, 0, capacity=500, backend=transport
    )
    reports = reports_of(power, cfar)
    assert reports.headers["found"].tolist() == [2 * 200 * 79] * 3
    assert reports.headers["stored"].tolist() == [500] * 3
    assert reports.headers["status"].tolist() == [gpuradar.reports.OVERFLOWED] * 3
    assert reports.records["range_cell"][:500].tolist() == (list(range(1, 80)) * 7)[:500]


@pytest.mark.parametrize("value", [np.nan, np.inf])
@pytest.mark.parametrize("channel", [0, 2])
def test_a_cpi_that_is_not_finite_is_marked_and_has_no_records(backend, channel, value):
    x = noise((3, 3, 16, 200))
    x[1, channel, 5, 100] = value
    compression = gpuradar.pulse_compression(pulses_of(x), chirp(20), backend=backend)
    mtd = gpuradar.mtd(compression.output_layout().searching(1), output="complex", backend=backend)
    cfar = gpuradar.cfar(mtd.output_layout(), "ca", 1e-2, backend=backend)
    headers = reports_of(x, compression, mtd, cfar).headers
    assert headers["status"].tolist() == [0, gpuradar.reports.NOT_FINITE, 0]
    assert (headers["stored"] > 0).tolist() == [True, False, True]
    assert headers["cells_tested"].tolist() == [16 * 181, 0, 16 * 181]


def test_a_record_has_its_neighbours_and_the_difference_ratios(backend):
    x = noise((1, 3, 8, 60))
    x[0, 0, 0, 30] = 100
    maps = pulses_of(x).as_map("complex64").searching(1)
    (record,) = reports_of(x, gpuradar.cfar(maps, backend=backend)).records
    power = reference.power(x[0, 0])
    beside = [power[0, 29], power[0, 31], power[7, 30], power[1, 30]]
    np.testing.assert_allclose(record["neighbours"], beside, 1e-6)
    np.testing.assert_allclose(record["ratios"], x[0, 1:, 0, 30] / 100, 1e-6)


def test_stock_blocks_may_make_the_map(backend):
    x = noise((2, 1, 8, 50))
    power = through(x, gpuradar.mtd(pulses_of(x), "rect", backend=backend))
    cfar = gpuradar.cfar(pulses_of(x).as_map(), "ca", 1e-2, backend=backend)
    assert cfar.multiplier(0, 25) == pytest.approx(reference.textbook_ca_multiplier(32, 1e-2))
    assert len(reports_of(power, cfar).headers) == 2
