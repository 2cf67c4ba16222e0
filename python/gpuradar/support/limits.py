# SPDX-License-Identifier: GPL-3.0-or-later
"""Limits on input. Those not named here are limits.h's, in upper case."""

from typing import Any

from ..gpuradar_python import _limits

ARRAY_VALUES = 1 << 26  # of taps, weights or a filter bank
TEXT_BYTES = 1 << 28  # of a description or of metadata
COUNT = 2**31 - 1  # what a C++ int holds
INDEX = 2**63 - 1
SAMPLE_RATES = (_limits.LEAST_RATE, _limits.MOST_RATE)


def __getattr__(name: str) -> Any:
    return getattr(_limits, name)
