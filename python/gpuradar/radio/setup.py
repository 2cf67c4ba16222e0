# SPDX-License-Identifier: GPL-3.0-or-later
"""What a radar needs of a USRP Source and a USRP Sink, beyond their own settings."""

import atexit
import ctypes
import math
import time
import weakref
from collections.abc import Callable
from functools import partial
from typing import Any

from .. import gpuradar_python as blocks
from ..keys.values import refusal
from ..recordings.recording import CARRIER_TOLERANCE
from ..support.errors import InputError

RATE_TOLERANCE = 1e-7
COMMAND_LEAD = 0.1  # s for a timed command to reach the radio
LONGEST_READ = 0.005  # s of samples; more would save little and delay every CPI
BURSTS_IN_VIEW = 8  # the sink sorts the tags of all that it sees, for each burst that it sends


def checked_rate(block: Any, sample_rate: float) -> float:
    """The rate that a USRP block reads back, which may differ in its eighth digit."""
    rate: float = block.get_samp_rate()
    if not abs(rate / sample_rate - 1) <= RATE_TOLERANCE:
        wanted = f"one that the radio has, such as {rate:.12g}"
        raise refusal("[radar] sample_rate", sample_rate, wanted)
    return rate


def _outlive_the_sink(monitor: "weakref.ref[Any]") -> None:
    """Keeps Python's exit from destroying a monitor. The USRP Sink's thread reports until the sink
    itself is destroyed, and aborts the program if its listener has gone first."""
    if (alive := monitor()) is not None:
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(alive))


class _Tuner:
    """Sends timed commands. `tunings` has each entry's requests, of receivers and transmitter."""

    def __init__(
        self, uhd: Any, source: Any, sink: Any, tunings: list[tuple[list[float], Any]]
    ) -> None:
        self._uhd, self._source, self._sink, self._tunings = uhd, source, sink, tunings
        self._entry = 0

    def tune(self, entry: int, when: Any) -> None:
        receivers, transmitter = self._tunings[entry]
        self._source.set_command_time(when, self._uhd.ALL_MBOARDS)
        for port, request in enumerate(receivers):
            self._source.set_center_freq(request, port)
        for port in range(self._sink.input_signature().min_streams() if self._sink else 0):
            self._sink.set_center_freq(transmitter, port)
        self._source.clear_command_time(self._uhd.ALL_MBOARDS)
        self._entry = entry

    def hop(self, cpi: int, seconds: float) -> None:
        if (entry := cpi % len(self._tunings)) != self._entry:
            self.tune(entry, self._uhd.time_spec(seconds))


class UsrpSetup:
    """Readies gr-uhd's blocks for a radar, once they have their rates, frequencies and gains.

    It opens both streams, waits up to `timeout` seconds for each lock, tunes again so that pulses
    are coherent, and calls `arm`. What the radio refuses is an InputError. `set_time` is called
    when the radio's clock has settled. Carriers that take turns change by timed commands.
    """

    def __init__(
        self,
        source: Any,
        monitor: blocks.radio_monitor,
        sink: Any | None = None,
        train: blocks.pulse_train | None = None,
        start_delay: float = 3.0,
        timeout: float = 5.0,
        set_time: Callable[[], None] | None = None,
    ) -> None:
        if sink:
            atexit.register(_outlive_the_sink, weakref.ref(monitor))
        from gnuradio import uhd  # the rest of the module runs without it

        if (sink is None) != (train is None):
            raise InputError("a USRP Sink and a pulse train go together; give both, or neither")
        self._uhd, self._start_delay, self._timeout = uhd, start_delay, timeout
        self._source, self._monitor, self._sink, self._train = source, monitor, sink, train
        self._rx_ports = range(source.output_signature().min_streams())
        self._tx_ports = range(sink.input_signature().min_streams() if sink else 0)

        self._wait_for_references()
        self._open_streams()
        self._rate = checked_rate(source, monitor.output_layout().sample_rate)
        if set_time:
            set_time()
        self._tune()
        self._wait_for_oscillators()

        source.set_recv_timeout(0.1, False)  # many packets in a call
        source.set_max_noutput_items(math.ceil(LONGEST_READ * self._rate))
        monitor.set_radio_rate(self._rate)
        if sink and train:
            train.set_radio_rate(checked_rate(sink, self._rate))
            if burst := train.burst_length():
                sink.set_max_noutput_items(BURSTS_IN_VIEW * burst)
        else:
            monitor.set_transmit_wait(0)
        self.arm()

    def arm(self) -> None:
        """Sets pulse 0, for the transmitter and the receiver, to `start_delay` from now.

        Call it before each later run, and never during one.
        """
        # Stopping discards the samples that were still on their way when it last stopped.
        self._source.stop()
        now = self._source.get_time_now().get_real_secs()
        start = math.ceil((now + self._start_delay) * self._rate) / self._rate
        self._source.set_start_time(self._uhd.time_spec(start))
        self._monitor.set_start_time(start)
        if self._train:
            self._train.set_start_time(start)

    def _soon(self, seconds: float) -> Any:
        return self._source.get_time_now() + self._uhd.time_spec(seconds)

    def _open_streams(self) -> None:
        """Opens the streams before the flowgraph starts, by starting and stopping them.

        gr-uhd opens them at its first start. Inside a flowgraph, a refusal then would hang it, and
        a B2xx's choice of a new master clock would move the time.
        """
        try:
            if self._sink:
                self._sink.start()
                self._sink.stop()
            self._source.set_start_time(self._soon(COMMAND_LEAD / 4))
            self._source.start()
            time.sleep(COMMAND_LEAD / 2)  # a stop would queue behind a start that isn't yet due
            self._source.stop()
        except (RuntimeError, ValueError, IndexError) as error:
            raise InputError(
                f"the radio refuses {len(self._rx_ports)} receive and {len(self._tx_ports)} "
                f"transmit channels at this sample rate: {' '.join(str(error).split())}; change "
                "the channels, or lower the rate"
            ) from None

    def _tune(self) -> None:
        """Finds the requests for each carrier, and leaves the radio at the first."""
        pulses = self._monitor.output_layout()
        steps = [pulses.carrier_at(i) - pulses.carrier_at(0) for i in range(pulses.entries)]
        receivers = [self._source.get_center_freq(port) for port in self._rx_ports]
        transmitter = self._sink.get_center_freq(0) if self._sink else 0.0
        self.tx_frequencies: list[float] = []  # that were reached, for each entry
        tunings = [
            self._coherent([hertz + step for hertz in receivers], transmitter + step)
            for step in (steps if any(steps) else steps[:1])
        ]
        self._tuner = _Tuner(self._uhd, self._source, self._sink, tunings)
        if any(steps):
            if not self._train:
                raise InputError("carriers that take turns need a USRP Sink and a pulse train")
            self._train.set_tuner(self._tuner.hop)
        # Oscillators that are tuned at one instant keep their phases from run to run, if any do.
        self._tuner.tune(0, self._soon(COMMAND_LEAD))
        time.sleep(COMMAND_LEAD)

    def _coherent(self, receivers: list[float], wanted: float) -> tuple[list[float], Any]:
        """The requests, of each receiver and of the transmitter, that keep pulses coherent.

        The transmitter's digital oscillator starts again with each burst, which would read as
        Doppler. So it is left at 0, and the receiver follows the synthesiser.
        """
        if not (self._sink and self._train):
            return receivers, None
        request = self._uhd.tune_request(wanted)
        request.rf_freq_policy = request.dsp_freq_policy = request.POLICY_MANUAL
        request.rf_freq, request.dsp_freq = wanted, 0.0
        self._sink.set_center_freq(request, 0)
        remainder = self._sink.get_center_freq(0) - wanted
        if abs(remainder) < 0.99 * CARRIER_TOLERANCE * wanted:
            self.tx_frequencies.append(wanted + remainder)
            return [frequency + remainder for frequency in receivers], request
        # The synthesiser is too coarse, or there is none.
        self._sink.set_center_freq(wanted, 0)
        self.tx_frequencies.append(got := self._sink.get_center_freq(0))
        if not math.isclose(got, wanted, abs_tol=10.0):
            raise InputError(
                f"the radio can't tune to {wanted:.12g} Hz, and went to {got:.12g}; change [radar] "
                "carrier_frequency"
            )
        self._train.set_mode("continuous")
        return receivers, wanted

    def _wait_for_references(self) -> None:
        for board in range(self._source.get_num_mboards()):
            clock = self._source.get_clock_source(board)
            name = "mimo_locked" if clock == "mimo" else "ref_locked"
            # On its own clock, a B2xx has nothing to lock to.
            if clock != "internal" and name in self._source.get_mboard_sensor_names(board):
                self._wait_for(
                    partial(self._source.get_mboard_sensor, name, board),
                    f'board {board} didn\'t lock to its "{clock}" clock ({name})',
                    "check the reference and its cable, or change clock_source",
                )

    def _wait_for_oscillators(self) -> None:
        sides: list[tuple[str, Any, range]] = [
            ("receiver", self._source, self._rx_ports),
            ("transmitter", self._sink, self._tx_ports),
        ]
        for side, block, ports in sides:
            for port in ports:
                if "lo_locked" in block.get_sensor_names(port):
                    self._wait_for(
                        partial(block.get_sensor, "lo_locked", port),
                        f"the {side}'s oscillator on port {port} didn't lock (lo_locked)",
                        "check the frequency and the reference clock",
                    )

    def _wait_for(self, sensor: Callable[[], Any], trouble: str, cure: str) -> None:
        pause = 0.01
        for _ in range(math.ceil(self._timeout / pause) + 1):
            if sensor().to_bool():
                return
            time.sleep(pause)
        raise InputError(f"{trouble} in {self._timeout:g} s; {cure}")
