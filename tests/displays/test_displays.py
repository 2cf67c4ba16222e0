# SPDX-License-Identifier: GPL-3.0-or-later
"""What the displays draw."""

import numpy as np
import pmt
import pytest
from gnuradio import blocks, gpuradar, gr
from gnuradio.gpuradar import companion

pytestmark = pytest.mark.usefixtures("qt")
QtCore = pytest.importorskip("PyQt5.QtCore")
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
    display.refresh()
    assert "no result for" in display.widget.text()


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
