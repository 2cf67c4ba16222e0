# SPDX-License-Identifier: GPL-3.0-or-later
import re

import pytest
from harness import program


def test_detection_probability_is_within_three_tenths_of_a_db_of_theory(backend):
    ran = program("radar_detection_curves.py", "--every", 3, "--runs", 3, "--backend", backend)
    assert ran.returncode == 0, ran.stderr
    print(ran.stdout)
    gaps = dict(re.findall(r"Worst gap for Swerling (\d): (\S+) dB", ran.stdout))
    assert set(gaps) == {"0", "1"}
    assert all(float(gap) <= 0.3 for gap in gaps.values())


@pytest.mark.parametrize("flag", ["--runs", "--every"])
def test_a_bad_flag_is_refused(flag):
    ran = program("radar_detection_curves.py", flag, 0)
    assert ran.returncode == 2 and f"{flag} is 0, but must be" in ran.stderr
