# SPDX-License-Identifier: GPL-3.0-or-later
"""The Simulated Target and Simulated Clutter blocks."""

import runpy

import pytest
from gnuradio.gpuradar import companion
from grc_editor import add, edit, errors

pytest.importorskip("gnuradio.grc.core.platform")


def test_their_fields_reach_the_scene_and_so_does_a_later_change(platform, tmp_path):
    graph = platform.make_flow_graph()
    graph.grc_file_path = str(tmp_path / "scene.grc")
    edit(graph, graph.options_block, id="scene", generate_options="no_gui")
    add(graph, "variable", "far", value=7000)
    add(graph, "gpuradar_target", "plane", range_m="far", swerling=1)
    add(graph, "gpuradar_target", "drone", placed_by="position", sized_by="rcs", rotor_rps=90)
    add(graph, "gpuradar_clutter", "ground")
    add(
        graph,
        "gpuradar_clutter",
        "sea",
        extent="sector",
        distribution="k",
        max_range_m="far + 2000",
    )
    lists = {"simulation_targets": "[plane, drone]", "simulation_clutter": "[ground, sea]"}
    add(graph, "gpuradar_radar", "radar", source="simulation", simulation_beamwidth_deg=3, **lists)
    assert "".join(map(errors, graph.blocks)) == ""
    writer = platform.Generator(graph, str(tmp_path))
    writer.write()
    running = runpy.run_path(writer.file_path)["scene"]()

    scene = running.radar.description.simulation
    (plane, drone), (ground, sea) = scene.targets, scene.clutter
    assert (plane.range_m, plane.snr_db, plane.swerling, plane.east_m) == (7000, 25, 1, None)
    assert (drone.east_m, drone.rcs_m2, drone.rotor_rps, drone.range_m) == (3000, 1, (90,), None)
    assert (ground.azimuth_deg, ground.max_range_m, ground.shape) == ((), None, None)
    assert (sea.azimuth_deg, sea.max_range_m, sea.shape) == ((0, 90), 9000, 1)
    simulator = running.radar.source(backend="cpu")
    running.set_far(8000)
    running.set_far(-3000)  # refused
    assert simulator.truth(0)[0].range_m == pytest.approx(8000, abs=1)
    assert running.radar.description.simulation.clutter[1].max_range_m == 10_000


@pytest.mark.parametrize("fields", [{"source": "stream"}, {"described_by": "file"}])
def test_a_list_that_is_not_used_may_name_blocks_that_have_gone(platform, fields):
    graph = platform.make_flow_graph()
    given = {"source": "simulation", "simulation_targets": "[gone]", "file": repr(companion.DEMO)}
    radar = add(graph, "gpuradar_radar", "radar", **given)
    assert "gone" in errors(radar)
    edit(graph, radar, **fields)
    assert errors(radar) == ""


@pytest.mark.parametrize(
    ("name", "fields", "message"),
    [
        ("target", {"swerling": 5}, "swerling is 5"),
        ("clutter", {"min_range_m": 900, "max_range_m": 800}, "beyond min_range_m"),
    ],
)
def test_a_bad_value_is_shown_on_its_own_block(platform, name, fields, message):
    assert message in errors(add(platform.make_flow_graph(), f"gpuradar_{name}", "one", **fields))
