# SPDX-License-Identifier: GPL-3.0-or-later
"""The ports of each GRC block, from its parameters, while a flowgraph is edited.

A block's definition has a hidden parameter `ports`, which is one of the functions here, and calls
it with `locals()`. A stage that has none here gets `__getattr__`'s. Stages give their shapes, and
are never made.
"""

from functools import cache
from typing import Any

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.reader import keys_of
from ..pipeline.lanes import shares
from ..pipeline.spectrogram import fixed_place, spectrum_pulses
from ..recordings import open_recording
from ..stages.adaptive import beam_pattern
from ..stages.table import STAGES
from ..support import limits
from ..support.errors import InputError
from .sizer import (
    GRC_TYPES,
    Given,
    Port,
    Ports,
    Sizer,
    framer_ports,
    input_layout,
    recorded,
    rows,
    samples,
)

BEAM_KEYS = "spacing angles_deg window sidelobe_db weights"


def _needs(given: Given, section: str) -> None:
    if not given.by_hand and not getattr(given.radar.description, section):
        raise InputError(f"the Radar has no [{section}]; add it there, or remove this block")
    if section == "mti" and not given.by_hand and given.radar.description.mti.remove_mean:
        raise InputError('the Radar removes the mean, which MTD does in its role "Main"')


def _settings(given: Given, keys: str) -> dict[str, Any]:
    return {key: getattr(given, key) for key in keys.split()}


def _stage(given: Given, name: str, kind: Any, keys: str, before: str = "") -> Ports:
    """The ports of a stage's block.

    They come from the Radar's stage `name`, or, if the block is set by hand, from `kind.shape` with
    the parameters `keys`. `before` names the stage that feeds it, if that isn't the usual one.
    """
    if given.by_hand:
        taken = input_layout(given, "")
        output = kind.shape(taken, **_settings(given, keys))
    else:
        radar = given.radar
        taken, output = (
            radar.layouts[before] if before else radar.input_of(name),
            radar.layouts[name],
        )
    return {"in": rows(taken), "out": rows(output)}


@cache
def __getattr__(name: str) -> Sizer:
    """The ports of a stage whose block has its name, and its section's keys as arguments."""
    sections = {stage.name: stage.section for stage in STAGES}
    if (section := sections.get(name)) is None:
        raise AttributeError(name)

    def size(given: Given) -> Ports:
        _needs(given, section.title())
        return _stage(given, name, getattr(blocks, name), " ".join(keys_of(section)))

    return Sizer(size)


@Sizer
def simulator(given: Given) -> Ports:
    _needs(given, "simulation")
    if given.by_hand:
        settings = _settings(given, "waveform scene antenna cpis")
        block = blocks.simulator(input_layout(given, ""), **settings, backend="cpu")
    else:
        block = given.radar.source(backend="cpu")
    return {"out": framer_ports(block.output_layout())}


@Sizer
def source(given: Given) -> Ports:
    described = given.radar.description
    if not (described.simulation or described.usrp or described.input):
        raise InputError("the Radar has no source; give it a simulation, a recording or [usrp]")
    return {"out": recorded(given.radar.recording) if described.input else samples(given.radar)}


@Sizer
def file_source(given: Given) -> Ports:
    _needs(given, "input")
    return {"out": recorded(open_recording(given.path) if given.by_hand else given.radar.recording)}


@Sizer
def repeat_source(given: Given) -> Ports:
    stream = input_layout(given, given.stream)
    blocks.repeat_source(
        stream, given.data, given.cpis, given.as_samples, given.paced, backend="cpu"
    )
    return {"out": framer_ports(stream) if given.as_samples else rows(stream)}


@Sizer
def pulse_framer(given: Given) -> Ports:
    pulses = input_layout(given, "framer")
    if not given.by_hand and pulses.entries > 1:
        raise InputError(
            "the Radar has several PRFs, each with stages of its own; use the Radar Receiver"
        )
    if not given.by_hand:
        return {"in": samples(given.radar), "out": rows(pulses)}
    ports = _stage(given, "", blocks.pulse_framer, "format interleave swap_iq gains first_cpi cpis")
    return ports | {"in": framer_ports(pulses, given.format, given.interleave)}


@Sizer
def ddc(given: Given) -> Ports:
    _needs(given, "ddc")
    keys = "if_frequency decimation bandwidth taps phase sweep"
    return _stage(given, "ddc", blocks.ddc, keys)


@Sizer
def stream_ddc(given: Given) -> Ports:
    if given.by_hand:
        keys = "if_frequency decimation bandwidth taps sweep"
        # Any window shows what the filter's design would refuse.
        pulses = layout.pulses(
            given.sample_rate, given.sample_rate, 1, 1, given.channels, type=given.type
        )
        blocks.ddc.shape(pulses, **_settings(given, keys))
        stored, channels = given.type, given.channels
    else:
        _needs(given, "ddc")
        stored, channels = given.radar.stream_type, given.radar.pulses.channels
    return {"in": Port(GRC_TYPES[stored], 1, channels), "out": Port("complex", 1, channels)}


def _adaptive_stage(given: Given) -> str:
    if given.by_hand:
        return ""
    _needs(given, "beamformer")
    if (method := given.radar.description.beamformer.method) == "fixed":
        raise InputError(
            "the Radar's beamformer is fixed; choose MVDR or STAP, or use the Beamformer block"
        )
    return str(method)


@Sizer
def beamformer(given: Given) -> Ports:
    _needs(given, "beamformer")
    if not given.by_hand and "beamformer" not in given.radar.stages:
        raise InputError("the Radar's beams adapt; use the Adaptive Weights and the Beam Mixer")
    return _stage(given, "beamformer", blocks.beamformer, BEAM_KEYS)


@Sizer
def adaptive_weights(given: Given) -> Ports:
    name = f"{_adaptive_stage(given)}_weights"
    return _stage(given, name, blocks.adaptive_weights, f"{BEAM_KEYS} loading_db doppler_bins")


@Sizer
def beam_mixer(given: Given) -> Ports:
    name = _adaptive_stage(given)
    inputs = given.layouts if given.by_hand else given.radar.input_of(name)
    return {
        "in": rows(inputs[0]),
        "weights": rows(inputs[1]),
        "out": rows(blocks.beam_mixer.shape(inputs)),
    }


@Sizer
def beam_angles(given: Given) -> Ports:
    if _adaptive_stage(given) and "beam_angles" not in given.radar.stages:
        raise InputError("the Radar has no fan of MVDR beams on elements whose places are known")
    inputs = given.layouts if given.by_hand else given.radar.input_of("beam_angles")
    if given.by_hand:
        blocks.beam_angles.shape(inputs, given.across_m, given.polarity)
    return {"in": rows(inputs[0]), "weights": rows(inputs[1]), "out": rows(inputs[0])}


@Sizer
def adapted_pattern(given: Given) -> Ports:
    _adaptive_stage(given)
    beam_pattern(given.radar, [0] * given.radar.pulses.channels, [0])  # for its refusal
    return {}


def _needs_mode(given: Given, mode: str, other_block: str) -> None:
    if not given.by_hand and given.radar.description.radar.mode != mode:
        raise InputError(f"the Radar's mode isn't {mode}; use the {other_block} block")


@Sizer
def pulse_compression(given: Given) -> Ports:
    _needs_mode(given, "pulsed", "Range FFT")
    keys = "waveform window sidelobe_db mismatched_taps main_lobe max_length"
    keys += " min_range_m max_range_m blanking"
    return _stage(given, "compression", blocks.pulse_compression, keys)


@Sizer
def range_fft(given: Given) -> Ports:
    _needs_mode(given, "fmcw", "Pulse Compression")
    keys = "waveform window sidelobe_db remove_mean dechirp triangle"
    return _stage(given, "compression", blocks.range_fft, keys)


@Sizer
def turn_splitter(given: Given) -> Ports:
    if not given.by_hand and "turn_splitter" not in given.radar.stages:
        raise InputError("the Radar's pulses don't take turns; remove this block")
    return _stage(given, "turn_splitter", blocks.turn_splitter, "turns channels")


@Sizer
def power_sum(given: Given) -> Ports:
    if not given.by_hand and "power_sum" not in given.radar.stages:
        _needs(given, "array")
    return _stage(given, "power_sum", blocks.power_sum, "channels")


@Sizer
def angle_finder(given: Given) -> Ports:
    _needs(given, "array")
    inputs = given.layouts if given.by_hand else given.radar.input_of("angle_finder")
    if given.by_hand:
        blocks.angle_finder.shape(inputs, **_settings(given, "receivers transmitters polarity"))
    return {"in": rows(inputs[0]), "maps": rows(inputs[1]), "out": rows(inputs[0])}


@Sizer
def mti(given: Given) -> Ports:
    _needs(given, "mti")
    return _stage(given, "mti", blocks.mti, "pulses taps")


def _doppler(given: Given, make: Any, keys: str) -> Ports:
    role = {"mtd_after_mti": "mti", "slow_mtd": "clutter_map"}.get(given.role)
    if role:
        _needs(given, role)
    keys += " sidelobe_db bins canceller_pulses canceller_taps output"
    name = "slow_mtd" if role == "clutter_map" else "mtd"
    return _stage(given, name, make, keys, before="mti" if role == "mti" else "")


@Sizer
def mtd(given: Given) -> Ports:
    return _doppler(given, blocks.mtd, "window central_bins range_walk_mps remove_mean")


@Sizer
def mtd_fir(given: Given) -> Ports:
    if not given.by_hand and given.radar.description.mtd.method != "fir":
        raise InputError("the Radar's MTD method isn't fir; set it, or use the MTD block")
    return _doppler(given, blocks.mtd_fir, "clutter_width_mps clutter_to_noise_db matrix")


@Sizer
def cfar(given: Given) -> Ports:
    keys = "kind pfa train_range guard_range train_doppler guard_doppler os_rank capacity"
    keys += " spiky_clutter min_speed_mps antenna"
    maps = input_layout(given, "maps")
    return _stage(given, "cfar", blocks.cfar, keys) | {
        "first": Port("byte" if given.mask else "float", maps.cells, maps.searched),
        "threshold": Port("float", maps.cells, maps.searched),
    }


@Sizer
def clutter_map(given: Given) -> Ports:
    _needs(given, "clutter_map")
    keys = "pfa weight doppler_bins censor_scans freeze_after_scans antenna capacity"
    return _stage(given, "clutter_map", blocks.clutter_map, keys)


@Sizer
def report_joiner(given: Given) -> Ports:
    _needs(given, "clutter_map")
    parts = given.layouts if given.by_hand else given.radar.input_of("report_joiner")
    joined = blocks.report_joiner.shape(parts)
    if len({part.item_size for part in parts[1:]}) != 1:
        raise InputError("Input layouts must be two or more, and all but the first of one capacity")
    others = Port("byte", parts[-1].item_size, len(parts) - 1)
    return {"in": rows(parts[0]), "others": others, "out": rows(joined)}


@Sizer
def plot_extractor(given: Given) -> Ports:
    keys = "resolve_db reject_sidelobes antenna"
    return _stage(given, "plot_extractor", blocks.plot_extractor, keys)


@Sizer
def target_former(given: Given) -> Ports:
    _needs(given, "targets")
    keys = "antenna beamwidth_deg max_range_m max_speed_mps agree min_plots size_m"
    return _stage(given, "target_former", blocks.target_former, keys)


@Sizer
def target_tracker(given: Given) -> Ports:
    _needs(given, "tracker")
    if given.by_hand:
        given.settings = blocks.tracker_settings(**given.tracker)
    return _stage(given, "target_tracker", blocks.target_tracker, "settings")


def _merger(make: Any, parts: list[layout]) -> Ports:
    whole = make.shape(parts)
    if len({rows(part) for part in parts}) != 1:
        raise InputError("GRC needs lanes of one size; for others, use the Radar Receiver")
    part = rows(parts[0])
    return {"in": Port(part.dtype, part.vlen, part.count * len(parts)), "out": rows(whole)}


@Sizer
def cpi_merger(given: Given) -> Ports:
    stream = input_layout(given, given.stream)
    return _merger(
        blocks.cpi_merger, [stream.cpi_share(i, given.lanes) for i in range(given.lanes)]
    )


@Sizer
def range_merger(given: Given) -> Ports:
    return _merger(blocks.range_merger, given.layouts)


@Sizer
def receiver(given: Given) -> Ports:
    # The devices themselves are looked for when the flowgraph runs, perhaps on another machine.
    lanes = [str(entry).strip().lower() for entry in given.devices]
    if len(lanes) > limits.LANES or not all(lane == "cpu" or lane.isdecimal() for lane in lanes):
        raise InputError(
            f"Devices is {given.devices}, but must list up to {limits.LANES} CUDA device numbers "
            "or 'cpu'"
        )
    shares(given.radar, len(lanes) or 1, given.split)
    layouts = given.radar.layouts
    return {name: rows(layouts[name]) for name in ("plots", "detections", "maps")} | {
        "in": samples(given.radar),
        "threshold": Port("float", layouts["maps"].cells, layouts["maps"].searched),
    }


def _reader(given: Given, stream: str, *kinds: str) -> Ports:
    if not given.by_hand and stream not in given.radar.layouts:
        section = {"targets": "targets", "tracks": "tracker"}.get(stream, "clutter_map")
        raise InputError(f"the Radar has no [{section}]; add it there, or choose another stream")
    taken = input_layout(given, stream)
    if taken.kind not in kinds:
        raise InputError(f"Input layout is of {taken.kind}, but must be of {' or '.join(kinds)}")
    return {"in": rows(taken)}


@Sizer
def detections(given: Given) -> Ports:
    return _reader(given, given.stream, "detections")


@Sizer
def plots(given: Given) -> Ports:
    """Of a block that reads plots. The exporters may read later reports instead, and the plan view
    as well."""
    reports = ("plots", "targets", "tracks")
    if hasattr(given, "stream"):
        return _reader(given, given.stream, *reports)
    ports = _reader(given, "plots", "plots")
    for stream in reports[1 : reports.index(getattr(given, "shown", "plots")) + 1]:
        own = getattr(given, f"{stream}_layout")
        ports[stream] = rows(own) if given.by_hand else _reader(given, stream, stream)["in"]
    return ports


@Sizer
def targets(given: Given) -> Ports:
    return _reader(given, "targets", "targets")


@Sizer
def tracks(given: Given) -> Ports:
    return _reader(given, "tracks", "tracks")


@Sizer
def maps(given: Given) -> Ports:
    return _reader(given, "maps", "map")


@Sizer
def spectrogram(given: Given) -> Ports:
    profiles = input_layout(given, "") if given.by_hand else given.radar.input_of("mtd")
    spectrum_pulses(profiles, given.pulses)
    if given.follows == "range":
        fixed_place(profiles, given.range_m)
        return {"in": rows(profiles)}
    followed = (
        rows(given.tracks_layout) if given.by_hand else _reader(given, "tracks", "tracks")["in"]
    )
    return {"in": rows(profiles), "tracks": followed}


@Sizer
def marked_map(given: Given) -> Ports:
    found = _reader(given, "maps", "map")
    marks = given.plots_layout if given.by_hand else given.radar.layouts["plots"]
    return found | ({"plots": rows(marks)} if getattr(given, "marks", True) else {})
