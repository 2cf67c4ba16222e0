# SPDX-License-Identifier: GPL-3.0-or-later
"""Joins a description to its recording, and makes the checks that need both."""

from dataclasses import replace
from typing import Any

from ..description import Description, Input, Radar, complete
from ..gpuradar_python import waveform
from ..support.errors import InputError, reading
from . import datatypes
from .arrays.axes import Sizes
from .carriers import with_carriers, with_cpi_carriers
from .clock import cpi_bounds, selection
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
        recording = with_carriers(_opened(description, given), description)
        radar, recording = _with_facts(radar, recording, given)
    if radar.sample_rate is None:
        silent = f", and {name_of(given)} doesn't state it" if given else ""
        raise InputError(f"[radar] sample_rate is missing{silent}; add it, in Hz")
    if given and recording:
        if given.sync_channel is not None:
            with reading(name_of(given)):
                recording, prf = in_sweeps(recording, radar, given)
            radar = replace(radar, prf=prf)
        radar = replace(radar, channels=recording.channels)
    if not radar.prf:
        raise InputError("[radar] prf is missing, and no [input] sync_channel gives it; add it")
    return complete(replace(description, radar=radar)), recording


def fitted(
    recording: Recording, description: Description, pulse: waveform, delay: float = 0.0
) -> Recording:
    """The recording from time 0, with its pauses as gaps. Refuses one that the radar can't frame.

    `delay` is a calibration's, in seconds.
    """
    radar, given = description.radar, description.input
    assert given is not None
    name = name_of(given)
    with reading(name):
        if given.format and given.sync_channel is None:
            datatypes.warn_if_misread(name, given.format, datatypes.pieces_of(recording))
        recording = with_pauses(recording, radar, given.gated, name)
        _check_framing(radar, given, recording)
        check_timing(recording, description, pulse, name)
        if given.start == "leakage":
            recording = from_leakage(recording, radar, raw_pulse(description, pulse), delay)
        _check_length(radar, given, recording)
        return with_cpi_carriers(recording, radar, given) if recording.tunings else recording


def selected_part(description: Description, recording: Recording) -> Recording:
    """What [input] start_cpi and cpis leave of a resolved description's recording.

    It starts at the first window of start_cpi, or at sample 0 if that is 0.
    """
    assert description.input is not None
    return recording.between(*selection(description.radar, description.input))


def streamed_part(description: Description, recording: Recording) -> Recording:
    """The selected part. If it ends in a gap, one more window lets the framer see that gap."""
    radar, given = description.radar, description.input
    assert given is not None
    first, end = selection(radar, given)
    if end is not None:
        begin = next((b for b, e in recording.spans() if e is None or e >= end), 0)
        end = begin + radar.samples_per_pulse if begin >= end else end
    return recording.between(first, end)


def _opened(description: Description, given: Input) -> Recording:
    radar, has_sync = description.radar, given.sync_channel is not None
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
            period=None if given.gated else (radar.sample_rate or 0) / radar.prf or None,
            channels=channels,
            needs_iq=radar.mode == "pulsed" and not description.ddc,
        )
    return open_input(replace(given, channels=channels), sizes)


def _agreed(key: str, ours: Any, theirs: Any, source: str) -> Any:
    if ours is not None and theirs is not None and not same_setting(key, ours, theirs):
        raise InputError(
            f"[radar] {key} is {ours:.12g}, but {source} says {theirs:.12g}; {CURES[key]}"
        )
    return ours if theirs is None else theirs


def _with_facts(radar: Radar, recording: Recording, given: Input) -> tuple[Radar, Recording]:
    """The radar with the recording's rate and carrier, and the recording less what is overruled."""
    ours, theirs = radar.sample_rate, recording.sample_rate
    if (
        ours
        and theirs
        and (given.override_metadata or 0 < abs(ours - theirs) < recording.rate_step)
    ):
        recording = replace(recording, sample_rate=None)
    if recording.carrier_frequency and not (radar.carrier_frequency or recording.states_carrier):
        note = (
            f"Taking the carrier, {recording.carrier_frequency:.12g} Hz, from where the radio was "
            f"tuned; behind a frequency converter, give [radar] carrier_frequency and {OVERRIDE}"
        )
        recording = replace(recording, notes=(*recording.notes, note))
    facts = {
        key: _agreed(key, getattr(radar, key), getattr(recording, key), name_of(given))
        for key in ("sample_rate", "carrier_frequency")
    }
    return replace(radar, **facts), recording


def _check_framing(radar: Radar, given: Input, recording: Recording) -> None:
    window, shape = radar.samples_per_pulse, recording.pulse_shape
    assert radar.sample_rate
    period = radar.sample_rate / radar.prf
    if given.gated and shape and shape[1] != window:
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
        raise InputError(
            f"has {end} samples per channel, but one CPI needs {needed}; give a longer recording, "
            "or check [radar] pulses_per_cpi and samples_per_pulse, and [input] format and gated"
        )
    needed = cpi_bounds(radar, given, given.start_cpi)[1]
    if end is not None and end < needed:
        raise InputError(
            f"has {end} samples per channel, but [input] start_cpi = {given.start_cpi} needs "
            f"{needed}; lower it"
        )
