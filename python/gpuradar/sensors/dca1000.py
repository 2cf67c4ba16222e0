# SPDX-License-Identifier: GPL-3.0-or-later
"""The order of the words in a file from TI's DCA1000 capture card.

The sensor deals its samples to the lanes in turn. The card writes one word from each lane, so
complex samples come as each lane's first half and then each lane's second. TI's recorder can put
the halves together again, which only its cf.json tells.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..support.errors import reading
from .entries import Entry, read_json

SETTINGS = "cf.json"
SAMPLES_ALONE = "record the ADC's samples alone"


@dataclass(frozen=True)
class Recorder:
    lanes: int | None = None
    reordered: bool = False
    offset_binary: bool = False


@dataclass(frozen=True, kw_only=True)
class Stream:
    """What the sensor sends to the card."""

    order: Entry  # "sample swap" and "interleave"
    real: bool
    bits: int
    samples: int
    receivers: int
    four_lane_device: bool
    lanes: Sequence[int] | None  # those enabled, where the configuration tells


def recorder_in(folders: Iterable[Path]) -> Recorder:
    """The settings in the first folder that has a cf.json, or else those of mmWave Studio."""
    path = next((each / SETTINGS for each in folders if (each / SETTINGS).is_file()), None)
    if path is None:
        return Recorder()
    with reading(path):
        card = read_json(path).child("DCA1000Config")
        if card.values.get("dataLoggingMode") == "multi":
            raise card.unsupported("LVDS headers (dataLoggingMode)", 'record in "raw" mode')
        words = card.child("dataFormatConfig")
        reordered = words.whole("reorderEnable", 0, 1) == 1
        toggled = words.whole("MSBToggle", 0, 1) == 1  # the recorder heeds it only as it reorders
        return Recorder(4 if card.whole("lvdsMode", 1, 2) == 1 else 2, reordered, toggled)


def check_packets(path: Entry) -> None:
    """Refuses a data path with more than the samples: "interface", "packet 0" and "packet 1"."""
    content = 0x3F
    if path.whole("interface") != 1:
        raise path.unsupported("the CSI-2 interface", "record over LVDS with a DCA1000")
    if path.whole("packet 0") & content != 1 or path.whole("packet 1") & content:
        raise path.unsupported("chirp parameters or quality data among the samples", SAMPLES_ALONE)


def check_lanes(lanes: Entry) -> None:
    """Refuses another "format" or other "flags" than mmWave Studio's defaults for the lanes."""
    highest_bit_first, checksum = 1, 4
    if lanes.whole("flags") & checksum:
        raise lanes.unsupported("a CRC among the samples", SAMPLES_ALONE)
    if lanes.whole("format") or not lanes.whole("flags") & highest_bit_first:
        raise lanes.unsupported("reversed lanes or bits", "record in format 0 with the MSB first")


def input_table(stream: Stream, recorder: Recorder) -> dict[str, Any]:
    order = stream.order
    interleaved = order.whole("interleave", 0, 1) == 0
    width = _width(stream, recorder)
    table: dict[str, Any] = {}
    if recorder.reordered:
        if stream.real:
            raise order.fault(
                f"has real samples, which reorderEnable in {SETTINGS} shuffles; record without it"
            )
        unsigned = recorder.offset_binary and stream.bits == 16
        table["format"] = "cu16_le" if unsigned else "ci16_le"
        table["interleave"] = "sample" if interleaved else "pulse"
        table["zero_filled"] = True
    else:
        if interleaved != (width == 4) and not (width == 2 and stream.receivers == 1):
            what = "interleaved receivers on two" if interleaved else "receivers in turn on four"
            raise order.unsupported(
                f"{what} lanes", f"record with interleave {int(interleaved)}, or with reordering"
            )
        if width == 2 and stream.samples % 2:
            raise order.unsupported(
                f"an odd number of samples ({stream.samples}) on two lanes", "record an even one"
            )
        table["format"] = f"dca1000_{width}lane" + ("_real" if stream.real else "")
    if not stream.real:
        table["swap_iq"] = order.whole("sample swap", 0, 1) == 1
    if stream.bits != 16:
        table["bits"] = stream.bits
    return table | _unused_lanes(stream, width, interleaved)


def _width(stream: Stream, recorder: Recorder) -> int:
    """The lanes that the card records, whether or not the sensor uses them all."""
    width = 4 if stream.four_lane_device else 2
    if stream.lanes is None:
        return recorder.lanes or width
    if recorder.lanes not in (None, width):
        raise stream.order.fault(
            f"is for {width} lanes, but lvdsMode in {SETTINGS} is for {recorder.lanes}; "
            f"keep only this capture's {SETTINGS} beside it"
        )
    return width


def _unused_lanes(stream: Stream, width: int, interleaved: bool) -> dict[str, Any]:
    """Names the receivers' lanes if there are others, which the card fills with zeros."""
    lanes = list(range(width) if stream.lanes is None else stream.lanes)
    one_each = width == 4 and interleaved
    if len(lanes) != (stream.receivers if one_each else width):
        raise stream.order.unsupported(
            f"{stream.receivers} of the receivers on {len(lanes)} of {width} lanes",
            "record with " + ("a lane for each receiver" if one_each else "all the lanes"),
        )
    return {"lanes": lanes} if len(lanes) < width else {}
