#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Processes a radar's samples into detections and plots. See --help."""

import sys

from gnuradio.gpuradar.app.main import main

if __name__ == "__main__":
    sys.exit(main())
