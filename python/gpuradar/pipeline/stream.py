# SPDX-License-Identifier: GPL-3.0-or-later
"""A block's output, and how it is connected."""

from dataclasses import dataclass
from typing import Any

from gnuradio import gr

from ..gpuradar_python import layout

ON_HOST: dict[str, Any] = {"backend": "cpu"}  # for the blocks that only see reports


@dataclass(frozen=True)
class Stream:
    """A block's output ports from `first_port` on, and what they carry."""

    block: Any
    layout: layout
    first_port: int = 0

    @property
    def ports(self) -> list[tuple[Any, int]]:
        return [(self.block, self.first_port + port) for port in range(self.layout.ports)]

    def into(self, graph: gr.hier_block2, *others: "Stream", block: Any) -> "Stream":
        """Connects these ports, and then the others', to a block. Returns the block's output."""
        for index, port in enumerate(p for stream in (self, *others) for p in stream.ports):
            graph.connect(port, (block, index))
        return Stream(block, block.output_layout())
