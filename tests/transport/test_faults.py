# SPDX-License-Identifier: GPL-3.0-or-later
"""A fault goes to its own run, and a stock or Python block's exception is one too."""

import subprocess
import sys
import threading
import time

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gpuradar, gr
from gnuradio.gpuradar.pipeline.run import run_to_end
from harness import Bench, noise, pulses_of
from small_recording import CUBE, RADAR

X = noise((3, 1, 6, 64))
ROWS = [(np.complex64, 64)]


def failing():
    """A bench whose last block is made for another layout than it gets, and its source."""
    bench = Bench()
    source = bench.repeat(X, pulses_of(X), cpis=0, backend="cpu")
    bench.mti = bench.then(source, gpuradar.mti(pulses_of(X[:, :, :3]), backend="cpu"))
    bench.tap(bench.mti)
    return bench, source


def test_process_leaves_the_fault_of_another_flowgraph():
    failing()[0].graph.run()
    assert gpuradar.process(RADAR, CUBE, backend="cpu").summary["faults"] == []
    assert len(gpuradar.take_faults()) == 1


def test_a_flowgraph_takes_its_own_faults_and_no_others():
    benches = [failing()[0], failing()[0]]
    for bench in benches:
        bench.graph.run()
        bench.graph.stop()
    for bench in reversed(benches):
        (fault,) = gpuradar.take_faults(bench.graph)
        assert fault.startswith(f"{bench.mti.alias()}: ")
    with pytest.raises(ValueError, match="must be a flowgraph"):
        gpuradar.take_faults(blocks.null_sink(1))


def test_a_run_keeps_its_fault_from_those_who_ask_meanwhile():
    bench, source = failing()
    held = gpuradar.repeat_source(pulses_of(X), X, 0, backend="cpu")
    bench.then(held, blocks.null_sink(X[0, 0, 0].nbytes))
    others = []

    def watch():
        if not others:
            gpuradar.record_fault(source, "a second one")
            try:
                others.append(gpuradar.take_faults())
                gpuradar.process(RADAR, CUBE, backend="cpu")
            finally:
                held.finish()

    assert len(run_to_end(bench.graph, source, watch)) == 2
    assert others[0] == []


class Broken(gr.sync_block):
    """Copies rows, until it raises in the method that is named."""

    def __init__(self, method):
        super().__init__("broken", ROWS, ROWS)
        self.method = method
        self.message_port_register_in(pmt.intern("in"))
        self.set_msg_handler(pmt.intern("in"), self.handle)

    def attempt(self, method):
        if method == self.method:
            raise KeyError(method)
        return True

    def start(self):
        return self.attempt("start")

    def stop(self):
        return self.attempt("stop")

    def handle(self, _message):
        self.attempt("handle")

    def forecast(self, items, inputs):
        self.attempt("forecast")
        return [items] * inputs

    def work(self, inputs, outputs):
        if self.nitems_read(0) >= 12:
            self.attempt("work")
        outputs[0][:6] = inputs[0][:6]
        return len(inputs[0][:6])


@gpuradar.guarded
class Guarded(Broken):
    pass


def around(block, backend, cpis=0):
    """A bench with stock blocks between it and ours, and what comes out."""
    bench, size = Bench(), X[0, 0, 0].nbytes
    source = gpuradar.repeat_source(pulses_of(X), X, cpis, backend=backend)
    mti = gpuradar.mti(pulses_of(X), backend=backend)
    bench.graph.connect(source, blocks.copy(size), block, blocks.copy(size), mti)
    return bench, bench.tap(mti)


@pytest.mark.parametrize("method", ["work", "forecast", "handle"])
def test_an_exception_in_a_python_block_ends_the_flowgraph_as_a_fault(transport, method):
    broken = Broken(method)
    bench, taken = around(broken, transport)
    broken.to_basic_block()._post(pmt.intern("in"), pmt.PMT_T)
    bench.graph.run()
    assert gpuradar.take_faults(bench.graph) == [f"{broken.alias()}: KeyError: '{method}'"]
    assert len(taken()) == (2 if method == "work" else 0)


def test_a_writer_that_makes_nothing_in_a_call_outlives_its_failed_reader():
    failed = threading.Event()

    class Idler(gr.basic_block):
        idle = 0

        def general_work(self, inputs, outputs):
            if self.nitems_written(0) == 18 and self.idle < 3:
                self.idle += failed.is_set()
                return 0
            outputs[0][0] = inputs[0][0]
            self.consume_each(1)
            return 1

    class Failing(Broken):
        def stop(self):
            failed.set()
            return True

    bench, idler, broken = Bench(), Idler("idler", ROWS, ROWS), Failing("work")
    source = bench.repeat(X, pulses_of(X), cpis=0, backend="cpu")
    bench.graph.connect(source, idler, broken, blocks.null_sink(X[0, 0, 0].nbytes))
    bench.graph.run()
    assert len(gpuradar.take_faults()) == 1


def test_an_exception_in_a_reader_of_pdus_is_a_fault():
    class Reader(gr.basic_block):
        def handle(self, _message):
            raise KeyError("pdu")

    reader = Reader("reader", None, None)
    reader.message_port_register_in(pmt.intern("in"))
    reader.set_msg_handler(pmt.intern("in"), reader.handle)
    bench, maps = Bench(), pulses_of(X).as_map("complex64")
    cfar = bench.then(bench.repeat(X, maps, backend="cpu"), gpuradar.cfar(maps, backend="cpu"))
    bench.graph.msg_connect(bench.reports(cfar), "pdus", reader, "in")
    bench.graph.run()
    assert gpuradar.take_faults() == [f"{reader.alias()}: KeyError: 'pdu'"]


@pytest.mark.parametrize(("method", "cpis"), [("start", 0), ("work", 2), ("stop", 3)])
def test_a_guarded_block_may_fail_anywhere_and_run_again(method, cpis):
    guarded = Guarded(method)
    bench, taken = around(guarded, "cpu", cpis=3)
    bench.graph.run()
    assert gpuradar.take_faults() == [f"{guarded.alias()}: KeyError: '{method}'"]
    assert len(taken()) == cpis
    guarded.method = None
    bench, taken = around(guarded, "cpu", cpis=3)
    bench.run()
    assert len(taken()) == 3


def test_a_script_whose_python_block_fails_exits_with_1(request):
    script = "import sys; sys.path.append('../support'); from test_faults import *\n"
    script += "b = Broken('work'); around(b, 'cpu')[0].graph.run()"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=request.path.parent, capture_output=True, text=True
    )
    assert done.returncode == 1
    assert "error: broken0: KeyError: 'work'" in done.stderr


def test_a_stopped_probe_reads_no_map_that_it_has_given_back(transport):
    maps = np.abs(noise((2, 1, 8, 30))) ** 2
    probe = gpuradar.map_probe(pulses_of(maps).as_map(), interval=1e9, backend=transport)

    class Unending(gr.sync_block):
        """Gives each map once the one before has been read, and then stays at work."""

        def work(self, _inputs, outputs):
            given = self.nitems_written(0)
            if given == 16 or probe.nitems_read(0) < given:
                return 0
            outputs[0][:8] = maps[given // 8, 0]
            return 8

    graph, writer = gr.top_block(), Unending("unending", None, [(np.float32, 30)])
    graph.connect(writer, probe)
    graph.start()
    while probe.nitems_read(0) < 16:
        time.sleep(0.01)
    graph.stop()
    graph.wait()
    assert probe.frame().cpi == 0
