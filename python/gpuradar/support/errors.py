# SPDX-License-Identifier: GPL-3.0-or-later
"""Errors and warnings that the user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A fault in the flags, the description or the input: one message with the key or file and
    the cure."""


class InputWarning(UserWarning):
    """Input that is possible, but more likely a slip."""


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


@contextmanager
def writing(name: object) -> Iterator[None]:
    """Names the file in any OSError, as the blocks do."""
    try:
        yield
    except OSError as error:
        raise OSError(f"can't write {name}: {error.strerror or error}") from None
