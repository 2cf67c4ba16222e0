# SPDX-License-Identifier: GPL-3.0-or-later
"""The full chain, and the things that a soak does to it while it runs."""

import random
import time
from collections import Counter
from collections.abc import Sequence

import numpy as np
from gnuradio import gr

from .. import gpuradar_python as blocks
from ..pipeline.chain import Chain
from ..pipeline.lanes import Lane
from ..pipeline.memory import MEBIBYTE, resident_bytes
from ..pipeline.radar import Radar
from ..pipeline.stream import ON_HOST
from . import scene
from .ledger import Ledger, expect
from .source import OverflowingSource

MOST_SLOTS = 256  # of a ring
SETTINGS = ("waveform", "pfa", "clutter_map")
# What the allocators and the settings that are still booked may add, in bytes.
ALLOWED_GROWTH = {"host": 16 * MEBIBYTE, "GPU": MEBIBYTE}


class Trial:
    """Call `begin`, then `collect`, `change_setting` and `restart` in any order, then `end`."""

    def __init__(self, lanes: Sequence[Lane], split: str, seed: int) -> None:
        self.graph = gr.top_block("soak")
        self.source = OverflowingSource(seed)
        self.chain = Chain(self.graph, Radar(scene.DESCRIPTION, "int16"), self.source, lanes, split)
        self.sink = blocks.plot_sink(self.chain.plots.layout, keep=-1, **ON_HOST)
        self.chain.plots.into(self.graph, block=self.sink)
        self.ledger = Ledger(self.source.spoilt)
        self.restarts: Counter[str] = Counter()
        self.changes = 0
        self._memory: dict[str, list[int]] = {"host": [], "GPU": []}
        self._random = random.Random(seed)
        self._chirp = 0
        self._booked = 0  # the CPI of the last change to CFAR, which a new chirp changes too

    def begin(self) -> None:
        """Runs until the clutter map has settled and memory has reached its working size.

        By then every slot of the rings has been touched, and each block holds the engine of an
        earlier setting beside its present one, as it will from there on.
        """
        self.source.release()
        self.graph.start()
        for kind in (None, *SETTINGS):
            if kind:
                self.change_setting(kind)
            goal = self.ledger.checked + MOST_SLOTS * len(self.chain.lanes)
            while self.ledger.checked < goal:
                time.sleep(0.01)
                self.collect()

    def collect(self) -> None:
        faults = blocks.take_faults()
        expect(not faults, "; ".join(faults))
        self.ledger.check(self.sink.take())

    def change_setting(self, kind: str | None = None) -> None:
        self.changes += 1
        kind = kind or self._random.choice(SETTINGS)
        if kind == "waveform":
            self._switch_chirp()
        elif kind == "pfa":
            self._booked = self.chain.set_pfa(10 ** self._random.uniform(-12, -9))
        else:
            self.chain.stages["clutter_map"][0].set_pfa(10 ** self._random.uniform(-13, -11))

    def _switch_chirp(self) -> None:
        # A filter that changed a CPI early or late would lose that CPI's targets.
        self._chirp ^= 1
        booked_ahead = max(self._booked - self.source.cpis, 0)
        at_cpi = self.source.hold(booked_ahead + self._random.randint(1, 200))
        self.chain.set_waveform(
            blocks.waveform.lfm(scene.DURATION, scene.BANDWIDTHS[self._chirp]), at_cpi
        )
        self.source.switch_chirp(at_cpi)
        self._booked = at_cpi
        self.source.release()

    def restart(self) -> None:
        kind = self._random.choice(["finish", "stop", "lock"])
        self.restarts[kind] += 1
        if kind == "finish":
            self._drain()
        elif kind == "stop":
            self.graph.stop()
            self.graph.wait()
        else:
            self.graph.lock()
        # Memory is read while new rings are still empty, so that readings can be compared.
        self.source.hold()
        if kind == "lock":
            self.graph.unlock()
        else:
            self.graph.start()
            self._memory["host"].append(resident_bytes())
            self._memory["GPU"].append(blocks.gpu_memory_held())
        if kind != "finish":
            self.ledger.excuse_until(self.source.first_cpi)
        self.source.release()

    def _drain(self) -> None:
        self.source.finish()
        self.graph.wait()
        self.collect()
        cpis = self.source.cpis
        expect(self.ledger.next_cpi == cpis, f"the stream ended without CPI {cpis - 1}")
        counted = self.sink.totals().cpis + self.chain.cpis_dropped
        expect(counted == cpis, f"{counted} CPIs of {cpis} arrived or were counted as dropped")

    def end(self) -> dict[str, tuple[float, float]]:
        """Returns each memory's MiB in the second quarter of the restarts, and in the last."""
        self._drain()
        levels = {}
        for name, readings in self._memory.items():
            if len(readings) >= 4:
                _, early, _, late = (float(np.median(q)) for q in np.array_split(readings, 4))
                levels[name] = (float(early) / MEBIBYTE, float(late) / MEBIBYTE)
                expect(
                    late - early <= ALLOWED_GROWTH[name],
                    f"{name} memory grew from {early / MEBIBYTE:.1f} to {late / MEBIBYTE:.1f} MiB",
                )
        return levels
