# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the simulator alone, and gives its receive windows as arrays."""

import numpy as np
from gnuradio import blocks, gpuradar
from harness import CARRIER, RATE, Bench

WAVELENGTH = gpuradar.speed_of_light / CARRIER
NOISE = 10 ** (-50 / 10)  # the power that levels refer to
IMPULSE = gpuradar.waveform.rect(1 / RATE)  # its own matched filter, so windows are range cells


def windows(prf=5000, pulses=16, samples=64, **more):
    return gpuradar.layout.pulses(RATE, prf, pulses, samples, carrier_frequency=CARRIER, **more)


def quiet(pulses, cpis=1, antenna=None, waveform=IMPULSE, backend="cpu", **scene):
    """A simulator with no noise."""
    shown = gpuradar.scene(noise_db=None, **scene)
    mount = antenna or gpuradar.antenna()
    return gpuradar.simulator(pulses, waveform, shown, mount, cpis, backend=backend)


def cpis_of(source):
    """Each CPI as [channel, pulse, sample], over the amplitude of the noise."""
    bench, pulses = Bench(), source.output_layout()
    sinks = [blocks.vector_sink_c() for _ in range(pulses.channels)]
    for port, sink in enumerate(sinks):
        bench.graph.connect((source, port), sink)
    bench.run()
    rest, found = np.array([sink.data() for sink in sinks]) / np.sqrt(NOISE), []
    while rest.size:
        first, rest = np.split(rest, [pulses.rows * pulses.samples_at(len(found))], axis=1)
        found.append(first.reshape(pulses.channels, pulses.rows, -1))
    return found


def drawn(pulses, cpis=1, **options):
    """As [CPI, channel, pulse, sample]."""
    return np.array(cpis_of(quiet(pulses, cpis, **options)))
