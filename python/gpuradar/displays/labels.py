# SPDX-License-Identifier: GPL-3.0-or-later
"""Words beside the marks of a plan view."""

from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray

from .screen import pg


def classes_of(records: NDArray[Any]) -> list[str]:
    """Each record's class; none if the reports have no classes."""
    return records["class"].tolist() if "class" in (records.dtype.names or ()) else []


class Labels:
    def __init__(
        self, widget: Any, colour: str, anchor: tuple[float, float], faint: bool = False
    ) -> None:
        """`faint` ones are small, and lie under the marks."""
        self._faint = faint
        self._widget, self._style = widget, {"color": colour, "anchor": anchor}
        self.items: list[Any] = []

    def show(self, words: Sequence[str], east: NDArray[Any], north: NDArray[Any]) -> None:
        """The words are drawn as plain text."""
        while len(self.items) < len(words):
            self.items.append(pg.TextItem(**self._style))
            if self._faint:
                font = self._widget.font()
                font.setPointSize(8)
                self.items[-1].setFont(font)
                self.items[-1].setZValue(-1)
            self._widget.addItem(self.items[-1], ignoreBounds=True)
        for index, item in enumerate(self.items):
            item.setVisible(index < len(words))
            if index < len(words):
                item.setText(words[index])
                item.setPos(east[index], north[index])
