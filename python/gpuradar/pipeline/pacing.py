# SPDX-License-Identifier: GPL-3.0-or-later
"""Plays a recording at the pace at which it was made."""

from typing import Any

from gnuradio import gr

from ..description.sources import STANDARD_INPUT
from ..recordings.recording import sample_bytes
from .radar import Radar

STEPS_A_SECOND = 50


def samples_per_second(radar: Radar) -> float:
    """That the source gives, over all channels."""
    pulses = radar.pulses
    turns = range(pulses.entries)
    windows = sum(pulses.samples_at(i) for i in turns) * pulses.rows / pulses.time_s(len(turns))
    return float(pulses.channels * (windows if pulses.gated else pulses.sample_rate))


def replay_rate(radar: Radar) -> float | None:
    """The items a second on each port of a recording's source. None for any other, or a pipe."""
    recording, given = radar.recording, radar.description.input
    if not (recording and given) or STANDARD_INPUT in given.path:
        return None
    size = samples_per_second(radar) * sample_bytes(recording.datatype)
    return size / (recording.step * len(recording.streams))


def in_real_time(source: Any, radar: Radar) -> Any:
    """The source, or for a recording a block around it that holds it to real time."""
    from gnuradio.blocks import throttle  # slow to import

    if (rate := replay_rate(radar)) is None:
        return source
    assert radar.recording
    ports, size = len(radar.recording.streams), radar.recording.step
    paced = gr.hier_block2(
        "in_real_time", gr.io_signature(0, 0, 0), gr.io_signature(ports, ports, size)
    )
    paced.source = source  # a Python block must outlive its connections
    for port in range(ports):
        brake = throttle(size, rate)
        brake.set_max_noutput_items(max(int(min(rate / STEPS_A_SECOND, 1 << 24)), 1))
        paced.connect((source, port), brake, (paced, port))
    return paced
