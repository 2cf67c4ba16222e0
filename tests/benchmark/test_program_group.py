# SPDX-License-Identifier: GPL-3.0-or-later
"""The files that the benchmark's `program` group makes, and its checks of the program's results."""

import numpy as np
import pytest
from gnuradio.gpuradar.benchmark import program

CPU = ["--backend", "cpu"]


def test_the_program_finds_the_targets_in_the_groups_file(tmp_path):
    file = program._record(tmp_path, "sc16", program._as_int16(program.BEAMS), 17)
    assert (file.cpis, file.path.stat().st_size) == (32, 32 * 3 * 128 * 1024 * 4)
    assert program._run(file, CPU, 2) > 0


def test_a_run_that_misses_the_targets_is_refused(tmp_path):
    backwards = np.flip(program.BEAMS.data, axis=2).copy()  # which negates every Doppler bin
    file = program._record(tmp_path, "fc32", backwards, 1)
    with pytest.raises(RuntimeError, match=r"radar_flowgraph\.py is wrong on .*missed 6 of 6"):
        program._run(file, CPU, 2)
