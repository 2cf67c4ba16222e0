# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_flowgraph.py --cluster: from the flags to the exit status."""

import threading
import time
from argparse import Namespace
from pathlib import Path

from distributed import Client, Future
from tqdm import tqdm

from .. import gpuradar_python as blocks
from ..app.request import described, files_read
from ..pipeline.cautions import warn_of_settings
from ..pipeline.lanes import choose_lanes
from ..pipeline.radar import Radar
from ..pipeline.run import Run
from ..results import ending
from ..results import folder as result_folder
from ..support.errors import InputError
from .chunks import Chunk, chunks_of
from .devices import apart, checked, local_devices
from .merger import Merger
from .scheduler import LOCAL, connected, in_order
from .worker import Job, process_chunk


def run(options: Namespace) -> int:
    _check_flags(options)
    recordings = [[path] for path in options.input] if options.input else [None]
    radars = [Radar(described(options, paths)) for paths in recordings]
    chunks = [c for i, radar in enumerate(radars) for c in chunks_of(radar, i, options.chunk_cpis)]
    _check_alike(radars)
    if options.check:
        return _check(options, radars)
    asked = (radars[0].description, options.backend, options.devices)
    devices = apart(local_devices, *asked) if options.cluster == LOCAL else []
    Run(radars[0], choose_lanes("cpu"))  # so that a stage's refusal comes before any worker starts
    job = Job(options, dict(enumerate(devices)))

    inputs = [path for radar in radars for path in files_read(options, radar)]
    claim = result_folder.claimed(options.out, options.force, inputs, radars[0].description)
    with connected(options.cluster, len(job.devices)) as client, claim as folder:
        print(f"Running {len(chunks)} chunks on {len(client.nthreads())} workers", flush=True)
        warn_of_settings(radars[0], radars[0].layouts["mtd"])
        stopped, merger, began = threading.Event(), Merger(folder, radars), time.monotonic()
        ending.stop_on_signals(stopped.set)
        picture = None if options.no_picture else (folder, radars[0].layouts["mtd"])
        _gather(client, chunks, job, merger, stopped, picture)
        timing = {"seconds": round(time.monotonic() - began, 6), "interrupted": stopped.is_set()}
        summary = merger.summary() | timing if merger.chunks else {}
        if summary:
            with ending.noting_failure(merger.faults):
                result_folder.write_summary(folder, summary)

    ending.raise_first_fault(merger.faults, folder)
    if summary:
        ending.tell(summary, folder)
    else:
        print("Interrupted before any chunk was done")
    return 0


def _check_flags(options: Namespace) -> None:
    if options.chunk_cpis is not None and options.chunk_cpis < 1:
        raise InputError(f"--chunk-cpis is {options.chunk_cpis}, but must be 1 or more")
    if options.devices and options.cluster != LOCAL:
        raise InputError(
            "--devices applies only to --cluster local; start each worker with its GPU in "
            "CUDA_VISIBLE_DEVICES"
        )
    if options.split == "range":
        raise InputError("--split range doesn't apply to --cluster; remove one")


def _check_alike(radars: list[Radar]) -> None:
    maps = [radar.layouts["mtd"] for radar in radars]
    for index, each in enumerate(maps):
        if (each.hash(), each.searched) != (maps[0].hash(), maps[0].searched):
            raise InputError(
                f"--input number {index + 1} differs from the first in sample rate, carrier "
                "frequency or channels; process it in a run of its own"
            )


def _check(options: Namespace, radars: list[Radar]) -> int:
    """On a worker's machine, which must see the files and have the memory."""
    asked = ([radar.description for radar in radars], options.backend, options.devices)
    if options.cluster == LOCAL:
        tables = apart(checked, *asked)
    else:
        with connected(options.cluster, 0) as client:
            tables = client.submit(checked, *asked, pure=False).result()
    if len(tables) > 1:
        tables = [f"{path}\n{table}" for path, table in zip(options.input, tables, strict=True)]
    print(*tables, sep="\n\n")
    warn_of_settings(radars[0], radars[0].layouts["mtd"])
    return 0


def _gather(
    client: Client,
    chunks: list[Chunk],
    job: Job,
    merger: Merger,
    stopped: threading.Event,
    picture: tuple[Path, blocks.layout] | None,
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
            if picture and done.frame:
                with ending.noting_failure(undrawn):
                    ending.draw_picture(picture[0], done.frame, picture[1])
            if merger.faults:
                break
    except Exception as error:  # whatever a worker raises, or Dask when it gives up on a chunk
        if not stopped.is_set():
            merger.faults.append(f"chunk {merger.chunks + 1} of {len(chunks)} failed: {error}")
    merger.faults += undrawn
