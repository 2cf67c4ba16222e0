# SPDX-License-Identifier: GPL-3.0-or-later
"""Upper limits on sizes. The first four are those of layout.h."""

CHANNELS = 1024
ROWS = 65536
CELLS = 1 << 26
CPI_SAMPLES = 1 << 32  # channels × rows × cells
ARRAY_VALUES = 1 << 26  # of taps, weights or a filter bank
FIR_BANK = 4096  # its pulses, and its bins
CHIPS = 1 << 20
CFAR_REACH = 1024  # training and guard cells on one side
SCANS = 65535  # that a clutter map counts
COUNT = 2**31 - 1  # what a C++ int holds
INDEX = 2**63 - 1
TEXT_BYTES = 1 << 28  # of a description or of metadata
SAMPLE_RATES = (1e-3, 1e13)  # Hz
FREQUENCY = 1e16  # Hz
