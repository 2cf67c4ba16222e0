# SPDX-License-Identifier: GPL-3.0-or-later
"""The loopback calibration as a block."""

import sys
from collections.abc import Callable, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from gnuradio import gr
from numpy.typing import NDArray

from .. import gpuradar_python as blocks
from ..gpuradar_python import layout
from ..support.errors import InputError
from ..support.python_blocks import WORK_DONE
from .calibration import AtCarrier
from .loopback import LoopbackError, Measurement, loopback_pulses, measure

if TYPE_CHECKING:
    from ..pipeline.radar import Radar


class _FirstCpi(gr.sync_block):
    """Hands the first CPI to `use`, as [channel, pulse, sample], and ends the stream."""

    def __init__(self, pulses: layout, use: Callable[[NDArray[Any]], None]) -> None:
        super().__init__("first_cpi", [(np.complex64, pulses.cells)] * pulses.channels, None)
        self._wanted, self._use = pulses.rows, use
        self._rows = np.empty((pulses.channels, 0, pulses.cells), np.complex64)

    def work(self, inputs: list[NDArray[Any]], _outputs: Any) -> int:
        self._rows = np.concatenate([self._rows, inputs], axis=1)
        if self._rows.shape[1] < self._wanted:
            return len(inputs[0])
        self._use(self._rows[:, : self._wanted])
        return WORK_DONE


class LoopbackCalibrator(gr.hier_block2):
    """Takes a radio monitor's stream, writes the calibration to `path`, and ends the flowgraph.

    `cable_delay` is the seconds that the loopback adds and the radar in use won't have. `result`
    is the measurement, once it is saved. `failure` says why there is none. The file also gets the
    values of `others`, which are for further carriers.
    """

    def __init__(
        self,
        radar: "Radar",
        path: str | PathLike[str],
        cable_delay: float = 0.0,
        *,
        others: Sequence[AtCarrier] = (),
        saves: bool = True,
    ) -> None:
        pulses, waveform = radar.pulses, radar.waveform
        if waveform.entries > 1 or radar.description.radar.carriers:
            raise InputError(
                "this measures one waveform and carrier; for lists, use radar_calibrate.py"
            )
        self._others, self._saves = tuple(others), saves
        self._path, self._cable_delay = Path(path), cable_delay
        if not self._path.parent.is_dir() or self._path.is_dir():
            raise InputError(
                f"the calibration can't go to {path}; name a file in a folder that exists"
            )
        if not pulses.carrier_frequency:
            raise InputError("carrier_frequency is missing, and a calibration needs it; add it")
        if not abs(cable_delay) <= 1:
            raise InputError(f"the cable delay is {cable_delay}, but must be from -1 to 1 s")
        self._pulses = loopback_pulses(pulses, waveform.duration)
        self._replica = np.array(waveform.radio_samples(pulses.sample_rate, radar.if_frequency))
        self.result: Measurement | None = None
        self.failure = ""

        # The first CPI is left for the radio to settle.
        framer = blocks.pulse_framer(self._pulses, radar.radio_format, first_cpi=1, backend="cpu")
        super().__init__("loopback_calibrator", framer.input_signature(), gr.io_signature(0, 0, 0))
        self._sink = _FirstCpi(self._pulses, self._calibrate)
        for port in range(pulses.channels):
            self.connect((self, port), (framer, port), (self._sink, port))

    def _calibrate(self, windows: NDArray[Any]) -> None:
        try:
            result = measure(windows, self._replica, self._pulses, self._cable_delay)
            if self._saves:
                replace(result.calibration, others=self._others).save(self._path)
        except (LoopbackError, OSError) as error:  # raised here, it would hang the flowgraph
            self.failure = str(error)
            print(f"error: {error}", file=sys.stderr, flush=True)
        else:
            self.result = result
            print(f"{result}" + f"\nThe calibration is in {self._path}" * self._saves, flush=True)
