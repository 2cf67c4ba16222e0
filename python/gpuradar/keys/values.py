# SPDX-License-Identifier: GPL-3.0-or-later
"""The kinds of value that a key can hold. Each reads what a user may type, or says what it wants.

`name` is the key as the message should show it, and `folder` is what paths are relative to.
"""

import cmath
import numbers
import os
import re
import reprlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from dateutil.parser import isoparse

from ..support.errors import InputError
from .prefixes import Reading, with_unit

STANDARD_INPUT = Path("-")
LEAP_SECOND = re.compile(r"(?<=\d\d:\d\d:)60")


def spelling(word: object) -> str:
    """The one form of a key or choice that differs only in case, hyphens or spaces."""
    return re.sub(r"[\s-]+", "_", str(word).strip().casefold())


def refusal(name: str, value: object, wanted: str) -> InputError:
    return InputError(f"{name} is {reprlib.repr(value)}, but must be {wanted}")


def is_list(value: object) -> bool:
    return isinstance(value, list | tuple) or (isinstance(value, np.ndarray) and value.ndim > 0)


def _finite(value: Any) -> complex | None:
    if isinstance(value, numbers.Number | str) and not isinstance(value, bool):
        with suppress(ValueError, OverflowError):
            number = complex(value)  # type: ignore[arg-type]
            return number if cmath.isfinite(number) else None
    return None


class Value:
    """How one key is read."""

    def read(self, value: Any, name: str, folder: Path) -> Any:
        raise NotImplementedError

    def wanted(self) -> str:
        """What is allowed, to follow "must be"."""
        raise NotImplementedError


@dataclass(frozen=True)
class Number(Value):
    low: float = -1e300
    high: float = 1e300
    unit: str = ""

    def read(self, value: Any, name: str, folder: Path) -> float:
        number = _finite(value)
        if number is None or number.imag or not self.low <= number.real <= self.high:
            raise refusal(name, value, self.wanted() + self._slip(value, name))
        return number.real

    def _slip(self, value: Any, name: str) -> str:
        """Advice to add to a refusal if the value's unit looks wrong, or else "".

        units.py has the slips that stay in range.
        """
        if isinstance(value, str) and (reading := with_unit(value, self.unit)):
            return f"; {reading.cure}, with no unit or quotes"
        typed = (_finite(value) or 0j).real
        if self.unit == "Hz" and 1e-7 <= typed < self.low:
            return "; " + Reading(typed, "GHz" if typed >= 1e-3 else "period").guess(name)
        if self.unit == "s" and self.high < typed < 1e6:
            return "; " + Reading(typed, "ns" if self.low < 1e-9 else "ms").guess(name)
        return ""

    def wanted(self) -> str:
        if self.high == Number.high:
            return "a finite number"
        return f"a number from {self.low:g} to {self.high:g} {self.unit}".rstrip()


@dataclass(frozen=True)
class Whole(Value):
    low: int
    high: int

    def read(self, value: Any, name: str, folder: Path) -> int:
        number = _finite(value)
        if number is not None and not number.imag and number.real.is_integer():
            # A float would round a 64-bit seed or sample index.
            whole = int(value) if isinstance(value, numbers.Integral) else int(number.real)
            if self.low <= whole <= self.high:
                return whole
        raise refusal(name, value, self.wanted())

    def wanted(self) -> str:
        return f"a whole number from {self.low} to {self.high}"


class Complex(Value):
    def read(self, value: Any, name: str, folder: Path) -> complex:
        if is_list(value) and len(value) == 2:
            return complex(*(Number().read(part, name, folder) for part in value))
        number = _finite(value)
        if number is None:
            raise refusal(name, value, self.wanted())
        return number

    def wanted(self) -> str:
        return "a finite number or [real, imaginary]"


class Flag(Value):
    def read(self, value: Any, name: str, folder: Path) -> bool:
        if isinstance(value, str | int | np.bool_):
            if spelling(value) in ("true", "yes", "on", "1"):
                return True
            if spelling(value) in ("false", "no", "off", "0"):
                return False
        raise refusal(name, value, self.wanted())

    def wanted(self) -> str:
        return "true or false"


class Choice(Value):
    def __init__(self, *choices: str) -> None:
        self.choices = choices

    def read(self, value: Any, name: str, folder: Path) -> str:
        if spelling(value) not in self.choices:
            raise refusal(name, value, self.wanted())
        return spelling(value)

    def wanted(self) -> str:
        return "one of " + ", ".join(f'"{choice}"' for choice in self.choices)


@dataclass(frozen=True)
class Text(Value):
    """A word for someone else to read, such as UHD. It must contain the pattern `needs`."""

    example: str
    needs: str = r"\S"

    def read(self, value: Any, name: str, folder: Path) -> str:
        if not (isinstance(value, str) and value.isprintable() and re.search(self.needs, value)):
            raise refusal(name, value, self.wanted())
        return value

    def wanted(self) -> str:
        return f'text in quotes, such as "{self.example}"'


class Name(Value):
    """The name of something in a file, or its number."""

    def read(self, value: Any, name: str, folder: Path) -> str:
        if isinstance(value, bool) or not isinstance(value, str | int) or not str(value).strip():
            raise refusal(name, value, self.wanted())
        return str(value).strip()

    def wanted(self) -> str:
        return "a name in quotes"


class Datatype(Value):
    """A SigMF datatype or a UHD format, as the canonical SigMF datatype.

    i24 and o8, a byte whose zero is 128, are the WAV samples that SigMF has no name for.
    """

    def read(self, value: Any, name: str, folder: Path) -> str:
        text = re.sub(r"^([fs])c", r"c\1", spelling(value)).replace("cs", "ci")
        match = re.fullmatch(r"([rc](?:f32|f64|i24|o8|[iu](?:8|16|32)))(_le|_be)?", text)
        if not match:
            raise refusal(name, value, self.wanted())
        return match[1] if match[1].endswith("8") else match[1] + (match[2] or "_le")

    def wanted(self) -> str:
        return (
            "a SigMF datatype (c or r; f32, f64, i32, i16, i8, u32, u16 or u8; _le or _be), such "
            'as "ci16_le", or UHD\'s "fc64", "fc32", "sc16" or "sc8"'
        )


class SampleFormat(Datatype):
    """A datatype, or the order of the words in a DCA1000's capture."""

    def read(self, value: Any, name: str, folder: Path) -> str:
        if re.fullmatch(r"dca1000_[24]lane(_real)?", spelling(value)):
            return spelling(value)
        return super().read(value, name, folder)

    def wanted(self) -> str:
        return f'{super().wanted()}, or "dca1000_2lane" or "dca1000_4lane", with _real if they are'


class Time(Value):
    def read(self, value: Any, name: str, folder: Path) -> datetime:
        with suppress(ValueError, OverflowError):
            time = value
            if isinstance(value, str):  # a leap second counts as the second after it, as in POSIX
                text, leaps = LEAP_SECOND.subn("59", value.strip().upper())
                time = isoparse(text) + timedelta(seconds=leaps)
            if isinstance(time, datetime):
                return time.replace(tzinfo=time.tzinfo or timezone.utc).astimezone(timezone.utc)
        raise refusal(name, value, self.wanted())

    def wanted(self) -> str:
        return "a UTC date and time, such as 2025-06-01T12:00:00Z"


@dataclass(frozen=True)
class File(Value):
    or_standard_input: bool = False

    def read(self, value: Any, name: str, folder: Path) -> Path:
        text = str(value) if isinstance(value, str | Path) else ""
        if not text or "\0" in text:
            raise refusal(name, value, self.wanted())
        if self.or_standard_input and text == str(STANDARD_INPUT):
            return STANDARD_INPUT
        # Path.expanduser would raise on a file whose name merely starts with a tilde.
        return folder / os.path.expanduser(text)  # noqa: PTH111

    def wanted(self) -> str:
        return "a file's path, in quotes"


@dataclass(frozen=True)
class Several(Value):
    """A list. A lone value counts as a list of one."""

    each: Value
    most: int

    def read(self, value: Any, name: str, folder: Path) -> tuple[Any, ...]:
        if not is_list(value):
            return (self.each.read(value, name, folder),)
        if not 1 <= len(value) <= self.most:
            raise InputError(f"{name} has {len(value)} entries, but must have 1 to {self.most}")
        return tuple(self.each.read(item, f"{name}[{i}]", folder) for i, item in enumerate(value))

    def wanted(self) -> str:
        return f"{self.each.wanted()}, or a list of them"


class InTurn(Several):
    """One value, or a list that the CPIs take in turn. A list of one counts as that value."""

    def read(self, value: Any, name: str, folder: Path) -> Any:
        values = super().read(value, name, folder)
        return values if len(values) > 1 else values[0]


@dataclass(frozen=True)
class Places(Value):
    """Antennas' places."""

    most: int

    def read(self, value: Any, name: str, folder: Path) -> tuple[Any, ...]:
        if not is_list(value) or not all(is_list(each) and len(each) == 2 for each in value):
            raise refusal(name, value, self.wanted())
        return Several(Several(Number(-1e5, 1e5, "m"), 2), self.most).read(value, name, folder)

    def wanted(self) -> str:
        return "a list of [across, up] in metres, such as [[0, 0], [0.002, 0]]"


@dataclass(frozen=True)
class Array(Value):
    """Real taps (one dimension) or complex rows (two), inline or as the path of a .npy file."""

    dimensions: int
    longest: int

    def read(self, value: Any, name: str, folder: Path) -> tuple[Any, ...] | Path:
        if isinstance(value, str | Path):
            return File().read(value, name, folder)
        if not is_list(value) or (self.dimensions == 2 and not all(map(is_list, value))):
            raise refusal(name, value, self.wanted())
        each = Number() if self.dimensions == 1 else Several(Complex(), self.longest)
        rows = Several(each, self.longest).read(value, name, folder)
        if self.dimensions == 2 and len({len(row) for row in rows}) > 1:
            raise InputError(f"{name} has rows of different lengths; make them all as long")
        return rows

    def wanted(self) -> str:
        inline = "real numbers" if self.dimensions == 1 else "rows of complex numbers"
        return f"a list of {inline}, or the path of a .npy file of them"


class Curve(Value):
    """A monopulse curve, which has to be inverted."""

    def read(self, value: Any, name: str, folder: Path) -> tuple[tuple[float, float], ...]:
        points = Several(Several(Number(), 2), 1 << 16).read(value, name, folder)
        if len(points) < 2 or any(len(point) != 2 for point in points):
            raise refusal(name, value, self.wanted())
        for column in zip(*points, strict=True):
            if {(a < b) - (a > b) for a, b in pairwise(column)} not in ({1}, {-1}):
                raise refusal(name, value, self.wanted())
        return points

    def wanted(self) -> str:
        return "two or more [degrees, ratio] pairs in which each column only rises or only falls"
