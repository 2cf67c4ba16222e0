# SPDX-License-Identifier: GPL-3.0-or-later
"""mmWave Studio's _LogFile.txt: every call since the program started, in the device's own units.

A call is logged as "time: API:Name,field,field,status,".
"""

import re
from collections.abc import Sequence

from ..support.errors import InputError
from . import dca1000, ti, ti_boards
from .entries import Command, Entry

CALL = re.compile(r"API:(\w{1,60}),([\w ,.+-]*)")
FORMAT = ("RX mask", "bits", "format", "sample swap", "interleave")
FRAME = ("first chirp", "last chirp", "frames", "loops", "period")
PATH = ("interface", "packet 0", "packet 1")
ADVANCED = (
    *("sub-frames", "forced", "profile", "first chirp", "chirps", "loops", "period", "offset"),
    *("bursts", "burst loops"),
)
NEEDED = (
    *("ProfileConfig", "ChirpConfig", "FrameConfig", "ChannelConfig", "AdcOutConfig"),
    *("DataFmtConfig", "LaneConfig"),
)
REFUSED = (
    ("bpm", ti.BY_PHASE),
    ("phaseshift", "a phase for each chirp, as in DDM"),
    ("advchirp|advancechirp|dynchirp", "per-chirp variations"),
)

# A frequency's step is the synthesizer's scale over 2^26, and a slope's is 900 of them in a µs.
SCALES = {3.6: (76, 81), 2.7: (57, 64)}  # GHz, and the band that each covers
BAND_MARGIN = 0.5
TIME_STEP_US = 0.01
PERIOD_STEP_MS = 5e-6

Calls = dict[str, list[Command]]


def setup_of(lines: Sequence[str]) -> ti.Setup:
    given = _last_run(lines)
    _refuse_modes(given)
    for name in NEEDED:
        if name not in given:
            raise InputError(
                f"has no API:{name} call before its last run; "
                "give the whole _LogFile.txt that mmWave Studio wrote beside the capture"
            )
    frame = _fields(given["FrameConfig"][-1], FRAME)
    _refuse_advanced_frames(given, frame)
    if "DataPathConfig" in given:
        dca1000.check_packets(_fields(given["DataPathConfig"][-1], PATH))
    if "LvdsLaneConfig" in given:
        dca1000.check_lanes(_fields(given["LvdsLaneConfig"][-1], ("format", "flags")))

    chips = given.get("select_chip_version")
    device = chips[-1].words[0] if chips and chips[-1].words else ""
    channels = _fields(given["ChannelConfig"][-1], ("TX mask", "RX mask"))
    cascading = given["ChannelConfig"][-1].words[2:3] or ["0"]
    lane_mask = _fields(given["LaneConfig"][-1], ("mask",)).whole("mask", 1, 15)
    profiles = [_fields(each, ti.PROFILE) for each in given["ProfileConfig"]]
    newest = {each.whole("id"): each for each in profiles}
    return ti.Setup(
        channels=Entry(channels.place, {**channels.values, "cascading": cascading[0]}),
        adc=_fields(given["AdcOutConfig"][-1], ti.ADC),
        profiles=[_in_units(each, device) for each in newest.values()],
        chirps=[_fields(each, ti.CHIRP) for each in given["ChirpConfig"]],
        frame=_scaled(frame, {"period": PERIOD_STEP_MS}),
        order=_fields(given["DataFmtConfig"][-1], FORMAT),
        four_lane_device=lane_mask > 3 or ti_boards.is_a(ti_boards.FOUR_LANES, device),
        lane_mask=lane_mask,
        device=device,
    )


def _last_run(lines: Sequence[str]) -> Calls:
    """The calls that succeeded before the sensor was last started, or all if it never was."""
    calls = []
    for number, line in enumerate(lines, 1):
        if found := CALL.search(line):
            *words, status = (word.strip() for word in found[2].rstrip(", ").split(","))
            if not re.fullmatch(r"-\d+", status):  # a failure
                calls.append(Command(number, found[1], words))
    starts = [n for n, call in enumerate(calls) if call.name == "SensorStart"]
    given: Calls = {}
    for call in calls[: starts[-1] if starts else None]:
        given.setdefault(call.name, []).append(call)
    return given


def _fields(call: Command, names: Sequence[str]) -> Entry:
    """The first fields of a call. Later versions of mmWave Studio add more."""
    return Command(call.line, call.name, call.words[: len(names)]).entry(names)


def _scaled(entry: Entry, steps: dict[str, float]) -> Entry:
    scaled = {name: entry.number(name) * step for name, step in steps.items()}
    return Entry(entry.place, {**entry.values, **scaled})


def _refuse_modes(given: Calls) -> None:
    if "select_capture_device" in given:
        card = _fields(given["select_capture_device"][-1], ("card",))
        if card.value("card").startswith("TDA"):
            raise card.unsupported("a cascade of devices", ti.ONE_DEVICE)
        if card.value("card") != "DCA1000":
            raise card.unsupported(f"the capture card {card.value('card')[:20]}", ti.ONE_DEVICE)
    if "update_device_map" in given:
        devices = _fields(given["update_device_map"][-1], ("mask",))
        if devices.whole("mask") > 1:
            raise devices.unsupported("a cascade of devices", ti.ONE_DEVICE)
    framed = given["FrameConfig"][-1].line if "FrameConfig" in given else 0
    for name, calls in given.items():
        if ti_boards.is_a("contmode|contstr", name) and calls[-1].line > framed:
            raise calls[-1].entry().unsupported("continuous mode", ti.PLAIN_FRAMES)
        for pattern, what in REFUSED:
            # The first two fields are the chirps that it is for.
            used = (call for call in calls if set(call.words[2:]) - {"0"})
            if ti_boards.is_a(pattern, name) and (call := next(used, None)):
                raise call.entry().unsupported(what, ti.PLAIN_FRAMES)


def _refuse_advanced_frames(given: Calls, frame: Entry) -> None:
    """Every FrameConfig is followed by an AdvancedFrameConfig that only restates it."""
    calls = given.get("AdvancedFrameConfig")
    if not calls or calls[-1].line < given["FrameConfig"][-1].line:
        return
    advanced = _fields(calls[-1], ADVANCED)
    plain = {"sub-frames": 1, "bursts": 1, "burst loops": 1, "chirps": len(ti.span_of(frame))}
    plain |= {name: frame.whole(name) for name in ("loops", "period")}
    if any(advanced.whole(name) != value for name, value in plain.items()):
        raise advanced.unsupported(ti.SUB_FRAMES, ti.PLAIN_FRAMES)


def _in_units(profile: Entry, device: str) -> Entry:
    """The profile in the units of profileCfg.

    The 60 GHz devices have smaller steps, so that the number for 60 GHz is also that for 80 GHz.
    The device's name settles it where the ramp would fit either band.
    """
    times = dict.fromkeys(("idle time", "ADC start time", "ramp end time"), TIME_STEP_US)
    fitting = {}
    for scale, (low, high) in SCALES.items():
        step = scale / 2**26
        read = _scaled(profile, times | {"start frequency": step, "slope": 900 * step * 1e3})
        start = read.values["start frequency"]
        end = start + read.values["slope"] * read.values["ramp end time"] / 1e3
        if all(low - BAND_MARGIN < each < high + BAND_MARGIN for each in (start, end)):
            fitting[scale] = read
    if not fitting:
        raise profile.fault("sweeps outside both 57 to 64 GHz and 76 to 81 GHz")
    if len(fitting) == 1:
        return fitting.popitem()[1]
    if not device:
        raise profile.fault(
            "could be for 60 or 77 GHz, and no select_chip_version names the device; "
            "give the whole log"
        )
    return fitting[min(SCALES) if ti_boards.is_a(ti_boards.SIXTY_GHZ, device) else max(SCALES)]
