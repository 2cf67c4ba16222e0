# SPDX-License-Identifier: GPL-3.0-or-later
"""From simulated echoes to plots. Run with -s to see the figures."""

import numpy as np
import pytest
from gnuradio import gpuradar
from harness import RATE, Bench, noise, pulses_of
from scenes import CELL_M, CHIRP, PULSES, describe, errors, outcome_of, rms, target

REAL_IF = {
    "radar": {"sample_rate": 4 * RATE, "samples_per_pulse": 4 * 384},
    "simulation": {"sample_type": "float32"},
    "ddc": {"if_frequency": 70e6, "decimation": 4},
}
CHAINS = {
    "plain": {},
    "MTI": {"mti": {"pulses": 3}},
    "DDC and MTI": REAL_IF | {"mti": {"pulses": 3}},
}


@pytest.mark.parametrize("chain", CHAINS)
def test_plots_are_interpolated_to_a_twentieth_of_a_cell_at_30_db(backend, chain):
    # Seven Doppler offsets across a bin, and range walk takes each target across its cells.
    bins = (6 + np.arange(7) * 8 / 7) * (-1) ** np.arange(7)
    targets = [target(30 + 40 * n, doppler_bin, 30) for n, doppler_bin in enumerate(bins)]
    outcome = outcome_of(describe(targets, cpis=100, **CHAINS[chain]), backend)
    cells, rows = rms(errors(outcome, "range_cell")), rms(errors(outcome, "doppler_bin"))
    print(f"\n{chain}: {cells:.4f} range cells and {rows:.4f} Doppler bins rms")
    assert cells <= 0.05 and rows <= 0.05


@pytest.mark.parametrize(("cells", "bins"), [(3.5, 0), (0, 3), (2.5, 2.5)])
def test_two_resolved_targets_stay_two_though_their_detections_touch(backend, cells, bins):
    targets = [target(100.3, 5.2, 42), target(100.3 + cells, 5.2 + bins, 40)]
    description = describe(targets, cpis=20, cfar={"kind": "os", "pfa": 1e-9})
    outcome = outcome_of(description, backend)
    assert rms(errors(outcome, "range_cell")) < 0.15
    assert rms(errors(outcome, "doppler_bin")) < 0.15
    description["plots"] = {"resolve_db": 60}  # merges all that touches
    assert len(outcome_of(description, backend).plots) <= 25


@pytest.mark.parametrize("doppler_bin", [15.3, 15.5, 16.0, -15.6])
def test_detections_across_the_doppler_wrap_become_one_plot(backend, doppler_bin):
    description = describe([target(100.3, doppler_bin, 35)], 8, plots={"reject_sidelobes": False})
    outcome = outcome_of(description, backend)
    assert {-PULSES // 2, PULSES // 2 - 1} <= set(outcome.detections["doppler_bin"])
    assert np.abs(errors(outcome, "doppler_bin")).max() < 0.1
    assert outcome.plots["cells"].sum() == len(outcome.detections)


@pytest.mark.parametrize("chain", CHAINS)
@pytest.mark.parametrize("kind", ["ca", "go", "so", "os"])
def test_an_80_db_target_gives_one_plot(backend, chain, kind):
    sections = CHAINS[chain] | {"cfar": {"kind": kind, "pfa": 1e-9}}
    description = describe([target(150.2, 9.4, 80)], cpis=50, **sections)
    assert np.abs(errors(outcome_of(description, backend), "range_cell")).max() < 0.1
    description["plots"] = {"reject_sidelobes": False}
    assert len(outcome_of(description, backend).plots) > 50


def test_a_weak_target_survives_beside_a_strong_ones_sidelobes(backend):
    targets = [target(150.2, 9.4, 70), target(150.6, -6.3, 45), target(180, -3, 25)]
    assert np.abs(errors(outcome_of(describe(targets, cpis=10), backend), "range_cell")).max() < 0.3


PLAIN = {"window": "rect"}


@pytest.mark.parametrize("delay", [0, 0.25, 0.5])
def test_a_code_that_fills_the_band_hides_no_target_three_pulses_away(backend, delay):
    code = {"waveform": {"kind": "barker", "duration": 13 / RATE}, "pulse_compression": PLAIN}
    targets = [target(100 + delay, 6, 50), target(140, 6, 25)]
    outcome = outcome_of(describe(targets, cpis=10, **code), backend)
    assert np.abs(errors(outcome, "range_cell")).max() < 0.5


WAVEFORMS = {
    "lfm": (CHIRP, {}),
    "down-chirp": (CHIRP | {"bandwidth": -8e6}, {}),
    "nlfm": (CHIRP | {"kind": "nlfm"}, PLAIN),
    "barker": ({"kind": "barker", "duration": 2.6e-6}, PLAIN),
    "frank": ({"kind": "frank", "duration": 7.2e-6, "chips": 36}, PLAIN),
    "p4": ({"kind": "p4", "duration": 6.4e-6, "chips": 32}, PLAIN),
    "rect": ({"kind": "rect", "duration": 0.3e-6}, PLAIN),
    "file": ({"kind": "file"}, PLAIN),
    "mismatched barker": (
        {"kind": "barker", "duration": 1.3e-6},
        {"filter": "mismatched", "taps": 39},
    ),
    "mismatched, odd surplus": (
        {"kind": "barker", "duration": 2.6e-6},
        {"filter": "mismatched", "taps": 79},
    ),
    "mismatched lfm": (CHIRP, {"filter": "mismatched", "taps": 128}),
}


@pytest.mark.parametrize("name", WAVEFORMS)
def test_every_waveform_gives_one_plot_at_the_true_range(backend, name, tmp_path):
    waveform, compression = WAVEFORMS[name]
    if name == "file":
        replica = np.array(gpuradar.waveform.lfm(6e-6, 6e6).samples(RATE)) * np.linspace(1, 0.6, 60)
        np.save(tmp_path / "replica.npy", replica)
        waveform = waveform | {"path": str(tmp_path / "replica.npy")}
    description = describe(
        [target(250.4, 12.3, 45)],
        cpis=25,  # in which the target walks across a cell
        radar={"window_delay": 100 / RATE},
        waveform=waveform,
        pulse_compression=compression,
    )
    cells = errors(outcome_of(description, backend), "range_m") / CELL_M
    print(f"\n{name}: {cells.mean():+.3f} cells of bias, {np.abs(cells).max():.3f} at worst")
    assert abs(cells.mean()) < 0.05 and np.abs(cells).max() < 0.25


@pytest.mark.parametrize("capacity", [0, 2 * 64 * 500])
def test_a_map_in_which_every_cell_is_detected_loses_nothing_silently(transport, capacity):
    power = np.abs(noise((3, 2, 64, 500))) ** 2 + 1
    power[1] *= 1e4  # rough, with thousands of peaks
    power[2] = 1e8  # a plateau
    maps, where = pulses_of(power).as_map(), {"backend": transport}
    bench = Bench()
    detector = gpuradar.clutter_map(maps, doppler_bins=32, capacity=capacity, pfa=0.1, **where)
    bench.then(bench.repeat(power, maps, **where), detector)
    extractor = bench.then(detector, gpuradar.plot_extractor(detector.output_layout(), 3, False))
    sifter = bench.then(detector, gpuradar.plot_extractor(detector.output_layout()))
    sinks = [bench.reports(block) for block in (detector, extractor, sifter)]
    bench.run()

    detections, plots, sifted = (sink.take() for sink in sinks)
    stored = detector.output_layout().capacity
    assert list(detections.headers["found"]) == [0, power[0].size, power[0].size]
    assert list(detections.headers["stored"]) == [0, stored, stored]
    assert list(np.bincount(plots.records["cpi"], plots.records["cells"])) == [0, stored, stored]
    assert (sifted.headers["stored"][1:] > 0).all()
    assert [sink.totals().cpis_overflowed for sink in sinks] == [0 if capacity else 2] * 3
