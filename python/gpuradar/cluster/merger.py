# SPDX-License-Identifier: GPL-3.0-or-later
"""Joins chunks, which come in order, into the result files of one run."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from ..pipeline.radar import Radar
from ..recordings import streamed_part
from ..support.errors import writing
from ..support.files import append_whole
from .chunks import Chunk, warm_up_cpis
from .worker import JSON_LINES, Processed

ENDINGS = ("samples_left_over", "bytes_left_over")
LOSSES = ("cpis_dropped", "gaps", "samples_lost", *ENDINGS)


class Merger:
    """Appends chunks to the result files, which are whole after each.

    With several recordings, each row says which one it is from.
    """

    def __init__(self, folder: Path, radars: Sequence[Radar]) -> None:
        self._folder, self._radars = folder, radars
        self._counts = [Counter(dict.fromkeys(LOSSES, 0)) for _ in radars]
        self._firsts: dict[int, dict[str, Any]] = {}  # each recording's first chunk's summary
        self._workers: dict[str, dict[str, Any]] = {}  # each one's last summary
        self._lost: list[list[tuple[int, int]]] = [[] for _ in radars]  # to packets, in order
        self.chunks = 0
        self.faults: list[str] = []

    def add(self, chunk: Chunk, done: Processed) -> None:
        for name, lines in done.tables.items():
            self._append_rows(self._folder / name, lines, chunk.recording)
        for name, data in done.exports.items():
            if name == JSON_LINES and len(self._radars) > 1:
                data = data.replace(b"}\n", b',"recording":%d}\n' % chunk.recording)
            append_whole(self._folder / name, data)
        for name, array in done.arrays.items():
            _append_array(self._folder / name, array)
        self._counts[chunk.recording].update(done.counts)
        _unite(self._lost[chunk.recording], done.gaps)
        self._firsts.setdefault(chunk.recording, done.summary)
        self._workers[done.worker] = done.summary
        self.chunks += 1
        self.faults += [f"worker {done.worker}: {fault}" for fault in done.summary["faults"]]
        if chunk.is_last and not self.faults:
            self._count_losses(chunk.recording, done.summary)

    def summary(self) -> dict[str, Any]:
        """The summary of all chunks so far. At least one must have been added."""
        totals: Counter[str] = Counter()
        for counts in self._counts:
            totals.update(counts)
        workers = self._workers.values()
        return {
            **self._firsts[0],
            **totals,
            "backend": "+".join(sorted({each["backend"] for each in workers})),
            "lanes": len(workers),
            "devices": [each["devices"][0] for each in workers],
            "faults": self.faults,
            "description": self._radars[0].description.to_dict(),
            "chunks": self.chunks,
            "warm_up_cpis": warm_up_cpis(self._radars[0]),
            "recordings": [
                {
                    "path": _files_of(first["description"]["input"]),
                    "start_time": first["start_time"],
                    **self._counts[index],
                }
                for index, first in self._firsts.items()
            ],
        }

    def _append_rows(self, path: Path, lines: list[str], recording: int) -> None:
        heading, *rows = lines
        if len(self._radars) > 1:
            heading = f"{heading.rstrip()},recording\n"
            rows = [f"{row.rstrip()},{recording}\n" for row in rows]
        append_whole(path, "".join(rows if self.chunks else [heading, *rows]))

    def _count_losses(self, recording: int, summary: dict[str, Any]) -> None:
        """Counts losses over the whole recording, since a gap may be in several chunks or none."""
        radar, counts = self._radars[recording], self._counts[recording]
        assert radar.recording and radar.description.input
        spans = streamed_part(radar.description, radar.recording).spans()
        gaps = [after[0] - (before[1] or 0) for before, after in pairwise(spans)]
        gaps += [end - first for first, end in self._lost[recording]]
        earlier = summary["description"]["input"]["start_cpi"] - radar.description.input.start_cpi
        due = earlier + summary["cpis"] + summary["cpis_dropped"]
        counts.update(cpis_dropped=due - counts["cpis"], gaps=len(gaps), samples_lost=sum(gaps))
        counts.update({key: summary[key] for key in ENDINGS})


def _unite(spans: list[tuple[int, int]], more: list[tuple[int, int]]) -> None:
    """Adds a chunk's spans. Neighbouring chunks may each have seen a part of one."""
    for first, end in more:
        if spans and first <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(spans[-1][1], end))
        else:
            spans.append((first, end))


def _files_of(given: dict[str, Any]) -> list[str]:
    return given.get("path") or given["parts"]


def _append_array(path: Path, more: NDArray[Any]) -> None:
    """Appends to a .npy file in place. NumPy leaves room in a header for the first axis to grow."""
    header = npy.header_data_from_array_1_0(more)
    if not path.exists():
        with writing(path), path.open("wb") as file:
            npy.write_array(file, more[:0], version=(1, 0))
    append_whole(path, more.tobytes())
    with writing(path), path.open("r+b") as file:
        npy.read_magic(file)
        (length, *shape), *_ = npy.read_array_header_1_0(file)
        file.seek(0)
        npy.write_array_header_1_0(file, header | {"shape": (length + len(more), *shape)})
