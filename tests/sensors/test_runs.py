# SPDX-License-Identifier: GPL-3.0-or-later
"""The program on a sensor's own files, with no description."""

import numpy as np
import pytest
import ti_scene
from beat_scene import CARRIER, RATE, Point, Sensor
from formats import summary_of, table, write_toml
from gnuradio import gpuradar
from gnuradio.gpuradar import companion
from gnuradio.gpuradar.app.main import main
from sensor_files import capture_words, log_lines, write
from ti_scene import FRAME_S, PACKET, TARGET


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Returns the plots, the summary and the warnings; or the message of a refusal."""
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(description, *inputs, flags=("--backend", "cpu"), status=0):
        out = tmp_path / f"out{len(list(tmp_path.glob('out*')))}"
        given = [word for path in inputs for word in ("--input", path)]
        assert (
            main([*map(str, (description, *given, *flags, "--no-picture", "--out", out))]) == status
        )
        said = capsys.readouterr().err
        if status:
            return said
        return table(out / "plots.csv"), summary_of(out) | {"folder": out}, "warning" in said

    return run


def assert_target(plots, cpis=(0, 1, 2)):
    assert list(plots["cpi"]) == list(cpis)
    assert plots["time_s"] == pytest.approx(FRAME_S * np.array(cpis))
    assert plots["mid_time_s"] - plots["time_s"] == pytest.approx(1.6e-3)
    assert plots["range_m"] == pytest.approx(TARGET.range_m, abs=0.015)
    assert plots["range_rate_mps"] == pytest.approx(TARGET.rate_mps, abs=0.06)
    assert plots["azimuth_deg"] == pytest.approx(TARGET.azimuth_deg, abs=1)


@pytest.mark.parametrize(("lanes", "swap"), [(2, 0), (2, 1), (4, 0)])
def test_a_cfg_and_its_capture_give_the_target_and_repeat(run, tmp_path, backend, lanes, swap):
    codes = ti_scene.codes()[..., :: -1 if swap else 1]
    data = write(tmp_path / "adc_data.bin", capture_words(codes, f"{lanes}lane").tobytes())
    config, flags = ti_scene.cfg(tmp_path, lanes, swap), ("--backend", backend)
    plots, summary, warned = run(config, data, flags=flags)
    assert_target(plots)
    assert not warned
    config.unlink()
    assert run(summary["folder"] / "summary.json", flags=flags)[0].tobytes() == plots.tobytes()


def test_a_studio_log_with_two_of_four_lanes_and_12_bits(run, tmp_path):
    lanes = np.zeros_like(ti_scene.codes())
    lanes[[0, 2]] = ti_scene.codes(receivers=2) & 0xFFF
    data = write(tmp_path / "adc_data.bin", capture_words(lanes, "4lane").tobytes())
    calls = {
        "select_chip_version": "AR1243",
        "ChannelConfig": "5,3",
        "AdcOutConfig": "0,1",
        "DataFmtConfig": "3,0,1,0,0",
        "LaneConfig": "5",
        "ProfileConfig": "0,1421403022,7500,400,2500,0,0,1295,0,64,4000,0,0,30",
        "FrameConfig": "0,1,3,16,10000000,0,128",
        "AdvancedFrameConfig": None,
    }
    plots, summary, warned = run(write(tmp_path / "adc_data_LogFile.txt", log_lines(**calls)), data)
    assert_target(plots)
    assert (summary["gaps"], warned) == (0, False)


@pytest.mark.parametrize("lanes", [2, 4])
@pytest.mark.parametrize("names", [("adc_data_0", "adc_data_1"), ("first", "second")])
def test_parts_may_be_cut_anywhere(run, tmp_path, lanes, names):
    data, config = bytes(ti_scene.capture(lanes)), ti_scene.cfg(tmp_path, lanes)
    pieces = zip(names, (data[:40_005], data[40_005:]), strict=True)
    parts = [write(tmp_path / f"{name}.bin", piece) for name, piece in pieces]
    assert_target(run(config, *parts)[0])
    if names[0] != "first":
        assert_target(run(config, parts[0])[0])
        assert "continues adc_data_0.bin" in run(config, parts[1], status=2)


def test_whole_captures_that_are_numbered_stay_apart(run, tmp_path):
    for path in [write(tmp_path / f"walk_{n}.bin", bytes(ti_scene.capture())) for n in (0, 1)]:
        assert_target(run(ti_scene.cfg(tmp_path), path)[0])


@pytest.mark.parametrize("reordered", [False, True])
def test_a_lost_packet_drops_its_frame(run, tmp_path, reordered):
    data = ti_scene.capture(4)
    if reordered:
        data = bytearray(capture_words(ti_scene.codes(), "sc16").tobytes())
        words = {"reorderEnable": 1, "MSBToggle": 0}
        write(tmp_path / "cf.json", {"DCA1000Config": {"lvdsMode": 1, "dataFormatConfig": words}})
    data[30 * PACKET : 31 * PACKET] = bytes(PACKET)
    path = write(tmp_path / "adc_data.bin", bytes(data))
    plots, summary, warned = run(ti_scene.cfg(tmp_path, 4), path)
    assert_target(plots, cpis=(0, 2))
    assert (summary["cpis_dropped"], summary["gaps"], summary["samples_lost"]) == (1, 1, 91)
    assert warned


def test_keys_beside_a_configuration_win(run, tmp_path):
    data = capture_words(ti_scene.codes(), "2lane").reshape(-1, 2, 2).swapaxes(1, 2).tobytes()
    tables = {
        "radar": {"config": ti_scene.cfg(tmp_path).name, "carrier_frequency": CARRIER},
        "input": {"path": write(tmp_path / "plain.bin", data).name, "format": "sc16", "cpis": 2},
    }
    assert_target(run(write_toml(tmp_path / "radar.toml", tables))[0], cpis=(0, 1))


def test_process_takes_a_configuration_with_chirps_or_with_the_raw_words(tmp_path):
    config, chirps = ti_scene.cfg(tmp_path), (ti_scene.codes() @ [1, 1j]).swapaxes(0, 1)
    for array in (chirps, np.frombuffer(ti_scene.capture(), "<i2")):
        assert_target(gpuradar.process(config, array, backend="cpu").plots)


def test_check_and_companion_take_a_configuration(tmp_path, capsys):
    config, data = ti_scene.cfg(tmp_path, 4), write(tmp_path / "x.bin", bytes(ti_scene.capture(4)))
    assert main([str(config), "--input", str(data), "--check", "--backend", "cpu"]) == 0
    lines = {line[:22].strip(): line[22:] for line in capsys.readouterr().out.splitlines()}
    assert (lines["CPI"], lines["CPIs"]) == ("32 pulses, 3.2 ms, every 50 ms", "3")
    assert main([str(config), "--check", "--backend", "cpu"]) == 0
    assert "16 pulses, 3.2 ms, every 50 ms" in capsys.readouterr().out
    fields = {"described_by": "file", "file": str(config), "file_input": str(data), "pfa": None}
    more = {"max_length": 0, "sample_type": "complex64", "gated": True, "frozen": False}
    radar = companion.radar_of(fields | more)
    assert (radar.format, radar.layouts["mtd"].channels) == ("dca1000_4lane", 8)


def test_an_infineon_recording_gives_its_reflectors_and_not_its_leakage(run, tmp_path):
    sensor = Sensor(sweeps=16, bandwidth=5e9)
    points = [Point(0.02, 0, 300), Point(0.33, 0, 100), Point(0.5, 0, 60)]
    volts = sensor.beats(points, cpis=2).real.reshape(2, 1, 16, 64)
    np.save(tmp_path / "radar.npy", np.round(2048 + volts).astype("<u2"))
    shape = {
        "start_frequency_Hz": CARRIER - 2.5e9,
        "end_frequency_Hz": CARRIER + 2.5e9,
        "sample_rate_Hz": RATE,
        "num_samples_per_chirp": 64,
        "num_chirps_per_frame": 16,
        "chirp_repetition_time_s": 1 / sensor.prf,
        "frame_repetition_time_s": 0.1,
        "rx_antennas": [1],
    }
    config = write(tmp_path / "config.json", {"device_config": {"fmcw_single_shape": shape}})
    plots, _, warned = run(config, tmp_path / "radar.npy")
    assert plots["range_m"] == pytest.approx([0.33, 0.5] * 2, abs=0.003)
    assert (list(plots["time_s"]), warned) == ([0, 0, 0.1, 0.1], False)
