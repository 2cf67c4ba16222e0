# SPDX-License-Identifier: GPL-3.0-or-later
"""A user's function as a block: what it is given, what it may return, and what it declares."""

import gc

import numpy as np
import pytest
from gnuradio import gpuradar
from harness import Bench, chirp, noise, pulses_of, reports_of, through

X = noise((9, 2, 6, 21))
PULSES = pulses_of(X)

on_host = pytest.mark.parametrize("where", ["cpu", "cpu_staged"])


def between_stages(x, function, where, **effects):
    """The function's output, where the blocks on both sides of it work in their own time."""
    stream = pulses_of(x)
    stage = gpuradar.array_stage(stream, function, backend=where, **effects)
    made = stage.output_layout()
    line = [gpuradar.mti(stream, taps=[1.0], backend=where), stage]
    if made.type == "complex64" and made.kind != "map":
        line.append(gpuradar.mti(made, taps=[1.0], backend=where))
    return through(x, *line)


def doubled_in_place(x):
    x *= 2


@on_host
@pytest.mark.parametrize(
    ("function", "expected"),
    [
        (doubled_in_place, 2 * X),
        (lambda x: x, X),
        (np.conj, X.conj()),
        (lambda x: x[:, ::-1, ::-1, ::-1], X[:, ::-1, ::-1, ::-1]),
        (lambda x: x.astype(complex) * 2, 2 * X),
        (lambda x: np.broadcast_to(x[:, :1], x.shape), X[:, [0, 0]]),
    ],
)
def test_the_output_is_what_the_function_makes(small_rings, where, function, expected):
    assert np.array_equal(between_stages(X, function, where), expected)


@on_host
def test_another_reader_of_the_input_sees_it_unchanged(where):
    bench = Bench()
    first = bench.feed(X, gpuradar.mti(PULSES, taps=[1.0], backend=where))
    stage = bench.then(first, gpuradar.array_stage(PULSES, doubled_in_place, backend=where))
    other = bench.then(first, gpuradar.mti(PULSES, taps=[1.0], backend=where))
    changed, unchanged = bench.tap(stage), bench.tap(other)
    bench.run()
    assert np.array_equal(changed(), 2 * X) and np.array_equal(unchanged(), X)


@pytest.mark.parametrize("where", ["cpu_staged", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_stages_in_a_row_share_their_inputs_slots_and_lose_no_cpi(small_rings, where):
    x, seen = noise((200, 2, 6, 21)), [set(), set()]

    def noting(places):
        return lambda given: places.add(getattr(given, "base", given)._lent.address)

    line = [gpuradar.array_stage(PULSES, noting(each), backend=where) for each in seen]
    first, last = (gpuradar.mti(PULSES, taps=[2.0], backend=where) for _ in range(2))
    assert np.array_equal(through(x, first, *line, last), 4 * x)
    assert seen[0] == seen[1]


def test_a_source_that_sends_its_slots_again_has_them_unchanged(small_rings):
    bench = Bench()
    source = gpuradar.repeat_source(PULSES, X[:2], 8, backend="cpu_staged")
    stage = gpuradar.array_stage(PULSES, doubled_in_place, backend="cpu_staged")
    changed = bench.tap(bench.then(source, stage))
    bench.run()
    assert np.array_equal(changed(), 2 * np.concatenate(4 * [X[:2]]))


@on_host
def test_a_function_may_declare_another_shape_and_type(small_rings, where):
    def power(x):
        return abs(x[:, :1, :4, ::2]) ** 2

    effects = {"channels": 1, "rows": 4, "cells": 11, "kind": "map", "type": "float32"}
    assert np.array_equal(between_stages(X, power, where, **effects), power(X))
    made = gpuradar.array_stage.shape(PULSES, range_step=2 * PULSES.range_step, **effects)
    assert (made.doppler.bins, made.range_step) == (4, 2 * PULSES.range_step)


class Foreign:
    """An array of another library, of which only DLPack is known."""

    def __init__(self, array):
        self.shape = array.shape
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@on_host
def test_arrays_pass_both_ways_by_dlpack(small_rings, where):
    def negated(x):
        view = np.from_dlpack(x.base)
        assert np.shares_memory(view, x) and view.strides == x.strides
        return Foreign(-view)

    assert np.array_equal(between_stages(X, negated, where), -X)


@on_host
def test_a_view_of_the_input_may_be_returned_with_its_axes_swapped(where):
    x = noise((5, 3, 3, 8))
    swapped = between_stages(x, lambda given: Foreign(given.swapaxes(1, 2)), where)
    assert np.array_equal(swapped, x.swapaxes(1, 2))


@on_host
def test_a_view_that_is_kept_outlives_its_flowgraph(where):
    x, kept = noise((1, 2, 64, 4096)), []  # so large that freeing it would unmap it
    between_stages(x, kept.append, where)
    gc.collect()
    between_stages(0 * x, doubled_in_place, where)
    assert np.array_equal(kept[0], x)


def test_on_the_cpu_an_array_that_is_kept_keeps_its_values(small_rings):
    kept = []
    between_stages(X, kept.append, "cpu")
    assert len(kept) > 1 and np.array_equal(np.concatenate(kept), X)


def test_a_function_may_ask_for_its_layout_and_its_cpis():
    share, seen = PULSES.cpi_share(1, 3), []

    def noting(x, cpis, layout):
        seen.extend((cpi, layout.cells) for cpi, _ in zip(cpis, x, strict=True))

    framer = gpuradar.pulse_framer(share, backend="cpu")
    bench = Bench()
    bench.feed(X.swapaxes(0, 1).reshape(1, 2, -1, 1), framer)
    bench.tap(bench.then(framer, gpuradar.array_stage(share, noting, backend="cpu")))
    bench.run()
    assert seen == [(1, 21), (4, 21), (7, 21)]


def faults_of(function, where, **effects):
    """With a source that never ends."""
    bench = Bench()
    stage = gpuradar.array_stage(PULSES, function, backend=where, **effects)
    bench.tap(bench.then(bench.repeat(X, PULSES, 0, backend=where), stage))
    bench.graph.run()
    return gpuradar.take_faults()


@pytest.mark.parametrize("error", [ZeroDivisionError, SystemExit, KeyboardInterrupt])
def test_an_exception_ends_the_flowgraph_with_its_traceback(transport, error):
    def failing(_x):
        raise error("my own words")

    (fault,) = faults_of(failing, transport)
    assert f"{error.__name__}: my own words" in fault
    assert "in failing" in fault and 'raise error("my own words")' in fault


@pytest.mark.parametrize(
    ("function", "effects", "words"),
    [
        (lambda x: x[..., :5], {}, "or declare other channels, rows or cells"),
        (lambda _: 3, {}, "returned a int"),
        (lambda _: None, {"cells": 5}, "must return the 2 × 6 × 5 of complex64"),
        (lambda x: 2 * x, {"type": "float32"}, "returned complex64, but must return float32"),
        (lambda x: Foreign(x.astype(complex)), {}, "must return an array of complex64"),
        (lambda x: Foreign(x[..., ::-1]), {}, "return a contiguous copy"),
    ],
)
def test_a_result_that_does_not_fit_is_a_fault(function, effects, words):
    (fault,) = faults_of(function, "cpu_staged", **effects)
    assert words in fault


@pytest.mark.parametrize(
    ("stream", "function", "effects", "words"),
    [
        (PULSES, None, {}, "must be a function"),
        (PULSES, lambda x, gain: gain * x, {}, "may take layout and cpis"),
        (pulses_of(X, type="int16"), abs, {}, "complex64 or float32"),
        (PULSES.in_turn([100, 110]), abs, {}, "CPIs of 2 PRFs"),
        (PULSES, abs, {"cells": -1}, "cells is -1"),
        (PULSES, abs, {"pulse_window": [1, 1]}, "has 2 values, but must have 6"),
        (PULSES, abs, {"pulse_window": [np.nan] * 6}, "must be finite"),
        (PULSES, abs, {"range_filter": [1, 1]}, "behind pulse compression"),
        (PULSES.as_map(), abs, {"pulse_window": [1] * 6}, "ahead of MTD"),
        (PULSES.as_map(), abs, {"rows": 3}, "have a Doppler axis"),
        (PULSES.as_profiles(), abs, {"sweep_window": [1] * 21}, "ahead of the range FFT"),
    ],
)
def test_bad_arguments_are_refused(stream, function, effects, words):
    with pytest.raises(ValueError, match=words):
        gpuradar.array_stage(stream, function, backend="cpu", **effects)


TAPER, SWEEP_TAPER, SMOOTHING = np.blackman(34)[1:-1], np.blackman(256), np.array([1, 2j, -2, -1j])
EFFECTS = {
    "pulse_window": (TAPER, lambda x: x * TAPER[:, None]),
    "sweep_window": (SWEEP_TAPER, lambda x: x * SWEEP_TAPER),
    "range_filter": (
        SMOOTHING,
        lambda x: np.apply_along_axis(np.convolve, 3, x, SMOOTHING, "same"),
    ),
}


def detectors(stream, effect, is_declared, mtd, pfa, where="cpu"):
    """A chain up to CFAR, whose only weighting is the function's."""
    (values, function), line = EFFECTS[effect], []

    def add(kind, *arguments, **keywords):
        given = line[-1].output_layout() if line else stream
        line.append(kind(given, *arguments, backend=where, **keywords))

    if effect != "sweep_window":
        add(gpuradar.pulse_compression, chirp(16, 10e6), "rect")
    add(gpuradar.array_stage, function, **({effect: values} if is_declared else {}))
    if effect == "sweep_window":
        add(gpuradar.range_fft, chirp(256), "rect")
    if "matrix" in mtd:
        add(gpuradar.mtd_fir, **mtd)
    else:
        add(gpuradar.mtd, "rect", **mtd)
    doppler = effect == "pulse_window"
    add(gpuradar.cfar, "ca", pfa, *((1, 0, 4, 3) if doppler else (6, 4, 0, 0)))
    return line


@pytest.mark.parametrize(
    ("effect", "mtd"),
    [
        ("pulse_window", {}),
        ("pulse_window", {"canceller_pulses": 2}),
        ("pulse_window", {"matrix": np.fft.fftshift(np.fft.fft(np.eye(32)), 0)}),
        ("sweep_window", {}),
        ("range_filter", {}),
    ],
)
def test_the_false_alarm_rate_holds_only_if_the_weighting_is_declared(effect, mtd):
    x, pfa, ratios = noise((120, 1, 32, 256)), 2e-3, []
    for is_declared in (True, False):
        bench, line = Bench(), detectors(pulses_of(x), effect, is_declared, mtd, pfa)
        last = bench.repeat(x, pulses_of(x), backend="cpu")
        for block in line:
            last = bench.then(last, block)
        sink = bench.reports(last)
        bench.run()
        ratios.append(sink.totals().found / sink.totals().cells_tested / pfa)
    assert 0.8 < ratios[0] < 1.25 < ratios[1], ratios


@pytest.mark.parametrize("mtd", [{}, {"canceller_pulses": 2}])
@on_host
def test_a_strong_target_behind_a_declared_window_is_one_plot_at_its_doppler(where, mtd):
    x = noise((2, 1, 32, 256))
    turning = np.exp(2j * np.pi * 7.3 / 32 * np.arange(32))
    x[..., 100:116] += 30 * np.outer(turning, chirp(16, 10e6).samples(10e6))
    line = detectors(pulses_of(x), "pulse_window", True, mtd, 1e-7, where)
    extractor = gpuradar.plot_extractor(line[-1].output_layout(), backend="cpu")
    plots = reports_of(x, *line, extractor).records
    assert plots["doppler_bin"] == pytest.approx([7.3, 7.3], abs=0.1)
    assert not line[-1].was_fused()


def slow_on_torch(torch, own_stream):
    def function(x):
        with torch.cuda.stream(torch.cuda.Stream() if own_stream else None):
            samples = torch.from_dlpack(x)
            torch.cuda._sleep(2_000_000)
            return samples.mul_(2)

    return function


def slow_on_cupy(cupy, own_stream):
    def function(x):
        with cupy.cuda.Stream(non_blocking=True) if own_stream else cupy.cuda.Stream.null:
            samples = cupy.from_dlpack(x)
            cupy.ones(1 << 26).cumsum()
            samples *= 2

    return function


@pytest.mark.gpu
@pytest.mark.parametrize("own_stream", [False, True])
@pytest.mark.parametrize(("name", "make"), [("torch", slow_on_torch), ("cupy", slow_on_cupy)])
def test_a_gpu_library_works_in_place_and_in_order(small_rings, name, make, own_stream):
    function = make(pytest.importorskip(name), own_stream)
    assert np.array_equal(between_stages(X, function, "cuda"), 2 * X)


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["torch", "cupy"])
def test_a_gpu_library_may_return_an_array_and_keep_a_view(small_rings, name):
    library, kept = pytest.importorskip(name), []

    def cropped(x):
        kept.append(library.from_dlpack(x))
        return -kept[-1][..., :5]

    assert np.array_equal(between_stages(X, cropped, "cuda", cells=5), -X[..., :5])
    gc.collect()
    assert np.array_equal(kept[-1].tolist()[-1], X[-1])


@pytest.mark.gpu
def test_on_a_gpu_the_samples_are_lent_and_are_not_for_numpy(small_rings):
    devices = []
    assert np.array_equal(
        between_stages(X, lambda x: devices.append(x.__dlpack_device__()), "cuda"), X
    )
    assert set(devices) == {(2, 0)}
    (fault,) = faults_of(np.asarray, "cuda")
    assert "the samples are on the GPU" in fault
