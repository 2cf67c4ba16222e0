# SPDX-License-Identifier: GPL-3.0-or-later
import numpy as np
import pytest
from formats import tomllib
from gnuradio import gpuradar
from gnuradio.gpuradar.reports import CLUTTER_MAP
from harness import ROOT, program
from scenes import errors, outcome_of

DEMO = tomllib.loads((ROOT / "python" / "gpuradar" / "demo.toml").read_text())


def test_the_demo_is_the_full_search_radar():
    radar = gpuradar.Radar(DEMO)
    maps = radar.layouts["mtd"]
    assert (radar.pulses.type, maps.channels, maps.rows, maps.cells) == ("int16", 3, 128, 940)


def test_each_target_has_one_plot_in_every_cpi_and_there_is_no_other(backend):
    outcome = outcome_of(DEMO, backend)
    most = {"range_m": 4, "range_rate_mps": 0.4, "azimuth_deg": 0.6, "elevation_deg": 0.6}
    for field, limit in most.items():
        assert np.abs(errors(outcome, field, bins=128)).max() < limit, field
    slow = np.abs(outcome.plots["range_rate_mps"]) < 1
    assert slow.any() and list(outcome.plots["detector"] == CLUTTER_MAP) == list(slow)


def test_the_program_prints_each_true_target_beside_its_plot(tmp_path):
    ran = program("radar_flowgraph.py", "--out", tmp_path, "--backend", "cpu", "--no-picture")
    assert ran.returncode == 0, ran.stderr
    rows = [line.split() for line in ran.stdout.splitlines()]
    true = [float(row[3]) for row in rows if row[:1] == ["target"]]
    plotted = [float(row[1]) for row in rows if row[:1] == ["plot"]]
    assert len(true) == 4 and plotted == pytest.approx(true, abs=4)
    assert "Other plots in this CPI: 0" in ran.stdout
