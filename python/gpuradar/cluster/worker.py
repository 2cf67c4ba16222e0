# SPDX-License-Identifier: GPL-3.0-or-later
"""What a worker does with a chunk."""

import threading
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from types import SimpleNamespace
from typing import Any

import numpy as np
from distributed import get_worker
from gnuradio import gr
from numpy.typing import NDArray

from .. import gpuradar_python as blocks
from ..pipeline.extras import Extras
from ..pipeline.lanes import Lane, choose_lanes
from ..pipeline.memory import check_memory
from ..pipeline.radar import Radar
from ..pipeline.request import Outputs
from ..pipeline.run import CHIPS_FILE, Run, array_files
from ..pipeline.stream import Stream
from ..reports import HEADER, NOT_FINITE, OVERFLOWED
from ..results.exports import Exports, exported_files
from ..results.folder import TABLES
from ..stages.blanker import blanked_counts
from ..support.errors import InputWarning
from .chunks import Chunk, with_warm_up

_one_run = threading.Lock()  # a worker's threads share one device's memory


@dataclass(frozen=True)
class Job:
    """What is the same for all chunks."""

    outputs: Outputs
    backend: str
    devices: Mapping[Any, str]  # by worker's name; any other worker takes its first device


@dataclass(frozen=True)
class Processed:
    """A chunk's results, without those of its warm-up."""

    worker: str
    tables: dict[str, list[str]]  # each CSV file's lines, the heading first
    exports: dict[str, bytes]  # the files of --json-lines and --asterix
    arrays: dict[str, NDArray[Any]]  # the files of --save-maps, --save-profiles and --save-chips
    frame: SimpleNamespace | None  # as a map_frame, for the picture
    counts: dict[str, int]  # those of the summary that add up over chunks
    summary: dict[str, Any]  # of the whole run, warm-up and all
    gaps: list[tuple[int, int]]  # the samples that its lost packets cover, likewise
    plots: list[bytes]  # with [targets], each CPI's report


class _FromCpi(gr.basic_block):
    """Passes the reports from `first_cpi` on."""

    def __init__(self, reports: blocks.layout, first_cpi: int) -> None:
        port = [(np.uint8, reports.item_size)]
        super().__init__("from_cpi", port, port)
        self._first_cpi = first_cpi

    def general_work(self, inputs: list[NDArray[Any]], outputs: list[NDArray[Any]]) -> int:
        reports = inputs[0][: len(outputs[0])]
        cpis: NDArray[Any] = reports[:, : HEADER.itemsize].copy().view(HEADER)["cpi"]
        passed = reports[np.count_nonzero(cpis < self._first_cpi) :]
        outputs[0][: len(passed)] = passed
        self.consume_each(len(reports))
        return len(passed)


def process_chunk(chunk: Chunk, job: Job, with_frame: bool) -> Processed:
    warnings.simplefilter("ignore", InputWarning)  # the program has told them
    with _one_run:
        lanes = choose_lanes(job.backend, job.devices.get(get_worker().name))
        while True:
            done = _process(chunk, lanes, job.outputs, with_frame)
            # A clutter map learns nothing from a CPI with a NaN, which only a run can find.
            spoilt = done.summary["cpis_not_finite"] - done.counts["cpis_not_finite"]
            if not (longer := with_warm_up(chunk, spoilt)) or done.summary["faults"]:
                return done
            chunk = longer


def _process(chunk: Chunk, lanes: list[Lane], outputs: Outputs, with_frame: bool) -> Processed:
    # Targets and tracks span chunks, so the program makes them from all chunks' plots.
    worker, radar = get_worker(), Radar(chunk.description).up_to_plots()
    with TemporaryDirectory(dir=worker.local_directory) as temporary:
        folder = Path(temporary)
        check_memory(radar, lanes)
        run = Run(radar, lanes, extras=Extras(chips=outputs.chips))
        run.add_report_sinks(folder, keep=-1)
        run.add_savers(folder, outputs.arrays)
        probe = run.add_picture_probe() if with_frame else None
        if outputs.json_lines or outputs.asterix:
            _leave_out_warm_up(run, chunk.first_cpi)
        blankers = run.chain.stages.get("blanker", ())
        for blanker in blankers:
            blanker.count_from(chunk.first_cpi)
        exported = Exports(radar, folder, outputs)
        run.execute(armed=lambda: exported.connect_to(run))

        tables = {table: _lines(folder / table, chunk.first_cpi) for table in TABLES}
        paths = (folder / name for name in exported_files(outputs, radar.description))
        exports = {path.name: path.read_bytes() for path in paths if path.exists()}
        counts = _counts(run.detections.take().headers, chunk.first_cpi) | exported.summary()
        counts["plots"] = len(tables["plots.csv"]) - 1
        if "integration" in radar.stages:  # a report has several CPIs, and there is no warm-up
            counts |= {
                key: getattr(run.detections.totals(), key) for key in ("cpis", "cpis_not_finite")
            }
        counts |= blanked_counts(blankers)
        arrays = _arrays(folder, outputs, radar.pulses.entries, chunk.first_cpi)
        if outputs.chips:
            chips = np.load(folder / CHIPS_FILE)
            arrays[CHIPS_FILE] = chips[max(len(chips) - counts["plots"], 0) :]
        gaps = run.source.gaps() if radar.recording and radar.recording.zero_filled else []
        return Processed(
            str(worker.name),
            tables,
            exports,
            arrays,
            _frame(probe),
            counts,
            run.summary(),
            gaps,
            _plots(run, chunk.first_cpi) if radar.description.targets else [],
        )


def _leave_out_warm_up(run: Run, first_cpi: int) -> None:
    """Drops the warm-up's plots ahead of the sinks that are added later.

    An ASTERIX record doesn't name its CPI, so it couldn't be dropped afterwards.
    """
    plots = run.chain.plots
    gate = _FromCpi(plots.layout, first_cpi)
    run.graph.connect(*plots.ports, gate)
    run.chain.plots = Stream(gate, plots.layout)


def _plots(run: Run, first_cpi: int) -> list[bytes]:
    kept = run.plots.take()
    warm_up = np.count_nonzero(kept.headers["cpi"] < first_cpi)
    return list(kept.as_sent(run.chain.plots.layout))[warm_up:]


def _frame(probe: blocks.map_probe | None) -> SimpleNamespace | None:
    if not (frame := probe and probe.frame()):
        return None
    fields = ("cpi", "tile_rows", "tile_cells", "power")
    return SimpleNamespace(**{field: getattr(frame, field) for field in fields})


def _lines(path: Path, first_cpi: int) -> list[str]:
    with path.open() as file:
        return [next(file), *(row for row in file if int(row.partition(",")[0]) >= first_cpi)]


def _arrays(folder: Path, outputs: Outputs, prfs: int, first_cpi: int) -> dict[str, NDArray[Any]]:
    arrays = {}
    for values, cpis in (pair for each in outputs.arrays for pair in array_files(each, prfs)):
        reported = np.load(folder / cpis) >= first_cpi
        for name in (values, cpis):
            arrays[name] = np.asarray(np.load(folder / name, mmap_mode="r")[reported])
    return arrays


def _counts(headers: NDArray[Any], first_cpi: int) -> dict[str, int]:
    headers = headers[headers["cpi"] >= first_cpi]
    spoilt = headers["status"] & NOT_FINITE != 0
    columns = {
        "cpis": ~spoilt,
        "cpis_not_finite": spoilt,
        "cpis_overflowed": headers["status"] & OVERFLOWED != 0,
        "cells_tested": headers["cells_tested"],
        "detections": headers["stored"],
        "detections_lost": headers["found"] - headers["stored"],
    }
    return {key: int(column.sum()) for key, column in columns.items()}
