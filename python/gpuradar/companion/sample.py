# SPDX-License-Identifier: GPL-3.0-or-later
"""A recording for those who have none yet."""

import json
import os
from pathlib import Path

from gnuradio import gr

from ..gpuradar_python import __version__, take_faults
from ..pipeline.radar import Radar
from ..support.files import write_whole

SCENE = {
    "radar": {
        "sample_rate": 2e6,
        "carrier_frequency": 1.3e9,
        "prf": 1000,
        "pulses_per_cpi": 64,
        "samples_per_pulse": 256,
    },
    "waveform": {"duration": 20e-6, "bandwidth": 1.6e6},
    "simulation": {
        "cpis": 160,
        "sample_type": "complex_int16",
        "targets": [
            {"range_m": 5000, "range_rate_mps": 40, "snr_db": 30},
            {"range_m": 12000, "range_rate_mps": -25, "snr_db": 26},
        ],
        "clutter": [{"cnr_db": 25, "max_range_m": 7000}],
    },
}


def sample_recording() -> str:
    """The path of ten seconds of SCENE as SigMF. The first call writes it, 10 MB, in the user's
    cache folder."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    meta = cache / "gr-gpuradar" / f"sample-{__version__}.sigmf-meta"
    if not meta.exists():
        meta.parent.mkdir(parents=True, exist_ok=True)
        _record(Radar(SCENE), meta)
    return str(meta)


def _record(radar: Radar, meta: Path) -> None:
    from gnuradio.blocks import file_sink  # slow to import, and seldom needed

    graph, pulses = gr.top_block(), radar.pulses
    sink = file_sink(2 * gr.sizeof_short, str(meta.with_suffix(".sigmf-data")))
    graph.connect(radar.source(backend="cpu"), sink)
    graph.run()
    sink.close()
    if faults := take_faults(graph):
        raise RuntimeError("; ".join(faults))
    facts = {
        "core:datatype": "ci16_le",
        "core:version": "1.2.5",
        "core:sample_rate": pulses.sample_rate,
    }
    capture = {"core:sample_start": 0, "core:frequency": pulses.carrier_frequency}
    # Last, so that its presence means that the samples are whole.
    write_whole(meta, json.dumps({"global": facts, "captures": [capture], "annotations": []}))
