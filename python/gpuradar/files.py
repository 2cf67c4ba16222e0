# SPDX-License-Identifier: GPL-3.0-or-later
"""Where the demo is, and how small files are written."""

from pathlib import Path

DEMO = Path(__file__).with_name("demo.toml")


def write_whole(path: Path, text: str) -> None:
    """The file ends up whole or as it was, even on a full disk."""
    partial = path.with_name(f"{path.name}.partial")
    try:
        partial.write_text(text)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
