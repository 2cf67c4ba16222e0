# SPDX-License-Identifier: GPL-3.0-or-later
"""Targets and tracks through the whole program: its files, its splits and its gaps."""

import json
import re
import shutil
from dataclasses import replace

import asterix
import numpy as np
import pmt
import pytest
from formats import table, write_sigmf_pair, write_toml
from gnuradio import blocks, gpuradar, gr
from gnuradio.gpuradar.reports import ENDS_LOOK
from gnuradio.gpuradar.tracking.main import main as track
from harness import ROOT, program
from prf_scene import LIGHT, Flier, PrfRadar, folded
from small_recording import run_program

RADAR = PrfRadar((2000, 2200, 2450), pulses=8, samples=(100, 100, 90), rpm=100, beam_deg=9)
FLIERS = [Flier(9000, -280, 28, 40), Flier(4000, 160, 28, 200), Flier(6500, 75, 28, 359.5)]
TURN_S, TURN_CPIS = 0.6, 165
SITE = {"latitude_deg": 60.5, "longitude_deg": -179.99, "start_time": "2025-06-01T12:00:00Z"}
SECTIONS = {"targets": {"max_speed_mps": 300}, "tracker": {}, "antenna": SITE}


def recorded(folder, cpis, kept=None, radar=RADAR):
    """The description of a SigMF recording, which lacks the CPIs that aren't `kept`."""
    rows = [x.ravel() for x in radar.cpis(FLIERS, cpis)]
    kept, starts = kept or range(cpis), np.cumsum([0, *map(len, rows)]).tolist()
    stored, captures = 0, []
    for before, cpi in zip([-2, *kept], kept, strict=False):
        if cpi != before + 1:
            captures.append({"sample_start": stored, "global_index": starts[cpi]})
        stored += len(rows[cpi])
    data = np.concatenate([rows[cpi] for cpi in kept]).tobytes()
    meta = write_sigmf_pair(folder / "radar", data, captures, {})
    return write_toml(folder / "radar.toml", radar.tables(input={"path": meta.name}, **SECTIONS))


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    description = recorded(tmp_path_factory.mktemp("whole"), 6 * TURN_CPIS + 20)
    done = run_program(description, "--asterix", "--json-lines", "--sic", 7, picture=True)
    assert done.status == 0
    return description, done


def check_tracks(tracks, look, metres=60):
    """One for each flier at that look's end. Returns their numbers."""
    rows, numbers = tracks[tracks["look"] == look], []
    assert len(rows) == len(FLIERS)
    for flier in FLIERS:
        way = np.exp(1j * np.radians(flier.azimuth_deg))
        off = abs(rows["north_m"] + 1j * rows["east_m"] - flier.at(rows["time_s"]) * way)
        own = rows[off.argmin()]
        assert off.min() < metres
        assert ((own["north_mps"] + 1j * own["east_mps"]) / way).real == pytest.approx(
            flier.rate_mps, abs=8
        )
        numbers.append(own["track"])
    return numbers


def test_a_run_writes_targets_and_tracks(whole):
    _, done = whole
    headings = [
        (done.folder / f"{n}.csv").read_text().split("\n")[0] for n in ("targets", "tracks")
    ]
    assert headings[0].startswith(
        "look,time_s,range_m,range_rate_mps,azimuth_deg,elevation_deg,snr_db,plots"
    )
    assert headings[1].startswith("look,time_s,track,east_m,north_m,east_mps,north_mps")
    targets, tracks = done.table("targets.csv"), done.table("tracks.csv")
    assert check_tracks(tracks, 5) == check_tracks(tracks, 3)
    np.testing.assert_allclose(tracks["time_s"], (tracks["look"] + 1) * TURN_S)
    np.testing.assert_array_equal(targets["look"], (targets["time_s"] // TURN_S).clip(0))
    assert (done.summary["targets"], done.summary["tracks"]) == (len(targets), 3)
    assert sorted(path.name for path in done.folder.iterdir()) == done.summary["files"]
    assert (done.folder / "tracks.png").read_bytes().startswith(b"\x89PNG")


def test_the_tracker_alone_gives_the_same_tracks(whole, tmp_path):
    description, done = whole
    flags = [description, "--input", done.folder / "targets.csv", "--out", tmp_path, "--no-picture"]
    assert track(list(map(str, flags))) == 0
    alone, within = table(tmp_path / "tracks.csv"), done.table("tracks.csv")
    assert len(alone) == len(within)
    for column in within.dtype.names:
        np.testing.assert_allclose(alone[column], within[column], atol=0.05)


@pytest.mark.parametrize(
    "flags",
    [
        ("--devices", "cpu,cpu,cpu"),
        ("--devices", "cpu,cpu", "--split", "range"),
        ("--cluster", "local", "--chunk-cpis", 166),
    ],
    ids=["cpi", "range", "cluster"],
)
def test_any_split_gives_the_same_targets_and_tracks(whole, tmp_path, flags):
    description, done = whole
    if "--cluster" in flags:
        pytest.importorskip("distributed")
    options = ("--out", tmp_path, "--backend", "cpu", "--asterix", "--json-lines", "--sic", 7)
    ran = program("radar_flowgraph.py", description, *options, *flags)
    assert ran.returncode == 0, ran.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == done.summary["files"]
    for name in ("targets", "tracks"):
        split, one = table(tmp_path / f"{name}.csv"), done.table(f"{name}.csv")
        for column in one.dtype.names:
            np.testing.assert_allclose(split[column], one[column], atol=0.01 * ("range" in flags))
        for kind in ("ast", "jsonl") * ("range" not in flags):
            assert (tmp_path / f"{name}.{kind}").read_bytes() == (
                done.folder / f"{name}.{kind}"
            ).read_bytes()


def test_json_lines_have_the_files_columns(whole):
    _, done = whole
    for name in ("targets", "tracks"):
        rows = [json.loads(line) for line in (done.folder / f"{name}.jsonl").open()]
        csv = done.table(f"{name}.csv")
        for column in csv.dtype.names:
            np.testing.assert_array_equal(
                np.array([row[column] for row in rows], float), csv[column]
            )
        assert rows[-1]["utc"] == f"2025-06-01T12:00:{rows[-1]['time_s']:09.6f}Z"


def test_tshark_decodes_the_targets_and_the_antennas_turns(whole, tmp_path):
    _, done = whole
    path, targets = shutil.copy(done.folder / "targets.ast", tmp_path), done.table("targets.csv")
    names = ["010_SIC", "140_VALUE", "040_RHO", "040_THETA", "120_CAL_CAL", "120_CAL_D"]
    sic, time, miles, azimuth, rate, doubtful = asterix.decoded(
        tmp_path / path, "048", names
    ).values()
    assert set(sic) == {7}
    np.testing.assert_allclose(time, 43200 + targets["time_s"], rtol=0, atol=1 / 255)
    np.testing.assert_allclose(miles * 1852, targets["range_m"], atol=3.7)
    np.testing.assert_allclose(azimuth, targets["azimuth_deg"], atol=0.003)
    np.testing.assert_allclose(rate, targets["range_rate_mps"], atol=0.51)
    np.testing.assert_array_equal(doubtful, 1 - targets["unfolded"])

    names = ["000_VALUE", "030_VALUE", "020_VALUE", "041_VALUE"]
    kind, time, sector, period = asterix.decoded(tmp_path / path, "034", names).values()
    np.testing.assert_allclose(time[kind == 1], 43200 + TURN_S * np.arange(7), rtol=0, atol=1 / 255)
    np.testing.assert_allclose(period, TURN_S, atol=1 / 255)
    crossings = np.arange(len(sector))
    assert len(sector) > 6 * 32
    np.testing.assert_array_equal(sector, crossings % 32 * 11.25)
    np.testing.assert_allclose(
        time[kind == 2], 43200 + crossings * TURN_S / 32, rtol=0, atol=1 / 255
    )


def test_tshark_decodes_the_tracks(whole, tmp_path):
    _, done = whole
    path, tracks = shutil.copy(done.folder / "tracks.ast", tmp_path), done.table("tracks.csv")
    steps = {
        "040_VALUE": (tracks["track"], 0),
        "070_VALUE": (43200 + tracks["time_s"], 1 / 128),
        "100_X": (tracks["east_m"], 0.5),
        "100_Y": (tracks["north_m"], 0.5),
        "185_VX": (tracks["east_mps"], 0.25),
        "185_VY": (tracks["north_mps"], 0.25),
        "080_CST": (tracks["misses"] > 0, 0),
        "080_CNF": (0, 0),  # confirmed
        "080_MON": (1, 0),
    }
    seen = asterix.decoded(tmp_path / path, "062", [*steps, "080_TSB", "105_LAT", "105_LON"])
    for name, (value, step) in steps.items():
        np.testing.assert_allclose(seen[name], value, rtol=0, atol=step / 2 + 1e-4, err_msg=name)
    assert tracks["track"][seen["080_TSB"] == 1].tolist() == [1, 2, 3]
    # WGS 84's degrees at 60.5° north, from the usual series, and the parallels' curve.
    north = (seen["105_LAT"] - 60.5) * 111420.7 + tracks["east_m"] ** 2 * np.tan(
        np.radians(60.5)
    ) / 12.79e6
    east = folded(seen["105_LON"] + 179.99, 360) * 111602.5 * np.cos(np.radians(seen["105_LAT"]))
    np.testing.assert_allclose([east, north], [tracks["east_m"], tracks["north_m"]], atol=1.5)
    assert seen["105_LON"].max() > 179


def test_gaps_and_nans_lose_no_track(tmp_path):
    lost = {*range(4 * TURN_CPIS + 50, 9 * TURN_CPIS), *range(10 * TURN_CPIS, 11 * TURN_CPIS, 7)}
    cpis = 12 * TURN_CPIS + 20
    description = recorded(tmp_path, cpis, [cpi for cpi in range(cpis) if cpi not in lost])
    np.memmap(tmp_path / "radar.sigmf-data", np.complex64, "r+")[-200_000::9000] = np.nan
    done = run_program(description)
    tracks = done.table("tracks.csv")
    assert check_tracks(tracks, 11) == check_tracks(tracks, 3)
    assert done.summary["tracks"] == 3 and done.summary["cpis_not_finite"] > 20


def flowgraph(description):
    radar, graph = gpuradar.Radar(description), gr.top_block()
    source = radar.source()
    chain = gpuradar.Chain(graph, radar, source, [gpuradar.Lane("cpu")])
    chain.detections.into(graph, block=gpuradar.detection_sink(chain.detections.layout))
    sinks = (
        gpuradar.target_sink(chain.targets.layout, keep=-1),
        gpuradar.track_sink(chain.tracks.layout, keep=-1),
    )
    for stream, sink in zip((chain.targets, chain.tracks), sinks, strict=True):
        stream.into(graph, block=sink)
    return graph, *sinks


def test_a_target_is_sent_once_the_beam_has_left_it(whole):
    graph, targets, _ = flowgraph(whole[0])
    graph.run()
    kept = targets.take()
    sent = np.repeat(kept.headers["time_s"], kept.headers["stored"].astype(int))
    assert ((sent - kept.records["time_s"]) * 360 / TURN_S < 2 * RADAR.beam_deg).all()
    assert np.count_nonzero(kept.headers["status"] & ENDS_LOOK) == 7


def test_pdus_have_the_columns(whole):
    graph, *sinks = flowgraph(whole[0])
    stores = [blocks.message_debug() for _ in sinks]
    for sink, store in zip(sinks, stores, strict=True):
        graph.msg_connect(sink, "pdus", store, "store")
    graph.run()
    for sink, store in zip(sinks, stores, strict=True):
        pdus = [pmt.to_python(pmt.car(store.get_message(i))) for i in range(store.num_messages())]
        records = sink.take().records
        for column in records.dtype.names:
            np.testing.assert_array_equal(
                np.concatenate([pdu[column] for pdu in pdus]), records[column]
            )


def test_a_second_run_of_the_same_samples_has_new_track_numbers(whole):
    graph, _, tracks = flowgraph(whole[0])
    numbers = []
    for _ in range(2):
        graph.run()
        numbers.append(sorted(check_tracks(tracks.take().records, 5)))
    assert numbers == [[1, 2, 3], [4, 5, 6]]


def test_an_echo_all_round_the_radar_isnt_held_for_ever():
    radar = replace(RADAR, samples=100, beam_deg=0)
    tables = radar.tables(antenna={"beamwidth_deg": 4}, targets={"max_speed_mps": 300})
    targets = gpuradar.process(tables, radar.gated(FLIERS[:1], 2 * TURN_CPIS)[0]).targets
    assert targets["plots"].sum() == 2 * TURN_CPIS and targets["plots"].max() < TURN_CPIS / 3


@pytest.mark.parametrize("angles", ["beamformer", "array", None])
def test_a_staring_radar_follows_a_crossing_flight(angles):
    radar = PrfRadar((4000,), pulses=64, elements=8 if angles else 1)
    flight = {"east_m": -900, "north_m": 6000, "east_mps": 200 * bool(angles), "north_mps": -60}
    keys = {"spacing": LIGHT / radar.carrier / 2}
    keys |= {"angles_deg": [-30, -20, -10, 0, 10, 20]} if angles == "beamformer" else {}
    simulation = {"cpis": 150, "targets": [flight | {"snr_db": 25}]}
    tables = radar.tables(simulation=simulation, tracker={}, **{angles: keys} if angles else {})
    found = gpuradar.process(tables, backend="cpu")
    assert set(found.tracks["track"]) == {1} and len(found.tracks) > 140
    last = found.tracks[-1]
    east, north = -900 + flight["east_mps"] * last["time_s"], 6000 - 60 * last["time_s"]
    true = (east, north) if angles else (0, np.hypot(east, north))
    np.testing.assert_allclose([last["east_m"], last["north_m"]], true, atol=30)
    assert last["east_mps"] == pytest.approx(flight["east_mps"], abs=30)


@pytest.mark.parametrize("bound", [{}, {"max_speed_mps": 4}])
def test_a_point_clouds_walker_is_one_track(bound):
    radar = {"mode": "fmcw", "sample_rate": 2e6, "carrier_frequency": 60e9, "prf": 4000}
    radar |= {"pulses_per_cpi": 32, "samples_per_pulse": 128, "channels": 8, "frame_period": 0.1}
    parts = [
        {"east_m": -2 + east, "north_m": 4 + north, "east_mps": 1, "north_mps": 0.5, "snr_db": snr}
        for east, north, snr in ((0, 0, 30), (0.2, 0.3, 26), (-0.1, -0.3, 26))
    ]
    tables = {
        "radar": radar,
        "waveform": {"duration": 64e-6, "bandwidth": 2e9},
        "array": {"spacing": 0.0025},
        "targets": {"size_m": 0.8},
        "tracker": bound,
        "simulation": {"cpis": 40, "targets": parts},
    }
    found = gpuradar.process(tables, backend="cpu")
    assert len(found.plots) > 2.5 * 40 and set(found.tracks["track"]) == {1}
    assert found.targets["unfolded"].all() == bool(bound)
    last = found.tracks[-1]
    state = [last[name] for name in ("time_s", "east_m", "north_m", "east_mps", "north_mps")]
    np.testing.assert_allclose(state, [4, 2, 6, 1, 0.5], atol=0.25)


def test_a_car_whose_speed_folds_is_tracked_by_default():
    radar = {"mode": "fmcw", "sample_rate": 5e6, "carrier_frequency": 77e9, "prf": 15000}
    radar |= {"pulses_per_cpi": 64, "samples_per_pulse": 256, "channels": 8, "frame_period": 0.05}
    car = {"east_m": 3, "north_m": 80, "north_mps": -18, "snr_db": 30}  # it folds at 14.6 m/s
    tables = {
        "radar": radar,
        "waveform": {"duration": 51.2e-6, "bandwidth": 300e6},
        "array": {"spacing": 0.00195},
        "tracker": {},
        "simulation": {"cpis": 40, "targets": [car]},
    }
    found = gpuradar.process(tables, backend="cpu")
    assert not found.targets["unfolded"].any() and set(found.tracks["track"]) == {1}
    assert found.tracks[-1]["north_mps"] == pytest.approx(-18, abs=1)


def checked(folder, capfd, prfs, **targets):
    radar = PrfRadar(prfs, pulses=32, samples=100, rate=2e6, carrier=1e10, chirp=4)
    tables = radar.tables(targets=targets)
    assert run_program(write_toml(folder / "radar.toml", tables), "--check").status == 0
    return capfd.readouterr()


def test_check_gives_the_blind_zones_and_warns_of_ghosts(tmp_path, capfd):
    bounds = {"max_range_m": 100e3, "max_speed_mps": 600}
    good = checked(tmp_path, capfd, 1e6 / np.array([51, 57, 63, 66, 73, 83, 89, 97]), **bounds)
    assert "ghosts a look" in good.out and not good.err
    bad = checked(tmp_path, capfd, (10_000, 12_500, 50_000 / 3), **bounds)
    assert "these PRFs make ghosts" in bad.err
    # Windows end at 7,195 m, and the second PRF's begins again at 11,992 m.
    both = checked(tmp_path, capfd, (10_000, 12_500), max_range_m=16e3, max_speed_mps=800)
    first, last = re.search(r"Blind ranges +(\d+) to (\d+) m", both.out).groups()
    assert (int(first), int(last)) == (pytest.approx(7195, abs=2), pytest.approx(14990, abs=2))
    assert "Blind speeds          0 to 6, 145 to 155, 182 to 193, " in both.out


@pytest.mark.slow
def test_the_airport_example_tracks_its_six_aircraft(tmp_path, capfd):
    done = run_program(ROOT / "examples/airport.toml", out=tmp_path)
    assert "warning" not in capfd.readouterr().err
    tracks, truth = done.table("tracks.csv"), done.table("truth.csv")
    last = tracks[tracks["look"] == 11]
    assert len(last) == done.summary["tracks"] == 6
    for true in truth[truth["cpi"] == truth["cpi"].max()]:
        assert (
            np.hypot(last["east_m"] - true["east_m"], last["north_m"] - true["north_m"]).min() < 300
        )
