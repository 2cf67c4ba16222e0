# SPDX-License-Identifier: GPL-3.0-or-later
"""The blind range: echoes of which only a part is in the receive window."""

import pytest
import reference
from close_scene import assert_lanes_agree, assert_true_rate, checked
from gnuradio import gpuradar
from harness import RATE, chirp, noise, pulses_of, through
from scenes import CELL_M, CHIRP, describe, errors, outcome_of, target

LENGTH = 85
AFTER = {"window_delay": LENGTH / RATE}  # the whole echoes are from cell 85 to cell 384
BOTH_ENDS = {"min_range_m": 0, "max_range_m": 1e5}


@pytest.mark.parametrize("pulses", [3, 16])
@pytest.mark.parametrize("blanking", [False, True])
def test_it_agrees_with_the_reference(transport, pulses, blanking):
    x = noise((5, 2, pulses, 200))
    given = pulses_of(x, prf=RATE / 220, window_delay=30 / RATE)
    extent = {"min_range_m": 5 * CELL_M, "max_range_m": 215 * CELL_M, "blanking": blanking}
    block = gpuradar.pulse_compression(given, chirp(40), **extent, backend=transport)
    made = block.output_layout()
    assert [made.range_m(0), made.cells] == pytest.approx([5 * CELL_M, 211])
    heard = slice(10, 190) if blanking else slice(None)
    expected = reference.compress_partly(x, made.range.filter, 25, 25, heard)
    assert reference.relative_error(through(x, block), expected) < 1e-6


@pytest.mark.parametrize("waveform", [CHIRP, CHIRP | {"kind": "nlfm", "bandwidth": -6e6}])
@pytest.mark.parametrize("share", [1 / 4, 1 / 3, 3 / 4])
def test_targets_at_both_ends_give_one_plot_each(backend, waveform, share):
    targets = [target(share * LENGTH, 5, 40), target(384 + (1 - share) * LENGTH, -9.5, 40)]
    sections = {"pulse_compression": BOTH_ENDS, "waveform": waveform}
    outcome = outcome_of(describe(targets, 20, AFTER, **sections), backend)
    assert abs(errors(outcome, "range_cell")).max() < 1


def test_a_receiver_that_is_blanked_sees_what_follows_the_pulse(backend):
    described = describe([target(LENGTH / 3, 5, 40)], 20, simulation={"blanking": True})
    assert abs(errors(outcome_of(described, backend), "range_cell")).max() < 1


def test_a_strong_echo_beside_the_partial_cells_leaves_no_plot_in_them(backend):
    targets = [target(90.4, 5, 70), target(60.3, -7, 70)]
    outcome = outcome_of(describe(targets, 10, AFTER, pulse_compression=BOTH_ENDS), backend)
    assert abs(errors(outcome, "range_cell")).max() < 1


@pytest.mark.parametrize(
    ("radar", "simulation", "sections"),
    [
        (AFTER, {}, {}),
        ({}, {"blanking": True}, {"cfar": {"kind": "os"}}),
        (AFTER, {}, {"cfar": {"kind": "ca"}, "waveform": {"kind": "barker", "duration": 8.5e-6}}),
    ],
)
def test_partial_cells_keep_the_false_alarm_rate(backend, radar, simulation, sections):
    cfar = {"cfar": sections.get("cfar", {}) | {"pfa": 1e-2}}
    described = describe([], 300, radar, simulation, pulse_compression=BOTH_ENDS, **sections | cfar)
    results = gpuradar.process(described, backend=backend)
    cells = len(results.range_m)
    for end in (range(1, 100), range(cells - 100, cells)):
        assert_true_rate(results, range(-16, 16), end, 1e-2)


def test_a_new_waveform_keeps_the_cells(backend):
    x = noise((4, 1, 4, 200))
    block = gpuradar.pulse_compression(pulses_of(x), chirp(40), max_range_m=1e5, backend=backend)
    block.set_waveform(chirp(50, -5e6), 0)
    expected = reference.compress_partly(x, block.output_layout().range.filter, 0, 49)
    assert reference.relative_error(through(x, block), expected) < 1e-6


def test_lanes_give_what_one_lane_gives(backend):
    described = describe([], 6, AFTER, pulse_compression=BOTH_ENDS, cfar={"pfa": 1e-2})
    assert_lanes_agree(described, backend)
    with pytest.raises(gpuradar.InputError, match="partial echoes need whole windows"):
        gpuradar.process(described, devices="cpu,cpu", split="range")


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({}, "none; 1274.12 m if the receiver is deaf"),
        ({"radar": AFTER}, "under 1274.12 m; [pulse_compression] min_range_m adds partial echoes"),
        ({"radar": AFTER, "pulse_compression": {"min_range_m": 290}}, "from 299.792 to 1259.13 m"),
        ({"simulation": {"blanking": True}}, "Blind range           under 14.9896 m"),
        ({"radar": {"mode": "fmcw", "samples_per_pulse": 85}}, "Blind range           under 18"),
    ],
)
def test_check_names_the_blind_range(keys, words):
    assert words in checked(describe([], **keys))
