# SPDX-License-Identifier: GPL-3.0-or-later
"""What a stage of one's own costs, and what cutting and classifying chips does."""

import os
from collections.abc import Callable
from importlib.util import find_spec
from itertools import repeat
from typing import Any
from unittest.mock import patch

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray

from .. import gpuradar_python as blocks
from ..pipeline.surveillance import report_source
from ..reports import HEADER, PLOT, PLOTS_MAGIC, VERSION
from . import timing
from .bench import US, Bench, Rows
from .workloads import SEARCH

MODEL_VARIABLE = "GPURADAR_MODEL"  # names the recognition example's model.onnx
PLOTS, ROWS, CELLS, CLASSES = 1000, 15, 5, ("aircraft", "bird", "drone")


class _StockBlock(gr.sync_block):
    """The same function behind a stock Python block, whose samples are on the host."""

    def __init__(self, stream: blocks.layout, function: Callable[[Any], Any]) -> None:
        ports = [(np.complex64, stream.cells)] * stream.channels
        super().__init__("stock_block", ports, ports[: SEARCH.searched])
        self._function = function
        self.set_output_multiple(stream.rows)

    def work(self, inputs: list[NDArray[Any]], outputs: list[NDArray[Any]]) -> int:
        results = [self._function(given[: len(outputs[0])]) for given in inputs]
        for made, result in zip(outputs, results, strict=False):  # MTD reads only these
            made[:] = result
        return len(outputs[0])


def own_stages(bench: Bench) -> Rows:
    yield from _scaling(bench)
    yield from _recognition(bench)


def _scaling(bench: Bench) -> Rows:
    if bench.backend != "cuda":
        library, in_place, on_host = "NumPy", lambda x: x.__imul__(0.5), lambda x: 0.5 * x
    elif find_spec("torch"):
        import torch

        def through_gpu(x: NDArray[Any]) -> Any:
            return torch.tensor(x, device=f"cuda:{bench.device}").mul_(0.5).cpu().numpy()

        library, in_place, on_host = (
            "PyTorch",
            lambda x: torch.from_dlpack(x).mul_(0.5),
            through_gpu,
        )
    else:
        print("  A function on the GPU needs PyTorch")
        return
    with patch.dict(os.environ, GR_CONF_GPURADAR_FUSION="false"):
        bare = timing.resident_time(SEARCH, bench.seconds, **bench.where)
    own = _time_with(bench, lambda stream: blocks.array_stage(stream, in_place, **bench.where))
    stock = _time_with(bench, lambda stream: _StockBlock(stream, on_host))
    yield "search, fusion off", bare * US, "µs/CPI"
    yield f"search, with {library} in an array_stage", own * US, "µs/CPI"
    yield f"search, with {library} in a stock Python block", stock * US, "µs/CPI"


def _time_with(bench: Bench, make: Callable[[blocks.layout], Any]) -> float:
    """Seconds a CPI, with one more block behind compression."""
    source = blocks.repeat_source(SEARCH.layout(), SEARCH.data, **bench.where)
    compression, *rest = SEARCH.stages(SEARCH.layout(), **bench.where).values()
    line = [source, compression, make(compression.output_layout()), *rest]
    return timing.line_time(SEARCH, line, bench.seconds)


def _recognition(bench: Bench) -> Rows:
    path = os.environ.get(MODEL_VARIABLE)
    maps = SEARCH.stages(SEARCH.layout(), **bench.where)["mtd"].output_layout().first_channels(1)
    detections = blocks.cfar.shape(maps)
    plots = blocks.plot_extractor.shape(detections)
    power = np.random.default_rng(1).exponential(size=(1, 1, maps.rows, maps.cells)).astype("f4")
    reports = report_source(plots, repeat(_report(plots, power[0, 0])))
    source = blocks.repeat_source(maps, power, **bench.where)
    line = [blocks.chip_cutter([plots, maps], ROWS, CELLS, **bench.where)]
    if path:
        line.append(blocks.plot_classifier(line[0].output_layout(), path, CLASSES, **bench.where))
    else:
        print(f"  Classifying needs {MODEL_VARIABLE}, the path of the recognition example's model")
    graph, sink = gr.top_block(), timing.report_sink(line[-1])
    graph.connect(reports, *line, sink)
    graph.connect(source, (line[0], 1))
    taken = timing.steady_time(graph, [source], sink, bench.seconds)
    if len(sink.take().records) != PLOTS:
        raise RuntimeError("a report has lost plots")
    done = "cut and classified" if path else "cut"
    yield f"{PLOTS} chips of {ROWS} × {CELLS} {done}", taken * US, "µs/CPI"


def _report(plots: blocks.layout, power: NDArray[Any]) -> bytes:
    """The bytes of a report whose plots are at a map's strongest cells."""
    rows, cells = np.unravel_index(np.argsort(power, None)[-PLOTS:], power.shape)
    header, records = np.zeros(1, HEADER), np.zeros(PLOTS, PLOT)
    header["magic"], header["version"] = PLOTS_MAGIC, VERSION
    header["found"] = header["stored"] = PLOTS
    records["doppler_bin"], records["range_cell"] = rows + plots.doppler.first_bin, cells
    records["power"] = power[rows, cells]
    records["snr_db"] = 10 * np.log10(records["power"])
    return header.tobytes() + records.tobytes()
