# SPDX-License-Identifier: GPL-3.0-or-later
"""Processes recordings on a Dask cluster."""

from importlib.util import find_spec

from ..pipeline.request import Request
from ..support.errors import InputError


def process_on_cluster(request: Request) -> None:
    if find_spec("distributed") is None:
        raise InputError("--cluster needs Dask; install python3-distributed, or remove the flag")
    from .program import run  # Dask is slow to load

    run(request)
