#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Measures a USRP's loopback delay, and its channels' gains and phases. See --help."""

import sys

from gnuradio.gpuradar.app.calibrate import main

if __name__ == "__main__":
    sys.exit(main())
