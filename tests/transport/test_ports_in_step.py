# SPDX-License-Identifier: GPL-3.0-or-later
"""A block's inputs stay at one time, though only some of them lose samples."""

import numpy as np
import pytest
from gnuradio import blocks, gpuradar, gr
from harness import RATE, Bench, noise, pulses_of, source_of, time_tag

X = noise((40, 2, 4, 64))
CPI = 4 * 64
PULSES = pulses_of(X)


def source_losing(channel, *spans, timed=True):
    """A channel's samples without those of each (first, count)."""
    samples, tags, lost = X[:, channel].ravel(), [time_tag(0, 0)], 0
    kept = np.ones(len(samples), bool)
    for first, count in spans:
        kept[first : first + count] = False
        tags.append(time_tag(first - lost, 0, (first + count) / RATE))
        lost += count
    return source_of(samples[kept], 8, tags=tags if timed else ())


def without(*cpis):
    return np.delete(X, cpis, 0)


LOSSES = {
    "second": ([], [(3 * CPI + 9, 20)], [3]),
    "first": ([(3 * CPI + 9, 20)], [], [3]),
    "both": ([(CPI, 2 * CPI), (30 * CPI, 1)], [(2 * CPI + 1, 20 * CPI)], [*range(1, 23), 30]),
}


@pytest.mark.parametrize("name", LOSSES)
def test_a_block_behind_two_framers_takes_only_the_cpis_that_both_have(transport, name):
    *spans, lost = LOSSES[name]
    bench, passing = Bench(), gpuradar.mti(PULSES, taps=[1.0], backend=transport)
    for channel in (0, 1):
        framer = gpuradar.pulse_framer(PULSES.first_channels(1), backend=transport)
        bench.graph.connect(source_losing(channel, *spans[channel]), framer, (passing, channel))
    taken = bench.tap(passing)
    bench.run()
    np.testing.assert_array_equal(taken(), without(*lost))


@pytest.mark.parametrize("name", LOSSES)
def test_a_framer_on_two_sources_drops_the_cpis_that_either_lacks(transport, name):
    *spans, lost = LOSSES[name]
    bench, framer = Bench(), gpuradar.pulse_framer(PULSES, backend=transport)
    for channel in (0, 1):
        bench.graph.connect(source_losing(channel, *spans[channel]), (framer, channel))
    taken = bench.tap(framer)
    bench.run()
    np.testing.assert_array_equal(taken(), without(*lost))
    assert framer.totals().cpis_dropped == len(lost)


@pytest.mark.parametrize("silent", [0, 1])
def test_an_input_without_tags_keeps_pace_with_the_other(silent):
    bench, framer = Bench(), gpuradar.pulse_framer(PULSES, backend="cpu")
    passing, untag = gpuradar.mti(PULSES, taps=[1.0], backend="cpu"), blocks.copy(8 * 64)
    untag.set_tag_propagation_policy(gr.TPP_DONT)
    for channel in (0, 1):
        source = source_losing(channel, (5 * CPI, CPI), timed=channel != silent)
        between = [untag] if channel == silent else []
        bench.graph.connect(source, (framer, channel))
        bench.graph.connect((framer, channel), *between, (passing, channel))
    taken = bench.tap(passing)
    bench.run()
    np.testing.assert_array_equal(taken(), without(5))
    assert [tag.offset for tag in taken.sinks[silent].tags()] == [0, 5 * 4]


def test_a_wrong_layout_on_a_later_port_is_a_fault():
    bench, passing = Bench(), gpuradar.mti(PULSES, taps=[1.0], backend="cpu")
    for channel, delay in enumerate([0.0, 1e-6]):
        framer = gpuradar.pulse_framer(pulses_of(X[:, :1], window_delay=delay), backend="cpu")
        bench.graph.connect(source_losing(channel), framer, (passing, channel))
    bench.tap(passing)
    bench.graph.run()
    (fault,) = gpuradar.take_faults()
    assert "the stream on input 1 isn't" in fault


def test_a_map_with_another_doppler_axis_is_a_fault():
    x = noise((2, 1, 16, 64))
    profiles = pulses_of(x).as_profiles()
    middle = gpuradar.mtd(profiles, bins=32, central_bins=8, backend="cpu")
    whole = gpuradar.mtd(profiles, bins=17, backend="cpu").output_layout()
    assert whole.rows == middle.output_layout().rows
    bench = Bench()
    bench.reports(bench.then(bench.feed(x, middle), gpuradar.cfar(whole, backend="cpu")))
    bench.graph.run()
    (fault,) = gpuradar.take_faults()
    assert "isn't the maps" in fault


@pytest.mark.parametrize("recorder", [True, False], ids=["sigmf_sink", "radio_monitor"])
def test_a_radios_blocks_end_with_a_fault_when_their_inputs_part(tmp_path, recorder):
    bench, stream = Bench(), pulses_of(X, prf=RATE / 64, gated=False)
    if recorder:
        block = gpuradar.sigmf_sink(stream, str(tmp_path / "both"), "fc32")
    else:
        block = gpuradar.radio_monitor(stream, "fc32")
        block.set_transmit_wait(0)
    for channel, spans in enumerate([[], [(3 * CPI, 20)]]):
        bench.graph.connect(source_losing(channel, *spans), (block, channel))
        if not recorder:
            bench.graph.connect((block, channel), blocks.null_sink(8))
    bench.graph.run()
    (fault,) = gpuradar.take_faults()
    assert "put input 1 20 samples from input 0" in fault
