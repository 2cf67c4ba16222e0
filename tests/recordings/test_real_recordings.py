# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_flowgraph.py gives what was computed in float64 from three real radars' recordings."""

import re

import numpy as np
import pytest
from formats import summary_of, table
from harness import program

DB = 1e-3  # the expected levels have three decimals


def processed(description, backend, out, *flags):
    flags = ("--backend", backend, "--no-picture", "--save-maps", "--out", out, *flags)
    done = program("radar_flowgraph.py", description, *flags)
    assert done.returncode == 0, done.stderr
    summary = summary_of(out)
    assert (summary["backend"], summary["cpis_dropped"]) == (backend, 0)
    detections = table(out / "detections.csv")
    return np.load(out / "maps.npy").astype(float), detections


def test_a_sentinel_1_calibration_chirp_compresses_to_its_peak(recordings, backend, tmp_path):
    maps, detections = processed(recordings / "sentinel1-chirp.toml", backend, tmp_path)
    assert (maps.shape, maps.argmax()) == ((1, 1, 1, 87), 30)
    assert 10 * np.log10(maps[0, 0, 0, 29:31]) == pytest.approx([75.893, 76.743], abs=DB)
    peak = detections[detections["power_db"].argmax()]
    assert (peak["range_cell"], peak["power_db"]) == (30, pytest.approx(76.743, abs=DB))
    assert peak["snr_db"] == pytest.approx(46.24, abs=0.005)


def test_alos_forest_clutter_has_its_level_and_its_largest_cell(recordings, backend, tmp_path):
    maps, _ = processed(recordings / "alos-forest.toml", backend, tmp_path)
    assert maps.shape == (4, 1, 128, 1769)
    assert np.load(tmp_path / "maps_cpi.npy").tolist() == [0, 1, 2, 3]
    assert 10 * np.log10(maps.mean()) == pytest.approx(-15.094, abs=DB)
    assert np.unravel_index(maps.argmax(), maps.shape) == (2, 0, 85, 1694)
    assert 10 * np.log10(maps.max()) == pytest.approx(0.073, abs=DB)


@pytest.mark.parametrize(
    ("multiplier", "value", "rate"), [("exact", 8.567, 1.49e-3), ("textbook", 7.710, 2.49e-3)]
)
def test_alos_forest_clutter_passes_each_multiplier_at_its_rate(
    recordings, backend, tmp_path, multiplier, value, rate
):
    text = (recordings / "alos-forest.toml").read_text()
    description = tmp_path / "radar.toml"
    description.write_text(re.sub(r"\[cfar]", f'[cfar]\nmultiplier = "{multiplier}"', text))
    recording = recordings / "alos-forest.sigmf-meta"
    _, found = processed(description, backend, tmp_path, "--input", recording)
    inner = found[(found["range_cell"] >= 19) & (found["range_cell"] <= 1749)]
    assert len(inner) / (4 * 128 * 1731) == pytest.approx(rate, abs=0.005e-3)
    # Among so many false alarms, the weakest lies just over the threshold.
    assert value - 0.0005 <= 10 ** (inner["snr_db"].min() / 10) < value + 0.005


def test_an_fmcw_frame_shows_its_approaching_object(recordings, backend, tmp_path):
    maps, detections = processed(recordings / "openradar-mover.toml", backend, tmp_path)
    assert maps.shape == (1, 1, 128, 128)
    moving = np.abs(np.arange(128) - 64) > 2  # beyond the main lobe of what stands still
    movers = maps[0, 0] * moving[:, None]
    assert np.unravel_index(movers.argmax(), movers.shape) == (64 + 8, 41)
    assert 10 * np.log10(movers.max()) == pytest.approx(-21.672, abs=DB)
    (mover,) = detections[(detections["range_cell"] == 41) & (detections["doppler_bin"] == 8)]
    assert (mover["range_m"], mover["range_rate_mps"]) == pytest.approx((2.00, -0.66), abs=0.005)
    assert mover["power_db"] == pytest.approx(-21.672, abs=DB)
