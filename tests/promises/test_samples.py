# SPDX-License-Identifier: GPL-3.0-or-later
"""The files in tests/samples/v1/, which every later version must open."""

import json
from datetime import datetime, timezone

import numpy as np
import pytest
from dateutil.parser import isoparse
from gnuradio import gpuradar
from harness import ROOT
from reference import SPEED_OF_LIGHT
from small_recording import Outcome, run_program

SAMPLES = ROOT / "tests/samples/v1"
RESULTS, RADIO = Outcome(0, SAMPLES / "results"), Outcome(0, SAMPLES / "radio")
RECORDING = RADIO.folder / "recording.sigmf-meta"


def assert_within(stored, now, where="summary"):
    """Later versions may add keys."""
    if isinstance(stored, dict):
        assert stored.keys() <= now.keys(), where
        for key in stored:
            assert_within(stored[key], now[key], f"{where} {key}")
    elif isinstance(stored, list):
        for index, pair in enumerate(zip(stored, now, strict=True)):
            assert_within(*pair, f"{where}[{index}]")
    else:
        assert now == stored, where


def coupling_m(summary, doppler_hz):
    """What Doppler took off the ranges of version 1's plots."""
    chirp = summary["description"]["waveform"]
    return SPEED_OF_LIGHT / 2 * doppler_hz * chirp["duration"] / chirp["bandwidth"]


def assert_same_table(stored, now, name):
    """To a hundredth of a metre, hertz, decibel or degree, as FFTs round by the machine."""
    before, after = stored.table(name), now.table(name)
    assert len(after) == len(before) > 0
    for column in before.dtype.names:
        step = 1e-9 if column == "time_s" else 0.01
        if (name, column) == ("plots.csv", "range_m"):
            shift = coupling_m(now.summary, before["doppler_hz"])
            before[column] += shift
            step += 0.02 * abs(shift).max()  # the formula is that of an unweighted chirp
        if (name, column) == ("plots.csv", "snr_db"):  # the target's own echo counted as noise
            assert (after[column] > before[column] - step).all()
            continue
        np.testing.assert_allclose(after[column], before[column], rtol=0, atol=step, err_msg=column)


def test_the_description_means_what_it_meant():
    radar = gpuradar.Radar(SAMPLES / "simulation.toml")
    described = radar.description_as_used(radar.layouts["mtd"])
    assert_within(RESULTS.summary["description"], described.to_dict())
    assert (described.radar.prf, described.ddc.decimation, described.mtd.window) == (2e4, 4, "hann")
    assert described.antenna.start_time == datetime(2025, 6, 1, 12, tzinfo=timezone.utc)


def test_the_calibration_gives_the_radios_delay_gains_and_phases():
    radar = gpuradar.Radar(RADIO.folder / "radar.toml")
    assert radar.pulses.system_delay == 2.50009765625e-06
    assert radar.calibration.gains_db == (0, -2.0004)
    assert radar.calibration.phases_deg == (0, 60.0212)


def test_the_recording_replays_as_its_live_run_went(tmp_path, backend):
    description = RADIO.folder / "radar.toml"
    done = run_program(description, "--input", RECORDING, out=tmp_path, backend=backend)
    assert done.status == 0
    counts = {"cpis": 5, "cpis_dropped": 1, "gaps": 1, "samples_lost": 418, "detections": 79}
    assert_within(counts | {"samples_left_over": 0, "bytes_left_over": 0}, done.summary)
    stored_start = json.loads(RECORDING.read_text())["captures"][0]["core:datetime"]
    assert done.summary["start_time"] == isoparse(stored_start).isoformat()
    for name in ("detections.csv", "plots.csv"):
        assert_same_table(RADIO, done, name)
    assert done.table("plots.csv")["range_m"] == pytest.approx([3000] * 10, abs=1)


def test_the_summary_repeats_its_run_and_every_result_file(tmp_path):
    flags = ("--save-maps", "--json-lines", "--asterix", "--sac", 25, "--sic", 1)
    done = run_program(RESULTS.folder / "summary.json", *flags, out=tmp_path)
    assert done.status == 0
    lasting = {k: v for k, v in RESULTS.summary.items() if k not in ("seconds", "version")}
    assert_within(lasting, done.summary)
    for name in ("detections.csv", "plots.csv", "truth.csv"):
        assert_same_table(RESULTS, done, name)

    def both(name, read):
        return read(RESULTS.folder / name), read(tmp_path / name)

    maps, maps_now = both("maps.npy", np.load)
    assert maps_now.shape == maps.shape == (2, 1, 16, 97)
    assert np.linalg.norm(maps_now - maps) < 1e-4 * np.linalg.norm(maps)
    np.testing.assert_array_equal(*both("maps_cpi.npy", np.load))
    # Of a data block's bytes, those of the time, the range and the speed's doubt were wrong.
    blocks, blocks_now = both("plots.ast", lambda path: np.fromfile(path, np.uint8).reshape(2, -1))
    assert set(np.nonzero(blocks != blocks_now)[1]) <= {10, 13, 17}
    lines = both("plots.jsonl", lambda path: map(json.loads, path.read_text().splitlines()))
    for before, now in zip(*lines, strict=True):
        late = isoparse(now["utc"]) - isoparse(before.pop("utc"))
        assert late.total_seconds() == 16 / 20000 / 2
        assert now["snr_db"] > before.pop("snr_db") - 0.01
        before["range_m"] += coupling_m(done.summary, before["doppler_hz"])
        assert {key: now[key] for key in before} == pytest.approx(before, abs=0.02)


def test_the_stored_plots_are_the_described_target():
    plots = RESULTS.table("plots.csv")
    known = {"range_m": (1500, 2), "range_rate_mps": (-250, 2), "azimuth_deg": (40.5, 0.05)}
    for column, (value, error) in known.items():
        assert plots[column] == pytest.approx([value] * 2, abs=error)
