# SPDX-License-Identifier: GPL-3.0-or-later
"""Targets that cross range cells during a CPI."""

import numpy as np
import pytest
import reference
from gnuradio import gpuradar
from harness import noise, pulses_of, through
from reference import SPEED_OF_LIGHT

RATE, CARRIER, PRF, PULSES, SAMPLES, CHIRP = 60e6, 1e9, 900, 64, 300, 40
CELL, SECONDS, BLIND = SPEED_OF_LIGHT / 2 / RATE, PULSES / PRF, SPEED_OF_LIGHT / CARRIER / 2 * PRF
AXES = ("frame", "channel", "pulse", "sample")
EIGHT_CELLS = 8 * CELL / SECONDS  # 281 m/s, which is two folds of Doppler


def described(span=(-300, 300), carrier=CARRIER, samples=SAMPLES, **tables):
    radar = {"sample_rate": RATE, "prf": PRF, "carrier_frequency": carrier}
    return {
        "radar": radar | {"pulses_per_cpi": PULSES, "samples_per_pulse": samples},
        "waveform": {"duration": CHIRP / RATE, "bandwidth": 0.8 * RATE},
        "mtd": {"range_walk_mps": list(span)} if span else {},
        "cfar": {"pfa": 1e-9},
    } | tables


def echo(cell, speed, snr_db, carrier=CARRIER, samples=SAMPLES):
    """One CPI of a target that is in `cell` at its middle, over noise of unit power."""
    distance = cell * CELL + speed * (np.arange(PULSES)[:, None] / PRF - SECONDS / 2)
    pulse = np.fft.fft(reference.lfm(CHIRP / RATE, 0.8 * RATE, RATE), 2 * samples)
    hertz = carrier + np.fft.fftfreq(2 * samples, 1 / RATE)
    windows = np.fft.ifft(pulse * np.exp(-4j * np.pi * hertz * distance / SPEED_OF_LIGHT))
    return windows[:, :samples] * np.sqrt(10 ** (snr_db / 10) / CHIRP / PULSES)


def process(tables, cpis, backend, seed=0, **more):
    """`seed` is the noise's, or None for none."""
    x = np.array(cpis, np.complex64)[:, None]
    x += 0 if seed is None else noise(x.shape, seed)
    return gpuradar.process(tables, x, backend=backend, axes=AXES, **more)


@pytest.mark.parametrize(
    ("carrier", "bins", "canceller", "output", "fused"),
    [(4e8, 16, 0, "power", True), (1e8, 21, 3, "complex", True), (2e8, 32, 2, "power", False)],
)
def test_the_map_agrees_with_float64(transport, carrier, bins, canceller, output, fused):
    # Noise in 0.8 of the band, which is what the shifts are designed for.
    spectra = noise((3, 2, 16, 151)) * (abs(np.fft.fftfreq(151)) < 0.4)
    x = (np.fft.ifft(spectra) * np.hanning(151)).astype(np.complex64)
    profiles = pulses_of(x, carrier_frequency=carrier).as_profiles()
    settings = {"bins": bins, "canceller_pulses": canceller, "output": output, "fused": fused}
    mtd = gpuradar.mtd(profiles, range_walk_mps=[-100, 400], backend=transport, **settings)
    maps = mtd.output_layout()
    rows = maps.doppler.first_bin + np.arange(maps.rows)
    assert maps.range_rate_mps(rows[0]) > 400 and maps.range_rate_mps(rows[-1]) < -100

    walk = reference.range_rate_mps(1, 100, bins, carrier) * 0.16 / reference.range_m(1, 10e6)
    z = reference.mti(x, reference.canceller(max(canceller, 1)))
    wanted = reference.unfolded_mtd(z, rows, bins, walk, 16)
    wanted = wanted if output == "complex" else reference.power(wanted)
    assert reference.relative_error(through(x, mtd), wanted) < 10 ** (-50 / 20)


@pytest.mark.parametrize("carrier", [0.3e9, 1e9, 10e9])
def test_a_walk_of_eight_cells_loses_at_most_1_db(backend, carrier):
    step = BLIND * CARRIER / carrier / PULSES
    speeds = np.rint(np.linspace(-1, 1, 23) * EIGHT_CELLS / step) * step  # on a bin, as 0 is
    cpis = [echo(100, speed, 30, carrier) for speed in (0, *speeds)]
    plain, undone = (
        process(described(span, carrier), cpis, backend, None).maps.max((1, 2, 3))
        for span in (None, (-300, 300))
    )
    losses = [10 * np.log10(plain[0] / peaks[1:].min()) for peaks in (plain, undone)]
    print(f"\n{carrier:g} Hz: {losses[0]:.2f} dB becomes {losses[1]:.2f}")
    assert losses[0] > 5
    assert losses[1] < 1


@pytest.mark.parametrize("snr_db", [25, 40, 70])
@pytest.mark.parametrize(
    ("carrier", "more"),
    [
        (0.3e9, {}),
        (1e9, {}),
        (1e9, {"mti": {"pulses": 2}}),
        (3e9, {}),
        (1e9, {"clutter_map": {"pfa": 1e-9}}),
    ],
)
def test_one_target_gives_one_plot_with_its_unfolded_speed(backend, carrier, more, snr_db):
    random, blind = np.random.default_rng(0), BLIND * CARRIER / carrier
    cells, speeds = random.uniform(60, 200, 24), random.uniform(-300, 300, 24)
    if "mti" in more:  # out of the notches
        speeds = (np.floor(speeds / blind).clip(-2, 1) + random.uniform(0.2, 0.8, 24)) * blind
    cpis = [echo(*each, snr_db, carrier) for each in zip(cells, speeds, strict=True)]
    plots = process(described(carrier=carrier, **more), cpis, backend).plots
    assert plots["cpi"].tolist() == list(range(24))
    np.testing.assert_allclose(plots["range_m"], cells * CELL, atol=0.3 * CELL)
    folds = (plots["range_rate_mps"] - speeds) / blind
    np.testing.assert_allclose(folds, np.rint(folds), atol=0.3 / PULSES)
    np.testing.assert_allclose(
        plots["doppler_hz"], -2 * plots["range_rate_mps"] * carrier / SPEED_OF_LIGHT
    )
    if snr_db >= 40 or carrier <= 1e9:
        assert not np.rint(folds).any()


def test_a_target_at_the_edge_of_a_fold_is_unfolded_too(backend):
    blind = BLIND / 10  # folds differ by 0.38 cells
    speeds = (np.arange(-20, 20, 3) + 0.5) * blind
    cpis = [echo(100.3, speed, 50, 10e9) for speed in speeds]
    plots = process(described(carrier=10e9), cpis, backend).plots
    np.testing.assert_allclose(plots["range_rate_mps"], speeds, atol=0.3 * blind / PULSES)


def test_a_target_between_cells_on_both_axes_is_unfolded_too(backend):
    step = BLIND / 10 / PULSES
    speeds = (np.arange(-1300, 1300, 111) + 0.45) * step
    cpis = [echo(100.45, speed, 60, 10e9) for speed in speeds]
    plots = process(described(carrier=10e9), cpis, backend).plots
    np.testing.assert_allclose(plots["range_rate_mps"], speeds, atol=0.3 * step)


def test_a_fold_that_cannot_be_told_leaves_the_doppler_folded(backend):
    radar = described(carrier=10e9)
    radar["radar"] |= {"sample_rate": 1e5, "samples_per_pulse": 100}  # cells of 1.5 km
    radar["waveform"] = {"kind": "rect", "duration": 1e-5}
    x = np.zeros((8, PULSES, 100), complex)
    x[..., 50] = 2 * np.exp(2j * np.pi * 7.25 * np.arange(PULSES))
    plots = process(radar, x, backend).plots
    np.testing.assert_allclose(plots["doppler_hz"], [0.25 * PRF] * 8, atol=0.2 * PRF / PULSES)


@pytest.mark.parametrize("reject_sidelobes", [True, False])
def test_targets_in_different_folds_stay_apart(backend, reject_sidelobes):
    targets = [(100.2, -250.0), (100.6, 230.0), (130.0, -250.0 + BLIND), (180.0, 0.0)]
    radar = described(plots={"reject_sidelobes": reject_sidelobes})
    plots = process(radar, [sum(echo(*each, 30) for each in targets)], backend).plots
    plots = np.sort(plots, order="range_rate_mps")
    wanted = np.array(sorted(targets, key=lambda each: each[1]))
    np.testing.assert_allclose(plots["range_rate_mps"], wanted[:, 1], atol=1)
    np.testing.assert_allclose(plots["range_cell"], wanted[:, 0], atol=0.3)


@pytest.mark.parametrize(
    "more",
    [{}, {"mti": {"pulses": 3}}, {"cfar": {"kind": "ca", "train_range": 6, "train_doppler": 2}}],
)
def test_noise_crosses_at_the_design_rate(backend, more):
    radar = described(samples=1000, **more)
    radar["cfar"] |= {"pfa": 1e-4}
    summary = process(radar, np.zeros((48, PULSES, 1000)), backend).summary
    rate = summary["detections"] / summary["cells_tested"] / 1e-4
    print(f"\n{rate:.3f} times the design rate, from {summary['detections']}")
    assert 0.8 < rate < 1.25


def test_a_canceller_still_takes_out_what_stands_still(backend):
    ground = sum(echo(cell, 0, 70) for cell in range(40, 220, 7))
    plots = process(described(mti={"pulses": 2}), [ground + echo(130, 200, 25)], backend).plots
    np.testing.assert_allclose(plots["range_rate_mps"], [200], atol=1)


def test_an_fmcw_radars_walk_is_undone(backend):
    radar = {"mode": "fmcw", "sample_rate": 2e6, "prf": 2000, "carrier_frequency": 24e9}
    radar |= {"pulses_per_cpi": 64, "samples_per_pulse": 256}
    tables = {"radar": radar, "waveform": {"duration": 128e-6, "bandwidth": 1e9}}
    tables |= {"cfar": {"pfa": 1e-9}, "mtd": {"range_walk_mps": [-40, 40]}}

    def plot(speed):  # a cell is 0.15 m, so 37.5 m/s crosses eight
        target = {"range_m": 15 - speed * 0.016, "range_rate_mps": speed, "snr_db": 45}
        scene = {"simulation": {"cpis": 1, "targets": [target]}}
        (found,) = gpuradar.process(tables | scene, backend=backend).plots
        assert found["range_rate_mps"] == pytest.approx(speed, abs=0.1)
        assert found["range_m"] == pytest.approx(15, abs=0.05)
        return found["power"]

    still = plot(0.0)
    assert min(plot(37.5), plot(-34.35)) > still * 10**-0.2


def test_each_of_several_prfs_unfolds_the_target(backend):
    tables = described()
    tables["radar"] |= {"prf": [1130, 900, 1010]}
    target = {"range_m": 300, "range_rate_mps": 290, "snr_db": 35}
    tables["simulation"] = {"cpis": 3, "targets": [target]}
    plots = gpuradar.process(tables, backend=backend).plots
    np.testing.assert_allclose(plots["range_rate_mps"], [290] * 3, atol=1)
    np.testing.assert_allclose(plots["range_m"], 300 + 290 * plots["mid_time_s"], atol=0.2 * CELL)


@pytest.mark.parametrize("split", ["cpi", "range"])
def test_lanes_give_what_one_gives(transport, split):
    seams = echo(319.5, 280, 30, samples=1000) + echo(641, -190, 30, samples=1000)
    radar = described(samples=1000, cfar={"pfa": 1e-5, "spiky_clutter": split == "cpi"})
    device = 0 if transport == "cuda" else "cpu"
    one, three = (
        process(radar, [seams] * 4, transport, devices=[device] * count, split=split)
        for count in (1, 3)
    )
    np.testing.assert_allclose(three.maps, one.maps, rtol=1e-4, atol=1e-4 * np.median(one.maps))
    assert len(one.plots) >= 8
    for field in ("range_m", "range_rate_mps", "snr_db"):
        np.testing.assert_allclose(three.plots[field], one.plots[field], atol=1e-3)


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        (described((300, -300)), "a lower range rate and a higher one"),
        (described((300,)), "a lower range rate and a higher one"),
        (described((-1e5, 1e5), 1e11), "a map has at most 65536 rows"),
        (described((-5e4, 5e4)), "at most 1024 can be undone"),
        (described(mtd={"method": "fir", "clutter_width_mps": 1, "range_walk_mps": [0, 9]}), "fft"),
        (described(mti={"pulses": 2}, cfar={"train_doppler": 1}), "both must be 0 with range_walk"),
    ],
)
def test_bad_settings_are_refused(tables, message):
    with pytest.raises(ValueError, match=message):
        gpuradar.Radar(tables)


def test_check_gives_the_span_and_says_that_nothing_is_fused():
    radar = gpuradar.Radar(described())
    lines = radar.stages["mtd"].lines(radar, radar.input_of("mtd"))
    assert lines["Range walk"] == (
        "undone from -305.6 to 305.6 m/s, in 4.55 folds of Doppler "
        "that differ by 3.8 cells in a CPI"
    )
    reason = gpuradar.cfar.why_not_fused(radar.layouts["mtd"], "go", [16, 3, 0, 0], "cpu_staged")
    assert reason == "range walk is undone"
