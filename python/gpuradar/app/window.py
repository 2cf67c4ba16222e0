# SPDX-License-Identifier: GPL-3.0-or-later
"""--gui: a run's displays, in a window."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from typing import Any, TypeVar

from ..companion.drawing import has_plan_view, map_display, window_size
from ..pipeline.run import Run
from ..support.errors import InputError

SCREENS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
Result = TypeVar("Result")


def start_qt() -> Any:
    """The Qt application. Qt itself would abort where there is no screen."""
    if not any(map(os.environ.get, SCREENS)):
        raise InputError("--gui needs a screen, but DISPLAY isn't set; set it, or remove --gui")
    try:
        from PyQt5 import QtWidgets

        from .. import displays  # noqa: F401
    except ImportError as error:
        raise InputError(f"--gui needs PyQt5 and pyqtgraph, which didn't load: {error}") from None
    application: Any = QtWidgets.QApplication.instance() or QtWidgets.QApplication(["radar"])
    application.setQuitOnLastWindowClosed(False)
    return application


class Window:
    """Connects displays to a run that hasn't begun. `application` is from `start_qt`."""

    def __init__(self, application: Any, run: Run) -> None:
        from PyQt5 import QtWidgets

        from .. import displays

        self._application, self._run = application, run
        radar, chain = run.radar, run.chain
        maps, plots = chain.sample_maps, chain.plots
        view = getattr(displays, map_display(radar))
        the_map = view(maps.layout, plots.layout, **asdict(chain.lanes[0]))
        pictures: list[tuple[Any, list[Any]]] = [(the_map, [maps, plots])]
        if has_plan_view(radar):
            later: dict[str, Any] = {name: s.layout for name, s in chain.followed.items()}
            plan = displays.plan_view(plots.layout, radar.antenna, **later)
            pictures.append((plan, [plots, *chain.followed.values()]))
        status = displays.status_line(
            plots.layout, radar.start_cpi, blankers=lambda: chain.stages.get("blanker", [])
        )
        self.displays = [display for display, _ in pictures] + [status]
        for display, streams in [*pictures, (status, [plots])]:
            for port, stream in enumerate(streams):
                run.graph.connect(stream.ports[0], (display, port))

        self.widget = QtWidgets.QWidget()
        self.widget.setWindowTitle("Radar")
        self.widget.resize(*window_size(radar))
        grid = QtWidgets.QGridLayout(self.widget)
        for column, (display, _) in enumerate(pictures):
            grid.addWidget(display.widget, 0, column)
        grid.addWidget(status.widget, 1, 0, 1, len(pictures))

    def during(self, work: Callable[[], Result]) -> Result:
        """Shows the window while a thread does `work`. Closing it interrupts the run."""
        self.widget.show()
        with ThreadPoolExecutor(1) as pool:
            result = pool.submit(work)
            try:
                self._draw_until(result.done)
            finally:
                if not result.done():
                    self._run.interrupt()
            return result.result()

    def linger(self) -> None:
        """Keeps the last picture until the window is closed, or a signal comes."""
        if self.widget.isVisible() and not self._run.interrupted:
            print("The run has ended. Close the window to leave", flush=True)
            self._draw_until(lambda: self._run.interrupted)

    def _draw_until(self, is_over: Callable[[], bool]) -> None:
        from PyQt5 import QtCore

        def look() -> None:  # Python's signal handlers run here too
            if self._run.interrupted and (dialog := self._application.activeModalWidget()):
                dialog.reject()
            loop.quit()

        loop, timer = QtCore.QEventLoop(), QtCore.QTimer()
        timer.timeout.connect(look)
        timer.start(50)
        while self.widget.isVisible() and not is_over():
            loop.exec_()
        timer.stop()
