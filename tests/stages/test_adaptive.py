# SPDX-License-Identifier: GPL-3.0-or-later
"""MVDR and STAP."""

import jammed
import numpy as np
import pytest
import reference
from gnuradio import gpuradar
from harness import CARRIER, RATE, Bench, noise, pulses_of, through
from jammed import loss_db, steering

HALF = gpuradar.speed_of_light / CARRIER / 2
JAMMERS = [(-32, 40), (21, 50)]
CHIRP = np.exp(1j * np.pi * 0.8 / 32 * (np.arange(32) - 15.5) ** 2)


def weights_of(x, backend, angles=(0,), kind="profiles", **keys):
    """[CPI, beam, row, weight]"""
    stream = pulses_of(x)
    stages = []
    if kind == "map":
        stages = [gpuradar.mtd(stream.as_profiles(), "rect", output="complex", backend=backend)]
    stream = stages[0].output_layout() if stages else stream.as_profiles()
    finder = gpuradar.adaptive_weights(stream, HALF, angles, backend=backend, **keys)
    return through(x, *stages, finder)


def described(x, beamformer, **sections):
    _, elements, pulses, samples = x.shape
    radar = {"sample_rate": RATE, "carrier_frequency": CARRIER, "prf": 2000, "channels": elements}
    return {
        "radar": radar | {"pulses_per_cpi": pulses, "samples_per_pulse": samples},
        "waveform": {"duration": 32 / RATE, "bandwidth": 0.8 * RATE},
        "beamformer": {"spacing": HALF, "angles_deg": [0]} | beamformer,
        "cfar": {"pfa": 1e-9},
    } | sections


def processed(x, beamformer, backend="cpu", options=None, **sections):
    axes = ("frame", "channel", "pulse", "sample")
    tables = described(x, beamformer, **sections)
    return gpuradar.process(tables, x, axes=axes, backend=backend, **options or {})


def with_target(x, way, cell, cycles, db):
    """`db` is in an element after compression, and `cycles` the Doppler over the PRF."""
    turning = np.exp(2j * np.pi * cycles * np.arange(x.shape[2]))
    x = x.copy()
    x[..., cell : cell + 32] += (
        np.einsum("e,p,s->eps", way, turning, CHIRP) * 10 ** (db / 20) / 32**0.5
    )
    return x


def test_mvdr_agrees_with_float64(transport):
    x, _ = jammed.jammed((3, 6, 8, 700), JAMMERS)
    x[..., 99] += 3 * steering(6, 5)[:, None] * noise((8,), 3)
    got = weights_of(x, transport, [0, 40], window="hamming", loading_db=7)
    quiescent = reference.line_array_weights(6, 0.5, [0, 40], "hamming")
    for cpi in range(3):
        wanted = jammed.mvdr(jammed.trained_on(x[cpi]), quiescent, 7)
        np.testing.assert_allclose(got[cpi, :, 0], wanted, atol=2e-6 * abs(wanted).max())


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("kind", "shape"),
    [("profiles", (2, 16, 32, 333)), ("profiles", (1, 53, 8, 4200)), ("map", (2, 19, 8, 301))],
)
def test_a_gpu_leaves_out_the_cells_that_the_cpu_does(kind, shape):
    x, _ = jammed.jammed(shape, JAMMERS)
    x[..., 40:44] += (
        steering(shape[1], 2)[:, None, None] * [300, 30, 3, 1] * noise((shape[2], 1), 7)
    )
    x[:, -2:] = 0.01 * noise((shape[0], 2, *shape[2:]), 8)
    wanted = weights_of(x, "cpu", [0, 12], kind)
    got = weights_of(x, "cuda", [0, 12], kind)
    np.testing.assert_allclose(got, wanted, atol=1e-4 * abs(wanted).max())


def test_stap_agrees_with_float64(backend):
    x, _ = jammed.ridge((1, 4, 8, 150), 30)
    x /= np.sqrt(np.mean(abs(x) ** 2, axis=(0, 1, 2)))  # so that no cell stands out
    got = weights_of(x, backend, [10], "map", loading_db=2, doppler_bins=1)[0, 0]
    maps = np.fft.fftshift(np.fft.fft(x[0], axis=1), 1)
    agreeing = 0
    for row in range(8):
        wanted = jammed.stap(maps[:, row], steering(4, 10), np.eye(1), 2)
        scale = np.vdot(wanted, got[row]) / np.vdot(wanted, wanted)
        agreeing += np.allclose(got[row], wanted * abs(scale), atol=1e-4 * abs(got[row]).max())
    assert agreeing >= 5  # noise itself stands out now and then


@pytest.mark.parametrize("kind", ["profiles", "map"])
def test_the_mixer_forms_beams_with_the_weights_that_it_is_given(transport, kind):
    x, stream = noise((3, 3, 8, 50)), pulses_of(noise((3, 3, 8, 50)))
    stream = stream.as_map("complex64") if kind == "map" else stream.as_profiles()
    shape = gpuradar.adaptive_weights.shape(stream, HALF, np.linspace(-50, 50, 9))
    weights, bench = noise((3, 9, shape.rows, shape.cells), 1), Bench()
    mixer = gpuradar.beam_mixer([stream, shape], backend=transport)
    taken = bench.tap(bench.feed(weights, bench.feed(x, mixer), first_port=3))
    bench.run()
    if kind == "map":
        near = np.concatenate([np.roll(x, shift, axis=2) for shift in (1, 0, -1)], axis=1)
        wanted = abs(np.einsum("cbre,cerk->cbrk", weights.conj().astype(complex), near)) ** 2
    else:
        wanted = np.einsum("cbe,cerk->cbrk", weights[:, :, 0].conj().astype(complex), x)
    np.testing.assert_allclose(taken(), wanted, atol=1e-6 * abs(wanted).max())


@pytest.mark.parametrize("strongest", [50, 70])
def test_mvdr_comes_near_the_true_covariances_weights(backend, strongest):
    x, covariance = jammed.jammed((8, 8, 16, 300), [(-32, 40), (21, strongest)])
    for weights in weights_of(x, backend)[:, 0, 0]:
        assert loss_db(weights, covariance, steering(8, 0)) < 0.7
        assert np.vdot(weights, steering(8, 0)) == pytest.approx(8**0.5, abs=1e-4)


@pytest.mark.parametrize("db", [10, 20, 30, 45])
def test_a_strong_target_beside_the_beam_doesnt_null_itself(backend, db):
    x, covariance = jammed.jammed((4, 8, 16, 500), JAMMERS)
    way = steering(8, 1.6)
    found = processed(with_target(x, way, 200, 0.25, db), {"method": "mvdr"}, backend)
    snr = found.maps[:, 0, 12, 200] / found.maps[:, 0, :6].mean(axis=(1, 2))
    windows = 10 ** (-(1.35 + 1.55) / 10)  # two Hammings, of 32 and of 16
    best = 10 ** (db / 10) * 16 * windows * np.vdot(way, np.linalg.solve(covariance, way)).real
    assert (10 * np.log10(best / snr) < 2).all()
    assert found.plots["cpi"].tolist() == [0, 1, 2, 3]


@pytest.mark.parametrize("clutter_db", [30, 50])
def test_still_clutter_doesnt_hide_a_jammer_from_mvdr(backend, clutter_db):
    x, _ = jammed.jammed((2, 8, 32, 500), [(25, 40)])
    x += 10 ** (clutter_db / 20) * noise((2, 8, 1, 500), 9)
    x = with_target(x, steering(8, 0), 200, 0.3, 2)
    plots = processed(x, {"method": "mvdr"}, backend, mti={"pulses": 3}).plots
    assert np.round(plots["range_cell"]).tolist() == [200, 200] and (plots["snr_db"] > 19).all()


@pytest.mark.parametrize("method", ["mvdr", "stap"])
@pytest.mark.parametrize(("elements", "quiet"), [(8, 3), (4, 2), (3, 1)])
def test_up_to_half_of_the_channels_may_be_broken(backend, method, elements, quiet):
    x, _ = jammed.jammed((2, elements, 16, 500), [(45, 40)])
    x = with_target(x, steering(elements, 0), 200, 0.25, 14)
    x[:, :quiet] = 0.01 * noise((2, quiet, 16, 500), 9)
    plots = processed(x, {"method": method}, backend).plots
    assert np.round(plots["range_cell"]).tolist() == [200, 200] and (plots["snr_db"] > 21).all()


@pytest.mark.parametrize("db", [33, 43, 53])
def test_a_targets_range_sidelobes_dont_null_it_behind_stap(backend, db):
    x = with_target(noise((2, 12, 16, 330)), steering(12, 3), 150, 0.12, db)
    beams = {"method": "stap", "angles_deg": [-10, -5, 0, 5, 10]}
    targets = processed(x, beams, backend, targets={}).targets
    assert len(targets) == 2 and abs(targets["azimuth_deg"] - 3).max() < 0.5
    np.testing.assert_allclose(abs(targets["range_rate_mps"]), 0.12 * 2000 * HALF, atol=2)


def test_auxiliaries_cancel_a_main_antennas_sidelobe(backend):
    x = noise((2, 3, 16, 300)) + np.array([30, 100, 100j])[:, None, None] * noise(
        (2, 1, 16, 300), 1
    )
    x = with_target(x, np.array([1, 0.03, 0.03]), 100, 0.25, 15)
    main = {"weights": [[1, 0, 0]], "spacing": None, "angles_deg": None}
    assert len(processed(x, main, backend).plots) == 0
    found = processed(x, main | {"method": "mvdr"}, backend)
    assert np.round(found.plots["range_cell"]).tolist() == [100, 100]
    assert np.median(found.maps) / np.log(2) < 1.15


def test_an_array_of_any_shape_is_steered_and_adapts(backend):
    places = np.random.default_rng(2).uniform(0, 6 * HALF, (10, 2))
    polarity = np.resize([1, 1, -1], 10)

    def way(azimuth, elevation):
        across, up = np.sin(np.radians([azimuth, elevation]))
        return polarity * np.exp(
            1j * np.pi / HALF * places @ [across * np.cos(np.radians(elevation)), up]
        )

    x = noise((1, 10, 16, 300)) + 300 * way(35, 20)[:, None, None] * noise((1, 1, 16, 300), 1)
    beams = {"method": "mvdr", "spacing": None, "angles_deg": [-30, -20, -10, 0, 10]}
    array = {"receivers": places.tolist(), "polarity": polarity.tolist()}
    x = with_target(x, way(-13, 0), 100, 0.25, 20)
    (target,) = processed(x, beams, backend, array=array, targets={}).targets
    assert target["azimuth_deg"] == pytest.approx(-13, abs=0.3)


@pytest.mark.parametrize("jammer", [12, 17, -2])
def test_angles_from_beams_stay_right_beside_a_jammer(jammer):
    x, _ = jammed.jammed((1, 16, 16, 900), [(jammer, 45)])
    azimuths = jammer + np.array([-12, -8, -5.5, 6.5, 9.3, 14])
    for n, azimuth in enumerate(azimuths):
        x = with_target(x, steering(16, azimuth), 60 + 140 * n, 0.1 * n - 0.2, 12)
    beams = {"method": "mvdr", "angles_deg": list(range(-30, 41, 5))}
    found = processed(x, beams, targets={})
    np.testing.assert_allclose(found.targets["azimuth_deg"], azimuths, atol=0.2)


@pytest.mark.parametrize(
    ("elements", "pulses", "cells"), [(8, 16, 1024), (12, 16, 250), (4, 32, 400)]
)
def test_stap_comes_near_the_optimum_off_the_ridge(backend, elements, pulses, cells):
    x, covariance = jammed.ridge((1, elements, pulses, cells), 40)
    weights, window = weights_of(x, backend, [0], "map")[0, 0], np.ones(pulses)
    losses = []
    for row, cycles in enumerate(np.arange(pulses) / pulses - 0.5):
        filters = window * np.exp(
            2j * np.pi * np.outer(cycles + np.r_[-1:2] / pulses, np.arange(pulses))
        )
        whole = (filters.T @ weights[row].reshape(3, elements)).ravel()
        way = np.kron(np.exp(2j * np.pi * cycles * np.arange(pulses)), steering(elements, 0))
        losses += [loss_db(whole, covariance, way)] * int(abs(cycles) > 0.1)
    assert max(losses) < 2.5


def test_stap_finds_a_target_that_is_among_few_cells_of_imperfect_elements(backend):
    x, _ = jammed.ridge((4, 12, 16, 330), 40)
    errors = 1 + 0.1 * noise((12,), 3)
    x = with_target(x, steering(12, 1), 150, 3 / 16, 10) * errors[:, None, None]
    assert len(processed(x, {}, backend).plots) == 0
    plots = processed(x, {"method": "stap"}, backend).plots
    assert plots["cpi"].tolist() == [0, 1, 2, 3] and (plots["snr_db"] > 26).all()
    np.testing.assert_allclose(
        plots["doppler_hz"], 375, atol=125 / 3
    )  # a third of a bin, as the manual says


@pytest.mark.parametrize("cycles", [0.2, 0.23, 0.34])
def test_a_strong_target_behind_stap_gives_one_plot_at_its_doppler(cycles):
    x = with_target(jammed.ridge((2, 8, 32, 400), 40)[0], steering(8, 0), 150, cycles, 25)
    found = processed(x, {"method": "stap"}, targets={}, mti={"pulses": 2})
    np.testing.assert_allclose(found.plots["doppler_hz"], [2000 * cycles] * 2, atol=12)
    assert len(found.targets) == 2


@pytest.mark.parametrize(
    ("method", "cfar"), [("mvdr", {}), ("stap", {}), ("stap", {"kind": "ca", "train_doppler": 2})]
)
def test_the_false_alarm_rate_holds(backend, method, cfar):
    shape = (200 if method == "mvdr" else 48, 6, 16, 500)  # MVDR's false alarms come in clumps
    x, _ = jammed.jammed(shape, JAMMERS) if method == "mvdr" else jammed.ridge(shape, 40)
    beams = {"method": method, "angles_deg": [-50, -10, 0, 10, 45, 60]}
    summary = processed(x, beams, backend, cfar=cfar | {"pfa": 1e-4}).summary
    assert 0.75 < summary["detections"] / summary["cells_tested"] / 1e-4 < 1.3


@pytest.mark.parametrize("method", ["mvdr", "stap"])
@pytest.mark.parametrize("fault", ["dead", "quiet", "equal"])
def test_a_broken_channel_loses_no_target(backend, method, fault):
    x = with_target(jammed.jammed((2, 8, 16, 300), JAMMERS)[0], steering(8, 0), 100, 0.25, 10)
    x[:, 3] = {"dead": 0, "quiet": 1e-3 * noise(x[:, 3].shape, 9), "equal": x[:, 2]}[fault]
    plots = processed(x, {"method": method}, backend).plots
    assert np.round(plots["range_cell"]).tolist() == [100, 100] and (plots["snr_db"] > 22).all()


@pytest.mark.parametrize("method", ["mvdr", "stap"])
def test_a_cpi_of_zeros_or_with_a_nan_spoils_no_other(backend, method):
    x = with_target(jammed.jammed((3, 4, 16, 300), JAMMERS)[0], steering(4, 0), 100, 0.25, 20)
    x[0], x[1, 2, 0, 7] = 0, np.nan
    found = processed(x, {"method": method}, backend)
    assert found.plots["cpi"].tolist() == [2] and found.summary["cpis_not_finite"] == 1
    assert not found.maps[0].any()


@pytest.mark.parametrize("method", ["mvdr", "stap"])
def test_lanes_by_cpi_give_what_one_does_and_by_range_are_refused(transport, method):
    x = with_target(jammed.jammed((7, 4, 8, 200), JAMMERS)[0], steering(4, 3), 100, 0.25, 20)
    beams = {"method": method, "angles_deg": [-15, 0, 15]}
    lanes = {"devices": [0, 0] if transport == "cuda" else ["cpu", "cpu"]}
    one, two = processed(x, beams, transport), processed(x, beams, transport, lanes)
    assert one.plots.tobytes() == two.plots.tobytes() and len(one.plots) >= 7
    with pytest.raises(gpuradar.InputError, match="split by cpi"):
        processed(x, beams, transport, lanes | {"split": "range"})


def test_the_weights_can_be_read_and_their_pattern_has_the_nulls(transport):
    x, _ = jammed.jammed((3, 8, 16, 300), JAMMERS)
    radar, bench = gpuradar.Radar(described(x, {"method": "mvdr"})), Bench()
    finder = gpuradar.adaptive_weights(pulses_of(x).as_profiles(), HALF, [0], backend=transport)
    assert finder.adapted().values.size == 0
    finder.set_weights(reference.line_array_weights(8, 0.5, [50]), at_cpi=2)
    taken = bench.tap(bench.feed(x, finder))
    bench.run()
    assert finder.adapted().cpi == 2
    np.testing.assert_array_equal(finder.adapted().values, taken()[2])
    before, after = gpuradar.beam_pattern(radar, taken()[1:, 0, 0], [0, 50, -32, 21])
    np.testing.assert_allclose([before[0], after[1]], 10 * np.log10(8), atol=0.01)
    assert max(*before[2:], *after[2:]) < -45


@pytest.mark.parametrize(
    ("samples", "beams", "sections", "words"),
    [
        (70, {"method": "stap"}, {}, "24 weights need at least 48 snapshots"),
        (300, {"method": "stap", "doppler_bins": 2}, {}, "must be odd"),
        (300, {"method": "stap"}, {"clutter_map": {}}, r"can't go with \[clutter_map\]"),
        (300, {"method": "stap"}, {"mtd": {"range_walk_mps": [-900, 900]}}, "each once"),
        (300, {"loading_db": 3}, {}, "loading_db applies only"),
        (300, {"method": "mvdr", "spacing": None}, {}, "spacing is needed"),
        (300, {"method": "mvdr"}, {"array": {"spacing": HALF}}, r"can't go with \[array\]"),
    ],
)
def test_what_cant_adapt_is_refused(samples, beams, sections, words):
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.Radar(described(np.empty((1, 8, 16, samples)), beams, **sections))
