# SPDX-License-Identifier: GPL-3.0-or-later
"""The whole description, and how it is loaded."""

import re
import sys
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, make_dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..keys.common import RATE
from ..keys.reader import Table, entries, keys_of, plain
from ..keys.values import Whole, refusal, spelling
from ..sensors import is_config
from ..stages.adaptive import with_stap_defaults
from ..stages.table import STAGES
from ..support import limits
from ..support.errors import InputError, reading
from .configured import with_config
from .modes import check_mode
from .names import check_names
from .sections import Antenna, Radar, Waveform
from .sources import PATHS, STANDARD_INPUT, Input, Simulation, Source
from .turns import check_carrier_is_by_cpi, plain_waveform, read_waveform, with_round
from .usrp import Usrp

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FORMAT_VERSION = 1


_OF_STAGES: dict[str, Any] = {stage.title: stage.section for stage in STAGES if stage.section}
_StageSections: Any = make_dataclass(
    "_StageSections", [(title, Any, None) for title in _OF_STAGES], frozen=True, kw_only=True
)


@dataclass(frozen=True, kw_only=True)
class Description(_StageSections):
    """A radar, section by section: these, and one for each stage, which is None if that is off."""

    radar: Radar
    input: Input | None = None
    simulation: Simulation | None = None
    usrp: Usrp | None = None
    waveform: Waveform
    antenna: Antenna | None = None
    # With a [radar] config, the [input] keys that stood beside it.
    own_input: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)

    @property
    def processing_rate(self) -> float:
        """The sample rate behind any DDC. It needs [radar] sample_rate to be known."""
        assert self.radar.sample_rate
        return self.radar.sample_rate / (self.ddc.decimation if self.ddc else 1)

    @property
    def transmitters(self) -> int:
        """Those that take turns."""
        return int(self.array.turns) if self.array else 1

    @property
    def has_cloud(self) -> bool:
        """Whether an [array]'s channels are searched as one. With [beamformer] they make beams."""
        return bool(self.array and not self.beamformer)

    def but(self, **sections: Any) -> "Description":
        return replace(self, **sections)

    def to_dict(self) -> dict[str, Any]:
        """Every key that applies, ready for JSON. `load_description` takes it back.

        A [radar] config is left out, as all that it supplied is there.
        """
        sections = {name: plain(getattr(self, name)) for name in SECTIONS}
        sections["waveform"] = plain_waveform(self.waveform)
        sections["radar"].pop("config", None)
        if self.radar.mode == "cw":
            del sections["waveform"]
        present = {name: table for name, table in sections.items() if table is not None}
        return {"format_version": FORMAT_VERSION, **present}

    def without_unnamed_input(self) -> "Description":
        """Less the [input] that a [radar] config supplied, if no recording was named for it."""
        is_unnamed = self.input and not (self.input.path or self.input.parts)
        return replace(self, input=None) if self.radar.config and is_unnamed else self

    def with_input(self, path: str | Path | Sequence[str | Path]) -> "Description":
        """The same radar, replaying `path` in place of whatever source it had.

        Several files are a channel each, unless they are a DCA1000's or replace [input] parts.
        """
        paths = PATHS.read(path, "[input] path", Path.cwd())
        sources: dict[str, Any] = dict.fromkeys(SOURCES)
        # What a radio records is a continuous stream.
        given = self.input or Input(gated=self.usrp is None)
        is_in_time = given.parts and paths != (STANDARD_INPUT,)
        if self.radar.config:  # what it supplies depends on the recording
            own = {"radar": {"config": self.radar.config}, "input": self.own_input}
            keys = with_config(own, Path(), paths[0])["input"]
            supplied = Table(Input).read(keys, "[input]", Path())
            given = replace(supplied, start_cpi=given.start_cpi, cpis=given.cpis)
        in_parts = is_in_time or (given.is_capture and len(paths) > 1)
        sources["input"] = replace(
            given, path=() if in_parts else paths, parts=paths if in_parts else ()
        )
        return replace(self, **sources)


_KINDS: list[Any] = [Radar, Input, Simulation, Usrp, Waveform, *_OF_STAGES.values(), Antenna]
SECTIONS: dict[str, Any] = {kind.title(): kind for kind in _KINDS}
SOURCES = [name for name, kind in SECTIONS.items() if issubclass(kind, Source)]
ALWAYS_ON = [name for name, kind in SECTIONS.items() if kind.always_on]


def load_description(source: str | PathLike[str] | Mapping[str, Any] | Description) -> Description:
    """Reads a TOML file, a sensor's configuration, or a dict shaped as the TOML file is, whose
    paths start from the current folder.

    No other file is opened, so the checks that need one, or the sample rate, are `Radar`'s.
    """
    if isinstance(source, Description):
        return source
    if not isinstance(source, str | PathLike):
        return _read_tables(source, Path.cwd())
    return read_description(Path(source))


def read_description(path: Path, samples: Path | None = None) -> Description:
    """`samples` is a recording that will replace the description's own source."""
    if is_config(path):
        return _read_tables({"radar": {"config": path}}, Path.cwd(), samples)
    with reading(path):
        return _read_tables(parse_toml(path), path.absolute().parent, samples)


def parse_toml(path: Path) -> dict[str, Any]:
    if path.stat().st_size > limits.TEXT_BYTES:
        raise InputError("is too large to be a radar description; give the TOML file")
    try:
        text = path.read_text(encoding="utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise InputError("isn't UTF-8 text; give the TOML file, saved as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"isn't valid TOML: {error}; {_toml_cure(text, str(error))}") from None


def _toml_cure(text: str, error: str) -> str:
    """Advice for a TOML syntax error. Pasted text may hold characters that only look like ASCII."""
    if place := re.search(r"line (\d+), column (\d+)", error):
        found = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not found.isascii():
            return f"that is a {unicodedata.name(found, ascii(found))}, so retype it in ASCII"
    return (
        "mend that line (text goes in straight quotes, a path with backslashes in single ones, "
        "numbers have no unit, and true and false are in lower case)"
    )


def take_version(tables: dict[str, Any], newest: int) -> None:
    """Removes a file's format_version, and refuses a later one than `newest`."""
    version = tables.pop("format_version", newest)
    if Whole(1, limits.COUNT).read(version, "format_version", Path()) > newest:
        raise refusal("format_version", version, f"{newest}; upgrade gr-gpuradar")


def _read_tables(document: object, folder: Path, samples: Path | None = None) -> Description:
    tables = entries(document, "the description")
    take_version(tables, FORMAT_VERSION)
    check_carrier_is_by_cpi(tables)
    check_names(tables, SECTIONS)
    _check_one_source(tables)
    sections: dict[str, Any] = {}
    if "config" in entries(tables.get("radar", {}), "[radar]"):
        sections["own_input"] = entries(tables.get("input", {}), "[input]")
        tables = with_config(tables, folder, samples)
    implied = [*ALWAYS_ON, *(["targets"] if "tracker" in tables else [])]
    tables = {name: {} for name in implied} | tables
    tables = with_round(with_stap_defaults(tables))
    radar = entries(tables["radar"], "[radar]")
    if spelling(radar.get("mode")) == "cw":
        if tables.pop("waveform"):
            raise InputError('[waveform] doesn\'t apply with [radar] mode = "cw"; remove it')
        tables["radar"] = {"samples_per_pulse": 1} | radar
        sections["waveform"] = Waveform(kind="rect")
    else:
        _check_prf(tables)
    sections |= {
        name: read_waveform(tables[name], folder)
        if kind is Waveform
        else Table(kind).read(tables[name], f"[{name}]", folder)
        for name, kind in SECTIONS.items()
        if name in tables
    }
    description = Description(**sections)
    check_mode(description)
    return description


def _check_one_source(tables: dict[str, Any]) -> None:
    sources = [f"[{name}]" for name in SOURCES if name in tables]
    if len(sources) > 1:
        raise InputError(f"{' and '.join(sources)} are each a source of samples; keep one")


def _check_prf(tables: dict[str, Any]) -> None:
    has_sync = "sync_channel" in entries(tables.get("input", {}), "[input]")
    given = entries(tables["radar"], "[radar]")
    if not has_sync and "prf" not in given and given.keys() <= keys_of(Radar).keys():
        raise InputError(f"[radar] prf is missing; add it as {RATE.wanted()}")
