# SPDX-License-Identifier: GPL-3.0-or-later
"""What UHD's source says that real USRPs do, acted out by the mock device."""

import json

import numpy as np
import pytest
from formats import table, tomllib
from gnuradio import gpuradar
from mock_radar import (
    CELL_M,
    CPI_SAMPLES,
    DELAY,
    RATE,
    assert_replay_is_the_same,
    assert_true_targets,
    calibrated,
    describe,
    process,
    scene,
)

NO_DELAY = {"delay": 0}
STILL = NO_DELAY | {"ranges": 3000, "range_rates": 0, "echoes_db": -40}
OFF_STEP = 2.4003e9  # 5.2 kHz from the nearest that the mock's synthesiser has


def at_carrier(hertz, radar=None, **usrp):
    return {
        "radar": {"carrier_frequency": hertz} | (radar or {}),
        "usrp": {"tx_frequency": hertz} | usrp,
    }


@pytest.mark.parametrize("model", ["x310", "b210"])
def test_a_short_pulse_leaves_the_transmit_filters_whole(tmp_path, model):
    waveform = {"duration": 3e-6}
    process(describe(tmp_path, STILL | {"model": model}, waveform=waveform))
    plots = table(tmp_path / "live/plots.csv")
    assert plots["range_m"] == pytest.approx([3000] * 6, abs=CELL_M / 10)
    # 15 samples and 32 pulses, at 0.7 of full scale, 20 dB over the noise; two Hamming windows.
    assert plots["snr_db"] == pytest.approx([10 * np.log10(15 * 32 * 49) - 3] * 6, abs=2.5)


def test_a_pulse_that_leaves_no_room_for_the_filters_goes_out_in_one_stream(tmp_path):
    radar = {"prf": 62_500, "samples_per_pulse": 80, "window_delay": 0, "pulses_per_cpi": 64}
    mock = STILL | {"ranges": 900, "leakage_db": -200}
    _, summary = process(describe(tmp_path, mock, radar=radar, waveform={"duration": 4e-6}))
    assert (summary["cpis"], summary["radio"]["warnings"]) == (6, [])
    plots = table(tmp_path / "live/plots.csv")
    assert plots["range_m"] == pytest.approx([900] * 6, abs=CELL_M / 10)


def test_a_synthesisers_remainder_adds_no_doppler_and_the_carrier_is_the_one_reached(tmp_path):
    description = calibrated(tmp_path, **at_carrier(OFF_STEP, {"channels": 2}, record=True))
    _, summary = process(description)
    assert_true_targets(tmp_path / "live", channels=2)
    reached = round(OFF_STEP * 4095 / 50e6) * 50e6 / 4095
    assert summary["description"]["radar"]["carrier_frequency"] == pytest.approx(reached, abs=0.01)
    stored = json.loads((tmp_path / "live/recording.sigmf-meta").read_text())
    assert stored["captures"][0]["core:frequency"] == pytest.approx(reached, abs=0.01)
    assert_replay_is_the_same(description)


def test_a_synthesiser_too_coarse_for_the_carrier_is_helped_out_in_one_stream(tmp_path):
    mock = NO_DELAY | {"synthesiser_step": 1e6}
    _, summary = process(describe(tmp_path, mock, **at_carrier(OFF_STEP + 3e3)))
    assert_true_targets(tmp_path / "live")
    assert summary["description"]["radar"]["carrier_frequency"] == OFF_STEP + 3e3


def test_a_b210_runs_two_receivers_though_its_clock_changes_for_them(tmp_path, backend):
    """Its count of 3 s at 32 MHz reads 2.4 s at the 40 MHz of one channel, and 4.8 s at 20."""
    mock = {"model": "b210", "uptime": 3} | scene(start_delay=5.3)
    description = calibrated(tmp_path, mock, radar={"channels": 2}, usrp={"record": True})
    _, summary = process(description, "--backend", backend)
    assert (summary["cpis"], summary["radio"]["warnings"]) == (6, [])
    assert_true_targets(tmp_path / "live", channels=2)
    assert_replay_is_the_same(description, "--backend", backend)


def test_a_b210_is_calibrated_on_both_channels(tmp_path):
    calibrated(tmp_path, radar={"channels": 2}, loopback={"model": "b210", "uptime": 3})
    found = tomllib.loads((tmp_path / "calibration.toml").read_text())
    assert found["delay"] * RATE == pytest.approx(DELAY, abs=0.01)
    assert found["phases_deg"] == pytest.approx([0, 75], abs=0.2)


@pytest.mark.parametrize("mode", ["bursts", "continuous"])
def test_ranges_and_speeds_hold_when_the_stream_restarts_between_samples(tmp_path, mode, backend):
    """The receiver's digital oscillator restarts too, which no CPI may span."""
    mock = NO_DELAY | {"overflows": 12, "overflow_spacing": 3 * CPI_SAMPLES}
    usrp = {"cpis": 60, "record": True, "tx_mode": mode}
    description = describe(tmp_path, mock, usrp=usrp)
    _, summary = process(description, "--backend", backend)
    assert summary["gaps"] == 12
    assert_true_targets(tmp_path / "live")
    assert_replay_is_the_same(description, "--backend", backend)


def test_a_rate_that_differs_in_its_eighth_digit_does_not_drift(tmp_path):
    """The run is long enough for 9e-8 of it to be half a sample."""
    mock = STILL | {"clock_error": 9e-8, "ranges": 30_000, "overflows": 1, "overflow_spacing": 4e6}
    radar = {"sample_rate": 1e6, "prf": 20, "pulses_per_cpi": 4, "window_delay": 100e-6}
    changes = {"waveform": {"duration": 40e-6, "bandwidth": 0.8e6}, "usrp": {"cpis": 28}}
    _, summary = process(describe(tmp_path, mock, radar=radar, **changes))
    assert summary["radio"]["sample_rate"] == pytest.approx(1e6 + 0.09, abs=1e-6)
    plots = table(tmp_path / "live/plots.csv")
    assert plots["cpi"][-1] == 27
    assert plots["range_m"] == pytest.approx([30_000] * summary["cpis"], abs=150 / 10)


@pytest.mark.parametrize(
    "sources",
    [
        {"clock_source": ["internal", "mimo"], "time_source": ["none", "mimo"]},
        {"clock_source": "external", "time_source": "external"},
    ],
    ids=["mimo cable", "shared reference"],
)
def test_two_boards_start_together(tmp_path, sources):
    mock = NO_DELAY | {"boards": 2, "pps": int(sources["time_source"] == "external")}
    _, summary = process(describe(tmp_path, mock, radar={"channels": 3}, usrp=sources))
    assert_true_targets(tmp_path / "live", channels=3)
    assert gpuradar.load_description(summary["description"]).usrp.time_source is not None


@pytest.mark.parametrize(
    ("mock", "changes", "words"),
    [
        (
            {"model": "b210"},
            {"radar": {"channels": 2, "sample_rate": 40e6}},
            "master clock is too fast for two channels",
        ),
        ({"unlocked": "ref0"}, {"usrp": {"clock_source": "external"}}, "board 0 didn't lock"),
        (
            {"unlocked": "mimo1", "boards": 2},
            {"usrp": {"clock_source": ["internal", "mimo"], "time_source": ["none", "mimo"]}},
            'board 1 didn\'t lock to its "mimo" clock',
        ),
        ({"unlocked": "rx1"}, {"radar": {"channels": 2}}, "receiver's oscillator on port 1"),
        ({"unlocked": "tx0"}, {}, "transmitter's oscillator on port 0"),
        ({}, {"usrp": {"clock_source": ["internal", "mimo"]}}, "each of the radio's 1 boards"),
        ({"clock_error": 2e-7}, {}, "such as 5000001"),
    ],
)
def test_a_radio_that_refuses_or_does_not_lock_is_named(tmp_path, mock, changes, words):
    changes = changes | {"usrp": changes.get("usrp", {}) | {"timeout": 0.2}}
    said, summary = process(describe(tmp_path, mock, **changes), status=2)
    assert words in said
    assert (summary, "Traceback" in said) == (None, False)
