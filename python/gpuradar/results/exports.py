# SPDX-License-Identifier: GPL-3.0-or-later
"""--json-lines and --asterix."""

from collections.abc import Mapping
from datetime import datetime
from pathlib import Path

from gnuradio import gr

from .. import gpuradar_python as blocks
from ..description import Description
from ..pipeline.radar import Radar
from ..pipeline.request import Outputs
from ..pipeline.run import Run, stated_start
from ..pipeline.stream import ON_HOST, Stream
from ..stages.stage import PLOTS, TARGETS, TRACKS

LOSSES = {
    "asterix_out_of_range": "reports were left out of ASTERIX, as CAT048 holds only 0 to 256 NM",
    "asterix_too_fast": "reports have no speed in ASTERIX, as CAT048 holds only −512 to 511 m/s",
    "asterix_without_azimuth": (
        "reports were left out of ASTERIX, as CAT048 needs an azimuth; give [antenna] azimuth_deg"
    ),
}


def buses_of(radar: Description) -> list[str]:
    return [PLOTS, *[TARGETS] * bool(radar.targets), *[TRACKS] * bool(radar.tracker)]


def exported_files(outputs: Outputs, radar: Description) -> list[str]:
    """Each is named after its bus. CAT048 is of targets, or else of plots."""
    buses = buses_of(radar)
    return [
        *(f"{bus}.jsonl" for bus in buses if outputs.json_lines),
        *(f"{bus}.ast" for bus in buses[bool(radar.targets) :] if outputs.asterix),
    ]


def site_of(radar: Radar) -> blocks.site | None:
    antenna = radar.description.antenna
    is_known = antenna and antenna.latitude_deg is not None
    return (
        blocks.site(antenna.latitude_deg, antenna.longitude_deg) if antenna and is_known else None
    )


def start_seconds(radar: Radar) -> float | None:
    """Time 0 in seconds since 1970, from [antenna] or else the recording."""
    start = stated_start(radar)
    return start.timestamp() if start else None


class Exports:
    """The sinks that the flags ask for."""

    def __init__(self, radar: Radar, folder: Path, outputs: Outputs) -> None:
        self._radar, self._folder, self._outputs = radar, folder, outputs
        self._asterix: list[blocks.asterix_sink] = []

    def connect_to(self, run: Run) -> None:
        """Call it last: a radio's time 0 is known only just before the start."""
        self.connect(run.graph, {PLOTS: run.chain.plots, **run.chain.followed}, run.start_time)

    def connect(
        self, graph: gr.hier_block2, buses: Mapping[str, Stream], time_zero: datetime | None
    ) -> None:
        """Adds the sinks of these buses."""
        radar, outputs = self._radar, self._outputs
        start = time_zero.timestamp() if time_zero else None
        sender = (outputs.sac, outputs.sic, radar.description.simulation is not None)
        for path in (self._folder / name for name in exported_files(outputs, radar.description)):
            if not (stream := buses.get(path.stem)):
                continue
            if path.suffix == ".jsonl":
                sink = blocks.json_sink(stream.layout, str(path), start, **ON_HOST)
            else:
                place = (radar.antenna, site_of(radar))
                sink = blocks.asterix_sink(
                    stream.layout, str(path), start, *sender, *place, **ON_HOST
                )
                self._asterix.append(sink)
            stream.into(graph, block=sink)

    def summary(self) -> dict[str, int]:
        totals = [sink.totals() for sink in self._asterix]
        keys = (*LOSSES, "asterix_repeated") if totals else ()
        return {k: sum(getattr(each, k.removeprefix("asterix_")) for each in totals) for k in keys}
