# SPDX-License-Identifier: GPL-3.0-or-later
"""The load and memory of the GPUs that this program uses, from NVIDIA's driver."""

import ctypes
from typing import Any

from ..gpuradar_python import gpu_memory_held


class _Utilization(ctypes.Structure):
    _fields_ = (("gpu", ctypes.c_uint), ("memory", ctypes.c_uint))


class _Memory(ctypes.Structure):
    _fields_ = tuple((name, ctypes.c_ulonglong) for name in ("total", "free", "used"))


def _libraries() -> tuple[Any, Any] | None:
    """CUDA's driver and NVML, if both are there. Their calls return 0 for success."""
    try:
        cuda, nvml = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL("libnvidia-ml.so.1")
        return None if nvml.nvmlInit_v2() else (cuda, nvml)
    except (OSError, AttributeError):
        return None


class GpuMeter:
    """Leaves the driver alone until a block holds GPU memory."""

    def __init__(self) -> None:
        self._has_looked = False
        self._libraries: tuple[Any, Any] | None = None

    def parts(self) -> list[str]:
        """For the status line. What the driver doesn't tell, as for a MIG's load, is left out."""
        if not (held := gpu_memory_held()):
            return []
        if not self._has_looked:
            self._has_looked, self._libraries = True, _libraries()
        loads, free = [], []
        if self._libraries:
            cuda, nvml = self._libraries
            for card in _cards_in_use(cuda, nvml):
                load, memory = _Utilization(), _Memory()
                if not nvml.nvmlDeviceGetUtilizationRates(card, ctypes.pointer(load)):
                    loads.append(f"{load.gpu}%")
                if not nvml.nvmlDeviceGetMemoryInfo(card, ctypes.pointer(memory)):
                    free.append(memory.free)
        parts = [f"GPU load {', '.join(loads)}"] if loads else []
        left = f", {_size(min(free))} free" if free else ""
        return [*parts, f"GPU memory {_size(held)}{left}"]


def _cards_in_use(cuda: Any, nvml: Any) -> list[ctypes.c_void_p]:
    """NVML's handles of the devices on which this process has a context.

    The two libraries number the cards differently, so they are matched by their place on the bus.
    """
    count, cards = ctypes.c_int(), []
    cuda.cuDeviceGetCount(ctypes.pointer(count))
    for number in range(count.value):
        device, flags, active = ctypes.c_int(), ctypes.c_uint(), ctypes.c_int()
        bus, card = ctypes.create_string_buffer(32), ctypes.c_void_p()
        if not (
            cuda.cuDeviceGet(ctypes.pointer(device), number)
            or cuda.cuDevicePrimaryCtxGetState(
                device, ctypes.pointer(flags), ctypes.pointer(active)
            )
            or not active.value
            or cuda.cuDeviceGetPCIBusId(bus, len(bus), device)
            or nvml.nvmlDeviceGetHandleByPciBusId_v2(bus, ctypes.pointer(card))
        ):
            cards.append(card)
    return cards


def _size(count: int) -> str:
    return f"{count / 2**30:.1f} GiB" if count >= 2**30 else f"{count / 2**20:.1f} MiB"
