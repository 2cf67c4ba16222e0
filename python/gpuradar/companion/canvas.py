# SPDX-License-Identifier: GPL-3.0-or-later
"""Lays blocks out, and gives them as the text of a .grc file.

A block is one step further on than the last of those that feed it, and the blocks of one step are
stacked. The steps run in bands, to the right and to the left in turn, so that no wire runs back.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Outlet = tuple[str, int]  # a block's ID, and one of its outputs

STEPS_A_BAND = 4
# In GRC's pixels.
STEP_WIDTH, LEFT, TOP, HEADING_HEIGHT = 328, 136, 16, 184
LEAST_HEIGHT, PORT_HEIGHT, GAP = 120, 32, 24


@dataclass
class _Block:
    saved: dict[str, Any]  # as in the file, less its place
    step: int
    height: int


class Canvas:
    def __init__(self, name: str, title: str) -> None:
        self._options = {"id": name, "title": title, "generate_options": "qt_gui"}
        self._heading: list[dict[str, Any]] = []
        self._blocks: dict[str, _Block] = {}
        self._connections: list[list[str]] = []

    def add_variable(self, kind: str, name: str, /, **given: str) -> None:
        """Puts a block that has no ports in the top row."""
        states = _states(len(self._heading) + 1, TOP)
        self._heading.append({"name": name, "id": kind, "parameters": given, "states": states})

    def add(
        self, kind: str, name: str, inputs: Sequence[Outlet] = (), outputs: int = 0, /, **given: str
    ) -> list[Outlet]:
        """Places a block, and connects its inputs. Returns its outputs."""
        step = max((self._blocks[source].step + 1 for source, _ in inputs), default=0)
        height = max(LEAST_HEIGHT, max(len(inputs), outputs) * PORT_HEIGHT) + GAP
        self._blocks[name] = _Block({"name": name, "id": kind, "parameters": given}, step, height)
        for port, (source, outlet) in enumerate(inputs):
            self._connections.append([source, str(outlet), name, str(port)])
        return [(name, port) for port in range(outputs)]

    def carry(self, outlet: Outlet, label: str, beside: Outlet) -> Outlet:
        """Brings an output to the step of another, with no wire across the blocks between."""
        if self._blocks[outlet[0]].step == (step := self._blocks[beside[0]].step):
            return outlet
        self.add("virtual_sink", f"{label}_out", [outlet], stream_id=label)
        (carried,) = self.add("virtual_source", f"{label}_in", [], 1, stream_id=label)
        self._blocks[carried[0]].step = step
        return carried

    def text(self) -> str:
        import yaml  # it comes with GRC

        whole = {
            "options": {"parameters": self._options, "states": _states(0, TOP)},
            "blocks": self._heading + self._placed(),
            "connections": self._connections,
            "metadata": {"file_format": 1},
        }
        return str(yaml.safe_dump(whole, sort_keys=False, default_flow_style=None))

    def _placed(self) -> list[dict[str, Any]]:
        placed: list[dict[str, Any]] = []
        top = bottom = TOP + HEADING_HEIGHT
        for step in range(max(block.step for block in self._blocks.values()) + 1):
            band, along = divmod(step, STEPS_A_BAND)
            free = top = top if along else bottom
            column, rotation = (STEPS_A_BAND - 1 - along, 180) if band % 2 else (along, 0)
            for block in (each for each in self._blocks.values() if each.step == step):
                placed.append(block.saved | {"states": _states(column, free, rotation)})
                free += block.height
            bottom = max(bottom, free)
        return placed


def _states(column: int, top: int, rotation: int = 0) -> dict[str, Any]:
    at = [LEFT + column * STEP_WIDTH, top]
    return {"coordinate": at, "rotation": rotation, "state": "enabled"}
