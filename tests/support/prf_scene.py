# SPDX-License-Identifier: GPL-3.0-or-later
"""Echoes from the time that each pulse was sent, which shares nothing with the simulator."""

from dataclasses import dataclass

import numpy as np
from harness import noise

LIGHT = 299_792_458.0


@dataclass
class Flier:
    range_m: float  # at time 0
    rate_mps: float
    snr_db: float = 25.0  # of a CPI, on the beam's middle
    azimuth_deg: float = 0.0
    lines: tuple = ()  # of rotors: (Hz, dB) from the body
    fades: bool = False  # from CPI to CPI, as Swerling 1

    def at(self, time):
        return self.range_m + self.rate_mps * time


@dataclass
class PrfRadar:
    prfs: tuple
    pulses: int = 16
    samples: int | tuple = 128
    rate: float = 1e6
    carrier: float = 3e9
    chirp: int = 8  # samples
    rpm: float = 0.0
    beam_deg: float = 0.0
    elements: int = 1  # half a wavelength apart
    positions: tuple = ()  # azimuths, each for a round of the PRFs

    def tables(self, **sections):
        radar = {
            "sample_rate": self.rate,
            "carrier_frequency": self.carrier,
            "prf": [float(prf) for prf in self.prfs],
            "pulses_per_cpi": self.pulses,
            "samples_per_pulse": self.samples,
            "channels": self.elements,
        }
        waveform = {"duration": self.chirp / self.rate, "bandwidth": 0.8 * self.rate}
        tables = {"radar": radar, "waveform": waveform, "cfar": {"pfa": 1e-8}}
        if self.rpm:
            tables["antenna"] = {"rpm": self.rpm, "beamwidth_deg": self.beam_deg}
        if self.positions:
            stepping = {"azimuth_deg": list(self.positions), "dwell_cpis": len(self.prfs)}
            tables["antenna"] = stepping | {"beamwidth_deg": self.beam_deg}
        return tables | {name: tables.get(name, {}) | keys for name, keys in sections.items()}

    def times(self, cpis):
        """Of each pulse, as [CPI, pulse], and then the end."""
        periods = np.repeat(1 / np.resize(np.array(self.prfs, float), cpis), self.pulses)
        times = np.r_[0, np.cumsum(periods)]
        return times[:-1].reshape(cpis, self.pulses), times[-1]

    def window(self, cpi):
        return int(np.resize(self.samples, cpi + 1)[cpi])

    def _gain(self, flier, time, cpi):
        if not self.beam_deg:
            return np.ones_like(time)
        pointing = 6 * self.rpm * time
        if self.positions:
            pointing += self.positions[cpi // len(self.prfs) % len(self.positions)]
        off = (pointing - flier.azimuth_deg + 180) % 360 - 180
        return np.exp(-4 * np.log(2) * (off / self.beam_deg) ** 2)

    def _echo(self, flier, sent, opens, samples):
        """[pulse, sample] of the pulses that left at `sent`, in the windows that open then."""
        delay = 2 * flier.at(sent) / LIGHT
        place = np.arange(samples) - ((sent + delay - opens) * self.rate)[:, None]
        sweep = np.exp(1j * np.pi * 0.8 / self.chirp * (place - (self.chirp - 1) / 2) ** 2)
        edges = np.clip(place + 1, 0, 1) * np.clip(self.chirp - place, 0, 1)
        time = opens[:, None] + np.arange(samples) / self.rate
        turning = np.exp(-4j * np.pi * flier.at(time) * self.carrier / LIGHT)
        lines = 1 + sum(10 ** (db / 20) * np.exp(2j * np.pi * hz * time) for hz, db in flier.lines)
        return sweep * edges * turning * lines

    def cpis(self, fliers, count, seed=0):
        """Each CPI's [channel, pulse, sample], in noise of unit power."""
        random, (times, _) = np.random.default_rng(seed), self.times(count)
        before = -np.arange(32, 0, -1) / self.prfs[-1]
        sent = np.r_[before, times.ravel()]
        for cpi, opens in enumerate(times):
            samples = self.window(cpi)
            x = noise((self.elements, self.pulses, samples), random.integers(1 << 62))
            for flier in fliers:
                level = self._gain(flier, opens, cpi) * 10 ** (flier.snr_db / 20)
                if level.max() < 0.1:
                    continue
                level = level / np.sqrt(self.pulses * self.chirp)
                level = level * (noise((1,), random.integers(1 << 62)) if flier.fades else 1)
                first = np.searchsorted(sent, opens - (2 * flier.at(opens) / LIGHT) - 1e-6)
                turn = np.pi * np.sin(np.radians(flier.azimuth_deg)) * np.arange(self.elements)
                echo = level[:, None] * self._echo(flier, sent[first], opens, samples)
                x += np.exp(1j * turn)[:, None, None] * echo
            yield x

    def gated(self, fliers, count, seed=0):
        """[channel, sample]"""
        cpis = self.cpis(fliers, count, seed)
        return np.concatenate([x.reshape(self.elements, -1) for x in cpis], axis=1)

    def continuous(self, fliers, count, seed=0):
        """Of one channel. Each window opens on the sample nearest to its pulse."""
        times, end = self.times(count)
        stream = np.zeros(round(end * self.rate), np.complex64)
        for starts, x in zip(times, self.cpis(fliers, count, seed), strict=True):
            for start, row in zip(np.floor(starts * self.rate + 0.5 + 1e-6), x[0], strict=True):
                stream[int(start) : int(start) + len(row)] = row
        return stream


def folded(value, step):
    return (value + step / 2) % step - step / 2
