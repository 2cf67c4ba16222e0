# SPDX-License-Identifier: GPL-3.0-or-later
"""The GRC blocks that run a user's own code or model."""

import numpy as np
import pytest
from gnuradio import gpuradar
from grc_editor import add, edit, errors, generated, with_radar
from harness import noise, through

pytest.importorskip("gnuradio.grc.core.platform")

SMALL = {"radar_pulses_per_cpi": 16, "radar_samples_per_pulse": 300, "radar_channels": 2}
CODE = """import numpy as np

def stage(x):
    "It's a {crop}."
    return np.conj(x[..., :5])
"""


@pytest.mark.parametrize(
    "name", ["array_stage", "array_sink", "chip_cutter", "chip_sink", "plot_classifier"]
)
def test_the_ports_drawn_are_those_of_the_block(platform, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(gpuradar.support.models, "function_of", lambda *_: abs)
    graph, _ = with_radar(platform, **SMALL)
    block = add(graph, f"gpuradar_{name}", "block")
    assert errors(block) == ""
    made = generated(graph, block)
    for ports, sizes in (
        (block.active_sinks, made.input_signature()),
        (block.active_sources, made.output_signature()),
    ):
        expected = [sizes.sizeof_stream_item(i) for i in range(sizes.max_streams())]
        assert [port.item_size for port in ports] == expected


@pytest.mark.parametrize(
    "function", [{"code": CODE}, {"given_as": "name", "function": "lambda x: x[..., :5].conj()"}]
)
def test_an_array_stage_runs_its_function(platform, function):
    graph, _ = with_radar(platform, **SMALL)
    given = {"layout": "radar.pulses", "effects": "{'cells': 5}", "backend": "cpu"}
    block = add(graph, "gpuradar_array_stage", "block", **given, **function)
    assert errors(block) == "" and [port.vlen for port in block.sources] == [5, 5]
    x = noise((2, 2, 16, 300))
    assert np.array_equal(through(x, generated(graph, block)), x[..., :5].conj())


def test_a_python_modules_function_is_known_by_name(platform):
    graph, _ = with_radar(platform, **SMALL)
    add(graph, "epy_module", "mine", source_code=CODE)
    block = add(graph, "gpuradar_array_stage", "block", given_as="name", function="mine.stage")
    assert errors(block) == "" and "mine.stage" in block.templates.render("make")


def test_bad_code_and_effects_are_shown_on_the_block(platform):
    graph, _ = with_radar(platform, **SMALL)
    block = add(graph, "gpuradar_array_stage", "block", code="def stage(x)")
    assert "Code isn't Python" in errors(block)
    edit(graph, block, code="stage = abs", effects="{'pulse_window': [1, 2]}")
    assert "has 2 values, but must have 16" in errors(block)
