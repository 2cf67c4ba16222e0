# SPDX-License-Identifier: GPL-3.0-or-later
"""Carries out a request on this machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from gnuradio import gr
from tqdm import tqdm

from .. import gpuradar_python as blocks
from ..pipeline import check
from ..pipeline.cautions import check_some_done, warn_of_settings
from ..pipeline.extras import Extras, check_profiles
from ..pipeline.lanes import Lane, choose_lanes
from ..pipeline.memory import check_memory
from ..pipeline.request import Outputs, Request
from ..pipeline.run import Run
from ..recordings.opening import name_of
from ..recordings.piped import KEPT_BYTES, check_piped
from ..results import ending, exports, spectrogram, truth
from ..results.chip_truth import write_chip_truth
from ..results.folder import CHIPS_TRUTH, TRUTH, ResultFolder, claimed
from ..support.errors import InputError
from .window import Window, start_qt


def process_here(request: Request) -> None:
    (radar,), split = request.radars, request.split
    lanes = choose_lanes(request.backend, request.devices)
    check_memory(radar, lanes, split)
    if request.outputs.profiles:
        check_profiles(len(lanes), split)
    if asked := request.outputs.spectrogram:
        spectrogram.check_spectrogram(asked, radar, len(lanes), split)
    if request.only_check:
        print(check.implications(radar, lanes, split))
        warn_of_settings(radar, radar.shapes["maps"])
        return
    application = start_qt() if request.gui else None
    run = Run(radar, lanes, split, Extras(chips=request.outputs.chips), paced=request.gui)
    window = Window(application, run) if request.gui else None
    probe = run.add_picture_probe(interval=1.0) if request.outputs.picture else None
    cell = spectrogram.tap_range(run, asked) if asked and asked.track is None else None

    ending.stop_on_signals(run.interrupt)
    with claimed(request.outputs, request.files_read, radar.description) as folder:
        _say_where(lanes, request)
        warn_of_settings(radar, run.chain.lane_maps[0].layout)
        execute = partial(_execute, run, folder, request.outputs)
        summary = window.during(execute) if window else execute()
        _check_input(run, summary)
        _write_the_rest(run, folder, summary, probe)
        if asked and not run.faults and (cell or not run.interrupted):
            with ending.noting_failure(run.faults):
                spectra = (
                    cell.spectra()
                    if cell
                    else spectrogram.along_track(radar, lanes, folder.path, asked)
                )
                spectrogram.write_spectrogram(folder.path, spectra, asked)
    ending.raise_first_fault(run.faults, folder.path)
    check_some_done(summary, radar)
    if radar.description.simulation and not radar.description.targets:
        _compare_with_truth(run)
    ending.tell(summary, folder.path)
    if window:
        window.linger()


def _say_where(lanes: list[Lane], request: Request) -> None:
    places = ", ".join(dict.fromkeys(map(str, lanes)))
    count = f", in {len(lanes)} lanes split by {request.split}" if len(lanes) > 1 else ""
    fell_back = request.backend == "auto" and not request.devices and lanes[0].backend == "cpu"
    reason = f": {blocks.why_not_cuda()}" if fell_back else ""
    print(f"Running on {places}{count}{reason}", flush=True)


@contextmanager
def _unlogged() -> Iterator[None]:
    """Silences the blocks that are made inside, so that faults and losses are told only once."""
    if not hasattr(gr.logging, "set_default_level"):  # GNU Radio 3.10.1's level is fixed
        yield
        return
    level = gr.logging().default_level()
    gr.logging().set_default_level(gr.log_levels.off)
    try:
        yield
    finally:
        gr.logging().set_default_level(level)


def _execute(run: Run, folder: ResultFolder, outputs: Outputs) -> dict[str, Any]:
    """Adds the sinks, runs the flowgraph with a progress bar, and returns the summary."""
    with _unlogged():
        run.add_report_sinks(folder.path, keep=1)
        run.add_savers(folder.path, outputs.arrays)
    exported = exports.Exports(run.radar, folder.path, outputs)
    total, is_checked = check.cpis_expected(run.radar), False
    with tqdm(total=total, unit=" CPI", delay=1.0, leave=False, disable=None) as bar:

        def watch(least: int = KEPT_BYTES) -> None:
            nonlocal is_checked
            is_checked = is_checked or _check_pipe(run, least)
            if done := run.detections.totals().cpis:
                folder.discard_earlier()
            bar.update(done - bar.n)

        run.execute(watch, armed=_unlogged()(lambda: exported.connect_to(run)))
        watch(least=1)
    return run.summary() | exported.summary()


def _check_pipe(run: Run, least: int) -> bool:
    """Checks a pipe's first bytes if it has given `least` of them. Returns whether it has."""
    radar = run.radar
    if radar.recording is None or len(data := run.source.first_piped()) < least:
        return False
    check_piped(data, radar.recording, radar.description, radar.waveform)
    return True


def _check_input(run: Run, summary: dict[str, Any]) -> None:
    """Checks the input's length after the run, as a pipe can't be checked before."""
    given = run.radar.description.input
    if not given or run.faults:
        return
    if not (summary["cpis"] or summary["cpis_dropped"] or run.interrupted):
        raise InputError(
            f"{name_of(given)} ended before CPI {given.start_cpi} was whole; give a longer "
            "recording, or check [radar] pulses_per_cpi and samples_per_pulse"
        )


def _write_the_rest(
    run: Run, folder: ResultFolder, summary: dict[str, Any], probe: blocks.map_probe | None
) -> None:
    """Writes the summary, the truth and the picture.

    The summary comes first, as the others take time. It is written again if they fail.
    """
    faults = len(run.faults)
    with ending.noting_failure(run.faults):
        folder.write_summary(summary)
    if run.radar.description.simulation:
        with ending.noting_failure(run.faults):
            truth.write_truth(folder.path / TRUTH, run.source, range(summary["cpis"]))
            if chips := run.chain.chips:
                paths = folder.path / CHIPS_TRUTH, folder.path / "plots.csv"
                write_chip_truth(*paths, run.source, chips.layout)
    if probe and not faults and (frame := probe.frame()):
        with ending.noting_failure(run.faults):
            ending.draw_picture(folder.path, frame, probe.output_layout())
            ending.draw_plots(folder.path, run.radar.description)
    if len(run.faults) > faults:
        with ending.noting_failure(run.faults):
            folder.write_summary(summary | {"faults": run.faults})


def _compare_with_truth(run: Run) -> None:
    last = run.plots.take()
    if len(last.headers):
        cpi = int(last.headers["cpi"][0])
        print(truth.comparison(run.source, cpi, last.records, run.chain.plots.layout))
