# SPDX-License-Identifier: GPL-3.0-or-later
"""CPIs keep their samples, index and time over a link, and loss is counted."""

import numpy as np
import pmt
import pytest
from gnuradio import gpuradar, zeromq
from harness import Bench, chirp, pulses_of, source_of, time_tag
from packets import LOOPBACK, PULSES, SIZE, X, packets_of, stop_when

HEADER = np.dtype(
    [
        ("magic", "S4"),
        ("version", "<u2"),
        ("type", "u1"),
        ("gated", "u1"),
        ("shape", "<u4", 3),
        ("reserved", "<u4"),
        ("layout_hash", "<u8"),
        ("sequence", "<u8"),
        ("cpi", "<u8"),
        ("time_s", "<f8"),
        ("spare", "<u8"),
    ]
)


def unpacked(packets, stream=PULSES):
    bench, unpacker = Bench(), gpuradar.cpi_unpacker(stream, backend="cpu")
    bench.then(source_of(packets, gpuradar.packet_size(stream)), unpacker)
    taken = bench.tap(unpacker)
    bench.graph.run()
    totals = unpacker.totals()
    return taken, (totals.cpis, totals.cpis_lost, totals.gaps, totals.restarts)


def detector(bench, pulses, backend):
    last = pulses
    for make in (
        lambda given: gpuradar.pulse_compression(given, chirp(10), backend=backend),
        lambda given: gpuradar.mtd(given, backend=backend),
        lambda given: gpuradar.cfar(given, pfa=0.05, multiplier="textbook", backend=backend),
    ):
        last = bench.then(last, make(last.output_layout()))
    return bench.reports(last)


def test_a_packet_is_its_documented_header_and_each_channel_in_turn():
    packets = packets_of(X)
    headers = packets[:, : HEADER.itemsize].copy().view(HEADER)[:, 0]
    assert packets.shape[1] % 4096 == 0
    assert set(headers[["magic", "version", "layout_hash"]].tolist()) == {
        (b"GCPI", 1, PULSES.hash())
    }
    assert headers["shape"].tolist() == [list(X.shape[1:])] * 9
    assert headers["cpi"].tolist() == headers["sequence"].tolist() == list(range(9))
    np.testing.assert_allclose(headers["time_s"], np.arange(9) * 8 / 100)
    payload, padding = np.split(packets[:, HEADER.itemsize :], [X[0].nbytes], axis=1)
    assert payload.tobytes() == X.tobytes()
    assert not padding.any()


def test_16_bit_samples_travel_as_they_are():
    x = np.arange(3 * 2 * 8 * 200, dtype=np.int16).reshape(3, 2, 8, 100, 2)
    stream = pulses_of(x, type="complex_int16")
    taken, _ = unpacked(packets_of(x, stream), stream)
    assert taken().tobytes() == x.tobytes()


def test_lost_packets_are_counted_and_the_rest_keep_their_index_and_time():
    arrived = [1, 2, 5, 6, 8]
    taken, totals = unpacked(packets_of(X)[arrived])
    np.testing.assert_array_equal(taken(), X[arrived])
    assert totals == (5, 4, 3, 0)
    tags = [(tag.offset // 8, *pmt.to_python(tag.value)[1:]) for tag in taken.sinks[0].tags()]
    assert tags == [(0, 1, 0.08), (2, 5, 0.4), (4, 8, 0.64)]


def test_a_sender_that_starts_again_is_followed():
    taken, totals = unpacked(packets_of(X)[[0, 1, 2, 0, 1]])
    np.testing.assert_array_equal(taken(), X[[0, 1, 2, 0, 1]])
    assert totals == (5, 0, 0, 1)


@pytest.mark.parametrize(
    ("byte", "words"),
    [(0, "isn't a packet"), (4, "must have version 1"), (24, "the same description")],
)
def test_a_foreign_packet_is_a_fault_after_the_good_ones(byte, words):
    packets = packets_of(X)
    packets[2, byte] ^= 0x40
    taken, _ = unpacked(packets)
    assert words in "".join(gpuradar.take_faults())
    np.testing.assert_array_equal(taken(), X[:2])


@pytest.mark.parametrize("other", [{"prf": 101.0}, {"gated": False}, {"window_delay": 1e-5}])
def test_another_radars_packets_are_refused_though_their_size_fits(other):
    _, totals = unpacked(packets_of(X), pulses_of(X, **other))
    assert "the same description" in "".join(gpuradar.take_faults())
    assert totals[0] == 0


def test_a_cpi_too_large_for_one_item_is_refused():
    with pytest.raises(ValueError, match="bytes in a packed CPI"):
        gpuradar.packet_size(gpuradar.layout.pulses(1e9, 1.0, 4096, 1 << 16))


def test_two_flowgraphs_joined_by_zeromq_detect_what_one_does(transport):
    def framed(bench):
        """The capture loses a sample of CPI 3: a dropped CPI, but none that the link lost."""
        framer, lost = gpuradar.pulse_framer(PULSES, backend=transport), 3 * 800 + 5
        tags = [time_tag(0, 0), time_tag(lost, 0, (lost + 1) / PULSES.sample_rate)]
        for channel in range(2):
            samples = np.delete(X[:, channel].ravel(), lost)
            bench.graph.connect(source_of(samples, 8, tags=tags), (framer, channel))
        return framer

    alone = Bench()
    expected = detector(alone, framed(alone), transport)
    alone.run()

    capture, processor = Bench(), Bench()
    sender = zeromq.push_sink(1, SIZE, LOOPBACK)
    packer = capture.then(framed(capture), gpuradar.cpi_packer(PULSES, backend=transport))
    capture.then(packer, sender)
    unpacker = gpuradar.cpi_unpacker(PULSES, backend=transport)
    processor.then(zeromq.pull_source(1, SIZE, sender.last_endpoint()), unpacker)
    got = detector(processor, unpacker, transport)
    capture.graph.start()
    processor.graph.start()
    stop_when(processor, lambda: got.totals().cpis == 8)
    capture.graph.wait()

    ours, theirs = got.take(), expected.take()
    assert ours.headers["cpi"].tolist() == [0, 1, 2, 4, 5, 6, 7, 8]
    assert ours.headers.tobytes() == theirs.headers.tobytes()
    assert len(ours.records) > 0
    assert ours.records.tobytes() == theirs.records.tobytes()
    assert unpacker.totals().cpis_lost == 0


def test_what_zeromq_discards_before_a_subscriber_joins_is_counted():
    packets, sender = packets_of(X), zeromq.pub_sink(1, SIZE, LOOPBACK)

    def publish(part):
        bench = Bench()
        bench.then(source_of(part, SIZE), sender)
        bench.run()

    publish(packets[:4])
    processor, unpacker = Bench(), gpuradar.cpi_unpacker(PULSES, backend="cpu")
    processor.then(zeromq.sub_source(1, SIZE, sender.last_endpoint()), unpacker)
    got = detector(processor, unpacker, "cpu")
    processor.graph.start()
    while unpacker.totals().cpis == 0:  # nothing tells a publisher that the subscriber is there
        publish(packets[4:5])
    stop_when(processor, lambda: got.totals().cpis > 0)
    assert got.take().headers["cpi"][0] == 4
    assert unpacker.totals().cpis_lost == 4 * (1 + unpacker.totals().restarts)
