# SPDX-License-Identifier: GPL-3.0-or-later
"""A weather radar's power, speed and width at each range, by pulse pairs of its profiles."""

from typing import Any

import numpy as np
from gnuradio import gpuradar
from numpy.typing import NDArray

CARRIER, PRF = 5.6e9, 1200
RAIN = {
    "cnr_db": 25,
    "range_rate_mps": -7,
    "width_mps": 2,
    "min_range_m": 10e3,
    "max_range_m": 30e3,
}
RADAR = {
    "radar": {
        "sample_rate": 1e6,
        "carrier_frequency": CARRIER,
        "prf": PRF,
        "pulses_per_cpi": 64,
        "samples_per_pulse": 400,
    },
    "waveform": {"kind": "rect", "duration": 1e-6},
    "simulation": {"cpis": 8, "clutter": [RAIN]},
}


def moments(profiles: NDArray[Any], noise: float) -> tuple[NDArray[Any], ...]:
    """The SNR in dB, the range rate and the spectrum's width, from [CPI, pulse, cell]."""
    power = (np.mean(abs(profiles) ** 2, axis=(0, 1)) - noise).clip(1e-3 * noise)
    pairs = np.mean(profiles[:, 1:] * profiles[:, :-1].conj(), axis=(0, 1))
    per_radian = gpuradar.speed_of_light / CARRIER * PRF / (4 * np.pi)
    width = per_radian * np.sqrt(2 * np.log(power / abs(pairs)).clip(0))
    return 10 * np.log10(power / noise), -per_radian * np.angle(pairs), width


def main() -> None:
    results = gpuradar.process(RADAR, keep=["profiles"])
    profiles, ranges = results.profiles[:, 0], results.range_m
    noise = np.mean(abs(profiles[..., ranges > 45e3]) ** 2)  # where the sky is clear
    print("range_m,snr_db,range_rate_mps,width_mps")
    for row in zip(ranges, *moments(profiles, noise), strict=True):
        if row[1] > 3:
            print(",".join(f"{value:.2f}" for value in row))


if __name__ == "__main__":
    main()
