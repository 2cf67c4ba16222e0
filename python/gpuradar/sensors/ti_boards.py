# SPDX-License-Identifier: GPL-3.0-or-later
"""Where the antennas are on TI's evaluation boards.

A place is (across, up) in steps of about half a wavelength. Across grows to the right of someone
who faces the antennas, as it does in the tables of TI's SDK.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

Place = tuple[float, float]

LINE = ((0, 0), (1, 0), (2, 0), (3, 0))


@dataclass(frozen=True)
class Board:
    transmitters: Sequence[Place]
    receivers: Sequence[Place] = LINE
    polarity: Sequence[int] = (1, 1, 1, 1)  # -1 for a receiver's patch that is fed from behind
    step: float | None = None  # metres, or None for half the sweep's middle wavelength

    def array(
        self, turns: Sequence[Sequence[int]], receivers: Sequence[int], wavelength: float
    ) -> dict[str, Any]:
        """The [array] table. Transmitters that send in the same turn count as one between them."""
        step = self.step or wavelength / 2

        def middle(places: Sequence[Place]) -> list[float]:
            return [step * sum(axis) / len(places) for axis in zip(*places, strict=True)]

        table: dict[str, Any] = {
            "receivers": [middle([self.receivers[each]]) for each in receivers],
            "transmitters": [middle([self.transmitters[each] for each in turn]) for turn in turns],
        }
        polarity = [self.polarity[each] for each in receivers]
        return table | ({"polarity": polarity} if len(set(polarity)) > 1 else {})


XWR1642 = Board(((0, 0), (4, 0)))
USUAL = Board(((0, 0), (2, 1), (4, 0)))  # xWR1243, 1443, 1843 and 2243
AWR1843_AOP = Board(((0, 0), (0, -1), (0, -2)), LINE[::-1])
AWR2944 = Board(((0, 0), (2, 1.6), (4, 0), (8, 0)))
XWR6843_ISK = replace(USUAL, step=2.5e-3)
XWR6843_ODS = Board(
    ((0, 0), (2, 0), (2, -2)), ((0, 0), (0, -1), (1, -1), (1, 0)), (1, -1, -1, 1), 2.426e-3
)
XWR6843_AOP = Board(
    ((0, 0), (2, -2), (0, -2)), ((1, -1), (1, 0), (0, -1), (0, 0)), (1, -1, 1, -1), 2.5e-3
)

SIXTY_GHZ = r"6[48](43|xx)"
FOUR_LANES = r"(12|14|22)(43|xx)"
NAMED = (
    (SIXTY_GHZ + r".*aop", XWR6843_AOP),
    (SIXTY_GHZ + r".*ods", XWR6843_ODS),
    (SIXTY_GHZ, XWR6843_ISK),
    (r"18(43|xx).*aop", AWR1843_AOP),
    (r"294", AWR2944),
    (FOUR_LANES + r"|18(43|xx)", USUAL),
)


def is_a(pattern: str, device: str) -> bool:
    return re.search(pattern, device, re.IGNORECASE) is not None


def board_of(device: str, transmitters: int, frequency: float) -> Board:
    """The named board, or else the usual one. `transmitters` is the highest that is enabled.

    The name xWR1642 settles nothing, because mmWave Studio logs it for later devices too.
    """
    for pattern, board in NAMED:
        if is_a(pattern, device) and transmitters <= len(board.transmitters):
            return board
    if transmitters > len(USUAL.transmitters):
        return AWR2944
    return XWR1642 if transmitters <= 2 and frequency > 70e9 else USUAL
