# SPDX-License-Identifier: GPL-3.0-or-later
"""Infineon's config.json gives the radar, and the receivers' places on a BGT60TR13C."""

import pytest
from sensor_files import read, refusal, write

SHAPE = {
    "start_frequency_Hz": 59_000_000_000,
    "end_frequency_Hz": 61_000_000_000,
    "sample_rate_Hz": 1_000_000,
    "num_samples_per_chirp": 128,
    "num_chirps_per_frame": 16,
    "chirp_repetition_time_s": 0.0005,
    "frame_repetition_time_s": 0.2,
    "rx_antennas": [1, 2, 3],
    "tx_antennas": [1],
    "mimo_mode": "off",
}


@pytest.fixture
def config(tmp_path):
    return tmp_path / "config.json"


def shaped(**changes):
    return {"device_config": {"fmcw_single_shape": SHAPE | changes}}


def test_the_tables_state_the_sweep_and_the_axes(config):
    tables = read(config, shaped())
    assert tables["radar"] == {
        "mode": "fmcw",
        "sample_rate": 1e6,
        "start_frequency": 59e9,
        "prf": 2000,
        "pulses_per_cpi": 16,
        "samples_per_pulse": 128,
        "channels": 3,
        "frame_period": 0.2,
    }
    assert tables["waveform"] == {"duration": 128e-6, "bandwidth": 2e9}
    assert tables["input"] == {"axes": ["frame", "channel", "pulse", "sample"]}
    assert tables["array"]["receivers"] == [[-2.5e-3, 0], [0, -2.5e-3], [0, 0]]


def test_only_the_enabled_receivers_of_a_known_sensor_are_placed(config):
    assert read(config, shaped(rx_antennas=[3, 1]))["array"]["receivers"] == [[-2.5e-3, 0], [0, 0]]
    assert "array" not in read(config, shaped(rx_antennas=[2]))
    write(config.with_name("meta.json"), {"description": "BGT60ATR24C FMCW Radar Sensor"})
    assert "array" not in read(config, shaped())


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (shaped(mimo_mode="tdm"), "several transmitters"),
        (shaped(end_frequency_Hz=59e9), "ends at its start"),
        (shaped(start_frequency_Hz=59), "start_frequency_Hz is 59,"),
        (shaped(rx_antennas=[]), "rx_antennas has 0 entries"),
        (shaped(num_samples_per_chirp=1024), "longer than its chirp_repetition_time_s"),
        (shaped(frame_repetition_time_s=0.001), "its chirps take 8 ms"),
        ({"device_config": {"fmcw_scene": {}}}, "fmcw_scene"),
        ({"device_config": {"doppler": {}}}, "has doppler, and not one shape"),
    ],
)
def test_a_refusal_names_the_key(config, content, words):
    assert words in refusal(config, content)
