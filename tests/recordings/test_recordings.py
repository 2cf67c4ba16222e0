# SPDX-License-Identifier: GPL-3.0-or-later
"""Each format of recording leads to the samples that were written, or to a clear refusal."""

import os
import re
import tarfile
import wave
from datetime import datetime, timezone

import numpy as np
import pmt
import pytest
import reference
from formats import write_sigmf_pair
from gnuradio import blocks, gr
from gnuradio.gpuradar.description import Waveform
from gnuradio.gpuradar.recordings import (
    load_replica,
    open_recording,
    read_samples,
    selected_part,
)
from gnuradio.gpuradar.support.errors import InputError
from harness import resolved
from hypothesis import given, settings
from hypothesis import strategies as st

X = (np.arange(120) * (1 - 2j)).astype("<c8")
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=300)


def write_sigmf(stem, data=X, captures=(), **facts):
    return write_sigmf_pair(stem, data, captures, facts)


def samples_in(path, **options):
    return read_samples(open_recording(path, **options)).tolist()


def radar_for(path, radar=(), **options):
    sizes = {"sample_rate": 1e3, "prf": 40, "pulses_per_cpi": 2, "samples_per_pulse": 20}
    waveform = {"kind": "rect", "duration": 2e-3}
    tables = {"radar": sizes | dict(radar), "waveform": waveform, "input": {"path": path} | options}
    return resolved(tables)


@pytest.mark.parametrize("dtype", ["<f4", ">f8", ">i4", "<i2", "i1", "<u4", ">u2", "u1"])
@pytest.mark.parametrize("domain", ["r", "c"])
def test_every_datatype_gives_its_samples(tmp_path, dtype, domain):
    stored = np.arange(24).astype(dtype)
    name = domain + dtype[-2] + str(8 * int(dtype[-1])) + {"<": "_le", ">": "_be"}.get(dtype[0], "")
    path = write_sigmf(tmp_path / "a", stored, datatype=name, num_channels=3)
    assert samples_in(path) == reference.convert(stored, domain == "c").reshape(-1, 3).T.tolist()


def test_what_the_sigmf_package_writes_is_read_in_place(tmp_path):
    sigmf = pytest.importorskip("sigmf")
    for name, data in (("a", X), ("b", -X)):
        data.tofile(tmp_path / f"{name}.sigmf-data")
        facts = {"core:datatype": "cf32_le", "core:sample_rate": 1e6}
        written = sigmf.SigMFFile(data_file=tmp_path / f"{name}.sigmf-data", global_info=facts)
        written.add_capture(0, {"core:frequency": 3e9, "core:datetime": "2025-06-01T12:00:00Z"})
        written.tofile(tmp_path / name)
    written.archive(tmp_path / "packed.sigmf")
    both = sigmf.SigMFCollection(["a.sigmf-meta", "b.sigmf-meta"], base_path=tmp_path)
    both.tofile(tmp_path / "both")
    for name in ("b", "b.sigmf-meta", "b.sigmf-data", "packed.sigmf"):
        found = open_recording(tmp_path / name)
        assert (found.sample_rate, found.carrier_frequency) == (1e6, 3e9)
        assert found.start_time == datetime(2025, 6, 1, 12, tzinfo=timezone.utc)
        assert read_samples(found).tolist() == [written.read_samples().tolist()]
    assert samples_in(tmp_path / "both.sigmf-collection") == [X.tolist(), (-X).tolist()]


def test_headers_trailers_and_gaps_of_captures_are_followed(tmp_path):
    captures = [
        {"sample_start": 100, "header_bytes": 3, "global_index": 5000},
        {"sample_start": 150, "header_bytes": 2, "global_index": 5057},
    ]
    data = b"one" + bytes(X[:50]) + b"22" + bytes(X[50:]) + b"part" + b"end"
    path = write_sigmf(
        tmp_path / "a", data, captures, offset=100, trailing_bytes=3, dataset="a.dat"
    )
    path.with_suffix(".sigmf-data").rename(tmp_path / "a.dat")
    path.write_text(path.read_text().replace("core:", "Core:"), encoding="utf-8-sig")
    found = open_recording(path)
    assert (found.spans(), found.samples, found.bytes_left_over) == ([(0, 50), (57, 127)], 120, 4)
    assert read_samples(found.between(48, 60)).tolist() == [X[48:53].tolist()]


def test_files_of_one_channel_each_keep_the_samples_that_all_have(tmp_path):
    gapped = [{"sample_start": 0}, {"sample_start": 10, "global_index": 30}]
    found = open_recording([write_sigmf(tmp_path / "a"), write_sigmf(tmp_path / "b", X, gapped)])
    assert (found.interleave, found.spans()) == ("ports", [(0, 10), (30, 120)])
    assert read_samples(found)[:, 10].tolist() == [X[30], X[10]]
    assert found.bytes_left_over == 40 * 8


def test_a_raw_file_may_have_a_header_and_swapped_parts(tmp_path):
    (tmp_path / "é 1").write_bytes(b"head" + bytes(X))
    found = samples_in(tmp_path / "é 1", format="FC32", header_bytes=4, swap_iq=True)
    assert found == [(X.imag + 1j * X.real).tolist()]


def test_a_pipe_is_not_read_and_has_no_length(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in ("-", tmp_path / "pipe"):
        found = selected_part(*radar_for(path, format="sc16", start_cpi=2))
        (extent,) = found.streams[0]
        assert (found.samples, extent.offset, extent.size) == (None, 320, None)


def test_a_cube_has_a_stream_for_each_channel(tmp_path):
    np.save(tmp_path / "a.npy", X.reshape(3, 2, 20))
    radar, found = radar_for(tmp_path / "a.npy")
    assert (radar.radar.channels, found.pulse_shape) == (3, (2, 20))
    assert read_samples(found).tolist() == X.reshape(3, -1).tolist()


def write_wav(path):
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, 48000, 0, "NONE", ""))
        file.writeframes(np.array([16384, -8192, 0, 4096], "<i2"))


def test_a_stereo_wav_is_i_and_q(tmp_path):
    write_wav(tmp_path / "a.wav")
    assert open_recording(tmp_path / "a.wav").sample_rate == 48000
    assert samples_in(tmp_path / "a.wav") == [[0.5 - 0.25j, 0.125j]]


def write_file_meta(path, detached=False, start=0.0, bursts=()):
    def rx_time(offset, fraction):
        time = pmt.make_tuple(pmt.from_uint64(1_750_000_000), pmt.from_double(fraction))
        return gr.tag_utils.python_to_tag((offset, pmt.intern("rx_time"), time, pmt.PMT_F))

    tuned = gr.tag_utils.python_to_tag((0, pmt.intern("rx_freq"), pmt.from_double(3e9), pmt.PMT_F))
    tags = [rx_time(0, start), tuned, rx_time(70, start + 75e-6)]
    tags += [gr.tag_utils.python_to_tag((at, pmt.intern("burst"), pmt.PMT_T)) for at in bursts]
    source = blocks.vector_source_c(X, tags=sorted(tags, key=lambda tag: tag.offset))
    sink = blocks.file_meta_sink(
        8, str(path), 1e6, 1, blocks.GR_FILE_FLOAT, True, 32, pmt.make_dict(), detached
    )
    graph = gr.top_block()
    graph.connect(source, sink)
    graph.run()
    sink.close()


def test_channels_that_their_metadata_starts_apart_are_refused(tmp_path):
    def channel(name, index):
        return write_sigmf(tmp_path / name, captures=[{"sample_start": 0, "global_index": index}])

    assert open_recording([channel("a", 1000), channel("b", 1000)]).channels == 2
    with pytest.raises(InputError, match=r"b.sigmf-meta starts 40 samples after .*a.sigmf-meta"):
        open_recording([channel("a", 1000), channel("b", 1040)])
    stamps = [{"sample_start": 0, "datetime": f"2025-01-01T00:00:0{n}Z"} for n in (0, 5)]
    with pytest.raises(InputError, match=r"5 s after .*core:datetime"):
        open_recording(
            [write_sigmf(tmp_path / n, captures=[s]) for n, s in zip("ab", stamps, strict=True)]
        )
    write_file_meta(tmp_path / "c.dat", start=3e-6)
    write_file_meta(tmp_path / "d.dat")
    with pytest.raises(InputError, match=r"c.dat starts 3 samples after .*d.dat"):
        open_recording([tmp_path / "c.dat", tmp_path / "d.dat"])


@pytest.mark.parametrize("bursts", [(), (10,), (5, 32, 64, 70, 80), (69, 71)], ids=str)
@pytest.mark.parametrize("detached", [False, True])
def test_file_meta_sinks_time_tags_show_a_gap_and_no_others_do(tmp_path, detached, bursts):
    write_file_meta(tmp_path / "a.dat", detached, bursts=bursts)
    found = open_recording(tmp_path / "a.dat")
    assert (found.spans(), found.sample_rate) == ([(0, 70), (75, 125)], 1e6)
    assert (found.start_time.timestamp(), found.carrier_frequency) == (1_750_000_000, 3e9)
    assert read_samples(found).tolist() == [X.tolist()]


@pytest.mark.parametrize(("gated", "span"), [(True, (40, 80)), (False, (50, 95))])
def test_start_cpi_and_cpis_select_their_windows(tmp_path, gated, span):
    resolved = radar_for(write_sigmf(tmp_path / "a"), gated=gated, start_cpi=1, cpis=1)
    assert selected_part(*resolved).spans() == [span]


def test_a_replica_is_read_from_each_format_at_its_own_rate_only(tmp_path):
    np.save(tmp_path / "a.npy", X)
    X.tofile(tmp_path / "a.cf32")
    described = write_sigmf(tmp_path / "a", sample_rate=1e6)
    for path in (tmp_path / "a.npy", tmp_path / "a.cf32", described):
        assert load_replica(Waveform(kind="file", path=path), 1e6).tolist() == X.tolist()
    with pytest.raises(InputError, match="resample"):
        load_replica(Waveform(kind="file", path=described), 2e6)


@pytest.mark.parametrize(
    ("written", "options", "words"),
    [
        ({"data": b""}, {}, "no whole sample"),
        ({"data": X[:39]}, {}, "one CPI needs 40"),
        ({"sample_rate": 2e3}, {}, "sample_rate is 1000, but"),
        ({}, {"radar": {"sample_rate": None}}, "sample_rate is missing"),
        ({}, {"radar": {"channels": 2}}, "has 1 channels"),
        ({}, {"format": "sc16"}, "holds cf32_le"),
        ({}, {"start_cpi": 3}, "start_cpi = 3"),
        ({"datatype": "rf32_le"}, {}, "add [ddc]"),
        ({"datatype": "ci12"}, {}, "core:datatype is 'ci12'"),
        ({"dataset": "gone"}, {}, "gone is missing"),
        ({"captures": [{}, {"sample_start": 9, "global_index": 8}]}, {}, "at least 9"),
    ],
)
def test_a_recording_that_does_not_fit_is_refused(tmp_path, written, options, words):
    with pytest.raises(InputError, match=re.escape(words)):
        radar_for(write_sigmf(tmp_path / "a", **written), **options)


@pytest.mark.parametrize(
    ("cube", "words"),
    [(np.array([{}]), "pickle"), (X.reshape(12, 10), "of 10")],
)
def test_a_cube_that_cannot_be_streamed_as_described_is_refused(tmp_path, cube, words):
    np.save(tmp_path / "a.npy", cube)
    with pytest.raises(InputError, match=words):
        radar_for(tmp_path / "a.npy")


def assert_inside_its_files_or_refused(path):
    try:
        found = open_recording(path)
    except InputError as error:
        assert path.name in str(error)
        return
    for extent in found.streams[0]:
        assert 0 <= extent.offset < extent.offset + extent.size <= extent.path.stat().st_size
    assert sum(extent.size for extent in found.streams[0]) == found.samples * found.step


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("formats")
    write_sigmf(folder / "a")
    with tarfile.open(folder / "a.sigmf", "w") as archive:
        for name in ("a.sigmf-meta", "a.sigmf-data"):
            archive.add(folder / name, name)
    np.save(folder / "a.npy", X.reshape(2, 3, 20))
    write_wav(folder / "a.wav")
    write_file_meta(folder / "a.dat", detached=False)
    return folder


VALUES = st.integers(0, 200) | st.integers() | st.floats() | st.text(max_size=3) | st.just([{}])


def tables(*keys):
    return st.dictionaries(st.sampled_from(keys), VALUES, max_size=2)


@SEEDED
@given(
    tables("datatype", "num_channels", "offset", "trailing_bytes", "sample_rate", "dataset"),
    st.lists(tables("sample_start", "global_index", "header_bytes", "datetime"), max_size=3),
)
def test_any_sigmf_metadata_gives_a_recording_or_a_refusal(folder, facts, captures):
    assert_inside_its_files_or_refused(write_sigmf(folder / "b", X, captures, **facts))


@SEEDED
@given(st.sampled_from([".sigmf-meta", ".sigmf", ".npy", ".wav", ".dat"]), st.data())
def test_any_damaged_file_gives_a_recording_or_a_refusal(folder, ending, data):
    content = bytearray((folder / f"a{ending}").read_bytes())
    content[data.draw(st.integers(0, min(len(content) - 1, 170)))] = data.draw(st.integers(0, 255))
    kept = data.draw(st.none() | st.integers(0, len(content)))
    (folder / "c.sigmf-data").write_bytes(bytes(X))
    (folder / f"c{ending}").write_bytes(content[:kept])
    assert_inside_its_files_or_refused(folder / f"c{ending}")
