# SPDX-License-Identifier: GPL-3.0-or-later
"""The names and arguments that the manual of 1.0.0 shows, as listed here, may not go or change.
Additions pass."""

import pytest
import surface
from gnuradio import gpuradar
from harness import ROOT

LISTS = {
    "python": surface.python,
    "displays": surface.displays,
    "grc": surface.grc,
    "flags": surface.flags,
    "description": surface.description,
    "calibration": surface.calibration,
    "results": surface.results,
    "radio": surface.radio,
}


def path_of(topic):
    return ROOT / "tests/promises" / f"{topic}.txt"


def promised(topic):
    lines = path_of(topic).read_text().replace("\n    ", " ").splitlines()
    parts = (line.partition(": ") for line in lines if not line.startswith("#"))
    return {name: items.split("; ") if items else [] for name, _, items in parts}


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
