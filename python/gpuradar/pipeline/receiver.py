# SPDX-License-Identifier: GPL-3.0-or-later
"""The whole chain as one block."""

from typing import Any

from gnuradio import gr

from .chain import Chain
from .extras import PROFILES
from .lanes import Devices, choose_lanes
from .radar import Radar
from .setters import Setters


class _Ports:
    """Records a chain's connections, to be made later: a hier block needs its ports' sizes before
    anything can be connected in it, and only the finished chain knows them."""

    def __init__(self) -> None:
        self.edges: list[tuple[tuple[Any, int], tuple[Any, int]]] = []

    def connect(self, source: tuple[Any, int], reader: tuple[Any, int]) -> None:
        self.edges.append((source, reader))


class receiver(gr.hier_block2, Setters):
    """A radar's stages from samples to plots, on a lane for each of `devices`.

    The inputs are the framer's. The outputs are plots, detections, then with `maps` a map for each
    channel, and then with `thresholds` the CFAR's threshold for each searched channel. With
    `profiles`, channel 0's range profiles come last. Any may be left open.
    `max_length` and the setters are as Chain's. For targets and tracks, connect the
    plots to the radar's `target_former`.
    """

    def __init__(
        self,
        radar: Radar,
        backend: str = "auto",
        devices: Devices = None,
        split: str = "cpi",
        maps: bool = False,
        thresholds: bool = False,
        max_length: int = 0,
        profiles: bool = False,
    ) -> None:
        wiring, lanes = _Ports(), choose_lanes(backend, devices)
        chain = Chain(wiring, radar.up_to_plots(), wiring, lanes, split, max_length, thresholds)
        streams = [chain.plots, chain.detections, chain.maps if maps else None, chain.thresholds]
        outputs = [port for stream in streams if stream for port in stream.ports]
        outputs += chain.samples_of(PROFILES, 0).ports[:1] if profiles else []
        sizes = [block.output_signature().sizeof_stream_item(port) for block, port in outputs]
        signature = gr.io_signature.makev(len(sizes), len(sizes), sizes)
        super().__init__("receiver", chain.framers[0].input_signature(), signature)

        self.chain = chain
        for (source, port), reader in wiring.edges:
            self.connect((self if source is wiring else source, port), reader)
        for index, (output, size) in enumerate(zip(outputs, sizes, strict=True)):
            self.connect(output, (self, index))
            self.connect(output, _null_sink(size))

    def _change(self, setter: str, value: Any, at_cpi: int) -> int:
        return self.chain._change(setter, value, at_cpi)


def _null_sink(size: int) -> gr.basic_block:
    from gnuradio.blocks import null_sink  # slow to import, and only this block needs it

    return null_sink(size)
