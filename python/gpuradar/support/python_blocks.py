# SPDX-License-Identifier: GPL-3.0-or-later
"""Faults in blocks that are written in Python."""

import traceback
from collections.abc import Callable
from functools import wraps
from types import TracebackType
from typing import Any

from gnuradio import gr

from ..gpuradar_python import record_fault

WORK_DONE = -1


def fail(block: Any, message: str) -> int:
    """Logs and records a fault. Returns what work() must, to end the stream."""
    gr.logger(block.alias()).error(message)
    record_fault(block, message)
    return WORK_DONE


def with_traceback(error: BaseException, trace: TracebackType | None) -> str:
    """An exception as a fault's message: what it says, and then where it came from."""
    lines = [f"{type(error).__name__}: {error}\n"]
    lines += traceback.format_exception(type(error), error, trace) if trace else []
    return "".join(lines).rstrip().encode(errors="backslashreplace").decode()


def guarded(kind: Any) -> Any:
    """Decorates a Python block's class, so that an exception in start(), work() or stop() is a
    fault. In GNU Radio one in start() hangs the flowgraph, and one in stop() aborts the process."""

    def guard(method: Callable[..., Any], instead: Any) -> Callable[..., Any]:
        @wraps(method)
        def attempt(self: Any, *arguments: Any) -> Any:
            try:
                return method(self, *arguments)
            except Exception as error:
                if not self._has_failed:  # after the first fault, the rest are only its echoes
                    traceback.print_exc()
                    fail(self, f"{type(error).__name__}: {error}")
                self._has_failed = True
                return instead

        return attempt

    begin, advance = guard(kind.start, True), guard(kind.handle_general_work, WORK_DONE)

    def start(self: Any) -> Any:
        self._has_failed = False
        return begin(self)

    def handle_general_work(self: Any, *arguments: Any) -> Any:
        return WORK_DONE if self._has_failed else advance(self, *arguments)

    kind.start, kind.handle_general_work = start, handle_general_work
    kind.stop = guard(kind.stop, True)
    return kind
