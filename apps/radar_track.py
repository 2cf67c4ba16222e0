#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Tracks the targets of a targets.csv. See --help."""

import sys

from gnuradio.gpuradar.tracking.main import main

if __name__ == "__main__":
    sys.exit(main())
