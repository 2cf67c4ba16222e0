#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs clang-tidy on every C++ file that a build compiles. Usage: tidy.py BUILD

Nearly all of clang-tidy's time goes on the headers of GNU Radio, Boost, Eigen and pybind11. So the
files of a folder are checked as one unit, which reads those headers once.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CONFIG = Path(__file__).resolve().parents[1] / ".clang-tidy"


def units(build: Path) -> dict[tuple[Path, tuple[str, ...]], list[Path]]:
    """The files that share a folder and their compiler flags."""
    grouped = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source, words = Path(entry["file"]), shlex.split(entry["command"])
        # The build's own units are .cxx files that only include others.
        joined = re.findall('"(.*)"', source.read_text()) if source.suffix == ".cxx" else [source]
        for each in map(Path, joined):
            if each.suffix == ".cc":
                grouped[each.parent, tuple(words[1 : words.index("-o")])].append(each)
    return grouped


def findings(sources: list[Path], flags: tuple[str, ...]) -> str:
    with tempfile.NamedTemporaryFile("w", suffix=".cc") as unit:
        unit.writelines(f'#include "{source}"\n' for source in sources)
        unit.flush()
        command = ["clang-tidy", "--quiet", f"--config-file={CONFIG}", unit.name, "--", *flags]
        done = subprocess.run(command, capture_output=True, text=True)
    if "[clang-diagnostic-error]" in done.stdout and len(sources) > 1:
        # Two files may each have a private name that the other has too.
        half = len(sources) // 2
        print(f"clang-tidy: halving a unit in {sources[0].parent}, as it doesn't compile whole")
        return findings(sources[:half], flags) + findings(sources[half:], flags)
    return done.stdout + done.stderr if done.returncode else ""


def main() -> int:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        grouped = units(Path(sys.argv[1])).items()
        checks = [pool.submit(findings, sources, flags) for (_, flags), sources in grouped]
    found = "".join(check.result() for check in checks)
    print(found, end="")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
