# SPDX-License-Identifier: GPL-3.0-or-later
"""Streams as GRC's ports, and how a block's definition asks for them."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from ..gpuradar_python import layout, pulse_framer
from ..recordings import Recording
from ..reports import RECORDS
from ..support.errors import InputError
from .live import LiveRadar

Given = SimpleNamespace
GRC_TYPES = {"complex64": "complex", "float32": "float", "int16": "short", "complex_int16": "sc16"}
STORED_TYPES = {"cf32_le": "complex", "rf32_le": "float", "ri16_le": "short", "ci16_le": "sc16"}
SIZES = {"complex": 8, "float": 4, "short": 2, "sc16": 4, "byte": 1}
UHD_FORMATS = {"fc32": "cf32_le", "sc16": "ci16_le"}


@dataclass(frozen=True)
class Port:
    """`count` ports of one type. An empty dtype connects to anything."""

    dtype: str = ""
    vlen: int = 1
    count: int = 1


Ports = dict[str, Port]


class Sizer:
    """Wraps a function from a block's parameters to its ports.

    While a value is bad it gives the last good ports, because GRC deletes the connections of ports
    that vanish. `check` then raises the refusal, which GRC shows on the block.
    """

    def __init__(self, size: Callable[[Given], Ports]) -> None:
        self._size = size
        self._asked: dict[str, list[Any]] = {}
        self._good: dict[str, Ports] = {}
        self._refusal: dict[str, Exception | None] = {}

    def __call__(self, fields: Mapping[str, Any]) -> Ports:
        name, asked = fields["id"], [v for k, v in fields.items() if k != "check"]
        # GRC asks once for each property of each port, with the same objects until the next edit.
        if list(map(id, asked)) != list(map(id, self._asked.get(name, []))):
            self._asked[name], self._refusal[name] = asked, None
            try:
                self._good[name] = self._size(_with_a_radar(Given(**fields)))
            except (ValueError, TypeError, AttributeError) as refusal:
                self._refusal[name] = refusal
        return defaultdict(Port, self._good.get(name, {}))

    def check(self, fields: Mapping[str, Any]) -> str:
        """Raises the refusal of a block's values, if there is one.

        It serves as a hidden parameter's dtype, the one place where GRC shows an exception.
        """
        self(fields)
        if refusal := self._refusal[fields["id"]]:
            raise refusal
        return "raw"


def _with_a_radar(given: Given) -> Given:
    given.by_hand = getattr(given, "settings", "radar") == "own"
    if not given.by_hand and not isinstance(given.radar, LiveRadar):
        raise InputError("Radar must be the ID of a Radar block that has no errors")
    return given


def input_layout(given: Given, stream: str) -> layout:
    if not given.by_hand:
        return given.radar.layouts[stream]
    if not isinstance(given.layout, layout):
        raise InputError(f"Input layout is {given.layout!r}, but must be a gpuradar.layout")
    return given.layout


def rows(stream: layout) -> Port:
    """The ports of a stream of rows or of reports."""
    if stream.kind in RECORDS:
        return Port("byte", stream.item_size)
    return Port(GRC_TYPES[stream.type], stream.cells, stream.ports)


def sample_ports(count: int, item_size: int, stored: str) -> Port:
    dtype = GRC_TYPES.get(stored) or STORED_TYPES.get(UHD_FORMATS.get(stored, stored), "byte")
    return Port(dtype, item_size // SIZES[dtype], count)


def framer_ports(pulses: layout, stored: str = "", interleave: str = "ports") -> Port:
    """The samples that a framer reads."""
    count, item_size = pulse_framer.input_ports(pulses, stored, interleave)
    return sample_ports(count, item_size, stored or pulses.type)


def recorded(recording: Recording) -> Port:
    dtype = STORED_TYPES.get(recording.format, "byte")
    return Port(dtype, recording.step // SIZES[dtype], len(recording.streams))


def samples(radar: LiveRadar) -> Port:
    """The ports that a radar's framer, and so its receiver, reads."""
    return framer_ports(radar.pulses, radar.format, radar.interleave)
