# SPDX-License-Identifier: GPL-3.0-or-later
"""What all the programs share: how they speak, and how an error becomes an exit status."""

import errno
import os
import signal
import sys
import warnings
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from io import TextIOWrapper
from typing import Any

from ..support.errors import InputWarning, writing

NO_READER = (errno.EPIPE, errno.EIO)  # a pipe that has closed, or a terminal that has hung up


class _Stream:
    """A standard stream that never stops the work: what it can't take is dropped."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream or open(os.devnull, "w")  # noqa: PTH123, SIM115
        self.failure: OSError | None = None
        if isinstance(self._stream, TextIOWrapper):
            self._stream.reconfigure(errors="backslashreplace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def _attempt(self, call: Callable[..., object], *arguments: str) -> None:
        try:
            call(*arguments)
        except OSError as error:
            self.failure = error
            with open(os.devnull, "w") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())  # Python flushes it again at exit


def _show_warning(message: Warning | str, *_: object, **__: object) -> None:
    print(f"warning: {message}", file=sys.stderr)


def exit_status(program: Callable[[], int]) -> int:
    """Runs a program, and turns its errors into one message and the status that they call for."""
    out: Any = _Stream(sys.stdout)
    errors: Any = _Stream(sys.stderr)
    with redirect_stdout(out), redirect_stderr(errors), warnings.catch_warnings():
        warnings.showwarning = _show_warning
        warnings.simplefilter("default", InputWarning)
        try:
            status = program()
            out.flush()
            if out.failure and out.failure.errno not in NO_READER:
                with writing("standard output"):
                    raise out.failure
            return status
        except (ValueError, OSError, RuntimeError, MemoryError) as error:
            print(f"error: {error}", file=sys.stderr)
            return 2 if isinstance(error, ValueError) else 1
        except KeyboardInterrupt:
            return 128 + signal.SIGINT
        finally:
            out.flush()
