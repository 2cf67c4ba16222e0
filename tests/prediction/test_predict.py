# SPDX-License-Identifier: GPL-3.0-or-later
"""radar_predict.py, against theory."""

import numpy as np
import pytest
from flowgraphs import read_csv
from formats import write_toml
from gnuradio.gpuradar.prediction.main import main
from gnuradio.gpuradar.radio.calibration import Calibration
from scenes import describe

SMALL = {"pulses_per_cpi": 16, "samples_per_pulse": 256}


def predicted(folder, described, *flags):
    path = write_toml(folder / "radar.toml", described)
    given = [path, "--rcs", 0.01, "--peak-power-w", 1, "--out", folder / "out", *flags]
    return main(list(map(str, given)))


def losses_of(folder):
    rows = (folder / "out/losses.csv").read_text().splitlines()[1:]
    return {name: float(loss) for name, loss in (row.split(",") for row in rows)}


@pytest.mark.parametrize(
    ("sections", "flags"),
    [
        ({}, []),
        ({"mti": {"pulses": 3}, "cfar": {"kind": "os"}}, []),
        ({"mti": {"remove_mean": True}, "integration": {"cpis": 2}}, []),
        ({"radar": {"channels": 2}, "beamformer": {"spacing": 0.05, "angles_deg": [20]}}, []),
        ({"cfar": {"kind": "ca"}}, ["--swerling", 1]),
    ],
)
def test_the_counts_agree_with_theory(tmp_path, backend, sections, flags):
    radar = SMALL | sections.get("radar", {})
    described = describe([], **{"cfar": {}} | sections | {"radar": radar})
    ranges = ",".join(map(str, np.geomspace(600, 2100, 14)))
    given = ["--ranges", ranges, "--speeds", "30,90", "--trials", 80, "--backend", backend]
    given += ["--losses-db", 10]
    assert predicted(tmp_path, described, *given, *flags) == 0
    counted, theory = (read_csv(tmp_path / f"out/{name}.csv") for name in ("detection", "theory"))
    assert counted.dtype.names == ("range_m", "range_rate_mps", "snr_db", "pd")
    assert theory["pd"].max() > 0.8 and theory["pd"].min() < 0.1
    # The area between two curves is the shift between them.
    step_db = counted["snr_db"][0] - counted["snr_db"][1]
    shift_db = (counted["pd"] - theory["pd"]).sum() / 2 * step_db
    print(f"{shift_db:.2f} dB")
    assert abs(shift_db) < 0.5
    assert (tmp_path / "out/detection.png").read_bytes().startswith(b"\x89PNG")


def test_the_losses_and_the_snr_are_the_textbooks(tmp_path, capsys):
    cfar = {"kind": "ca", "train_range": 16, "guard_range": 3}
    pulse = {"kind": "rect", "duration": 1e-7}
    described = describe([], radar={"pulses_per_cpi": 128}, waveform=pulse, cfar=cfar)
    half_a_bin = 32.5 * 5000 / 128 * 0.1 / 2 * 299792458 / 3e8
    assert (
        predicted(tmp_path, described, "--ranges", 1000, "--speeds", half_a_bin, "--trials", 1) == 0
    )
    losses = losses_of(tmp_path)
    assert losses["range window"] == losses["canceller"] == 0
    assert losses["Doppler window"] == pytest.approx(1.37, abs=0.01)
    assert losses["Doppler straddling"] == pytest.approx(1.73, abs=0.02)
    assert losses["CFAR"] == pytest.approx(1.1, abs=0.15)  # of 32 cells at 1e-6
    echo = 1e-7 * 128 * 1000**2 * 0.09993**2 * 0.01 / (4 * np.pi) ** 3 / 1000**4
    snr_db = 10 * np.log10(echo / (1.380649e-23 * 290)) - 3
    assert read_csv(tmp_path / "out/detection.csv")["snr_db"] == pytest.approx(snr_db, abs=0.01)
    assert "Doppler window          1.37 dB" in capsys.readouterr().out


def test_a_radio_is_not_opened_and_the_blind_range_shows(tmp_path):
    described = describe([], radar=SMALL | {"window_delay": 4e-6}, usrp={"address": "type=mock"})
    del described["simulation"]
    assert (
        predicted(tmp_path, described, "--ranges", "300,650", "--speeds", 50, "--trials", 10) == 0
    )
    for name in ("detection", "theory"):
        assert read_csv(tmp_path / f"out/{name}.csv")["pd"] == pytest.approx([0, 1], abs=0.02)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--rcs", "-1"], "--rcs is '-1', but must be a number from 1e-12"),
        (["--speeds", "3,fast"], "--speeds[1] is 'fast'"),
        (["--trials", "0"], "--trials is '0'"),
    ],
)
def test_bad_flags_are_refused(tmp_path, capsys, flags, words):
    assert predicted(tmp_path, describe([]), *flags) == 2
    assert words in capsys.readouterr().err


def test_an_earlier_prediction_stays_without_force(tmp_path, capsys):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/theory.csv").write_text("mine")
    assert predicted(tmp_path, describe([])) == 2
    assert "add --force" in capsys.readouterr().err
    assert (tmp_path / "out/theory.csv").read_text() == "mine"


def test_a_far_pulse_counts_where_the_near_one_is_blind(tmp_path):
    described = describe([], radar=SMALL | {"samples_per_pulse": [100, 512]})
    described["waveform"] = {"duration": [1e-6, 8.5e-6], "bandwidth": 8e6}
    flags = ["--peak-power-w", 1000, "--ranges", "600,3000", "--speeds", 30, "--trials", 5]
    assert predicted(tmp_path, described, *flags) == 0
    for name in ("detection", "theory"):
        assert read_csv(tmp_path / f"out/{name}.csv")["pd"].tolist() == [1, 1]


def test_the_radios_own_delay_blinds_no_range(tmp_path):
    radar = SMALL | {"window_delay": 4e-6, "calibration": "delay.toml"}
    described = describe([], radar=radar, usrp={"address": "type=mock"})
    del described["simulation"]
    tuned = {key: described["radar"][key] for key in ("sample_rate", "carrier_frequency")}
    Calibration(**tuned, delay=4e-6, gains_db=(0.0,), phases_deg=(0.0,)).save(
        tmp_path / "delay.toml"
    )
    assert predicted(tmp_path, described, "--ranges", 300, "--speeds", 50, "--trials", 10) == 0
    assert read_csv(tmp_path / "out/detection.csv")["pd"] == 1
