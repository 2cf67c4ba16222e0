# SPDX-License-Identifier: GPL-3.0-or-later
"""Joins a description to its recording, and makes the checks that need both."""

import math
import warnings
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from typing import Any

from ..description import Description, Input, Radar, complete
from ..support.errors import InputError, InputWarning, reading
from . import datatypes
from .opening import name_of, open_input
from .pauses import with_pauses
from .recording import Recording, Span, same_setting

# As in pulse_clock.cc: a tie stays one though its terms were rounded to double.
NEAREST = Fraction(1, 2) + Fraction(1, 10**6)
SAME_CARRIER = 1e-3  # a retuning by a smaller share hardly moves a speed


def resolve(description: Description) -> tuple[Description, Recording | None]:
    """Opens any [input], and fills in what was left to it or to other keys.

    The result has [radar] sample_rate and channels and [mtd] bins, and carrier_frequency if it is
    known. The recording is the whole one: see `selected_part`.
    """
    given, recording = description.input, None
    if given is not None:
        # 1 is a raw file's default, so it says nothing against a file that counts its own.
        counted = None if given.channels == 1 else given.channels
        channels = _agreed("channels", description.radar.channels, counted, "[input]")
        recording = open_input(replace(given, channels=channels))
        description = replace(description, radar=_with_facts(description.radar, recording, given))
    if description.radar.sample_rate is None:
        silent = f", and {name_of(given)} doesn't state it" if given else ""
        raise InputError(f"[radar] sample_rate is missing{silent}; add it, in Hz")
    return complete(description), recording


def fitted(recording: Recording, radar: Radar, given: Input) -> Recording:
    """The recording with its pauses as gaps. Refuses one that the radar can't frame."""
    name = name_of(given)
    with reading(name):
        if given.format:
            datatypes.warn_if_misread(name, given.format, datatypes.pieces_of(recording))
        recording = with_pauses(recording, radar, given.gated, name)
        _check_framing(radar, given, recording)
        _check_length(radar, given, recording)
        if len(recording.tunings) > 1:
            _check_tunings(radar, given, recording)
    return recording


def selected_part(description: Description, recording: Recording) -> Recording:
    """What [input] start_cpi and cpis leave of a resolved description's recording.

    It starts at the first window of start_cpi, or at sample 0 if that is 0.
    """
    assert description.input is not None
    return recording.between(*_selection(description.radar, description.input))


def streamed_part(description: Description, recording: Recording) -> Recording:
    """The selected part. If it ends in a gap, one more window lets the framer see that gap."""
    radar, given = description.radar, description.input
    assert given is not None
    first, end = _selection(radar, given)
    if end is not None:
        begin = next((b for b, e in recording.spans() if e is None or e >= end), 0)
        end = begin + radar.samples_per_pulse if begin >= end else end
    return recording.between(first, end)


def _selection(radar: Radar, given: Input) -> Span:
    first = _cpi_bounds(radar, given, given.start_cpi)[0] if given.start_cpi else 0
    end = _cpi_bounds(radar, given, given.start_cpi + given.cpis - 1)[1] if given.cpis else None
    return first, end


def _agreed(key: str, ours: Any, theirs: Any, source: str) -> Any:
    if ours is not None and theirs is not None and not same_setting(key, ours, theirs):
        raise InputError(
            f"[radar] {key} is {ours:.12g}, but {source} says {theirs:.12g}; correct one, or "
            "remove the key from [radar]"
        )
    return ours if theirs is None else theirs


def _with_facts(radar: Radar, recording: Recording, given: Input) -> Radar:
    facts = {
        key: _agreed(key, getattr(radar, key), getattr(recording, key), name_of(given))
        for key in ("sample_rate", "carrier_frequency", "channels")
    }
    return replace(radar, **facts)


def _window_start(radar: Radar, given: Input, pulse: int) -> int:
    if given.gated:
        return pulse * radar.samples_per_pulse
    assert radar.sample_rate
    time = pulse / Fraction(radar.prf) + Fraction(radar.window_delay)
    return math.floor(time * Fraction(radar.sample_rate) + NEAREST)


def _cpi_bounds(radar: Radar, given: Input, cpi: int) -> tuple[int, int]:
    first = cpi * radar.pulses_per_cpi
    last = _window_start(radar, given, first + radar.pulses_per_cpi - 1)
    return _window_start(radar, given, first), last + radar.samples_per_pulse


def _check_framing(radar: Radar, given: Input, recording: Recording) -> None:
    window, shape = radar.samples_per_pulse, recording.pulse_shape
    if given.gated and shape and shape[1] != window:
        raise InputError(
            f"has {shape[0]} pulses of {shape[1]} samples, but [radar] samples_per_pulse is "
            f"{window}; correct it, or save the cube as [channel, pulse, sample]"
        )
    assert radar.sample_rate
    period = radar.sample_rate / radar.prf
    if not given.gated and shape and shape[0] > 1 and shape[1] == window <= period - 1:
        raise InputError(
            f"has {shape[0]} receive windows of {window} samples, but [input] gated = false takes "
            f"them for a continuous stream, of {period:.6g} samples a pulse; remove that key"
        )
    if recording.interleave != "pulse":
        return
    if not given.gated:
        raise InputError('[input] interleave = "pulse" needs whole windows; set gated = true')
    if any(extent.first_sample % window for extent in recording.streams[0]) or any(
        (end or 0) % window for _, end in recording.spans()[:-1]
    ):
        raise InputError("has a gap or header inside a window; interleave its channels by sample")


def _check_length(radar: Radar, given: Input, recording: Recording) -> None:
    end = recording.spans()[-1][1]
    needed = _cpi_bounds(radar, given, 0)[1]
    if end is not None and end < needed:
        raise InputError(
            f"has {end} samples per channel, but one CPI needs {needed}; give a longer recording, "
            "or check [radar] pulses_per_cpi and samples_per_pulse, and [input] format and gated"
        )
    needed = _cpi_bounds(radar, given, given.start_cpi)[1]
    if end is not None and end < needed:
        raise InputError(
            f"has {end} samples per channel, but [input] start_cpi = {given.start_cpi} needs "
            f"{needed}; lower it"
        )


def _check_tunings(radar: Radar, given: Input, recording: Recording) -> None:
    """Checks the changes of carrier in the selected part of a recording."""
    assert radar.sample_rate
    first, end = _selection(radar, given)
    tunings = [(sample, hz) for sample, hz in recording.tunings if end is None or sample < end]
    tunings = tunings[max(sum(sample <= first for sample, _ in tunings) - 1, 0) :]
    period = radar.samples_per_pulse if given.gated else radar.sample_rate / radar.prf
    spoilt: Counter[int] = Counter()
    for sample, _ in tunings[1:]:
        cpi = int(sample / period / radar.pulses_per_cpi)
        begin, stop = _cpi_bounds(radar, given, cpi)
        spoilt.update([cpi] if begin < sample < stop else [])
    for cpi, changes in spoilt.most_common(1):
        if changes > 1:
            raise InputError(
                f"changes its carrier {changes} times within CPI {cpi}, which mixes range into "
                "Doppler; set [radar] pulses_per_cpi to the pulses that share a carrier"
            )
    for _, hertz in tunings if radar.carrier_frequency else ():
        if not math.isclose(hertz, radar.carrier_frequency or 0, rel_tol=SAME_CARRIER):
            raise InputError(
                f"is partly at {hertz:.12g} Hz, but [radar] carrier_frequency is "
                f"{radar.carrier_frequency:.12g}; select that carrier's CPIs with [input] "
                "start_cpi and cpis, or remove the key to get Doppler with no range rates"
            )
    if spoilt:
        words = f"changes its carrier within CPI {min(spoilt)}, whose targets may be smeared"
        warnings.warn(f"{name_of(given)} {words}", InputWarning, stacklevel=1)
