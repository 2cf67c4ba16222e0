# SPDX-License-Identifier: GPL-3.0-or-later
"""mmWave Studio's log and JSON give what the same radar's .cfg does."""

import numpy as np
import pytest
from gnuradio import gpuradar
from sensor_files import RADAR, cfg_lines, log_lines, read, refusal, studio_settings

START = "01-Feb-2025 08:01:00: API:SensorStart,0,"
FOUR_LANES = {"select_chip_version": "AR1243", "DataFmtConfig": "15,2,1,0,0", "LaneConfig": "15"}


@pytest.fixture
def log(tmp_path):
    return tmp_path / "adc_data_LogFile.txt"


@pytest.fixture
def exported(tmp_path):
    return tmp_path / "radar.mmwave.json"


def test_the_log_is_in_the_devices_steps(log):
    tables = read(log, [*log_lines(), START])
    assert tables["radar"] == pytest.approx(RADAR, rel=1e-5)
    assert tables["waveform"]["bandwidth"] == pytest.approx(829 * 48.2798e3 * 25, rel=1e-5)
    assert tables["input"] == {"format": "dca1000_2lane", "swap_iq": True}


def test_the_last_run_counts_and_not_what_came_before_or_after_or_failed(log):
    other = log_lines(**FOUR_LANES, FrameConfig="0,0,9,16,4000000,0,400", AdvancedFrameConfig=None)
    failed = "01-Feb-2025 08:00:30: API:FrameConfig,0,1,9,255,100,0,400,-1,"
    lines = [*other, START, *log_lines(), failed, START, *other]
    assert read(log, lines) == read(log, log_lines())


@pytest.mark.parametrize(
    ("chip", "start", "slope_step"), [("IWR6843", 60e9, 36.2098e3), ("AR1642", 80e9, 48.2798e3)]
)
def test_the_device_tells_60_ghz_from_80(log, chip, start, slope_step):
    profile = "0,1491308089,6500,0,3500,0,0,400,0,200,8000,0,0,30"
    tables = read(log, log_lines(select_chip_version=chip, ProfileConfig=profile))
    assert tables["radar"]["start_frequency"] == pytest.approx(start)
    assert tables["waveform"]["bandwidth"] == pytest.approx(400 * slope_step * 25, rel=1e-5)
    unnamed = log_lines(select_chip_version=None, ProfileConfig=profile)
    assert "60 or 77 GHz" in refusal(log, unnamed)


def test_unused_lanes_of_four_are_named(log):
    some = FOUR_LANES | {"ChannelConfig": "5,5", "LaneConfig": "5"}
    tables = read(log, log_lines(**some))
    assert tables["input"] == {"format": "dca1000_4lane", "swap_iq": False, "lanes": [0, 2]}
    assert tables["radar"]["channels"] == 4
    assert "a lane for each receiver" in refusal(log, log_lines(**some | {"LaneConfig": "15"}))


@pytest.mark.parametrize(
    ("call", "fields", "words"),
    [
        ("AdvancedFrameConfig", "2,0,0,0,2,48,10000000,0,1,1", "sub-frames"),
        ("AdvancedFrameConfig", "1,0,0,0,2,48,10000000,0,4,1", "bursts"),
        ("select_capture_device", "TDA2XX", "cascade"),
        ("select_capture_device", "TSW1400", "TSW1400"),
        ("update_device_map", "15", "cascade"),
        ("BpmChirpConfig", "1,1,48", "BPM"),
        ("ContStreamConfig", "1435384036,9000", "continuous mode"),
        ("DataPathConfig", "1,54,0,2", "quality data"),
        ("LvdsLaneConfig", "0,5", "CRC"),
        ("FrameConfig", "0,1,9", "has 3 fields"),
    ],
)
def test_a_logs_refusal_names_the_line_and_the_cause(log, call, fields, words):
    lines = log_lines(**{call: fields})
    line = max(n for n, text in enumerate(lines, 1) if f"API:{call}," in text)
    message = refusal(log, lines)
    assert f"line {line}: {call} " in message and words in message


def test_the_json_gives_the_same_as_the_cfg(exported, tmp_path):
    tables = read(exported, studio_settings())
    assert tables == read(tmp_path / "radar.cfg", cfg_lines())
    assert np.shape(tables["array"]["transmitters"]) == (2, 2)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"waveformType": "advancedFrameChirp"}, "waveformType asks for advanced frames"),
        ({"waveformType": "continuousWave"}, "continuous mode"),
        ({"rlBpmChirps": [{"rlBpmChirpCfg_t": {"constBpmVal": "0x30"}}]}, "BPM"),
        ({"rlRfPhaseShiftCfgs": [{"rlRfPhaseShiftCfg_t": {"tx1PhaseShift": 90}}]}, "DDM"),
        ({"rlDynChirpCfgs": [{}]}, "per-chirp variations"),
        ({"rlFrameCfg_t": {}}, "rlFrameCfg_t chirpStartIdx is missing"),
        ({"rlProfiles": 3}, "rlProfiles is 3, but must be a list"),
        ({"rlChanCfg_t": None}, "must be a JSON object"),
    ],
)
def test_a_jsons_refusal_names_the_key_and_the_cause(exported, changes, words):
    settings = studio_settings()
    settings["mmWaveDevices"][0]["rfConfig"] |= changes
    assert words in refusal(exported, settings)


def test_matlab_writes_a_list_of_one_as_its_object(exported):
    settings = studio_settings()
    (device,) = settings["mmWaveDevices"]
    (device["rfConfig"]["rlProfiles"],) = device["rfConfig"]["rlProfiles"]
    assert read(exported, settings | {"mmWaveDevices": device}) == read(exported, studio_settings())


def test_a_script_is_refused_with_the_file_to_give(tmp_path):
    script = tmp_path / "1843_config.lua"
    script.write_text("ar1.FullReset()")
    with pytest.raises(gpuradar.InputError, match=r"script for mmWave Studio; give the _LogFile"):
        gpuradar.Radar(script)


def test_several_devices_are_a_cascade(exported):
    devices = studio_settings()["mmWaveDevices"] * 4
    assert "a cascade of 4 devices" in refusal(exported, {"mmWaveDevices": devices})
