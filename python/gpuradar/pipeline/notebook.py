# SPDX-License-Identifier: GPL-3.0-or-later
"""The whole chain as one function of an array."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..description import Description, Input, load_description
from ..support.errors import InputError
from .lanes import Devices, choose_lanes
from .memory import check_memory
from .radar import DescriptionSource, Radar
from .run import Run


@dataclass(frozen=True)
class Results:
    """Detections and plots are structured arrays, with the CSV files' columns and more."""

    maps: NDArray[np.float32]  # power, as [CPI, searched channel, Doppler row, range cell]
    maps_cpi: NDArray[np.int64]  # the index of each map
    detections: NDArray[Any]
    plots: NDArray[Any]
    summary: dict[str, Any]  # as summary.json


def process(
    description: DescriptionSource,
    array: ArrayLike | None = None,
    *,
    backend: str = "auto",
    devices: Devices = None,
    split: str = "cpi",
) -> Results:
    """Runs the described chain on `array`, which is [channel, pulse, sample] or [pulse, sample].

    Without an array, it runs on the description's own [input] or [simulation].
    """
    described = load_description(description)
    with TemporaryDirectory() as name:
        folder = Path(name)
        if array is not None:
            radar = _radar_of_array(described, np.ascontiguousarray(array), folder / "array.npy")
        elif described.input or (described.simulation and described.simulation.cpis):
            radar = Radar(described, closed_loop=True)
        else:
            raise InputError("the description has no source that ends; give an array")
        lanes = choose_lanes(backend, devices)
        check_memory(radar, lanes, split)
        run = Run(radar, lanes, split)
        run.add_report_sinks(None, keep=-1)
        run.add_map_sink(folder)
        run.execute()
        if run.faults:
            raise RuntimeError("; ".join(run.faults))
        return Results(
            np.load(folder / "maps.npy"),
            np.load(folder / "maps_cpi.npy"),
            run.detections.take().records,
            run.plots.take().records,
            run.summary(),
        )


def _radar_of_array(described: Description, array: NDArray[Any], path: Path) -> Radar:
    """As a recording, so that an array is read, checked and counted as any file is."""
    if array.dtype.hasobject:
        raise InputError("the array: holds objects; give complex64, float32 or int16 samples")
    np.save(path, array)
    # A [pulse, sample] array is windows, but a plain run of samples is framed as the file would be.
    gated = array.ndim > 1 or described.input is None or described.input.gated
    try:
        return Radar(replace(described, input=Input(gated=gated)).with_input(path))
    except InputError as error:
        raise InputError(str(error).replace(str(path), "the array")) from None
