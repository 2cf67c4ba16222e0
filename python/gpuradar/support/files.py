# SPDX-License-Identifier: GPL-3.0-or-later
"""Where the demo is, and how files are written so that a full disk cuts none short."""

import ctypes
import os
from pathlib import Path
from typing import IO

from .errors import writing

DEMO = Path(__file__).parents[1] / "demo.toml"
MFD_CLOEXEC = 1


def partial_of(path: Path) -> Path:
    """Where `write_whole` writes first."""
    return path.with_name(f".{path.name}.partial")


def write_whole(path: Path, content: str | bytes) -> None:
    """Writes a file atomically: it ends up whole or as it was."""
    partial = partial_of(path)
    with writing(path):
        try:
            partial.write_bytes(content.encode() if isinstance(content, str) else content)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


def append_whole(path: Path, content: str | bytes) -> None:
    """Adds all of `content` or, if that fails, none of it."""
    rest = memoryview(content.encode() if isinstance(content, str) else content)
    with writing(path), path.open("ab", buffering=0) as file:
        size = file.tell()
        try:
            while rest:
                rest = rest[file.write(rest) :]
        except OSError:
            file.truncate(size)
            raise


def file_in_memory() -> tuple[IO[bytes], Path]:
    """A file that no disk holds, and the path that opens it again until it is closed."""
    libc = ctypes.CDLL(None, use_errno=True)  # conda's Python has no os.memfd_create
    if (descriptor := libc.memfd_create(b"gpuradar", MFD_CLOEXEC)) < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    file = os.fdopen(descriptor, "w+b")
    return file, Path(f"/proc/self/fd/{file.fileno()}")
