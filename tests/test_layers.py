# SPDX-License-Identifier: GPL-3.0-or-later
"""Includes and imports point one way, and never from one C++ stage into another."""

import ast
import re

from harness import ROOT

# A folder may use those before it.
CPP = (
    *("core", "dsp", "tracking", "device", "transport", "detect", "pipeline"),
    *("io", "radio", "scene"),
)
PYTHON = (
    *("gpuradar_python", "support", "reports", "keys", "sensors", "stages", "description"),
    *("recordings", "radio", "pipeline", "network", "results", "displays", "companion"),
    *("cluster", "app", "tracking", "prediction", "benchmark", "soak"),
)


def subject(parts):
    return "/".join(parts[:2]) if parts[0] == "stages" else parts[0]


def may_include(user, used):
    if user == used or user.startswith("stages/"):
        return user == used or used in CPP[: CPP.index("pipeline") + 1]
    return used in CPP[: CPP.index(user)]


def test_no_stage_includes_another_and_no_shared_folder_includes_a_stage():
    lib = ROOT / "lib"
    includes = {
        (subject(path.relative_to(lib).parts), subject(name.split("/")), path.name)
        for path in lib.glob("*/**/*.*")
        for name in re.findall(r'#include "(.*)"', path.read_text())
    }
    assert len(includes) > 100
    assert not [each for each in includes if not may_include(*each[:2])]


def test_the_rule_refuses_what_it_is_for():
    assert may_include("stages/cfar", "detect") and may_include("stages/cfar", "stages/cfar")
    assert not may_include("stages/cfar", "stages/ddc")
    assert not may_include("transport", "stages/probe") and not may_include("core", "dsp")


def packages_imported(node):
    """By a module in a package. Imports that only annotations need don't count."""
    if isinstance(node, ast.ImportFrom) and node.level == 2:
        yield from [node.module.split(".")[0]] if node.module else (n.name for n in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from packages_imported(child)


def test_a_python_package_imports_only_those_before_it():
    imports = {
        (path.parent.name, used, path.name)
        for path in (ROOT / "python/gpuradar").glob("*/*.py")
        for used in packages_imported(ast.parse(path.read_text()))
    }
    assert len(imports) > 100
    assert not [each for each in imports if PYTHON.index(each[1]) > PYTHON.index(each[0])]
