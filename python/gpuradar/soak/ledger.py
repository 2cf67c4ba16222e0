# SPDX-License-Identifier: GPL-3.0-or-later
"""Checks that every CPI either arrives once, in order, with its targets, or has an excuse."""

import numpy as np

from ..reports import Reports
from . import scene


class SoakError(Exception):
    """The processor did something wrong."""


def expect(holds: object, failure: str) -> None:
    if not holds:
        raise SoakError(failure)


class Ledger:
    """Accounts for every CPI. `spoilt` is the source's set of CPIs that lack samples."""

    def __init__(self, spoilt: set[int]) -> None:
        self.checked = self.lost_to_overflows = self.lost_to_stops = 0
        self.next_cpi = 0
        self._spoilt = spoilt
        self._resumptions: list[int] = []
        self._truth = scene.targets()

    def excuse_until(self, cpi: int) -> None:
        """Notes an abrupt stop, which may cost an unbroken run of CPIs just before `cpi`."""
        self._resumptions.append(cpi)

    def check(self, plots: Reports) -> None:
        cpis = plots.headers["cpi"].astype(np.int64)
        if len(cpis) == 0:
            return
        due = np.r_[self.next_cpi, cpis[:-1] + 1]
        for at in np.flatnonzero(cpis != due):
            self._account_for(int(due[at]), int(cpis[at]))
        passed = self._spoilt.copy().intersection(cpis.tolist())
        expect(not passed, f"CPIs {sorted(passed)} lack samples, but were processed")
        self._check_targets(plots)
        self.checked += len(cpis)
        self.next_cpi = int(cpis[-1]) + 1

    def _account_for(self, due: int, arrived: int) -> None:
        expect(arrived > due, f"CPI {arrived} came after CPI {due - 1}")
        resumed = max([due, *(cpi for cpi in self._resumptions if cpi <= arrived)])
        self._resumptions = [cpi for cpi in self._resumptions if cpi > arrived]
        for cpi in range(resumed, arrived):
            expect(cpi in self._spoilt, f"CPI {cpi} had all its samples, but never arrived")
        self._spoilt.difference_update(range(due, arrived))
        self.lost_to_stops += resumed - due
        self.lost_to_overflows += arrived - resumed

    def _check_targets(self, plots: Reports) -> None:
        heads, records = plots.headers, plots.records
        truth = self._truth[heads["cpi"] % scene.CYCLE]
        present = ~np.isnan(truth[..., 0])
        for at in np.flatnonzero((heads["stored"] != present.sum(1)) | (heads["status"] != 0)):
            cpi, cells = heads["cpi"][at], truth[at, present[at], 0]
            found = records["range_cell"][records["cpi"] == cpi]
            raise SoakError(f"CPI {cpi} has plots at cells {found}, but targets at {cells}")
        for true, (name, tolerance) in zip(truth[present].T, scene.TOLERANCES.items(), strict=True):
            for at in np.flatnonzero(~(abs(records[name] - true) <= tolerance)):
                cpi, found = records["cpi"][at], records[name][at]
                raise SoakError(f"CPI {cpi} has a plot with {name} {found:.2f}, not {true[at]}")
