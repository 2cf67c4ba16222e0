# SPDX-License-Identifier: GPL-3.0-or-later
"""The benchmark's rows for close range. Nothing here depends on how fast it runs."""

import math

from gnuradio.gpuradar.benchmark.bench import Bench
from gnuradio.gpuradar.benchmark.close_range import close_range


def test_each_setting_is_timed_and_finds_the_workloads_targets(backend):
    rows = {name: value for name, value, _ in close_range(Bench(backend, 0, 0.01, None))}
    for words in ("by pulse", "by cpi", "mean removed", "zone", "partial echoes", "8 CPIs added"):
        assert any(words in name for name in rows)
    assert all(0 < value < math.inf for value in rows.values())
