# SPDX-License-Identifier: GPL-3.0-or-later
"""Reads the samples and commands out of the manual."""

import re
import shlex

from harness import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.S | re.M)


def fenced(page, language):
    return [text for kind, text in FENCE.findall(page.read_text()) if kind == language]


def shell_lines(page):
    return "".join(fenced(page, "sh")).replace("\\\n", " ").splitlines()


def call_of(line):
    """The program of ours that a line runs, and its arguments; or None."""
    line = re.sub(r"^(\w+=\S* )*(\./run exec )?(python3 )?(apps/)?", "", line)
    line = re.sub(r"^\./run(?! +(test|exec))", "radar_flowgraph.py", line)
    if not re.match(r"\w+\.py\b", line):
        return None
    name, *arguments = shlex.split(re.split(r" [&|>]", line)[0], comments=True)
    return name, arguments


def commands_with(words):
    """The lines of the one shell sample that has these words."""
    (sample,) = (text for page in PAGES for text in fenced(page, "sh") if words in text)
    return sample.splitlines()
