# SPDX-License-Identifier: GPL-3.0-or-later
"""The examples, compiled by grcc and run as generated.

To add one: give it a `plots_file` parameter for its Plot Sink, and check what `run_example`
returns, here or in another test file.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pytest
from flowgraphs import EXAMPLES, compile_example, plots_of, read_csv, run_example, run_in
from gnuradio import gpuradar
from gnuradio.gpuradar import companion

pytestmark = pytest.mark.slow
pytest.importorskip("gnuradio.grc")
pytest.importorskip("pyqtgraph")

# Runs a generated flowgraph, and moves a slider once CPI 3 has come out.
SLIDE = """
import sys, time
from PyQt5 import Qt
from {name} import {name}
application = Qt.QApplication([])
graph = {name}(plots_file="plots.csv")
def run_for(cpis):
    end = graph.plot_sink.totals().cpis + cpis
    while graph.plot_sink.totals().cpis < end:
        application.processEvents()
        time.sleep(0.01)
radar = graph.radar
graph.start()
run_for(4)
before = graph.plot_sink.totals().cpis
{moves}
run_for(40)
graph.stop()
graph.wait()
assert graph.radar is radar
print("before:", before)
"""


def slide(name, folder, moves):
    """The plots from before the moves, those of the last CPIs, and what was printed."""
    compile_example(name, folder)
    printed = run_in(folder, sys.executable, "-c", SLIDE.format(name=name, moves=moves))
    plots, before = read_csv(folder / "plots.csv"), int(printed.split("before:")[1].split()[0])
    return plots[plots["cpi"] < before], plots[plots["cpi"] > plots["cpi"].max() - 4], printed


def test_every_example_is_named_in_a_test():
    tests = "".join(path.read_text() for path in Path(__file__).parents[1].rglob("*.py"))
    names = [path.stem for path in EXAMPLES.glob("*.grc")]
    assert len(names) >= 6
    assert [n for n in names if f'"{n}"' not in tests and f'{n}.grc"' not in tests] == []


def test_the_search_radar_finds_targets_at_their_bearings_as_it_turns(tmp_path):
    plots = run_example("search_radar", tmp_path, until_cpi=55)
    for range_m, rate, azimuth in [(6000, -60, 20), (11000, 85, 32), (14000, 45, 75)]:
        found = plots_of(plots, range_m, rate, metres=15, speed=2)
        assert len(found) >= 10
        assert np.median(found["azimuth_deg"]) == pytest.approx(azimuth, abs=0.5)


def test_the_airport_radar_tracks_its_aircraft(tmp_path):
    run_example("airport_radar", tmp_path, "--tracks-file", "tracks.csv", until_cpi=1250)
    tracks = read_csv(tmp_path / "tracks.csv")
    last = tracks[tracks["look"] == 2]
    for east, north in [(9000 - 60 * 12, 30000 - 170 * 12), (26000 - 190 * 12, -9000 + 20 * 12)]:
        assert np.hypot(last["east_m"] - east, last["north_m"] - north).min() < 400


def test_the_stages_give_the_plots_and_detections_of_the_application(tmp_path):
    plots = run_example("stage_by_stage", tmp_path)
    expected = gpuradar.process(companion.DEMO)
    assert len(plots) == len(expected.plots) > 72
    for column in ("cpi", "range_m", "range_rate_mps", "azimuth_deg", "elevation_deg"):
        np.testing.assert_allclose(plots[column], expected.plots[column], atol=2e-3)
    cells = read_csv(tmp_path / "detections.csv")["range_cell"]
    np.testing.assert_array_equal(cells, expected.detections["range_cell"])


def test_monopulse_on_a_real_if_gives_both_angles(tmp_path):
    plots = run_example("real_if_monopulse", tmp_path, until_cpi=10)
    for range_m, rate, *angles in [(5000, -20, 58, 4), (9000, 30, 63, 2), (13000, -35, 61, 5.5)]:
        found = plots_of(plots, range_m, rate, metres=20, speed=0.5)
        assert len(found) >= 10
        measured = [found["azimuth_deg"].mean(), found["elevation_deg"].mean()]
        assert measured == pytest.approx(angles, abs=0.1)


def test_the_replay_makes_its_own_recording_and_takes_another(tmp_path):
    plots = run_example("replay", tmp_path, until_cpi=10)
    for range_m, rate in [(5000, 40), (12000, -25)]:
        assert len(plots_of(plots, range_m, rate, metres=30, speed=1)) >= 10

    (meta,) = (tmp_path / ".cache").glob("*/*.sigmf-meta")
    facts = json.loads(meta.read_text())
    facts["captures"][0]["core:frequency"] *= 2
    (tmp_path / "mine.sigmf-meta").write_text(json.dumps(facts))
    (tmp_path / "mine.sigmf-data").symlink_to(meta.with_suffix(".sigmf-data"))
    (tmp_path / "plots.csv").unlink()
    plots = run_example("replay", tmp_path, "--recording", "mine.sigmf-meta", until_cpi=10)
    assert len(plots_of(plots, 5000, 20, metres=50, speed=1)) >= 10


def test_a_python_block_blanks_the_interference_that_stock_blocks_add(tmp_path):
    plots = run_example("stock_and_python", tmp_path, until_cpi=10)
    for range_m, rate in [(4000, 20), (9000, -30)]:
        found = plots_of(plots, range_m, rate, metres=15, speed=1)
        assert len(found) >= 10
        assert found["snr_db"].mean() > 19


def test_fmcw_finds_still_and_moving_targets(tmp_path):
    plots = run_example("fmcw", tmp_path, until_cpi=10)
    for range_m, rate in [(25, 0.8), (60, 0), (140, -1.2)]:
        assert len(plots_of(plots, range_m, rate, metres=0.3, speed=0.05)) >= 10


def test_a_slider_steers_the_array_from_one_target_to_the_other(tmp_path):
    before, after, _ = slide("steered_array", tmp_path, "graph.set_steer_deg(30)")
    ahead, aside = (5000, 10, 40, 1), (11000, -15, 40, 1)
    assert len(plots_of(before, *ahead)) >= 4 > len(plots_of(before, *aside))
    assert len(plots_of(after, *aside)) == 4 > len(plots_of(after, *ahead))
    assert np.isnan(after["azimuth_deg"]).all()


def test_a_slider_moves_a_jammer_and_the_null_follows(tmp_path):
    shown = "at, gains = graph.pattern.curves[0].getData(); print('gain:', gains[at == -39])"
    moves = f"graph.set_jammer_deg(-39); run_for(20); graph.pattern.refresh(); {shown}"
    before, after, printed = slide("jammer", tmp_path, moves)
    assert len(plots_of(before, 5000, 10, 40, 1)) >= 4 == len(plots_of(after, 5000, 10, 40, 1))
    assert float(printed.split("gain: [")[1].split("]")[0]) < -35


def test_the_search_radars_sliders_work_and_a_refused_value_is_logged(tmp_path):
    moves = "graph.set_bandwidth_mhz(2); graph.set_bandwidth_mhz(9); graph.set_freeze(True)\n"
    before, after, printed = slide("search_radar", tmp_path, moves + "graph.set_pfa_exponent(-3)")
    assert len(before) < 5 * len(np.unique(before["cpi"]))
    assert len(after) > 4 * 10
    assert "the setting stays as it was" in printed
    plots = read_csv(tmp_path / "plots.csv")
    # Only a filter that changed with the transmitter still compresses this echo.
    assert plots_of(plots[plots["cpi"] > 35], 14000, 45, metres=40, speed=2)["snr_db"].max() > 15


def test_the_editor_has_the_toolkits_that_it_starts_with(tmp_path):
    pytest.importorskip("gnuradio.grc")
    toolkits = "import gi; gi.require_versions({'Gtk': '3.0', 'PangoCairo': '1.0'}); print('found')"
    assert "found" in run_in(tmp_path, sys.executable, "-c", toolkits)
