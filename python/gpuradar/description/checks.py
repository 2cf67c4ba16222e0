# SPDX-License-Identifier: GPL-3.0-or-later
"""Defaults and checks that span several sections. Each stage checks its own in `stages`."""

import math
from dataclasses import replace

from ..keys.arrays import load_array
from ..keys.common import SLACK
from ..keys.values import refusal
from ..stages.stage import check_cpi_samples, needs_carrier
from ..support.errors import InputError
from .radar import Description
from .tracking import with_tracking


def timed(description: Description, sample_rate: float) -> Description:
    """Fills in what follows from the sample rate: CW's prf, or the carrier of a start_frequency."""
    radar, waveform = description.radar, description.waveform
    if radar.mode == "cw":
        if radar.prf and not math.isclose(radar.prf, sample_rate, rel_tol=1e-9):
            raise refusal("[radar] prf", radar.prf, "the sample rate in CW mode; remove it")
        return description.but(
            radar=replace(radar, prf=sample_rate),
            waveform=replace(waveform, duration=1 / sample_rate),
        )
    if radar.start_frequency is None:
        return description
    assert waveform.duration and waveform.bandwidth
    end = min(radar.window_delay + radar.samples_per_pulse / sample_rate, waveform.duration)
    share = (min(radar.window_delay, end) + end) / 2 / waveform.duration
    # A triangle's two directions average to the middle, which is also where a radio is tuned.
    if waveform.sweep == "triangle" or description.pulse_compression.dechirp:
        share = 0.5
    carrier = radar.start_frequency + share * waveform.bandwidth
    if radar.start_frequency < (1 if waveform.bandwidth < 0 else 1e-3) * abs(waveform.bandwidth):
        wanted = f"in Hz, and high enough for a sweep of {waveform.bandwidth:g} Hz"
        raise refusal("[radar] start_frequency", radar.start_frequency, wanted)
    return description.but(radar=replace(radar, start_frequency=None, carrier_frequency=carrier))


def complete(description: Description) -> Description:
    """Fills in [radar] channels, [mtd] bins, [cfar], the beamwidth and [tracker], where they were
    left to follow the rest."""
    radar, mtd = description.radar, description.mtd
    pulses = max(radar.pulses_per_cpi // (2 if description.waveform.sweep == "triangle" else 1), 1)
    bins = pulses if mtd.matrix is None else len(load_array(mtd, "matrix"))
    filled = _with_one_beam(description).but(
        radar=replace(radar, channels=radar.channels or _implied_channels(description)),
        mtd=replace(mtd, bins=mtd.bins or bins),
        cfar=description.cfar.in_mode(radar.mode, mtd.bins or bins, pulses),
    )
    return with_tracking(filled)


def _with_one_beam(description: Description) -> Description:
    """Targets are formed with the simulated beam's width, if the antenna's isn't given."""
    antenna, simulation = description.antenna, description.simulation
    if not (description.targets and antenna and simulation) or antenna.beamwidth_deg:
        return description
    beam = replace(antenna, beamwidth_deg=simulation.beamwidth_deg)
    # An [antenna] beamwidth would otherwise set the simulated beam moving.
    return description.but(
        antenna=beam, simulation=replace(simulation, moving_beam=bool(simulation.moving_beam))
    )


def _implied_channels(description: Description) -> int:
    beamformer, array = description.beamformer, description.array
    if description.usrp and description.usrp.rx_channels:
        return len(description.usrp.rx_channels) * description.transmitters
    if array and array.receivers:
        return int(len(array.receivers) * array.turns)
    if beamformer is None and array is None:
        return description.monopulse.channels if description.monopulse else 1
    if beamformer is None or beamformer.weights is None:
        raise InputError("[radar] channels is missing; add the number of the array's elements")
    return load_array(beamformer, "weights").shape[1]


def check_radar(description: Description) -> None:
    """Refuses a completed description whose timing, waveform and source don't fit each other."""
    radar = description.radar
    assert radar.sample_rate and radar.channels
    for entry in radar.entries:
        if entry.samples_per_pulse > radar.sample_rate / entry.prf * SLACK:
            wanted = f"at most sample_rate / prf, which is {radar.sample_rate / entry.prf:.1f}"
            wanted += f" at {entry.prf:g} Hz; a list gives each PRF its own" * bool(radar.round)
            raise refusal("[radar] samples_per_pulse", entry.samples_per_pulse, wanted)
        check_cpi_samples(
            "[radar] channels × pulses_per_cpi × samples_per_pulse",
            radar.channels * radar.pulses_per_cpi * entry.samples_per_pulse,
        )
    if source := description.simulation or description.usrp:
        needs_carrier(radar.carrier_frequency, f"[{source.title()}]")
    if radar.channels % description.transmitters:
        wanted = f"the receivers times [array]'s {description.transmitters} transmitters"
        raise refusal("[radar] channels", radar.channels, wanted)
    _check_usrp(description)
    _check_simulation(description)
    if radar.mode == "fmcw":
        _check_sweep(description)
    for waveform in description.waveform.entries:
        if radar.mode != "fmcw" and waveform.kind != "file":
            _check_pulse(description.but(waveform=waveform), description.processing_rate)


def _check_usrp(description: Description) -> None:
    usrp, radar = description.usrp, description.radar
    if usrp is None:
        return
    receivers = radar.by_pulse(description.transmitters).channels
    if len(usrp.rx_channels) not in (0, receivers):
        each = " for each transmitter" if description.transmitters > 1 else ""
        wanted = f"a list of as many as [radar] channels{each}, which is {receivers}"
        raise refusal("[usrp] rx_channels", list(usrp.rx_channels), wanted)
    if usrp.transmit and usrp.rx_frequency is None and usrp.tx_frequency != radar.carrier_frequency:
        wanted = (
            f"[radar] carrier_frequency, which is {radar.carrier_frequency:.12g}; behind frequency "
            "converters, give rx_frequency too"
        )
        raise refusal("[usrp] tx_frequency", usrp.tx_frequency, wanted)


def _check_simulation(description: Description) -> None:
    array = description.array
    unmodelled = {
        "[array] transmitters": description.transmitters > 1,
        "[array] polarity": array and array.polarity,
        '[waveform] sweep = "triangle"': description.waveform.sweep == "triangle",
        "[pulse_compression] dechirp": description.pulse_compression.dechirp,
    }
    for name, is_given in unmodelled.items():
        if description.simulation and is_given:
            raise InputError(f"[simulation] doesn't model {name}; remove it, or give a recording")


def _check_sweep(description: Description) -> None:
    period = min(1 / entry.prf for entry in description.radar.entries)
    duration = description.waveform.duration
    # Sweeps may follow with no pause, and then the prf is a rounded 1 / duration.
    if duration and duration > 1.01 * period:
        raise refusal("[waveform] duration", duration, f"at most 1 / prf, which is {period:g} s")


def _check_pulse(description: Description, rate: float) -> None:
    waveform = description.waveform
    assert waveform.duration
    rate_name = "sample_rate / [ddc] decimation" if description.ddc else "sample_rate"
    if waveform.bandwidth and abs(waveform.bandwidth) > rate * SLACK:
        wanted = f"no wider than {rate_name}, which is {rate:g} Hz"
        hint = '; for a beat signal, set [radar] mode = "fmcw"'
        if description.ddc and abs(waveform.bandwidth) <= rate * description.ddc.decimation:
            hint = "; lower [ddc] decimation" + hint
        raise refusal("[waveform] bandwidth", waveform.bandwidth, wanted + hint)
    if (waveform.chips or 0.5) > waveform.duration * rate * SLACK:
        shortest = (waveform.chips or 1) / rate
        wanted = f"at least {shortest:g} s, one sample for each chip at {rate_name} = {rate:g} Hz"
        raise refusal("[waveform] duration", waveform.duration, wanted)
