# SPDX-License-Identifier: GPL-3.0-or-later
"""The whole chain as one function of an array."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..description import Description, Input, load_description
from ..keys.reader import Table
from ..support.errors import InputError
from .cautions import check_some_done
from .lanes import Devices, choose_lanes
from .memory import check_memory
from .radar import DescriptionSource, Radar
from .run import Run, map_files


@dataclass(frozen=True)
class Results:
    """The reports are structured arrays, with the CSV files' columns and more."""

    # Power, as [CPI, searched channel, Doppler row, range cell], and the index of each map. With
    # several PRFs, each is a list with an array for each PRF.
    maps: Any
    maps_cpi: Any
    detections: NDArray[Any]
    plots: NDArray[Any]
    summary: dict[str, Any]  # as summary.json
    targets: NDArray[Any] | None = None  # with [targets]
    tracks: NDArray[Any] | None = None  # with [tracker]


def process(
    description: DescriptionSource,
    array: ArrayLike | None = None,
    *,
    backend: str = "auto",
    devices: Devices = None,
    split: str = "cpi",
    axes: Sequence[str] | None = None,
) -> Results:
    """Runs the described chain on `array`, whose axes are found as a file's are.

    `axes` names them, in place of [input] axes. Without an array, it runs on the description's own
    [input] or [simulation].
    """
    described = load_description(description)
    with TemporaryDirectory() as name:
        folder = Path(name)
        if array is not None:
            samples = np.ascontiguousarray(array)
            radar = _radar_of_array(described, samples, axes, folder / "array.npy")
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
        summary = run.summary()
        check_some_done(summary, radar)
        files = zip(*map_files(radar.pulses.entries), strict=True)
        maps, cpis = ([np.load(folder / name) for name in names] for names in files)
        return Results(
            maps if len(maps) > 1 else maps[0],
            cpis if len(cpis) > 1 else cpis[0],
            run.detections.take().records,
            run.plots.take().records,
            summary,
            **{bus: sink.take().records for bus, sink in run.followers.items()},
        )


def _radar_of_array(
    described: Description, array: NDArray[Any], axes: Sequence[str] | None, path: Path
) -> Radar:
    """As a recording, so that an array is read, checked and counted as any file is."""
    if array.dtype.hasobject:
        raise InputError("the array: holds objects; give complex64, float32 or int16 samples")
    given = described.input or Input()
    if given.is_capture and array.ndim == 1 and array.dtype.kind in "iu" and array.itemsize <= 2:
        array.tofile(path := path.with_suffix(".bin"))  # the file's own words
        return _replaying(described, replace(given, parts=(), header_bytes=0), path)
    np.save(path, array)
    # Rows as long as a window are windows, but other samples are framed as a file's would be.
    gated = given.gated or (array.ndim > 1 and described.radar.samples_per_pulse in array.shape)
    kept = {
        key: getattr(given, key)
        for key in ("sync_channel", "sync_level", "start", "override_metadata")
    }
    keys = kept | {"gated": gated, "axes": axes or given.axes or None}
    return _replaying(described, Table(Input).read(keys, "[input]", Path()), path)


def _replaying(described: Description, source: Input, path: Path) -> Radar:
    radar = replace(described.radar, config=None)  # or it would supply [input] again
    try:
        return Radar(described.but(radar=radar, input=source).with_input(path))
    except InputError as error:
        raise InputError(str(error).replace(str(path), "the array")) from None
