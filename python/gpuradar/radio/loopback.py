# SPDX-License-Identifier: GPL-3.0-or-later
"""Measures a calibration from pulses that went straight from the transmitter to the receivers."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gpuradar_python import layout
from .calibration import Calibration

PULSES = 32
LONGEST_DELAY = 16384  # samples
LEAST_SNR_DB = 15.0  # of a compressed pulse; the mean of PULSES of noise stays far below
CLIPPING = 0.99


class LoopbackError(RuntimeError):
    """The loopback gave nothing that can be trusted."""


@dataclass(frozen=True)
class Measurement:
    calibration: Calibration
    delays: list[float]  # each channel's own, in samples, with the cable's
    snrs_db: list[float]  # of one compressed pulse

    def __str__(self) -> str:
        found = self.calibration
        lines = [
            f"Delay: {found.delay * 1e9:.2f} ns, or {found.delay * found.sample_rate:.3f} samples",
            "channel  gain (dB)  phase (°)  SNR (dB)  skew (samples)",
        ]
        skews = [delay - self.delays[0] for delay in self.delays]
        rows = zip(found.gains_db, found.phases_deg, self.snrs_db, skews, strict=True)
        lines += [
            "{:7} {:10.2f} {:10.2f} {:9.1f} {:15.3f}".format(i, *r) for i, r in enumerate(rows)
        ]
        if max(map(abs, skews)) > 0.25:
            lines.append("warning: skew between channels isn't corrected; use cables of one length")
        return "\n".join(lines)


def loopback_pulses(pulses: layout, pulse_duration: float) -> layout:
    """The windows to measure in: they open with the transmission, whatever the radar's do."""
    rate = pulses.sample_rate
    window = min(math.floor(rate / pulses.prf + 1e-9), round(pulse_duration * rate) + LONGEST_DELAY)
    return layout.pulses(
        rate, pulses.prf, PULSES, window, pulses.channels, pulses.carrier_frequency, gated=False
    )


def measure(
    windows: NDArray[Any], replica: NDArray[Any], pulses: layout, cable_delay: float = 0.0
) -> Measurement:
    """`windows` is [channel, pulse, sample]. Pulses are summed in power, so phase may drift."""
    size = 1 << (windows.shape[2] + len(replica)).bit_length()
    matched = np.fft.fft(replica, size).conj()
    delays, snrs_db, echoes = [], [], []
    for channel, samples in enumerate(windows):
        if max(np.abs(samples.real).max(), np.abs(samples.imag).max()) >= CLIPPING:
            raise LoopbackError(f"channel {channel} clips; lower the gains, or add attenuation")
        spectra = np.fft.fft(samples, size) * matched
        lag, snr_db = _strongest(spectra, windows.shape[2] - len(replica), channel)
        delays.append(_refined(spectra, lag))
        snrs_db.append(snr_db)
        echoes.append(_compressed(spectra, np.array(delays[:1]))[:, 0])
    gains = np.array(echoes) @ echoes[0].conj() / np.vdot(echoes[0], echoes[0])
    calibration = Calibration(
        sample_rate=pulses.sample_rate,
        carrier_frequency=pulses.carrier_frequency,
        delay=delays[0] / pulses.sample_rate - cable_delay,
        gains_db=tuple((20 * np.log10(np.abs(gains))).round(4).tolist()),
        phases_deg=tuple(np.angle(gains, deg=True).round(4).tolist()),
    )
    return Measurement(calibration, delays, snrs_db)


def _strongest(spectra: NDArray[Any], last_lag: int, channel: int) -> tuple[int, float]:
    power = np.mean(np.abs(np.fft.ifft(spectra)) ** 2, axis=0)
    lag = int(power.argmax())
    floor = float(np.median(power[: last_lag + 1]))
    if power[lag] <= floor * 10 ** (LEAST_SNR_DB / 10):
        raise LoopbackError(
            f"channel {channel} has no pulse {LEAST_SNR_DB:g} dB over its noise; connect the "
            "transmitter to it through an attenuator, or raise the gains"
        )
    if lag > last_lag:
        raise LoopbackError(
            f"channel {channel}'s pulse doesn't end within {last_lag} samples of its "
            "transmission's end; calibrate at a lower PRF"
        )
    return lag, 10 * math.log10(power[lag] / floor)


def _compressed(spectra: NDArray[Any], lags: NDArray[Any]) -> NDArray[Any]:
    """The matched filter's output between samples, as [pulse, lag]."""
    return spectra @ np.exp(2j * np.pi * np.outer(np.fft.fftfreq(spectra.shape[1], 1), lags))


def _refined(spectra: NDArray[Any], lag: float) -> float:
    for step in 4.0 ** -np.arange(1, 7):
        lags = lag + step * np.arange(-4, 5)
        lag = float(lags[np.sum(np.abs(_compressed(spectra, lags)) ** 2, axis=0).argmax()])
    return lag
