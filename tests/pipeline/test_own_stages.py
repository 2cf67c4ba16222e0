# SPDX-License-Identifier: GPL-3.0-or-later
"""process() with functions of the user's, the arrays that it keeps, and --save-profiles."""

import tempfile

import numpy as np
import pytest
from gnuradio import gpuradar
from small_recording import CPIS, CUBE, PULSES, RADAR, described, run_program, write_cube

KEPT = ["profiles", "complex_maps"]
TARGET = {"range_m": 600, "range_rate_mps": -300, "snr_db": 30}
PRFS = described(radar={"prf": [50e3, 60e3]}, simulation={"cpis": 6, "targets": [TARGET]})


def test_the_kept_arrays_are_those_behind_the_maps_and_change_nothing(backend):
    plain = gpuradar.process(described(mtd={"window": "rect"}), CUBE, backend=backend)
    kept = gpuradar.process(described(mtd={"window": "rect"}), CUBE, backend=backend, keep=KEPT)
    assert plain.profiles is plain.complex_maps is plain.truth is None
    assert kept.plots.tobytes() == plain.plots.tobytes()
    assert kept.profiles.dtype == kept.complex_maps.dtype == np.complex64
    assert kept.profiles_cpi.tolist() == kept.complex_maps_cpi.tolist() == list(range(CPIS))
    spectra = np.fft.fftshift(np.fft.fft(kept.profiles, axis=2), 2)
    spectra *= abs(kept.complex_maps).max() / abs(spectra).max()
    np.testing.assert_allclose(kept.complex_maps, spectra, atol=1e-5 * abs(spectra).max())
    np.testing.assert_allclose(
        abs(kept.complex_maps) ** 2, plain.maps, atol=1e-5 * plain.maps.max()
    )


@pytest.mark.parametrize("stage", ["framer", "compression", "mtd"])
@pytest.mark.parametrize("lanes", [1, 3])
def test_a_function_is_given_every_cpi_of_every_prf_and_lane(stage, lanes):
    def scaled(x, cpis, layout):
        assert {layout.prf} == {PRFS["radar"]["prf"][cpi % 2] for cpi in cpis}
        return x * ((4.0 if stage == "mtd" else 2.0) ** cpis)[:, None, None, None]

    where = {"backend": "cpu_staged", "devices": ["cpu"] * lanes}
    plain = gpuradar.process(PRFS, **where)
    changed = gpuradar.process(PRFS, after={stage: scaled}, keep=KEPT, **where)
    for entry in range(2):
        cpis = changed.maps_cpi[entry]
        assert cpis.tolist() == changed.profiles_cpi[entry].tolist() == [*range(entry, 6, 2)]
        gains = (4.0**cpis)[:, None, None, None]
        assert np.array_equal(changed.maps[entry], plain.maps[entry] * gains)


def test_a_dict_declares_what_the_function_does():
    taper = np.hanning(PULSES + 2)[1:-1]
    stage = {"function": lambda x: x * taper[:, None], "pulse_window": taper}
    radar = described(mtd={"window": "rect"}, cfar={"train_doppler": 2, "guard_doppler": 2})
    declared, undeclared = (
        gpuradar.process(radar, CUBE, backend="cpu", after={"compression": each})
        for each in (stage, stage["function"])
    )
    assert np.array_equal(declared.maps, undeclared.maps)
    factors = [r.detections["threshold"] / r.detections["noise"] for r in (declared, undeclared)]
    assert np.median(factors[0]) > 1.01 * np.median(factors[1])


def test_an_exception_in_one_lane_reaches_the_caller():
    def failing(_x, cpis):
        return {}["my key"] if 1 in cpis else None

    with pytest.raises(RuntimeError, match=r"(?s)KeyError: 'my key'.*in failing"):
        gpuradar.process(RADAR, CUBE, devices="cpu,cpu", after={"compression": failing})


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"after": {"cfar": abs}}, "stages on samples are: framer, compression, mtd"),
        ({"after": abs}, "must be a dict"),
        ({"after": {"mtd": 3}}, r"after\['mtd'\]: function is 3"),
        ({"after": {"mtd": abs}, "split": "range"}, "split by cpi"),
        ({"keep": ["profiles"], "split": "range"}, "split by cpi"),
        ({"keep": ["pulses"]}, "keep has 'pulses'"),
    ],
)
def test_what_cannot_be_done_is_refused(options, words):
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.process(RADAR, CUBE, devices="cpu,cpu", **options)


def test_the_axes_and_the_truth_place_a_target_in_each_prfs_maps():
    results = gpuradar.process(PRFS, backend="cpu")
    assert results.truth["cpi"].tolist() == list(range(6))
    for maps, ranges, dopplers, true in zip(
        results.maps, results.range_m, results.doppler_hz, results.truth, strict=False
    ):
        assert maps.shape[2:] == (len(dopplers), len(ranges))
        row, cell = np.unravel_index(maps[0, 0].argmax(), maps.shape[2:])
        assert abs(ranges[cell] - true["range_m"]) < 0.6 * (ranges[1] - ranges[0])
        assert abs(dopplers[row] - true["doppler_hz"]) < 0.6 * (dopplers[1] - dopplers[0])


def test_no_array_needs_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    axes = ["sample", "pulse", "channel"]
    results = gpuradar.process(RADAR, CUBE.T, backend="cpu", keep=KEPT, axes=axes)
    assert len(results.profiles) == len(results.maps) == CPIS


def test_the_program_saves_the_profiles_that_process_keeps(tmp_path, backend):
    written = run_program(write_cube(tmp_path), "--save-profiles", backend=backend)
    kept = gpuradar.process(RADAR, CUBE, backend=backend, keep=["profiles"])
    assert np.array_equal(np.load(written.folder / "profiles.npy"), kept.profiles)
    assert {"profiles.npy", "profiles_cpi.npy"} <= set(written.summary["files"])
