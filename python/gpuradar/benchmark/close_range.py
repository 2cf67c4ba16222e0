# SPDX-License-Identifier: GPL-3.0-or-later
"""What the settings for small, slow and close targets cost in the search workload."""

import os
from typing import Any
from unittest.mock import patch

from .. import gpuradar_python as blocks
from ..pipeline.radar import Radar
from . import timing
from .bench import US, Bench, Rows
from .workloads import SEARCH

CASES: dict[str, dict[str, dict[str, Any]]] = {
    "the mean removed": {"mti": {"remove_mean": True}},
    "a zone": {"cfar": {"ignore": [{"range_m": [1000, 2000], "doppler_hz": [-500, 500]}]}},
    "partial echoes at the far end": {"pulse_compression": {"max_range_m": 15_000}},
}


def _radar(sections: dict[str, dict[str, Any]]) -> Radar:
    plain = SEARCH.description
    return Radar(plain | {name: plain.get(name, {}) | keys for name, keys in sections.items()})


def _time(bench: Bench, radar: Radar) -> float:
    """Seconds a CPI, up to plots."""
    line = [blocks.repeat_source(radar.pulses, SEARCH.data, **bench.where)]
    for stage in radar.wired[1:]:
        given = line[-1].output_layout()
        given = given.first_channels(SEARCH.searched) if stage.name == "mtd" else given
        line.append(radar.block(stage.name, given, **bench.where))
    return timing.line_time(SEARCH, line, bench.seconds)


def close_range(bench: Bench) -> Rows:
    yield "search: up to plots", _time(bench, _radar({})) * US, "µs/CPI"
    for name, sections in CASES.items():
        yield f"search: {name}", _time(bench, _radar(sections)) * US, "µs/CPI"
    with patch.dict(os.environ, GR_CONF_GPURADAR_FUSION="false"):
        unfused = _time(bench, _radar({}))
    added = _time(bench, _radar({"integration": {"cpis": 8}}))
    yield "search: up to plots, not fused", unfused * US, "µs/CPI"
    yield "search: 8 CPIs added", added * US, "µs/CPI"
    yield "search: the share of the unfused rate that adding keeps", 100 * unfused / added, "%"
