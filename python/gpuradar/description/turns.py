# SPDX-License-Identifier: GPL-3.0-or-later
"""The keys whose lists are taken in turn: by the CPIs, or a waveform's by the pulses."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from ..keys.reader import Table, entries, keys_of, plain
from ..keys.values import is_list, refusal, spelling
from ..support import limits
from ..support.errors import InputError
from .sections import Radar, Waveform
from .usrp import FREQUENCY

Tables = dict[str, Any]
OF_RADAR = ("prf", "samples_per_pulse", "carrier_frequency")
OF_WAVEFORM = ("kind", "duration", "bandwidth", "chips", "path")


def _lengths(table: Mapping[str, Any], section: str, keys: tuple[str, ...]) -> dict[str, int]:
    """Of the lists that are there. A list of one counts as its value."""
    lists = (key for key in keys if is_list(table.get(key)) and len(table[key]) != 1)
    return {f"[{section}] {key}": len(table[key]) for key in lists}


def _common(lengths: Mapping[str, int]) -> int:
    name, length = next(iter(lengths.items()), ("", 1))
    if not 1 <= length <= limits.PRFS:
        raise InputError(f"{name} has {length} entries, but must have 1 to {limits.PRFS}")
    for other, theirs in lengths.items():
        if theirs != length:
            raise InputError(
                f"{name} has {length} entries and {other} {theirs}, but lists that are taken in "
                "turn must have one length; give one value, or one for each turn"
            )
    return length


def check_carrier_is_by_cpi(tables: Mapping[str, Any]) -> None:
    """Refuses what asks for a carrier that changes with the pulses."""
    radar, waveform = (entries(tables.get(name, {}), f"[{name}]") for name in ("radar", "waveform"))
    has_carriers = _lengths(radar, "radar", OF_RADAR[2:])
    # With no list of its own, each = "pulse" could only be meant for the carriers.
    is_meant = spelling(waveform.get("each")) == "pulse" and not _lengths(
        waveform, "waveform", OF_WAVEFORM
    )
    if has_carriers and (is_meant or spelling(radar.get("each")) == "pulse"):
        raise InputError(
            'each is "pulse", but [radar] carrier_frequency can\'t change within a CPI, as that '
            "mixes range into Doppler; remove each, and the CPIs take the carriers in turn"
        )


def with_round(tables: Mapping[str, Any]) -> Tables:
    """The tables with a PRF for each of the carriers and waveforms that CPIs take in turn."""
    radar, waveform = (entries(tables.get(name, {}), f"[{name}]") for name in ("radar", "waveform"))
    lengths = _lengths(radar, "radar", OF_RADAR[2:])
    if spelling(waveform.get("each")) != "pulse":
        lengths |= _lengths(waveform, "waveform", OF_WAVEFORM)
    if not lengths:
        return dict(tables)
    length = _common(lengths | _lengths(radar, "radar", OF_RADAR))
    if "prf" not in radar:
        raise InputError(
            f"[radar] prf is missing, and a list of {next(iter(lengths))} needs it; add it"
        )
    if "[radar] prf" not in _lengths(radar, "radar", OF_RADAR):
        radar["prf"] = [
            keys_of(Radar)["prf"].value.read(radar["prf"], "[radar] prf", Path())
        ] * length
    return {**tables, "radar": radar} | _with_first_tuning(tables, radar)


def _with_first_tuning(tables: Mapping[str, Any], radar: Tables) -> Tables:
    """[usrp] is tuned for the first carrier, and follows the others."""
    usrp = entries(tables.get("usrp", {}), "[usrp]")
    given, carriers = usrp.get("tx_frequency", 0), radar.get("carrier_frequency")
    if not (is_list(given) and is_list(carriers)):
        return {}
    tunings = [FREQUENCY.read(each, "[usrp] tx_frequency", Path()) for each in given]
    hops = keys_of(Radar)["carrier_frequency"].value.read(
        carriers, "[radar] carrier_frequency", Path()
    )
    if len(tunings) != np.size(hops) or np.ptp(np.subtract(tunings, hops)) > 1:
        wanted = (
            "the first carrier's, or a list that takes the same steps as [radar] carrier_frequency"
        )
        raise refusal("[usrp] tx_frequency", given, wanted)
    return {"usrp": usrp | {"tx_frequency": tunings[0]}}


def waveform_tables(table: object) -> list[Tables]:
    """A table for each entry of [waveform]. An entry leaves out what applies only to others."""
    given, keys = entries(table, "[waveform]"), keys_of(Waveform)
    turns = [
        {
            key: value[index % len(value)] if key in OF_WAVEFORM and is_list(value) else value
            for key, value in given.items()
        }
        for index in range(_common(_lengths(given, "waveform", OF_WAVEFORM)))
    ]
    kinds: list[Any] = [SimpleNamespace(kind=spelling(each.get("kind", "lfm"))) for each in turns]
    used = {word for word in given.keys() & keys.keys() if any(map(keys[word].applies, kinds))}
    return [
        {
            word: value
            for word, value in each.items()
            if word not in used or keys[word].applies(kind)
        }
        for each, kind in zip(turns, kinds, strict=True)
    ]


def read_waveform(table: object, folder: Path) -> Waveform:
    turns = waveform_tables(table)
    names = [f"[waveform][{index}]" for index in range(len(turns))] if turns[1:] else ["[waveform]"]
    first, *later = (
        Table(Waveform).read(each, name, folder) for each, name in zip(turns, names, strict=True)
    )
    made: Waveform = replace(first, later=tuple(later))
    return made


def plain_waveform(waveform: Waveform) -> Tables:
    """As read_waveform takes it back."""
    turns = [plain(each) for each in waveform.entries]
    lists = {key: [each.get(key) for each in turns] for each in turns for key in each}
    table = {
        key: values if len({*values} - {None}) > 1 else next(v for v in values if v is not None)
        for key, values in lists.items()
    }
    if turns[1:] and not any(map(is_list, table.values())):
        table["kind"] = lists["kind"]
    return table
