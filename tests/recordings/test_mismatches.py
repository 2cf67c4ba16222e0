# SPDX-License-Identifier: GPL-3.0-or-later
"""Another capture's layout or configuration, and keys that were left out, stop the run."""

import wave

import numpy as np
import pytest
import ti_scene
from beat_scene import RATE, Point, Sensor, line
from gnuradio import gpuradar
from gnuradio.gpuradar import InputError
from gnuradio.gpuradar.app.main import main
from gnuradio.gpuradar.recordings.samples import read_bytes
from harness import noise
from sensor_files import capture_words, write

ARRAY = Sensor(sweeps=16, receivers=line(4))
TURNS = Sensor(sweeps=16, receivers=line(4), transmitters=line(3, 0.008))
POINTS = [Point(3.1, 2.0, 3, 20), Point(7.3, -1.0, 1, -35)]
ORDERS = {
    "dca1000_2lane": {"format": "dca1000_2lane"},
    "dca1000_4lane": {"format": "dca1000_4lane"},
    "ci16_le": {"format": "ci16_le", "zero_filled": True},
}


def captured(folder, beats, stored):
    codes = np.round(50 * np.stack([beats.real, beats.imag], axis=-1)).astype("<i2")
    return write(folder / "adc_data.bin", capture_words(codes, stored).tobytes())


def configured(config, **keys):
    return gpuradar.Radar({"radar": {"config": config}, "input": keys})


@pytest.mark.parametrize("stored", ORDERS)
def test_another_order_of_words_is_refused_with_the_right_one(tmp_path, stored):
    path = captured(tmp_path, ARRAY.beats(POINTS, 4), stored)
    for name, keys in ORDERS.items():
        given = keys | {"path": path}
        if name != stored:
            with pytest.raises(InputError, match=rf'set \[input\] format = "{stored}"'):
                gpuradar.Radar(ARRAY.described(input=given))
            given["override_metadata"] = True
        assert (
            f'format = "{name}"' in gpuradar.Radar(ARRAY.described(input=given)).recording.notes[0]
        )


@pytest.mark.parametrize("stored", ORDERS)
@pytest.mark.parametrize(
    "points",
    [[], [Point(0, 0, 30)], [Point(2.4, 0, 300)], [Point(r / 7, 0, 3) for r in range(1, 32)]],
    ids=["noise", "offset", "one ahead", "many ahead"],
)
@pytest.mark.parametrize("receivers", [1, 2, 4])
def test_the_right_order_is_taken_whatever_the_scene(tmp_path, stored, points, receivers):
    sensor = Sensor(sweeps=16, receivers=line(receivers))
    unused = 4 - receivers if "4lane" in stored else 0
    beats = np.pad(sensor.beats(points, 4), ((0, unused), (0, 0), (0, 0)))
    given = ORDERS[stored] | {"path": captured(tmp_path, beats, stored)}
    radar = gpuradar.Radar(sensor.described(input=given, radar={"frame_period": 0.1}))
    assert radar.recording.samples == 4 * 16 * 64


@pytest.mark.parametrize(
    ("sent", "period"),
    [(TURNS, 3), (Sensor(128, 16, receivers=line(4)), 2)],
    ids=["transmitters left out", "chirps too short"],
)
def test_a_part_of_each_turn_is_not_taken_for_a_whole_one(tmp_path, sent, period):
    still = [Point(r, 0, 5, angle) for r, angle in ((1.3, 20), (3.1, -35), (5.2, 50), (7.3, 10))]
    beats = sent.beats(still, 4).reshape(-1, 4, 64, sent.samples).transpose(1, 2, 0, 3)
    path = captured(tmp_path, beats.reshape(4, -1, sent.samples), "dca1000_2lane")
    given = ORDERS["dca1000_2lane"] | {"path": path}
    assert gpuradar.Radar(sent.described(input=given)).recording.samples
    with pytest.raises(InputError, match=f"repeat only every {period} chirps"):
        gpuradar.Radar(ARRAY.described(input=given))


def test_check_says_which_layout_was_taken(tmp_path, capsys):
    config, data = ti_scene.cfg(tmp_path, 4), write(tmp_path / "x.bin", bytes(ti_scene.capture(4)))
    for given in (["--input", str(data)], []):
        assert main([str(config), *given, "--check", "--backend", "cpu"]) == 0
        assert "dca1000_4lane" in capsys.readouterr().out


def test_more_frames_than_were_sent_are_refused_and_fewer_are_not(tmp_path):
    path = write(tmp_path / "x.bin", bytes(ti_scene.capture(frames=3)))
    for count in (0, 3, 9):
        assert configured(ti_scene.cfg(tmp_path, frameCfg=f"0 1 16 {count} 50 1 0"), path=path)
    with pytest.raises(InputError, match=r"has 3 frames, but .* stops after 2"):
        configured(ti_scene.cfg(tmp_path, frameCfg="0 1 16 2 50 1 0"), path=path)


@pytest.mark.parametrize(
    ("rate_mps", "changes", "words"),
    [
        (1.5, {"frameCfg": "0 1 32 0 50 1 0"}, "jump 1/2 of the way"),
        (0, {"profileCfg": "0 77 75 4 25 0 0 62.5 1 128 8000 0 0 30"}, "chirps of 64 samples"),
        (0, {"frameCfg": "0 1 128 0 50 1 0"}, "one CPI needs"),
    ],
)
def test_the_configuration_of_a_larger_capture_is_refused(tmp_path, rate_mps, changes, words):
    sensor = Sensor(sweeps=32, prf=1e4, receivers=line(4))
    path = captured(tmp_path, sensor.beats([Point(3.1, rate_mps, 10, 20)], 4), "dca1000_2lane")
    assert configured(ti_scene.cfg(tmp_path), path=path)
    with pytest.raises(InputError, match=rf"{words}.*may belong to another capture"):
        configured(ti_scene.cfg(tmp_path, **changes), path=path)


def test_numbered_parts_go_in_order_and_none_may_be_missing(tmp_path):
    data, config = bytes(ti_scene.capture()), ti_scene.cfg(tmp_path)
    starts = range(0, len(data), 9001)
    parts = [write(tmp_path / f"a_{n}.bin", data[at : at + 9001]) for n, at in enumerate(starts)]
    assert sorted(parts) != parts
    (extents,) = configured(config, parts=sorted(parts)).recording.streams
    assert b"".join(map(read_bytes, extents)) == data
    for lost in (0, 4):
        with pytest.raises(InputError, match=rf"a_{lost}\.bin is missing"):
            configured(config, parts=parts[:lost] + parts[lost + 1 :])


@pytest.mark.parametrize("pulses", [8, 32])
def test_frames_with_pauses_are_neither_joined_nor_split(pulses):
    frames = ARRAY.beats(POINTS, 4).reshape(4, -1, pulses, 64).swapaxes(0, 1)
    axes = ["frame", "channel", "pulse", "sample"]
    assert (
        gpuradar.process(ARRAY.described(), frames, axes=axes, backend="cpu").summary["cpis"] == 4
    )
    with pytest.raises(InputError, match=f"{pulses} pulses in a frame"):
        gpuradar.process(ARRAY.described(radar={"frame_period": 0.1}), frames, axes=axes)


def test_a_carrier_of_sound_needs_its_speed(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 2, 48000, 0, "NONE", ""))
        file.writeframes((99 * noise([4096], 1).real).astype("<i2").tobytes())
    radar = {"mode": "cw", "carrier_frequency": 4e4, "pulses_per_cpi": 1024}
    tables = {"radar": radar, "input": {"path": tmp_path / "a.wav"}}
    with pytest.raises(InputError, match=r"\[radar\] wave_speed"):
        gpuradar.Radar(tables)
    assert gpuradar.Radar(tables | {"radar": radar | {"wave_speed": 343}})


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)], ids=["by channel", "by pulse"])
def test_a_triangle_needs_its_key(tmp_path, order):
    beats = ARRAY.beats(POINTS, 2)
    beats[:, 1::2] = Sensor(sweeps=16, bandwidth=-1e9, receivers=line(4)).beats(POINTS, 2)[:, 1::2]
    np.save(tmp_path / "a.npy", np.ascontiguousarray(beats.transpose(order)))
    given = {"path": tmp_path / "a.npy"}
    with pytest.raises(InputError, match='sweep = "triangle"'):
        gpuradar.Radar(ARRAY.described(input=given))
    assert gpuradar.Radar(
        Sensor(sweeps=16).described(
            input=given, radar={"channels": 4}, waveform={"sweep": "triangle"}
        )
    )


def test_a_received_sweep_needs_dechirp(tmp_path):
    sensor = Sensor(samples=256, bandwidth=0.8 * RATE)
    sweep = np.exp(1j * np.pi * 0.8 / 256 * (np.arange(256) - 127.5) ** 2)
    given = {"path": tmp_path / "a.npy"}
    np.save(given["path"], np.roll(sweep, 3) + noise((32, 256), 1))
    with pytest.raises(InputError, match="dechirp = true"):
        gpuradar.Radar(sensor.described(input=given))
    assert gpuradar.Radar(sensor.described(input=given, pulse_compression={"dechirp": True}))
    for amplitude in (0, 10):
        np.save(given["path"], sensor.beats([Point(900, 0, amplitude)]))
        assert gpuradar.Radar(sensor.described(input=given))


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ((96, 3, 64), r"has 3 channels, but \[array\] has 4 receivers"),
        ((2, 16, 3, 4, 64), r"reshape it to \(2, 16, 12, 64\)"),
        ((32, 3, 4, 64), r"reshape it to \(32, 12, 64\)"),
    ],
)
def test_an_array_of_other_channels_is_told_so(shape, words):
    with pytest.raises(InputError, match=words):
        gpuradar.process(TURNS.described(), noise(shape, 1))


@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2), (2, 1, 0)])
def test_an_array_that_is_cut_short_says_what_its_header_promised(tmp_path, order):
    np.save(path := tmp_path / "a.npy", np.ascontiguousarray(ARRAY.beats([], 2).transpose(order)))
    whole = path.read_bytes()
    path.write_bytes(whole[:5000])
    with pytest.raises(InputError, match=f"promises {len(whole)} bytes, but it has 5000"):
        gpuradar.Radar(ARRAY.described(input={"path": path}))
