# SPDX-License-Identifier: GPL-3.0-or-later
"""What a SigMF file's later captures say of its time and its carrier is heeded."""

from itertools import pairwise

import numpy as np
import pytest
from gnuradio.gpuradar.support.errors import InputError, InputWarning
from harness import CARRIER, RATE, resolved
from small_recording import (
    CPI_SAMPLES,
    CUBE,
    PRF,
    PULSES,
    STREAMS,
    WINDOW,
    described,
    run_program,
    write_description,
    write_sigmf,
)

PERIOD, CPI_SECONDS = round(RATE / PRF), PULSES / PRF
CONTINUOUS = np.pad(CUBE[0], ((0, 0), (0, PERIOD - WINDOW))).ravel()


def at(sample, seconds, digits=9, **more):
    time = f"2025-06-01T12:00:{seconds:0{digits + 2 + bool(digits)}.{digits}f}Z"
    return {"sample_start": sample, "datetime": time} | more


def recording_of(folder, captures, radar=(), **keys):
    samples = STREAMS[0] if keys.get("gated", True) else CONTINUOUS
    path = write_sigmf(folder / "a", samples, captures)
    return resolved(described(input={"path": path} | keys, radar=dict(radar)))[1]


def gaps(recording):
    return [after[0] - before[1] for before, after in pairwise(recording.spans())]


def test_a_pause_that_only_the_time_shows_keeps_ranges_and_times(tmp_path, backend):
    def run(name, samples, captures):
        path = write_sigmf(tmp_path / name, samples, captures)
        description = write_description(tmp_path, input={"path": path, "gated": False})
        return run_program(description, out=tmp_path / name, backend=backend)

    lost = slice(20 * PERIOD + 7, 37 * PERIOD + 90)
    whole = run("whole", CONTINUOUS, [])
    paused = run(
        "paused", np.delete(CONTINUOUS, lost), [at(0, 0), at(lost.start, lost.stop / RATE)]
    )
    assert paused.lines() == whole.lines([0, 3])
    counts = [paused.summary[key] for key in ("cpis_dropped", "gaps", "samples_lost")]
    assert counts == [2, 1, lost.stop - lost.start]


@pytest.mark.parametrize(
    ("captures", "lost"),
    [
        ([at(n * WINDOW, n / PRF) for n in range(64)], []),
        ([at(n * WINDOW, n * WINDOW / RATE) for n in range(64)], []),
        ([at(0, 0), at(5 * WINDOW, 8 / PRF)], [3 * WINDOW]),
        ([at(n * CPI_SAMPLES, n * 3.4 * CPI_SECONDS) for n in range(4)], [2, 3, 2]),
    ],
    ids=["a time for each pulse", "times by the sample", "three pulses lost", "frames"],
)
def test_stored_windows_and_cpis_stay_whole(tmp_path, captures, lost):
    expected = [each if each >= WINDOW else each * CPI_SAMPLES for each in lost]
    assert gaps(recording_of(tmp_path, captures)) == expected


@pytest.mark.parametrize(
    "captures",
    [
        [at(n * 3000, n * 3e-4 + error) for n, error in enumerate([0, 9e-5, 4e-5, 12e-5])],
        [at(0, 0, 3), at(6000, 6e-4, 3)],
        [at(0, 0), at(3000, 0)],
        [at(0, 0, global_index=0), at(3000, 0.02, global_index=3000)],
        [at(0, 0), {"sample_start": 3000, "datetime": "noon"}],
    ],
    ids=["jitter", "rounded", "copied", "counted", "unreadable"],
)
def test_a_rough_clock_makes_no_gap(tmp_path, captures):
    assert gaps(recording_of(tmp_path, captures, gated=False)) == []


def test_a_long_pause_overrules_a_count_that_stood_still(tmp_path):
    captures = [at(0, 0, global_index=0), at(3000, 5.0003, global_index=3000)]
    assert gaps(recording_of(tmp_path, captures, gated=False)) == [5 * RATE]


def test_a_time_too_rough_for_a_pulse_keeps_the_pulses_in_step_and_says_so(tmp_path):
    with pytest.warns(InputWarning, match="add core:global_index"):
        found = recording_of(tmp_path, [at(0, 0, 0), at(3333, 7, 0)], gated=False)
    (lost,) = gaps(found)
    assert lost % PERIOD == 0 and abs(3333 + lost - 7 * RATE) <= PERIOD / 2


def test_a_later_capture_gives_the_start_where_the_first_has_none(tmp_path):
    found = recording_of(tmp_path, [{"sample_start": 0}, at(CPI_SAMPLES, 1 + CPI_SECONDS)])
    assert found.start_time.isoformat() == "2025-06-01T12:00:01+00:00"


def retuned(step, count):
    return [{"sample_start": n * step, "frequency": CARRIER + n * 1e8} for n in range(count)]


def test_each_cpi_keeps_its_carrier_and_a_stated_one_must_be_among_them(tmp_path):
    captures = retuned(2 * CPI_SAMPLES, 2)
    assert recording_of(tmp_path, captures).cpi_carriers == ((0, 3e9), (2, 3.1e9))
    with pytest.raises(InputError, match="at 3000000000 to 3100000000 Hz"):
        recording_of(tmp_path, captures, {"carrier_frequency": 9e9})
    assert recording_of(tmp_path, captures, cpis=2)
    assert recording_of(tmp_path, captures, {"carrier_frequency": 3.1e9}, start_cpi=2)
    assert recording_of(tmp_path, captures, {"carrier_frequency": None}).carrier_frequency is None


def test_a_carrier_that_changes_within_a_cpi_is_refused(tmp_path):
    with pytest.raises(InputError, match="15 times within CPI 0"):
        recording_of(tmp_path, retuned(WINDOW, 16), {"carrier_frequency": None})
    with pytest.raises(InputError, match=r"within CPI 1.*such as those from 2"):
        recording_of(tmp_path, retuned(20 * WINDOW, 2), {"carrier_frequency": None})
    assert recording_of(tmp_path, retuned(20 * WINDOW, 2), {"carrier_frequency": None}, start_cpi=2)
