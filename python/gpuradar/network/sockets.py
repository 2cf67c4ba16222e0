# SPDX-License-Identifier: GPL-3.0-or-later
"""The two ends of a ZeroMQ link. No call waits for longer than a moment.

They are PUSH and PULL sockets whose messages are whole packets, as those of GNU Radio's blocks
are. A sender's last message is of empty frames, which those blocks pass over.
"""

import re
import socket
from collections.abc import Callable
from typing import Any

import zmq
from zmq.utils.monitor import recv_monitor_message

from ..support.errors import InputError

MOMENT_MS = 100
QUEUED = 4  # messages at each end
# TCP's probes find a host that has gone without closing, and ZeroMQ then connects again. ZeroMQ's
# own heartbeats would also cut off a receiver that is only slow.
KEEPALIVE = {
    zmq.TCP_KEEPALIVE: 1,
    zmq.TCP_KEEPALIVE_IDLE: 2,
    zmq.TCP_KEEPALIVE_INTVL: 1,
    zmq.TCP_KEEPALIVE_CNT: 5,
}


def _open(kind: int, address: str, attach: Callable[[Any], object]) -> Any:
    end: Any = zmq.Context.instance().socket(kind)
    for option, value in {zmq.SNDHWM: QUEUED, zmq.RCVHWM: QUEUED, **KEEPALIVE}.items():
        end.setsockopt(option, value)
    try:
        attach(end)
    except (zmq.ZMQError, OSError) as error:
        end.close()
        raise InputError(
            f'address "{address}" can\'t be used: {error.strerror}; give a free one such as '
            "tcp://127.0.0.1:5555, with the sending host's name or number"
        ) from None
    return end


def _in_numbers(address: str) -> str:
    """`address` with any host name resolved. ZeroMQ listens only on an IP address or interface."""
    parts = re.fullmatch(r"tcp://([\w.-]+)(:.*)", address)
    if not parts or parts[1] in (name for _, name in socket.if_nameindex()):
        return address
    return f"tcp://{socket.gethostbyname(parts[1])}{parts[2]}"


class Sender:
    def __init__(self, address: str) -> None:
        def listen(end: Any) -> None:
            end.linger = 1000  # ms
            self._events = end.get_monitor_socket(zmq.EVENT_ACCEPTED | zmq.EVENT_DISCONNECTED)
            end.bind(_in_numbers(address))

        self._socket = _open(zmq.PUSH, address, listen)
        self.address = self._socket.last_endpoint.decode()
        self.receivers = 0

    def send(self, *frames: Any) -> bool:
        """Sends one message. Returns False if no receiver had room for it."""
        self._socket.poll(MOMENT_MS, zmq.POLLOUT)
        try:
            self._socket.send_multipart(frames, zmq.NOBLOCK)  # it may have left since the poll
        except zmq.Again:
            return False
        return True

    def departures(self, wait: bool = False) -> int:
        """The receivers that have left since the last call. It brings `receivers` up to date."""
        left = 0
        while self._events.poll(MOMENT_MS if wait and not left else 0):
            came = recv_monitor_message(self._events)["event"] == zmq.EVENT_ACCEPTED
            self.receivers += 1 if came else -1
            left += not came
        return left


class Receiver:
    def __init__(self, address: str) -> None:
        self._socket = _open(zmq.PULL, address, lambda end: end.connect(address))

    def receive(self) -> list[memoryview]:
        """A message's frames, or none."""
        if not self._socket.poll(MOMENT_MS):
            return []
        return [frame.buffer for frame in self._socket.recv_multipart(copy=False)]

    def has_more(self) -> bool:
        return bool(self._socket.poll(0))

    def close(self) -> None:
        self._socket.close()
