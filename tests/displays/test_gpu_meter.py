# SPDX-License-Identifier: GPL-3.0-or-later
"""The GPU's load and memory on the status line."""

import re

import pytest
from gnuradio import gpuradar, gr

pytestmark = pytest.mark.usefixtures("qt")
displays = pytest.importorskip("gnuradio.gpuradar.displays")
gpu_meter = displays.gpu_meter

NOT_SUPPORTED = 3
TABLES = {
    "radar": {
        "sample_rate": 10e6,
        "carrier_frequency": 3e9,
        "prf": 5000,
        "pulses_per_cpi": 16,
        "samples_per_pulse": 256,
    },
    "waveform": {"duration": 4e-6, "bandwidth": 8e6},
    "simulation": {"cpis": 2},
}


class Driver:
    """Stands in for both libraries. CUDA's device n is NVML's card 3 − n, and only 1 is in use."""

    def __init__(self, load_status):
        self.load_status = load_status

    def nvmlInit_v2(self):
        return 0

    def cuDeviceGetCount(self, count):
        count[0] = 3

    def cuDeviceGet(self, device, number):
        device[0] = number

    def cuDevicePrimaryCtxGetState(self, device, _, active):
        active[0] = device.value == 1

    def cuDeviceGetPCIBusId(self, bus, _, device):
        bus.value = b"%d" % (3 - device.value)

    def nvmlDeviceGetHandleByPciBusId_v2(self, bus, card):
        card[0] = int(bus.value)

    def nvmlDeviceGetUtilizationRates(self, card, load):
        load[0].gpu = 20 * card.value
        return self.load_status

    def nvmlDeviceGetMemoryInfo(self, card, memory):
        memory[0].free = card.value << 30


def status_of(backend):
    radar, graph = gpuradar.Radar(TABLES), gr.top_block()
    status = displays.status_line(radar.layouts["plots"])
    graph.connect(radar.source(backend="cpu"), gpuradar.receiver(radar, backend), status)
    graph.run()
    status.widget.resize(4000, 20)
    status.refresh()
    return status.widget.text()


@pytest.mark.parametrize(
    ("held", "driver", "ending"),
    [
        (5 << 20, Driver(0), "GPU load 40%   |   GPU memory 5.0 MiB, 2.0 GiB free"),
        (5 << 20, Driver(NOT_SUPPORTED), "GPU memory 5.0 MiB, 2.0 GiB free"),
        (3 << 30, None, "GPU memory 3.0 GiB"),
        (0, Driver(0), ""),
    ],
)
def test_the_status_has_what_the_driver_tells_of_the_card_in_use(monkeypatch, held, driver, ending):
    def library(name):
        if driver is None:
            raise OSError(f"{name}: cannot open shared object file")
        return driver

    monkeypatch.setattr(gpu_meter, "gpu_memory_held", lambda: held)
    monkeypatch.setattr(gpu_meter.ctypes, "CDLL", library)
    assert status_of("cpu").partition("dropped")[2].lstrip(" |") == ending


@pytest.mark.gpu
def test_the_status_has_a_real_cards_load_and_memory():
    text = status_of("cuda")
    found = re.search(r"GPU load (\d+)%.*GPU memory ([\d.]+) .iB, ([\d.]+) GiB free$", text)
    assert found, text
    load, held, free = map(float, found.groups())
    assert load <= 100 and held > 0
    assert 0 < free * 2**30 <= max(card.memory for card in gpuradar.cuda_devices())
