# SPDX-License-Identifier: GPL-3.0-or-later
"""Ranges behind a DDC, of pulses that NumPy makes at the rate before it."""

import numpy as np
import pytest
from gnuradio import blocks, gpuradar
from harness import CARRIER, Bench, noise, source_of
from reference import SPEED_OF_LIGHT

RATE, IF, PRF, PULSES, SAMPLES = 40e6, 10e6, 20e3, 8, 1600
START = 601  # the input sample at which the echo begins
SAMPLE_M = SPEED_OF_LIGHT / 2 / RATE
RANGE_M = START * SAMPLE_M
CLOSE_M = 0.25 * SAMPLE_M  # the smallest lag, at a decimation of 2, is twice this
BARKER = np.array([1, 1, 1, 1, 1, -1, -1, 1, 1, -1, 1, -1, 1])
CHIRP = {"duration": 8e-6, "bandwidth": 4e6}


def chirp(duration, bandwidth, rate=RATE):
    length = round(duration * rate)
    t = (np.arange(length) - (length - 1) / 2) / rate
    return np.exp(1j * np.pi * bandwidth / duration * t**2)


def windows(pulse, start=START):
    """[pulse, sample] at the IF, with little noise."""
    x = 1e-3 * noise((PULSES, SAMPLES))
    x[:, start : start + len(pulse)] += 0.5 * pulse
    return (x * np.exp(2j * np.pi * IF / RATE * np.arange(SAMPLES))).astype(np.complex64)


def describe(waveform=CHIRP, decimation=4, radar=(), **sections):
    timing = {"prf": PRF, "pulses_per_cpi": PULSES, "samples_per_pulse": SAMPLES}
    return {
        "radar": {"sample_rate": RATE, "carrier_frequency": CARRIER, **timing, **dict(radar)},
        "waveform": waveform,
        "ddc": {"if_frequency": IF, "decimation": decimation},
        "cfar": {"pfa": 1e-9, "guard_range": 16},
        **sections,
    }


def strongest(plots):
    return plots["range_m"][plots["power"].argmax()]


def range_in(description, x, backend, **options):
    return strongest(gpuradar.process(description, x, backend=backend, **options).plots)


def plots_behind(bench, last, waveform, backend):
    """The rest of a hand-drawn chain. Returns its compression and its sink."""
    where = {"backend": backend}
    compression = gpuradar.pulse_compression(last.output_layout(), waveform, **where)
    last = bench.then(last, compression)
    for stage in (gpuradar.mtd, gpuradar.cfar, gpuradar.plot_extractor):
        last = bench.then(last, stage(last.output_layout(), **where))
    return compression, bench.reports(last)


@pytest.mark.parametrize("decimation", [1, 2, 4, 5])
@pytest.mark.parametrize("duration", [8e-6, 8.025e-6, 7.975e-6])
def test_a_chirp_of_any_length_is_where_it_starts(backend, decimation, duration):
    waveform = CHIRP | {"duration": duration}
    found = range_in(describe(waveform, decimation), windows(chirp(**waveform)), backend)
    assert found == pytest.approx(RANGE_M, abs=CLOSE_M)


@pytest.mark.parametrize(
    ("waveform", "pulse", "compression"),
    [
        ({"kind": "barker", "duration": 2.6e-6}, BARKER.repeat(8), {"window": "rect"}),
        ({"kind": "rect", "duration": 0.4e-6}, np.ones(16), {"window": "rect"}),
        (CHIRP, chirp(**CHIRP), {"filter": "mismatched", "taps": 121}),
    ],
    ids=["code", "plain", "mismatched"],
)
def test_so_is_any_other_pulse_of_real_samples(backend, waveform, pulse, compression):
    description = describe(waveform, pulse_compression=compression)
    # Over a whole cell, since a pointed peak is interpolated towards the nearest cell.
    found = [range_in(description, windows(pulse, START + n).real, backend) for n in range(4)]
    assert np.mean(found) == pytest.approx(RANGE_M + 1.5 * SAMPLE_M, abs=CLOSE_M)


def test_a_replica_that_was_measured_behind_the_ddc_has_no_lag(backend, tmp_path):
    np.save(tmp_path / "pulse.npy", chirp(**CHIRP)[::4])
    description = describe({"kind": "file", "path": str(tmp_path / "pulse.npy")})
    found = range_in(description, windows(chirp(**CHIRP)), backend)
    assert found == pytest.approx(RANGE_M, abs=CLOSE_M)


def test_a_calibration_takes_off_its_own_delay_and_the_lag_goes_once(backend, tmp_path):
    (tmp_path / "radio.toml").write_text(
        f"format_version = 1\nsample_rate = {RATE}\ncarrier_frequency = {CARRIER}\n"
        f"delay = {40 / RATE}\ngains_db = [0.0]\nphases_deg = [0.0]\n"
    )
    description = describe(radar={"calibration": str(tmp_path / "radio.toml")})
    found = range_in(description, windows(chirp(**CHIRP), START + 40), backend)
    assert found == pytest.approx(RANGE_M, abs=CLOSE_M)


def test_lanes_that_share_the_range_agree():
    lanes = {"devices": ["cpu"] * 3, "split": "range"}
    found = range_in(describe(), windows(chirp(**CHIRP)), "cpu", **lanes)
    assert found == pytest.approx(RANGE_M, abs=CLOSE_M)


def test_a_hand_drawn_chain_is_right_also_after_its_waveform_changes(backend):
    durations = (8.025e-6, 7.975e-6, 7.95e-6)  # their lags are 2, 1 and 0.5 samples
    x = np.array([[windows(chirp(duration, 4e6))] for duration in durations])
    first, *later = (gpuradar.waveform.lfm(duration, 4e6) for duration in durations)
    bench, pulses = Bench(), gpuradar.layout.pulses(RATE, PRF, PULSES, SAMPLES)
    ddc = bench.feed(x, gpuradar.ddc(pulses, IF, 4, backend=backend))
    compression, sink = plots_behind(bench, ddc, first, backend)
    for cpi, waveform in enumerate(later, 1):
        compression.set_waveform(waveform, cpi)
    bench.run()
    plots = sink.take().records
    found = [strongest(plots[plots["cpi"] == cpi]) for cpi in range(len(x))]
    assert found == pytest.approx([RANGE_M] * len(x), abs=CLOSE_M)


def test_a_stream_ddc_is_right_under_the_layout_of_a_pulse_ddc(backend):
    bench, pulses = Bench(), gpuradar.layout.pulses(RATE, PRF, PULSES, SAMPLES)
    ddc = gpuradar.stream_ddc(RATE, IF, 4, "complex64", backend=backend)
    bench.graph.connect(source_of(windows(chirp(**CHIRP)), 8), ddc)
    decimated = gpuradar.ddc(pulses, IF, 4, backend="cpu").output_layout()
    framer = bench.then(ddc, gpuradar.pulse_framer(decimated, backend=backend))
    _, sink = plots_behind(bench, framer, gpuradar.waveform.lfm(**CHIRP), backend)
    bench.run()
    assert strongest(sink.take().records) == pytest.approx(RANGE_M, abs=CLOSE_M)


@pytest.mark.parametrize("duration", [8e-6, 8.025e-6])
def test_a_simulation_is_right_in_a_run_in_a_receiver_and_when_replayed(backend, duration):
    waveform = CHIRP | {"duration": duration}
    scene = {"cpis": 1, "targets": [{"range_m": RANGE_M, "snr_db": 60}]}
    described = describe(waveform, simulation=scene)
    radar, bench, recorder = gpuradar.Radar(described), Bench(), blocks.vector_sink_c()
    source, receiver = radar.source(), gpuradar.receiver(radar, backend)
    sink = gpuradar.plot_sink(receiver.chain.plots.layout, keep=-1, backend="cpu")
    bench.graph.connect(source, receiver, sink)
    bench.graph.connect(source, recorder)
    bench.run()
    recorded = np.array(recorder.data(), np.complex64).reshape(PULSES, SAMPLES)

    found = [range_in(described, x, backend) for x in (None, recorded)]
    assert [*found, strongest(sink.take().records)] == pytest.approx([RANGE_M] * 3, abs=CLOSE_M)
    # The simulator's echo is the one that NumPy makes, and not that of a sample either side.
    made = (windows(chirp(**waveform), START + shift)[0] for shift in (-1, 0, 1))
    early, right, late = (abs(np.vdot(each, recorded[0])) for each in made)
    assert right > max(early, late) and early == pytest.approx(late, rel=0.003)
    assert gpuradar.Radar(radar.description, closed_loop=True).layouts[
        "mtd"
    ].range_start == pytest.approx(0, abs=1e-9)
