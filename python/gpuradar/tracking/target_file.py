# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads a targets.csv, also as a spreadsheet saves it."""

import csv
import math
import re
import reprlib
from array import array
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..gpuradar_python import tracker
from ..keys.values import spelling
from ..support.errors import InputError, reading

MOST_BYTES = 1 << 30
HEADING_LINES = 20  # in which the heading is sought
RATE, AZIMUTH, UNFOLDED = "range_rate_mps", "azimuth_deg", "unfolded"
BOUNDS = {
    "look": (0, 10**15),
    "time_s": (-1e12, 1e12),
    "range_m": (0, tracker.most_range_m),
    RATE: (-3e8, 3e8),
    AZIMUTH: (-720, 720),
}
TARGET = np.dtype([(name, float) for name in (*BOUNDS, "line")])
Targets = NDArray[Any]  # of TARGET

UNKNOWN = ("", "nan", "na", "n/a", "#n/a", "null")
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


def read_targets(path: Path) -> Targets:
    """The file's targets by look, whatever the order of its rows. A folded rate is left out."""
    with reading(path):
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"is over {MOST_BYTES >> 30} GiB; split it by look")
        try:
            with path.open(encoding="utf-8-sig") as file:
                targets = np.frombuffer(_numbers(file), TARGET)
        except UnicodeDecodeError:
            raise InputError("isn't UTF-8 text; save it as CSV UTF-8") from None
    return targets[np.argsort(targets["look"], kind="stable")]


def _heading(lines: Iterator[str]) -> tuple[int, str, list[str]]:
    """The heading's line, the separator, and the columns' names. A title may stand above it."""
    for number, line in enumerate(islice(lines, HEADING_LINES), 1):
        for separator in ",;\t|":
            names = [spelling(name.strip(" \"'\n")) for name in line.split(separator)]
            if len(BOUNDS.keys() & names) < 2:
                continue
            for name in BOUNDS:
                if names.count(name) != 1:
                    fault = "is there twice" if name in names else "is missing"
                    raise InputError(
                        f"line {number}: the column {name} {fault}; the heading needs each of "
                        f"{', '.join(BOUNDS)} once"
                    )
            return number, separator, names
    raise InputError(f"line 1: there is no heading; start the file with {','.join(BOUNDS)}")


def _numbers(lines: Iterator[str]) -> "array[float]":
    """The fields of TARGET for each row, in one run."""
    above, separator, names = _heading(lines)
    places = {name: names.index(name) for name in BOUNDS}
    needed, numbers, marks = max(places.values()) + 1, array("d"), _DecimalMarks()
    rows, line = (
        csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True),
        above + 1,
    )
    try:
        for row in rows:
            if "".join(row).strip() and spelling(row[0]) != names[0]:  # not a joined file's heading
                if len(row) < needed or "".join(row[len(names) :]).strip():
                    raise InputError(
                        f"there are {len(row)} values, but the heading has {len(names)}; mend the "
                        "row or remove it"
                    )
                numbers.extend([_value(name, row[at], marks, line) for name, at in places.items()])
                if UNFOLDED in names[: len(row)] and _is_zero(row[names.index(UNFOLDED)]):
                    numbers[list(BOUNDS).index(RATE) - len(BOUNDS)] = math.nan
                numbers.append(line)
            line = above + rows.line_num + 1
    except InputError as error:
        raise InputError(f"line {line}: {error}") from None
    except csv.Error as error:
        raise InputError(f"line {line}: isn't valid CSV ({error}); check its quotes") from None
    if separator != ";":
        marks.check_commas_are_decimal()
    return numbers


def _is_zero(field: str) -> bool:
    return re.fullmatch(r"0([.,]0*)?|false", field.strip().lower()) is not None


class _DecimalMarks:
    """Takes decimal points or decimal commas, and refuses what may be a thousands separator."""

    def __init__(self) -> None:
        self._first: dict[str, tuple[int, str]] = {}  # by mark: its line and its number
        self._only_grouped = True

    def with_point(self, text: str, line: int) -> str:
        for mark, other in (".,", ",."):
            if mark in text:
                self._first.setdefault(mark, (line, text))
                if other in self._first:
                    where, number = self._first[other]
                    raise InputError(
                        f"numbers have both points and commas ({reprlib.repr(text)} here, and "
                        f"{reprlib.repr(number)} on line {where}); use one decimal mark, and no "
                        "thousands separator"
                    )
        if "," in text and not GROUPED.fullmatch(text):
            self._only_grouped = False
        return text.replace(",", ".")

    def check_commas_are_decimal(self) -> None:
        if "," in self._first and self._only_grouped:
            line, text = self._first[","]
            raise InputError(
                f"line {line}: the comma in {text!r} may mark decimals or thousands; use a decimal "
                "point, and no thousands separator"
            )


def _value(name: str, field: str, marks: _DecimalMarks, line: int) -> float:
    text = field.strip().replace("−", "-")
    if name == RATE and text.lower() in UNKNOWN:
        return math.nan
    plain = marks.with_point(text, line)
    try:
        value = float(plain)
    except ValueError:
        value = math.nan
    low, high = BOUNDS[name]
    if low <= value <= high and (name != "look" or value.is_integer()):
        return value
    raise InputError(
        f"{name} is {reprlib.repr(text) if text else 'empty'}, but must be a "
        f"{'whole ' * (name == 'look')}number from {low:g} to {high:g}"
        + ", or empty"
        * (name == RATE)
    )
