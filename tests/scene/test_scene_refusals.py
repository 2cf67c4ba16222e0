# SPDX-License-Identifier: GPL-3.0-or-later
"""Bad flights, rotors and clutter are refused in words, from descriptions and from Python."""

import re

import pytest
from drawn import quiet, windows
from gnuradio import gpuradar
from gnuradio.gpuradar.support.errors import InputError
from scenes import describe

PLACE = {"east_m": 10, "north_m": 900}
ROTOR = {"range_m": 900, "rotor_rps": 20, "blade_length_m": 1}
K = {"distribution": "k", "shape": 1}
NAN = float("nan")

# The keys, and words of the refusal of a description and of the block.
TARGETS = [
    ({"east_m": 10}, "north_m is needed with east_m", "both or neither"),
    ({"range_m": 9, "north_m": 10}, "north_m applies only with east_m", "both or neither"),
    ({"range_m": 9, "east_mps": 5}, "east_mps applies only with east_m", "need east_m"),
    (PLACE | {"range_m": 9}, "range_m applies only without east_m", "take the place of range_m"),
    (PLACE | {"azimuth_deg": 9}, "azimuth_deg applies only without", "take the place of"),
    (PLACE | {"north_mps": NAN}, "north_mps is nan", "speed, from east_mps and north_mps, is nan"),
    (PLACE | {"turn_deg_s": 1e5}, "turn_deg_s is", "turn_deg_s is"),
    (
        PLACE | {"turn_deg_s": 3, "turn_start_time": 5, "turn_end_time": 2},
        "after turn_start_time",
        "turn_end_time is 2",
    ),
    ({"range_m": 9, "rotor_rps": 20}, "blade_length_m is needed", "both or neither"),
    ({"range_m": 9, "blade_length_m": 1}, "only with rotor_rps", "both or neither"),
    (ROTOR | {"blades": 0}, "blades is 0", "blades is 0"),
    (ROTOR | {"rotor_rps": [20, -1]}, "rotor_rps[1] is -1", "rotor_rps is -1"),
    (ROTOR | {"blade_length_m": 1e9}, "blade_length_m is", "blade_length_m is"),
]
CLUTTERS = [
    ({"distribution": "lognormal"}, "weibull", "weibull"),
    ({"distribution": "k"}, "shape is needed", "shape isn't given"),
    ({"shape": 2}, "shape applies only", "need the distribution"),
    ({"texture_m": 50}, "texture_m applies only", "need the distribution"),
    (K | {"shape": 0}, "shape is 0", "shape is 0"),
    ({"distribution": "weibull", "shape": 3}, "from 0.3 to 2", "from 0.3 to 2"),
    (K | {"texture_s": 0}, "texture_s is 0", "texture_s is 0"),
    (K | {"max_range_m": 1e9}, "lower max_range_m", "lower max_range_m"),
    ({"azimuth_deg": [5, 5]}, "two different azimuths", "no sector"),
    ({"azimuth_deg": [5, 500]}, "azimuth_deg[1] is 500", "azimuth_deg is 500"),
    ({"azimuth_deg": [5, 50]}, "needs beamwidth_deg", "needs beamwidth_deg"),
]


def assert_refused(described, words):
    with pytest.raises(InputError, match=re.escape(words)):
        gpuradar.Radar(described).source(backend="cpu")


@pytest.mark.parametrize(("keys", "described", "made"), TARGETS)
def test_a_bad_target(keys, described, made):
    assert_refused(describe([keys | {"snr_db": 20}]), described)
    with pytest.raises(ValueError, match=re.escape(made)):
        quiet(windows(), targets=[gpuradar.target(snr_db=20, **keys)])


@pytest.mark.parametrize(("keys", "described", "made"), CLUTTERS)
def test_bad_clutter(keys, described, made):
    assert_refused(describe([], simulation={"clutter": [keys]}), described)
    with pytest.raises(ValueError, match=re.escape(made)):
        quiet(windows(), clutters=[gpuradar.clutter(**keys)])


def test_a_described_target_needs_a_place():
    assert_refused(describe([{"snr_db": 20}]), "range_m is needed without east_m")


def test_a_pulse_must_fit_the_highest_prf():
    with pytest.raises(ValueError, match="at most 1 / prf"):
        quiet(windows().in_turn([5000, 50000]), waveform=gpuradar.waveform.rect(30e-6))
