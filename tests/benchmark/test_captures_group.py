# SPDX-License-Identifier: GPL-3.0-or-later
"""The files with which the benchmark times a DCA1000's formats."""

import numpy as np
import pytest
from gnuradio import gpuradar
from gnuradio.gpuradar.benchmark import captures


@pytest.mark.parametrize("name", captures.ORDERS)
def test_a_capture_and_its_plain_form_hold_the_same_samples(tmp_path, name):
    *orders, interleave = captures.ORDERS[name]
    radars = (
        captures._recorded(tmp_path / stored, captures._frame().transpose(axes), 1, interleave)
        for stored, axes in zip((name, "sc16"), orders, strict=True)
    )
    packed, plain = (gpuradar.process(radar.description, backend="cpu") for radar in radars)
    assert np.array_equal(packed.maps, plain.maps)
    assert len(packed.plots) >= captures.RECEIVERS
