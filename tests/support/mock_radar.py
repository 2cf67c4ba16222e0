# SPDX-License-Identifier: GPL-3.0-or-later
"""A radar on the mock UHD device, and its programs. UHD only ever opens "type=mock"."""

import os
from pathlib import Path

import numpy as np
import pytest
from formats import summary_of, table, with_changes, write_toml
from harness import ROOT, program

RATE, CARRIER, PRF, PULSES = 5e6, 2.4e9, 10_000, 32
CPI_SAMPLES = round(PULSES * RATE / PRF)
CELL_M, BIN_MPS = 30.0, 19.5
DELAY = 37.3  # samples
GAINS_DB, PHASES_DEG = [0, -2.5, 1.5], [25, 100, -140]
TARGETS = [(3000.0, 150.0), (7500.0, -240.0)]  # m at the start, m/s
HARDWARE = {"delay": DELAY, "gains_db": GAINS_DB, "phases_deg": PHASES_DEG}
CALIBRATED = {"calibration": "calibration.toml"}


def uhd_environment():
    """Skips the test unless gr-uhd and the mock are there."""
    modules = Path(os.environ.get("GPURADAR_BUILD", ROOT / "build"), "uhd_modules")
    if not any(modules.glob("*mock_uhd*")):
        pytest.skip("the mock UHD device isn't built; it needs libuhd-dev")
    return os.environ | {"UHD_MODULE_PATH": str(modules)}


def address(**settings):
    listed = {key: "/".join(map(str, np.atleast_1d(value))) for key, value in settings.items()}
    return ",".join(["type=mock", *(f"{key}={value}" for key, value in listed.items())])


def scene(start_delay=0.5):
    """The mock's settings for TARGETS. Its clock is at start_delay when pulse 0 goes out."""
    return {
        "ranges": [range_m - rate * start_delay for range_m, rate in TARGETS],
        "range_rates": [rate for _, rate in TARGETS],
        "echoes_db": [-50] * len(TARGETS),
    }


def describe(folder, mock=None, **changes):
    """Writes radar.toml. A change is a section's keys, of which None removes one."""
    sections = {
        "radar": {
            "sample_rate": RATE,
            "carrier_frequency": CARRIER,
            "prf": PRF,
            "pulses_per_cpi": PULSES,
            "samples_per_pulse": 400,
            "window_delay": 16e-6,
        },
        "usrp": {
            "address": address(**HARDWARE | scene() | (mock or {})),
            "cpis": 6,
            "transmit": True,
            "tx_frequency": CARRIER,
            "tx_gain": 10,
        },
        "waveform": {"duration": 8e-6, "bandwidth": 4e6},
        "cfar": {"pfa": 1e-10},
    }
    return write_toml(folder / "radar.toml", with_changes(sections, changes))


def calibrate(description, *flags):
    return program("radar_calibrate.py", description, *flags, env=uhd_environment())


def flags_for(description, name="live"):
    return [description, "--out", description.parent / name, "--no-picture", "--backend", "cpu"]


def process(description, *flags, name="live", status=0):
    """Runs radar_flowgraph.py. Returns all that it said, and its summary."""
    all_flags = (*flags_for(description, name), *flags)
    done = program("radar_flowgraph.py", *all_flags, env=uhd_environment())
    assert done.returncode == status, done.stdout + done.stderr
    folder = description.parent / name
    summary = summary_of(folder) if (folder / "summary.json").exists() else None
    return done.stdout + done.stderr, summary


def target_errors(plots, channels=1):
    """Checks that each CPI has just the targets. Returns the worst errors in m and in m/s."""
    plots = np.sort(plots, order=["cpi", "channel", "range_m"])
    assert set(np.unique(plots["cpi"], return_counts=True)[1]) == {channels * len(TARGETS)}
    plots = plots.reshape(-1, len(TARGETS))
    ranges, rates = np.transpose(TARGETS)
    true_ranges = ranges + rates * (plots["time_s"] + (PULSES - 1) / 2 / PRF)
    return abs(plots["range_m"] - true_ranges).max(), abs(plots["range_rate_mps"] - rates).max()


def calibrated(folder, mock=None, radar=None, loopback=None, **changes):
    """Calibrates on a loopback with no targets, and then describes the radar in the open."""
    radar = CALIBRATED | (radar or {})
    loopback = {"echoes_db": [-200] * 2} | (loopback or {})
    done = calibrate(describe(folder, loopback, radar=radar, **changes))
    assert done.returncode == 0, done.stderr
    return describe(folder, mock, radar=radar, **changes)


def assert_true_targets(folder, channels=1):
    range_error, rate_error = target_errors(table(folder / "plots.csv"), channels)
    print(f"worst errors: {range_error:.2f} m, {rate_error:.2f} m/s")
    assert range_error < CELL_M / 10
    assert rate_error < BIN_MPS / 10


def assert_replay_is_the_same(description, *flags):
    live, replay = description.parent / "live", description.parent / "replay"
    _, summary = process(
        description, *flags, "--input", live / "recording.sigmf-meta", name="replay"
    )
    assert summary["detections"] > 0
    for name in ("detections.csv", "plots.csv"):
        assert (replay / name).read_text() == (live / name).read_text()
    return summary
