# SPDX-License-Identifier: GPL-3.0-or-later
"""One TI radar, written in each of the vendor's three formats."""

import json

import numpy as np
import pytest
from gnuradio.gpuradar import sensors
from gnuradio.gpuradar.support.errors import InputError

LIGHT = 299_792_458
# Sampled from 77.2 to 78.2 GHz, by two transmitters that take 100 µs each.
RADAR = {
    "mode": "fmcw",
    "sample_rate": 8e6,
    "start_frequency": 77.2e9,
    "prf": 5000,
    "pulses_per_cpi": 48,
    "samples_per_pulse": 200,
    "channels": 8,
    "frame_period": 0.05,
}
WAVEFORM = {"duration": 25e-6, "bandwidth": 1e9}
HALF_WAVE = LIGHT / 77.7e9 / 2

COMMANDS = {
    "sensorStop": "",
    "flushCfg": "",
    "dfeDataOutputMode": "1",
    "channelCfg": "15 5 0",
    "adcCfg": "2 1",
    "adcbufCfg": "-1 0 1 1 1",
    "profileCfg": "0 77 65 5 35 0 0 40 1 200 8000 0 0 30",
    "chirpCfg": ["0 0 0 0 0 0 0 1", "1 1 0 0 0 0 0 4"],
    "frameCfg": "0 1 48 0 50 1 0",
}
CALLS = {
    "select_capture_device": "DCA1000",
    "select_chip_version": "AR1642",
    "ChannelConfig": "5,15",
    "AdcOutConfig": "2,1",
    "DataFmtConfig": "15,2,1,1,1",
    "DataPathConfig": "1,1,0,2",
    "LaneConfig": "3",
    "LvdsLaneConfig": "0,1",
    "ProfileConfig": "0,1435384036,6500,500,3500,0,0,829,0,200,8000,0,0,30",
    "ChirpConfig": ["0,0,0,0,0,0,0,1", "1,1,0,0,0,0,0,4"],
    "FrameConfig": "0,1,9,48,10000000,0,400",
    "AdvancedFrameConfig": "1,0,0,0,2,48,10000000,0,1,1,10000000" + ",0" * 43,
}


def _pairs(table):
    """A value is one command's fields, a list for several commands, or None for none."""
    for name, value in table.items():
        for fields in [value] if isinstance(value, str) else value or []:
            yield name, fields


def cfg_lines(**changes):
    return [f"{name} {fields}".strip() for name, fields in _pairs(COMMANDS | changes)]


def log_lines(**changes):
    return [f"01-Feb-2025 08:00:00: API:{n},{fields},0," for n, fields in _pairs(CALLS | changes)]


def chirps(*masks):
    """The changes to `cfg_lines` for a loop of these TX masks."""
    return {
        "chirpCfg": [f"{n} {n} 0 0 0 0 0 {mask}" for n, mask in enumerate(masks)],
        "frameCfg": f"0 {len(masks) - 1} 48 0 50 1 0",
    }


def studio_settings():
    steady = ("startFreqVar_MHz", "freqSlopeVar_KHz_usec", "idleTimeVar_usec")
    chirp = dict.fromkeys((*steady, "adcStartTimeVar_usec", "profileId"), 0)
    profile = {
        "profileId": 0,
        "startFreqConst_GHz": 77.0,
        "idleTimeConst_usec": 65.0,
        "adcStartTimeConst_usec": 5.0,
        "rampEndTime_usec": 35.0,
        "txPhaseShifter": "0x0",
        "freqSlopeConst_MHz_usec": 40.0,
        "numAdcSamples": 200,
        "digOutSampleRate": 8000.0,
    }
    span = {"chirpStartIdx": 0, "chirpEndIdx": 1}
    radio = {
        "waveformType": "legacyFrameChirp",
        "rlChanCfg_t": {"rxChannelEn": "0xF", "txChannelEn": "0x5", "cascading": 0},
        "rlAdcOutCfg_t": {"fmt": {"b2AdcBits": 2, "b2AdcOutFmt": 1}},
        "rlProfiles": [{"rlProfileCfg_t": profile}],
        "rlChirps": [
            {"rlChirpCfg_t": chirp | dict.fromkeys(span, n) | {"txEnable": mask}}
            for n, mask in ((1, "0x4"), (0, "0x1"))
        ],
        "rlFrameCfg_t": span | {"numLoops": 48, "framePeriodicity_msec": 50.0},
    }
    capture = {
        "rlDevDataFmtCfg_t": {"iqSwapSel": 1, "chInterleave": 1},
        "rlDevDataPathCfg_t": {"intfSel": 1, "transferFmtPkt0": "0x1", "transferFmtPkt1": "0x0"},
        "rlDevLaneEnable_t": {"laneEn": "0x3"},
    }
    return {"mmWaveDevices": [{"rfConfig": radio, "rawDataCaptureConfig": capture}]}


def capture_words(codes, stored):
    """A file's words, of codes that are [receiver, chirp, sample, I and Q or the real one]."""
    if "2lane" in stored:
        couples = codes.reshape(*codes.shape[:2], -1, 2, codes.shape[-1])
        return np.ravel(couples.transpose(1, 0, 2, 4, 3))
    return np.ravel(codes.transpose((1, 2, 3, 0) if "4lane" in stored else (1, 2, 0, 3)))


def write(path, content):
    """Writes lines, a JSON object or bytes."""
    if isinstance(content, list):
        content = "\n".join(content).encode() + b"\n"
    path.write_bytes(json.dumps(content).encode() if isinstance(content, dict) else content)
    return path


def read(path, content, samples=None):
    return sensors.description_of(write(path, content), samples)


def refusal(path, content):
    """The message, which must start with the file's name."""
    with pytest.raises(InputError) as caught:
        read(path, content)
    assert str(caught.value).startswith(f"{path}: ")
    return str(caught.value)
