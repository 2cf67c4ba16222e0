# SPDX-License-Identifier: GPL-3.0-or-later
"""Keeps result files to whole lines when the program is killed.

SIGKILL can end a write at any page of the file, so only a process that outlives the program can
take the part line back. This file is that process too, and imports nothing of the package.
"""

import mmap
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

LINE_FILES = ("detections.csv", "plots.csv", "plots.jsonl", "truth.csv")


def keeper(folder: Path, lock: int, scratch: Path) -> "subprocess.Popen[bytes]":
    """A context, at whose end, or the program's, the files that were made in it lose any part
    line, and `scratch` is removed. It holds the descriptor `lock` until then."""
    made = [folder / name for name in LINE_FILES if not (folder / name).exists()]
    command = [sys.executable, "-I", "-S", __file__, *map(str, [scratch, *made])]
    return subprocess.Popen(command, stdin=subprocess.PIPE, pass_fds=[lock], start_new_session=True)


def _trim(path: Path) -> None:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        whole = text.rfind(b"\n") + 1
        if whole < len(text):
            os.truncate(path, whole)


if __name__ == "__main__":
    sys.stdin.buffer.read()  # until the program closes the pipe, or dies
    Path(sys.argv[1]).unlink(missing_ok=True)
    for name in sys.argv[2:]:
        with suppress(FileNotFoundError, ValueError):  # absent, or empty
            _trim(Path(name))
