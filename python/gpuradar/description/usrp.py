# SPDX-License-Identifier: GPL-3.0-or-later
"""The section that makes the radar a live one."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from ..keys.values import Choice, Flag, Number, Several, Text, Value, Whole, is_list, refusal
from ..support import limits
from ..support.errors import InputError
from .sources import Source

# Given none of these, UHD would ask every network for any radio, and take the first.
ADDRESS = Text(
    "addr=192.168.10.2", r"(^|,)\s*(type|addr\d*|serial\d*|name|resource\d*)\s*=\s*[^\s,]"
)
FREQUENCY = Number(0, 1e12, "Hz")
GAIN = Number(-100, 200, "dB")
CHANNEL = Whole(0, limits.CHANNELS - 1)


class PerBoard(Value):
    """One source for all boards, or a list with one for each."""

    def read(self, value: Any, name: str, folder: Path) -> str | tuple[str, ...]:
        each = Text("external")
        return (Several(each, limits.CHANNELS) if is_list(value) else each).read(
            value, name, folder
        )

    def wanted(self) -> str:
        return Several(Text("external"), limits.CHANNELS).wanted()


@dataclass(frozen=True, kw_only=True)
class Usrp(Source):
    """The [usrp] section. The transmitter's keys may stay while `transmit` is false."""

    address: Annotated[str, ADDRESS]
    cpis: Annotated[int, Whole(0, 1 << 32)] = 0
    record: Annotated[bool, Flag()] = False
    start_delay: Annotated[float, Number(0.01, 3600, "s")] = 0.5
    timeout: Annotated[float, Number(0.1, 3600, "s")] = 5.0
    clock_source: Annotated[str | tuple[str, ...] | None, PerBoard()] = None
    time_source: Annotated[str | tuple[str, ...] | None, PerBoard()] = None
    rx_subdev: Annotated[str | None, Text("A:0 B:0")] = None
    rx_channels: Annotated[tuple[int, ...], Several(CHANNEL, limits.CHANNELS)] = ()
    rx_antenna: Annotated[str | None, Text("RX2")] = None
    rx_frequency: Annotated[float | None, FREQUENCY] = None
    rx_gain: Annotated[float, GAIN] = 0.0
    transmit: Annotated[bool, Flag()] = False
    tx_frequency: Annotated[float | None, FREQUENCY] = None
    tx_gain: Annotated[float | None, GAIN] = None
    tx_subdev: Annotated[str | None, Text("A:0")] = None
    tx_channel: Annotated[int, CHANNEL] = 0
    tx_antenna: Annotated[str | None, Text("TX/RX")] = None
    tx_amplitude: Annotated[float, Number(1e-4, 1)] = 0.7
    tx_mode: Annotated[str, Choice("bursts", "continuous")] = "bursts"

    def check(self, name: str) -> None:
        for key, value in (("tx_frequency", FREQUENCY), ("tx_gain", GAIN)):
            if self.transmit and getattr(self, key) is None:
                raise InputError(
                    f"{name} {key} is needed with transmit = true; add it as {value.wanted()}"
                )
        if len(set(self.rx_channels)) < len(self.rx_channels):
            raise refusal(f"{name} rx_channels", list(self.rx_channels), "different channels")
