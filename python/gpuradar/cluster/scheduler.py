# SPDX-License-Identifier: GPL-3.0-or-later
"""Reaches or starts a Dask cluster, and keeps its workers supplied with chunks."""

import asyncio
import logging
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from typing import Any

from distributed import Client, Future, LocalCluster

from ..pipeline.request import LOCAL
from ..support.errors import InputError
from .chunks import Chunk
from .worker import Processed

START_SECONDS = 120
CLOSE_SECONDS = 3  # after which a local worker is killed
AHEAD = 2  # chunks for each worker: it is never idle, and few results wait in its memory


@contextmanager
def connected(address: str, local_workers: int) -> Iterator[Client]:
    """A client of the cluster at `address`, or of a new local one with workers named 0, 1, ..."""
    with ExitStack() as stack:
        target = stack.enter_context(_local(local_workers)) if address == LOCAL else address
        try:
            client = Client(target, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"--cluster {address} can't be reached ({error}); give a running Dask "
                f"scheduler's address, such as tcp://HOST:8786, or {LOCAL}"
            ) from None
        yield stack.enter_context(client)


@contextmanager
def _local(workers: int) -> Iterator[LocalCluster]:
    # Dask's status pages can't be turned off, and a worker's would listen on every interface.
    pages = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        TemporaryDirectory() as scratch,
        LocalCluster(
            local_directory=scratch,  # a worker that is killed leaves its files
            n_workers=0,
            threads_per_worker=1,
            host="127.0.0.1",
            scheduler_kwargs=pages,
            memory_limit=None,  # rings and pinned memory aren't Dask's to spill
            silence_logs=logging.ERROR,
        ) as cluster,
    ):
        cluster.new_spec["options"].update(pages)
        cluster.scale(workers)
        try:
            with Client(cluster, set_as_default=False) as client:
                client.wait_for_workers(workers, timeout=START_SECONDS)
            yield cluster
        finally:
            cluster.sync(_close_workers, cluster)


async def _close_workers(cluster: LocalCluster) -> None:
    """The cluster would first ask each to retire, and wait 30 s for one that is frozen."""
    await asyncio.gather(*(each.close(timeout=CLOSE_SECONDS) for each in cluster.workers.values()))


def in_order(
    client: Client,
    chunks: Sequence[Chunk],
    submit: Callable[[Chunk], Future],
    stopped: threading.Event,
) -> Iterator[tuple[Chunk, Processed]]:
    """Yields each chunk's results once, in order. Dask gives a lost worker's chunks to another."""
    waiting = deque(chunks)
    running: deque[tuple[Chunk, Future]] = deque()
    while (waiting or running) and not stopped.is_set():
        most = AHEAD * max(len(_unless(stopped, client.nthreads) or ()), 1)
        while waiting and len(running) < most:
            chunk = waiting.popleft()
            running.append((chunk, submit(chunk)))
        if running[0][1].done():
            chunk, future = running.popleft()
            if done := _unless(stopped, future.result):
                yield chunk, done
        else:
            stopped.wait(0.05)


def _unless(stopped: threading.Event, call: Callable[[], Any]) -> Any:
    """What `call` returns, or None once `stopped` is set: a frozen peer never answers."""
    outcome: SimpleQueue[tuple[Any, Exception | None]] = SimpleQueue()

    def attempt() -> None:
        try:
            outcome.put((call(), None))
        except Exception as error:
            outcome.put((None, error))

    threading.Thread(target=attempt, daemon=True).start()
    while not stopped.is_set():
        with suppress(Empty):
            result, error = outcome.get(timeout=0.05)
            if error:
                raise error
            return result
    return None
