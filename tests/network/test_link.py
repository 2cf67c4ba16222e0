# SPDX-License-Identifier: GPL-3.0-or-later
"""The link's ends notice their peer, and lose nothing at the end. A bare socket plays a bad one."""

import time

import numpy as np
import pytest
from gnuradio import gpuradar, zeromq
from gnuradio.gpuradar.network import link
from harness import Bench, noise, pulses_of
from packets import LOOPBACK, PULSES, SIZE, X, packets_of, stop_when

zmq = pytest.importorskip("zmq")


def sending(sink, x=X, cpis=None):
    bench, stream = Bench(), pulses_of(x)
    source = bench.repeat(x, stream, cpis, backend="cpu")
    bench.graph.connect(bench.then(source, gpuradar.cpi_packer(stream, backend="cpu")), sink)
    return bench


def receiving(source, stream=PULSES):
    bench = Bench()
    bench.unpacker = bench.then(source, gpuradar.cpi_unpacker(stream, backend="cpu"))
    bench.taken = bench.tap(bench.unpacker)
    return bench


def wait_until(done):
    while not done():
        time.sleep(0.01)


class Log(list):
    info = warn = list.append


@pytest.fixture
def bare():
    with zmq.Context() as context:
        sockets = []
        yield lambda kind: sockets.append(context.socket(kind)) or sockets[-1]
        for each in sockets:
            each.close(0)


@pytest.fixture
def bare_sender(bare):
    sender = bare(zmq.PUSH)
    sender.bind(LOOPBACK)
    return sender, sender.last_endpoint.decode()


@pytest.mark.parametrize("address", [LOOPBACK, "tcp://localhost:*", "tcp://lo:*", "ipc://link"])
def test_a_stream_crosses_whole_and_ends_both_flowgraphs(address, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sink = gpuradar.link_sink(PULSES, address)
    named = sink.last_endpoint().replace("127.0.0.1", "localhost")
    capture, processor = sending(sink), receiving(gpuradar.link_source(PULSES, named))
    capture.graph.start()
    processor.run()
    capture.graph.wait()
    np.testing.assert_array_equal(processor.taken(), X)


def test_a_sender_doesnt_finish_before_its_receiver_has_everything(monkeypatch):
    monkeypatch.setattr(link, "STALL_SECONDS", 0.2)
    sink = gpuradar.link_sink(PULSES, LOOPBACK)
    sink._log = log = Log()
    processor = receiving(gpuradar.link_source(PULSES, sink.last_endpoint()))
    wait_until(lambda: sink._sender.departures() or sink._sender.receivers)
    capture = sending(sink)
    capture.graph.start()
    wait_until(lambda: log)
    assert "the receiver has taken nothing" in log[0]
    processor.run()
    capture.graph.wait()
    assert processor.unpacker.totals().cpis == len(X)
    assert not any("lost" in line for line in log)


def test_a_sender_that_falls_silent_is_a_fault(bare_sender):
    sender, address = bare_sender
    processor = receiving(gpuradar.link_source(PULSES, address, timeout=0.1))
    processor.graph.start()
    sender.send(packets_of(X)[:2])
    processor.graph.wait()
    assert "has been silent for 0.32 s" in gpuradar.take_faults()[0]
    np.testing.assert_array_equal(processor.taken(), X[:2])


def test_a_sender_that_is_stopped_is_awaited_and_loses_no_packet():
    sink = gpuradar.link_sink(PULSES, LOOPBACK)
    sink._log = log = Log()
    source = gpuradar.link_source(PULSES, sink.last_endpoint(), timeout=1)
    processor, capture = receiving(source), sending(sink, cpis=0)
    processor.graph.start()
    capture.graph.start()
    stop_when(capture, lambda: processor.unpacker.totals().cpis > 0)
    sent = sink.nitems_read(0)
    time.sleep(1.5)
    sending(sink).run()
    processor.graph.wait()
    totals = processor.unpacker.totals()
    assert (totals.cpis, totals.cpis_lost, totals.restarts) == (sent + len(X), 0, 1)
    assert not any("has left" in line for line in log)


def test_a_receiver_that_leaves_or_freezes_is_logged_and_never_hangs_the_sender(bare, monkeypatch):
    monkeypatch.setattr(link, "STALL_SECONDS", 0.2)
    monkeypatch.setattr(link, "PARTING_SECONDS", 0.2)
    sink, leaver, frozen = gpuradar.link_sink(PULSES, LOOPBACK), bare(zmq.PULL), bare(zmq.PULL)
    sink._log = log = Log()
    leaver.rcvhwm = frozen.rcvhwm = 1
    capture = sending(sink, cpis=0)
    capture.graph.start()
    leaver.connect(sink.last_endpoint())
    leaver.recv()
    leaver.close()
    wait_until(lambda: any("has left" in line for line in log))
    frozen.connect(sink.last_endpoint())
    frozen.recv()
    log.clear()
    stop_when(capture, lambda: any("has taken nothing" in line for line in log))
    assert "hasn't confirmed" in log[-1]


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda address: gpuradar.link_source(PULSES, address), "the same description"),
        (lambda address: zeromq.pull_source(1, SIZE, address), "Incompatible vector sizes"),
    ],
)
def test_a_packet_of_another_size_is_a_fault(bare_sender, make, words):
    sender, address = bare_sender
    processor, other = receiving(make(address)), noise((1, 1, 8, 100))
    processor.graph.start()
    sender.send(packets_of(other, pulses_of(other)))
    processor.graph.wait()
    (fault,) = gpuradar.take_faults()
    assert words in fault


def test_a_fault_behind_the_source_ends_it_though_no_more_comes(bare_sender):
    sender, address = bare_sender
    processor = receiving(gpuradar.link_source(PULSES, address, timeout=0))
    processor.graph.start()
    sender.send(bytes(SIZE))
    processor.graph.wait()
    assert "isn't a packet" in gpuradar.take_faults()[0]


@pytest.mark.slow
def test_gnu_radios_own_source_takes_the_packets_and_the_unpacker_counts_a_silence():
    sink = gpuradar.link_sink(PULSES, LOOPBACK)
    capture, processor = sending(sink), receiving(zeromq.pull_source(1, SIZE, sink.last_endpoint()))
    capture.graph.start()
    processor.graph.start()
    totals = processor.unpacker.totals
    stop_when(processor, lambda: totals().cpis == len(X) and totals().silences)
    stop_when(capture, lambda: True)
    np.testing.assert_array_equal(processor.taken(), X)


@pytest.mark.parametrize("address", ["5555", "tcp://127.0.0.1", "tcp://127.0.0.1:port"])
@pytest.mark.parametrize("make", [gpuradar.link_sink, gpuradar.link_source])
def test_a_bad_address_is_refused(make, address):
    with pytest.raises(gpuradar.InputError, match=f'address "{address}" can\'t be used'):
        make(PULSES, address)


def test_an_address_in_use_is_refused(bare_sender):
    with pytest.raises(gpuradar.InputError, match="already in use"):
        gpuradar.link_sink(PULSES, bare_sender[1])
