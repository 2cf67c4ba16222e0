# SPDX-License-Identifier: GPL-3.0-or-later
"""An example with no window ends on a signal with one wait() at a time, as two can crash it."""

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
    waits = most = 0
    def wait(self):
        Signalled.waits += 1
        is_first, Signalled.most = Signalled.most == 0, max(Signalled.most, Signalled.waits)
        if is_first:
            signal.raise_signal(signal.{stopper})
        super().wait()
        Signalled.waits -= 1
try:
    main(Signalled)
finally:
    print("waits:", Signalled.most)
"""


@pytest.mark.parametrize("name", WINDOWLESS)
def test_a_signal_ends_an_example_with_one_wait_at_a_time(name, tmp_path, monkeypatch):
    flags = ["--address", "ipc://link"] if name.startswith("network") else []
    if name.startswith("usrp"):
        monkeypatch.setenv("UHD_MODULE_PATH", uhd_environment()["UHD_MODULE_PATH"])
        flags = ["--address", address(**HARDWARE)]
    compile_example(name, tmp_path)
    for stopper in ("SIGINT", "SIGTERM"):
        script = SIGNALLED.format(name=name, stopper=stopper)
        assert "waits: 1\n" in run_in(tmp_path, sys.executable, "-c", script, *flags)
