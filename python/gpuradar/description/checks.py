# SPDX-License-Identifier: GPL-3.0-or-later
"""Checks across sections, which follow a CPI's shape down the chain."""

import math
from dataclasses import replace

from ..keys.arrays import load_array
from ..keys.values import refusal
from ..support import limits
from ..support.errors import InputError
from .radar import Description

# Rates and durations are typed to a few digits, and their products are rounded.
SLACK = 1 + 1e-9


def complete(description: Description) -> Description:
    """Fills in [radar] channels and [mtd] bins where they were left to follow from the rest."""
    radar, mtd = description.radar, description.mtd
    bins = radar.pulses_per_cpi if mtd.matrix is None else len(load_array(mtd, "matrix"))
    return replace(
        description,
        radar=replace(radar, channels=radar.channels or _implied_channels(description)),
        mtd=replace(mtd, bins=mtd.bins or bins),
    )


def _implied_channels(description: Description) -> int:
    beamformer = description.beamformer
    if description.usrp and description.usrp.rx_channels:
        return len(description.usrp.rx_channels)
    if beamformer is None:
        return description.monopulse.channels if description.monopulse else 1
    if beamformer.weights is None:
        raise InputError("[radar] channels is missing; add the number of the array's elements")
    return load_array(beamformer, "weights").shape[1]


def check_sizes(description: Description, real_input: bool, replica_samples: int | None) -> None:
    """Refuses a completed description whose stages don't fit each other or the limits.

    `replica_samples` is the length of a measured replica, if the waveform is one.
    """
    radar, bins = description.radar, description.mtd.bins
    assert radar.sample_rate and radar.channels and bins
    if radar.samples_per_pulse > radar.sample_rate / radar.prf * SLACK:
        wanted = f"at most sample_rate / prf, which is {radar.sample_rate / radar.prf:.1f}"
        raise refusal("[radar] samples_per_pulse", radar.samples_per_pulse, wanted)
    _check_limit(
        "[radar] channels × pulses_per_cpi × samples_per_pulse",
        radar.channels * radar.pulses_per_cpi * radar.samples_per_pulse,
    )
    _check_carrier(description)
    _check_usrp(description)
    rate, samples = _after_ddc(description, radar.sample_rate, real_input)
    if radar.mode == "pulsed":
        cells = _compressed_cells(description, rate, samples, replica_samples)
    else:
        _check_sweep(description)
        cells = samples // 2 if real_input and not description.ddc else samples
    beams = _beams(description, radar.channels)
    _check_monopulse(description, beams)
    _check_mtd(description, bins, _pulses_after_mti(description))
    _check_limit("beams × [mtd] bins × range cells", beams * bins * cells)
    _check_cfar(description, bins, cells)


def _check_limit(product: str, samples: int) -> None:
    if samples > limits.CPI_SAMPLES:
        raise InputError(
            f"{product} is {samples} samples ({samples * 8 / 2**30:.1f} GiB for one CPI), but "
            f"must be at most {limits.CPI_SAMPLES}; lower one of them"
        )


def _check_carrier(description: Description) -> None:
    users = {
        "[simulation]": description.simulation,
        "[usrp]": description.usrp,
        "[beamformer] spacing": description.beamformer and description.beamformer.spacing,
        "[mtd] clutter_width_mps": description.mtd.clutter_width_mps,
    }
    for user, value in users.items():
        if value is not None and description.radar.carrier_frequency is None:
            raise InputError(f"[radar] carrier_frequency is missing, and {user} needs it; add it")


def _check_usrp(description: Description) -> None:
    usrp, radar = description.usrp, description.radar
    if usrp is None:
        return
    if len(usrp.rx_channels) not in (0, radar.channels):
        wanted = f"a list of as many as [radar] channels, which is {radar.channels}"
        raise refusal("[usrp] rx_channels", list(usrp.rx_channels), wanted)
    if usrp.transmit and usrp.rx_frequency is None and usrp.tx_frequency != radar.carrier_frequency:
        wanted = (
            f"[radar] carrier_frequency, which is {radar.carrier_frequency:.12g}; behind frequency "
            "converters, give rx_frequency too"
        )
        raise refusal("[usrp] tx_frequency", usrp.tx_frequency, wanted)


def _after_ddc(description: Description, rate: float, real_input: bool) -> tuple[float, int]:
    ddc, samples = description.ddc, description.radar.samples_per_pulse
    if ddc is None:
        if real_input and description.radar.mode == "pulsed":
            raise InputError(
                "the samples are real, and pulse compression needs complex ones; add [ddc] with "
                "their if_frequency, or give a complex sample format"
            )
        return rate, samples
    rate /= ddc.decimation
    if ddc.bandwidth is not None and ddc.bandwidth > rate * SLACK:
        wanted = f"at most sample_rate / decimation, which is {rate:g} Hz"
        raise refusal("[ddc] bandwidth", ddc.bandwidth, wanted)
    if ddc.taps is not None:
        load_array(ddc, "taps")
    return rate, math.ceil(samples / ddc.decimation)


def _check_sweep(description: Description) -> None:
    period, duration = 1 / description.radar.prf, description.waveform.duration
    # Sweeps may follow with no pause, and then the prf is a rounded 1 / duration.
    if duration and duration > 1.01 * period:
        raise refusal("[waveform] duration", duration, f"at most 1 / prf, which is {period:g} s")


def _pulse_samples(description: Description, rate: float) -> int:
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
    return math.floor(waveform.duration * rate + 0.5)


def _compressed_cells(
    description: Description, rate: float, samples: int, replica_samples: int | None
) -> int:
    length = replica_samples or _pulse_samples(description, rate)
    if length > samples:
        raise InputError(
            f"[waveform] {'path' if replica_samples else 'duration'} gives a pulse of {length} "
            f"samples at {rate:g} Hz, longer than the window of {samples}; shorten the pulse "
            "(durations are in seconds) or raise [radar] samples_per_pulse"
        )
    taps = description.pulse_compression.taps or length
    if not length <= taps <= samples:
        wanted = f"from the pulse's {length} samples to the window's {samples}"
        raise refusal("[pulse_compression] taps", taps, wanted)
    return samples - taps + 1


def _beams(description: Description, channels: int) -> int:
    beamformer = description.beamformer
    if beamformer is None:
        return channels
    if beamformer.weights is None:
        return len(beamformer.angles_deg)
    beams, columns = load_array(beamformer, "weights").shape
    if columns != channels:
        raise InputError(
            f"[beamformer] weights has rows of {columns}, but the input has {channels} channels; "
            "give a row for each beam, with a weight for each channel"
        )
    if len(beamformer.angles_deg) not in (0, beams):
        wanted = f"one angle for each of the {beams} rows of weights"
        raise refusal("[beamformer] angles_deg", list(beamformer.angles_deg), wanted)
    return beams


def _check_monopulse(description: Description, beams: int) -> None:
    monopulse = description.monopulse
    if monopulse and not monopulse.channels <= beams <= 3:
        giver = "[beamformer]" if description.beamformer else "the input"
        raise InputError(
            f"[monopulse] needs {'3' if monopulse.channels == 3 else '2 or 3'} channels (sum, "
            f"azimuth difference, elevation difference), but {giver} has {beams}; change the "
            "channels, or remove [monopulse]"
        )


def _pulses_after_mti(description: Description) -> int:
    mti, pulses = description.mti, description.radar.pulses_per_cpi
    if mti is None:
        return pulses
    span = mti.pulses or len(load_array(mti, "taps"))
    if span > pulses:
        raise InputError(
            f"[mti] {'pulses' if mti.pulses else 'taps'} spans {span} pulses, but [radar] "
            f"pulses_per_cpi is {pulses}; use a shorter canceller, or remove [mti]"
        )
    return pulses - span + 1


def _check_mtd(description: Description, bins: int, pulses: int) -> None:
    mtd = description.mtd
    if mtd.method == "fft" and bins < pulses:
        raise refusal("[mtd] bins", bins, f"at least the {pulses} pulses that reach the FFT")
    if mtd.method == "fir" and max(bins, pulses) > limits.FIR_BANK:
        raise InputError(
            f'[mtd] method = "fir" has {pulses} pulses and {bins} bins, but a bank takes at most '
            f'{limits.FIR_BANK} of each; lower [radar] pulses_per_cpi or [mtd] bins, or use "fft"'
        )
    if mtd.matrix is not None and (shape := load_array(mtd, "matrix").shape) != (bins, pulses):
        raise InputError(
            f"[mtd] matrix is {shape[0]} × {shape[1]}, but must be {bins} × {pulses}: a row for "
            "each of the bins, and a column for each pulse that any [mti] leaves"
        )


def _check_cfar(description: Description, bins: int, cells: int) -> None:
    cfar = description.cfar
    rows = 2 * (cfar.train_doppler + cfar.guard_doppler) + 1
    if rows > bins:
        raise InputError(
            f"[cfar] train_doppler and guard_doppler span {rows} Doppler rows, but the map has "
            f"{bins}; lower them"
        )
    if cfar.train_doppler == 0:
        fewest = 2 * (3 if cfar.guard_range is None else cfar.guard_range) + 2
    else:
        fewest = 2 if cfar.kind in ("go", "so") else 1
    if cells < fewest:
        raise InputError(
            f"the map has {cells} range cells, but [cfar] needs {fewest} for each to have a "
            "training cell; lower guard_range, or raise [radar] samples_per_pulse"
        )
