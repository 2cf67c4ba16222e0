# SPDX-License-Identifier: GPL-3.0-or-later
"""--json-lines and --asterix."""

from pathlib import Path

from .. import gpuradar_python as blocks
from ..pipeline.chain import ON_HOST
from ..pipeline.radar import Radar
from ..pipeline.request import Outputs
from ..pipeline.run import Run, stated_start

LOSSES = {
    "asterix_out_of_range": "plots were left out of plots.ast, as CAT048 holds only 0 to 256 NM",
    "asterix_too_fast": "plots have no speed in plots.ast, as CAT048 holds only −512 to 511 m/s",
    "asterix_without_azimuth": (
        "plots were left out of plots.ast, as CAT048 needs an azimuth; give [antenna] azimuth_deg"
    ),
}


def start_seconds(radar: Radar) -> float | None:
    """Time 0 in seconds since 1970, from [antenna] or else the recording."""
    start = stated_start(radar)
    return start.timestamp() if start else None


class Exports:
    """The sinks that the flags ask for."""

    def __init__(self, run: Run, folder: Path, outputs: Outputs) -> None:
        self._run, self._folder, self._outputs = run, folder, outputs
        self._asterix: blocks.asterix_sink | None = None

    def connect(self) -> None:
        """Adds the sinks. Call it last: a radio's time 0 is known only just before the start."""
        run, outputs, plots = self._run, self._outputs, self._run.chain.plots
        start = run.start_time.timestamp() if run.start_time else None
        if outputs.json_lines:
            path = str(self._folder / "plots.jsonl")
            plots.into(run.graph, block=blocks.json_sink(plots.layout, path, start, **ON_HOST))
        if outputs.asterix:
            sender = (outputs.sac, outputs.sic, run.radar.description.simulation is not None)
            path = str(self._folder / "plots.ast")
            self._asterix = blocks.asterix_sink(plots.layout, path, start, *sender, **ON_HOST)
            plots.into(run.graph, block=self._asterix)

    def summary(self) -> dict[str, int]:
        if self._asterix is None:
            return {}
        totals = self._asterix.totals()
        counts = (*LOSSES, "asterix_repeated")
        return {key: getattr(totals, key.removeprefix("asterix_")) for key in counts}
