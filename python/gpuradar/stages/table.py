# SPDX-License-Identifier: GPL-3.0-or-later
"""The stages, in the order that a CPI passes them. Everything else reads that order here."""

from . import (
    adaptive,
    array,
    beamformer,
    blanker,
    cfar,
    clutter_map,
    compression,
    cw,
    ddc,
    doppler,
    framer,
    monopulse,
    plots,
    range_fft,
    targets,
    tracker,
    turns,
)

STAGES = (
    framer.FRAMER,
    ddc.DDC,
    cw.AS_COMPLEX,
    turns.TURN_SPLITTER,
    blanker.BLANKER,
    # Ahead of the beams, as a beat may be real, and has the conjugate phase, which mirrors them.
    range_fft.RANGE_FFT,
    beamformer.BEAMFORMER,
    compression.COMPRESSION,
    cw.AS_CELLS,
    # Behind compression, where a target is in few cells and so can be kept out of the training.
    *adaptive.MVDR,
    doppler.MTI,
    doppler.MTD,
    *adaptive.STAP,
    array.POWER_SUM,
    cfar.CFAR,
    clutter_map.SLOW_MTD,
    clutter_map.CLUTTER_MAP,
    clutter_map.JOINER,
    plots.PLOT_EXTRACTOR,
    array.ANGLE_FINDER,
    adaptive.BEAM_ANGLES,
    monopulse.MONOPULSE,
    cw.MOVING_DETECTIONS,
    cw.MOVING_PLOTS,
    targets.TARGET_FORMER,
    tracker.TARGET_TRACKER,
)
