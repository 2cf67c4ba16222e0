# SPDX-License-Identifier: GPL-3.0-or-later
"""The manual's samples run, and what it names exists. Only this project's programs are run."""

import contextlib
import re
import shlex
import socket
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import surface
from gnuradio import gpuradar
from harness import CARRIER, ROOT, noise, program
from mock_radar import uhd_environment
from small_recording import stored, write_sigmf

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.S | re.M)
FOLDERS = (".ci", "apps", "cmake", "docs", "examples", "grc", "include", "lib", "packaging")
FOLDERS += ("python", "tests")
EXAMPLES = {f"{path.stem}.py": path for path in (ROOT / "examples").glob("*.grc")}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)


def fenced(page, language):
    return [text for kind, text in FENCE.findall(page.read_text()) if kind == language]


def each_sample(language):
    samples = {f"{p.stem}-{n}": text for p in PAGES for n, text in enumerate(fenced(p, language))}
    return pytest.mark.parametrize("sample", samples.values(), ids=list(samples))


def prose(page):
    return FENCE.sub("", page.read_text())


def spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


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


def runs_here(name, arguments):
    """The others need GPUs, a cluster, a pipe or minutes."""
    needs_more = {"--devices", "--cluster", "cuda", "-"} & set(arguments)
    return name in ("radar_flowgraph.py", "radar_calibrate.py") and not needs_more


def parsed(sample):
    tables = tomllib.loads(sample)
    assert tables.get("usrp", {}).get("address", "type=mock").split(",")[0] == "type=mock"
    return tables


@pytest.fixture
def folder(tmp_path):
    """With the files that the manual takes its reader to have."""
    samples = noise((2 * 128 * 1024,)) / 8
    write_sigmf(tmp_path / "capture", samples, [{"sample_start": 0, "frequency": CARRIER}])
    stored(samples).tofile(tmp_path / "capture.bin")
    np.save(tmp_path / "cube.npy", samples.reshape(-1, 1024))
    (tmp_path / "radar.toml").write_text(fenced(ROOT / "docs/description.md", "toml")[0])
    return tmp_path


@each_sample("toml")
def test_a_description_is_accepted_and_processes_its_recording(sample, folder):
    tables = parsed(sample)
    with contextlib.chdir(folder):
        if "radar" not in tables:
            whole = parsed(Path("radar.toml").read_text())
            tables = {name: whole[name] for name in ("radar", "waveform")} | tables
        described = gpuradar.load_description(tables)
        if described.usrp:  # run by its page's commands
            return
        if not (described.input or described.simulation):
            described = described.with_input("capture.sigmf-meta")
        assert gpuradar.process(described, backend="cpu").summary["cpis"] > 0


# A fragment of GRC's may name the blocks around it, as a Variable does.
VARIABLES = """
from gnuradio import gpuradar
pulses = gpuradar.layout.pulses(10e6, 5000, 128, 1024)
"""


@each_sample("python")
def test_a_python_snippet_runs(sample, folder):
    with socket.socket(type=socket.SOCK_DGRAM) as tracker:
        tracker.bind(("127.0.0.1", 0))
        sample = re.sub(r'(?<="127\.0\.0\.1", )"\d+"', f'"{tracker.getsockname()[1]}"', sample)
        script = sample if "import " in sample else VARIABLES + sample
        done = subprocess.run(
            [sys.executable, "-c", script], cwd=folder, capture_output=True, text=True, timeout=120
        )
    assert done.returncode == 0, done.stderr


def quick_calls(page):
    calls = filter(None, map(call_of, shell_lines(page)))
    return [
        (name, arguments) for name, arguments in calls if arguments and runs_here(name, arguments)
    ]


@pytest.mark.parametrize("page", [*filter(quick_calls, PAGES)], ids=lambda page: page.stem)
def test_a_pages_commands_run_in_turn_on_its_description(page, folder):
    for sample in fenced(page, "toml")[:1]:
        (folder / "radar.toml").write_text(sample)
    live = "usrp" in parsed((folder / "radar.toml").read_text())
    environment = uhd_environment() if live else None
    for name, arguments in quick_calls(page):
        brief = ["--cpis", 2, "--no-picture"] if name == "radar_flowgraph.py" else []
        done = program(name, *arguments, *brief, cwd=folder, env=environment)
        assert done.returncode == 0, f"{name} {arguments}: {done.stderr}"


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
    parts = re.split(r"^#+ `(\[.*\])`$", (ROOT / "docs/description.md").read_text(), flags=re.M)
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
