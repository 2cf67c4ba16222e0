# SPDX-License-Identifier: GPL-3.0-or-later
"""[array]: one search of the summed channels, and then angles."""

from dataclasses import replace

import numpy as np
import pytest
import reference
from beat_scene import HALF_WAVE, LINE, MIMO, RAISED, Point, Sensor, line
from counting import SAMPLED, assert_design_rate
from formats import write_toml
from gnuradio import gpuradar
from harness import Bench, noise, pulses_of, through
from small_recording import run_program

RARE = {"pfa": 1e-10}
SQUARE = Sensor(receivers=((0, 0), (HALF_WAVE, 0), (0, HALF_WAVE)))


def plots_of(sensor, points, backend="cpu", cpis=1, **changes):
    tables = sensor.described(**{"cfar": RARE} | changes)
    return gpuradar.process(tables, sensor.beats(points, cpis), backend=backend).plots


def test_turns_become_channels(transport):
    x = noise((3, 4, 6, 37))
    block = gpuradar.turn_splitter(pulses_of(x), 3, [3, 0], backend=transport)
    assert np.array_equal(through(x, block), reference.split_turns(x[:, [3, 0]], 3))
    assert block.output_layout().prf == pytest.approx(100 / 3)


@pytest.mark.parametrize("channels", [1, 3])
def test_power_sum(backend, channels):
    x = noise((2, 6, 5, 131))
    block = gpuradar.power_sum(pulses_of(x).as_map("complex64"), channels, backend=backend)
    np.testing.assert_allclose(through(x, block), reference.power_sum(x, channels), rtol=1e-6)


@pytest.mark.parametrize("channels", [2, 12])
def test_the_false_alarm_rate_of_summed_channels_is_true(backend, channels):
    sensor, cpis, pfa = Sensor(128, 64), 4800 // channels, 1e-3 if channels > 2 else 2e-4
    radar = sensor.described(radar={"channels": channels}, mti={"pulses": 2})
    radar = gpuradar.Radar(radar | {"simulation": {"cpis": cpis}})
    bench, where = Bench(), {"backend": backend}
    last = bench.then(radar.source(**where), radar.framer(radar.pulses, **where))
    for make in (radar.compression, radar.mtd, gpuradar.power_sum):
        last = bench.then(last, make(last.output_layout(), **where))
    windows = [(kind, 16, 3, 0, 0) for kind in ("ca", "go", "so", "os")]
    sinks = {}
    for kind, *cells in [*windows, ("ca", 4, 2, 2, 2), ("go", 4, 2, 2, 2)]:
        cfar = gpuradar.cfar(last.output_layout(), kind, pfa, *cells, os_rank=0.5, **where)
        sinks[(kind, *cells)] = bench.reports(bench.then(last, cfar))
    bench.run()
    for window, sink in sinks.items():
        expected = pfa * sink.totals().cells_tested
        assert_design_rate(sink.take().headers["found"], expected, SAMPLED, label=str(window))


@pytest.mark.parametrize("sensor", [LINE, MIMO, RAISED, SQUARE])
def test_each_plot_has_its_angles_and_its_place(backend, sensor):
    high = sensor in (RAISED, SQUARE)
    points = [Point(2, 3, 1, 41, 12 * high), Point(5, -4, 1, -20, -25 * high)]
    plots = plots_of(sensor, points, backend)
    assert plots["channel"].tolist() == [0, 0]
    for plot, point in zip(plots, points, strict=True):
        assert plot["azimuth_deg"] == pytest.approx(point.azimuth_deg, abs=3 if high else 0.5)
        assert plot["x_m"] == pytest.approx(point.range_m * point.cosines[0], abs=0.2)
        assert plot["range_rate_mps"] == pytest.approx(point.rate_mps, abs=0.05)
        if high:
            assert plot["elevation_deg"] == pytest.approx(point.elevation_deg, abs=3)
            assert np.linalg.norm(plot[["x_m", "y_m", "z_m"]].item()) == pytest.approx(
                plot["range_m"]
            )
        else:
            assert np.isnan(plot["elevation_deg"]) and np.isnan(plot["z_m"])


@pytest.mark.parametrize("sensor", [LINE, SQUARE])
def test_the_angles_are_those_of_the_float64_beam(backend, sensor):
    x = sensor.beats([Point(3, 2, 0.3, 33, 10)])
    (plot,) = gpuradar.process(sensor.described(cfar=RARE), x, backend=backend).plots
    maps = reference.mtd(reference.range_fft(x[None].astype(complex)))[0]
    row, cell = np.unravel_index((abs(maps) ** 2).sum(0).argmax(), maps.shape[1:])
    across, up = reference.direction(maps[:, row, cell], sensor.places / (2 * HALF_WAVE))
    assert plot["x_m"] / plot["range_m"] == pytest.approx(across, abs=1e-4)
    assert np.nan_to_num(plot["z_m"]) / plot["range_m"] == pytest.approx(up, abs=1e-4)


@pytest.mark.parametrize("sensor", [LINE, MIMO])
@pytest.mark.parametrize("snr", [100, 100 / 8], ids=["in a channel", "in all"])
def test_at_20_db_the_error_is_near_the_cramer_rao_bound(backend, sensor, snr):
    """The SNR is the map's. The target lies on a cell and a bin, so that it straddles nothing."""
    gain = np.prod([np.hamming(n).sum() ** 2 / (np.hamming(n) ** 2).sum() for n in (64, 32)])
    rate = 6 * sensor.prf / 32 * HALF_WAVE
    point = Point(20 * sensor.cell_m, rate, np.sqrt(snr / gain), 25)
    plots = plots_of(sensor, [point], backend, cpis=200)
    phases = np.pi / HALF_WAVE * sensor.places[:, 0] * np.cos(np.radians(25))
    bound = np.degrees(1 / np.sqrt(2 * snr * 8 * phases.var()))
    assert len(plots) == 200
    assert np.sqrt(np.mean((plots["azimuth_deg"] - 25) ** 2)) < 1.5 * bound


@pytest.mark.parametrize("sensor", [LINE, MIMO, RAISED])
@pytest.mark.parametrize("phase", np.linspace(0, 2 * np.pi, 6, endpoint=False).round(2))
def test_two_targets_in_one_cell_are_two_plots(backend, sensor, phase):
    angles = [-4, -4 + 1.5 * np.degrees(0.886 / 4)]
    points = [Point(3, 2, 0.5, angles[0]), Point(3, 2, 0.35 * np.exp(1j * phase), angles[1])]
    plots = np.sort(plots_of(sensor, points, backend), order="azimuth_deg")
    np.testing.assert_allclose(plots["azimuth_deg"], angles, atol=2)
    assert plots["snr_db"][0] - plots["snr_db"][1] == pytest.approx(3.1, abs=1.5)


def test_a_strong_target_stays_one_in_an_array_with_errors():
    x = MIMO.beats([Point(3, 2, 30, 10)], cpis=40).reshape(8, 40, -1)
    x = x * np.exp(0.2 * noise((8, 40, 1), seed=1))
    plots = gpuradar.process(MIMO.described(cfar=RARE), x.reshape(8, -1, 64), backend="cpu").plots
    assert len(plots) == 40


def test_errors_that_repeat_for_each_transmitter_give_no_second_target(backend):
    errors = np.exp(1j * np.radians([12, -12, 12, -12] * 2))
    x = MIMO.beats([Point(3, 2, 30, 10)]) * errors[:, None, None]
    (plot,) = gpuradar.process(MIMO.described(cfar=RARE), x, backend=backend).plots
    assert plot["azimuth_deg"] == pytest.approx(10, abs=1)


@pytest.mark.parametrize(("sensor", "rate"), [(MIMO, 7.0), (MIMO, -6.0), (RAISED, 12.0)])
def test_a_speed_that_folds_keeps_its_angle(backend, sensor, rate):
    """One turn's PRF tells only ±4.9 m/s."""
    (plot,) = plots_of(replace(sensor, bandwidth=2e8), [Point(15, rate, 1, 20)], backend)
    assert plot["azimuth_deg"] == pytest.approx(20, abs=1)
    assert plot["range_rate_mps"] == pytest.approx(rate, abs=0.1)


def test_spacing_polarity_and_an_antennas_bearing():
    x = LINE.beats([Point(3, 2, 1, -30)]) * np.tile([1, -1], 4)[:, None, None]
    tables = LINE.described(cfar=RARE, antenna={"azimuth_deg": 10})
    tables["array"] = {"spacing": HALF_WAVE, "polarity": [1, -1] * 4}
    (plot,) = gpuradar.process(tables, x, backend="cpu").plots
    assert plot["azimuth_deg"] == pytest.approx(340, abs=0.5)


def test_a_sparse_line_gives_the_direction_nearest_to_boresight():
    (plot,) = plots_of(Sensor(receivers=line(4, 3 * HALF_WAVE)), [Point(3, 2, 1, -17)])
    assert plot["azimuth_deg"] == pytest.approx(-17, abs=0.5)


def test_lanes_give_the_same_cloud(transport):
    x = MIMO.beats([Point(2, 3, 1, 41), Point(5, -4, 1, -20)], cpis=9)
    lanes = [0] * 3 if transport == "cuda" else ["cpu"] * 3
    one = gpuradar.process(MIMO.described(), x, backend=transport.removesuffix("_staged")).plots
    assert len(one) >= 18
    assert gpuradar.process(MIMO.described(), x, devices=lanes).plots.tobytes() == one.tobytes()


def test_the_program_writes_places_and_a_picture(tmp_path, capfd):
    pytest.importorskip("matplotlib")
    np.save(tmp_path / "x.npy", RAISED.beats([Point(4, 1, 1, 30)], cpis=2))
    write_toml(tmp_path / "radar.toml", RAISED.described(cfar=RARE, input={"path": "x.npy"}))
    run_program(tmp_path / "radar.toml", "--check")
    assert "12 elements, with a beam of about" in capfd.readouterr().out
    done = run_program(tmp_path / "radar.toml", picture=True)
    places = done.table("plots.csv")[["x_m", "y_m", "z_m"]].tolist()
    np.testing.assert_allclose(places, [[2, 3.46, 0]] * 2, atol=0.1)
    assert (tmp_path / "out/point_cloud.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("array", "more", "words"),
    [
        ({}, {}, "spacing is needed without receivers"),
        ({"receivers": [0, 0.002]}, {}, r"a list of \[across, up\]"),
        ({"receivers": [[0, 0]] * 8}, {}, "all in one place"),
        ({"receivers": line(3)}, {}, "make 3 channels, but there are 8"),
        ({"receivers": [[n, n] for n in range(8)]}, {}, "slanted"),
        ({"receivers": [[n**1.5, n**0.5] for n in range(8)]}, {}, "too many wavelengths across"),
        ({"spacing": 1.95}, {}, "501 wavelengths apart.*places are in metres"),
        ({"spacing": 0.002, "polarity": [1, 0] * 4}, {}, "only 1 and -1"),
        ({"spacing": 0.002}, {"clutter_map": {}}, r"can't go with \[clutter_map\]"),
    ],
)
def test_an_array_that_cannot_work_is_refused(array, more, words):
    tables = LINE.described(radar={"channels": 8}) | {"array": array} | more
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.Radar(tables)
