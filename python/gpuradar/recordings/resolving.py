# SPDX-License-Identifier: GPL-3.0-or-later
"""Joins a description to its recording, and makes the checks that need both."""

from dataclasses import replace
from typing import Any

from ..description import Description, Input, Radar, complete, timed
from ..gpuradar_python import waveform
from ..support.errors import InputError, reading
from . import datatypes
from .arrays.axes import Sizes
from .capture_checks import check_capture
from .captures import PACKET_BYTES
from .carriers import with_carriers, with_cpi_carriers
from .clock import cpi_bounds, selection
from .forgotten import check_defaults
from .leakage import from_leakage
from .opening import name_of, open_input
from .pauses import with_pauses
from .pulse_trains import raw_pulse
from .recording import Recording, same_setting
from .sync import in_sweeps
from .timing import check_timing

OVERRIDE = "set [input] override_metadata = true"
CURES = {
    "sample_rate": f"remove the key, or if the file is wrong, {OVERRIDE}",
    "carrier_frequency": (
        f"if the file is wrong, or states a radio's tuning behind a frequency converter, "
        f"{OVERRIDE}; otherwise remove the key"
    ),
    "channels": "correct one, or remove the key from [radar]",
}


def resolve(description: Description) -> tuple[Description, Recording | None]:
    """Opens any [input], and fills in what was left to it or to other keys.

    The result has [radar] sample_rate, prf and channels and [mtd] bins, and carrier_frequency if it
    is known. The recording is the whole one: see `selected_part`.
    """
    radar, given, recording = description.radar, description.input, None
    if given is not None:
        radar, recording = _with_rate(radar, _opened(description, given), given)
    if radar.sample_rate is None:
        silent = f", and {name_of(given)} doesn't state it" if given else ""
        raise InputError(f"[radar] sample_rate is missing{silent}; add it, in Hz")
    description = timed(description.but(radar=radar), radar.sample_rate)
    radar = description.radar
    if given and recording:
        radar, recording = _with_carrier(radar, with_carriers(recording, description), given)
        if given.sync_channel is not None:
            with reading(name_of(given)):
                recording, prf = in_sweeps(recording, radar, given)
            radar = replace(radar, prf=prf)
        radar = replace(radar, channels=recording.receivers * recording.turns)
    if not radar.prf:
        raise InputError("[radar] prf is missing, and no [input] sync_channel gives it; add it")
    return complete(replace(description, radar=radar)), recording


def framed(description: Description, recording: Recording) -> Description:
    """The description with the pulses and channels that the recording has."""
    return description.but(radar=description.radar.by_pulse(recording.turns))


def fitted(
    recording: Recording, description: Description, pulse: waveform, delay: float = 0.0
) -> Recording:
    """The recording from time 0, with its pauses as gaps. Refuses one that the radar can't frame.

    `delay` is a calibration's, in seconds.
    """
    unframed, description = description, framed(description, recording)
    radar, given = description.radar, description.input
    assert given is not None
    name = name_of(given)
    with reading(name):
        if given.format and given.sync_channel is None and not given.is_capture:
            datatypes.warn_if_misread(name, given.format, datatypes.pieces_of(recording))
        recording = with_pauses(recording, radar, given.gated, name)
        _check_framing(radar, given, recording)
        check_capture(recording, unframed)
        check_timing(recording, description, pulse, name)
        check_defaults(recording, description, pulse)
        if given.start == "leakage":
            # A triangle's first direction comes with every other sweep.
            alike = replace(radar, prf=radar.prf / (1 + (description.waveform.sweep == "triangle")))
            recording = from_leakage(recording, alike, raw_pulse(description, pulse), delay)
        _check_length(radar, given, recording)
        return with_cpi_carriers(recording, description) if recording.tunings else recording


def selected_part(description: Description, recording: Recording) -> Recording:
    """What [input] start_cpi and cpis leave of a resolved description's recording.

    It starts at the first window of start_cpi, or at sample 0 if that is 0.
    """
    assert description.input is not None
    return recording.between(*selection(framed(description, recording).radar, description.input))


def streamed_part(description: Description, recording: Recording) -> Recording:
    """The selected part. If it ends in a gap, one more window lets the framer see that gap."""
    radar, given = framed(description, recording).radar, description.input
    assert given is not None
    first, end = selection(radar, given)
    if recording.zero_filled:  # a lost packet may reach only a little way into the part
        margin = -(-(PACKET_BYTES - 2 * 16) // recording.step)
        return recording.between(max(first - margin, 0), end and end + margin)
    if end is not None:
        begin = next((b for b, e in recording.spans() if e is None or e >= end), 0)
        window = max(entry.samples_per_pulse for entry in radar.entries)
        end = begin + window if begin >= end else end
    return recording.between(first, end)


def _opened(description: Description, given: Input) -> Recording:
    """Transmitters that take turns may each have channels of their own, or else pulses."""
    radar, array, turns = description.radar, description.array, description.transmitters
    if array and array.receivers and not radar.channels:
        radar = replace(radar, channels=len(array.receivers) * turns)
    if turns == 1:
        return _opened_as(description, radar, given)
    if not radar.channels or radar.channels % turns:
        wanted = f"the receivers times [array]'s {turns} transmitters"
        raise InputError(f"[radar] channels is {radar.channels or 'missing'}; give {wanted}")
    # A raw file states no channels, but samples of one instant can't be from different turns.
    likelier, other = (turns, 1) if given.format and given.interleave == "sample" else (1, turns)
    try:
        recording = _opened_as(description, radar.by_pulse(likelier), given)
        return replace(recording, turns=likelier)
    except InputError as refusal:
        try:
            return replace(_opened_as(description, radar.by_pulse(other), given), turns=other)
        except InputError:
            raise refusal from None


def _opened_as(description: Description, radar: Radar, given: Input) -> Recording:
    has_sync, is_stream = given.sync_channel is not None, not given.gated and radar.mode != "cw"
    # 1 is a raw file's default, so it says nothing against a file that counts its own.
    counted = None if given.channels in (None, 1) else (given.channels or 0) - has_sync
    beats = _agreed("channels", radar.channels, counted, "[input]")
    channels = beats and beats + has_sync
    if has_sync:  # a continuous stream of real channels, with no period yet
        window, channels_of_array = radar.samples_per_pulse, channels or 2
        sizes = Sizes(window=window, pulses=1, period=window + 1.5, channels=channels_of_array)
    else:
        sizes = Sizes(
            window=radar.samples_per_pulse,
            pulses=radar.pulses_per_cpi,
            period=((radar.sample_rate or 0) / radar.prf or None) if is_stream else None,
            channels=channels,
            needs_iq=radar.mode == "pulsed" and not description.ddc,
            has_pauses=bool(radar.prf and radar.pause),
            config=radar.config.name if radar.config else "",
            receivers=_receivers(description),
        )
    return open_input(replace(given, channels=channels), sizes)


def _receivers(description: Description) -> str:
    """What sets the number of channels, where that isn't just a key of that name."""
    radar, array, turns = description.radar, description.array, description.transmitters
    if radar.config and radar.channels:
        source, count = radar.config.name, radar.channels // turns
    elif array and array.receivers and not radar.channels:
        source, count = "[array]", len(array.receivers)
    else:
        return ""
    virtual = f", or {count * turns} channels with its {turns} transmitters" if turns > 1 else ""
    return f"{source} has {count} receiver{'s' * (count > 1)}{virtual}"


def _agreed(key: str, ours: Any, theirs: Any, source: str) -> Any:
    if ours is not None and theirs is not None and not same_setting(key, ours, theirs):
        raise InputError(
            f"[radar] {key} is {ours:.12g}, but {source} says {theirs:.12g}; {CURES[key]}"
        )
    return ours if theirs is None else theirs


def _with_rate(radar: Radar, recording: Recording, given: Input) -> tuple[Radar, Recording]:
    """The radar with the recording's sample rate, and the recording less one that is overruled."""
    ours, theirs = radar.sample_rate, recording.sample_rate
    if (
        ours
        and theirs
        and (given.override_metadata or 0 < abs(ours - theirs) < recording.rate_step)
    ):
        recording = replace(recording, sample_rate=None)
    rate = _agreed("sample_rate", ours, recording.sample_rate, name_of(given))
    return replace(radar, sample_rate=rate), recording


def _with_carrier(radar: Radar, recording: Recording, given: Input) -> tuple[Radar, Recording]:
    if recording.carrier_frequency and not (radar.carrier_frequency or recording.states_carrier):
        note = (
            f"Taking the carrier, {recording.carrier_frequency:.12g} Hz, from where the radio was "
            f"tuned; behind a frequency converter, give [radar] carrier_frequency and {OVERRIDE}"
        )
        recording = replace(recording, notes=(*recording.notes, note))
    if radar.carriers:  # with_cpi_carriers compares them, once the CPIs are known
        return radar, recording
    ours, theirs = radar.carrier_frequency, recording.carrier_frequency
    carrier = _agreed("carrier_frequency", ours, theirs, name_of(given))
    return replace(radar, carrier_frequency=carrier), recording


def _check_framing(radar: Radar, given: Input, recording: Recording) -> None:
    window, shape = radar.samples_per_pulse, recording.pulse_shape
    assert radar.sample_rate
    period = radar.sample_rate / radar.prf
    is_ragged = isinstance(radar.as_given("samples_per_pulse"), tuple)
    if is_ragged and ((shape and shape[0] > 1) or recording.interleave == "pulse"):
        raise InputError(
            "has rows of one length, but [radar] samples_per_pulse is a list; give each channel as "
            "one run of samples, or give one window for all PRFs"
        )
    if given.gated and shape and shape[1] != window and not is_ragged:
        whole = abs(shape[1] - period) < 1
        cure = "set [input] gated = false" if whole else "correct it, or set [input] axes"
        raise InputError(
            f"has {shape[0]} pulses of {shape[1]} samples, but [radar] samples_per_pulse is "
            f"{window}; {cure}"
        )
    if not given.gated and shape and shape[0] > 1 and shape[1] == window <= period - 1:
        raise InputError(
            f"has {shape[0]} receive windows of {window} samples, but [input] gated = false takes "
            f"them for a continuous stream, of {period:.6g} samples a pulse; remove that key"
        )
    if recording.turns > 1 and (given.start == "leakage" or given.sync_channel is not None):
        raise InputError(
            "has no mark of which of [array] transmitters comes first; trim it to the first one's "
            "pulse, and remove [input] start and sync_channel"
        )
    if recording.interleave != "pulse":
        return
    if not given.gated:
        raise InputError('[input] interleave = "pulse" needs whole windows; set gated = true')
    spans = recording.spans()
    if any(first % window for first, _ in spans) or any(
        (end or 0) % window for _, end in spans[:-1]
    ):
        raise InputError("has a gap inside a window; interleave its channels by sample")


def _check_length(radar: Radar, given: Input, recording: Recording) -> None:
    end = recording.spans()[-1][1] if recording.streams[0] else 0
    needed = cpi_bounds(radar, given, 0)[1]
    if end is not None and end < needed:
        cure = (
            "give a longer recording, or check [radar] pulses_per_cpi and samples_per_pulse, and "
            "[input] format and gated"
        )
        if recording.shortfall:
            cure = f"{recording.shortfall}, so copy or save it again"
        elif radar.config:
            cure = f"{radar.config.name} may belong to another capture, or this one was cut short"
        raise InputError(f"has {end} samples per channel, but one CPI needs {needed}; {cure}")
    needed = cpi_bounds(radar, given, given.start_cpi)[1]
    if end is not None and end < needed:
        raise InputError(
            f"has {end} samples per channel, but [input] start_cpi = {given.start_cpi} needs "
            f"{needed}; lower it"
        )
