# SPDX-License-Identifier: GPL-3.0-or-later
"""What the manual names exists, and it names all that exists."""

import re

import pytest
import surface
from gnuradio import gpuradar
from harness import ROOT
from manual import FENCE, PAGES, call_of, shell_lines

FOLDERS = (".ci", "apps", "cmake", "docs", "examples", "grc", "include", "lib", "packaging")
FOLDERS += ("python", "tests")
EXAMPLES = {f"{path.stem}.py": path for path in (ROOT / "examples").glob("*.grc")}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def prose(page):
    return FENCE.sub("", page.read_text())


def spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def flags_of(name):
    if name not in EXAMPLES:
        return set(surface.parser_of(name)._option_string_actions)
    parameters = re.findall(r"- name: (\w+)\n\s+id: parameter\n", EXAMPLES[name].read_text())
    return {"--" + each.replace("_", "-") for each in parameters}


@each_page
def test_the_programs_have_the_flags_that_a_page_gives_them(page):
    for name, arguments in filter(None, map(call_of, shell_lines(page))):
        if name not in EXAMPLES:
            surface.parser_of(name).parse_args(arguments)
    for name, arguments in filter(None, map(call_of, shell_lines(page) + spans(page))):
        if given := {each.partition("=")[0] for each in arguments if each.startswith("--")}:
            assert given <= flags_of(name), name
    alone = {flag for span in spans(page) for flag in re.findall(r"^--[\w-]+", span)}
    assert not alone - set().union(*map(flags_of, [*surface.PROGRAMS, *EXAMPLES]))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_every_link_leads_somewhere(page):
    broken = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(link)
    assert not broken


@each_page
def test_every_file_that_is_named_exists(page):
    text = " ".join(spans(page) + shell_lines(page))
    paths = re.findall(rf"(?<![\w/.$-])(?:{'|'.join(map(re.escape, FOLDERS))})/[\w./*-]*", text)
    assert not [path for path in paths if not any(ROOT.glob(path))]
    names = set(re.findall(r"(?<![\w/.*-])\w+\.(?:py|h|cc|cuh?|grc)\b", text))
    known = {path.name for top in FOLDERS for path in (ROOT / top).rglob("*.*")}
    assert not names - known - EXAMPLES.keys()


def test_the_readme_lists_every_page():
    linked = re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text())
    assert {page.name for page in PAGES[1:]} == set(linked)


def words_in(text):
    return set(re.findall(r"[\w-]+", " ".join(re.findall(r"`([^`]+)`", FENCE.sub("", text)))))


def test_each_key_is_described_under_its_section():
    text = "".join((ROOT / f"docs/{page}.md").read_text() for page in ("description", "simulator"))
    parts = re.split(r"^#+ `(\[.*\])`$", text, flags=re.M)
    sections = dict(zip(parts[1::2], map(words_in, parts[2::2]), strict=True))
    keys = map(str.split, surface.description())
    assert not [(section, key) for section, key in keys if key not in sections[section]]


def test_each_flag_column_and_summary_key_is_described():
    results = surface.results()
    names = {n for file, items in results.items() if "csv" in file or "json" in file for n in items}
    names |= flags_of("radar_flowgraph.py") - {"-h", "--help"}
    assert not names - words_in((ROOT / "docs/results.md").read_text())


def test_each_block_is_described():
    blocks = {kind.__name__ for kind in gpuradar.radar_block.__subclasses__()}
    assert "cfar" in blocks
    assert not blocks - words_in((ROOT / "docs/blocks.md").read_text())


def test_the_page_of_limits_has_each_limit_and_its_value():
    rows = re.findall(r"\| ([^|]+) \| `(\w+)` \|$", (ROOT / "docs/limits.md").read_text(), re.M)
    stated = {
        name: eval(re.sub(r"[^\d.e*-]", "", text.replace("^", "**").replace("−", "-")))
        for text, name in rows
    }
    limits = vars(gpuradar.gpuradar_python._limits)
    header = re.findall(
        r"constexpr \w+ (\w+) =", (ROOT / "include/gnuradio/gpuradar/limits.h").read_text()
    )
    assert stated == {name: limits[name.upper()] for name in header}
