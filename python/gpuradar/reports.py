# SPDX-License-Identifier: GPL-3.0-or-later
"""Reports as NumPy arrays. The record types mirror include/gnuradio/gpuradar/report.h."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .gpuradar_python import layout

PLOTS_MAGIC, VERSION = 0x544C5047, 1
NOT_FINITE = 1  # bits of a header's status
OVERFLOWED = 2
ENDS_LOOK = 4
CFAR, CLUTTER_MAP = 0, 1  # a record's detector

HEADER = np.dtype(
    [
        ("magic", "<u4"),
        ("version", "<u2"),
        ("status", "<u2"),
        ("cpi", "<u8"),
        ("time_s", "<f8"),
        ("cells_tested", "<u8"),
        ("found", "<u8"),
        ("stored", "<u8"),
        ("reserved", "<u8", 2),
    ]
)
DETECTION = np.dtype(
    [
        ("channel", "<u2"),
        ("detector", "<u2"),
        ("doppler_bin", "<i4"),
        ("range_cell", "<i4"),
        ("power", "<f4"),
        ("noise", "<f4"),
        ("threshold", "<f4"),
        ("neighbours", "<f4", 4),
        ("ratios", "<c8", 2),
    ]
)
PLOT = np.dtype(
    [
        ("range_m", "<f8"),
        ("doppler_hz", "<f8"),
        ("range_rate_mps", "<f8"),
        ("range_cell", "<f8"),
        ("doppler_bin", "<f8"),
        ("azimuth_deg", "<f8"),
        ("elevation_deg", "<f8"),
        ("power", "<f4"),
        ("snr_db", "<f4"),
        ("ratios", "<c8", 2),
        ("cells", "<u4"),
        ("channel", "<u2"),
        ("detector", "<u2"),
    ]
)
TARGET = np.dtype(
    [
        ("look", "<i8"),
        *((name, "<f8") for name in ("time_s", "range_m", "range_rate_mps")),
        *((name, "<f8") for name in ("azimuth_deg", "elevation_deg")),
        ("snr_db", "<f4"),
        *((name, "<u4") for name in ("plots", "prfs", "unfolded")),
    ]
)
TRACK = np.dtype(
    [
        ("look", "<i8"),
        ("time_s", "<f8"),
        ("track", "<i8"),
        *((name, "<f8") for name in ("east_m", "north_m", "east_mps", "north_mps")),
        *((name, "<f8") for name in ("turn_deg_s", "position_sigma_m")),
        *((name, "<i8") for name in ("targets", "misses")),
    ]
)
CLASS_NAME = "U64"
RECORDS = {"detections": DETECTION, "plots": PLOT, "targets": TARGET, "tracks": TRACK}


@dataclass(frozen=True)
class Reports:
    """What a sink has kept."""

    headers: NDArray[Any]  # one for each report
    arrivals: NDArray[np.float64]  # of each, on time.monotonic()'s clock
    records: NDArray[Any]  # of all CPIs, with the record's fields and the CSV file's columns
    appendices: Sequence[bytes] = ()  # behind a plot_classifier, each report's evidence

    @staticmethod
    def from_bytes(
        stream: layout,
        headers: bytes,
        arrivals: list[float],
        records: bytes,
        appendices: Sequence[bytes] = (),
        classes: Sequence[tuple[str, float]] = (),
    ) -> "Reports":
        heads = np.frombuffer(headers, HEADER)
        raw = np.frombuffer(records, RECORDS[stream.kind])
        owner = np.repeat(heads[["cpi", "time_s"]], heads["stored"].astype(int))
        columns = {"cpi": owner["cpi"].astype(np.int64), "time_s": owner["time_s"]}
        if stream.kind in ("targets", "tracks"):  # whose records are their CSV files' rows
            columns = {}
        columns |= {name: raw[name] for name in raw.dtype.names or ()}
        if stream.kind == "detections":
            columns |= _in_units(stream, raw, _prfs(stream, columns["cpi"]))
            if stream.entries > 1:
                starts = [stream.range_m(0, entry) for entry in range(stream.entries)]
                columns["range_m"] += np.take(starts, columns["cpi"] % stream.entries) - starts[0]
            if stream.retunes or (stream.carrier_at(0) and stream.entries > 1):
                carriers = [stream.carrier_at(cpi) for cpi in heads["cpi"].tolist()]
                stored = heads["stored"].astype(int)
                columns["range_rate_mps"] *= stream.carrier_frequency / np.repeat(carriers, stored)
        elif stream.kind == "plots":
            spans = [stream.span_s(entry) for entry in range(stream.entries)]
            lasts = np.take(spans, columns["cpi"] % stream.entries)
            columns["mid_time_s"] = owner["time_s"] + lasts / 2
            columns |= _in_space(raw)
        if appendices:
            columns["class"] = np.array([name for name, _ in classes], CLASS_NAME)
            columns["class_score"] = np.array([score for _, score in classes], np.float64)
        table = np.empty(len(raw), [(name, c.dtype, c.shape[1:]) for name, c in columns.items()])
        for name, column in columns.items():
            table[name] = column
        return Reports(heads, np.array(arrivals), table, appendices)

    def as_sent(self, stream: layout) -> Iterator[bytes]:
        """Each report's header, records and any appendix, as a port carries them."""
        raw = np.empty(len(self.records), RECORDS[stream.kind])
        for name in raw.dtype.names or ():
            raw[name] = self.records[name]
        ends = np.cumsum(self.headers["stored"]).tolist()
        tails = self.appendices or [b""] * len(ends)
        for header, begin, end, tail in zip(self.headers, [0, *ends], ends, tails, strict=False):
            yield header.tobytes() + raw[begin:end].tobytes() + tail


def joined(earlier: NDArray[Any], later: NDArray[Any]) -> NDArray[Any]:
    """Two tables of one sink's records. Only once a report has come are its columns known."""
    return np.concatenate([earlier, later]) if len(earlier) else later


def _prfs(stream: layout, cpis: NDArray[Any]) -> NDArray[Any]:
    return np.take([stream.prf_at(entry) for entry in range(stream.entries)], cpis % stream.entries)


def _in_space(plots: NDArray[Any]) -> dict[str, NDArray[Any]]:
    azimuth, elevation = np.radians(plots["azimuth_deg"]), np.radians(plots["elevation_deg"])
    level = plots["range_m"] * np.cos(np.nan_to_num(elevation))
    return {
        "x_m": level * np.sin(azimuth),
        "y_m": level * np.cos(azimuth),
        "z_m": plots["range_m"] * np.sin(elevation),
    }


def _in_units(
    stream: layout, detections: NDArray[Any], prfs: NDArray[Any]
) -> dict[str, NDArray[Any]]:
    bins = detections["doppler_bin"] * (prfs / stream.prf)  # of the layout's own PRF
    power = detections["power"].astype(np.float64)
    with np.errstate(divide="ignore"):
        return {
            "range_m": stream.range_start + detections["range_cell"] * stream.range_step,
            "doppler_hz": bins * stream.doppler_hz(1),
            "range_rate_mps": bins * stream.range_rate_mps(1),
            "power_db": 10 * np.log10(power),
            "snr_db": 10 * np.log10(power / detections["noise"]),
        }
