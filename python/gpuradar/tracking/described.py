# SPDX-License-Identifier: GPL-3.0-or-later
"""What the tracker alone reads of a description. It opens no recording and plans no stage."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..description.configured import with_config
from ..description.names import check_names
from ..description.radar import FORMAT_VERSION, SECTIONS, parse_toml, take_version
from ..description.sections import Antenna
from ..description.tracking import Watch, watch_of
from ..keys.reader import Table, entries
from ..sensors import is_config
from ..stages.tracker import Tracker
from ..support.errors import reading


@dataclass(frozen=True)
class Described:
    tracker: Tracker
    antenna: Antenna
    watch: Watch


def load(path: Path) -> Described:
    with reading(path):
        given = {"radar": {"config": path.absolute()}} if is_config(path) else parse_toml(path)
        tables = entries(given, "the description")
        take_version(tables, FORMAT_VERSION)
        # The other sections' keys are for the programs that use them to check.
        own: dict[str, Any] = {"antenna": Antenna, "tracker": Tracker}
        check_names(
            {n: {} if n in SECTIONS.keys() - own else t for n, t in tables.items()}, SECTIONS
        )
        if "config" in entries(tables.get("radar", {}), "[radar]"):
            tables = with_config(tables, path.absolute().parent, None)
        antenna, tracker = (
            Table(kind).read(tables.get(name, {}), f"[{name}]", path.parent)
            for name, kind in own.items()
        )
        return Described(tracker, antenna, watch_of(tables, antenna))
