# SPDX-License-Identifier: GPL-3.0-or-later
"""Opens gr-uhd's blocks as [usrp] describes them. What the radio can't do exactly is refused."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from gnuradio import uhd

from ..description import Usrp
from ..description.values import refusal
from ..errors import InputError
from ..gpuradar_python import layout
from ..recordings.recording import same_number

FORMAT = "sc16"
LENGTH_TAG = "burst_length"
TUNING_LEAD = 0.1  # s for a timed command to reach the radio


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
    """UHD's errors don't say which setting they are about."""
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
            [given.tx_channel],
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
    _tune_together(source, sides)
    return source, sink


def _open(make: Any, address: str, side: _Side, *more: str) -> Any:
    with _blaming("address", "check it, and the radio's power and link"):
        return make(address, uhd.stream_args(FORMAT, channels=list(side.channels)), *more)


def _set_references(source: Any, given: Usrp) -> None:
    boards = range(source.get_num_mboards())
    if len(boards) > 1 and not given.time_source:
        raise InputError(
            f"[usrp] time_source is missing, and {len(boards)} boards need it to start together; "
            "add it and clock_source"
        )
    with _blaming("clock_source or time_source", "check them and their cables"):
        for board in boards:
            if given.clock_source:
                source.set_clock_source(given.clock_source, board)
            if given.time_source:
                source.set_time_source(given.time_source, board)
        if given.time_source:
            source.set_time_unknown_pps(uhd.time_spec(0.0))


def _set_up(block: Any, side: _Side, sample_rate: float) -> None:
    with _blaming(
        f"the {side.name} channels or {side.name}_subdev", "give ones that the radio has"
    ):
        if side.subdev:
            block.set_subdev_spec(side.subdev, uhd.ALL_MBOARDS)
        block.set_samp_rate(sample_rate)
        ranges = [block.get_gain_range(port) for port in range(len(side.channels))]
    if not same_number(block.get_samp_rate(), sample_rate):
        wanted = f"one that the radio has, such as {block.get_samp_rate():.12g}"
        raise refusal("[radar] sample_rate", sample_rate, wanted)
    for port, gains in enumerate(ranges):
        if not gains.start() <= side.gain <= gains.stop():
            wanted = f"from {gains.start():g} to {gains.stop():g} dB on this radio"
            raise refusal(f"[usrp] {side.name}_gain", side.gain, wanted)
        block.set_gain(side.gain, port)
        if side.antenna:
            if side.antenna not in (known := block.get_antennas(port)):
                raise refusal(f"[usrp] {side.name}_antenna", side.antenna, " or ".join(known))
            block.set_antenna(side.antenna, port)


def _tune_together(source: Any, sides: list[tuple[Any, _Side]]) -> None:
    """Oscillators that are tuned at one instant keep their phases from run to run, if any do."""
    source.set_command_time(source.get_time_now() + uhd.time_spec(TUNING_LEAD), uhd.ALL_MBOARDS)
    ports = [(block, side, port) for block, side in sides for port in range(len(side.channels))]
    for block, side, port in ports:
        block.set_center_freq(side.frequency, port)
    source.clear_command_time(uhd.ALL_MBOARDS)
    time.sleep(TUNING_LEAD)
    for block, side, port in ports:
        if not math.isclose(got := block.get_center_freq(port), side.frequency, abs_tol=10.0):
            raise InputError(
                f"the radio can't tune to {side.frequency:.12g} Hz, and went to {got:.12g}; change "
                f"[radar] carrier_frequency or [usrp] {side.name}_frequency"
            )
