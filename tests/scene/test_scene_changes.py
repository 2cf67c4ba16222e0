# SPDX-License-Identifier: GPL-3.0-or-later
"""The simulator's set_scene."""

import numpy as np
import pytest
from drawn import cpis_of, quiet, windows
from gnuradio import gpuradar


def test_a_scene_that_is_set_gives_what_one_that_was_always_so_gives(backend):
    def lists(level):
        target = gpuradar.target(range_m=300, range_rate_mps=-40, snr_db=level)
        return {"targets": [target], "clutters": [gpuradar.clutter(cnr_db=level)]}

    changed = quiet(windows(), 4, backend=backend, **lists(20))
    assert changed.set_scene(**lists(30), at_cpi=2) == 2
    before, after = (cpis_of(quiet(windows(), 4, backend=backend, **lists(n))) for n in (20, 30))
    assert np.array_equal(cpis_of(changed), [*before[:2], *after[2:]])
    assert [changed.truth(cpi)[0].snr_db for cpi in range(4)] == [20, 20, 30, 30]


@pytest.mark.parametrize("flies", [False, True])
def test_a_target_that_is_moved_starts_from_its_new_place_and_the_others_fly_on(flies):
    def at(range_m):
        if flies:
            return gpuradar.target(east_m=0, north_m=range_m, north_mps=40, snr_db=20)
        return gpuradar.target(range_m=range_m, range_rate_mps=40, snr_db=20)

    source = quiet(windows(), targets=[at(300), at(500)])
    source.set_scene([at(300), at(700)], [], at_cpi=1000)
    stayed, moved = source.truth(1000)
    assert stayed.range_m == pytest.approx(300 + 40 * stayed.mid_time_s)
    assert moved.range_m == pytest.approx(700 + 40 * (moved.mid_time_s - moved.time_s))
    with pytest.raises(ValueError, match="target 0's range_m is -1"):
        source.set_scene([gpuradar.target(range_m=-1, snr_db=20)], [])
