# SPDX-License-Identifier: GPL-3.0-or-later
"""The ports of each GRC block, from its parameters, while a flowgraph is edited.

A block's definition has a hidden parameter `ports`, which is one of the functions here, and calls
it with `locals()`. Blocks are made on the CPU, so that editing needs no GPU.
"""

from typing import Any

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..pipeline.lanes import MOST_LANES, shares
from ..recordings import open_recording
from ..support.errors import InputError
from .sizer import Given, Port, Ports, Sizer, input_layout, recorded, rows, sample_ports, samples


def _needs(given: Given, section: str) -> None:
    if not given.by_hand and not getattr(given.radar.description, section):
        raise InputError(f"the Radar has no [{section}]; add it there, or remove this block")


def _on_cpu(make: Any, given: Given, keys: str, **changes: Any) -> Any:
    settings = {key: getattr(given, key) for key in keys.split()} | changes
    return make(input_layout(given, ""), **settings, backend="cpu")


def _feeder(given: Given, stage: str) -> str:
    return "" if given.by_hand else given.radar.feeder(stage)


def _stage(given: Given, before: str, after: str, make: Any, keys: str, **changes: Any) -> Ports:
    """A block between two of the Radar's streams, or by hand with `keys` as its settings."""
    if given.by_hand:
        output = _on_cpu(make, given, keys, **changes).output_layout()
    else:
        output = given.radar.layouts[after]
    return {"in": rows(input_layout(given, before)), "out": rows(output)}


@Sizer
def simulator(given: Given) -> Ports:
    _needs(given, "simulation")
    if given.by_hand:
        block = _on_cpu(blocks.simulator, given, "waveform scene antenna cpis")
    else:
        block = given.radar.source()
    return {"out": sample_ports(block.output_signature(), block.output_layout().type)}


@Sizer
def file_source(given: Given) -> Ports:
    _needs(given, "input")
    return {"out": recorded(open_recording(given.path) if given.by_hand else given.radar.recording)}


@Sizer
def repeat_source(given: Given) -> Ports:
    stream = input_layout(given, given.stream)
    block = blocks.repeat_source(
        stream, given.data, given.cpis, given.as_samples, given.paced, backend="cpu"
    )
    as_samples = sample_ports(block.output_signature(), stream.type)
    return {"out": as_samples if given.as_samples else rows(stream)}


@Sizer
def pulse_framer(given: Given) -> Ports:
    pulses = input_layout(given, "framer")
    if not given.by_hand:
        return {"in": samples(given.radar), "out": rows(pulses)}
    block = _on_cpu(blocks.pulse_framer, given, "format interleave swap_iq gains first_cpi cpis")
    return {
        "in": sample_ports(block.input_signature(), given.format or pulses.type),
        "out": rows(pulses),
    }


@Sizer
def ddc(given: Given) -> Ports:
    _needs(given, "ddc")
    keys = "if_frequency decimation bandwidth taps phase sweep"
    return _stage(given, "framer", "ddc", blocks.ddc, keys)


@Sizer
def stream_ddc(given: Given) -> Ports:
    if given.by_hand:
        keys = (
            "sample_rate",
            "if_frequency",
            "decimation",
            "type",
            "bandwidth",
            "taps",
            "channels",
            "sweep",
        )
        block, stored = (
            blocks.stream_ddc(*(getattr(given, k) for k in keys), backend="cpu"),
            given.type,
        )
    else:
        _needs(given, "ddc")
        block, stored = given.radar.stream_ddc(backend="cpu"), given.radar.stream_type
    taken = sample_ports(block.input_signature(), stored)
    return {"in": taken, "out": Port("complex", 1, taken.count)}


@Sizer
def beamformer(given: Given) -> Ports:
    _needs(given, "beamformer")
    keys = "spacing angles_deg window sidelobe_db weights"
    return _stage(given, _feeder(given, "beamformer"), "beamformer", blocks.beamformer, keys)


def _needs_mode(given: Given, mode: str, other_block: str) -> None:
    if not given.by_hand and given.radar.description.radar.mode != mode:
        raise InputError(f"the Radar's mode isn't {mode}; use the {other_block} block")


@Sizer
def pulse_compression(given: Given) -> Ports:
    _needs_mode(given, "pulsed", "Range FFT")
    keys = "waveform window sidelobe_db mismatched_taps main_lobe max_length"
    return _stage(given, "beamformer", "compression", blocks.pulse_compression, keys)


@Sizer
def range_fft(given: Given) -> Ports:
    _needs_mode(given, "fmcw", "Pulse Compression")
    return _stage(given, "ddc", "compression", blocks.range_fft, "waveform window sidelobe_db")


@Sizer
def mti(given: Given) -> Ports:
    _needs(given, "mti")
    return _stage(given, _feeder(given, "mtd"), "mti", blocks.mti, "pulses taps")


def _doppler(given: Given, make: Any, keys: str) -> Ports:
    role = {"mtd_after_mti": "mti", "slow_mtd": "clutter_map"}.get(given.role)
    if role:
        _needs(given, role)
    before = "mti" if role == "mti" else _feeder(given, "mtd")
    after = "slow_mtd" if role == "clutter_map" else "mtd"
    keys += " sidelobe_db bins canceller_pulses canceller_taps output"
    return _stage(given, before, after, make, keys)


@Sizer
def mtd(given: Given) -> Ports:
    return _doppler(given, blocks.mtd, "window central_bins")


@Sizer
def mtd_fir(given: Given) -> Ports:
    if not given.by_hand and given.radar.description.mtd.method != "fir":
        raise InputError("the Radar's MTD method isn't fir; set it, or use the MTD block")
    return _doppler(given, blocks.mtd_fir, "clutter_width_mps clutter_to_noise_db matrix")


@Sizer
def cfar(given: Given) -> Ports:
    keys = "kind pfa train_range guard_range train_doppler guard_doppler os_rank capacity"
    maps = input_layout(given, "mtd")
    return _stage(given, "mtd", "cfar", blocks.cfar, keys, multiplier="textbook") | {
        "first": Port("byte" if given.mask else "float", maps.cells, maps.searched),
        "threshold": Port("float", maps.cells, maps.searched),
    }


@Sizer
def clutter_map(given: Given) -> Ports:
    _needs(given, "clutter_map")
    keys = "pfa weight doppler_bins censor_scans freeze_after_scans antenna capacity"
    return _stage(given, "slow_mtd", "clutter_map", blocks.clutter_map, keys)


@Sizer
def report_joiner(given: Given) -> Ports:
    _needs(given, "clutter_map")
    names = ("cfar", "clutter_map")
    parts = given.layouts if given.by_hand else [given.radar.layouts[name] for name in names]
    joined = blocks.report_joiner(parts, backend="cpu").output_layout()
    if len({part.item_size for part in parts[1:]}) != 1:
        raise InputError("Input layouts must be two or more, and all but the first of one capacity")
    others = Port("byte", parts[-1].item_size, len(parts) - 1)
    return {"in": rows(parts[0]), "others": others, "out": rows(joined)}


@Sizer
def plot_extractor(given: Given) -> Ports:
    keys = "resolve_db reject_sidelobes antenna"
    return _stage(given, "detections", "plots", blocks.plot_extractor, keys)


@Sizer
def monopulse(given: Given) -> Ports:
    _needs(given, "monopulse")
    axes, terms = ("azimuth", "elevation"), ("slope", "curve", "calibration")
    keys = " ".join(f"{axis}_{term}" for axis in axes for term in terms)
    return _stage(given, "plots", "plots", blocks.monopulse, keys)


def _merger(make: Any, parts: list[layout]) -> Ports:
    whole = make(parts, backend="cpu").output_layout()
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
    if len(lanes) > MOST_LANES or not all(lane == "cpu" or lane.isdecimal() for lane in lanes):
        raise InputError(
            f"Devices is {given.devices}, but must list up to {MOST_LANES} CUDA device numbers "
            "or 'cpu'"
        )
    shares(given.radar, len(lanes) or 1, given.split)
    layouts = given.radar.layouts
    return {name: rows(layouts[name]) for name in ("plots", "detections", "mtd")} | {
        "in": samples(given.radar),
        "threshold": Port("float", layouts["mtd"].cells, layouts["mtd"].searched),
    }


def _reader(given: Given, stream: str, *kinds: str) -> Ports:
    if not given.by_hand and stream not in given.radar.layouts:
        raise InputError("the Radar has no [clutter_map]; add it there, or choose another stream")
    taken = input_layout(given, stream)
    if taken.kind not in kinds:
        raise InputError(f"Input layout is of {taken.kind}, but must be of {' or '.join(kinds)}")
    return {"in": rows(taken)}


@Sizer
def detections(given: Given) -> Ports:
    return _reader(given, given.stream, "detections")


@Sizer
def plots(given: Given) -> Ports:
    return _reader(given, "plots", "plots")


@Sizer
def maps(given: Given) -> Ports:
    return _reader(given, "mtd", "map")


@Sizer
def marked_map(given: Given) -> Ports:
    found = _reader(given, "mtd", "map")
    marks = given.plots_layout if given.by_hand else given.radar.layouts["plots"]
    return found | ({"plots": rows(marks)} if given.marks else {})
