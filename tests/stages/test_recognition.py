# SPDX-License-Identifier: GPL-3.0-or-later
"""Chips, a user's model of them, and the classes in every output."""

import csv
import json
import re
import runpy
import subprocess
import sys

import numpy as np
import pytest
from formats import with_changes
from gnuradio import gpuradar, gr
from harness import ROOT
from small_recording import described, run_program

EXAMPLE = ROOT / "examples/recognition"
perceptron = runpy.run_path(EXAMPLE / "onnx_file.py")["perceptron"]

ROWS, CELLS = 6, 5
WEAK, STRONG = '=1+2,"x"', "drone"
TARGETS = [  # at the map's first cell and last row, and in its middle
    {"range_m": 4, "range_rate_mps": -1090, "snr_db": 28},
    {"range_m": 800, "range_rate_mps": 400, "snr_db": 50},
]
SCENE = described(cfar={"pfa": 1e-5}, simulation={"cpis": 12, "targets": TARGETS})


def by_strength(path, shape=("plots", 1, ROWS, CELLS), classes=2):
    """A model whose second logit is a fifth of the centre's dB over 33."""
    pytest.importorskip("onnxruntime")
    weights = np.zeros((ROWS, CELLS, classes))
    weights[ROWS // 2, CELLS // 2, 1] = 0.2
    biases = -6.6 * (np.arange(classes) == 1)
    path.write_bytes(perceptron(shape, [(weights.reshape(-1, classes), biases)]))
    return {"model": str(path), "classes": [WEAK, STRONG]}


def written(folder, tables):
    """As a run's summary, which holds lists of tables as they are."""
    (folder / "radar.json").write_text(json.dumps({"description": tables}))
    return folder / "radar.json"


def run(folder, tables, *flags, name="out", **options):
    description = written(folder, tables)
    done = run_program(description, *flags, out=folder / name, **options)
    assert done.status == 0
    return done.folder


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))


def cut(maps, plot):
    """The chip around the one cell that has the plot's power."""
    ((row, cell),) = np.argwhere(np.isclose(maps, plot["power"], 1e-6, 0))
    rows = (row - ROWS // 2 + np.arange(ROWS)) % len(maps)
    cells = (cell - CELLS // 2 + np.arange(CELLS)).clip(0, maps.shape[1] - 1)
    return 10 * np.log10(maps[rows][:, cells] / plot["power"]) + plot["snr_db"]


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"radar": {"prf": [50e3, 60e3], "channels": 2}},
        {"mtd": {"method": "fir", "clutter_width_mps": 20}},
        {"radar": {"channels": 4}, "array": {"spacing": 0.05}},
        {"radar": {"mode": "fmcw"}, "waveform": {"duration": 12.8e-6, "bandwidth": 8e6}},
    ],
)
def test_chips_are_the_map_around_each_plot_in_the_plots_order(tmp_path, backend, changes):
    tables = with_changes(with_changes(SCENE, {"cfar": {"pfa": 1e-3}}), changes)
    out = run(tmp_path, tables, "--save-chips", f"{ROWS},{CELLS}", backend=backend)
    chips, results = np.load(out / "chips.npy"), gpuradar.process(tables, backend=backend)
    assert chips.dtype == np.float32 and chips.shape == (len(results.plots), 1, ROWS, CELLS)
    prfs = results.maps if isinstance(results.maps, list) else [results.maps]
    assert len(chips) >= 12
    for chip, plot in zip(chips, results.plots, strict=True):
        maps = prfs[plot["cpi"] % len(prfs)][plot["cpi"] // len(prfs), plot["channel"]]
        np.testing.assert_allclose(chip[0], cut(maps, plot), atol=1e-3)


def test_a_clutter_maps_plot_has_a_chip_of_that_detectors_map(tmp_path):
    still = {"range_m": 500, "snr_db": 40, "start_time": 0.009}
    changes = {
        "mti": {"pulses": 3},
        "clutter_map": {},
        "simulation": {"cpis": 30, "targets": [still]},
    }
    tables = with_changes(SCENE, changes | {"recognition": by_strength(tmp_path / "m.onnx")})
    out = run(tmp_path, tables, "--save-chips", "3,3", "--devices", "cpu,cpu")
    plots = gpuradar.process(tables, backend="cpu").plots
    assert np.count_nonzero(plots["detector"] == 1) > 0
    np.testing.assert_allclose(np.load(out / "chips.npy")[:, 0, 1, 1], plots["snr_db"], atol=1e-3)


def test_the_truth_names_each_chips_target(tmp_path):
    out = run(tmp_path, with_changes(SCENE, {"cfar": {"pfa": 1e-3}}), "--save-chips", "1,1")
    seen = set()
    for plot, true in zip(*map(rows_of, (out / "plots.csv", out / "chips_truth.csv")), strict=True):
        near = [n for n, t in enumerate(TARGETS) if abs(float(plot["range_m"]) - t["range_m"]) < 20]
        if float(plot["snr_db"]) > 20:
            assert (true["target"], true["is_body"]) == (str(near[0]), "1")
        seen.add(true["target"])
    assert seen == {"", "0", "1"}


@pytest.mark.parametrize("plots", ["plots", 1])
def test_each_plot_has_the_models_class_and_softmax(tmp_path, transport, plots):
    recognition = by_strength(tmp_path / "m.onnx", (plots, 1, ROWS, CELLS))
    plain = gpuradar.process(SCENE, backend=transport).plots
    found = gpuradar.process(SCENE | {"recognition": recognition}, backend=transport).plots
    assert found.dtype.names == (*plain.dtype.names, "class", "class_score")
    assert np.array_equal(found["range_m"], plain["range_m"])
    logits = 0.2 * (found["snr_db"] - 33)
    assert found["class"].tolist() == np.where(logits > 0, STRONG, WEAK).tolist()
    assert set(found["class"]) == {WEAK, STRONG}
    np.testing.assert_allclose(found["class_score"], 1 / (1 + np.exp(-abs(logits))), atol=1e-4)


def tracked(folder):
    targets = [
        {"range_m": 400, "range_rate_mps": -300, "snr_db": 30},
        {"range_m": 1000, "range_rate_mps": 400, "snr_db": 44},
    ]
    changes = {
        "radar": {"prf": [50e3, 60e3]},
        "simulation": {"cpis": 24, "targets": targets},
        "tracker": {"max_speed_mps": 500},
        "recognition": by_strength(folder / "m.onnx"),
    }
    return with_changes(SCENE, changes)


def test_targets_and_tracks_add_up_their_plots_evidence(tmp_path):
    results = gpuradar.process(tracked(tmp_path), backend="cpu")
    plots, targets, tracks = results.plots, results.targets, results.tracks
    assert len(targets) >= 22
    for target in targets:
        own = plots[
            (plots["cpi"] // 2 == target["look"]) & (abs(plots["range_m"] - target["range_m"]) < 30)
        ]
        odds = (0.2 * (own["snr_db"] - 33)).sum()
        assert target["class"] == (STRONG if odds > 0 else WEAK)
        assert target["class_score"] == pytest.approx(1 / (1 + np.exp(-abs(odds))), abs=1e-4)
    last = np.sort(tracks[tracks["look"] == tracks["look"].max()], order="north_m")
    assert last["class"].tolist() == [WEAK, STRONG]
    assert last["class_score"].min() > targets["class_score"].max()


def test_a_name_is_text_in_every_file_and_lanes_change_nothing(tmp_path):
    tables, flags = tracked(tmp_path), ("--json-lines", "--save-chips", "4,7")
    out = run(tmp_path, tables, *flags, picture=True)
    for name in ("plots", "targets", "tracks"):
        rows = rows_of(out / f"{name}.csv")
        assert list(rows[0])[-2:] == ["class", "class_score"]
        assert {row["class"] for row in rows} == {"'" + WEAK, STRONG}
        lines = [*map(json.loads, (out / f"{name}.jsonl").read_text().splitlines())]
        assert [each["class"] for each in lines] == [row["class"].lstrip("'") for row in rows]
    for split in ("cpi", "range"):
        lanes = run(tmp_path, tables, *flags, "--devices", "cpu,cpu", "--split", split, name=split)
        np.testing.assert_allclose(*(np.load(f / "chips.npy") for f in (lanes, out)), atol=0.01)
        for name in ("plots.csv", "targets.csv", "tracks.csv"):
            ours, theirs = ([row["class"] for row in rows_of(f / name)] for f in (lanes, out))
            assert ours == theirs


def test_a_cluster_writes_what_one_machine_does(tmp_path):
    pytest.importorskip("distributed")
    tables = tracked(tmp_path)
    pulses = []
    gpuradar.process(
        tables,
        backend="cpu",
        after={"framer": lambda x, cpis: pulses.extend(zip(cpis, x, strict=True))},
    )
    np.save(tmp_path / "cube.npy", np.concatenate([x for _, x in sorted(pulses)], axis=1))
    del tables["simulation"]
    tables["input"] = {"path": str(tmp_path / "cube.npy")}
    flags = ("--save-chips", "3,3", "--save-profiles")
    alone = run(tmp_path, tables, *flags)
    shared = run(
        tmp_path,
        tables,
        *flags,
        "--cluster",
        "local",
        "--chunk-cpis",
        "10",
        "--devices",
        "cpu",
        name="shared",
    )
    assert {row["class"] for row in rows_of(alone / "tracks.csv")} == {"'" + WEAK, STRONG}
    for name in ("plots.csv", "targets.csv", "tracks.csv"):
        assert (shared / name).read_text() == (alone / name).read_text()
    for name in ("chips.npy", "profiles_0.npy", "profiles_1.npy", "profiles_cpi_1.npy"):
        assert np.array_equal(np.load(shared / name), np.load(alone / name))


@pytest.mark.parametrize("shown", [1, 2, 3])
def test_the_plan_view_writes_classes_as_plain_text(tmp_path, qt, shown):
    from gnuradio.gpuradar.displays import plan_view

    tables = tracked(tmp_path)
    tables["recognition"]["classes"] = ["<b>bird", STRONG]
    radar, graph = gpuradar.Radar(tables), gr.top_block()
    chain = gpuradar.Chain(graph, radar, radar.source(backend="cpu"), [gpuradar.Lane("cpu")])
    chain.detections.into(graph, block=gpuradar.detection_sink(chain.detections.layout))
    streams = [chain.plots, chain.targets, chain.tracks][:shown]
    view = plan_view(chain.plots.layout, None, 10, "", 0.1, *(s.layout for s in streams[1:]))
    view.refresh()
    for port, stream in enumerate(streams):
        graph.connect(*stream.ports, (view, port))
    graph.run()
    view.refresh()
    labels = view.tracks.numbers if view.tracks else view.classes.items
    assert {label.toPlainText().split()[-1] for label in labels} == {"<b>bird", STRONG}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"shape": ("n", ROWS * CELLS)}, r"must take one input, of float32 \[plots, 1, Doppler"),
        ({"shape": ("n", 2, 3, 5)}, r"takes tensor\(float\) \['n', 2, 3, 5\]"),
        ({"shape": (8, 1, ROWS, CELLS)}, "for any number of plots"),
        ({"shape": ("n", 1, "rows", CELLS)}, "state the last two sizes"),
        ({"classes": 3}, "gives 3 logits for each plot, but classes has 2 names"),
    ],
)
def test_a_model_that_does_not_fit_is_refused_at_the_start(tmp_path, options, words):
    with pytest.raises(gpuradar.InputError, match=r"^\[recognition\] model .*m.onnx: .*" + words):
        gpuradar.Radar(SCENE | {"recognition": by_strength(tmp_path / "m.onnx", **options)})


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"model": __file__}, "isn't an ONNX model"),
        ({"model": "absent.onnx"}, "can't be read"),
        ({"classes": ["bird", "bird"]}, '"bird" twice'),
        ({"classes": ["bird", "a\nb"]}, r"classes\[1\]"),
        ({"classes": ["bird", "x" * 65]}, "from 1 to 64"),
    ],
)
def test_a_bad_file_or_name_is_refused(tmp_path, changes, words):
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.Radar(SCENE | {"recognition": by_strength(tmp_path / "m.onnx") | changes})


def test_without_onnx_runtime_the_refusal_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(gpuradar.InputError, match="install onnxruntime"):
        gpuradar.Radar(SCENE | {"recognition": {"model": __file__, "classes": ["a", "b"]}})


@pytest.mark.parametrize("size", ["15", "0,5", "15,2000", "a,b", "1,2,3"])
def test_a_bad_chip_size_is_refused(tmp_path, capsys, size):
    done = run_program(written(tmp_path, SCENE), "--save-chips", size)
    assert done.status == 2 and "such as 15,5" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (lambda chips: np.zeros((len(chips), 3)), "a logit for each plot and class"),
        (lambda chips: np.full((len(chips), 2), np.nan), "a NaN or an infinity"),
        (lambda chips: chips.absent, "AttributeError"),
    ],
)
def test_a_function_that_fails_as_a_model_is_a_fault(model, words):
    radar, graph = gpuradar.Radar(SCENE), gr.top_block()
    chain = gpuradar.Chain(graph, radar, radar.source(backend="cpu"), [gpuradar.Lane("cpu")])
    cutter = gpuradar.chip_cutter([chain.plots.layout, chain.maps.layout], 3, 3, backend="cpu")
    chips = chain.plots.into(graph, chain.maps, block=cutter)
    plots = chips.into(graph, block=gpuradar.plot_classifier(chips.layout, model, ["a", "b"]))
    plots.into(graph, block=gpuradar.plot_sink(plots.layout))
    graph.run()
    (fault,) = gpuradar.take_faults()
    assert words in fault


def test_the_example_learns_the_classes_at_a_small_size(tmp_path):
    pytest.importorskip("onnxruntime")
    flags = ["--scenes", "16", "--test-scenes", "6", "--steps", "600"]
    command = [sys.executable, EXAMPLE / "train.py", tmp_path, *flags]
    done = subprocess.run(command, capture_output=True, text=True, timeout=280)
    assert done.returncode == 0, done.stderr
    percent, plots = re.search(r"Right in (.*)% of (\d+)", done.stdout).groups()
    assert float(percent) >= 90 and int(plots) > 300
