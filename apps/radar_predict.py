#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Predicts how far a described radar sees a target. See --help."""

import sys

from gnuradio.gpuradar.prediction.main import main

if __name__ == "__main__":
    sys.exit(main())
