# SPDX-License-Identifier: GPL-3.0-or-later
"""Nothing that is listed in tests/promises/ may go or change. Additions pass.

To promise what has been added: ./run exec python3 tests/promises/test_promises.py
"""

import ast
import re
import sys
import textwrap

import headers
import pytest
import surface
from gnuradio import gpuradar
from harness import ROOT

LISTS = {
    "python": surface.python,
    "displays": surface.displays,
    "cpp": headers.declarations,
    "grc": surface.grc,
    "flags": surface.flags,
    "description": surface.description,
    "calibration": surface.calibration,
    "results": surface.results,
    "radio": surface.radio,
}
HEADING = "# name: item; item. Add to it with ./run exec python3 tests/promises/test_promises.py\n"


def path_of(topic):
    return ROOT / "tests/promises" / f"{topic}.txt"


def promised(topic):
    lines = path_of(topic).read_text().replace("\n    ", " ").splitlines()
    parts = (line.partition(": ") for line in lines if not line.startswith("#"))
    return {name: items.split("; ") if items else [] for name, _, items in parts}


def write(topic, names):
    lines = (f"{name}: {'; '.join(items)}" if items else name for name, items in names.items())
    wrap = textwrap.TextWrapper(
        100, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
    path_of(topic).write_text(HEADING + "".join(wrap.fill(line) + "\n" for line in lines))


def _changes(name, before, now):
    is_call = "()" in name
    if is_call or name.endswith("in order"):
        for place, item in enumerate(before):
            if now[place : place + 1] != [item]:
                return [f"item {place} was {item}, and is {[*now, 'gone'][min(place, len(now))]}"]
    lost = [f"{item} has gone or changed" for item in before if item not in now]
    if is_call or name.endswith("keywords"):
        new = (item for item in now if item not in before)
        lost += [f"{item} is new, and has no default" for item in new if "=" not in item]
    return lost


def broken(promises, today):
    faults = [f"{name} has gone" for name in promises if name not in today]
    for name in filter(today.__contains__, promises):
        faults += [f"{name}: {each}" for each in _changes(name, promises[name], today[name])]
    return faults


@pytest.mark.parametrize("topic", LISTS)
def test_every_promise_is_kept(topic):
    promises = promised(topic)
    assert promises
    faults = broken(promises, LISTS[topic]())
    assert not faults, "\n".join([f"This breaks tests/promises/{topic}.txt:", *faults])


@pytest.mark.parametrize(
    ("change", "faults"),
    [
        ({"g()": []}, []),
        ({"f()": ["a", "b=1", "c=2"]}, []),
        ({"keys": ["z", "y", "x"]}, []),
        ({"f()": None}, ["f() has gone"]),
        ({"f()": ["a"]}, ["f(): item 1 was b=1, and is gone"]),
        ({"f()": ["a", "b=2"]}, ["f(): item 1 was b=1, and is b=2"]),
        ({"f()": ["a", "c=0", "b=1"]}, ["f(): item 1 was b=1, and is c=0"]),
        ({"f()": ["a", "b=1", "c"]}, ["f(): c is new, and has no default"]),
        ({"keys": ["x"]}, ["keys: y has gone or changed"]),
    ],
)
def test_additions_pass_and_each_other_change_is_named(change, faults):
    promises = {"f()": ["a", "b=1"], "keys": ["x", "y"]}
    today = {name: items for name, items in (promises | change).items() if items is not None}
    assert broken(promises, today) == faults


def test_a_star_import_brings_no_modules():
    assert {"cfar", "process"} <= set(gpuradar.__all__)
    assert not {"os", "sys", "atexit", "chain", "gpuradar_python"} & set(gpuradar.__all__)


def _default(argument):
    """Of an argument in either language, as a value that compares with the other's."""
    text = argument.partition("=")[2].strip()
    if text in ("{}", "[]", "None", "nullptr", "antenna()"):
        return "empty"
    words = {"": "'required'", "true": "True", "false": "False", "next_cpi": "-1"}
    return ast.literal_eval(words.get(text, text))


def _cpp_calls():
    """Each function's arguments but the placement, under the name that Python has for it."""
    calls = {}
    for declared, arguments in headers.declarations().items():
        if call := re.search(r"([\w:]+)\(\)", declared):
            name = call[1].removesuffix("::make").replace("::", ".")
            for sink in ("detection_sink", "plot_sink"):
                kept = [each for each in arguments if "placement&" not in each]
                calls[name.replace("report_sink", sink) + "()"] = kept
    calls["repeat_source()"].remove("size_t bytes")  # an array knows its size
    return calls


def test_pythons_defaults_are_those_of_the_headers():
    python, cpp = surface.python(), _cpp_calls()
    where = headers.declarations()["placement.h, placement::* in order"]
    cpp["measure_copy_rates()"] += where[:2]
    blocks = [name for name in gpuradar.__all__ if f"{name} keywords" in python]
    blocks = [name for name in blocks if "gpuradar_python" in getattr(gpuradar, name).__module__]
    assert "cfar" in blocks
    assert {f"{name}()" for name in blocks} <= cpp.keys()
    cpp |= {f"{name} keywords": where for name in blocks}
    shared = python.keys() & cpp.keys()
    ours, theirs = ({name: [*map(_default, of[name])] for name in shared} for of in (python, cpp))
    assert ours == theirs


def add_new_names():
    for topic, survey in LISTS.items():
        today = survey()
        if faults := broken(promised(topic) if path_of(topic).exists() else {}, today):
            sys.exit("\n".join([f"{topic}.txt is unchanged, because this breaks it:", *faults]))
        write(topic, today)


if __name__ == "__main__":
    add_new_names()
