# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes a recording's targets and tracks on the program's own machine, from its chunks' plots."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from gnuradio import gr

from .. import gpuradar_python as blocks
from ..pipeline import surveillance
from ..pipeline.radar import Radar
from ..pipeline.request import Outputs
from ..pipeline.run import stated_start
from ..pipeline.stream import Stream
from ..results.exports import Exports
from ..stages.stage import PLOTS

LENGTH_BYTES = 4  # before each report that is kept


@dataclass(frozen=True)
class Followed:
    counts: dict[str, int]  # for the summary
    faults: list[str]


class Follower:
    """Keeps the plots in a nameless file in `folder`, so that memory doesn't grow with them."""

    def __init__(self, radar: Radar, folder: Path) -> None:
        self._radar, self._kept = radar, TemporaryFile(dir=folder)  # noqa: SIM115

    def add(self, reports: Iterable[bytes]) -> None:
        for report in reports:
            self._kept.write(len(report).to_bytes(LENGTH_BYTES, "little") + report)

    def write(self, folder: Path, outputs: Outputs) -> Followed:
        """Writes the files of the targets and tracks. It takes no more plots after that."""
        graph, plots = gr.top_block("targets"), self._radar.layouts[PLOTS]
        with self._kept:
            source = surveillance.report_source(plots, self._reports())
            streams = surveillance.follow(graph, self._radar, Stream(source, plots))
            sinks = surveillance.add_sinks(graph, streams, folder)
            exported = Exports(self._radar, folder, outputs)
            exported.connect(graph, streams, stated_start(self._radar))
            graph.run()
        return Followed(surveillance.counts(sinks) | exported.summary(), blocks.take_faults(graph))

    def _reports(self) -> Iterator[bytes]:
        self._kept.seek(0)
        while length := self._kept.read(LENGTH_BYTES):
            yield self._kept.read(int.from_bytes(length, "little"))
