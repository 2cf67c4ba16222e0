# SPDX-License-Identifier: GPL-3.0-or-later
"""The files of --spectrogram."""

import sys
from collections.abc import Sequence
from io import BytesIO
from pathlib import Path

import numpy as np

from ..gpuradar_python import layout
from ..pipeline.extras import PROFILES, check_profiles
from ..pipeline.lanes import Lane
from ..pipeline.radar import Radar
from ..pipeline.request import Spectrogram
from ..pipeline.run import Run
from ..pipeline.spectrogram import (
    CellSink,
    Place,
    Spectra,
    cell_at,
    fixed_place,
    spectrum_pulses,
    track_place,
)
from ..support.errors import InputError
from ..support.files import write_whole
from .folder import SPECTROGRAM_FILES

MOST_COLUMNS = 4096  # of the picture


def check_spectrogram(asked: Spectrogram, radar: Radar, lanes: int, split: str) -> None:
    check_profiles(lanes, split)
    _, profiles = _entry_with(radar.sketch(), asked.range_m)
    spectrum_pulses(profiles, asked.pulses)
    if asked.track is None:
        fixed_place(profiles, asked.range_m)
    elif not radar.description.tracker:
        raise InputError("--spectrogram follows a track, but there is no [tracker]; add it")
    elif radar.description.usrp or (radar.recording and radar.recording.samples is None):
        raise InputError(
            "--spectrogram follows a track in a second pass, but a radio or a pipe can be read "
            "only once; record it first, or give a range"
        )


def _entry_with(radar: Radar, range_m: float) -> tuple[int, layout]:
    """The first entry whose profiles have a range, or else the longest, and those profiles."""
    entries = list(enumerate(each.input_of("mtd") for each in radar.entries()))
    having = (entry for entry in entries if cell_at(entry[1], range_m) is not None)
    return next(having, max(entries, key=lambda entry: entry[1].cells))


def _tap(run: Run, entry: int, place: Place, pulses: int | None) -> CellSink:
    profiles = run.chain.samples_of(PROFILES, entry)
    sink = CellSink(profiles.layout, place, pulses)
    run.graph.connect(profiles.ports[0], sink)
    return sink


def tap_range(run: Run, asked: Spectrogram) -> CellSink:
    entry, profiles = _entry_with(run.radar, asked.range_m)
    return _tap(run, entry, fixed_place(profiles, asked.range_m), asked.pulses)


def along_track(radar: Radar, lanes: Sequence[Lane], folder: Path, asked: Spectrogram) -> Spectra:
    """Runs the radar again, now that the folder's tracks.csv says where the track is."""
    with (folder / "tracks.csv").open() as file:
        heading = next(file)
        lines = [line for line in file if int(line.split(",")[2]) == asked.track]
    if not lines:
        raise RuntimeError(f"--spectrogram: {folder / 'tracks.csv'} has no track {asked.track}")
    rows = np.atleast_1d(np.genfromtxt([heading, *lines], delimiter=",", names=True))
    entry, profiles = _entry_with(radar, np.hypot(rows["east_m"], rows["north_m"]).max())
    place, look_s = track_place(profiles, rows), radar.antenna.look_s(radar.layouts["plots"])
    # It was there for the looks that confirmed it.
    first, last = rows["time_s"][0] - look_s * rows["targets"][0], rows["time_s"][-1]
    run = Run(radar.up_to_plots(), lanes)
    run.add_report_sinks(None)
    sink = _tap(
        run,
        entry,
        lambda time_s: place(time_s) if first <= time_s <= last else np.nan,
        asked.pulses,
    )
    run.execute()
    if run.faults:
        raise RuntimeError(run.faults[0])
    return sink.spectra()


def write_spectrogram(folder: Path, spectra: Spectra, asked: Spectrogram) -> None:
    if not len(spectra.time_s):
        print("warning: no CPI had the spectrogram's range, so there is none", file=sys.stderr)
        return
    picture, *names = SPECTROGRAM_FILES
    for name, array in zip(names, (spectra.power, spectra.time_s, spectra.doppler_hz), strict=True):
        np.save(data := BytesIO(), np.asarray(array))
        write_whole(folder / name, data.getvalue())
    title = f"At {asked.range_m:g} m" if asked.track is None else f"Along track {asked.track}"
    write_whole(folder / picture, _png(spectra, title))


def _png(spectra: Spectra, title: str) -> bytes:
    from matplotlib.figure import Figure  # slow to load

    firsts = np.arange(0, len(spectra.time_s), -(-len(spectra.time_s) // MOST_COLUMNS))
    power = np.nan_to_num(np.maximum.reduceat(spectra.power, firsts), posinf=0)
    level = 10 * np.log10(power.clip(1e-30))
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    axes, floor = figure.add_subplot(), float(np.quantile(level, 0.25))
    image = axes.pcolormesh(
        spectra.time_s[firsts], spectra.doppler_hz, level.T, shading="nearest", vmin=floor
    )
    axes.set(xlabel="Time (s)", ylabel="Doppler (Hz), positive when approaching")
    axes.set_title(title, loc="left")
    figure.colorbar(image, label="Power (dB)")
    figure.savefig(png := BytesIO(), format="png", dpi=110)
    return png.getvalue()
