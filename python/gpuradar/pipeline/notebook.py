# SPDX-License-Identifier: GPL-3.0-or-later
"""The whole chain as one function of an array."""

from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..description import Description, Input, load_description
from ..keys.reader import Table
from ..stages.integration import group_cpis
from ..stages.stage import MAPS
from ..support.errors import InputError
from ..support.files import file_in_memory
from .cautions import check_some_done
from .extras import COMPLEX_MAPS, PROFILES, Extras, OwnStage
from .lanes import Devices, choose_lanes
from .memory import check_memory
from .radar import DescriptionSource, Radar
from .run import Run, array_files
from .truth import truth_of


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
    truth: NDArray[Any] | None = None  # of a simulation, as truth.csv
    # The maps' axes, and the arrays that were kept. With several PRFs these are lists too.
    range_m: Any = None
    doppler_hz: Any = None
    profiles: Any = None
    profiles_cpi: Any = None
    complex_maps: Any = None
    complex_maps_cpi: Any = None


def process(
    description: DescriptionSource,
    array: ArrayLike | None = None,
    *,
    backend: str = "auto",
    devices: Devices = None,
    split: str = "cpi",
    axes: Sequence[str] | None = None,
    after: Mapping[str, OwnStage] | None = None,
    keep: Sequence[str] = (),
) -> Results:
    """Runs the described chain on `array`, whose axes are found as a file's are.

    `axes` names them, in place of [input] axes. Without an array, it runs on the description's own
    [input] or [simulation]. `after` puts an array_stage behind each stage that it names, and is
    given its function, or a dict of its keywords. `keep` may have "profiles" and "complex_maps".
    """
    described, names = load_description(description), [MAPS, *_checked(keep)]
    with ExitStack() as stack:

        @cache
        def path_of(_name: str) -> Path:
            """The sources and sinks are those of files, but these are files in memory."""
            file, path = file_in_memory()
            stack.enter_context(file)
            return path

        if array is not None:
            radar = _radar_of_array(described, np.ascontiguousarray(array), axes, path_of("array"))
        elif described.input or (described.simulation and described.simulation.cpis):
            radar = Radar(described, closed_loop=True)
        else:
            raise InputError("the description has no source that ends; give an array")
        lanes = choose_lanes(backend, devices)
        check_memory(radar, lanes, split)
        run = Run(radar, lanes, split, Extras(after or {}))
        run.add_report_sinks(None, keep=-1)
        for name in names:
            run.add_array_sinks(name, path_of)
        run.execute()
        if run.faults:
            raise RuntimeError("; ".join(run.faults))
        summary = run.summary()
        check_some_done(summary, radar)
        arrays = _axes(run)
        for name in names:
            files = zip(*array_files(name, radar.pulses.entries), strict=True)
            arrays[name], arrays[f"{name}_cpi"] = ([*map(np.load, map(path_of, f))] for f in files)
    detections = run.detections.take()
    cpis = range(summary["cpis"]) if group_cpis(radar) > 1 else detections.headers["cpi"].tolist()
    fields: dict[str, Any] = {n: each if len(each) > 1 else each[0] for n, each in arrays.items()}
    return Results(
        detections=detections.records,
        plots=run.plots.take().records,
        summary=summary,
        truth=truth_of(run.source, cpis) if radar.description.simulation else None,
        **fields,
        **{bus: sink.take().records for bus, sink in run.followers.items()},
    )


def _checked(keep: Sequence[str]) -> list[str]:
    names = [keep] if isinstance(keep, str) else list(dict.fromkeys(keep))
    for name in names:
        if name not in (PROFILES, COMPLEX_MAPS):
            raise InputError(f"keep has {name!r}, but may have {PROFILES!r} and {COMPLEX_MAPS!r}")
    return names


def _axes(run: Run) -> dict[str, list[Any]]:
    """Those of each PRF's maps."""
    maps = [run.chain.maps_of(entry).layout for entry in range(run.radar.pulses.entries)]
    return {
        "range_m": [each.range_start + each.range_step * np.arange(each.cells) for each in maps],
        "doppler_hz": [
            each.doppler_hz(1) * (each.doppler.first_bin + np.arange(each.rows)) for each in maps
        ],
    }


def _radar_of_array(
    described: Description, array: NDArray[Any], axes: Sequence[str] | None, path: Path
) -> Radar:
    """As a recording, so that an array is read, checked and counted as any file is."""
    if array.dtype.hasobject:
        raise InputError("the array: holds objects; give complex64, float32 or int16 samples")
    given = described.input or Input()
    if given.is_capture and array.ndim == 1 and array.dtype.kind in "iu" and array.itemsize <= 2:
        array.tofile(path)  # the file's own words
        return _replaying(described, replace(given, parts=(), header_bytes=0), path)
    with path.open("wb") as file:
        np.save(file, array)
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
