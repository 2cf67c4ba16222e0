# SPDX-License-Identifier: GPL-3.0-or-later
"""Opens a recording of the small radar, to compare its samples with those that were written."""

import numpy as np
from gnuradio import gpuradar
from gnuradio.gpuradar.recordings import read_samples
from small_recording import described


def opened(path, radar=(), **keys):
    return gpuradar.Radar(described(radar=dict(radar), input={"path": path} | keys)).recording


def assert_holds(recording, streams):
    np.testing.assert_array_equal(read_samples(recording), np.atleast_2d(streams))


def is_decoded(recording):
    return any(extent.decode for stream in recording.streams for extent in stream)
