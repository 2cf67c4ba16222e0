# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs the checks that touch a GPU in a short-lived process.

Touching one makes a CUDA context, which lasts as long as its process. On a GPU in exclusive-process
mode, a context in the program's own process would shut the worker out.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, TypeVar
from warnings import simplefilter

from ..description import Description
from ..gpuradar_python import cuda_devices, why_not_cuda
from ..pipeline.check import implications
from ..pipeline.lanes import Devices, choose_lanes
from ..pipeline.memory import check_memory
from ..pipeline.radar import Radar

Result = TypeVar("Result")


def apart(function: Callable[..., Result], *arguments: Any) -> Result:
    """Calls `function` in a new process, which has ended when this returns."""
    # The program has already given any warnings about the input.
    with ProcessPoolExecutor(1, get_context("spawn"), simplefilter, ("ignore",)) as process:
        return process.submit(function, *arguments).result()


def local_devices(description: Description, backend: str, devices: Devices) -> list[str]:
    """A worker for each of `devices`. By default, for each GPU that works, or else for the CPU."""
    if not devices and backend != "cpu":
        devices = [device for device in range(len(cuda_devices())) if not why_not_cuda(device)]
    lanes = choose_lanes(backend, devices)
    check_memory(Radar(description), lanes)
    return [str(lane.device) if lane.backend == "cuda" else "cpu" for lane in lanes]


def checked(descriptions: Sequence[Description], backend: str, devices: Devices) -> list[str]:
    """What --check says of each, on this machine."""
    lanes, radars = choose_lanes(backend, devices), [*map(Radar, descriptions)]
    for radar in radars:
        check_memory(radar, lanes)
    return [implications(radar, lanes, "cpi") for radar in radars]
