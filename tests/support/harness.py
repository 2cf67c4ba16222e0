# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs blocks on arrays, between stock sources and sinks. Arrays are [CPI, channel, row, cell]."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pmt
from gnuradio import blocks, gpuradar, gr

ROOT = Path(__file__).parents[2]
RATE = 10e6
CARRIER = 3e9
DTYPES = {
    "complex64": np.complex64,
    "float32": np.float32,
    "int16": np.int16,
    "complex_int16": np.int16,
    "mask": np.uint8,
}


def noise(shape, seed=0):
    """Complex, of unit power."""
    parts = np.random.default_rng(seed).standard_normal((*shape, 2), np.float32)
    return parts.view(np.complex64)[..., 0] * np.float32(0.5**0.5)


def pulses_of(x, **more):
    """The layout of an array."""
    _, channels, rows, cells = x.shape[:4]
    given = {"sample_rate": RATE, "prf": 100.0, "carrier_frequency": CARRIER} | more
    return gpuradar.layout.pulses(
        pulses_per_cpi=rows, samples_per_pulse=cells, channels=channels, **given
    )


def chirp(samples, bandwidth=0.8 * RATE):
    return gpuradar.waveform.lfm(samples / RATE, bandwidth)


def time_tag(offset, seconds, fraction=0.0):
    value = pmt.make_tuple(pmt.from_uint64(int(seconds)), pmt.from_double(fraction))
    return gr.tag_utils.python_to_tag((offset, pmt.intern("rx_time"), value, pmt.PMT_F))


def source_of(array, item_size, chunk=None, tags=()):
    """A stock source of an array's bytes, which gives at most `chunk` items in a call."""
    data = np.frombuffer(np.ascontiguousarray(array).tobytes(), np.uint8)
    source = blocks.vector_source_b(data.tolist(), False, item_size, list(tags))
    if not chunk:
        return source
    trickle = blocks.copy(item_size)
    trickle.set_max_noutput_items(chunk)
    both = gr.hier_block2("trickle", gr.io_signature(0, 0, 0), gr.io_signature(1, 1, item_size))
    both.connect(source, trickle, both)
    return both


class Bench:
    """A flowgraph to build by hand."""

    def __init__(self):
        self.graph = gr.top_block()

    def feed(self, x, block, chunk=None, first_port=0):
        """From a stock source for each channel."""
        for channel in range(x.shape[1]):
            source = source_of(x[:, channel], x[0, 0, 0].nbytes, chunk)
            self.graph.connect(source, (block, first_port + channel))
        return block

    def repeat(self, x, stream, cpis=None, **options):
        return gpuradar.repeat_source(stream, x, len(x) if cpis is None else cpis, **options)

    def then(self, upstream, block):
        for port in range(block.input_signature().min_streams()):
            self.graph.connect((upstream, port), (block, port))
        return block

    def tap(self, block, stream=None, first_port=0):
        """Stock sinks on a block's ports. Returns a function that gives what they took."""
        stream = stream or block.output_layout()
        sinks = [blocks.vector_sink_b(stream.item_size) for _ in range(stream.ports)]
        for port, sink in enumerate(sinks):
            self.graph.connect((block, first_port + port), sink)

        def taken():
            rows = [np.frombuffer(bytes(sink.data()), DTYPES[stream.type]) for sink in sinks]
            width = stream.cells * (2 if stream.type == "complex_int16" else 1)
            return np.stack([each.reshape(-1, stream.rows, width) for each in rows], axis=1)

        taken.sinks = sinks
        return taken

    def reports(self, block, path=""):
        stream = block.output_layout()
        make = gpuradar.plot_sink if stream.kind == "plots" else gpuradar.detection_sink
        return self.then(block, make(stream, str(path), keep=-1, backend="cpu"))

    def run(self):
        self.graph.run()
        assert gpuradar.take_faults() == []


def through(x, *stages, chunk=None):
    """The output of a line of blocks."""
    bench = Bench()
    last = bench.feed(x, stages[0], chunk)
    for stage in stages[1:]:
        last = bench.then(last, stage)
    taken = bench.tap(last)
    bench.run()
    return taken()


def reports_of(x, *stages):
    """The reports at the end of a line of blocks."""
    bench = Bench()
    last = bench.feed(x, stages[0])
    for stage in stages[1:]:
        last = bench.then(last, stage)
    sink = bench.reports(last)
    bench.run()
    return sink.take()


def as_mask(records, shape):
    """Detections as a boolean array of maps with all their Doppler bins."""
    mask = np.zeros(shape, bool)
    rows = records["doppler_bin"] + shape[2] // 2
    mask[records["cpi"], records["channel"], rows, records["range_cell"]] = True
    return mask


def command_of(name, *arguments):
    """Of one of the programs in apps/."""
    return [sys.executable, ROOT / "apps" / name, *map(str, arguments)]


def program(name, *arguments, **options):
    command = command_of(name, *arguments)
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


def resolved(tables):
    """A description as a Radar completes and checks it, and its recording."""
    radar = gpuradar.Radar(tables)
    return radar.description, radar.recording
