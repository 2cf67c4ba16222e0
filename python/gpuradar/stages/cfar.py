# SPDX-License-Identifier: GPL-3.0-or-later
"""CFAR: from maps to detections."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..keys.common import (
    AZIMUTH,
    PFA,
)
from ..keys.reader import Section, Tables, when
from ..keys.values import (
    Choice,
    Flag,
    Number,
    Several,
    Whole,
    refusal,
)
from ..support import limits
from ..support.errors import InputError
from .stage import (
    DETECTIONS,
    MAPS,
    Call,
    Cells,
    Lines,
    Setter,
    Stage,
    check_ranges,
    needs_carrier,
    searched_ranges,
)

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


COUNTS = ("train_range", "guard_range", "train_doppler", "guard_doppler")
FEW_FOR_SPIKES = 4000  # cells in a map


Span = tuple[float, ...] | None


@dataclass(frozen=True, kw_only=True)
class Zone(Section):
    range_m: Annotated[Span, Several(Number(-1e13, 1e13, "m"), 2)] = None
    doppler_hz: Annotated[Span, Several(Number(-1e13, 1e13, "Hz"), 2)] = None
    azimuth_deg: Annotated[Span, Several(AZIMUTH, 2)] = None

    def check(self, name: str) -> None:
        given = {key: span for key, span in asdict(self).items() if span}
        if not given:
            raise InputError(
                f"{name} is empty, so covers everything; give range_m, doppler_hz or azimuth_deg"
            )
        for key, span in given.items():
            if len(span) != 2 or (key != "azimuth_deg" and span[0] > span[1]):
                raise refusal(f"{name} {key}", list(span), "[from, to], with the lower one first")


@dataclass(frozen=True, kw_only=True)
class Cfar(Section):
    always_on = True
    kind: Annotated[str, Choice("auto", "ca", "go", "so", "os")] = "auto"
    pfa: Annotated[float, PFA] = 1e-6
    train_range: Annotated[int | None, Whole(0, limits.CFAR_REACH)] = None
    guard_range: Annotated[int | None, Whole(0, limits.CFAR_REACH)] = None
    train_doppler: Annotated[int, Whole(0, limits.CFAR_REACH)] = 0
    guard_doppler: Annotated[int, Whole(0, limits.CFAR_REACH)] = 0
    multiplier: Annotated[str, Choice("exact", "textbook")] = "exact"
    os_rank: Annotated[float, Number(1e-3, 1), when("kind", "os")] = 0.75
    capacity: Annotated[int | None, Whole(1, limits.REPORT_RECORDS)] = None
    spiky_clutter: Annotated[bool, Flag()] = False
    min_speed_mps: Annotated[float, Number(0, 1e5, "m/s")] = 0.0
    ignore: Annotated[tuple[Zone, ...], Tables(Zone)] = ()

    def check(self, name: str) -> None:
        if (reach := (self.train_range or 0) + (self.guard_range or 0)) > limits.CFAR_REACH:
            raise refusal(
                f"{name} train_range + guard_range", reach, f"at most {limits.CFAR_REACH}"
            )
        if self.train_range == 0 and self.train_doppler == 0:
            raise InputError(f"{name} train_range and train_doppler are both 0; raise one")
        kind = self.in_mode("").kind
        if kind in ("go", "so") and self.train_range == self.guard_range == 0:
            raise InputError(
                f'{name} kind = "{kind}" compares nearer and farther cells, but train_range '
                'is 0; raise it, or use kind = "ca"'
            )

    def in_mode(self, mode: str, bins: int = 1, pulses: int = 1) -> "Cfar":
        """With a kind in place of "auto".

        A short-range sensor sees its leakage and still reflectors all in one row, where they would
        raise each other's means. They leave its median alone. CW has only Doppler to train along.
        """
        if mode == "cw":
            return self._along_doppler(bins, -(-bins // pulses))
        if self.kind != "auto":
            return self
        unset = (self.train_range, self.guard_range, self.train_doppler) == (None, None, 0)
        if mode == "fmcw" and unset and not self.guard_doppler:
            return replace(self, kind="os", os_rank=0.5)
        return replace(self, kind="go")

    def _along_doppler(self, bins: int, lobe: int) -> "Cfar":
        room = min((bins - 1) // 2, limits.CFAR_REACH)
        guard = self.guard_doppler or (0 if self.train_doppler else min(4 * lobe, room // 2))
        train = self.train_doppler or max(min(32 * lobe, room - guard), 1)
        made = replace(self, train_range=0, guard_range=0, train_doppler=train, guard_doppler=guard)
        return replace(made, kind="os", os_rank=0.5) if self.kind == "auto" else made

    def on(self, maps: layout) -> "Cfar":
        """With the counts that its window has on `maps`."""
        counts = blocks.cfar.window_cells(maps, *(getattr(self, key) for key in COUNTS))
        return replace(self, **dict(zip(COUNTS, counts, strict=True)))


def threshold_layout(maps: layout) -> layout:
    """What the threshold outputs of a CFAR on `maps` carry."""
    return maps.first_channels(maps.searched).as_map("float32")


def why_not_fused(radar: "Radar", backend: str, device: int) -> str:
    """Why MTD and CFAR wouldn't be one kernel there; empty if they would."""
    maps = searched_ranges(radar, radar.input_of("cfar"))
    cfar = radar.description.cfar.on(maps)
    cells = [getattr(cfar, key) for key in COUNTS]
    return str(blocks.cfar.why_not_fused(maps, cfar.kind, cells, backend, device))


def _call(radar: "Radar", maps: layout) -> Call:
    cfar: Cfar = radar.description.cfar
    check_ranges(radar, maps)
    if cfar.min_speed_mps:
        needs_carrier(maps.carrier_frequency, "[cfar] min_speed_mps")
    rows = 2 * (cfar.train_doppler + cfar.guard_doppler) + 1
    if rows > maps.rows:
        raise InputError(
            f"[cfar] train_doppler and guard_doppler span {rows} Doppler rows, but the map has "
            f"{maps.rows}; lower them"
        )
    if cfar.train_doppler == 0:
        fewest = 2 * (3 if cfar.guard_range is None else cfar.guard_range) + 2
    else:
        fewest = 2 if cfar.kind in ("go", "so") else 1
    if maps.cells < fewest:
        raise InputError(
            f"the map has {maps.cells} range cells, but [cfar] needs {fewest} for each to have a "
            "training cell; lower guard_range, or raise [radar] samples_per_pulse"
        )
    keys = asdict(cfar) | {"capacity": cfar.capacity or 0}
    del keys["ignore"]  # the layout has them
    return partial(blocks.cfar, searched_ranges(radar, maps), **keys, antenna=radar.antenna)


def _needs(radar: "Radar", maps: layout, cells: Cells) -> Cells:
    """Its window, the cells in which a plot's noise is surveyed, and those that show spikes."""
    cfar = radar.description.cfar.on(maps)
    pulse = max(radar.input_of("compression").cells - maps.cells + 1, 0)
    window = cfar.train_range + cfar.guard_range
    reach = max(window, blocks.plot_extractor.noise_reach(pulse))
    first, last = cells[0] - reach, cells[1] + reach
    if cfar.spiky_clutter:
        nearest, farthest = blocks.cfar.spiky_region(*cells)
        first, last = min(first, nearest - window), max(last, farthest + window)
    # At least a whole window, so that every lane solves the same multipliers.
    return min(first, maps.cells - 2 * reach - 1), max(last, 2 * reach)


def _words_for(zone: Zone) -> str:
    spans = (zone.range_m, " m"), (zone.doppler_hz, " Hz"), (zone.azimuth_deg, "°")
    return ", ".join(f"{span[0]:g} to {span[1]:g}{unit}" for span, unit in spans if span)


def _lines(radar: "Radar", maps: layout) -> Lines:
    cfar = radar.description.cfar.on(maps)
    bins = blocks.cfar.searched_bins(maps, cfar.min_speed_mps)
    rows = len(bins)
    cells = maps.searched * rows
    searched = searched_ranges(radar, maps)
    cells *= min(searched.search_end, maps.cells) - searched.search_begin
    cells /= maps.integrated
    # Until a mismatched filter is designed, the width of its peak is the matched one's.
    about = "about " if radar.description.pulse_compression.taps else ""
    lines = {
        "CFAR window": (
            f"{cfar.kind.upper()}, {about}{cfar.train_range} training and {cfar.guard_range} "
            f"guard cells on each side in range, {cfar.train_doppler} and "
            f"{cfar.guard_doppler} in Doppler"
        ),
        "False alarms": f"{cfar.pfa * cells / maps.time_s(1):.4g} a second, from CFAR on noise",
    }
    if cfar.min_speed_mps:
        slowest = abs(maps.range_rate_mps(min(bins, key=abs)))
        lines["Slowest searched"] = f"{slowest:.4g} m/s, in {rows} of the {maps.rows} Doppler rows"
    if cfar.ignore:
        lines["False alarms"] = "at most " + lines["False alarms"]
        lines["Ignored"] = "; ".join(map(_words_for, cfar.ignore))
    if cfar.spiky_clutter:
        lines["Spiky clutter"] = "thresholds rise where a map's tail is heavier than noise's"
        if rows * maps.cells < FEW_FOR_SPIKES:
            lines["Spiky clutter"] += f", but {rows * maps.cells} cells show only strong spikes"
    return lines


CFAR: Stage = Stage(
    "cfar",
    Cfar,
    _call,
    reads=(MAPS,),
    writes=DETECTIONS,
    lines=_lines,
    needs=_needs,
    # Zones' multipliers depend on which windows were solved first.
    joins_range=lambda radar: bool(radar.description.cfar.ignore),
    setter=Setter("set_pfa"),
    follows_waveform=True,
    planning="solving the CFAR's multipliers",
)
