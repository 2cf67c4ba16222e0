# SPDX-License-Identifier: GPL-3.0-or-later
"""Text with a row of numbers on each line, as spreadsheets, oscilloscopes and scripts save it."""

import csv
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray

from ...support import limits
from ...support.errors import InputError
from .stored import Stored, iq_pairs

BLOCK_CHARACTERS = 1 << 20
MOST_HEADER_LINES = 1000
FEW_COLUMNS = 16  # up to so many are quantities, and more are a pulse's samples
_REAL = r"(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:e[-+]?\d+)?|nan|inf)"
NUMBER = re.compile(rf"\(?[-+−]?{_REAL}(?:[ij]|\s*[-+]+\s*{_REAL}[ij])?\)?", re.IGNORECASE)
NO_ROW = re.compile(r"""[\s,;|"]*(?:[#%].*|//.*)?""")
TIME_OF_DAY = re.compile(r"(?:[\d/.-]{8,10}[ T])?\d\d?:\d\d\S*(?: [AP]M)?", re.IGNORECASE)
COUNTERS = re.compile(r"(?:t|n|x|time\w*|index|idx|samples?|seconds?)\b|$", re.IGNORECASE)


@dataclass(frozen=True)
class _Form:
    """How a file's rows are written."""

    delimiter: str | None  # None: white space
    width: int
    is_complex: bool
    columns: tuple[int, ...]  # those that are read


@dataclass(frozen=True)
class _Start:
    """A file's first row."""

    heading: str  # the last line of words before it
    line: int
    position: int
    fields: list[str]
    delimiter: str  # "": white space


@dataclass(frozen=True)
class _Block:
    """Whole lines that are parsed together."""

    position: int
    first_line: int
    first_row: int


def _opened(path: Path) -> TextIO:
    return path.open(encoding="utf-8-sig", errors="replace")


def text_array(
    path: Path, wanted: Sequence[str], channels: int | None, needs_iq: bool
) -> tuple[Stored, str]:
    """The `wanted` columns, or else those of the samples; and words that say which they are."""
    with _opened(path) as file:
        top = _first_row(file)
        line, position, fields, delimiter = top.line, top.position, top.fields, top.delimiter
        names = _names(top.heading, delimiter or None, len(fields))
        numeric = tuple(n for n, field in enumerate(fields) if NUMBER.fullmatch(field))
        file.seek(position)
        text = _block_text(file)
        _check_commas(text, delimiter)
        is_complex = any(re.search(r"[\d.][ij]", fields[n]) for n in numeric)
        form = _Form(delimiter or None, len(fields), is_complex, numeric)
        start = _parsed(text, form, line)
        columns, are_pairs = _columns(names, form, start, wanted, channels, needs_iq)
        form = _Form(form.delimiter, form.width, is_complex, columns)
        blocks, rows = [], 0
        while text:
            blocks.append(_Block(position, line, rows))
            rows += len(_parsed(text, form, line))
            line += text.count("\n")
            position, text = file.tell(), _block_text(file)
    row_shape = (len(columns) // 2, 2) if are_pairs and len(columns) > 2 else (len(columns),)
    load = lru_cache(2)(partial(_load, path, form))

    def read(axis: int, part: slice) -> NDArray[Any]:
        first, end, _ = (slice(None) if axis else part).indices(rows)
        low, high = (bisect_right(blocks, n, key=lambda b: b.first_row) for n in (first, end - 1))
        values = np.concatenate([load(block) for block in blocks[low - 1 : high]])
        values = values[first - blocks[low - 1].first_row :][: end - first].reshape(-1, *row_shape)
        return values[(slice(None),) * axis + (part,)] if axis else values

    array = Stored(path=path, shape=(rows, *row_shape), dtype=start.dtype, read=read)
    chosen = ", ".join(names[n] for n in columns) if len(columns) <= FEW_COLUMNS else ""
    return array, f"the columns {chosen}" if chosen else "the table"


def _block_text(file: TextIO) -> str:
    return file.read(BLOCK_CHARACTERS) + file.readline(limits.TEXT_BYTES)


def _load(path: Path, form: _Form, block: _Block) -> NDArray[Any]:
    with _opened(path) as file:
        file.seek(block.position)
        return _parsed(_block_text(file), form, block.first_line)


def _fields(line: str, delimiter: str | None) -> list[str]:
    line = line.partition("#")[0].replace('"', "").strip(" \n").rstrip(f"{delimiter or ''} \t")
    return [field.strip() for field in line.split(delimiter)]


def _delimiter(row: str, with_words: bool) -> str | None:
    """What parts a row of numbers: "" for white space, and None if it is no such row."""
    is_spaced = re.search(r"\d,\d+\s+[-+\d]", row) and ";" not in row  # with decimal commas
    for delimiter in [*(["\t"] if is_spaced else ";\t|,"), *([] if with_words else [""])]:
        if delimiter not in row:
            continue
        fields = [
            each for each in _fields(row, delimiter or None) if not TIME_OF_DAY.fullmatch(each)
        ]
        if fields and (any if with_words else all)(map(NUMBER.fullmatch, fields)):
            return delimiter
    return None


def _is_numbered_heading(line: str, following: str) -> bool:
    """Whether a line only numbers the columns, as pandas does those with no names."""
    numbers = re.split(r"[,;\t]", line.strip().lstrip(",;"))
    counts = len(numbers) > 1 and numbers == [str(n) for n in range(len(numbers))]
    return counts and ("." in following or line[0] in ",;\t")


def _first_row(file: TextIO) -> _Start:
    """The first row of only numbers or, if there is none, the first that has some."""
    for with_words in (False, True):
        file.seek(0)
        heading, heading_line = "", 0
        position, line = 0, file.readline(limits.TEXT_BYTES)
        for number in range(1, MOST_HEADER_LINES):
            if "\0" in line:
                raise InputError("isn't UTF-8 text; save it so, or set [input] format if it is raw")
            after, following = file.tell(), file.readline(limits.TEXT_BYTES)
            if _is_numbered_heading(line, following):
                heading = ""
            elif not NO_ROW.fullmatch(line.strip()):
                if (delimiter := _delimiter(line, with_words)) is not None:
                    start = _Start(
                        heading, number, position, _fields(line, delimiter or None), delimiter
                    )
                    _check_heading(start, heading_line)
                    return start
                heading, heading_line = line, number
            elif re.search(r"\w", line):
                heading, heading_line = line, 0  # a comment, which may name the columns
            position, line = after, following
    raise InputError("has no row of numbers; give a line to each sample, such as 0.25,-0.5")


def _check_heading(start: _Start, line: int) -> None:
    """Refuses a heading that may be a first row with a fault, which would shift every sample."""
    fields = start.heading.strip("\n").replace('"', "").split(start.delimiter or None)
    has_numbers = any(NUMBER.fullmatch(field.strip()) for field in fields)
    if line and has_numbers and len(fields) == len(start.fields):
        raise InputError(
            f"has {start.heading.strip()[:60]!r} in line {line}, which may be a heading or a row; "
            "mend it, or put a # before it"
        )


def _names(heading: str, delimiter: str | None, width: int) -> list[str]:
    """The columns' names, or their numbers from 0 if the heading doesn't name them."""
    line = heading.lstrip("#% ").rstrip().rstrip(delimiter)
    names = next(csv.reader([line], delimiter=delimiter)) if delimiter else line.split()
    if delimiter and len(names) > width and iq_pairs(names) != iq_pairs(names[:width]):
        raise InputError(f"has no numbers under {names[width]} in its first row; mend that row")
    if len(names) != width:
        return [str(n) for n in range(width)]
    return [name.strip(' "') for name in names]


def _check_commas(text: str, delimiter: str) -> None:
    if delimiter == "," and "." not in text and (odd := re.search(r"-?\d+,0\d+|-0,\d+", text)):
        raise InputError(
            f"has {odd[0]}, whose comma may be a decimal one or part two columns; save it with "
            "decimal points"
        )
    commas = re.findall(r"[\d.]*,[\d.,]*", text) if delimiter != "," else []
    if delimiter == ";" and not commas and re.search(r"(?m)(?:^|;)-?\d{2,3}(?:;|$)", text):
        commas = re.findall(r"\d*\.[\d.]*", text)  # points, among numbers that have none
    if commas and all(re.fullmatch(r"[1-9]\d{0,2}[,.]\d{3}", each) for each in commas):
        raise InputError(
            f"has {commas[0]}, whose separator may be a decimal one or mark thousands; save it "
            "with decimal points and no other separators"
        )


def _parsed(text: str, form: _Form, first_line: int) -> NDArray[Any]:
    """[row, column] of whole lines."""
    plain = text.replace('"', "").replace("−", "-")
    if form.delimiter != ",":
        plain = plain.replace(",", ".")
    if form.is_complex:
        plain = re.sub(r"(?<=[\d.])i", "j", plain).replace("+-", "-")
        plain = re.sub(r"(?<=\d) *([-+]) *(?=[\d.][\w.+-]*j)", r"\1", plain)
    lines = plain.split("\n")
    rows = [line for line in lines if not NO_ROW.fullmatch(line)]
    if not rows:
        return np.empty((0, len(form.columns)))
    try:
        return _numbers(rows, form)
    except (ValueError, IndexError):
        pass
    while len(rows) > 1:  # halves them, down to the first that is at fault
        half = len(rows) // 2
        try:
            _numbers(rows[:half], form)
            rows = rows[half:]
        except (ValueError, IndexError):
            rows = rows[:half]
    index = lines.index(rows[0])
    words = text.split("\n")[index].strip()[:60]
    raise InputError(
        f"has {words!r} in line {first_line + index}, where the first row has {form.width} "
        "numbers; mend or remove that line"
    )


def _numbers(rows: Sequence[str], form: _Form) -> NDArray[Any]:
    ends = f"{form.delimiter or ''} \t"
    if any(
        len(row.partition("#")[0].rstrip(ends).split(form.delimiter)) > form.width for row in rows
    ):
        raise ValueError("a row has too many fields")
    kind = complex if form.is_complex else float
    return np.loadtxt(rows, kind, delimiter=form.delimiter, usecols=form.columns, ndmin=2)


def _columns(
    names: list[str],
    form: _Form,
    start: NDArray[Any],
    wanted: Sequence[str],
    channels: int | None,
    needs_iq: bool,
) -> tuple[tuple[int, ...], bool]:
    """The columns of the samples, and whether they are I and Q in turn."""
    listed = ", ".join(names[:FEW_COLUMNS])
    if wanted:
        numbers = {str(n): n for n in form.columns} | {names[n].casefold(): n for n in form.columns}
        for name in wanted:
            if name.casefold() not in numbers:
                raise InputError(f"has no column {name}; set [input] variable to some of {listed}")
        columns = tuple(numbers[name.casefold()] for name in wanted)
    elif pairs := iq_pairs(names):
        return tuple(names.index(name) for pair in pairs for name in pair), True
    else:
        kept = zip(form.columns, start.T, strict=True)
        columns = tuple(n for n, values in kept if not _counts(names[n], values))
    count = len(columns)
    if not form.is_complex and count == 2 * (channels or 1) and (needs_iq or count > 2):
        return columns, True
    one_channel = 1 if form.is_complex else 2
    if not count or (one_channel < count <= FEW_COLUMNS and not wanted and count != channels):
        raise InputError(
            f"has the columns {listed}; set [input] variable to those of the samples, such as "
            '["I", "Q"], or [radar] channels to their number'
        )
    return columns, False


def _counts(name: str, values: NDArray[Any]) -> bool:
    """Whether a column is the samples' time or number: one that only rises, or is named so."""
    steps = np.diff(values.real)
    if len(steps) < 8 or steps.max() <= 0:
        return False
    return bool(steps.min() >= 0 or (COUNTERS.match(name) and np.mean(steps >= 0) > 0.9))
