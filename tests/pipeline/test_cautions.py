# SPDX-License-Identifier: GPL-3.0-or-later
"""The program warns of settings that hide targets, and what it says is so."""

import re

import pytest
from small_recording import RATE, run_program, write_description

FMCW = {"mode": "fmcw", "prf": 10e3, "samples_per_pulse": 512}
SWEEP = {"duration": 512 / RATE, "bandwidth": 300e6}


@pytest.fixture
def run(tmp_path, capfd):
    """Gives the warnings, and the ranges of the plots."""

    def run(ranges, cfar=(), **changes):
        cfar = {"pfa": 1e-8, **dict(cfar)}
        description = write_description(tmp_path, simulation={"cpis": 1}, cfar=cfar, **changes)
        with description.open("a") as file:
            file.writelines(
                f"\n[[simulation.targets]]\nrange_m = {m}\nsnr_db = 40\n" for m in ranges
            )
        done = run_program(description, "--force")
        assert done.status == 0
        found = done.table("plots.csv")["range_m"].tolist() if done.summary["plots"] else []
        return re.sub("Planning: .*\n", "", capfd.readouterr().err), found  # on a slow machine

    return run


def test_a_window_of_over_ten_sweeps_is_refused_with_no_guess_at_units(tmp_path, capfd):
    short = SWEEP | {"duration": 40 / RATE}
    path = write_description(tmp_path, simulation={"cpis": 1}, radar=FMCW, waveform=short)
    assert run_program(path, "--check").status == 2
    said = capfd.readouterr().err
    assert "far longer than the sweep's duration" in said and "sample_rate" not in said


@pytest.mark.parametrize("kind", ["ca", "go", "os"])
@pytest.mark.parametrize(
    "waveform", [{"bandwidth": 1e6}, {"kind": "rect", "bandwidth": None}], ids=["lfm", "rect"]
)
def test_the_guard_cells_that_it_asks_for_bring_a_masked_target_out(run, waveform, kind):
    radar = {"prf": 10e3, "samples_per_pulse": 400}
    said, found = run(
        [3000], {"kind": kind, "guard_range": 3, "train_range": 16}, radar=radar, waveform=waveform
    )
    (guard,) = re.findall(r"raise \[cfar\] guard_range from 3 to (\d+)", said)
    assert found == []
    said, found = run(
        [3000],
        {"kind": kind, "guard_range": int(guard), "train_range": 16},
        radar=radar,
        waveform=waveform,
    )
    assert (said, found) == ("", [pytest.approx(3000, abs=15)])


def test_a_window_that_outlasts_its_sweep_is_warned_of(run):
    assert run([20], radar=FMCW, waveform=SWEEP)[0] == ""
    said, _ = run([2], radar=FMCW, waveform=SWEEP | {"duration": 5.12e-6})
    assert "the window of 5.12e-05 s outlasts the sweep of 5.12e-06 s" in said


@pytest.mark.parametrize(
    ("range_m", "cfar", "changes"),
    [
        (
            600,
            {"train_doppler": 1, "guard_range": 3, "train_range": 16},
            {"waveform": {"kind": "rect", "bandwidth": None}},
        ),
        (600, {"train_range": 0, "guard_range": 0, "train_doppler": 8}, {"mtd": {"bins": 64}}),
        (20, {"guard_range": 0, "train_range": 4}, {"radar": FMCW, "waveform": SWEEP}),
    ],
    ids=["both axes", "Doppler", "FMCW"],
)
def test_masking_is_seen_along_doppler_and_in_fmcw_too(run, range_m, cfar, changes):
    said, found = run([range_m], cfar, **changes)
    advice = {key: int(cells) for key, cells in re.findall(r"(guard_\w+) from \d+ to (\d+)", said)}
    assert advice and found == []
    assert run([range_m], cfar | advice, **changes) == ("", [pytest.approx(range_m, rel=0.03)])
