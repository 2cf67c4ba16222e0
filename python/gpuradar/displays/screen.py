# SPDX-License-Identifier: GPL-3.0-or-later
"""The plot that every display draws on, with its read-out and its buttons to pause and save."""

import html
import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PyQt5 import QtCore, QtWidgets

# isort: split
import pyqtgraph as pg  # after PyQt5, so that it takes the Qt that GNU Radio uses

from ..support.files import write_whole

NEAR_PIXELS = 10  # how close the pointer must come to a mark
BUTTON_STYLE = """
QToolButton { color: #d0d0d0; background: #282828; border: none; padding: 1px 4px; font-size: 11px }
QToolButton:checked { color: black; background: #ffc020 }
"""
READOUT_STYLE = "color: white; background: #202830; border: 1px solid #607080; padding: 3px"


def round_step(most: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that is at most `most`."""
    decade = 10.0 ** math.floor(math.log10(most))
    return decade * max(s for s in (1, 2, 5) if s == 1 or s * decade <= most)


def level_at(image: pg.ImageItem, x: float, y: float) -> float | None:
    """An image's value at a place on the axes; None if it doesn't reach there."""
    if image.image is None:
        return None
    levels = image.image.T if image.axisOrder == "row-major" else image.image
    pixel = image.mapFromParent(QtCore.QPointF(x, y))
    is_inside = 0 <= pixel.x() < levels.shape[0] and 0 <= pixel.y() < levels.shape[1]
    return float(levels[int(pixel.x()), int(pixel.y())]) if is_inside else None


class _Axis(pg.AxisItem):
    """An axis with closer ticks than pyqtgraph's, which can leave it with a single number."""

    def tickSpacing(self, low: float, high: float, pixels: float) -> list[tuple[float, float]]:
        if not (high > low and pixels > 0):
            return []
        widest_gap = 140 if self.orientation == "bottom" else 70
        return [(round_step((high - low) * widest_gap / pixels), 0)]


class Screen(pg.PlotWidget):
    """`describe` gives the read-out's words for the place (x, y), on the axes, of the pointer."""

    def __init__(self, title: str, bottom: str, left: str) -> None:
        axes = {side: _Axis(side) for side in ("bottom", "left")}
        super().__init__(axisItems=axes, labels={"bottom": bottom, "left": left})
        self.setMinimumSize(320, 220)
        self.getPlotItem().setContentsMargins(4, 15, 12, 8)
        for axis in axes.values():
            axis.enableAutoSIPrefix(False)
            axis.setTextPen("#d0d0d0")
        self.set_title(title)

        self.describe: Callable[[float, float], str] = lambda x, y: (
            f"{bottom}: {x:.4g}\n{left}: {y:.4g}"
        )
        self._pointer: QtCore.QPointF | None = None
        self.readout = QtWidgets.QLabel(self.viewport())
        self.readout.setTextFormat(QtCore.Qt.TextFormat.PlainText)
        self.readout.setAttribute(QtCore.Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.readout.setStyleSheet(READOUT_STYLE)
        self.readout.hide()
        self.scene().sigMouseMoved.connect(self._point_at)

        # Outside the viewport, so that they aren't in a saved picture.
        self.pause_button = self._button("Pause", 0)
        self.pause_button.setCheckable(True)
        self.save_button = self._button("Save", self.pause_button.width() + 2)
        self.save_button.clicked.connect(self._ask_and_save)

    def add_power_image(self) -> tuple[pg.ImageItem, pg.ColorBarItem]:
        """An image of [x, y] in dB with its colour bar. The read-out gains its value."""
        image, of_place = pg.ImageItem(axisOrder="col-major"), self.describe
        self.addItem(image)
        self.getViewBox().setDefaultPadding(0)
        bar = pg.ColorBarItem(colorMap="viridis", interactive=False, width=12, label="Power (dB)")
        bar.setImageItem(image, insert_in=self.getPlotItem())

        def describe(x: float, y: float) -> str:
            level = level_at(image, x, y)
            return of_place(x, y) + ("" if level is None else f"\nPower {level:.1f} dB")

        self.describe = describe
        return image, bar

    def _button(self, text: str, left: int) -> QtWidgets.QToolButton:
        button = QtWidgets.QToolButton(self)
        button.setText(text)
        button.setStyleSheet(BUTTON_STYLE)
        button.adjustSize()
        button.move(left + 2, 2)
        return button

    def set_title(self, title: str) -> None:
        """The title is drawn as plain text."""
        self.getPlotItem().setTitle(html.escape(title, quote=False))

    def is_paused(self) -> bool:
        return bool(self.pause_button.isChecked())

    def save_picture(self, path: str | os.PathLike[str]) -> None:
        """Writes what is shown as a PNG file."""
        _write_png(self.viewport().grab(), Path(path))

    def _ask_and_save(self) -> None:
        picture = self.viewport().grab()  # of the moment of the click
        dialog = QtWidgets.QFileDialog(self, "Save the picture", "", "PNG pictures (*.png)")
        dialog.setAcceptMode(QtWidgets.QFileDialog.AcceptSave)
        dialog.setDefaultSuffix("png")
        while dialog.exec():
            try:
                _write_png(picture, Path(dialog.selectedFiles()[0]))
                break
            except (OSError, ValueError) as error:
                box = QtWidgets.QMessageBox(QtWidgets.QMessageBox.Warning, "Not saved", "")
                box.setTextFormat(QtCore.Qt.TextFormat.PlainText)
                box.setText(str(error))
                box.exec()
        dialog.deleteLater()

    def nearest(self, marks: pg.ScatterPlotItem, x: float, y: float) -> int | None:
        """The index of the mark that a pointer at (x, y) is on, if any."""
        (xs, ys), (width, height) = marks.getData(), self.getViewBox().viewPixelSize()
        pixels = np.nan_to_num(np.hypot((xs - x) / width, (ys - y) / height), nan=np.inf)
        return int(pixels.argmin()) if pixels.min(initial=np.inf) <= NEAR_PIXELS else None

    def _point_at(self, place: QtCore.QPointF | None) -> None:
        self._pointer = place
        self.update_readout()

    def leaveEvent(self, event: QtCore.QEvent) -> None:
        self._point_at(None)
        super().leaveEvent(event)

    def update_readout(self) -> None:
        view = self.getViewBox()
        if self._pointer is None or not view.sceneBoundingRect().contains(self._pointer):
            self.readout.hide()
            return
        place, pixel = view.mapSceneToView(self._pointer), self.mapFromScene(self._pointer)
        self.readout.setText(self.describe(place.x(), place.y()))
        self.readout.adjustSize()
        self.readout.move(
            _beside(pixel.x(), self.readout.width(), self.width()),
            _beside(pixel.y(), self.readout.height(), self.height()),
        )
        self.readout.show()


def _beside(pointer: int, size: int, room: int) -> int:
    """Where a box starts so that it is just past the pointer, or before it if there is no room."""
    gap = 14
    return pointer + gap if pointer + gap + size <= room else max(pointer - gap - size, 0)


def _write_png(picture: Any, path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise ValueError(f"{path}: a picture is saved as PNG, so its name must end in .png")
    png = QtCore.QBuffer()
    picture.save(png, "PNG")
    write_whole(path, png.data().data())
