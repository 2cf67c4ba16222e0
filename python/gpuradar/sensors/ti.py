# SPDX-License-Identifier: GPL-3.0-or-later
"""What TI's three formats share: the mmWave front end's settings, and what they amount to."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..support import limits
from . import dca1000, ti_boards
from .entries import Entry
from .sweep import Sweep, Tables

# The fields of each setting, in the order of the SDK's commands. Its units are GHz, µs, MHz/µs and
# ksps, and ms for a frame's period.
CHANNELS = ("RX mask", "TX mask", "cascading")
ADC = ("bits", "format")
PROFILE = (
    *("id", "start frequency", "idle time", "ADC start time", "ramp end time", "TX back-off"),
    *("TX phase", "slope", "TX start time", "samples", "sample rate", "corner 1", "corner 2"),
    "RX gain",
)
CHANGES = ("frequency change", "slope change", "idle time change", "ADC start change")
CHIRP = ("first chirp", "last chirp", "profile", *CHANGES, "TX mask")

LAST_CHIRP = 511
REAL, COMPLEX, WITH_IMAGE, PSEUDO_REAL = range(4)
OVERRUN_US = 1.0  # by which sampling may outlast the ramp, in configurations that do run
ARRAY_SUFFIXES = (".npy", ".npz", ".mat", ".h5", ".hdf5", ".csv", ".sigmf-meta", ".sigmf-data")

PLAIN_FRAMES = "record plain frames of one profile"
TAKE_TURNS = "record with the transmitters taking turns"
ONE_DEVICE = "record one device with a DCA1000"
BY_DOPPLER = "transmitters that are told apart by Doppler (DDM)"
BY_PHASE = "binary phase modulation (BPM)"
SUB_FRAMES = "advanced frames, with sub-frames or bursts"


@dataclass(frozen=True, kw_only=True)
class Setup:
    """A run's settings. Of profiles with one id, or chirps with one index, the last holds."""

    channels: Entry
    adc: Entry
    profiles: Sequence[Entry]
    chirps: Sequence[Entry]
    frame: Entry  # "first chirp", "last chirp", "loops", "period" and perhaps "frames"
    order: Entry  # "sample swap" and "interleave"
    four_lane_device: bool
    lane_mask: int | None = None
    device: str = ""
    antennas: ti_boards.Board | None = None  # as the file states them, for each chirp in turn


def tables(setup: Setup, path: Path, samples: Path | None) -> Tables:
    if setup.channels.whole("cascading"):
        raise setup.channels.unsupported("a cascade of devices", ONE_DEVICE)
    receivers = bits_of(setup.channels.whole("RX mask", 1, 15))
    chirps = loop_of(setup)
    profile = _profile(setup, chirps)
    turns = _turns(setup, chirps, profile)
    sweep = _sweep(profile, setup.frame, len(turns), len(chirps) // len(turns))
    channels = len(turns) * len(receivers)
    if channels > limits.CHANNELS:
        raise setup.frame.unsupported(f"{channels} channels", TAKE_TURNS)
    made = sweep.tables(channels, setup.frame)

    form = setup.adc.whole("format", REAL, PSEUDO_REAL)
    if form == PSEUDO_REAL:
        raise setup.adc.unsupported("pseudo-real samples", "record real or complex ones")
    if form == WITH_IMAGE:
        made["pulse_compression"]["max_range_m"] = sweep.half_rate_range
    if channels > 1:
        made["array"] = _array(setup, turns, receivers, sweep)
    # An array that was made from a capture has a layout of its own.
    if samples is None or samples.suffix.lower() not in ARRAY_SUFFIXES:
        stream = dca1000.Stream(
            order=setup.order,
            real=form == REAL,
            bits=12 + 2 * setup.adc.whole("bits", 0, 2),
            samples=sweep.samples,
            receivers=len(receivers),
            four_lane_device=setup.four_lane_device,
            lanes=None if setup.lane_mask is None else bits_of(setup.lane_mask),
        )
        recorder = dca1000.recorder_in(each.parent for each in (samples, path) if each)
        made["input"] = dca1000.input_table(stream, recorder)
    return made


def frames_of(setup: Setup) -> tuple[int, int]:
    """The frames that are sent, or 0 for no end, and the samples of all receivers in each."""
    chirps, frame = loop_of(setup), setup.frame
    samples = _profile(setup, chirps).whole("samples") * setup.channels.whole("RX mask").bit_count()
    count = frame.whole("frames") if frame.has("frames") else 0
    return count, len(chirps) * frame.whole("loops") * samples


def bits_of(mask: int) -> list[int]:
    return [bit for bit in range(mask.bit_length()) if mask >> bit & 1]


def span_of(entry: Entry) -> range:
    first = entry.whole("first chirp", 0, LAST_CHIRP)
    return range(first, entry.whole("last chirp", first, LAST_CHIRP) + 1)


def loop_of(setup: Setup) -> list[Entry]:
    """The chirps that a frame repeats, in the order sent."""
    newest_first = [(span_of(chirp), chirp) for chirp in reversed(setup.chirps)]
    spans: dict[range, Entry] = {}
    for span, chirp in newest_first:
        spans.setdefault(span, chirp)
    loop = []
    for index in span_of(setup.frame):
        found = next((chirp for span, chirp in spans.items() if index in span), None)
        if found is None:
            raise setup.frame.fault(f"sends chirp {index}, which isn't defined")
        loop.append(found)
    return loop


def _profile(setup: Setup, chirps: Sequence[Entry]) -> Entry:
    wanted = chirps[0].whole("profile")
    for chirp in chirps:
        if chirp.whole("profile") != wanted:
            raise chirp.unsupported("several profiles in a frame", PLAIN_FRAMES)
        for change in CHANGES:
            if chirp.number(change):
                raise chirp.unsupported(f"a per-chirp variation ({change})", PLAIN_FRAMES)
    for profile in reversed(setup.profiles):
        if profile.whole("id") == wanted:
            return profile
    raise chirps[0].fault(f"uses profile {wanted}, which isn't defined")


def _turns(setup: Setup, chirps: Sequence[Entry], profile: Entry) -> list[list[int]]:
    """The transmitters of each chirp in the shortest pattern that the loop repeats."""
    enabled = setup.channels.whole("TX mask", 1, 15)
    masks = [chirp.whole("TX mask", 1, 15) for chirp in chirps]
    for chirp, mask in zip(chirps, masks, strict=True):
        if mask & ~enabled:
            raise chirp.fault(
                f"has the TX mask {mask}, but {setup.channels.place} enables only {enabled}"
            )
        if mask.bit_count() > 1 and len(set(masks)) > 1:
            raise chirp.unsupported("transmitters that send together and in turn", TAKE_TURNS)
    if len(set(masks)) > 1 and profile.whole("TX phase"):
        raise profile.unsupported("a phase shift for each transmitter", "record with TX phase 0")
    count = next(n for n in range(1, len(masks) + 1) if masks[:n] * (len(masks) // n) == masks)
    return [bits_of(mask) for mask in masks[:count]]


def _sweep(profile: Entry, frame: Entry, turns: int, repeats: int) -> Sweep:
    start = profile.number("start frequency", 50, 90) * 1e9
    slope = profile.number("slope", -1000, 1000)
    if abs(slope) < 1e-3:
        raise profile.unsupported("a slope of 0", "record chirps")
    adc_start = profile.number("ADC start time", 0, 5000)
    ramp_end = profile.number("ramp end time", 1, 5000)
    samples = profile.whole("samples", 2, 1 << 16)
    rate = profile.number("sample rate", 1, 1e5) * 1e3
    adc_end = adc_start + samples / rate * 1e6
    if adc_end > ramp_end + OVERRUN_US:
        raise profile.fault(
            f"samples until {adc_end:g} µs, but its ramp ends at {ramp_end:g} µs; "
            "give the configuration that the sensor ran"
        )
    if abs(slope) * ramp_end > 10e3:
        raise profile.fault(
            f"sweeps {abs(slope) * ramp_end / 1e3:g} GHz, which no device can; check its slope"
        )
    return Sweep(
        sample_rate=rate,
        samples=samples,
        start_frequency=start + slope * adc_start * 1e6,
        bandwidth=slope * 1e12 * samples / rate,
        turn_period=turns * (profile.number("idle time", 0, 1e4) + ramp_end) / 1e6,
        turns=repeats * frame.whole("loops", 1, limits.ROWS // repeats),
        frame_period=frame.number("period", 0, 1e6) / 1e3,
    )


def _array(
    setup: Setup, turns: Sequence[Sequence[int]], receivers: Sequence[int], sweep: Sweep
) -> dict[str, object]:
    stated = setup.antennas
    if stated and len(stated.transmitters) == len(turns):
        return stated.array([[n] for n in range(len(turns))], receivers, sweep.wavelength)
    highest = setup.channels.whole("TX mask").bit_length()
    if stated and len(stated.transmitters) >= highest:
        return stated.array(turns, receivers, sweep.wavelength)
    board = ti_boards.board_of(setup.device, highest, sweep.start_frequency)
    return board.array(turns, receivers, sweep.wavelength)
