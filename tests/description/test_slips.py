# SPDX-License-Identifier: GPL-3.0-or-later
"""Slips of units, of sample types and of names get the likely cure, and sound input gets none."""

import os
import re
import threading
import warnings

import numpy as np
import pytest
from formats import with_changes
from gnuradio.gpuradar.description import Waveform
from gnuradio.gpuradar.recordings import load_replica, open_recording
from gnuradio.gpuradar.recordings.datatypes import likelier_datatype, numpy_type, pieces_of
from gnuradio.gpuradar.support.errors import InputError
from harness import resolved
from small_recording import STREAMS, run_program, write_description


def radar(mode, rate, carrier, prf, samples, duration, bandwidth, delay=0):
    rates = {"mode": mode, "sample_rate": rate, "carrier_frequency": carrier, "prf": prf}
    sizes = {"pulses_per_cpi": 32, "samples_per_pulse": samples, "window_delay": delay}
    sweep = {"bandwidth": bandwidth} if bandwidth else {"kind": "rect"}
    return {"radar": rates | sizes, "waveform": {"duration": duration} | sweep}


RADARS = {
    "search": radar("pulsed", 10e6, 3e9, 5000, 1024, 8.5e-6, 8e6),
    "marine": radar("pulsed", 60e6, 9.41e9, 3000, 2048, 80e-9, None),
    "over the horizon": radar("pulsed", 25e3, 14e6, 10, 2000, 4e-3, 10e3, 5e-3),
    "ionosonde": radar("pulsed", 60e3, 0.5e6, 50, 512, 533e-6, 30e3),
    "space-borne": radar("pulsed", 16e6, 1.27e9, 2150, 2200, 27e-6, -14e6, 5.65e-3),
    "Moon": radar("pulsed", 100e3, 1296e6, 0.2, 8000, 20e-3, 50e3, 2.45),
    "ground-penetrating": radar("pulsed", 20e9, 1e9, 50, 512, 1e-9, None),
    "automotive": radar("fmcw", 2.5e6, 77e9, 5435, 128, 62e-6, 3.72e9),
    "breathing": radar("fmcw", 2e6, 60e9, 20, 100, 50e-6, 4e9),
    "sound card": radar("fmcw", 44100, 2.4e9, 25, 882, 20e-3, 330e6),
    "HF on a sound card": radar("fmcw", 48e3, 4.5e6, 1, 48000, 1, 25e3),
    "lidar": radar("fmcw", 1e9, 193e12, 50e3, 8192, 10e-6, 1.5e9),
}


def said_of(tables):
    """The refusal and the warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            resolved(tables)
        except InputError as error:
            return f"error: {error}"
    return "\n".join(f"warning: {each.message}" for each in caught)


@pytest.mark.parametrize("name", RADARS)
def test_a_real_radar_hears_nothing_of_its_units(name):
    assert said_of(RADARS[name]) == ""


@pytest.mark.parametrize(
    ("name", "typed", "kind"),
    [
        ("search", {"carrier_frequency": 3000}, "error"),
        ("search", {"carrier_frequency": 3}, "error"),
        ("search", {"carrier_frequency": 3e6}, "error"),
        ("search", {"bandwidth": 8}, "error"),
        ("search", {"bandwidth": 8000}, "error"),
        ("search", {"sample_rate": 10}, "error"),
        ("search", {"duration": 8.5}, "error"),
        ("search", {"duration": 0.0085}, "error"),
        ("search", {"duration": 8500}, "error"),
        ("search", {"prf": 200e-6}, "error"),
        ("search", {"prf": 5}, "warning"),
        ("search", {"sample_rate": 10, "bandwidth": 8, "duration": 8.5}, "error"),
        ("search", {"sample_rate": 10, "carrier_frequency": 3, "prf": 5, "bandwidth": 8}, "error"),
        ("marine", {"carrier_frequency": 9410, "duration": 80}, "error"),
        ("over the horizon", {"carrier_frequency": 14}, "error"),
        ("over the horizon", {"carrier_frequency": 14000}, "warning"),
        ("over the horizon", {"bandwidth": 10, "sample_rate": 25, "duration": 4}, "error"),
        ("space-borne", {"bandwidth": -14}, "error"),
        ("space-borne", {"window_delay": 5650}, "warning"),
        ("automotive", {"carrier_frequency": 77, "bandwidth": 3.72}, "error"),
        ("automotive", {"sample_rate": 2500, "duration": 62}, "error"),
        ("automotive", {"bandwidth": 3720}, "warning"),
        ("automotive", {"prf": 5.435}, "warning"),
        ("sound card", {"bandwidth": 330}, "warning"),
        ("sound card", {"sample_rate": 44.1, "duration": 20}, "error"),
    ],
    ids=str,
)
def test_a_slip_of_units_is_told_what_it_meant(name, typed, kind):
    right = RADARS[name]
    slipped = {
        title: {k: typed.get(k, v) for k, v in keys.items()} for title, keys in right.items()
    }
    said = said_of(slipped)
    meant = {k: float(v) for k, v in re.findall(r"(\w+) = \S+ is in [^;]*: write ([^;\s]+)", said)}
    assert said.startswith(kind)
    assert meant == pytest.approx({k: (right["radar"] | right["waveform"])[k] for k in typed})


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"ddc": {"if_frequency": 2.5}}, "2.5 MHz: write 2.5e6"),
        ({"ddc": {"if_frequency": 0, "bandwidth": 8}}, "8 MHz: write 8e6"),
        ({"usrp": {"address": "type=mock", "rx_frequency": 435}}, "435 MHz"),
        ({"beamformer": {"spacing": 50, "angles_deg": 0}, "radar": {"channels": 2}}, "50 mm"),
        ({"radar": {"carrier_frequency": 0.435}}, "0.435 GHz"),
        ({"radar": {"carrier_frequency": "3 GHz"}}, "write 3e9"),
        ({"waveform": {"duration": "8.5µs"}}, "write 8.5e-6"),
    ],
)
def test_the_other_keys_and_spellings_get_their_cures(changes, words):
    assert words in said_of(with_changes(RADARS["search"], changes))


@pytest.mark.parametrize(
    ("name", "changes"),
    [("sound card", {"samples_per_pulse": 2048}), ("search", {"samples_per_pulse": 40})],
)
def test_a_small_misfit_is_not_blamed_on_units(name, changes):
    said = said_of(with_changes(RADARS[name], {"radar": changes}))
    assert said.startswith("error") and "probably" not in said


def written(datatype, level, seed=0):
    """Noise of `level` of full scale, and pulses that are ten times as strong."""
    rng, dtype = np.random.default_rng(seed), numpy_type(datatype)
    time = np.arange(8192)
    x = level * (rng.standard_normal(8192) + 10 * np.cos(1e-2 * time**2) * (time % 512 < 40))
    if dtype.kind == "f":
        return x.astype(dtype).tobytes()
    half = 2.0 ** (8 * dtype.itemsize - 1)
    x = np.clip(np.round(x * half), -half, half - 1)
    return (x + (half if dtype.kind == "u" else 0)).astype(dtype).tobytes()


TYPES = [f"c{c}{order}" for c in ("f32", "f64", "i16", "u16", "i32") for order in ("_le", "_be")]


@pytest.mark.parametrize("datatype", [*TYPES, "ci8", "cu8"])
def test_samples_that_are_read_rightly_raise_no_doubt_at_any_level(datatype):
    levels = [*np.geomspace(1e-5, 1, 21), *([1e-9, 3e4] if "f" in datatype else [])]
    assert {likelier_datatype(datatype, written(datatype, level)) for level in levels} == {None}


@pytest.mark.parametrize(
    ("stored", "read"),
    [
        *(("cf32_le", read) for read in ("ci16_le", "ci8", "ci32_le", "cf64_le", "cf32_be")),
        *(("ci16_le", read) for read in ("cf32_le", "cf64_le", "ci16_be", "ci8", "cu16_le")),
        *(("ci8", read) for read in ("ci16_le", "cu8", "cf32_le")),
        *(("cu8", read) for read in ("ci8", "ci16_le", "cf32_le")),
        ("cf64_le", "cf32_le"),
        ("rf32_le", "ri16_le"),
    ],
)
def test_samples_that_are_misread_show_their_type(stored, read):
    levels = (0.03, 0.1) if stored.endswith("8") else (0.003, 0.03)
    found = {likelier_datatype(read, written(stored, x, seed)) for x in levels for seed in range(3)}
    assert found == {stored}


@pytest.mark.parametrize("name", ["alos-forest", "openradar-mover", "sentinel1-chirp"])
def test_real_recordings_show_their_types(recordings, name):
    recording = open_recording(recordings / name)
    data, datatype = pieces_of(recording), recording.datatype
    assert likelier_datatype(datatype, data) is None
    assert likelier_datatype("ci16_le" if "f" in datatype else "cf32_le", data) == datatype


@pytest.mark.parametrize("piped", [False, True])
def test_the_program_warns_of_floats_that_are_read_as_sc16(tmp_path, capfd, piped):
    if piped:
        os.mkfifo(tmp_path / "a")
    writer = threading.Thread(target=(tmp_path / "a").write_bytes, args=[STREAMS[0].tobytes()])
    writer.start()
    writer.join(0 if piped else None)
    run_program(write_description(tmp_path, input={"path": "a", "format": "sc16"}))
    (said,) = capfd.readouterr().err.splitlines()
    assert re.match(r"warning: .*a is read as ci16_le \(sc16\), .* like cf32_le \(fc32\)", said)


def test_a_raw_replica_of_integers_is_noticed(tmp_path):
    (tmp_path / "a").write_bytes(np.round(9000 * np.sin(np.arange(200))).astype("<i2").tobytes())
    with pytest.raises(InputError, match="look like ci16_le"):
        load_replica(Waveform(kind="file", path=tmp_path / "a"))


@pytest.mark.parametrize(
    ("changes", "hint"),
    [
        ({"mapper": {}}, None),
        ({"mapper": {"max_speed_mps": 300}}, None),
        ({"aerial": {"spacing": 0.05}}, None),
        ({"unfolding": {"max_range_m": 9e4, "agree": 2}}, "did you mean targets?"),
        ({"clutter": {"cnr_db": 30}}, "did you mean [[simulation.clutter]]?"),
        ({"target": {"range_m": 900}}, "did you mean [[simulation.targets]]?"),
        ({"clutter": {"weight": 0.1}}, "did you mean clutter_map?"),
        ({"pulse": {"duration": 1e-6, "bandwidth": 1e6}}, "did you mean waveform?"),
        ({"simulaton": {}}, "did you mean simulation?"),
        ({"radar": {"dead_time": 0.04}}, None),
        ({"radar": {"temperature": 343}}, None),
        ({"cfar": {"min_range_m": "near"}}, None),
        ({"cfar": {"window": 16}}, None),
        ({"cfar": {"guard": 2}}, "did you mean guard_range or guard_doppler?"),
        ({"radar": {"pulses": 16}}, "did you mean pulses_per_cpi?"),
        ({"radar": {"prf_hz": 5000}}, "did you mean prf?"),
        ({"waveform": {"sample_rate": 1e7}}, "belongs under [radar]"),
        ({"simulation": {"rcs_m2": 1}}, "belongs under [[simulation.targets]]"),
    ],
    ids=str,
)
def test_an_unknown_name_gets_a_hint_only_if_that_is_likely(changes, hint):
    said = said_of(with_changes(RADARS["search"], changes))
    assert (hint or "use one of") in said
    assert hint or not re.search("did you mean|move it", said.replace("remove it", ""))
