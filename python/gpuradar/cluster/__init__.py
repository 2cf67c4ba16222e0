# SPDX-License-Identifier: GPL-3.0-or-later
"""Processes recordings on a Dask cluster."""

from argparse import Namespace
from importlib.util import find_spec

from ..support.errors import InputError


def process_on_cluster(options: Namespace) -> int:
    """Runs radar_flowgraph.py's flags on `options.cluster`, and returns the exit status."""
    if find_spec("distributed") is None:
        raise InputError("--cluster needs Dask; install python3-distributed, or remove the flag")
    from .program import run

    return run(options)
