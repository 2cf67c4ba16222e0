# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns a description's sections into the values that blocks take."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from .. import gpuradar_python as blocks
from ..description import Antenna, Description, Waveform
from ..keys.reader import Section
from ..recordings import load_replica


def waveform_of(section: Waveform, sample_rate: float) -> blocks.waveform:
    """`sample_rate` is the one after any DDC."""
    if section.later:
        turns = [waveform_of(each, sample_rate) for each in section.entries]
        return blocks.waveform.in_turn(turns, section.each)
    if section.kind == "file":
        return blocks.waveform.measured(load_replica(section, sample_rate), sample_rate)
    more = {
        "lfm": [section.bandwidth],
        "nlfm": [section.bandwidth, section.sidelobe_db],
        "rect": [],
    }.get(section.kind, [section.chips])
    return getattr(blocks.waveform, section.kind)(section.duration, *more)


def antenna_of(section: Antenna | None) -> blocks.antenna:
    if section is None or not (section.azimuth_deg or section.elevation_deg):
        return blocks.antenna()
    if section.rpm is None:
        return blocks.antenna.stepped(
            section.azimuth_deg, section.elevation_deg, section.dwell_cpis
        )
    elevation = section.elevation_deg[0] if section.elevation_deg else None
    return blocks.antenna.rotating(
        section.rpm, section.azimuth_deg[0], elevation, section.sectors or 0
    )


def _slope_of(curve: Sequence[Sequence[float]] | None) -> float | None:
    """A monopulse curve's, between its two points nearest to boresight."""
    if not curve:
        return None
    (first, low), (second, high) = sorted(curve, key=lambda point: abs(point[0]))[:2]
    return (high - low) / (second - first)


def _set_keys(table: Section) -> dict[str, Any]:
    return {key: value for key, value in asdict(table).items() if value not in (None, ())}


def scene_of(description: Description) -> blocks.scene:
    """The [simulation], seen through the receiver that the other sections imply."""
    given, ddc = description.simulation, description.ddc
    beamformer, monopulse = description.beamformer, description.monopulse
    assert given is not None
    scene = blocks.scene(
        targets=[blocks.target(**_set_keys(target)) for target in given.targets],
        clutters=[blocks.clutter(**_set_keys(clutter)) for clutter in given.clutter],
        jammers=[blocks.jammer(**_set_keys(jammer)) for jammer in given.jammers],
        interferers=[blocks.interferer(**_set_keys(other)) for other in given.interferers],
        equation=blocks.radar_equation(
            peak_power_w=given.peak_power_w,
            antenna_gain_db=given.antenna_gain_db,
            noise_figure_db=given.noise_figure_db,
            losses_db=given.losses_db,
        ),
        seed=given.seed,
        noise_db=given.noise_db,
        receiver=given.receiver
        or ("array" if beamformer or description.array else "monopulse" if monopulse else "same"),
        beamwidth_deg=given.beamwidth_deg,
        fmcw=description.radar.mode == "fmcw",
        blanking=given.blanking,
        platform_speed_mps=given.platform_speed_mps,
        platform_heading_deg=given.platform_heading_deg,
    )
    antennas_width = description.antenna.beamwidth_deg if description.antenna else None
    scene.moving_beam = bool(antennas_width) if given.moving_beam is None else given.moving_beam
    if scene.receiver != "array":  # an array's elements are wider than its beams
        scene.beamwidth_deg = given.beamwidth_deg or antennas_width
    else:
        assert description.radar.carrier_frequency
        half_wavelength = description.radar.wave_speed / description.radar.carrier_frequency / 2
        array = description.array
        spacings = (line.spacing for line in (beamformer, array) if line and line.spacing)
        scene.spacing = next(spacings, half_wavelength)
        scene.places = (array and array.receivers) or []
    if monopulse:
        scene.azimuth_slope = (
            monopulse.azimuth_slope or _slope_of(monopulse.azimuth_curve) or scene.azimuth_slope
        )
        scene.elevation_slope = (
            monopulse.elevation_slope
            or _slope_of(monopulse.elevation_curve)
            or scene.elevation_slope
        )
    if ddc:
        scene.if_frequency = ddc.if_frequency
        scene.decimation = ddc.decimation
        scene.continuous_phase = ddc.phase == "continuous"
    return scene
