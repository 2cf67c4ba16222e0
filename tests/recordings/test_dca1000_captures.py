# SPDX-License-Identifier: GPL-3.0-or-later
"""A DCA1000's words through the framer, and its lost packets through the file source."""

import numpy as np
import pytest
from gnuradio import blocks, gpuradar, gr
from gnuradio.gpuradar import recordings
from harness import source_of
from sensor_files import capture_words

PACKET = 1456


def framed(words, pulses, stored, backend, **options):
    """[channel, pulse, sample] from a framer that is fed in uneven pieces."""
    interleave = "pulse" if "2lane" in stored else "sample"
    framer = gpuradar.pulse_framer(pulses, stored, interleave, backend=backend, **options)
    graph = gr.top_block()
    graph.connect(source_of(words, framer.input_signature().sizeof_stream_item(0), 1001), framer)
    sinks = [blocks.vector_sink_b(pulses.item_size) for _ in range(pulses.channels)]
    for port, sink in enumerate(sinks):
        graph.connect((framer, port), sink)
    graph.run()
    return np.array([sink.data() for sink in sinks], np.uint8)


@pytest.mark.parametrize("stored", ["dca1000_2lane", "dca1000_4lane", "sc16"])
@pytest.mark.parametrize(
    ("bits", "swap", "kind"),
    [
        (16, False, "complex64"),
        (12, True, "complex64"),
        (14, False, "complex_int16"),
        (16, True, "complex_int16"),
        (12, False, "float32"),
    ],
)
def test_every_word_reaches_its_channel_and_sample(backend, stored, bits, swap, kind):
    half, is_real = 1 << bits - 1, kind == "float32"
    codes = np.random.default_rng(bits).integers(-half, half, (4, 4, 518, 1 if is_real else 2))
    words = capture_words(codes[..., ::-1] if swap else codes, stored) & (2 * half - 1)
    name = (stored + "_real").replace("sc16_real", "ri16_le") if is_real else stored
    pulses = gpuradar.layout.pulses(1e6, 100, 2, 518, 4, type=kind)
    gains = [1, 2j, -1, 0.5] if kind == "complex64" else []
    got = framed(words.astype("<u2"), pulses, f"{name}:{bits}", backend, swap_iq=swap, gains=gains)
    if kind == "complex_int16":
        assert np.array_equal(got.view("<i2").reshape(codes.shape), codes << 16 - bits)
    elif is_real:
        assert np.array_equal(got.view("<f4").reshape(codes.shape), codes / half)
    else:
        wanted = codes @ [1, 1j] / half * np.reshape(gains, (4, 1, 1))
        assert np.array_equal(got.view("<c8").reshape(wanted.shape), wanted)


@pytest.mark.parametrize(
    ("stored", "interleave", "cells", "channels", "words"),
    [
        ("dca1000_2lane", "pulse", 7, 4, "must be even"),
        ("dca1000_2lane", "sample", 8, 4, "interleaved by pulse"),
        ("dca1000_4lane", "sample", 8, 3, "has 4 channels"),
        ("fc32:12", "sample", 8, 1, "only little-endian 16-bit"),
    ],
)
def test_windows_that_a_format_cannot_hold_are_refused(stored, interleave, cells, channels, words):
    pulses = gpuradar.layout.pulses(1e6, 100, 2, cells, channels)
    with pytest.raises(ValueError, match=words):
        gpuradar.pulse_framer(pulses, stored, interleave, backend="cpu")


def test_read_samples_unpacks_four_lanes(tmp_path):
    codes = np.random.default_rng(0).integers(-999, 999, (4, 2, 6, 2))
    capture_words(codes, "dca1000_4lane").astype("<i2").tofile(tmp_path / "x.bin")
    recording = recordings.open_recording(tmp_path / "x.bin", format="dca1000_4lane")
    assert np.array_equal(
        recordings.read_samples(recording), codes.reshape(4, -1, 2) @ [1, 1j] / 2**15
    )


@pytest.mark.parametrize("item", [4, 16, 48])
@pytest.mark.parametrize("filler", [0, 0x8000])
def test_lost_packets_are_gaps_wherever_a_read_ends(tmp_path, item, filler):
    words = np.random.default_rng(item).integers(1, 1 << 15, (90, PACKET // 2)).astype("<u2")
    words.reshape(-1, 4)[:, 1:] = filler  # unused lanes
    words[70, 100:] = filler  # too few for a packet
    lost = [(0, 1), (3, 4), (5, 6), (10, 40), (41, 43), (60, 61), (89, 90)]
    for first, end in lost:
        words[first:end] = filler
    words.tofile(tmp_path / "x.bin")
    items = words.view(np.uint8).reshape(-1, item)
    gaps = [
        (max(first * PACKET // item, 1), min(-(-end * PACKET // item), len(items) - 1))
        for first, end in lost
    ]
    for read in (1, 29, 500, len(items)):
        parts = [
            gpuradar.extent(
                str(tmp_path / "x.bin"), at * item, min(read, len(items) - at) * item, at
            )
            for at in range(0, len(items), read)
        ]
        source, sink = (
            gpuradar.file_source([parts], item, 1.0, backend="cpu"),
            blocks.vector_sink_b(item),
        )
        source.skip_lost_packets()
        graph = gr.top_block()
        graph.connect(source, sink)
        graph.run()
        assert source.gaps() == gaps
        assert (
            bytes(sink.data())
            == np.delete(items, np.r_[(*(slice(*g) for g in gaps),)], 0).tobytes()
        )
