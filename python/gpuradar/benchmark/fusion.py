# SPDX-License-Identifier: GPL-3.0-or-later
"""What fusion gains over many chains, and what displays cost."""

import os
from collections.abc import Iterator
from importlib.util import find_spec
from typing import Any
from unittest.mock import patch

from gnuradio import gr

from .. import gpuradar_python as blocks
from . import timing
from .bench import US, Bench, Rows
from .workloads import SEARCH, WIDE, Workload

# Samples, pulses, bins, canceller, CFAR's kind and its window.
CHAINS = (
    (256, 32, 32, 0, "go", (16, 3, 0, 0)),
    (3000, 64, 64, 2, "so", (8, 2, 0, 0)),
    (512, 64, 64, 0, "ca", (4, 2, 8, 2)),
    (2048, 100, 128, 3, "go", (12, 2, 2, 1)),
    (2048, 100, 100, 0, "go", (16, 3, 0, 0)),
    (1024, 128, 128, 0, "os", (16, 3, 0, 0)),
    (6000, 128, 128, 0, "ca", (32, 6, 0, 0)),
    (4096, 128, 128, 0, "go", (96, 18, 0, 0)),
    (128, 256, 256, 0, "ca", (8, 2, 4, 2)),
    (1500, 256, 512, 4, "go", (16, 3, 0, 0)),
    (1024, 1024, 1024, 0, "ca", (16, 3, 0, 0)),
)


def chains_swept() -> Iterator[Workload]:
    for samples, pulses, bins, canceller, kind, window in CHAINS:
        name = f"{pulses} × {samples}, {bins} bins, MTI {canceller}, {kind.upper()} {window}"
        channels = max((1 << 21) // (samples * bins), 1)
        shape = (channels, samples, samples // 8, channels, bins, pulses, canceller)
        yield Workload(name, *shape, kind, 1e-6, window, distinct=1)


def fusion(bench: Bench) -> Rows:
    if bench.backend != "cuda":
        return
    for workload in chains_swept():
        for words, setting in (("", "true"), (", fusion off", "false")):
            with patch.dict(os.environ, GR_CONF_GPURADAR_FUSION=setting):
                taken = timing.resident_time(workload, bench.seconds / 2, **bench.where)
            yield workload.name + words, taken * US, "µs/CPI"


def displays(bench: Bench) -> Rows:
    if not (find_spec("PyQt5") and find_spec("pyqtgraph")):
        print("  The displays need PyQt5 and pyqtgraph")
        return
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    for workload in (SEARCH, WIDE):
        bare, shown = (_time_to_plots(bench, workload, each) for each in (False, True))
        yield (
            f"{workload.name}: the rate with four displays, of that without",
            100 * bare / shown,
            "%",
        )


def _time_to_plots(bench: Bench, workload: Workload, displayed: bool) -> float:
    from ..displays import plan_view, range_cut, range_doppler, status_line

    # isort: split
    import pyqtgraph as pg
    from PyQt5.QtCore import QEventLoop, QTimer

    pg.mkQApp()
    source = blocks.repeat_source(workload.layout(), workload.data, **bench.where)
    stages = workload.stages(workload.layout(), threshold=displayed, **bench.where)
    mtd, cfar = stages["mtd"], stages["cfar"]
    extractor = blocks.plot_extractor(cfar.output_layout(), **bench.where)
    maps, plots = mtd.output_layout(), extractor.output_layout()
    graph, sink = gr.top_block(), timing.report_sink(extractor)
    timing.connect(graph, [source, *stages.values(), extractor, sink])
    views: dict[Any, list[Any]] = {}  # each one's inputs
    if displayed:
        views[range_doppler(maps, plots, **bench.where)] = [mtd, extractor]
        views[range_cut(maps, **bench.where)] = [mtd, (cfar, 1)]
        views |= {plan_view(plots): [extractor], status_line(plots): [extractor]}
    for view, inputs in views.items():
        view.widget.show()
        for port, upstream in enumerate(inputs):
            graph.connect(upstream, (view, port))

    def draw_for(seconds: float) -> None:
        loop = QEventLoop()
        QTimer.singleShot(round(1000 * seconds), loop.quit)
        loop.exec()

    taken = timing.steady_time(graph, [source], sink, 3 * bench.seconds, draw_for)
    timing.check_reports(workload, sink.take())
    for view in views:
        view.widget.hide()
    return taken
