# SPDX-License-Identifier: GPL-3.0-or-later
"""CPIs that take several PRFs in turn."""

import json
from dataclasses import replace

import mock_radar
import numpy as np
import pytest
from formats import table, write_toml
from gnuradio import gpuradar
from harness import program
from prf_scene import LIGHT, Flier, PrfRadar, folded

RADAR = PrfRadar((4000, 5000, 6250))
RAGGED = replace(RADAR, samples=(200, 160, 128))
FLIER = Flier(9000, -170, 35)
CPIS = 8


def check_plots(plots, radar, cpis=range(CPIS)):
    assert plots["cpi"].tolist() == list(cpis)
    times = radar.times(max(cpis) + 1)[0][list(cpis), 0]
    prfs = np.take(radar.prfs, np.array(cpis) % len(radar.prfs))
    np.testing.assert_allclose(plots["time_s"], times, atol=1e-9)
    np.testing.assert_allclose(plots["mid_time_s"], times + radar.pulses / prfs / 2, atol=1e-9)
    doppler = -2 * FLIER.rate_mps * radar.carrier / LIGHT
    np.testing.assert_allclose(plots["doppler_hz"], folded(doppler, prfs), atol=30)
    np.testing.assert_allclose(plots["range_m"], FLIER.at(times), atol=30)


@pytest.mark.parametrize("radar", [RADAR, RAGGED])
def test_each_cpi_is_processed_at_its_own_prf(backend, radar):
    found = gpuradar.process(radar.tables(), radar.gated([FLIER], CPIS)[0], backend=backend)
    check_plots(found.plots, radar)
    assert [cpis.tolist() for cpis in found.maps_cpi] == [[0, 3, 6], [1, 4, 7], [2, 5]]
    assert [maps.shape[3] for maps in found.maps] == [radar.window(i) - 7 for i in range(3)]
    hertz = found.detections["doppler_bin"] * np.take(radar.prfs, found.detections["cpi"] % 3) / 16
    np.testing.assert_allclose(found.detections["doppler_hz"], hertz)
    assert found.summary["description"]["radar"]["prf"] == list(radar.prfs)


def test_a_continuous_stream_at_an_if_follows_periods_that_arent_whole(backend):
    radar = replace(RAGGED, prfs=(4100, 5130, 6290))
    x = radar.continuous([FLIER], CPIS)
    x = x * np.exp(2j * np.pi * 0.0437 * np.arange(len(x)))
    tables = radar.tables(input={"gated": False}, ddc={"if_frequency": 43.7e3, "decimation": 1})
    plots = gpuradar.process(tables, x.astype(np.complex64), backend=backend).plots
    check_plots(plots, radar)


@pytest.mark.parametrize("split", ["cpi", "range"])
@pytest.mark.parametrize("more", [{}, {"clutter_map": {}}])
def test_lanes_give_what_one_does(transport, split, more):
    tables, x = RAGGED.tables(**more), RAGGED.gated([FLIER], 20)[0]
    lanes = [0, 0] if transport == "cuda" else ["cpu", "cpu"]
    one = gpuradar.process(tables, x, backend=transport)
    two = gpuradar.process(tables, x, backend=transport, devices=lanes, split=split)
    assert len(one.plots) == 20
    for column in ("cpi", "range_m", "doppler_hz"):
        np.testing.assert_allclose(two.plots[column], one.plots[column], atol=0.01)
    assert two.summary["cpis"] == 20


def recorded(folder, radar, x, captures):
    x.astype(np.complex64).tofile(folder / "r.sigmf-data")
    meta = {"global": {"core:datatype": "cf32_le", "core:version": "1.0.0"}, "captures": captures}
    (folder / "r.sigmf-meta").write_text(json.dumps(meta | {"annotations": []}))
    return write_toml(folder / "radar.toml", radar.tables(input={"path": "r.sigmf-meta"}))


def run(description, *flags, name="out"):
    out = description.parent / name
    done = program("radar_flowgraph.py", description, "--out", out, "--backend", "cpu", *flags)
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr
    return out


@pytest.mark.parametrize("shown_by", ["core:global_index", "core:datetime"])
def test_the_cpis_after_a_gap_keep_their_prfs(tmp_path, shown_by):
    cpis = [x.ravel() for x in RAGGED.cpis([FLIER], 12)]
    kept = [0, 1, 2, 3, 8, 9, 10, 11]
    marks = [0, sum(map(len, cpis[:8]))]
    if shown_by == "core:datetime":
        marks = [f"2025-01-01T00:00:{s:09.6f}Z" for s in RAGGED.times(9)[0][[0, 8], 0]]
    starts = [0, sum(map(len, cpis[:4]))]
    captures = [{"core:sample_start": s, shown_by: m} for s, m in zip(starts, marks, strict=True)]
    out = run(recorded(tmp_path, RAGGED, np.concatenate([cpis[i] for i in kept]), captures))
    check_plots(table(out / "plots.csv"), RAGGED, kept)
    assert json.loads((out / "summary.json").read_text())["cpis_dropped"] == 4


def test_a_cluster_writes_the_same_files(tmp_path):
    pytest.importorskip("distributed")
    description = recorded(tmp_path, RAGGED, RAGGED.gated([FLIER], 20), [{"core:sample_start": 0}])
    here = run(description, "--save-maps")
    apart = run(description, "--save-maps", "--cluster", "local", "--chunk-cpis", "7", name="apart")
    assert (apart / "plots.csv").read_text() == (here / "plots.csv").read_text()
    for name in ("maps_2.npy", "maps_cpi_1.npy"):
        np.testing.assert_array_equal(np.load(apart / name), np.load(here / name))


@pytest.mark.parametrize("tx_mode", ["bursts", "continuous"])
def test_a_usrp_sends_and_receives_each_prf(tmp_path, tx_mode):
    prfs = [10_000, 8000, 6250]
    description = mock_radar.describe(
        tmp_path, {"delay": 0}, radar={"prf": prfs}, usrp={"tx_mode": tx_mode}
    )
    _, summary = mock_radar.process(description)
    assert (summary["cpis"], summary["cpis_dropped"]) == (6, 0)
    plots = table(tmp_path / "live" / "plots.csv")
    for range_m, rate in mock_radar.TARGETS:
        own = plots[abs(plots["range_m"] - range_m) < 40]
        assert own["cpi"].tolist() == list(range(6))
        blind = np.resize(prfs, 6) * LIGHT / mock_radar.CARRIER / 2
        np.testing.assert_allclose(own["range_rate_mps"], folded(rate, blind), atol=3)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"radar": {"samples_per_pulse": 200}}, "160.0 at 6250 Hz; a list gives each PRF its own"),
        ({"radar": {"samples_per_pulse": [100, 100]}}, "a list as long as prf's"),
        ({"radar": {"prf": [4000] * 17}}, "17 entries, but must have 1 to 16"),
        ({"radar": {"prf": [4000, 0]}}, r"prf\[1\] is 0"),
        ({"radar": {"frame_period": 1.0}}, "frame_period doesn't go with a list"),
        ({"radar": {"samples_per_pulse": [128, 128, 4]}}, "samples_per_pulse"),
    ],
)
def test_what_doesnt_fit_several_prfs_is_refused(changes, words):
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.Radar(RADAR.tables(**changes))


def test_a_framer_takes_one_prf_at_a_time():
    pulses = gpuradar.Radar(RADAR.tables()).pulses
    with pytest.raises(ValueError, match=r"layout\.entry"):
        gpuradar.pulse_framer(pulses, backend="cpu")
    assert gpuradar.pulse_framer(pulses.entry(2), backend="cpu").output_layout().prf == 6250
