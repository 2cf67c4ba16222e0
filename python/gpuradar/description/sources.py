# SPDX-License-Identifier: GPL-3.0-or-later
"""The sections that say where samples come from."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from ..keys.common import AZIMUTH
from ..keys.reader import Section, Tables, When, without
from ..keys.values import (
    STANDARD_INPUT,
    Choice,
    File,
    Flag,
    Name,
    Number,
    SampleFormat,
    Several,
    Whole,
    refusal,
)
from ..support import limits
from ..support.errors import InputError
from .scene import LEVEL, Clutter, Interferer, Jammer, Target

__all__ = ["STANDARD_INPUT", "Clutter", "Input", "Simulation", "Target"]

PATHS = Several(File(or_standard_input=True), limits.CHANNELS)
PARTS = Several(File(), 1 << 20)
AXES = ("frame", "channel", "pulse", "sample", "iq")
LANES = 4  # of a DCA1000
SYNCED = When("with sync_channel", lambda given: given.sync_channel is not None)


@dataclass(frozen=True, kw_only=True)
class Source(Section):
    """A description has one of these at most."""


@dataclass(frozen=True, kw_only=True)
class Input(Source):
    path: Annotated[tuple[Path, ...], PATHS] = ()  # may be left to the command line
    parts: Annotated[tuple[Path, ...], PARTS] = ()
    format: Annotated[str | None, SampleFormat()] = None
    bits: Annotated[int, Whole(12, 16)] = 16
    lanes: Annotated[tuple[int, ...], Several(Whole(0, LANES - 1), LANES)] = ()
    zero_filled: Annotated[bool | None, Flag()] = None
    variable: Annotated[tuple[str, ...], Several(Name(), 2 * limits.CHANNELS)] = ()
    axes: Annotated[tuple[str, ...], Several(Choice(*AXES), len(AXES))] = ()
    channels: Annotated[int | None, Whole(1, limits.CHANNELS)] = None
    interleave: Annotated[str, Choice("sample", "pulse")] = "sample"
    header_bytes: Annotated[int, Whole(0, limits.INDEX)] = 0
    gated: Annotated[bool, Flag()] = True
    swap_iq: Annotated[bool, Flag()] = False
    sync_channel: Annotated[int | None, Whole(0, limits.CHANNELS - 1)] = None
    sync_level: Annotated[str, Choice("high", "low"), SYNCED] = "high"
    start: Annotated[str | None, Choice("first_sample", "leakage"), without("sync_channel")] = None
    override_metadata: Annotated[bool, Flag()] = False
    start_cpi: Annotated[int, Whole(0, 1 << 40)] = 0
    cpis: Annotated[int | None, Whole(1, 1 << 40)] = None

    def __post_init__(self) -> None:
        # The chain gets a sync's sweeps as windows, and only a continuous stream begins anywhere.
        if self.sync_channel is not None or self.start == "leakage":
            object.__setattr__(self, "gated", self.sync_channel is not None)
        if self.recorded_lanes:
            object.__setattr__(
                self, "interleave", "pulse" if self.recorded_lanes == 2 else "sample"
            )

    @property
    def recorded_lanes(self) -> int:
        """Those of a DCA1000's format; 0 for any other."""
        return int(self.format[8]) if self.format and self.format.startswith("dca1000") else 0

    @property
    def is_capture(self) -> bool:
        """Whether a DCA1000 made it, in its own order or reordered."""
        return bool(self.recorded_lanes or self.zero_filled)

    @property
    def datatype(self) -> str | None:
        """The format of one sample, whatever the order of its words."""
        if self.format and self.recorded_lanes:
            return "ri16_le" if self.format.endswith("real") else "ci16_le"
        return self.format

    def check(self, name: str) -> None:
        self._check_capture(name)
        if self.path and self.parts:
            raise InputError(f"{name} has both path and parts; keep one")
        if self.axes and (len(set(self.axes)) < len(self.axes) or "sample" not in self.axes):
            raise refusal(
                f"{name} axes", list(self.axes), 'different names, with "sample" among them'
            )

    def _check_capture(self, name: str) -> None:
        if self.bits % 2:
            raise refusal(f"{name} bits", self.bits, "12, 14 or 16")
        if self.bits != 16 and self.datatype not in ("ci16_le", "ri16_le"):
            raise InputError(f"{name} bits applies only to a format of signed 16-bit words")
        if len(set(self.lanes)) < len(self.lanes):
            raise refusal(f"{name} lanes", list(self.lanes), "different lanes")
        if self.lanes and (self.interleave == "pulse" or not self.format):
            raise InputError(f"{name} lanes applies only to a format of four lanes; remove it")
        if self.is_capture and (not self.gated or self.sync_channel is not None):
            raise InputError(
                f"{name} is a DCA1000's capture, which holds only receive windows; remove gated, "
                "start and sync_channel"
            )


SAMPLE_TYPE = Choice("complex64", "float32", "int16", "complex_int16")
MOVING = When("with platform_speed_mps", lambda given: given.platform_speed_mps > 0)


@dataclass(frozen=True, kw_only=True)
class Simulation(Source):
    cpis: Annotated[int, Whole(0, 1 << 40)] = 16
    seed: Annotated[int, Whole(0, limits.INDEX)] = 1
    noise_db: Annotated[float, LEVEL] = -50.0
    sample_type: Annotated[str, SAMPLE_TYPE] = "complex64"
    receiver: Annotated[str | None, Choice("same", "monopulse", "array")] = None
    beamwidth_deg: Annotated[float | None, Number(1e-3, 360, "degrees")] = None
    moving_beam: Annotated[bool | None, Flag()] = None
    peak_power_w: Annotated[float, Number(1e-12, 1e12, "W")] = 1e3
    antenna_gain_db: Annotated[float, LEVEL] = 30.0
    noise_figure_db: Annotated[float, Number(0, 100, "dB")] = 3.0
    losses_db: Annotated[float, Number(0, 200, "dB")] = 0.0
    blanking: Annotated[bool, Flag()] = False
    platform_speed_mps: Annotated[float, Number(0, 1e6, "m/s")] = 0.0
    platform_heading_deg: Annotated[float | None, AZIMUTH, MOVING] = None
    targets: Annotated[tuple[Target, ...], Tables(Target)] = ()
    clutter: Annotated[tuple[Clutter, ...], Tables(Clutter)] = ()
    jammers: Annotated[tuple[Jammer, ...], Tables(Jammer)] = ()
    interferers: Annotated[tuple[Interferer, ...], Tables(Interferer)] = ()

    @property
    def is_real(self) -> bool:
        return not self.sample_type.startswith("complex")
