#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Runs clang-tidy on every C++ file that a build compiles. Usage: tidy.py BUILD

Nearly all of clang-tidy's time goes on the headers of GNU Radio, Boost, Eigen and pybind11. So the
files are checked in a few large units, each of which reads those headers once.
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

ROOT = Path(__file__).resolve().parents[1]
CONFIG = ROOT / ".clang-tidy"
JOINED = ("lib/stages", "lib/detect", "lib")  # each with the folders under it


def units(build: Path) -> dict[tuple[Path, tuple[str, ...]], list[Path]]:
    """The files that share a part of the tree and their compiler flags. Each is in one unit."""
    grouped, seen = defaultdict(list), set()
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source, words = Path(entry["file"]), shlex.split(entry["command"])
        # The build's own units are .cxx files that only include others.
        joined = re.findall('"(.*)"', source.read_text()) if source.suffix == ".cxx" else [source]
        for each in map(Path, joined):
            if each.suffix == ".cc" and each not in seen:
                seen.add(each)
                part = next(
                    (ROOT / name for name in JOINED if each.is_relative_to(ROOT / name)),
                    each.parent,
                )
                grouped[part, tuple(words[1 : words.index("-o")])].append(each)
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
        grouped = sorted(units(Path(sys.argv[1])).items(), key=lambda unit: -len(unit[1]))
        checks = [pool.submit(findings, sources, flags) for (_, flags), sources in grouped]
    found = "".join(check.result() for check in checks)
    print(found, end="")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
