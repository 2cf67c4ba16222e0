# SPDX-License-Identifier: GPL-3.0-or-later
"""SigMF's fields mean what its specification says."""

import json
import tarfile

import numpy as np
import pytest
from gnuradio import blocks, gpuradar, gr
from gnuradio.gpuradar import InputError
from harness import CARRIER, RATE
from recorded import assert_holds, opened
from small_recording import BIN, CPI_SAMPLES, PRF, PULSES, STREAMS, described, write_sigmf

X = STREAMS[0]
IF = 1e6


def tuned_to(folder, hertz, **facts):
    return write_sigmf(folder / "a", X, [{"sample_start": 0, "frequency": hertz}], **facts)


def carrier_of(path, stated=None, **sections):
    tables = described(radar={"carrier_frequency": stated}, input={"path": path}, **sections)
    return gpuradar.Radar(tables).pulses.carrier_frequency


def test_the_description_may_overrule_the_rate_and_the_tuning(tmp_path):
    path = tuned_to(tmp_path, CARRIER / 10, sample_rate=2 * RATE)
    with pytest.raises(InputError, match=r"frequency converter, set \[input\] override_metadata"):
        opened(path, {"sample_rate": None})
    found = gpuradar.process(described(input={"path": path, "override_metadata": True}))
    strongest = found.plots[found.plots["snr_db"].argmax()]
    speed = BIN * PRF / PULSES * gpuradar.speed_of_light / CARRIER / 2
    assert strongest["range_rate_mps"] == pytest.approx(-speed, rel=0.02)
    assert found.summary["description"]["radar"]["sample_rate"] == RATE


def test_echoes_at_an_if_lie_that_far_from_the_tuning(tmp_path):
    ddc = {"ddc": {"if_frequency": IF}}
    path = tuned_to(tmp_path, CARRIER - IF)
    assert carrier_of(path, **ddc) == carrier_of(path, CARRIER, **ddc) == CARRIER
    assert carrier_of(tuned_to(tmp_path, CARRIER), CARRIER, **ddc) == CARRIER
    assert carrier_of(tuned_to(tmp_path, CARRIER, recorder="gr-gpuradar"), **ddc) == CARRIER
    real = tuned_to(tmp_path, RATE / 4, datatype="rf32_le")
    narrow = {"ddc": {"if_frequency": RATE / 4}, "waveform": {"bandwidth": RATE / 4}}
    assert carrier_of(real, CARRIER, **narrow) == CARRIER


def test_our_recordings_state_both_the_tuning_and_the_carrier(tmp_path):
    pulses = gpuradar.Radar(described(), gated=False).pulses
    sink = gpuradar.sigmf_sink(pulses, str(tmp_path / "a"), "fc32", backend="cpu")
    sink.set_tuned_frequency(435e6)
    graph = gr.top_block()
    graph.connect(blocks.vector_source_c(X), sink)
    graph.run()
    path = tmp_path / "a.sigmf-meta"
    assert json.loads(path.read_text())["captures"][0]["core:frequency"] == 435e6
    assert carrier_of(path) == carrier_of(path, CARRIER) == CARRIER


def test_each_cpi_has_the_carrier_of_its_capture(tmp_path):
    captures = [
        {"sample_start": n * CPI_SAMPLES, "frequency": CARRIER + n * 1e8} for n in (0, 1, 3)
    ]
    found = opened(write_sigmf(tmp_path / "a", X, captures), {"carrier_frequency": None})
    assert [found.carrier_of(cpi) - CARRIER for cpi in range(4)] == [0, 1e8, 1e8, 3e8]


def test_a_retuning_in_a_gap_spoils_no_cpi_that_is_processed(tmp_path):
    later = {"sample_start": 3000, "global_index": 3100, "frequency": 3.1e9}
    path = write_sigmf(tmp_path / "a", X, [{"sample_start": 0, "frequency": CARRIER}, later])
    assert opened(path, {"carrier_frequency": None}).cpi_carriers == ((0, CARRIER), (2, 3.1e9))


def test_only_a_required_extension_is_refused(tmp_path):
    def with_extension(optional):
        extensions = [{"name": "scrambled", "version": "1.0.0", "optional": optional}]
        return write_sigmf(tmp_path / "a", X, extensions=extensions)

    assert_holds(opened(with_extension(True)), X)
    with pytest.raises(InputError, match="extension 'scrambled'"):
        opened(with_extension(False))


@pytest.mark.parametrize("name", ["a.dat", "other.bin"])
def test_a_dataset_that_is_named_finds_its_metadata(tmp_path, name):
    captures = [{"sample_start": 0, "header_bytes": 3}]
    write_sigmf(tmp_path / "a", b"stale", captures, dataset=name)
    (tmp_path / name).write_bytes(b"hdr" + X.tobytes())
    assert_holds(opened(tmp_path / name), X)
    with pytest.raises(InputError, match=f"whose core:dataset is {name}"):
        opened(tmp_path / "a.sigmf-data")


def test_metadata_with_no_samples_says_so(tmp_path):
    path = write_sigmf(tmp_path / "a", X, metadata_only=True)
    assert_holds(opened(path), X)
    path.with_suffix(".sigmf-data").unlink()
    with pytest.raises(InputError, match="is core:metadata_only"):
        opened(path)


def write_collection(folder, stems, names):
    for stem, samples in zip(stems, STREAMS, strict=True):
        (folder / stem).parent.mkdir(parents=True)
        write_sigmf(folder / stem, samples)
    streams = [{"name": name} for name in names]
    (folder / "c.sigmf-collection").write_text(
        json.dumps({"collection": {"core:streams": streams}})
    )
    return folder / "c.sigmf-collection"


@pytest.mark.parametrize(
    ("stems", "names"),
    [(["rx0/a", "rx1/a"], ["rx0/a", "rx1/a.sigmf-meta"]), (["left/a", "b/b"], ["a", "b"])],
)
def test_a_collection_finds_its_recordings_in_folders(tmp_path, stems, names):
    path = write_collection(tmp_path / "set", stems, names)
    with tarfile.open(tmp_path / "c.sigmf", "w") as archive:
        archive.add(path.parent, "set")
    for given in (path, path.parent, tmp_path / "c.sigmf"):
        assert_holds(opened(given), STREAMS)


def test_a_collection_does_not_guess_between_folders(tmp_path):
    with pytest.raises(InputError, match=r"a\.sigmf-meta in both"):
        opened(write_collection(tmp_path, ["rx0/a", "rx1/a"], ["a", "a"]))


def test_a_capture_past_the_end_says_nothing_of_the_samples(tmp_path):
    late = {"sample_start": len(X), "frequency": 1e9}
    path = write_sigmf(tmp_path / "a", X, [{"sample_start": 0, "frequency": CARRIER}, late])
    assert carrier_of(path) == CARRIER
    with pytest.raises(InputError, match="first capture starts at 8192"):
        opened(write_sigmf(tmp_path / "a", X, [late]))


def test_a_leap_second_is_a_second_like_any_other(tmp_path):
    times = [
        "2016-12-31T23:59:59.9996800Z",
        "2016-12-31T23:59:60.0000000Z",
        "2017-01-01T00:00:00.0003200Z",
    ]
    captures = [{"sample_start": n * CPI_SAMPLES, "datetime": t} for n, t in enumerate(times)]
    spans = opened(write_sigmf(tmp_path / "a", X, captures)).spans()
    assert np.diff(np.ravel(spans))[1::2].tolist() == [PRF / PULSES * CPI_SAMPLES]
    found = opened(write_sigmf(tmp_path / "a", X, [captures[1] | {"sample_start": 0}]))
    assert found.start_time.isoformat() == "2017-01-01T00:00:00+00:00"


def test_channels_whose_times_differ_are_not_taken_as_aligned(tmp_path):
    def channel(index, microseconds, **more):
        capture = {"sample_start": 0, "datetime": f"2025-06-01T12:00:00.{microseconds:06}Z"}
        return write_sigmf(tmp_path / f"{index}", STREAMS[index], [capture | more])

    with pytest.raises(InputError, match=r"starts 2e-05 s after .*override_metadata"):
        opened([channel(0, 0), channel(1, 20)])
    assert_holds(opened([channel(0, 0), channel(1, 20)], override_metadata=True), STREAMS)
    assert_holds(opened([channel(0, 0, global_index=7), channel(1, 20, global_index=7)]), STREAMS)
