# SPDX-License-Identifier: GPL-3.0-or-later
"""Slips of units, such as MHz typed where Hz are wanted, and what the values probably meant.

A value means little alone: 10 kHz is a wide sweep for an HF radar. So values are judged by how they
fit each other, and the guess is the fewest changes of unit that make them fit.
"""

import math
import warnings
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import product

from ..keys.prefixes import Reading, readings
from ..support.errors import InputError, InputWarning
from .radar import Description

LIGHT = 3e8  # m/s; near enough here
LOWEST_CARRIER = 1e5  # Hz; ionospheric sounders start there
LOWEST_TONE = 100  # Hz, of a sonar
FASTEST_SOUND = 2e4  # m/s
HIGHEST_GUESS = 3e11  # Hz
LIST_SPAN = 900  # the most between two values that take turns
GROSS = 10  # a misfit by less than this factor is no slip of units


@dataclass(frozen=True)
class _Timing:
    """The values that bound each other, under their keys' names. 0 stands for absent."""

    sample_rate: float
    carrier_frequency: float
    prf: float
    duration: float
    bandwidth: float


@dataclass(frozen=True)
class _Oddity:
    words: str
    impossible: bool = False


SECTION_OF = {"duration": "[waveform]", "bandwidth": "[waveform]"}  # the rest are [radar]'s
UNITS_OF = {
    "sample_rate": ("kHz", "MHz", "GHz"),
    "carrier_frequency": ("kHz", "MHz", "GHz"),
    "prf": ("kHz", "period"),
    "duration": ("ms", "us", "ns"),
    "bandwidth": ("kHz", "MHz", "GHz"),
}


@contextmanager
def checking_units(description: Description, stated: Collection[str] = ()) -> Iterator[None]:
    """Adds the probable slip to a refusal from inside. If there is none, it refuses what no radar
    can have, and warns of what is unlikely. `stated` are the keys that a recording has given.
    """
    radar, waveform = description.radar, description.waveform
    given = _Timing(
        radar.sample_rate or 0,
        radar.carrier_frequency or 0,
        radar.prf,
        waveform.duration or 0,
        abs(waveform.bandwidth or 0),
    )
    oddities = list(_oddities(given, description))
    changes = _best_changes(given, description, stated) if oddities else {}
    oddities += _odd_lists(description)
    guesses = []
    for key, reading in changes.items():
        owner = "the recording's" if key in stated else SECTION_OF.get(key, "[radar]")
        sign = -1 if key == "bandwidth" and (waveform.bandwidth or 0) < 0 else 1
        guesses.append(replace(reading, typed=sign * reading.typed).guess(f"{owner} {key}"))
    lone = list(_lone_slips(description, _changed(given, changes)))
    try:
        yield
        for oddity in oddities:
            if oddity.impossible:
                raise InputError(oddity.words + ("" if guesses else "; values are in Hz and s"))
    except InputError as error:
        raise InputError("; ".join([str(error), *guesses, *lone])) from None
    for words in ["; ".join([oddities[0].words, *guesses]), *lone] if guesses else lone:
        warnings.warn(words, InputWarning, stacklevel=1)


def _oddities(radar: _Timing, description: Description, slack: float = GROSS) -> Iterator[_Oddity]:
    """The ways in which the values don't fit each other, by more than a factor of `slack`.

    The checks of sizes refuse such misfits in better words.
    """
    yield from _odd_frequencies(radar, description, slack)
    pulsed = description.radar.mode == "pulsed"
    window = description.radar.samples_per_pulse / radar.sample_rate
    if window * radar.prf > slack:
        yield _Oddity("the receive window is far longer than 1 / prf")
    if radar.duration > slack * (window if pulsed else 1 / radar.prf):
        yield _Oddity("the pulse is far longer than its room")
    if pulsed and radar.duration and radar.duration * GROSS < 1 / radar.sample_rate:
        yield _Oddity("the pulse is far shorter than what is sampled")
    if not pulsed and radar.duration and radar.duration * GROSS < window:
        words = f"samples_per_pulse lasts {window:.3g} s, far longer than the sweep's duration"
        yield _Oddity(words, impossible=True)
    if not pulsed and window * GROSS < radar.duration:
        yield _Oddity("the sweep is far longer than what is sampled")
    # Sensors of breathing and of level are slow too, but they see only a few metres.
    reach = description.radar.window_delay + window
    slow = radar.prf < 100 and reach > 1e-6 if pulsed else radar.prf < 10
    slow = slow and description.radar.wave_speed > FASTEST_SOUND
    if slow and reach * radar.prf <= 1e-3 and description.radar.pulses_per_cpi > 1:
        yield _Oddity(f"the radar listens for {window:.3g} s in every {1 / radar.prf:.3g} s")


def _odd_lists(description: Description) -> Iterator[_Oddity]:
    """The other checks see only a list's first value, so the rest must be in its unit."""
    pulses = description.waveform.entries
    lists = {
        "[radar] carrier_frequency": description.radar.carriers,
        "[waveform] bandwidth": [abs(each.bandwidth) for each in pulses if each.bandwidth],
        "[waveform] duration": [each.duration for each in pulses if each.duration],
    }
    for name, values in lists.items():
        if values and max(values) > LIST_SPAN * min(values):
            yield _Oddity(f"{name} has both {min(values):g} and {max(values):g}", impossible=True)


def _odd_frequencies(radar: _Timing, description: Description, slack: float) -> Iterator[_Oddity]:
    carrier, sweep = radar.carrier_frequency, radar.bandwidth
    pulsed = description.radar.mode == "pulsed"
    rate = radar.sample_rate / (description.ddc.decimation if description.ddc else 1)
    chips = (description.waveform.chips or 1) * (description.radar.mode != "cw")
    width = sweep or (chips / radar.duration if radar.duration else 0)
    speed = description.radar.wave_speed
    if 0 < carrier < width / 2:
        words = f"a carrier_frequency of {carrier:g} Hz can't carry a band of {width:g} Hz"
        yield _Oddity(words, impossible=True)
    if 0 < carrier < LOWEST_CARRIER and speed > FASTEST_SOUND:
        yield _Oddity(
            "with no wave_speed, ranges and speeds are those of radio waves, "
            f"here of {carrier:g} Hz"
        )
    if 0 < carrier < LOWEST_TONE and speed <= FASTEST_SOUND:
        yield _Oddity(f"a carrier_frequency of {carrier:g} Hz has waves of {speed / carrier:.3g} m")
    if not sweep:
        return
    cycles = sweep * radar.duration
    if cycles < 0.5:
        words = f"a bandwidth of {sweep:g} Hz in {radar.duration:g} s is no chirp"
        yield _Oddity(words, impossible=cycles < 0.1)
    is_narrow = sweep < 1e3 * speed / LIGHT and sweep < rate / GROSS
    if is_narrow or (not pulsed and sweep < min(rate, 1e-5 * carrier)):
        yield _Oddity(f"a bandwidth of {sweep:g} Hz resolves {speed / 2e3 / sweep:.0f} km")
    if pulsed and sweep > slack * rate:
        yield _Oddity("the chirp is far wider than the sample rate")


def _changed(radar: _Timing, changes: dict[str, Reading]) -> _Timing:
    return replace(radar, **{key: reading.value for key, reading in changes.items()})


def _best_changes(
    given: _Timing, description: Description, stated: Collection[str]
) -> dict[str, Reading]:
    """The likeliest changes of unit, by key.

    They leave the fewest oddities. Ties go to the fewest changes, then to the most ordinary radar.
    """
    choices: list[list[Reading | None]] = []
    trusted = {"sample_rate"} & set(stated)
    if description.ddc and description.ddc.if_frequency == given.carrier_frequency > 1e3:
        trusted.add("carrier_frequency")  # it is sampled as it is
    for key, units in UNITS_OF.items():
        found = [] if key in trusted else readings(getattr(given, key), units)
        choices.append([None, *(each for each in found if each.value <= HIGHEST_GUESS)])

    def cost(changes: dict[str, Reading]) -> tuple[float, ...]:
        radar = _changed(given, changes)
        usual = _usual(radar, description)
        distance = sum(abs(math.log(getattr(radar, key) / getattr(usual, key))) for key in changes)
        gross, slight = (len(list(_oddities(radar, description, by))) for by in (GROSS, 1.01))
        return gross, len(changes), slight, distance

    every = (zip(UNITS_OF, chosen, strict=True) for chosen in product(*choices))
    return min(({key: reading for key, reading in pairs if reading} for pairs in every), key=cost)


def _usual(radar: _Timing, description: Description) -> _Timing:
    """What each value would roughly be, going by the others."""
    samples, pulsed = description.radar.samples_per_pulse, description.radar.mode == "pulsed"
    window, is_sound = samples / radar.sample_rate, description.radar.wave_speed <= FASTEST_SOUND
    return _Timing(
        sample_rate=2 * samples * radar.prf,
        carrier_frequency=4e4 if is_sound else 1e3 * radar.bandwidth or 3e9,
        prf=0.5 / window,
        duration=window / 10 if pulsed else window,
        bandwidth=radar.sample_rate / 2 if pulsed else 1e3 * radar.sample_rate,
    )


def _lone_slips(description: Description, radar: _Timing) -> Iterator[str]:
    """Guesses at wrong units in the keys outside _Timing. `radar` has its own slips mended."""

    def nearest(name: str, value: float, units: tuple[str, ...], usual: float) -> Iterator[str]:
        if found := readings(value, units):
            yield min(found, key=lambda each: abs(math.log(abs(each.value) / usual))).guess(name)

    delay, ddc, usrp = description.radar.window_delay, description.ddc, description.usrp
    speed = description.radar.wave_speed
    # Beyond any satellite, and not the Moon.
    if delay > 0.3 and not 2.3 < delay < 2.8 and speed > FASTEST_SOUND:
        yield from nearest("[radar] window_delay", delay, ("ms", "us"), 0.1 / radar.prf)
    for key in ("if_frequency", "bandwidth"):
        if 0 < abs(hertz := getattr(ddc, key, None) or 0) < min(1e3, 1e-3 * radar.sample_rate):
            yield from nearest(f"[ddc] {key}", hertz, ("kHz", "MHz"), radar.sample_rate / 2)
    for key in ("rx_frequency", "tx_frequency"):
        if 0 < (hertz := getattr(usrp, key, None) or 0) < LOWEST_CARRIER:
            usual = radar.carrier_frequency or 3e9
            yield from nearest(f"[usrp] {key}", hertz, ("MHz", "GHz"), usual)
    for name in ("beamformer", "array"):
        spacing = getattr(getattr(description, name), "spacing", None)
        if spacing and (wavelengths := spacing * radar.carrier_frequency / speed) > 20:
            yield from nearest(
                f"[{name}] spacing", spacing, ("cm", "mm"), spacing / wavelengths / 2
            )
