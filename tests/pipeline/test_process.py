# SPDX-License-Identifier: GPL-3.0-or-later
"""gpuradar.process(), on arrays and on simulated FMCW radars."""

import numpy as np
import pytest
from gnuradio import gpuradar
from small_recording import CPIS, CUBE, RADAR, described, run_program, write_cube


def test_process_gives_what_the_program_writes(tmp_path, backend):
    written = run_program(write_cube(tmp_path), "--save-maps", backend=backend)
    results = gpuradar.process(RADAR, CUBE, backend=backend)
    assert np.array_equal(results.maps, np.load(written.folder / "maps.npy"))
    assert results.maps_cpi.tolist() == list(range(CPIS))
    for records, name in ((results.detections, "detections.csv"), (results.plots, "plots.csv")):
        table = written.table(name)
        assert len(table) >= 2 * CPIS
        for column in table.dtype.names:
            np.testing.assert_allclose(records[column], table[column], rtol=0, atol=6e-5)


@pytest.mark.parametrize(
    "form", [np.asarray, np.asfortranarray, np.complex128, np.ndarray.tolist, np.ravel]
)
def test_one_channel_may_come_in_any_form_of_array(form):
    expected = gpuradar.process(RADAR, CUBE, backend="cpu").maps[:, :1]
    assert np.array_equal(gpuradar.process(RADAR, form(CUBE[0]), backend="cpu").maps, expected)


def test_an_array_takes_the_place_of_the_descriptions_own_source(tmp_path):
    description = write_cube(tmp_path, np.zeros_like(CUBE))
    assert len(gpuradar.process(description, backend="cpu").detections) == 0
    assert len(gpuradar.process(description, CUBE, backend="cpu").detections) > 0


def test_what_is_lost_is_counted():
    cube = CUBE[:, :-3].copy()
    cube[0, 0, 0] = np.nan
    results = gpuradar.process(RADAR, cube, backend="cpu")
    assert results.maps_cpi.tolist() == sorted(set(results.plots["cpi"])) == [1, 2]
    assert (results.summary["cpis_dropped"], results.summary["samples_left_over"]) == (1, 13 * 128)


@pytest.mark.parametrize(
    ("array", "words"),
    [
        (None, "no source that ends"),
        (CUBE[:, :, :100], "^the array: has 64 pulses of 100 samples"),
        (CUBE[:, :5], "^the array: has 640 samples per channel"),
        (CUBE[None], "^the array: has the shape"),
        (CUBE.real, r"\[ddc\]"),
        ([{}], "^the array: holds object"),
    ],
)
def test_an_array_that_does_not_fit_is_refused(array, words):
    with pytest.raises(gpuradar.InputError, match=words):
        gpuradar.process(RADAR, array, backend="cpu")


@pytest.mark.parametrize("sample_type", ["complex64", "float32", "int16"])
@pytest.mark.parametrize("bandwidth", [150e6, -150e6])
def test_fmcw_finds_simulated_targets_where_they_are(backend, sample_type, bandwidth):
    targets = [
        {"range_m": 30.3, "range_rate_mps": -7.0, "snr_db": 35},
        {"range_m": 91.8, "range_rate_mps": 12.0, "snr_db": 35},
    ]
    sizes = {"sample_rate": 5e6, "prf": 10e3, "pulses_per_cpi": 64, "samples_per_pulse": 256}
    description = described(
        radar=sizes | {"mode": "fmcw", "carrier_frequency": 24e9},
        waveform={"duration": 256 / 5e6, "bandwidth": bandwidth},
        cfar={"pfa": 1e-8},
        simulation={"cpis": 1, "sample_type": sample_type, "targets": targets},
    )
    results = gpuradar.process(description, backend=backend)
    assert results.maps.shape == (1, 1, 64, 256 if sample_type == "complex64" else 128)
    # A cell is 1 m and a bin 1 m/s. Motion and the Doppler shift of the beat add under 0.15 m.
    assert results.plots["range_m"] == pytest.approx([30.3, 91.8], abs=0.25)
    assert results.plots["range_rate_mps"] == pytest.approx([-7.0, 12.0], abs=0.15)
