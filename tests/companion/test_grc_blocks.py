# SPDX-License-Identifier: GPL-3.0-or-later
"""The block definitions, in GRC's own model of a flowgraph."""

import runpy
from types import SimpleNamespace

import numpy as np
import pytest
from drawn import cpis_of
from gnuradio import gpuradar
from gnuradio.gpuradar import companion
from grc_editor import add, edit, errors, generated, with_radar
from harness import ROOT

pytest.importorskip("gnuradio.grc.core.platform")
yaml = pytest.importorskip("yaml")

FOLDER = ROOT / "grc"
DEFINED = sorted(path.name.removesuffix(".block.yml") for path in FOLDER.glob("*.block.yml"))
BRANCHES = "Set-up Sources Stages Detection Tracking Displays Outputs Radio Network"
FULL_RADAR = {
    "radar_pulses_per_cpi": 16,
    "radar_samples_per_pulse": 300,
    "radar_channels": 4,
    "source": "simulation",
    "use_ddc": True,
    "ddc_decimation": 1,
    "use_beamformer": True,
    "beamformer_angles_deg": [-10, 10],
    "use_mti": True,
    "use_clutter_map": True,
}
MONOPULSE = {"use_beamformer": False, "radar_channels": 3, "use_monopulse": True}
ARRAY = {
    "use_beamformer": False,
    "use_clutter_map": False,
    "use_array": True,
    "array_spacing": 0.05,
}
TRIANGLE = ARRAY | {"source": "stream", "radar_mode": "fmcw", "waveform_sweep": "triangle"}
TRACKING = {"use_targets": True, "targets_max_speed_mps": 300, "use_tracker": True}
PRFS = TRACKING | {"radar_prf": [5000, 6000], "radar_samples_per_pulse": [300, 1500]}
MVDR = {"beamformer_method": "mvdr"}
STAP = {"beamformer_method": "stap", "use_clutter_map": False}
# Each block, with what it needs of the Radar, and its own parameters.
CASES = [
    *((name, {}, {}) for name in ("simulator", "pulse_framer", "stream_ddc", "beamformer")),
    *((name, {}, {}) for name in ("pulse_compression", "mti", "mtd", "cfar", "clutter_map")),
    *((name, {}, {}) for name in ("report_joiner", "plot_extractor", "cpi_merger", "map_probe")),
    *((name, {}, {}) for name in ("detection_sink", "plot_sink", "map_sink")),
    *((name, {}, {}) for name in ("json_sink", "asterix_sink")),
    *((name, {}, {}) for name in ("range_doppler", "range_cut", "plan_view", "status_line")),
    ("blanker", {"more": {"blanker": {}}}, {}),
    ("integration", {"use_clutter_map": False, "more": {"integration": {"cpis": 4}}}, {}),
    ("source", {}, {}),
    ("spectrogram", {}, {}),
    ("spectrogram", TRACKING, {"follows": "track"}),
    ("receiver", {}, {"maps": "profiles"}),
    ("ddc", {"sample_type": "complex_int16"}, {}),
    *((name, {"radar_mode": "fmcw"}, {}) for name in ("range_fft", "beamformer", "mti", "mtd")),
    ("mtd", {}, {"role": "slow_mtd"}),
    ("mtd_fir", {"mtd_method": "fir"}, {"role": "mtd_after_mti"}),
    ("cfar", {}, {"mask": True, "threshold": True}),
    ("cfar", {}, {"threshold": True}),
    *((name, TRIANGLE, {}) for name in ("turn_splitter", "range_fft", "power_sum", "plan_view")),
    ("angle_finder", ARRAY, {"receivers": [[0.05 * n, 0] for n in range(4)]}),
    ("receiver", ARRAY, {"maps": "thresholds"}),
    ("monopulse", MONOPULSE, {}),
    ("repeat_source", {}, {"data": "numpy.zeros((1, 4, 16, 300), 'complex64')"}),
    ("range_merger", {}, {}),
    *((name, MVDR, {}) for name in ("adaptive_weights", "beam_mixer", "beam_angles")),
    ("adaptive_weights", STAP, {}),
    *(
        (name, PRFS, {})
        for name in ("target_former", "target_tracker", "target_sink", "track_sink")
    ),
    *(("receiver", PRFS, {"maps": maps}) for maps in ("none", "thresholds")),
    ("plan_view", PRFS, {"shown": "tracks"}),
    *((name, TRACKING, {"stream": "tracks"}) for name in ("json_sink", "asterix_sink")),
    ("receiver", MONOPULSE, {"maps": "thresholds", "devices": ["cpu"] * 3, "split": "range"}),
]


@pytest.mark.parametrize("name", DEFINED)
def test_a_definition_loads_in_the_tree_with_its_documentation_and_port_labels(platform, name):
    from gnuradio.grc.core.schema_checker import BLOCK_SCHEME, Validator

    checker = Validator(BLOCK_SCHEME)
    defined = yaml.safe_load((FOLDER / f"{name}.block.yml").read_text())
    assert checker.run(defined), checker.messages
    assert platform.blocks[name].category in [["GPU Radar", branch] for branch in BRANCHES.split()]
    for port in defined.get("inputs", []) + defined.get("outputs", []):
        assert port["label"] not in ("", "in", "out")
    assert len(platform.blocks[name].documentation[""]) > 80


def test_every_bound_block_has_a_definition():
    classes = {name: kind for name, kind in vars(gpuradar).items() if isinstance(kind, type)}
    bound = {name for name, kind in classes.items() if issubclass(kind, gpuradar.radar_block)}
    assert {f"gpuradar_{name}" for name in bound - {"radar_block"}} - set(DEFINED) == set()


@pytest.mark.parametrize("settings", ["radar", "own"])
@pytest.mark.parametrize(("name", "fields", "parameters"), CASES, ids=[c[0] for c in CASES])
def test_the_ports_drawn_are_those_of_the_block_that_is_made(
    platform, qt, tmp_path, monkeypatch, name, fields, parameters, settings
):
    monkeypatch.chdir(tmp_path)
    graph, radar = with_radar(platform, **FULL_RADAR | fields)
    block = add(graph, f"gpuradar_{name}", "block", **parameters)
    if "settings" in block.params:
        edit(graph, block, settings=settings)
    if "face" in block.params and settings == "radar":
        assert block.params["face"].name.endswith("Settings")
    assert errors(radar) + errors(block) == ""
    made = generated(graph, block)
    sides = (
        (block.active_sinks, made.input_signature()),
        (block.active_sources, made.output_signature()),
    )
    for ports, signature in sides:
        drawn = {int(port.key): port.item_size for port in ports if port.domain == "stream"}
        assert drawn == {i: signature.sizeof_stream_item(i) for i in range(signature.max_streams())}


def test_hand_made_values_need_no_radar(platform):
    graph = platform.make_flow_graph()
    add(graph, "gpuradar_layout", "pulses", samples_per_pulse=100, channels=2)
    add(graph, "gpuradar_waveform", "code", kind="barker", duration=1.3e-6)
    given = {"settings": "own", "layout": "pulses", "waveform": "code"}
    block = add(graph, "gpuradar_pulse_compression", "block", **given)
    assert errors(block) == ""
    assert [port.vlen for port in block.sources] == [88, 88]
    assert generated(graph, block).output_layout().cells == 88


@pytest.mark.parametrize("settings", ["radar", "own"])
def test_a_recordings_ports_fit_the_receiver(platform, tmp_path, monkeypatch, settings):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path.parent))
    path = companion.sample_recording()
    timing = {"radar_prf": 1000, "radar_samples_per_pulse": 256, "waveform_bandwidth": 1e6}
    unknown = {"radar_sample_rate": None, "radar_carrier_frequency": None}
    graph, _ = with_radar(platform, source="input", input_path=path, **timing, **unknown)
    source = add(graph, "gpuradar_file_source", "source", settings=settings, path=path)
    assert graph.connect(source.sources[0], add(graph, "gpuradar_receiver", "rx").sinks[0])
    edit(graph, source)
    assert errors(source) == "" and all(edge.is_valid() for edge in graph.connections)
    assert generated(graph, source).output_signature().sizeof_stream_item(0) == 4


def test_sliders_reach_blocks_set_by_hand_and_a_radar_from_a_file(platform, tmp_path):
    graph, _ = with_radar(platform, described_by="file", file="companion.DEMO", pfa="pfa")
    graph.grc_file_path = str(tmp_path / "sliders.grc")
    edit(graph, graph.options_block, id="sliders", generate_options="no_gui")
    add(graph, "variable", "pfa", value=1e-6)
    add(graph, "variable", "duration", value=8e-6)
    add(graph, "gpuradar_waveform", "chirp", duration="duration")
    add(graph, "gpuradar_pulse_compression", "compression", settings="own", waveform="chirp")
    add(graph, "gpuradar_cfar", "by_hand", settings="own", pfa="pfa")
    add(graph, "gpuradar_cfar", "from_radar")
    writer = platform.Generator(graph, str(tmp_path))
    writer.write()
    running = runpy.run_path(writer.file_path)["sliders"]()

    before = running.by_hand.multiplier(0, 100)
    running.set_pfa(1e-3)
    assert running.by_hand.multiplier(0, 100) == running.from_radar.multiplier(0, 100) < before
    running.set_duration(4e-6)
    running.set_duration(-1)
    assert len(running.compression.output_layout().range.replica) == 40


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"radar_samples_per_pulse": 3000}, "samples_per_pulse is 3000, but must be at most"),
        ({"waveform_kind": "frank"}, "chips is 13"),
        ({"cfar_pfa": 1e-20}, "pfa is 1e-20"),
        ({"more": {"cfar": {"capacty": 5}}}, "capacity"),
        ({"described_by": "file", "file": "absent.toml"}, "absent.toml: can't be read"),
    ],
)
def test_the_radar_shows_why_a_value_is_refused(platform, fields, message):
    assert message in errors(with_radar(platform, **fields)[1])


@pytest.mark.parametrize(
    ("name", "parameters", "message"),
    [
        ("cfar", {"settings": "own", "train_doppler": 500}, "train_doppler is 500"),
        ("ddc", {}, "the Radar has no [ddc]"),
        ("track_sink", {}, "the Radar has no [tracker]"),
        ("range_fft", {}, "use the Pulse Compression block"),
        ("plot_sink", {"settings": "own", "layout": "radar.pulses"}, "must be of plots"),
        ("receiver", {"devices": ["gpu"]}, "CUDA device numbers"),
        ("receiver", {"radar": 5}, "must be the ID of a Radar block"),
    ],
)
def test_a_block_shows_why_a_value_is_refused(platform, name, parameters, message):
    graph, _ = with_radar(platform)
    assert message in errors(add(graph, f"gpuradar_{name}", "block", **parameters))


def test_a_slip_in_the_radar_deletes_no_connection(platform):
    graph, radar = with_radar(platform, **FULL_RADAR)
    source, receiver = (add(graph, f"gpuradar_{n}", n) for n in ("simulator", "receiver"))
    for ends in zip(source.sources, receiver.sinks, strict=True):
        graph.connect(*ends)
    edit(graph, radar, radar_prf=-1)
    assert errors(radar) and errors(receiver)
    edit(graph, radar, radar_prf=5000)
    assert len(graph.connections) == 4
    assert errors(radar) + errors(receiver) == ""


def test_the_status_line_finds_the_radars_blankers(platform, qt):
    graph, _ = with_radar(platform, more={"blanker": {}})
    block = add(graph, "gpuradar_status_line", "block")
    assert errors(block) == ""
    blankers = generated(graph, block)._blankers
    (radar,) = blankers.__defaults__
    made = radar.blanker(radar.input_of("blanker"), backend="cpu")
    assert blankers() == [made]


def test_a_slider_moves_a_jammer(platform):
    scene = {"jammers": [{"jnr_db": -100}, {}], "receiver": "array", "cpis": 1}
    sizes = {"radar_channels": 2, "radar_pulses_per_cpi": 16, "radar_samples_per_pulse": 300}
    graph, _ = with_radar(platform, source="simulation", more={"simulation": scene}, **sizes)
    add(graph, "variable", "bearing", value="20")
    fields = {"jammer": 1, "jammer_azimuth_deg": "bearing", "paced": False, "backend": "cpu"}
    block = add(graph, "gpuradar_simulator", "block", **fields)
    assert errors(block) == ""

    def azimuth_deg(source):
        return np.degrees(np.arcsin(np.angle(np.vdot(*cpis_of(source)[0])) / np.pi))

    assert azimuth_deg(generated(graph, block)) == pytest.approx(20, abs=0.1)
    flowgraph = SimpleNamespace(block=generated(graph, block))
    (callback,) = [each for each in block.get_callbacks() if "bearing" in each]
    exec(callback, {"self": flowgraph, "companion": companion, "bearing": -35})
    assert azimuth_deg(flowgraph.block) == pytest.approx(-35, abs=0.1)


def test_editing_needs_no_gpu(platform):
    graph, _ = with_radar(platform)
    stage = add(graph, "gpuradar_mtd", "mtd", settings="own", backend="cuda", device=7)
    receiver = add(graph, "gpuradar_receiver", "receiver", backend="cuda", devices=[6, 7])
    assert errors(stage) + errors(receiver) == ""


def test_the_status_line_counts_no_drops_before_the_radars_start_cpi(platform, qt, tmp_path):
    np.save(tmp_path / "cube.npy", np.zeros((4 * 16, 300), np.complex64))
    recording = {"input": {"path": str(tmp_path / "cube.npy"), "start_cpi": 2}}
    sizes = {"radar_pulses_per_cpi": 16, "radar_samples_per_pulse": 300}
    graph, _ = with_radar(platform, more=recording, **sizes)
    status = generated(graph, add(graph, "gpuradar_status_line", "block"))
    assert status._first_cpi == 2
