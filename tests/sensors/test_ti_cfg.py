# SPDX-License-Identifier: GPL-3.0-or-later
"""TI's .cfg gives the radar that it sets up, however it was saved, or is refused by name."""

import numpy as np
import pytest
from gnuradio.gpuradar.support.errors import InputError
from hypothesis import given, settings
from hypothesis import strategies as st
from sensor_files import HALF_WAVE, LIGHT, RADAR, WAVEFORM, cfg_lines, chirps, read, refusal

THREE = {"channelCfg": "15 7 0"} | chirps(1, 2, 4)
SIXTY = {"profileCfg": "0 60 65 5 35 0 0 40 1 200 8000 0 0 30"}
REAL = {"adcCfg": "2 0", "adcbufCfg": "-1 1 1 1 1"}


@pytest.fixture(scope="module")
def cfg(tmp_path_factory):
    return tmp_path_factory.mktemp("cfg") / "profile.cfg"


def test_the_tables_state_the_sampled_part_of_the_sweep(cfg):
    tables = read(cfg, cfg_lines())
    assert tables["radar"] == pytest.approx(RADAR)
    assert tables["waveform"] == pytest.approx(WAVEFORM)
    assert tables["input"] == {"format": "dca1000_2lane", "swap_iq": True}
    assert tables["pulse_compression"] == {
        "remove_mean": True,
        "min_range_m": pytest.approx(1.5 * LIGHT / 2e9),
    }
    np.testing.assert_allclose(tables["array"]["receivers"], np.outer(range(4), [HALF_WAVE, 0]))


def test_a_visible_image_band_halves_the_range(cfg):
    tables = read(cfg, cfg_lines(adcCfg="2 2"))
    assert tables["pulse_compression"]["max_range_m"] == pytest.approx(4e6 / 40e12 * LIGHT / 2)


def test_the_later_sdks_frame_has_the_samples_before_the_period(cfg):
    assert read(cfg, cfg_lines(frameCfg="0 1 48 0 200 50 1 0")) == read(cfg, cfg_lines())


def test_only_the_last_of_two_setups_counts(cfg):
    assert read(cfg, cfg_lines(**THREE, **SIXTY) + cfg_lines()) == read(cfg, cfg_lines())
    flushed = cfg_lines() + cfg_lines(chirpCfg="0 0 0 0 0 0 0 1")
    assert "chirp 1, which isn't defined" in refusal(cfg, flushed)


@pytest.mark.parametrize(
    ("changes", "layout"),
    [
        ({"adcbufCfg": "0 0 0 1"}, {"format": "dca1000_4lane", "swap_iq": False}),
        ({"adcbufCfg": "0 1 1 1"}, {"format": "dca1000_2lane", "swap_iq": True}),
        (REAL, {"format": "dca1000_2lane_real"}),
        (REAL | {"adcbufCfg": "1 0 0 1"}, {"format": "dca1000_4lane_real"}),
        ({"adcCfg": "0 1"}, {"format": "dca1000_2lane", "swap_iq": True, "bits": 12}),
    ],
)
def test_the_buffer_and_the_adc_give_the_layout(cfg, changes, layout):
    assert read(cfg, cfg_lines(**changes))["input"] == layout


@pytest.mark.parametrize(
    ("platform", "changes", "places"),
    [
        ("", {}, [[0, 0], [4, 0]]),
        ("", {"channelCfg": "15 3 0"} | chirps(1, 2), [[0, 0], [4, 0]]),
        ("xWR18xx", {"channelCfg": "15 3 0"} | chirps(1, 2), [[0, 0], [2, 1]]),
        ("", THREE | chirps(1, 4, 2), [[0, 0], [4, 0], [2, 1]]),
        ("xWR18xx_AOP", THREE, [[0, 0], [0, -1], [0, -2]]),
        ("AWR294X", {"channelCfg": "15 13 0"} | chirps(1, 4, 8), [[0, 0], [4, 0], [8, 0]]),
        ("", chirps(5, 5), [[2, 0]]),
    ],
)
def test_transmitters_are_placed_by_the_board_in_the_order_of_turns(cfg, platform, changes, places):
    array = read(cfg, [f"% Platform:{platform}", *cfg_lines(**changes)])["array"]
    np.testing.assert_allclose(np.array(array["transmitters"]) / HALF_WAVE, places)


def test_an_antenna_on_package_is_the_same_by_name_by_correction_and_by_geometry(cfg):
    lines = cfg_lines(**THREE, **SIXTY)
    named = read(cfg, ["% Platform:xWR68xx_AOP", *lines])["array"]
    assert named["polarity"] == [1, -1, 1, -1]
    corrected = [*lines, "compRangeBiasAndRxChanPhase 0.0" + " 1 0 -1 0" * 6]
    assert read(cfg, corrected)["array"] == named
    geometry = [
        "antGeometry0" + " -1 -1 0 0" + " -3 -3 -2 -2" + " -1 -1 0 0",
        "antGeometry1" + " -1 0" * 2 + " -3 -2" * 4,
        "antPhaseRot" + " -1 1" * 6,
    ]
    assert read(cfg, lines + geometry)["array"] == named
    assert "must repeat four receivers" in refusal(cfg, [*lines, *geometry, "antPhaseRot 1 1 1 1"])


def test_the_overhead_board_has_a_square_of_receivers(cfg):
    array = read(cfg, ["% Board: IWR6843ISK-ODS", *cfg_lines(**THREE, **SIXTY)])["array"]
    square = [[0, 0], [0, -1], [1, -1], [1, 0]]
    np.testing.assert_allclose(np.array(array["receivers"]) / 2.426e-3, square)
    assert array["polarity"] == [1, -1, -1, 1]


@pytest.mark.parametrize(
    ("command", "fields", "words"),
    [
        ("dfeDataOutputMode", "3", "sub-frames"),
        ("dfeDataOutputMode", "2", "continuous mode"),
        ("channelCfg", "15 5 1", "cascade"),
        ("channelCfg", "0 5 0", "RX mask is '0'"),
        ("chirpCfg", ["0 0 0 0 0 0 0 1", "1 1 1 0 0 0 0 4"], "several profiles"),
        ("chirpCfg", ["0 0 0 0 0 0 0 1", "1 1 0 0 0 7 0 4"], "per-chirp variation"),
        ("chirpCfg", ["0 0 0 0 0 0 0 1", "1 1 0 0 0 0 0 5"], "together and in turn"),
        ("chirpCfg", ["0 0 0 0 0 0 0 1", "1 1 0 0 0 0 0 2"], "enables only 5"),
        ("chirpCfg", "0 1 3 0 0 0 0 1", "profile 3, which isn't defined"),
        ("bpmCfg", "-1 1 0 1", "BPM"),
        ("ddmPhaseShiftAntOrder", "0 2 3 1", "told apart by Doppler"),
        ("lvdsStreamCfg", "-1 1 1 0", "LVDS headers"),
        ("lvdsStreamCfg", "-1 0 4 0", "other data"),
        ("compressionCfg", "-1 1 0 0.5 8", "compressed data"),
        ("chirpComnCfg", "8 0 0 256 4 28 0", "xWRL"),
        ("adcbufCfg", "-1 0 1 0 1", "interleaved receivers on two lanes"),
        ("adcbufCfg", "-1 1 1 1 1", "disagree"),
        ("frameCfg", "0 1 48 0 5 1 0", "chirps take 9.6 ms"),
        ("frameCfg", "0 1 48", "has 3 fields, but must have 7 or 8"),
        ("profileCfg", "0 77 65 5 35 0 0 40,5 1 200 8000 0 0 30", "slope is '40,5'"),
        ("profileCfg", "0 77 65 5 35 0 0 40 1 400 8000 0 0 30", "its ramp ends at 35"),
        ("profileCfg", "0 77 65 5 35 0 0 0 1 200 8000 0 0 30", "slope of 0"),
        ("profileCfg", "0 77 65 5 35 0 64 40 1 200 8000 0 0 30", "phase shift"),
    ],
)
def test_a_refusal_names_the_line_and_the_cause(cfg, command, fields, words):
    lines = cfg_lines(**{command: fields})
    line = max(n for n, text in enumerate(lines, 1) if text.startswith(command))
    message = refusal(cfg, lines)
    assert f"line {line}: {command} " in message and words in message


def test_transmitters_together_on_a_device_that_shifts_their_phases_are_refused(cfg):
    lines = cfg_lines(chirpCfg="0 5 0 0 0 0 0 5", frameCfg="0 5 8 0 200 50 1 0")
    assert "told apart by Doppler" in refusal(cfg, lines)


def test_a_missing_command_and_one_that_the_sensor_refused_are_named(cfg):
    assert "has no adcbufCfg" in refusal(cfg, cfg_lines(adcbufCfg=None))
    assert "frameCfg was answered with an error" in refusal(cfg, [*cfg_lines(), "Error -1"])


@given(
    masks=st.permutations([1, 2, 4]).flatmap(lambda m: st.sampled_from([m[:1], m[:2], m])),
    repeats=st.integers(1, 3),
    receivers=st.integers(1, 15),
    samples=st.integers(8, 256).map(lambda n: 2 * n),
    slope=st.floats(1, 50) | st.floats(-50, -1),
    idle=st.floats(2, 40),
)
def test_any_plain_frame_keeps_its_samples_its_time_and_its_slope(
    cfg, masks, repeats, receivers, samples, slope, idle
):
    profile = f"0 79 {idle} 4 60 0 0 {slope} 1 {samples} 10000 0 0 30"
    lines = cfg_lines(channelCfg=f"{receivers} 7 0", profileCfg=profile, **chirps(*masks * repeats))
    tables = read(cfg, lines)
    radar, waveform, sent = tables["radar"], tables["waveform"], 48 * repeats * len(masks)
    assert radar["channels"] == len(masks) * receivers.bit_count()
    assert (radar["pulses_per_cpi"], radar["samples_per_pulse"]) == (48 * repeats, samples)
    assert radar["pulses_per_cpi"] / radar["prf"] == pytest.approx(sent * (idle + 60) * 1e-6)
    assert waveform["bandwidth"] / waveform["duration"] == pytest.approx(slope * 1e12)
    assert radar["start_frequency"] - 79e9 == pytest.approx(slope * 4e6)


@settings(max_examples=60)
@given(
    prompt=st.sampled_from(["", "  ", "mmwDemo:/>", "[09:15:02] mmwDemo:/> "]),
    gap=st.sampled_from([" ", "\t", "   "]),
    tail=st.sampled_from(["", " ", " % was 3", "% 45° → 60°", " # note", " // note"]),
    between=st.lists(st.sampled_from(["", "Done", "% frameCfg 0 0 1", "guiMonitor 1"]), max_size=3),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "gbk"]),
)
def test_the_forms_that_people_save_read_as_a_clean_file(
    cfg, prompt, gap, tail, between, ending, encoding
):
    lines = [[prompt + line.replace(" ", gap) + tail, *between] for line in cfg_lines()[3:]]
    text = ending.join(each for group in lines for each in group)
    assert read(cfg, text.encode(encoding)) == read(cfg, cfg_lines())


@settings(max_examples=300)
@given(
    st.integers(2, 9),
    st.integers(0, 14),
    st.sampled_from(["", "0", "-1", "1 1", "511", "1e9", "1e400", "nan", "0x", "9" * 5000, "1j"])
    | st.text(st.characters(blacklist_categories=["Cs"]), max_size=4),
)
def test_any_slip_gives_a_possible_radar_or_an_error_that_names_the_file(cfg, line, field, word):
    lines = cfg_lines()
    words = lines[line].split()
    words[field % len(words)] = word
    lines[line] = " ".join(words)
    try:
        tables = read(cfg, lines)
    except InputError as error:
        assert str(error).startswith(f"{cfg}: ") and len(str(error)) < len(str(cfg)) + 400
    else:
        radar = tables["radar"]
        assert 0 < radar["pulses_per_cpi"] / radar["prf"] <= radar["frame_period"] * (1 + 1e-9)
        assert 0 < abs(tables["waveform"]["bandwidth"]) < 2e10
