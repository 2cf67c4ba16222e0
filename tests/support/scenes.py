# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs a small radar on simulated scenes, and finds each true target's plot."""

from dataclasses import dataclass

import numpy as np
from gnuradio import gpuradar
from gnuradio.gpuradar.pipeline.run import Run
from harness import CARRIER, RATE

PRF, PULSES = 5000, 32
CELL_M = gpuradar.speed_of_light / 2 / RATE
BIN_MPS = -PRF / PULSES * gpuradar.speed_of_light / CARRIER / 2
CHIRP = {"duration": 8.5e-6, "bandwidth": 8e6}


def target(cell, doppler_bin, snr_db, **more):
    """At time 0."""
    rate = doppler_bin * BIN_MPS
    return {"range_m": cell * CELL_M, "range_rate_mps": rate, "snr_db": snr_db, **more}


def describe(targets, cpis=1, radar=(), simulation=(), **sections):
    """Sections are given whole, except [radar] and [simulation], whose keys are added."""
    timing = {"prf": PRF, "pulses_per_cpi": PULSES, "samples_per_pulse": 384}
    return {
        "radar": {"sample_rate": RATE, "carrier_frequency": CARRIER, **timing, **dict(radar)},
        "simulation": {"cpis": cpis, "targets": targets, **dict(simulation)},
        "waveform": CHIRP,
        "cfar": {"pfa": 1e-9},  # so that a plot of noise is too rare to need allowing for
        **sections,
    }


@dataclass(frozen=True)
class Outcome:
    detections: np.ndarray
    plots: np.ndarray
    truth: np.ndarray  # each target of each CPI, with a plot's names for its fields
    summary: dict


def outcome_of(description, backend):
    run = Run(gpuradar.Radar(description), gpuradar.choose_lanes(backend, None))
    run.add_report_sinks(None, keep=-1)
    run.execute()
    assert run.faults == []
    summary = run.summary()
    truth = truth_of(run.source, summary["cpis"], run.chain.plots.layout)
    return Outcome(run.detections.take().records, run.plots.take().records, truth, summary)


def truth_of(simulator, cpis, stream):
    kept = ("cpi", "target", "range_m", "range_rate_mps", "azimuth_deg", "elevation_deg", "snr_db")
    rows = [
        (
            (true.range_m - stream.range_start) / stream.range_step,
            true.doppler_hz / stream.doppler_hz(1),
            *(getattr(true, name) for name in kept),
        )
        for cpi in range(cpis)
        for true in simulator.truth(cpi)
    ]
    return np.array(rows, [(name, float) for name in ("range_cell", "doppler_bin", *kept)])


def errors(outcome, field, bins=PULSES):
    """Plot less truth, for each target of each CPI. Each must have one plot, with none to spare."""
    plots, truth = outcome.plots, outcome.truth
    assert len(plots) == len(truth)
    found = []
    for true in truth:
        rows = _folded(plots["doppler_bin"] - true["doppler_bin"], bins)
        near = np.hypot(plots["range_cell"] - true["range_cell"], rows) < 1
        (index,) = np.flatnonzero(near & (plots["cpi"] == true["cpi"]))
        found.append(index)
    gaps = plots[found][field] - truth[field]
    return _folded(gaps, bins) if field == "doppler_bin" else gaps


def _folded(rows, bins):
    return (rows + bins / 2) % bins - bins / 2


def rms(values):
    return float(np.sqrt(np.mean(np.square(values))))
