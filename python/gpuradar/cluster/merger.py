# SPDX-License-Identifier: GPL-3.0-or-later
"""Joins chunks, which come in order, into the result files of one run."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from numpy.lib import format as npy
from numpy.typing import NDArray

from ..pipeline.radar import Radar
from ..pipeline.request import Outputs
from ..recordings import streamed_part
from ..stages.blanker import with_blanked_share
from ..support.errors import writing
from ..support.files import append_whole
from .chunks import Chunk, warm_up_cpis
from .follower import Follower
from .worker import Processed

ENDINGS = ("samples_left_over", "bytes_left_over")
LOSSES = ("cpis_dropped", "gaps", "samples_lost", *ENDINGS)
ROWS_A_WRITE = 1 << 20


class Merger:
    """Appends chunks to the result files, which are whole after each.

    With several recordings, each row says which one it is from.
    """

    def __init__(self, folder: Path, radars: Sequence[Radar], outputs: Outputs) -> None:
        self._folder, self._radars, self._outputs = folder, radars, outputs
        self._followers: dict[int, Follower] = {}  # by recording, until its targets are written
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
            self._append_export(self._folder / name, data, chunk.recording)
        if (radar := self._radars[chunk.recording]).description.targets:
            if chunk.recording not in self._followers:
                self._followers[chunk.recording] = Follower(radar, self._folder)
            self._followers[chunk.recording].add(done.plots)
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
            self.follow()

    def follow(self) -> None:
        """Writes the targets and tracks of the plots so far: at a recording's end, or the run's."""
        while self._followers:
            recording, follower = self._followers.popitem()
            with TemporaryDirectory(dir=self._folder) as temporary:
                followed = follower.write(Path(temporary), self._outputs)
                for path in Path(temporary).iterdir():
                    if path.suffix == ".csv":
                        with path.open() as lines:
                            self._append_rows(self._folder / path.name, lines, recording)
                    else:
                        self._append_export(self._folder / path.name, path.read_bytes(), recording)
            self._counts[recording].update(followed.counts)
            self.faults += followed.faults

    def summary(self) -> dict[str, Any]:
        """The summary of all chunks so far. At least one must have been added."""
        totals: Counter[str] = Counter()
        for counts in self._counts:
            totals.update(counts)
        workers = self._workers.values()
        return {
            **self._firsts[0],
            **with_blanked_share(totals),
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
                    **with_blanked_share(self._counts[index]),
                }
                for index, first in self._firsts.items()
            ],
        }

    def _append_rows(self, path: Path, lines: Iterable[str], recording: int) -> None:
        """The first of `lines` is the heading."""
        rows, is_one = iter(lines), len(self._radars) == 1
        heading, ending = next(rows).rstrip(), "\n" if is_one else f",{recording}\n"
        if not path.exists():
            append_whole(path, heading + ("\n" if is_one else ",recording\n"))
        while text := "".join(row.rstrip() + ending for row in islice(rows, ROWS_A_WRITE)):
            append_whole(path, text)

    def _append_export(self, path: Path, data: bytes, recording: int) -> None:
        if path.suffix == ".jsonl" and len(self._radars) > 1:
            data = data.replace(b"}\n", b',"recording":%d}\n' % recording)
        append_whole(path, data)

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
