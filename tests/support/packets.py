# SPDX-License-Identifier: GPL-3.0-or-later
"""Packed CPIs, for the tests of links."""

import time

import numpy as np
from gnuradio import blocks, gpuradar
from harness import Bench, noise, pulses_of

X = noise((9, 2, 8, 100))
PULSES = pulses_of(X)
SIZE = gpuradar.packet_size(PULSES)
LOOPBACK = "tcp://127.0.0.1:*"


def packets_of(x, stream=PULSES):
    bench, sink = Bench(), blocks.vector_sink_b(gpuradar.packet_size(stream))
    bench.then(bench.feed(x, gpuradar.cpi_packer(stream, backend="cpu"), chunk=3), sink)
    bench.run()
    return np.array(sink.data(), np.uint8).reshape(len(x), -1)


def stop_when(bench, done):
    """A ZeroMQ source has no end of its own."""
    while not done():
        time.sleep(0.01)
    bench.graph.stop()
    bench.graph.wait()
