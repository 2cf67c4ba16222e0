# SPDX-License-Identifier: GPL-3.0-or-later
"""The Boost.Test suites in cpp/, one process each."""

import re
import subprocess

import pytest
from harness import ROOT

SUITES = sorted(
    suite
    for source in (ROOT / "tests" / "cpp").glob("*.cc")
    for suite in re.findall(r"^BOOST_AUTO_TEST_SUITE\((\w+)", source.read_text(), re.MULTILINE)
)


@pytest.fixture
def executable(build_folder):
    path = build_folder / "tests" / "cpp" / "gpuradar_tests"
    if not path.exists():
        pytest.skip("the C++ tests aren't built; ./run test builds them")
    return path


@pytest.mark.parametrize("suite", SUITES)
def test_cpp_suite_passes(executable, suite):
    done = subprocess.run([executable, f"--run_test={suite}"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_no_cpp_test_is_outside_those_suites(executable):
    listed = subprocess.run([executable, "--list_content"], capture_output=True, text=True)
    assert sorted(re.findall(r"^\w+", listed.stderr, re.MULTILINE)) == SUITES
