# SPDX-License-Identifier: GPL-3.0-or-later
"""The result folder loses nothing but earlier results, and says which file it couldn't write."""

import json
import resource
import shutil
import signal
import subprocess
import sys

import mock_radar
import numpy as np
import pytest
from child_program import ENDLESS, started, wait_for_cpi
from gnuradio import blocks, gpuradar
from gnuradio.gpuradar.description import load_description
from gnuradio.gpuradar.pipeline.request import Outputs
from gnuradio.gpuradar.results import folder as result_folder
from harness import Bench, command_of, program, pulses_of, time_tag
from small_recording import (
    CPIS,
    CUBE,
    STREAMS,
    Outcome,
    described,
    run_program,
    write_cube,
    write_description,
    write_sigmf,
)

QUIET = {"pfa": 1e-12}
FAINT = "".join(f"[[simulation.targets]]\nrange_m = {n}\nsnr_db = -30\n" for n in range(100, 140))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def files_of_at_most(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def long_truth(folder, cpis):
    """A description whose truth.csv is by far its largest result."""
    description = write_description(folder, simulation={"cpis": cpis}, cfar=QUIET)
    description.write_text(description.read_text() + FAINT)
    return description


def test_force_keeps_the_recording_that_a_pipe_replays(tmp_path):
    (out := tmp_path / "out").mkdir()
    data = write_sigmf(out / "recording", STREAMS[0]).with_suffix(".sigmf-data")
    before = contents(out)
    description = write_description(tmp_path, input={"path": "pipe", "format": "fc32"})
    with subprocess.Popen(["cat", data], stdout=subprocess.PIPE) as cat:
        flags = ("--input", f"/dev/fd/{cat.stdout.fileno()}", "--force")
        assert run_program(description, *flags).summary["cpis"] == CPIS
    assert before.items() < contents(out).items()


def test_force_keeps_earlier_results_if_a_pipe_gives_nothing(tmp_path):
    assert run_program(write_cube(tmp_path), "--save-maps").status == 0
    before = contents(tmp_path / "out")
    description = write_description(tmp_path, input={"path": "pipe", "format": "fc32"})
    with subprocess.Popen(["true"], stdout=subprocess.PIPE) as nothing:
        flags = ("--input", f"/dev/fd/{nothing.stdout.fileno()}", "--force")
        assert run_program(description, *flags).status == 2
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize("flags", [(), ("--force",)])
def test_a_users_file_with_a_results_name_stays_where_no_run_has_been(tmp_path, flags):
    (out := tmp_path / "out").mkdir()
    (out / "maps.npy").write_text("mine")
    assert run_program(write_cube(tmp_path), *flags).status == 0
    assert contents(out)["maps.npy"] == b"mine"


def test_force_removes_what_the_earlier_run_wrote_and_no_file_of_the_users(tmp_path):
    assert run_program(write_cube(tmp_path), "--json-lines").status == 0
    (tmp_path / "out/maps.npy").write_text("mine")
    assert run_program(write_cube(tmp_path), "--force").status == 0
    after = contents(tmp_path / "out")
    assert after["maps.npy"] == b"mine" and "plots.jsonl" not in after


@pytest.mark.parametrize("stopper", [signal.SIGTERM, signal.SIGKILL])
def test_earlier_results_outlast_a_forced_run_that_does_no_cpi(tmp_path, stopper):
    assert run_program(write_cube(tmp_path), "--save-maps").status == 0
    before = contents(tmp_path / "out")
    description = write_description(tmp_path, input={"path": "pipe", "format": "fc32"})
    with started(description, "--input", "-", "--force") as child:
        assert child.stdout.readline().startswith(b"Running on")
        child.send_signal(stopper)
        child.wait()
    assert run_program(write_cube(tmp_path)).status == 2
    assert contents(tmp_path / "out") == before


def test_a_second_signal_ends_a_run_that_is_slow_to_stop():
    script = (
        "import time; from gnuradio.gpuradar.results import ending\n"
        "ending.PATIENCE = 0; ending.stop_on_signals(print); print(flush=True); time.sleep(999)"
    )
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        child.stdout.readline()
        child.terminate()
        assert b"Ctrl-C again" in child.stderr.readline()
        child.terminate()
        assert child.wait() == -signal.SIGTERM


def test_a_radio_never_records_over_a_recording(tmp_path):
    (live := tmp_path / "live").mkdir()
    write_sigmf(live / "recording", STREAMS[0])
    (live / "plots.csv").write_text("of that recording\n")
    before = contents(live)
    description = mock_radar.describe(tmp_path, usrp={"record": True})
    said, _ = mock_radar.process(description, "--force", status=2)
    assert "has recording.sigmf-data" in said and contents(live) == before


def test_an_empty_recording_is_in_no_radios_way(tmp_path):
    write_sigmf(tmp_path / "recording", b"")
    radar = load_description(described(usrp={"address": "type=mock", "record": True}))
    with result_folder.claimed(Outputs(tmp_path), [], radar) as folder:
        assert folder.path == tmp_path


def test_a_simulation_replaces_its_own_truth_and_no_other(tmp_path, capfd):
    description = write_description(tmp_path, simulation={"cpis": 1})
    assert [run_program(description, "--force").status for _ in range(2)] == [0, 0]
    (tmp_path / "out/truth.csv").write_text("time,latitude,longitude\n")
    before = contents(tmp_path / "out")
    assert run_program(description, "--force").status == 2
    assert "has truth.csv" in capfd.readouterr().err and contents(tmp_path / "out") == before


def test_a_calibration_never_replaces_its_description(tmp_path):
    description = mock_radar.describe(tmp_path)
    text = description.read_text()
    done = mock_radar.calibrate(description, "--out", description, "--force")
    assert (done.returncode, description.read_text()) == (2, text)


def test_a_folder_is_refused_until_its_run_has_ended(tmp_path, capfd):
    (other := tmp_path / "other").mkdir()
    (link := tmp_path / "link").symlink_to("out")
    with started(write_description(tmp_path, **ENDLESS)) as child:
        wait_for_cpi(child, tmp_path, 1)
        for flags in ((), ("--force",)):
            assert run_program(write_cube(other), *flags, out=link).status == 2
            assert "in use by a run that is still going" in capfd.readouterr().err
        child.send_signal(signal.SIGTERM)
        assert child.wait(60) == 0
    first = Outcome(0, tmp_path / "out")
    assert len(first.table()) == first.summary["detections"]
    assert run_program(write_cube(other), "--force", out=link).summary["cpis"] == CPIS


def test_a_cluster_keeps_out_of_a_folder_that_is_in_use(tmp_path):
    pytest.importorskip("distributed")
    description, out = write_cube(tmp_path), tmp_path / "out"
    flags = ("--cluster", "local", "--backend", "cpu", "--out", out, "--force")
    with result_folder.claimed(Outputs(out), [], load_description(description)):
        done = program("radar_flowgraph.py", description, *flags)
    assert done.returncode == 2 and "still going" in done.stderr


def test_runs_of_the_same_second_get_a_folder_each(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    request = (Outputs(), [], load_description(described()))
    with result_folder.claimed(*request) as first, result_folder.claimed(*request) as second:
        assert first.path != second.path


def test_a_failed_truth_is_a_fault_and_leaves_whole_cpis(tmp_path):
    with started(long_truth(tmp_path, 200), preexec_fn=files_of_at_most(200_000)) as child:
        said = child.communicate(timeout=120)[1].decode()
    path = tmp_path / "out/truth.csv"
    done = Outcome(child.returncode, tmp_path / "out")
    assert done.summary["faults"] == [f"can't write {path}: File too large"]
    assert (done.status, said.count("error")) == (1, 1) and str(path) in said
    assert path.read_text().endswith("\n")
    assert set(np.bincount(done.table("truth.csv")["cpi"].astype(int))) == {40}


@pytest.mark.parametrize("more", [(), ("--cluster", "local", "--chunk-cpis", 1)], ids=len)
def test_a_failed_picture_is_a_fault_and_leaves_no_part_of_it(tmp_path, more):
    pytest.importorskip("distributed" if more else "matplotlib.font_manager")
    description, out = write_cube(tmp_path, CUBE[0]), tmp_path / "out"
    flags = (description, "--backend", "cpu", "--out", out, *more)
    done = program("radar_flowgraph.py", *flags, preexec_fn=files_of_at_most(20_000))
    fault = f"can't write {out / 'range_doppler.png'}: File too large"
    assert done.returncode == 1 and fault in done.stderr
    assert [Outcome(1, out).summary[key] for key in ("cpis", "faults")] == [CPIS, [fault]]
    assert set(contents(out)) == {"detections.csv", "plots.csv", "summary.json"}


def test_the_summary_tells_of_a_disk_that_is_full_to_the_last_block(tmp_path):
    (out := tmp_path / "out").mkdir()
    mounted = ["unshare", "-rm", "sh", "-c"]
    mount = "mount -t tmpfs -o size=256k none out"
    if not shutil.which("unshare") or subprocess.call([*mounted, mount], cwd=tmp_path):
        pytest.skip("a small file system can't be mounted")
    flags = (write_description(tmp_path, **ENDLESS), "--backend", "cpu", "--out", out)
    script = f'{mount} && "$@" >/dev/null; cat out/summary.json'
    command = [*mounted, script, "sh", *command_of("radar_flowgraph.py", *flags)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    assert "No space left" in json.loads(done.stdout)["faults"][0]


def test_a_recordings_metadata_stays_whole_when_it_has_no_room(tmp_path):
    x, bench = np.ones((1, 1, 1, 3000), np.complex64), Bench()
    gaps = [time_tag(n, n) for n in range(x.size)]
    sink = gpuradar.sigmf_sink(pulses_of(x), str(tmp_path / "a"), "fc32")
    bench.graph.connect(blocks.vector_source_c(x.ravel(), tags=gaps), sink)
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(
        resource.RLIMIT_FSIZE, (1 << 17, usual[1])
    )  # GNU Radio's rings are files too
    try:
        bench.graph.run()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert "a.sigmf-meta: File too large" in gpuradar.take_faults()[0]
    assert len(json.loads((tmp_path / "a.sigmf-meta").read_text())["captures"]) > 1
