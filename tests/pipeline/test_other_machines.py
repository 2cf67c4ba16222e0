# SPDX-License-Identifier: GPL-3.0-or-later
"""What differs at run time on a Jetson and on Ubuntu 22.04."""

import subprocess
import sys
from types import SimpleNamespace

import pytest
from formats import summary_of
from gnuradio import gpuradar
from gnuradio.gpuradar.pipeline import lanes, memory
from scenes import describe

AS_IN_3_10_1 = """
from gnuradio import gr
from gnuradio.gpuradar.app.main import main
if hasattr(gr.logging, "set_default_level"):
    del gr.logging.set_default_level
raise SystemExit(main())
"""


def test_an_integrated_gpu_and_the_host_draw_on_one_memory(monkeypatch):
    card = SimpleNamespace(name="Orin", memory=8 << 30, capability=87, integrated=False)
    for module in (lanes, memory):
        monkeypatch.setattr(module, "cuda_devices", lambda: [card])
    radar, on_gpu = gpuradar.Radar(describe([])), [lanes.Lane("cuda")]
    apart = memory.memory_needed(radar, on_gpu)
    assert len(apart) == 2
    monkeypatch.setattr(memory, "host_memory", lambda: apart.total() - 1)
    memory.check_memory(radar, on_gpu)

    card.integrated = True
    assert memory.memory_needed(radar, on_gpu) == {memory.HOST: apart.total()}
    with pytest.raises(gpuradar.InputError, match="of host memory is needed"):
        memory.check_memory(radar, on_gpu)


@pytest.mark.gpu
def test_a_device_says_whether_it_is_integrated():
    assert all(isinstance(card.integrated, bool) for card in gpuradar.cuda_devices())


def test_the_program_runs_where_the_log_level_is_fixed(tmp_path):
    command = [sys.executable, "-c", AS_IN_3_10_1, "--out", tmp_path / "results", "--no-picture"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert summary_of(tmp_path / "results")["plots"] > 0
