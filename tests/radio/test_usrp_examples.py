# SPDX-License-Identifier: GPL-3.0-or-later
"""The radio's GRC blocks, and the USRP examples, compiled by grcc and run on the mock device."""

import sys

import pytest
from flowgraphs import compile_example, plots_of, run_example, run_in
from formats import tomllib
from grc_editor import add, errors, generated, with_radar
from mock_radar import DELAY, HARDWARE, RATE, TARGETS, address, scene, uhd_environment

pytestmark = pytest.mark.slow
pytest.importorskip("gnuradio.grc")
pytest.importorskip("pyqtgraph")


def test_the_loopback_example_calibrates_the_pulse_doppler_example(tmp_path, monkeypatch):
    monkeypatch.setenv("UHD_MODULE_PATH", uhd_environment()["UHD_MODULE_PATH"])
    script = compile_example("usrp_loopback_calibration", tmp_path)
    run_in(tmp_path, sys.executable, script, "--address", address(**HARDWARE))
    found = tomllib.loads((tmp_path / "calibration.toml").read_text())
    assert found["delay"] * RATE == pytest.approx(DELAY, abs=0.01)
    assert found["phases_deg"] == pytest.approx([0, 75], abs=0.2)

    radio = address(**HARDWARE, **scene(start_delay=3.0), overflows=3, overflow_spacing=200_000)
    flags = ("--address", radio, "--calibration", "calibration.toml")
    plots = run_example("usrp_pulse_doppler", tmp_path, *flags, until_cpi=20)
    for range_m, rate in TARGETS:
        found = plots_of(plots, range_m, rate, metres=4, speed=1)
        assert len(found) == 2 * len(set(plots["cpi"])) > 24  # on both channels, in every CPI


@pytest.mark.parametrize("on_radio", [False, True])
def test_the_drone_radar_sees_a_slow_target_in_its_blind_range(tmp_path, monkeypatch, on_radio):
    flags = []
    if on_radio:
        monkeypatch.setenv("UHD_MODULE_PATH", uhd_environment()["UHD_MODULE_PATH"])
        flags = ["--address", address(ranges=[459, 450], range_rates=[-3, 0], echoes_db=[-65, -40])]
    plots = run_example("drone_radar", tmp_path, *flags, until_cpi=5)
    assert set(range(5)) <= set(plots_of(plots, 450, -3, metres=15, speed=0.5)["cpi"])


@pytest.mark.parametrize("sample_type", ["complex_int16", "complex64"])
@pytest.mark.parametrize(
    "name", ["pulse_train", "radio_monitor", "leakage_lock", "sigmf_sink", "loopback_calibrator"]
)
def test_a_radio_block_is_made_with_the_ports_drawn(
    request, tmp_path, monkeypatch, name, sample_type
):
    monkeypatch.chdir(tmp_path)
    fields = {"sample_type": sample_type, "gated": False, "radar_channels": 3}
    graph, _ = with_radar(request.getfixturevalue("platform"), **fields)
    block = add(graph, f"gpuradar_{name}", "block")
    assert errors(block) == ""
    made = generated(graph, block)
    signatures = (made.input_signature(), made.output_signature())
    for ports, signature in zip((block.sinks, block.sources), signatures, strict=True):
        drawn = [port.item_size for port in ports if port.domain == "stream"]
        assert drawn == [signature.sizeof_stream_item(i) for i in range(signature.min_streams())]
