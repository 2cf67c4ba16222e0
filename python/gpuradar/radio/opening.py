# SPDX-License-Identifier: GPL-3.0-or-later
"""Opens gr-uhd's blocks as [usrp] describes them. What the radio can't do is refused."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from gnuradio import uhd

from ..description import Usrp
from ..gpuradar_python import layout
from ..keys.values import refusal
from ..support.errors import InputError
from .setup import checked_rate

FORMAT = "sc16"
LENGTH_TAG = "burst_length"


@dataclass(frozen=True)
class _Side:
    """The receiver or the transmitter, and its keys."""

    name: str
    channels: Sequence[int]
    subdev: str | None
    antenna: str | None
    gain: float
    frequency: float


@contextmanager
def _blaming(key: str, cure: str) -> Iterator[None]:
    """Turns UHD's errors, which don't name a setting, into InputErrors that name `key`."""
    try:
        yield
    except (RuntimeError, IndexError) as error:
        raise InputError(f"[usrp] {key}: {' '.join(str(error).split())}; {cure}") from None


def open_usrp(given: Usrp, pulses: layout, if_frequency: float) -> tuple[Any, Any | None]:
    """The USRP Source, and the USRP Sink if the radar transmits."""
    tuned = pulses.carrier_frequency - if_frequency
    rx = _Side(
        "rx",
        given.rx_channels or range(pulses.channels),
        given.rx_subdev,
        given.rx_antenna,
        given.rx_gain,
        tuned if given.rx_frequency is None else given.rx_frequency,
    )
    source, sink = _open(uhd.usrp_source, given.address, rx), None
    sides = [(source, rx)]
    if given.transmit:
        assert given.tx_gain is not None and given.tx_frequency is not None
        tx = _Side(
            "tx",
            _tx_channels(source, given, len(rx.channels)),
            given.tx_subdev,
            given.tx_antenna,
            given.tx_gain,
            given.tx_frequency,
        )
        sink = _open(uhd.usrp_sink, given.address, tx, LENGTH_TAG)
        sides.append((sink, tx))
    _set_references(source, given)
    for block, side in sides:
        _set_up(block, side, pulses.sample_rate)
    for block, side in sides:
        _tune(block, side)
    return source, sink


def _tx_channels(source: Any, given: Usrp, receivers: int) -> list[int]:
    """The transmit channels to open. A B210 with two receivers needs both; the spare gets zeros."""
    with _blaming("the rx channels", "give ones that the radio has"):
        needs_both = receivers == 2 and source.get_usrp_info(0)["mboard_id"] == "B210"
    return [given.tx_channel, given.tx_channel ^ 1] if needs_both else [given.tx_channel]


def _open(make: Any, address: str, side: _Side, *more: str) -> Any:
    with _blaming("address", "check it, and the radio's power and link"):
        return make(address, uhd.stream_args(FORMAT, channels=list(side.channels)), *more)


def _per_board(source: Any, given: Usrp, key: str) -> Sequence[str]:
    """The value of `key` for each board. Empty if the key is absent."""
    sources: str | tuple[str, ...] | None = getattr(given, key)
    boards: int = source.get_num_mboards()
    if isinstance(sources, str):
        return [sources] * boards
    if sources and len(sources) != boards:
        wanted = f"one source, or one for each of the radio's {boards} boards"
        raise refusal(f"[usrp] {key}", list(sources), wanted)
    return sources or ()


def _set_references(source: Any, given: Usrp) -> None:
    if (boards := source.get_num_mboards()) > 1 and not given.time_source:
        raise InputError(
            f"[usrp] time_source is missing, and {boards} boards need it to start together; "
            "add it and clock_source"
        )
    clocks, times = (_per_board(source, given, key) for key in ("clock_source", "time_source"))
    with _blaming("clock_source or time_source", "check them and their cables"):
        for board, name in enumerate(clocks):
            source.set_clock_source(name, board)
        for board, name in enumerate(times):
            source.set_time_source(name, board)


def set_time(source: Any, given: Usrp) -> None:
    """Gives all boards one time. Those on a MIMO cable take it from the board at its other end."""
    sources = _per_board(source, given, "time_source")
    leaders = [board for board, name in enumerate(sources) if name != "mimo"]
    with _blaming("time_source", "check it and its cable"):
        if len(leaders) == 1 and sources[0] in ("none", "internal", "mimo"):
            source.set_time_now(uhd.time_spec(0.0), leaders[0])
        elif sources:
            source.set_time_unknown_pps(uhd.time_spec(0.0))


def _set_up(block: Any, side: _Side, sample_rate: float) -> None:
    with _blaming(
        f"the {side.name} channels or {side.name}_subdev", "give ones that the radio has"
    ):
        if side.subdev:
            block.set_subdev_spec(side.subdev, uhd.ALL_MBOARDS)
        ranges = [block.get_gain_range(port) for port in range(len(side.channels))]
    with _blaming("the sample rate", "lower [radar] sample_rate"):
        block.set_samp_rate(sample_rate)
    checked_rate(block, sample_rate)
    for port, gains in enumerate(ranges):
        if not gains.start() <= side.gain <= gains.stop():
            wanted = f"from {gains.start():g} to {gains.stop():g} dB on this radio"
            raise refusal(f"[usrp] {side.name}_gain", side.gain, wanted)
        is_silent = side.name == "tx" and port > 0
        block.set_gain(gains.start() if is_silent else side.gain, port)
        if side.antenna:
            if side.antenna not in (known := block.get_antennas(port)):
                raise refusal(f"[usrp] {side.name}_antenna", side.antenna, " or ".join(known))
            block.set_antenna(side.antenna, port)


def _tune(block: Any, side: _Side) -> None:
    for port in range(len(side.channels)):
        block.set_center_freq(side.frequency, port)
        if not math.isclose(got := block.get_center_freq(port), side.frequency, abs_tol=10.0):
            raise InputError(
                f"the radio can't tune to {side.frequency:.12g} Hz, and went to {got:.12g}; change "
                f"[radar] carrier_frequency or [usrp] {side.name}_frequency"
            )
