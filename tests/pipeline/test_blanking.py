# SPDX-License-Identifier: GPL-3.0-or-later
"""[blanker] in a whole radar: on lanes, in FMCW, and in what a user is shown."""

import numpy as np
import pytest
from blanker_reference import blanked
from drawn import cpis_of
from gnuradio import gpuradar, gr
from gnuradio.gpuradar import companion
from gnuradio.gpuradar.pipeline import check
from scenes import describe, target

OTHER = {"prf": 3731, "duration": 2e-6}
COUNTS = ("samples_judged", "samples_blanked", "share_blanked")


def interfered(cpis=6, **radar):
    return describe([target(150, 7, 25)], cpis, radar, {"interferers": [OTHER]}, blanker={})


def test_lanes_and_several_prfs_give_what_one_lane_gives(backend):
    described = interfered(prf=[5000, 5600])
    one = gpuradar.process(described, backend=backend)
    two = gpuradar.process(described, devices=[0 if backend == "cuda" else "cpu"] * 2)
    assert list(one.plots["cpi"]) == list(range(6))
    assert all(map(np.array_equal, one.maps, two.maps))
    assert [one.summary[key] for key in COUNTS] == [two.summary[key] for key in COUNTS]
    assert one.summary["samples_judged"] == 6 * 32 * 384
    holes = [blanked(cpi)[1] for cpi in cpis_of(gpuradar.Radar(described).source(backend=backend))]
    assert one.summary["share_blanked"] == pytest.approx(np.mean(holes)) != 0


def test_what_it_cannot_serve_is_refused():
    with pytest.raises(gpuradar.InputError, match="whole windows; split by cpi"):
        gpuradar.process(interfered(), devices="cpu,cpu", split="range")
    with pytest.raises(gpuradar.InputError, match=r"\[blanker\] doesn't apply"):
        cw = {"mode": "cw", "sample_rate": 1e4, "pulses_per_cpi": 64}
        gpuradar.Radar({"radar": cw, "blanker": {}})


def test_check_has_its_line():
    said = check.implications(gpuradar.Radar(interfered()), gpuradar.choose_lanes("cpu"), "cpi")
    assert "10 dB over the median of 32 pulses" in said


@pytest.mark.parametrize("sample_type", ["complex64", "int16"])
def test_crossing_sweeps_are_taken_out_of_a_beat_with_strong_echoes(backend, sample_type):
    def floor_db(interferers, **sections):
        leakage, mover = {"range_m": 3, "snr_db": 80}, target(4, -6, 60)
        simulation = {"interferers": interferers, "sample_type": sample_type, "noise_db": -60}
        radar, sweep = (
            {"mode": "fmcw", "samples_per_pulse": 1024},
            {"duration": 102.4e-6, "bandwidth": 2e8},
        )
        described = describe([leakage, mover], 4, radar, simulation, waveform=sweep, **sections)
        maps = gpuradar.process(described, backend=backend).maps
        return 10 * np.log10(maps[:, 0, 22:, 200:].mean())

    other = [{"prf": 8137, "duration": 120e-6, "bandwidth": -3e8}]
    quiet = floor_db([])
    assert floor_db(other) - quiet > 15
    assert floor_db(other, blanker={}) - quiet < 1


def test_the_status_line_shows_the_share(qt):
    from gnuradio.gpuradar import displays

    radar, graph = companion.LiveRadar(interfered()), gr.top_block()
    status = displays.status_line(radar.layouts["plots"], blankers=lambda: radar.made("blanker"))
    graph.connect(radar.source(backend="cpu"), gpuradar.receiver(radar, "cpu"), status)
    graph.run()
    status.refresh()
    share = gpuradar.process(interfered(), backend="cpu").summary["share_blanked"]
    assert f"{share:.2%} blanked" in status.widget.text()
