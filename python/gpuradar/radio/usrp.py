# SPDX-License-Identifier: GPL-3.0-or-later
"""The [usrp] as a source."""

import math
from datetime import datetime, timedelta, timezone
from pathlib import Path
from typing import Any

from gnuradio import gr, uhd

from .. import gpuradar_python as blocks
from ..booking import NEXT_CPI
from ..description import Description
from ..gpuradar_python import layout
from .tuning import FORMAT, LENGTH_TAG, open_usrp

RECORDING = "recording"
LONGEST_READ = 0.005  # s of samples; more would save little and delay every CPI
BURSTS_IN_VIEW = 8  # the sink sorts the tags of all that it sees, for each burst that it sends


class UsrpSource(gr.hier_block2):
    """A USRP's channels as sc16, from pulse 0 on. It also transmits, if the description says so.

    Call `arm` just before the flowgraph starts, if that is long after this was made.
    """

    def __init__(self, description: Description, pulses: layout, waveform: blocks.waveform) -> None:
        given, ddc = description.usrp, description.ddc
        assert given is not None
        self._given, self._pulses = given, pulses
        self.monitor = blocks.radio_monitor(
            pulses, FORMAT, -1, given.cpis, given.start_delay + given.timeout, backend="cpu"
        )
        super().__init__("usrp", gr.io_signature(0, 0, 0), self.monitor.output_signature())
        self.train = self._pulse_train(waveform) if given.transmit else None
        self.receiver, self.transmitter = open_usrp(given, pulses, ddc.if_frequency if ddc else 0)

        self.receiver.set_recv_timeout(0.1, False)  # many packets in a call
        self.receiver.set_max_noutput_items(math.ceil(LONGEST_READ * pulses.sample_rate))
        for port in range(pulses.channels):
            self.connect((self.receiver, port), (self.monitor, port), (self, port))
        self.msg_connect(self.monitor, "ended", self.receiver, "command")
        if self.train and self.transmitter:
            if given.tx_mode == "bursts":
                burst = math.ceil(waveform.duration * pulses.sample_rate)
                self.transmitter.set_max_noutput_items(BURSTS_IN_VIEW * burst)
            self.connect(self.train, self.transmitter)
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
        rate, delay = self._pulses.sample_rate, self._given.start_delay
        sample = math.ceil((self.receiver.get_time_now().get_real_secs() + delay) * rate)
        self.start_time = datetime.now(timezone.utc) + timedelta(seconds=delay)
        self.receiver.set_start_time(uhd.time_spec(sample / rate))
        self.monitor.set_start_time(sample / rate)
        if self.train:
            self.train.set_start_time(sample / rate)

    def finish(self) -> None:
        """Ends the stream, and with it the transmission."""
        self.monitor.finish()

    def set_waveform(self, waveform: blocks.waveform, at_cpi: int = NEXT_CPI) -> int:
        """Returns the first CPI that is sent with it, which is the one to give the receiver."""
        if self.train is None:
            raise ValueError("the waveform can't be set, as [usrp] transmit is false")
        return self.train.set_waveform(waveform, at_cpi)

    def record(self, graph: gr.hier_block2, folder: Path) -> None:
        """Adds a SigMF sink for exactly the samples that the chain gets."""
        sink = blocks.sigmf_sink(self._pulses, str(folder / RECORDING), FORMAT, backend="cpu")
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
        }
