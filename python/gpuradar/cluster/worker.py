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
from numpy.typing import NDArray

from .. import gpuradar_python as blocks
from ..errors import InputWarning
from ..lanes import choose_lanes
from ..memory import check_memory
from ..radar import Radar
from ..reports import NOT_FINITE, OVERFLOWED
from ..run import Run
from .chunks import Chunk

TABLES = ("detections.csv", "plots.csv")

_one_run = threading.Lock()  # the fault record belongs to the process


@dataclass(frozen=True)
class Job:
    """What is the same for all chunks."""

    backend: str
    devices: Mapping[Any, str]  # by worker's name; any other worker takes its first device
    save_maps: bool


@dataclass(frozen=True)
class Processed:
    """A chunk's results, without those of its warm-up."""

    worker: str
    tables: dict[str, list[str]]  # each CSV file's lines, the heading first
    maps: NDArray[np.float32] | None
    maps_cpi: NDArray[np.int64] | None
    frame: SimpleNamespace | None  # as a map_frame, for the picture
    counts: dict[str, int]  # those of the summary that add up over chunks
    summary: dict[str, Any]  # of the whole run, warm-up and all


def process_chunk(chunk: Chunk, job: Job, with_frame: bool) -> Processed:
    name = get_worker().name
    warnings.simplefilter("ignore", InputWarning)  # the program has told them
    with _one_run, TemporaryDirectory() as temporary:
        folder = Path(temporary)
        radar, lanes = Radar(chunk.description), choose_lanes(job.backend, job.devices.get(name))
        check_memory(radar, lanes)
        run = Run(radar, lanes)
        run.add_report_sinks(folder, keep=-1)
        if job.save_maps:
            run.add_map_sink(folder)
        probe = run.add_picture_probe() if with_frame else None
        run.execute()

        tables = {table: _lines(folder / table, chunk.first_cpi) for table in TABLES}
        counts = _counts(run.detections.take().headers, chunk.first_cpi)
        counts["plots"] = len(tables["plots.csv"]) - 1
        maps, indices = _maps(folder, chunk.first_cpi) if job.save_maps else (None, None)
        return Processed(str(name), tables, maps, indices, _frame(probe), counts, run.summary())


def _frame(probe: blocks.map_probe | None) -> SimpleNamespace | None:
    if not (frame := probe and probe.frame()):
        return None
    fields = ("cpi", "tile_rows", "tile_cells", "power")
    return SimpleNamespace(**{field: getattr(frame, field) for field in fields})


def _lines(path: Path, first_cpi: int) -> list[str]:
    with path.open() as file:
        return [next(file), *(row for row in file if int(row.partition(",")[0]) >= first_cpi)]


def _maps(folder: Path, first_cpi: int) -> tuple[NDArray[np.float32], NDArray[np.int64]]:
    indices = np.load(folder / "maps_cpi.npy")
    reported = indices >= first_cpi
    return np.asarray(np.load(folder / "maps.npy", mmap_mode="r")[reported]), indices[reported]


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
