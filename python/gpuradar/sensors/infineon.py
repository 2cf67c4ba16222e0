# SPDX-License-Identifier: GPL-3.0-or-later
"""Infineon's config.json, which its Radar Fusion GUI and SDK save beside radar.npy."""

from pathlib import Path

from ..keys.values import Several, Whole
from ..support import limits
from ..support.errors import reading
from .entries import Entry, read_json
from .sweep import Sweep, Tables

AXES = ("frame", "channel", "pulse", "sample")
# The BGT60TR13C's receivers, in metres. 1 and 3 measure azimuth, and 2 and 3 elevation. The signs
# give the angles of Infineon's SDK.
DEVICE = "BGT60TR13"
RECEIVERS = {1: (-2.5e-3, 0.0), 2: (0.0, -2.5e-3), 3: (0.0, 0.0)}
OTHER_FORMS = "give the config.json that was saved with the recording, which has fmcw_single_shape"


def tables(root: Entry, path: Path) -> Tables:
    shape = _shape(root.child("device_config"))
    together = shape.has("tx_antennas") and len(_antennas(shape, "tx_antennas")) > 1
    if together or shape.values.get("mimo_mode", "off") != "off":
        raise shape.unsupported(
            "several transmitters (mimo_mode or tx_antennas)", "record with one of them"
        )
    receivers = _antennas(shape, "rx_antennas")
    made = _sweep(shape).tables(len(receivers), shape)
    made["input"] = {"axes": list(AXES)}
    device = _device(root, path)
    if len(receivers) > 1 and set(receivers) <= set(RECEIVERS) and (DEVICE in device or not device):
        made["array"] = {
            "receivers": [list(RECEIVERS[each]) for each in receivers],
            "transmitters": [[0.0, 0.0]],
        }
    return made


def _shape(config: Entry) -> Entry:
    if config.has("fmcw_single_shape"):
        return config.child("fmcw_single_shape")
    if config.has("fmcw_scene"):
        raise config.fault(f"has fmcw_scene, which states aims and not a sweep; {OTHER_FORMS}")
    found = ", ".join(config.values)[:80] or "nothing"
    raise config.fault(f"has {found}, and not one shape of chirp; {OTHER_FORMS}")


def _antennas(shape: Entry, name: str) -> list[int]:
    """Their numbers, in the order of the recording."""
    return sorted(set(Several(Whole(1, 4), 4).read(shape.value(name), name, Path())))


def _sweep(shape: Entry) -> Sweep:
    older = shape.has("lower_frequency_Hz")
    start = shape.number("lower_frequency_Hz" if older else "start_frequency_Hz", 1e9, 3e11)
    end = shape.number("upper_frequency_Hz" if older else "end_frequency_Hz", 1e9, 3e11)
    if start == end:
        raise shape.unsupported("a sweep that ends at its start frequency", "record chirps")
    sweep = Sweep(
        sample_rate=shape.number("sample_rate_Hz", 1e3, 1e9),
        samples=shape.whole("num_samples_per_chirp", 2, 1 << 16),
        start_frequency=start,
        bandwidth=end - start,
        turn_period=shape.number("chirp_repetition_time_s", 1e-6, 1e3),
        turns=shape.whole("num_chirps_per_frame", 1, limits.ROWS),
        frame_period=shape.number("frame_repetition_time_s", 1e-6, 1e4),
    )
    if sweep.duration > sweep.turn_period:
        raise shape.fault(
            f"samples each chirp for {sweep.duration:g} s, which is longer than its "
            "chirp_repetition_time_s; give the configuration that the sensor ran"
        )
    return sweep


def _device(root: Entry, path: Path) -> str:
    """The sensor's name, which exported settings hold and a recording has in meta.json, or ""."""
    if root.has("device_info"):
        return str(root.child("device_info").values.get("device_name", ""))
    meta = path.with_name("meta.json")
    if not meta.is_file():
        return ""
    with reading(meta):
        return str(read_json(meta).values.get("description", ""))
