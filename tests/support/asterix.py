# SPDX-License-Identifier: GPL-3.0-or-later
"""ASTERIX as Wireshark reads it."""

import shutil
import subprocess

import numpy as np
import pytest


def data_blocks(data):
    while data:
        length = int.from_bytes(data[1:3], "big")
        yield data[:length]
        data = data[length:]


def decoded(path, category, names):
    """Each field's values over all records, with a data block in each datagram."""
    if not shutil.which("tshark"):
        pytest.skip("tshark isn't installed")
    dump = "".join(f"000000 {block.hex(' ')}\n" for block in data_blocks(path.read_bytes()))
    capture = path.with_suffix(".pcap")
    subprocess.run(
        ["text2pcap", "-q", "-u", "8600,8600", "-", capture], input=dump.encode(), check=True
    )
    fields = ["-e_ws.malformed", *(f"-easterix.{category}_{name}" for name in names)]
    command = ["tshark", "-n", "-r", capture, "-T", "fields", *fields]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    malformed, *columns = zip(*(line.split("\t") for line in lines), strict=True)
    assert not any(malformed)
    return {
        name: np.array(
            [float.fromhex(v) if "x" in v else float(v) for v in ",".join(column).split(",") if v]
        )
        for name, column in zip(names, columns, strict=True)
    }
