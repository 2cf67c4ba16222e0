# SPDX-License-Identifier: GPL-3.0-or-later
"""Makes Ctrl-C safe in the script that GRC writes for a flowgraph with no window.

That script's signal handler calls wait() while main() is still in its own, and GNU Radio can crash
when two are under way at once.
"""

import threading
import weakref
from typing import Any

from gnuradio import gr


def stop_cleanly(graph: Any) -> None:
    """Has a top block's calls of wait() take turns. Anything else is left as it is."""
    if isinstance(graph, gr.top_block) and "wait" not in vars(graph):
        graph.wait = _WaitInTurn(graph)


class _WaitInTurn:
    def __init__(self, graph: gr.top_block) -> None:
        self._graph: Any = weakref.proxy(graph)
        self._turn = threading.Lock()

    def __call__(self) -> None:
        # A thread holds the turn, because a handler interrupts the caller, which can't then let go.
        done = threading.Event()
        threading.Thread(target=self._wait, args=(done,), daemon=True).start()
        while not self._ends_soon(done):
            pass

    def _ends_soon(self, done: threading.Event) -> bool:
        try:
            return done.wait(0.1)
        except KeyboardInterrupt:  # as in GNU Radio's own wait()
            if not self._graph.handle_sigint:
                raise
            self._graph.stop()
            return False

    def _wait(self, done: threading.Event) -> None:
        try:
            with self._turn:
                self._graph.__class__.wait(self._graph)  # which may be a subclass's own
        finally:
            done.set()
