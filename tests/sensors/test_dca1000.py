# SPDX-License-Identifier: GPL-3.0-or-later
"""The recorder's cf.json changes the layout that a sensor's configuration implies."""

import pytest
from sensor_files import cfg_lines, log_lines, read, refusal, write


def write_settings(folder, reorder=1, toggle=0, **more):
    words = {"reorderEnable": reorder, "MSBToggle": toggle}
    write(folder / "cf.json", {"DCA1000Config": {"lvdsMode": 2, "dataFormatConfig": words} | more})


@pytest.mark.parametrize(
    ("settings", "buffer", "layout"),
    [
        ({}, "-1 0 1 1 1", {"format": "ci16_le", "interleave": "pulse"}),
        ({"toggle": 1, "lvdsMode": 1}, "0 1 0 1", {"format": "cu16_le", "interleave": "sample"}),
        ({"reorder": 0, "toggle": 1}, "-1 0 1 1 1", {"format": "dca1000_2lane"}),
    ],
)
def test_reordering_gives_plain_pairs(tmp_path, settings, buffer, layout):
    write_settings(tmp_path, **settings)
    tables = read(tmp_path / "a.cfg", cfg_lines(adcbufCfg=buffer))
    assert tables["input"].pop("zero_filled", False) == ("interleave" in layout)
    assert tables["input"] == layout | {"swap_iq": True}


def test_the_settings_beside_the_samples_win(tmp_path):
    (tmp_path / "run").mkdir()
    write_settings(tmp_path, reorder=0)
    write_settings(tmp_path / "run", reorder=1)
    tables = read(tmp_path / "a.cfg", cfg_lines(), tmp_path / "run/adc_data_Raw_0.bin")
    assert tables["input"]["format"] == "ci16_le"


def test_an_array_keeps_its_own_layout(tmp_path):
    assert "input" not in read(tmp_path / "a.cfg", cfg_lines(), tmp_path / "frames.npy")


@pytest.mark.parametrize(
    ("settings", "changes", "words"),
    [
        ({"dataLoggingMode": "multi"}, {}, "LVDS headers"),
        ({"lvdsMode": 1}, {}, "is for 2 lanes"),
        ({"reorder": 7}, {}, "reorderEnable is 7"),
        ({}, {"AdcOutConfig": "2,0"}, "real samples"),
    ],
)
def test_a_refusal_names_the_settings(tmp_path, settings, changes, words):
    write_settings(tmp_path, **settings)
    message = refusal(tmp_path / "a_LogFile.txt", log_lines(**changes))
    assert "cf.json" in message and words in message
