# SPDX-License-Identifier: GPL-3.0-or-later
"""Waveforms and carriers that take turns."""

import json

import numpy as np
import pytest
import reference
from close_scene import assert_lanes_agree, assert_true_rate, checked
from drawn import cpis_of
from gnuradio import gpuradar
from harness import CARRIER, RATE, chirp, noise, pulses_of, through
from scenes import CELL_M, CHIRP, describe, errors, outcome_of, target
from small_recording import write_sigmf

UP_AND_DOWN = CHIRP | {"bandwidth": [8e6, -8e6]}
BY_PULSE = UP_AND_DOWN | {"each": "pulse"}
CODES = {"kind": ["frank", "p4", "lfm", "p4"], "chips": [64, 64, 0, 32], "bandwidth": 8e6}
CODES |= {"duration": 6.4e-6, "each": "pulse"}
CARRIERS = {"carrier_frequency": [CARRIER, 3.3e9]}


@pytest.mark.parametrize("fused", [True, False])
def test_pulses_agree_with_the_reference(transport, fused):
    x = noise((3, 2, 12, 300))
    sent = [chirp(40), chirp(40, -6e6), gpuradar.waveform.p4(40 / RATE, 20)]
    turns = gpuradar.waveform.in_turn(sent, "pulse")
    block = gpuradar.pulse_compression(pulses_of(x), turns, fused=fused, backend=transport)
    filters = [reference.matched_filter(each.samples(RATE), each.usual_window()) for each in sent]
    expected = reference.compress_in_turn(x, filters)
    assert reference.relative_error(through(x, block), expected) < 1e-6


def test_up_and_down_lose_nothing_and_leave_no_ghost(backend):
    targets = [target(40 + 110.3 * n, bin, 40) for n, bin in enumerate([-12.8, 3.3, 12.8])]
    one = outcome_of(describe(targets, 20), backend)
    both = outcome_of(describe(targets, 20, waveform=BY_PULSE), backend)
    assert abs(errors(both, "range_cell")).max() < 0.2
    levels = [10 * np.log10(each.plots["power"].reshape(20, 3).mean(0)) for each in (one, both)]
    print(levels[1] - levels[0])
    assert abs(levels[1] - levels[0]).max() < 1


@pytest.mark.parametrize("waveform", [BY_PULSE, CODES])
@pytest.mark.parametrize("sections", [{}, {"mti": {"pulses": 3}}])
def test_a_strong_targets_moved_sidelobes_give_no_plot(backend, waveform, sections):
    outcome = outcome_of(
        describe([target(120.4, 5.3, 70)], 10, waveform=waveform, **sections), backend
    )
    assert abs(errors(outcome, "range_cell")).max() < 0.5


def test_clutter_is_the_same_ground_for_each_waveform(backend):
    simulation = {"clutter": [{"cnr_db": 40, "width_mps": 0}]}
    maps = gpuradar.process(
        describe([], 4, {}, simulation, waveform=BY_PULSE), backend=backend
    ).maps
    still, moved = maps[:, 0, [16, 0]].mean(axis=(0, 2))
    assert moved < still / 100


@pytest.mark.parametrize("waveform", [BY_PULSE, CODES])
def test_pulses_in_turn_keep_the_false_alarm_rate(backend, waveform):
    results = gpuradar.process(
        describe([], 100, waveform=waveform, cfar={"pfa": 1e-2}), backend=backend
    )
    assert_true_rate(results, range(-16, 16), range(300), 1e-2)


def test_a_short_and_a_long_pulse_give_one_target_each(backend):
    waveform = {"kind": ["rect", "lfm"], "duration": [3e-7, 8.5e-6], "bandwidth": 8e6}
    targets = [target(cell, 2, 30) for cell in (20, 140, 280)]
    radar, simulation = {"samples_per_pulse": [200, 384], "window_delay": 1e-6}, {"blanking": True}
    sections = {"waveform": waveform, "targets": {}, "pulse_compression": {"min_range_m": 0}}
    results = gpuradar.process(describe(targets, 8, radar, simulation) | sections, backend=backend)
    assert len(results.targets) == 3 * 4
    found = np.sort(results.targets, order=["look", "range_m"]).reshape(4, 3)
    assert found["range_m"] / CELL_M == pytest.approx(np.tile([20, 140, 280], (4, 1)), abs=1)
    assert (found["prfs"][:, 1:] == [2, 1]).all()
    for entry, ranges in enumerate(results.range_m):  # whose axes begin at different ranges
        own = results.detections[results.detections["cpi"] % 2 == entry]
        assert own["range_m"] == pytest.approx(ranges[own["range_cell"]])


def test_carriers_give_their_own_speeds_and_unfold_them(backend):
    targets = [{"range_m": 1500, "range_rate_mps": -40, "snr_db": 35}]
    targets += [{"range_m": 3000, "range_rate_mps": 330, "snr_db": 35}]
    described = describe(targets, 6, CARRIERS) | {"targets": {"max_speed_mps": 500}}
    results = gpuradar.process(described, backend=backend)
    slow = results.plots[results.plots["range_m"] < 2000]
    assert slow["doppler_hz"] == pytest.approx([800.6, 880.6] * 3, abs=15)
    assert slow["range_rate_mps"] == pytest.approx([-40] * 6, abs=0.7)
    near = results.detections[results.detections["range_m"] < 2000]
    assert near["range_rate_mps"] * (3e9 + 3e8 * (near["cpi"] % 2)) == pytest.approx(
        -near["doppler_hz"] * gpuradar.speed_of_light / 2
    )
    rates = np.sort(results.targets["range_rate_mps"])
    assert rates == pytest.approx([-40] * 3 + [330] * 3, abs=1)


def recorded(folder, described, kept, **stated):
    """The description of a recording of a simulation's `kept` CPIs."""
    cpis = np.array(cpis_of(gpuradar.Radar(described).source(backend="cpu")))
    captures = [
        {"sample_start": place * cpis[0].size, "global_index": cpi * cpis[0].size}
        | {key: values[cpi % len(values)] for key, values in stated.items()}
        for place, cpi in enumerate(kept)
    ]
    write_sigmf(folder / "turns", cpis[kept].ravel().astype("c8"), captures)
    return described | {"simulation": None, "input": {"path": str(folder / "turns.sigmf-meta")}}


@pytest.mark.parametrize("waveform", [UP_AND_DOWN, BY_PULSE])
def test_a_dropped_cpi_puts_nothing_out_of_turn(backend, tmp_path, waveform):
    simulated, kept = (
        describe([target(100, 5, 30)], 8, CARRIERS, waveform=waveform),
        [0, 1, 3, 4, 7],
    )
    described = recorded(tmp_path, simulated, kept, frequency=CARRIERS["carrier_frequency"])
    plots, whole = (
        gpuradar.process(each, backend=backend).plots for each in (described, simulated)
    )
    assert list(plots["cpi"]) == kept
    for column in ("range_m", "range_rate_mps", "snr_db"):
        assert plots[column] == pytest.approx(whole[kept][column], abs=0.01)


def test_a_recording_at_other_carriers_is_refused(tmp_path):
    described = recorded(tmp_path, describe([], 2, CARRIERS), [0, 1], frequency=[3.3e9, 3e9])
    with pytest.raises(gpuradar.InputError, match="has CPI 0 at 3300000000 Hz, but"):
        gpuradar.Radar(described)


@pytest.mark.parametrize("split", ["cpi", "range"])
@pytest.mark.parametrize("waveform", [CHIRP | {"duration": [2e-6, 8.5e-6]}, BY_PULSE])
def test_lanes_give_what_one_lane_gives(backend, waveform, split):
    described = describe([target(100, 5, 30)], 12, CARRIERS, waveform=waveform)
    assert_lanes_agree(described, backend, split)


def test_a_summary_repeats_the_run():
    first = gpuradar.process(
        describe([target(100, 5, 30)], 2, CARRIERS, waveform=CODES), backend="cpu"
    )
    again = gpuradar.process(json.loads(json.dumps(first.summary["description"])), backend="cpu")
    assert all(map(np.array_equal, first.maps, again.maps))


def test_check_names_the_turns():
    said = checked(describe([], 2, CARRIERS, waveform=BY_PULSE))
    assert "lfm of 8.5 µs and 8 MHz, lfm of 8.5 µs and -8 MHz, pulse by pulse" in said
    assert "3000, 3300 MHz, CPI by CPI" in said


@pytest.mark.parametrize(
    ("radar", "sections", "words"),
    [
        ({"prf": [5e3, 6e3, 7e3]}, {"waveform": UP_AND_DOWN}, r"2 entries and \[radar\] prf 3"),
        ({}, {"waveform": UP_AND_DOWN | {"duration": [1e-6] * 3}}, "must have one length"),
        ({}, {"waveform": CHIRP | {"duration": []}}, "duration has 0 entries"),
        ({}, {"waveform": CHIRP | {"bandwidth": [8e6, 2e7]}}, "no wider than sample_rate"),
        ({}, {"waveform": BY_PULSE | {"duration": [1e-6, 2e-6]}}, "share one map"),
        ({"pulses_per_cpi": 33}, {"waveform": BY_PULSE}, "must divide pulses_per_cpi"),
        (CARRIERS, {"waveform": CHIRP | {"each": "pulse"}}, "can't change within a CPI"),
        (CARRIERS | {"frame_period": 1}, {}, "doesn't go with a list of .radar. carrier_frequency"),
        ({"mode": "fmcw"}, {"waveform": UP_AND_DOWN}, r"doesn't go with a list in \[waveform\]"),
        ({}, {"waveform": BY_PULSE, "pulse_compression": {"max_range_m": 1e5}}, "partial echoes"),
    ],
)
def test_what_cannot_take_turns_is_refused(radar, sections, words):
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.Radar(describe([], 2, radar, **sections))


def test_the_waveform_cannot_be_set_among_turns():
    receiver = gpuradar.receiver(gpuradar.Radar(describe([], waveform=UP_AND_DOWN)), "cpu")
    with pytest.raises(ValueError, match="where several take turns"):
        receiver.set_waveform(chirp(85))


@pytest.mark.parametrize(
    ("section", "key", "values"),
    [("radar", "carrier_frequency", [3e9, 3100]), ("waveform", "bandwidth", [8e6, -8])],
)
def test_a_later_value_in_another_unit_is_refused(section, key, values):
    described = describe([])
    described[section] = described[section] | {key: values}
    with pytest.raises(ValueError, match=f"{key} has both"):
        gpuradar.Radar(described)
