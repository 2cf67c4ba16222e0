# SPDX-License-Identifier: GPL-3.0-or-later
"""A source that overflows at random, as a radio does, and notes what that cost."""

import random
import threading
from collections import deque
from typing import Any

import numpy as np
import pmt
from gnuradio import gr

from . import scene
from .scene import CPI_SAMPLES, CYCLE

ENDLESS = 2**62
MEAN_CPIS_BETWEEN_OVERFLOWS = 400


def _cpis_begun(position: int) -> int:
    return -(-position // CPI_SAMPLES)


class OverflowingSource(gr.sync_block):
    """Gives the scene's cycle, in the chirp that is due, and carries on after a restart."""

    def __init__(self, seed: int) -> None:
        super().__init__("overflowing_source", None, [np.int16] * scene.CHANNELS)
        self.overflows = 0
        self.spoilt: set[int] = set()  # the CPIs that lack samples, until they are ticked off
        self.first_cpi = 0  # the first whole one of this run
        self._random = random.Random(seed)
        self._cycles = [scene.samples(bandwidth) for bandwidth in scene.BANDWIDTHS]
        self._chirp = 0
        self._switches: deque[int] = deque()  # the samples at which the chirp turns round
        self._position, self._limit = 0, 0
        self._next_overflow = 2 * CYCLE * CPI_SAMPLES  # the clutter map settles first
        self._needs_tag = self._ending = False
        self._changed = threading.Condition()

    @property
    def cpis(self) -> int:
        """How many whole CPIs' time has passed."""
        return self._position // CPI_SAMPLES

    def hold(self, cpis_ahead: int = 0) -> int:
        """Makes the source wait for `release` before a coming CPI, and returns that CPI."""
        with self._changed:
            cpi = _cpis_begun(self._position) + cpis_ahead
            self._limit = cpi * CPI_SAMPLES
            return cpi

    def release(self) -> None:
        with self._changed:
            self._limit = ENDLESS
            self._changed.notify()

    def switch_chirp(self, at_cpi: int) -> None:
        self._switches.append(at_cpi * CPI_SAMPLES)

    def finish(self) -> None:
        """Ends the stream after one more whole CPI, which tells the framers of any last gap."""
        with self._changed:
            self.hold(1)
            self._next_overflow = max(self._next_overflow, self._limit + 1)
            self._ending = True
            self._changed.notify()

    def start(self) -> bool:
        self._needs_tag, self._ending = True, False
        self.first_cpi = _cpis_begun(self._position)
        return True

    def work(self, _: Any, outputs: list[Any]) -> int:
        with self._changed:
            if not self._changed.wait_for(
                lambda: self._position < self._limit or self._ending, timeout=0.02
            ):
                return 0
            if self._position >= self._limit:
                return -1
            if self._position == self._next_overflow:
                self._overflow()
            while self._switches and self._switches[0] <= self._position:
                self._switches.popleft()
                self._chirp ^= 1
            return self._give(outputs)

    def _overflow(self) -> None:
        lost = self._random.randint(1, self._random.choice([10, CPI_SAMPLES, 20 * CPI_SAMPLES]))
        end = min(self._position + lost, self._limit - 1)
        if end > self._position:
            self.spoilt.update(range(self.cpis, _cpis_begun(end)))
            self.overflows += 1
        self._position, self._needs_tag = end, True
        calm = self._random.expovariate(1 / MEAN_CPIS_BETWEEN_OVERFLOWS)
        self._next_overflow = end + 1 + int(calm * CPI_SAMPLES)

    def _give(self, outputs: list[Any]) -> int:
        if self._needs_tag:
            seconds, rest = divmod(self._position, int(scene.RATE))
            time = pmt.make_tuple(pmt.from_uint64(seconds), pmt.from_double(rest / scene.RATE))
            self.add_item_tag(0, self.nitems_written(0), pmt.intern("rx_time"), time)
            self._needs_tag = False
        cycle = self._cycles[self._chirp]
        first = self._position % cycle.shape[1]
        switch = self._switches[0] if self._switches else ENDLESS
        ahead = min(self._limit, self._next_overflow, switch) - self._position
        count: int = min(len(outputs[0]), cycle.shape[1] - first, ahead)
        for output, channel in zip(outputs, cycle, strict=True):
            output[:count] = channel[first : first + count]
        self._position += count
        return count
