# SPDX-License-Identifier: GPL-3.0-or-later
"""An example with no window ends on a signal without a second wait(), which can crash GNU Radio."""

import sys

import pytest
from flowgraphs import EXAMPLES, compile_example, run_in
from mock_radar import HARDWARE, address, uhd_environment

pytestmark = pytest.mark.slow

WINDOWLESS = sorted(
    path.stem for path in EXAMPLES.glob("*.grc") if "generate_options: no_gui" in path.read_text()
)

# Runs a generated script, with the signal coming inside its first wait().
SIGNALLED = """
import signal
from {name} import {name}, main
class Signalled({name}):
    waits = 0
    def wait(self):
        Signalled.waits += 1
        if Signalled.waits == 1:
            signal.raise_signal(signal.{stopper})
        super().wait()
try:
    main(Signalled)
finally:
    print("waits:", Signalled.waits)
"""


@pytest.mark.parametrize("name", WINDOWLESS)
def test_a_signal_ends_an_example_through_its_one_wait(name, tmp_path, monkeypatch):
    flags = ["--address", "ipc://link"] if name.startswith("network") else []
    if name.startswith("usrp"):
        monkeypatch.setenv("UHD_MODULE_PATH", uhd_environment()["UHD_MODULE_PATH"])
        flags = ["--address", address(**HARDWARE)]
    compile_example(name, tmp_path)
    for stopper in ("SIGINT", "SIGTERM"):
        script = SIGNALLED.format(name=name, stopper=stopper)
        assert "waits: 1\n" in run_in(tmp_path, sys.executable, "-c", script, *flags)
