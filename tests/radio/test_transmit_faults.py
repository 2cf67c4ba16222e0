# SPDX-License-Identifier: GPL-3.0-or-later
"""A CPI that lacks a pulse gives no plots, and is counted."""

import pytest
from formats import table
from mock_radar import CELL_M, assert_replay_is_the_same, describe, process

# Strong, so that a missing pulse would spread it over every Doppler bin.
STILL = {"delay": 0, "ranges": 3000, "range_rates": 0, "echoes_db": -30}
CPIS = 8


@pytest.mark.parametrize(
    ("mode", "mock", "counts", "spoiled"),
    [
        ("bursts", {"late_bursts": 3, "first_late": 62}, (3, 0, 0), {1, 2}),
        ("bursts", {"late_bursts": 1, "first_late": 32 * CPIS - 1}, (1, 0, 0), {7}),
        ("bursts", {"late_bursts": 3, "first_late": 70, "model": "b210"}, (3, 0, 0), {2}),
        ("bursts", {"underflows": 2, "underflow_spacing": 40_000}, (0, 2, 0), {2, 5}),
        ("bursts", {"lost_packets": 1, "underflow_spacing": 40_000}, (0, 0, 1), {2}),
        ("continuous", {"late_bursts": 1}, (1, 0, 0), {0}),
        ("continuous", {"underflows": 2, "underflow_spacing": 34_000}, (0, 2, 0), {2, 4}),
        (
            "continuous",
            {"underflows": 1, "underflow_spacing": 34_000, "underflow_length": 32_000},
            (64, 1, 0),
            {2, 3, 4},
        ),
        ("continuous", {"lost_packets": 1, "underflow_spacing": 34_000}, (0, 0, 1), {2}),
    ],
)
def test_only_the_cpis_with_every_pulse_give_plots(tmp_path, mode, mock, counts, spoiled):
    channels = 2 if "model" in mock else 1
    usrp = {"cpis": CPIS, "tx_mode": mode, "record": True}
    description = describe(tmp_path, STILL | mock, radar={"channels": channels}, usrp=usrp)
    _, summary = process(description)
    plots, radio = table(tmp_path / "live/plots.csv"), summary["radio"]
    assert sorted(plots["cpi"]) == sorted([*set(range(CPIS)) - spoiled] * channels)
    assert abs(plots["range_rate_mps"]).max() < 1
    assert abs(plots["range_m"] - 3000).max() < CELL_M / 10
    assert (radio["late_bursts"], radio["underflows"], radio["packets_lost"]) == counts
    assert radio["cpis_spoiled"] == summary["cpis_dropped"] == len(spoiled)
    assert (radio["overflows"], radio["late_start_s"]) == (0, 0)
    if mock.get("first_late") == 62:
        assert assert_replay_is_the_same(description)["cpis_dropped"] == len(spoiled)
