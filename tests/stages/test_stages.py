# SPDX-License-Identifier: GPL-3.0-or-later
"""Each stage against the float64 reference, in shapes and chunks that Hypothesis draws."""

import numpy as np
import pytest
import reference
from gnuradio import gpuradar
from harness import CARRIER, RATE, Bench, chirp, noise, pulses_of, through
from hypothesis import given
from hypothesis import strategies as st
from reference import relative_error

WINDOWS = ["rect", "hamming", "hann", "blackman_harris", "kaiser", "taylor", "chebyshev"]
CPIS, CHANNELS, CHUNKS = st.integers(1, 5), st.integers(1, 3), st.integers(1, 40)


def compressed(x, length, window="hamming", bandwidth=0.8 * RATE):
    replica = reference.lfm(length / RATE, bandwidth, RATE)
    return reference.compress(x, reference.matched_filter(replica, window))


@given(CPIS, CHANNELS, st.integers(1, 7), st.integers(3, 300), st.integers(0, 3000), st.data())
def test_compression_of_any_shape(backend, cpis, channels, rows, length, spare, data):
    x = noise((cpis, channels, rows, length + spare))
    window, sweep = data.draw(st.sampled_from(WINDOWS)), data.draw(st.sampled_from([8e6, -3e6]))
    block = gpuradar.pulse_compression(pulses_of(x), chirp(length, sweep), window, backend=backend)
    y = through(x, block, chunk=data.draw(CHUNKS))
    assert relative_error(y, compressed(x, length, window, sweep)) < 1e-6


# Between them these take every fused kernel, whole and by overlap-save, and cuFFT.
@pytest.mark.parametrize("fused", [True, False])
@pytest.mark.parametrize(
    ("samples", "length"),
    [
        *[(size, size // 3) for size in (64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384)],
        *[(1, 1), (97, 97), (1009, 85), (9000, 1000), (20011, 13), (30011, 5000), (20000, 17000)],
    ],
)
def test_compression_at_every_fft_length(backend, samples, length, fused):
    x = noise((2, 2, 3, samples))
    block = gpuradar.pulse_compression(pulses_of(x), chirp(length), fused=fused, backend=backend)
    assert relative_error(through(x, block), compressed(x, length)) < 1e-6


def test_an_echo_peaks_at_the_cell_where_it_starts(backend):
    x = np.zeros((1, 1, 1, 1024), np.complex64)
    x[..., 300:385] = reference.lfm(8.5e-6, 8e6, RATE)
    block = gpuradar.pulse_compression(pulses_of(x, window_delay=1e-4), chirp(85), backend=backend)
    y = through(x, block)
    assert y.shape[-1] == 940
    assert np.abs(y).argmax() == 300
    assert block.output_layout().range_m(300) == pytest.approx(reference.range_m(300, RATE, 1e-4))


def test_a_mismatched_filter_lowers_barker_sidelobes_and_keeps_the_range(backend):
    barker = gpuradar.waveform.barker(13 / RATE)
    x = np.zeros((1, 1, 1, 200), np.complex64)
    x[..., 90:103] = barker.samples(RATE)
    block = gpuradar.pulse_compression(pulses_of(x), barker, mismatched_taps=39, backend=backend)
    level = 10 * np.log10(reference.power(through(x, block).ravel()) / 13 + 1e-30)
    assert level.max() > -0.25
    assert np.sort(level)[-2] - level.max() < -38
    assert block.output_layout().range_m(level.argmax()) == pytest.approx(
        reference.range_m(90, RATE)
    )


@given(CPIS, CHANNELS, st.integers(2, 700), st.booleans(), st.sampled_from([1e9, -1e9]))
def test_range_fft(backend, cpis, channels, samples, real, sweep):
    x = noise((cpis, channels, 3, samples))
    x = x.real.copy() if real else x
    pulses = pulses_of(x, type="float32" if real else "complex64")
    block = gpuradar.range_fft(pulses, gpuradar.waveform.lfm(1e-4, sweep), backend=backend)
    assert relative_error(through(x, block), reference.range_fft(x, down_chirp=sweep < 0)) < 1e-6
    wanted = reference.fmcw_range_m(1, RATE, samples, 1e-4, sweep)
    assert block.output_layout().range_m(1) == pytest.approx(wanted)


@given(CPIS, CHANNELS, st.integers(4, 20), st.integers(1, 300), st.integers(2, 4), CHUNKS)
def test_mti(backend, cpis, channels, rows, cells, pulses, chunk):
    x = noise((cpis, channels, rows, cells))
    y = through(x, gpuradar.mti(pulses_of(x), pulses, backend=backend), chunk=chunk)
    assert relative_error(y, reference.mti(x, reference.canceller(pulses))) < 1e-6


def check_mtd(backend, shape, bins, taps=(1.0,), window="hamming", chunk=None, **options):
    x = noise(shape)
    wanted = reference.mtd(reference.mti(x, taps), window, bins)
    for output, expected, bound in (("complex", wanted, 1e-6), ("power", abs(wanted) ** 2, 2e-6)):
        block = gpuradar.mtd(
            pulses_of(x), window, 35, bins, 0, taps, output, backend=backend, **options
        )
        first = bins // 2 + block.output_layout().doppler.first_bin
        kept = expected[:, :, first : first + block.output_layout().rows]
        assert relative_error(through(x, block, chunk=chunk), kept) < bound


@given(CPIS, CHANNELS, st.integers(6, 70), st.integers(1, 150), st.integers(0, 60), st.data())
def test_mtd_of_any_shape(backend, cpis, channels, rows, cells, padding, data):
    taps = data.draw(st.sampled_from([(1.0,), (1, -1), (1, -2, 1), (0.2, 1, -0.7, 0.1)]))
    window, chunk = data.draw(st.sampled_from(WINDOWS)), data.draw(CHUNKS)
    check_mtd(backend, (cpis, channels, rows, cells), rows + padding, taps, window, chunk)


@pytest.mark.parametrize(
    "bins", [*(2**n for n in range(12)), 5, 12, 31, 50, 127, 200, 384, 1021, 1500]
)
def test_mtd_at_every_fft_length(backend, bins):
    check_mtd(backend, (2, 2, bins, 37), bins)
    check_mtd(backend, (1, 1, (bins + 1) // 2 + 2, 131), bins, (1, -2, 1))


@pytest.mark.parametrize("fused", [True, False])
def test_mtd_keeps_the_central_bins(backend, fused):
    check_mtd(backend, (3, 2, 64, 50), 64, central_bins=3, fused=fused)


@given(CPIS, CHANNELS, st.integers(3, 40), st.integers(1, 200), st.integers(1, 50), st.booleans())
def test_a_given_doppler_bank(backend, cpis, channels, rows, cells, bins, power):
    x, bank = noise((cpis, channels, rows, cells)), noise((bins, rows - 1), 1).astype(complex)
    output = "power" if power else "complex"
    block = gpuradar.mtd_fir(
        pulses_of(x), matrix=bank, canceller_pulses=2, output=output, backend=backend
    )
    wanted = reference.mtd_bank(reference.mti(x, (1, -1)), bank)
    error = relative_error(through(x, block), reference.power(wanted) if power else wanted)
    assert error < (2e-6 if power else 1e-6)


@given(CPIS, st.integers(1, 17), st.integers(1, 5), st.integers(1, 300), st.integers(1, 6))
def test_beams_from_given_weights(backend, cpis, channels, rows, cells, beams):
    x, weights = noise((cpis, channels, rows, cells)), noise((beams, channels), 1).astype(complex)
    y = through(x, gpuradar.beamformer(pulses_of(x), weights=weights, backend=backend))
    assert relative_error(y, reference.beamform(x, weights)) < 1e-6


def test_beams_from_a_line_array(backend):
    x, angles = noise((2, 8, 4, 100)), [-20, 0, 35]
    block = gpuradar.beamformer(pulses_of(x), 0.05, angles, "taylor", 30, backend=backend)
    spacing = 0.05 * CARRIER / reference.SPEED_OF_LIGHT
    weights = reference.line_array_weights(8, spacing, angles, "taylor", 30)
    assert relative_error(through(x, block), reference.beamform(x, weights)) < 1e-6


def test_a_probe_gives_the_peak_of_each_tile(transport):
    x = noise((3, 2, 10, 103))
    bench = Bench()
    probe = gpuradar.map_probe(pulses_of(x).as_map("complex64"), 5, 26, 0, backend=transport)
    bench.feed(x, probe)
    bench.run()
    padded = np.pad(reference.power(x[2]), ((0, 0), (0, 0), (0, 1)))
    assert probe.frame().cpi == 2
    np.testing.assert_allclose(
        probe.frame().power, padded.reshape(2, 5, 2, 26, 4).max((2, 4)), 1e-6
    )


@pytest.mark.parametrize("kind", ["complex64", "float32", "complex_int16", "int16"])
@pytest.mark.parametrize("samples", [64, 100, 128, 256, 512, 1024, 2048, 4096])
def test_range_fft_of_each_type_and_length(backend, kind, samples):
    parts = np.random.default_rng(samples).integers(
        -(2**15), 2**15, (2, 2, 3, samples, 2), np.int16
    )
    whole = kind.startswith("complex")
    x = (parts[..., 0] + 1j * parts[..., 1] if whole else parts[..., 0]) / 2**15
    stored = (parts if whole else parts[..., 0]) if "int" in kind else x.astype(kind)
    down = samples % 3 == 1
    sweep = gpuradar.waveform.lfm(1e-4, -1e9 if down else 1e9)
    block = gpuradar.range_fft(pulses_of(x, type=kind), sweep, backend=backend)
    assert relative_error(through(stored, block), reference.range_fft(x, down_chirp=down)) < 1e-6
