# SPDX-License-Identifier: GPL-3.0-or-later
"""The keys and sections that each [radar] mode takes."""

from typing import TYPE_CHECKING

from ..keys.values import refusal
from ..support.errors import InputError

if TYPE_CHECKING:
    from .radar import Description

NOT_IN_CW = ("simulation", "ddc", "array", "clutter_map", "antenna", "tracker", "targets")


def check_mode(description: "Description") -> None:
    mode, compression = description.radar.mode, description.pulse_compression
    _check_several_prfs(description)
    _check_turns(description)
    if mode != "pulsed" and compression.filter != "matched":
        raise InputError("[pulse_compression] filter applies only in pulsed mode; remove it")
    if mode != "pulsed" and compression.blanking:
        raise InputError("[pulse_compression] blanking applies only in pulsed mode; remove it")
    if mode == "fmcw":
        _check_fmcw(description)
        return
    for key, given in (
        ("[waveform] sweep", description.waveform.sweep == "triangle"),
        ("[pulse_compression] dechirp", compression.dechirp),
        ("[pulse_compression] remove_mean", compression.remove_mean),
    ):
        if given:
            raise InputError(f'{key} applies only with [radar] mode = "fmcw"; remove it')
    if mode == "cw":
        _check_cw(description)


def _check_several_prfs(description: "Description") -> None:
    radar, given = description.radar, description.input
    unfit = {
        '[radar] mode = "cw"': radar.mode == "cw",
        "[radar] frame_period": radar.frame_period,
        "[radar] config": radar.config,
        "[input] sync_channel": given and given.sync_channel is not None,
        '[input] start = "leakage"': given and given.start == "leakage",
        "a DCA1000's [input] format": given and given.is_capture,
        "a list of samples_per_pulse in FMCW mode": (
            radar.mode == "fmcw" and isinstance(radar.as_given("samples_per_pulse"), tuple)
        ),
    }
    waveform, listed = description.waveform, "a list of [radar] prf"
    if len({prf for prf, _ in radar.round}) == 1:
        listed = (
            "a list of [radar] carrier_frequency"
            if radar.carriers
            else "a list in [waveform]"
            if waveform.later
            else listed
        )
    for name, is_given in unfit.items():
        if radar.round and is_given:
            raise InputError(f"{name} doesn't go with {listed}; remove one")


def _check_turns(description: "Description") -> None:
    radar, given, usrp = description.radar, description.input, description.usrp
    unfit = {
        '[radar] mode = "fmcw"': radar.mode == "fmcw",
        '[input] start = "leakage"': given and given.start == "leakage",
        "[array] transmitters": description.transmitters > 1,
    }
    for name, is_given in unfit.items():
        if description.waveform.later and is_given:
            raise InputError(f"{name} doesn't go with a list in [waveform]; remove one")
    if radar.carriers and usrp and not usrp.transmit:
        raise InputError(
            "a list of [radar] carrier_frequency needs [usrp] transmit, as the radio is retuned "
            "with its own pulses; set it, or give one carrier"
        )


def _check_fmcw(description: "Description") -> None:
    waveform, given, usrp = description.waveform, description.input, description.usrp
    if waveform.kind != "lfm":
        raise refusal("[waveform] kind", waveform.kind, '"lfm" in FMCW mode')
    is_beat = not description.pulse_compression.dechirp
    if is_beat and given and given.start == "leakage":
        raise InputError(
            '[input] start = "leakage" applies only in pulsed mode or with [pulse_compression] '
            "dechirp, as a beat signal has no leakage pulse; remove it, or give sync_channel"
        )
    if is_beat and usrp and usrp.transmit:
        raise InputError(
            "[usrp] transmit in FMCW mode receives the sweep itself, and not a beat; set "
            "[pulse_compression] dechirp = true"
        )
    if usrp and usrp.transmit and waveform.sweep == "triangle":
        raise refusal("[waveform] sweep", waveform.sweep, '"sawtooth" with [usrp] transmit')


def _check_cw(description: "Description") -> None:
    radar, given, usrp = description.radar, description.input, description.usrp
    compression = description.pulse_compression
    unfit = {f"[{name}]": getattr(description, name) for name in NOT_IN_CW} | {
        "[radar] samples_per_pulse": radar.samples_per_pulse != 1,
        "[radar] window_delay": radar.window_delay,
        "[radar] calibration": radar.calibration,
        "[input] sync_channel": given and given.sync_channel is not None,
        "[input] start": given and given.start == "leakage",
        "[usrp] transmit": usrp and usrp.transmit,
        "[pulse_compression] min_range_m": compression.min_range_m is not None,
        "[pulse_compression] max_range_m": compression.max_range_m is not None,
    }
    for name, is_given in unfit.items():
        if is_given:
            raise InputError(f'{name} doesn\'t apply with [radar] mode = "cw"; remove it')
