#!/usr/bin/env python3
# SPDX-License-Identifier: GPL-3.0-or-later
"""Times real flowgraphs against the machine's ceilings and other libraries. See --help."""

import sys

from gnuradio.gpuradar.benchmark.main import main

if __name__ == "__main__":
    sys.exit(main())
