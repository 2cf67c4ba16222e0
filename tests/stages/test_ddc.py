# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import pmt
import pytest
import reference
from gnuradio import blocks, gpuradar, gr
from harness import Bench, noise, pulses_of, source_of, through
from hypothesis import given
from hypothesis import strategies as st
from reference import relative_error

FS, IF = 40e6, 70.123e6
TYPES = ["complex64", "float32", "int16", "complex_int16"]


def samples(shape, kind):
    """As stored, and at a full scale of 1."""
    x = noise(shape)
    if kind.endswith("int16"):
        stored = (x.view(np.float32) if kind.startswith("complex") else x.real) * 5000
        stored = stored.astype(np.int16)
        return stored, reference.convert(stored, kind.startswith("complex"))
    x = x if kind == "complex64" else x.real.copy()
    return x, x


def low_pass(length):
    taps = np.hamming(length) * np.linspace(1, 2, length)  # lopsided, to show its direction
    return taps / taps.sum()


def check_pulses(backend, kind, cells, decimation, half, timing):
    stored, x = samples((3, 2, 4, cells), kind)
    taps, prf, delay = low_pass(2 * half + 1), 3001.0, 12.3e-6
    pulses = pulses_of(
        x, sample_rate=FS, prf=prf, window_delay=delay, type=kind, gated=timing != "stream"
    )
    phase = "per_pulse" if timing == "per_pulse" else "continuous"
    y = through(stored, gpuradar.ddc(pulses, IF, decimation, 0, taps, phase, backend=backend))
    wanted = [
        reference.ddc(
            x[cpi],
            *(FS, IF, taps, decimation),
            None
            if timing == "per_pulse"
            else reference.window_times(range(4 * cpi, 4 * cpi + 4), FS, prf, delay, pulses.gated),
        )
        for cpi in range(3)
    ]
    assert relative_error(y, np.array(wanted)) < 1e-6


@given(
    st.sampled_from(TYPES),
    st.integers(1, 6000),
    st.sampled_from([1, 2, 3, 4, 5, 8, 13, 24, 100]),
    st.integers(0, 130),
    st.sampled_from(["gated", "stream", "per_pulse"]),
)
def test_pulses_agree_with_the_reference(backend, kind, cells, decimation, half, timing):
    check_pulses(backend, kind, cells, decimation, half, timing)


# Between them these take every kernel: on the tensor cores, in tiles and direct.
@pytest.mark.parametrize("kind", TYPES)
@pytest.mark.parametrize(("decimation", "half"), [(4, 48), (3, 299), (2, 350), (200, 400)])
def test_short_and_long_filters(backend, kind, decimation, half):
    check_pulses(backend, kind, 4501, decimation, half, "gated")


def test_16_bit_samples_at_full_scale_and_at_the_last_bit(backend):
    random, taps = np.random.default_rng(0), low_pass(97)
    for values in ([-32768, 32767], [-1, 0, 1]):
        stored = random.choice(values, (1, 1, 3, 3000)).astype(np.int16)
        pulses = pulses_of(stored, sample_rate=FS, type="int16")
        y = through(stored, gpuradar.ddc(pulses, IF, 4, 0, taps, "per_pulse", backend=backend))
        assert relative_error(y, reference.ddc(stored / 32768, FS, IF, taps, 4)) < 1e-6


@pytest.mark.parametrize("gated", [True, False])
def test_the_phase_is_true_after_a_million_million_samples(backend, gated):
    cpi, prf = 10**8, 4001.0
    starts = reference.window_times([cpi], FS, prf, gated=gated)
    turn = reference.ddc(np.ones((1, 512), complex), FS, IF, [1.0], 1, starts)
    x = np.conj(turn)[None, None].astype(np.complex64)
    pulses = pulses_of(x, sample_rate=FS, prf=prf, gated=gated)
    value = pmt.make_tuple(pmt.from_uint64(pulses.hash()), pmt.from_uint64(cpi), pmt.from_double(0))
    tag = gr.tag_utils.python_to_tag((0, pmt.intern("gpuradar_cpi"), value, pmt.PMT_F))
    bench = Bench()
    block = bench.then(
        source_of(x, x.nbytes, tags=[tag]), gpuradar.ddc(pulses, IF, 4, backend=backend)
    )
    taken = bench.tap(block)
    bench.run()
    assert starts[0] > 9e11
    assert np.abs(np.angle(taken())).max() < 1e-6


def test_the_default_filter_passes_the_band_and_rejects_image_and_aliases(backend):
    offsets = np.r_[
        np.linspace(-4e6, 4e6, 9), np.linspace(6e6, 9.9e6, 40), np.linspace(-9.9e6, -6e6, 40)
    ]
    t = np.arange(4096) / FS
    x = 0.5 * np.cos(2 * np.pi * (70e6 + offsets[:, None]) * t)[None, None].astype(np.float32)
    pulses = pulses_of(x, sample_rate=FS, type="float32")
    y = through(x, gpuradar.ddc(pulses, 70e6, 4, phase="per_pulse", backend=backend))[
        0, 0, :, 50:-50
    ]
    tones = 0.5 * np.exp(2j * np.pi * offsets[:9, None] * t[::4][50:-50])
    gain = np.mean(y[:9] / tones, axis=1, keepdims=True)
    np.testing.assert_allclose(gain, 1, atol=1e-3)  # so there is no delay either
    assert np.abs(y[:9] - gain * tones).max() < 0.5 * 10 ** (-70 / 20)
    assert np.abs(y[9:]).max() < 0.5 * 10 ** (-70 / 20)


@given(
    st.sampled_from(TYPES),
    st.integers(1, 30000),
    st.sampled_from([1, 4, 7, 100]),
    st.integers(0, 60),
    st.sampled_from([None, 97, 1500]),
)
def test_a_plain_stream_in_any_chunks(transport, kind, length, decimation, half, chunk):
    stored, x = samples((length,), kind)
    taps = low_pass(2 * half + 1)
    block = gpuradar.stream_ddc(FS, IF, decimation, kind, taps=taps, backend=transport)
    sink, bench = blocks.vector_sink_c(), Bench()
    bench.graph.connect(source_of(stored, stored.nbytes // length, chunk), block, sink)
    bench.run()
    assert relative_error(np.array(sink.data()), reference.ddc(x, FS, IF, taps, decimation)) < 1e-6
