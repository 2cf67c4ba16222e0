# SPDX-License-Identifier: GPL-3.0-or-later
"""Blocks that carry a cpi_packer's packets over ZeroMQ, and that notice what the peer does.

A sender's last message, its parting, is of empty frames. The receiver disconnects when it reads
that, which tells the sender that all has arrived.
"""

import math
import time
from typing import TYPE_CHECKING, Any

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray

from ..gpuradar_python import _has_ended, _is_told_to_stop, _is_unread, layout, packet_size
from ..support.errors import InputError
from ..support.python_blocks import WORK_DONE, fail

if TYPE_CHECKING:
    from .sockets import Receiver

STOPPED, ENDED = 1, 2  # frames in a parting: after stop() or lock(), and at the stream's end
STALL_SECONDS = 5.0
PARTING_SECONDS = 3.0

# A flowgraph doesn't keep its Python blocks alive, and crashes if one goes.
_alive: set[Any] = set()


class link_sink(gr.sync_block):
    """Listens on `address` for one link_source, and sends it the packets of `stream`.

    A receiver that is slow or absent holds the flowgraph back. At the end of the stream, the
    flowgraph finishes once the receiver has taken every packet.
    """

    def __init__(self, stream: layout, address: str) -> None:
        from .sockets import Sender  # only the link needs pyzmq

        super().__init__("link_sink", [(np.uint8, packet_size(stream))], None)
        self._sender, self._log = Sender(address), gr.logger(self.alias())
        _alive.add(self)

    def last_endpoint(self) -> str:
        """The address, with the port that was taken for a `*`."""
        return self._sender.address

    def start(self) -> bool:
        self._held_since: float | None = None
        self._has_warned = False
        return True

    def work(self, inputs: list[NDArray[Any]], _outputs: Any) -> int:
        if self._sender.departures():
            self._log.warn("the receiver has left; the CPIs that were on their way to it are lost")
        if not self._sender.send(inputs[0]):
            self._note_stall()
            return 0
        if self._has_warned:
            self._log.info("the receiver is taking packets")
        self._held_since, self._has_warned = None, False
        return len(inputs[0])

    def stop(self) -> bool:
        self._sender.departures()
        if self._sender.receivers and not self._part(_has_ended(self.gateway)):
            self._log.warn("the receiver hasn't confirmed the last CPIs, which may be lost")
        return True

    def _note_stall(self) -> None:
        self._held_since = self._held_since or time.monotonic()
        if time.monotonic() - self._held_since > STALL_SECONDS and not self._has_warned:
            self._has_warned = True
            trouble = "the receiver has taken nothing" if self._sender.receivers else "no receiver"
            self._log.warn(f"{trouble} for {STALL_SECONDS:g} s on {self._sender.address}; waiting")

    def _part(self, has_ended: bool) -> bool:
        """Sends the parting. Returns whether the receiver then disconnected, having read it all."""
        deadline = math.inf if has_ended else time.monotonic() + PARTING_SECONDS
        sent = False
        while time.monotonic() < deadline and not _is_told_to_stop():
            sent = sent or self._sender.send(*[b""] * (ENDED if has_ended else STOPPED))
            if self._sender.departures(wait=sent):
                return sent
            self._note_stall()
        return False


class link_source(gr.sync_block):
    """Connects to the link_sink at `address`, and gives its packets of `stream`.

    It waits for a sender that hasn't begun or has been stopped, and ends when the sender's stream
    does. A sender that falls silent for `timeout` seconds and four CPIs is a fault; 0 waits for
    ever. So is a packet of another size.
    """

    def __init__(self, stream: layout, address: str, timeout: float = 10.0) -> None:
        if not timeout >= 0:
            raise InputError(f"timeout is {timeout}, but must be 0 or more")
        self._size, self._address = packet_size(stream), address
        super().__init__("link_source", None, [(np.uint8, self._size)])
        self._timeout = max(timeout, stream.time_s(4)) if timeout else math.inf
        self._receiver: Receiver | None = self._connect()
        self._packets = np.empty((0, self._size), np.uint8)
        self._is_sending = False
        _alive.add(self)

    def start(self) -> bool:
        self._silent_since: float | None = None
        return True

    def work(self, _inputs: Any, outputs: list[NDArray[Any]]) -> int:
        # It never gives nothing: the scheduler would then pause for a quarter of a second.
        while not len(self._packets):
            if _is_told_to_stop():
                return 0
            if _is_unread(self.gateway) or self._receive() == WORK_DONE:
                self._is_sending = False
                return WORK_DONE
        given, self._packets = np.split(self._packets, [len(outputs[0])])
        outputs[0][: len(given)] = given
        return len(given)

    def _connect(self) -> "Receiver":
        from .sockets import Receiver  # only the link needs pyzmq

        return Receiver(self._address)

    def _receive(self) -> int:
        receiver = self._receiver = self._receiver or self._connect()
        frames = receiver.receive()
        if not frames:
            return self._note_silence()
        self._silent_since, self._is_sending = None, len(frames[-1]) > 0
        if not self._is_sending:
            if len(frames) == ENDED or not receiver.has_more():
                receiver.close()
                self._receiver = None
            return WORK_DONE if len(frames) == ENDED else 0
        if len(frames[-1]) % self._size:
            return fail(
                self,
                f"a message of {len(frames[-1])} bytes came from {self._address}, but a packet "
                f"has {self._size}: give both hosts the same description",
            )
        self._packets = np.frombuffer(frames[-1], np.uint8).reshape(-1, self._size)
        return 0

    def _note_silence(self) -> int:
        self._silent_since = self._silent_since or time.monotonic()
        if self._is_sending and time.monotonic() - self._silent_since > self._timeout:
            return fail(
                self,
                f"the sender at {self._address} has been silent for {self._timeout:g} s, and CPIs "
                "may be lost: check that host and the network",
            )
        return 0
