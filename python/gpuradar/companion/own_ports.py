# SPDX-License-Identifier: GPL-3.0-or-later
"""The ports of the GRC blocks that run a user's own code or model, and the code that is typed."""

import linecache
from collections.abc import Callable
from typing import Any

from .. import gpuradar_python as blocks
from ..support.errors import InputError
from .sizer import Given, Port, Ports, Sizer, input_layout, rows


def function_in(code: str) -> Callable[..., Any]:
    """The function `stage` that an Array Stage's code defines."""
    name, names = f"<Array Stage {hash(code) & 0xFFFF:04x}>", dict[str, Any]()
    linecache.cache[name] = (len(code), None, code.splitlines(True), name)  # for tracebacks
    exec(compile(code, name, "exec"), names)
    if not callable(function := names.get("stage")):
        raise InputError("Code must define a function named stage, such as def stage(x)")
    return function


@Sizer
def array_stage(given: Given) -> Ports:
    if given.given_as == "code":
        try:
            compile(given.code, "Code", "exec")  # the editor doesn't run it
        except SyntaxError as error:
            raise InputError(f"Code isn't Python: {error}") from None
    taken = input_layout(given, "")
    return {"in": rows(taken), "out": rows(blocks.array_stage.shape(taken, **given.effects))}


@Sizer
def array_sink(given: Given) -> Ports:
    return {"in": rows(input_layout(given, ""))}


chip_sink = array_sink


@Sizer
def chip_cutter(given: Given) -> Ports:
    made = blocks.chip_cutter.shape(given.layouts, given.rows, given.cells)
    plots, *maps = map(rows, given.layouts)
    if len({each.dtype for each in maps}) > 1:
        raise InputError("GRC needs maps of one type; for others, use the Radar Receiver")
    together = Port(maps[0].dtype, maps[0].vlen, sum(each.count for each in maps))
    return {"in": plots, "maps": together, "out": rows(made)}


@Sizer
def plot_classifier(given: Given) -> Ports:
    plots = blocks.plot_classifier.shape(input_layout(given, ""), given.model, given.classes)
    return {"in": rows(plots), "out": rows(plots)}
