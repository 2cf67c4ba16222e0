# SPDX-License-Identifier: GPL-3.0-or-later
"""Judges a count of false alarms by its own statistics."""

import numpy as np

DEVIATIONS = 3.5  # chance goes beyond so many once in 2000 counts
SAMPLED = 0.05  # the error in the rate that GO's, SO's and OS's sampled multipliers may have
WIDEST = 0.15


def assert_design_rate(counts, expected, allowance=0.0, widest=WIDEST, label=""):
    """`counts` has the alarms of each of many independent maps, and `expected` is their due sum.

    Correlated cells make alarms come in clusters, which multiplies a Poisson count's variance by
    the counts' own variance over their mean. Too few alarms for a bound of `widest` fail too.
    """
    counts = np.asarray(counts)
    clustering = max(counts.var(ddof=1) / counts.mean(), 1.0)
    bound = DEVIATIONS * np.sqrt(clustering / expected) + allowance
    ratio = counts.sum() / expected
    print(f"\n{label:<32}{expected:6.0f} due, {ratio:.3f} of that, bound ±{bound:.3f}")
    assert bound <= widest
    assert abs(ratio - 1) <= bound
