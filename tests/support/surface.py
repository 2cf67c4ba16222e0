# SPDX-License-Identifier: GPL-3.0-or-later
"""What users can rely on today. Each function gives names, and the items that belong to each."""

import argparse
import ast
import dataclasses
import inspect
import json
import re
import runpy
import sys
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import mock_radar
import numpy as np
import pytest
from gnuradio import gpuradar, gr
from gnuradio.gpuradar import recordings, reports
from gnuradio.gpuradar.description.radar import SECTIONS
from gnuradio.gpuradar.keys.reader import Tables, keys_of
from gnuradio.gpuradar.keys.values import Choice
from gnuradio.gpuradar.pipeline.setters import Setters
from gnuradio.gpuradar.radio.calibration import Calibration
from harness import ROOT
from small_recording import RADAR, run_program

SAMPLES = ROOT / "tests/samples/v1"
# Python can't tell which of an object's attributes are meant for users.
ATTRIBUTES = {
    "Radar": ("pulses", "waveform", "antenna"),
    "Chain": ("detections", "plots"),
}
NOT_FOR_USERS = {"from_bytes", "work", "refresh"}


def _bound_arguments(function):
    """pybind11 gives a signature only as the first line of the docstring."""
    line = re.sub(r"<[\w.]*?(\w+) object at \w+>", r"\1()", function.__doc__.splitlines()[0])
    given = ast.parse(f"def {line}: pass").body[0].args
    defaults = [None] * (len(given.args) - len(given.defaults)) + given.defaults
    return [
        [a.arg + (f"={ast.unparse(d)}" if d else "") for a, d in zip(*group, strict=True)]
        for group in ((given.args, defaults), (given.kwonlyargs, given.kw_defaults))
    ]


def _arguments(function):
    """Those that may be given by position, and the others."""
    if not inspect.isfunction(function):
        return _bound_arguments(function)
    groups = [], []
    for each in inspect.signature(function).parameters.values():
        groups[each.kind >= each.KEYWORD_ONLY].append(str(each.replace(annotation=each.empty)))
    return groups


def _call(name, function):
    ordered, keywords = _arguments(function)
    found = {f"{name}()": [each for each in ordered if each != "self"]}
    return found | ({f"{name} keywords": keywords} if keywords else {})


def _members(name, kind):
    found, attributes = {}, list(getattr(kind, "__dataclass_fields__", ()))
    inherited = vars(Setters) if issubclass(kind, Setters) else {}
    for member, value in {**inherited, **vars(kind)}.items():
        if member == "__init__" and "wrapper" not in type(value).__name__:
            found |= _call(name, kind.__init__)
        elif member.startswith("_") or member in NOT_FOR_USERS:
            continue
        elif isinstance(value, property | cached_property):
            attributes.append(member)
        elif callable(getattr(kind, member)):
            found |= _call(f"{name}.{member}", getattr(kind, member))
    return {name: attributes} | found


def _names(module):
    found = {}
    for name in module.__all__:
        value = getattr(module, name)
        if isinstance(value, type):
            found |= _members(name, value)
        else:
            found |= _call(name, value) if callable(value) else {name: [repr(value)]}
    return found


def python():
    found = _names(gpuradar) | _call("recordings.open_recording", recordings.open_recording)
    radar = gpuradar.Radar(RADAR | {"simulation": {}})
    chain = gpuradar.Chain(gr.top_block(), radar, radar.source(), [gpuradar.Lane("cpu")])
    for made in (radar, chain):
        name = type(made).__name__
        found[name] += [each for each in ATTRIBUTES[name] if hasattr(made, each)]
    found["Radar.layouts"] = list(radar.layouts)
    for name, value in vars(reports).items():
        if isinstance(value, np.dtype):
            fields = [f"{field} {value[field].base}" for field in value.names]
            found[f"reports.{name} in order"] = fields
        elif name.isupper():
            found[f"reports.{name}"] = [repr(value)]
    return found


def displays():
    pytest.importorskip("PyQt5.QtWidgets")
    pytest.importorskip("pyqtgraph")
    from gnuradio.gpuradar import displays

    return _names(displays)


def grc():
    yaml = pytest.importorskip("yaml")
    found = {}
    for path in sorted((ROOT / "grc").glob("*.block.yml")):
        block = yaml.load(path.read_text(), yaml.BaseLoader)
        name, parameters = block["id"], block["parameters"]
        found[name] = [f"{each['id']}={each.get('default', '')}" for each in parameters]
        found |= {f"{name} {p['id']}": p["options"] for p in parameters if p["dtype"] == "enum"}
    return found


class _Parsing(BaseException):
    pass


@cache
def parser_of(program):
    """Runs a program in apps/ as far as its flags."""

    def stop(parser, *_):
        raise _Parsing(parser)

    with patch.object(argparse.ArgumentParser, "parse_args", stop):
        try:
            runpy.run_path(str(ROOT / "apps" / program), run_name="__main__")
        except _Parsing as stopped:
            return stopped.args[0]
        except ModuleNotFoundError as error:
            pytest.skip(f"{program} needs {error.name}")
    raise AssertionError(f"{program} read no flags")


PROGRAMS = sorted(path.name for path in (ROOT / "apps").glob("*.py"))


def flags():
    found = {}
    for program in PROGRAMS:
        for action in parser_of(program)._actions:
            name = f"{program} {(action.option_strings or [action.dest])[-1]}"
            takes = {0: "no value", None: "a value", "?": "optional", "*": "any number"}
            found[name] = [takes[action.nargs], *(f"may be {c}" for c in action.choices or ())]
            if isinstance(action, argparse._AppendAction):
                found[name].append("repeats")
            if action.nargs is None and action.default not in (None, sys.executable):
                found[name].append(f"default {action.default}")
    return found


def _keys(section, kind):
    found = {}
    for word, key in keys_of(kind).items():
        name = f"{section} {word}"
        found[name] = [] if key.default is dataclasses.MISSING else [f"default {key.default!r}"]
        if isinstance(key.value, Choice):
            found[name] += [f"may be {choice}" for choice in key.value.choices]
        if isinstance(key.value, Tables):
            found |= _keys(f"[[{section[1:-1]}.{word}]]", key.value.kind)
    return found


def description():
    found = {}
    for name, kind in SECTIONS.items():
        found |= _keys(f"[{name}]", kind)
    return found


def calibration():
    return _keys("calibration", Calibration)


def results():
    with TemporaryDirectory() as folder:
        options = ("--cpis", 1, "--save-maps", "--json-lines", "--asterix")
        done = run_program(SAMPLES / "simulation.toml", *options, out=Path(folder))
        assert done.status == 0
        files = sorted(done.folder.iterdir())
        found = {"files": [file.name for file in files], "summary.json": list(done.summary)}
        for file in files:
            if file.suffix == ".csv":
                found[f"{file.name} in order"] = file.read_text().splitlines()[0].split(",")
            elif file.suffix == ".jsonl":
                found[file.name] = list(json.loads(file.read_text().splitlines()[0]))
            elif file.suffix == ".npy":
                found[file.name] = [str(np.load(file).dtype), f"{np.load(file).ndim} axes"]
    return found


def radio():
    with TemporaryDirectory() as folder:
        _, summary = mock_radar.process(mock_radar.describe(Path(folder), usrp={"cpis": 1}))
    return {"summary.json radio": list(summary["radio"])}
