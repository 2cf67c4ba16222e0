# SPDX-License-Identifier: GPL-3.0-or-later
"""The same samples give the same detections through the program, however they are stored."""

import json
import os
import tarfile
import threading
import wave

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gr
from harness import RATE, program, time_tag
from small_recording import (
    BIN,
    CELL,
    CPI_SAMPLES,
    CPIS,
    CUBE,
    PRF,
    STREAMS,
    WINDOW,
    Outcome,
    run_program,
    stored,
    write_cube,
    write_description,
    write_sigmf,
)

BY_SAMPLE = np.ascontiguousarray(STREAMS.T)
RAW = {"format": "sc16", "channels": 2}


@pytest.fixture
def expected(tmp_path, backend):
    (tmp_path / "plain").mkdir()
    return run_program(write_cube(tmp_path / "plain"), backend=backend)


def test_a_cube_shows_its_target_in_every_cpi_and_channel(expected):
    found = expected.table()
    strongest = np.sort(found, order="power_db")[-2 * CPIS :]
    assert {(row["cpi"], row["channel"]) for row in strongest} == set(np.ndindex(CPIS, 2))
    assert {(row["range_cell"], row["doppler_bin"]) for row in strongest} == {(CELL, BIN)}


def sigmf_metadata(folder):
    return {"path": write_sigmf(folder / "a", BY_SAMPLE, num_channels=2)}


def sigmf_with_the_raw_keys_at_their_defaults(folder):
    return sigmf_metadata(folder) | {"channels": 1, "interleave": "sample", "header_bytes": 0}


def sigmf_data_in_big_endian_integers(folder):
    write_sigmf(folder / "a", stored(BY_SAMPLE, ">i4"), num_channels=2, datatype="ci32_be")
    return {"path": "a.sigmf-data"}


def sigmf_with_headers_and_a_trailer(folder):
    data = b"one" + BY_SAMPLE[:999].tobytes() + b"22" + BY_SAMPLE[999:].tobytes() + b"end"
    captures = [{"sample_start": 0, "header_bytes": 3}, {"sample_start": 999, "header_bytes": 2}]
    return {"path": write_sigmf(folder / "a", data, captures, num_channels=2, trailing_bytes=3)}


def archived(folder, prefix):
    with tarfile.open(folder / "packed.sigmf", "w") as archive:
        for path in list(folder.glob("*.sigmf-*")):
            archive.add(path, prefix + path.name)
            path.unlink()
    return {"path": "packed.sigmf"}


def sigmf_archive(folder):
    sigmf_metadata(folder)
    return archived(folder, "a/")


def sigmf_collection(folder):
    for name, samples in zip("ba", STREAMS, strict=True):
        write_sigmf(folder / name, stored(samples, "i1"), datatype="ci8")
    collection = {"collection": {"core:streams": [{"name": "b"}, {"name": "a"}]}}
    (folder / "both.sigmf-collection").write_text(json.dumps(collection))
    return {"path": "both.sigmf-collection"}


def sigmf_collection_in_an_archive(folder):
    sigmf_collection(folder)
    return archived(folder, "")


def raw_with_a_header_and_swapped_parts(folder):
    (folder / "a.bin").write_bytes(b"head." + stored(1j * BY_SAMPLE.conj()).tobytes())
    return RAW | {"path": "a.bin", "header_bytes": 5, "swap_iq": True}


def raw_interleaved_by_pulse(folder):
    stored(CUBE.transpose(1, 0, 2)).tofile(folder / "a.bin")
    return RAW | {"path": "a.bin", "interleave": "pulse"}


def raw_continuous_stream(folder):
    periods = np.pad(CUBE, ((0, 0), (0, 0), (0, round(RATE / PRF) - WINDOW)), constant_values=0.9)
    stored(periods.reshape(2, -1).T).tofile(folder / "a.bin")
    return RAW | {"path": "a.bin", "gated": False}


def cube_of_doubles(folder):
    np.save(folder / "a.npy", CUBE.astype(">c16"))
    return {"path": "a.npy"}


def wav_for_each_channel(folder):
    for name, samples in zip("ab", STREAMS, strict=True):
        with wave.open(str(folder / f"{name}.wav"), "wb") as file:
            file.setparams((2, 2, RATE, 0, "NONE", ""))
            file.writeframes(stored(samples))
    return {"path": ["a.wav", "b.wav"]}


def file_meta_sink(folder, samples=STREAMS, tags=()):
    for name, channel, detached in zip("ab", samples, (False, True), strict=True):
        path, kind = str(folder / name), blocks.GR_FILE_FLOAT
        sink = blocks.file_meta_sink(8, path, RATE, 1, kind, True, 3000, pmt.make_dict(), detached)
        graph = gr.top_block()
        graph.connect(blocks.vector_source_c(channel, tags=list(tags)), sink)
        graph.run()
        sink.close()
    return {"path": ["a", "b"]}


def named_pipe(folder):
    os.mkfifo(folder / "pipe")
    data = b"head." + stored(BY_SAMPLE).tobytes()
    threading.Thread(target=(folder / "pipe").write_bytes, args=[data], daemon=True).start()
    return RAW | {"path": "pipe", "header_bytes": 5}


@pytest.mark.parametrize(
    "write",
    [
        sigmf_metadata,
        sigmf_with_the_raw_keys_at_their_defaults,
        sigmf_data_in_big_endian_integers,
        sigmf_with_headers_and_a_trailer,
        sigmf_archive,
        sigmf_collection,
        sigmf_collection_in_an_archive,
        raw_with_a_header_and_swapped_parts,
        raw_interleaved_by_pulse,
        raw_continuous_stream,
        cube_of_doubles,
        wav_for_each_channel,
        file_meta_sink,
        named_pipe,
    ],
)
def test_each_kind_of_file_gives_the_same_detections(tmp_path, backend, expected, write):
    folder = tmp_path / "essai n° 1, été"
    folder.mkdir()
    done = run_program(write_description(folder, input=write(folder)), backend=backend)
    assert (done.status, done.lines()) == (0, expected.lines())
    assert (done.summary["cpis"], done.summary["bytes_left_over"]) == (CPIS, 0)


def test_several_inputs_are_a_channel_each(tmp_path, backend, expected):
    for name, samples in zip("ab", STREAMS, strict=True):
        samples.tofile(tmp_path / name)
    description = write_description(tmp_path, input={"format": "fc32"})
    flags = ("--input", tmp_path / "a", "--input", tmp_path / "b")
    assert run_program(description, *flags, backend=backend).lines() == expected.lines()


LOST = slice(CPI_SAMPLES + 700, 2 * CPI_SAMPLES + 10)


def sigmf_with_a_gap(folder):
    captures = [{"sample_start": 0}, {"sample_start": LOST.start, "global_index": LOST.stop}]
    kept = np.delete(BY_SAMPLE, LOST, axis=0)
    return {"path": write_sigmf(folder / "a", kept, captures, num_channels=2)}


def file_meta_sink_with_a_gap(folder):
    tags = [time_tag(0, 1_750_000_000), time_tag(LOST.start, 1_750_000_000, LOST.stop / RATE)]
    return file_meta_sink(folder, np.delete(STREAMS, LOST, axis=1), tags)


@pytest.mark.parametrize("write", [sigmf_with_a_gap, file_meta_sink_with_a_gap])
def test_a_gap_drops_its_cpis_and_the_rest_keep_their_numbers(tmp_path, backend, expected, write):
    done = run_program(write_description(tmp_path, input=write(tmp_path)), backend=backend)
    assert (done.status, done.lines()) == (0, expected.lines([0, 3]))
    counts = [done.summary[key] for key in ("cpis", "cpis_dropped", "gaps", "samples_lost")]
    assert counts == [2, 2, 1, LOST.stop - LOST.start]


@pytest.mark.parametrize(("devices", "split"), [(1, "cpi"), (3, "cpi"), (2, "range")])
@pytest.mark.parametrize(("start", "cpis", "kept"), [(0, 2, [0]), (0, 3, [0]), (1, 2, [])])
def test_a_selection_that_ends_in_a_gap_counts_its_cpis(
    tmp_path, start, cpis, kept, devices, split
):
    lost = slice(CPI_SAMPLES, 3 * CPI_SAMPLES + 10)
    captures = [{"sample_start": 0}, {"sample_start": lost.start, "global_index": lost.stop}]
    samples = np.delete(np.tile(STREAMS[0], 2), lost)
    path = write_sigmf(tmp_path / "a", samples, captures)
    flags = ("--start-cpi", start, "--cpis", cpis, "--split", split)
    description = write_description(tmp_path, input={"path": path})
    done = run_program(description, *flags, "--devices", ",".join(["cpu"] * devices))
    counts = [done.summary[key] for key in ("cpis", "cpis_dropped", "samples_left_over")]
    assert (done.status, counts) == (0 if kept else 2, [len(kept), cpis - len(kept), 0])


@pytest.mark.parametrize("write", [sigmf_archive, raw_interleaved_by_pulse, raw_continuous_stream])
def test_start_cpi_and_cpis_select_a_part(tmp_path, backend, expected, write):
    description = write_description(tmp_path, input=write(tmp_path))
    done = run_program(description, "--start-cpi", 1, "--cpis", 2, backend=backend)
    assert (done.status, done.lines()) == (0, expected.lines([1, 2]))
    counts = [done.summary[key] for key in ("cpis", "cpis_dropped", "samples_left_over")]
    assert counts == [2, 0, 0]


@pytest.mark.parametrize(
    ("flags", "cpis"), [((), range(CPIS)), (("--start-cpi", 1, "--cpis", 2), [1, 2])]
)
def test_standard_input_is_read_in_whole_or_in_part(tmp_path, backend, expected, flags, cpis):
    description, out = write_description(tmp_path, input=RAW), tmp_path / "out"
    flags = ("--input", "-", "--backend", backend, "--no-picture", "--out", out, *flags)
    data = stored(BY_SAMPLE).tobytes().decode("latin-1")
    done = program("radar_flowgraph.py", description, *flags, input=data, encoding="latin-1")
    assert (done.returncode, done.stderr) == (0, "")
    assert Outcome(0, out).lines() == expected.lines(cpis)


def test_a_file_that_ends_inside_a_sample_is_processed_up_to_there(
    tmp_path, backend, expected, capfd
):
    (tmp_path / "a").write_bytes(stored(BY_SAMPLE).tobytes()[: (2 * CPI_SAMPLES + 300) * 8 + 5])
    done = run_program(write_description(tmp_path, input=RAW | {"path": "a"}), backend=backend)
    assert (done.status, done.lines()) == (0, expected.lines([0, 1]))
    assert (done.summary["samples_left_over"], done.summary["bytes_left_over"]) == (300, 5)
    assert "warning: 300 samples per channel were left over" in capfd.readouterr().err


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_cpi_that_is_not_finite_is_dropped_and_counted(tmp_path, backend, expected, value):
    cube = CUBE.copy()
    cube[1, 20, 77] = value
    done = run_program(write_cube(tmp_path, cube), "--save-maps", backend=backend)
    assert (done.status, done.lines()) == (0, expected.lines([0, 2, 3]))
    assert [done.summary[key] for key in ("cpis", "cpis_dropped", "cpis_not_finite")] == [3, 1, 1]
    assert np.load(done.folder / "maps_cpi.npy").tolist() == [0, 2, 3]
    assert np.isfinite(np.load(done.folder / "maps.npy")).all()


def test_a_cpi_with_a_nan_leaves_the_clutter_map_as_a_missing_cpi_does(tmp_path, backend):
    spoilt = BY_SAMPLE.copy()
    spoilt[CPI_SAMPLES + 5, 0] = np.nan
    missing = np.delete(BY_SAMPLE, slice(CPI_SAMPLES, 2 * CPI_SAMPLES), axis=0)
    gap = [{"sample_start": 0}, {"sample_start": CPI_SAMPLES, "global_index": 2 * CPI_SAMPLES}]
    runs = []
    for name, samples, captures in (("nan", spoilt, []), ("gap", missing, gap)):
        path = write_sigmf(tmp_path / name, samples, captures, num_channels=2)
        description = write_description(tmp_path, input={"path": path}, clutter_map={"pfa": 0.1})
        runs.append(run_program(description, out=tmp_path / name, backend=backend))
    assert runs[0].lines() == runs[1].lines()
    assert (runs[0].table()["doppler_bin"] == 0).sum() > 10


def test_an_archive_with_hostile_names_writes_nothing_outside_the_results(tmp_path):
    folder = tmp_path / "deep" / "er"
    folder.mkdir(parents=True)
    sigmf_metadata(folder)
    archived(folder, "../../")
    with tarfile.open(folder / "packed.sigmf", "a") as archive:
        link = tarfile.TarInfo("link")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
        for member in (link, tarfile.TarInfo("link/a"), tarfile.TarInfo(f"{tmp_path}/b")):
            archive.addfile(member)
    description = write_description(folder, input={"path": "packed.sigmf"})
    before = set(tmp_path.rglob("*"))
    done = run_program(description)
    assert (done.status, done.summary["cpis"]) == (0, CPIS)
    assert set(tmp_path.rglob("*")) - before == {done.folder, *done.folder.iterdir()}
