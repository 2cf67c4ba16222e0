# SPDX-License-Identifier: GPL-3.0-or-later
"""A short soak passes, and its ledger notices what it is there to notice."""

from functools import partial

import numpy as np
import pytest
from gnuradio.gpuradar import choose_lanes, reports
from gnuradio.gpuradar.soak import scene
from gnuradio.gpuradar.soak.ledger import Ledger, SoakError
from gnuradio.gpuradar.soak.trial import Trial
from harness import program


@pytest.mark.parametrize(("lanes", "split"), [(1, "cpi"), (3, "cpi"), (2, "range")])
def test_a_short_soak_passes(transport, lanes, split):
    devices = ",".join(["0" if transport == "cuda" else "cpu"] * lanes)
    flags = ["--backend", transport, "--devices", devices, "--split", split]
    done = program("radar_soak.py", *flags, "--cpis", 2000, "--restarts", 12)
    assert done.returncode == 0, done.stderr
    assert "CPIs had the right targets" in done.stdout and "12 restarts" in done.stdout


def test_a_chirp_is_switched_after_a_pfa_that_fast_lanes_have_booked_far_ahead():
    trial = Trial(choose_lanes("cpu", "cpu,cpu"), "cpi", seed=1)
    trial.chain.set_pfa = partial(trial.chain.set_pfa, at_cpi=5000)
    trial.change_setting("pfa")
    trial.change_setting("waveform")
    assert trial.chain.stages["compression"][0].set_waveform(trial.chain.radar.waveform) > 5000


def plots_of(cpis, truth_of=None):
    """The reports of a faultless processor, unless `truth_of` names other CPIs."""
    truth = scene.targets()[truth_of or cpis, :2]
    headers = np.zeros(len(cpis), reports.HEADER)
    headers["cpi"], headers["stored"] = cpis, 2
    columns = [np.repeat(cpis, 2), *truth.reshape(-1, 4).T]
    records = np.rec.fromarrays(columns, names=["cpi", *scene.TOLERANCES])
    return reports.Reports(headers, np.zeros(len(cpis)), records)


def test_the_ledger_excuses_overflows_and_stops():
    ledger = Ledger({1, 7})
    ledger.excuse_until(7)
    ledger.check(plots_of([0, 2, 3, 8]))
    assert (ledger.checked, ledger.lost_to_overflows, ledger.lost_to_stops) == (4, 2, 3)


@pytest.mark.parametrize(
    ("plots", "failure"),
    [
        (plots_of([0, 2]), "CPI 1 had all its samples, but never arrived"),
        (plots_of([0, 1, 1]), "CPI 1 came after CPI 1"),
        (plots_of([0, 1, 2, 3]), r"CPIs \[3\] lack samples"),
        (plots_of([0, 1], truth_of=[0, 2]), "CPI 1 has a plot with range_cell"),
    ],
)
def test_the_ledger_refuses(plots, failure):
    with pytest.raises(SoakError, match=failure):
        Ledger({3}).check(plots)
