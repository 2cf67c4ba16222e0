# SPDX-License-Identifier: GPL-3.0-or-later
"""What is said while a stage is planned: whose refusal it is, and why it takes long."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ..support.errors import InputError

PATIENCE = 1.0  # seconds


@contextmanager
def section(name: str) -> Iterator[None]:
    """Tells which section a block's refusal is about."""
    try:
        yield
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"[{name}] {error}") from None


@contextmanager
def telling_if_slow(doing: str) -> Iterator[None]:
    timer = threading.Timer(PATIENCE, lambda: print(f"Planning: {doing}", file=sys.stderr))
    timer.daemon = True
    if doing:
        timer.start()
    try:
        yield
    finally:
        timer.cancel()
