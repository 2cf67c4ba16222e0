# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_flowgraph.py: from the flags to the exit status."""

import signal
import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from tqdm import tqdm

from .. import gpuradar_python as blocks
from ..lanes import Lane, choose_lanes
from ..radar import Radar
from ..recordings import selected_part
from ..run import Run
from . import folder as result_folder
from . import truth
from .options import parser
from .request import described


def exit_status(program: Callable[[], int]) -> int:
    """Runs a program, and turns its errors into one message and the status that they call for."""
    try:
        return program()
    except (ValueError, OSError, RuntimeError, MemoryError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2 if isinstance(error, ValueError) else 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT


def main(arguments: Sequence[str] | None = None) -> int:
    return exit_status(lambda: _process(parser().parse_args(arguments)))


def _process(options: Namespace) -> int:
    if options.cluster:
        from ..cluster import process_on_cluster  # Dask is optional, and slow to load

        return process_on_cluster(options)
    radar = Radar(described(options, options.input))
    lanes = choose_lanes(options.backend, options.devices)
    run = Run(radar, lanes, options.split)
    _say_where(lanes, options)

    streams = radar.recording.streams if radar.recording else ()
    inputs = [extent.path for stream in streams for extent in stream]
    folder = result_folder.prepare(options.out, options.force, inputs)
    run.add_report_sinks(folder, keep=1)
    if options.save_maps:
        run.add_map_sink(folder)
    probe = None if options.no_picture else _add_probe(run)

    for stopper in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stopper, lambda *_: run.interrupt())
    with _progress_bar(radar) as bar:
        run.execute(lambda: bar.update(run.detections.totals().cpis - bar.n))
    for fault in run.faults:
        print(f"error: {fault}", file=sys.stderr)
    _report(run, folder)
    if probe:
        _draw(probe, folder)
    return 1 if run.faults else 0


def _say_where(lanes: list[Lane], options: Namespace) -> None:
    places = ", ".join(dict.fromkeys(map(str, lanes)))
    count = f", in {len(lanes)} lanes split by {options.split}" if len(lanes) > 1 else ""
    fell_back = options.backend == "auto" and not options.devices and lanes[0].backend == "cpu"
    print(f"Running on {places}{count}" + (f": {blocks.why_not_cuda()}" if fell_back else ""))


def _progress_bar(radar: Radar) -> tqdm:
    simulation, pulses = radar.description.simulation, radar.pulses
    total = (simulation.cpis or None) if simulation else None
    if radar.recording and (samples := selected_part(radar.description, radar.recording).samples):
        period = pulses.cells if pulses.gated else pulses.sample_rate / pulses.prf
        total = round(samples / period) // pulses.rows
    return tqdm(total=total, unit=" CPI", delay=1.0, leave=False, disable=None)


def _add_probe(run: Run) -> blocks.map_probe:
    maps, where = run.chain.sample_maps, asdict(run.chain.lanes[0])
    probe = blocks.map_probe(maps.layout, 512, 2048, interval=0.05, **where)
    maps.into(run.graph, block=probe)
    return probe


def _draw(probe: blocks.map_probe, folder: Path) -> None:
    from .picture import draw  # Matplotlib is slow to load

    if frame := probe.frame():
        draw(folder / "range_doppler.png", frame, probe.output_layout(), folder / "detections.csv")


def _report(run: Run, folder: Path) -> None:
    summary = run.summary()
    result_folder.write_summary(folder, summary)
    if run.radar.description.simulation:
        truth.write_truth(folder / "truth.csv", run.source, range(summary["cpis"]))
        last = run.plots.take()
        if len(last.headers):
            cpi = int(last.headers["cpi"][0])
            print(truth.comparison(run.source, cpi, last.records, run.chain.plots.layout))
    print(
        f"{summary['cpis']} CPIs in {run.seconds:.2f} s: {summary['detections']} detections, "
        f"{summary['plots']} plots. The results are in {folder}"
    )
    losses = {
        "cpis_dropped": "CPIs were dropped, for missing samples or a NaN or an infinity",
        "detections_lost": "detections didn't fit their reports; raise [cfar] capacity",
        "samples_left_over": "samples per channel were left over after the last whole CPI",
        "bytes_left_over": "bytes were left over after the last whole sample",
    }
    for key, words in losses.items():
        if summary[key]:
            print(f"warning: {summary[key]} {words}", file=sys.stderr)
