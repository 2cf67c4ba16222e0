# SPDX-License-Identifier: GPL-3.0-or-later
"""TI's .cfg: the commands that set up a demo of the mmWave SDK, or a terminal's record of them."""

import re
from collections.abc import Iterator, Sequence

from ..support.errors import InputError
from . import dca1000, ti, ti_boards
from .entries import Command

BUFFER = ("format", "sample swap", "interleave", "chirp threshold")
FRAME = ("first chirp", "last chirp", "loops", "frames", "period", "trigger", "trigger delay")
FRAME_WITH_SAMPLES = (*FRAME[:4], "samples", *FRAME[4:])  # AWR294x and AWR2544
STREAM = ("sub-frame", "header", "format", "user data")
BPM = ("sub-frame", "enabled", "chirp 0", "chirp 1")

NEEDED = ("profileCfg", "chirpCfg", "frameCfg", "channelCfg", "adcCfg", "adcbufCfg")
FLUSHED = ("profilecfg", "chirpcfg", "framecfg", "advframecfg")
MODES = {2: "continuous mode", 3: ti.SUB_FRAMES, 4: "advanced chirps", 5: "advanced chirps"}
REFUSED = (
    ("chirpcomncfg|chirptimingcfg", "a low-power xWRL device's chirps", "write a description"),
    (r"ddm\w*", ti.BY_DOPPLER, ti.TAKE_TURNS),
    (r"\w*phaseshift\w*", "a phase for each chirp, as in DDM", ti.TAKE_TURNS),
    (r"bpmcfg\w+", ti.BY_PHASE, ti.TAKE_TURNS),
)
# The visualizer's files start with a comment such as "% Platform:xWR68xx_AOP".
DEVICE = re.compile(r"\b(?:platform|device|board(?: \w{1,20})?) ?: *(\S{1,40})", re.IGNORECASE)
# The corrections that TI's files make for the boards whose receivers differ in polarity.
CORRECTIONS = {"xWR6843 ODS": "1 0 -1 0 -1 0 1 0", "xWR6843 AOP": "1 0 -1 0 1 0 -1 0"}

Commands = dict[str, list[Command]]


def setup_of(lines: Sequence[str]) -> ti.Setup:
    given: Commands = {}
    for command in _commands(lines):
        if command.name.lower() == "flushcfg":
            for name in FLUSHED:
                given.pop(name, None)
        given.setdefault(command.name.lower(), []).append(command)
    _refuse_modes(given)
    for name in NEEDED:
        if name.lower() not in given:
            raise InputError(f"has no {name} command; give the whole .cfg that set up the sensor")
    _refuse_extras(given)

    adc = given["adccfg"][-1].entry(ti.ADC)
    order = given["adcbufcfg"][-1].entry(("sub-frame", *BUFFER), BUFFER)
    if order.whole("format", 0, 1) != (adc.whole("format") in (ti.REAL, ti.PSEUDO_REAL)):
        raise order.fault(f"and {adc.place} disagree on whether the samples are real")
    device = _device(lines, given)
    # Only the xWR14xx has no sub-frame field, but so had the xWR16xx in the first SDK.
    four_lanes = ti_boards.is_a(ti_boards.FOUR_LANES, device) or (
        not order.has("sub-frame") and order.whole("interleave", 0, 1) == 0
    )
    setup = ti.Setup(
        channels=given["channelcfg"][-1].entry(ti.CHANNELS, (*ti.CHANNELS, "clock", "drive")),
        adc=adc,
        profiles=[each.entry(ti.PROFILE) for each in given["profilecfg"]],
        chirps=[each.entry(ti.CHIRP) for each in given["chirpcfg"]],
        frame=given["framecfg"][-1].entry(FRAME, FRAME_WITH_SAMPLES),
        order=order,
        four_lane_device=four_lanes,
        device=device or ("xWR14xx" if four_lanes else ""),
        antennas=_antennas(given),
    )
    # These devices' demos shift the phases of transmitters that send together, unasked.
    if setup.frame.has("samples"):
        for chirp in ti.loop_of(setup):
            if chirp.whole("TX mask").bit_count() > 1:
                raise chirp.unsupported(ti.BY_DOPPLER, ti.TAKE_TURNS)
    return setup


def _commands(lines: Sequence[str]) -> Iterator[Command]:
    """Each line's words, less its comment and any prompt, such as "mmwDemo:/>"."""
    previous = None
    for number, line in enumerate(lines, 1):
        words = re.split(r"[%#]|//", line, maxsplit=1)[0].rpartition(">")[2].split()
        if not words:
            continue
        if words[0].rstrip(":") == "Error" and previous and previous.name in NEEDED:
            raise InputError(
                f"{previous.place} was answered with an error on line {number}; "
                "give the commands that the sensor took"
            )
        previous = Command(number, words[0], words[1:])
        yield previous


def _refuse_modes(given: Commands) -> None:
    for name, commands in given.items():
        for pattern, what, cure in REFUSED:
            if len(name) < 40 and re.fullmatch(pattern, name) and _has_numbers(commands[-1]):
                raise commands[-1].entry().unsupported(what, cure)
    if "dfedataoutputmode" in given:
        mode = given["dfedataoutputmode"][-1].entry(("mode",))
        if asked := MODES.get(mode.whole("mode", 1, max(MODES))):
            raise mode.unsupported(asked, ti.PLAIN_FRAMES)
    elif "advframecfg" in given:
        raise given["advframecfg"][-1].entry().unsupported(ti.SUB_FRAMES, ti.PLAIN_FRAMES)
    elif "contmodecfg" in given:
        raise given["contmodecfg"][-1].entry().unsupported(MODES[2], ti.PLAIN_FRAMES)


def _has_numbers(command: Command) -> bool:
    """Whether it has fields, unlike a line of prose or of the demo's help."""
    return bool(command.words) and command.words[0].lstrip("-")[:1].isdigit()


def _of_plain_frames(given: Commands, name: str) -> Command | None:
    """The last such command that is for all sub-frames or for the first."""
    commands = reversed(given.get(name, []))
    return next((each for each in commands if each.words[:1] in (["-1"], ["0"], [])), None)


def _refuse_extras(given: Commands) -> None:
    if (command := _of_plain_frames(given, "bpmcfg")) and command.entry(BPM).whole("enabled"):
        raise command.entry().unsupported(ti.BY_PHASE, ti.TAKE_TURNS)
    if (command := _of_plain_frames(given, "compressioncfg")) and command.words[1:2] != ["0"]:
        raise command.entry().unsupported("compressed data", dca1000.SAMPLES_ALONE)
    if command := _of_plain_frames(given, "lvdsstreamcfg"):
        stream, cure = command.entry(STREAM), "record with lvdsStreamCfg -1 0 1 0"
        if stream.whole("header"):
            raise stream.unsupported("LVDS headers", cure)
        if stream.whole("format") > 1 or stream.whole("user data"):
            raise stream.unsupported("other data among the samples", cure)


def _device(lines: Sequence[str], given: Commands) -> str:
    """The names of the device and the board that the file has or implies, or ""."""
    names = [found[1] for line in lines if (found := DEVICE.search(line))][:4]
    for command in given.get("comprangebiasandrxchanphase", [])[-1:]:
        for name, receivers in CORRECTIONS.items():
            signs = receivers.split() * 3
            negated = [{"1": "-1", "-1": "1"}.get(each, each) for each in signs]
            if command.words[1:] in (signs, negated):
                names.append(name)
    return " ".join(names)


def _antennas(given: Commands) -> ti_boards.Board | None:
    """The virtual array that the people-tracking demos are told, as a board."""
    if "antgeometry0" not in given or "antgeometry1" not in given:
        return None
    leftward, up = (_list_of(given[f"antgeometry{axis}"][-1]) for axis in (0, 1))
    signs = _list_of(given["antphaserot"][-1]) if "antphaserot" in given else [1.0] * len(up)
    places = [(0 - x, y) for x, y in zip(leftward, up, strict=False)]
    receivers = places[:4]
    transmitters = [(x - places[0][0], y - places[0][1]) for x, y in places[::4]]
    virtual = [(x + dx, y + dy) for dx, dy in transmitters for x, y in receivers]
    polarity = [1 if sign * signs[0] > 0 else -1 for sign in signs]
    whole = len(leftward) == len(up) and len(up) % 4 == 0
    if not whole or virtual != places or polarity != polarity[:4] * len(transmitters):
        raise (
            given["antgeometry0"][-1]
            .entry()
            .fault(
                "with antGeometry1 and antPhaseRot must repeat four receivers for each transmitter"
            )
        )
    known = (ti_boards.XWR6843_AOP, ti_boards.XWR6843_ODS)
    step = next((each.step for each in known if list(each.receivers) == receivers), None)
    return ti_boards.Board(transmitters, receivers, polarity[:4], step)


def _list_of(command: Command) -> list[float]:
    names = [f"entry {n + 1}" for n in range(min(max(len(command.words), 4), 64))]
    entry = command.entry(names)
    return [entry.number(name, -1000, 1000) for name in names]
