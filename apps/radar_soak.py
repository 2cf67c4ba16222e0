#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tries the processor for endurance: overflows, changes and restarts. See --help."""

import sys

from gnuradio.gpuradar.soak.main import main

if __name__ == "__main__":
    sys.exit(main())
