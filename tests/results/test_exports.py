# SPDX-License-Identifier: GPL-3.0-or-later
"""Other tools read the same plots: from PDUs, JSON lines and ASTERIX CAT048."""

import json
import socket
from datetime import datetime, timedelta, timezone

import asterix
import mock_radar
import numpy as np
import pmt
import pytest
from asterix import data_blocks
from dateutil.parser import isoparse
from gnuradio import blocks, gpuradar
from gnuradio.gpuradar import reports
from harness import Bench, source_of
from scenes import describe
from small_recording import (
    CPIS,
    CUBE,
    RADAR,
    STREAMS,
    run_program,
    write_cube,
    write_description,
    write_sigmf,
)

RANGE_STEP, AZIMUTH_STEP = 1852 / 256, 360 / 2**16
FIELDS = ("010_SAC", "010_SIC", "020_TYP", "020_SIM", "140_VALUE", "040_RHO", "040_THETA")
START = datetime(2025, 6, 1, 12, 0, 1, 250000, tzinfo=timezone.utc)


def decoded_by_tshark(path):
    return asterix.decoded(path, "048", [*FIELDS, "120_CAL_CAL", "120_CAL_D"])


def test_tshark_decodes_the_programs_plots(tmp_path):
    antenna = {"azimuth_deg": [-10.5, 200.25], "start_time": START.isoformat()}
    sizes = {"prf": 400, "window_delay": 1e-3}
    description = write_cube(
        tmp_path,
        CUBE[0],
        radar=sizes,
        antenna=antenna,
        cfar={"pfa": 0.45, "capacity": 4000},
        plots={"reject_sidelobes": False, "resolve_db": 0},
    )
    done = run_program(description, "--asterix", "--sac", 25, "--sic", 201)
    plots, decoded = done.table("plots.csv"), decoded_by_tshark(done.folder / "plots.ast")
    assert len(list(data_blocks((done.folder / "plots.ast").read_bytes()))) > CPIS
    assert [set(decoded[name]) for name in FIELDS[:4]] == [{25}, {201}, {1}, {0}]
    for theirs, ours, step in (
        (decoded["140_VALUE"], 43201.25 + plots["mid_time_s"], 1 / 128),
        (decoded["040_RHO"] * 1852, plots["range_m"], RANGE_STEP),
        (decoded["040_THETA"], plots["azimuth_deg"] % 360, AZIMUTH_STEP),
        (decoded["120_CAL_CAL"], plots["range_rate_mps"], 1),
    ):
        np.testing.assert_allclose(theirs, ours, rtol=0, atol=step / 2 + 1e-4)
    assert set(decoded["120_CAL_D"]) == {1}  # doubtful, as it may be folded
    assert done.summary["asterix_out_of_range"] == done.summary["asterix_too_fast"] == 0


def test_a_target_that_every_channel_or_beam_sees_is_sent_once(tmp_path):
    beams = {"spacing": 0.05, "angles_deg": [-40, -20, 0, 20, 40]}
    targets = [(900, -20), (900, 40), (1500, 5)]
    for name, sections in {"channels": {}, "beams": {"beamformer": beams}}.items():
        seen = [{"range_m": m, "azimuth_deg": deg, "snr_db": 35} for m, deg in targets]
        described = describe(seen, radar={"channels": 8}, antenna={"azimuth_deg": 0}, **sections)
        (tmp_path / "summary.json").write_text(
            json.dumps({"format_version": 1, "description": described})
        )
        done = run_program(tmp_path / "summary.json", "--asterix", out=tmp_path / name)
        decoded = decoded_by_tshark(done.folder / "plots.ast")
        places = np.round(decoded["040_RHO"] * 1852, -2), np.round(decoded["040_THETA"])
        sent = sorted(zip(*places, strict=True))
        assert sent == ([(900, 40), (900, 340), (1500, 0)] if sections else [(900, 0), (1500, 0)])
        assert done.summary["asterix_repeated"] == done.summary["plots"] - len(sent) > 0


def test_a_plot_with_no_azimuth_is_not_sent_as_north(tmp_path, capfd):
    done = run_program(write_cube(tmp_path, CUBE[0]), "--asterix")
    assert done.summary["asterix_without_azimuth"] == done.summary["plots"] > 0
    assert (done.folder / "plots.ast").read_bytes() == b""
    assert "give [antenna] azimuth_deg" in capfd.readouterr().err


def plots_layout():
    radar = gpuradar.Radar(RADAR)
    found = radar.cfar(radar.layouts["mtd"], backend="cpu").output_layout()
    return radar.plot_extractor(found, backend="cpu").output_layout()


def fed_with(sink, time_s=0.0, **columns):
    """A flowgraph in which the sink gets one report of these plots."""
    plots = np.zeros(len(columns["range_m"]), reports.PLOT)
    for name, values in columns.items():
        plots[name] = values
    magic = int.from_bytes(b"GPLT", "little")
    header = np.array((magic, 1, 0, 0, time_s, 0, len(plots), len(plots), 0), reports.HEADER)
    size = sink.output_layout().item_size
    item = np.frombuffer((header.tobytes() + plots.tobytes()).ljust(size, b"\0"), np.uint8)
    bench = Bench()
    bench.graph.connect(source_of(item, size), sink)
    return bench


def test_what_cat048_cannot_hold_is_counted_and_never_wrapped(tmp_path):
    before_midnight = datetime(2025, 6, 1, 23, 59, 59, tzinfo=timezone.utc).timestamp()
    path = tmp_path / "plots.ast"
    sink = gpuradar.asterix_sink(plots_layout(), str(path), before_midnight, simulated=True)
    fed_with(
        sink,
        time_s=3.5,
        range_m=[-10, 0, 1852, 3704, 5556, 65535 * RANGE_STEP, 256 * 1852],
        range_rate_mps=[0, -512, 0, -513, 511.6, 511, 0],
        azimuth_deg=[0, 359.999, np.nan, -90, 720 + 45, 180, 0],
    ).run()
    totals = sink.totals()
    assert (totals.plots, totals.out_of_range, totals.too_fast, totals.without_azimuth) == (
        4,
        2,
        2,
        1,
    )
    decoded = decoded_by_tshark(path)
    assert decoded["040_RHO"] == pytest.approx([0, 2, 3, 65535 / 256])
    assert decoded["040_THETA"].tolist() == [0, 270, 45, 180]
    assert decoded["120_CAL_CAL"].tolist() == [-512, 511]
    assert (set(decoded["140_VALUE"]), set(decoded["020_SIM"])) == ({2.5}, {1})


def test_the_program_warns_of_plots_beyond_cat048(tmp_path, capfd):
    done = run_program(write_cube(tmp_path, CUBE[0], radar={"window_delay": 4e-3}), "--asterix")
    assert done.summary["asterix_out_of_range"] == done.summary["plots"] > 0
    assert (done.status, (done.folder / "plots.ast").read_bytes()) == (0, b"")
    assert "were left out of ASTERIX" in capfd.readouterr().err


@pytest.mark.parametrize("start", [START, None])
def test_json_lines_hold_the_rows_of_plots_csv_and_the_recordings_time(tmp_path, start):
    captures = [{"sample_start": 0, "datetime": start.isoformat()}] if start else []
    path = write_sigmf(tmp_path / "a", STREAMS[0], captures)
    done = run_program(write_description(tmp_path, input={"path": path}), "--json-lines")
    lines = (done.folder / "plots.jsonl").read_text().splitlines()
    table = done.table("plots.csv")
    assert len(table) >= CPIS
    for plot, row in zip(map(json.loads, lines), table, strict=True):
        utc = plot.pop("utc")
        assert plot == {n: None if np.isnan(row[n]) else row[n] for n in table.dtype.names}
        expected = start and start + timedelta(seconds=row["mid_time_s"])
        assert (utc and isoparse(utc)) == expected


def test_a_live_radars_plots_are_timed_from_its_first_pulse(tmp_path):
    _, summary = mock_radar.process(mock_radar.describe(tmp_path), "--json-lines")
    last = json.loads((tmp_path / "live/plots.jsonl").read_text().splitlines()[-1])
    since = isoparse(last["utc"]) - isoparse(summary["start_time"])
    assert since.total_seconds() == pytest.approx(last["mid_time_s"], abs=1e-6)


@pytest.mark.parametrize("make", [gpuradar.asterix_sink, gpuradar.json_sink])
def test_a_stock_socket_sends_the_bytes_of_the_file(tmp_path, make):
    network = pytest.importorskip("gnuradio.network")
    sink = make(plots_layout(), str(tmp_path / "plots"))
    bench = fed_with(sink, range_m=np.arange(12) * 100.0)
    with socket.socket(type=socket.SOCK_DGRAM) as receiver:
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(30)
        sender = network.socket_pdu("UDP_CLIENT", "127.0.0.1", str(receiver.getsockname()[1]))
        bench.graph.msg_connect(sink, "pdus", sender, "pdus")
        bench.graph.start()
        datagrams = [receiver.recv(1400)]
        bench.graph.wait()
        written = (tmp_path / "plots").read_bytes()
        while len(b"".join(datagrams)) < len(written):
            datagrams.append(receiver.recv(1400))
    assert b"".join(datagrams) == written


@pytest.mark.parametrize("name", ["detections", "plots"])
def test_a_report_sink_publishes_each_cpis_columns_and_records(tmp_path, name):
    radar = gpuradar.Radar(write_cube(tmp_path, CUBE))
    run = gpuradar.pipeline.run.Run(radar, gpuradar.choose_lanes("cpu"))
    run.add_report_sinks(None, keep=-1)
    sink, store = getattr(run, name), blocks.message_debug()
    run.graph.msg_connect(sink, "pdus", store, "store")
    run.execute()
    records = sink.take().records
    assert store.num_messages() == CPIS
    for cpi in range(CPIS):
        meta, data = pmt.to_python(store.get_message(cpi))
        ours = records[records["cpi"] == cpi]
        assert (meta.pop("cpi"), meta.pop("status"), meta.pop("time_s")) == (
            cpi,
            0,
            ours["time_s"][0],
        )
        assert meta.pop("found") == len(ours) > 0
        assert len(meta) == (12 if name == "plots" else 8)
        for column, values in meta.items():
            np.testing.assert_allclose(values, ours[column], rtol=1e-12)
        raw = np.frombuffer(data, reports.PLOT if name == "plots" else reports.DETECTION)
        assert np.array_equal(raw["power"], ours["power"])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"sac": 256}, "sac is 256"),
        ({"sic": -1}, "sic is -1"),
        ({"start_time": np.nan}, "start_time"),
    ],
)
def test_a_bad_argument_is_refused_before_the_file_is_touched(tmp_path, options, words):
    with pytest.raises(ValueError, match=words):
        gpuradar.asterix_sink(plots_layout(), str(tmp_path / "a"), **options)
    assert not (tmp_path / "a").exists()
