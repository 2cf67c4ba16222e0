# SPDX-License-Identifier: GPL-3.0-or-later
"""The calibration file: a radio's delay, and its channels' gains and phases."""

import cmath
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from ..description import Radar
from ..description.radar import parse_toml, take_version
from ..keys.reader import Section, Table, Tables, entries, plain
from ..keys.values import Number, Several
from ..recordings.recording import same_setting
from ..support import limits
from ..support.errors import InputError, reading
from ..support.files import write_whole

FORMAT_VERSION = 1


@dataclass(frozen=True, kw_only=True)
class AtCarrier(Section):
    """Gains and phases are what each channel adds, over channel 0."""

    sample_rate: Annotated[float, Number(*limits.SAMPLE_RATES, "Hz")]
    carrier_frequency: Annotated[float, Number(1, limits.FREQUENCY, "Hz")]
    delay: Annotated[float, Number(-1e3, 1e3, "s")]
    gains_db: Annotated[tuple[float, ...], Several(Number(-120, 120, "dB"), limits.CHANNELS)]
    phases_deg: Annotated[tuple[float, ...], Several(Number(-360, 360, "degrees"), limits.CHANNELS)]

    def check(self, name: str) -> None:
        if len(self.gains_db) != len(self.phases_deg):
            raise InputError(f"{name} needs as many phases_deg as gains_db, one for each channel")

    def corrections(self) -> list[complex]:
        """The framer's gains, which make all channels alike. Empty if they are so already."""
        pairs = zip(self.gains_db, self.phases_deg, strict=True)
        factors = [cmath.rect(10 ** (-db / 20), -math.radians(degrees)) for db, degrees in pairs]
        return factors if any(factor != 1 for factor in factors) else []


@dataclass(frozen=True, kw_only=True)
class Calibration(AtCarrier):
    others: Annotated[tuple[AtCarrier, ...], Tables(AtCarrier)] = ()  # at further carriers

    def save(self, path: Path) -> None:
        """Writes the file. If that fails, an earlier one stays as it was."""
        keys = {"format_version": FORMAT_VERSION, **plain(self)}
        others = keys.pop("others", [])
        tables = ("".join(f"{k} = {v!r}\n" for k, v in each.items()) for each in (keys, *others))
        write_whole(path, "\n[[others]]\n".join(tables))


def load_calibration(path: Path, radar: Radar) -> AtCarrier:
    """Reads the values for a resolved radar's first carrier. Refuses those of another radar."""
    with reading(f"[radar] calibration {path}"):
        if not path.exists():
            raise InputError("doesn't exist; make it with radar_calibrate.py, or remove the key")
        keys = entries(parse_toml(path), "the calibration")
        take_version(keys, FORMAT_VERSION)
        whole: Calibration = Table(Calibration).read(keys, "the calibration", path.parent)
        found = min(
            (whole, *whole.others),
            key=lambda each: abs(each.carrier_frequency - (radar.carrier_frequency or 0)),
        )
        made_for = {
            "sample_rate": found.sample_rate,
            "carrier_frequency": found.carrier_frequency,
            "channels": len(found.gains_db),
        }
        for key, theirs in made_for.items():
            ours = getattr(radar, key)
            if ours is None:
                raise InputError(f"holds only at one {key}, which [radar] lacks; add it")
            if not same_setting(key, ours, theirs):
                raise InputError(
                    f"was made with {key} = {theirs:.12g}, but the radar has {ours:.12g}; run "
                    "radar_calibrate.py again"
                )
    return found
