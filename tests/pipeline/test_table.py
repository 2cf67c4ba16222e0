# SPDX-License-Identifier: GPL-3.0-or-later
"""One row of the table is all that the program needs of a stage, and shapes need no engine."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from gnuradio import gpuradar
from gnuradio.gpuradar import companion
from gnuradio.gpuradar.pipeline import check, planning
from harness import ROOT, program
from small_recording import CUBE, Outcome, described, run_program, write_cube

# A stage that a stock block of ours can stand in for: a canceller of one tap is a gain.
GAIN = """
from dataclasses import dataclass
from functools import partial
from typing import Annotated
from .. import gpuradar_python as blocks
from ..keys.reader import Section
from ..keys.values import Number
from .stage import Stage

@dataclass(frozen=True, kw_only=True)
class TrialGain(Section):
    factor: Annotated[float, Number(0, 10)] = 1.0

ROW = Stage(
    "trial_gain",
    TrialGain,
    lambda radar, pulses: partial(blocks.mti, pulses, taps=[radar.description.trial_gain.factor]),
    lines=lambda radar, _: {"Gain": f"{radar.description.trial_gain.factor:g} times"},
)
STAGES = (STAGES[0], ROW, *STAGES[1:])
"""
HARDEST = {
    "radar": {"sample_rate": 1e8, "prf": 1000, "pulses_per_cpi": 4096, "samples_per_pulse": 40000},
    "waveform": {"duration": 4e-5, "bandwidth": 5e7},
    "pulse_compression": {"filter": "mismatched", "taps": 16384},
    "cfar": {"kind": "os", "train_range": 1000, "guard_range": 24, "train_doppler": 1024},
}


@pytest.mark.slow
def test_a_new_row_has_its_keys_its_line_and_its_block_on_every_lane(tmp_path, build_folder):
    staged, package = build_folder / "python/gnuradio", tmp_path / "python/gnuradio/gpuradar"
    shutil.copytree(ROOT / "python/gpuradar", package)
    shutil.copy(staged / "__init__.py", package.parent)
    compiled = Path(gpuradar.gpuradar_python.__file__)
    (package / compiled.name).symlink_to(compiled)
    with (package / "stages/table.py").open("a") as table:
        table.write(GAIN)
    description = write_cube(tmp_path, CUBE[0])
    plain = run_program(description, out=tmp_path / "plain").table()
    description.write_text(description.read_text() + "\n[trial_gain]\nfactor = 2\n")

    def run(*flags):
        path = {"PYTHONPATH": f"{tmp_path / 'python'}:{os.environ['PYTHONPATH']}"}
        done = program("radar_flowgraph.py", description, *flags, env=os.environ | path)
        assert done.returncode == 0, done.stderr
        return done.stdout

    assert "2 times" in run("--check", "--backend", "cpu")
    run("--devices", "cpu,cpu", "--split", "range", "--no-picture", "--out", tmp_path / "out")
    doubled = Outcome(0, tmp_path / "out")
    assert doubled.summary["description"]["trial_gain"] == {"factor": 2}
    np.testing.assert_allclose(doubled.table()["power_db"], plain["power_db"] + 6.02, atol=0.02)


def test_check_and_the_editor_make_no_block(monkeypatch):
    monkeypatch.delattr(gpuradar.Radar, "_make")
    radar = companion.LiveRadar(HARDEST)
    said = check.implications(radar, gpuradar.choose_lanes("cpu"), "cpi")
    assert "4096 Doppler bins × 23617 range cells" in said
    ports = companion.ports.receiver(
        {"id": "a", "radar": radar.sketch(), "devices": [], "split": "cpi"}
    )
    assert ports["maps"].vlen == 23617


@pytest.mark.parametrize("mode", ["pulsed", "fmcw"])
def test_each_stages_shape_is_that_of_its_block(mode):
    tables = gpuradar.load_description(companion.DEMO).to_dict()
    if mode == "fmcw":
        tables["radar"]["mode"], tables["waveform"]["duration"] = mode, 102.4e-6
    else:
        tables["pulse_compression"] = {"filter": "mismatched", "taps": 200}
        tables["mtd"] = {"method": "fir", "clutter_width_mps": 0.5}
    radar = gpuradar.Radar(tables)
    assert len(radar.stages) > 9
    for name in radar.stages:
        made = radar.block(name, radar.input_of(name), backend="cpu").output_layout()
        assert radar.layouts[name].hash() == made.hash()
        for key in ("kind", "type", "ports", "rows", "cells", "item_size", "range_start"):
            assert getattr(radar.shapes[name], key) == getattr(made, key), (name, key)


def test_planning_that_outlasts_the_patience_says_what_it_is(monkeypatch, capfd):
    radar = gpuradar.Radar(described())
    monkeypatch.setattr(planning.threading.Timer, "start", lambda timer: timer.function())
    radar.cfar(radar.input_of("cfar"), backend="cpu")
    assert capfd.readouterr().err == "Planning: solving the CFAR's multipliers\n"
