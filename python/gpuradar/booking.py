# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes one change on every lane, from one CPI."""

import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from .gpuradar_python import pulse_framer

NEXT_CPI = -1
Setter = Callable[[Any, int], int]  # of a block and a CPI; gives the CPI from which it holds


def at_or_soon_after(change: Setter, block: Any, at_cpi: int) -> int:
    """For a change that other blocks have accepted: `at_cpi` may go by while they plan theirs."""
    try:
        return change(block, at_cpi)
    except ValueError:
        return change(block, NEXT_CPI)


class Booking:
    """Chooses the CPI of a change, while the lanes run on and without holding them up."""

    def __init__(self, framers: Sequence[pulse_framer], start_cpi: int) -> None:
        self._framers, self._start_cpi = framers, start_cpi
        self._booked: dict[str, int] = defaultdict(int)  # each stage's last change
        self._cpis_before = 0  # the first framer's, when those were booked

    def change(
        self,
        stage: str,
        lanes: Sequence[Any],
        change: Setter,
        at_cpi: int,
        planning_seconds: float,
        followers: Sequence[str] = (),
    ) -> int:
        """Books `change` on a stage's blocks, which together take so long to plan it.

        `followers` are the stages that must then change at the same CPI.
        """
        if (before := self._framers[0].totals().cpis_before) != self._cpis_before:
            self._cpis_before = before  # the stream has started over, which clears the bookings
            self._booked.clear()
        booked = max(self._booked[name] for name in (stage, *followers))
        if len(lanes) == 1 and booked <= self._frontier():
            return self.book(stage, lanes, change, at_cpi)
        if at_cpi != NEXT_CPI:
            if at_cpi < (earliest := max(self._frontier(), booked)):
                raise ValueError(
                    f"at_cpi is {at_cpi}, but must be {earliest} or later, as a lane has begun "
                    "earlier CPIs or has a change booked"
                )
            return self.book(stage, lanes, change, at_cpi)
        for patience in (1, 2, 4):
            ahead = max(self._frontier_after(patience * planning_seconds), booked)
            try:
                return self.book(stage, lanes, change, ahead)
            except ValueError:
                if self._frontier() <= ahead:  # so it is the value that was refused
                    raise
        return self.book(stage, lanes, change, NEXT_CPI)

    def book(self, stage: str, lanes: Sequence[Any], change: Setter, at_cpi: int) -> int:
        """If the first lane refuses, nothing has changed. Once it accepts, all must follow."""
        at_cpi = self._booked[stage] = change(lanes[0], at_cpi)
        last = self.follow(stage, lanes[1:], change, at_cpi)
        if last != at_cpi:
            warnings.warn(
                f"CPI {at_cpi} went by while the lanes were planned, so some changed only at CPI "
                f"{last}; state a later at_cpi",
                RuntimeWarning,
                stacklevel=5,
            )
        return last

    def follow(self, stage: str, lanes: Sequence[Any], change: Setter, at_cpi: int) -> int:
        """Changes each block at `at_cpi` or, if that has gone by, as soon as it can."""
        for block in lanes:
            self._booked[stage] = max(self._booked[stage], at_or_soon_after(change, block, at_cpi))
        return max(self._booked[stage], at_cpi)

    def _frontier(self) -> int:
        """One past the last CPI that any framer has passed on."""
        ends = [0]
        for framer in self._framers:
            totals, share = framer.totals(), framer.output_layout().share
            if turns := totals.cpis + totals.cpis_dropped - totals.cpis_before:
                first = self._start_cpi + (share.cpi_first - self._start_cpi) % share.cpi_step
                ends.append(first + (turns - 1) * share.cpi_step + 1)
        return max(ends)

    def _frontier_after(self, seconds: float) -> int:
        """A CPI that is still ahead in `seconds`, judged by watching the lanes for as long."""
        margin = 4  # planning is slower beside running lanes, and CPIs come in bursts
        before = max(self._frontier(), self._start_cpi)
        time.sleep(seconds)
        now = self._frontier()
        return now and now + margin * (now - before) + 1
