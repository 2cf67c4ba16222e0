# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import pmt
import pytest
import reference
from gnuradio import gpuradar
from harness import Bench, noise, source_of, time_tag
from hypothesis import given
from hypothesis import strategies as st

FS = 1e6
DATATYPES = [
    f"{domain}{scalar}{order}"
    for domain in "cr"
    for scalar in ("f32", "f64", "i32", "i16", "u32", "u16", "i8", "u8")
    for order in ([""] if scalar.endswith("8") else ["_le", "_be"])
]


def frame(streams, pulses, backend, chunk=None, tags=(), origin=None, **options):
    """The framer, its CPIs, and their indices. `streams` has an array for each input."""
    bench, framer = Bench(), gpuradar.pulse_framer(pulses, backend=backend, **options)
    if origin is not None:
        framer.set_time_origin(origin)
    for port, stream in enumerate(streams):
        size = framer.input_signature().sizeof_stream_item(0)
        bench.graph.connect(source_of(stream, size, chunk, tags), (framer, port))
    taken = bench.tap(framer)
    bench.run()
    cpis = taken()
    indices = np.arange(len(cpis)) * pulses.share.cpi_step
    for tag in taken.sinks[0].tags():
        from_here = indices[tag.offset // pulses.rows :]
        from_here += pmt.to_uint64(pmt.tuple_ref(tag.value, 1)) - from_here[0]
    return framer, cpis, indices


@pytest.mark.parametrize("datatype", DATATYPES)
def test_every_datatype_is_brought_to_full_scale(backend, datatype):
    kind, bits = datatype[1], int(datatype[2:].split("_")[0])
    dtype = np.dtype(f"{'>' if datatype.endswith('be') else '<'}{kind}{bits // 8}")
    is_complex, rng = datatype[0] == "c", np.random.default_rng(0)
    shape = (2, 5 * 3 * 7 * (1 + is_complex))
    if kind == "f":
        stored = rng.standard_normal(shape).astype(dtype)
    else:
        stored = rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape).astype(dtype)
    pulses = gpuradar.layout.pulses(FS, 1e3, 3, 7, 2, type="complex64" if is_complex else "float32")
    _, cpis, _ = frame(stored, pulses, backend, format=datatype, swap_iq=True)
    wanted = reference.frame(reference.convert(stored, is_complex, swap_iq=True), 3, 7)
    np.testing.assert_allclose(cpis, wanted.swapaxes(0, 1), 2e-7)


@given(
    st.sampled_from(["ports", "sample", "pulse"]),
    st.tuples(st.integers(1, 3), st.integers(1, 9), st.integers(1, 200)),
    st.integers(0, 4000),
    st.sampled_from([None, 7, 333]),
)
def test_gated_windows_in_any_order_and_chunks(transport, order, shape, length, chunk):
    channels, rows, cells = shape
    length += rows * cells
    length -= length % cells if order == "pulse" else 0
    x = noise((channels, length))
    streams = x
    if order != "ports":
        streams = [x.T if order == "sample" else x.reshape(channels, -1, cells).swapaxes(0, 1)]
    pulses = gpuradar.layout.pulses(FS, 1e3, rows, cells, channels)
    framer, cpis, _ = frame(streams, pulses, transport, chunk, interleave=order)
    np.testing.assert_array_equal(cpis, reference.frame(x, rows, cells).swapaxes(0, 1))
    assert framer.totals().samples_left_over == length % (rows * cells)


@given(
    st.sampled_from([1e4, 8e3, 16e3, 7919.0, 12800.0]),
    st.sampled_from([0, 2.5e-6, 33.3e-6, 777e-6]),
    st.integers(1, 60),
    st.sampled_from([None, 13, 500]),
)
def test_a_continuous_stream_is_cut_at_the_nearest_sample(transport, prf, delay, cells, chunk):
    x = noise((2, 9000))
    pulses = gpuradar.layout.pulses(FS, prf, 5, cells, 2, window_delay=delay, gated=False)
    _, cpis, _ = frame(x, pulses, transport, chunk)
    wanted = reference.frame(x, 5, cells, FS, prf, delay, gated=False)
    np.testing.assert_array_equal(cpis, wanted.swapaxes(0, 1))


@given(
    st.lists(st.tuples(st.integers(1, 3000), st.sampled_from([0, 1, 30, 363, 2500])), max_size=8),
    st.booleans(),
    st.sampled_from([None, 50]),
    st.sampled_from([(0, 1), (1, 3)]),
)
def test_a_gap_drops_only_the_cpis_that_lost_window_samples(transport, runs, gated, chunk, share):
    start, kept, tags = 1.7e9, np.ones(40000, bool), []
    position = 0
    for run, lost in runs:
        kept[position + run : position + run + lost] = False
        position += run + lost
        if position < len(kept):
            whole, fraction = divmod(position, int(FS))
            tags.append(time_tag(int(kept[:position].sum()), start + whole, fraction / FS))
    x = noise((2, len(kept)))
    timing = (4, 40, FS, 1e4, 20e-6, gated)
    pulses = gpuradar.layout.pulses(FS, 1e4, 4, 40, 2, 0, 20e-6, gated=gated).cpi_share(*share)
    framer, cpis, indices = frame(x[:, kept], pulses, transport, chunk, [time_tag(0, start), *tags])

    whole = reference.frame(kept, *timing).all(axis=(1, 2))
    own = np.arange(len(whole)) % share[1] == share[0]
    np.testing.assert_array_equal(indices, np.flatnonzero(whole & own))
    np.testing.assert_array_equal(cpis, reference.frame(x, *timing).swapaxes(0, 1)[indices])
    assert framer.totals().cpis_dropped == np.sum(~whole & own)
    assert framer.totals().samples_lost == np.sum(~kept)


def test_samples_before_the_time_origin_are_passed_over(transport):
    x = noise((1, 1000))
    pulses = gpuradar.layout.pulses(FS, 1e4, 2, 100)
    _, cpis, _ = frame(x, pulses, transport, tags=[time_tag(0, 5, 0.999850)], origin=6.0)
    np.testing.assert_array_equal(cpis, reference.frame(x[:, 150:], 2, 100).swapaxes(0, 1))


def test_it_starts_and_stops_at_the_stated_cpis(transport):
    x = noise((1, 5000))
    pulses = gpuradar.layout.pulses(FS, 1e4, 2, 100)
    framer, cpis, indices = frame(x, pulses, transport, first_cpi=3, cpis=4)
    assert indices.tolist() == [3, 4, 5, 6]
    np.testing.assert_array_equal(cpis, reference.frame(x, 2, 100).swapaxes(0, 1)[3:7])
    assert framer.totals().cpis_dropped == 0


def test_integers_can_stay_as_they_are_and_floats_take_gains(backend):
    stored = np.arange(-1200, 1200, dtype=">i2").reshape(2, -1)
    as_stored = gpuradar.layout.pulses(FS, 1e3, 3, 20, 2, type="complex_int16")
    _, cpis, _ = frame(stored, as_stored, backend, format="ci16_be")
    np.testing.assert_array_equal(cpis.swapaxes(0, 1).reshape(2, -1), stored)
    pulses, gains = gpuradar.layout.pulses(FS, 1e3, 3, 20, 2), np.array([2j, 0.5 - 1j])
    _, cpis, _ = frame(stored, pulses, backend, format="ci16_be", gains=gains)
    wanted = reference.convert(stored, True) * gains[:, None]
    np.testing.assert_allclose(cpis.swapaxes(0, 1).reshape(2, -1), wanted, 1e-6)


def test_time_that_runs_backwards_is_a_fault():
    bench, tags = Bench(), [time_tag(0, 5), time_tag(500, 4)]
    framer = gpuradar.pulse_framer(gpuradar.layout.pulses(FS, 1e4, 2, 100), backend="cpu")
    taken = bench.tap(bench.then(source_of(noise((1000,)), 8, tags=tags), framer))
    bench.graph.run()
    assert "rx_time went back" in gpuradar.take_faults()[0]
    assert len(taken()) == 2
