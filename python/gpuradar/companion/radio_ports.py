# SPDX-License-Identifier: GPL-3.0-or-later
"""The ports of the GRC blocks that stand beside a radio, as in `ports`."""

from .. import gpuradar_python as blocks
from ..support.errors import InputError
from .live import LiveRadar
from .sizer import Given, Port, Ports, Sizer

GRC_FORMATS = {"sc16": "sc16", "fc32": "complex"}


def _channels(radar: LiveRadar) -> Ports:
    if radar.pulses.gated:
        raise InputError(
            'a radio streams all the time; set the Radar\'s "Windows back to back" to No'
        )
    return {"samples": Port(GRC_FORMATS[radar.radio_format], 1, radar.pulses.channels)}


@Sizer
def channels(given: Given) -> Ports:
    return _channels(given.radar)


@Sizer
def pulse_train(given: Given) -> Ports:
    blocks.pulse_train(given.radar.pulses, given.radar.waveform, backend="cpu")
    return {"samples": Port(GRC_FORMATS[given.format], 1, 1 + given.silent)}


@Sizer
def leakage_lock(given: Given) -> Ports:
    ports = _channels(given.radar)
    blocks.leakage_lock(given.radar.pulses, given.radar.waveform, backend="cpu")
    return ports
