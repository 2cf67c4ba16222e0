# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes one change on many blocks, from one CPI."""

from collections.abc import Callable, Iterable
from typing import Any

from ..gpuradar_python import change_together, waveform

NEXT_CPI = -1


def change_all(blocks: Iterable[Any], setter: Callable[[Any], object], at_cpi: int) -> int:
    """Returns the CPI from which all the blocks have changed. If one refuses, none has."""

    def setters() -> None:
        for block in list(blocks):
            setter(block)

    return change_together(setters, at_cpi)


def change_waveform(
    pulse: waveform, compressions: Iterable[Any], followers: Iterable[Any], at_cpi: int
) -> int:
    """`followers` would learn of the pulse from their streams. Telling them now spares the streams
    the wait for their planning, and brings out a refusal before anything has changed."""

    def setters() -> None:
        shaping = None
        for block in list(compressions):
            block.set_waveform(pulse)
            shaping = block.output_layout().range
        for block in list(followers) if shaping else []:
            block.set_range_filters(shaping)

    return change_together(setters, at_cpi)
