# SPDX-License-Identifier: GPL-3.0-or-later
"""Which files are configurations, and what is said of those that only look it."""

from pathlib import Path

import pytest
from gnuradio.gpuradar import sensors
from gnuradio.gpuradar.support.errors import InputError
from sensor_files import cfg_lines, refusal


def test_a_configuration_is_known_by_its_name():
    ours = ["radar.toml", "summary.json", "first_run.json", "samples.txt", "adc_data.bin"]
    theirs = ["A.CFG", "a_LogFile.txt", "a_LogFile_2.txt", "a.mmwave.json", "config.json"]
    assert [name for name in ours + theirs if sensors.is_config(Path(name))] == theirs


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.cfg", b"", "has no profileCfg"),
        ("a.cfg", "\n".join(cfg_lines()).encode("utf-16"), "isn't UTF-8"),
        ("a.cfg", bytes(5 << 20), "too large"),
        ("a_LogFile.txt", b"Total packets: 12\n", "has no API:ProfileConfig"),
        ("config.json", b'{\n"device_config": ', "line 2"),
        ("config.json", b"[" * 100_000, "isn't valid JSON"),
        ("config.json", b"[1]", "must be a JSON object"),
        ("config.json", b"{}", "neither mmWaveDevices nor device_config"),
        ("cf.json", b'{"DCA1000Config": {}}', "the capture card's settings"),
        ("a.ini", b"", "isn't named as"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_kind_of_file_is_refused(tmp_path, name, content, words):
    assert words in refusal(tmp_path / name, content)


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputError, match="can't be read"):
        sensors.description_of(tmp_path / "a.cfg", None)
    (tmp_path / "a.cfg").mkdir()
    with pytest.raises(InputError, match="isn't an ordinary file"):
        sensors.description_of(tmp_path / "a.cfg", None)
