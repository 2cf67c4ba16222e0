# SPDX-License-Identifier: GPL-3.0-or-later
"""The error for faults that the user can mend."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A fault in the flags, the description or the input: one message with the key or file and
    the cure."""


@contextmanager
def reading(name: object) -> Iterator[None]:
    """Puts the file's name before any InputError, and makes one of any OSError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except OSError as error:
        raise InputError(
            f"{name}: can't be read ({error.strerror or error}); check the path and its permissions"
        ) from None
