# SPDX-License-Identifier: GPL-3.0-or-later
"""The benchmark's rows for stages of one's own. Nothing here depends on how fast it runs."""

import math

import pytest
from gnuradio.gpuradar.benchmark.bench import Bench
from gnuradio.gpuradar.benchmark.own_stages import own_stages


def test_a_function_is_timed_both_ways_and_chips_are_cut(backend, monkeypatch):
    if backend == "cuda":
        pytest.importorskip("torch")
    monkeypatch.delenv("GPURADAR_MODEL", raising=False)
    rows = {name: value for name, value, _ in own_stages(Bench(backend, 0, 0.01, None))}
    endings = ("fusion off", "in an array_stage", "in a stock Python block", "15 × 5 cut")
    assert all(name.endswith(ending) for name, ending in zip(rows, endings, strict=True))
    assert all(0 < value < math.inf for value in rows.values())
