# SPDX-License-Identifier: GPL-3.0-or-later
"""CW, sonar, frames with pauses, and sweeps that are given by their start or not yet dechirped."""

import numpy as np
import pytest
import reference
from beat_scene import CARRIER, LIGHT, MIMO, Point, Sensor
from formats import summary_of, table, with_changes, write_sigmf_pair, write_toml
from gnuradio import gpuradar
from gnuradio.gpuradar.app.main import main
from harness import noise

pytestmark = pytest.mark.filterwarnings("error::gnuradio.gpuradar.InputWarning")

CW = {"radar": {"mode": "cw", "sample_rate": 8e3, "carrier_frequency": 10e9, "pulses_per_cpi": 256}}
PULSED = {
    "radar": {
        "sample_rate": 1e6,
        "carrier_frequency": 3e9,
        "prf": 5000,
        "pulses_per_cpi": 16,
        "samples_per_pulse": 128,
    },
    "waveform": {"duration": 16e-6, "bandwidth": 8e5},
    "cfar": {"pfa": 1e-9},
}
SDR = with_changes(
    PULSED,
    {
        "radar": {"mode": "fmcw", "samples_per_pulse": 160},
        "waveform": {"duration": 160e-6},
        "pulse_compression": {"dechirp": True},
        "cfar": {"kind": "ca"},
    },
)


def tone(hertz):
    """With a mixer's offset."""
    return 30 + np.exp(2j * np.pi * hertz / 8e3 * np.arange(768)) + noise((768,))


@pytest.mark.parametrize("is_real", [False, True])
def test_cw_gives_one_speed_with_no_range_and_nothing_at_rest(backend, is_real):
    x = tone(-910.0)
    done = gpuradar.process(CW, x.real if is_real else x, backend=backend)
    doppler = 910.0 if is_real else -910.0
    assert done.plots["doppler_hz"] == pytest.approx([doppler] * 3, abs=5)
    assert done.plots["range_rate_mps"] == pytest.approx(-doppler * LIGHT / 2e10, abs=0.08)
    assert np.isnan(done.plots["range_m"]).all()
    assert done.detections["doppler_hz"] == pytest.approx(doppler, abs=2 * 8e3 / 256)
    assert done.summary["cells_tested"] == 3 * (126 if is_real else 253)


def test_cw_draws_speed_against_time_and_repeats(tmp_path, monkeypatch):
    pytest.importorskip("matplotlib")
    monkeypatch.setattr("signal.signal", lambda *_: None)
    np.save(tmp_path / "x.npy", tone(500.0).real)
    described = write_toml(tmp_path / "radar.toml", CW | {"input": {"path": "x.npy"}})
    assert main([str(described), "--out", str(tmp_path / "a"), "--backend", "cpu"]) == 0
    assert (tmp_path / "a/speed_time.png").read_bytes().startswith(b"\x89PNG")
    again = gpuradar.process(summary_of(tmp_path / "a")["description"], backend="cpu")
    drawn = table(tmp_path / "a/plots.csv")
    assert again.plots["doppler_hz"] == pytest.approx(drawn["doppler_hz"], abs=1e-3)


def test_a_sonar_in_frames_is_simulated_and_measured(backend):
    tables = {
        "radar": {
            "sample_rate": 6e3,
            "carrier_frequency": 10e3,
            "prf": 20,
            "pulses_per_cpi": 16,
            "samples_per_pulse": 200,
            "wave_speed": 343,
            "frame_period": 10,
        },
        "waveform": {"duration": 5e-3, "bandwidth": 4e3},
        "cfar": {"pfa": 1e-9},
        "antenna": {"rpm": 1},
        "simulation": {
            "cpis": 3,
            "targets": [{"range_m": 2, "range_rate_mps": 0.04, "snr_db": 30}],
        },
    }
    plots = gpuradar.process(tables, backend=backend).plots
    assert plots["mid_time_s"] == pytest.approx([0.4, 10.4, 20.4])
    assert plots["azimuth_deg"] == pytest.approx(6 * plots["mid_time_s"])
    assert plots["range_m"] == pytest.approx(2 + 0.04 * plots["mid_time_s"], abs=0.005)
    assert plots["range_rate_mps"] == pytest.approx(0.04, abs=0.002)


@pytest.mark.parametrize("bandwidth", [8e9, -8e9])
def test_a_start_frequency_gives_speeds_at_the_middle_of_what_is_sampled(bandwidth):
    sensor = Sensor(bandwidth=bandwidth)
    changes = {
        "radar": {"carrier_frequency": None, "start_frequency": CARRIER - bandwidth},
        "waveform": {"duration": 64e-6, "bandwidth": 4 * bandwidth},
        "cfar": {"kind": "ca"},
    }
    changes["radar"]["window_delay"] = 8e-6
    x = sensor.beats([Point(0.5, 1.5, 1.0)])
    (plot,) = gpuradar.process(sensor.described(**changes), x, backend="cpu").plots
    assert plot["range_rate_mps"] == pytest.approx(1.5, rel=0.01)


def sweeps(triangle, lead):
    """Leakage, and an echo 40 samples late, in a stream that begins `lead` samples early."""
    up = np.pad(reference.lfm(160e-6, 8e5, 1e6), (0, 40))
    sent = np.tile(np.r_[up, up.conj() if triangle else up], 17) / abs(up).max()
    return np.roll(10 * sent + np.roll(sent, 40) + 0.3 * noise(sent.shape), lead)


@pytest.mark.parametrize("sweep", ["sawtooth", "triangle"])
def test_sweeps_to_dechirp_may_begin_anywhere_and_are_held_against_gated(tmp_path, sweep):
    def described(lead, **keys):
        sweeps(sweep == "triangle", lead).astype("<c8").tofile(tmp_path / "x.bin")
        given = {"path": tmp_path / "x.bin", "format": "fc32"} | keys
        return with_changes(SDR, {"waveform": {"sweep": sweep}, "input": given})

    for lead, keys in ((277, {"start": "leakage"}), (0, {"gated": False})):
        plots = gpuradar.process(described(lead, **keys), backend="cpu").plots
        assert plots["range_m"] == pytest.approx([40e-6 * LIGHT / 2] * 2, abs=20)
    with pytest.raises(gpuradar.InputError, match="gated = false"):
        gpuradar.Radar(described(0))


@pytest.mark.parametrize("stated", [None, 3e9])
def test_each_cpi_has_the_speed_of_its_own_carrier_and_frames_are_no_gaps(tmp_path, stated):
    carriers, x = np.array([3e9, 3.3e9, 3.6e9]), 0.01 * noise((3, 16, 128))
    cycles = np.outer(2 * 40 * carriers / LIGHT / 5000, np.arange(16))
    x[..., 50:66] += 0.3 * np.exp(2j * np.pi * cycles)[..., None] * reference.lfm(16e-6, 8e5, 1e6)
    captures = [
        {
            "sample_start": n * 2048,
            "frequency": hertz,
            "datetime": f"2025-01-01T00:00:00.{at}00000Z",
        }
        for n, (hertz, at) in enumerate(zip(carriers, (0, 1, 4), strict=True))
    ]
    path = write_sigmf_pair(tmp_path / "x", x.tobytes(), captures, {"sample_rate": 1e6})
    changes = {"radar": {"carrier_frequency": stated, "frame_period": 0.1}, "input": {"path": path}}
    done = gpuradar.process(with_changes(PULSED, changes), backend="cpu")
    assert (list(done.plots["cpi"]), done.summary["gaps"]) == ([0, 1, 4], 1)
    assert done.plots["range_rate_mps"] == pytest.approx(-40, abs=0.5)
    steered = {"beamformer": {"spacing": 0.05, "angles_deg": [10]}, "radar": PULSED["radar"]}
    with pytest.raises(gpuradar.InputError, match="spacing holds only there"):
        gpuradar.Radar(with_changes(with_changes(PULSED, changes), steered))


@pytest.mark.parametrize(
    ("base", "changes", "words"),
    [
        (SDR, {"simulation": {}}, "doesn't model .pulse_compression. dechirp"),
        (MIMO.described(), {"simulation": {}}, "doesn't model .array. transmitters"),
        (
            Sensor().described(waveform={"sweep": "triangle"}),
            {"simulation": {}},
            "model .*triangle",
        ),
        (CW, {"simulation": {}}, ".simulation. doesn't apply"),
        (CW, {"waveform": {"duration": 1}}, ".waveform. doesn't apply"),
        (CW, {"radar": {"prf": 100}}, "the sample rate in CW mode"),
        (PULSED, {"radar": {"frame_period": 1e-3}}, "at least the 0.0032 s"),
        (PULSED, {"radar": {"frame_period": 1}, "usrp": {"address": "type=mock"}}, "continuous"),
        (SDR, {"radar": {"start_frequency": 3e9}}, "without carrier_frequency"),
        (SDR, {"radar": {"start_frequency": 77, "carrier_frequency": None}}, "must be in Hz"),
        (SDR, {"input": {"format": "fc32", "bits": 12}}, "signed 16-bit words"),
        (SDR, {"input": {"format": "dca1000_2lane", "lanes": [0]}}, "four lanes"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(base, changes, words):
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.Radar(with_changes(base, changes))
