# SPDX-License-Identifier: GPL-3.0-or-later
"""Refuses a DCA1000's capture that plainly has another layout or other frames than described."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..description import Description, Input, Radar
from ..description.sources import LANES
from ..sensors import frames_of
from ..support.errors import InputError
from .recording import Recording
from .samples import read_bytes
from .word_orders import FEWEST_CHIRPS, Order, fit_of, is_far_better

MOST_WORDS, ORDER_WORDS = 1 << 21, 1 << 17
FRAMES, PERIOD_TURNS = 4, 128
FEWEST_ECHOES = 3
IF_RIGHT = "If the description is right, set [input] override_metadata = true"


def check_capture(recording: Recording, description: Description) -> None:
    """`description` has the radar's own pulses and channels, and not those of `framed`."""
    radar, given = description.radar, description.input
    assert given and radar.channels
    if not given.is_capture or given.override_metadata or not recording.samples:
        return
    if radar.mode == "fmcw" and recording.datatype[1:] in ("i16_le", "u16_le"):
        # Transmitters that have channels of their own still follow one another, chirp by chirp.
        turns = description.transmitters if recording.interleave == "pulse" else 1
        stated = Order(
            recording.word_order,
            recording.interleave,
            recording.channels // (turns if recording.turns == 1 else 1),
            radar.samples_per_pulse,
            recording.is_complex,
        )
        words = _first_words(recording)
        _check_order(words, stated, radar, given, radar.channels // description.transmitters)
        turn = stated.words * (turns if recording.turns == 1 else recording.turns)
        _check_pauses(words, stated, turn, radar)
        _check_period(words, stated, turn, radar)
    _check_count(recording, radar)


def _first_words(recording: Recording) -> NDArray[Any]:
    part = recording.between(0, 2 * MOST_WORDS // recording.step)
    words = np.frombuffer(b"".join(map(read_bytes, part.streams[0])), "<u2")
    if recording.datatype[1] == "u":
        words = words ^ np.uint16(0x8000)
    spare = 16 - recording.bits
    return (words << spare).view(np.int16) >> spare


def _mismatch(radar: Radar, keys: str) -> str:
    if radar.config:
        return f"{radar.config.name} may belong to another capture, so give the one the sensor ran"
    return f"check [radar] {keys}"


def _other_orders(words: NDArray[Any], stated: Order, receivers: int) -> list[Order]:
    real = "" if stated.is_complex else "_real"
    orders = []
    if stated.window % 2 == 0:
        orders.append(Order(f"dca1000_2lane{real}", "pulse", receivers, stated.window, not real))
    # The card fills the lanes that have no receiver with zeros.
    used = np.count_nonzero(words[: len(words) // LANES * LANES].reshape(-1, LANES).any(axis=0))
    if used <= receivers <= LANES:
        orders.append(Order(f"dca1000_4lane{real}", "sample", LANES, stated.window, not real))
    if stated.is_complex:
        orders += [Order("", each, receivers, stated.window, True) for each in ("sample", "pulse")]
    # A longer window can't be tried, as it gathers a steady tone better whether it is right or not.
    shorter = [stated.window // n for n in (2, 4, 8, 16) if stated.window % (2 * n) == 0]
    orders += [replace(stated, window=window) for window in shorter if window >= 32]
    return [order for order in orders if order != stated]


def _check_order(
    words: NDArray[Any], stated: Order, radar: Radar, given: Input, receivers: int
) -> None:
    words = words[: max(ORDER_WORDS, 4 * FEWEST_CHIRPS * stated.words)]

    def can_tell(order: Order) -> bool:
        return len(words) // order.words >= max(FEWEST_CHIRPS, 2 * order.channels)

    if stated.window < 16 or not can_tell(stated):
        return
    ours = fit_of(stated, words)
    fits = {
        each: fit_of(each, words)
        for each in _other_orders(words, stated, receivers)
        if can_tell(each)
    }
    best = min(fits, key=lambda order: fits[order].spread, default=None)
    if best is None or not is_far_better(fits[best], ours, len(words)):
        return
    if best.window != stated.window:
        raise InputError(
            f"has far sharper echoes in chirps of {best.window} samples than in the "
            f"{stated.window} described; {_mismatch(radar, 'samples_per_pulse')}. {IF_RIGHT}"
        )
    cure = f'"{best.name}"'
    if not best.name:
        cure = f'"{given.datatype}", interleave = "{best.interleave}" and zero_filled = true'
    beside = (
        f', in a description with [radar] config = "{radar.config.name}"' if radar.config else ""
    )
    raise InputError(
        f"has far sharper echoes in another order of its words than {given.format}'s; set [input] "
        f"format = {cure}{beside}. {IF_RIGHT}"
    )


def _beyond_one_speed(echoes: NDArray[Any]) -> NDArray[Any]:
    """The power of each step between chirps that one speed in each cell doesn't explain.

    `echoes` is [..., chirp, channel, cell].
    """
    before, after = echoes[..., :-1, :, :], echoes[..., 1:, :, :]
    advance = np.exp(1j * np.angle((after * before.conj()).sum(axis=(-3, -2), keepdims=True)))
    return np.asarray(abs(after - before * advance) ** 2)


def _check_pauses(words: NDArray[Any], stated: Order, turn: int, radar: Radar) -> None:
    """A moving echo's phase jumps in the pause between frames, and so never within each frame.

    `turn` is the words in which each transmitter sends once.
    """
    pulses = radar.pulses_per_cpi
    frames = min(len(words) // (turn * pulses), FRAMES)
    if not radar.pause or frames < 2 or pulses < 8:
        return
    chirps = stated.chirps(words[: frames * pulses * turn])
    first = chirps.reshape(frames, pulses, -1, stated.window)[:, :, :LANES]
    spectra = np.fft.fft(first * np.hanning(stated.window))
    power = (abs(spectra) ** 2).mean(axis=(0, 1, 2))
    echoes = spectra[..., power > 4 * np.median(power)]
    steps = _beyond_one_speed(echoes).sum(axis=(2, 3))
    for parts in (n for n in (2, 3, 4) if pulses % n == 0):
        is_joint = np.arange(1, pulses) % (pulses // parts) == 0
        if (steps[:, is_joint].min(axis=1) > 4 * steps[:, ~is_joint].max(axis=1)).all():
            keys = "pulses_per_cpi, samples_per_pulse and channels"
            raise InputError(
                f"has echoes that jump 1/{parts} of the way through each frame, as if its own "
                f"frames were shorter; {_mismatch(radar, keys)}. {IF_RIGHT}"
            )


def _check_period(words: NDArray[Any], stated: Order, turn: int, radar: Radar) -> None:
    """What stands still is the same in every turn. Cut into parts of a turn, most of a
    scene goes round those parts instead, and in a way that no one speed explains."""
    turns = min(len(words) // turn, PERIOD_TURNS)
    if turns < 4 * FEWEST_CHIRPS or stated.window < 16:
        return
    chirps = stated.chirps(words[: turns * turn]).reshape(turns, -1, stated.window)[:, :LANES]
    spectra = np.fft.fft(chirps * np.hanning(stated.window))
    power = (abs(spectra) ** 2).mean(axis=(0, 1))
    is_peak = (power > np.roll(power, 1)) & (power > np.roll(power, -1))
    echoes = spectra[..., is_peak & (power > 10 * np.quantile(power, 0.25))]
    if echoes.shape[-1] < FEWEST_ECHOES:
        return
    unexplained = _beyond_one_speed(echoes).mean(axis=(0, 1))
    for period in range(2, 9):
        # A mover may come round in so many chirps by chance, but hardly in five times as many too.
        lags = (period, min(5, turns // (2 * period)) * period)
        changes = [(abs(echoes[lag:] - echoes[:-lag]) ** 2).mean(axis=(0, 1)) for lag in lags]
        if np.mean(5 * np.maximum(*changes) < unexplained) > 0.6:
            keys = "samples_per_pulse and channels, and [array] transmitters"
            raise InputError(
                f"has echoes that repeat only every {period} chirps, as if its own chirps were "
                f"longer or more transmitters took turns; {_mismatch(radar, keys)}. {IF_RIGHT}"
            )


def _check_count(recording: Recording, radar: Radar) -> None:
    """Fewer frames are a capture that was stopped."""
    if not radar.config:
        return
    count, frame = frames_of(radar.config)
    if not count or frame != radar.pulses_per_cpi * radar.samples_per_pulse * (radar.channels or 1):
        return  # endless, or reshaped by keys beside the configuration
    if (found := (recording.samples or 0) * recording.receivers // frame) > count:
        raise InputError(
            f"has {found} frames, but its configuration stops after {count}; "
            f"{_mismatch(radar, 'config')}. {IF_RIGHT}"
        )
