# SPDX-License-Identifier: GPL-3.0-or-later
"""A software radar signal processor: GNU Radio blocks on CUDA and on the CPU."""

import atexit
import os
import sys
from types import ModuleType as _Module

from .description import Description, load_description
from .gpuradar_python import *  # noqa: F403
from .gpuradar_python import __version__, take_faults
from .network.link import link_sink, link_source
from .pipeline.chain import Chain
from .pipeline.lanes import Lane, choose_lanes
from .pipeline.notebook import Results, process
from .pipeline.radar import Radar
from .pipeline.receiver import receiver
from .pipeline.stream import Stream
from .radio.calibrator import LoopbackCalibrator
from .radio.setup import UsrpSetup
from .recordings.source import recording_source
from .reports import Reports
from .stages.adaptive import beam_pattern
from .support.errors import InputError, InputWarning
from .support.python_blocks import guarded

# Modules are left out: importing binds the standard ones and the package's own here too.
__all__ = sorted(n for n, v in globals().items() if n[0] != "_" and not isinstance(v, _Module))


@atexit.register
def _exit_on_unread_faults() -> None:
    # A flowgraph that a fault has stopped looks like one that has finished.
    if faults := take_faults():
        print(*(f"error: {fault}" for fault in faults), sep="\n", file=sys.stderr, flush=True)
        sys.stdout.flush()
        os._exit(1)
