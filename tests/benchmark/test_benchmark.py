# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_benchmark.py's output and checks. Nothing here depends on how fast it runs."""

import json
import math
from contextlib import nullcontext
from dataclasses import replace

import pytest
from gnuradio import gpuradar
from gnuradio.gpuradar.benchmark import matx, timing
from gnuradio.gpuradar.benchmark.main import main
from gnuradio.gpuradar.benchmark.workloads import ALL_BEAMS, FMCW
from harness import program

TARGETS = [(channel, *place) for channel in range(3) for place in ALL_BEAMS.targets]


def test_each_measurement_is_in_the_table_and_in_the_json(tmp_path):
    flags = ("--backend", "cpu", "--no-peers", "--seconds", 0.01)
    done = program("radar_benchmark.py", "cpu", "latency", *flags, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    record = json.loads((tmp_path / "benchmark.json").read_text())
    assert (record["format_version"], record["on"]) == (1, "the CPU")
    assert record["version"] == gpuradar.__version__
    units = {(row["group"], row["unit"]) for row in record["rows"]}
    assert units == {("cpu", "Msample/s"), ("latency", "µs"), ("latency", "cores")}
    table = [" ".join(line.split()) for line in done.stdout.splitlines()]
    for row in record["rows"]:
        assert 0 < row["value"] < math.inf
        assert {row["group"], f"{row['name']} {row['value']:.2f} {row['unit']}"} <= set(table)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["warp"], "warp isn't a group; choose from ceilings"),
        (["--seconds", "0"], "--seconds is 0.0, but must be above 0"),
        (["--seconds", "nan"], "--seconds is nan"),
        (["--seconds", "soon"], "--seconds"),
        (["--backend", "opencl"], "--backend"),
        (["--backend", "cuda", "--device", "99"], "CUDA device 99 can't be used"),
        (["--json", "absent/rates.json"], "--json is absent/rates.json"),
        (["--fast"], "--fast"),
    ],
)
def test_a_bad_flag_is_exit_2_and_one_message(tmp_path, monkeypatch, capsys, flags, words):
    monkeypatch.chdir(tmp_path)
    assert main(["--backend", "cpu", *flags, "memory"]) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert words in message
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("found", "words"),
    [
        ([], "missed 6 of 6"),
        (TARGETS[:-1], "missed 1 of 6"),
        ([(channel, row, cell + 1) for channel, row, cell in TARGETS], "missed 6 of 6"),
        ([(channel, -row, cell) for channel, row, cell in TARGETS], "missed 6 of 6"),
        (TARGETS + [(0, 0, cell) for cell in range(900)], "missed 0 of 6 .* detected 906 cells"),
    ],
)
def test_a_chain_that_detects_wrongly_is_refused(found, words):
    ALL_BEAMS.check("a peer", [*TARGETS, (0, 0, 0)])
    with pytest.raises(RuntimeError, match=f"a peer is wrong on .*{words}"):
        ALL_BEAMS.check("a peer", found)


@pytest.mark.parametrize(("pulses", "words"), [(128, None), (64, "wide needs"), ("", "wide needs")])
def test_matx_is_timed_only_on_the_wide_workload(tmp_path, pulses, words):
    said = f"Iterations: 101\nnumChannels: 16\nnumPulses: {pulses}\nnumNumSamples: 9000\n"
    said += "waveformLength: 1000\nPipeline finished in 250.00ms, rate: 1 pulses/channel/sec"
    (example := tmp_path / "example").write_text(f"#!/bin/sh\necho '{said}'")
    example.chmod(0o755)
    with pytest.raises(RuntimeError, match=words) if words else nullcontext():
        assert matx.seconds_for_cpi(example, 0) == 2.5e-3


def test_the_fmcw_workload_and_a_described_one_find_their_targets():
    small = replace(FMCW, channels=2, searched=2, samples=64, pulses=32, bins=32, distinct=1)
    assert timing.resident_time(small, 0.01, backend="cpu") > 0
    small = replace(ALL_BEAMS, samples=256, pulses=32, bins=32, distinct=1)
    assert timing.described_time(small, 0.01, backend="cpu") > 0
