# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_track.py."""

import re
import shlex

import numpy as np
import pytest
from flights import looks_at, places, straight, turning
from gnuradio.gpuradar.keys.reader import keys_of
from gnuradio.gpuradar.reports import TRACK
from gnuradio.gpuradar.stages.tracker import Tracker
from gnuradio.gpuradar.tracking import target_file
from gnuradio.gpuradar.tracking.main import main
from harness import ROOT, program
from manual import fenced, shell_lines

HEADING = ",".join(TRACK.names)
PAGE = ROOT / "docs/tracking.md"
(DESCRIPTION,) = fenced(PAGE, "ini")
PATHS = [straight(20e3 + 10e3j, -120 + 160j), turning(-25e3j, 180, 3, 20, 50)]


def text_of(looks):
    rows = (
        f"{look},{time:.4f},{distance:.3f},{rate:.3f},{azimuth:.4f},,20.5,3\n".replace("nan", "")
        for look, targets in enumerate(looks)
        for time, distance, azimuth, rate in targets
    )
    return "look,time_s,range_m,range_rate_mps,azimuth_deg,elevation_deg,snr_db,plots\n" + "".join(
        rows
    )


TARGETS = text_of(looks_at(PATHS, 16))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Gives the exit status and what was printed."""
    monkeypatch.chdir(tmp_path)

    def run(targets=TARGETS, description=DESCRIPTION, flags="--no-picture --force"):
        (tmp_path / "radar.toml").write_text(description)
        (tmp_path / "targets.csv").write_bytes(targets.encode(errors="surrogateescape"))
        status = main(f"radar.toml --input targets.csv --out out {flags}".split())
        return status, "".join(capsys.readouterr())

    return run


def table(path="out/tracks.csv"):
    return np.genfromtxt(path, delimiter=",", names=True)


def test_the_manuals_command_writes_tracks_and_a_picture(tmp_path):
    (tmp_path / "radar.toml").write_text(DESCRIPTION)
    (tmp_path / "targets.csv").write_text(TARGETS)
    done = program(*shlex.split(shell_lines(PAGE)[0]), cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert sorted(p.name for p in (tmp_path / "out").iterdir()) == ["tracks.csv", "tracks.png"]
    assert (tmp_path / "out/tracks.png").read_bytes().startswith(b"\x89PNG")
    rows = table(tmp_path / "out/tracks.csv")
    assert set(rows["track"]) == {1, 2}
    np.testing.assert_array_equal(rows["time_s"], 4 * rows["look"] + 4)
    np.testing.assert_allclose(places(rows[-2:]), [path(64) for path in PATHS], rtol=0, atol=200)
    assert abs(rows[-2]["north_mps"] + 1j * rows[-2]["east_mps"] - (-120 + 160j)) < 10


def test_the_manual_has_every_key_and_column():
    named = set(
        re.findall(r"`(\w+)`", PAGE.read_text() + PAGE.with_name("description.md").read_text())
    )
    assert {*keys_of(Tracker), *HEADING.split(",")} <= named


@pytest.mark.parametrize(
    ("paths", "look_s", "sigmas", "within_m"),
    [
        ([turning(4 - 3j, 1.4j, 90, 2, 4), straight(9 + 1j, -1)], 0.05, (0.04, 1.5, 0.1), 0.3),
        ([turning(60 - 3j, -12, 20, 2, 5), straight(20 + 4j, 25)], 0.05, (0.2, 0.5, 0.1), 1),
        ([turning(9e3, 200j, 3, 5, 30), straight(4e3 + 2e3j, 15)], 0.1, (10, 0.5, 1), 80),
    ],
    ids=["people", "cars", "an aircraft and a drone"],
)
def test_the_defaults_follow_the_scale_of_a_staring_radar(run, paths, look_s, sigmas, within_m):
    looks = looks_at(paths, 150, look_s, sigmas, rotating=False, seen=0.9)
    keys = "[tracker]\nrange_sigma_m = {}\nazimuth_sigma_deg = {}\nrange_rate_sigma_mps = {}"
    assert run(text_of(looks), keys.format(*sigmas))[0] == 0
    rows = table()
    assert set(rows["track"]) == {1, 2} and len(rows) > 280
    error = np.min([abs(places(rows) - [*map(path, rows["time_s"])]) for path in paths], axis=0)
    assert np.sqrt(np.mean(error**2)) < within_m


WHOLE = """
[radar]
carrier_frequency = 2997924580
prf = [800, 1000, 1250]
pulses_per_cpi = 12
samples_per_pulse = 512
[input]
path = "absent.sc16"
[waveform]
duration = 20e-6
bandwidth = 1498962.29
[cfar]
pfa = 1e-5
[antenna]
rpm = 15
beamwidth_deg = 2
[targets]
max_speed_mps = 280
[tracker]
"""


def test_the_sigmas_follow_from_a_whole_description(run):
    status, printed = run(description=WHOLE)
    assert status == 0 and "warning" not in printed and "Tracks: 2" in printed
    for line in ("range_sigma_m = 30", "azimuth_sigma_deg = 0.2", "range_rate_sigma_mps = 1.23"):
        assert line + "\n" in printed
    assert "max_speed_mps = 280\n" in printed


def test_sigmas_that_are_guessed_are_warned_of(run):
    status, printed = run(description="[antenna]\nrpm = 15\n[tracker]")
    assert status == 0 and "Tracks: 2" in printed
    assert re.search("warning: .* guesses range_sigma_m", printed)


@pytest.mark.parametrize(
    ("antenna", "late_s"),
    [("rpm = 15\nazimuth_deg = 90", -1), ("rpm = -15\nazimuth_deg = 90", -3), ("rpm = 15", 1.7e9)],
)
def test_a_look_ends_when_the_antenna_passes_north(run, antenna, late_s):
    looks = [rows + np.array([late_s, 0, 0, 0]) for rows in looks_at(PATHS, 8)]
    assert run(text_of(looks), DESCRIPTION.replace("rpm = 15", antenna))[0] == 0
    np.testing.assert_array_equal(table()["time_s"], 4 * table()["look"] + 4 + late_s)


def test_looks_without_rows_coast_and_lose_no_track(run):
    looks = looks_at(PATHS, 20)
    looks[8:14] = [[]] * 6
    assert run(text_of(looks))[0] == 0
    assert set(table()["track"]) == {1, 2}
    assert set(table()["look"]) >= {7, 8, 9, 14} and 12 not in table()["look"]


def test_a_file_with_no_targets_gives_no_tracks(run, tmp_path):
    assert run(text_of([]), flags="")[0] == 0
    assert (tmp_path / "out/tracks.csv").read_text() == HEADING + "\n"


def by_row(change, text=TARGETS):
    return "".join(",".join(change(line.split(","))) + "\n" for line in text.splitlines())


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TARGETS.replace("\n", "\r\n"),
        TARGETS.replace(",", ";").replace(".", ","),
        TARGETS.replace(",", "\t"),
        "Monday's run,,,\n\n" + TARGETS + ",,,,,,,\n\n",
        TARGETS.upper().replace("_", " "),
        by_row(lambda row: [f'"{field}"' for field in row]),
        by_row(lambda row: row[4::-1]),
        "\n".join([TARGETS.splitlines()[0], *TARGETS.splitlines()[:0:-1]]),
    ],
    ids=["windows", "semicolons", "tabs", "title", "capitals", "quotes", "columns", "sorted"],
)
def test_a_file_that_a_spreadsheet_has_saved_gives_the_same_tracks(run, saved):
    run()
    expected = table().tolist()
    assert run(saved)[0] == 0
    assert table().tolist() == expected != []


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("2,9,far,0,10", "range_m is 'far'"),
        ("2,9,-5,0,10", "range_m is '-5'"),
        ("2,9,900,inf,10", "range_rate_mps is 'inf'"),
        ("2,9,900,0,", "azimuth_deg is empty"),
        ("2.5,9,900,0,10", "look is '2.5', but must be a whole number"),
        ("2,9,900", "there are 3 values"),
        ("2,9,9,000,0,10,,20,3", "there are 9 values"),
        ('2,9,"9,000",0,10', "both points and commas"),
        ('2,9,"900,0,10', "isn't valid CSV"),
        ("2,900,900,0,10", "time_s is 900"),
        ("9,9,900,0,10", "time_s is 9,"),
    ],
)
@pytest.mark.parametrize("antenna", ["rpm = 15", ""])
def test_a_bad_row_is_named_by_its_line(run, tmp_path, row, message, antenna):
    lines = TARGETS.splitlines()
    lines.insert(6, row)
    status, printed = run("\n".join(lines), DESCRIPTION.replace("rpm = 15", antenna))
    assert status == 2 and printed.startswith("error: targets.csv: line 7: ") and message in printed
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"targets": ""}, "line 1: there is no heading"),
        (
            {"targets": TARGETS.replace("range_m", "range_km")},
            "line 1: the column range_m is missing",
        ),
        ({"targets": "\udcff\udcfe"}, "isn't UTF-8"),
        ({"targets": text_of([]) + '0,1,"9,000",0,10'}, "line 2: the comma in '9,000'"),
        ({"description": DESCRIPTION + "max_speed = 3"}, "did you mean max_speed_mps?"),
        ({"description": DESCRIPTION + "max_gap_s = 3"}, "[tracker] max_gap_s is 3"),
        ({"description": "[traker]"}, "did you mean tracker?"),
        ({"description": "[antenna]\nrpm = 12"}, "or [antenna] rpm"),
        ({"flags": "--input absent.csv"}, "absent.csv: can't be read"),
        ({"flags": "--out radar.toml"}, "--out radar.toml can't be used"),
    ],
)
def test_other_bad_input_gets_one_message(run, change, message):
    status, printed = run(**change)
    assert status == 2 and printed.count("error: ") == 1 and message in printed


def test_a_file_past_the_limit_is_refused_unread(run, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(target_file.MOST_BYTES + 1)
    assert run(flags="--input huge.csv") == (
        2,
        "error: huge.csv: is over 1 GiB; split it by look\n",
    )


def test_results_are_replaced_only_with_force_and_good_input(run, tmp_path):
    (tmp_path / "out").mkdir()
    (earlier := tmp_path / "out/tracks.csv").write_text(TARGETS)
    assert "add --force" in run(flags="")[1]
    assert run(targets="look,time_s")[0] == 2
    assert "would replace the input" in run(flags="--force --input out/tracks.csv")[1]
    assert earlier.read_text() == TARGETS
    assert run()[0] == 0 and earlier.read_text().startswith(HEADING)
