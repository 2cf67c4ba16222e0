# SPDX-License-Identifier: GPL-3.0-or-later
"""What the displays draw."""

import re

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gpuradar, gr
from gnuradio.gpuradar import companion
from harness import noise

pytestmark = pytest.mark.usefixtures("qt")
QtCore = pytest.importorskip("PyQt5.QtCore")
QtGui = pytest.importorskip("PyQt5.QtGui")
QtWidgets = pytest.importorskip("PyQt5.QtWidgets")
displays = pytest.importorskip("gnuradio.gpuradar.displays")

RANGE, RATE, AZIMUTH = 21000.0, -31.0, 120.0
RADAR = {
    "sample_rate": 10e6,
    "carrier_frequency": 3e9,
    "prf": 2000,
    "pulses_per_cpi": 32,
    "samples_per_pulse": 2500,  # more cells than a display takes
    "window_delay": 20e-6,
}
SCENE = {
    "radar": RADAR,
    "waveform": {"duration": 4e-6, "bandwidth": 8e6},
    "cfar": {"pfa": 1e-9},
    "antenna": {"azimuth_deg": AZIMUTH},
    "simulation": {
        "cpis": 1,
        "targets": [{"range_m": RANGE, "range_rate_mps": RATE, "snr_db": 35}],
    },
}
PLOTS, MAP, THRESHOLD = 0, 2, 3  # the receiver's outputs


def radar_of(cpis=1):
    return companion.LiveRadar(SCENE | {"simulation": SCENE["simulation"] | {"cpis": cpis}})


def show(display, radar, *ports, source=None):
    """Runs the radar into a display, whose timer never fires, and then draws once."""
    graph, receiver = gr.top_block(), gpuradar.receiver(radar, "cpu", maps=True, thresholds=True)
    graph.connect(source or radar.source(), receiver)
    for index, port in enumerate(ports):
        graph.connect((receiver, port), (display, index))
    display.refresh()  # before there is anything to draw
    graph.run()
    display.refresh()
    return display


def test_the_map_has_its_peak_and_its_mark_at_the_targets_range_and_speed():
    radar = radar_of()
    display = displays.range_doppler(radar.layouts["mtd"], radar.layouts["plots"], backend="cpu")
    image = show(display, radar, MAP, PLOTS).image
    row, column = np.unravel_index(image.image.argmax(), image.image.shape)
    pixel = image.mapRectToParent(QtCore.QRectF(column, row, 1, 1))
    assert pixel.contains(RANGE, RATE) and pixel.width() < 300 and pixel.height() < 3.2
    ((range_m,), (rate,)) = display.marks.getData()
    assert (range_m, rate) == (pytest.approx(RANGE, abs=2), pytest.approx(RATE, abs=0.3))


def test_the_map_marks_only_its_own_channels_plots():
    radar = radar_of()
    display = displays.range_doppler(radar.layouts["mtd"], radar.layouts["plots"], 1, backend="cpu")
    assert len(show(display, radar, MAP, PLOTS).marks.getData()[0]) == 0


def test_the_cut_follows_the_target_or_stays_at_a_given_speed():
    radar = radar_of()
    display = show(displays.range_cut(radar.layouts["mtd"], backend="cpu"), radar, MAP, THRESHOLD)

    def crossings():
        (ranges, power), (_, limit) = display.power.getData(), display.threshold.getData()
        return ranges[power > limit]

    assert len(crossings()) and abs(crossings() - RANGE).max() < 45
    display.set_speed(-RATE)
    display.refresh()
    assert len(crossings()) == 0
    assert "31.2 m/s" in display.widget.getPlotItem().titleLabel.text


def test_the_plan_view_places_plots_by_bearing_and_forgets_old_ones():
    radar = radar_of(cpis=8)
    three_cpis = 2.5 * radar.pulses.time_s(1)
    display = displays.plan_view(radar.layouts["plots"], radar.antenna, three_cpis)
    east, north = show(display, radar, PLOTS).marks.getData()
    assert east == pytest.approx([RANGE * np.sin(np.radians(AZIMUTH))] * 3, abs=6)
    assert north == pytest.approx([RANGE * np.cos(np.radians(AZIMUTH))] * 3, abs=6)
    east, north = display.beam.getData()
    assert np.degrees(np.arctan2(east[1], north[1])) == pytest.approx(AZIMUTH)


def test_the_status_counts_cpis_lost_to_a_gap_and_to_a_nan():
    radar = companion.LiveRadar({k: v for k, v in SCENE.items() if k != "simulation"})
    size = radar.pulses.rows * radar.pulses.cells
    samples = np.ones(4 * size, np.complex64)
    samples[size + 5] = np.nan

    def time_tag(offset, cpi):
        seconds = pmt.make_tuple(pmt.from_uint64(0), pmt.from_double(cpi * size / 10e6))
        return gr.tag_utils.python_to_tag((offset, pmt.intern("rx_time"), seconds))

    source = blocks.vector_source_c(samples, tags=[time_tag(0, 0), time_tag(3 * size, 5)])
    display = show(displays.status_line(radar.layouts["plots"]), radar, PLOTS, source=source)
    assert "CPI 5 " in display.widget.text() and "3 CPIs dropped" in display.widget.text()
    display.widget.resize(10, 20)
    display.refresh()
    assert "no result for" in display.widget.text()
    assert display.widget.text().endswith("\n3 CPIs dropped")  # a narrow window cuts nothing off


@pytest.mark.parametrize("added", [1, 4])
def test_the_status_has_the_pace_of_several_prfs_and_of_added_cpis(added):
    prfs, changes = [2000, 3000], {"integration": {"cpis": added}} if added > 1 else {}
    radar = companion.LiveRadar(
        SCENE | {"radar": RADAR | {"prf": prfs}, "simulation": {"cpis": 16}} | changes
    )
    display = displays.status_line(radar.layouts["plots"])
    text = show(display, radar, PLOTS).widget.text()
    rate, pace = map(float, re.search(r"([\d.]+) CPI/s, ([\d.]+) ×", text).groups())
    assert pace == pytest.approx(rate * added * np.mean(32 / np.array(prfs)), abs=0.01)
    assert "0 CPIs dropped" in text


def test_the_speed_view_has_a_tone_at_its_doppler_all_through():
    cw = {"mode": "cw", "sample_rate": 8192, "pulses_per_cpi": 512}
    radar = companion.LiveRadar({"radar": cw, "cfar": {"pfa": 1e-9}})
    samples = noise((2048,)) + 3 * np.exp(2j * np.pi * 1024 / 8192 * np.arange(2048))
    display = displays.speed_view(radar.layouts["maps"], radar.layouts["plots"], backend="cpu")
    show(display, radar, MAP, PLOTS, source=blocks.vector_source_c(samples))
    times, dopplers = display.marks.getData()
    assert times == pytest.approx((np.arange(4) + 0.5) / 16)
    assert dopplers == pytest.approx([1024] * 4, abs=1)
    on, off = (number_after("Power", display.widget.describe(0.19, hz)) for hz in (1024, -2000))
    assert on > off + 20


def test_a_display_that_is_never_drawn_holds_nothing_back():
    radar = radar_of(cpis=60)
    display = displays.range_doppler(radar.layouts["mtd"], radar.layouts["plots"], backend="cpu")
    assert show(display, radar, MAP, PLOTS).widget.getPlotItem().titleLabel.text.endswith("CPI 59")


def test_bad_settings_are_refused():
    layouts = radar_of().layouts
    with pytest.raises(ValueError, match="span_db is 0"):
        displays.range_doppler(layouts["mtd"], span_db=0, backend="cpu")
    with pytest.raises(ValueError, match="interval is 0"):
        displays.status_line(layouts["plots"], interval=0)
    with pytest.raises(ValueError, match="persistence is -1"):
        displays.plan_view(layouts["plots"], persistence=-1)
    with pytest.raises(ValueError, match="level_rows is 'yes'"):
        displays.range_doppler(layouts["mtd"], level_rows="yes", backend="cpu")


def test_the_cut_of_a_long_window_shows_its_target_over_the_threshold():
    long = SCENE["radar"] | {"prf": 500, "samples_per_pulse": 16384}
    radar = companion.LiveRadar(SCENE | {"radar": long})
    display = show(displays.range_cut(radar.layouts["mtd"], backend="cpu"), radar, MAP, THRESHOLD)
    assert (display.power.yData - display.threshold.yData).max() > 6


def test_the_plan_view_shows_a_track_with_its_number_trail_and_vector():
    radar = companion.LiveRadar(
        SCENE | {"simulation": SCENE["simulation"] | {"cpis": 12}, "tracker": {}}
    )
    layouts = [radar.layouts[name] for name in ("plots", "targets", "tracks")]
    display = displays.plan_view(layouts[0], radar.antenna, 0.1, "", 0.1, *layouts[1:])
    graph, receiver = gr.top_block(), gpuradar.receiver(radar, "cpu")
    former, tracker = radar.target_former(layouts[0]), radar.target_tracker(layouts[1])
    graph.connect(radar.source(), receiver, former, tracker)
    for port, block in enumerate((receiver, former, tracker)):
        graph.connect(block, (display, port))
    graph.run()
    display.refresh()
    layer, way = display.tracks, np.exp(1j * np.radians(AZIMUTH))
    for east, north in (layer.heads.getData(), display.rings.getData(), layer.trails.getData()):
        assert abs(north[-1] + 1j * east[-1] - RANGE * way) < 20
    assert [label.toPlainText() for label in layer.numbers] == ["1"]
    east, north = np.diff(layer.vectors.getData())[:, 0]
    assert (north + 1j * east) / abs(north + 1j * east) == pytest.approx(
        np.sign(RATE) * way, abs=0.1
    )
    said = point_at(display, *np.ravel(layer.heads.getData()))
    assert said.startswith("Track 1\n") and "Azimuth 120.0°" in said
    assert number_after("Range", said) == pytest.approx(RANGE, abs=20)
    assert all(word in display.legend.text for word in ("Plot", "Target", "Track", "Beam"))


def point_at(display, x, y):
    """Moves the mouse to a place on the axes, and gives the read-out."""
    screen = display.widget
    screen.grab()  # lays it out
    pixel = screen.mapFromScene(screen.getViewBox().mapViewToScene(QtCore.QPointF(x, y)))
    screen.scene().sigMouseMoved.emit(screen.mapToScene(pixel))
    assert screen.readout.textFormat() == QtCore.Qt.PlainText and not screen.readout.isHidden()
    return screen.readout.text()


def number_after(word, text):
    return float(re.search(rf"{word} ([-+\d.]+)", text)[1])


def map_of(radar, **settings):
    layouts = radar.layouts["mtd"], radar.layouts["plots"]
    return show(displays.range_doppler(*layouts, backend="cpu", **settings), radar, MAP, PLOTS)


def test_pointing_shows_a_plots_values_or_else_the_places():
    radar = radar_of()
    drawn, plan = map_of(radar), displays.plan_view(radar.layouts["plots"], radar.antenna)
    place = np.ravel(show(plan, radar, PLOTS).marks.getData())
    for said in (point_at(drawn, RANGE, RATE), point_at(plan, *place)):
        assert said.startswith("Plot in CPI 0\n") and "nan" not in said
        assert number_after("Range", said) == pytest.approx(RANGE, abs=2)
        assert number_after("rate", said) == pytest.approx(RATE, abs=0.3)
    assert number_after("Azimuth", point_at(plan, -20e3, 0)) == pytest.approx(270, abs=1)
    said = point_at(drawn, 10e3, 20)
    assert number_after("Power", said) == pytest.approx(np.median(drawn.image.image), abs=10)
    drawn.widget.leaveEvent(QtCore.QEvent(QtCore.QEvent.Leave))
    assert drawn.widget.readout.isHidden()

    cut = show(displays.range_cut(radar.layouts["mtd"], backend="cpu"), radar, MAP, THRESHOLD)
    said = cut.widget.describe(RANGE, 0)
    assert number_after("Power", said) > number_after("Threshold", said)


@pytest.mark.parametrize("mti", [{"pulses": 3}, {"remove_mean": True}])
def test_behind_a_canceller_each_row_is_drawn_over_its_own_noise(mti):
    radar = companion.LiveRadar(SCENE | {"mti": mti})
    display = map_of(radar)
    level = display.image.image
    floors = np.median(level, axis=1)
    if "remove_mean" in mti:
        assert level[16].max() < -20  # the empty row isn't lifted
        floors = np.delete(floors, 16)
    assert np.ptp(floors) < 2.5 and level.max() > 20
    display.set_level_rows(False)
    display.refresh()
    assert np.ptp(np.median(display.image.image, axis=1)) > 20


def test_a_paused_display_holds_its_picture_and_then_catches_up():
    radar = radar_of(cpis=3)
    display = displays.range_doppler(radar.layouts["mtd"], backend="cpu")
    graph, receiver = gr.top_block(), gpuradar.receiver(radar, "cpu", maps=True)
    graph.connect(radar.source(), receiver)
    graph.connect((receiver, MAP), display)
    display.widget.pause_button.click()
    graph.run()
    display.tick()
    assert display.image.image is None
    display.set_paused(False)
    display.tick()
    assert display.widget.getPlotItem().titleLabel.text.endswith("CPI 2")

    display.set_paused(True)
    display.widget.grab()
    display.tick()
    coarse = display.image.image.shape[1]
    display.widget.setXRange(RANGE - 500, RANGE + 500)
    display.tick()
    assert display.image.image.shape[1] > coarse


def test_a_display_is_saved_as_it_is_shown_and_its_title_stays_text(tmp_path, monkeypatch):
    display = map_of(radar_of(), title="<b>A & B")
    assert display.widget.getPlotItem().titleLabel.item.toPlainText() == "<b>A & B, CPI 0"
    display.widget.grab()
    display.save_picture(tmp_path / "map.png")
    saved = QtGui.QImage(str(tmp_path / "map.png"))
    assert saved == display.widget.viewport().grab().toImage().convertToFormat(saved.format())
    with pytest.raises(ValueError, match=r"must end in \.png"):
        display.save_picture(tmp_path / "map.jpg")

    names, warnings = [tmp_path / "asked.png", tmp_path / "absent/map.png"], []
    monkeypatch.setattr(QtWidgets.QFileDialog, "exec", lambda _: True)
    monkeypatch.setattr(QtWidgets.QFileDialog, "selectedFiles", lambda _: [names.pop()])
    monkeypatch.setattr(QtWidgets.QMessageBox, "exec", lambda box: warnings.append(box.text()))
    display.widget.save_button.click()
    assert warnings == [f"can't write {tmp_path}/absent/map.png: No such file or directory"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["asked.png", "map.png"]


def test_the_plan_view_names_bearings_and_ranges_also_when_zoomed():
    display = displays.plan_view(radar_of().layouts["plots"])
    display.widget.grab()

    def named(labels):
        return {each.toPlainText(): each.pos() for each in labels.items if each.isVisible()}

    bearings, ranges = named(display.graticule.bearings), named(display.graticule.ranges)
    assert len(bearings) == 12 and bearings["000°"].y() > 0
    assert bearings["090°"].x() > 0 and bearings["090°"].y() == pytest.approx(0, abs=1e-6)
    assert pytest.approx(20e3) == np.hypot(ranges["20 km"].x(), ranges["20 km"].y())
    display.widget.setRange(xRange=(-9300, -8700), yRange=(-300, 300))
    assert display.widget.viewRect().contains(named(display.graticule.ranges)["9000 m"])


@pytest.mark.parametrize("prf", [2000, [1800, 2000, 2300]])
def test_an_object_that_the_beam_passes_is_one_mark(prf):
    target = {"range_m": 5000, "range_rate_mps": RATE, "snr_db": 35}
    targets = [target | {"azimuth_deg": azimuth} for azimuth in (0, 70)]
    tables = SCENE | {
        "radar": RADAR | {"prf": prf, "samples_per_pulse": 300},
        "antenna": {"rpm": 20, "azimuth_deg": 330, "beamwidth_deg": 8},
        "simulation": {"cpis": 70, "targets": targets},
    }

    def azimuths(**settings):
        radar = companion.LiveRadar(tables)
        display = displays.plan_view(radar.layouts["plots"], radar.antenna, **settings)
        return np.degrees(np.arctan2(*show(display, radar, PLOTS).marks.getData()))

    assert len(azimuths(every_plot=True)) >= 10
    assert azimuths() == pytest.approx([0, 70], abs=2)


def test_an_echo_all_around_keeps_its_plots():
    from gnuradio.gpuradar.displays.passages import strongest_of_passages

    plots = np.rec.fromarrays(
        [cpis := np.arange(90), cpis / 90, cpis * 4.0, np.full(90, 500.0), np.ones(90)],
        names="cpi,time_s,azimuth_deg,range_m,power",
    )
    stream = radar_of().layouts["plots"]
    assert strongest_of_passages(plots, stream, 1.0)[0].tolist() == cpis.tolist()
    assert strongest_of_passages(plots[:9], stream, 1.0)[1].tolist() == [9]
