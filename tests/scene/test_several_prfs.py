# SPDX-License-Identifier: GPL-3.0-or-later
"""CPIs that take several PRFs in turn, and echoes from beyond the unambiguous range."""

import numpy as np
import pytest
from drawn import NOISE, WAVELENGTH, cpis_of, drawn, quiet, windows
from gnuradio import gpuradar
from harness import RATE
from scenes import CELL_M, describe, outcome_of
from scipy import stats

PULSES = 6
INTERVALS = (200, 230, 170)  # in samples
SAMPLES = (190, 225, 150)


def in_turn(intervals, samples=(), **more):
    pulses = windows(pulses=PULSES, samples=min(intervals), **more)
    return pulses.in_turn([RATE / each for each in intervals], list(samples))


def transmissions(intervals, cpis):
    """The sample at which each pulse leaves, from ten rounds before time 0, and pulse 0's place."""
    before = 10 * len(intervals) * PULSES
    gaps = np.resize(np.repeat(intervals, PULSES), before + cpis * PULSES)
    starts = np.cumsum(gaps) - gaps
    return starts - starts[before], before


@pytest.mark.parametrize("cell", [60, 310, 777, 4321])
@pytest.mark.parametrize("entries", [1, 3])
def test_each_window_hears_the_pulses_that_left_a_round_trip_before(backend, entries, cell):
    intervals, samples, if_frequency = INTERVALS[:entries], SAMPLES[:entries], 1.234e6
    seen = gpuradar.target(range_m=cell * CELL_M, range_rate_mps=-0.9, snr_db=10 * np.log10(PULSES))
    source = quiet(
        in_turn(intervals, samples), 7, backend=backend, targets=[seen], if_frequency=if_frequency
    )
    sent, first = transmissions(intervals, 7)
    echoes = np.exp(-4j * np.pi * (cell * CELL_M - 0.9 * sent / RATE) / WAVELENGTH)
    heard = dict(zip(sent + cell, echoes, strict=True))
    cpis = cpis_of(source)
    assert len(cpis) == 7 and max(abs(x).max() for x in cpis) > 0.99
    for cpi, (x,) in enumerate(cpis):
        times = sent[first + cpi * PULSES :][:PULSES, None] + np.arange(samples[cpi % entries])
        expected = np.array([[heard.get(time, 0) for time in row] for row in times])
        assert abs(x - expected * np.exp(2j * np.pi * if_frequency * times / RATE)).max() < 1e-3


@pytest.mark.parametrize("real_if", [False, True])
def test_a_described_radar_finds_a_far_fast_target_at_each_prfs_fold(backend, real_if):
    prfs, samples = np.array([5000, 5400, 5900]), np.array([1500, 1400, 1300])
    radar = {"prf": prfs.tolist(), "samples_per_pulse": samples.tolist()}
    more = {}
    if real_if:
        radar |= {"sample_rate": 4 * RATE, "samples_per_pulse": (4 * samples).tolist()}
        more = {"ddc": {"if_frequency": 10.1234e6, "decimation": 4}}
        more["simulation"] = {"sample_type": "int16"}
    flight = {"east_m": 0, "north_m": 36_000, "north_mps": -178, "snr_db": 35}
    outcome = outcome_of(describe([flight], 6, radar, **more), backend)
    plots, truth, prf = outcome.plots, outcome.truth, np.tile(prfs, 2)
    assert list(plots["cpi"]) == list(range(6))
    folded = truth["range_m"] % (gpuradar.speed_of_light / 2 / prf)
    assert plots["range_m"] == pytest.approx(folded, abs=CELL_M / 2)
    assert plots["doppler_hz"] == pytest.approx(2 * 178 / WAVELENGTH - prf, abs=20)


def test_the_truth_has_each_cpis_own_times_and_pointing():
    seen = gpuradar.target(range_m=900, range_rate_mps=250, snr_db=0)
    antenna = gpuradar.antenna.rotating(1000)
    source = quiet(in_turn(INTERVALS), antenna=antenna, targets=[seen], beamwidth_deg=20)
    sent, first = transmissions(INTERVALS, 9)
    starts = sent[first::PULSES] / RATE
    for cpi, middle in enumerate((starts[:-1] + starts[1:]) / 2):
        (row,) = source.truth(cpi)
        assert (row.time_s, row.mid_time_s) == pytest.approx((starts[cpi], middle), rel=1e-12)
        assert row.range_m == pytest.approx(900 + 250 * middle, rel=1e-12)
        assert row.snr_db == pytest.approx(-80 * np.log10(2) * (6000 * middle / 20) ** 2)


@pytest.mark.parametrize("spikes", [{}, {"distribution": "k", "shape": 1000}])
def test_far_clutter_lies_where_each_windows_own_earlier_pulses_put_it(backend, spikes):
    extent = {"min_range_m": 120 * CELL_M, "max_range_m": 560 * CELL_M}
    patch = gpuradar.clutter(cnr_db=0, **extent, **spikes)
    x = drawn(in_turn(INTERVALS), 3 * 400, backend=backend, clutters=[patch])[:, 0]
    powers = np.mean(abs(x.reshape(400, 3 * PULSES, -1)) ** 2, axis=0)
    sent, first = transmissions(INTERVALS, 3)
    delays = (sent[first:, None] + np.arange(170))[..., None] - sent
    stretches = np.count_nonzero((delays >= 120) & (delays <= 560), axis=2)
    assert set(stretches.ravel()) >= {2, 3} and abs(powers / stretches - 1).max() < 0.28


def test_second_time_round_ground_cancels_except_in_the_first_window_of_a_new_prf(backend):
    patch = gpuradar.clutter(cnr_db=0, width_mps=0, max_range_m=335 * CELL_M)
    x = drawn(in_turn((200, 200, 230)), 3 * 40, backend=backend, clutters=[patch])[:, 0, :, :100]
    left = np.mean(abs(np.diff(x, axis=1).reshape(40, 3, PULSES - 1, -1)) ** 2, axis=(0, 3))
    assert left[:, 1:].max() < 1e-9
    assert left[:, 0] == pytest.approx([2, 0, 2], rel=0.08, abs=1e-9)


def test_clutter_with_no_far_edge_fills_each_window_once(backend):
    patch = gpuradar.clutter(cnr_db=0, width_mps=0)
    cpis = cpis_of(quiet(in_turn(INTERVALS, SAMPLES), 3 * 60, backend=backend, clutters=[patch]))
    for entry in range(3):
        x = np.array(cpis[entry::3])
        assert np.mean(abs(x) ** 2) == pytest.approx(1, abs=0.05)
        assert abs(np.diff(x, axis=2)).max() < 1e-5


def test_each_cpi_has_noise_of_its_own(backend):
    pulses = in_turn(INTERVALS, SAMPLES)
    source = gpuradar.simulator(
        pulses, gpuradar.waveform.rect(1e-6), gpuradar.scene(), cpis=30, backend=backend
    )
    values = np.concatenate([x.ravel() for x in cpis_of(source)])
    assert len(set(values)) == values.size == 10 * PULSES * sum(SAMPLES)
    assert stats.kstest(values.real * np.sqrt(2), "norm").pvalue > 1e-3


def test_a_repeat_source_takes_whole_rounds():
    pulses = in_turn(INTERVALS, SAMPLES, channels=2)
    held = cpis_of(quiet(pulses, 6, clutters=[gpuradar.clutter()]))
    data = (np.concatenate([x.ravel() for x in held]) * np.sqrt(NOISE)).astype(np.complex64)
    again = cpis_of(gpuradar.repeat_source(pulses, data, 14, as_samples=True, backend="cpu"))
    assert len(again) == 14 and all(np.allclose(x, held[n % 6]) for n, x in enumerate(again))
    with pytest.raises(ValueError, match="whole rounds"):
        gpuradar.repeat_source(pulses, data[: held[0].size], 1, as_samples=True, backend="cpu")
