# SPDX-License-Identifier: GPL-3.0-or-later
"""A configuration's text, and its groups of values, which know where in the file they are."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..keys.values import Number, Whole, refusal
from ..support.errors import InputError

MOST_BYTES = 1 << 22  # a day's log is a small part of this
WORD = 2**32 - 1


@dataclass(frozen=True)
class Entry:
    """A command's fields, or a JSON object's. `place` is its line and name, or its key."""

    place: str
    values: Mapping[str, Any]

    def has(self, name: str) -> bool:
        return name in self.values

    def value(self, name: str) -> Any:
        if name not in self.values:
            raise InputError(f"{self._named(name)} is missing")
        return self.values[name]

    def number(self, name: str, low: float = -1e12, high: float = 1e12) -> float:
        return Number(low, high).read(self.value(name), self._named(name), Path())

    def whole(self, name: str, low: int = 0, high: int = WORD) -> int:
        value = self.value(name)
        if isinstance(value, str) and re.fullmatch(r"0[xX][0-9a-fA-F]{1,16}", value):
            value = int(value, 16)
        return Whole(low, high).read(value, self._named(name), Path())

    def child(self, name: str) -> "Entry":
        return _object(self._named(name), self.value(name))

    def children(self, name: str) -> list["Entry"]:
        """The objects in a list. A missing list is an empty one, and MATLAB writes a list of
        one as its object."""
        items = self.values.get(name, [])
        if isinstance(items, dict):
            return [self.child(name)]
        if not isinstance(items, list):
            raise refusal(self._named(name), items, "a list")
        return [_object(f"{self._named(name)}[{i}]", item) for i, item in enumerate(items)]

    def renamed(self, names: Mapping[str, str]) -> "Entry":
        """The same values under other names. `names` maps each new name to the file's."""
        return Entry(self.place, {new: self.value(old) for new, old in names.items()})

    def fault(self, text: str) -> InputError:
        return InputError(f"{self.place} {text}")

    def unsupported(self, what: str, cure: str) -> InputError:
        return self.fault(f"asks for {what}, which can't be processed; {cure}")

    def _named(self, name: str) -> str:
        return f"{self.place} {name}".lstrip()


@dataclass(frozen=True)
class Command:
    """A line of a text format: a name, and fields that are known by their order."""

    line: int
    name: str
    words: Sequence[str]

    @property
    def place(self) -> str:
        return f"line {self.line}: {self.name}"

    def entry(self, *layouts: Sequence[str]) -> Entry:
        """The fields, named by the layout that has their number. No layout leaves them out."""
        if not layouts:
            return Entry(self.place, {})
        for names in layouts:
            if len(names) == len(self.words):
                return Entry(self.place, dict(zip(names, self.words, strict=True)))
        counts = " or ".join(str(len(names)) for names in layouts)
        raise InputError(
            f"{self.place} has {len(self.words)} fields, but must have {counts}: "
            + ", ".join(layouts[0])
        )


def _object(place: str, value: Any) -> Entry:
    if not isinstance(value, dict):
        raise refusal(place or "the whole file", value, "a JSON object, in braces")
    return Entry(place, value)


def _read_text(path: Path) -> str:
    size = path.stat().st_size
    if not path.is_file():
        raise InputError("isn't an ordinary file; give the sensor's configuration")
    if size > MOST_BYTES:
        raise InputError("is too large to be a sensor's configuration; give samples as --input")
    # All that is read is ASCII. Comments and logged paths may be in any code page.
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError("isn't UTF-8 text; give the sensor's configuration, saved as UTF-8")
    return text


def read_lines(path: Path) -> list[str]:
    return _read_text(path).split("\n")


def read_json(path: Path) -> Entry:
    text = _read_text(path)
    try:
        root = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"isn't valid JSON: {error}") from None
    return _object("", root)
