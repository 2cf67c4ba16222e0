# SPDX-License-Identifier: GPL-3.0-or-later
"""The status line."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from PyQt5 import QtWidgets

from ..gpuradar_python import detection_sink, layout, plot_sink
from ..stages.blanker import blanked_counts
from .display import Display
from .gpu_meter import GpuMeter


class status_line(Display):
    """The rate, the load and the losses of the chain that gives `reports`, plots or detections.

    The load is the program's processor time, displays included, in percent of one core. A CPI from
    `first_cpi` on that never arrives counts as dropped. `blankers` gives the chain's blanker
    blocks, whose share of blanked samples since the last update is shown. While blocks hold GPU
    memory, the GPUs' load and that memory follow.
    """

    def __init__(
        self,
        reports: layout,
        first_cpi: int = 0,
        interval: float = 1.0,
        blankers: Callable[[], Iterable[Any]] = tuple,
    ) -> None:
        make = plot_sink if reports.kind == "plots" else detection_sink
        sink = make(reports, keep=1, backend="cpu")
        super().__init__([sink], QtWidgets.QLabel("Waiting for the first CPI"), interval)
        self.widget.setSizePolicy(QtWidgets.QSizePolicy.Ignored, QtWidgets.QSizePolicy.Fixed)
        self._sink, self._reports, self._first_cpi = sink, reports, first_cpi
        self._before = (time.monotonic(), time.process_time(), sink.totals())
        turns = reports.entries
        self._seconds_each = (
            reports.time_s(turns * reports.share.cpi_step * reports.integrated) / turns
        )
        self._missing = self._newest = 0
        self._blankers, self._blanked = blankers, dict[str, int]()
        self._gpus = GpuMeter()

    def _number_of(self, cpi: int) -> int:
        """How many reports come before the one that has a CPI."""
        step, added = self._reports.share.cpi_step, self._reports.integrated
        turns = self._reports.entries if step == 1 else 1
        return int(cpi // step // (added * turns) * turns + cpi // step % turns)

    def refresh(self) -> None:
        totals, headers = self._sink.totals(), self._sink.take().headers
        now, used = time.monotonic(), time.process_time()
        (then, used_then, before), self._before = self._before, (now, used, totals)
        arrived = totals.cpis + totals.cpis_not_finite
        if not arrived:
            return
        if len(headers):
            self._newest = int(headers["cpi"][-1])
            # Only if nothing came in between do the count and the index belong together.
            if self._sink.totals().last_arrival == totals.last_arrival:
                due = self._number_of(self._newest) - self._number_of(self._first_cpi) + 1
                self._missing = max(due - arrived, 0)

        parts, cpis = [f"CPI {self._newest}"], totals.cpis - before.cpis
        if cpis:
            since = before.last_arrival or then
            rate = cpis / (totals.last_arrival - since)
            pace = rate * self._seconds_each
            parts.append(f"{rate:.1f} CPI/s, {pace:.2f} × real time")
            parts.append(f"{(totals.found - before.found) / cpis:.1f} {self._reports.kind} per CPI")
        else:
            parts.append(f"no result for {now - totals.last_arrival:.0f} s")
        parts += self._share_blanked()
        parts.append(f"CPU load {100 * (used - used_then) / (now - then):.0f}% of a core")
        dropped = self._missing + totals.cpis_not_finite
        parts.append(f"{dropped} CPIs dropped")
        if totals.cpis_overflowed:
            parts.append(f"{totals.cpis_overflowed} reports overflowed: lower Pfa")
        parts += self._gpus.parts()
        self._write(parts)
        self.widget.setStyleSheet("color: #d02020" if dropped or totals.cpis_overflowed else "")

    def _write(self, parts: list[str]) -> None:
        """Breaks the line where it must. Qt's own wrapping would make GRC's window scroll."""
        lines, width_of = parts[:1], self.widget.fontMetrics().horizontalAdvance
        for part in parts[1:]:
            if width_of(longer := f"{lines[-1]}   |   {part}") <= self.widget.width():
                lines[-1] = longer
            else:
                lines.append(part)
        self.widget.setText("\n".join(lines))

    def _share_blanked(self) -> list[str]:
        before, self._blanked = self._blanked, blanked_counts(self._blankers())
        new = {key: count - before.get(key, 0) for key, count in self._blanked.items()}
        if new.get("samples_judged", 0) <= 0:
            return []
        return [f"{new['samples_blanked'] / new['samples_judged']:.2%} blanked"]
