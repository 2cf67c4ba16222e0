# SPDX-License-Identifier: GPL-3.0-or-later
"""A flowgraph with no window, and no snippet, stops at a signal."""

import itertools
import signal
import subprocess
import sys

import pytest
from flowgraphs import PATIENCE, environment
from grc_editor import add, edit, with_radar

pytest.importorskip("gnuradio.grc.core.platform")
zmq = pytest.importorskip("zmq")

# Runs the script's own main(), and tells how many of GNU Radio's waits are under way at each one.
WATCHED = """
import importlib, sender
module = importlib.import_module("gnuradio.gr.top_block")
wait, waiting = module.top_block_wait_unlocked, []
def counted(graph):
    waiting.append(graph)
    print("waits:", len(waiting), flush=True)
    wait(graph)
    waiting.pop()
module.top_block_wait_unlocked = counted
sender.main()
"""


@pytest.mark.parametrize("stopper", [signal.SIGINT, signal.SIGTERM])
def test_a_sender_whose_receiver_has_left_stops_with_one_wait_at_a_time(
    platform, tmp_path, stopper
):
    sizes = {"radar_pulses_per_cpi": 16, "radar_samples_per_pulse": 300}
    graph, _ = with_radar(platform, source="simulation", **sizes)
    graph.grc_file_path = str(tmp_path / "sender.grc")
    edit(graph, graph.options_block, id="sender", generate_options="no_gui", run_options="run")
    names = ("simulator", "pulse_framer", "cpi_packer")
    line = [add(graph, f"gpuradar_{name}", name, backend="cpu") for name in names]
    line.append(add(graph, "gpuradar_link_sink", "link", address="ipc://link"))
    for source, reader in itertools.pairwise(line):
        graph.connect(source.sources[0], reader.sinks[0])
    edit(graph, line[0])
    platform.Generator(graph, str(tmp_path)).write()

    script = subprocess.Popen(
        [sys.executable, "-c", WATCHED],
        cwd=tmp_path,
        env=environment(tmp_path),
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        with zmq.Context() as context, context.socket(zmq.PULL) as receiver:
            receiver.rcvtimeo = PATIENCE * 1000
            receiver.connect(f"ipc://{tmp_path}/link")
            receiver.recv()
        assert "waits: 1\n" in iter(script.stdout.readline, "")
        script.send_signal(stopper)
        printed = script.communicate(timeout=PATIENCE)[0]
    finally:
        script.kill()
    assert script.returncode == 0
    assert [line for line in printed.splitlines() if line.startswith("waits")] == ["waits: 1"]
