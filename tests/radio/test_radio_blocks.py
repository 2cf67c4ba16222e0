# SPDX-License-Identifier: GPL-3.0-or-later
"""The pulse train, the radio monitor and the leakage lock, between stock blocks."""

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gpuradar, gr
from harness import RATE, Bench, chirp, noise, source_of, time_tag

CPU = {"backend": "cpu"}
PERIOD, ROWS = 200, 4


def stream(period=PERIOD, channels=1, cells=150):
    return gpuradar.layout.pulses(RATE, RATE / period, ROWS, cells, channels, gated=False)


def replica(waveform):
    return np.array(waveform.samples(RATE))


def sent_by(train, sink=None):
    """The samples, and each key's tags as (offset, value)."""
    bench, sink = Bench(), sink or blocks.vector_sink_c()
    train.set_max_noutput_items(37)
    bench.graph.connect(train, sink)
    bench.run()
    tags = {}
    for tag in sink.tags():
        tags.setdefault(str(tag.key), []).append((tag.offset, pmt.to_python(tag.value)))
    return np.array(sink.data()), tags


def starts(pulses, period):
    return np.floor(np.arange(pulses) * period + 0.5).astype(int)


@pytest.mark.parametrize("length_tag", ["", "length"])
def test_bursts_are_timed_to_the_nearest_sample_with_ties_going_up(length_tag):
    train = gpuradar.pulse_train(
        stream(200.25), chirp(20), "bursts", 1.7e9, 0.5, 2, length_tag=length_tag, **CPU
    )
    samples, tags = sent_by(train)
    np.testing.assert_allclose(
        samples, np.tile(np.pad(0.5 * replica(chirp(20)), (0, 64)), 8), atol=1e-6
    )
    offsets, times = zip(*tags.pop("tx_time"), strict=True)
    assert offsets == tuple(range(0, 8 * 84, 84))
    ticks = [(whole - 1_700_000_000 + part) * RATE for whole, part in times]
    assert ticks == pytest.approx(starts(8, 200.25), abs=0.01)
    marks = {"tx_sob": [(i, True) for i in offsets], "tx_eob": [(i + 83, True) for i in offsets]}
    assert tags == ({"length": [(i, 84) for i in offsets]} if length_tag else marks)


def test_a_continuous_train_changes_its_waveform_at_the_stated_cpi():
    first, second = chirp(20), gpuradar.waveform.barker(26 / RATE)
    train = gpuradar.pulse_train(stream(200.25), first, "continuous", 0, 1, 3, "sc16", **CPU)
    assert train.set_waveform(second, 2) == 2
    parts, tags = sent_by(train, blocks.vector_sink_s(2))
    expected = np.zeros(starts(13, 200.25)[-1] + 64, complex)
    for pulse, start in enumerate(starts(12, 200.25)):
        samples = replica(first if pulse < 2 * ROWS else second)
        expected[start : start + len(samples)] = samples
    np.testing.assert_allclose(parts / 32768, expected.view(float), atol=1.01 / 32768)
    assert (tags["tx_sob"], tags["tx_eob"]) == ([(0, True)], [(len(expected) - 1, True)])
    assert [offset for offset, _ in tags["tx_time"]] == [0, 801, 1602]


def framed(x, block, pulses, format="fc32", tags=(), chunk=None):
    """The windows that a framer behind `block` cuts from x, which is [channel, sample]."""
    bench = Bench()
    for channel, samples in enumerate(x):
        bench.graph.connect(source_of(samples, samples[0].nbytes, chunk, tags), (block, channel))
    framer = bench.then(block, gpuradar.pulse_framer(pulses, format, **CPU))
    taken = bench.tap(framer)
    bench.run()
    return taken(), framer.totals()


def test_the_monitor_starts_at_pulse_0_and_sees_clipping_only_in_the_windows():
    x = noise((1, 3000)) / 10
    x[0, [500 + 10, 500 + 170]] = 1j
    monitor = gpuradar.radio_monitor(stream(), "fc32", 7 + 500 / RATE, cpis=2, **CPU)
    windows, _ = framed(x, monitor, stream(), tags=[time_tag(0, 7)], chunk=61)
    np.testing.assert_array_equal(windows.ravel(), x[0, 500:2100].reshape(-1, 200)[:, :150].ravel())
    assert monitor.totals().clipped == [1]


def test_the_monitor_stops_a_radio_that_runs_at_another_rate():
    tag = gr.tag_utils.python_to_tag((0, pmt.intern("rx_rate"), pmt.from_double(8e6), pmt.PMT_F))
    graph, monitor = gr.top_block(), gpuradar.radio_monitor(stream(), "fc32", **CPU)
    graph.connect(source_of(noise((99,)), 8, tags=[tag]), monitor, blocks.null_sink(8))
    graph.run()
    assert "the radio samples at 8000000" in gpuradar.take_faults()[0]


@pytest.mark.parametrize(("format", "chunk"), [("fc32", 53), ("sc16", None)])
def test_the_leakage_lock_keeps_a_target_in_its_cell_through_unmarked_losses(format, chunk):
    pulse, period = replica(chirp(40)), np.zeros(PERIOD, np.complex64)
    period[:40], period[90:130] = 0.5 * pulse, 0.1 * pulse
    x = np.concatenate([np.zeros(777, np.complex64), np.tile(period, 400)])
    x = np.stack([x, 1j * x]) + noise((2, len(x))) / 1000
    losses = [1, 3, 90, 110, 199, 363, 1041, 57]
    lost = [5000 + 9011 * i + np.arange(count) for i, count in enumerate(losses)]
    x = np.delete(x, np.concatenate(lost), 1)
    x = np.ascontiguousarray(x)
    if format == "sc16":
        x = (x.view(np.float32) * 32768).round().astype(np.int16).reshape(2, -1, 2)
    lock = gpuradar.leakage_lock(stream(channels=2), chirp(40), format, **CPU)
    windows, totals = framed(x, lock, stream(channels=2), format, chunk=chunk)
    assert (lock.locks(), totals.gaps) == (len(losses) + 1, len(losses))
    assert len(windows) >= 100 - 3 * len(losses)
    assert abs(windows - np.outer([1, 1j], period[:150])[:, None]).max() < 0.01


def test_the_leakage_lock_finds_a_chirp_at_its_if():
    pulse, period = chirp(80, 2e6), np.zeros(PERIOD, complex)
    period[:80] = replica(pulse) * np.exp(2j * np.pi * 0.5e6 / RATE * np.arange(80))
    x = np.tile(period, 30)[None, 77:] + noise((1, 30 * PERIOD - 77)) / 1000
    lock = gpuradar.leakage_lock(stream(), pulse, if_frequency=0.5e6, **CPU)
    windows, _ = framed(x.astype(np.complex64), lock, stream())
    assert len(windows) > 4 and abs(windows - period[:150]).max() < 0.01


def test_a_measured_pulse_is_interpolated_to_a_whole_multiple_of_its_rate():
    def pulse(t):
        return np.exp(-(((t - 20) / 5) ** 2) + 0.9j * t)

    measured = gpuradar.waveform.measured(pulse(np.arange(41)), RATE / 3)
    np.testing.assert_allclose(measured.radio_samples(RATE), pulse(np.arange(123) / 3), atol=1e-6)
    with pytest.raises(ValueError, match="the replica's sample_rate"):
        measured.radio_samples(RATE / 2)


def test_the_leakage_lock_passes_nothing_while_there_is_only_noise():
    lock = gpuradar.leakage_lock(stream(), chirp(40), **CPU)
    _, totals = framed(noise((1, 20000)), lock, stream())
    assert (lock.locks(), totals.cpis) == (0, 0)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: gpuradar.pulse_train(stream(), chirp(201), **CPU), "must fit the pulse period"),
        (lambda: gpuradar.pulse_train(stream(), chirp(9), amplitude=2, **CPU), "amplitude is 2"),
        (lambda: gpuradar.leakage_lock(stream(200.5), chirp(9), **CPU), "must be whole"),
        (lambda: gpuradar.radio_monitor(stream(), "sc8", **CPU), "format is"),
        (lambda: gpuradar.radio_monitor(gpuradar.layout.pulses(9, 1, 1, 1), **CPU), "gated is"),
    ],
)
def test_a_bad_argument_is_named(make, words):
    with pytest.raises(ValueError, match=words):
        make()
