# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_calibrate.py on the mock device, and the file that it writes."""

from dataclasses import replace

import numpy as np
import pytest
from formats import tomllib
from gnuradio import gpuradar
from gnuradio.gpuradar.radio.calibration import Calibration
from mock_radar import CARRIER, GAINS_DB, PHASES_DEG, RATE, calibrate, describe

RADAR = {"calibration": "calibration.toml", "channels": 3}
STORED = Calibration(
    sample_rate=RATE,
    carrier_frequency=CARRIER,
    delay=2e-6,
    gains_db=(0.0, 1.0, 2.0),
    phases_deg=(0.0, 10.0, 20.0),
)


@pytest.mark.parametrize("delay", [0.2, 37.5, 211.83])
def test_the_delay_and_each_gain_and_phase_are_found(tmp_path, delay):
    mock = {"delay": delay, "echoes_db": [-200] * 2, "overflows": 1, "overflow_spacing": 20000}
    done = calibrate(describe(tmp_path, mock, radar=RADAR), "--cable-delay", 10e-9)
    assert done.returncode == 0, done.stderr
    found = tomllib.loads((tmp_path / "calibration.toml").read_text())
    print(done.stdout)
    assert (found["delay"] + 10e-9) * RATE == pytest.approx(delay, abs=0.01)
    assert found["gains_db"] == pytest.approx(GAINS_DB, abs=0.02)
    assert found["phases_deg"] == pytest.approx(np.subtract(PHASES_DEG, PHASES_DEG[0]), abs=0.2)


@pytest.mark.parametrize(
    ("mock", "usrp", "status", "words"),
    [
        ({"leakage_db": -200, "echoes_db": [-200] * 2}, {}, 1, "channel 0 has no pulse"),
        ({"gains_db": [0, 30]}, {}, 1, "channel 1 clips"),
        ({"delay": 470}, {}, 1, "calibrate at a lower PRF"),
        ({}, {"transmit": False}, 2, "has to transmit"),
    ],
)
def test_a_bad_loopback_leaves_the_earlier_calibration(tmp_path, mock, usrp, status, words):
    (tmp_path / "calibration.toml").write_text("earlier")
    done = calibrate(describe(tmp_path, mock, radar=RADAR, usrp=usrp))
    assert (done.returncode, words in done.stderr) == (status, True), done.stderr
    assert (tmp_path / "calibration.toml").read_text() == "earlier"


def test_the_description_takes_the_delay_off_the_range_axis(tmp_path):
    STORED.save(tmp_path / "calibration.toml")
    radar = gpuradar.Radar(describe(tmp_path, radar=RADAR))
    assert radar.calibration == STORED
    assert radar.pulses.range_start == pytest.approx(gpuradar.speed_of_light / 2 * 14e-6)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"sample_rate": 1e7}, "made with sample_rate = 10000000, but the radar has 5000000"),
        ({"carrier_frequency": 2.41e9}, "made with carrier_frequency = 2410000000"),
        ({"gains_db": (0,), "phases_deg": (0,)}, "made with channels = 1"),
        ({"gains_db": (0,)}, "as many phases_deg as gains_db"),
    ],
)
def test_a_calibration_of_another_radar_is_refused(tmp_path, change, words):
    replace(STORED, **change).save(tmp_path / "calibration.toml")
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.Radar(describe(tmp_path, radar=RADAR))


@pytest.mark.parametrize(
    ("text", "words"), [(None, "make it with radar_calibrate"), ("format_version = 2", "upgrade")]
)
def test_a_missing_or_newer_file_is_refused(tmp_path, text, words):
    if text:
        (tmp_path / "calibration.toml").write_text(text)
    with pytest.raises(gpuradar.InputError, match=rf"calibration\.toml: .*{words}"):
        gpuradar.Radar(describe(tmp_path, radar=RADAR))
