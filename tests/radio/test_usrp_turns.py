# SPDX-License-Identifier: GPL-3.0-or-later
"""Waveforms and carriers that take turns, on the mock device."""

import pytest
from formats import tomllib
from mock_radar import CARRIER, assert_true_targets, calibrated, process

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "waveform", [{"bandwidth": [4e6, -4e6], "each": "pulse"}, {"duration": [4e-6, 8e-6]}]
)
def test_the_radio_sends_the_waveforms_that_the_chain_expects(tmp_path, waveform):
    mock = {"overflows": 1, "overflow_spacing": 40_000}
    _, summary = process(calibrated(tmp_path, mock, waveform=waveform, usrp={"cpis": 10}))
    assert 0 < summary["cpis_dropped"] < 4
    assert_true_targets(tmp_path / "live")


@pytest.mark.parametrize("mock", [{}, {"synthesiser_step": 1e6}], ids=["bursts", "continuous"])
def test_carriers_hop_by_timed_commands_each_with_its_calibration(tmp_path, mock):
    carriers = [CARRIER, 2.2004e9, 2.3e9]
    radar, usrp = {"carrier_frequency": carriers}, {"cpis": 9, "record": True}
    description = calibrated(tmp_path, mock, radar, mock, usrp=usrp)
    found = tomllib.loads((tmp_path / "calibration.toml").read_text())
    measured = sorted(each["carrier_frequency"] for each in (found, *found["others"]))
    assert measured == pytest.approx(sorted(carriers), rel=1e-5)
    _, summary = process(description)
    assert summary["cpis"] == 9
    assert summary["description"]["radar"]["carrier_frequency"] == pytest.approx(carriers, rel=1e-5)
    assert_true_targets(tmp_path / "live")
    process(description, "--input", tmp_path / "live/recording.sigmf-meta", name="replay")
    assert_true_targets(tmp_path / "replay")
