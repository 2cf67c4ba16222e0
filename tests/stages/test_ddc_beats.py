# SPDX-License-Identifier: GPL-3.0-or-later
"""The DDC's default filter in FMCW mode, on beats that NumPy makes."""

import numpy as np
import pytest
import reference
from counting import SAMPLED, assert_design_rate
from gnuradio import blocks, gpuradar
from gnuradio.gpuradar.companion.live import LiveRadar
from grc_editor import add, errors, generated
from harness import Bench, noise, pulses_of, source_of, through
from reference import SPEED_OF_LIGHT, relative_error

RATE, PRF, PULSES, SAMPLES, SWEPT = 10e6, 4001.0, 8, 1024, 300e6
SLOPE = SWEPT * RATE / SAMPLES
# Whether the samples are real, the IF, the decimation, and the Hz of beats that a map must reach.
RECEIVERS = {
    "complex": (False, 2.1e6, 4, 2.42e6),
    "complex, not decimated": (False, 2.1e6, 1, 9.98e6),
    "real": (True, 12.5e6, 4, 2.42e6),
    "real with no IF": (True, 0.0, 4, 2.42e6),
    "real up to its mirror": (True, 2.5e6, 2, 2.48e6),
}
EACH_SWEEP = pytest.mark.parametrize("sign", [1, -1], ids=["up", "down"])


def describe(if_frequency, decimation, sign, **ddc):
    timing = {"prf": PRF, "pulses_per_cpi": PULSES, "samples_per_pulse": SAMPLES}
    return {
        "radar": {"mode": "fmcw", "sample_rate": RATE, "carrier_frequency": 24e9, **timing},
        "waveform": {"duration": SAMPLES / RATE, "bandwidth": sign * SWEPT},
        "ddc": {"if_frequency": if_frequency, "decimation": decimation, **ddc},
        "cfar": {"pfa": 1e-9},
    }


def range_of(beat):
    return SPEED_OF_LIGHT / 2 * np.asarray(beat) / SLOPE


def sweeps(beats, if_frequency, real):
    """Of targets that approach at a quarter of the PRF, about 35 dB over the noise."""
    pulse, t = np.arange(PULSES)[:, None], np.arange(SAMPLES) / RATE
    x = sum(np.exp(2j * np.pi * (beat * t - pulse / 4 - t * PRF / 4)) for beat in beats)
    x = x * np.exp(2j * np.pi * if_frequency * (t + pulse / PRF)) + noise((PULSES, SAMPLES))
    return x.real.astype(np.float32) if real else x.astype(np.complex64)


@EACH_SWEEP
@pytest.mark.parametrize("receiver", RECEIVERS)
def test_near_and_far_targets_are_found_alike_and_have_no_image(backend, receiver, sign):
    real, if_frequency, decimation, reach = RECEIVERS[receiver]
    beats = np.round(np.array([0.02, 0.3, 0.6, 0.98]) * reach / RATE * SAMPLES) * RATE / SAMPLES
    description, x = (
        describe(if_frequency, decimation, sign),
        sweeps(sign * beats, if_frequency, real),
    )
    found = gpuradar.process(description, x, backend=backend)
    assert found.maps.shape[-1] >= reach / RATE * SAMPLES
    assert found.plots["range_m"] == pytest.approx(range_of(beats), abs=0.05)
    assert found.plots["doppler_hz"] == pytest.approx([PRF / 4] * 4, rel=0.03)
    assert np.ptp(10 * np.log10(found.plots["power"])) < 1


@EACH_SWEEP
def test_a_target_beyond_the_map_folds_onto_none_of_its_cells(backend, sign):
    x = 100 * sweeps(sign * np.array([2.56e6, 3.5e6, -0.2e6]), 2.1e6, False) - 99 * noise(
        (PULSES, SAMPLES)
    )
    description = describe(2.1e6, 4, sign) | {"pulse_compression": {"window": "blackman_harris"}}
    assert len(gpuradar.process(description, x.astype(np.complex64), backend=backend).plots) == 0


def test_a_bandwidth_is_the_highest_beat(backend):
    x = sweeps([0.9e6], 2.1e6, False)
    found = gpuradar.process(describe(2.1e6, 4, 1, bandwidth=1e6), x, backend=backend)
    assert found.maps.shape[-1] == 103
    assert found.plots["range_m"] == pytest.approx([range_of(0.9e6)], abs=0.05)


def band_pass(layout, sign):
    """The block's low-pass, moved to the middle of the beats."""
    taps = np.array(layout.range.ddc)
    middle = sign * 31 / 32 * layout.sample_rate / 2
    return taps * np.exp(2j * np.pi * middle / RATE * (np.arange(len(taps)) - len(taps) // 2))


@pytest.mark.parametrize(("sweep", "sign"), [("up", 1), ("down", -1)])
@pytest.mark.parametrize("timing", ["gated", "stream", "per_pulse"])
@pytest.mark.parametrize("kind", ["complex64", "int16"])
def test_the_block_is_a_band_pass_that_keeps_the_phase(transport, kind, timing, sweep, sign):
    x = stored = noise((3, 2, 2, 1203))
    if kind == "int16":
        stored = (5000 * x.real).astype(np.int16)
        x = reference.convert(stored)
    clock = {"sample_rate": RATE, "prf": PRF, "window_delay": 12.3e-6, "gated": timing != "stream"}
    phase = "per_pulse" if timing == "per_pulse" else "continuous"
    block = gpuradar.ddc(
        pulses_of(x, type=kind, **clock), 7.5e6, 4, phase=phase, sweep=sweep, backend=transport
    )
    starts = [None] * 3
    if timing != "per_pulse":
        starts = [reference.window_times([2 * cpi, 2 * cpi + 1], **clock) for cpi in range(3)]
    taps = band_pass(block.output_layout(), sign)
    wanted = [reference.ddc(x[cpi], RATE, 7.5e6, taps, 4, starts[cpi]) for cpi in range(3)]
    assert relative_error(through(stored, block), np.array(wanted)) < 1e-6


@EACH_SWEEP
def test_so_is_the_radars_stream_ddc(transport, sign):
    radar, x = LiveRadar(describe(2.1e6, 4, sign)), noise((20001,))
    sink, bench = blocks.vector_sink_c(), Bench()
    bench.graph.connect(source_of(x, 8, 5003), radar.stream_ddc(backend=transport), sink)
    bench.run()
    wanted = reference.ddc(x, RATE, 2.1e6, band_pass(radar.layouts["ddc"], sign), 4)
    assert relative_error(np.array(sink.data()), wanted) < 1e-6


@pytest.mark.parametrize("name", ["ddc", "stream_ddc"])
def test_grc_passes_the_sweep_on(platform, name):
    graph = platform.make_flow_graph()
    add(graph, "gpuradar_layout", "pulses")
    # Real samples with no IF are refused unless they are beats.
    settings = {"layout": "pulses"} if name == "ddc" else {"if_frequency": 0}
    block = add(graph, f"gpuradar_{name}", "block", settings="own", sweep="down", **settings)
    assert errors(block) == ""
    made = generated(graph, block).output_layout()
    assert (made.share.own_end == 248) if name == "ddc" else (made.sample_rate == 10e6)


def test_an_unknown_sweep_is_refused():
    with pytest.raises(ValueError, match="sweep"):
        gpuradar.ddc(gpuradar.layout.pulses(RATE, PRF, 1, 64), 0, 2, sweep="triangle")


@pytest.mark.parametrize("receiver", ["complex", "real with no IF", "real up to its mirror"])
def test_the_false_alarm_rate_holds_to_both_ends_of_the_map(backend, receiver):
    real, if_frequency, decimation, _ = RECEIVERS[receiver]
    cpis, rows, pfa = 120, 32, 2e-2
    x = noise((cpis, 1, rows, 512))
    x = x.real.copy() if real else x
    bench, pulses = Bench(), pulses_of(x, type="float32" if real else "complex64")
    where, sweep = {"backend": backend}, gpuradar.waveform.lfm(512 / RATE, SWEPT)
    last = bench.repeat(x, pulses, **where)
    last = bench.then(last, gpuradar.ddc(pulses, if_frequency, decimation, sweep="up", **where))
    last = bench.then(last, gpuradar.range_fft(last.output_layout(), sweep, **where))
    last = bench.then(last, gpuradar.mtd(last.output_layout(), "rect", **where))
    maps = last.output_layout()
    sinks = {
        kind: bench.reports(bench.then(last, gpuradar.cfar(maps, kind, pfa, **where)))
        for kind in ("ca", "go")
    }
    bench.run()
    for kind, sink in sinks.items():
        records = sink.take().records
        for part, cells in {"near": range(24), "far": range(maps.cells)[-24:]}.items():
            own = records[np.isin(records["range_cell"], cells)]
            counts = np.bincount(own["cpi"].astype(int) * rows + own["doppler_bin"] % rows)
            allowance = SAMPLED * (kind != "ca")
            assert_design_rate(counts, pfa * cpis * rows * 24, allowance, label=f"{kind}, {part}")
