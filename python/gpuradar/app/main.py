# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_flowgraph.py: from the flags to the exit status."""

from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gnuradio import gr
from tqdm import tqdm

from .. import gpuradar_python as blocks
from ..pipeline import check
from ..pipeline.cautions import warn_of_settings
from ..pipeline.lanes import Lane, choose_lanes
from ..pipeline.memory import check_memory
from ..pipeline.radar import Radar
from ..pipeline.run import Run
from ..recordings.datatypes import warn_if_misread
from ..recordings.opening import name_of
from ..results import ending, exports, truth
from ..results import folder as result_folder
from ..support.errors import InputError
from .console import exit_status
from .options import parser
from .request import described, files_read


def main(arguments: Sequence[str] | None = None) -> int:
    return exit_status(lambda: _process(parser().parse_args(arguments)))


def _process(options: Namespace) -> int:
    if options.cluster:
        from ..cluster import process_on_cluster  # Dask is optional, and slow to load

        return process_on_cluster(options)
    if options.chunk_cpis is not None:
        raise InputError("--chunk-cpis applies only with --cluster; add that, or remove it")
    radar = Radar(described(options, options.input)).without_simulated_lag()
    lanes = choose_lanes(options.backend, options.devices)
    check_memory(radar, lanes, options.split)
    if options.check:
        print(check.implications(radar, lanes, options.split))
        warn_of_settings(radar, radar.layouts["mtd"])
        return 0
    run = Run(radar, lanes, options.split)
    probe = None if options.no_picture else run.add_picture_probe(interval=1.0)

    ending.stop_on_signals(run.interrupt)
    inputs = files_read(options, radar)
    with result_folder.claimed(options.out, options.force, inputs, radar.description) as folder:
        _say_where(lanes, options)
        warn_of_settings(radar, run.chain.lane_maps[0].layout)
        summary = _execute(run, folder, options)
        _write_the_rest(run, folder, summary, probe)
    _finish(run, folder, summary)
    return 0


def _say_where(lanes: list[Lane], options: Namespace) -> None:
    places = ", ".join(dict.fromkeys(map(str, lanes)))
    count = f", in {len(lanes)} lanes split by {options.split}" if len(lanes) > 1 else ""
    fell_back = options.backend == "auto" and not options.devices and lanes[0].backend == "cpu"
    reason = f": {blocks.why_not_cuda()}" if fell_back else ""
    print(f"Running on {places}{count}{reason}", flush=True)


@contextmanager
def _unlogged() -> Iterator[None]:
    """Blocks that are made inside never log, so that their faults and losses are told only once."""
    if not hasattr(gr.logging, "set_default_level"):  # GNU Radio 3.10.1's level is fixed
        yield
        return
    level = gr.logging().default_level()
    gr.logging().set_default_level(gr.log_levels.off)
    try:
        yield
    finally:
        gr.logging().set_default_level(level)


def _execute(run: Run, folder: Path, options: Namespace) -> dict[str, Any]:
    """Returns the summary."""
    with _unlogged():
        run.add_report_sinks(folder, keep=1)
        if options.save_maps:
            run.add_map_sink(folder)
    exported = exports.Exports(run, folder, options)
    total = check.cpis_expected(run.radar)
    with tqdm(total=total, unit=" CPI", delay=1.0, leave=False, disable=None) as bar:
        run.execute(
            watch=lambda: bar.update(run.detections.totals().cpis - bar.n),
            armed=_unlogged()(exported.connect),
        )
    return run.summary() | exported.summary()


def _write_the_rest(
    run: Run, folder: Path, summary: dict[str, Any], probe: blocks.map_probe | None
) -> None:
    """The summary comes first, as the others take time. It is written again if they fail."""
    faults = len(run.faults)
    with ending.noting_failure(run.faults):
        result_folder.write_summary(folder, summary)
    if run.radar.description.simulation:
        with ending.noting_failure(run.faults):
            truth.write_truth(folder / result_folder.TRUTH, run.source, range(summary["cpis"]))
    if probe and not faults and (frame := probe.frame()):
        with ending.noting_failure(run.faults):
            ending.draw_picture(folder, frame, probe.output_layout())
    if len(run.faults) > faults:
        with ending.noting_failure(run.faults):
            result_folder.write_summary(folder, summary | {"faults": run.faults})


def _finish(run: Run, folder: Path, summary: dict[str, Any]) -> None:
    ending.raise_first_fault(run.faults, folder)
    given = run.radar.description.input
    if given and given.format:
        warn_if_misread(name_of(given), given.format, run.source.first_piped())
    if given and not (summary["cpis"] or summary["cpis_dropped"] or run.interrupted):
        raise InputError(
            f"{name_of(given)} ended before CPI {given.start_cpi} was whole; give a longer "
            "recording, or check [radar] pulses_per_cpi and samples_per_pulse"
        )
    if run.radar.description.simulation:
        _compare_with_truth(run)
    ending.tell(summary, folder)


def _compare_with_truth(run: Run) -> None:
    last = run.plots.take()
    if len(last.headers):
        cpi = int(last.headers["cpi"][0])
        print(truth.comparison(run.source, cpi, last.records, run.chain.plots.layout))
