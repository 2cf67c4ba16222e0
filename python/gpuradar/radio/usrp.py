# SPDX-License-Identifier: GPL-3.0-or-later
"""The [usrp] as a source."""

import math
from dataclasses import replace
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from gnuradio import gr

from .. import gpuradar_python as blocks
from ..description import Description
from ..gpuradar_python import _NEXT_CPI as NEXT_CPI
from ..gpuradar_python import layout
from .opening import FORMAT, LENGTH_TAG, open_usrp, set_time
from .setup import UsrpSetup

RECORDING = "recording"


class UsrpSource(gr.hier_block2):
    """A USRP's channels as sc16, from pulse 0 on. It also transmits, if the description says so.

    Call `arm` just before the flowgraph starts, if that is long after this was made.
    """

    def __init__(self, description: Description, pulses: layout, waveform: blocks.waveform) -> None:
        given, ddc = description.usrp, description.ddc
        assert given is not None
        self._description, self._given, self._pulses = description, given, pulses
        self.monitor = blocks.radio_monitor(
            pulses, FORMAT, -1, given.cpis, given.start_delay + given.timeout, backend="cpu"
        )
        super().__init__("usrp", gr.io_signature(0, 0, 0), self.monitor.output_signature())
        self.train = self._pulse_train(waveform) if given.transmit else None
        self.receiver, self.transmitter = open_usrp(given, pulses, ddc.if_frequency if ddc else 0)
        self._setup = UsrpSetup(
            self.receiver,
            self.monitor,
            self.transmitter,
            self.train,
            given.start_delay,
            given.timeout,
            lambda: set_time(self.receiver, given),
        )

        for port in range(pulses.channels):
            self.connect((self.receiver, port), (self.monitor, port), (self, port))
        self.msg_connect(self.monitor, "ended", self.receiver, "command")
        if self.train and self.transmitter:
            for port in range(self.transmitter.input_signature().min_streams()):
                self.connect((self.train, port), (self.transmitter, port))
            self.msg_connect(self.transmitter, "async_msgs", self.monitor, "async_msgs")
            self.msg_connect(self.monitor, "ended", self.train, "stop")
        self.arm()

    def _pulse_train(self, waveform: blocks.waveform) -> blocks.pulse_train:
        given = self._given
        options = (given.tx_amplitude, given.cpis, FORMAT, LENGTH_TAG)
        return blocks.pulse_train(self._pulses, waveform, given.tx_mode, 0, *options, backend="cpu")

    def output_layout(self) -> layout:
        return self._pulses

    def arm(self) -> None:
        """Sets pulse 0, for the transmitter and the receiver, to start_delay from now."""
        self._setup.arm()
        self.start_time = datetime.now(timezone.utc) + timedelta(seconds=self._given.start_delay)

    def description_as_tuned(self) -> Description:
        """The description with the carrier that the transmitter really reached.

        It is unchanged without a transmitter, or behind frequency converters.
        """
        described = self._description
        if self.transmitter is None or self._given.rx_frequency is not None:
            return described
        carrier, *_ = reached = self._setup.tx_frequencies
        carriers = tuple(reached) if reached[1:] else ()
        return replace(
            described,
            radar=replace(described.radar, carrier_frequency=carrier, carriers=carriers),
            usrp=replace(self._given, tx_frequency=carrier),
        )

    def finish(self) -> None:
        """Ends the stream, and with it the transmission."""
        self.monitor.finish()

    def set_waveform(self, waveform: blocks.waveform, at_cpi: int = NEXT_CPI) -> int:
        """Returns the first CPI that is sent with it, which is the one to give the receiver."""
        if self.train is None:
            raise ValueError("the waveform can't be set, as [usrp] transmit is false")
        return self.train.set_waveform(waveform, at_cpi)

    def record(self, graph: gr.hier_block2, folder: Path, pulses: layout | None = None) -> None:
        """Adds a SigMF sink for exactly the samples that the chain gets, as `pulses` if given."""
        path = str(folder / RECORDING)
        sink = blocks.sigmf_sink(pulses or self._pulses, path, FORMAT, backend="cpu")
        sink.set_tuned_frequency(self.receiver.get_center_freq(0))
        for port in range(self._pulses.channels):
            graph.connect((self, port), (sink, port))

    def summary(self) -> dict[str, Any]:
        totals = self.monitor.totals()
        return {
            "samples": totals.samples,
            "late_bursts": totals.late_bursts,
            "underflows": totals.underflows,
            "packets_lost": totals.packets_lost,
            "late_start_s": totals.late_start,
            "clipped_samples": totals.clipped,
            "peak_dbfs": [round(20 * math.log10(p), 1) if p else None for p in totals.peak],
            "warnings": self.monitor.warnings(),
            "overflows": totals.overflows,
            "cpis_spoiled": totals.cpis_spoiled,
            "told_too_late": totals.told_too_late,
            "sample_rate": totals.sample_rate,
        }
