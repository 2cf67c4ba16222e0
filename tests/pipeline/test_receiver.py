# SPDX-License-Identifier: GPL-3.0-or-later
"""The one-block receiver, and the Radar that passes sliders on to it."""

import numpy as np
import pytest
from gnuradio import blocks, gpuradar, gr
from gnuradio.gpuradar import companion

CPIS = 12
SCENE = {
    "radar": {
        "sample_rate": 10e6,
        "carrier_frequency": 3e9,
        "prf": 5000,
        "pulses_per_cpi": 32,
        "samples_per_pulse": 400,
    },
    "waveform": {"duration": 4e-6, "bandwidth": 8e6},
    "mti": {"pulses": 2},
    "cfar": {"pfa": 1e-8},
    "clutter_map": {"pfa": 1e-8, "censor_scans": 0},
    "simulation": {
        "cpis": CPIS,
        "targets": [
            {"range_m": 3000, "range_rate_mps": 80, "snr_db": 30},
            {"range_m": 4500, "snr_db": 30, "start_time": 0.03},
        ],
    },
}
MONOPULSE = SCENE | {"monopulse": {"azimuth_slope": 0.5}}


class Rig:
    """A radar's source into a receiver, with sinks sized as GRC sizes them."""

    def __init__(self, description=SCENE, max_length=0, **options):
        self.radar = companion.LiveRadar(description, max_length=max_length)
        self.graph, self.source = gr.top_block(), self.radar.source()
        self.receiver = gpuradar.receiver(self.radar, **{"backend": "cpu"} | options)
        for port in range(self.radar.pulses.channels):
            self.graph.connect((self.source, port), (self.receiver, port))
        self.plots = gpuradar.plot_sink(self.radar.layouts["plots"], keep=-1, backend="cpu")
        self.graph.connect(self.receiver, self.plots)

    def tap(self, port, sink):
        self.graph.connect((self.receiver, port), sink)
        return sink

    def run(self):
        self.graph.run()
        return self.plots.take().records


def at(plots, range_m):
    return plots[abs(plots["range_m"] - range_m) < 15]


@pytest.mark.parametrize(("lanes", "split"), [(1, "cpi"), (3, "cpi"), (3, "range")])
def test_the_receiver_gives_the_applications_results_and_their_thresholds(backend, lanes, split):
    expected = gpuradar.process(MONOPULSE, backend=backend)
    devices = [0 if backend == "cuda" else "cpu"] * lanes
    rig = Rig(MONOPULSE, backend=backend, devices=devices, split=split, maps=True, thresholds=True)
    layouts, cells = rig.radar.layouts, rig.radar.layouts["mtd"].cells
    detections = rig.tap(1, gpuradar.detection_sink(layouts["detections"], keep=-1, backend="cpu"))
    maps, limits = rig.tap(2, blocks.vector_sink_c(cells)), rig.tap(4, blocks.vector_sink_f(cells))

    plots = rig.run()
    assert len(plots) == len(expected.plots) > CPIS
    np.testing.assert_allclose(plots["range_m"], expected.plots["range_m"], atol=1e-2)
    np.testing.assert_allclose(plots["azimuth_deg"], expected.plots["azimuth_deg"], atol=1e-3)
    power = abs(np.reshape(maps.data(), (CPIS, -1, cells))) ** 2
    assert np.linalg.norm(power - expected.maps[:, 0]) < 2e-6 * np.linalg.norm(power)
    found = detections.take().records
    found = found[found["detector"] == gpuradar.reports.CFAR]
    crossed = np.argwhere(power > np.reshape(limits.data(), power.shape))
    listed = np.c_[found["cpi"], found["doppler_bin"] + 16, found["range_cell"]]
    np.testing.assert_array_equal(
        crossed[abs(crossed[:, 1] - 16) > 2], listed[abs(listed[:, 1] - 16) > 2]
    )


def test_the_receivers_pfa_changes_at_the_stated_cpi():
    rig = Rig()
    assert rig.receiver.set_pfa(1e-2, 6) == 6
    counts = np.bincount(rig.run()["cpi"])
    assert counts[:6].max() <= 2 and counts[6:].min() > 20


def test_the_receivers_waveform_changes_at_the_stated_cpi():
    rig, down = Rig(), gpuradar.waveform.lfm(4e-6, -8e6)
    rig.source.set_waveform(down, 4)
    assert rig.receiver.set_waveform(down, 8) == 8
    target = at(rig.run(), 3000)
    assert target["cpi"][target["snr_db"] > 20].tolist() == [0, 1, 2, 3, 8, 9, 10, 11]


def test_a_frozen_clutter_map_never_learns_a_newcomer():
    learning, frozen = Rig(), Rig()
    frozen.receiver.set_frozen(True, 5)
    assert at(learning.run(), 4500)["cpi"].max() < 8
    assert at(frozen.run(), 4500)["cpi"].tolist() == list(range(5, CPIS))


def test_a_setter_for_a_missing_stage_is_refused():
    receiver = Rig({k: v for k, v in SCENE.items() if k != "clutter_map"}).receiver
    with pytest.raises(ValueError, match=r"no \[clutter_map\]"):
        receiver.set_frozen(True)
    with pytest.raises(ValueError, match=r"no \[beamformer\]"):
        receiver.set_weights([[1]])


def test_the_radar_switches_transmitter_and_receiver_together():
    rig, longer = Rig(max_length=60), gpuradar.waveform.lfm(6e-6, -8e6)
    rig.source.set_waveform(rig.radar.waveform, 5)  # as if the transmitter were at CPI 5
    rig.radar.set_waveform(longer)
    target = at(rig.run(), 3000)
    assert target["cpi"][target["snr_db"] > 20].tolist() == list(range(CPIS))
    (compression,) = rig.receiver.chain.stages["compression"]
    assert len(compression.output_layout().range.replica) == 60


def test_a_waveform_too_long_for_the_receiver_is_not_transmitted():
    rig = Rig()
    with pytest.raises(ValueError, match="60"):
        rig.radar.set_waveform(gpuradar.waveform.lfm(6e-6, -8e6))
    assert len(at(rig.run(), 3000)) == CPIS


def test_the_radar_freezes_the_clutter_maps_that_it_has_made():
    rig = Rig()
    rig.receiver.set_frozen(False, 5)  # as if it were at CPI 5
    rig.radar.set_frozen(True)
    assert at(rig.run(), 4500)["cpi"].tolist() == list(range(5, CPIS))


def test_a_sliders_value_that_cannot_be_made_changes_nothing():
    taken = []
    for bandwidth in (0, 8e6):
        companion.attempt(taken.append, lambda b=bandwidth: gpuradar.waveform.lfm(8.5e-6, b))
    assert [waveform.bandwidth for waveform in taken] == [8e6]
