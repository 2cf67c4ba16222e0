# SPDX-License-Identifier: GPL-3.0-or-later
"""A recording's carrier, from where its radio was tuned, and that of each CPI."""

import math
from dataclasses import replace

from ..description import Description, Input, Radar
from ..support.errors import InputError
from .clock import cpi_at, cpi_bounds, selection
from .recording import Recording, same_setting, tuned

SAME_CARRIER = 1e-3  # a retuning by a smaller share hardly moves a speed


def with_carriers(recording: Recording, description: Description) -> Recording:
    """The recording with its tunings as carriers: echoes at an IF lie that far from the tuning."""
    stated, given, ddc = description.radar.carrier_frequency, description.input, description.ddc
    if stated and given and given.override_metadata:
        return tuned(recording, [])
    if not (ddc and recording.tunings) or recording.states_carrier:
        return recording
    first = recording.tunings[0][1]
    if not recording.is_complex:
        # Real samples have no tuning. Their recorders state the carrier, or only the IF.
        is_if = same_setting("carrier_frequency", first, abs(ddc.if_frequency))
        return tuned(recording, []) if is_if else recording
    if stated and any(abs(hz - stated) <= abs(ddc.if_frequency) / 2 for _, hz in recording.tunings):
        return recording  # its recorder wrote the carrier itself
    return tuned(recording, [(at, hz + ddc.if_frequency) for at, hz in recording.tunings])


def with_cpi_carriers(recording: Recording, description: Description) -> Recording:
    """The recording with its `cpi_carriers`. Refuses a step within one of the selected CPIs."""
    radar, given = description.radar, description.input
    assert radar.sample_rate and given
    first, end = selection(radar, given)
    carriers, spans = {0: recording.tunings[0][1]}, recording.spans()
    for sample, hertz in recording.tunings[1:]:
        cpi = max(cpi_at(radar, given, sample), 0)
        begin, stop = cpi_bounds(radar, given, cpi)
        carriers[cpi + (sample > begin)] = hertz
        is_selected = first < sample and (end is None or sample < end)
        if (
            begin < sample < stop
            and is_selected
            and any(start <= begin and stop <= (last or 0) for start, last in spans)
        ):  # a CPI that lacks samples is dropped anyway
            steps = sum(begin < at < stop for at, _ in recording.tunings)
            cure = (
                f"select other CPIs with [input] start_cpi and cpis, such as those from {cpi + 1}"
            )
            raise InputError(
                f"changes its carrier {f'{steps} times ' if steps > 1 else ''}within CPI {cpi}, "
                "which mixes range into Doppler; set [radar] pulses_per_cpi to the pulses that "
                f"share a carrier{'' if steps > 1 else f', or {cure}'}"
            )
    recording = replace(recording, cpi_carriers=tuple(carriers.items()))
    if radar.carriers:
        _check_turns(recording, radar)
        return replace(recording, cpi_carriers=())
    _check_stated(recording, radar)
    if steered := _steered_section(description):
        _check_steering(recording, radar, given, steered)
    return recording


def _check_turns(recording: Recording, radar: Radar) -> None:
    """Where the recording states a tuning, it must be the one in turn."""
    for first, _ in recording.cpi_carriers:
        hertz, due = recording.carrier_of(first) or 0, radar.carriers[first % len(radar.carriers)]
        if not same_setting("carrier_frequency", hertz, due):
            raise InputError(
                f"has CPI {first} at {hertz:.12g} Hz, but [radar] carrier_frequency has it at "
                f"{due:.12g}; correct the list, or set [input] override_metadata = true"
            )


def _check_stated(recording: Recording, radar: Radar) -> None:
    """Each CPI has its own carrier, so a described one need only be among them."""
    stated, carriers = radar.carrier_frequency, [hertz for _, hertz in recording.tunings]
    if stated and not min(carriers) * (1 - SAME_CARRIER) < stated < max(carriers) / (
        1 - SAME_CARRIER
    ):
        raise InputError(
            f"is at {min(carriers):.12g} to {max(carriers):.12g} Hz, but [radar] carrier_frequency "
            f"is {stated:.12g}; remove the key, or set [input] override_metadata = true"
        )


def _steered_section(description: Description) -> str | None:
    """What is designed for one wavelength, and so can't follow the carrier."""
    if description.array:
        return "[array]"
    if description.beamformer and description.beamformer.spacing:
        return "[beamformer] spacing"
    return "[radar] calibration" if description.radar.calibration else None


def _check_steering(recording: Recording, radar: Radar, given: Input, steered: str) -> None:
    """Refuses one described carrier for selected CPIs that were recorded at another."""
    if radar.carrier_frequency is None:
        return
    end = given.start_cpi + given.cpis if given.cpis else math.inf
    later = [hz for cpi, hz in recording.cpi_carriers if given.start_cpi < cpi < end]
    for hertz in (recording.carrier_of(given.start_cpi), *later):
        if not math.isclose(hertz or 0, radar.carrier_frequency, rel_tol=SAME_CARRIER):
            raise InputError(
                f"is partly at {hertz:.12g} Hz, but [radar] carrier_frequency is "
                f"{radar.carrier_frequency:.12g}, and {steered} holds only there; select that "
                "carrier's CPIs with [input] start_cpi and cpis"
            )
