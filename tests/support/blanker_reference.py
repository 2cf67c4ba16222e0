# SPDX-License-Identifier: GPL-3.0-or-later
"""The blanker in float64, from the manual's account of it. A CPI is [channel, pulse, sample]."""

import numpy as np

TILE, TAPS, REACH, ENOUGH = 8, 6, 64, 256


def blanked(x, threshold_db=10.0):
    """The CPI with its holes filled, and where they are, as [pulse, sample]."""
    x = x.astype(np.result_type(x, float))
    starts = np.arange(max(x.shape[2] // TILE, 1)) * TILE
    widths = np.diff([*starts, x.shape[2]])
    hits, y = _hits(x, starts, widths, 10 ** (threshold_db / 10)), x.copy()
    for pulse, tile in np.argwhere(hits):
        cells = slice(starts[tile], starts[tile] + widths[tile])
        rows = x[:, :, cells].swapaxes(0, 1).reshape(x.shape[1], -1)
        clean = set(np.flatnonzero(~hits[:, tile]))
        y[:, pulse, cells] = _predicted(rows, clean, pulse).reshape(len(x), -1)
    return y, hits.repeat(widths, axis=1)


def _hits(x, starts, widths, threshold):
    def level(values):
        return np.add.reduceat((abs(values) ** 2).sum(axis=0), starts, axis=1) / widths

    def is_over(levels, least=0):
        usual = np.pad(np.maximum(_median(levels), least), 1, "edge")
        return levels > threshold * np.max([usual[:-2], usual[1:-1], usual[2:]], axis=0)

    last = x.shape[1] - 1
    others = np.r_[2, :last], np.r_[1 : last + 1, last - 2]
    power, change = level(x), np.minimum(*(level(x - x[:, each]) for each in others))
    over = np.pad(is_over(power) | is_over(change, 1e-7 * _median(power)), [(0, 0), (1, 1)])
    return over[:, :-2] | over[:, 1:-1] | over[:, 2:]


def _median(levels):
    return np.sort(levels, axis=0)[(len(levels) - 1) // 2]


def _predicted(rows, clean, pulse):
    near = [m for d in range(1, REACH + 1) for m in (pulse - d, pulse + d) if m in clean]
    for taps in range(min(len(near), TAPS), 0, -1):
        offsets = np.array([*near[:taps], pulse]) - pulse
        examples = [
            rows[m + offsets] if way == 1 else rows[m - offsets].conj()
            for m in near
            for way in (1, -1)
            if clean.issuperset(m + way * offsets)
        ]
        if len(examples) >= taps:
            *known, wanted = np.hstack(examples[: max(taps, -(-ENOUGH // rows.shape[1]))])
            return np.linalg.lstsq(np.transpose(known), wanted, rcond=None)[0] @ rows[near[:taps]]
    if len(near) < 2:
        return 0 * rows[pulse]
    one, other = pair = rows[near[:2]]
    return (one + other) * max(np.vdot(one, other).real, 0) / np.vdot(pair, pair).real
