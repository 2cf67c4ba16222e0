# SPDX-License-Identifier: GPL-3.0-or-later
"""CFAR in clutter whose tail is heavier than noise's, and over a minimum speed."""

from types import SimpleNamespace

import numpy as np
import pytest
import reference
from gnuradio import gpuradar
from harness import CARRIER, RATE, Bench, as_mask, noise, pulses_of

PFA = 1e-4
AXES = ("frame", "channel", "pulse", "sample")
CLUTTERS = ["K 0.5", "K 2", "Weibull 1.2"]


def clutter(name, shape, seed=0, textures=None):
    """Complex, of about unit power. `textures` is the shape of K's, if cells share them."""
    kind, order = name.split()[0], float(name.split()[1])
    random, speckle = np.random.default_rng(seed + 100), noise(shape, seed)
    if kind == "Weibull":
        return (speckle / abs(speckle) * random.weibull(order, shape)).astype(np.complex64)
    return speckle * np.sqrt(random.gamma(order, 1 / order, textures or shape)).astype(np.float32)


def search(backend, x, kind="go", pfa=PFA, window=(), **more):
    """The reports on the complex maps `x`, with any thresholds and mask that are asked for."""
    maps, bench = pulses_of(x).as_map("complex64"), Bench()
    cfar = gpuradar.cfar(maps, kind, pfa, *window, capacity=x[0].size, backend=backend, **more)
    sink = bench.reports(bench.then(bench.repeat(x, maps, backend=backend), cfar))
    taps = {}
    if more.get("mask"):
        masks = SimpleNamespace(ports=x.shape[1], rows=x.shape[2], cells=x.shape[3], type="mask")
        masks.item_size = masks.cells
        taps["mask"] = bench.tap(cfar, masks, 1)
    if more.get("threshold"):
        taps["threshold"] = bench.tap(cfar, pulses_of(x).as_map(), 1 + len(taps) * x.shape[1])
    bench.run()
    reports = sink.take()
    taken = {name: tap() for name, tap in taps.items()}
    return SimpleNamespace(records=reports.records, headers=reports.headers, **taken)


def described(pulses, samples, **cfar):
    radar = {"sample_rate": RATE, "prf": 2000, "carrier_frequency": CARRIER}
    return {
        "radar": radar | {"pulses_per_cpi": pulses, "samples_per_pulse": samples},
        "waveform": {"duration": 21 / RATE, "bandwidth": 0.8 * RATE},
        "cfar": {"pfa": PFA} | cfar,
    }


def echoes(profiles):
    """The receive windows that have these scatterers."""
    pulse = np.fft.fft(reference.lfm(21 / RATE, 0.8 * RATE, RATE), profiles.shape[-1])
    return np.fft.ifft(np.fft.fft(profiles) * pulse).astype(np.complex64)


@pytest.mark.parametrize(
    ("kind", "shape", "window"),
    [
        ("go", (2, 2, 40, 700), (16, 3, 0, 0)),
        ("ca", (1, 1, 12, 1301), (6, 1, 1, 1)),
        ("so", (1, 1, 33, 50), (16, 3, 0, 0)),
        ("os", (1, 1, 9, 330), (12, 2, 0, 0)),
    ],
)
def test_thresholds_masks_and_records_agree_with_float64(backend, kind, shape, window):
    x = noise(shape)
    x[:, :, 2:7, shape[3] // 8 :] += 5 * clutter("K 0.5", x[:, :, 2:7, shape[3] // 8 :].shape, 1)
    window, power, maps = (*window, "textbook"), reference.power(x), pulses_of(x).as_map()
    estimate = reference.cfar_noise(power, kind, window[0:4:2], window[1:4:2])
    tenth, hundredth, usual = (
        np.array([cfar.multiplier(0, cell) for cell in range(shape[3])])
        for cfar in (gpuradar.cfar(maps, kind, p, *window, backend="cpu") for p in (0.1, 0.01, PFA))
    )
    step, span = (each[shape[3] // 2] / tenth[shape[3] // 2] for each in (hundredth, usual))
    heights = (power / estimate / hundredth).reshape(-1, *shape[2:])
    raises = [reference.spiky_raise(each, step, np.log(span) / np.log(step)) for each in heights]
    assert np.max(raises) > 2
    wanted = estimate * usual * np.reshape(raises, shape)

    full = search(backend, x, kind, PFA, window, spiky_clutter=True, mask=True, threshold=True)
    # A cell on a level counts in whole 256ths, and a few such cells may set a region's line.
    np.testing.assert_allclose(full.threshold, wanted, 1e-2)
    np.testing.assert_array_equal(full.mask, as_mask(full.records, shape))
    clear = abs(power / full.threshold - 1) > 1e-4
    # Without the optional outputs, the engines count only around their hits.
    for records in (
        full.records,
        search(backend, x, kind, PFA, window, spiky_clutter=True).records,
    ):
        found = as_mask(records, shape)
        np.testing.assert_array_equal(found[clear], (power > full.threshold)[clear])
        np.testing.assert_allclose(records["threshold"], full.threshold[found], 1e-4)
    assert len(records) < (power > estimate * usual).sum() / 2


@pytest.mark.parametrize("name", CLUTTERS)
@pytest.mark.parametrize(
    ("kind", "shape"),
    [("go", (16, 1, 128, 1024)), ("ca", (16, 1, 128, 1024)), ("go", (340, 1, 12, 512))],
)
def test_the_rate_holds_in_spiky_clutter(backend, name, kind, shape):
    x = clutter(name, shape)
    plain, spiky = (
        len(search(backend, x, kind, spiky_clutter=on).records) / x.size / PFA
        for on in (False, True)
    )
    print(f"\n{name}, {kind}, {shape[2:]}: {plain:.0f} and {spiky:.2f} times the design rate")
    assert plain > 20
    assert 0.25 < spiky < 2


@pytest.mark.parametrize("name", CLUTTERS[:2])
def test_the_rate_holds_through_the_chain_when_all_pulses_share_the_spikes(backend, name):
    x = echoes(10 * clutter(name, (64, 1, 32, 1024), textures=(64, 1, 1, 1024)))
    x += noise(x.shape, 1)
    plain, spiky = (
        gpuradar.process(
            described(32, 1024, spiky_clutter=on), x, backend=backend, axes=AXES
        ).summary
        for on in (False, True)
    )
    expected = PFA * spiky["cells_tested"]
    print(
        f"\n{name}: {plain['detections'] / expected:.1f} and {spiky['detections'] / expected:.2f}"
    )
    assert plain["detections"] > 5 * expected
    assert 0.25 * expected < spiky["detections"] < 2 * expected


def test_clutter_in_a_few_rows_is_held_and_costs_the_others_little(backend):
    x = noise((60, 1, 64, 1024))
    x[:, :, 30:35] += 10 * clutter("K 0.5", (60, 1, 5, 1024), 1)
    inside = abs(search(backend, x, spiky_clutter=True).records["doppler_bin"]) <= 2
    plain, spiky = (
        search(backend, x[:4], spiky_clutter=on, threshold=True).threshold for on in (False, True)
    )
    loss = np.delete(10 * np.log10(spiky / plain), np.s_[30:35], axis=2).mean()
    rate = inside.sum() / (60 * 5 * 1024) / PFA
    print(f"\n{rate:.2f} times the design rate there, and {loss:.2f} dB elsewhere")
    assert rate < 4
    assert loss < 0.5


@pytest.mark.parametrize(("pulses", "samples"), [(12, 512), (64, 1024)])
@pytest.mark.parametrize("targets", [0, 3])
def test_noise_and_a_few_targets_cost_under_0_3_db(backend, pulses, samples, targets):
    shape = (600_000 // (pulses * samples), 1, pulses, samples)
    scatterers = np.zeros(shape, np.complex64)
    for index in range(targets):
        turning = np.exp(2j * np.pi * 0.23 * index * np.arange(pulses))
        scatterers[..., 100 + 130 * index] = np.sqrt(100 / 21 / pulses) * turning
    x = noise(shape) + echoes(scatterers)
    thresholds = []
    for on in (False, True):
        radar, bench = gpuradar.Radar(described(pulses, samples, spiky_clutter=on)), Bench()
        last = bench.repeat(x, radar.pulses, backend=backend)
        for name in ("compression", "mtd"):
            last = bench.then(last, radar.block(name, last.output_layout(), backend=backend))
        maps = last.output_layout()
        cfar = bench.then(last, radar.cfar(maps, threshold=True, backend=backend))
        bench.reports(cfar)
        taken = bench.tap(cfar, maps, 1)
        bench.run()
        thresholds.append(taken())
    loss = 10 * np.log10(thresholds[1] / thresholds[0])
    print(f"\n{loss.mean():.3f} dB")
    assert loss.min() > -1e-4
    assert loss.mean() < 0.3


def test_a_target_in_spiky_clutter_does_not_hide_itself(backend):
    x = clutter("K 2", (8, 1, 32, 1024))
    without = search(backend, x, spiky_clutter=True, threshold=True).threshold[:, 0, 20, 480]
    x[..., 19:22, 479:482] = 30
    records = search(backend, x, spiky_clutter=True).records
    ours = records[(records["doppler_bin"] == 4) & (records["range_cell"] == 480)]
    assert len(ours) == 8
    assert (ours["threshold"] < 1.1 * without).all()


@pytest.mark.parametrize("threshold", [False, True])
def test_a_fused_search_gives_the_records_of_a_separate_one(transport, threshold):
    x = 10 * clutter("K 0.5", (6, 1, 32, 700), textures=(6, 1, 1, 700))

    def run(fused):
        bench, profiles = Bench(), pulses_of(x).as_profiles()
        mtd = gpuradar.mtd(profiles, fused=fused, backend=transport)
        bench.then(bench.repeat(x, profiles, backend=transport), mtd)
        settings = {"spiky_clutter": True, "min_speed_mps": 0.3, "threshold": threshold}
        cfar = gpuradar.cfar(mtd.output_layout(), pfa=1e-2, backend=transport, **settings)
        sink = bench.reports(bench.then(mtd, cfar))
        taken = bench.tap(cfar, mtd.output_layout(), 1) if threshold else None
        bench.run()
        records = sink.take().records
        if threshold:
            found = as_mask(records, x.shape)
            np.testing.assert_allclose(records["threshold"], taken()[found], 1e-4)
        return records[records["power"] > 1.001 * records["threshold"]]

    ours, theirs = run(True), run(False)
    assert len(ours) > 100
    cell = ["cpi", "doppler_bin", "range_cell"]
    assert ours[cell].tolist() == theirs[cell].tolist()
    np.testing.assert_allclose(ours["threshold"], theirs["threshold"], 1e-3)


@pytest.mark.parametrize("split", ["cpi", "range"])
def test_lanes_give_what_one_gives(transport, split):
    x = noise((7, 1, 16, 2600))
    x[..., 700:2000] += echoes(3 * clutter("K 0.5", (7, 1, 16, 1300), 1, (7, 1, 1, 1300)))
    radar = described(16, 2600, pfa=1e-3, spiky_clutter=True, min_speed_mps=5)
    device = 0 if transport == "cuda" else "cpu"
    one, three = (
        gpuradar.process(
            radar, x, backend=transport, devices=[device] * count, split=split, axes=AXES
        )
        for count in (1, 3)
    )
    assert three.summary["cells_tested"] == one.summary["cells_tested"]
    assert np.ptp(10 * np.log10(one.detections["threshold"] / one.detections["noise"])) > 3
    cell = ["cpi", "doppler_bin", "range_cell"]
    assert three.detections[cell].tolist() == one.detections[cell].tolist()
    np.testing.assert_allclose(three.detections["threshold"], one.detections["threshold"], 1e-3)
    assert split == "range" or three.plots.tobytes() == one.plots.tobytes()


def test_a_new_pfa_holds_in_spiky_clutter_too(backend):
    x = clutter("K 0.5", (8, 1, 64, 1024))
    maps, bench = pulses_of(x).as_map("complex64"), Bench()
    cfar = gpuradar.cfar(maps, pfa=1e-6, spiky_clutter=True, backend=backend)
    cfar.set_pfa(1e-3, 4)
    sink = bench.reports(bench.then(bench.repeat(x, maps, backend=backend), cfar))
    bench.run()
    found = sink.take().headers["found"]
    assert found[:4].sum() < 5
    assert 0.25 < found[4:].sum() / x[4:].size / 1e-3 < 2


@pytest.mark.parametrize("kind", ["go", "os"])
@pytest.mark.parametrize("spiky", [False, True])
def test_rows_under_the_minimum_speed_are_not_searched(backend, kind, spiky):
    x = noise((2, 1, 16, 200))
    x[:, :, 8, 50:90] = 0  # where an infinite multiplier has nothing to multiply
    x[:, :, 8, 70] = 10
    step = abs(reference.range_rate_mps(1, 100, 16, CARRIER))
    every, fast = (
        search(backend, x, kind, 1e-2, spiky_clutter=spiky, min_speed_mps=speed, threshold=True)
        for speed in (0, 2 * step)
    )
    cell = ["cpi", "doppler_bin", "range_cell"]
    kept = every.records[abs(every.records["doppler_bin"]) >= 2]
    assert len(kept) < len(every.records)
    assert fast.records[cell].tolist() == kept[cell].tolist()
    assert fast.headers["cells_tested"].tolist() == [13 * 200] * 2
    assert np.isinf(fast.threshold[:, :, (7, 9)]).all()


def test_a_slow_targets_slope_is_no_plot(backend):
    scatterers = np.zeros((1, 1, 32, 300), np.complex64)
    for cell, doppler_bin in ((80, 2.2), (200, -3.0)):
        scatterers[..., cell] = 2 * np.exp(2j * np.pi * doppler_bin / 32 * np.arange(32))
    step = abs(reference.range_rate_mps(1, 2000, 32, CARRIER))
    radar = described(32, 300, pfa=1e-8, min_speed_mps=2.5 * step)
    found = gpuradar.process(radar, echoes(scatterers) + noise(scatterers.shape), backend=backend)
    assert 80 in found.detections["range_cell"]
    assert np.rint(found.plots["range_cell"]).tolist() == [200]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            {"cfar": {"min_speed_mps": 51}},
            "leaves no Doppler row to search; the fastest is at 49.9",
        ),
        ({"cfar": {"min_speed_mps": -1}}, "min_speed_mps is -1"),
        ({"cfar": {"spiky_clutter": 3}}, "spiky_clutter is"),
        ({"radar": {"carrier_frequency": None}}, r"and \[cfar\] min_speed_mps needs it"),
    ],
)
def test_bad_settings_are_refused(change, message):
    tables = described(16, 200, min_speed_mps=5)
    tables = {name: table | change.get(name, {}) for name, table in tables.items()}
    tables["radar"] = {key: value for key, value in tables["radar"].items() if value}
    with pytest.raises(ValueError, match=message):
        gpuradar.Radar(tables)


def test_check_has_lines_for_both_keys():
    radar = gpuradar.Radar(described(16, 220, spiky_clutter=True, min_speed_mps=10))
    lines = radar.stages["cfar"].lines(radar, radar.input_of("cfar"))
    assert lines["Slowest searched"] == "12.49 m/s, in 13 of the 16 Doppler rows"
    assert lines["False alarms"].startswith(f"{PFA * 13 * 200 * 2000 / 16:.4g} a second")
    assert "2600 cells show only strong spikes" in lines["Spiky clutter"]


def test_a_cw_radar_counts_only_the_bins_over_the_minimum_speed():
    radar = {"mode": "cw", "sample_rate": 8000, "carrier_frequency": 24e9, "pulses_per_cpi": 256}
    step = abs(reference.range_rate_mps(1, 8000, 256, 24e9))
    tables = {"radar": radar, "cfar": {"min_speed_mps": 9.5 * step}}
    summary = gpuradar.process(tables, noise((3 * 256,)), backend="cpu").summary
    assert summary["cells_tested"] == 3 * (256 - 19)
