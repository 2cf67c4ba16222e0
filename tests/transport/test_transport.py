# SPDX-License-Identifier: GPL-3.0-or-later
"""Rings, fan-out, tags, restarts and faults. "cpu_staged" takes the GPU's paths without a GPU."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import reference
from gnuradio import blocks, gpuradar, gr
from harness import ROOT, Bench, noise, pulses_of, source_of
from reference import relative_error

X = noise((37, 2, 6, 131))  # neither a row nor a CPI is a whole number of pages
ONCE, TWICE = reference.mti(X, (1, -1)), reference.mti(X, (1, -2, 1))


def canceller(stream, backend, **where):
    return gpuradar.mti(stream, 2, backend=backend, **where)


def assert_close(actual, expected):
    assert actual.shape == expected.shape
    assert relative_error(actual, expected) < 1e-6


class Looking(gr.sync_block):
    """A slow reader that looks back, as a Qt sink does."""

    def __init__(self, cells, history, multiple=1):
        super().__init__("looking", [(np.complex64, cells)], None)
        self.set_history(history)
        self.set_output_multiple(multiple)
        self.oldest = []

    def work(self, inputs, _):
        count = len(inputs[0]) - self.history() + 1
        self.oldest.append(inputs[0][:count].copy())
        time.sleep(1e-4)
        return count


@pytest.mark.parametrize("chunk", [None, 1, 5])
def test_rings_wrap_and_no_cpi_is_lost_at_the_end(transport, small_rings, chunk):
    bench = Bench()
    first = bench.feed(X, canceller(pulses_of(X), transport), chunk)
    taken = bench.tap(bench.then(first, canceller(first.output_layout(), transport)))
    bench.run()
    assert_close(taken(), TWICE)


def test_one_port_feeds_this_lane_another_lane_the_cpu_and_stock_blocks(transport, small_rings):
    bench = Bench()
    first = bench.feed(X, canceller(pulses_of(X), transport))
    stream = first.output_layout()
    readers = [
        canceller(stream, transport),
        canceller(stream, transport, lane=1),
        canceller(stream, "cpu"),
    ]
    taps = [bench.tap(bench.then(first, reader)) for reader in readers]
    direct = bench.tap(first)
    bench.graph.connect(first, blocks.null_sink(stream.item_size))
    bench.run()
    assert_close(direct(), ONCE)
    for taken in taps:
        assert_close(taken(), TWICE)


def test_two_of_our_blocks_read_one_stock_source(transport, small_rings):
    x, bench = X[:, :1], Bench()
    source = source_of(x, x[0, 0, 0].nbytes)
    taps = [
        bench.tap(bench.then(source, canceller(pulses_of(x), transport, lane=n))) for n in (0, 0, 1)
    ]
    bench.run()
    for taken in taps:
        assert_close(taken(), ONCE[:, :1])


def test_a_block_takes_its_ports_from_anywhere(transport, small_rings):
    bench = Bench()
    first = bench.feed(X, canceller(pulses_of(X), transport))
    stream = first.output_layout()
    second, copy = canceller(stream, transport), blocks.copy(stream.item_size)
    bench.graph.connect((first, 1), (second, 0))
    bench.graph.connect((first, 0), copy, (second, 1))
    taken = bench.tap(second)
    bench.run()
    assert_close(taken(), TWICE[:, ::-1])


def test_trailing_outputs_may_be_left_unconnected(transport):
    bench = Bench()
    first = bench.feed(X, canceller(pulses_of(X), transport))
    taken = bench.tap(
        bench.then(first, canceller(first.output_layout().first_channels(1), transport))
    )
    bench.run()
    assert_close(taken(), TWICE[:, :1])


@pytest.mark.parametrize(("history", "multiple"), [(2, 1), (100, 1), (1, 37)])
def test_a_reader_with_history_or_a_large_multiple(transport, small_rings, history, multiple):
    x, bench = X[:, :1], Bench()
    first = bench.feed(x, canceller(pulses_of(x), transport))
    reader = bench.then(first, Looking(131, history, multiple))
    taken = bench.tap(bench.then(first, canceller(first.output_layout(), transport)))
    bench.run()
    rows = np.r_[np.zeros((history - 1, 131)), ONCE[:, 0].reshape(-1, 131)][: 37 * 5]
    assert_close(np.concatenate(reader.oldest), rows)
    assert_close(taken(), TWICE[:, :1])


@pytest.mark.parametrize("held", [1, 3, 4])
@pytest.mark.parametrize("as_samples", [False, True])
def test_a_flowgraph_runs_twice(transport, small_rings, held, as_samples):
    bench, pulses = Bench(), pulses_of(X)
    last = bench.repeat(X[:held], pulses, 11, as_samples=as_samples, backend=transport)
    if as_samples:
        last = bench.then(last, gpuradar.pulse_framer(pulses, backend=transport))
    taken = bench.tap(bench.then(last, canceller(pulses, transport)))
    bench.run()
    bench.run()
    assert_close(taken(), ONCE[np.tile(np.arange(11) % held, 2)])


def test_a_stream_is_tagged_once(transport):
    bench = Bench()
    first = bench.feed(X, canceller(pulses_of(X), transport))
    adder = blocks.add_cc(131)  # which passes on the tags of both inputs
    for port in range(2):
        bench.graph.connect((first, port), (adder, port))
    second = bench.then(adder, canceller(first.output_layout().first_channels(1), transport))
    taken = bench.tap(second)
    bench.run()
    (tag,) = map(gr.tag_to_python, taken.sinks[0].tags())
    assert (tag.offset, tag.key) == (0, "gpuradar_cpi")
    assert tag.value == (second.output_layout().hash(), 0, 0.0)


def mismatched(backend):
    """A block made for 3 rows a CPI, behind one that gives 6."""
    bench = Bench()
    first = bench.repeat(X, pulses_of(X), cpis=0, backend=backend)
    second = bench.then(first, canceller(pulses_of(X[:, :, :3]), backend))
    return bench, first, second


def test_a_fault_inside_work_ends_the_flowgraph_and_is_recorded(transport):
    bench, _, second = mismatched(transport)
    taken = bench.tap(second)
    bench.graph.run()
    (fault,) = gpuradar.take_faults()
    assert fault.startswith("mti") and "isn't the pulses of 2 × 3 × 131 complex64" in fault
    assert taken().size == 0


def test_the_layout_check_can_be_turned_off(transport):
    bench = Bench()
    second = canceller(pulses_of(X[:, :, :3]), transport)
    second.set_layout_check(False)
    taken = bench.tap(bench.then(bench.repeat(X, pulses_of(X), backend=transport), second))
    bench.run()
    halves = X.reshape(37, 2, 2, 3, 131).swapaxes(1, 2).reshape(-1, 2, 3, 131)
    assert_close(taken(), reference.mti(halves, (1, -1)))


def test_a_fault_that_nobody_reads_makes_python_exit_with_1():
    script = "from test_transport import *; b, _, m = mismatched('cpu'); b.tap(m); b.graph.run()"
    script = f"import sys; sys.path.append({str(ROOT / 'tests/support')!r}); {script}"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=Path(__file__).parent, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "error: mti" in done.stderr


def test_finish_ends_an_endless_source_with_every_cpi_whole(transport):
    bench = Bench()
    source = bench.repeat(X[:1], pulses_of(X), cpis=0, backend=transport)
    mtd = bench.then(source, gpuradar.mtd(pulses_of(X), backend=transport))
    sink = bench.reports(
        bench.then(mtd, gpuradar.cfar(mtd.output_layout(), "ca", backend=transport))
    )
    bench.graph.start()
    while sink.totals().cpis < 10:
        time.sleep(0.001)
    source.finish()
    bench.graph.wait()
    assert sink.take().headers["cpi"].tolist() == list(range(source.nitems_written(0) // 6))


@pytest.mark.skipif(len(gpuradar.cuda_devices()) < 2, reason="needs two CUDA devices")
def test_an_edge_between_two_devices(small_rings):
    bench = Bench()
    first = bench.feed(X, canceller(pulses_of(X), "cuda", device=0))
    taken = bench.tap(bench.then(first, canceller(first.output_layout(), "cuda", device=1)))
    bench.run()
    assert_close(taken(), TWICE)
