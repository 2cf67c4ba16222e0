# SPDX-License-Identifier: GPL-3.0-or-later
"""What the editor shows on a block's face, and in the Radar's dialog."""

import pytest
from gnuradio.gpuradar import companion
from grc_editor import add, edit, errors, with_radar

pytest.importorskip("gnuradio.grc.core.platform")


def face(block):
    """The lines of the face, less the last, which is fixed."""
    assert block.params["face"].hide == "none"
    return block.params["face"].name.splitlines()[:-1]


def shown(block):
    return {key for key, field in block.params.items() if field.hide != "all"}


def test_the_radars_face_has_its_figures_and_follows_its_fields(platform):
    graph, radar = with_radar(platform)
    assert face(radar) == [
        "Range resolution: 18.74 m",  # c / 2B
        "Unambiguous range: 29.98 km",  # c / 2 PRF
        "Speed resolution: 1.952 m/s",  # λ PRF / 2N
        "Unambiguous speed: ±124.9 m/s",  # λ PRF / 4
    ]
    edit(graph, radar, radar_mode="cw", radar_sample_rate=8000, radar_carrier_frequency=24e9)
    assert face(radar) == ["Speed resolution: 0.3904 m/s", "Unambiguous speed: ±24.98 m/s"]
    edit(graph, radar, radar_sample_rate=-1)
    assert face(radar) == [] and "sample_rate" in errors(radar)


def test_a_stages_face_has_the_settings_of_the_radar_that_it_names(platform):
    graph, _ = with_radar(platform)
    other = add(graph, "gpuradar_radar", "other", cfar_kind="os", cfar_pfa=1e-4, use_mti=True)
    cfar, mtd, compression = (
        add(graph, f"gpuradar_{name}", name, radar="other")
        for name in ("cfar", "mtd", "pulse_compression")
    )
    assert face(cfar) == ["CFAR: Order statistic", "Pfa: 0.0001"]
    assert face(mtd) == ["Window: hamming", "Bins: 128", "Canceller: 3 pulses"]
    assert face(compression)[0] == "Pulse: lfm, 8.5 µs, 8 MHz"
    edit(graph, other, described_by="file", file=companion.DEMO, pfa=1e-7)
    assert face(cfar)[1] == "Pfa: 1e-07"
    edit(graph, other, file="absent.toml")
    assert face(cfar) == []
    edit(graph, cfar, settings="own")
    assert "face" not in shown(cfar)


def test_the_radar_hides_and_ignores_the_fields_of_other_modes_and_sources(platform):
    left = {"waveform_kind": "barker", "use_clutter_map": True, "radar_window_delay": 1e-6}
    graph, radar = with_radar(platform, **left)
    assert {*left, "waveform_chips"} <= shown(radar)
    assert not {"waveform_sweep", "input_path", "simulation_targets"} & shown(radar)

    edit(graph, radar, radar_mode="fmcw", waveform_duration=2e-4)
    assert {"waveform_sweep", "waveform_bandwidth"} <= shown(radar)
    assert not {"waveform_kind", "waveform_chips", "max_length"} & shown(radar)
    assert errors(radar) == "" and graph.namespace["radar"].waveform.kind == "lfm"

    edit(graph, radar, radar_mode="cw")
    assert not {*left, "radar_prf", "waveform_duration", "clutter_map_pfa"} & shown(radar)
    assert errors(radar) == "" and "clutter_map" not in graph.namespace["radar"].stages
