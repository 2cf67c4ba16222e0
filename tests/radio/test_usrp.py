# SPDX-License-Identifier: GPL-3.0-or-later
"""The live radar, through gr-uhd's own blocks and a mock device."""

import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import reference
from formats import table
from harness import command_of
from mock_radar import (
    CELL_M,
    CPI_SAMPLES,
    DELAY,
    RATE,
    TARGETS,
    assert_replay_is_the_same,
    assert_true_targets,
    calibrated,
    describe,
    flags_for,
    process,
    target_errors,
    uhd_environment,
)


def assert_valid_sigmf(folder, summary):
    sigmf = pytest.importorskip("sigmf")
    recording = sigmf.sigmffile.fromfile(str(folder / "recording.sigmf-meta"))
    recording.validate()
    assert recording.sample_count == summary["radio"]["samples"]
    last = recording.get_captures()[-1]
    assert last["core:global_index"] - last["core:sample_start"] == summary["samples_lost"]


@pytest.mark.parametrize("mode", ["bursts", "continuous"])
def test_calibrated_targets_are_at_their_true_range_and_speed(tmp_path, mode):
    said, summary = process(calibrated(tmp_path, radar={"channels": 3}, usrp={"tx_mode": mode}))
    assert (summary["cpis"], summary["cpis_dropped"], summary["radio"]["warnings"]) == (6, 0, [])
    assert "warning" not in said
    assert_true_targets(tmp_path / "live", channels=3)


@pytest.mark.parametrize("duration", [200e-6, 160e-6])
def test_fmcw_sweeps_are_sent_with_or_without_a_gap_and_dechirped(tmp_path, duration):
    radar = {"mode": "fmcw", "prf": 5000, "samples_per_pulse": round(duration * RATE)}
    changes = {
        "waveform": {"duration": duration},
        "pulse_compression": {"dechirp": True},
        "cfar": {"kind": "ca"},
    }
    mock = {"ranges": [3000], "range_rates": [60], "echoes_db": [-50], "leakage_db": -20}
    loopback = mock | {"echoes_db": [-200]}
    said, summary = process(
        calibrated(tmp_path, mock, radar | {"window_delay": 0}, loopback, **changes)
    )
    assert (summary["cpis"], summary["radio"]["warnings"], "warning" in said) == (6, [], False)
    plots = table(tmp_path / "live/plots.csv")
    plots = plots[plots["range_m"] > CELL_M]  # the leakage is at 0
    assert list(plots["cpi"]) == list(range(6))
    assert plots["range_m"] == pytest.approx(
        3000 + 60 * (0.5 + plots["mid_time_s"]), abs=CELL_M / 10
    )
    assert plots["range_rate_mps"] == pytest.approx(60, abs=1)


def test_without_a_calibration_the_hardware_delay_shows_as_range(tmp_path):
    process(describe(tmp_path))
    range_error, _ = target_errors(table(tmp_path / "live/plots.csv"))
    assert range_error == pytest.approx(DELAY * CELL_M, abs=CELL_M / 10)


def test_a_prf_that_does_not_divide_the_rate_leaves_no_jitter_for_mti(tmp_path):
    """Leakage 60 dB over the noise lies in the window, and would pass if the roundings differed."""
    radar = {"prf": 9973, "window_delay": 0}
    process(describe(tmp_path, {"leakage_db": -3}, radar=radar, mti={"pulses": 2}))
    ranges = table(tmp_path / "live/plots.csv")["range_m"]
    assert len(ranges) == 6 * len(TARGETS)
    assert ranges.min() > TARGETS[0][0]


def test_calibrated_channels_add_up_in_the_broadside_beam(tmp_path):
    beams = {"weights": [[1, 1, 1], [1, -1, 0], [1, 0, -1]]}
    process(calibrated(tmp_path, radar={"channels": 3}, beamformer=beams))
    assert set(table(tmp_path / "live/plots.csv")["channel"]) == {0}
    assert_true_targets(tmp_path / "live")


def test_an_offset_tuned_receiver_with_a_ddc_finds_the_targets(tmp_path):
    radar = {"sample_rate": 4 * RATE, "samples_per_pulse": 1600, "channels": 2}
    ddc = {"if_frequency": 5.123e6, "decimation": 4}
    process(calibrated(tmp_path, {"delay": DELAY}, radar=radar, ddc=ddc))
    assert_true_targets(tmp_path / "live", channels=2)


def test_a_measured_replica_is_sent_and_calibrated_at_the_rate_before_the_ddc(tmp_path):
    np.save(tmp_path / "pulse.npy", reference.lfm(8e-6, 4e6, RATE))
    waveform = {"kind": "file", "path": "pulse.npy", "duration": None, "bandwidth": None}
    radar = {"sample_rate": 4 * RATE, "samples_per_pulse": 1600}
    ddc = {"if_frequency": 5.123e6, "decimation": 4}
    process(calibrated(tmp_path, {"delay": DELAY}, radar=radar, ddc=ddc, waveform=waveform))
    assert_true_targets(tmp_path / "live")


def test_an_overflow_that_outlasts_the_run_is_counted(tmp_path):
    mock = {"overflows": 1, "overflow_spacing": 200_000, "seed": 3}
    _, summary = process(describe(tmp_path, mock, radar={"pulses_per_cpi": 2}, usrp={"cpis": 205}))
    assert summary["samples_lost"] > 5000
    assert (summary["cpis"], summary["cpis_dropped"], summary["gaps"]) == (200, 5, 1)


@pytest.mark.slow
def test_targets_stay_put_over_100_overflows_and_a_replay_agrees(tmp_path):
    mock = {"overflows": 100, "overflow_spacing": 3 * CPI_SAMPLES}
    usrp = {"cpis": 360, "record": True}
    description = calibrated(tmp_path, mock, radar={"channels": 2}, usrp=usrp)
    said, summary = process(description)
    assert summary["gaps"] == 100
    assert "this is an overflow: lower the sample rate" in said
    assert_true_targets(tmp_path / "live", channels=2)

    captures = json.loads((tmp_path / "live/recording.sigmf-meta").read_text())["captures"]
    stored, index = (
        np.array([c[f"core:{k}"] for c in captures]) for k in ("sample_start", "global_index")
    )
    gaps = zip(index[:-1] + np.diff(stored), index[1:], strict=True)
    lost = np.concatenate([np.arange(*gap) for gap in gaps])
    in_windows = lost[(lost % 500 >= 80) & (lost % 500 < 480)]
    whole = set(range(360)) - set(in_windows // CPI_SAMPLES)
    assert set(table(tmp_path / "live/plots.csv")["cpi"]) == whole
    assert (summary["cpis"], summary["cpis_dropped"]) == (len(whole), 360 - len(whole))

    assert assert_replay_is_the_same(description)["cpis_dropped"] == summary["cpis_dropped"]
    assert_valid_sigmf(tmp_path / "live", summary)


def test_an_overflow_before_the_first_sample_costs_only_the_first_cpi(tmp_path):
    description = calibrated(tmp_path, {"first_loss": 363}, usrp={"record": True})
    said, summary = process(description, "--devices", "cpu,cpu")
    assert (summary["cpis"], summary["cpis_dropped"]) == (5, 1)
    assert "after the start time" in said
    assert_true_targets(tmp_path / "live")
    assert_replay_is_the_same(description)


def test_ctrl_c_ends_an_endless_run_with_a_whole_recording(tmp_path):
    description = describe(tmp_path, {"overflows": 3}, usrp={"cpis": 0, "record": True})
    command = command_of("radar_flowgraph.py", *flags_for(description))
    data = tmp_path / "live/recording.sigmf-data"
    running = subprocess.Popen(command, env=uhd_environment())
    try:
        while running.poll() is None and not (data.exists() and data.stat().st_size > 1e6):
            time.sleep(0.02)
        running.send_signal(signal.SIGINT)
        assert running.wait(40) == 0
    finally:
        running.kill()
    summary = json.loads((tmp_path / "live/summary.json").read_text())
    assert summary["interrupted"]
    assert_replay_is_the_same(description)
    assert_valid_sigmf(tmp_path / "live", summary)


def test_trouble_is_counted_and_told_with_its_cure(tmp_path):
    mock = {"late_bursts": 5, "underflows": 2, "gains_db": [0, 60, -60]}
    said, summary = process(describe(tmp_path, mock, radar={"channels": 3}, usrp={"cpis": 40}))
    radio = summary["radio"]
    assert (radio["late_bursts"], radio["underflows"]) == (5, 2)
    assert [count > 0 for count in radio["clipped_samples"]] == [False, True, False]
    cures = ["start later", "send bursts", "channel 1 clipped", "channel 2 is silent"]
    for words in cures:
        assert words in said
        assert words in " ".join(radio["warnings"])
    assert len(radio["warnings"]) == len(cures)


def test_a_receiver_that_missed_its_start_is_a_fault_and_stops_the_transmitter(tmp_path):
    usrp = {"cpis": 0, "start_delay": 0.1, "timeout": 0.1}
    said, summary = process(describe(tmp_path, {"late_start": 1}, usrp=usrp), status=1)
    assert "the receiver is silent" in said
    assert "start later (start_delay)" in summary["faults"][0]


@pytest.mark.parametrize("transmit", [None, True])
def test_the_transmitter_is_on_only_if_the_description_asks(tmp_path, transmit):
    said, summary = process(describe(tmp_path, usrp={"transmit": transmit}))
    assert summary["cpis"] == 6
    assert ("the transmitter is on" in said) == (summary["plots"] > 0) == bool(transmit)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"radar": {"sample_rate": 6e6}}, "one that the radio has, such as 6060606"),
        ({"radar": {"channels": 5}}, "give ones that the radio has"),
        ({"usrp": {"tx_gain": 60}}, "tx_gain is 60.0, but must be from 0 to 30 dB"),
        ({"usrp": {"rx_antenna": "RX3"}}, "must be TX/RX or RX2"),
        ({"usrp": {"rx_frequency": 9e9, "time_source": "external"}}, "can't tune to 9000000000"),
    ],
)
def test_what_the_radio_cannot_do_is_refused_before_it_transmits(tmp_path, changes, words):
    said, _ = process(describe(tmp_path, **changes), status=2)
    assert words in said
    assert "Traceback" not in said
    assert "the transmitter is on" not in said


CHANGE_WAVEFORM = """
import sys, pathlib
from gnuradio import gpuradar
from gnuradio.gpuradar.pipeline.run import Run
run = Run(gpuradar.Radar(sys.argv[1]), gpuradar.choose_lanes("cpu"))
run.add_report_sinks(pathlib.Path(sys.argv[1]).parent)
down = gpuradar.waveform.lfm(8e-6, -4e6)
run.chain.set_waveform(down, run.source.set_waveform(down, 3))
run.execute()
sys.exit(run.faults or 0)
"""


def test_the_transmitter_and_the_receiver_change_waveform_at_one_cpi(tmp_path):
    command = [sys.executable, "-c", CHANGE_WAVEFORM, calibrated(tmp_path)]
    subprocess.run(command, env=uhd_environment(), check=True, timeout=50)
    assert set(table(tmp_path / "plots.csv")["cpi"]) == set(range(6))
    assert_true_targets(tmp_path)


RESTART = """
import sys, time
from gnuradio import gpuradar, gr
radar, graph = gpuradar.Radar(sys.argv[1]), gr.top_block()
source = radar.source()
plots = gpuradar.Chain(graph, radar, source, gpuradar.choose_lanes("cpu")).plots
sink = gpuradar.plot_sink(plots.layout, keep=-1, backend="cpu")
plots.into(graph, block=sink)

def wait_for_plots():
    enough = sink.totals().stored + 10
    while sink.totals().stored < enough:
        time.sleep(0.01)

for _ in range(2):
    source.arm()
    graph.start()
    wait_for_plots()
    graph.lock()
    graph.unlock()
    wait_for_plots()
    source.finish()
    graph.wait()
    print("late", source.monitor.totals().late_bursts)
"""


@pytest.mark.parametrize("mode", ["bursts", "continuous"])
def test_the_transmitter_is_back_after_an_unlock_and_in_a_new_run(tmp_path, mode):
    description = describe(tmp_path, usrp={"cpis": 0, "tx_mode": mode})
    command = [sys.executable, "-c", RESTART, description]
    done = subprocess.run(
        command, env=uhd_environment(), capture_output=True, text=True, timeout=50
    )
    assert (done.returncode, done.stdout.count("late 0")) == (0, 2), done.stdout + done.stderr
