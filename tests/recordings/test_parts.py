# SPDX-License-Identifier: GPL-3.0-or-later
"""[input] parts are one recording, wherever it was cut."""

import numpy as np
import pytest
from gnuradio.gpuradar import InputError
from gnuradio.gpuradar.companion import radar_of
from gnuradio.gpuradar.recordings import decoded
from recorded import assert_holds, opened
from small_recording import (
    CUBE,
    STREAMS,
    described,
    run_program,
    stored,
    write_cube,
    write_description,
    write_sigmf,
)

X = STREAMS[0]
RAW = {"format": "sc16", "channels": 2, "interleave": "pulse", "header_bytes": 3}


def write_raw(folder, cuts):
    data = stored(CUBE.swapaxes(0, 1)).view("u1").ravel()
    for index, part in enumerate(np.split(data, cuts), 8):
        (folder / f"adc_{index}.bin").write_bytes(b"hdr" + part.tobytes())


@pytest.mark.parametrize("most_files", [decoded.MOST_OPEN_FILES, 2], ids=["few", "many"])
def test_raw_parts_may_be_cut_inside_a_sample(tmp_path, backend, monkeypatch, most_files):
    monkeypatch.setattr(decoded, "MOST_OPEN_FILES", most_files)
    expected = run_program(write_cube(tmp_path), out=tmp_path / "whole", backend=backend)
    write_raw(tmp_path, [8000, 20_003, 20_005, 41_001])
    description = write_description(tmp_path, input=RAW | {"parts": "adc_*.bin"})
    done = run_program(description, backend=backend)
    assert (done.status, done.lines(), done.summary["bytes_left_over"]) == (0, expected.lines(), 0)


def test_inputs_take_the_place_of_parts_as_parts(tmp_path):
    write_raw(tmp_path, [30_000])
    description = write_description(tmp_path, input=RAW | {"parts": ["other"]})
    flags = ("--input", tmp_path / "adc_8.bin", "--input", tmp_path / "adc_9.bin")
    assert run_program(description, *flags).summary["cpis"] == 4


def test_parts_that_are_listed_as_channels_are_told_so(tmp_path):
    write_raw(tmp_path, [30_000])
    with pytest.raises(InputError, match=r"list them as \[input\] parts"):
        opened(sorted(tmp_path.iterdir()), **RAW | {"channels": None})


def test_parts_may_be_arrays(tmp_path):
    for index, frame in enumerate(np.split(CUBE, 4, axis=1)):
        np.save(tmp_path / f"{index}.npy", frame)
    assert_holds(opened(None, parts=tmp_path / "*.npy"), STREAMS)


def test_sigmf_parts_keep_their_places_by_their_offsets(tmp_path):
    def part(first, end, **facts):
        return write_sigmf(tmp_path / f"{first}", X[first:end], offset=first, **facts)

    assert_holds(opened(None, parts=[part(0, 3000), part(3000, None)]), X)
    assert opened(None, parts=[part(0, 3000), part(3500, None)]).spans() == [
        (0, 3000),
        (3500, 8192),
    ]
    with pytest.raises(InputError, match="order of time"):
        opened(None, parts=[part(3000, None), part(0, 3000)])
    with pytest.raises(InputError, match="give parts that were recorded alike"):
        opened(None, parts=[part(0, 3000), part(3000, None, sample_rate=1e6)])


def test_the_radar_block_takes_parts_in_place_of_its_recording(tmp_path):
    write_raw(tmp_path, [30_000])
    sections = described(input=RAW | {"path": "", "parts": str(tmp_path / "adc_*.bin")})
    fields = {
        f"{name}_{key}": value for name, keys in sections.items() for key, value in keys.items()
    }
    fields |= {"described_by": "fields", "source": "input", "sample_type": "complex64"}
    radar = radar_of(fields | {"gated": True, "max_length": 0, "frozen": False})
    assert radar.recording.samples == len(X)
