# SPDX-License-Identifier: GPL-3.0-or-later
import os
import sys
from pathlib import Path

import pytest
from gnuradio import gpuradar, gr
from hypothesis import HealthCheck, settings

sys.path.insert(0, str(Path(__file__).with_name("support")))

# Seeded, so that a failure repeats.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# GNU Radio's Qt, whichever test imports pyqtgraph first.
os.environ["PYQTGRAPH_QT_LIB"] = "PyQt5"

ON_GPU = pytest.param("cuda", marks=pytest.mark.gpu)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and (reason := gpuradar.why_not_cuda()):
        pytest.skip(reason)


@pytest.fixture(params=["cpu", ON_GPU])
def backend(request):
    """Each set of engines."""
    return request.param


@pytest.fixture(params=["cpu", "cpu_staged", ON_GPU])
def transport(request):
    """Each way that samples get from block to block."""
    return request.param


@pytest.fixture
def small_rings(monkeypatch):
    """Rings of two CPIs, so that they wrap all the time."""
    monkeypatch.setenv("GR_CONF_GPURADAR_RING_BYTES", "1")


@pytest.fixture(autouse=True)
def no_fault_goes_unread():
    yield
    assert gpuradar.take_faults() == []


@pytest.fixture(scope="session")
def build_folder():
    folder = os.environ.get("GPURADAR_BUILD")
    if not folder:
        pytest.skip("GPURADAR_BUILD doesn't name the build folder; ./run test sets it")
    return Path(folder)


@pytest.fixture
def recordings():
    folder = os.environ.get("GPURADAR_RECORDINGS")
    if not folder:
        pytest.skip("GPURADAR_RECORDINGS doesn't name the folder of real recordings")
    return Path(folder)


@pytest.fixture(scope="session")
def qt():
    """The Qt application, with no screen."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    pytest.importorskip("PyQt5.QtWidgets")
    return pytest.importorskip("pyqtgraph").mkQApp()


@pytest.fixture(scope="module")
def platform(tmp_path_factory):
    """GNU Radio Companion's library of blocks, with ours."""
    grc = pytest.importorskip("gnuradio.grc.core.platform")
    with pytest.MonkeyPatch.context() as patch:
        cache = tmp_path_factory.mktemp("grc") / "cache.json"
        patch.setattr(grc.Constants, "CACHE_FILE", str(cache))
        patch.setenv("GRC_BLOCKS_PATH", str(Path(__file__).parent.parent / "grc"))
        made = grc.Platform(version=gr.version(), prefs=gr.prefs())
        made.build_library()
    return made
