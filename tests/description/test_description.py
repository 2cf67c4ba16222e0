# SPDX-License-Identifier: GPL-3.0-or-later
"""The radar description: what it accepts, what it refuses, and in which words."""

import json
import re
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from formats import tomllib
from gnuradio.gpuradar.description import Clutter, Target, load_array, load_description
from gnuradio.gpuradar.description.radar import SECTIONS
from gnuradio.gpuradar.keys.reader import keys_of
from gnuradio.gpuradar.support.errors import InputError
from harness import resolved
from hypothesis import given, settings
from hypothesis import strategies as st

PLAIN = """
[radar]
sample_rate = 10e6
carrier_frequency = 3e9
prf = 5000
pulses_per_cpi = 128
samples_per_pulse = 1024
[waveform]
duration = 8.5e-6
bandwidth = 8e6
"""
EVERY_STAGE = """
ddc = {if_frequency = 70e6, taps = [0.5, 0.5, 0.1]}
beamformer = {weights = [[1, 1], [1, -1], [1, [0, 1]]]}
mti = {pulses = 3}
mtd = {method = "fir", window = "hamming", clutter_width_mps = 0.5}
clutter_map = {}
monopulse = {azimuth_curve = [[-1, -0.6], [1, 0.6]], elevation_slope = 0.5}
antenna = {elevation_deg = [1, 2], start_time = 2025-06-01T14:00:00+02:00}
simulation = {targets = [{range_m = 900, snr_db = 20}], clutter = [{}]}
"""
MOCK = "address = 'type=mock'"
TRANSMIT = "transmit = true, tx_frequency = 3e9, tx_gain = 0"


def changed(change):
    """The plain radar with these TOML keys put in."""
    tables = tomllib.loads(PLAIN)
    for name, table in tomllib.loads(change).items():
        tables[name] = tables.get(name, {}) | table if isinstance(table, dict) else table
    return tables


def test_absent_sections_are_off_or_take_their_defaults():
    radar, recording = resolved(changed(""))
    assert (radar.mti, radar.ddc, radar.input, recording) == (None,) * 4
    assert (radar.cfar.kind, radar.mtd.bins, radar.radar.channels) == ("go", 128, 1)


def test_to_dict_goes_through_json_and_loads_back_equal():
    radar, _ = resolved(changed(EVERY_STAGE))
    assert (radar.radar.channels, radar.antenna.azimuth_deg) == (2, ())
    assert radar.to_dict()["antenna"]["start_time"] == "2025-06-01T12:00:00Z"
    assert load_description(json.loads(json.dumps(radar.to_dict()))) == radar


def test_a_file_from_notepad_reads_as_a_clean_one(tmp_path):
    text = PLAIN.replace("128", "128.0").upper() + '[Pulse-Compression]\nWindow = "Auto"'
    (tmp_path / "mon été.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_description(tmp_path / "mon été.toml") == load_description(changed(""))


def test_paths_start_from_the_file_and_arrays_load_from_them(tmp_path):
    np.save(tmp_path / "taps.npy", [1, -1])
    (tmp_path / "r.toml").write_text('mti.taps = "taps.npy"\ninput.path = "-"' + PLAIN)
    radar = load_description(tmp_path / "r.toml")
    assert load_array(radar.mti, "taps").tolist() == [1, -1]
    assert radar.input.path == (Path("-"),)
    np.save(tmp_path / "taps.npy", np.array([{}]))
    with pytest.raises(InputError, match=r"\[mti\] taps .* not a pickle"):
        load_array(radar.mti, "taps")


def test_a_key_at_its_default_may_stay_where_it_doesnt_apply():
    stated = changed(
        "pulse_compression.sidelobe_db = 35\nmtd.sidelobe_db = 35\ncfar.os_rank = 0.75"
    )
    assert load_description(stated) == load_description(changed(""))


def test_with_input_replaces_the_source():
    radar = load_description(changed("[simulation]")).with_input("a.npy")
    assert (radar.simulation, radar.input.path) == (None, (Path.cwd() / "a.npy",))


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("radar.pulse_per_cpi = 1", "did you mean pulses_per_cpi?"),
        ("[cfra]", "did you mean cfar?"),
        ("prf = 1", "move it under [radar]"),
        ("radar.PRF = 1", "prf twice"),
        ("radar.prf = nan", "[radar] prf is nan"),
        ("radar.pulses_per_cpi = 1.5", "whole number from 1 to 65536"),
        ("radar.pulses_per_cpi = true", "whole number"),
        ("format_version = 2", "upgrade"),
        ("[input]\n[simulation]", "keep one"),
        ("waveform.kind = 'barker'", "bandwidth applies only"),
        ("ddc = {if_frequency = 70e6, decimation = 4}", "lower [ddc] decimation"),
        ("mtd.sidelobe_db = 40", "sidelobe_db applies only"),
        ("mti = {pulses = 2, taps = [1, -1]}", "only without taps"),
        ("simulation.targets = [{range_m = 1}]", "targets[0] snr_db is needed"),
        ("monopulse.azimuth_curve = [[0, 0], [1, 1], [2, 1]]", "only rises or only falls"),
        ("antenna = {rpm = 12, azimuth_deg = [0, 9]}", "keep one"),
        ("waveform.bandwidth = -11e6", "no wider than sample_rate"),
        ("ddc = {if_frequency = 1, decimation = 2}", "sample_rate / [ddc] decimation"),
        ("waveform.duration = 1e-3", "longer than the window"),
        ("radar.prf = 1e4", "at most sample_rate / prf"),
        ("radar = {channels = 1024, pulses_per_cpi = 65536}", "512.0 GiB"),
        ("radar.channels = 2\nmonopulse.elevation_slope = 1", "needs 3 channels"),
        ("radar.channels = 3\nbeamformer.weights = [[1, 1]]", "has 3 channels"),
        ("simulation.sample_type = 'int16'", "add [ddc]"),
        ("mti.pulses = 3\nmtd.bins = 125", "at least the 126 pulses"),
        ("mtd = {method = 'fir', matrix = [[1, 1]]}", "must be 1 × 128"),
        ("cfar.train_doppler = 64", "span 129 Doppler rows"),
        ("radar.pulses_per_cpi = 4097\nmtd = {method = 'fir', clutter_width_mps = 1}", "most 4096"),
        ("cfar.train_doppler = 1025", "from 0 to 1024"),
        ("waveform.chips = 1048577", "from 1 to 1048576"),
        ("cfar.pfa = 1e-16", "from 1e-15 to 0.5"),
        ("cfar = {train_range = 1000, guard_range = 25}", "is 1025, but must be at most 1024"),
        ("clutter_map.censor_scans = 65536", "from 0 to 65535"),
        ("[usrp]", "[usrp] address is missing"),
        ("usrp.address = ''", 'such as "addr='),
        ("usrp.address = 'num_recv_frames=64'", 'such as "addr='),
        (f"usrp = {{{MOCK}, transmit = true, tx_gain = 0}}", "tx_frequency is needed"),
        (f"usrp = {{{MOCK}, transmit = true, tx_frequency = 3e9}}", "tx_gain is needed"),
        (f"usrp = {{{MOCK}, {TRANSMIT}}}\nradar.carrier_frequency = 1e9", "give rx_frequency too"),
        (f"usrp = {{{MOCK}, {TRANSMIT}}}\nradar.mode = 'fmcw'", "dechirp = true"),
        (f"usrp = {{{MOCK}, rx_channels = [0, 1]}}\nradar.channels = 3", "as many as [radar]"),
        ("radar.samples_per_pulse = 91", "has 7 range cells"),
    ],
)
def test_a_fault_is_refused_with_its_key_and_cure(change, words):
    with pytest.raises(InputError, match=re.escape(words)):
        resolved(changed(change))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (None, "No such file"),
        (b"", "prf is missing"),
        (b"\n[x\n", "line 2"),
        (b"\xff", "UTF-8"),
        ("\nprf =\u00a05".encode(), "line 2.*NO-BREAK SPACE"),
        ("kind = “lfm”".encode(), "LEFT DOUBLE QUOTATION MARK"),
    ],
)
def test_a_bad_file_is_named(tmp_path, content, words):
    if content is not None:
        (tmp_path / "r.toml").write_bytes(content)
    with pytest.raises(InputError, match=rf"r\.toml: .*{words}"):
        load_description(tmp_path / "r.toml")


def test_the_manual_names_every_key_under_its_section():
    docs = Path(__file__).parents[2] / "docs"
    kinds = SECTIONS | {"[simulation.targets]": Target, "[simulation.clutter]": Clutter}
    for name, kind in kinds.items():
        page = docs / ("simulator.md" if "simulation" in name else "description.md")
        part = page.read_text(encoding="utf-8").split(f"## `[{name}]`")[1].split("\n#")[0]
        assert [key for key in keys_of(kind) if f"`{key}`" not in part] == []


KEYS = [(name, key) for name, kind in SECTIONS.items() for key in keys_of(kind)]
WORDS = st.sampled_from(["fir", "os", "fmcw", "file", "p4", "taylor", "1e3", "", "\0"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.datetimes() | WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=500)
@given(
    st.sampled_from(["", EVERY_STAGE]), st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2)
)
def test_any_values_give_a_description_that_loads_back_or_a_refusal(start, edits):
    tables = changed(start)
    for (name, key), value in edits.items():
        tables.setdefault(name, {})[key] = value
    with suppress(InputError):
        tables = resolved(tables)[0]
    if not isinstance(tables, dict):
        assert load_description(json.loads(json.dumps(tables.to_dict(), allow_nan=False))) == tables
