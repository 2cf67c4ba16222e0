# SPDX-License-Identifier: GPL-3.0-or-later
"""A short-range radar's false alarms and lanes, for the tests of its settings."""

import numpy as np
import pytest
from counting import SAMPLED, assert_design_rate
from gnuradio import gpuradar
from gnuradio.gpuradar.pipeline import check


def assert_true_rate(results, rows, cells, pfa, label=""):
    """`rows` and `cells` are the Doppler bins and range cells that are counted."""
    found = results.detections
    inside = np.isin(found["doppler_bin"], rows) & np.isin(found["range_cell"], cells)
    counts = (found["cpi"][inside] == np.c_[results.maps_cpi]).sum(axis=1)
    assert_design_rate(counts, pfa * len(rows) * len(cells) * len(counts), SAMPLED, label=label)


def assert_lanes_agree(described, backend, split="cpi"):
    one = gpuradar.process(described, backend=backend)
    lanes = [0 if backend == "cuda" else "cpu"] * 3
    several = gpuradar.process(described, devices=lanes, split=split)
    where = ["cpi", "channel", "doppler_bin", "range_cell"]
    assert len(one.detections) > 0
    assert one.detections[where].tolist() == several.detections[where].tolist()
    assert several.plots["range_m"] == pytest.approx(one.plots["range_m"], abs=0.01)
    for key in ("cpis", "cells_tested"):
        assert one.summary[key] == several.summary[key]


def checked(described):
    """What --check prints."""
    return check.implications(gpuradar.Radar(described), gpuradar.choose_lanes("cpu"), "cpi")
