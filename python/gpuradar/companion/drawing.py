# SPDX-License-Identifier: GPL-3.0-or-later
"""Draws a radar as a GRC flowgraph: its source, a block for each stage, and displays."""

import re
from collections.abc import Mapping
from typing import Any

from ..pipeline.lanes import Lane
from ..pipeline.radar import Radar
from ..stages.stage import MAPS, PLOTS, SAMPLES, TARGETS, TRACKS, Place, Stage
from .canvas import Canvas, Outlet
from .sizer import framer_ports, recorded

# The stages whose blocks can take their settings from a Radar, and those blocks.
BLOCKS = {
    name: name
    for name in (
        *("ddc", "turn_splitter", "blanker", "beamformer", "mtd", "power_sum", "integration"),
        *("cfar", "clutter_map", "report_joiner", "plot_extractor", "angle_finder", "monopulse"),
        *("beam_angles", "target_former", "target_tracker"),
    )
} | {
    "framer": "pulse_framer",
    "compression": "pulse_compression",
    "mvdr_weights": "adaptive_weights",
    "stap_weights": "adaptive_weights",
    "mvdr": "beam_mixer",
    "stap": "beam_mixer",
    "slow_mtd": "mtd",
}

Buses = dict[str, list[Outlet]]


def has_plan_view(radar: Radar) -> bool:
    """Whether its reports have places to show on a plan."""
    given = radar.description
    sections = (given.antenna, given.array, given.monopulse, given.beamformer, given.targets)
    return given.radar.mode != "cw" and any(sections)


def map_display(radar: Radar) -> str:
    """The name of the display that suits its maps."""
    return "speed_view" if radar.description.radar.mode == "cw" else "range_doppler"


def window_size(radar: Radar) -> tuple[int, int]:
    return 1440 if has_plan_view(radar) else 800, 640


def flowgraph_of(
    radar: Radar, fields: Mapping[str, str], name: str, backend: str, lanes: list[Lane], split: str
) -> str:
    """The text of a .grc file. `fields` are the Radar block's, and `lanes` any that were chosen.

    A Radar Receiver stands for the stages where there are lanes, lists that CPIs take in turn, or
    stages with no block of their own.
    """
    # GRC pastes the title into its script as it is, and refuses an ID that a block has too.
    words = re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_")
    canvas = Canvas(f"{words}_grc" if words[:1].isalpha() else f"radar_{words}_grc", words)
    canvas.add_variable("gpuradar_radar", "radar", **fields)
    canvas.add_variable("parameter", "plots_file", label="CSV file of plots", type="str", value="")
    resize = f"self.resize{window_size(radar)}"
    canvas.add_variable("snippet", "window_size", section="main_after_init", code=resize)
    buses = {SAMPLES: _source(canvas, radar)}
    stages = [stage for stage in radar.wired if stage.place is not Place.LAST]
    if lanes or radar.pulses.entries > 1 or any(stage.name not in BLOCKS for stage in stages):
        devices = [lane.device if lane.backend == "cuda" else "cpu" for lane in lanes]
        placed = {"backend": backend, "devices": repr(devices), "split": split, "maps": "maps"}
        plots, _, first_map = canvas.add(
            "gpuradar_receiver", "receiver", buses[SAMPLES], 3, **placed
        )
        buses |= {PLOTS: [plots], MAPS: [first_map]}
        stages = []
    for stage in stages:
        _stage(canvas, radar, stage, buses, backend=backend)
    for stage in radar.wired:
        if stage.place is Place.LAST:
            _stage(canvas, radar, stage, buses)
    _outputs(canvas, radar, buses, backend)
    return canvas.text()


def _source(canvas: Canvas, radar: Radar) -> list[Outlet]:
    if radar.recording:
        count = recorded(radar.recording).count
    else:
        count = framer_ports(radar.pulses, radar.format, radar.interleave).count
    return canvas.add("gpuradar_source", "source", [], count)


def _stage(canvas: Canvas, radar: Radar, stage: Stage, buses: Buses, **fields: Any) -> None:
    kind, described = BLOCKS[stage.name], radar.description
    if stage.name == "compression" and described.radar.mode == "fmcw":
        kind = "range_fft"
    elif stage.name == "mtd" and described.mtd.method == "fir":
        kind = "mtd_fir"
    elif stage.name == "slow_mtd":
        fields["role"] = stage.name
    inputs = [outlet for bus in stage.reads for outlet in buses[bus]]
    count = radar.shapes[stage.name].ports
    outlets = canvas.add(f"gpuradar_{kind}", stage.name, inputs, count, **fields)
    buses[stage.name] = buses[stage.writes] = outlets


def _outputs(canvas: Canvas, radar: Radar, buses: Buses, backend: str) -> None:
    plots, columns = buses[PLOTS], 1 + has_plan_view(radar)
    marked = [canvas.carry(buses[MAPS][0], "map", beside=plots[0]), *plots]
    canvas.add(
        f"gpuradar_{map_display(radar)}", "map_view", marked, gui_hint="0,0,1,1", backend=backend
    )
    if has_plan_view(radar):
        shown = [bus for bus in (PLOTS, TARGETS, TRACKS) if bus in buses]
        reports = [buses[bus][0] for bus in shown]
        canvas.add("gpuradar_plan_view", "plan_view", reports, shown=shown[-1], gui_hint="0,1,1,1")
    canvas.add("gpuradar_status_line", "status_line", plots, gui_hint=f"1,0,1,{columns}")
    canvas.add("gpuradar_plot_sink", "plot_sink", plots, path="plots_file")
