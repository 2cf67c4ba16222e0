# SPDX-License-Identifier: GPL-3.0-or-later
"""What a row of the table of stages says."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING, Any

from ..gpuradar_python import layout, zone
from ..keys.arrays import load_array
from ..keys.reader import Section
from ..support import limits
from ..support.errors import InputError

if TYPE_CHECKING:
    from ..pipeline.radar import Radar

SAMPLES, MAPS, DETECTIONS, PLOTS = "samples", "maps", "detections", "plots"  # buses
TARGETS, TRACKS = "targets", "tracks"
SLOW_MAPS, SLOW_DETECTIONS = "slow maps", "slow detections"  # the clutter map's

Call = partial[Any]  # of a block's class, with all its arguments but the placement
Cells = tuple[int, int]  # the first and the last
Lines = dict[str, str]


class Place(Enum):
    EACH_LANE = auto()
    FIRST_LANE = auto()  # for a stage that must see every CPI whole, in order
    HOST = auto()
    LAST = auto()  # on the host, once the PRFs have met, and on a cluster the chunks too


@dataclass(frozen=True)
class Setter:
    """A block's method that Chain, receiver and GRC's Radar offer under the same name."""

    name: str
    refusal: str = ""  # for a radar without the stage


@dataclass(frozen=True)
class Stage:
    """One stage of the chain.

    A stage reads the latest stream on each of its buses, and its output becomes the latest on the
    bus that it writes. A stage's name is a bus too, which only that stage writes. Each function
    takes the radar and the layout of its input, or a list of them if it reads several buses.
    """

    name: str  # Radar.<name>() makes its block, and Radar.layouts[name] is its output
    section: type[Section] | None  # the stage is off in a description that lacks it
    call: Callable[["Radar", Any], Call]  # also refuses settings that don't fit the input
    reads: tuple[str, ...] = (SAMPLES,)
    writes: str = SAMPLES
    place: Place = Place.EACH_LANE
    mode: str | None = None  # the only [radar] mode that has it
    is_on: Callable[["Radar"], bool] = lambda _: True  # if its section is there
    lines: Callable[["Radar", Any], Lines] = lambda *_: {}  # for --check
    keeps: Callable[["Radar", Any], int] = lambda *_: 0  # bytes, beside its output's ring
    # The input cells that these output cells are made from, for lanes that share the range.
    needs: Callable[["Radar", Any, Cells], Cells] = lambda _radar, _input, cells: cells
    # Whether such lanes must first join their parts, for the first lane to do all of its work.
    joins_range: Callable[["Radar"], bool] = lambda _: False
    setter: Setter | None = None
    follows_waveform: bool = False  # through set_range_filters
    planning: str = ""  # what it is doing, if making its block takes long
    # Whether its output's layout holds a designed filter, which shape() leaves out.
    designs: Callable[["Radar"], bool] = lambda _: False
    set_up: Callable[["Radar", Any], object] = lambda *_: None  # takes the new block

    @property
    def title(self) -> str:
        return self.section.title() if self.section else "radar"


def array_of(section: Section, key: str) -> Any:
    """A key's taps or matrix as a block takes them: empty if it isn't set."""
    return [] if getattr(section, key) is None else load_array(section, key)


def searched_ranges(radar: "Radar", maps: layout) -> layout:
    """`maps` with only the cells from [pulse_compression] min_range_m to max_range_m searched, less
    the zones of [cfar]."""
    maps = maps.ignoring([zone(**asdict(each)) for each in radar.description.cfar.ignore])
    given = radar.description.pulse_compression
    nearest, farthest = given.min_range_m, given.max_range_m
    return maps.searching_ranges(
        -math.inf if nearest is None else nearest, math.inf if farthest is None else farthest
    )


def check_ranges(radar: "Radar", maps: layout) -> None:
    searched = searched_ranges(radar, maps)
    if not maps.share.whole_cells and searched.search_begin >= min(searched.search_end, maps.cells):
        raise InputError(
            "[pulse_compression] min_range_m and max_range_m leave no cell to search; the cells "
            f"lie from {maps.range_m(0):.6g} to {maps.range_m(maps.cells - 1):.6g} m"
        )


def check_cpi_samples(product: str, samples: int) -> None:
    if samples > limits.CPI_SAMPLES:
        raise InputError(
            f"{product} is {samples} samples ({samples * 8 / 2**30:.1f} GiB for one CPI), but "
            f"must be at most {limits.CPI_SAMPLES}; lower one of them"
        )


def needs_carrier(carrier: float | None, user: str) -> None:
    if not carrier:
        raise InputError(f"[radar] carrier_frequency is missing, and {user} needs it; add it")
