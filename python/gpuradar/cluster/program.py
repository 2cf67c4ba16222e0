# SPDX-License-Identifier: GPL-3.0-or-later
"""Carries out a request on a cluster."""

import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from distributed import Client, Future
from tqdm import tqdm

from .. import gpuradar_python as blocks
from ..pipeline.cautions import check_some_done, warn_of_settings
from ..pipeline.radar import Radar
from ..pipeline.request import LOCAL, Request
from ..recordings.opening import name_of
from ..results import ending
from ..results.folder import claimed
from ..support.errors import InputError
from .chunks import Chunk, chunks_of
from .devices import apart, checked, local_devices
from .merger import Merger
from .scheduler import connected, in_order
from .worker import Job, process_chunk


def run(request: Request) -> None:
    radars, first = request.radars, request.radars[0]
    assert request.cluster
    chunks = [c for i, radar in enumerate(radars) for c in chunks_of(radar, i, request.chunk_cpis)]
    _check_alike(radars)
    if request.only_check:
        _check(request, request.cluster)
        return
    asked = (first.description, request.backend, request.devices)
    devices = apart(local_devices, *asked) if request.cluster == LOCAL else []
    job, maps = (
        Job(request.outputs, request.backend, dict(enumerate(devices))),
        first.shapes["maps"],
    )

    claim = claimed(request.outputs, request.files_read, first.description)
    with connected(request.cluster, len(job.devices)) as client, claim as folder:
        print(f"Running {len(chunks)} chunks on {len(client.nthreads())} workers", flush=True)
        warn_of_settings(first, maps)
        merger = Merger(folder.path, radars, request.outputs)
        stopped, began = threading.Event(), time.monotonic()
        ending.stop_on_signals(stopped.set)
        picture = (folder.path, maps) if request.outputs.picture else None
        _gather(client, chunks, job, merger, stopped, picture, folder.discard_earlier)
        with ending.noting_failure(merger.faults):
            merger.follow()
        timing = {"seconds": round(time.monotonic() - began, 6), "interrupted": stopped.is_set()}
        summary = merger.summary() | timing if merger.chunks else {}
        if summary and picture and not merger.faults:
            with ending.noting_failure(merger.faults):
                ending.draw_plots(folder.path, first.description)
        if summary:
            with ending.noting_failure(merger.faults):
                folder.write_summary(summary)

    ending.raise_first_fault(merger.faults, folder.path)
    if summary:
        check_some_done(summary, first)
        ending.tell(summary, folder.path)
    else:
        print("Interrupted before any chunk was done")


def _check_alike(radars: Sequence[Radar]) -> None:
    maps = [radar.shapes["maps"] for radar in radars]
    for index, each in enumerate(maps):
        if (each.hash(), each.searched) != (maps[0].hash(), maps[0].searched):
            raise InputError(
                f"--input number {index + 1} differs from the first in sample rate, carrier "
                "frequency or channels; process it in a run of its own"
            )


def _check(request: Request, address: str) -> None:
    """Runs --check on a worker's machine, which must see the files and have the memory."""
    described, first = [radar.description for radar in request.radars], request.radars[0]
    asked = (described, request.backend, request.devices)
    if address == LOCAL:
        tables = apart(checked, *asked)
    else:
        with connected(address, 0) as client:
            tables = client.submit(checked, *asked, pure=False).result()
    if len(tables) > 1:
        names = (name_of(each.input) for each in described if each.input)
        tables = [f"{name}\n{table}" for name, table in zip(names, tables, strict=True)]
    print(*tables, sep="\n\n")
    warn_of_settings(first, first.shapes["maps"])


def _gather(
    client: Client,
    chunks: list[Chunk],
    job: Job,
    merger: Merger,
    stopped: threading.Event,
    picture: tuple[Path, blocks.layout] | None,
    has_results: Callable[[], None],
) -> None:
    def submit(chunk: Chunk) -> Future:
        with_frame = picture is not None and chunk is chunks[0]
        return client.submit(process_chunk, chunk, job, with_frame, pure=False)

    results = in_order(client, chunks, submit, stopped)
    undrawn: list[str] = []  # no reason to stop
    try:
        for chunk, done in tqdm(
            results, total=len(chunks), unit=" chunk", delay=1.0, leave=False, disable=None
        ):
            merger.add(chunk, done)
            if done.counts["cpis"]:
                has_results()
            if picture and done.frame:
                with ending.noting_failure(undrawn):
                    ending.draw_picture(picture[0], done.frame, picture[1])
            if merger.faults:
                break
    except Exception as error:  # whatever a worker raises, or Dask when it gives up on a chunk
        if not stopped.is_set():
            merger.faults.append(f"chunk {merger.chunks + 1} of {len(chunks)} failed: {error}")
    merger.faults += undrawn
