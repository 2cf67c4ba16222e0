# SPDX-License-Identifier: GPL-3.0-or-later
"""A fault in the flags, the description or the input is exit 2, one message, and nothing lost."""

import os
import re

import numpy as np
import pytest
from gnuradio import gpuradar
from gnuradio.gpuradar.pipeline import memory
from small_recording import CUBE, STREAMS, run_program, write_cube, write_description, write_sigmf


@pytest.fixture
def refused(capfd):
    def check(description, *flags, **options):
        capfd.readouterr()
        assert run_program(description, *flags, **options).status == 2
        (message,) = capfd.readouterr().err.splitlines()
        assert message.startswith("error: ")
        return message

    return check


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"cfar": {"train_rnage": 8}}, "unknown key train_rnage; did you mean train_range"),
        ({"cfar": {"pfa": 2}}, r"\[cfar\] pfa is 2, but must be"),
        ({"waveform": {"bandwidth": 11e6}}, r"\[waveform\] bandwidth.*sample"),
        ({"waveform": {"duration": 15e-6}}, r"\[waveform\].*samples_per_pulse"),
        (
            {"radar": {"mode": "fmcw"}, "waveform": {"duration": 15}},
            r"\[waveform\] duration is 15.*at most 1 / prf, which is 2e-05 s",
        ),
        ({"radar": {"pulses_per_cpi": 10**12}}, "pulses_per_cpi.*65536"),
        (
            {"radar": {"pulses_per_cpi": 65536, "samples_per_pulse": 2**26, "prf": 0.1}},
            "4294967296",
        ),
        ({"radar": {"sample_rate": 12e6}}, "sample_rate is 12000000, but .*a.sigmf-meta says"),
        ({"radar": {"pulses_per_cpi": 65}}, "a.sigmf-meta: has 8192 samples.*needs 8320"),
        ({"input": {"path": "gone.npy"}}, "gone.npy: .*check the path"),
    ],
)
def test_a_fault_in_the_description_is_named_with_its_cure(tmp_path, refused, changes, words):
    path = write_sigmf(tmp_path / "a", STREAMS[0])
    assert re.search(
        words, refused(write_description(tmp_path, **{"input": {"path": path}} | changes))
    )
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("radar.toml", None, "radar.toml: can't be read"),
        ("radar.toml", "", r"radar.toml: \[radar\] prf is missing"),
        ("radar.toml", "[radar\n", "radar.toml: isn't valid TOML.*line 1"),
        ("a.sigmf-meta", '{"global": {,', "a.sigmf-meta: isn't valid JSON.*line 1"),
        ("a.sigmf-meta", "", "a.sigmf-meta: is empty"),
        ("a.sigmf-data", None, "a.sigmf-data is missing"),
        ("a.sigmf-data", "", "a.sigmf-meta: has no whole sample"),
    ],
)
def test_a_missing_empty_or_broken_file_is_named(tmp_path, refused, name, content, words):
    path = write_sigmf(tmp_path / "a", STREAMS[0])
    description = write_description(tmp_path, input={"path": path})
    (tmp_path / name).unlink()
    if content is not None:
        (tmp_path / name).write_text(content)
    assert re.search(words, refused(description))


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--bakend", "cpu"], "--bakend"),
        (["--cpis", "0"], "--cpis is '0', but must be a whole number from 1"),
        (["--start-cpi", "4"], "start_cpi = 4 needs"),
        (["--asterix", "--sac", "256"], "--sac.*0 to 255"),
        (["--devices", "cpu,gpu"], 'devices has "gpu"'),
    ],
)
def test_a_fault_in_the_flags_is_named(tmp_path, refused, flags, words):
    assert re.search(words, refused(write_cube(tmp_path), *flags))


def test_a_cube_of_windows_is_not_taken_for_a_continuous_stream(tmp_path, refused):
    description = write_cube(tmp_path, input={"path": "cube.npy", "gated": False})
    assert re.search("64 receive windows.*gated = false.*remove", refused(description))


def test_a_pipe_that_closes_too_soon_is_refused(tmp_path, refused):
    description = write_description(tmp_path, input={"path": os.devnull, "format": "sc16"})
    assert "ended before CPI 0 was whole" in refused(description)


@pytest.mark.skipif(not gpuradar.why_not_cuda(), reason="there is a CUDA device")
def test_cuda_without_a_device_is_refused_and_auto_says_what_it_took(tmp_path, refused, capfd):
    description = write_cube(tmp_path)
    assert gpuradar.why_not_cuda() in refused(description, backend="cuda")
    assert run_program(description, backend="auto").summary["backend"] == "cpu"
    assert f"Running on the CPU: {gpuradar.why_not_cuda()}" in capfd.readouterr().out


def test_rings_that_fit_one_by_one_but_not_together_are_refused(tmp_path, refused):
    # The source is empty, so that no page would be touched even if the run were let through.
    there, lanes = memory.host_memory(), 32
    pulses = min(there // lanes // 2**23, 4096)
    sizes = {"prf": 1, "pulses_per_cpi": pulses, "samples_per_pulse": 2**20}
    source = {"path": os.devnull, "format": "fc32"}
    description = write_description(tmp_path, radar=sizes, input=source)
    message = refused(description, "--devices", ",".join(["cpu"] * lanes))
    needed = int(re.search(r"about (\d+) MiB of host memory is needed", message)[1])
    assert needed * 2**20 > lanes * 4 * pulses * 2**23 > there
    assert not (tmp_path / "out").exists()


def test_the_memory_that_ring_bytes_asks_for_is_counted(tmp_path, refused, monkeypatch):
    monkeypatch.setattr(memory, "host_memory", lambda: 2**30)
    sizes = {"prf": 1e3, "pulses_per_cpi": 64, "samples_per_pulse": 8192}  # 4 MiB
    description = write_description(tmp_path, radar=sizes, simulation={})
    assert run_program(description, "--check").status == 0
    monkeypatch.setenv("GR_CONF_GPURADAR_RING_BYTES", str(2**29))
    assert "lower ring_bytes" in refused(description, "--check")


def test_results_are_replaced_only_with_force(tmp_path, refused):
    description, out = write_cube(tmp_path), tmp_path / "out"
    first = run_program(description, "--save-maps", "--asterix", "--json-lines").lines()
    own = ("notes.txt", "recording.sigmf-meta", "recording-1.sigmf-data", "truth.csv")
    for name in own:
        (out / name).write_text("kept?")
    before = {path: path.read_bytes() for path in out.iterdir()}
    assert "--force" in refused(description)
    assert "pfa" in refused(write_cube(tmp_path, cfar={"pfa": 2}), "--force")
    assert {path: path.read_bytes() for path in out.iterdir()} == before
    assert run_program(write_cube(tmp_path), "--force").lines() == first
    left = {*own, "detections.csv", "plots.csv", "summary.json"}
    assert {path.name for path in out.iterdir()} == left


def test_force_never_removes_an_input(tmp_path, refused):
    np.save(tmp_path / "maps.npy", CUBE)
    description = write_description(tmp_path, input={"path": "maps.npy"})
    assert "would replace the input" in refused(description, "--force", "--save-maps", out=tmp_path)
    assert np.array_equal(np.load(tmp_path / "maps.npy"), CUBE)


def test_a_live_recording_survives_its_replay_into_its_own_folder(tmp_path):
    for channel in range(2):
        write_sigmf(tmp_path / f"recording-{channel}", STREAMS[channel])
    description = write_description(tmp_path, input={"path": "recording-0.sigmf-data"})
    assert run_program(description, "--force", out=tmp_path).status == 0
    assert len(list(tmp_path.glob("recording-?.sigmf-*"))) == 4


def test_a_file_in_the_way_of_the_result_folder_is_named(tmp_path, refused):
    description = write_cube(tmp_path)
    assert f"--out {description} can't be used" in refused(description, out=description)


@pytest.mark.parametrize("text", ["{", "[]", '{"cpis": 4}', '{"description": {"radar": 1}}'])
def test_json_that_is_no_summary_is_refused(tmp_path, refused, text):
    (tmp_path / "summary.json").write_text(text)
    assert "summary.json: " in refused(tmp_path / "summary.json")
