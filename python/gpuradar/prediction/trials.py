# SPDX-License-Identifier: GPL-3.0-or-later
"""Counts how often a radar's own chain finds simulated targets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import gpuradar_python as blocks
from ..description import Antenna, Description, Simulation
from ..pipeline.lanes import Lane
from ..pipeline.memory import check_memory
from ..pipeline.radar import Radar
from ..pipeline.run import Run
from ..radio.calibration import load_calibration
from ..stages.integration import group_cpis
from ..support.errors import InputError

Values = NDArray[np.float64]
# These need a target that goes on from CPI to CPI, or only describe its plots further.
LEFT_OUT = ("clutter_map", "targets", "tracker", "recognition")
APART = 3  # Doppler resolutions between targets that share a CPI
REFERENCE_M = 1000.0


class TrialRadar(Radar):
    """A described radar on the simulator, with its beam held on the targets."""

    shown: Sequence[blocks.target] = ()

    def __init__(self, given: Description, terms: Mapping[str, float]) -> None:
        """`terms` are keys of [simulation], which win over the description's."""
        if given.radar.mode == "cw":
            raise InputError('[radar] mode = "cw" has no range to predict')
        own = Radar(given.but(radar=replace(given.radar, calibration=None)))
        described = own.description
        if given.radar.calibration and given.radar.window_delay and not given.simulation:
            # The simulator has none of the radio's delay, which the window's includes.
            late = load_calibration(given.radar.calibration, described.radar.entries[0]).delay
            opens = max(described.radar.window_delay - late, 0.0)
            described = described.but(radar=replace(described.radar, window_delay=opens))
        # Floats, so that a near target can't clip the CPI that it shares with a far one.
        sample_type = "complex64" if own.stream_type.startswith("complex") else "float32"
        keys: dict[str, Any] = {"targets": (), "sample_type": sample_type, **terms}
        if described.monopulse and not described.beamformer:  # only the sum is searched
            described = described.but(monopulse=None, radar=replace(described.radar, channels=1))
            keys["receiver"] = "same"
        antenna = described.antenna and Antenna(
            azimuth_deg=described.antenna.azimuth_deg[:1],
            beamwidth_deg=described.antenna.beamwidth_deg,
        )
        super().__init__(
            described.but(
                radar=replace(described.radar, config=None),
                simulation=replace(described.simulation or Simulation(), **keys),
                antenna=antenna,
                **dict.fromkeys(("input", "usrp", *LEFT_OUT)),
            ),
            closed_loop=True,
        )
        beams = self.shapes["maps"].beam_angles_deg
        self.channel = int(np.argmin(np.abs(beams))) if beams else 0  # the beam nearest boresight
        looking = np.nan_to_num(self.antenna.at(self.pulses, 0).azimuth_deg)
        self.azimuth_deg = math.remainder(looking + (beams[self.channel] if beams else 0), 360)

    @property
    def finds_in_any(self) -> bool:
        """Whether a search is a round of its CPIs, as of a near and a far pulse at one PRF."""
        radar = self.description.radar
        return len({prf for prf, _ in radar.round}) == 1 and len(set(radar.carriers)) <= 1

    def scene(self) -> blocks.scene:
        scene = super().scene()
        scene.targets = self.shown
        return scene

    def snr_db(self, rcs_m2: float, ranges: Values) -> Values:
        """By the radar equation, as [entry, range]."""
        seen = blocks.target(range_m=REFERENCE_M, rcs_m2=rcs_m2, azimuth_deg=self.azimuth_deg)
        source = self.but(shown=[seen]).source(backend="cpu")
        there = np.array([source.truth(cpi)[0].snr_db for cpi in range(self.pulses.entries)])
        return np.asarray(there[:, None] - 40 * np.log10(ranges / REFERENCE_M))


def detection_rates(
    radar: TrialRadar,
    lanes: Sequence[Lane],
    target: Mapping[str, float],
    ranges: Values,
    speeds: Values,
    trials: int,
) -> Values:
    """The share of searches with a plot of the `target`, as [range, speed]. It approaches."""
    check_memory(radar, lanes)
    rates = np.empty((len(ranges), len(speeds)))
    for together in _far_apart(radar, speeds):
        rates[:, together] = _counted(radar, lanes, target, ranges, speeds[together], trials)
    return rates


def _doppler_apart(maps: blocks.layout, mps: Any) -> Any:
    """How many Doppler resolutions a difference of speeds makes, once it is folded."""
    turns = mps / maps.range_rate_mps(maps.doppler.bins)
    return abs(turns - np.round(turns)) * min(maps.pulses_per_cpi, maps.doppler.bins)


def _far_apart(radar: Radar, speeds: Values) -> list[list[int]]:
    """Sorts the speeds into sets that don't disturb each other."""
    maps, sets = [entry.shapes["maps"] for entry in radar.entries()], list[list[int]]()
    for index, speed in enumerate(speeds):
        for members in sets:
            if all(_doppler_apart(each, speeds[members] - speed).min() >= APART for each in maps):
                members.append(index)
                break
        else:
            sets.append([index])
    return sets


def _counted(
    radar: TrialRadar,
    lanes: Sequence[Lane],
    target: Mapping[str, float],
    ranges: Values,
    speeds: Values,
    trials: int,
) -> Values:
    """Each round of searches has a new target of each speed, all at different ranges."""
    entries, maps = radar.pulses.entries, radar.shapes["maps"]
    searches = 1 if radar.finds_in_any else entries  # in a round
    each, cpis = math.ceil(trials / searches), max(group_cpis(radar), entries)
    rounds, round_s = np.arange(each * len(ranges))[:, None], radar.pulses.time_s(cpis)
    which = (rounds + np.arange(len(speeds)) * len(ranges) // len(speeds)) % len(ranges)
    # Spread evenly over a cell, as a real target's straddling is.
    straddle = (rounds // len(ranges) + 0.5) / each - 0.5
    middles = np.maximum(ranges[which] + straddle * maps.range_step, ranges[which] / 2)
    shown = [
        blocks.target(
            range_m=middles[number, index] + speed * (number + 0.5) * round_s,
            range_rate_mps=-speed,
            azimuth_deg=radar.azimuth_deg,
            start_time=(number - 1e-3 / cpis) * round_s,
            end_time=(number + 1 - 1e-3 / cpis) * round_s,
            **target,
        )
        for number in range(len(rounds))
        for index, speed in enumerate(speeds)
    ]
    simulation = replace(radar.description.simulation or Simulation(), cpis=len(rounds) * cpis)
    plots = _plots(
        radar.but(shown=shown, description=radar.description.but(simulation=simulation)), lanes
    )

    found = np.zeros(which.shape)
    for entry, alone in enumerate(radar.entries()):
        own = plots[(plots["cpi"] % entries == entry) & (plots["channel"] == radar.channel)]
        number, maps = own["cpi"] // cpis, alone.shapes["maps"]
        # The guard cells cover a target's main lobe.
        reach = blocks.cfar.window_cells(maps)[1] * maps.range_step + speeds * round_s / 2
        near = abs(own["range_m"][:, None] - middles[number]) <= reach
        near &= ~(_doppler_apart(maps, own["range_rate_mps"][:, None] + speeds) > APART / 2)
        seen = np.zeros(which.shape, bool)
        np.logical_or.at(seen, number, near)
        found = np.minimum(found + seen, searches)
    totals = [np.bincount(which[:, index], found[:, index]) for index in range(len(speeds))]
    return np.transpose(totals) / (each * searches)


def _plots(radar: Radar, lanes: Sequence[Lane]) -> NDArray[Any]:
    run = Run(radar, lanes)
    run.add_report_sinks(None, keep=-1)
    run.execute(watch=run.detections.take)  # which are many, and not needed
    if run.faults:
        raise RuntimeError("; ".join(run.faults))
    records: NDArray[Any] = run.plots.take().records
    return records
