# SPDX-License-Identifier: GPL-3.0-or-later
"""A target in front of the TI radar of sensor_files.py, as a DCA1000 records it."""

import numpy as np
from beat_scene import CARRIER, HALF_WAVE, RATE, Point, Sensor, line
from sensor_files import capture_words, cfg_lines, write

CHIRPS, SAMPLES, FRAME_S, PACKET = 16, 64, 0.05, 1456
TARGET = Point(7.0, 2.5, 1.0, 20.0)  # its beat is over half the sample rate
SLOPE_MHZ_US = 62.5


def codes(frames=3, receivers=4, transmitters=2):
    """[receiver, chirp, sample, I and Q], with the transmitters' chirps in turn."""
    sensor = Sensor(
        SAMPLES,
        CHIRPS,
        prf=1e4 / transmitters,
        receivers=line(receivers),
        transmitters=line(transmitters, 4 * HALF_WAVE),
    )
    x = sensor.beats([TARGET], frames).reshape(transmitters, receivers, -1, SAMPLES)
    x = x.transpose(1, 2, 0, 3).reshape(receivers, -1, SAMPLES)
    return np.round(50 * np.stack([x.real, x.imag], axis=-1)).astype("<i2")


def cfg(folder, lanes=2, swap=0, **changes):
    start = CARRIER / 1e9 - 0.5 - SLOPE_MHZ_US * 4e-3
    commands = {
        "adcbufCfg": f"-1 0 {swap} 1 1" if lanes == 2 else f"0 {swap} 0 1",
        "profileCfg": f"0 {start} 75 4 25 0 0 {SLOPE_MHZ_US} 1 {SAMPLES} {RATE / 1e3:g} 0 0 30",
        "frameCfg": f"0 1 {CHIRPS} 0 {FRAME_S * 1e3:g} 1 0",
    }
    return write(folder / "profile.cfg", cfg_lines(**commands | changes))


def capture(lanes=2, frames=3):
    return bytearray(capture_words(codes(frames), f"dca1000_{lanes}lane").tobytes())
