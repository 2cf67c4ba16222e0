# SPDX-License-Identifier: GPL-3.0-or-later
"""--json-lines and --asterix."""

from argparse import Namespace
from datetime import datetime
from pathlib import Path

from .. import gpuradar_python as blocks
from ..chain import ON_HOST
from ..run import Run

LOSSES = {
    "asterix_out_of_range": "plots were left out of plots.ast, as CAT048 holds only 0 to 256 NM",
    "asterix_too_fast": "plots have no speed in plots.ast, as CAT048 holds only −512 to 511 m/s",
    "asterix_without_azimuth": "plots lie due north in plots.ast; give [antenna] azimuth_deg",
}


class Exports:
    """The sinks that the flags ask for, on a run that has its report sinks."""

    def __init__(self, run: Run, folder: Path, options: Namespace) -> None:
        plots, start = run.chain.plots, run.summary()["start_time"]
        seconds = datetime.fromisoformat(start).timestamp() if start else None
        self._asterix = None
        if options.json_lines:
            path = str(folder / "plots.jsonl")
            plots.into(run.graph, block=blocks.json_sink(plots.layout, path, seconds, **ON_HOST))
        if options.asterix:
            sender = (options.sac, options.sic, run.radar.description.simulation is not None)
            path = str(folder / "plots.ast")
            self._asterix = blocks.asterix_sink(plots.layout, path, seconds, *sender, **ON_HOST)
            plots.into(run.graph, block=self._asterix)

    def summary(self) -> dict[str, int]:
        if self._asterix is None:
            return {}
        totals = self._asterix.totals()
        return {key: getattr(totals, key.removeprefix("asterix_")) for key in LOSSES}
